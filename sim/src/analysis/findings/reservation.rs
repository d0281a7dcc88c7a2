//! What is no finding, but keeps a smooth picture from being called well without a word more.

use std::fmt;

use laglab_netcore::time::Micros;

use super::kinds::{distance, duration};
use super::not_checked::PARTING;
use super::timing::LONG_FRAME;
use super::viewer::Viewer;
use crate::evidence::frame::LogItem;

const LONG: Micros = Micros::from_secs(1);
const FINEST_SEEN_GRID_M: f32 = 0.015;

#[derive(Clone, Copy, Debug)]
pub(super) enum Reservation {
    DeniedHits { denied: u32, hits: u32 },
    SlowFrames(Micros),
    FarBehind(Micros),
    Blank(Micros),
    EndsEarly(Micros),
    Rounded { grid_m: f32 },
}

impl Reservation {
    /// The gravest, if there is any.
    pub fn of(viewer: &Viewer, server_last_at: Option<Micros>) -> Option<Self> {
        let is_log = viewer.unlogged.contains(LogItem::Internals);
        let grid_m = viewer.blame.coarsest_grid_m;
        if let Some((denied, hits)) = viewer.blame.rewinds.denials() {
            Some(Self::DeniedHits { denied, hits })
        } else if viewer.usual_frame > LONG_FRAME + Micros::from_millis(5) {
            Some(Self::SlowFrames(viewer.usual_frame))
        } else if viewer.lag > LONG {
            Some(Self::FarBehind(viewer.lag))
        } else if viewer.blank > LONG {
            Some(Self::Blank(viewer.blank))
        } else if is_log && server_last_at > Some(viewer.last_seen + PARTING) {
            Some(Self::EndsEarly(viewer.last_seen))
        } else {
            (grid_m > FINEST_SEEN_GRID_M).then_some(Self::Rounded { grid_m })
        }
    }

    /// Whether any player would mind. The others are also what a menu, quitting or pixel art looks like.
    pub fn is_unhealthy(self) -> bool {
        matches!(
            self,
            Self::DeniedHits { .. } | Self::SlowFrames(_) | Self::FarBehind(_)
        )
    }
}

impl fmt::Display for Reservation {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        match *self {
            Self::DeniedHits { denied, hits } => write!(
                out,
                "the server denied {denied} of the {hits} shots that hit on screen"
            ),
            Self::SlowFrames(length) => write!(out, "each frame takes {}", duration(length)),
            Self::FarBehind(lag) => write!(out, "the picture is {} behind", duration(lag)),
            Self::Blank(time) => write!(out, "no body is shown for {}", duration(time)),
            Self::EndsEarly(at) => write!(out, "its log ends early, at {}", duration(at)),
            Self::Rounded { grid_m } => {
                write!(out, "positions are rounded to {}", distance(grid_m))
            }
        }
    }
}
