//! A body parts from its truth and stays off, or is pulled back a little at nearly every update.

use glam::Vec3;
use laglab_netcore::time::Micros;

use super::extra_lag::LEAST_EXTRA;
use super::{Spell, distance, duration};
use crate::analysis::findings::FURTHEST_PREDICTION;
use crate::analysis::findings::picture::{Step, Stretch};
use crate::median::median;

/// A body is off its path beyond this distance, and beyond this much travel.
const OFF_PATH_M: f32 = 0.15;
const OFF_PATH_S: f32 = 0.04;
/// Each sign must last this many stretches.
const LEAST_STRETCHES: u32 = 5;
/// A body that slips along its path by this much, a little in each stretch, runs at the wrong speed.
const LEAST_SLIP: Micros = Micros::from_millis(120);
/// A pull changes a step by at least this share.
const LEAST_PULL: f32 = 0.15;
/// With no word of updates, pulls this frequent are taken to come with nearly all of them.
const LEAST_PULLS_HZ: f32 = 8.0;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Seen {
    OffPath {
        from: Micros,
        metres: f32,
    },
    Slips {
        from: Micros,
        ahead: Micros,
        metres: f32,
    },
    Pulled {
        metres: f32,
        pulls_hz: f32,
    },
}

/// Stretches in a row that show one sign.
#[derive(Clone, Copy, Debug, Default)]
struct Run {
    since: Micros,
    stretches: u32,
}

impl Run {
    /// When the run began, once it is long enough.
    fn see(&mut self, it: &Stretch, shows: bool) -> Option<Micros> {
        if !shows || self.stretches == 0 {
            *self = Self {
                since: it.start,
                stretches: 0,
            };
        }
        self.stretches += u32::from(shows);
        (self.stretches >= LEAST_STRETCHES).then_some(self.since)
    }
}

/// Follows one body.
#[derive(Clone, Copy, Debug, Default)]
pub struct Watch {
    off_path: Run,
    slipping: Run,
    /// How far ahead of its clock, or of the present, it was when it began to slip and last.
    leads: Option<[Micros; 2]>,
    pulled: Run,
}

impl Watch {
    pub fn see(&mut self, it: &Stretch) -> Option<Spell> {
        let signs = [self.leaves_path(it), self.slips(it), self.is_pulled(it)];
        let (from, seen) = signs.into_iter().flatten().next()?;
        Some(Spell {
            from,
            until: it.end,
            sign: seen.into(),
        })
    }

    /// Whether the body has been gaining or losing on its clock, stretch after stretch.
    pub fn is_slipping(&self) -> bool {
        self.slipping.stretches >= LEAST_STRETCHES - 1
    }

    fn leaves_path(&mut self, it: &Stretch) -> Option<(Micros, Seen)> {
        let fit = it.fit?;
        let allowed_m = OFF_PATH_M
            .max(OFF_PATH_S * fit.speed_mps)
            .max(4.0 * it.least_seen_m);
        // A sharp corner says nothing either way.
        if fit.miss_m > allowed_m && fit.unexplained_m <= allowed_m {
            return None;
        }
        let from = self.off_path.see(it, fit.miss_m > allowed_m)?;
        Some((
            from,
            Seen::OffPath {
                from,
                metres: fit.miss_m,
            },
        ))
    }

    fn slips(&mut self, it: &Stretch) -> Option<(Micros, Seen)> {
        let fit = it.fit?;
        let by_clock = it.behind_clock().map(|(extra, _)| -extra);
        let has_clock = it.steps.first()?.frame.clock.is_some() && !it.is_predicted;
        let lead = if has_clock { by_clock? } else { -fit.lag? };
        let [first, last] = self.leads.get_or_insert([lead; 2]);
        let (slip, step) = (lead - *first, lead - *last);
        let goes_on = step.abs() > Micros::from_millis(2) && (step.0 > 0) == (slip.0 > 0);
        *last = lead;
        if !goes_on {
            *first = lead;
        }
        let from = self.slipping.see(it, goes_on)?;
        let is_out = match has_clock {
            true => lead.abs() > LEAST_EXTRA,
            false => {
                lead > FURTHEST_PREDICTION
                    && slip > Micros::ZERO
                    && it.steps[0].frame.predicted_lag.is_none()
            }
        };
        let metres = slip.abs().as_secs_f32() * fit.speed_mps;
        (is_out && slip.abs() > LEAST_SLIP && metres > OFF_PATH_M).then_some((
            from,
            Seen::Slips {
                from,
                ahead: slip,
                metres,
            },
        ))
    }

    fn is_pulled(&mut self, it: &Stretch) -> Option<(Micros, Seen)> {
        let lag = it.fit?.lag?;
        if !it.is_predicted && lag > Micros::from_millis(20) {
            return None;
        }
        // Smoothing can hide a pull from the picture, so a recorded correction counts too.
        let pull_m = |steps: &[Step; 3]| {
            let correction = steps[1]
                .frame
                .correction
                .filter(|(body, _)| *body == it.body);
            let recorded_m = correction.map(|(_, metres)| metres);
            recorded_m
                .or_else(|| seen_pull_m(steps))
                .filter(|metres| *metres >= 2.0 * it.least_seen_m)
        };
        let pulls = || it.steps.array_windows().filter_map(pull_m);
        let seconds = (it.end - it.start).as_secs_f32();
        let updates = it
            .steps
            .iter()
            .filter(|step| step.frame.has_update == Some(true));
        let least_pulls = match it.steps[0].frame.has_update {
            Some(_) => 0.6 * updates.count() as f32,
            None => LEAST_PULLS_HZ * seconds,
        };
        let count = pulls().count() as f32;
        let from = self.pulled.see(it, count >= least_pulls.max(2.0))?;
        let seen = Seen::Pulled {
            metres: median(pulls())?,
            pulls_hz: count / seconds,
        };
        Some((from, seen))
    }
}

/// How far the middle step is from the two beside it, if they are alike and its truth has no such step.
fn seen_pull_m([before, step, after]: &[Step; 3]) -> Option<f32> {
    // It must be odd by both, so that an uneven frame is not taken for a pull.
    let sizes: [fn(&Step) -> Vec3; 2] = [|it| it.moved, Step::velocity];
    let is_odd = sizes.iter().all(|size| {
        let usual = size(before).midpoint(size(after));
        let odd = size(step).distance(usual);
        odd > LEAST_PULL * usual.length() && odd > 1.5 * size(before).distance(size(after))
    });
    let is_own = step.pace.error > LEAST_PULL / 2.0 && !step.pace.is_faithful;
    (is_odd && is_own && [before, step, after].iter().all(|it| it.moves()))
        .then(|| step.moved.distance(before.moved.midpoint(after.moved)))
}

impl Seen {
    pub fn text(self, body: &str) -> String {
        match self {
            Self::OffPath { from, metres } => format!(
                "{body} has left its true path by {:.0} s, and stays off it, by {} at the last.",
                from.as_secs_f64(),
                distance(metres)
            ),
            Self::Slips {
                from,
                ahead,
                metres,
            } => format!(
                "{body} parts from its truth from {:.0} s, and is never put right: it ends {} {}, which \
                 is {} of its travel.",
                from.as_secs_f64(),
                distance(metres),
                if ahead > Micros::ZERO {
                    "ahead"
                } else {
                    "behind"
                },
                duration(ahead.abs())
            ),
            Self::Pulled { metres, pulls_hz } => format!(
                "{body} is pulled back to its truth at nearly every update: by about {}, {pulls_hz:.0} times a second.",
                distance(metres)
            ),
        }
    }

    pub fn advice(self) -> &'static str {
        match self {
            Self::Pulled { .. } => {
                "Give the client's prediction the same speed, step length and rounding as the server's."
            }
            _ => {
                "Compare the two simulations from that instant on, and correct the client from the owner's state."
            }
        }
    }
}
