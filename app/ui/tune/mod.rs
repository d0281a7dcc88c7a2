//! The Tune view: runs a grid of settings in the background, draws the trade-off, and recommends one.

mod advice;
mod curves;
mod heat_map;
mod plan;
mod search;
mod wording;

use std::time::Duration;

use anyhow::Result;
use egui::{Align, CentralPanel, Frame, Layout, Margin, Panel, ProgressBar, ScrollArea, Ui};
use laglab_sim::settings::{ClientPreset, Group, Settings};
use strum::VariantArray;

use self::plan::Plan;
use self::search::Search;
use super::intent::Intent;
use super::layout::SETTINGS_WIDTH;
use super::settings::SettingsPanel;
use super::widgets;
use super::window::Window;
use crate::theme::{GAP, RADIUS, Theme};

const PLAN_WIDTH: f32 = 244.0;
/// In a narrower window the results need the settings panel's place.
const ROOM_FOR_SETTINGS: f32 = 1100.0;
const PROGRESS_REFRESH: Duration = Duration::from_millis(200);

/// It outlives sessions, so that the user can watch one run and come back for another.
pub(super) struct Tune {
    pub is_open: bool,
    panel: SettingsPanel,
    plan: Plan,
    search: Option<Search>,
    engine: ClientPreset,
    /// With two settings, the figure in the heat map. None shows the curves.
    mapped: Option<usize>,
}

pub(crate) enum TuneIntent {
    Toggle,
    Start,
    /// Play this variant.
    Watch(usize),
}

impl Default for Tune {
    fn default() -> Self {
        Self {
            is_open: false,
            panel: SettingsPanel::default(),
            plan: Plan::default(),
            search: None,
            engine: ClientPreset::Source,
            mapped: Some(0),
        }
    }
}

impl From<TuneIntent> for Intent {
    fn from(intent: TuneIntent) -> Self {
        Self::Tune(intent)
    }
}

impl Window {
    pub(super) fn obey_tune(&mut self, intent: TuneIntent, ctx: &egui::Context) -> Result<()> {
        match intent {
            TuneIntent::Toggle => {
                self.tune.is_open = !self.tune.is_open;
                // The search needs the cores, and nobody is watching.
                if self.tune.is_open && self.playhead.playing && !self.document.is_networked() {
                    self.obey(Intent::TogglePlay, ctx);
                }
            }
            TuneIntent::Start => {
                let seed = self.document.recording.scenario().seed();
                let (sweep, goal) = self.tune.plan.resolve(&self.settings(), seed)?;
                self.tune.search = Some(Search::start(sweep, goal, &self.host.threading));
            }
            TuneIntent::Watch(variant) => {
                if let Some(search) = &self.tune.search {
                    let scenario = search.sweep.scenario(variant);
                    self.tune.is_open = false;
                    self.obey(Intent::load(scenario), ctx);
                }
            }
        }
        Ok(())
    }
}

impl Tune {
    /// Fills what is left of `ui`. The search starts from `settings`.
    pub fn show(&mut self, ui: &mut Ui, settings: &Settings, intents: &mut Vec<Intent>) {
        if let Some(Err(error)) = self.search.as_mut().map(Search::catch_up) {
            intents.push(Intent::Say(error.into()));
        }
        let theme = Theme::of(ui);
        let padded = Frame::new().inner_margin(Margin::symmetric(12, 8));
        if ui.available_width() >= ROOM_FOR_SETTINGS {
            Panel::left("tuned settings")
                .exact_size(SETTINGS_WIDTH)
                .resizable(false)
                .frame(Frame::new().fill(theme.panel))
                .show(ui, |ui| {
                    self.panel
                        .show_groups(ui, settings, Group::VARIANTS, intents)
                });
        }
        Panel::left("plan")
            .exact_size(PLAN_WIDTH)
            .resizable(false)
            .frame(Frame::new().fill(theme.panel))
            .show(ui, |ui| {
                Panel::bottom("start")
                    .frame(padded)
                    .show(ui, |ui| self.controls(ui, intents));
                ScrollArea::vertical().auto_shrink(false).show(ui, |ui| {
                    padded.show(ui, |ui| self.plan.show(ui, settings));
                });
            });
        let backdrop = Frame::new().fill(theme.backdrop).inner_margin(GAP);
        CentralPanel::default().frame(backdrop).show(ui, |ui| {
            let watched = self.results(ui);
            intents.extend(watched.map(|variant| TuneIntent::Watch(variant).into()));
        });
    }

    fn controls(&mut self, ui: &mut Ui, intents: &mut Vec<Intent>) {
        ui.spacing_mut().button_padding.y = 6.0;
        let wide = Layout::top_down_justified(Align::Center);
        if let Some(search) = self.search.as_mut().filter(|search| search.is_running()) {
            let (done, runs) = search.progress();
            widgets::hint(ui, format!("{done} of {runs} runs done"));
            let bar = ProgressBar::new(done as f32 / runs as f32).desired_height(4.0);
            ui.add(bar.fill(Theme::of(ui).accent))
                .accessible_name("Progress");
            if ui.with_layout(wide, |ui| ui.button("Stop")).inner.clicked() {
                search.stop();
            }
            ui.ctx().request_repaint_after(PROGRESS_REFRESH);
            return;
        }
        let size = self.plan.size();
        widgets::hint(ui, size.as_deref().unwrap_or("Correct the plan to run it."));
        ui.add_enabled_ui(size.is_some(), |ui| {
            let start = ui.with_layout(wide, |ui| widgets::primary_button(ui, "Run the search"));
            if start.inner.clicked() {
                intents.push(TuneIntent::Start.into());
            }
        });
    }

    /// Returns the variant that the user wants to watch.
    fn results(&mut self, ui: &mut Ui) -> Option<usize> {
        let sheet = Frame::new()
            .fill(Theme::of(ui).panel)
            .corner_radius(RADIUS)
            .inner_margin(12);
        let Some(search) = &self.search else {
            sheet.show(ui, |ui| {
                ui.take_available_space();
                wording::introduction(ui);
            });
            return None;
        };
        let advised = Panel::bottom("advice")
            .exact_size((ui.available_height() * 0.3).clamp(236.0, 270.0))
            .resizable(false)
            .show_separator_line(false)
            .frame(sheet)
            .show(ui, |ui| advice::show(ui, search, &mut self.engine));
        let above = sheet.outer_margin(Margin {
            bottom: GAP as i8,
            ..Margin::ZERO
        });
        let picked = CentralPanel::default().frame(above).show(ui, |ui| {
            widgets::hint(ui, wording::conditions(search));
            for warning in &search.warnings {
                ui.colored_label(Theme::of(ui).warning, egui::RichText::new(warning).small());
            }
            let figures = search.figures();
            if figures.is_empty() {
                return None;
            }
            if search.sweep.axes().len() < 2 {
                return curves::show(ui, search, &figures);
            }
            let maps = figures.iter().enumerate();
            let maps = maps.map(|(index, &figure)| (Some(index), wording::figure(figure)));
            let tabs = maps.chain([(None, "Curves".to_owned())]);
            self.mapped = widgets::tabs(ui, self.mapped, tabs).unwrap_or(self.mapped);
            match self.mapped.and_then(|index| figures.get(index)) {
                Some(&figure) => heat_map::show(ui, search, figure),
                None => curves::show(ui, search, &figures),
            }
        });
        advised.inner.or(picked.inner)
    }
}
