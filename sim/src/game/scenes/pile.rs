//! Pile: balls and crates under gravity. Their many contacts defeat exact prediction.

use std::f32::consts::PI;

use glam::Vec2;

use super::Step;
use crate::game::{Body, Dice, Purpose, World};
use crate::record::{BodyId, BodyKind};

const AREA_PER_BODY_M2: f32 = 1.4;
/// One body is thrown this often, so that the pile never settles.
const TOSSES_PER_SECOND: u32 = 2;

pub(super) fn half_size(bodies: u32) -> Vec2 {
    Vec2::splat((bodies.max(16) as f32 * AREA_PER_BODY_M2).sqrt() / 2.0).ceil()
}

pub(super) fn first_body(id: BodyId, centre: Vec2, dice: Dice) -> Body {
    let kind = if id.0 % 3 == 2 {
        BodyKind::Crate
    } else {
        BodyKind::Ball
    };
    let position = centre + Vec2::X * dice.roll(Purpose::PlaceX, -0.1..0.1);
    Body {
        angle: dice.roll(Purpose::Heading, -PI..PI),
        ..Body::new(id, kind, position)
    }
}

pub(super) fn toss(body: &mut Body, dice: Dice) {
    body.velocity = Vec2::new(dice.roll(Purpose::Toss, -3.0..3.0), 10.0);
}

pub(super) fn step(world: &mut World, step: Step<'_>) {
    if world
        .tick
        .0
        .is_multiple_of((step.setup.rate.hz() / TOSSES_PER_SECOND).max(1))
    {
        // Each body draws for itself, so a client that lacks some bodies mostly picks the same one.
        let dice = |body: &Body| step.setup.luck.at(world.tick, body.id);
        let draw = |body: &Body| dice(body).roll(Purpose::Target, 0.0..1.0);
        if let Some(body) = world
            .bodies
            .iter_mut()
            .min_by(|a, b| draw(a).total_cmp(&draw(b)))
        {
            toss(body, dice(body));
        }
    }
    step.physics.step(&mut world.bodies, None, step.seconds);
}
