//! Laglab's experiment: a server and its clients play a game across an emulated network.
//!
//! Time is virtual and all randomness is seeded, so a scenario always gives the same frames.

pub mod choices;
pub mod import;
pub mod metrics;
pub mod record;
pub mod tuning;
