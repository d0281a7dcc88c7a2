//! The part of the form that says whom the runs are for, how long they last and how many there are.

use anyhow::Result;
use egui::{Align, Layout, Response, Ui, vec2};
use laglab_sim::evidence::frame::{ClientId, Direction};
use laglab_sim::experiment::tuning::{Axis, Players, Sweep};
use laglab_sim::scenario::Scenario;
use laglab_sim::settings::{Attachment, Change, Settings};

use super::form::{FIELD_HEIGHT, removable};
use super::wording;
use crate::controller::{FileTask, Intent, TuneIntent};
use crate::theme;
use crate::ui::{typed, widgets};

/// Each seed's reports are kept for every variant.
const MOST_SEEDS: f64 = 100.0;

pub(super) struct Runs {
    seconds: f64,
    plays_whole_logs: bool,
    seeds: f64,
    share_pct: f64,
}

impl Default for Runs {
    fn default() -> Self {
        Self {
            seconds: 120.0,
            plays_whole_logs: true,
            seeds: 3.0,
            share_pct: 95.0,
        }
    }
}

impl Runs {
    /// With no `axes`, Laglab chooses the delays.
    pub fn sweep(
        &self,
        base: &Scenario,
        fixed: Vec<Change>,
        axes: Option<Vec<Axis>>,
        players: &[Attachment],
    ) -> Result<Sweep> {
        let (base, seeds) = (base.with_seconds(self.seconds)?, self.seeds as usize);
        let mut sweep = match axes {
            Some(axes) => Sweep::new(base, fixed, axes, seeds)?,
            None => Sweep::for_delay(base, fixed, seeds)?,
        };
        if self.plays_whole_logs {
            sweep = sweep.playing_whole_logs();
        }
        if !players.is_empty() {
            sweep = sweep.for_players(Players::new(players.to_vec(), self.share_pct)?)?;
        }
        Ok(sweep)
    }

    /// How much there is to run.
    pub fn size(&self, variants: usize, settings: &Settings, players: &[Attachment]) -> String {
        let log_seconds =
            log_seconds(settings).filter(|_| self.plays_whole_logs && players.is_empty());
        let seconds = self.seconds.max(log_seconds.unwrap_or(0.0));
        let seconds = (players.is_empty() || !self.plays_whole_logs).then_some(seconds);
        wording::size(variants, players.len(), self.seeds as usize, seconds)
    }

    pub fn show(
        &mut self,
        ui: &mut Ui,
        settings: &Settings,
        players: &[Attachment],
        intents: &mut Vec<Intent>,
    ) {
        self.show_players(ui, players, intents);
        ui.add_space(10.0);
        widgets::section(ui, "Runs");
        let has_log = !players.is_empty() || log_seconds(settings).is_some();
        if has_log {
            let help =
                "A run lasts as long as its latency log. The worst moment may be at the end.";
            row(ui, "Play the whole log", help, |ui| {
                widgets::switch(ui, &mut self.plays_whole_logs)
            });
        }
        let length = if has_log && self.plays_whole_logs {
            "Least length"
        } else {
            "Length"
        };
        row(
            ui,
            length,
            "Rare stalls need long runs to be counted.",
            |ui| typed::Number::whole(2.0..=86_400.0, "s").show(ui, &mut self.seconds),
        );
        row(
            ui,
            "Seeds",
            "Every variant meets the same networks, one for each seed.",
            |ui| typed::Number::whole(1.0..=MOST_SEEDS, "").show(ui, &mut self.seeds),
        );
    }

    fn show_players(&mut self, ui: &mut Ui, players: &[Attachment], intents: &mut Vec<Intent>) {
        widgets::section(ui, "Players");
        if players.is_empty() {
            widgets::hint(
                ui,
                "One, on the session's link. Open several ping logs at once to tune for them all.",
            );
            let label = match crate::platform::IS_BROWSER {
                true => "Tune for many players' logs…",
                false => "Tune for a folder of logs…",
            };
            if ui.add(widgets::small_button(ui, label)).clicked() {
                intents.push(Intent::AskPath(FileTask::Players));
            }
            return;
        }
        let forgotten = removable(ui, Some("Use the session's link"), |ui| {
            ui.with_layout(Layout::left_to_right(Align::Center), |ui| {
                ui.label(laglab_sim::words::counted(players.len(), "latency log"))
            });
        });
        intents.extend(forgotten.then(|| TuneIntent::SetPlayers(Vec::new()).into()));
        row(
            ui,
            "Share to serve",
            "How many of the players the answer must be good enough for.",
            |ui| {
                let mut field = typed::Number::whole(1.0..=100.0, "%");
                field.is_whole = false;
                field.show(ui, &mut self.share_pct)
            },
        );
    }
}

fn log_seconds(settings: &Settings) -> Option<f64> {
    let links = Direction::BOTH.map(|direction| settings.link(ClientId::FIRST, direction));
    let periods = links
        .into_iter()
        .filter_map(|link| Some(link.trace.as_ref()?.period()));
    Some(periods.max()?.as_secs_f64())
}

/// A name on the left, and its control on the right.
fn row(ui: &mut Ui, name: &str, help: &str, control: impl FnOnce(&mut Ui) -> Response) {
    let size = vec2(ui.available_width(), theme::target(ui, FIELD_HEIGHT));
    ui.allocate_ui_with_layout(size, Layout::right_to_left(Align::Center), |ui| {
        control(ui).accessible_name(name).on_hover_text(help);
        ui.with_layout(Layout::left_to_right(Align::Center), |ui| ui.label(name));
    });
}
