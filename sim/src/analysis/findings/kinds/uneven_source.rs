//! The owner's own states are uneven, so a faithful picture is too.

use crate::analysis::findings::picture::{Break, share};

/// Fewer blips than this in a second or two are the game's own knocks and pauses.
const LEAST_BLIPS: usize = 3;

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Seen {
    slowest_mps: f32,
    fastest_mps: f32,
}

/// Whether the picture only did what the truth did.
pub fn is_faithful(it: &Break) -> bool {
    !it.is_predicted
        && !it.only_jumps()
        && share(it.off_pace(), |step| step.pace.is_faithful) >= 0.6
}

pub fn look(it: &Break) -> Option<Seen> {
    // A stall nearby is off pace too, but says nothing of the source.
    let blips = it.recurrences_of(|step| step.pace.is_faithful);
    if !is_faithful(it) || blips < LEAST_BLIPS {
        return None;
    }
    let (first, last) = (&it.first().frame, &it.last().frame);
    let (from, to) = (
        first.game_time - first.length * 3,
        last.game_time + last.length * 3,
    );
    let path = it.path?;
    let speeds = || {
        path.legs(from - it.lag, to - it.lag)
            .map(|leg| leg.velocity.length())
    };
    Some(Seen {
        slowest_mps: speeds().min_by(f32::total_cmp)?,
        fastest_mps: speeds().max_by(f32::total_cmp)?,
    })
}

impl Seen {
    pub fn text(self, body: &str) -> String {
        format!(
            "{body} judders because its owner's states do: from one to the next, it moves at anything \
             from {:.1} to {:.1} m/s. The client draws them faithfully.",
            self.slowest_mps, self.fastest_mps
        )
    }

    pub fn advice(self) -> &'static str {
        "Stamp each state with the time at which it was really taken. Look for a physics rate that the \
         tick rate does not divide, or a player's pose that is passed on under the server's own tick."
    }
}
