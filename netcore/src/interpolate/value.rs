//! The kinds of value that can be blended.

use std::f32::consts::TAU;
use std::fmt::Debug;

use serde::{Deserialize, Serialize};

/// A value that curves can pass through. Every curve is a start plus weighted differences.
pub trait Interpolant: Copy {
    /// A difference between two values, or a change per second.
    type Delta: Copy + Debug + PartialEq;

    /// The shortest way from this value to `other`.
    fn delta_to(self, other: Self) -> Self::Delta;

    /// This value moved by `delta` times `weight`.
    fn moved(self, delta: Self::Delta, weight: f32) -> Self;
}

impl Interpolant for f32 {
    type Delta = Self;

    fn delta_to(self, other: Self) -> Self {
        other - self
    }

    fn moved(self, delta: Self, weight: f32) -> Self {
        self + delta * weight
    }
}

impl<const N: usize> Interpolant for [f32; N] {
    type Delta = Self;

    fn delta_to(self, other: Self) -> Self {
        std::array::from_fn(|axis| self[axis].delta_to(other[axis]))
    }

    fn moved(self, delta: Self, weight: f32) -> Self {
        std::array::from_fn(|axis| self[axis].moved(delta[axis], weight))
    }
}

/// A rotation in radians. It blends the short way round, and blends come out within ±π.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Angle(pub f32);

impl From<f32> for Angle {
    fn from(radians: f32) -> Self {
        Self(radians)
    }
}

impl Interpolant for Angle {
    type Delta = f32;

    fn delta_to(self, other: Self) -> f32 {
        libm::remainderf(other.0 - self.0, TAU)
    }

    fn moved(self, delta: f32, weight: f32) -> Self {
        Self(libm::remainderf(self.0 + delta * weight, TAU))
    }
}
