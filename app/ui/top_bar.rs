//! The top bar: menus on the left, the transport in the middle, the session's state on the right.

use egui::{Align, DragValue, Layout, MenuBar, RichText, Ui, vec2};
use laglab_sim::rerun::{RerunError, Verdict};

use super::dialogs::Dialog;
use super::document::Check;
use super::icons::Icon;
use super::intent::{Errand, Intent};
use super::network::NetworkIntent;
use super::playhead::SPEEDS;
use super::widgets::{self, icon_button};
use super::window::Window;
use super::{lesson, logo};
use crate::storage;
use crate::theme::{self, TITLE, Theme};
use crate::ui::text::{clock, words};

/// In a narrower bar the name, the tick and the seed give way.
const ROOMY: f32 = 1200.0;
const TRANSPORT_WIDTH: f32 = 350.0;
/// New seeds are short enough to read out.
const LARGEST_NEW_SEED: u64 = 9999;

impl Window {
    pub(super) fn top_bar(&mut self, ui: &mut Ui, intents: &mut Vec<Intent>) {
        let bar = ui.max_rect();
        let roomy = bar.width() >= ROOMY;
        ui.spacing_mut().interact_size.y = 26.0;
        ui.add_space((bar.height() - 26.0) / 2.0);
        MenuBar::new().ui(ui, |ui| {
            ui.spacing_mut().item_spacing.x = 2.0;
            ui.spacing_mut().button_padding.x = 7.0;
            let (_, mark) = ui.allocate_space(vec2(22.0, 22.0));
            logo::paint(ui.painter(), mark);
            ui.add_space(4.0);
            if roomy {
                let name = RichText::new("Laglab").font(theme::bold(TITLE));
                ui.label(name.color(Theme::of(ui).text_strong));
                ui.add_space(10.0);
            }
            ui.menu_button("Lessons", |ui| {
                lesson::menu(ui, self.study.as_ref(), intents)
            });
            ui.menu_button("Scenario", |ui| self.scenario_menu(ui, intents));
            if ui
                .button("Network")
                .on_hover_text("Host a game, or join one")
                .clicked()
            {
                intents.push(NetworkIntent::ShowStartPanel.into());
            }
            ui.menu_button("Open", |ui| self.open_menu(ui, intents));
            ui.menu_button("Save", |ui| self.save_menu(ui, intents));
            ui.menu_button("View", |ui| self.view_menu(ui, intents));
            let tune = ui.selectable_label(self.tune.is_open, "Tune");
            if tune
                .on_hover_text("Search for the settings to ship")
                .clicked()
            {
                intents.push(super::tune::TuneIntent::Toggle.into());
            }
            let centred = bar.center().x - TRANSPORT_WIDTH / 2.0 - ui.cursor().left();
            ui.add_space(centred.max(14.0));
            self.transport(ui, roomy, intents);
            ui.with_layout(Layout::right_to_left(Align::Center), |ui| {
                if icon_button(ui, Icon::Help, "Shortcuts (F1)").clicked() {
                    intents.push(Dialog::Help.into());
                }
                let presenting = &mut self.preferences.presenting;
                let name = "Presentation mode (F5)";
                *presenting ^= widgets::icon_toggle(ui, Icon::Present, name, *presenting).clicked();
                if roomy {
                    self.seed(ui, intents);
                }
                ui.add_space(8.0);
                self.status(ui);
            });
        });
    }

    fn scenario_menu(&self, ui: &mut Ui, intents: &mut Vec<Intent>) {
        for (name, summary) in storage::built_in_scenarios() {
            if widgets::menu_entry(ui, &words(name), summary).clicked() {
                intents.push(Intent::Open(name.into()));
            }
        }
        ui.separator();
        if ui.button("Restart with these settings").clicked() {
            let seed = self.document.recording.scenario().seed();
            intents.push(Intent::Restart { seed });
        }
    }

    fn open_menu(&self, ui: &mut Ui, intents: &mut Vec<Intent>) {
        if ui.button("Choose a file…").clicked() {
            intents.push(Intent::Browse(Errand::Open));
        }
        if ui.button("Type a path…").clicked() {
            intents.push(Intent::Ask(Errand::Open));
        }
        let group = |ui: &mut Ui, title| {
            ui.separator();
            widgets::section(ui, title);
        };
        for (index, path) in self.preferences.recent.iter().enumerate() {
            if index == 0 {
                group(ui, "Recent");
            }
            let name = path.file_name().unwrap_or_default().to_string_lossy();
            if ui
                .button(name)
                .on_hover_text(path.display().to_string())
                .clicked()
            {
                intents.push(Intent::Open(path.clone()));
            }
        }
        for (index, (name, summary)) in storage::examples().into_iter().enumerate() {
            if index == 0 {
                group(ui, "Example recordings");
            }
            if widgets::menu_entry(ui, &words(name.replace('-', " ")), summary).clicked() {
                intents.push(Intent::OpenExample(name));
            }
        }
    }

    fn save_menu(&self, ui: &mut Ui, intents: &mut Vec<Intent>) {
        let mut entry = |ui: &mut Ui, label: &str, errand| {
            if ui.button(label).clicked() {
                intents.push(Intent::Ask(errand));
            }
        };
        entry(ui, "Session…", Errand::SaveSession(None));
        entry(ui, "Scenario…", Errand::SaveScenario);
        ui.separator();
        entry(ui, "Figures as CSV…", Errand::ExportCsv);
        entry(ui, "Window as PNG…", Errand::ExportWindow);
        ui.menu_button("Plot as PNG", |ui| {
            for &plot in &self.focus.plots {
                entry(ui, &format!("{}…", plot.title()), Errand::ExportPlot(plot));
            }
        });
    }

    fn view_menu(&mut self, ui: &mut Ui, intents: &mut Vec<Intent>) {
        let panels = self.panels();
        ui.checkbox(&mut panels.settings, "Settings");
        ui.checkbox(&mut panels.plots, "Plots");
        ui.checkbox(&mut panels.inspector, "Inspector");
        ui.separator();
        ui.checkbox(&mut self.preferences.overlays.ghost, "The server's ghost");
        ui.checkbox(&mut self.preferences.overlays.trails, "Trails");
        ui.separator();
        ui.checkbox(&mut self.preferences.light, "Light theme");
        ui.checkbox(&mut self.preferences.presenting, "Presentation mode");
        ui.separator();
        if ui.button("Reset the layout").clicked() {
            self.preferences.reset_panels();
            ui.data_mut(|data| data.remove_by_type::<egui::PanelState>());
        }
        if ui.button("Shortcuts…").clicked() {
            intents.push(Dialog::Help.into());
        }
    }

    fn transport(&self, ui: &mut Ui, roomy: bool, intents: &mut Vec<Intent>) {
        let playhead = self.playhead;
        let (toggle, name) = if playhead.playing {
            (Icon::Pause, "Pause")
        } else {
            (Icon::Play, "Play")
        };
        let end = if self.document.extent().growing {
            "Go live"
        } else {
            "To the end"
        };
        for (icon, name, intent) in [
            (Icon::ToStart, "To the start", Intent::ToStart),
            (Icon::StepBack, "One tick back", Intent::Step(-1)),
            (toggle, name, Intent::TogglePlay),
            (Icon::StepForward, "One tick on", Intent::Step(1)),
            (Icon::ToEnd, end, Intent::ToEnd),
        ] {
            if widgets::icon_toggle(ui, icon, name, icon == toggle).clicked() {
                intents.push(intent);
            }
        }
        let speeds = ui.menu_button(format!("{}×", playhead.speed), |ui| {
            for speed in SPEEDS {
                if ui
                    .selectable_label(speed == playhead.speed, format!("{speed}×"))
                    .clicked()
                {
                    intents.push(Intent::Speed(speed));
                }
            }
        });
        speeds
            .response
            .accessible_name("Speed")
            .on_hover_text("Speed");
        ui.add_space(6.0);
        let time = clock(self.document.recording.tick_rate().time_of(playhead.tick));
        let time = RichText::new(time).monospace().size(TITLE);
        ui.label(time.color(Theme::of(ui).text_strong));
        if roomy {
            ui.add_space(8.0);
            ui.label(
                RichText::new(format!("tick {}", playhead.tick))
                    .monospace()
                    .weak(),
            );
        }
    }

    /// Laid out from the right.
    fn seed(&self, ui: &mut Ui, intents: &mut Vec<Intent>) {
        let current = self.document.recording.scenario().seed();
        if icon_button(ui, Icon::Dice, "New seed").clicked() {
            intents.push(match getrandom::u64() {
                Ok(random) => Intent::Restart {
                    seed: 1 + random % LARGEST_NEW_SEED,
                },
                Err(error) => Intent::Say(anyhow::anyhow!("no randomness: {error}").into()),
            });
        }
        let mut seed = current;
        let field = DragValue::new(&mut seed)
            .speed(0.0)
            .update_while_editing(false);
        let help = "Every bot and every loss follows from the seed. Type another to restart.";
        ui.add(field.prefix("seed "))
            .accessible_name("Seed")
            .on_hover_text(help);
        if seed != current {
            intents.push(Intent::Restart { seed });
        }
    }

    /// One badge, for the thing most worth knowing about the session.
    fn status(&self, ui: &mut Ui) {
        let (theme, document) = (Theme::of(ui), &self.document);
        let slowed = document.live.as_ref().and_then(|live| live.slowed_to);
        let (text, colour, help) = match (&document.check, slowed) {
            (Check::Running(job), _) => (
                format!(
                    "Verifying, {:.0}%",
                    job.share_done(document.last_tick()) * 100.0
                ),
                theme.text_weak,
                "You see exactly what was recorded, while this build reruns it.".to_owned(),
            ),
            (Check::Done(Verdict::Differs(difference)), _) => (
                format!("Differs from tick {}", difference.tick),
                theme.warning,
                format!(
                    "{}\nWhat you see is still exactly what was recorded.",
                    difference
                ),
            ),
            (Check::Done(_), _) => (
                "Reproduced".to_owned(),
                theme.good,
                format!(
                    "This build reran {} and got the same frames.",
                    document.name
                ),
            ),
            (Check::Failed(why), _) => ("Not verified".to_owned(), theme.warning, why.clone()),
            (_, Some(speed)) => (
                format!("Slowed to {speed:.2}×"),
                theme.warning,
                "This machine cannot run the session any faster. No figure is affected.".to_owned(),
            ),
            _ if self.playhead.following && !self.playhead.playing => (
                "Paused".to_owned(),
                theme.text_weak,
                "Changes apply when the session runs on.".to_owned(),
            ),
            _ if self.playhead.following => (
                "Live".to_owned(),
                theme.good,
                "Changes apply to the running session.".to_owned(),
            ),
            _ if document.is_networked() => (
                "Replay".to_owned(),
                theme.accent,
                format!("There is no what-if: {}.", RerunError::Networked),
            ),
            _ => (
                "Replay".to_owned(),
                theme.accent,
                "This is the past. Change a setting to see what would have happened.".to_owned(),
            ),
        };
        widgets::badge(ui, text, colour).on_hover_text(help);
    }
}
