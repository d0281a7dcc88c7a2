//! Reads all the logs abreast, on one clock, a window of a few seconds at a time.
//!
//! One log is the base, and its clock is the session's. Each of the others waits with its opening
//! in memory until its place is found ([`place`]). From then on it is read as far as the rest, and
//! its messages are paired ([`inbox`]). What lies ahead of the window settles ticks' instants,
//! packets' fates and clocks' drift; what lies behind it is the state that late messages carry.
//!
//! Logs that are still [`growing`] are read in the same way, as far as they go. The window then
//! ends just short of their edge, and less is known of what lies ahead.

mod clock;
mod drift;
mod growing;
mod inbox;
mod link;
mod place;
mod process;
mod pulse;
mod roster;
mod same_run;
mod skew;

use laglab_netcore::time::Micros;

pub(super) use self::clock::Clock;
pub(super) use self::inbox::{Arrival, Inbox};
pub(super) use self::link::{Journey, Link};
use self::place::{Outcome, Search};
pub(super) use self::process::{Process, Setting, Stage};
pub(super) use self::roster::without_numbers;
use super::bodies::World;
use super::file::{LogError, LogFile};
use super::header::{Side, Version};
use super::limits::MAX_HELD_LINES;
use super::log::Log;

pub(super) const WINDOW: Micros = Micros::from_secs(5);
/// The session starts at most this long before the first player enters the game.
pub(super) const LEAD_IN: Micros = Micros::from_secs(2);
/// The logs are read this far past the window's start, and then further while there is room.
const LEAST_AHEAD: Micros = Micros::from_secs(13);
const MOST_AHEAD: Micros = Micros::from_secs(65);
const AHEAD_STEP: Micros = Micros::from_secs(1);
const ROOM_LINES: usize = 1_000_000;
/// Building a window's frames looks this far past its end.
const USED_AHEAD: Micros = Micros::from_secs(2);

/// Shorter windows would cost more than they save.
const SHORTEST_WINDOW: Micros = Micros::from_millis(10);

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Readiness {
    Ready,
    OutOfBudget,
    /// Growing logs must first grow.
    Waiting,
}

/// The logs of one run of a game.
#[derive(Default)]
pub(super) struct Run {
    pub processes: Vec<Process>,
    /// One for each process.
    pub inboxes: Vec<Inbox>,
    pub world: World,
    pub tick_hz: Option<f64>,
    /// The start of the window.
    pub now: Micros,
    pub window_end: Micros,
    /// Where growing logs end, while that is near.
    pub edge: Option<Micros>,
    pub is_growing: bool,
    pub warnings: Vec<String>,
    /// Why growing logs were left out, until that is taken.
    pub refusals: Vec<LogError>,
    /// Nothing, while the openings are read.
    base: Option<usize>,
    /// How far the placed logs are being read.
    horizon: Micros,
    /// How far all of them have been.
    read_until: Micros,
    has_moved: bool,
    /// The latest that the wall clock can have read at the first line of a growing base.
    base_began_by: Option<Micros>,
}

impl Run {
    pub fn open(files: Vec<LogFile>, chosen: &[String]) -> Result<Self, LogError> {
        let mut processes = roster::open(files, chosen)?;
        // In version 1, only the server's log can matter to another's.
        processes.retain(|it| {
            it.is_chosen || it.header().side != Side::Client || it.header().version != Version::One
        });
        Ok(Self::of(processes))
    }

    fn of(processes: Vec<Process>) -> Self {
        Self {
            tick_hz: processes.iter().find_map(|it| it.header().tick_hz),
            processes,
            ..Self::default()
        }
    }

    pub fn base(&self) -> &Process {
        &self.processes[self.base.unwrap_or_default()]
    }

    pub fn placed(&self) -> impl Iterator<Item = &Process> + Clone {
        self.processes.iter().filter(|it| it.is_placed())
    }

    /// The process whose ticks another counts in.
    pub fn home_of(&self, process: usize) -> Option<&Process> {
        Some(&self.processes[self.inboxes[process].home?])
    }

    /// Ticks have their final instants up to this time.
    pub fn settled_until(&self) -> Micros {
        self.window_end + self.edge.map_or(USED_AHEAD, |_| Micros::ZERO)
    }

    /// Reads and aligns all that the window needs, taking one from `budget` for each line.
    pub fn prepare(&mut self, budget: &mut usize) -> Result<Readiness, LogError> {
        if !self.read_openings(budget)? {
            return Ok(Readiness::OutOfBudget);
        } else if self.base.is_none() && !self.set_base()? {
            return Ok(Readiness::Waiting);
        }
        loop {
            if !self.read_ahead(budget)? {
                return Ok(Readiness::OutOfBudget);
            }
            self.find_window();
            let settled_until = self.settled_until();
            for process in self.processes.iter_mut().filter(|it| it.is_placed()) {
                process.log.settle(process.clock.own_time(settled_until));
            }
            if !self.place_more()? {
                break;
            }
        }
        self.find_heirs();
        for index in 0..self.inboxes.len() {
            self.pair(index)?;
        }
        let is_short = self.window_end < self.now + SHORTEST_WINDOW;
        Ok(match is_short && !self.has_ended() {
            true => Readiness::Waiting,
            false => Readiness::Ready,
        })
    }

    /// Pairs one process's messages, and keeps its clock by them.
    fn pair(&mut self, index: usize) -> Result<(), LogError> {
        let (settled_until, is_at_edge) = (self.settled_until(), self.edge.is_some());
        let (all, inbox) = (&mut self.processes, &mut self.inboxes[index]);
        let (Some(setting), Some(base)) = (all[index].setting, self.base) else {
            return Ok(());
        };
        // A growing log is in the run by now, and cannot be taken out of it.
        let mut checked = Ok(());
        if setting == Setting::WallClock && !self.has_moved {
            checked = same_run::check_overlap(&all[base], &all[index], all[index].start());
        }
        inbox.pair(all, self.read_until, is_at_edge);
        if let Setting::Messages(sender) = setting
            && (!is_at_edge || inbox.has_passages())
        {
            let is_new = !inbox.has_set_clock();
            if let Some(start) = all[index]
                .start_by_wall_clock(&all[base])
                .filter(|_| is_new)
            {
                inbox.time_by_wall_clock(start);
            }
            inbox.keep_clock(&mut all[index], settled_until);
            if is_new && !is_at_edge {
                checked = same_run::check_messages(&all[sender], &all[index], inbox);
            }
        }
        inbox.find_end(all);
        if self.is_growing {
            let doubt = checked.err().map(|error| error.to_string());
            let doubt = doubt.filter(|it| !self.warnings.contains(it));
            self.warnings.extend(doubt);
            return Ok(());
        }
        checked
    }

    /// Reads enough of each log that has no place yet to tell what it holds and to find one by.
    fn read_openings(&mut self, budget: &mut usize) -> Result<bool, LogError> {
        let room = ROOM_LINES / self.processes.len().max(1);
        let most = MAX_HELD_LINES / self.processes.len().max(1);
        // Players come first, so that the recording's origin is near to what they see.
        for process in self.processes.iter_mut().rev().filter(|it| !it.is_placed()) {
            let has_wall_clock = process.header().unix_s.is_some();
            let is_short = |log: &Log| {
                let seen = log.seen;
                let shown = seen.shown.filter(|_| has_wall_clock);
                let firsts = [seen.recv.first_at, seen.send.first_at, seen.state, shown];
                let first = firsts.into_iter().flatten().min().or(seen.checksum);
                let length = first.map(|at| log.end - at);
                match log.held < room {
                    true => length < Some(MOST_AHEAD),
                    false => log.held < most && length.is_some_and(|it| it < WINDOW),
                }
            };
            if !process.read_while(is_short, &mut self.world, budget)? {
                return Ok(false);
            }
        }
        if self.base.is_none() {
            (self.processes).retain(|it| {
                it.is_chosen || it.log.is_source() || it.header().side == Side::Server
            });
        }
        for index in 0..self.processes.len() {
            let process = &mut self.processes[index];
            if process.stage == Stage::Opening && process.has_opening(Self::opening_of(process)) {
                process.stage = Stage::Opened;
                if let Err(error) = process.check_opening(self.tick_hz) {
                    self.refuse(index, error)?;
                }
            }
        }
        Ok(true)
    }

    /// Says whether enough of any log has been written for that.
    fn set_base(&mut self) -> Result<bool, LogError> {
        let base = self.choose_base();
        let Some(base) = base.filter(|base| !self.awaits_opening(&self.processes[*base])) else {
            return Ok(false);
        };
        if !self.is_growing {
            roster::check_servers(&self.processes)?;
        }
        self.processes[base].setting = Some(Setting::Base);
        self.inboxes = (0..self.processes.len()).map(Inbox::of).collect();
        self.base = Some(base);
        Ok(true)
    }

    /// The server, or else the first to start of those that have the truth.
    fn choose_base(&self) -> Option<usize> {
        let rank = |it: &Process| {
            let started_s = it.header().unix_s.zip(it.log.first_t).map(|(a, b)| a + b);
            (
                it.header().side != Side::Server,
                !it.log.is_source(),
                started_s.map_or(i64::MAX, |seconds| (seconds * 1e3) as i64),
                it.log.seen.recv.first_at.is_some(),
            )
        };
        let all = self.processes.iter().enumerate();
        let opened = all.filter(|(_, it)| it.stage == Stage::Opened);
        opened.min_by_key(|(_, it)| rank(it)).map(|it| it.0)
    }

    fn read_ahead(&mut self, budget: &mut usize) -> Result<bool, LogError> {
        self.horizon = self.horizon.max(self.now + LEAST_AHEAD);
        loop {
            let mut held: usize = self.processes.iter().map(|it| it.log.held).sum();
            for process in self.processes.iter_mut().filter(|it| it.is_placed()) {
                let (until, others) = (
                    process.clock.own_time(self.horizon),
                    held - process.log.held,
                );
                let is_short = |log: &Log| log.end <= until && others + log.held <= MAX_HELD_LINES;
                if !process.read_while(is_short, &mut self.world, budget)? {
                    return Ok(false);
                }
                held = others + process.log.held;
                if held > MAX_HELD_LINES {
                    return Err(process.reader.error(format!(
                        "the logs have over {MAX_HELD_LINES} lines in half a minute; choose players with `--client`"
                    )));
                }
            }
            let held: usize = self.placed().map(|it| it.log.held).sum();
            let is_all_read = self.placed().all(Process::is_finished);
            if self.horizon >= self.now + MOST_AHEAD || (held >= ROOM_LINES && !is_all_read) {
                return Ok(true);
            }
            self.horizon += AHEAD_STEP;
        }
    }

    /// Says whether any log was placed.
    fn place_more(&mut self) -> Result<bool, LogError> {
        let due_by = self.now + WINDOW + LEAD_IN;
        let due_by = self.edge.map_or(due_by, |edge| due_by.max(edge));
        let mut has_placed = false;
        for index in 0..self.processes.len() {
            let log = &self.processes[index];
            if !log.is_placed()
                && let Err(error) = self.check_wall_clock(log)
            {
                self.refuse(index, error)?;
                continue;
            }
            let is_ready = log.stage == Stage::Opened && (!self.is_growing || self.may_hold(log));
            if log.is_placed() || !is_ready {
                continue;
            }
            let is_over = |it: &Process| it.is_finished() && it.end() + WINDOW < due_by;
            let search = Search {
                all: &self.processes,
                base: self.base(),
                due: (
                    self.has_moved.then_some(self.now + LEAD_IN - WINDOW),
                    due_by,
                ),
                read_until: self.read_until,
                is_last_chance: !has_placed
                    && (self.placed().all(is_over) || self.has_searched_enough(log)),
                is_at_edge: self.edge.is_some(),
            };
            let outcome = match search.place(log) {
                Ok(outcome) => outcome,
                Err(error) => {
                    self.refuse(index, error)?;
                    continue;
                }
            };
            let process = &mut self.processes[index];
            match outcome {
                Outcome::Placed {
                    clock,
                    setting,
                    warning,
                } => {
                    (process.clock, process.setting) = (clock, Some(setting));
                    self.warnings.extend(warning);
                    has_placed = true;
                }
                Outcome::NotYet(objection) => {
                    process.objection = objection.or(process.objection.take());
                }
            }
        }
        Ok(has_placed)
    }

    /// Moves to the next window.
    pub fn advance(&mut self) {
        let kept = (self.horizon - self.now - WINDOW).max(LEAST_AHEAD);
        self.now = self.now.max(self.window_end);
        self.has_moved = true;
        for (inbox, process) in self.inboxes.iter_mut().zip(&self.processes) {
            if process.is_placed() {
                inbox.forget(&self.processes, self.now - kept);
            }
        }
        for Process { log, clock, .. } in self.processes.iter_mut().filter(|it| it.is_placed()) {
            log.forget(clock.own_time(self.now - kept));
            log.forget_frames(clock.own_time(self.now - LEAD_IN));
        }
    }

    /// Makes `time` the session's zero.
    pub fn start_at(&mut self, time: Micros) {
        for process in &mut self.processes {
            process.clock.shift(-time);
            process.log.renew_bounds();
        }
        self.inboxes.iter_mut().for_each(|it| it.shift(-time));
        self.now -= time;
        let times = [
            &mut self.window_end,
            &mut self.horizon,
            &mut self.read_until,
        ];
        (times.into_iter().chain(&mut self.edge)).for_each(|it| *it -= time);
    }
}
