//! Swarm: balls that bounce off the walls and each other, mostly in free flight.

use std::f32::consts::TAU;
use std::ops::Range;

use glam::Vec2;

use super::Step;
use crate::game::{Body, Dice, Purpose, World, heading};
use crate::record::{BodyId, BodyKind};

/// The stage grows with the swarm, so that collisions are as common at any size.
const AREA_PER_BALL_M2: f32 = 5.0;
/// Collisions trade speed and lose a little, so the rules keep it within bounds.
const SPEED_MPS: Range<f32> = 2.0..6.0;

pub(super) fn half_size(bodies: u32) -> Vec2 {
    let unit_m = (bodies.max(8) as f32 * AREA_PER_BALL_M2 / 48.0).sqrt();
    (Vec2::new(4.0, 3.0) * unit_m).ceil()
}

pub(super) fn first_body(id: BodyId, position: Vec2, dice: Dice) -> Body {
    Body {
        velocity: heading(dice.roll(Purpose::Heading, 0.0..TAU))
            * dice.roll(Purpose::Speed, SPEED_MPS),
        spin: dice.roll(Purpose::Spin, -4.0..4.0),
        ..Body::new(id, BodyKind::Ball, position)
    }
}

pub(super) fn step(world: &mut World, step: Step<'_>) {
    // Wider than rounding can move a speed, so that a ball in free flight is left alone.
    const SLACK_MPS: f32 = 0.1;
    step.physics.step(&mut world.bodies, None, step.seconds);
    for ball in &mut world.bodies {
        let speed = ball.velocity.length();
        let lawful = speed.clamp(SPEED_MPS.start, SPEED_MPS.end);
        if (speed - lawful).abs() > SLACK_MPS {
            ball.velocity = ball.velocity.normalize_or(Vec2::X) * lawful;
        }
    }
}
