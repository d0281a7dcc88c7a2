//! Gives each break in the picture its cause.

use std::collections::BTreeMap;

use laglab_netcore::time::Micros;

use super::kind::FindingKind;
use super::kinds::slow_server::TickRates;
use super::kinds::{
    Sign, chasing, clock_jump, divergence, extra_lag, fixed_step, late_input, misprediction,
    no_interpolation, rewind_offset, server_hitch, short_buffer, slow_server, stuck_body,
    uneven_source, unknown, wrong_pose,
};
use super::picture::{Break, Observer, Step, Stretch};
use super::tally::Tally;
use super::timing::{LONG_FRAME, Suspicion};
use crate::evidence::frame::BodyId;

/// A break that is too short to tell is put down to a judder that its body had this recently.
const HABIT: Micros = Micros::from_secs(3);
const CATCHING_UP: Micros = Micros::from_millis(600);
/// Within a judder, a hold stands out from this long, and from this many of its usual pauses.
const LEAST_FREEZE: Micros = Micros::from_millis(200);
const FREEZE_PAUSES: f32 = 3.0;
/// A smaller break is noticed only as part of a judder or a stall.
const LEAST_LONE_M: f32 = 0.015;
/// A cubic through a sharp start or turn can run this many times as fast as the truth.
const CUBIC_SWING: f32 = 2.05;
/// With no truth to go by, a lone leap of this length is a teleport.
const TELEPORT_M: f32 = 1.0;
/// With no truth to go by, fewer pauses than this in a second or two are the body's own.
const LEAST_PAUSES: usize = 3;

/// What is remembered of one body between its breaks.
#[derive(Clone, Debug, Default)]
struct Habits {
    seen_at: Micros,
    moved_at: Micros,
    judder: Option<(Micros, Sign)>,
    /// How many breaks in a row have shown that kind of judder.
    judder_breaks: u32,
    /// The end of its last hold, which it may still be making up for.
    hold: Option<(Micros, Sign)>,
    stuck: Option<Sign>,
    /// The end of the last stretch in which it followed its truth, and how far behind.
    lag: Option<(Micros, Micros)>,
    short_buffer: short_buffer::Watch,
    extra_lag: extra_lag::Watch,
    divergence: divergence::Watch,
}

impl Habits {
    fn judder(&self, it: &Break) -> Option<Sign> {
        let (at, sign) = self.judder?;
        (it.first().frame.at - at < HABIT).then_some(sign)
    }

    /// A settled judder outweighs one break that looks like another, so this says which to report.
    fn see_judder(&mut self, it: &Break, sign: Sign) -> Sign {
        let (sign, breaks) = match self.judder(it) {
            Some(known) if known.kind() == sign.kind() => (sign, self.judder_breaks + 1),
            Some(known) if self.judder_breaks >= 3 => (known, 1),
            _ => (sign, 1),
        };
        (self.judder, self.judder_breaks) = (Some((it.last().frame.at, sign)), breaks);
        sign
    }
}

/// Takes what one client's picture shows, and keeps the [`Tally`].
#[derive(Clone, Debug)]
pub(super) struct Blame {
    pub tally: Tally,
    pub tick_rates: Option<TickRates>,
    /// The lags of the bodies that were drawn from updates, since they were last taken.
    pub lags: Vec<Micros>,
    pub with_truth: Option<BodyId>,
    pub without_truth: Option<BodyId>,
    /// How many stretches of moving bodies were judged without their truth, and with it.
    pub moving_stretches: [u64; 2],
    /// How long some body has moved for, and until when.
    pub motion: (Micros, Micros),
    pub has_ghost: bool,
    pub coarsest_grid_m: f32,
    pub inputs: late_input::Watch,
    pub rewinds: rewind_offset::Watch,
    server_absence: Option<(Micros, Micros)>,
    habits: BTreeMap<BodyId, Habits>,
}

impl Blame {
    pub fn new(tally: Tally) -> Self {
        Self {
            tally,
            tick_rates: None,
            lags: Vec::new(),
            with_truth: None,
            without_truth: None,
            moving_stretches: [0; 2],
            motion: Default::default(),
            has_ghost: false,
            coarsest_grid_m: 0.0,
            inputs: late_input::Watch::default(),
            rewinds: rewind_offset::Watch::default(),
            server_absence: None,
            habits: BTreeMap::new(),
        }
    }

    /// Adds what only many shots together can show.
    pub fn finish(&mut self) {
        if let Some((spell, body, kind)) = self.rewinds.look() {
            self.tally.add_spell(spell, Some((body, kind)));
        }
    }

    pub fn forget_before(&mut self, oldest: Micros) {
        self.habits.retain(|_, it| it.seen_at >= oldest);
    }

    /// When a body's lag was last fitted, and that lag.
    pub fn lag_of(&self, body: BodyId) -> Option<(Micros, Micros)> {
        self.habits.get(&body)?.lag
    }

    /// A server that seemed to have stopped for good at `from` is back at `until`.
    pub fn see_server_return(&mut self, from: Micros, until: Micros) {
        let held = until - from;
        self.server_absence = Some((from, until));
        let revise = |sign: &mut Sign| {
            if let Sign::ServerHitch(seen @ server_hitch::Seen::Stopped { .. }) = sign {
                *seen = server_hitch::Seen::Paused { held };
            }
        };
        self.tally.revise(revise);
        let stuck = self.habits.values_mut().filter_map(|it| it.stuck.as_mut());
        stuck.for_each(revise);
    }

    /// A judder that goes on for as long as the body moves, whatever the network does.
    fn judder(&self, it: &Break) -> Option<Sign> {
        if let Some(seen) = wrong_pose::look_for_blinks(it) {
            return Some(seen.into());
        }
        let is_plain_stall = !self.tally.suspects_network(it);
        let jumps = no_interpolation::look(it)
            .filter(|_| is_plain_stall || it.recurrences() >= LEAST_PAUSES);
        let outgrown = || self.habits.get(&it.body)?.short_buffer.look(it);
        if let Some(seen) = jumps {
            let spent = short_buffer::look_for_clock_ahead(it).or_else(outgrown);
            return Some(spent.map_or(seen.into(), Sign::from));
        }
        (uneven_source::look(it).map(Sign::from))
            .or_else(|| wrong_pose::look_for_repeated_flashes(it).map(Sign::from))
            .or_else(|| {
                slow_server::look(it, self.tick_rates)
                    .filter(|_| is_plain_stall)
                    .map(Sign::from)
            })
            .or_else(|| {
                let seen =
                    fixed_step::look(it).filter(|_| !self.tally.is_made_by_corrections(it))?;
                Some(outgrown().map_or(seen.into(), Sign::from))
            })
            .or_else(|| {
                chasing::look(it)
                    .filter(|_| !it.is_guessed() && (is_plain_stall || it.recurrences() > 10))
                    .map(Sign::from)
            })
    }

    /// Whether any other body moved during a break, if any other has ever moved.
    fn others_move(&self, it: &Break) -> Option<bool> {
        let others = self.habits.iter().filter(|(id, _)| **id != it.body);
        let moved_at = others.map(|(_, other)| other.moved_at).max()?;
        let held_from = it.last().frame.at - it.longest_hold();
        (moved_at > Micros::ZERO).then_some(moved_at > held_from + Micros::from_millis(600))
    }

    /// A judder holds a body from one update to the next, and does not hide the network's far longer holds.
    fn blame_freezes(&mut self, it: &Break) {
        let mut end = it.own.start;
        for run in it.steps().chunk_by(|a, b| a.holds() == b.holds()) {
            end += run.len();
            let (own, held) = (end - run.len()..end, it.hold_of(run));
            let freeze = Break { own, ..*it };
            if run[0].holds()
                && held >= LEAST_FREEZE
                && held.as_secs_f32() * it.moves_hz() >= FREEZE_PAUSES
                && self.tally.suspects_network(&freeze)
            {
                self.tally.blame_suspect(&freeze, Suspicion::GapInArrivals);
            }
        }
    }

    /// A break on its own.
    fn blame_one(&mut self, it: &Break) {
        if let Some(seen) = wrong_pose::look_for_older(it) {
            return self.tally.add_break(it, seen.into(), false);
        }
        let flash = wrong_pose::look_for_flash(it);
        if self.tally.blame_suspect(it, Suspicion::Seen) || is_excused(it) {
            return;
        }
        let waits = flash.is_none() && it.ran_dry() != Some(false);
        if waits && !it.is_predicted && self.tally.blame_suspect(it, Suspicion::GapInArrivals) {
            return;
        }
        let habits = self.habits.entry(it.body).or_default();
        let catches_up = |(at, _): &(Micros, Sign)| {
            it.first().frame.at - *at < CATCHING_UP && it.off_pace().all(Step::leaps)
        };
        if let Some((_, sign)) = habits.hold.filter(catches_up) {
            return self.tally.add_break(it, sign, true);
        }
        let habit = habits.judder(it);
        let sign = (flash.map(Sign::from))
            .or_else(|| server_hitch::look(it).map(Sign::from))
            .or(habit.filter(|_| it.longest_hold() < Micros::from_millis(100)))
            .or_else(|| short_buffer::look(it).map(Sign::from))
            .or_else(|| {
                let seen = misprediction::look(it)?;
                Some(self.inputs.look(it).map_or(seen.into(), Sign::from))
            })
            .or_else(|| {
                clock_jump::look(it)
                    .filter(|_| !chasing::is_eased(it))
                    .map(Sign::from)
            })
            .or_else(|| wrong_pose::look(it).map(Sign::from))
            .unwrap_or_else(|| unknown::look(it).into());
        if !self.tally.blame_aftermath(it, sign.kind()) {
            self.tally.add_break(it, sign, habit == Some(sign));
            if habit == Some(sign) && it.recurrences() >= LEAST_PAUSES {
                habits.see_judder(it, sign);
            }
            habits.hold = (it.longest_hold() > Micros::ZERO).then_some((it.last().frame.at, sign));
        }
    }
}

/// Whether a break is too small to notice, or may be the game's own knock, turn, dash, pause or teleport.
fn is_excused(it: &Break) -> bool {
    if it.awaits_its_buffer() {
        return true;
    }
    if it.worst().pace.error_m < LEAST_LONE_M.max(1.5 * it.rounding_m)
        && it.longest_hold() < LONG_FRAME
    {
        return true;
    }
    if it.has_truth() {
        let swings =
            |step: &Step| !step.pace.is_steady && (1.0..CUBIC_SWING).contains(&step.pace.share);
        // With no arrivals, a slow wall clock also puts a body ahead of its updates.
        let is_surely_guessed = it.is_predicted || (it.is_guessed() && it.knows_arrivals());
        let is_cubic = it.longest_hold() == Micros::ZERO
            && it.off_pace().all(swings)
            && !is_surely_guessed
            && !it.has_uneven_clock();
        return is_cubic || uneven_source::is_faithful(it) || misprediction::was_foreseen(it);
    }
    let worst = it.worst();
    let only_slows = !it.off_pace().any(|step| step.leaps() || step.goes_back());
    let after = it.context.get(it.own.end).filter(|step| step.moves());
    // After a stall, a body leaps the way that it was going, by about as far as it missed.
    let makes_up = after.is_some_and(|after| {
        let missed = after.velocity() * it.longest_hold().as_secs_f32();
        worst.moved.distance(missed) < 0.6 * worst.moved.length()
    });
    let is_lone = it.off_pace().count() == 1 && !makes_up;
    let is_dash = it.own.len() >= 3
        && it.steps().iter().all(Step::moves)
        && !it.off_pace().any(Step::goes_back)
        && !makes_up;
    ((only_slows || is_dash) && it.recurrences() < LEAST_PAUSES)
        || (is_lone && (worst.moved.length() > TELEPORT_M || after.is_none()))
}

impl Observer for Blame {
    fn see_break(&mut self, it: &Break) {
        let stuck = || stuck_body::look(it, self.others_move(it)).map(Sign::from);
        // Where arrivals are logged, the timing tells more of a pause.
        let absence = self.server_absence.filter(|_| !it.knows_arrivals());
        let lasting = server_hitch::look_for_end(it)
            .or_else(|| server_hitch::look_for_absence(it, absence?))
            .map(Sign::from)
            .or_else(stuck);
        let was_stuck = self.habits.get(&it.body).and_then(|habits| habits.stuck);
        let lasting = lasting.or(was_stuck.filter(|_| it.last().is_still()));
        if let Some(sign) = lasting {
            self.habits.entry(it.body).or_default().stuck = Some(sign);
            return self.tally.add_break(it, sign, true);
        }
        let Some(sign) = self.judder(it) else {
            return self.blame_one(it);
        };
        // A hitch that the server never makes up leaves the client's clock ahead for a while.
        if sign.kind() == FindingKind::ShortBuffer && self.tally.blame_aftermath(it, sign.kind()) {
            return;
        }
        let sign = self.habits.entry(it.body).or_default().see_judder(it, sign);
        // No judder takes a body backwards, so each step back is a break of its own.
        let backs = it
            .own
            .clone()
            .filter(|index| it.context[*index].goes_back());
        for index in backs.filter(|_| {
            !matches!(
                sign.kind(),
                FindingKind::UnevenSource | FindingKind::WrongPose
            )
        }) {
            let is_off = |index: &usize| it.context[*index].is_off;
            let end = (index..it.own.end.min(index + 4))
                .rfind(is_off)
                .unwrap_or(index)
                + 1;
            self.blame_one(&Break {
                own: index..end,
                ..*it
            });
        }
        self.blame_freezes(it);
        self.tally.add_break(it, sign, true);
    }

    fn see_stretch(&mut self, it: &Stretch) {
        self.has_ghost |= it.has_outlived_truth;
        self.coarsest_grid_m = self.coarsest_grid_m.max(it.grid_m);
        let is_at_home = it.steps.is_empty() && it.fit.is_none_or(|fit| fit.miss_m < 0.1);
        if is_at_home && !self.habits.contains_key(&it.body) {
            return;
        }
        let habits = self.habits.entry(it.body).or_default();
        habits.seen_at = it.end;
        habits.lag = it.fit.and_then(|fit| Some((it.end, fit.lag?)));
        if let Some(step) = it.steps.iter().rfind(|step| Step::moves(step)) {
            habits.moved_at = step.frame.at;
            habits.stuck = None;
            let (time, until) = self.motion;
            let more = (it.end - it.start.max(until)).max(Micros::ZERO);
            if step.frame.counts {
                self.motion = (time + more, until.max(it.end));
            }
            self.moving_stretches[usize::from(it.has_truth)] += 1;
            match it.has_truth {
                true => self.with_truth.get_or_insert(it.body),
                false => self.without_truth.get_or_insert(it.body),
            };
        }
        if habits.stuck.is_some() {
            return;
        }
        habits.short_buffer.see(it);
        let parted = habits.divergence.see(it);
        let lagged = habits
            .extra_lag
            .see(it)
            .filter(|_| !habits.divergence.is_slipping());
        for spell in parted.into_iter().chain(lagged) {
            self.tally.add_spell(spell, Some((it.body, it.kind)));
        }
        let lag = it.fit.and_then(|fit| fit.lag).filter(|_| !it.is_predicted);
        self.lags.extend(lag);
    }
}
