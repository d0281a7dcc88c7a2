//! Carries out what the user asked for.

use anyhow::{Context as _, Result};
use egui::Context;
use laglab_netcore::time::Tick;
use laglab_sim::record::NoticeKind;
use laglab_sim::recording::{Bookmark, Mark, MarkKind};
use laglab_sim::scenario::{Action, Scenario};
use laglab_sim::settings::{Change, Settings};

use super::context::{InspectorTab, PanelAction, Selection};
use super::dialogs::Dialog;
use super::intent::{Errand, Intent, Next, Way};
use super::layout::Parts;
use super::messages::Message;
use super::playhead::Playhead;
use super::timeline;
use super::what_if::{Trunk, WhatIf};
use super::window::{Gaze, Window};
use crate::udp::words;
use crate::ui::text::sentence;
use crate::worker::{Request, Runner};

impl Window {
    /// A failure becomes a message, and the session stays as it was.
    pub(super) fn obey(&mut self, intent: Intent, ctx: &Context) {
        if let Err(error) = self.try_obey(intent, ctx) {
            self.messages.add(error.into());
        }
    }

    fn try_obey(&mut self, intent: Intent, ctx: &Context) -> Result<()> {
        match intent {
            Intent::Panel(action) => self.obey_panel(action)?,
            Intent::Network(intent) => self.obey_network(intent),
            Intent::TogglePlay if self.playhead.playing => self.pause(),
            Intent::TogglePlay => self.playhead.play(self.document.extent()),
            Intent::Step(ticks) => self.run_or_seek(self.playhead.tick.offset(ticks)),
            Intent::ToStart => self.seek(Tick(0)),
            Intent::ToEnd => self.go_to_end(),
            Intent::Speed(speed) => self.playhead.speed = speed,
            Intent::Jump(kind, way) => self.jump(kind, way)?,
            Intent::Loop(range) => self.set_loop(range),
            Intent::ToggleLoop => self.toggle_loop(),
            Intent::EditBookmark => self.edit_bookmark(),
            Intent::SetBookmark(tick, bookmark) => self.document.set_bookmark(tick, bookmark),
            Intent::Restart { seed } => self.restart(Settings::clone(&self.settings()), seed)?,
            Intent::Apply(changes) => self.apply(changes)?,
            Intent::Tune(intent) => self.obey_tune(intent, ctx)?,
            Intent::DiscardWhatIf => self.discard_what_if(),
            Intent::Lesson(ask) => self.obey_lesson(ask)?,
            Intent::Escape => match self.parts.views.seat.release() {
                Some(release) => self.document.submit(release),
                None => (self.gaze.selection, self.gaze.body) = (None, None),
            },
            Intent::Replace(next) => self.replace(next)?,
            Intent::ReplaceNow(next) => self.replace_now(next)?,
            Intent::Open(path) => self.open(path),
            Intent::OpenExample(name) => self.open_example(name),
            Intent::Recover(spool) => self.recover(spool),
            Intent::DiscardAbandoned(spool) => spool.discard(),
            Intent::Ask(errand) => self.dialog = Some(self.ask(errand)),
            Intent::Browse(errand) => self.browse(errand),
            Intent::Run(errand, path) => self.run_errand(errand, path, ctx),
            Intent::Remember(path) => self.preferences.remember(&path),
            Intent::Show(dialog) => self.dialog = Some(*dialog),
            Intent::Say(message) => self.messages.add(message),
        }
        Ok(())
    }

    pub(super) fn obey_panel(&mut self, action: PanelAction) -> Result<()> {
        let rate = self.document.recording.tick_rate();
        match action {
            PanelAction::Seek(time) => self.seek(rate.tick_at(time + rate.period() / 2)),
            PanelAction::Select(selection) => self.select(selection),
            PanelAction::Deselect => self.gaze.selection = None,
            PanelAction::SelectBody(body) => self.gaze.body = Some(body),
            PanelAction::FocusClient(client) => self.gaze.client = client,
            PanelAction::Submit(action) => self.submit(action)?,
            PanelAction::OpenTab(tab) => self.open_tab(tab),
            PanelAction::ExportPlot(plot) => self.dialog = Some(self.ask(Errand::ExportPlot(plot))),
            PanelAction::Zoom(factor) => {
                let cursor = rate.time_of(self.playhead.tick);
                self.gaze.plot_axis.zoom(factor, cursor);
            }
        }
        Ok(())
    }

    /// The settings that the panel shows.
    pub(super) fn settings(&self) -> std::sync::Arc<Settings> {
        self.document
            .editable_settings(self.playhead.tick, self.playhead.following)
    }

    fn pause(&mut self) {
        self.playhead.playing = false;
        // Other processes do not wait, so the cursor falls behind.
        self.playhead.following &= !self.document.is_networked();
    }

    fn seek(&mut self, tick: Tick) {
        self.playhead.seek(tick, self.document.extent());
        self.pause();
    }

    /// Goes to `tick`, running the session on if it has not got that far.
    pub(super) fn run_or_seek(&mut self, tick: Tick) {
        self.seek(tick);
        if self.playhead.following {
            self.document.request(Request::RunTo(tick));
        }
        self.advance_to(self.clock);
    }

    pub(super) fn go_to_end(&mut self) {
        let extent = self.document.extent();
        self.playhead.looped = None;
        self.playhead.seek(extent.last, extent);
        self.playhead.playing = extent.growing;
    }

    fn set_loop(&mut self, range: Option<(Tick, Tick)>) {
        let extent = self.document.extent();
        let within = range.map(|(first, last)| (first, last.min(extent.last)));
        self.playhead.looped = within.filter(|(first, last)| first < last);
        if self.playhead.looped.is_some() && self.playhead.playing {
            self.playhead.play(extent);
        }
    }

    /// Loops the second either side of the cursor, or stops looping.
    fn toggle_loop(&mut self) {
        let second = i64::from(self.document.recording.tick_rate().hz());
        let around = (
            self.playhead.tick.offset(-second),
            self.playhead.tick.offset(second),
        );
        self.set_loop(self.playhead.looped.is_none().then_some(around));
    }

    fn jump(&mut self, kind: MarkKind, way: Way) -> Result<()> {
        let (recording, cursor) = (self.document.original(), self.playhead.tick);
        let wanted = |mark: &Mark| mark.kind == kind && mark.client == self.gaze.client;
        let (found, side) = match way {
            Way::Back => (recording.marks(..cursor).rfind(wanted), "before"),
            Way::Forward => (recording.marks(cursor.next()..).find(wanted), "after"),
        };
        let Some(mark) = found else {
            let name = timeline::name_of(kind);
            let text = format!("There is no {name} {side} the cursor.");
            self.messages.add(Message::remark(text));
            return Ok(());
        };
        timeline::visit(recording, mark)
            .into_iter()
            .try_for_each(|action| self.obey_panel(action))
    }

    fn select(&mut self, selection: Selection) {
        self.gaze.selection = Some(selection);
        let recording = self.document.original();
        match selection {
            Selection::Correction { client, at, .. } | Selection::Stall { client, at } => {
                let tick = recording.tick_rate().tick_from(at);
                let body = selection.find_correction(recording).map(|found| found.body);
                (self.gaze.client, self.gaze.body) = (client, body.or(self.gaze.body));
                self.seek(tick);
                self.open_tab(InspectorTab::Why);
            }
            Selection::Packet(_) => {
                self.pause();
                self.open_tab(InspectorTab::Packets);
            }
        }
    }

    pub(super) fn open_tab(&mut self, tab: InspectorTab) {
        self.focus.tab = tab;
        self.panels().inspector = true;
    }

    fn edit_bookmark(&mut self) {
        let tick = self.playhead.tick;
        let bookmarks = self.document.recording.bookmarks();
        let known = bookmarks.iter().find(|bookmark| bookmark.tick == tick);
        let fresh = || Bookmark::new(tick, "", "");
        self.dialog = Some(Dialog::Bookmark {
            bookmark: known.cloned().unwrap_or_else(fresh),
            exists: known.is_some(),
        });
        self.seek(tick);
    }

    /// A change restarts the session if it must, joins it if the cursor is at its live end, and
    /// otherwise branches it.
    pub(super) fn submit(&mut self, action: Action) -> Result<()> {
        if let Action::Set(key, value) = &action {
            let (settings, change) = (self.settings(), (*key, value.clone()));
            if settings.needs_restart(&change) {
                let seed = self.document.recording.scenario().seed();
                return self.restart(settings.with(&[change])?, seed);
            }
        }
        if self.playhead.following || action.is_input() {
            self.document.submit(action);
            return Ok(());
        }
        self.branch(action)
    }

    fn apply(&mut self, changes: Vec<Change>) -> Result<()> {
        let mut settings = Settings::clone(&self.settings());
        let changed = settings.with(&changes)?;
        if changes.iter().any(|change| settings.needs_restart(change)) {
            return self.restart(changed, self.document.recording.scenario().seed());
        }
        for (key, value) in changes {
            if settings.get(key) != value {
                settings = settings.with(&[(key, value.clone())])?;
                self.submit(Action::Set(key, value))?;
            }
        }
        Ok(())
    }

    pub(super) fn branch(&mut self, action: Action) -> Result<()> {
        // Nothing follows the end of a recording, so a change made there applies to all of it.
        let at_end = self.playhead.tick == self.document.last_tick();
        anyhow::ensure!(
            !at_end || matches!(action, Action::Set(..)),
            "Nothing follows the end of the recording. Move the cursor back first."
        );
        let cursor = if at_end { Tick(0) } else { self.playhead.tick };
        let (reproducible, is_new) = (
            self.document.is_reproducible(),
            self.document.what_if.is_none(),
        );
        let trunk = Trunk {
            recording: &self.document.recording,
            reproducible,
        };
        WhatIf::amend(
            &mut self.document.what_if,
            trunk,
            cursor,
            action,
            &self.host.threading,
        )?;
        if is_new {
            self.focus.tab = InspectorTab::WhatIf;
        }
        Ok(())
    }

    fn discard_what_if(&mut self) {
        self.document.what_if = None;
        self.leave_what_if_tab();
        self.seek(self.playhead.tick);
    }

    fn leave_what_if_tab(&mut self) {
        if self.focus.tab == InspectorTab::WhatIf {
            self.focus.tab = InspectorTab::Why;
        }
    }

    fn restart(&mut self, settings: Settings, seed: u64) -> Result<()> {
        anyhow::ensure!(
            self.document.endpoint().is_none(),
            "That needs a restart, which would disconnect the other side. Start again from Network."
        );
        let next = Scenario::new(&settings.scene.to_string(), settings);
        self.replace(self.restarting(next.with_seed(seed)))
    }

    pub(super) fn replace(&mut self, next: Next) -> Result<()> {
        // Playing along with a lesson is only practice, but notes are work.
        let is_practice = self.study.is_some() && self.document.recording.bookmarks().is_empty();
        if self.document.is_unsaved() && !is_practice {
            let save = Box::new(self.ask(Errand::SaveSession(Some(next.clone()))));
            self.dialog = Some(Dialog::Unsaved { next, save });
            return Ok(());
        }
        self.replace_now(next)
    }

    fn replace_now(&mut self, next: Next) -> Result<()> {
        if let Next::Networked(plan) = &next {
            self.free_port_for(plan);
        }
        let document = match next {
            Next::Variant => {
                let outcome = self.document.what_if.as_ref().and_then(WhatIf::outcome);
                let (recording, session) = outcome.context("the what-if is not ready")?;
                let annotated = !recording.bookmarks().is_empty();
                let played = recording
                    .scenario()
                    .actions(..)
                    .any(|(_, action)| action.is_input());
                let mut document = self.host.run(Runner::resume(recording, session))?;
                if annotated || played {
                    document.touch();
                }
                Some(document)
            }
            _ => self.host.document(next.clone())?,
        };
        self.document
            .rescued
            .take()
            .inspect(|spool| spool.discard());
        let Some(document) = document else {
            self.closing = true;
            return Ok(());
        };
        self.document = document;
        self.follow_lesson(&next);
        // Another scenario is something to tune; anything else was opened to be seen.
        self.tune.is_open &= matches!(next, Next::Live(_)) && self.study.is_none();
        self.playhead = Playhead::new(self.playhead.speed);
        self.gaze = Gaze::upon(&self.document);
        self.parts = Parts::default();
        self.leave_what_if_tab();
        if self.document.live.is_some() {
            self.go_to_end();
        }
        Ok(())
    }

    /// Tells of the connection events that were recorded after tick `heard`.
    pub(super) fn announce_notices(&mut self, heard: Tick) {
        let (recording, networked) = (&self.document.recording, self.document.is_networked());
        let marks = recording
            .marks(heard.next()..)
            .filter(|mark| mark.kind == MarkKind::Notice);
        for frame in marks.filter_map(|mark| recording.frame(mark.tick)) {
            for notice in &frame.notices {
                let worth_telling = match notice.kind {
                    NoticeKind::Joined => networked,
                    NoticeKind::Refused(_) => false,
                    _ => true,
                };
                if worth_telling {
                    self.messages
                        .add(Message::remark(sentence(words::notice(&frame, notice))));
                }
            }
        }
    }
}
