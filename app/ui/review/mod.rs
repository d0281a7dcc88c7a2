//! The window while it shows two runs side by side, or a playtest's players.

mod changes;
mod pair;
mod playtest;

use egui::{Frame, Margin, Panel, ScrollArea, Ui};

use super::widgets;
use crate::controller::{Controller, FileTask, Intent, ReviewIntent};
use crate::theme::{self, GAP, Theme};

#[derive(Default)]
pub(crate) struct ReviewPanels {
    pair: pair::PairPanel,
    playtest: playtest::PlaytestPanel,
}

impl ReviewPanels {
    /// Fills what is left of `ui`.
    pub fn show(&mut self, ui: &mut Ui, controller: &Controller, intents: &mut Vec<Intent>) {
        match (
            controller.reviews.shown_playtest(),
            &controller.reviews.pair,
        ) {
            (Some(open), _) => self.playtest.show(ui, controller, open, intents),
            (_, Some(pair)) => self.pair.show(ui, controller, pair, intents),
            _ => {
                self.pair = Default::default();
                waiting(ui, "Comparing…", "Both runs are being read.", intents);
            }
        }
    }
}

fn waiting(ui: &mut Ui, title: &str, detail: &str, intents: &mut Vec<Intent>) {
    centre(ui, |ui| {
        widgets::empty_state(ui, title, detail);
        if ui
            .vertical_centered(|ui| ui.button("Cancel"))
            .inner
            .clicked()
        {
            intents.push(ReviewIntent::Close.into());
        }
    });
}

fn centre(ui: &mut Ui, contents: impl FnOnce(&mut Ui)) {
    widgets::backdrop(ui, GAP).show(ui, contents);
}

/// The panel that sums up, under its buttons. `more` is one beside Save and Close.
fn summary(
    ui: &mut Ui,
    more: Option<(&str, ReviewIntent)>,
    intents: &mut Vec<Intent>,
    contents: impl FnOnce(&mut Ui, &mut Vec<Intent>),
) {
    let width = (ui.available_width() * 0.3).clamp(280.0, 440.0).round();
    let frame = Frame::new()
        .fill(Theme::of(ui).panel)
        .inner_margin(Margin::symmetric(12, 10));
    let size = ui.available_size();
    let panel = match theme::is_small(ui.ctx()) && size.x < size.y {
        true => Panel::bottom("review").exact_size((size.y * 0.52).round()),
        false => Panel::left("review").exact_size(width),
    };
    panel.resizable(false).frame(frame).show(ui, |ui| {
        let usual = [
            ("Save as a page…", Intent::AskPath(FileTask::SavePage)),
            ("Close", ReviewIntent::Close.into()),
        ];
        ui.horizontal_wrapped(|ui| {
            for (label, intent) in more.map(|it| (it.0, it.1.into())).into_iter().chain(usual) {
                intents.extend(ui.button(label).clicked().then_some(intent));
            }
        });
        ui.add_space(GAP / 2.0);
        ScrollArea::vertical()
            .auto_shrink(false)
            .show(ui, |ui| contents(ui, intents));
    });
}
