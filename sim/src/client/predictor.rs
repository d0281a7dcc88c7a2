//! Prediction, for both `fast_forward` and `reconcile`: step ahead of the last snapshot, and when
//! the next one disagrees, rewind to it and replay.

use laglab_netcore::Precision;
use laglab_netcore::time::{Micros, Tick};

use super::inputs::InputLog;
use super::timeline::{OwnControl, Predicted, Timeline};
use crate::game::{Purpose, Setup, Simulator, World};
use crate::record::BodyId;

/// With no snapshot for this long, prediction stops where it is.
pub(super) const LONGEST_PREDICTION: Micros = Micros::from_secs(5);
/// A client further behind a snapshot than this starts again from it, without catching up first.
const LONGEST_CATCH_UP: Micros = Micros::from_millis(500);
/// Under `step_by_frame`, frames come early or late by up to this share of their length.
const FRAME_WOBBLE: f32 = 0.2;

/// What guides the steps, besides the last snapshot.
#[derive(Clone, Copy)]
pub(super) struct Guide {
    /// The client's own body, which its real inputs steer under `reconcile`.
    pub own_body: Option<BodyId>,
    /// Whether a replay uses those inputs again.
    pub replays_inputs: bool,
    /// The display rate, if the client makes the mistake of stepping by frame time.
    pub frame_hz: Option<f64>,
}

#[derive(Clone)]
pub(super) struct Predictor {
    simulator: Simulator,
    precision: Precision,
    pub timeline: Timeline,
}

/// What a snapshot did to the prediction.
pub(super) enum Verdict {
    /// It said what had been predicted.
    Confirmed,
    /// The timeline has been replaced. This is the old one, whole.
    Replayed(Timeline),
}

impl Predictor {
    pub fn new(setup: Setup, world: World, precision: Precision) -> Self {
        Self {
            simulator: Simulator::new(setup),
            precision,
            timeline: Timeline::new(world, precision),
        }
    }

    pub fn advance_to(&mut self, tick: Tick, guide: Guide, inputs: &InputLog) {
        self.run(tick, guide, inputs, true);
    }

    fn run(&mut self, tick: Tick, guide: Guide, inputs: &InputLog, with_inputs: bool) {
        let rate = self.simulator.setup.rate;
        let furthest =
            rate.tick_at(rate.time_of(self.timeline.base().world.tick) + LONGEST_PREDICTION);
        while self.timeline.head().world.tick < tick.min(furthest) {
            let mut world = self.timeline.head().world.clone();
            let next = world.tick.next();
            let mut own_control = OwnControl::Guessed;
            if let Some(id) = guide.own_body
                && let Some((body, control)) = world.body_mut(id).zip(inputs.at(next))
            {
                own_control = if with_inputs {
                    OwnControl::Played(id)
                } else {
                    OwnControl::Dropped(id)
                };
                body.control = if with_inputs { control } else { body.control };
            }
            let odd_step = guide
                .frame_hz
                .map(|hz| self.last_frame_by(next, hz) - self.last_frame_by(world.tick, hz));
            match odd_step {
                Some(length) => self.simulator.step_for(&mut world, length.as_secs_f32()),
                None => self.simulator.step(&mut world),
            }
            world.round(&self.precision);
            self.timeline.push(Predicted {
                world,
                own_control,
                precision: self.precision,
                odd_step,
            });
        }
    }

    /// The time of the last frame that is due by `tick`. Like real frames, each is a little off.
    fn last_frame_by(&self, tick: Tick, hz: f64) -> Micros {
        let Setup { rate, luck, .. } = self.simulator.setup;
        let frame = ((rate.time_of(tick) + Micros(1)).as_secs_f64() * hz).floor();
        let wobble = luck
            .at(Tick(frame as u32), BodyId(0))
            .roll(Purpose::FrameLength, -FRAME_WOBBLE..FRAME_WOBBLE);
        Micros::from_secs_f64((frame + f64::from(wobble)) / hz)
    }

    /// The prediction for a snapshot's tick, catching up to it if that is not too far.
    pub fn prediction_for(
        &mut self,
        tick: Tick,
        guide: Guide,
        inputs: &InputLog,
    ) -> Option<&World> {
        let rate = self.simulator.setup.rate;
        if rate.time_of(tick) - rate.time_of(self.timeline.head().world.tick) <= LONGEST_CATCH_UP {
            self.advance_to(tick, guide, inputs);
        }
        self.timeline.get(tick)
    }

    /// Makes `truth` the new base. The replay is skipped when it could change nothing.
    pub fn accept(
        &mut self,
        truth: World,
        precision: Precision,
        guide: Guide,
        inputs: &InputLog,
    ) -> Verdict {
        let keeps_inputs = guide.replays_inputs || guide.own_body.is_none();
        if keeps_inputs
            && precision == self.precision
            && self.timeline.get(truth.tick) == Some(&truth)
        {
            self.timeline.split_before(truth.tick).for_each(drop);
            return Verdict::Confirmed;
        }
        self.precision = precision;
        let old = std::mem::replace(&mut self.timeline, Timeline::new(truth, precision));
        self.run(old.head().world.tick, guide, inputs, guide.replays_inputs);
        Verdict::Replayed(old)
    }
}
