//! Keeps a copy of the live recording on disk, for the next start to offer back after a crash.
//!
//! A running window holds a lock on its spool. The system lets go of it however the process ends,
//! so a spool that can be locked has been abandoned.

use std::cmp::Reverse;
use std::fs::{self, File};
use std::io::{BufReader, Seek, SeekFrom, Write};
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::SystemTime;

use anyhow::{Context as _, Result};
use laglab_sim::evidence::file::Journal;
use laglab_sim::evidence::recording::Recording;
use tempfile::NamedTempFile;

const SUFFIX: &str = ".spool";
/// Older abandoned spools are deleted, so that crashes cannot fill the disk.
const MAX_ABANDONED: usize = 8;

/// The copy of one live recording. Dropping it deletes the file, except in a panic.
pub(crate) struct Spool {
    file: NamedTempFile,
    journal: Journal,
    followed: Option<u64>,
    /// What follows this in the file is frames that are not sealed yet, and is written over.
    sealed_len: u64,
    failed: bool,
    is_kept: bool,
}

impl Spool {
    pub fn create(folder: &Path) -> Result<Self> {
        let create = || {
            fs::create_dir_all(folder)?;
            let mut names = tempfile::Builder::new();
            let file = names
                .prefix("session-")
                .suffix(SUFFIX)
                .tempfile_in(folder)?;
            file.as_file().lock().map(|()| file)
        };
        Ok(Self {
            file: create().with_context(|| unprotected(folder))?,
            journal: Journal::default(),
            followed: None,
            sealed_len: 0,
            failed: false,
            is_kept: false,
        })
    }

    pub fn path(&self) -> &Path {
        self.file.path()
    }

    /// Leaves the file behind, as a crash would, for a recording that could not be saved.
    pub fn keep(mut self) {
        self.is_kept = true;
    }

    /// Appends what is new. After one failure it writes no more, and what it wrote can be recovered.
    pub fn update(&mut self, recording: &Recording) -> Result<()> {
        self.write(recording, false)
    }

    /// The same, with the frames that are not sealed yet, which are packed anew at each call.
    pub fn update_to_the_end(&mut self, recording: &Recording) -> Result<()> {
        self.write(recording, true)
    }

    fn write(&mut self, recording: &Recording, to_the_end: bool) -> Result<()> {
        if self.failed {
            return Ok(());
        }
        let appended = self.append(recording, to_the_end);
        self.failed = appended.is_err();
        appended.with_context(|| unprotected(self.file.path()))
    }

    fn append(&mut self, recording: &Recording, to_the_end: bool) -> std::io::Result<()> {
        let file = self.file.as_file_mut();
        if self.followed.replace(recording.identity()) != Some(recording.identity()) {
            (self.journal, self.sealed_len) = (Journal::default(), 0);
            file.set_len(0)?;
        }
        let (start, mut bytes) = (self.sealed_len, self.journal.catch_up(recording)?);
        self.sealed_len += bytes.len() as u64;
        if to_the_end {
            bytes.extend(self.journal.unsealed(recording)?);
        }
        if bytes.is_empty() {
            return Ok(());
        }
        file.seek(SeekFrom::Start(start))?;
        file.write_all(&bytes)?;
        file.set_len(start + bytes.len() as u64)
    }
}

impl Drop for Spool {
    fn drop(&mut self) {
        self.file
            .disable_cleanup(self.is_kept || std::thread::panicking());
    }
}

fn unprotected(path: &Path) -> String {
    format!(
        "this session would not survive a crash: cannot write {}",
        path.display()
    )
}

/// A spool whose window ended without closing it. While this exists, no other window offers it.
#[derive(Clone, Debug)]
pub(crate) struct Abandoned {
    path: PathBuf,
    locked: Arc<File>,
    modified: SystemTime,
}

/// The abandoned spools in `folder`, newest first.
pub(crate) fn abandoned(folder: &Path) -> Vec<Abandoned> {
    let paths = fs::read_dir(folder)
        .into_iter()
        .flatten()
        .flatten()
        .map(|entry| entry.path());
    let spools = paths.filter(|path| path.to_string_lossy().ends_with(SUFFIX));
    let mut found: Vec<_> = spools.filter_map(Abandoned::claim).collect();
    found.sort_by_key(|spool| Reverse(spool.modified));
    let too_old = found.split_off(MAX_ABANDONED.min(found.len()));
    too_old.iter().for_each(Abandoned::discard);
    found
}

impl Abandoned {
    fn claim(path: PathBuf) -> Option<Self> {
        let file = File::open(&path).ok()?;
        file.try_lock().ok()?;
        let metadata = file.metadata().ok()?;
        let spool = Self {
            path,
            locked: Arc::new(file),
            modified: metadata.modified().ok()?,
        };
        if metadata.len() > 0 {
            return Some(spool);
        }
        // A new one may belong to a window that is about to lock it.
        if spool.modified.elapsed().is_ok_and(|age| age.as_secs() > 60) {
            spool.discard();
        }
        None
    }

    /// When it was last written.
    pub fn modified(&self) -> SystemTime {
        self.modified
    }

    /// All that reached the disk. A spool is always cut short, so that is no error.
    pub fn open(&self) -> Result<Recording> {
        let read = || {
            (&*self.locked).rewind()?;
            Recording::open(BufReader::new(&*self.locked))
        };
        Ok(read()
            .with_context(|| self.path.display().to_string())?
            .recording)
    }

    pub fn discard(&self) {
        // At worst it is offered again.
        let _ = fs::remove_file(&self.path);
    }
}

#[cfg(test)]
mod tests {
    use laglab_netcore::time::Tick;
    use laglab_sim::experiment::rerun;
    use laglab_sim::scenario::Scenario;

    use super::*;

    fn recording(last: u32) -> Recording {
        let scenario = Scenario::from_sets(&["scene=jump"]).unwrap();
        rerun::record(scenario, Tick(last)).unwrap()
    }

    #[test]
    fn only_the_spool_of_a_window_that_died_is_offered() {
        let folder = tempfile::tempdir().unwrap();
        let folder = folder.path();
        let mut running = Spool::create(folder).unwrap();
        running.update(&recording(130)).unwrap();
        let crashed = std::panic::catch_unwind(|| {
            let mut spool = Spool::create(folder).unwrap();
            spool.update(&recording(500)).unwrap();
            spool.update(&recording(300)).unwrap();
            std::panic::resume_unwind(Box::new("a crash"));
        });
        assert!(crashed.is_err());

        let [found] = abandoned(folder).try_into().unwrap();
        assert_eq!(found.open().unwrap().last_tick(), Some(Tick(239)));
        assert!(
            abandoned(folder).is_empty(),
            "a second window must not offer it too"
        );
        found.discard();
        // Windows may list a deleted file for as long as it is open.
        drop((found, running));
        assert_eq!(fs::read_dir(folder).unwrap().count(), 0);
    }
}
