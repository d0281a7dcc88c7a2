//! Jump: one body that hops from wall to wall, so that every frame ought to differ from the last.

use glam::Vec2;

use super::{Step, room_for};
use crate::game::{Body, World};
use crate::record::{BodyId, BodyKind, Stage};

const GRAVITY_MPS2: f32 = 9.81;
const TAKE_OFF_MPS: f32 = 10.0;
const CROSSING_MPS: f32 = 3.0;

pub(super) fn first_body(stage: Stage) -> Body {
    let body = Body::new(BodyId(0), BodyKind::Jumper, Vec2::ZERO);
    let position = room_for(&body, stage).0 + Vec2::X;
    Body {
        position,
        velocity: Vec2::new(CROSSING_MPS, TAKE_OFF_MPS),
        spin: -3.0,
        ..body
    }
}

pub(super) fn step(world: &mut World, step: &Step<'_>) {
    for body in &mut world.bodies {
        let (low, high) = room_for(body, step.setup.stage);
        body.velocity.y -= GRAVITY_MPS2 * step.seconds;
        *body = body.coasted(step.seconds);
        if body.position.y <= low.y {
            body.velocity.y = TAKE_OFF_MPS;
        }
        if body.position.x <= low.x || body.position.x >= high.x {
            body.velocity.x = CROSSING_MPS.copysign(-body.position.x);
        }
        body.position = body.position.max(low).min(high);
    }
}
