//! The panels of a watch on a running game: the steps to get one here, its processes, and its link.

mod link;
mod strip;
mod waiting;

use egui::{Frame, Margin, Panel, Ui};

use self::link::LinkPanel;
pub(crate) use self::strip::show as strip;
use self::waiting::WaitingPage;
use super::{settings, widgets};
use crate::controller::{Controller, Document, Intent};
use crate::theme::{self, GAP, Theme};

#[derive(Default)]
pub(crate) struct WatchPanels {
    waiting: WaitingPage,
    link: LinkPanel,
    /// The left panel has the what-if's settings in place of the link's.
    shows_what_if: bool,
}

impl WatchPanels {
    /// What a watch has while it has no game, as a relay alone never does. Says whether that has
    /// filled the window.
    pub fn show_without_game(
        &mut self,
        ui: &mut Ui,
        controller: &Controller,
        intents: &mut Vec<Intent>,
    ) -> bool {
        let (document, theme) = (&controller.document, Theme::of(ui));
        let has_no_game = document.is_waiting() || document.recording.holds_only_packets();
        let Some(watched) = document.watched().filter(|_| has_no_game) else {
            return false;
        };
        let size = ui.available_size();
        let panel = match theme::is_small(ui.ctx()) && size.x < size.y {
            true => Panel::bottom("link").exact_size((size.y * 0.35).round()),
            false => Panel::left("settings")
                .default_size(settings::WIDTH)
                .size_range(210.0..=380.0),
        };
        panel
            .frame(Frame::new().fill(theme.panel))
            .show(ui, |ui| self.link.show(ui, &watched.status, intents));
        if document.is_waiting() {
            widgets::backdrop(ui, GAP)
                .show(ui, |ui| self.waiting.show(ui, &watched.status, intents));
        }
        document.is_waiting()
    }

    /// The top of the left panel, and the rest if the link is chosen there. Says whether it is.
    pub fn show_link(
        &mut self,
        ui: &mut Ui,
        document: &Document,
        intents: &mut Vec<Intent>,
    ) -> bool {
        let Some(watched) = document.watched() else {
            return false;
        };
        let margin = Margin {
            bottom: 0,
            ..Margin::symmetric(12, 8)
        };
        Frame::new().inner_margin(margin).show(ui, |ui| {
            let pages = [(false, "Live link"), (true, "What if")];
            let chosen = widgets::segmented(ui, self.shows_what_if, pages);
            self.shows_what_if = chosen.unwrap_or(self.shows_what_if);
        });
        if !self.shows_what_if {
            self.link.show(ui, &watched.status, intents);
        }
        !self.shows_what_if
    }
}
