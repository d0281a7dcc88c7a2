//! Notices a wall clock that is slow, by the poses: no game draws a body's turns long before its
//! owner takes them. A clock that is fast looks like lag, and cannot be told from it.

use glam::Vec3;
use laglab_netcore::time::Micros;

use super::clock::Clock;
use super::process::Process;
use super::same_run::{ENOUGH_SAMPLES, FEWEST_SAMPLES, PATH_BEFORE, owners, sampled_moves};
use crate::analysis::findings::FURTHEST_PREDICTION;
use crate::ingest::game_log::bodies::{LoggedPose, pose_of};

const MOST_SKEW: Micros = Micros::from_secs(10);
const STRIDE: Micros = Micros::from_millis(10);
/// The true delay is lost with the clock, so the picture is put at an ordinary one.
const ASSUMED_DELAY: Micros = Micros::from_millis(100);
/// A fit is close within this much travel, and clear if every likely lag misses by this many times more.
const CLOSE_FIT_S: f32 = 0.04;
const CLEARLY: f32 = 3.0;

/// A shown position, with its body's true path on the same clock.
struct Point {
    at: Micros,
    position: Vec3,
    path: Vec<(Micros, Vec3)>,
}

impl Point {
    fn new(owner: &Process, at: Micros, shown: &LoggedPose) -> Option<Self> {
        let at = owner.clock.own_time(at);
        let states = owner.log.states_in(at - PATH_BEFORE, at + MOST_SKEW);
        let path = states.filter_map(|it| Some((it.at, pose_of(&it.poses, &shown.body)?.position)));
        let path = Vec::from_iter(path);
        let position = shown.position;
        (path.len() > 1).then_some(Self { at, position, path })
    }

    /// How far it is from where the body truly was `lag` earlier, and the true speed there.
    fn miss(&self, lag: Micros) -> Option<(f32, f32)> {
        let time = self.at - lag;
        let next = self.path.partition_point(|(at, _)| *at <= time);
        let [(start, from), (end, to)] = *self.path.get(next.checked_sub(1)?..)?.first_chunk()?;
        let velocity = (to - from) / (end - start).as_secs_f32();
        let truth = from + velocity * (time - start).as_secs_f32();
        Some((truth.distance(self.position), velocity.length()))
    }
}

/// How much later `log` belongs than `clock` puts it, if its poses leave no doubt of that.
pub(super) fn find(all: &[Process], log: &Process, clock: &Clock) -> Option<Micros> {
    let points = sampled_moves(log).filter_map(|(at, pose)| {
        owners(all).find_map(|owner| Point::new(owner, clock.session_time(at), pose))
    });
    let points = Vec::from_iter(points.take(ENOUGH_SAMPLES));
    let miss_s = |lag: Micros| {
        let add =
            |(misses, speeds, count), (miss, speed)| (misses + miss, speeds + speed, count + 1);
        let misses = points.iter().filter_map(|it| it.miss(lag));
        let (misses_m, speeds_mps, count): (f32, f32, usize) = misses.fold((0.0, 0.0, 0), add);
        (count >= FEWEST_SAMPLES.max(points.len() / 2) && speeds_mps > 0.0)
            .then(|| (misses_m / speeds_mps, lag))
    };
    let best = |from: Micros, to: Micros| {
        let lags = (from.0 / STRIDE.0..to.0 / STRIDE.0).map(|count| STRIDE * count);
        lags.filter_map(miss_s).min_by(|a, b| a.0.total_cmp(&b.0))
    };
    let likely_s = best(-FURTHEST_PREDICTION, PATH_BEFORE).map_or(f32::MAX, |it| it.0);
    if likely_s < CLOSE_FIT_S {
        return None;
    }
    let (ahead_s, lag) = best(-MOST_SKEW, -FURTHEST_PREDICTION)?;
    (ahead_s < CLOSE_FIT_S && ahead_s * CLEARLY < likely_s).then_some(ASSUMED_DELAY - lag)
}
