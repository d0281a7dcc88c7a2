//! Whether a body kept its pace in a frame.
//!
//! Interpolating, extrapolating and easing all show some blend of the body's recent true
//! velocities. So a step is on pace if it is near such a blend, whatever the game's technique, and
//! however its players stop, turn and bounce.

use std::ops::Range;

use glam::Vec3;
use laglab_netcore::time::Micros;

use super::hull::nearest_blend;
use super::paths::{Leg, TruePath};
use super::step::{Pace, Step};
use crate::median::median;

/// A step is off pace if it is wrong by more than this share of a full step.
pub const OFF_PACE: f32 = 0.5;
/// A cubic through a sharp turn runs half as fast again as the truth does.
const OFF_PACE_IN_A_TURN: f32 = 0.6;
/// No smaller error is seen.
pub const LEAST_SEEN_M: f32 = 0.005;
/// A step this near to the true one, and to the step before, needs no closer look.
const PLAINLY_RIGHT: f32 = 0.12;
/// Velocities within this share of their mean are one steady pace.
const STEADY: f32 = 0.25;
/// A picture rests on states up to this much older than the instant that it shows.
pub const REACH_BACK: Micros = Micros::from_millis(250);
pub const REACH_AHEAD: Micros = Micros::from_millis(120);
/// A picture within this of the present may follow any state up to the present.
const ORDINARY_LAG: Micros = Micros::from_millis(600);
/// A change of true speed that is undone within this is a blip, and not the body's pace.
const BLIP: Micros = Micros::from_millis(75);
/// A burst this many times faster than the motion around it is a teleport that nobody marked.
const TELEPORT_TIMES: f32 = 4.0;
const LEAST_TELEPORT_MPS: f32 = 20.0;
const LONGEST_TELEPORT: Micros = Micros::from_millis(130);
/// A still body has been left behind once its truth has gone this far.
const LEFT_BEHIND_M: f32 = 0.1;
/// With no truth, a body's pace is its mean velocity over these times before and after.
const OWN_SPANS: [Micros; 2] = [Micros::from_millis(200), Micros::from_millis(50)];

/// One body's true motion around a stretch of its steps.
pub struct Pacer<'a> {
    path: &'a TruePath,
    lag: Micros,
    least_m: f32,
    stretch: (Micros, Micros),
    /// Fetched only when some step needs a closer look.
    legs: Vec<Leg>,
    /// Each leg's velocity once blips are taken out, as far as steps have needed them.
    evens: Vec<Vec3>,
    /// The velocities that the step in hand may be a blend of.
    blend: Vec<Vec3>,
}

/// The instants whose truth a frame drawn from `start` to `end` can rest on.
pub fn reach(start: Micros, end: Micros, lag: Micros) -> (Micros, Micros) {
    let (back, ahead) = match lag < ORDINARY_LAG {
        true => (REACH_BACK, REACH_AHEAD.max(lag)),
        // A lag this long may have grown since it was last measured.
        false => (REACH_BACK + lag / 3, REACH_BACK),
    };
    (start - lag - back, end - lag + ahead)
}

impl<'a> Pacer<'a> {
    /// For steps between two instants of a picture that is `lag` behind.
    pub fn new(path: &'a TruePath, lag: Micros, least_m: f32, from: Micros, to: Micros) -> Self {
        Self {
            path,
            lag,
            least_m,
            stretch: reach(from, to, lag),
            legs: Vec::new(),
            evens: Vec::new(),
            blend: Vec::new(),
        }
    }

    /// The pace of `step`, and whether it is off. Nothing, if the truth does not reach it.
    pub fn judge(&mut self, step: &Step, earlier: &[Step]) -> Option<(Pace, bool)> {
        let before = earlier.last()?;
        let now = step.frame.game_time;
        let (_, true_velocity) = self.path.at(now - self.lag - step.frame.length / 2)?;
        let plain = compare(step, true_velocity, true_velocity.length());
        let is_plain = step.moves()
            && before.pace.error < PLAINLY_RIGHT
            && plain.error < PLAINLY_RIGHT
            && (plain.speed_mps * plain.share - before.pace.speed_mps * before.pace.share).abs()
                < PLAINLY_RIGHT * plain.speed_mps;
        let (pace, is_off) = match is_plain {
            true => (
                Pace {
                    is_steady: true,
                    ..plain
                },
                false,
            ),
            false => self.look_closer(step, before, last_speed_mps(earlier)),
        };
        Some((
            Pace {
                has_truth: true,
                ..pace
            },
            is_off,
        ))
    }

    /// Makes ready the legs between two instants, and says where they are. Steps come in order of time.
    fn prepare(&mut self, from: Micros, to: Micros) -> Range<usize> {
        if self.legs.is_empty() {
            self.legs = legs_with_bursts_cut(self.path, self.stretch);
        }
        let first = self.legs.partition_point(|it| it.end <= from);
        let end = first + self.legs[first..].partition_point(|it| it.start < to);
        self.evens.resize(self.evens.len().max(first), Vec3::ZERO);
        let even = |index| without_blip(&self.legs, index).unwrap_or(self.legs[index].velocity);
        self.evens.extend((self.evens.len()..end).map(even));
        first..end
    }

    fn look_closer(&mut self, step: &Step, before: &Step, last_mps: f32) -> (Pace, bool) {
        let now = step.frame.game_time;
        let (from, to) = reach(now - step.frame.length, now, self.lag);
        let near = self.prepare(from, to);
        let (legs, evens) = (&self.legs[near.clone()], &self.evens[near]);
        // Around a teleport any step may be right, unless it goes further than the truth did in all,
        // or the body has been left behind.
        let travel_m = || legs.iter().map(|it| it.length_m).sum::<f32>();
        if legs.iter().any(|it| it.is_cut) && step.moved.length() < 1.5 * travel_m() + self.least_m
        {
            let is_left = step.is_still() && self.should_move(step, 0.0, 0.0, from);
            let pace = Pace {
                error: f32::from(is_left),
                ..Pace::default()
            };
            return (pace, is_left);
        }
        // A body waits where it appears and where it ends.
        let has_end = self.path.start() > from || self.path.end() < now - self.lag + REACH_AHEAD;
        self.blend.clear();
        self.blend.extend(evens);
        self.blend.extend(has_end.then_some(Vec3::ZERO));
        let Some((mut pace, nearest)) = against(step, &self.blend) else {
            return Default::default();
        };
        // An eased body is still turning from a velocity that the truth had long before. So a step
        // like the last, which was on pace, is not off merely because the truth has moved on.
        let (was, is) = (before.velocity(), step.velocity());
        let carries_on = is.distance(was) < 0.5 * was.length()
            || step.moved.distance(before.moved) < 0.5 * before.moved.length();
        let was_on_pace = !before.is_off && before.pace.error < OFF_PACE / 2.0;
        if carries_on && was_on_pace && compare(before, nearest, pace.speed_mps).error > 0.4 {
            return (
                Pace {
                    error: 0.0,
                    errors: [0.0; 3],
                    ..pace
                },
                false,
            );
        }
        let limit = if pace.is_steady {
            OFF_PACE
        } else {
            OFF_PACE_IN_A_TURN
        };
        let mut is_off = pace.error > limit && pace.error_m > self.least_m;
        let slowest_mps = || {
            let course = nearest.normalize_or_zero();
            // In a stall it matters only whether the truth went on from there.
            let instant = now - self.lag;
            let is_next = |it: &Leg| it.end > instant && it.start < instant + REACH_AHEAD / 2;
            match step.frame.is_stalled && step.is_at_newest == Some(true) {
                true => (legs.iter().zip(evens))
                    .filter(|(leg, _)| is_next(leg))
                    .map(|(_, even)| even.length())
                    .reduce(f32::min),
                false => self.blend.iter().map(|it| it.dot(course)).reduce(f32::min),
            }
            .unwrap_or_default()
        };
        if step.is_still() && !is_off && self.should_move(step, last_mps, slowest_mps(), from) {
            (pace.error, is_off) = (1.0, true);
            pace.speed_mps = pace.speed_mps.max(last_mps);
        } else if pace.error > PLAINLY_RIGHT {
            self.blend.extend(legs.iter().map(|it| it.velocity));
            let raw = nearest_blend(&self.blend, step.velocity());
            pace.is_faithful = raw
                .is_some_and(|raw| compare(step, raw, pace.speed_mps).error_m < 0.3 * pace.error_m);
        }
        (pace, is_off)
    }

    /// Whether a body is wrong to stand dead still, though its truth is slow or has just stopped.
    fn should_move(&self, step: &Step, speed_mps: f32, slowest_mps: f32, oldest: Micros) -> bool {
        let halted = speed_mps * (step.frame.game_time - step.still_since).as_secs_f32()
            > 2.0 * self.least_m;
        let (_, newest_seen) = reach(step.still_since, step.still_since, self.lag);
        let is_far = |place: Vec3, instant| {
            place.distance(self.path.nearest_to(instant)) > LEFT_BEHIND_M.max(4.0 * self.least_m)
        };
        // A body that appears ahead of a long delay may already be where its truth then goes.
        let is_left = || {
            is_far(self.path.nearest_to(newest_seen), oldest)
                && is_far(step.position, step.frame.game_time - self.lag)
        };
        (halted && slowest_mps > 0.01 * speed_mps) || (oldest > newest_seen && is_left())
    }
}

/// How fast a body was going, or should have been if it was already held.
fn last_speed_mps(earlier: &[Step]) -> f32 {
    let Some(last) = earlier.last() else {
        return 0.0;
    };
    if last.holds() {
        return last.pace.speed_mps;
    }
    // The last step before a hold is often only part of one, and a rounded one may be none.
    let recent = earlier.iter().rev().enumerate();
    let recent = recent.take_while(|(count, it)| {
        *count < 2 || last.frame.at - it.frame.at < Micros::from_millis(30)
    });
    let speeds = recent.map(|(_, it)| it.velocity().length().min(it.pace.speed_mps));
    speeds.fold(0.0, f32::max)
}

/// Compares a step with the `nearest` right velocity, where a full step is at `speed_mps`.
fn compare(step: &Step, nearest: Vec3, speed_mps: f32) -> Pace {
    let [a, b, c] = step.frame.spans_s;
    let (least_s, most_s) = (a.min(b).min(c), a.max(b).max(c));
    let fitting_s = step.moved.dot(nearest) / nearest.length_squared().max(1e-12);
    let seconds = fitting_s.clamp(least_s, most_s);
    let error_m = step.moved.distance(nearest * seconds);
    let full_m = (speed_mps * seconds).max(1e-6);
    let along_m = match nearest.try_normalize() {
        Some(course) => step.moved.dot(course),
        None => step.moved.length(),
    };
    Pace {
        error: error_m / full_m,
        errors: step
            .frame
            .spans_s
            .map(|span_s| step.moved.distance(nearest * span_s) / (speed_mps * span_s).max(1e-6)),
        error_m,
        share: along_m / full_m,
        speed_mps,
        ..Pace::default()
    }
}

/// Compares a step with every blend of `velocities`, and gives the nearest too.
fn against(step: &Step, velocities: &[Vec3]) -> Option<(Pace, Vec3)> {
    let nearest = nearest_blend(velocities, step.velocity())?;
    let furthest_from = |centre: Vec3| {
        let squares = velocities.iter().map(|it| it.distance_squared(centre));
        squares.fold(0.0, f32::max).sqrt()
    };
    let mean = velocities.iter().sum::<Vec3>() / velocities.len() as f32;
    let (speed_mps, spread) = (furthest_from(Vec3::ZERO), furthest_from(mean));
    let pace = Pace {
        is_steady: spread < STEADY * speed_mps,
        ..compare(step, nearest, speed_mps)
    };
    Some((pace, nearest))
}

fn legs_with_bursts_cut(path: &TruePath, (from, to): (Micros, Micros)) -> Vec<Leg> {
    let speed_at = |time| path.at(time).map_or(0.0, |(_, velocity)| velocity.length());
    let cut = |leg: Leg| {
        let speed_mps = leg.velocity.length();
        let is_burst = speed_mps > LEAST_TELEPORT_MPS
            && [leg.start - LONGEST_TELEPORT, leg.end + LONGEST_TELEPORT]
                .into_iter()
                .all(|time| speed_mps > TELEPORT_TIMES * speed_at(time));
        Leg {
            is_cut: leg.is_cut || is_burst,
            ..leg
        }
    };
    let legs = path.legs(from - LONGEST_TELEPORT, to + LONGEST_TELEPORT);
    legs.map(cut).collect()
}

/// The usual velocity around a leg, if the body keeps to one line there at a fair pace.
fn without_blip(legs: &[Leg], index: usize) -> Option<Vec3> {
    let leg = legs[index];
    if leg.end - leg.start > BLIP {
        return None;
    }
    let earlier = legs[..index].iter().rev();
    let first = index - earlier.take_while(|it| it.end > leg.start - BLIP).count();
    let later = legs[index..].iter();
    let end = index + later.take_while(|it| it.start < leg.end + BLIP).count();
    let around = legs[first..end].iter().map(|it| it.velocity);
    let (mut fastest, mut top_square, mut widest_square) = (Vec3::ZERO, 0.0, 0.0);
    for velocity in around.clone() {
        if velocity.length_squared() >= top_square {
            (fastest, top_square) = (velocity, velocity.length_squared());
        }
        widest_square = velocity.distance_squared(leg.velocity).max(widest_square);
    }
    let top_mps = top_square.sqrt();
    if widest_square.sqrt() <= PLAINLY_RIGHT * top_mps {
        return None;
    }
    let course = around
        .clone()
        .map(|it| it * it.dot(fastest).signum())
        .sum::<Vec3>()
        .try_normalize()?;
    let is_in_line = |it: Vec3| it.dot(course).abs() >= 0.9 * it.length();
    if !around.clone().all(is_in_line) {
        return None;
    }
    let edges = legs[first..end]
        .array_windows()
        .map(|[a, b]| (b.velocity - a.velocity).dot(course));
    let edges = edges
        .filter(|change| change.abs() > 0.2 * top_mps)
        .map(f32::is_sign_positive);
    let zigzags = edges
        .clone()
        .zip(edges.skip(1))
        .filter(|(a, b)| a != b)
        .count();
    // A median ignores one blip, and keeps a real change of pace. Among many blips, only a mean is even.
    let along_mps = if zigzags < 2 {
        median(around.clone().map(|it| it.dot(course)))?
    } else {
        let span = legs[end - 1].end - legs[first].start;
        let weight = |it: &Leg| (span.0 / 2 - (it.start - leg.start).abs().0).max(0) as f32;
        let weighted = legs[first..end]
            .iter()
            .map(|it| weight(it) * it.velocity.dot(course));
        weighted.sum::<f32>() / legs[first..end].iter().map(weight).sum::<f32>()
    };
    (along_mps.abs() > 0.3 * top_mps).then(|| course * along_mps)
}

/// Judges `steps[index]` with no truth, against the body's own pace before and after it.
///
/// A real stop looks the same as a hold, so only a leap or a step back is off pace, unless the pace
/// is the same on both sides.
pub fn by_own_pace(steps: &[Step], index: usize, least_m: f32) -> (Pace, bool) {
    let step = &steps[index];
    let mean = |steps: &mut dyn Iterator<Item = &Step>, span: Micros| {
        let (mut moved, mut time) = (Vec3::ZERO, Micros::ZERO);
        for it in steps.take_while(|it| !it.is_cut) {
            (moved, time) = (moved + it.moved, time + it.frame.length);
            if time >= span {
                return Some(moved / time.as_secs_f32());
            }
        }
        None
    };
    let sides = |span| {
        let before = mean(&mut steps[..index].iter().rev(), span)?;
        Some([before, mean(&mut steps[index + 1..].iter(), span)?])
    };
    let [Some(long), Some(short)] = OWN_SPANS.map(sides) else {
        return Default::default();
    };
    let is_steady = long[0].distance(long[1]) < STEADY * long[0].length();
    let steady = against(step, &long).filter(|_| is_steady);
    let Some((mut pace, _)) = steady.or_else(|| against(step, [long, short].as_flattened())) else {
        return Default::default();
    };
    pace.is_steady = steady.is_some();
    let is_wrong_way = pace.share < 0.0 && long.iter().all(|it| it.dot(step.moved) < 0.0);
    let is_too_fast = step.velocity().length() > pace.speed_mps;
    let is_seen = pace.error > OFF_PACE && pace.error_m > least_m;
    (
        pace,
        is_seen && (pace.is_steady || is_too_fast || is_wrong_way),
    )
}
