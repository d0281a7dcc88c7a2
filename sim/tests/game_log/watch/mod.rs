//! Logs that are watched while they grow, on virtual time.

mod circle;
mod coming_and_going;
mod like_an_import;
mod relayed;

use std::collections::BTreeMap;

use laglab_netcore::time::Micros;
use laglab_sim::analysis::findings::{Finding, FindingKind};
use laglab_sim::evidence::recording::{Budget, Progress, Recording};
use laglab_sim::ingest::capture::SeenPacket;
use laglab_sim::ingest::game_log::{LogId, LogWatch};
use rand::{Rng, SeedableRng};
use rand_pcg::Pcg64;
use serde_json::Value;

use crate::planted::{Logs, judge};

/// The wall clock when a made-up game starts.
const UNIX_S: f64 = 1_790_000_000.0;

fn wall_clock(seconds: f64) -> Micros {
    Micros::from_secs_f64(UNIX_S) + Micros::from_secs_f64(seconds)
}

/// A log, with the second at which each line is written.
#[derive(Clone, Default)]
struct Tape {
    name: String,
    lines: Vec<(f64, String)>,
}

impl Tape {
    fn text(&self) -> String {
        self.lines.iter().map(|(_, line)| &**line).collect()
    }
}

fn logs_of(tapes: &[Tape]) -> Logs {
    tapes
        .iter()
        .map(|it| (it.name.clone(), it.text()))
        .collect()
}

/// Times the lines by `unix_s`. With none, the quickest tick takes 20 ms from the first log.
fn tapes_of(logs: &Logs) -> Vec<Tape> {
    let mut ticks = BTreeMap::new();
    let tape = |(index, (name, text)): (usize, &(String, String))| {
        let parse = |line| serde_json::from_str::<Value>(line).unwrap_or_default();
        let lines: Vec<_> = text
            .split_inclusive('\n')
            .map(|it| (parse(it), it))
            .collect();
        let times = || {
            lines
                .iter()
                .filter_map(|(it, _)| Some((it["t"].as_f64()?, it)))
        };
        for (t, line) in times().filter(|_| index == 0) {
            ticks.entry(line["tick"].as_i64()).or_insert(t);
        }
        let recvs = times().filter(|(_, it)| it["ev"] == "recv" && it["tick"].is_i64());
        let offsets = recvs
            .take(100)
            .filter_map(|(t, it)| Some(ticks.get(&it["tick"].as_i64())? + 0.02 - t));
        let first_t = times().next().map_or(0.0, |(t, _)| t);
        let offset_s = match lines[0].0["unix_s"].as_f64() {
            Some(unix_s) => unix_s - UNIX_S,
            None if index == 0 => 0.0,
            None => (offsets.reduce(f64::max))
                .unwrap_or(ticks.values().copied().fold(f64::MAX, f64::min) - first_t),
        };
        let mut now = first_t;
        let timed = |(fields, line): &(Value, &str)| {
            now = fields["t"].as_f64().map_or(now, |t| t.max(now));
            (now + offset_s, line.to_string())
        };
        Tape {
            name: name.clone(),
            lines: lines.iter().map(timed).collect(),
        }
    };
    logs.iter().enumerate().map(tape).collect()
}

/// What happens beside the logs.
enum Event {
    Packet(SeenPacket),
    LinkChange(&'static str),
}

/// What a watch gave.
#[derive(Default)]
struct Watched {
    runs: Vec<Recording>,
    notes: Vec<String>,
    /// At each step, the second and how much of the run had been recorded.
    progress: Vec<(f64, Option<f64>)>,
}

impl Watched {
    #[track_caller]
    fn only_run(&self) -> &Recording {
        assert_eq!(self.runs.len(), 1, "{:?}", self.notes);
        &self.runs[0]
    }

    fn has_note(&self, words: &str) -> bool {
        self.notes.iter().any(|note| note.contains(words))
    }

    /// The longest time for which a run that had begun did not grow, before `until_s`.
    fn longest_wait_s(&self, until_s: f64) -> f64 {
        let begun = self
            .progress
            .iter()
            .filter(|it| it.1.is_some() && it.0 < until_s);
        let begun: Vec<_> = begun.collect();
        let waits = begun.chunk_by(|a, b| a.1 == b.1);
        waits
            .map(|it| it[it.len() - 1].0 - it[0].0)
            .fold(0.0, f64::max)
    }
}

fn watch(tapes: &[Tape], seed: u64) -> Watched {
    watch_with(tapes, Vec::new(), seed, |_, _| {})
}

/// Steps every 10 to 50 ms. Each log is flushed at about every other step, in the middle of a line.
/// No log is said to have ended, as in a folder. `look` sees the watch after each step.
fn watch_with(
    tapes: &[Tape],
    mut events: Vec<(f64, Event)>,
    seed: u64,
    mut look: impl FnMut(f64, &LogWatch),
) -> Watched {
    let rng = &mut Pcg64::seed_from_u64(seed);
    let (mut watch, mut watched) = (LogWatch::new("game", None), Watched::default());
    let times = || tapes.iter().flat_map(|it| &it.lines).map(|it| it.0);
    let (mut now, end) = (
        times().fold(f64::MAX, f64::min),
        times().fold(f64::MIN, f64::max),
    );
    let mut files: Vec<(Option<LogId>, usize, Vec<u8>)> = vec![Default::default(); tapes.len()];
    events.sort_by(|a, b| a.0.total_cmp(&b.0));
    events.reverse();
    watch.start_relay(wall_clock(0.0));
    while now < end + 1.5 {
        now += rng.random_range(0.01..0.05);
        for (tape, (log, written, buffer)) in tapes.iter().zip(&mut files) {
            let count = tape.lines[*written..]
                .iter()
                .take_while(|it| it.0 <= now)
                .count();
            let lines = &tape.lines[*written..*written + count];
            buffer.extend(lines.iter().flat_map(|it| it.1.bytes()));
            *written += count;
            if !buffer.is_empty() && (count == 0 || buffer.len() > 400 || rng.random_bool(0.7)) {
                let kept = if count == 0 {
                    0
                } else {
                    rng.random_range(0..buffer.len().min(40))
                };
                let log = *log.get_or_insert_with(|| watch.add_log(&tape.name));
                watch.push(log, buffer.drain(..buffer.len() - kept).as_slice());
            }
        }
        while let Some((at, event)) = events.pop_if(|it| it.0 <= now) {
            match event {
                Event::Packet(packet) => watch.push_packet(packet),
                Event::LinkChange(words) => watch.change_link(wall_clock(at), words),
            }
        }
        loop {
            let items = rng.random_range(20..3000);
            match watch.step(wall_clock(now), Budget { items }) {
                Progress::Working(_) => {}
                Progress::Waiting => break,
                Progress::Done(recording) => watched.runs.push(recording),
            }
        }
        let recorded_s = watch.so_far().map(|it| it.duration().as_secs_f64());
        watched.progress.push((now, recorded_s));
        look(now, &watch);
    }
    watched.runs.extend(watch.finish());
    watched.notes = watch.take_notes().iter().map(ToString::to_string).collect();
    watched
}

/// Each player's name and findings, worst first.
fn findings(recording: &Recording) -> Vec<(String, Vec<Finding>)> {
    let judge = judge(recording);
    let names = &recording.contents().client_names;
    let of = |id| (names[&id].clone(), judge.findings(id, recording.bodies()));
    let mut all: Vec<_> = judge.clients().map(of).collect();
    all.sort_by(|a, b| a.0.cmp(&b.0));
    all
}

fn kinds(recording: &Recording) -> Vec<Vec<FindingKind>> {
    let kinds = |(_, all): (_, Vec<Finding>)| all.iter().map(|it| it.kind).collect();
    findings(recording).into_iter().map(kinds).collect()
}
