//! The client had what it needed and drew something else: a flash of another pose, an older state,
//! or a needless wait.

use laglab_netcore::time::Micros;

use super::{distance, duration};
use crate::analysis::findings::picture::{Break, Step};

/// A shorter hold is a skipped step, and not a wait.
const LEAST_WAIT: Micros = Micros::from_millis(45);

const LEAST_FLASHES: usize = 5;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Seen {
    /// With no render clock logged, a flash along the body's path may be that clock's doing.
    Flash {
        metres: f32,
        may_be_clock: bool,
    },
    /// It is left out of some frames.
    Blinks,
    /// It went back as an update came that was older than the newest.
    Older {
        metres: f32,
    },
    Wait {
        held: Micros,
    },
    /// It leapt or went back, while its render clock ran evenly.
    Jump {
        metres: f32,
    },
}

/// A body that is drawn out of place and then back in it.
pub fn look_for_flash(it: &Break) -> Option<Seen> {
    let turns = |[a, b]: &[Step; 2]| (a.is_off || b.is_off) && a.moved.dot(b.moved) < 0.0;
    let around =
        &it.context[it.own.start.saturating_sub(1)..(it.own.end + 1).min(it.context.len())];
    let reverses = it.off_pace().any(Step::goes_back) || around.array_windows().any(turns);
    // A clock that steps back loses that time for good, and a flash makes it up.
    let makes_up = it.returns()
        || it
            .steps()
            .iter()
            .any(|step| step.pace.share > 1.5 && step.is_off);
    (reverses
        && makes_up
        && it.longest_hold() < LEAST_WAIT
        && it.off_pace().count() > 1
        && !it.is_guessed()
        && !it.has_uneven_clock())
    .then(|| Seen::Flash {
        metres: it.worst().pace.error_m,
        may_be_clock: it.first().frame.clock.is_none()
            && it.off_pace().all(|step| {
                step.pace.share.abs() * step.pace.speed_mps > 0.8 * step.velocity().length()
            }),
    })
}

/// Flashes that come again and again, which no network causes.
pub fn look_for_repeated_flashes(it: &Break) -> Option<Seen> {
    let backs = it
        .context
        .array_windows()
        .filter(|[a, b]| b.goes_back() && !a.goes_back());
    look_for_flash(it).filter(|_| backs.count() >= LEAST_FLASHES)
}

pub fn look_for_blinks(it: &Break) -> Option<Seen> {
    it.steps()
        .iter()
        .any(|step| step.is_blinking)
        .then_some(Seen::Blinks)
}

pub fn look_for_older(it: &Break) -> Option<Seen> {
    let back = it
        .steps()
        .iter()
        .find(|step| step.goes_back() && step.frame.has_stale_update)?;
    (!it.is_guessed() && !it.has_uneven_clock()).then_some(Seen::Older {
        metres: back.moved.length(),
    })
}

pub fn look(it: &Break) -> Option<Seen> {
    let held = it.longest_hold();
    if held >= LEAST_WAIT && it.ran_dry() == Some(false) && it.knows_arrivals() {
        return Some(Seen::Wait { held });
    }
    let first = &it.first().frame;
    let had_all = first.clock.is_some() && it.steps().iter().all(|step| !step.frame.is_stalled);
    (had_all
        && it.worst().pace.is_steady
        && !it.worst().pace.is_faithful
        && !it.has_uneven_clock()
        && !it.is_guessed())
    .then(|| Seen::Jump {
        metres: it.worst().pace.error_m,
    })
}

impl Seen {
    pub fn text(self, body: &str) -> String {
        match self {
            Self::Flash {
                metres,
                may_be_clock,
            } => {
                let or = match may_be_clock {
                    true => {
                        " A render clock that is set and then set back (`clock_jump`) looks the same; log `render_tick` to tell."
                    }
                    false => "",
                };
                format!(
                    "{body} is drawn {} out of place for a moment, and then goes back.{or}",
                    distance(metres)
                )
            }
            Self::Blinks => {
                format!("{body} flickers: it is left out of some frames, and drawn in others.")
            }
            Self::Older { metres } => format!(
                "{body} goes back {}, towards an update that came after a newer one.",
                distance(metres)
            ),
            Self::Wait { held } => format!(
                "{body} waits for {}, though newer updates have come.",
                duration(held)
            ),
            Self::Jump { metres } => format!(
                "{body} is {} off its pace in one frame, though the render clock runs evenly and the \
                 client has the updates that it needs.",
                distance(metres)
            ),
        }
    }

    pub fn advice(self) -> &'static str {
        match self {
            Self::Blinks => {
                "Keep drawing a body whose update is missing, until it is known to have left."
            }
            Self::Wait { .. } => "Blend across a missing update to the next one that has come.",
            _ => {
                "Set the shown pose in one place, once in each frame, and drop any update that is \
                 older than the newest."
            }
        }
    }
}
