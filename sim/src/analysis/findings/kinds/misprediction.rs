//! A body that is drawn ahead of its updates, by prediction or extrapolation, is put right.

use super::distance;
use crate::analysis::findings::picture::{Break, Step, share};

pub const ADVICE: &str = "Compare the client's simulation with the server's, and spread what cannot be \
                          foreseen over more frames.";

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Seen {
    metres: f32,
    is_predicted: bool,
    knows_arrivals: bool,
}

pub fn look(it: &Break) -> Option<Seen> {
    it.is_guessed().then(|| Seen {
        metres: it.worst().pace.error_m,
        is_predicted: it.is_predicted,
        knows_arrivals: it.knows_arrivals(),
    })
}

/// Whether a predicted body only did what its truth did at the same instant, as when a key is tapped.
/// A correction copies the truth too, but a round trip later.
pub fn was_foreseen(it: &Break) -> bool {
    let Some(path) = it.path.filter(|_| it.is_predicted) else {
        return false;
    };
    let is_true = |step: &Step| {
        let end = step.frame.game_time - it.lag;
        let moved = path.nearest_to(end) - path.nearest_to(end - step.frame.length);
        step.pace.is_faithful && moved.distance(step.moved) < 0.5 * step.pace.error_m
    };
    !it.only_jumps() && share(it.off_pace(), is_true) >= 0.6
}

impl Seen {
    pub fn text(self, body: &str) -> String {
        let how = match self.is_predicted {
            true => {
                "It is predicted, so the prediction was wrong, or else an input reached the server late"
            }
            false if self.knows_arrivals => {
                "It is drawn ahead of its updates, so a guess was put right"
            }
            false => {
                "It seems to be drawn ahead of its updates, so a guess was put right, or else the machines' \
                 clocks disagree; log `recv` to tell"
            }
        };
        format!(
            "{body} is pulled {} off its pace in one frame. {how}.",
            distance(self.metres)
        )
    }

    pub fn advice(self) -> &'static str {
        ADVICE
    }
}

/// The text and the advice, where values show `count` mispredictions and no picture says whether they were seen.
pub fn by_values(count: u64, first: &str) -> [String; 2] {
    let times = match count {
        1 => "once".into(),
        count => format!("{count} times"),
    };
    [
        format!("The client's values part from the server's {times}. {first}"),
        ADVICE.into(),
    ]
}
