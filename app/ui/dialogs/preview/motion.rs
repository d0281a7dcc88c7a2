//! A motion table's size and paths.

use egui::Ui;
use egui_plot::{Line, Points};
use laglab_sim::import::Motion;
use laglab_sim::metrics::rounded;

use super::plot_area;
use crate::theme::Theme;
use crate::ui::plots::axes::{self, Axis};
use crate::ui::widgets;

const BODIES_DRAWN: usize = 8;
const SAMPLES: i64 = 1500;

pub(super) fn show(ui: &mut Ui, motion: &Motion) {
    let (low, high) = motion.bounds();
    let metres = |length: f32| format!("{} m", rounded(length.into()));
    let tiles = [
        ("Bodies", motion.body_count().to_string()),
        (
            "Length",
            format!("{} s", rounded(motion.duration().as_secs_f64())),
        ),
        ("Width", metres(high.x - low.x)),
        ("Height", metres(high.y - low.y)),
    ];
    widgets::tiles(ui, &tiles);
    let drawn = 0..motion.body_count().min(BODIES_DRAWN);
    ui.horizontal_wrapped(|ui| {
        for body in drawn.clone() {
            let name = Some(motion.name(body)).filter(|name| !name.is_empty());
            widgets::swatch(
                ui,
                Theme::of(ui).series(body),
                format!("{:.20}", name.unwrap_or("path")),
            );
        }
        if motion.body_count() > BODIES_DRAWN {
            widgets::hint(
                ui,
                format!("and {} more", motion.body_count() - BODIES_DRAWN),
            );
        }
    });
    plot_area(ui, |ui| {
        let (theme, size) = (Theme::of(ui), ui.available_size());
        // About the same scale both ways, once the labels have taken their room.
        let frame_px = glam::vec2(size.x - 40.0, size.y - 16.0);
        let reach =
            frame_px * ((high - low).max(glam::Vec2::splat(0.1)) / frame_px).max_element() * 0.6;
        let middle = low.midpoint(high);
        let axis = |side: usize| {
            let bounds = (middle[side] - reach[side], middle[side] + reach[side]);
            Axis::linear((bounds.0.into(), bounds.1.into()), "m")
        };
        axes::show(ui, "Motion", [axis(0), axis(1)], |plot| {
            for body in drawn {
                let at = |sample| {
                    motion
                        .pose(body, motion.duration() * sample / SAMPLES)
                        .position
                };
                let path: Vec<_> = (0..SAMPLES)
                    .map(|sample| at(sample).as_dvec2().to_array())
                    .collect();
                plot.points(
                    Points::new("", path[0])
                        .radius(3.5)
                        .color(theme.series(body)),
                );
                plot.line(Line::new("", path).stroke((1.5, theme.series(body))));
            }
        });
    });
    widgets::hint(
        ui,
        "The server moves each body in straight lines between rows, and the table loops. \
                       If the size looks wrong, give the unit in the header, as in x_cm.",
    );
}
