//! The view of a recording that holds only packets: one flow's gaps, bursts, sizes and rate, each
//! way. The main window and the relay's both use it.

mod history;
mod plots;
mod sidebar;
mod timeline;

use egui::{CentralPanel, Frame, Margin, Panel, ScrollArea, Ui};
use laglab_netcore::time::Micros;
use laglab_sim::evidence::frame::{Direction, FlowId};
use laglab_sim::evidence::recording::Recording;
use laglab_sim::ingest::capture::FlowReport;

use self::history::{FlowHistory, History};
use super::memo::Memo;
use super::widgets;
use crate::controller::{PanelAction, TimeRange};
use crate::theme::{self, GAP, Theme};

const SIDEBAR_WIDTH: f32 = 290.0;
const LEAST_PLOTS_HEIGHT: f32 = 400.0;

/// The recording, and where in it the user is looking.
#[derive(Clone, Copy)]
pub(crate) struct TrafficContext<'a> {
    pub recording: &'a Recording,
    pub cursor: Micros,
    /// What the plots cover.
    pub range: TimeRange,
}

/// The chosen flow.
#[derive(Clone, Copy)]
struct ShownFlow<'a> {
    id: FlowId,
    history: &'a FlowHistory,
    report: &'a FlowReport,
}

#[derive(Default)]
pub(crate) struct TrafficPanel {
    chosen: Option<FlowId>,
    /// On a phone, the direction whose plots are on show in place of the sidebar.
    plotted: Option<Direction>,
    history: Memo<u64, History>,
    timeline: timeline::TrafficTimeline,
}

impl TrafficPanel {
    /// Fills what is left of `ui`.
    pub fn show(&mut self, ui: &mut Ui, ctx: TrafficContext) -> Vec<PanelAction> {
        let history = self.history.get(ctx.recording.identity(), History::default);
        if history.catch_up(ctx.recording) {
            ui.ctx().request_repaint();
        }
        let id = self.chosen.unwrap_or_else(|| history.busiest());
        let report = history.report(id).cloned();
        let flow = history.flow(id).zip(report.as_ref());
        let flow = flow.map(|(history, report)| ShownFlow {
            id,
            history,
            report,
        });

        let theme = Theme::of(ui);
        let frame = |x, y| {
            Frame::new()
                .fill(theme.panel)
                .inner_margin(Margin::symmetric(x, y))
        };
        let mut actions = Vec::new();
        Panel::bottom("traffic timeline")
            .exact_size(timeline::HEIGHT + 10.0)
            .frame(frame(12, 4))
            .show(ui, |ui| self.timeline.show(ui, ctx, flow, &mut actions));
        let is_small = theme::is_small(ui.ctx());
        if is_small && ui.available_height() < LEAST_PLOTS_HEIGHT + SIDEBAR_WIDTH {
            CentralPanel::default().frame(frame(8, 0)).show(ui, |ui| {
                let tabs = [
                    (None, "Flows"),
                    (Some(Direction::Down), "Down"),
                    (Some(Direction::Up), "Up"),
                ];
                self.plotted = widgets::pills(ui, self.plotted, tabs).unwrap_or(self.plotted);
                let height = ui.available_height().max(LEAST_PLOTS_HEIGHT);
                let area = ScrollArea::vertical().id_salt(self.plotted.map(Direction::index));
                area.auto_shrink(false)
                    .show(ui, |ui| match flow.zip(self.plotted) {
                        Some((flow, direction)) => {
                            ui.set_height(height);
                            plots::show(ui, ctx, flow, &[direction], &mut actions);
                        }
                        None => {
                            sidebar::show(ui, ctx, history, flow, &mut self.chosen, &mut actions)
                        }
                    });
            });
            return actions;
        }
        let sidebar = match is_small {
            true => Panel::bottom("traffic sidebar"),
            false => Panel::right("traffic sidebar"),
        };
        sidebar
            .exact_size(SIDEBAR_WIDTH)
            .resizable(false)
            .frame(frame(12, 8))
            .show(ui, |ui| {
                ScrollArea::vertical().show(ui, |ui| {
                    sidebar::show(ui, ctx, history, flow, &mut self.chosen, &mut actions)
                });
            });
        widgets::backdrop(ui, GAP).show(ui, |ui| match flow {
            Some(flow) => plots::show(
                ui,
                ctx,
                flow,
                &[Direction::Down, Direction::Up],
                &mut actions,
            ),
            None => widgets::empty_state(
                ui,
                "No packets yet",
                "Each flow is listed once it has sent one.",
            ),
        });
        actions
    }
}
