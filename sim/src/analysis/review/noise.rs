//! Tells a difference between two runs from noise, by the method of batch means: a run is cut into
//! a few stretches, and the scatter of a figure among them gives the standard error of its mean.

use serde::Serialize;

use super::{Measure, Player};

const STRETCHES: usize = 8;
/// With fewer, their scatter says too little.
const LEAST_STRETCHES: usize = 4;
/// Student's t passes this once in 40 tries, with the 14 degrees of freedom of two runs.
const STANDARD_ERRORS: f64 = 2.5;

/// The method, for whoever reads a comparison.
pub(super) const METHOD: &str = "Each run is cut into 8 stretches, and a figure's noise is 2.5 standard errors of the \
    difference, taken from how it varies among them. Figures are rates or means over all players.";

/// How a figure of the second run stands to the first's.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, strum::Display)]
#[serde(rename_all = "snake_case")]
#[strum(serialize_all = "snake_case")]
pub enum Change {
    Better,
    Worse,
    /// More than noise, but too little to matter.
    Slight,
    Noise,
    /// It has a value in too few stretches for its noise to be known.
    Unsure,
    Equal,
    /// Only one of the runs has it.
    Unmatched,
}

impl Change {
    pub fn is_clear(self) -> bool {
        matches!(self, Self::Better | Self::Worse)
    }
}

/// A measure over some players of one run.
#[derive(Clone, Copy, Debug)]
struct Estimate {
    value: f64,
    /// Added up over the players.
    seconds: f64,
    /// The square of the value's standard error, if there are stretches enough to tell.
    variance: Option<f64>,
}

impl Estimate {
    /// Players' stretches are pooled in order, so what they all suffer at once counts once.
    fn of(measure: Measure, players: &[&Player]) -> Option<Self> {
        let (mut sum, mut seconds) = (0.0, 0.0);
        let mut stretches = [(0.0, 0.0); STRETCHES];
        for player in players {
            let Some(value) = measure.value(player) else {
                continue;
            };
            (sum, seconds) = (sum + value * player.seconds, seconds + player.seconds);
            let readings = measure.readings(player);
            for (index, it) in readings.iter().enumerate() {
                let (sum, seconds) = &mut stretches[index * STRETCHES / readings.len()];
                (*sum, *seconds) = (*sum + it.value * it.seconds(), *seconds + it.seconds());
            }
        }
        (seconds > 0.0).then(|| Self {
            value: sum / seconds,
            seconds,
            variance: variance_of_mean(&stretches),
        })
    }
}

/// Of a ratio of sums, from each stretch's numerator and denominator.
fn variance_of_mean(stretches: &[(f64, f64)]) -> Option<f64> {
    let count = stretches.iter().filter(|it| it.1 > 0.0).count();
    let seconds: f64 = stretches.iter().map(|it| it.1).sum();
    let mean = stretches.iter().map(|it| it.0).sum::<f64>() / seconds;
    let miss = |(sum, length): &(f64, f64)| (sum - mean * length) / seconds;
    let squares: f64 = stretches.iter().map(|it| miss(it) * miss(it)).sum();
    (count >= LEAST_STRETCHES).then(|| squares * count as f64 / (count - 1) as f64)
}

/// Welch's, or Student's if that is larger. A short run can miss every one of a game's rare events
/// and so seem to have no noise, and Student's lends it the longer run's.
fn standard_error(a: Estimate, b: Estimate) -> Option<f64> {
    let (of_a, of_b) = (a.variance?, b.variance?);
    let student = of_a * a.seconds / b.seconds + of_b * b.seconds / a.seconds;
    Some((of_a + of_b).max(student).sqrt())
}

/// Of two rates for each minute, if their events came at random. A few can look steady by chance.
fn counting_error(a: Estimate, b: Estimate) -> f64 {
    (60.0 * (a.value / a.seconds + b.value / b.seconds)).sqrt()
}

/// One measure in both runs.
#[derive(Clone, Copy, Debug, Serialize)]
pub struct Difference {
    pub before: Option<f64>,
    pub after: Option<f64>,
    /// The largest difference that chance would make.
    pub noise: Option<f64>,
    pub change: Change,
}

impl Difference {
    /// Where the runs have unlike numbers of players, a change must show in the worst of them too,
    /// so that healthy company does not pass for a cure.
    pub(super) fn of(measure: Measure, runs: [&[&Player]; 2]) -> Self {
        let mut all = Self::pooled(measure, runs);
        if runs[0].len() != runs[1].len() && all.change.is_clear() {
            // Delay is a player's own, so there the best must agree as well.
            let ends = [true]
                .into_iter()
                .chain((measure == Measure::Delay).then_some(false));
            let mut changes =
                ends.map(|is_worst| Self::of_extremes(measure, runs, is_worst).change);
            if changes.any(|it| it != all.change) {
                all.change = Change::Noise;
            }
        }
        all
    }

    /// Between the worst player of each run, or the best.
    pub(super) fn of_extremes(measure: Measure, runs: [&[&Player]; 2], is_worst: bool) -> Self {
        let sign = if measure.higher_is_better() == is_worst {
            -1.0
        } else {
            1.0
        };
        let [before, after] = runs.map(|players| {
            let scored = (players.iter()).filter_map(|it| Some((sign * measure.value(it)?, *it)));
            Vec::from_iter(scored.max_by(|a, b| a.0.total_cmp(&b.0)).map(|it| it.1))
        });
        Self::pooled(measure, [&before, &after])
    }

    fn pooled(measure: Measure, runs: [&[&Player]; 2]) -> Self {
        let [before, after] = runs.map(|players| Estimate::of(measure, players));
        let both = before.zip(after);
        let noise = both.and_then(|(a, b)| {
            let is_counted = measure.unit() == "/min" && a.value.min(b.value) > 0.0;
            let least = if is_counted {
                counting_error(a, b)
            } else {
                0.0
            };
            Some(STANDARD_ERRORS * standard_error(a, b)?.max(least))
        });
        let change = both.map_or(Change::Unmatched, |(a, b)| {
            let (rise, size) = (b.value - a.value, a.value.abs().max(b.value.abs()));
            if rise == 0.0 {
                Change::Equal
            } else if noise.is_none() {
                Change::Unsure
            } else if Some(rise.abs()) <= noise {
                Change::Noise
            } else if rise.abs() < measure.least_difference(size) {
                Change::Slight
            } else if (rise > 0.0) == measure.higher_is_better() {
                Change::Better
            } else {
                Change::Worse
            }
        });
        Self {
            before: before.map(|it| it.value),
            after: after.map(|it| it.value),
            noise,
            change,
        }
    }

    /// Zero, unless both runs have the measure.
    pub(super) fn rise(&self) -> f64 {
        let both = self.before.zip(self.after);
        both.map_or(0.0, |(before, after)| after - before)
    }

    /// The size of the difference, in standard errors.
    pub(super) fn standard_errors(&self) -> f64 {
        (self.noise).map_or(0.0, |noise| STANDARD_ERRORS * self.rise().abs() / noise)
    }
}
