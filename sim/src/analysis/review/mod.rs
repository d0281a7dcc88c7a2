//! A whole run at a glance, and what is made of several: a [`Comparison`] of two, and the
//! [`Triage`] of a playtest.

mod comparison;
mod measure;
mod noise;
mod triage;
mod verdict;

use std::sync::Arc;

use laglab_netcore::time::Tick;
use serde::Serialize;

pub use self::comparison::{
    Comparison, FigureChange, FindingChange, FindingFate, NothingToCompare,
};
pub use self::measure::{Measure, Reading};
pub use self::noise::{Change, Difference};
pub use self::triage::{KindCount, Standing, Triage, Unreadable};
pub use self::verdict::{Outcome, Verdict};
use super::findings::{Coverage, Finding, FindingKind, Judge, Span};
use super::metrics::{ClientReport, Failure, Metrics, Piece, Pieces};
use crate::evidence::frame::{ClientId, Frame};
use crate::evidence::recording::{Budget, Damage, Progress, Recording, Resumable};
use crate::words::note::Note;

/// What each player of one run saw.
#[derive(Clone, Debug, Serialize)]
pub struct Review {
    pub name: String,
    pub seconds: f64,
    /// Worst first, over all players.
    pub findings: Vec<Finding>,
    pub not_checked: Vec<String>,
    /// Those whose own side is in the run, in order of number.
    #[serde(rename = "clients")]
    pub players: Vec<Player>,
    pub notes: Vec<Note>,
    #[serde(skip)]
    pub judge: Judge,
}

#[derive(Clone, Debug, Serialize)]
pub struct Player {
    /// What its game called it, or else its number.
    pub name: String,
    /// In one line.
    pub verdict: String,
    pub coverage: Coverage,
    /// How long it was judged for.
    pub seconds: f64,
    #[serde(flatten)]
    pub figures: ClientReport,
    /// When each fault was seen.
    #[serde(skip)]
    pub spans: Vec<Span>,
    #[serde(skip)]
    moving_s: f64,
    #[serde(skip)]
    pieces: Vec<Piece>,
}

impl Player {
    pub fn client(&self) -> ClientId {
        self.figures.client
    }

    /// Whether its checksums or values were compared with another machine's.
    fn is_checked_for_sync(&self) -> bool {
        self.figures.desyncs.is_some()
    }

    /// What made the game unplayable, where no finding tells of it.
    pub fn breakdown(&self) -> Option<Failure> {
        let has_finding = |it: &_| matches!(it, Failure::StalledThroughout | Failure::ServerEnded);
        self.figures.failure.filter(|it| !has_finding(it))
    }
}

impl Review {
    pub fn of(name: &str, recording: &Recording) -> Result<Self, Damage> {
        Reviewer::new(name, recording).finish()
    }

    pub fn player(&self, client: ClientId) -> Option<&Player> {
        self.players.iter().find(|it| it.client() == client)
    }

    /// The worst finding of this kind.
    pub fn finding(&self, kind: FindingKind) -> Option<&Finding> {
        self.findings.iter().find(|it| it.kind == kind)
    }

    /// The player with the worst finding, or else the first.
    pub fn worst_player(&self) -> Option<&Player> {
        let worst = self.findings.first().and_then(|it| self.player(it.client));
        worst.or(self.players.first())
    }

    /// The most that was checked of any player.
    pub fn coverage(&self) -> Coverage {
        let best = self.players.iter().map(|it| it.coverage).max();
        best.unwrap_or(Coverage::Nothing)
    }
}

/// Reads a recording once, and gives its [`Review`].
pub struct Reviewer {
    name: String,
    recording: Recording,
    frames: Box<dyn Iterator<Item = Result<Arc<Frame>, Damage>> + Send>,
    metrics: Metrics,
    pieces: Option<Pieces>,
}

impl Reviewer {
    pub fn new(name: &str, recording: &Recording) -> Self {
        Self {
            name: name.to_owned(),
            recording: recording.clone(),
            frames: Box::new(recording.scan()),
            metrics: Metrics::new(),
            pieces: Some(Pieces::new(recording.duration())),
        }
    }

    /// Quicker, but the review cannot be plotted or compared.
    pub fn totals_only(self) -> Self {
        Self {
            pieces: None,
            ..self
        }
    }

    fn review(&mut self) -> Review {
        let contents = self.recording.contents();
        let report = self.metrics.report_naming(0, Some(&contents.bodies));
        let judge = std::mem::take(&mut self.metrics).into_judge();
        let pieces = self.pieces.as_mut().map(|it| it.finish(&judge));
        let mut pieces = pieces.unwrap_or_default();
        let player = |figures: ClientReport| {
            let client = figures.client;
            let name = contents.client_names.get(&client).cloned();
            Some(Player {
                seconds: judge.time_judged(client)?.as_secs_f64(),
                name: name.unwrap_or_else(|| client.to_string()),
                verdict: judge.verdict(client),
                coverage: judge.coverage(client),
                moving_s: judge.time_moving(client).as_secs_f64(),
                spans: judge.spans(client),
                pieces: pieces.remove(&client).unwrap_or_default(),
                figures,
            })
        };
        let account = report.account.map(|it| (it.findings, it.not_checked));
        let (findings, not_checked) = account.unwrap_or_default();
        Review {
            name: std::mem::take(&mut self.name),
            seconds: report.seconds,
            findings,
            not_checked,
            players: report.clients.into_iter().filter_map(player).collect(),
            notes: contents.all_notes(),
            judge,
        }
    }
}

impl Resumable for Reviewer {
    type Output = Review;
    type Error = Damage;

    fn step(&mut self, budget: Budget) -> Result<Progress<Review>, Damage> {
        let mut reached = Tick(0);
        for _ in 0..budget.ticks() {
            let has_players = !self.recording.holds_only_packets();
            let Some(frame) = self.frames.next().filter(|_| has_players) else {
                return Ok(Progress::Done(self.review()));
            };
            let frame = frame?;
            self.metrics.measure(&frame);
            if let Some(pieces) = &mut self.pieces {
                pieces.push(&frame, self.metrics.judge());
            }
            reached = frame.tick;
        }
        let last = self.recording.last_tick().unwrap_or_default();
        Ok(Progress::at(reached, last))
    }
}
