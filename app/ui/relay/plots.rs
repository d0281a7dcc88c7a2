//! The last minute of a relay's traffic, each way.

use egui::{Align, Color32, Frame, Layout, Rect, RichText, Ui, UiBuilder, vec2};
use egui_plot::{FilledArea, Line, LineStyle, Points};
use laglab_netcore::link::Direction;

use crate::relay::{Extent, SLICE, Slice, Traffic};
use crate::theme::{self, BODY, GAP, RADIUS, SERVER_LINE, Theme};
use crate::ui::plots::axes::{self, Axis};
use crate::ui::plots::scale;
use crate::ui::{inspector, widgets};

/// The time axis grows from this to the whole history.
const LEAST_SPAN_S: f64 = 10.0;
/// The slices that the figures in a heading average over.
const RECENT_SLICES: usize = 5;

struct Gauge {
    title: &'static str,
    unit: &'static str,
    help: &'static str,
    least_span: f64,
    read: fn(&Traffic) -> Option<Extent>,
}

const GAUGES: [Gauge; 4] = [
    Gauge {
        title: "Packet rate",
        unit: "/s",
        help: "Packets that reach the relay, before any are dropped.",
        least_span: 10.0,
        read: |traffic| per_second(traffic.received),
    },
    Gauge {
        title: "Packet size",
        unit: "B",
        help: "UDP payload: the mean, shaded from the smallest to the largest.",
        least_span: 50.0,
        read: |traffic| traffic.size_bytes,
    },
    Gauge {
        title: "Added delay",
        unit: "ms",
        help: "From reading a packet to sending it: the mean, shaded from the shortest to the longest.",
        least_span: 2.0,
        read: |traffic| traffic.added_delay_ms,
    },
    Gauge {
        title: "Drops",
        unit: "/s",
        help: "Packets that the link lost: at random, in an outage, by the log or by a full queue.",
        least_span: 10.0,
        read: |traffic| per_second(traffic.dropped),
    },
];

fn per_second(count: u64) -> Option<Extent> {
    let rate = count as f64 / SLICE.as_secs_f64();
    Some(Extent {
        min: rate,
        mean: rate,
        max: rate,
    })
}

/// Up comes from a client and down from the server, so they take those colours.
fn look(theme: &Theme, direction: Direction) -> (Color32, LineStyle) {
    match direction {
        Direction::Up => (theme.accent, LineStyle::Solid),
        Direction::Down => (theme.server, SERVER_LINE),
    }
}

pub(super) fn show(ui: &mut Ui, history: &[Slice]) {
    let room = ui.available_rect_before_wrap();
    let size = (room.size() - vec2(GAP, GAP)) / 2.0;
    let sheet = Frame::new()
        .fill(Theme::of(ui).panel)
        .corner_radius(RADIUS)
        .inner_margin(10);
    for (index, gauge) in GAUGES.iter().enumerate() {
        let place = vec2((index % 2) as f32, (index / 2) as f32);
        let rect = Rect::from_min_size(room.min + (size + vec2(GAP, GAP)) * place, size);
        ui.scope_builder(UiBuilder::new().max_rect(rect), |ui| {
            sheet.show(ui, |ui| {
                gauge.heading(ui, history);
                gauge.plot(ui, history);
            });
        });
    }
}

impl Gauge {
    fn heading(&self, ui: &mut Ui, history: &[Slice]) {
        let theme = Theme::of(ui);
        ui.horizontal(|ui| {
            let title = RichText::new(self.title)
                .font(theme::bold(BODY))
                .color(theme.text_strong);
            ui.label(title).on_hover_text(self.help);
            ui.with_layout(Layout::right_to_left(Align::Center), |ui| {
                for direction in Direction::BOTH.into_iter().rev() {
                    let recent = history.iter().rev().take(RECENT_SLICES);
                    let extents =
                        recent.filter_map(|slice| (self.read)(&slice.traffic[direction.index()]));
                    let means: Vec<f64> = extents.map(|extent| extent.mean).collect();
                    let text = match means.len() {
                        0 => direction.to_string(),
                        count => {
                            let mean = inspector::brief(means.iter().sum::<f64>() / count as f64);
                            format!("{direction} {mean} {}", self.unit)
                        }
                    };
                    widgets::swatch(ui, look(theme, direction).0, text)
                        .on_hover_text("In the last second");
                }
            });
        });
    }

    fn plot(&self, ui: &mut Ui, history: &[Slice]) {
        let theme = Theme::of(ui);
        let series = Direction::BOTH.map(|direction| {
            let point = |slice: &Slice| {
                (
                    slice.start.as_secs_f64(),
                    (self.read)(&slice.traffic[direction.index()]),
                )
            };
            history.iter().map(point).collect::<Vec<_>>()
        });
        let start = history
            .first()
            .map_or(0.0, |slice| slice.start.as_secs_f64());
        let end = history
            .last()
            .map_or(0.0, |slice| slice.start.as_secs_f64());
        let peaks = series
            .iter()
            .flatten()
            .filter_map(|(_, extent)| Some(extent.as_ref()?.max));
        let values = Axis::linear(
            scale::bounds(peaks.chain([0.0]), self.least_span),
            self.unit,
        );
        let time = Axis::linear((start, end.max(start + LEAST_SPAN_S)), "s");
        axes::show(ui, self.title, [time, values], |plot| {
            for (direction, points) in Direction::BOTH.into_iter().zip(&series) {
                let (colour, style) = look(theme, direction);
                for run in points.split(|(_, extent)| extent.is_none()) {
                    let times: Vec<f64> = run.iter().map(|(at, _)| *at).collect();
                    let column = |pick: fn(Extent) -> f64| -> Vec<f64> {
                        run.iter()
                            .filter_map(|(_, extent)| extent.map(pick))
                            .collect()
                    };
                    let means: Vec<_> = times
                        .iter()
                        .zip(column(|it| it.mean))
                        .map(|(&at, mean)| [at, mean])
                        .collect();
                    if run.len() < 2 {
                        plot.points(Points::new("", means).radius(1.5).color(colour));
                        continue;
                    }
                    let band =
                        FilledArea::new("", &times, &column(|it| it.min), &column(|it| it.max));
                    plot.add(band.fill_color(colour.gamma_multiply(0.16)));
                    plot.line(Line::new("", means).stroke((1.5, colour)).style(style));
                }
            }
        });
    }
}
