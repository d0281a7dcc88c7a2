//! Follows one shown body, and finds where its motion broke.

use std::ops::Range;
use std::sync::Arc;

use glam::Vec3;
use laglab_netcore::time::{Micros, Tick};

use super::lag::{self, Fit};
use super::pace::{self, LEAST_SEEN_M, Pacer};
use super::paths::{TruePath, TruePaths};
use super::ripple;
use super::rounding::Rounding;
use super::step::{Drawn, Pace, Step};
use super::{Break, Observer, Stretch};
use crate::evidence::frame::{BodyId, BodyKind, Sprite};
use crate::median::median;

/// Steps that are off pace this close together are one break.
const ONE_BREAK: Micros = Micros::from_millis(120);
/// A longer break is looked at a piece at a time.
const LONGEST_BREAK: Micros = Micros::from_secs(1);
/// How much of the motion before a break helps to say what kind it is.
const CONTEXT: Micros = Micros::from_millis(1500);
/// A body that is missing from the picture this briefly, this often, is blinking.
const LONGEST_BLINK: Micros = Micros::from_millis(150);
const BLINKS_APART: Micros = Micros::from_millis(700);
const LEAST_BLINKS: u32 = 3;
/// Until a body's lag has been found.
const LIKELY_LAG: Micros = Micros::from_millis(120);
/// A body may be shown fading away for this long after its owner has removed it.
const OUTLIVED: Micros = Micros::from_secs(2);
/// The first fits search all of the truth that is kept.
const WIDE_SEARCHES: u8 = 3;

#[derive(Clone, Debug)]
pub struct ShownBody {
    pub id: BodyId,
    kind: BodyKind,
    teleports: u8,
    /// On the game's clock.
    appeared_at: Micros,
    /// While it rests, the frame in this is brought up to date only when it is needed.
    last: Step,
    last_number: usize,
    /// Recent steps. While both the body and its truth rest, there are none.
    steps: Vec<Step>,
    /// Steps up to this instant have been judged.
    judged_until: Micros,
    /// The first and last instants of a break that may not be over.
    open: Option<(Micros, Micros)>,
    lag: Option<Micros>,
    wide_searches: u8,
    /// The newest update's tick, its position and the one before.
    updates: Option<(Tick, [Vec3; 2])>,
    is_marked_predicted: bool,
    rounding: Rounding,
    /// When it last came back to the picture after a few frames' absence, and how often in a row.
    blinks: (Micros, u32),
}

impl ShownBody {
    pub fn new(sprite: &Sprite, frame: &Arc<Drawn>) -> Self {
        Self {
            id: sprite.id,
            kind: sprite.kind,
            teleports: sprite.teleports,
            appeared_at: frame.game_time,
            last: Step {
                is_cut: true,
                ..Step::still(frame, sprite.position, frame.game_time)
            },
            last_number: frame.number,
            steps: Vec::new(),
            judged_until: frame.at,
            open: None,
            lag: None,
            wide_searches: 0,
            updates: None,
            is_marked_predicted: false,
            rounding: Rounding::default(),
            blinks: Default::default(),
        }
    }

    pub fn update(&mut self, tick: Tick, position: Vec3) {
        match self.updates {
            Some((newest, _)) if newest >= tick => {}
            Some((_, [before, _])) => self.updates = Some((tick, [position, before])),
            None => self.updates = Some((tick, [position; 2])),
        }
    }

    /// Takes its pose in the last of `frames`.
    pub fn push(&mut self, sprite: &Sprite, frames: &[Arc<Drawn>], is_marked_predicted: bool) {
        let frame = &frames[frames.len() - 1];
        let is_back = frame.number != self.last_number + 1;
        let is_cut = sprite.teleports != self.teleports || is_back;
        // Blending a position with itself can change its last bits, which is no move.
        let last_bits_m = (4.0 * f32::EPSILON * self.last.position.abs().max_element()).min(1e-4);
        let position = match sprite.position.abs_diff_eq(self.last.position, last_bits_m) {
            true => self.last.position,
            false => sprite.position,
        };
        if self.steps.is_empty() {
            if position == self.last.position && !is_cut {
                self.last_number = frame.number;
                return;
            }
            self.catch_up(frames);
            self.wake(frames);
        }
        self.last_number = frame.number;
        let moved = if is_cut {
            Vec3::ZERO
        } else {
            position - self.last.position
        };
        self.rounding.see(position, moved);
        if is_back && frame.at - self.last.frame.at < LONGEST_BLINK && frame.counts {
            let (last_at, count) = self.blinks;
            self.blinks = (
                frame.at,
                if frame.at - last_at < BLINKS_APART {
                    count + 1
                } else {
                    1
                },
            );
        }
        let is_blinking = is_back && self.blinks.0 == frame.at && self.blinks.1 >= LEAST_BLINKS;
        let rounding_m = self.rounding.unit_m();
        self.is_marked_predicted = is_marked_predicted;
        self.teleports = sprite.teleports;
        self.last = Step {
            frame: frame.clone(),
            position,
            moved,
            is_cut,
            is_blinking,
            is_off: is_blinking,
            pace: Pace {
                error: f32::from(is_blinking),
                ..Pace::default()
            },
            still_since: match moved == Vec3::ZERO && !is_cut {
                true => self.last.still_since,
                false => frame.game_time,
            },
            is_at_newest: self.updates.map(|(_, [newest, before])| {
                let is_at = |it: Vec3| {
                    position.distance(it)
                        <= 0.06 * newest.distance(before) + 1e-3 + 0.75 * rounding_m
                };
                // Some games draw an update a frame after they read it.
                is_at(newest) || (frame.has_update == Some(true) && is_at(before))
            }),
            to_newest_m: self
                .updates
                .map_or(0.0, |(_, [newest, _])| position.distance(newest)),
        };
        self.steps.push(self.last.clone());
    }

    fn catch_up(&mut self, frames: &[Arc<Drawn>]) {
        if let Some(index) = self.last_number.checked_sub(frames[0].number) {
            self.last.frame = frames[index].clone();
        }
    }

    /// Writes out the steps of a rest.
    fn wake(&mut self, frames: &[Arc<Drawn>]) {
        let from = self.judged_until - pace::REACH_BACK;
        let rested = |frame: &&Arc<Drawn>| {
            frame.at > from
                && frame.game_time >= self.last.still_since
                && frame.number <= self.last.frame.number
        };
        let step = |frame| Step::still(frame, self.last.position, self.last.still_since);
        self.steps.extend(frames.iter().filter(rested).map(step));
    }

    fn least_seen_m(&self) -> f32 {
        // A game that gave no unit may be in pixels, where 5 mm is nothing.
        let beside_top_speed_m = self.rounding.top_speed_mps / 2000.0;
        LEAST_SEEN_M
            .max(self.rounding.error_m())
            .max(beside_top_speed_m)
    }

    pub fn lag(&self) -> Option<Micros> {
        self.lag
    }

    /// Whether it has left the picture, and all of its steps have been dealt with.
    pub fn is_gone(&self, now: Micros) -> bool {
        self.last.frame.at + LONGEST_BREAK < now && self.open.is_none()
    }

    /// Judges its steps up to `until`. If that is `is_last`, no break is left open. Until it
    /// has moved, it is taken to lag as the others do.
    pub fn judge(
        &mut self,
        until: Micros,
        is_last: bool,
        others_lag: Option<Micros>,
        frames: &[Arc<Drawn>],
        truth: &TruePaths,
        observer: &mut impl Observer,
    ) {
        // It may have appeared since.
        let until = until.max(self.judged_until);
        self.catch_up(frames);
        let path = truth.of(self.id);
        let frame = *self.last.frame;
        let lag = (self.lag)
            .or(frame.predicted_lag.filter(|_| self.is_marked_predicted))
            .or(frame.clock.filter(|_| !frame.is_stalled).map(|it| it.lag))
            .or(frame.update_age.map(|age| age + LIKELY_LAG / 2))
            .or(others_lag)
            .unwrap_or(LIKELY_LAG);
        let behind = frame.at - frame.game_time;
        let (from, to) = pace::reach(self.judged_until - behind, until - behind, lag);
        let truth_rests = path.is_none_or(|path| path.rests(from, to));
        if self.steps.is_empty() && !truth_rests {
            self.wake(frames);
        }
        let index = |time| self.steps.partition_point(|step| step.frame.at <= time);
        let fresh = index(self.judged_until)..index(until);
        let fit = path.and_then(|path| self.fit(path, &fresh, lag, truth_rests.then_some(to)));
        let lag = self.lag.unwrap_or(lag);
        self.judge_steps(fresh.clone(), path, lag, truth);
        ripple::mark(&mut self.steps, fresh.clone(), self.rounding.error_m());
        let is_predicted = self.is_predicted();
        observer.see_stretch(&Stretch {
            body: self.id,
            kind: self.kind,
            start: self.judged_until,
            end: until.min(frame.at),
            steps: &self.steps[fresh.clone()],
            fit,
            has_truth: path.is_some(),
            is_predicted,
            least_seen_m: self.least_seen_m(),
            grid_m: self.rounding.unit_m(),
            has_outlived_truth: path.is_some_and(|path| {
                truth.ended_at.is_none() && path.end() + lag + OUTLIVED < frame.game_time.min(until)
            }),
        });
        let is_over = is_last || frame.at < until;
        self.open = self.find_breaks(fresh, is_over, |context, own| {
            observer.see_break(&Break {
                body: self.id,
                kind: self.kind,
                context,
                own,
                path,
                lag,
                is_predicted,
                rounding_m: self.rounding.error_m(),
                truth_ended_at: truth.ended_at,
                appeared_at: self.appeared_at,
            });
        });
        self.judged_until = until;
        self.forget(truth_rests);
    }

    /// `rests_at` is an instant at which the truth rests, if it does throughout.
    fn fit(
        &mut self,
        path: &TruePath,
        fresh: &Range<usize>,
        lag: Micros,
        rests_at: Option<Micros>,
    ) -> Option<Fit> {
        let steps = &self.steps[fresh.clone()];
        if !steps.iter().any(Step::moves) {
            let has_settled = self.last.still_since < self.judged_until;
            let (position, _) = path.at(rests_at.filter(|_| has_settled)?)?;
            let miss_m = position.distance(self.last.position);
            return Some(Fit {
                lag: None,
                miss_m,
                unexplained_m: miss_m,
                speed_mps: 0.0,
            });
        }
        let is_wide = self.lag.is_none() && self.wide_searches < WIDE_SEARCHES;
        self.wide_searches += u8::from(is_wide);
        let reach = if is_wide {
            path.end() - path.start()
        } else {
            Micros::ZERO
        };
        let fit = lag::fit(path, steps, lag, reach)?;
        self.lag = fit.lag.or(self.lag);
        Some(fit)
    }

    fn judge_steps(
        &mut self,
        fresh: Range<usize>,
        path: Option<&TruePath>,
        lag: Micros,
        truth: &TruePaths,
    ) {
        let steps = &self.steps[fresh.clone()];
        let Some((first, last)) = steps.first().zip(steps.last()) else {
            return;
        };
        let (from, to) = (
            first.frame.game_time - first.frame.length,
            last.frame.game_time,
        );
        self.rounding.see_pace(steps);
        let least_m = self.least_seen_m();
        let mut pacer = path.map(|path| Pacer::new(path, lag, least_m, from, to));
        for index in fresh {
            let step = &self.steps[index];
            if index == 0 || step.is_cut || step.frame.is_long {
                continue;
            }
            let outlives_server = path.filter(|path| Some(path.end()) == truth.ended_at);
            let instant = step.frame.game_time - lag;
            let (pace, is_off) = match pacer
                .as_mut()
                .and_then(|it| it.judge(step, &self.steps[..index]))
            {
                // The recording ends before the truth shows what came next.
                _ if path.is_some()
                    && truth.ended_at.is_none()
                    && Some(instant + pace::REACH_AHEAD / 2) > truth.newest() =>
                {
                    continue;
                }
                _ if step.is_still()
                    && let Some((path, (from, until))) = path.zip(truth.last_absence)
                    && (from..until).contains(&instant) =>
                {
                    held_at_end(path, from)
                }
                Some(judged) => judged,
                None if step.is_still()
                    && let Some(path) = outlives_server =>
                {
                    held_at_end(path, path.end())
                }
                None => pace::by_own_pace(&self.steps, index, least_m),
            };
            (self.steps[index].pace, self.steps[index].is_off) = (pace, is_off);
        }
    }

    /// Whether it is drawn from the client's own simulation, and not from updates.
    fn is_predicted(&self) -> bool {
        let frame = *self.last.frame;
        self.is_marked_predicted
            || match (self.lag, frame.predicted_lag, frame.clock) {
                (Some(lag), Some(ahead), Some(clock)) => lag < (ahead + clock.lag) / 2,
                (_, Some(_), None) => true,
                _ => false,
            }
    }

    /// Shows `see` each break that has ended, and gives the one that is still open.
    fn find_breaks(
        &self,
        fresh: Range<usize>,
        is_over: bool,
        mut see: impl FnMut(&[Step], Range<usize>),
    ) -> Option<(Micros, Micros)> {
        let judged = &self.steps[..fresh.end];
        let mut close = |(first, last): (Micros, Micros)| {
            let context = &judged[judged.partition_point(|it| it.frame.at < first - CONTEXT)..];
            let index = |time| context.partition_point(|it| it.frame.at < time);
            see(context, index(first)..index(last) + 1);
        };
        let mut open = self.open;
        for step in &self.steps[fresh] {
            let at = step.frame.at;
            let is_done = |(first, last): &mut (Micros, Micros)| {
                step.start() - *last > ONE_BREAK || at - *first > LONGEST_BREAK
            };
            open.take_if(is_done).map(&mut close);
            if step.is_off && step.frame.counts {
                open = Some((open.map_or(at, |(first, _)| first), at));
            }
        }
        open.take_if(|_| is_over).map(close);
        open
    }

    fn forget(&mut self, truth_rests: bool) {
        let oldest = self.open.map_or(self.judged_until, |(first, _)| first) - CONTEXT;
        let old = self.steps.partition_point(|step| step.frame.at < oldest);
        self.steps.drain(..old);
        if truth_rests && self.steps.iter().all(|it| it.is_still() && !it.is_off) {
            self.steps = Vec::new();
        }
    }
}

/// A still step after the server's side has ended is a hold, if the body was moving then.
fn held_at_end(path: &TruePath, end: Micros) -> (Pace, bool) {
    let last = path.legs(end - pace::REACH_AHEAD, end);
    let speed_mps = median(last.map(|leg| leg.velocity.length())).unwrap_or_default();
    let pace = Pace {
        error: 1.0,
        speed_mps,
        has_truth: true,
        ..Pace::default()
    };
    (pace, speed_mps > 0.0)
}
