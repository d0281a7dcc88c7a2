//! Runs a scenario that is spelled as on the command line.

use laglab_netcore::time::{Micros, Tick};
use laglab_sim::Session;
use laglab_sim::analysis::metrics::{FigurePath, Metrics, Report};
use laglab_sim::evidence::file;
use laglab_sim::evidence::frame::{ClientFrame, ClientId, Correction, DisplayFrame, Frame};
use laglab_sim::evidence::recording::{Recording, Resumable};
use laglab_sim::experiment::tuning::{Batch, Requirement, Row, Sweep, Trial, UnfinishedRows};
use laglab_sim::scenario::{Action, Scenario};
use laglab_sim::settings::{no_files, parse_change};

pub const FIRST: ClientId = ClientId::FIRST;

/// The defaults, changed by `sets`: `KEY=VALUE` pairs between spaces.
pub fn scenario(sets: &str) -> Scenario {
    Scenario::from_sets(&sets.split_whitespace().collect::<Vec<_>>()).unwrap()
}

pub fn set(change: &str) -> Action {
    let (key, value) = parse_change(change, &mut no_files).unwrap();
    Action::Set(key, value)
}

pub fn saved(recording: &Recording) -> Vec<u8> {
    let mut bytes = Vec::new();
    file::save(recording, &mut bytes).unwrap();
    bytes
}

pub fn secs(seconds: f64) -> Micros {
    Micros::from_secs_f64(seconds)
}

pub struct Run {
    pub frames: Vec<Frame>,
    pub report: Report,
}

impl Run {
    pub fn new(sets: &str, seconds: f64) -> Self {
        Self::with(sets, seconds, [])
    }

    /// With actions at the given seconds.
    pub fn with(
        sets: &str,
        seconds: f64,
        actions: impl IntoIterator<Item = (f64, Action)>,
    ) -> Self {
        let mut scenario = scenario(sets).with_seconds(seconds).unwrap();
        for (at, action) in actions {
            scenario
                .insert(scenario.tick_rate().tick_from(secs(at)), action)
                .unwrap();
        }
        Self::of(scenario)
    }

    pub fn of(scenario: Scenario) -> Self {
        let (last, seed) = (scenario.last_tick(), scenario.seed());
        let mut session = Session::new(scenario);
        let frames: Vec<_> = (0..=last.0).map(|_| session.step()).collect();
        let mut metrics = Metrics::new();
        frames.iter().for_each(|frame| metrics.push(frame));
        Self {
            frames,
            report: metrics.report(seed),
        }
    }

    /// A figure of the worst client, which must not be null.
    #[track_caller]
    pub fn figure(&self, path: &str) -> f64 {
        let figure: FigurePath = path.parse().unwrap();
        let sign = if figure.figure().higher_is_better {
            '>'
        } else {
            '<'
        };
        let requirement: Requirement = format!("{path}{sign}0").parse().unwrap();
        let value = requirement.check(std::slice::from_ref(&self.report)).value;
        value.unwrap_or_else(|| panic!("{path} is null in\n{}", self.report))
    }

    /// The share of all clients' corrections that have `cause`.
    pub fn share(&self, cause: &str) -> f64 {
        let sum = |path: &str| -> f64 {
            let path: FigurePath = path.parse().unwrap();
            self.report
                .clients
                .iter()
                .filter_map(|client| path.read(client))
                .sum()
        };
        sum(&format!("corrections_by_cause.{cause}")) / sum("corrections").max(1.0)
    }

    pub fn frame(&self, tick: Tick) -> &Frame {
        &self.frames[tick.0 as usize]
    }

    pub fn client(&self, id: ClientId) -> impl DoubleEndedIterator<Item = &ClientFrame> {
        self.frames.iter().filter_map(move |frame| frame.client(id))
    }

    pub fn displays(&self) -> impl DoubleEndedIterator<Item = &DisplayFrame> {
        self.client(FIRST).flat_map(|client| &client.displays)
    }

    pub fn corrections(&self) -> impl DoubleEndedIterator<Item = &Correction> {
        self.client(FIRST).flat_map(|client| &client.corrections)
    }

    /// The figures between two times, with no warm-up.
    pub fn between(&self, from_seconds: f64, to_seconds: f64) -> Self {
        let range = secs(from_seconds)..secs(to_seconds);
        let frames: Vec<_> = self
            .frames
            .iter()
            .filter(|frame| range.contains(&frame.time))
            .cloned()
            .collect();
        let mut metrics = Metrics::without_warm_up();
        frames.iter().for_each(|frame| metrics.push(frame));
        Self {
            report: metrics.report(self.report.seed),
            frames,
        }
    }
}

/// Asserts that a figure is within a range, and prints the whole report if it is not.
#[macro_export]
macro_rules! assert_figure {
    ($run:expr, $path:literal in $range:expr) => {{
        let (run, range) = (&$run, $range);
        let value = run.figure($path);
        assert!(
            range.contains(&value),
            "{} is {value}, not in {range:?}\n{}",
            $path,
            run.report
        );
    }};
}

/// The defaults changed by `sets`, where any file that they name has these `contents`.
pub fn with_file(sets: &[&str], contents: String) -> Scenario {
    let mut load = |_: &str| Ok(contents.clone().into_bytes());
    let changes: Vec<_> = sets
        .iter()
        .map(|set| parse_change(set, &mut load).unwrap())
        .collect();
    Scenario::from_sets(&[])
        .unwrap()
        .with_changes(&changes)
        .unwrap()
}

/// The rows, and how many simulations they took.
pub fn run_sweep(sweep: &Sweep) -> (Vec<Row>, usize) {
    let variants = Vec::from_iter(0..sweep.variant_count());
    let batches = Vec::from_iter(Batch::all(sweep, &variants, 1));
    let mut unfinished = UnfinishedRows::default();
    let rows = batches.iter().flat_map(|batch| {
        let Ok(reports) = Trial::new(sweep, batch).finish();
        unfinished.add(sweep, batch, reports)
    });
    (rows.collect(), batches.len())
}
