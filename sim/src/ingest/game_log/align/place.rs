//! Finds where a log belongs in the session: by the messages that it received, or else by the wall
//! clock. A server's log is searched as it streams past, so it may be days long, and its ticks may
//! have come round many times.

use std::collections::BTreeMap;

use laglab_netcore::time::Micros;

use super::clock::Clock;
use super::link::pairing;
use super::process::{Process, Setting};
use super::same_run::{self, Paths};
use super::skew;
use crate::ingest::game_log::bodies::NameHash;
use crate::ingest::game_log::file::LogError;
use crate::ingest::game_log::header::Version;
use crate::ingest::game_log::log::{Label, Message};

/// A log is looked for by the messages of its first seconds.
const FIRST_MESSAGES: Micros = Micros::from_secs(2);
/// Matches whose offsets differ by less than this are one place.
const SAME_PLACE: Micros = Micros::from_millis(1500);
/// Machines' wall clocks are expected to agree within this.
const WALL_CLOCK_ERROR: Micros = Micros::from_secs(30);

type Key = (Label, Option<NameHash>);

/// What is known when a place is looked for.
pub(super) struct Search<'a> {
    pub all: &'a [Process],
    pub base: &'a Process,
    /// A log that enters the game in this stretch must be placed now. It has no start at first.
    pub due: (Option<Micros>, Micros),
    /// How far the placed logs have been read.
    pub read_until: Micros,
    /// Every placed log has ended before that.
    pub is_last_chance: bool,
    /// The logs are growing, and too little of them has been written to compare their paths.
    pub is_at_edge: bool,
}

pub(super) enum Outcome {
    Placed {
        clock: Clock,
        setting: Setting,
        warning: Option<String>,
    },
    /// Perhaps with the reason why a place that matched is wrong.
    NotYet(Option<String>),
}

/// A place at which a log's first messages were sent.
#[derive(Clone, Copy)]
struct Candidate {
    sender: usize,
    /// The session's time at the log's first line.
    offset: Micros,
}

impl Search<'_> {
    pub fn place(&self, log: &Process) -> Result<Outcome, LogError> {
        let by_wall = log.start_by_wall_clock(self.base);
        let has_messages = log.log.seen.recv.first_at.is_some() || by_wall.is_none();
        let senders: Vec<_> = (0..self.all.len())
            .filter(|sender| has_messages && can_pair(&self.all[*sender], log))
            .collect();
        // Its first messages were sent before the other log began.
        let is_earlier = by_wall.is_some_and(|offset| offset + log.log.end < self.base.start())
            && (senders.iter()).all(|it| self.candidates(*it, log, log.log.end).is_empty());
        // A growing log that is found late has lost the chance to pair its first messages.
        let is_late = |offset: Micros| {
            let first_at = log.log.seen.recv.first_at.unwrap_or_default();
            log.reader.pipe.is_some()
                && (self.is_last_chance || Some(offset + first_at) <= self.due.0)
        };
        match by_wall {
            Some(offset) if is_late(offset) => self.by_wall_clock(log, offset),
            _ if !senders.is_empty() && !is_earlier => self.by_messages(log, &senders, by_wall),
            Some(offset) => self.by_wall_clock(log, offset),
            None => self.by_nothing(log),
        }
    }

    fn by_wall_clock(&self, log: &Process, offset: Micros) -> Result<Outcome, LogError> {
        // Growing logs are on one machine, and so on one clock.
        let skew = (log.reader.pipe.is_none())
            .then(|| skew::find(self.all, log, &Clock::starting_at(offset)))
            .flatten();
        let offset = offset + skew.unwrap_or_default();
        let entered_at = offset + log.entered_at().unwrap_or_default();
        let placed = || self.all.iter().filter(|it| it.is_placed());
        let last_end = placed().map(Process::end).max().unwrap_or_default();

        if placed().all(Process::is_finished) && entered_at > last_end {
            // A player's log may span the time between a server and its restart.
            let may_span = |it: &Process| {
                let start = it.start_by_wall_clock(self.base);
                !it.is_placed() && it.is_player() && start.is_some_and(|start| start <= last_end)
            };
            if !self.is_last_chance
                && self
                    .all
                    .iter()
                    .any(|it| may_span(it) && !std::ptr::eq(it, log))
            {
                return Ok(Outcome::NotYet(None));
            }
            let seconds = (entered_at - last_end).as_secs_f64();
            let evidence =
                format!("by `unix_s`, the second begins {seconds:.0} s after the first ends");
            return Err(same_run::refusal(self.base, log, &evidence));
        }
        same_run::check_overlap(self.base, log, offset)?;
        // A restarted server must be in place before the messages from it are paired.
        let is_server = log.log.seen.frame.is_none();
        if entered_at > self.due.1 && !(is_server && entered_at <= self.read_until) {
            return Ok(Outcome::NotYet(None));
        }
        let clock = Clock::starting_at(offset);
        let (setting, warning) = match skew {
            Some(skew) => {
                let (file, seconds) = (log.file(), skew.as_secs_f64());
                let words = format!(
                    "{file}: by `unix_s` it shows bodies before their owner moved them, so its wall clock is \
                     taken to be about {seconds:.1} s slow"
                );
                (Setting::Poses, Some(words))
            }
            None => {
                let paths = same_run::compare_paths(self.all, log, &clock);
                (Setting::WallClock, self.warning(log, paths)?)
            }
        };
        Ok(Outcome::Placed {
            clock,
            setting,
            warning,
        })
    }

    /// For a log whose place is known, whatever its poses say.
    fn warning(&self, log: &Process, paths: Paths) -> Result<Option<String>, LogError> {
        match paths {
            Paths::Agree | Paths::Unknown => Ok(None),
            _ if self.is_at_edge => Ok(None),
            Paths::Differ(evidence) => Ok(Some(format!("{}: {evidence}", log.file()))),
            Paths::Unrelated(evidence) => Err(same_run::doubt(self.base, log, &evidence)),
        }
    }

    fn by_nothing(&self, log: &Process) -> Result<Outcome, LogError> {
        let sources = || {
            let others = self.all.iter().filter(|it| !std::ptr::eq(*it, log));
            others.filter(|it| it.log.is_source())
        };
        if !self.is_last_chance && (self.is_at_edge || sources().any(|it| !it.is_placed())) {
            return Ok(Outcome::NotYet(None));
        }
        if log.header().version != Version::One && sources().next().is_some() {
            return Err(same_run::about_both(
                self.base,
                log,
                "nothing sets the second's clock by the first's; put `unix_s` in the first line of \
                 both, or log `send` and `recv` with a `tick` or a `key`",
            ));
        }
        Ok(Outcome::Placed {
            clock: Clock::starting_at(self.base.start()),
            setting: Setting::Nothing,
            warning: None,
        })
    }

    fn by_messages(
        &self,
        log: &Process,
        senders: &[usize],
        by_wall: Option<Micros>,
    ) -> Result<Outcome, LogError> {
        let first_at = (log.log.seen.recv.first_at)
            .or(log.log.heard_ticks.logged().next().map(|(_, at)| at))
            .unwrap_or_default();
        let search = |until| -> Vec<_> {
            let of = |sender: &usize| self.candidates(*sender, log, until);
            senders.iter().flat_map(of).collect()
        };
        let mut candidates = search(first_at + FIRST_MESSAGES);
        if candidates.is_empty() && self.due.0.is_none() {
            candidates = search(log.log.end);
        }
        if let Some(offset) = by_wall {
            let nearest = candidates
                .iter()
                .min_by_key(|it| (it.offset - offset).abs());
            candidates = nearest.copied().into_iter().collect();
        }
        let is_due = |it: &&Candidate| {
            Some(it.offset + first_at) > self.due.0 && it.offset + first_at <= self.due.1
        };
        let mut objection = None;
        for &Candidate { sender, offset } in candidates.iter().filter(is_due) {
            let clock = Clock::starting_at(offset);
            let paths = same_run::compare_paths(self.all, log, &clock);
            let error = by_wall.map(|by_wall| by_wall - offset);
            let disagreement = error.filter(|it| it.abs() > WALL_CLOCK_ERROR).map(|error| {
                let seconds = error.abs().as_secs_f64();
                format!(
                    "its messages match at a time {seconds:.0} s from the one that `unix_s` gives"
                )
            });
            let may_come_again = error > Some(Micros::ZERO) && !self.all[sender].is_finished();
            let warning = match (disagreement, paths) {
                (Some(words), Paths::Agree) if !may_come_again => {
                    Some(format!("{}: {words}", log.file()))
                }
                (None, paths) if by_wall.is_some() => self.warning(log, paths)?,
                (None, Paths::Agree | Paths::Unknown) => None,
                (_, Paths::Differ(words) | Paths::Unrelated(words)) => {
                    objection = Some(words);
                    continue;
                }
                (Some(words), _) => {
                    objection = Some(words + "; if its wall clock is wrong, leave `unix_s` out");
                    continue;
                }
            };
            return Ok(Outcome::Placed {
                clock,
                setting: Setting::Messages(sender),
                warning,
            });
        }
        let sender = &self.all[senders[0]];
        match objection.as_ref().or(log.objection.as_ref()) {
            _ if !self.is_last_chance => Ok(Outcome::NotYet(objection)),
            Some(evidence) => Err(same_run::doubt(sender, log, evidence)),
            None => Err(same_run::nothing_shared(sender, log)),
        }
    }

    /// The places, in order of time, at which `sender` sent what `log` had received by `until`.
    fn candidates(&self, sender: usize, log: &Process, until: Micros) -> Vec<Candidate> {
        let from = &self.all[sender];
        let (by_key, by_body) = pairing(from, log);
        let key = |line: &Message| -> Option<Key> {
            let body = line.body.as_ref().filter(|_| by_key && by_body);
            Some((line.label(by_key)?, body.map(|body| body.hash)))
        };
        let by_tick = |(tick, at)| ((Label::Tick(tick), None), at);
        let recvs = log.log.recvs.iter().take_while(|it| it.at <= until);
        let recvs = recvs.filter(|it| it.other_end.is_none_or(|name| from.answers_to(name)));
        let drawn = log.log.heard_ticks.logged().take_while(|it| it.1 <= until);
        let drawn = drawn.filter(|_| log.log.recvs.is_empty()).map(by_tick);
        let mut arrivals: BTreeMap<Key, Micros> = BTreeMap::new();
        for (key, at) in recvs.filter_map(|it| Some((key(it)?, it.at))).chain(drawn) {
            arrivals.entry(key).or_insert(at);
        }

        let offset = |(key, at)| Some(from.clock.session_time(at) - *arrivals.get(&key)?);
        let mut offsets: Vec<_> = if by_key {
            let sends = from.log.sends.iter();
            let sends = sends.filter(|it| it.other_end.is_none_or(|to| log.answers_to(to)));
            let sends = sends.filter_map(|it| Some((key(it)?, it.at)));
            sends.filter_map(offset).collect()
        } else {
            let ticks = from.log.own_ticks.logged().map(by_tick);
            ticks.filter_map(offset).collect()
        };
        offsets.sort_unstable();
        // Each place goes by its quickest message.
        let places = offsets.chunk_by(|a, b| *b - *a < SAME_PLACE);
        let places = places.filter_map(|place| place.last());
        places.map(|&offset| Candidate { sender, offset }).collect()
    }
}

fn can_pair(sender: &Process, receiver: &Process) -> bool {
    let have_ticks = !sender.log.own_ticks.is_empty() && !receiver.log.heard_ticks.is_empty();
    sender.is_placed() && (pairing(sender, receiver).0 || have_ticks)
}
