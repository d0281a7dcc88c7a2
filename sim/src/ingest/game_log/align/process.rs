//! One of the game's processes: its log, and where that stands on the session's clock.

use laglab_netcore::time::Micros;

use super::clock::Clock;
use super::pulse::Pulse;
use crate::ingest::game_log::axes::Axes;
use crate::ingest::game_log::bodies::{NameHash, World};
use crate::ingest::game_log::file::{LogError, base_name};
use crate::ingest::game_log::header::{Header, Side};
use crate::ingest::game_log::log::Log;
use crate::ingest::game_log::read::Reader;
use crate::median::median;

/// A rate this many times from `tick_hz` means that `t` or `tick` is something else.
const WILD_RATE: f64 = 5.0;
/// No game usually takes this long over a frame.
const WILD_FRAME: Micros = Micros::from_secs(2);
/// A wild time must not overflow the sums that it goes into.
const LONGEST_S: f64 = 1e10;

/// What a process's clock was set by.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(in crate::ingest::game_log) enum Setting {
    /// It is the session's.
    Base,
    /// The messages from another process, which is given by its place in the list.
    Messages(usize),
    WallClock,
    /// Its poses, which showed that its wall clock is slow.
    Poses,
    /// Nothing, so its first line is put at the session's start.
    Nothing,
}

/// How far a log has come towards its place in the session.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(in crate::ingest::game_log) enum Stage {
    /// Too little has been read to tell what it holds.
    Opening,
    Opened,
    /// It is a growing log that cannot be used.
    Refused,
}

pub(in crate::ingest::game_log) struct Process {
    pub name: String,
    /// Its name, and that without the numbers which a logger adds.
    pub(super) name_hashes: [NameHash; 2],
    pub reader: Reader,
    pub log: Log,
    pub axes: Axes,
    pub file_len: u64,
    pub last_t: Option<f64>,
    /// What it drew is wanted.
    pub is_chosen: bool,
    /// Nothing, until its place in the session has been found. Its clock means nothing before then.
    pub setting: Option<Setting>,
    pub clock: Clock,
    /// Why the last place that was tried for it is wrong.
    pub objection: Option<String>,
    pub stage: Stage,
    pub pulse: Pulse,
    /// The process that was started in its place, such as a restarted server.
    pub heir: Option<usize>,
    pub is_heir: bool,
}

impl Process {
    pub fn header(&self) -> &Header {
        &self.reader.header
    }

    /// What notes call its file.
    pub fn file(&self) -> &str {
        base_name(&self.reader.file)
    }

    /// What a sentence calls it.
    pub fn title(&self) -> &str {
        match self.header().side {
            Side::Server => "the server",
            _ => &self.name,
        }
    }

    pub fn error(&self, cause: impl Into<String>) -> LogError {
        LogError::in_file(&self.reader.file, cause)
    }

    pub fn is_placed(&self) -> bool {
        self.setting.is_some()
    }

    pub fn is_finished(&self) -> bool {
        self.reader.is_finished
    }

    /// Whether its log has ended, or has been silent for too long to wait for.
    pub fn is_over(&self) -> bool {
        self.is_finished() || self.pulse.is_silent
    }

    /// Whether a `to` or a `from` of this name means it.
    pub fn answers_to(&self, name: NameHash) -> bool {
        self.name_hashes.contains(&name)
    }

    /// Whether it was the one in its place at `time`, of those that took each other's.
    pub fn serves_at(&self, time: Micros, all: &[Self]) -> bool {
        self.heir.is_none_or(|heir| time < all[heir].start())
            && (!self.is_heir || time >= self.start())
    }

    /// How much has been read since it entered the game. Frames alone do not count.
    pub(super) fn time_in_game(&self) -> Option<Micros> {
        let entered_at = self.entered_at()?;
        let seen = &self.log.seen;
        let only_draws = Some(entered_at) == seen.frame
            && (seen.shown.or(seen.recv.first_at).or(seen.first_reading())).is_none()
            && !self.log.is_source();
        (!only_draws).then(|| self.log.end - entered_at)
    }

    /// Whether `length` of its game has been read, or all that there is or that there is room for.
    pub(super) fn has_opening(&self, length: Micros) -> bool {
        !self.reader.is_waiting()
            || (self.time_in_game()).is_some_and(|time| time >= length || self.pulse.is_silent)
    }

    /// The wall clock at its first line.
    pub fn wall_clock_start(&self) -> Option<Micros> {
        let seconds = self.header().unix_s? + self.log.first_t?;
        Some(Micros::from_secs_f64(seconds.clamp(-LONGEST_S, LONGEST_S)))
    }

    /// Whether it is a client of the recording.
    pub fn is_player(&self) -> bool {
        let seen = &self.log.seen;
        let listens = self.header().side == Side::Client && seen.recv.first_at.is_some();
        // A peer that logs only its states and values may be a server that a logger calls so.
        let simulates = match self.header().side {
            Side::Server => false,
            Side::Client => seen.first_reading().is_some(),
            Side::Peer => {
                seen.checksum.or(seen.rollback).is_some()
                    || (seen.value.is_some() && !self.log.is_source())
            }
        };
        self.is_chosen && (seen.frame.is_some() || listens || simulates)
    }

    /// When it first took part in the game, on its own clock. Earlier frames are a menu.
    pub fn entered_at(&self) -> Option<Micros> {
        let seen = &self.log.seen;
        let firsts = [
            seen.recv.first_at,
            seen.send.first_at,
            seen.state,
            seen.shown,
        ];
        (firsts.into_iter().flatten().min())
            .or(seen.first_reading())
            .or(seen.frame)
    }

    /// From its first line to its last, if that is known yet.
    pub fn length(&self) -> Option<Micros> {
        let seconds = || Some((self.last_t? - self.log.first_t?).clamp(0.0, LONGEST_S));
        let read = self.is_finished().then_some(self.log.end);
        read.or_else(|| Some(Micros::from_secs_f64(seconds()?).max(self.log.end)))
    }

    /// The session's time at its first line.
    pub fn start(&self) -> Micros {
        self.clock.session_time(Micros::ZERO)
    }

    /// The session's time at its first line, going by `unix_s` alone.
    pub fn start_by_wall_clock(&self, base: &Self) -> Option<Micros> {
        let origins_s = self.header().unix_s? - base.header().unix_s?;
        let seconds = origins_s + (self.log.first_t? - base.log.first_t?);
        Some(base.start() + Micros::from_secs_f64(seconds.clamp(-LONGEST_S, LONGEST_S)))
    }

    /// The session's time at the latest line that has been read.
    pub fn end(&self) -> Micros {
        self.clock.session_time(self.log.end)
    }

    /// Reads lines while they are `wanted` and there are any, taking one from `budget` for each.
    /// Says whether that was enough.
    pub fn read_while(
        &mut self,
        wanted: impl Fn(&Log) -> bool,
        world: &mut World,
        budget: &mut usize,
    ) -> Result<bool, LogError> {
        while !self.is_finished() && !self.reader.is_waiting() && wanted(&self.log) {
            let Some(rest) = budget.checked_sub(1) else {
                return Ok(false);
            };
            *budget = rest;
            let before = self.log.end;
            self.reader.read_line(&mut self.log, self.axes, world)?;
            self.pulse.beat(before, self.log.end);
        }
        Ok(true)
    }

    /// Refuses a log whose opening holds nothing of use, or whose times cannot be seconds.
    pub fn check_opening(&mut self, tick_hz: Option<f64>) -> Result<(), LogError> {
        if self.entered_at().is_none() {
            return Err(self.error(match self.header().side {
                Side::Server => "it has no `state` or `send` line",
                Side::Client => "it has no `frame` or `recv` line",
                Side::Peer => "it has no `state` or `frame` line",
            }));
        }
        self.log.settle(Micros(i64::MIN));
        if let Some((hz, declared)) = self.log.timeline().measured_hz().zip(tick_hz)
            && !(declared / WILD_RATE..=declared * WILD_RATE).contains(&hz)
        {
            return Err(self.error(format!(
                "ticks come at {} a second of `t`, and `tick_hz` says {declared}; `t` must be in seconds",
                crate::analysis::metrics::rounded(hz)
            )));
        }
        let frames = &self.log.frames;
        let lengths = frames.iter().zip(frames.iter().skip(1));
        match median(lengths.map(|(a, b)| b.at - a.at)) {
            Some(usual) if usual > WILD_FRAME && frames.len() > 2 => Err(self.error(format!(
                "frames are {:.1} s of `t` apart; `t` must be in seconds",
                usual.as_secs_f64()
            ))),
            _ => Ok(()),
        }
    }
}
