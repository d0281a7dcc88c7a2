//! A second run of the session that parts from it at one tick, and the banner that says so.

use std::sync::{Arc, Mutex, PoisonError};

use anyhow::Result;
use egui::{Align, Frame, Label, Layout, Margin, RichText, Ui};
use laglab_netcore::time::Tick;
use laglab_sim::Session;
use laglab_sim::recording::Recording;
use laglab_sim::rerun::{self, Fork};
use laglab_sim::scenario::{Action, Scenario};
use laglab_sim::settings::{Change, Settings};

use super::context::{PanelAction, Variant};
use super::icons::Icon;
use super::intent::{Intent, Next};
use super::settings;
use crate::theme::{self, BODY, RADIUS, Theme};
use crate::ui::text::clock;
use crate::worker::{Job, Progress, Threading};

pub(super) struct WhatIf {
    edits: Edits,
    scenario: Scenario,
    label: String,
    /// The original, run again as far as the branch, which one job hands on to the next.
    fork: Arc<Mutex<Fork>>,
    /// The last rerun to finish. It stays on show while a newer one is made.
    rerun: Option<Rerun>,
    job: Option<Job<Rerun>>,
}

#[derive(Clone)]
struct Edits {
    from: Tick,
    changes: Vec<Change>,
    events: Vec<(Tick, Action)>,
}

struct Rerun {
    variant: Recording,
    session: Session,
    baseline: Option<Recording>,
}

/// The session that a what-if branches from.
#[derive(Clone, Copy)]
pub(super) struct Trunk<'a> {
    pub recording: &'a Recording,
    /// If this build may not reproduce it, it is rerun too, so that only the edits differ.
    pub reproducible: bool,
}

impl WhatIf {
    /// Adds `action` to the branch in `slot`, starting one at `cursor` if there is none. Settings
    /// all change where the branch starts; other actions happen at the cursor.
    pub fn amend(
        slot: &mut Option<Self>,
        trunk: Trunk,
        cursor: Tick,
        action: Action,
        threading: &Threading,
    ) -> Result<()> {
        let mut edits = slot
            .as_ref()
            .map_or_else(|| Edits::new(cursor), |old| old.edits.clone());
        match action {
            Action::Set(key, value) => {
                edits.changes.retain(|(changed, _)| *changed != key);
                edits.changes.push((key, value));
            }
            event => edits.events.push((cursor.max(edits.from), event)),
        }
        let mut scenario = rerun::what_if(trunk.recording, edits.from, &edits.changes)?;
        for (tick, event) in &edits.events {
            scenario.insert(*tick, event.clone())?;
        }
        let (original, variant) = (trunk.recording.clone(), scenario.clone());
        let reproducible = trunk.reproducible;
        let fresh = || Arc::new(Mutex::new(Fork::new(original.scenario().clone())));
        let fork = slot.as_ref().map_or_else(fresh, |old| old.fork.clone());
        let (shared, from) = (fork.clone(), edits.from);

        let job = Job::start(threading, "what if", move |progress| {
            let mut fork = shared.lock().unwrap_or_else(PoisonError::into_inner);
            let trunk = Trunk {
                recording: &original,
                reproducible,
            };
            Rerun::of(trunk, &mut fork, from, variant, progress)
        });
        *slot = Some(Self {
            label: edits.label(),
            edits,
            scenario,
            fork,
            rerun: slot.take().and_then(|old| old.rerun),
            job: Some(job),
        });
        Ok(())
    }

    pub fn catch_up(&mut self) -> Result<()> {
        if let Some(result) = self.job.as_ref().and_then(Job::poll) {
            self.job = None;
            self.rerun = Some(result?);
        }
        Ok(())
    }

    pub fn from(&self) -> Tick {
        self.edits.from
    }

    pub fn is_running(&self) -> bool {
        self.job.is_some()
    }

    pub fn settings_at(&self, tick: Tick) -> Arc<Settings> {
        self.scenario.settings_at(tick.max(self.from())).clone()
    }

    pub fn variant(&self) -> Option<Variant<'_>> {
        Some(Variant {
            recording: &self.rerun.as_ref()?.variant,
            from: self.scenario.tick_rate().time_of(self.from()),
            label: &self.label,
        })
    }

    pub fn baseline(&self) -> Option<&Recording> {
        self.rerun.as_ref()?.baseline.as_ref()
    }

    /// The variant, with the session that can run it on.
    pub fn outcome(&self) -> Option<(Recording, Session)> {
        let rerun = self.rerun.as_ref()?;
        Some((rerun.variant.clone(), rerun.session.clone()))
    }

    pub fn banner(&self, ui: &mut Ui, last: Tick, intents: &mut Vec<Intent>) {
        let theme = Theme::of(ui);
        let frame = Frame::new()
            .fill(theme.panel.lerp_to_gamma(theme.variant, 0.12))
            .corner_radius(RADIUS)
            .inner_margin(Margin::symmetric(10, 5));
        frame.show(ui, |ui| {
            let size = egui::vec2(ui.available_width(), 32.0);
            ui.allocate_ui_with_layout(size, Layout::right_to_left(Align::Center), |ui| {
                self.buttons(ui, last, intents);
                ui.with_layout(Layout::left_to_right(Align::Center), |ui| {
                    let (_, icon) = ui.allocate_space(egui::Vec2::splat(18.0));
                    Icon::Branch.paint(ui.painter(), icon, theme.variant);
                    ui.vertical(|ui| self.description(ui));
                });
            });
        });
    }

    fn buttons(&self, ui: &mut Ui, last: Tick, intents: &mut Vec<Intent>) {
        if ui
            .button("Discard")
            .on_hover_text("Go back to the original")
            .clicked()
        {
            intents.push(Intent::DiscardWhatIf);
        }
        if let Some(job) = &self.job {
            ui.weak(format!("Rerunning, {:.0}%", job.share_done(last) * 100.0));
            return;
        }
        let help = "Put the variant in the original's place, and run on from its end";
        if ui.button("Keep").on_hover_text(help).clicked() {
            intents.push(Intent::Replace(Next::Variant));
        }
        if ui
            .button("Replay")
            .on_hover_text("Play both from where they part")
            .clicked()
        {
            let from = self.scenario.tick_rate().time_of(self.from());
            intents.extend([PanelAction::Seek(from).into(), Intent::TogglePlay]);
        }
    }

    fn description(&self, ui: &mut Ui) {
        ui.spacing_mut().item_spacing.y = 1.0;
        let from = clock(self.scenario.tick_rate().time_of(self.from()));
        let title = RichText::new(format!("{}, from {from}", self.label)).font(theme::bold(BODY));
        ui.add(Label::new(title.color(Theme::of(ui).text_strong)).truncate());
        let mut remark = "Bots react to the change; recorded human input does not.".to_owned();
        if self.baseline().is_some() {
            remark += " Both sides were rerun on this build.";
        }
        ui.add(Label::new(RichText::new(remark).small().weak()).truncate());
    }
}

impl Edits {
    fn new(from: Tick) -> Self {
        Self {
            from,
            changes: Vec::new(),
            events: Vec::new(),
        }
    }

    fn label(&self) -> String {
        let changes = self
            .changes
            .iter()
            .map(|(key, value)| Action::Set(*key, value.clone()));
        let events = self.events.iter().map(|(_, event)| event.clone());
        let words = changes
            .chain(events)
            .map(|action| settings::in_words(&action));
        words.collect::<Vec<_>>().join(", ")
    }
}

impl Rerun {
    fn of(
        trunk: Trunk,
        fork: &mut Fork,
        from: Tick,
        variant: Scenario,
        progress: &Progress,
    ) -> Result<Self> {
        let Trunk {
            recording: original,
            reproducible,
        } = trunk;
        let last = original.last_tick().unwrap_or_default();
        let mut record = |scenario| {
            let (mut recording, session) =
                fork.record(scenario, from, last, |at| progress.reached(at))?;
            recording.set_bookmarks(original.bookmarks().to_vec());
            anyhow::Ok((recording, session))
        };
        let baseline = (!reproducible).then(|| record(original.scenario().clone()));
        let baseline = baseline.transpose()?.map(|(recording, _)| recording);
        let (variant, session) = record(variant)?;
        Ok(Self {
            variant,
            session,
            baseline,
        })
    }
}
