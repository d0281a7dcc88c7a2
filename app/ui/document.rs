//! The session on show: its recording, the worker that adds to it, and the work done on it.

use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};
use std::time::Duration;

use laglab_netcore::time::Tick;
use laglab_sim::recording::{Bookmark, Origin, Recording};
use laglab_sim::rerun::{self, Verdict};
use laglab_sim::scenario::Action;
use laglab_sim::settings::Settings;

use super::playhead::Extent;
use super::what_if::WhatIf;
use crate::storage::Abandoned;
use crate::worker::{Endpoint, Job, Request, Runner, Threading, Worker};

pub(super) struct Document {
    pub name: String,
    pub recording: Recording,
    pub live: Option<Live>,
    pub check: Check,
    pub what_if: Option<WhatIf>,
    /// The spool that this was recovered from, kept until the session is saved or given up.
    pub rescued: Option<Arc<Abandoned>>,
    /// How many inputs and notes a person has made, and how many of those are in a file.
    touches: u64,
    touches_saved: Arc<AtomicU64>,
}

/// A session that is still running.
pub(super) struct Live {
    worker: Worker,
    speed: f64,
    pub slowed_to: Option<f64>,
    endpoint: Option<Endpoint>,
}

/// Whether this build reproduces an opened recording.
pub(super) enum Check {
    /// This build made it, or it cannot be rerun.
    NotNeeded,
    Running(Job<Verdict>),
    Done(Verdict),
    Failed(String),
}

impl Document {
    pub fn live(runner: Runner, threading: &Threading) -> anyhow::Result<Self> {
        let recording = runner.recording().clone();
        let live = Live {
            endpoint: runner.endpoint().cloned(),
            worker: Worker::start(runner, threading)?,
            speed: 0.0,
            slowed_to: None,
        };
        let name = recording.scenario().name().to_owned();
        Ok(Self {
            live: Some(live),
            ..Self::new(name, recording)
        })
    }

    /// Shows `recording` as it is, and reruns it in the background to see if it still holds.
    pub fn recorded(name: String, recording: Recording, threading: &Threading) -> Self {
        let mut document = Self::new(name, recording.clone());
        if !document.is_networked() {
            document.check = Check::Running(Job::start(threading, "verify", move |progress| {
                Ok(rerun::verify(&recording, |tick| progress.reached(tick))?)
            }));
        }
        document
    }

    fn new(name: String, recording: Recording) -> Self {
        Self {
            name,
            recording,
            live: None,
            check: Check::NotNeeded,
            what_if: None,
            rescued: None,
            touches: 0,
            touches_saved: Arc::default(),
        }
    }

    /// Takes in what the worker and the background jobs have done, and returns their problems.
    pub fn catch_up(&mut self, clock: Duration) -> Vec<String> {
        let mut problems = self.hear_worker(clock);
        if let Check::Running(job) = &self.check
            && let Some(result) = job.poll()
        {
            self.check = result.map_or_else(|error| Check::Failed(error.to_string()), Check::Done);
        }
        if let Some(Err(error)) = self.what_if.as_mut().map(WhatIf::catch_up) {
            problems.push(format!("{error:#}"));
            self.what_if = None;
        }
        problems
    }

    fn hear_worker(&mut self, clock: Duration) -> Vec<String> {
        let Some(live) = &mut self.live else {
            return Vec::new();
        };
        let mut news = live.worker.poll(clock);
        let mut ended = news.lost;
        if let Some(view) = news.view {
            (self.recording, live.slowed_to) = (view.recording, view.slowed_to);
            live.endpoint = view.endpoint;
            ended |= view.ended;
        }
        if news.lost {
            let text = "The session stopped on an internal error. What it recorded can be saved.";
            news.problems.push(text.to_owned());
        }
        if ended {
            self.live = None;
        }
        news.problems
    }

    pub fn is_networked(&self) -> bool {
        self.recording.origin() == Origin::Networked
    }

    /// The socket that the session is playing over, while it is.
    pub fn endpoint(&self) -> Option<&Endpoint> {
        self.live.as_ref()?.endpoint.as_ref()
    }

    pub fn last_tick(&self) -> Tick {
        self.recording.last_tick().unwrap_or_default()
    }

    pub fn extent(&self) -> Extent {
        Extent {
            first: self.what_if.as_ref().map_or(Tick(0), WhatIf::from),
            last: self.last_tick(),
            growing: self.live.is_some() && self.what_if.is_none(),
            rate: self.recording.tick_rate(),
        }
    }

    /// The recording to compare a variant with: a rerun, where this build differs from the file.
    pub fn original(&self) -> &Recording {
        let baseline = self.what_if.as_ref().and_then(WhatIf::baseline);
        baseline.unwrap_or(&self.recording)
    }

    /// The settings that the panel shows and edits, with the cursor at `tick`.
    pub fn editable_settings(&self, tick: Tick, following: bool) -> Arc<Settings> {
        let scenario = self.recording.scenario();
        match &self.what_if {
            Some(what_if) => what_if.settings_at(tick),
            // A change made while paused waits at the next tick.
            None if following => scenario.settings_at(tick.next()).clone(),
            None => scenario.settings_at(tick).clone(),
        }
    }

    /// Whether a rerun on this build is known to give the recording again.
    pub fn is_reproducible(&self) -> bool {
        matches!(
            self.check,
            Check::NotNeeded | Check::Done(Verdict::Reproduced)
        )
    }

    pub fn request(&mut self, request: Request) {
        if let Some(live) = &mut self.live {
            live.worker.send(request);
        }
    }

    pub fn set_speed(&mut self, speed: f64) {
        if let Some(live) = self.live.as_mut().filter(|live| live.speed != speed) {
            (live.speed, live.slowed_to) = (speed, None);
            live.worker.send(Request::Speed(speed));
        }
    }

    pub fn submit(&mut self, action: Action) {
        self.touches += u64::from(action.is_input());
        self.request(Request::Submit(action));
    }

    pub fn set_bookmark(&mut self, tick: Tick, bookmark: Option<Bookmark>) {
        let mut bookmarks = self.recording.bookmarks().to_vec();
        bookmarks.retain(|other| other.tick != tick);
        bookmarks.extend(bookmark);
        self.recording.set_bookmarks(bookmarks.clone());
        self.request(Request::Bookmarks(bookmarks));
        self.touch();
    }

    /// Notes that the session holds something that only a person could make again.
    pub fn touch(&mut self) {
        self.touches += 1;
    }

    pub fn is_unsaved(&self) -> bool {
        self.touches > self.touches_saved.load(Ordering::Relaxed)
    }

    /// What to call, from any thread, once the recording as it is now has reached a file.
    pub fn receipt(&self) -> impl FnOnce() + Send + use<> {
        let (touches, saved) = (self.touches, self.touches_saved.clone());
        let rescued = self.rescued.clone();
        move || {
            saved.fetch_max(touches, Ordering::Relaxed);
            rescued.inspect(|spool| spool.discard());
        }
    }
}
