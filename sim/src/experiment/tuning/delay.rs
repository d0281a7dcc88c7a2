//! The search that needs no options: which interpolation delay should a game ship?
//!
//! It finds the least delay that is smooth, adds delays to the grid until that is inside it and
//! known to 10 ms, and adds a margin. Each half of the log then tests the margin on the other.

use laglab_netcore::time::Tick;
use serde::Serialize;

use super::{Axis, Goal, Objective, Row, Sweep, SweepError};
use crate::analysis::findings::FindingKind;
use crate::analysis::findings::delay::{
    BEARABLE_DELAY, DELAY_STEP_MS, TOLERATED_STALL_GAP, USUAL_MARGIN, with_margin_ms,
};
use crate::analysis::metrics::FigurePath;
use crate::evidence::frame::ClientId;
use crate::experiment::rerun::Rerun;
use crate::settings::{Change, Key, Settings, Value, no_files};
use crate::words::note::Note;

const DELAY_KEY: &str = "client.interp_ms";
/// Past a bearable delay, each millisecond costs this many times as much.
const UNBEARABLE_PRICE: f64 = 10.0;
/// Hitches, and outages that no delay hides, excuse no more rough time than this.
const MOST_EXCUSED_PCT: f64 = 5.0;
/// Two runs that differ by less rough time than this are as smooth as each other.
const SAME_PCT: f64 = 0.05;
/// Roughness falls in steps, so an answer in the last part of the grid may be only a ledge.
const SURELY_INSIDE: f64 = 0.7;
const LONGEST_MS: f64 = 2000.0;

/// What the advised delay is made of.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
pub struct Margin {
    /// The least delay that was smooth on these arrivals.
    pub least_ms: f64,
    /// The least for the calmer half of them, unless the halves play the same stretch of a log.
    pub calmer_half_ms: Option<f64>,
    /// Whether the usual margin over that covers the other half.
    pub holds: Option<bool>,
    #[serde(skip)]
    advised_ms: f64,
}

impl Margin {
    /// In sentences, for the delay that was chosen.
    fn note(&self, chosen_ms: f64) -> Note {
        let least = format!("The least delay that will do is {} ms", self.least_ms);
        if chosen_ms < self.advised_ms {
            return Note::warning(format!(
                "{least}. A full margin for a worse match would make it {} ms, which misses the requirements.",
                self.advised_ms
            ));
        }
        let margin = format!("{least}, and the rest is a margin for a worse match.");
        match self.holds.zip(self.calmer_half_ms) {
            Some((true, _)) => Note::assumption(format!(
                "{margin} A delay chosen so on either half of the run also holds on the other."
            )),
            Some((false, calmer_ms)) => Note::warning(format!(
                "{margin} The margin is doubled, since half of the run needs only {calmer_ms} ms, and \
                 would have misled. A longer log would be surer."
            )),
            None => Note::warning(format!(
                "{margin} The log is shorter than a run, so the margin was not tested. A log of a few \
                 minutes would be surer."
            )),
        }
    }
}

fn key(name: &str) -> Key {
    name.parse().expect("it is in the table")
}

fn delay_axis(values: &str) -> Axis {
    let axis = Axis::parse(&format!("{DELAY_KEY}={values}"), &mut no_files);
    axis.expect("the delays are within the setting's range")
}

fn figure(name: &str) -> FigurePath {
    name.parse().expect("it is a figure")
}

impl Sweep {
    /// Twenty delays, up to about twice the one in `settings`, as a range for [`Axis::parse`].
    pub fn first_delays(settings: &Settings) -> String {
        let own = settings.client(ClientId::FIRST).interp;
        let step_ms = DELAY_STEP_MS * (own.as_millis_f64() / 100.0).round().clamp(1.0, 5.0);
        format!("{step_ms}..{}:{step_ms}", 20.0 * step_ms)
    }

    /// The search for a delay, on a grid of Laglab's own choosing. Unless `fixed` says otherwise,
    /// the clients interpolate, and their delay does not adapt.
    pub fn for_delay(
        base: impl Into<Rerun>,
        mut fixed: Vec<Change>,
        seeds: usize,
    ) -> Result<Self, SweepError> {
        let base = base.into();
        if let Ok(start) = base.changed(Tick(0), &fixed) {
            let (settings, first) = (start.settings(), ClientId::FIRST);
            let ignores_delay = !key(DELAY_KEY).declaration().is_relevant(settings, first);
            let adapts = settings.client(first).adaptive_interp;
            for (is_needed, name, value) in [
                (ignores_delay, "client.mode", Value::Choice("interpolate")),
                (adapts, "client.adaptive_interp", Value::Bool(false)),
            ] {
                if is_needed && fixed.iter().all(|(it, _)| it.declaration().name != name) {
                    fixed.extend(settings.unmasked((key(name), value)));
                }
            }
        }
        let grid = delay_axis(&Self::first_delays(base.scenario().settings()));
        let mut sweep = Self::new(base, fixed, vec![grid], seeds)?;
        sweep.has_own_grid = true;
        Ok(sweep)
    }

    /// The figure that says how smooth a variant is: the time spent rough or, where that is too
    /// slow to find or there are no poses, the time spent frozen.
    pub fn roughness(&self) -> FigurePath {
        let shapes_path = |key: Key| {
            let names = ["client.curve", "client.extrapolate_ms", "client.script"];
            names.contains(&key.declaration().name)
        };
        let first = self.scenario(0);
        let extrapolates = first.settings().client(ClientId::FIRST).extrapolate.0 > 0;
        let needs_poses = extrapolates || self.named_keys().any(shapes_path);
        let is_timed = match self.arrivals() {
            Some(arrivals) => !arrivals.has_poses() || (arrivals.is_long() && !needs_poses),
            None => self.players.is_some() && !needs_poses,
        };
        figure(if is_timed { "frozen_pct" } else { "rough_pct" })
    }

    /// The grid with more delays, if the search for one needs any. `rows` are all of this grid's,
    /// and are renumbered for the new one.
    pub fn extended(&self, goal: &Goal, rows: &mut [Row]) -> Option<Self> {
        self.seeks_delay(goal).then_some(())?;
        let mut delays = Vec::from_iter((0..self.variant_count()).map(|it| self.delay_ms(it)));
        delays.extend(self.delays_to_add(goal, rows));
        delays.sort_by(f64::total_cmp);
        delays.dedup();
        (delays.len() > self.variant_count()).then_some(())?;
        for row in rows {
            row.variant = delays.partition_point(|ms| *ms < self.delay_ms(row.variant));
        }
        let list = Vec::from_iter(delays.iter().map(f64::to_string)).join(",");
        let mut wider = self.clone();
        wider.axes = vec![delay_axis(&list)];
        Some(wider)
    }

    fn delays_to_add(&self, goal: &Goal, rows: &[Row]) -> Vec<f64> {
        let longest = self.delay_ms(self.variant_count() - 1);
        let least = self.least_smooth(goal, rows);
        if !least.is_some_and(|it| it.is_inside) && longest < LONGEST_MS {
            let step = DELAY_STEP_MS * (longest / 10.0 / DELAY_STEP_MS).ceil();
            let added = (1..=10).map(|steps| longest + step * f64::from(steps));
            return added.map(|ms| ms.min(LONGEST_MS)).collect();
        }
        let Some(Least { row, .. }) = least else {
            return Vec::new();
        };
        let below = (row.variant.checked_sub(1)).map_or(0.0, |it| self.delay_ms(it));
        let between = (1..).map(|steps| below + DELAY_STEP_MS * f64::from(steps));
        let between = Vec::from_iter(between.take_while(|ms| *ms < self.delay_ms(row.variant)));
        match between.is_empty() {
            true => vec![self.margin_over(row, rows).advised_ms],
            false => between,
        }
    }

    /// The row to recommend, if this is the search for a delay and some row meets `goal`.
    pub(super) fn advised<'a>(&self, goal: &Goal, rows: &'a [Row]) -> Option<&'a Row> {
        let advised_ms = self.margin(goal, rows)?.advised_ms;
        (rows.iter()).rfind(|row| goal.is_met(row) && self.delay_ms(row.variant) <= advised_ms)
    }

    /// What the advised delay is made of, if this is the search for one.
    pub fn margin(&self, goal: &Goal, rows: &[Row]) -> Option<Margin> {
        Some(self.margin_over(self.least_smooth(goal, rows)?.row, rows))
    }

    /// What margin the delay of the `chosen` row has, if a delay was sought.
    pub fn margin_note(&self, goal: &Goal, rows: &[Row], chosen: &Row) -> Option<Note> {
        let is_delay =
            matches!(&self.axes[..], [only] if only.key().declaration().name == DELAY_KEY);
        (is_delay && goal.is_met(chosen) && !goal.maximize).then_some(())?;
        let chosen_ms = self.delay_ms(chosen.variant);
        Some(match self.margin(goal, rows) {
            Some(margin) => margin.note(chosen_ms),
            None => Note::assumption(format!(
                "That has no margin for a worse match. With the usual one it is {} ms.",
                self.with_margin_ms(chosen_ms, USUAL_MARGIN)
            )),
        })
    }

    fn margin_over(&self, least: &Row, rows: &[Row]) -> Margin {
        let (least_ms, roughness) = (self.delay_ms(least.variant), self.roughness());
        let needed_ms = |half: usize| {
            let rough = |row: &Row| Some(row.halves_pct(roughness)?[half]);
            let enough = rough(least)? + SAME_PCT;
            let row = (rows.iter()).find(|row| rough(row).is_some_and(|pct| pct <= enough))?;
            Some(self.delay_ms(row.variant))
        };
        let repeats_log = (0..self.player_count()).any(|player| {
            let run = self.scenario_for(0, player);
            run.log_seconds().is_some_and(|it| it < 0.9 * run.seconds())
        });
        let calmer_half_ms = (needed_ms(0).zip(needed_ms(1)))
            .map(|(first, second)| first.min(second))
            .filter(|_| !repeats_log);
        let holds = calmer_half_ms.map(|ms| self.with_margin_ms(ms, USUAL_MARGIN) >= least_ms);
        let share = USUAL_MARGIN * if holds == Some(false) { 2.0 } else { 1.0 };
        Margin {
            least_ms,
            calmer_half_ms,
            holds,
            advised_ms: self.with_margin_ms(least_ms, share),
        }
    }

    /// The least delay that meets the requirements, if that is what is asked. Otherwise the least
    /// that leaves only hitches, whose cure is elsewhere, or past which more is not worth its price.
    fn least_smooth<'a>(&self, goal: &Goal, rows: &'a [Row]) -> Option<Least<'a>> {
        self.seeks_delay(goal).then_some(())?;
        let inside = |row| Least {
            row,
            is_inside: true,
        };
        if matches!(goal.objective, Objective::Setting(_)) && !goal.requirements.is_empty() {
            return rows.iter().find(|row| goal.is_met(row)).map(inside);
        }
        let mean = |row: &Row, figure| row.spread(figure).map_or(f64::INFINITY, |it| it.mean);
        let (roughness, stalls) = (self.roughness(), figure("stalls_per_min"));
        let rough = |row: &Row| mean(row, roughness);
        let cost = |row: &Row| rough(row) + price_pct(self.delay_ms(row.variant));
        // A shorter delay than another game's own is never bought with a rougher picture.
        let own =
            (self.arrivals()).map(|it| it.scenario().settings().client(ClientId::FIRST).interp);
        let is_shorter =
            |row: &Row| own.is_some_and(|own| self.delay_ms(row.variant) < own.as_millis_f64());
        let at_own = (rows.iter().find(|row| !is_shorter(row))).map_or(f64::INFINITY, rough);
        // Frames that keep step with the snapshots can hide a delay that does not reach the next one.
        let first = self.scenario(0);
        let floor_ms = match first.settings().client(ClientId::FIRST).extrapolate.0 {
            0 => (1000.0 / first.settings().snapshot_hz).floor(),
            _ => 0.0,
        };
        let is_allowed = |row: &&Row| {
            goal.is_met(row)
                && self.delay_ms(row.variant) >= floor_ms
                && (!is_shorter(row) || rough(row) <= at_own)
        };
        let allowed = || rows.iter().filter(is_allowed);
        let cheapest = allowed().min_by(|a, b| cost(a).total_cmp(&cost(b)))?;
        // Delay that only shortens an outage, and does not hide it, buys little.
        let is_as_good = |row: &&Row| {
            let stalls_no_more = mean(row, stalls) <= mean(cheapest, stalls);
            rough(row) <= rough(cheapest) + MOST_EXCUSED_PCT
                && (leaves_only_hitches(row) || (stalls_no_more && !leaves_only_hitches(cheapest)))
        };
        let row = allowed().find(is_as_good).unwrap_or(cheapest);
        let longest = self.delay_ms(self.variant_count() - 1);
        let is_inside = leaves_only_hitches(row)
            || mean(row, stalls) == 0.0
            || self.delay_ms(cheapest.variant) <= SURELY_INSIDE * longest;
        Some(Least { row, is_inside })
    }

    /// Whether the grid was left to Laglab, and the goal is a smooth picture or a short delay.
    fn seeks_delay(&self, goal: &Goal) -> bool {
        let is_usual = || match goal.objective {
            Objective::Figure(figure) => figure == self.roughness(),
            Objective::Setting(_) => true,
        };
        self.has_own_grid && !goal.maximize && is_usual()
    }

    fn delay_ms(&self, variant: usize) -> f64 {
        match self.axes[0].values()[variant] {
            Value::Number(ms) => ms,
            _ => f64::INFINITY,
        }
    }

    fn with_margin_ms(&self, least_ms: f64, share: f64) -> f64 {
        let frame_ms = 1000.0 / self.scenario(0).settings().display_hz;
        with_margin_ms(least_ms, share, frame_ms).min(LONGEST_MS)
    }
}

#[derive(Clone, Copy)]
struct Least<'a> {
    row: &'a Row,
    /// No longer delay than the grid has could be the answer.
    is_inside: bool,
}

/// How much rough time a delay must save to be worth having, in percentage points.
fn price_pct(delay_ms: f64) -> f64 {
    let unbearable_ms = (delay_ms - BEARABLE_DELAY.as_millis_f64()).max(0.0);
    100.0 * (delay_ms + UNBEARABLE_PRICE * unbearable_ms) / TOLERATED_STALL_GAP.as_millis_f64()
}

/// A hitch also jolts the clock. Whether a frame shows that is chance, and not the delay's doing.
fn leaves_only_hitches(row: &Row) -> bool {
    use FindingKind::{ClientHitch, ClockJump, ServerHitch};
    let mut clients = row.reports.iter().flat_map(|it| &it.clients);
    let mut causes = super::arrivals::counts(&row.reports).into_keys();
    clients.all(|it| it.stutters_by_cause.is_some())
        && causes.all(|it| matches!(it, ServerHitch | ClientHitch | ClockJump))
}
