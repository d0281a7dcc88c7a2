//! A body steps back or leaps ahead along its path, because the instant that it is drawn at did.

use laglab_netcore::time::Micros;

use super::duration;
use crate::analysis::findings::picture::Break;

pub const ADVICE: &str = "Steer the render clock gradually, by a few percent, and never set it.";
/// A longer break is no single jump.
const MOST_STEPS: usize = 2;

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Seen {
    by: Micros,
    knows_clock: bool,
}

pub fn look(it: &Break) -> Option<Seen> {
    let worst = it.worst();
    let frame = &worst.frame;
    let is_sudden = it.longest_hold() <= frame.length * 2
        && it
            .steps()
            .chunk_by(|a, b| a.is_off == b.is_off)
            .all(|run| !run[0].is_off || run.len() <= MOST_STEPS);
    if !is_sudden || it.is_guessed() {
        return None;
    }
    let by = match frame.clock {
        Some(clock) => Some(clock.moved - frame.length).filter(|_| it.has_uneven_clock())?,
        None => {
            let pace = it.velocity_beside();
            let extra = worst.moved - pace * frame.length.as_secs_f32();
            let ahead_s = extra.dot(pace) / pace.length_squared().max(1e-6);
            let keeps_course = (pace * ahead_s).length() > 0.7 * extra.length() && worst.moves();
            let is_one_step = it.longest_hold() == Micros::ZERO && !it.returns();
            let by = Micros::from_secs_f64(ahead_s.into());
            (keeps_course && is_one_step && it.has_truth()).then_some(by)?
        }
    };
    Some(Seen {
        by,
        knows_clock: frame.clock.is_some(),
    })
}

impl Seen {
    pub fn text(self, body: &str) -> String {
        let way = if self.by < Micros::ZERO {
            "back"
        } else {
            "ahead"
        };
        let why = match self.knows_clock {
            true => "because the render clock does",
            false => "as it would if the render clock were set; log `render_tick` to be sure",
        };
        format!(
            "{body} jumps {} {way} along its path, {why}.",
            duration(self.by.abs())
        )
    }

    pub fn advice(self) -> &'static str {
        ADVICE
    }
}
