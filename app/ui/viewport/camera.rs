//! Maps a stage's metres, with y up, to a view's points, with y down.

use egui::{Pos2, Rect, vec2};
use glam::Vec2;
use laglab_sim::record::Stage;

#[derive(Clone, Copy, Debug)]
pub(super) struct Camera {
    screen_centre: Pos2,
    world_centre: Vec2,
    /// Points to a metre.
    pub scale: f32,
}

impl Camera {
    /// Fits `stage` into `rect`, then magnifies by `zoom` as near to `interest` as the walls allow.
    pub fn new(stage: Stage, rect: Rect, zoom: f32, interest: Option<Vec2>) -> Self {
        let scale = fitting_scale(stage, rect.size()) * zoom;
        let middle = (stage.min + stage.max) / 2.0;
        let seen = Vec2::new(rect.width(), rect.height()) / scale;
        let slack = ((stage.max - stage.min - seen) / 2.0).max(Vec2::ZERO);
        let wanted = interest.unwrap_or(middle) - middle;
        Self {
            screen_centre: rect.center(),
            world_centre: middle + wanted.min(slack).max(-slack),
            scale,
        }
    }

    pub fn point(self, world: Vec2) -> Pos2 {
        let offset = (world - self.world_centre) * self.scale;
        self.screen_centre + vec2(offset.x, -offset.y)
    }

    pub fn world(self, point: Pos2) -> Vec2 {
        let offset = (point - self.screen_centre) / self.scale;
        self.world_centre + Vec2::new(offset.x, -offset.y)
    }

    pub fn rect(self, min: Vec2, max: Vec2) -> Rect {
        Rect::from_two_pos(self.point(min), self.point(max))
    }
}

/// The largest scale at which all of `stage` fits in `room`.
pub(super) fn fitting_scale(stage: Stage, room: egui::Vec2) -> f32 {
    let size = (stage.max - stage.min).max(Vec2::splat(0.01));
    (room.x / size.x).min(room.y / size.y).max(1e-6)
}
