//! Game netcode whose every bit can be inspected.

pub mod time;
