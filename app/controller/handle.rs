//! Carries out intents.

use std::path::PathBuf;

use anyhow::{Result, ensure};
use laglab_netcore::time::Tick;
use laglab_sim::Role;
use laglab_sim::evidence::recording::{Bookmark, MarkKind};
use laglab_sim::experiment::rerun::RerunError;
use laglab_sim::scenario::{Action, Scenario};
use laglab_sim::settings::{Change, Settings, script_key};

use super::Controller;
use super::context::{PanelAction, Selection, Way, select_mark};
use super::document::{Document, Verification};
use super::file_task::{FileTask, OMITS_WHAT_IF, PathPrompt};
use super::intent::{Effect, Intent, Prompt, ScriptIntent};
use super::message::Message;
use super::navigation::Navigation;
use super::network::{Connection, NetworkIntent, StartForm};
use super::next_session::NextSession;
use super::reviews::ReviewIntent;
use super::tune::TuneIntent;
use super::what_if::{Original, WhatIf};
use crate::platform::IS_BROWSER;
use crate::storage::are_latency_logs;
use crate::text::{mark_name, sentence};
use crate::udp::words::NEEDS_DESKTOP;
use crate::vocabulary::InspectorTab;
use crate::worker::Request;

impl Controller {
    /// A failure becomes a message, and the session stays as it was.
    pub fn handle(&mut self, intent: Intent) {
        if let Err(error) = self.try_handle(intent) {
            self.say(error.into());
        }
        self.rest_behind_tune();
        self.document
            .set_speed(self.navigation.playhead.live_speed());
    }

    pub fn try_handle(&mut self, intent: Intent) -> Result<()> {
        let intent = self.while_watching(intent)?;
        let gives_answer_away = self.would_give_answer_away(&intent);
        if let Some(question) = self.consent_needed(&intent) {
            self.ask(question);
            return Ok(());
        }
        let (navigation, document) = (&mut self.navigation, &self.document);
        let cursor = navigation.playhead.tick;
        match intent {
            _ if gives_answer_away => {
                self.say(Message::remark(
                    "That is hidden while you name the fault.".to_owned(),
                ));
            }
            Intent::Panel(action) => self.handle_panel(action)?,
            Intent::Network(intent) => self.handle_network(intent),
            Intent::Watch(intent) => self.handle_watch(intent)?,
            Intent::Tune(intent) => self.handle_tune(intent)?,
            Intent::Review(_) if IS_BROWSER => {}
            Intent::Review(intent) => self.handle_review(intent)?,
            Intent::Script(intent) => self.handle_script(intent)?,
            Intent::Lesson(intent) => self.handle_lesson(intent)?,
            Intent::Link(intent) => self.handle_link(intent)?,
            Intent::TogglePlay => navigation.toggle_play(document),
            Intent::StepTicks(ticks) => self.step_ticks(ticks),
            Intent::GoTo(tick) => self.go_to(tick),
            Intent::ToStart => navigation.seek(Tick(0), document),
            Intent::ToEnd => navigation.go_to_end(document),
            Intent::Speed(speed) => navigation.playhead.speed = speed,
            Intent::Jump(kind, way) => self.jump(kind, way)?,
            Intent::JumpToStutter(way) => self.jump_to_stutter(way)?,
            Intent::Loop(range) => navigation.set_loop(range, document),
            Intent::ToggleLoop => navigation.toggle_loop(document),
            Intent::ZoomTimeline(factor) => {
                let anchor = document.recording.tick_rate().time_of(cursor);
                navigation.timeline_axis.zoom(factor, anchor);
            }
            Intent::EditBookmark => self.edit_bookmark(),
            Intent::SetBookmark(tick, bookmark) => self.document.set_bookmark(tick, bookmark),
            Intent::Restart { seed } => self.restart(Settings::clone(&self.settings()), seed)?,
            Intent::Apply(changes) => self.apply(changes)?,
            Intent::DiscardWhatIf if self.script.is_open => {
                self.handle_script(ScriptIntent::Toggle)?;
            }
            Intent::DiscardWhatIf => {
                self.document.what_if = None;
                self.workspace.leave_what_if_tab();
                navigation.seek(cursor, &self.document);
            }
            Intent::Verify => self.document.verify(&self.environment.threading),
            Intent::Escape => {
                if !self.document.release_seat() {
                    navigation.selection = None;
                    navigation.body = None;
                }
            }
            Intent::Toggle(switch) => self.workspace.toggle(switch),
            Intent::ResetLayout => {
                self.workspace.preferences.reset_panels();
                self.effects.push(Effect::ResetPanelSizes);
            }
            Intent::Replace(next) => self.replace(next)?,
            Intent::ReplaceNow(next) => self.replace_now(next)?,
            Intent::Open(path) if are_latency_logs(std::slice::from_ref(&path)) => {
                self.handle_tune(TuneIntent::ReadPlayers(vec![path]))?;
            }
            Intent::Import(paths) if are_latency_logs(&paths) => {
                self.handle_tune(TuneIntent::ReadPlayers(paths))?;
            }
            Intent::Open(path) => self.files.open(path),
            Intent::Import(paths) => self
                .files
                .import(paths, std::mem::take(&mut self.document.half_of_logs)),
            Intent::OpenExample(name) => self.files.open_example(name),
            Intent::Recover(spool) => self.files.recover(spool),
            Intent::DiscardAbandoned(spool) => spool.discard(),
            Intent::AskPath(task) if IS_BROWSER && task.extension().is_none() => {
                self.files.browse(self.path_prompt(task));
            }
            Intent::AskPath(task) => self.ask(Prompt::Path(self.path_prompt(task))),
            Intent::Browse(task) => self.files.browse(self.path_prompt(task)),
            Intent::RunFileTask(task, path) => self.run_file_task(task, path),
            Intent::AllowOutside(paths, then) => {
                paths
                    .iter()
                    .for_each(|it| crate::storage::allow_outside_file(it));
                self.try_handle(*then)?;
            }
            Intent::Remember(path) => self.workspace.preferences.remember(&path),
            Intent::Show(prompt) => self.ask(*prompt),
            Intent::Say(message) => self.say(message),
        }
        Ok(())
    }

    fn handle_panel(&mut self, action: PanelAction) -> Result<()> {
        let (navigation, document) = (&mut self.navigation, &self.document);
        let rate = document.recording.tick_rate();
        match action {
            PanelAction::Seek(time) => {
                navigation.seek(rate.tick_at(time + rate.period() / 2), document)
            }
            PanelAction::Select(selection) => {
                navigation.select(selection, document);
                self.workspace.open_tab(match selection {
                    Selection::Packet(_) => InspectorTab::Packets,
                    _ => InspectorTab::Why,
                });
            }
            PanelAction::Deselect => navigation.selection = None,
            PanelAction::SelectBody(body) => navigation.body = Some(body),
            PanelAction::FocusClient(client) => navigation.client = client,
            PanelAction::Submit(action) => self.submit(action)?,
            PanelAction::OpenTab(tab) => self.workspace.open_tab(tab),
            PanelAction::ExportPlot(plot) => {
                self.try_handle(Intent::AskPath(FileTask::ExportPlot(plot)))?;
            }
            PanelAction::Zoom(factor) => {
                let anchor = rate.time_of(navigation.playhead.tick);
                navigation.plot_axis.zoom(factor, anchor);
            }
        }
        Ok(())
    }

    fn handle_network(&mut self, intent: NetworkIntent) {
        match intent {
            NetworkIntent::ShowStartPanel if IS_BROWSER => {
                self.say(Message::problem(NEEDS_DESKTOP.to_owned()));
            }
            NetworkIntent::ShowStartPanel => self.ask(Prompt::Start(StartForm {
                scene: self.settings().scene,
                ..self.start_form.clone()
            })),
            NetworkIntent::Start(form) => {
                self.start_form = form.clone();
                let (settings, seed) = (self.settings(), self.seed());
                // Looking up a name can take seconds.
                self.files.read("look up", move || {
                    Ok(vec![match form.connection(&settings, seed)? {
                        Some(it) => Intent::Replace(it.into()),
                        None => Intent::Open(form.scene.to_string().into()),
                    }])
                });
            }
            NetworkIntent::Stop => self.document.live = None,
        }
    }

    fn run_file_task(&mut self, task: FileTask, path: PathBuf) {
        if task.omits_what_if() && self.document.what_if.is_some() {
            self.say(Message::remark(OMITS_WHAT_IF.to_owned()));
        }
        match task {
            FileTask::Open => self.handle(Intent::Open(path)),
            FileTask::OpenScript => self.open_script(path),
            FileTask::SaveScript => self.save_script(path),
            FileTask::SaveLogger(logger) => {
                if let Err(error) = self.hand_over_logger(logger, Some(path)) {
                    self.say(error.into());
                }
            }
            FileTask::Attach(key) if key.for_client(None) == script_key() => self.open_script(path),
            FileTask::Attach(key) => self.ask(Prompt::Preview {
                path,
                key: Some(key),
            }),
            FileTask::Players => self.handle(TuneIntent::ReadPlayers(vec![path]).into()),
            FileTask::SaveSession(next) => self.files.save_session(path, &self.document, next),
            FileTask::HandIn(_) => self.save_hand_in(path),
            FileTask::SaveScenario => self.files.save_scenario(path, &self.document),
            FileTask::Compare => self.handle(ReviewIntent::Compare(vec![path]).into()),
            FileTask::Triage => self.handle(ReviewIntent::Triage(path).into()),
            FileTask::SavePage if IS_BROWSER => {}
            FileTask::SavePage => self.save_page(path),
            FileTask::ExportCsv => self.files.export_csv(path, &self.document),
            FileTask::ExportPcap => self.files.export_pcap(path, &self.document),
            FileTask::ExportWindow => self.effects.push(Effect::ExportPicture(None, path)),
            FileTask::ExportLoop => self.effects.push(Effect::ExportLoop(path)),
            FileTask::ExportPlot(plot) => {
                self.effects.push(Effect::ExportPicture(Some(plot), path))
            }
        }
    }

    fn ask(&mut self, prompt: Prompt) {
        self.effects.push(Effect::Show(Box::new(prompt)));
    }

    fn path_prompt(&self, task: FileTask) -> PathPrompt {
        PathPrompt::for_document(task, &self.document, &self.workspace.preferences)
    }

    pub(super) fn seed(&self) -> u64 {
        self.document.recording.seed()
    }

    fn go_to(&mut self, tick: Tick) {
        self.navigation.seek(tick, &self.document);
        self.run_live_session_to(tick);
    }

    fn step_ticks(&mut self, ticks: i64) {
        let tick = self.navigation.playhead.step(ticks, self.document.extent());
        self.navigation.pause(&self.document);
        self.run_live_session_to(tick);
    }

    fn run_live_session_to(&mut self, tick: Tick) {
        if self.navigation.playhead.following {
            self.document.request(Request::RunTo(tick));
        }
        self.advance_to(self.clock);
    }

    fn jump(&mut self, kind: MarkKind, way: Way) -> Result<()> {
        let Some(mark) = self.navigation.nearest_mark(kind, way, &self.document) else {
            let side = if way == Way::Back { "before" } else { "after" };
            let text = format!("There is no {} {side} the cursor.", mark_name(kind));
            self.say(Message::remark(text));
            return Ok(());
        };
        let actions = select_mark(self.document.original(), mark);
        actions
            .into_iter()
            .try_for_each(|action| self.handle_panel(action))
    }

    fn jump_to_stutter(&mut self, way: Way) -> Result<()> {
        match self.panel_context().nearest_stutter(None, way) {
            Some(stutter) => {
                self.handle_panel(PanelAction::Select(Selection::stutter(&stutter)))?
            }
            None => {
                let side = if way == Way::Back { "before" } else { "after" };
                self.say(Message::remark(format!(
                    "There is no stutter {side} the cursor."
                )));
            }
        }
        Ok(())
    }

    fn edit_bookmark(&mut self) {
        let tick = self.cursor();
        let bookmarks = self.document.recording.bookmarks();
        let known = bookmarks.iter().find(|bookmark| bookmark.tick == tick);
        let fresh = || Bookmark::new(tick, "", "");
        self.ask(Prompt::Bookmark {
            bookmark: known.cloned().unwrap_or_else(fresh),
            exists: known.is_some(),
        });
        self.navigation.seek(tick, &self.document);
    }

    /// A change restarts the session if it must, joins it if the cursor is at its live end, and
    /// otherwise branches it.
    pub(super) fn submit(&mut self, action: Action) -> Result<()> {
        if !action.is_input() {
            self.make_way_for_change();
            self.remember_before_task();
        }
        if self.document.is_imported() {
            // Another game has no state to branch from, so the whole of it is played again.
            return self.branch_at(Tick(0), action);
        }
        if let Action::Set(key, value) = &action {
            let (settings, change) = (self.settings(), (*key, value.clone()));
            if settings.needs_restart(&change) {
                return self.restart(settings.with(&[change])?, self.seed());
            }
        }
        if self.navigation.playhead.following || action.is_input() {
            self.document.submit(action);
            return Ok(());
        }
        self.branch(action)
    }

    pub(super) fn submit_at_end(&mut self, action: Action) -> Result<()> {
        self.document.what_if = None;
        self.navigation.go_to_end(&self.document);
        self.submit(action)
    }

    pub(super) fn apply(&mut self, changes: Vec<Change>) -> Result<()> {
        if self.document.is_imported() {
            let mut edits = changes
                .into_iter()
                .map(|(key, value)| Action::Set(key, value));
            return edits.try_for_each(|edit| self.submit(edit));
        }
        let mut settings = Settings::clone(&self.settings());
        let changed = settings.with(&changes)?;
        if changes.iter().any(|change| settings.needs_restart(change)) {
            return self.restart(changed, self.seed());
        }
        for (key, value) in changes {
            if settings.get(key) != value {
                settings = settings.with(&[(key, value.clone())])?;
                self.submit(Action::Set(key, value))?;
            }
        }
        Ok(())
    }

    /// Adds `action` to the what-if, starting one at the cursor if there is none.
    pub fn branch(&mut self, action: Action) -> Result<()> {
        // Nothing follows the end of a recording, so a change made there applies to all of it.
        let at_end = self.cursor() == self.document.last_tick();
        ensure!(
            !at_end || matches!(action, Action::Set(..)),
            "Nothing follows the end of the recording. Move the cursor back first."
        );
        self.branch_at(if at_end { Tick(0) } else { self.cursor() }, action)
    }

    fn branch_at(&mut self, cursor: Tick, action: Action) -> Result<()> {
        let is_new = self.document.what_if.is_none();
        self.document.measure_now();
        let original = Original {
            reproducible: self.document.is_reproducible(),
            recording: &self.document.recording,
            checkpoints: &self.document.checkpoints,
            rerun: self.document.rerun.as_ref().map_err(Clone::clone)?,
        };
        let threading = &self.environment.threading;
        WhatIf::amend(
            &mut self.document.what_if,
            original,
            cursor,
            action,
            threading,
        )?;
        self.document.check_replay(&self.environment.threading);
        if is_new {
            self.workspace.tab = InspectorTab::WhatIf;
        }
        Ok(())
    }

    pub(super) fn restart(&mut self, settings: Settings, seed: u64) -> Result<()> {
        ensure!(
            !self.document.is_imported(),
            sentence(RerunError::Imported) + "."
        );
        ensure!(
            self.document.endpoint().is_none(),
            "That needs a restart, which would disconnect the other side. Start again from Open, \
             with Host or join."
        );
        let next = Scenario::new(&settings.scene.to_string(), settings);
        self.replace(self.workspace.restarting(next.with_seed(seed)))
    }

    pub(super) fn replace(&mut self, next: NextSession) -> Result<()> {
        // A page's Back button follows a link, and is easily pressed by mistake.
        let loses_experiment = matches!(next, NextSession::Linked(_)) && self.has_experiment();
        if !self.has_unsaved_work() && !loses_experiment {
            return self.replace_now(next);
        }
        let save = Box::new(self.path_prompt(FileTask::SaveSession(Some(next.clone()))));
        self.ask(Prompt::Unsaved { next, save });
        Ok(())
    }

    fn replace_now(&mut self, next: NextSession) -> Result<()> {
        if let NextSession::Linked(linked) = next {
            self.replace_now(linked.1)?;
            return self.arrive(linked.0);
        }
        if let NextSession::Networked(connection) = &next {
            self.free_port_for(connection);
        }
        let document = match next {
            NextSession::Variant => Some(self.document.keep_variant(&self.environment)?),
            NextSession::NextGame => Some(self.document.take_next_game()?),
            _ => Document::start(self.workspace.with_own_answer(&next), &self.environment)?,
        };
        if let Some(spool) = self.document.recovered_from.take() {
            spool.discard();
        }
        let Some(document) = document else {
            self.closing = true;
            return Ok(());
        };
        self.document = document;
        self.delay_curve = Default::default();
        self.workspace.follow(&next);
        self.script.follow(&next);
        // The editor would start a what-if at once, and so run the session's script unasked.
        self.script.is_open &= !matches!(self.document.verification, Verification::Offered);
        self.workspace.leave_what_if_tab();
        // Another scenario is something to tune; anything else was opened to be seen.
        self.tune.is_open &= matches!(next, NextSession::Live(_));
        // What was found for another game holds for that game alone.
        let is_imported = self.document.is_imported();
        self.tune
            .search
            .take_if(|search| is_imported || search.sweep.arrivals().is_some());
        self.navigation = Navigation::new(&self.document, self.navigation.chosen_speed());
        if self.document.live.is_some() {
            self.navigation.go_to_end(&self.document);
        }
        self.effects.push(Effect::SessionReplaced);
        Ok(())
    }

    /// Gives up this window's own port, if `connection` is to listen on it again.
    fn free_port_for(&mut self, connection: &Connection) {
        let own = self.document.endpoint().map(|endpoint| endpoint.own.port());
        if own == Some(connection.address.port()) && !matches!(connection.role, Role::Join(_)) {
            self.document.live = None;
        }
    }
}
