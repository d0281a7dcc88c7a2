//! Hiding a corrected prediction: snap, lerp and derivative.
//!
//! Each method adds an offset to the predicted pose, and lets it fade with time. None touches the
//! simulation, so all three are worked out in every run and can be drawn together.

use std::collections::BTreeMap;

use glam::{Vec3, Vec3Swizzles};
use laglab_netcore::time::Micros;

use crate::choices::CorrectionMethod;
use crate::game::{Body, short_way};
use crate::record::{BodyId, CorrectionOffsets};

/// The offset that `method` adds, for an error `e` with rate of change `v`, at a share `u` of the
/// correction time `T`.
pub fn formula(method: CorrectionMethod) -> &'static str {
    match method {
        CorrectionMethod::Snap => "0",
        CorrectionMethod::Lerp => "e (1 - u)",
        CorrectionMethod::Derivative => "(1 - u)² (e (1 + 2u) + v T u)",
    }
}

/// One body's fading error. Vectors hold x, y and angle.
#[derive(Clone, Copy, Debug, Default)]
struct Fade {
    started: Micros,
    duration: Micros,
    lerp_error: Vec3,
    derivative_error: Vec3,
    derivative_slope: Vec3,
}

impl Fade {
    fn progress(&self, now: Micros) -> f32 {
        let elapsed = now - self.started;
        if elapsed >= self.duration {
            1.0
        } else {
            elapsed.0 as f32 / self.duration.0 as f32
        }
    }

    fn lerp(&self, now: Micros) -> Vec3 {
        self.lerp_error * (1.0 - self.progress(now))
    }

    /// The cubic Hermite from the error and its slope, to zero with zero slope.
    fn derivative(&self, now: Micros) -> Vec3 {
        let (u, seconds) = (self.progress(now), self.duration.as_secs_f32());
        (1.0 - u)
            * (1.0 - u)
            * (self.derivative_error * (1.0 + 2.0 * u) + self.derivative_slope * seconds * u)
    }

    fn derivative_rate(&self, now: Micros) -> Vec3 {
        let (u, seconds) = (self.progress(now), self.duration.as_secs_f32());
        if u >= 1.0 {
            return Vec3::ZERO;
        }
        (1.0 - u)
            * (self.derivative_slope * (1.0 - 3.0 * u) - self.derivative_error * 6.0 * u / seconds)
    }
}

/// The errors that one client is hiding.
#[derive(Clone, Debug, Default)]
pub(crate) struct Smoother {
    fades: BTreeMap<BodyId, Fade>,
}

impl Smoother {
    /// Starts to hide the step from `old` to `new`, on top of what remains of earlier errors.
    /// A teleport, or an error above `snap_distance_m`, is not hidden.
    pub fn start(
        &mut self,
        now: Micros,
        old: &Body,
        new: &Body,
        duration: Micros,
        snap_distance_m: f32,
    ) {
        let error = (old.position - new.position).extend(short_way(old.angle - new.angle));
        let slope = (old.velocity - new.velocity).extend(old.spin - new.spin);
        if old.teleports != new.teleports || error.xy().length() > snap_distance_m {
            self.fades.remove(&new.id);
        } else if error != Vec3::ZERO || slope != Vec3::ZERO {
            let earlier = self.fades.get(&new.id).copied().unwrap_or(Fade {
                started: now,
                ..Fade::default()
            });
            let joined = |left: Vec3| (left + error).with_z(short_way(left.z + error.z));
            let fade = Fade {
                started: now,
                duration,
                lerp_error: joined(earlier.lerp(now)),
                derivative_error: joined(earlier.derivative(now)),
                derivative_slope: earlier.derivative_rate(now) + slope,
            };
            self.fades.insert(new.id, fade);
        }
    }

    pub fn forget_finished(&mut self, now: Micros) {
        self.fades.retain(|_, fade| fade.progress(now) < 1.0);
    }

    /// Whether the whole of a new error is being hidden, as it is on a correction's first frame.
    pub fn hides_all(&self, body: BodyId, now: Micros, method: CorrectionMethod) -> bool {
        method != CorrectionMethod::Snap
            && self
                .fades
                .get(&body)
                .is_some_and(|fade| fade.started == now)
    }

    /// Turns a predicted pose into the shown one.
    pub fn apply(&self, body: &mut Body, now: Micros, method: CorrectionMethod) {
        let offset = match (self.fades.get(&body.id), method) {
            (None, _) | (_, CorrectionMethod::Snap) => return,
            (Some(fade), CorrectionMethod::Lerp) => fade.lerp(now),
            (Some(fade), CorrectionMethod::Derivative) => fade.derivative(now),
        };
        body.position += offset.xy();
        body.angle += offset.z;
    }

    pub fn offsets(&self, now: Micros) -> impl Iterator<Item = CorrectionOffsets> {
        self.fades
            .iter()
            .map(move |(&body, fade)| CorrectionOffsets {
                body,
                lerp: fade.lerp(now).xy(),
                derivative: fade.derivative(now).xy(),
            })
    }
}

#[cfg(test)]
mod tests {
    use glam::Vec2;

    use super::*;

    const MS: fn(i64) -> Micros = Micros::from_millis;

    fn start(smoother: &mut Smoother, at_ms: i64, old: Body) {
        smoother.start(MS(at_ms), &old, &Body::default(), MS(200), 10.0);
    }

    fn moving(x: f32, vx: f32) -> Body {
        Body {
            position: Vec2::X * x,
            velocity: Vec2::X * vx,
            ..Body::default()
        }
    }

    fn shown(smoother: &Smoother, now: Micros, method: CorrectionMethod) -> Body {
        let mut body = Body::default();
        smoother.apply(&mut body, now, method);
        body
    }

    #[test]
    fn each_method_follows_its_formula() {
        let mut smoother = Smoother::default();
        start(&mut smoother, 0, moving(1.0, 5.0));
        let x = |ms, method| shown(&smoother, MS(ms), method).position.x;
        assert_eq!(
            [0, 50, 200].map(|ms| x(ms, CorrectionMethod::Snap)),
            [0.0; 3]
        );
        assert_eq!(
            [0, 50, 200].map(|ms| x(ms, CorrectionMethod::Lerp)),
            [1.0, 0.75, 0.0]
        );
        assert_eq!(
            [0, 100, 200].map(|ms| x(ms, CorrectionMethod::Derivative)),
            [1.0, 0.625, 0.0]
        );
    }

    #[test]
    fn a_second_error_keeps_derivative_continuous_in_velocity() {
        let mut smoother = Smoother::default();
        start(&mut smoother, 0, moving(1.0, 5.0));
        let rate = |smoother: &Smoother| {
            let x = |us| {
                shown(smoother, MS(80) + Micros(us), CorrectionMethod::Derivative)
                    .position
                    .x
            };
            (x(100) - x(0)) / 1e-4
        };
        let before = rate(&smoother);
        start(&mut smoother, 80, moving(0.5, -2.0));
        assert!((rate(&smoother) - (before - 2.0)).abs() < 0.05);
    }

    #[test]
    fn rotation_takes_the_short_way() {
        let mut smoother = Smoother::default();
        let turned = |angle| Body {
            angle,
            ..Body::default()
        };
        smoother.start(MS(0), &turned(3.1), &turned(-3.1), MS(200), 10.0);
        assert!((shown(&smoother, MS(0), CorrectionMethod::Lerp).angle + 0.083).abs() < 1e-3);
    }

    #[test]
    fn teleports_and_huge_errors_are_not_smoothed() {
        for old in [
            moving(10.5, 0.0),
            Body {
                teleports: 1,
                ..moving(1.0, 0.0)
            },
        ] {
            let mut smoother = Smoother::default();
            start(&mut smoother, 0, moving(1.0, 0.0));
            start(&mut smoother, 10, old);
            assert_eq!(
                shown(&smoother, MS(10), CorrectionMethod::Lerp),
                Body::default()
            );
        }
    }
}
