//! Emulated sessions with planted faults, and their logs.

use std::collections::BTreeMap;

use laglab_netcore::time::Micros;
use laglab_sim::Session;
use laglab_sim::analysis::findings::{FindingKind, Judge, Stutter};
use laglab_sim::analysis::metrics::{ClientReport, FigurePath, Metrics, Report};
use laglab_sim::analysis::review::{Comparison, Review, Verdict};
use laglab_sim::emulator::LogWriter;
use laglab_sim::evidence::frame::{ClientId, Direction, Frame, SnapshotArrival};
use laglab_sim::evidence::recording::{Recording, Resumable};
use laglab_sim::ingest::game_log::{LogError, LogFile, LogImport, Selection};
use laglab_sim::scenario::{Action, Scenario};
use laglab_sim::settings::{no_files, parse_change};

pub const FIRST: ClientId = ClientId::FIRST;

/// Each file's name and text, the server's first.
pub type Logs = Vec<(String, String)>;

pub struct Planted {
    pub scenario: Scenario,
    /// When each fault was planted, and the cause that its stutter must get.
    pub faults: Vec<(Micros, FindingKind)>,
}

impl Planted {
    /// `sets` is `KEY=VALUE` pairs between spaces, on top of an interpolating client.
    pub fn new(sets: &str, seconds: f64) -> Self {
        let sets: Vec<_> = ["client.mode=interpolate"]
            .into_iter()
            .chain(sets.split_whitespace())
            .collect();
        let scenario = Scenario::from_sets(&sets)
            .unwrap()
            .with_seconds(seconds)
            .unwrap();
        Self {
            scenario,
            faults: Vec::new(),
        }
    }

    pub fn act(&mut self, seconds: f64, action: Action) {
        let tick = self
            .scenario
            .tick_rate()
            .tick_from(Micros::from_secs_f64(seconds));
        self.scenario.insert(tick, action).unwrap();
    }

    pub fn set(&mut self, seconds: f64, change: &str) {
        let (key, value) = parse_change(change, &mut no_files).unwrap();
        self.act(seconds, Action::Set(key, value));
    }

    /// A fault that lasts `ms`.
    pub fn plant(&mut self, seconds: f64, cause: FindingKind, ms: u32) {
        let client = FIRST;
        self.faults.push((Micros::from_secs_f64(seconds), cause));
        match cause {
            FindingKind::ServerHitch => self.act(seconds, Action::Hitch { ms }),
            FindingKind::LatePacket => self.act(seconds, Action::LagSpike { client, ms }),
            FindingKind::ClientHitch => self.act(seconds, Action::Freeze { client, ms }),
            FindingKind::PacketLoss => {
                let direction = Direction::Down;
                for tick in 0..ms * self.scenario.tick_rate().hz() / 1000 {
                    let at = seconds + f64::from(tick) / f64::from(self.scenario.tick_rate().hz());
                    self.act(at, Action::DropNext { client, direction });
                }
            }
            other => panic!("{other} is not planted by one action"),
        }
    }

    /// Each of the four faults in turn, every 2.5 s, from 200 to 600 ms long.
    pub fn with_faults(mut self, seed: u64) -> Self {
        use FindingKind::*;
        self.scenario = self.scenario.with_seed(seed);
        for index in 0..((self.scenario.seconds() - 4.0) / 2.5) as u64 {
            let luck = xxhash_rust::xxh3::xxh3_64_with_seed(&index.to_le_bytes(), seed);
            let cause =
                [ServerHitch, PacketLoss, LatePacket, ClientHitch][(index + seed) as usize % 4];
            let seconds = 2.5 + 2.5 * index as f64 + (luck % 300) as f64 / 1000.0;
            self.plant(seconds, cause, 200 + (luck >> 32) as u32 % 400);
        }
        self
    }

    pub fn run(&self) -> (Recording, Logs) {
        let mut recording = Recording::emulated(self.scenario.clone());
        let mut session = Session::new(self.scenario.clone());
        let mut writer = LogWriter::new(&self.scenario);
        while session.next_tick() <= self.scenario.last_tick() {
            writer.push(&recording.advance(&mut session).unwrap());
        }
        let logs = writer
            .take()
            .map(|(side, text)| (LogWriter::file_name(side), text));
        (recording, logs.collect())
    }
}

pub fn log_file(name: &str, bytes: impl Into<Vec<u8>>) -> LogFile {
    let bytes = bytes.into();
    LogFile {
        name: name.into(),
        len: bytes.len() as u64,
        last_t: None,
        source: Box::new(std::io::Cursor::new(bytes)),
    }
}

pub fn try_import(logs: &[(String, impl AsRef<[u8]>)]) -> Result<Recording, LogError> {
    import_part(logs, Selection::default())
}

pub fn import_part(
    logs: &[(String, impl AsRef<[u8]>)],
    selection: Selection,
) -> Result<Recording, LogError> {
    let files = logs
        .iter()
        .map(|(name, text)| log_file(name, text.as_ref()));
    LogImport::new("game", files.collect(), selection)?.finish()
}

#[track_caller]
pub fn import(logs: &Logs) -> Recording {
    try_import(logs).unwrap()
}

pub fn review_of(logs: &Logs) -> Review {
    Review::of("game", &import(logs)).unwrap()
}

pub fn compared(before: &Logs, after: &Logs) -> Verdict {
    let comparison = Comparison::new(review_of(before), review_of(after));
    comparison.unwrap().verdict
}

pub fn judge(recording: &Recording) -> Judge {
    let mut judge = Judge::default();
    recording
        .scan()
        .for_each(|frame| judge.push(&frame.unwrap()));
    judge
}

pub fn stutters(recording: &Recording) -> Vec<Stutter> {
    judge(recording).of(FIRST).collect()
}

pub fn causes(recording: &Recording) -> Vec<FindingKind> {
    stutters(recording)
        .iter()
        .map(|stutter| stutter.cause)
        .collect()
}

pub fn whole_report(recording: &Recording) -> Report {
    let mut metrics = Metrics::new();
    recording
        .scan()
        .for_each(|frame| metrics.push(&frame.unwrap()));
    metrics.report_naming(0, Some(recording.bodies()))
}

pub fn figures(recording: &Recording) -> ClientReport {
    whole_report(recording).clients.remove(0)
}

pub fn figure(report: &ClientReport, path: &str) -> Option<f64> {
    path.parse::<FigurePath>().unwrap().read(report)
}

pub fn counts(report: &ClientReport) -> BTreeMap<FindingKind, u64> {
    let mut counts = report.stutters_by_cause.clone().unwrap();
    counts.retain(|_, count| *count > 0);
    counts
}

/// The logs with each line changed, or left out.
pub fn edited(
    logs: &Logs,
    edit: impl Fn(&mut serde_json::Map<String, serde_json::Value>) -> bool,
) -> Logs {
    let line = |line: &str| {
        let mut fields = serde_json::from_str(line).unwrap();
        edit(&mut fields).then(|| serde_json::to_string(&fields).unwrap() + "\n")
    };
    logs.iter()
        .map(|(name, text)| (name.clone(), text.lines().filter_map(line).collect()))
        .collect()
}

/// The logs with no field and no event of that name.
pub fn without(logs: &Logs, what: &str) -> Logs {
    edited(logs, |line| {
        line.remove(what);
        line.get("ev").is_none_or(|event| event != what)
    })
}

pub fn has_note(recording: &Recording, words: &str) -> bool {
    recording
        .contents()
        .notes
        .iter()
        .any(|note| note.contains(words))
}

pub type Line = serde_json::Map<String, serde_json::Value>;

/// Changes a number of a line, if it has that field.
pub fn change(line: &mut Line, field: &str, change: impl Fn(f64) -> f64) {
    if let Some(value) = line.get_mut(field).filter(|value| value.is_number()) {
        *value = change(value.as_f64().unwrap()).into();
    }
}

pub fn is(line: &Line, event: &str) -> bool {
    line.get("ev").is_some_and(|name| name == event)
}

/// The line's `t`, or zero for a first line.
pub fn t(line: &Line) -> f64 {
    line.get("t").map_or(0.0, |t| t.as_f64().unwrap())
}

pub fn frames(recording: &Recording) -> Vec<std::sync::Arc<Frame>> {
    recording.scan().map(Result::unwrap).collect()
}

pub fn arrivals(recording: &Recording) -> Vec<SnapshotArrival> {
    let of = |frame: &std::sync::Arc<Frame>| Some(frame.client(FIRST)?.snapshots.clone());
    frames(recording).iter().filter_map(of).flatten().collect()
}

pub fn lost_packets(recording: &Recording) -> usize {
    let frames = frames(recording);
    let packets = frames.iter().flat_map(|frame| &frame.packets);
    packets.filter(|it| it.fate.arrival().is_none()).count()
}

/// The first body's speed in each recorded tick.
pub fn true_speeds(recording: &Recording) -> Vec<f32> {
    let place = |frame: &std::sync::Arc<Frame>| {
        Some(frame.server.as_ref()?.picture.sprites.first()?.position)
    };
    let places: Vec<_> = frames(recording).iter().filter_map(place).collect();
    let hz = recording.tick_rate().hz() as f32;
    // The last tick may be after the last state.
    let steps = places[..places.len() - 1].array_windows();
    steps.map(|[a, b]| a.distance(*b) * hz).collect()
}

/// The least and the greatest.
pub fn range(values: impl IntoIterator<Item = f32>) -> [f32; 2] {
    let widen = |[least, most]: [f32; 2], value: f32| [least.min(value), most.max(value)];
    values.into_iter().fold([f32::MAX, f32::MIN], widen)
}
