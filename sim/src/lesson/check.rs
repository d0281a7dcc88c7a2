//! A step's check: one figure of the first client, over the last few seconds.

use laglab_netcore::time::{Micros, Tick};

use super::claim::with_unit;
use crate::metrics::{ClientReport, FigurePath, rounded};
use crate::record::{ClientId, Direction};
use crate::recording::Recording;
use crate::scenario::{Action, Scenario};
use crate::tuning::Requirement;

/// With a round trip, long enough for old packets to drain and for the clocks to steer.
const SETTLING: Micros = Micros::from_millis(500);
/// What the handshake and the first clock readings take, in settling times.
const SETTLINGS_TO_CONNECT: i64 = 3;

/// A requirement on a live figure.
#[derive(Clone, Debug, PartialEq)]
pub struct Check {
    pub(super) label: String,
    pub(super) requirement: Requirement,
    pub(super) sampling: Sampling,
}

/// Which frames a step's figures are taken from.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) struct Sampling {
    /// How much play.
    pub span: Micros,
    /// The author's own wait after a change, on top of the usual settling.
    pub wait: Micros,
}

/// A check at one moment.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct Reading {
    /// The figure, from as much of the span as has been played.
    pub value: Option<f64>,
    /// How much of the wait and the span has passed since the last change, from 0 to 1.
    pub progress: f64,
    /// The wait is over, so an event that happens now will be counted.
    pub settled: bool,
    /// All of both has passed, and the figure meets the requirement.
    pub met: bool,
}

impl Check {
    /// How often to read a check, so that no event slips between two readings.
    pub const GLANCE: Micros = Micros::from_millis(250);

    /// The figure's name in plain words.
    pub fn label(&self) -> &str {
        &self.label
    }

    /// The figure that it watches.
    pub fn figure(&self) -> FigurePath {
        self.requirement.figure()
    }

    /// What the figure has to be, such as `under 20 ms`.
    pub fn goal(&self) -> String {
        if self.requirement.bound().is_none() && self.requirement.limit() == 0.0 {
            return "zero".to_owned();
        }
        let limit = with_unit(
            &rounded(self.requirement.limit()),
            self.figure().figure().unit,
        );
        format!("{} {limit}", self.requirement.bound().unwrap_or("exactly"))
    }

    /// The check as it stands at `tick`.
    pub fn read(&self, recording: &Recording, tick: Tick) -> Reading {
        let (rate, scenario) = (recording.tick_rate(), recording.scenario());
        let report = self.sampling.report(recording, tick);
        let value = report.and_then(|report| self.figure().read(&report));
        let changed = last_change(scenario, tick);
        let (now, ready) = (rate.time_of(tick), self.sampling.ready_at(scenario, tick));
        let progress = ((now - changed).as_secs_f64() / (ready - changed).as_secs_f64()).min(1.0);
        Reading {
            settled: now + self.sampling.span >= ready + Self::GLANCE,
            met: progress == 1.0 && value.is_some_and(|value| self.requirement.is_met_by(value)),
            value,
            progress,
        }
    }
}

impl Sampling {
    pub const USUAL: Self = Self {
        span: Micros::from_secs(2),
        wait: Micros::ZERO,
    };

    /// The figures of the span that ends at `tick`, less any of it that had yet to settle.
    pub fn report(self, recording: &Recording, tick: Tick) -> Option<ClientReport> {
        let rate = recording.tick_rate();
        let end = rate
            .time_of(tick)
            .max(self.ready_at(recording.scenario(), tick));
        let first = rate.tick_at(end - self.span).next();
        let frames = (first <= tick).then(|| recording.frames(first..=tick))?;
        ClientReport::over(frames, ClientId::FIRST)
    }

    /// When the settings in force at `tick` have settled and then been played for a whole span.
    pub fn ready_at(self, scenario: &Scenario, tick: Tick) -> Micros {
        let settings = scenario.settings_at(tick);
        let [up, down] = Direction::BOTH.map(|way| settings.link(ClientId::FIRST, way).delay);
        let settling = SETTLING + up + down;
        let settled = (last_change(scenario, tick) + settling).max(settling * SETTLINGS_TO_CONNECT);
        settled + self.wait + self.span
    }
}

/// When a setting last changed, or else the start.
fn last_change(scenario: &Scenario, tick: Tick) -> Micros {
    let change = scenario
        .actions(..=tick)
        .rfind(|(_, action)| matches!(action, Action::Set(..)));
    change.map_or(Micros::ZERO, |(at, _)| scenario.tick_rate().time_of(at))
}
