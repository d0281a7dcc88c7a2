//! What is handed on from the picture: each break in a body's motion, and each stretch of it.

use std::ops::Range;

use glam::Vec3;
use laglab_netcore::time::Micros;

use super::lag::Fit;
use super::pace::reach;
use super::paths::TruePath;
use super::step::{Drawn, Step, share};
use crate::evidence::frame::{BodyId, BodyKind};
use crate::median::median;

/// Takes what the picture shows.
pub trait Observer {
    fn see_break(&mut self, it: &Break);
    fn see_stretch(&mut self, it: &Stretch);
}

/// About half a second of one body, whether or not anything was wrong in it.
pub struct Stretch<'a> {
    pub body: BodyId,
    pub kind: BodyKind,
    pub start: Micros,
    pub end: Micros,
    /// Empty while it rests.
    pub steps: &'a [Step],
    pub fit: Option<Fit>,
    pub has_truth: bool,
    pub is_predicted: bool,
    pub least_seen_m: f32,
    /// The spacing of the grid that its positions are rounded to, or zero.
    pub grid_m: f32,
    /// It is still shown, long after its true states ended.
    pub has_outlived_truth: bool,
}

impl Stretch<'_> {
    /// How far the body is behind the game's render clock, and how far that is behind the present.
    /// Nothing, unless it moves by that clock and the client had all that it needed.
    pub fn behind_clock(&self) -> Option<(Micros, Micros)> {
        let lag = self.fit?.lag.filter(|_| !self.is_predicted)?;
        if share(self.steps, |step| step.frame.is_stalled || step.is_off) > 0.1 {
            return None;
        }
        let moving = self.steps.iter().filter(|step| step.moves()).step_by(4);
        let clock_lag = median(moving.filter_map(|step| Some(step.frame.clock?.lag)))?;
        Some((lag - clock_lag, clock_lag))
    }
}

/// Up to a second in which one body was off its pace.
pub struct Break<'a> {
    pub body: BodyId,
    pub kind: BodyKind,
    /// Its steps, with some before and after.
    pub context: &'a [Step],
    /// Where in `context` the break is. Its first and last steps are off pace.
    pub own: Range<usize>,
    pub path: Option<&'a TruePath>,
    pub lag: Micros,
    pub is_predicted: bool,
    /// The largest error in a step that the rounding of positions can make.
    pub rounding_m: f32,
    pub truth_ended_at: Option<Micros>,
    pub appeared_at: Micros,
}

impl Break<'_> {
    pub fn steps(&self) -> &[Step] {
        &self.context[self.own.clone()]
    }

    pub fn off_pace(&self) -> impl Iterator<Item = &Step> + Clone {
        self.steps().iter().filter(|step| step.is_off)
    }

    pub fn first(&self) -> &Step {
        &self.context[self.own.start]
    }

    pub fn last(&self) -> &Step {
        &self.context[self.own.end - 1]
    }

    /// The step that is furthest off.
    pub fn worst(&self) -> &Step {
        let by_error = |a: &&Step, b: &&Step| a.pace.error_m.total_cmp(&b.pace.error_m);
        self.off_pace().max_by(by_error).unwrap_or(self.first())
    }

    /// The steps around it in which the body moved.
    pub fn moves(&self) -> impl Iterator<Item = &Step> + Clone {
        self.context.iter().filter(|step| step.moves())
    }

    /// Each run of still steps around it that lies between two moves.
    pub fn pauses(&self) -> impl Iterator<Item = &[Step]> + Clone {
        let first = self.context.iter().position(Step::moves).unwrap_or(0);
        let last = self.context.iter().rposition(Step::moves).unwrap_or(0);
        let runs = self.context[first..last].chunk_by(|a, b| a.is_still() == b.is_still());
        runs.filter(|run| run[0].is_still())
    }

    /// How long the body had stood still by the end of `pause`.
    pub fn hold_of(&self, pause: &[Step]) -> Micros {
        pause
            .last()
            .map_or(Micros::ZERO, |it| it.frame.game_time - it.still_since)
    }

    /// Whether the body moves only in single frames, with still ones between.
    pub fn only_jumps(&self) -> bool {
        let moves = self
            .context
            .array_windows()
            .filter(|[step, _]| step.moves());
        self.is_beyond_rounding()
            && moves.clone().count() >= 2
            && share(moves.map(|[_, next]| next), Step::is_still) >= 0.6
    }

    /// A slow body whose positions are rounded holds and jumps by that alone.
    fn is_beyond_rounding(&self) -> bool {
        self.usual_move_m() > self.rounding_m
    }

    pub fn usual_move_m(&self) -> f32 {
        median(self.moves().map(|step| step.moved.length())).unwrap_or_default()
    }

    /// Whether the game's render clock is known, and was itself off its pace.
    pub fn has_uneven_clock(&self) -> bool {
        self.off_pace().any(|step| {
            let Drawn { clock, length, .. } = *step.frame;
            clock.is_some_and(|clock| (clock.moved - length).abs() * 5 > length * 2)
        })
    }

    /// The longest that the body had stood still at any of its own steps, or just before them.
    pub fn longest_hold(&self) -> Micros {
        let steps = &self.context[self.own.start.saturating_sub(1)..self.own.end];
        let held = steps.iter().map(|it| it.frame.game_time - it.still_since);
        held.max().unwrap_or_default()
    }

    /// Whether the body only sets off from where it appeared, having waited no longer than its buffer takes to fill.
    pub fn awaits_its_buffer(&self) -> bool {
        const SETTING_OFF_FRAMES: usize = 3;
        let steps = &self.context[self.own.start.saturating_sub(1)..self.own.end];
        let waited = steps.partition_point(|step| step.still_since == self.appeared_at);
        let Drawn { clock, length, .. } = *self.first().frame;
        waited > 0
            && steps.len() - waited <= SETTING_OFF_FRAMES
            && clock.is_some_and(|clock| self.longest_hold() <= clock.lag + length)
    }

    /// How many separate times around it the body went off pace, or from too slow to too fast.
    pub fn recurrences(&self) -> usize {
        self.recurrences_of(|_| true)
    }

    /// The same, of those that begin with a step that passes `test`.
    pub fn recurrences_of(&self, test: impl Fn(&Step) -> bool) -> usize {
        let begins = |[a, b]: &&[Step; 2]| b.is_off && (!a.is_off || (b.leaps() && !a.leaps()));
        let begun = self.context.array_windows().filter(begins);
        begun.filter(|[_, step]| test(step)).count()
    }

    /// How often the body moves while it is on its way. Rests are left out.
    pub fn moves_hz(&self) -> f32 {
        let gaps = self.moves().zip(self.moves().skip(1));
        let gaps = gaps.map(|(a, b)| (b.frame.at - a.frame.at).as_secs_f32());
        let longest = 3.0 * median(gaps.clone()).unwrap_or_default();
        let add = |(count, time), gap| (count + 1.0, time + gap);
        let (count, time) = gaps.filter(|gap| *gap <= longest).fold((0.0, 0.0), add);
        match count > 0.0 {
            true => count / time,
            false => 1.0 / (self.longest_hold() + self.first().frame.length).as_secs_f32(),
        }
    }

    pub fn screen_hz(&self) -> f32 {
        let (first, last) = (&self.context[0], &self.context[self.context.len() - 1]);
        (self.context.len() - 1) as f32 / (last.frame.at - first.frame.at).as_secs_f32().max(1e-6)
    }

    pub fn has_truth(&self) -> bool {
        self.first().pace.has_truth
    }

    pub fn knows_arrivals(&self) -> bool {
        self.first().frame.has_update.is_some()
    }

    /// Whether a pose is one of its owner's states, and no blend of two.
    pub fn is_a_state(&self, step: &Step) -> bool {
        let (from, to) = reach(step.still_since, step.still_since, self.lag);
        self.path
            .is_some_and(|path| path.has_state(step.position, from, to, self.rounding_m))
    }

    /// Whether the body was held for want of anything newer. Nothing, if the evidence cannot tell.
    pub fn ran_dry(&self) -> Option<bool> {
        self.ran_dry_in(&self.context[self.own.start.saturating_sub(1)..self.own.end])
    }

    /// The same, of any of the steps around it.
    pub fn ran_dry_in(&self, steps: &[Step]) -> Option<bool> {
        let held = || steps.iter().filter(|step| step.is_still());
        let first = held().next()?;
        if first.is_at_newest.is_some()
            || first.frame.is_stalled
            || (self.knows_arrivals() && first.frame.clock.is_some())
        {
            return Some(share(held(), Step::is_dry) >= 0.5);
        }
        // A client that runs dry stops on a state. That says nothing if all of its poses are states.
        let blends = self.has_truth() && share(self.moves(), |it| self.is_a_state(it)) < 0.7;
        blends.then(|| share(held(), |it| self.is_a_state(it)) >= 0.7)
    }

    /// Whether the body is drawn at an instant of which the client can have had no word yet.
    pub fn is_guessed(&self) -> bool {
        let age = self
            .first()
            .frame
            .update_age
            .unwrap_or(Micros::from_millis(20));
        self.is_predicted || (self.has_truth() && self.lag < age)
    }

    /// The body's velocity just before and after.
    pub fn velocity_beside(&self) -> Vec3 {
        let outside = [self.own.start.wrapping_sub(1), self.own.end];
        let beside = outside.iter().filter_map(|index| self.context.get(*index));
        beside.clone().map(Step::velocity).sum::<Vec3>() / beside.count().max(1) as f32
    }

    /// Whether it ends where its pace would have taken it, as after a flash and not after a jump.
    pub fn returns(&self) -> bool {
        let (steps, pace) = (self.steps(), self.velocity_beside());
        let errors = steps
            .iter()
            .map(|it| it.moved - pace * it.frame.length.as_secs_f32());
        let largest_m = errors.clone().map(Vec3::length).fold(0.0, f32::max);
        steps.len() > 1 && errors.sum::<Vec3>().length() < 0.5 * largest_m
    }
}
