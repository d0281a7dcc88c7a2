//! A what-if on another game's arrivals checks itself: at the game's own settings, Laglab's
//! interpolator must stutter as the game did. If not, what a setting does to it says little of
//! what that setting would do to the game.

use std::collections::BTreeMap;
use std::sync::Arc;

use super::Arrivals;
use super::arrivals::ArrivalsRun;
use crate::analysis::findings::{FindingKind, verdict};
use crate::analysis::metrics::{ClientReport, Metrics, Report};
use crate::emulator::client::Detail;
use crate::evidence::frame::{ClientId, Frame};
use crate::evidence::recording::{Budget, Damage, Progress, Resumable};
use crate::words::counted;
use crate::words::note::Note;

/// Two runs are alike if they differ by this share of the greater, in stutters and in rough time.
const TOLERANCE: f64 = 0.35;
/// A few frames a minute, by which any two interpolators may differ.
const ROUGH_NOISE_PCT: f64 = 0.2;
/// Laglab's clock recovers from a stall in its own way, which may split one stutter into several.
const MOST_PIECES: u64 = 3;

/// Judges the game's frames, and the same frames as Laglab draws them.
pub struct SelfCheck {
    arrivals: Arrivals,
    logged: Box<dyn Iterator<Item = Result<Arc<Frame>, Damage>> + Send>,
    replay: ArrivalsRun,
    game: Metrics,
    control: Metrics,
    /// The control again with no poses, as a search plays a long log.
    timed: Option<(ArrivalsRun, Metrics)>,
}

/// What a [`SelfCheck`] found.
#[derive(Clone, Debug)]
pub struct Reproduction {
    game: Report,
    /// Laglab's interpolator at the game's own settings. A change is credited only with how it
    /// differs from this.
    pub control: Report,
    timed_control: Option<Report>,
    /// What `game` is called.
    original: &'static str,
    knows_delays: bool,
}

impl SelfCheck {
    pub fn new(arrivals: &Arrivals) -> Self {
        let timed = || arrivals.play_all(vec![arrivals.scenario().clone()], Detail::Timing);
        Self {
            timed: arrivals.is_long().then(|| (timed(), Metrics::new())),
            logged: Box::new(arrivals.recording.scan()),
            replay: arrivals.play(arrivals.scenario().clone()),
            arrivals: arrivals.clone(),
            game: Metrics::new(),
            control: Metrics::new(),
        }
    }
}

impl Resumable for SelfCheck {
    type Output = Reproduction;
    type Error = Damage;

    fn step(&mut self, budget: Budget) -> Result<Progress<Reproduction>, Damage> {
        let mut reached = Default::default();
        for _ in 0..budget.ticks() {
            let Some((played, logged)) = self.replay.next().zip(self.logged.next().transpose()?)
            else {
                return Ok(Progress::Done(Reproduction {
                    game: self.game.report(0),
                    control: self.control.report(0),
                    timed_control: self.timed.as_ref().map(|(_, it)| it.report(0)),
                    original: self.arrivals.original(),
                    knows_delays: self.arrivals.knows_delays(),
                }));
            };
            self.game.measure(&logged);
            self.control.measure(&played);
            if let Some((run, metrics)) = &mut self.timed {
                run.step_views(|_, frame| metrics.measure(frame));
            }
            reached = played.tick;
        }
        Ok(Progress::at(reached, self.replay.last_tick()))
    }
}

impl Reproduction {
    /// Whether every client stutters as it did in the game.
    pub fn holds(&self) -> bool {
        self.first_miss().is_none()
    }

    /// One client's stutters in the control, by their causes.
    pub fn verdict(&self, client: ClientId) -> String {
        let report = self.control.client(client);
        let counts = report.and_then(|it| it.stutters_by_cause.as_ref());
        counts.map_or("No verdict".into(), verdict)
    }

    /// The control that runs with this much `detail` can be compared with.
    pub(crate) fn control_with(&self, detail: Detail) -> &Report {
        let timed = self.timed_control.as_ref();
        (timed.filter(|_| detail == Detail::Timing)).unwrap_or(&self.control)
    }

    /// A client whose game could not be judged, with neither poses nor a render clock, is a miss.
    fn first_miss(&self) -> Option<(&ClientReport, &ClientReport)> {
        let clients = self.game.clients.iter();
        let mut pairs = clients.filter_map(|it| Some((it, self.control.client(it.client)?)));
        pairs.find(|(game, control)| {
            !(self.knows_delays || game.rough_pct.is_some()) || !are_alike(game, control)
        })
    }

    /// The finding in sentences. It is a warning unless it holds.
    pub fn note(&self) -> Note {
        let it = self.original;
        let Some((game, control)) = self.first_miss() else {
            let mut pairs = self.game.clients.iter().zip(&self.control.clients);
            let likeness = match pairs.all(|(game, control)| looks_alike(game, control)) {
                true => format!("behaves much as {it} did"),
                false => {
                    format!("runs out of updates as often as {it} did, but shows it differently")
                }
            };
            let [game, control] = [&self.game, &self.control].map(|it| in_stutters(&it.clients));
            return Note::assumption(format!(
                "At {it}'s own settings Laglab's interpolator {likeness}. It has \
                 {control}, and {it} had {game}."
            ));
        };
        if !self.knows_delays {
            return Note::warning(format!(
                "This does not reproduce {it}, whose own delay is not in its log. Log `render_tick` \
                 before you trust a what-if."
            ));
        }
        let whose = match self.game.clients.len() {
            1 => String::new(),
            _ => format!(" for {}", game.client),
        };
        let meaning = if !has_its_other_causes(game, control) {
            "The cure is in the game's clock, its algorithm or its server, and not in a setting."
        } else if (game.rough_pct, stalls(game)) > (control.rough_pct, stalls(control)) {
            "The game's clock or algorithm copes worse, so it may need more delay than Laglab's."
        } else {
            "The game's clock or algorithm copes better, so it may need less delay than Laglab's."
        };
        let [game, control] = [game, control].map(|it| in_stutters(std::slice::from_ref(it)));
        Note::warning(format!(
            "This does not reproduce {it}{whose}: at the same settings Laglab's interpolator has \
             {control}, and {it} had {game}. {meaning}"
        ))
    }
}

/// Stalls are alike if they look alike, or if they come as often. A game that skips a whole frame
/// when it runs out shows a short stall that Laglab's interpolator hides.
fn are_alike(game: &ClientReport, control: &ClientReport) -> bool {
    let stall_as_often = (game.stalls_per_min.zip(control.stalls_per_min))
        .is_some_and(|(a, b)| a > 0.0 && is_near(a, b, 0.0));
    let is_as_frozen = (game.frozen_pct.zip(control.frozen_pct))
        .is_some_and(|(a, b)| is_near(a, b, ROUGH_NOISE_PCT));
    has_its_other_causes(game, control)
        && (looks_alike(game, control) || (stall_as_often && is_as_frozen))
}

fn looks_alike(game: &ClientReport, control: &ClientReport) -> bool {
    let is_as_rough =
        (game.rough_pct.zip(control.rough_pct)).is_none_or(|(a, b)| is_near(a, b, ROUGH_NOISE_PCT));
    let [had, has] = [game, control].map(|it| pooled(it).values().sum::<u64>());
    is_as_rough
        && is_few(stalls(game).saturating_sub(stalls(control)), had)
        && has <= MOST_PIECES * (had + 1)
}

fn is_near(a: f64, b: f64, noise: f64) -> bool {
    (a - b).abs() <= noise + TOLERANCE * a.max(b)
}

/// Whether `control` has nearly all of the game's stutters that are not stalls.
fn has_its_other_causes(game: &ClientReport, control: &ClientReport) -> bool {
    let (had, mut has) = (pooled(game), pooled(control));
    // Laglab's clock follows a slow server, so it has no stutter that is like the game's.
    has.remove(&FindingKind::SlowServer);
    let others = had
        .iter()
        .filter(|(kind, _)| **kind != FindingKind::ShortBuffer);
    let missing = others.map(|(kind, count)| count.saturating_sub(*has.get(kind).unwrap_or(&0)));
    is_few(missing.sum(), had.values().sum())
}

fn is_few(count: u64, among: u64) -> bool {
    count as f64 <= (TOLERANCE * among as f64).max(1.0)
}

/// The stutters that were stalls.
fn stalls(client: &ClientReport) -> u64 {
    pooled(client)
        .remove(&FindingKind::ShortBuffer)
        .unwrap_or(0)
}

/// Stutters by cause, with all stalls together: a millisecond of delay can change a stall's cause.
fn pooled(client: &ClientReport) -> BTreeMap<FindingKind, u64> {
    use FindingKind::{LatePacket, PacketLoss, ServerHitch, ShortBuffer, Unknown};
    let mut counts = BTreeMap::new();
    for (&cause, count) in client.stutters_by_cause.iter().flatten() {
        let is_stall = matches!(cause, LatePacket | PacketLoss | ServerHitch | Unknown);
        *counts
            .entry(if is_stall { ShortBuffer } else { cause })
            .or_default() += count;
    }
    counts
}

/// As in "3 stutters (rough 0.4% of the time)".
pub(crate) fn in_stutters(clients: &[ClientReport]) -> String {
    let count: u64 = clients.iter().flat_map(|it| pooled(it).into_values()).sum();
    let rough = (clients.iter().filter_map(|it| it.rough_pct)).reduce(f64::max);
    let rough = rough.filter(|pct| *pct >= 0.05);
    let rough = rough.map(|pct| format!(" (rough {pct:.1}% of the time)"));
    counted(count as usize, "stutter") + &rough.unwrap_or_default()
}
