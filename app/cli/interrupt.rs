//! Lets a long command finish its files when Ctrl-C is pressed.

use std::sync::Once;
use std::sync::atomic::{AtomicBool, Ordering};

use super::Outcome;

static REQUESTED: AtomicBool = AtomicBool::new(false);

/// Whether the user has asked to stop. From the first call on, a first Ctrl-C only makes this
/// true, and a second ends the process.
pub(crate) fn requested() -> bool {
    listen(|| {});
    REQUESTED.load(Ordering::Relaxed)
}

/// Has the first Ctrl-C call `wind_up`, unless something is listening already.
pub(crate) fn listen(wind_up: impl Fn() + Send + 'static) {
    static LISTEN: Once = Once::new();
    LISTEN.call_once(|| {
        // Without a handler, Ctrl-C simply ends the process.
        let _ = ctrlc::set_handler(move || {
            if REQUESTED.swap(true, Ordering::Relaxed) {
                std::process::exit(Outcome::Interrupted as i32);
            }
            wind_up();
        });
    });
}
