//! Game netcode whose every bit can be inspected.

pub mod interpolate;
pub mod link;
pub mod time;
