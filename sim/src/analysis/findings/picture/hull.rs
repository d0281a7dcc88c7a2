//! The nearest point of a convex hull, by Gilbert's algorithm.

use glam::Vec3;

const MOST_ROUNDS: usize = 12;

/// The blend of `points` that is nearest to `target`, or nothing if there are none.
pub fn nearest_blend(points: &[Vec3], target: Vec3) -> Option<Vec3> {
    let mut nearest = least(points, |point| point.distance_squared(target))?;
    for _ in 0..MOST_ROUNDS {
        let miss = target - nearest;
        let way = least(points, |point| -point.dot(miss))? - nearest;
        let gain = way.dot(miss);
        if gain <= 0.01 * miss.length_squared() {
            break;
        }
        nearest += way * (gain / way.length_squared()).min(1.0);
    }
    Some(nearest)
}

fn least(points: &[Vec3], key: impl Fn(Vec3) -> f32) -> Option<Vec3> {
    let mut best = (f32::INFINITY, *points.first()?);
    for &point in points {
        let key = key(point);
        if key < best.0 {
            best = (key, point);
        }
    }
    Some(best.1)
}
