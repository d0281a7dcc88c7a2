//! The window's state, and the order of things in one of its frames: catch up with the worker,
//! draw, then carry out what the user asked for.

use std::path::PathBuf;
use std::time::Duration;

use anyhow::Result;
use egui::{Context, Ui, ViewportCommand};
use laglab_netcore::time::{Micros, Tick};
use laglab_sim::record::{BodyId, ClientId};
use laglab_sim::recording::Recording;
use laglab_sim::scenario::Scenario;
use strum::VariantArray;

use super::context::{InspectorTab, PanelContext, PlotKind, Selection};
use super::dialogs::Dialog;
use super::document::{Check, Document};
use super::intent::{Intent, Next};
use super::layout::Parts;
use super::lesson::Study;
use super::messages::{Message, Messages};
use super::network::{self, StartForm};
use super::playhead::{Playhead, TimeAxis};
use super::preferences::{Panels, Preferences};
use super::tune::Tune;
use super::what_if::WhatIf;
use crate::worker::{Job, Runner, Threading};

/// How often a background job's progress is redrawn.
const PROGRESS_REFRESH: Duration = Duration::from_millis(150);

/// Laglab's main window, apart from the screen that it is drawn on.
pub struct Window {
    pub(super) host: Host,
    pub(super) document: Document,
    pub(super) playhead: Playhead,
    pub(super) gaze: Gaze,
    pub(crate) focus: Focus,
    pub(crate) preferences: Preferences,
    pub(super) study: Option<Study>,
    pub(super) parts: Parts,
    pub(super) tune: Tune,
    pub(super) dialog: Option<Dialog>,
    /// The start panel as it was last filled in.
    pub(super) start_form: StartForm,
    pub(super) messages: Messages,
    /// Files being read, and the desktop's dialogs. Each says what to do once it is done.
    pub(super) reads: Vec<Job<Vec<Intent>>>,
    /// Files being written, which the window waits for before it closes.
    pub(super) writes: Vec<Job<Vec<Intent>>>,
    pub(super) closing: bool,
    pub(super) clock: Duration,
    was_presenting: bool,
    title: String,
}

/// What the window runs on.
#[derive(Clone)]
pub(crate) struct Host {
    pub threading: Threading,
    /// Where live sessions are spooled, if they are.
    pub spool_folder: Option<PathBuf>,
}

/// What is on show. A lesson narrows it to what matters for one step.
#[derive(Clone, Debug)]
pub(crate) struct Focus {
    pub plots: Vec<PlotKind>,
    pub tab: InspectorTab,
}

/// What the user is looking at, within one session.
#[derive(Clone, Copy, Debug)]
pub(super) struct Gaze {
    pub client: ClientId,
    pub body: Option<BodyId>,
    pub selection: Option<Selection>,
    pub plot_axis: TimeAxis,
    pub timeline_axis: TimeAxis,
}

impl Default for Focus {
    fn default() -> Self {
        Self {
            plots: PlotKind::VARIANTS.to_vec(),
            tab: InspectorTab::default(),
        }
    }
}

impl Default for Gaze {
    fn default() -> Self {
        let seconds = Micros::from_secs;
        Self {
            client: ClientId::FIRST,
            body: None,
            selection: None,
            plot_axis: TimeAxis::new(seconds(6), seconds(60)),
            timeline_axis: TimeAxis::new(seconds(30), seconds(600)),
        }
    }
}

impl Gaze {
    /// The timeline fits a recording that has ended, as far as it can.
    pub fn upon(document: &Document) -> Self {
        let mut gaze = Self::default();
        if document.live.is_none() {
            gaze.timeline_axis.fit(document.recording.duration());
        }
        gaze
    }
}

impl Host {
    /// Does everything in the caller's thread, on egui's clock, and keeps nothing on disk.
    pub const VIRTUAL: Self = Self {
        threading: Threading::Inline,
        spool_folder: None,
    };

    pub(super) fn run(&self, mut runner: Runner) -> Result<Document> {
        if let Some(folder) = &self.spool_folder {
            runner.spool_to(folder);
        }
        Document::live(runner, &self.threading)
    }

    /// The document for `next`, unless that needs the one before it.
    pub(super) fn document(&self, next: Next) -> Result<Option<Document>> {
        Ok(Some(match next {
            Next::Live(scenario) => self.run(Runner::local(*scenario))?,
            Next::Lesson { page, restarted } => {
                let scenario = restarted.map_or_else(|| page.step().scenario.clone(), |it| *it);
                self.run(Runner::local(scenario))?
            }
            Next::Networked(plan) => {
                self.run(Runner::networked(plan.scenario, plan.role, plan.address)?)?
            }
            Next::Recorded {
                name,
                recording,
                rescued,
            } => {
                let mut document = Document::recorded(name, *recording, &self.threading);
                if rescued.is_some() {
                    document.touch();
                }
                document.rescued = rescued;
                document
            }
            Next::Variant | Next::Nothing => return Ok(None),
        }))
    }
}

impl Window {
    /// A window that plays `scenario` in the caller's thread, by the clock of egui's input. With a
    /// `spool_folder` it spools there, and offers back what an earlier window left.
    pub fn on_virtual_time(scenario: Scenario, spool_folder: Option<PathBuf>) -> Result<Self> {
        let host = Host {
            spool_folder,
            ..Host::VIRTUAL
        };
        Self::new(host, Next::Live(Box::new(scenario)), Preferences::default())
    }

    pub(crate) fn new(host: Host, first: Next, preferences: Preferences) -> Result<Self> {
        let document = host.document(first.clone())?;
        let document = document.ok_or_else(|| anyhow::anyhow!("there is nothing to show"))?;
        let mut window = Self {
            gaze: Gaze::upon(&document),
            document,
            host,
            playhead: Playhead::new(1.0),
            focus: Focus::default(),
            was_presenting: preferences.presenting,
            preferences,
            study: None,
            parts: Parts::default(),
            tune: Tune::default(),
            dialog: None,
            start_form: StartForm::default(),
            messages: Messages::default(),
            reads: Vec::new(),
            writes: Vec::new(),
            closing: false,
            title: String::new(),
            clock: Duration::ZERO,
        };
        window.follow_lesson(&first);
        window.offer_recovery();
        Ok(window)
    }

    /// Gives `ctx` the window's fonts and styles. Call it before the first frame.
    pub fn prepare(ctx: &Context) {
        crate::theme::install(ctx);
    }

    /// Runs one whole frame.
    pub fn show(&mut self, ui: &mut Ui) {
        self.catch_up(ui.ctx());
        self.interact(ui);
    }

    /// The session on show.
    pub fn recording(&self) -> &Recording {
        &self.document.recording
    }

    /// The what-if's recording, once it has been made.
    pub fn variant(&self) -> Option<&Recording> {
        Some(self.document.what_if.as_ref()?.variant()?.recording)
    }

    /// Where the cursor is.
    pub fn cursor(&self) -> Tick {
        self.playhead.tick
    }

    /// The part of a frame that must happen even while the window is hidden.
    pub(super) fn catch_up(&mut self, ctx: &Context) {
        self.advance_to(Duration::from_secs_f64(ctx.input(|input| input.time)));
        for job in std::mem::take(&mut self.reads) {
            let unfinished = self.collect(job, ctx);
            self.reads.extend(unfinished);
        }
        for job in std::mem::take(&mut self.writes) {
            let unfinished = self.collect(job, ctx);
            self.writes.extend(unfinished);
        }
        self.guard_closing(ctx);
    }

    /// Hears from the worker, and moves the cursor and the time axes on to `clock`.
    pub(super) fn advance_to(&mut self, clock: Duration) {
        let elapsed = clock.saturating_sub(std::mem::replace(&mut self.clock, clock));
        let heard = self.document.last_tick();
        for problem in self.document.catch_up(clock) {
            self.messages.add(Message::problem(problem));
        }
        self.announce_notices(heard);
        if let Some(study) = &mut self.study {
            study.catch_up(&self.document.recording);
        }
        let extent = self.document.extent();
        self.playhead.advance(elapsed.as_secs_f64(), extent);
        self.document.set_speed(self.playhead.live_speed());
        let [cursor, end] = [self.playhead.tick, extent.last].map(|at| extent.rate.time_of(at));
        self.gaze.plot_axis.keep_in_sight(cursor, end);
        self.gaze.timeline_axis.keep_in_sight(cursor, end);
    }

    /// Draws, and carries out what was asked for.
    pub(super) fn interact(&mut self, ui: &mut Ui) {
        let ctx = ui.ctx().clone();
        let mut intents = Vec::new();
        self.read_shortcuts(&ctx, &mut intents);
        let dropped = ctx.input(|input| input.raw.dropped_files.first().cloned());
        intents.extend(dropped.map(|file| Intent::Open(file.path().to_owned())));
        self.draw(ui, &mut intents);
        let has_strip = self.document.endpoint().is_some() || self.document.what_if.is_some();
        let strip = if has_strip {
            network::STRIP_HEIGHT
        } else {
            0.0
        };
        self.messages.show(&ctx, self.clock, strip, &mut intents);
        self.dialog = self
            .dialog
            .take()
            .and_then(|open| open.show(&ctx, &mut intents));
        for intent in intents {
            self.obey(intent, &ctx);
            ctx.request_repaint();
        }
        self.document.set_speed(self.playhead.live_speed());
        self.apply_look(&ctx);
        self.retitle(&ctx);
        self.schedule_repaint(&ctx);
    }

    /// Which panels surround the views.
    pub(super) fn panels(&mut self) -> &mut Panels {
        match &mut self.study {
            Some(study) => &mut study.panels,
            None => self.preferences.panels(),
        }
    }

    /// What the panels are given in this frame.
    pub(super) fn panel_context<'a>(
        document: &'a Document,
        tick: Tick,
        gaze: Gaze,
        tab: InspectorTab,
    ) -> PanelContext<'a> {
        let recording = document.original();
        let subject = || recording.frame(tick)?.client(gaze.client)?.subject;
        PanelContext {
            recording,
            variant: document.what_if.as_ref().and_then(WhatIf::variant),
            settings: recording.scenario().settings_at(tick),
            tick,
            cursor: recording.tick_rate().time_of(tick),
            range: gaze.plot_axis.range,
            client: gaze.client,
            body: gaze.body.or_else(subject),
            selection: gaze.selection,
            tab,
        }
    }

    fn apply_look(&mut self, ctx: &Context) {
        if ctx.theme() != self.preferences.theme() {
            ctx.set_theme(self.preferences.theme());
            ctx.request_repaint();
        }
        let height = ctx.content_rect().height() * ctx.zoom_factor();
        if let Some(zoom) = self.preferences.presenting_zoom(height) {
            if (zoom - ctx.zoom_factor()).abs() > 0.02 {
                ctx.set_zoom_factor(zoom);
            }
        } else if self.was_presenting {
            ctx.set_zoom_factor(1.0);
        }
        self.was_presenting = self.preferences.presenting;
    }

    fn retitle(&mut self, ctx: &Context) {
        let unsaved = if self.document.is_unsaved() { "*" } else { "" };
        let title = format!("{}{unsaved} - Laglab", self.document.name);
        if title != self.title {
            ctx.send_viewport_cmd(ViewportCommand::Title(title.clone()));
            self.title = title;
        }
    }

    /// A worker or a finished job wakes the window itself, so a paused one sleeps.
    fn schedule_repaint(&self, ctx: &Context) {
        let inline = matches!(self.host.threading, Threading::Inline);
        let rerunning = self
            .document
            .what_if
            .as_ref()
            .is_some_and(WhatIf::is_running);
        if self.playhead.playing && (inline || !self.playhead.following) {
            ctx.request_repaint();
        } else if rerunning || matches!(self.document.check, Check::Running(_)) {
            ctx.request_repaint_after(PROGRESS_REFRESH);
        }
    }

    /// Acts on a finished job, or hands an unfinished one back.
    fn collect(&mut self, job: Job<Vec<Intent>>, ctx: &Context) -> Option<Job<Vec<Intent>>> {
        match job.poll() {
            None => return Some(job),
            Some(Ok(intents)) => intents.into_iter().for_each(|next| self.obey(next, ctx)),
            Some(Err(error)) => {
                self.closing = false;
                self.messages.add(error.into());
            }
        }
        None
    }

    /// Holds the window open until a person's work is saved or given up, and every file is written.
    fn guard_closing(&mut self, ctx: &Context) {
        let requested = ctx.input(|input| input.viewport().close_requested());
        if requested && !self.closing {
            self.obey(Intent::Replace(Next::Nothing), ctx);
        }
        match (requested, self.closing && self.writes.is_empty()) {
            (true, false) => ctx.send_viewport_cmd(ViewportCommand::CancelClose),
            (false, true) => ctx.send_viewport_cmd(ViewportCommand::Close),
            _ => {}
        }
    }
}
