//! What the player saw go wrong, and why, from frames alone.
//!
//! The [`picture`] decides whether: it finds where a body's motion broke. The rest decides why.
//! [`timing`] lists the stalls, long frames, clock jumps and corrections that could have been seen,
//! and [`blame`] gives each break to one of those or to one of the [`kinds`]. With no poses, the
//! timing alone is judged. The same code reads emulated sessions and games' logs.

mod agreement;
mod blame;
mod coverage;
pub(crate) mod delay;
mod harm;
mod judge;
mod kind;
mod kinds;
mod link_changes;
mod not_checked;
mod picture;
mod reservation;
mod stutter;
mod suspect;
mod tally;
mod timing;
mod viewer;
mod words;

use laglab_netcore::time::Micros;
use serde::{Deserialize, Serialize};

pub use self::agreement::{Compared, Desync, Gap};
pub use self::coverage::Coverage;
pub use self::judge::Judge;
pub use self::kind::FindingKind;
pub use self::kinds::Sign;
pub use self::stutter::{
    LinkGap, NeededSnapshot, RelayFault, RelayTrouble, Stutter, StutterEvidence,
};
pub use self::timing::BufferMeter;
pub(crate) use self::timing::is_long_frame;
pub use self::words::{timed_update, verdict};

/// No prediction is further ahead of the truth than this.
pub(crate) const FURTHEST_PREDICTION: Micros = Micros::from_millis(350);
use crate::evidence::frame::{BodyId, ClientId};

/// A client is judged from this long after it enters the game.
pub(crate) const WARM_UP: Micros = Micros::from_secs(1);

/// All that one client saw of one kind of fault.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Finding {
    pub kind: FindingKind,
    pub client: ClientId,
    /// The names of the bodies that it touched, worst first.
    pub bodies: Vec<String>,
    /// How long it lasted in all.
    pub seconds: f64,
    /// What the player saw, and why.
    pub text: String,
    /// What to change.
    pub advice: String,
    /// The interpolation delay that the advice says to set, if it does.
    #[serde(default)]
    pub delay_ms: Option<f64>,
    /// Where it is easiest to see.
    #[serde(skip)]
    pub clearest: Moment,
    /// Puts findings in order. It grows with the time off pace, and with the square of how far off.
    #[serde(skip)]
    pub severity: f32,
}

impl Finding {
    /// One that the picture did not show. `words` are its text and its advice.
    fn new(
        kind: FindingKind,
        client: ClientId,
        time: Micros,
        words: [String; 2],
        clearest: Moment,
    ) -> Self {
        let [text, advice] = words;
        Self {
            kind,
            client,
            bodies: Vec::new(),
            seconds: time.as_secs_f64(),
            text,
            advice,
            delay_ms: None,
            clearest,
            severity: 0.0,
        }
    }
}

/// An instant, and the body to look at then.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Moment {
    pub at: Micros,
    pub body: Option<BodyId>,
}

/// A time for which one fault lasted.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Span {
    pub kind: FindingKind,
    pub from: Micros,
    pub until: Micros,
    /// How many stutters it counts as.
    pub stutters: u64,
}
