//! One body's move in one drawn frame.

use std::sync::Arc;

use glam::Vec3;
use laglab_netcore::time::Micros;

use crate::evidence::frame::BodyId;

/// What is known of a drawn frame, whichever body is looked at.
#[derive(Clone, Copy, Debug, Default)]
pub struct Drawn {
    /// Frames count from the client's first.
    pub number: usize,
    pub at: Micros,
    /// The same instant on the game's clock, which stops while a game waits for inputs.
    pub game_time: Micros,
    pub length: Micros,
    /// The times that the game may have moved things by: this frame's length, the last one's or
    /// the usual one. Engines differ.
    pub spans_s: [f32; 3],
    /// It is a hitch, which is a stutter of its own.
    pub is_long: bool,
    /// It is after the warm-up.
    pub counts: bool,
    /// Whether an update came since the frame before, if arrivals are known.
    pub has_update: Option<bool>,
    /// One came that was older than the newest.
    pub has_stale_update: bool,
    /// The body that was corrected, and how far, if no input or event accounts for it.
    pub correction: Option<(BodyId, f32)>,
    /// How old an update is when it comes, if nothing holds it up.
    pub update_age: Option<Micros>,
    /// The client had nothing as new as the instant that it wanted.
    pub is_stalled: bool,
    /// The game's own render clock, if it has one and it is known.
    pub clock: Option<RenderClock>,
    /// How far behind the present predicted bodies are drawn. It is usually negative.
    pub predicted_lag: Option<Micros>,
}

#[derive(Clone, Copy, Debug)]
pub struct RenderClock {
    /// How far it is behind the present.
    pub lag: Micros,
    /// How far it moved since the frame before.
    pub moved: Micros,
    /// How far the newest update is beyond it.
    pub in_hand: Option<Micros>,
}

/// How a step compares with the pace that its body should have had.
#[derive(Clone, Copy, Debug, Default)]
pub struct Pace {
    /// The distance from the nearest step that would have been right, as a share of a full step.
    pub error: f32,
    /// The same, if the game moves things by each of the frame's spans.
    pub errors: [f32; 3],
    /// The least error, in metres.
    pub error_m: f32,
    /// The step along the body's course, as a share of a full step. It is negative for a step back.
    pub share: f32,
    /// The speed of a full step.
    pub speed_mps: f32,
    /// The body should have had nearly one velocity all around this frame.
    pub is_steady: bool,
    /// The truth itself has such a step, as a blip in an otherwise even pace.
    pub is_faithful: bool,
    /// It was compared with the truth, and not with the body's own pace.
    pub has_truth: bool,
}

#[derive(Clone, Debug)]
pub struct Step {
    /// Shared, since seconds of steps are kept for every moving body.
    pub frame: Arc<Drawn>,
    pub position: Vec3,
    pub moved: Vec3,
    /// The body has just appeared or teleported, so it took no step.
    pub is_cut: bool,
    /// It is back after a few frames' absence, and not for the first time.
    pub is_blinking: bool,
    /// When it last moved.
    pub still_since: Micros,
    /// Whether it stands where its newest update put it, if updates' contents are known.
    pub is_at_newest: Option<bool>,
    pub to_newest_m: f32,
    pub pace: Pace,
    /// It is off its pace by enough to be seen.
    pub is_off: bool,
}

impl Step {
    /// One that stays at `position`.
    pub(super) fn still(frame: &Arc<Drawn>, position: Vec3, since: Micros) -> Self {
        Self {
            frame: frame.clone(),
            position,
            moved: Vec3::ZERO,
            is_cut: false,
            is_blinking: false,
            still_since: since,
            is_at_newest: None,
            to_newest_m: 0.0,
            pace: Pace::default(),
            is_off: false,
        }
    }

    /// Whether its client had nothing newer to show. Some stop a frame short of the newest update.
    pub fn is_dry(&self) -> bool {
        let frame_m = self.pace.speed_mps * self.frame.length.as_secs_f32();
        let is_near = self
            .is_at_newest
            .map(|it| it || self.to_newest_m < 1.3 * frame_m);
        // With no clock logged, a stall is itself read from the poses.
        let is_stalled = self.frame.is_stalled && (self.frame.clock.is_some() || is_near.is_none());
        is_stalled || is_near == Some(true)
    }

    pub fn is_still(&self) -> bool {
        self.moved == Vec3::ZERO && !self.is_cut
    }

    pub fn moves(&self) -> bool {
        self.moved != Vec3::ZERO
    }

    pub fn velocity(&self) -> Vec3 {
        self.moved / self.frame.length.as_secs_f32().max(1e-6)
    }

    pub fn start(&self) -> Micros {
        self.frame.at - self.frame.length
    }

    pub fn goes_back(&self) -> bool {
        self.is_off && self.pace.share < -0.1
    }

    pub fn leaps(&self) -> bool {
        self.is_off && self.pace.share > 1.0
    }

    pub fn holds(&self) -> bool {
        self.is_off && self.is_still()
    }
}

/// The share of `steps` that pass `test`, or zero if there are none.
pub fn share<'a>(steps: impl IntoIterator<Item = &'a Step>, test: impl Fn(&Step) -> bool) -> f32 {
    let (mut passed, mut all) = (0_u32, 0_u32);
    for step in steps {
        passed += u32::from(test(step));
        all += 1;
    }
    passed as f32 / all.max(1) as f32
}
