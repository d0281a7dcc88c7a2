//! What is drawn over a picture to explain it: the truth, trails, shots and a correction's replay.

use egui::{Align2, Color32, Pos2, Shape, Stroke, StrokeKind, vec2};
use glam::Vec2;
use laglab_sim::record::{BodyId, Correction, Picture, Shot, Sprite};

use super::canvas::Canvas;
use crate::ui::context::CorrectionStep;

/// Two places nearer than this on screen are not labelled apart.
const APART: f32 = 16.0;

impl Canvas {
    /// Outlines where `other` has the bodies, and the blocks on which the two disagree.
    pub fn ghost(&self, shown: &Picture, other: &Picture, colour: Color32) {
        let stroke = if self.is_crowded() {
            Stroke::new(1.0, colour.gamma_multiply(0.4))
        } else {
            Stroke::new(1.5, colour)
        };
        let extra = shown.blocks.without(other.blocks).iter();
        for block in extra.chain(other.blocks.without(shown.blocks).iter()) {
            self.painter
                .rect_stroke(self.block(block), 2.0, stroke, StrokeKind::Inside);
        }
        for sprite in &other.sprites {
            self.outline(sprite, Color32::TRANSPARENT, stroke);
        }
    }

    /// Joins a body to its ghost, and says how far apart they are.
    pub fn tether(&self, shown: &Sprite, ghost: &Sprite, name: &str, colour: Color32) {
        let [from, to] = [shown, ghost].map(|sprite| self.camera.point(sprite.position));
        self.outline(ghost, Color32::TRANSPARENT, Stroke::new(1.5, colour));
        if from.distance(to) < APART {
            return;
        }
        self.dashes(&[from, to], Stroke::new(1.0, colour.gamma_multiply(0.6)));
        let text = format!("{name}, {:.1} m", shown.position.distance(ghost.position));
        self.tag_away_from(to, self.reach(ghost), from, text, colour);
    }

    /// Where a body has been, oldest first. With `beads`, a dot marks each frame, so that a body
    /// that moves in jumps leaves gaps.
    pub fn trail(&self, past: &[Sprite], colour: Color32, beads: bool) {
        for (index, pair) in past.windows(2).enumerate() {
            if pair[0].teleports != pair[1].teleports || pair[0].position == pair[1].position {
                continue;
            }
            let faded = colour.gamma_multiply(0.8 * (index + 1) as f32 / past.len() as f32);
            let ends = [pair[0], pair[1]].map(|sprite| self.camera.point(sprite.position));
            if beads {
                self.painter.circle_filled(ends[0], 1.7, faded);
            } else {
                self.painter.line_segment(ends, Stroke::new(1.5, faded));
            }
        }
    }

    /// Marks the body that the plots follow, where it could be mistaken for another.
    pub fn selection_ring(&self, picture: &Picture, body: BodyId) {
        if let Some(sprite) = picture.sprite(body).filter(|_| picture.sprites.len() > 1) {
            let ring = Stroke::new(1.0, self.theme.text_strong.gamma_multiply(0.7));
            let centre = self.camera.point(sprite.position);
            self.painter
                .circle_stroke(centre, self.reach(sprite) + 4.0, ring);
        }
    }

    /// Names the body that the viewer plays.
    pub fn avatar_tag(&self, sprite: &Sprite, name: &str) {
        let below = sprite.kind.shape().half_size().y * self.camera.scale + 3.0;
        let at = self.camera.point(sprite.position) + vec2(0.0, below);
        self.tag(at, Align2::CENTER_TOP, name, self.colour(sprite));
    }

    /// A hitscan ray, with its target as it was seen, as it was tested and as it really was.
    pub fn shot(&self, shot: &Shot, strength: f32, labelled: bool) {
        let shooter = self.theme.client(shot.shooter);
        let ray = [shot.origin, shot.end].map(|end| self.camera.point(end));
        let stroke = Stroke::new(1.5, shooter.gamma_multiply(strength));
        self.painter.line_segment(ray, stroke);
        let Some(target) = shot.target.filter(|_| labelled) else {
            return;
        };
        let radius = 0.5 * self.camera.scale;
        let (verdict, ink) = match (shot.counted, shot.hit_in_view) {
            (true, _) => ("tested: hit", self.theme.good),
            (false, true) => ("tested: missed", self.theme.bad),
            (false, false) => ("tested", self.theme.text_weak),
        };
        for (place, name, colour, grow, anchor) in [
            (target.seen, "seen", shooter, 3.0, Align2::CENTER_BOTTOM),
            (Some(target.rewound), verdict, ink, 0.0, Align2::CENTER_TOP),
            (
                Some(target.actual),
                "true",
                self.theme.server,
                0.0,
                Align2::LEFT_CENTER,
            ),
        ] {
            let Some(centre) = place.map(|place| self.camera.point(place)) else {
                continue;
            };
            let ring = Stroke::new(1.5, colour);
            self.painter.circle_stroke(centre, radius + grow, ring);
            self.tag(
                centre - anchor.to_sign() * (radius + 5.0),
                anchor,
                name,
                colour,
            );
        }
    }

    /// The path that the client had predicted, and as much of the replay as `step` has reached.
    pub fn replay(&self, correction: &Correction, step: CorrectionStep) {
        let path = |side: fn(&_) -> Vec2| -> Vec<Pos2> {
            let places = correction.replay.iter().map(side);
            places.map(|place| self.camera.point(place)).collect()
        };
        let (before, after) = (path(|step| step.before), path(|step| step.after));
        let Some(last) = after.len().checked_sub(1) else {
            return;
        };
        let (old, new) = (self.theme.text, self.theme.correction);
        let (reached, name) = match step {
            CorrectionStep::Receive => (0, "snapshot".to_owned()),
            CorrectionStep::Rewind => (0, "rewound".to_owned()),
            CorrectionStep::Replay(index) => {
                let index = index.min(last);
                (
                    index,
                    format!("tick {}", correction.tick.offset(index as i64)),
                )
            }
            CorrectionStep::Smooth => (last, format!("replayed, {:.2} m", correction.error_m)),
        };
        self.dashes(&before, Stroke::new(1.5, old));
        self.painter
            .line(after[..=reached].to_vec(), Stroke::new(2.0, new));
        for &bead in &after[..reached] {
            self.painter.circle_filled(bead, 1.8, new);
        }
        // Until it rewinds, the client is still at the far end of its prediction.
        let stale = before[if step == CorrectionStep::Receive {
            last
        } else {
            reached
        }];
        let head = after[reached];
        self.painter
            .circle_stroke(stale, 6.0, Stroke::new(1.5, old));
        self.painter.circle_stroke(head, 6.0, Stroke::new(2.0, new));
        let nudge = vec2(0.0, 0.01);
        self.tag_away_from(stale, 6.0, head - nudge, "predicted".to_owned(), old);
        self.tag_away_from(head, 6.0, stale + nudge, name, new);
    }

    fn dashes(&self, path: &[Pos2], stroke: Stroke) {
        self.painter
            .extend(Shape::dashed_line(path, stroke, 4.0, 4.0));
    }

    /// Labels `at` above or below, whichever is further from `other`.
    fn tag_away_from(&self, at: Pos2, reach: f32, other: Pos2, text: String, colour: Color32) {
        let anchor = if other.y < at.y {
            Align2::CENTER_TOP
        } else {
            Align2::CENTER_BOTTOM
        };
        self.tag(at - anchor.to_sign() * (reach + 4.0), anchor, text, colour);
    }
}
