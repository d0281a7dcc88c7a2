//! Finds where the motion on one client's screen broke. It says nothing of why.
//!
//! Each body's poses are fitted to its true path to find its [`lag`], each step is then compared
//! with the [`pace`] that it should have had, and steps that are off pace make a [`Break`].

mod body;
mod breaks;
mod hull;
mod lag;
mod pace;
mod paths;
mod ripple;
mod rounding;
mod step;

use std::sync::Arc;

use laglab_netcore::time::Micros;

use self::body::ShownBody;
pub use self::breaks::{Break, Observer, Stretch};
pub(super) use self::paths::{TruePath, TruePaths};
pub use self::step::{Drawn, RenderClock, Step, share};
use crate::evidence::frame::{DisplayFrame, SnapshotArrival};

/// Steps are judged this many at a time, once this much more has been seen.
pub(super) const STRETCH: Micros = Micros::from_millis(500);
const KEPT_FRAMES: Micros = Micros::from_secs(2);

/// One client's recent pictures.
#[derive(Clone, Debug, Default)]
pub(super) struct Screen {
    frames: Vec<Arc<Drawn>>,
    /// In order of id.
    bodies: Vec<ShownBody>,
    judged_until: Option<Micros>,
}

impl Screen {
    pub fn receive(&mut self, snapshot: &SnapshotArrival) {
        for sample in &snapshot.samples {
            if let Ok(index) = self.bodies.binary_search_by_key(&sample.id, |it| it.id) {
                self.bodies[index].update(snapshot.tick, sample.position);
            }
        }
    }

    pub fn draw(&mut self, frame: Drawn, display: &DisplayFrame) {
        self.judged_until.get_or_insert(frame.at);
        let frame = Arc::new(frame);
        self.frames.push(frame.clone());
        let mut index = 0;
        for sprite in &display.picture.sprites {
            while self.bodies.get(index).is_some_and(|it| it.id < sprite.id) {
                index += 1;
            }
            let is_predicted = display.predicted_bodies.contains(&sprite.id);
            match self.bodies.get_mut(index).filter(|it| it.id == sprite.id) {
                Some(body) => body.push(sprite, &self.frames, is_predicted),
                None => self.bodies.insert(index, ShownBody::new(sprite, &frame)),
            }
        }
    }

    /// Whether enough time has passed since the next stretch to judge it.
    pub fn is_due(&self, now: Micros) -> bool {
        self.judged_until.is_some_and(|it| it + STRETCH * 2 <= now)
    }

    pub fn judge_next(&mut self, truth: &TruePaths, observer: &mut impl Observer) {
        let until = self.judged_until.unwrap_or_default() + STRETCH;
        let lag = self.longest_lag();
        for body in &mut self.bodies {
            body.judge(until, false, lag, &self.frames, truth, observer);
        }
        self.judged_until = Some(until);
        self.bodies
            .retain(|body| !body.is_gone(self.frames[self.frames.len() - 1].at.min(until)));
        let old = self
            .frames
            .partition_point(|it| it.at < until - KEPT_FRAMES);
        self.frames.drain(..old.min(self.frames.len() - 1));
    }

    fn longest_lag(&self) -> Option<Micros> {
        self.bodies.iter().filter_map(ShownBody::lag).max()
    }

    /// Judges all that is left.
    pub fn finish(mut self, truth: &TruePaths, observer: &mut impl Observer) {
        let until = self.frames.last().map_or(Micros::ZERO, |frame| frame.at);
        let lag = self.longest_lag();
        for body in &mut self.bodies {
            body.judge(until, true, lag, &self.frames, truth, observer);
        }
    }
}
