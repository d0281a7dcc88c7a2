//! The server judges shots at another instant than the shooter saw, and steadily so.

use std::collections::VecDeque;
use std::ops::RangeInclusive;

use laglab_netcore::time::Micros;

use super::{Spell, distance, duration};
use crate::evidence::frame::{BodyId, BodyKind, ClientFrame, Frame, LogItem, Shot};
use crate::median::median;

const LEAST_SHOTS: usize = 10;
const KEPT_SHOTS: usize = 512;
/// An offset counts from this share of a tick, and from this time.
const LEAST_TICKS: f64 = 0.4;
const LEAST_OFFSET: Micros = Micros::from_millis(3);
/// It is steady if this share of the shots are within this share of it.
const STEADY_SHOTS: f64 = 0.7;
const STEADY_WITHIN: f64 = 0.35;
/// An offset this near to a whole number of ticks is called that.
const WHOLE_TICKS: f64 = 0.25;
/// The newest state is up to a tick old, so a rewind within this many ticks is none.
const NO_REWIND_TICKS: f64 = 1.25;
/// An offset that moves the target by less than this changes nothing.
const LEAST_GAP_M: f32 = 0.005;
/// A server that drops the fraction of a tick is out by anything up to a tick, always the same way.
const CUT_SHOTS: f64 = 0.9;
const CUT_TICKS: RangeInclusive<f64> = 0.02..=1.02;
const LEAST_CUT_TICKS: f64 = 0.3;
/// Players notice once this many of their hits, and this share of them, do not count.
const LEAST_DENIED: u32 = 4;
const DENIED_SHARE: f64 = 0.25;

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Seen {
    /// Above zero if the server rewinds too far.
    offset: Micros,
    tick_length: Option<Micros>,
    rewinds: bool,
    drops_fraction: bool,
    gap_m: f32,
    shots: u32,
    /// Of all the shots that hit on screen, how many the server denied.
    hits: u32,
    denied: u32,
}

#[derive(Clone, Copy, Debug)]
struct Measured {
    at: Micros,
    body: BodyId,
    kind: BodyKind,
    offset: Micros,
    rewind: Micros,
    gap_m: f32,
}

/// Follows one client's shots.
#[derive(Clone, Debug, Default)]
pub struct Watch {
    /// When the first was measured.
    since: Option<Micros>,
    measured: VecDeque<Measured>,
    tick_length: Micros,
    has_ticks: bool,
    /// A log has shots, measured or not.
    has_logged_shots: bool,
    hits: u32,
    denied: u32,
}

impl Watch {
    pub fn push(&mut self, frame: &Frame, client: &ClientFrame) {
        let shots = frame.server.iter().flat_map(|server| &server.shots);
        for shot in shots.filter(|shot| shot.shooter == client.id) {
            self.tick_length = frame.time / i64::from(frame.tick.0.max(1));
            self.has_ticks = !client.unlogged.contains(LogItem::Ticks);
            self.has_logged_shots = client.unlogged.contains(LogItem::Internals);
            self.hits += u32::from(shot.hit_in_view);
            self.denied += u32::from(shot.hit_in_view && !shot.counted);
            if let Some(measured) = measure(shot, frame) {
                self.since.get_or_insert(frame.time);
                self.measured.push_back(measured);
                self.measured
                    .drain(..self.measured.len().saturating_sub(KEPT_SHOTS));
            }
        }
    }

    fn least_offset(&self) -> Micros {
        LEAST_OFFSET.max(self.tick_length.scaled(LEAST_TICKS))
    }

    fn mostly(&self, test: impl Fn(&Measured) -> bool) -> bool {
        self.at_least(STEADY_SHOTS, test)
    }

    fn at_least(&self, share: f64, test: impl Fn(&Measured) -> bool) -> bool {
        let count = self.measured.iter().filter(|it| test(it)).count();
        self.measured.len() >= LEAST_SHOTS && count as f64 >= share * self.measured.len() as f64
    }

    /// The offset, if there is one, and the target of the last shot that shows it.
    pub(in crate::analysis::findings) fn look(&self) -> Option<(Spell, BodyId, BodyKind)> {
        let offset = median(self.measured.iter().map(|it| it.offset))?;
        let gap_m = median(self.measured.iter().map(|it| it.gap_m))?;
        let none = self.tick_length.scaled(NO_REWIND_TICKS);
        let is_unrewound = |it: &Measured| it.rewind <= none && it.offset < -none;
        let is_near =
            |it: &Measured| (it.offset - offset).abs() <= offset.abs().scaled(STEADY_WITHIN);
        let rewinds = !self.mostly(is_unrewound);
        let is_steady = !rewinds || self.mostly(is_near);
        let ticks = |time: Micros| time.as_secs_f64() / self.tick_length.as_secs_f64();
        let drops_fraction = self.has_ticks
            && !is_steady
            && ticks(offset) >= LEAST_CUT_TICKS
            && offset >= LEAST_OFFSET
            && self.at_least(CUT_SHOTS, |it| CUT_TICKS.contains(&ticks(it.offset)));
        let is_offset = is_steady && offset.abs() >= self.least_offset();
        if !(is_offset || drops_fraction) || gap_m < LEAST_GAP_M {
            return None;
        }
        let last = self.measured.iter().rfind(|it| is_near(it))?;
        let seen = Seen {
            offset,
            tick_length: self.has_ticks.then_some(self.tick_length),
            rewinds,
            drops_fraction,
            gap_m,
            shots: self.measured.len() as u32,
            hits: self.hits,
            denied: self.denied,
        };
        let spell = Spell {
            from: self.since?,
            until: last.at,
            sign: seen.into(),
        };
        Some((spell, last.body, last.kind))
    }

    /// Whether the shots show an offset, or that there is none.
    pub fn is_checked(&self) -> bool {
        self.mostly(|it| it.offset.abs() < self.least_offset() * 2) || self.look().is_some()
    }

    /// How many hits were denied, and of how many, if a log's server denies many and no offset accounts for it.
    pub fn denials(&self) -> Option<(u32, u32)> {
        let Self { hits, denied, .. } = *self;
        let is_many = denied >= LEAST_DENIED && f64::from(denied) >= DENIED_SHARE * f64::from(hits);
        (self.has_logged_shots && is_many && self.look().is_none()).then_some((denied, hits))
    }

    /// Why a log's shots show neither an offset nor that there is none.
    pub fn not_checked(&self) -> Option<String> {
        if !self.has_logged_shots || self.is_checked() {
            return None;
        }
        Some(match self.measured.len() {
            count @ ..LEAST_SHOTS => format!(
                "The server's rewind was not checked. That takes {LEAST_SHOTS} shots at a moving target, with `p` or `tick` \
                 in the server's `shot`, and this has {count}."
            ),
            count => {
                let error = median(self.measured.iter().map(|it| it.offset.abs()))?;
                format!(
                    "The server's rewind has no steady offset. Over {count} shots it is out by differing amounts, \
                     half of them by {} or more.",
                    duration(error)
                )
            }
        })
    }
}

fn measure(shot: &Shot, frame: &Frame) -> Option<Measured> {
    let target = shot.target?;
    Some(Measured {
        at: frame.time,
        body: target.body,
        kind: target.kind_in(frame),
        offset: shot.offset()?,
        rewind: shot.rewind,
        gap_m: target.seen?.distance(target.rewound),
    })
}

impl Seen {
    pub fn text(self, _: &str) -> String {
        let time = duration(self.offset.abs());
        let ticks = self
            .tick_length
            .map(|it| self.offset.abs().as_secs_f64() / it.as_secs_f64());
        let whole = ticks.filter(|it| (it - it.round()).abs() <= WHOLE_TICKS);
        let ticks = match whole.map(f64::round) {
            Some(1.0) => ", which is one tick".into(),
            Some(ticks @ 2.0..) => format!(", which is {ticks} ticks"),
            _ => String::new(),
        };
        let what = match self.offset > Micros::ZERO {
            _ if !self.rewinds => {
                format!(
                    "The server does not rewind at all, and the shooter's picture is {time} old when a shot is judged"
                )
            }
            true if self.drops_fraction => format!(
                "The server rewinds up to a tick too far, and typically {time}, as if it dropped the fraction of the render tick"
            ),
            true => format!("The server rewinds {time} too far{ticks}"),
            false => format!("The server rewinds {time} too little{ticks}"),
        };
        let side = if self.offset > Micros::ZERO {
            "behind"
        } else {
            "ahead of"
        };
        format!(
            "{what}. Over {} shots, it tests the target about {} {side} where the shooter saw it. \
             It denied {} of the {} that hit on screen.",
            self.shots,
            distance(self.gap_m),
            self.denied,
            self.hits
        )
    }

    pub fn advice(self) -> &'static str {
        match self.offset > Micros::ZERO {
            _ if !self.rewinds => {
                "Keep the last second of poses on the server, send the render time with each shot, and test the targets at that time."
            }
            true if self.drops_fraction => {
                "Send the render time with its fraction, and blend the two stored poses on either side of it, as the client does."
            }
            true => {
                "Send the render time of the frame on screen with each shot, and rewind to exactly that. Look for a delay \
                 that is taken off twice, or a history that is stored under the next tick's number."
            }
            false => {
                "Send the render time of the frame on screen with each shot, and rewind to exactly that. Look for a delay or \
                 a smoothing that is left out, or a shot that is aimed at poses which are not drawn yet."
            }
        }
    }
}
