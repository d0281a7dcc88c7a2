//! Finding settings: requirements on a report's figures, and grids of settings to try.

mod requirement;

pub use self::requirement::{Requirement, RequirementError, Verdict};
