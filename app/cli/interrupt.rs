//! Lets a long command finish its files when Ctrl-C is pressed.

use std::sync::Once;
use std::sync::atomic::{AtomicBool, Ordering};

use super::Outcome;

/// Whether the user has asked to stop. From the first call on, a first Ctrl-C only makes this
/// true, and a second ends the process.
pub(crate) fn requested() -> bool {
    static REQUESTED: AtomicBool = AtomicBool::new(false);
    static LISTEN: Once = Once::new();
    LISTEN.call_once(|| {
        // Without a handler, Ctrl-C simply ends the process.
        let _ = ctrlc::set_handler(|| {
            if REQUESTED.swap(true, Ordering::Relaxed) {
                std::process::exit(Outcome::Interrupted as i32);
            }
        });
    });
    REQUESTED.load(Ordering::Relaxed)
}
