//! Paints a picture: the stage, its blocks and its bodies.

use std::cell::RefCell;
use std::f32::consts::TAU;

use egui::epaint::RectShape;
use egui::{Align2, Color32, FontId, Painter, Pos2, Rect, Stroke, StrokeKind, vec2};
use glam::Vec2;
use laglab_sim::record::{BlockId, BodyId, BodyKind, Picture, Shape, Sprite, Stage};

use super::camera::Camera;
use crate::theme::{self, SMALL, Theme};

/// A ball that is one of a few is drawn at least this large, to be seen from the back of a room.
const LONE_RADIUS: f32 = 5.0;
const CROWD_RADIUS: f32 = 1.5;
/// More bodies than this are a crowd, and are drawn plainly.
const CROWD: usize = 24;
const WIDEST_GLOW: f32 = 8.0;
const GRID_POINTS: f32 = 24.0;
const CLICK_REACH: f32 = 14.0;

/// One view's painter, with its camera and its colours.
pub(super) struct Canvas {
    pub painter: Painter,
    pub camera: Camera,
    pub theme: &'static Theme,
    crowded: bool,
    /// Where tags have been put, so that later ones keep clear.
    tagged: RefCell<Vec<Rect>>,
    /// Where bodies and ghosts are, so that tags cover them only as a last resort.
    outlined: RefCell<Vec<Rect>>,
}

impl Canvas {
    pub fn new(painter: Painter, camera: Camera, theme: &'static Theme, bodies: usize) -> Self {
        Self {
            painter,
            camera,
            theme,
            crowded: bodies > CROWD,
            tagged: RefCell::default(),
            outlined: RefCell::default(),
        }
    }

    pub fn is_crowded(&self) -> bool {
        self.crowded
    }

    pub fn stage(&self, stage: Stage) {
        let colours = &self.theme.stage;
        let floor = self.camera.rect(stage.min, stage.max);
        self.painter.rect_filled(floor, 3.0, colours.floor);
        let step_m = (GRID_POINTS / self.camera.scale).log2().ceil().exp2();
        let lines = |min: f32, max: f32| {
            let cells = (min / step_m).floor() as i32 + 1..(max / step_m).ceil() as i32;
            cells.map(|cell| self.camera.point(Vec2::splat(cell as f32 * step_m)))
        };
        let grid = Stroke::new(1.0, colours.grid);
        for line in lines(stage.min.x, stage.max.x) {
            self.painter.vline(line.x, floor.y_range(), grid);
        }
        for line in lines(stage.min.y, stage.max.y) {
            self.painter.hline(floor.x_range(), line.y, grid);
        }
        let wall = Stroke::new(1.5, colours.wall);
        self.painter
            .rect_stroke(floor, 3.0, wall, StrokeKind::Outside);
    }

    pub fn blocks(&self, picture: &Picture) {
        let [bottom, top] = self.theme.stage.blocks;
        for block in picture.blocks.iter() {
            let height = f32::from(block.row()) / f32::from(BlockId::PER_SIDE - 1);
            let colour = bottom.lerp_to_gamma(top, height);
            self.painter.rect_filled(self.block(block), 2.0, colour);
        }
    }

    /// Where a block is drawn, a little short of its neighbours.
    pub fn block(&self, block: BlockId) -> Rect {
        let (centre, half) = (block.position(), BlockId::HALF_SIZE);
        let rect = self.camera.rect(centre - half, centre + half);
        rect.shrink((rect.height() / 12.0).min(1.5))
    }

    pub fn bodies(&self, picture: &Picture) {
        for sprite in &picture.sprites {
            let (centre, reach) = (self.camera.point(sprite.position), self.reach(sprite));
            let colour = self.colour(sprite);
            let round = matches!(sprite.kind.shape(), Shape::Circle(_));
            if round && !self.crowded {
                let spread = reach.min(WIDEST_GLOW);
                let glow = Rect::from_center_size(centre, egui::Vec2::splat(reach * 2.0 + spread));
                let light = colour.gamma_multiply(self.theme.stage.glow);
                let glow = RectShape::filled(glow, glow.width() / 2.0, light);
                self.painter.add(glow.with_blur_width(spread * 2.0));
            }
            self.outline(sprite, colour, Stroke::NONE);
            if round && reach >= LONE_RADIUS {
                self.face(sprite, centre, reach);
            }
            if let Some(health) = sprite.health {
                self.health_bar(centre - vec2(0.0, reach + 6.0), health);
            }
        }
    }

    /// A client's character bears its number, and anything else a spot that shows its spin.
    fn face(&self, sprite: &Sprite, centre: Pos2, reach: f32) {
        let floor = self.theme.stage.floor;
        match (sprite.kind, sprite.owner) {
            (BodyKind::Player, Some(owner)) => {
                // Each size of a font takes room in the atlas, so sizes are whole and capped.
                let font = theme::bold((reach * 1.3).round().min(24.0));
                self.painter
                    .text(centre, Align2::CENTER_CENTER, owner.0, font, floor);
            }
            (BodyKind::Enemy, _) => _ = self.painter.circle_filled(centre, reach * 0.4, floor),
            _ => {
                let spot = centre + egui::Vec2::angled(-sprite.angle) * reach * 0.55;
                let ink = self.colour(sprite).lerp_to_gamma(floor, 0.6);
                self.painter.circle_filled(spot, reach * 0.2, ink);
            }
        }
    }

    /// Draws a body's shape at its pose.
    pub fn outline(&self, sprite: &Sprite, fill: Color32, stroke: Stroke) {
        let centre = self.camera.point(sprite.position);
        if !self.crowded {
            self.outlined.borrow_mut().push(self.bounds(sprite));
        }
        match sprite.kind.shape() {
            Shape::Circle(_) if sprite.kind == BodyKind::Enemy => {
                let spoke = |side: u8| egui::Vec2::angled(f32::from(side) * TAU / 6.0);
                let corners = (0..6).map(|side| centre + spoke(side) * self.reach(sprite) * 1.1);
                self.painter
                    .add(egui::Shape::convex_polygon(corners.collect(), fill, stroke))
            }
            Shape::Circle(_) => self
                .painter
                .circle(centre, self.reach(sprite), fill, stroke),
            Shape::Rectangle(half) => {
                let rect = self.bounds(sprite);
                let corner = if half.x > half.y {
                    rect.height() / 2.0
                } else {
                    1.0
                };
                let shape = RectShape::new(rect, corner, fill, stroke, StrokeKind::Middle);
                let shape = shape.with_round_to_pixels(false).with_angle(-sprite.angle);
                self.painter.add(shape)
            }
        };
    }

    /// How far a body is drawn from its centre, in points.
    pub fn reach(&self, sprite: &Sprite) -> f32 {
        let least = if self.crowded || sprite.kind == BodyKind::Bullet {
            CROWD_RADIUS
        } else {
            LONE_RADIUS
        };
        (sprite.kind.shape().half_size().max_element() * self.camera.scale).max(least)
    }

    /// The upright box in which a body is drawn, leaving its rotation out.
    pub fn bounds(&self, sprite: &Sprite) -> Rect {
        let half = match sprite.kind.shape() {
            Shape::Circle(_) => egui::Vec2::splat(self.reach(sprite)),
            Shape::Rectangle(half) => vec2(half.x, half.y) * self.camera.scale,
        };
        Rect::from_center_size(self.camera.point(sprite.position), half * 2.0)
    }

    pub fn colour(&self, sprite: &Sprite) -> Color32 {
        // Neighbours differ in shade, so that the eye can follow one across the views.
        let shade = (f32::from(sprite.id.0) * 0.618).fract();
        match (sprite.owner, sprite.kind) {
            (Some(owner), _) => self.theme.client(owner),
            (None, BodyKind::Enemy | BodyKind::Bullet) => self.theme.loss,
            (None, BodyKind::Paddle) => self.theme.stage.prop,
            (None, BodyKind::Crate) => {
                self.theme.stage.blocks[1].lerp_to_gamma(self.theme.stage.ball, shade * 0.35)
            }
            (None, _) if self.crowded => {
                let [first, last] = self.theme.stage.blocks;
                first
                    .lerp_to_gamma(last, shade * 0.8)
                    .lerp_to_gamma(self.theme.stage.ball, 0.25)
            }
            (None, _) => self.theme.stage.ball,
        }
    }

    /// The body that a click at `point` means.
    pub fn body_at(&self, picture: &Picture, point: Pos2) -> Option<BodyId> {
        let gap = |sprite: &Sprite| {
            self.camera.point(sprite.position).distance(point) - self.reach(sprite)
        };
        let near = picture.sprites.iter().filter(|s| gap(s) < CLICK_REACH);
        Some(near.min_by(|a, b| gap(a).total_cmp(&gap(b)))?.id)
    }

    /// A few words on a patch of the floor's colour, kept inside the view and clear of other tags.
    pub fn tag(&self, at: Pos2, anchor: Align2, text: impl Into<String>, colour: Color32) {
        let font = FontId::proportional(SMALL);
        let galley = self.painter.layout_no_wrap(text.into(), font, colour);
        let padding = vec2(4.0, 1.0);
        let patch = anchor.anchor_size(at, galley.size() + 2.0 * padding);
        let room = self.painter.clip_rect();
        if !room.expand(CLICK_REACH).contains(at) {
            return;
        }
        let onward = if anchor.y() == egui::Align::Max {
            -1.0
        } else {
            1.0
        };
        let places = [0.0, 1.0, -1.0, 2.0, -2.0].map(|lines| {
            let wanted = patch.min + vec2(0.0, onward * lines * (patch.height() + 1.0));
            Rect::from_min_size(
                wanted.min(room.max - patch.size()).max(room.min),
                patch.size(),
            )
        });
        let mut tagged = self.tagged.borrow_mut();
        let hides = |place: &Rect, others: &[Rect]| others.iter().any(|it| it.intersects(*place));
        let free = places.into_iter().filter(|place| !hides(place, &tagged));
        let Some(place) = free.min_by_key(|place| hides(place, &self.outlined.borrow())) else {
            return;
        };
        tagged.push(place);
        if place.distance_to_pos(at) > place.height() / 2.0 {
            let leader = Stroke::new(1.0, colour.gamma_multiply(0.6));
            self.painter.line_segment([at, place.clamp(at)], leader);
        }
        let backing = self.theme.stage.floor.gamma_multiply(0.8);
        self.painter.rect_filled(place, 3.0, backing);
        self.painter.galley(place.min + padding, galley, colour);
    }

    fn health_bar(&self, centre: Pos2, health: u8) {
        let bar = Rect::from_center_size(centre, vec2(self.camera.scale.clamp(20.0, 44.0), 3.5));
        let colour = if health > 30 {
            self.theme.good
        } else {
            self.theme.bad
        };
        let left = bar.with_max_x(bar.left() + bar.width() * f32::from(health) / 100.0);
        self.painter.rect_filled(bar, 1.5, self.theme.stage.wall);
        self.painter.rect_filled(left, 1.5, colour);
    }
}
