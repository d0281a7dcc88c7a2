//! A body holds and jumps at a steady rate that is not the updates': it is moved in the physics
//! step, or by a coarse clock.

use laglab_netcore::time::Micros;

use crate::analysis::findings::picture::{Break, Step, share};
use crate::median::median;

/// No physics step or coarse clock is slower than this.
const LONGEST_STEP: Micros = Micros::from_millis(260);
const LEAST_SKIPS: usize = 3;

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Seen {
    steps_hz: f32,
    screen_hz: f32,
    still_pct: f32,
    knows_arrivals: bool,
}

pub fn look(it: &Break) -> Option<Seen> {
    if it.ran_dry() == Some(true) && it.longest_hold() > Micros::ZERO {
        return None;
    }
    let pauses = it
        .pauses()
        .filter(|pause| it.hold_of(pause) <= LONGEST_STEP && pause[0].pace.speed_mps > 0.0);
    // A stall can be one frame long too.
    let is_skip = |pause: &&[Step]| pause[0].is_off && it.ran_dry_in(pause) != Some(true);
    let skips = median(pauses.clone().map(<[Step]>::len)) == Some(1)
        && pauses.filter(is_skip).nth(LEAST_SKIPS - 1).is_some();
    let holds = (it.only_jumps() || skips) && it.longest_hold() <= LONGEST_STEP;
    let steps_hz = if holds && !super::chasing::is_eased(it) {
        it.moves_hz()
    } else {
        whole_steps_hz(it)?
    };
    let on_its_way = it.context.iter().filter(|step| step.moves() || step.is_off);
    Some(Seen {
        steps_hz,
        screen_hz: it.screen_hz(),
        still_pct: 100.0 * share(on_its_way, Step::is_still),
        knows_arrivals: it.knows_arrivals(),
    })
}

/// On a screen slower than the step, each frame takes a whole number of steps, and not always the same.
fn whole_steps_hz(it: &Break) -> Option<f32> {
    let steady = || it.moves().filter(|step| step.pace.is_steady);
    let seconds = |step: &Step| step.moved.length() / step.pace.speed_mps;
    let least_s = steady().map(seconds).min_by(f32::total_cmp)?;
    let step_s = median(steady().map(seconds).filter(|it| *it < 1.3 * least_s))?;
    let is_whole =
        |step: &Step| (seconds(step) / step_s - (seconds(step) / step_s).round()).abs() < 0.1;
    let is_uneven = share(steady(), |step| seconds(step) > 1.5 * step_s);
    // Easing by half the way in each frame makes such steps too, but surges with each update.
    let surges = steady().filter(|step| seconds(step) > 1.5 * step_s);
    let follows_updates = share(surges, |step| step.frame.has_update == Some(true)) > 0.9
        && share(steady(), |step| step.frame.has_update == Some(true)) < 0.8;
    (it.recurrences() >= 2 * LEAST_SKIPS
        && share(steady(), is_whole) > 0.95
        && is_uneven > 0.1
        && it.pauses().count() < LEAST_SKIPS
        && !it.context.iter().any(|step| step.frame.is_stalled)
        && !follows_updates)
        .then(|| 1.0 / step_s)
}

impl Seen {
    pub fn text(self, body: &str) -> String {
        let Self {
            steps_hz,
            screen_hz,
            still_pct,
            ..
        } = self;
        let so = match still_pct >= 1.0 {
            true => format!("it stands still in {still_pct:.0}% of frames"),
            false => "some frames take it further than others".into(),
        };
        let why = match self.knows_arrivals {
            true => {
                "That is not when updates come: it is moved in the physics step, or by a coarse clock."
            }
            false => {
                "It is moved in the physics step or by a coarse clock, or else straight to each update \
                 (`no_interpolation`); log `recv` to tell them apart."
            }
        };
        format!(
            "{body} moves {steps_hz:.0} times a second on a {screen_hz:.0} Hz screen, so {so}. {why}"
        )
    }

    pub fn advice(self) -> &'static str {
        "Interpolate it in the frame update, by a clock that is finer than a frame. A 32-bit float \
         of seconds is too coarse after a few hours."
    }
}
