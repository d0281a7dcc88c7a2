//! Whether a stall came only because the client's clock had yet to recover from an earlier stutter.
//!
//! A server that does not catch up after a hitch leaves every later snapshot that much later. The
//! client's render time is then too near the newest snapshot until it has slewed back, and whatever
//! small thing happens meanwhile stalls it.

use std::collections::VecDeque;

use laglab_netcore::time::Micros;

use crate::analysis::findings::kind::FindingKind;
use crate::analysis::findings::stutter::{Stutter, StutterEvidence};
use crate::median::median;

/// A game's clock may take this long to react to a stall or a long frame.
pub const AFTERMATH: Micros = Micros::from_secs(1);
/// Stalls that go on for longer than this after their cause are a fault of their own.
pub const LONGEST_AFTERMATH: Micros = Micros::from_secs(5);
const USUAL_FRAMES: usize = 240;

/// A stutter that later ones may follow from.
#[derive(Clone, Copy, Debug)]
pub(super) struct Upset {
    pub cause: FindingKind,
    pub ended_at: Micros,
    /// The end of the last thing that followed from it.
    pub felt_until: Micros,
    /// Snapshots came at unusual times, which a clock steers by. A loss alone changes no times.
    pub moved_clock: bool,
}

impl Upset {
    pub fn of(stutter: &Stutter) -> Self {
        use FindingKind::{ClientHitch, LatePacket, ServerHitch, Unknown};
        let hides_hitch =
            matches!(stutter.evidence, StutterEvidence::Snapshot(it) if it.hidden_hitch.is_some());
        Self {
            cause: stutter.cause,
            ended_at: stutter.end(),
            felt_until: stutter.end(),
            moved_clock: hides_hitch
                || matches!(
                    stutter.cause,
                    ServerHitch | LatePacket | ClientHitch | Unknown
                ),
        }
    }

    pub fn reaches(&self, time: Micros) -> bool {
        time <= (self.felt_until + AFTERMATH).min(self.ended_at + LONGEST_AFTERMATH)
    }
}

#[derive(Clone, Debug, Default)]
pub(super) struct Recovery {
    /// The newest stutter that can have moved the clock.
    upset: Option<Upset>,
    /// How far behind the present the render time was, in the latest frames when all was well.
    render_ages: VecDeque<Micros>,
}

impl Recovery {
    pub fn watch_upset(&mut self, upset: Upset) {
        // A jump is the clock's own doing, and may be a new delay.
        if upset.cause == FindingKind::ClockJump {
            *self = Self::default();
        } else if upset.moved_clock {
            self.upset = Some(upset);
        }
    }

    /// Takes a frame that was not stalled.
    pub fn watch_frame(&mut self, at: Micros, render_time: Micros) {
        if self.upset.is_none_or(|upset| !upset.reaches(at)) {
            if self.render_ages.len() >= USUAL_FRAMES {
                self.render_ages.pop_front();
            }
            self.render_ages.push_back(at - render_time);
        }
    }

    /// A stall shows that the clock has not recovered yet.
    pub fn watch_stall(&mut self, start: Micros, end: Micros) {
        if let Some(upset) = self.upset.as_mut().filter(|upset| upset.reaches(start)) {
            upset.felt_until = upset.felt_until.max(end);
        }
    }

    /// Whether the render time's usual age would have hidden a stall that began at `start`, and
    /// needed this age.
    pub fn explains(&self, start: Micros, needed_age: Micros) -> bool {
        self.upset.is_some_and(|upset| upset.reaches(start))
            && median(self.render_ages.iter().copied()).is_some_and(|usual| needed_age <= usual)
    }
}
