//! Where each panel goes. The views get whatever the others leave.

use egui::{CentralPanel, Frame, Margin, Panel, Ui};

use super::inspector::Inspector;
use super::intent::Intent;
use super::plots::Plots;
use super::settings::SettingsPanel;
use super::timeline;
use super::viewport::Views;
use super::window::Window;
use crate::theme::{GAP, Theme};

pub(super) const SETTINGS_WIDTH: f32 = 238.0;
const TOP_BAR_HEIGHT: f32 = 40.0;

/// The panels that remember something, which they forget when the session is replaced.
#[derive(Default)]
pub(super) struct Parts {
    pub views: Views,
    settings: SettingsPanel,
    pub plots: Plots,
    inspector: Inspector,
}

impl Window {
    /// Draws every panel. Nothing about the session changes until `intents` are obeyed.
    pub(crate) fn draw(&mut self, ui: &mut Ui, intents: &mut Vec<Intent>) {
        let theme = Theme::of(ui);
        let frame = |x, y| {
            Frame::new()
                .fill(theme.panel)
                .inner_margin(Margin::symmetric(x, y))
        };
        let size = ui.max_rect().size();
        Panel::top("top bar")
            .exact_size(TOP_BAR_HEIGHT)
            .frame(frame(12, 0))
            .show(ui, |ui| self.top_bar(ui, intents));

        if self.tune.is_open {
            let settings = self.settings();
            return self.tune.show(ui, &settings, intents);
        }
        let (panels, settings) = (*self.panels(), self.settings());
        let ctx = Self::panel_context(
            &self.document,
            self.playhead.tick,
            self.gaze,
            self.focus.tab,
        );
        if let Some(study) = &mut self.study {
            Panel::left(("lesson", self.preferences.presenting))
                .default_size((size.x * 0.26).clamp(320.0, 420.0).round())
                .size_range(280.0..=(size.x * 0.5).max(280.0))
                .frame(frame(0, 0))
                .show(ui, |ui| study.show(ui, &self.document.recording, intents));
        }
        let parts = &mut self.parts;
        let mut actions = Vec::new();
        Panel::bottom("timeline")
            .exact_size(timeline::HEIGHT + 10.0)
            .frame(frame(12, 4))
            .show(ui, |ui| {
                timeline::show(
                    ui,
                    &ctx,
                    &mut self.gaze.timeline_axis,
                    self.playhead,
                    intents,
                );
            });
        if panels.plots && !self.focus.plots.is_empty() {
            Panel::bottom(("plots", self.preferences.presenting))
                .resizable(true)
                .default_size((size.y * 0.215).round())
                .size_range(110.0..=(size.y * 0.5).max(110.0))
                .frame(frame(8, 6))
                .show(ui, |ui| {
                    ui.take_available_space();
                    actions.extend(parts.plots.show(ui, &ctx, &self.focus.plots));
                });
        }
        if panels.settings {
            Panel::left("settings")
                .default_size(SETTINGS_WIDTH)
                .size_range(210.0..=380.0)
                .frame(frame(0, 0))
                .show(ui, |ui| parts.settings.show(ui, &ctx, &settings, intents));
        }
        if panels.inspector {
            Panel::right("inspector")
                .default_size((size.x * 0.22).clamp(304.0, 420.0).round())
                .size_range(280.0..=(size.x * 0.55).max(280.0))
                .frame(frame(12, 6))
                .show(ui, |ui| {
                    ui.take_available_space();
                    actions.extend(parts.inspector.show(ui, &ctx, &settings));
                });
        }
        let backdrop = Frame::new().fill(theme.backdrop).inner_margin(GAP);
        CentralPanel::default().frame(backdrop).show(ui, |ui| {
            self.document.network_strip(ui, self.gaze.client, intents);
            if let Some(what_if) = &self.document.what_if {
                what_if.banner(ui, self.document.last_tick(), intents);
            }
            let playable = self.playhead.following && self.playhead.playing;
            actions.extend(
                parts
                    .views
                    .show(ui, &ctx, self.preferences.overlays, playable),
            );
        });
        intents.extend(actions.into_iter().map(Intent::Panel));
    }
}
