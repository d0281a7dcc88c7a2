//! One watch: a folder's logs, a relay, or both, with the recording that they make.

use std::fmt;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::{Duration, Instant};

use anyhow::{Context as _, Result};
use laglab_netcore::time::{Micros, TickRate};
use laglab_sim::evidence::recording::{
    Bookmark, Budget, Contents, FrameSource, Progress, Recording, Resumable,
};
use laglab_sim::ingest::game_log::LogWatch;
use laglab_sim::settings::Key;
use laglab_sim::words::note::Note;

use super::folder::Folder;
use super::link::RelayedLink;
use super::pages::Pages;
use super::status::{LinkChange, WatchStatus};
use crate::platform::{Spool, wall_clock};
use crate::storage;

/// With a logger's own interval, this keeps the loss in a crash under two seconds.
const SPOOL_INTERVAL: Duration = Duration::from_secs(1);
/// A slider's drag is marked this often, and at its end.
const MARK_INTERVAL: Micros = Micros::from_millis(250);
/// A wall clock that leaps by more than this means that the machine has slept.
const LONGEST_LEAP: Micros = Micros::from_secs(2);
/// The end does not wait longer than this for a log whose lines are all in the future.
const LONGEST_IDLING: Duration = Duration::from_secs(2);

/// A folder, and what is made of the logs in it.
struct Followed {
    folder: Folder,
    logs: LogWatch,
}

/// A change of the link that is not yet marked on the timeline.
struct Unmarked {
    at: Micros,
    /// Nothing, for a spike.
    key: Option<Key>,
    words: String,
}

pub(crate) struct Watch {
    /// Nothing, for a relay alone.
    followed: Option<Followed>,
    is_loggers_folder: bool,
    pages: Option<Pages>,
    link: Option<RelayedLink>,
    /// The newest game's recording, or that of a relay alone.
    recording: Option<Recording>,
    /// How many bookmarks the game's own logs have made so far.
    logged_bookmarks: usize,
    /// The games before the newest, if they are to be kept.
    pub earlier: Option<Vec<Recording>>,
    notes: Vec<Note>,
    pub spool: Option<Spool>,
    next_spooling: Instant,
    started: Instant,
    /// The time since 1970 at `started`.
    started_at: Micros,
    unmarked_change: Option<Unmarked>,
    marked_at: Micros,
    is_finished: bool,
}

impl Watch {
    /// How long to wait after a step that left nothing to do.
    pub const PAUSE: Duration = Duration::from_millis(20);

    /// With no `folder`, it records only what a relay carries.
    pub fn new(folder: Option<PathBuf>, subject: Option<String>) -> Self {
        Self {
            is_loggers_folder: folder.as_deref().is_some_and(storage::is_loggers_folder),
            followed: folder.map(|path| Followed {
                folder: Folder::new(path),
                logs: LogWatch::new("game", subject),
            }),
            pages: None,
            link: None,
            recording: None,
            logged_bookmarks: 0,
            earlier: None,
            notes: Vec::new(),
            spool: None,
            next_spooling: Instant::now(),
            started: Instant::now(),
            started_at: wall_clock(),
            unmarked_change: None,
            marked_at: Micros::ZERO,
            is_finished: false,
        }
    }

    /// What stands for a recording until there is a game.
    pub fn no_game() -> Recording {
        Recording::new("watch", TickRate::new(60), Contents::default())
    }

    /// Lets this user's pages send their logs into the folder.
    pub fn take_pages(&mut self) {
        self.pages = self.folder().map(Pages::new);
    }

    fn folder(&self) -> Option<PathBuf> {
        Some(self.followed.as_ref()?.folder.path.clone())
    }

    /// Keeps a copy of the recording in `folder`, for as long as the watch lasts.
    pub fn spool_to(&mut self, folder: &Path) {
        let created = Spool::create(folder);
        self.spool = created.map_err(|error| self.warn(&error)).ok();
    }

    pub fn link(&self) -> Option<&RelayedLink> {
        self.link.as_ref()
    }

    pub fn set_link(&mut self, link: Option<RelayedLink>) {
        self.link = link;
        self.align_relay();
        if let Some(recording) = self.link.as_ref().and_then(|it| it.relay.so_far()) {
            self.recording = Some(recording.clone());
        }
    }

    /// Gives the change in words.
    pub fn change_link(&mut self, change: &LinkChange) -> Result<String> {
        let link = self.link.as_mut();
        let words = link
            .context("there is no link to change until a relay is started")?
            .change(change)?;
        let key = match change {
            LinkChange::Set(changes) => changes.last().map(|(key, _)| *key),
            LinkChange::Spike(_) => None,
        };
        if (self.unmarked_change.as_ref()).is_some_and(|it| it.key != key) {
            self.mark_change();
        }
        self.unmarked_change = Some(Unmarked {
            at: self.now(),
            key,
            words: words.clone(),
        });
        Ok(words)
    }

    pub fn recording(&self) -> Option<&Recording> {
        self.recording.as_ref()
    }

    pub fn set_bookmarks(&mut self, bookmarks: Vec<Bookmark>) {
        if let Some(recording) = &mut self.recording {
            recording.set_bookmarks(bookmarks);
        }
    }

    /// What has happened since this was last called.
    pub fn take_notes(&mut self) -> Vec<Note> {
        std::mem::take(&mut self.notes)
    }

    /// With no notes.
    pub fn status(&self) -> WatchStatus {
        WatchStatus {
            folder: self.folder(),
            is_loggers_folder: self.is_loggers_folder,
            processes: (self.followed.as_ref()).map_or(Vec::new(), |it| it.logs.processes()),
            notes: Vec::new(),
            relay: self.link.as_ref().map(RelayedLink::status),
        }
    }

    /// Does a few milliseconds of work, and says whether more is waiting.
    pub fn step(&mut self) -> bool {
        let slept = wall_clock() - self.now();
        if slept > LONGEST_LEAP {
            self.started_at += slept;
            self.align_relay();
        }
        if self.now() - self.marked_at >= MARK_INTERVAL {
            self.mark_change();
        }
        self.notes
            .extend(self.pages.iter_mut().flat_map(Pages::step));
        self.step_relay();
        let (_, is_working) = self.step_logs();
        if Instant::now() >= self.next_spooling {
            self.next_spooling = Instant::now() + SPOOL_INTERVAL;
            self.update_spool();
        }
        is_working
    }

    /// Stops relaying and taking pages, and leaves out whatever is logged from now on.
    pub fn close(&mut self) {
        if let Some(link) = &mut self.link {
            link.relay.end_input();
        }
        self.pages = None;
        if let Some(Followed { folder, logs }) = &mut self.followed {
            folder.end_here(logs, &mut self.notes);
        }
    }

    /// Closes, and records all that is left.
    pub fn finish(&mut self) {
        if std::mem::replace(&mut self.is_finished, true) {
            return;
        }
        self.close();
        self.mark_change();
        self.step_relay();
        let mut worked_at = Instant::now();
        while let (true, is_working) = self.step_logs() {
            if is_working {
                worked_at = Instant::now();
            } else if worked_at.elapsed() > LONGEST_IDLING {
                break;
            }
        }
        if let Some(Followed { logs, .. }) = &mut self.followed {
            let recording = logs.finish();
            self.notes.extend(logs.take_notes());
            (self.notes).extend(self.link.iter().flat_map(|it| it.relay.warnings()));
            self.adopt_game(recording);
        }
        self.update_spool();
    }

    fn now(&self) -> Micros {
        self.started_at + Micros(self.started.elapsed().as_micros() as i64)
    }

    fn align_relay(&mut self) {
        let now = self.now();
        if let (Some(Followed { logs, .. }), Some(link)) = (&mut self.followed, &self.link) {
            logs.start_relay(now - link.relay.elapsed());
        }
    }

    fn mark_change(&mut self) {
        if let (Some(Followed { logs, .. }), Some(change)) =
            (&mut self.followed, self.unmarked_change.take())
        {
            logs.change_link(change.at, &change.words);
            self.marked_at = self.now();
        }
    }

    fn step_relay(&mut self) {
        let Some(RelayedLink { relay, .. }) = &mut self.link else {
            return;
        };
        relay.step_showing(Budget { items: usize::MAX }, |packet| {
            if let Some(Followed { logs, .. }) = &mut self.followed {
                logs.push_packet(packet.clone());
            }
        });
        if let Some(recording) = relay.so_far().cloned() {
            self.adopt(recording);
        }
    }

    /// Says whether the files have more to read, and whether what was read has more to give.
    fn step_logs(&mut self) -> (bool, bool) {
        let now = self.now();
        let Some(Followed { folder, logs }) = &mut self.followed else {
            return (false, false);
        };
        let has_unread = folder.read_into(logs, &mut self.notes);
        let progress = logs.step(now, Budget::SHORT);
        self.notes.extend(logs.take_notes());
        let is_working = !matches!(progress, Progress::Waiting);
        let newest = match progress {
            Progress::Done(whole) => Some(whole),
            _ => logs.so_far().cloned(),
        };
        self.adopt_game(newest);
        (has_unread, is_working)
    }

    /// The game before stays on show until the next has a frame.
    fn adopt_game(&mut self, newest: Option<Recording>) {
        if let Some(recording) = newest.filter(|it| it.last_tick().is_some()) {
            self.adopt(recording);
        }
    }

    /// Takes the source's newest recording, and gives it the bookmarks that the user has made.
    fn adopt(&mut self, mut newest: Recording) {
        let logged = newest.bookmarks().to_vec();
        match self.recording.take() {
            Some(old) if old.identity() == newest.identity() => {
                // Bookmarks are sorted, and a log's come in order of time.
                let fresh = logged.get(self.logged_bookmarks..).unwrap_or_default();
                newest.set_bookmarks([old.bookmarks(), fresh].concat());
            }
            old => self
                .earlier
                .iter_mut()
                .for_each(|it| it.extend(old.clone())),
        }
        self.logged_bookmarks = logged.len();
        self.recording = Some(newest);
    }

    fn update_spool(&mut self) {
        if let (Some(spool), Some(recording)) = (&mut self.spool, &self.recording)
            && let Err(error) = spool.update_to_the_end(recording)
        {
            self.warn(&error);
        }
    }

    fn warn(&mut self, error: &anyhow::Error) {
        self.notes.push(Note::warning(format!("{error:#}")));
    }
}

/// A watch that the window steps, and that its command reports on when the window has closed.
#[derive(Clone)]
pub(crate) struct SharedWatch(Arc<Mutex<Watch>>);

impl SharedWatch {
    pub fn new(watch: Watch) -> Self {
        Self(Arc::new(Mutex::new(watch)))
    }

    pub fn lock(&self) -> MutexGuard<'_, Watch> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl fmt::Debug for SharedWatch {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.write_str("SharedWatch")
    }
}
