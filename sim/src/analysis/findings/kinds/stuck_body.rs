//! One body stands still for a second or more, while its truth moves and updates come.

use laglab_netcore::time::Micros;

use super::{distance, duration};
use crate::analysis::findings::picture::{Break, Step, TruePath, share};

const MARGIN: Micros = Micros::from_millis(100);
const LEFT_BEHIND_M: f32 = 0.1;
const LEAST_STUCK: Micros = Micros::from_millis(950);

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Seen {
    held: Micros,
    left_behind_m: f32,
    knows_arrivals: bool,
}

/// `others_move` says whether any other body moved meanwhile, if there is another.
pub fn look(it: &Break, others_move: Option<bool>) -> Option<Seen> {
    let last = it.last();
    // The hold may go on past this piece of it.
    let later = it.context[it.own.end - 1..]
        .iter()
        .take_while(|step| step.is_still());
    let held = later.last().map_or(it.longest_hold(), |step| {
        it.hold_of(std::slice::from_ref(step))
    });
    let is_fed = match it.knows_arrivals() {
        true => {
            let updates = it
                .steps()
                .iter()
                .filter(|step| step.frame.has_update == Some(true));
            it.ran_dry() != Some(true) && (updates.count() > 1 || it.own.len() < 30)
        }
        false => others_move != Some(false),
    };
    let is_stuck = held >= LEAST_STUCK && is_fed && share(it.off_pace(), Step::is_still) > 0.8;
    // Most of the hold may have been a real rest.
    let began = last.still_since - it.lag;
    let has_long_left = |path: &&_| {
        let [from, to] = [began + MARGIN, began + held - LEAST_STUCK / 2]
            .map(|time| TruePath::nearest_to(path, time));
        from.distance(to) > LEFT_BEHIND_M
    };
    let path = it.path.filter(|path| is_stuck && has_long_left(path))?;
    Some(Seen {
        held,
        left_behind_m: path
            .nearest_to(last.frame.game_time)
            .distance(last.position),
        knows_arrivals: it.knows_arrivals(),
    })
}

impl Seen {
    pub fn held(self) -> Micros {
        self.held
    }

    pub fn text(self, body: &str) -> String {
        let updates = match self.knows_arrivals {
            true => " and updates keep coming.",
            false => ". Its updates are ignored, or else none come; log `recv` to tell which.",
        };
        format!(
            "{body} stands still for {}, and is left {} from its truth, which moves on{updates}",
            duration(self.held),
            distance(self.left_behind_m)
        )
    }

    pub fn advice(self) -> &'static str {
        "Find what stops its updates from being applied, such as a change of owner, a sequence number \
         that wrapped, or a baseline that was lost."
    }
}
