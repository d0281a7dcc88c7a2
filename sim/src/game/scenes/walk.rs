//! Turn and arena: characters that change direction at once and pass through each other.

use glam::Vec2;

use super::{Step, slide};
use crate::game::World;
use crate::record::Control;

pub(in crate::game) const SPEED_MPS: f32 = 6.0;

pub(super) fn step(world: &mut World, step: &Step<'_>) {
    for body in &mut world.bodies {
        let direction = match body.control {
            Control::Stick { x, y } => Vec2::new(x.into(), y.into()) / f32::from(Control::FULL),
            Control::Seek { .. } => Vec2::ZERO,
        };
        slide(body, direction.clamp_length_max(1.0) * SPEED_MPS, step);
        if direction != Vec2::ZERO {
            body.angle = libm::atan2f(direction.y, direction.x);
        }
    }
}
