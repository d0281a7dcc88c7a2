//! Pile: balls and crates under gravity. Their many contacts defeat exact prediction.

use std::f32::consts::PI;

use glam::Vec2;

use crate::game::{Body, Dice, Purpose, Setup, World};
use crate::record::{BodyId, BodyKind};

const AREA_PER_BODY_M2: f32 = 1.4;
/// The server throws a body this often, so that the pile never settles.
const SECONDS_BETWEEN_TOSSES: u32 = 2;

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

/// The body that the server throws at this tick, if it is time.
pub(in crate::game) fn due_a_toss(world: &World, setup: &Setup) -> Option<BodyId> {
    let is_time = world
        .tick
        .next()
        .0
        .is_multiple_of(setup.rate.hz() * SECONDS_BETWEEN_TOSSES);
    let draw = || {
        setup
            .luck
            .at(world.tick, BodyId(0))
            .roll(Purpose::Target, 0.0..world.bodies.len() as f32)
    };
    is_time.then(|| BodyId(draw() as u16))
}
