//! Games' logs, with a form feed between one file and the next: watched as they grow, and then
//! imported, measured and played again.

#![no_main]

use laglab_netcore::time::Micros;
use laglab_sim::analysis::metrics::Metrics;
use laglab_sim::evidence::recording::{Budget, Progress, Resumable};
use laglab_sim::experiment::rerun::Rerun;
use laglab_sim::ingest::game_log::{LogFile, LogImport, LogWatch, Selection};
use libfuzzer_sys::fuzz_target;

/// Two lines can be hours apart, and those hours' ticks are the job, not a fault.
const MOST_STEPS: usize = 40;

/// The bytes choose their own pieces, and when each log begins, falls silent and ends.
fn watch(bytes: &[u8]) {
    let mut watch = LogWatch::new("game", None);
    let parts = bytes.split(|byte| *byte == b'\x0c').take(8);
    let mut logs: Vec<_> = parts.map(|part| (watch.add_log("log"), part)).collect();
    let (mut now, mut busy_steps) = (Micros::from_secs(1_790_000_000), 0);
    let measure = |recording: &laglab_sim::evidence::recording::Recording| {
        let mut metrics = Metrics::without_warm_up();
        recording.frames(..).for_each(|frame| metrics.push(&frame));
        metrics
            .report_naming(0, Some(recording.bodies()))
            .to_string();
    };
    for luck in bytes.iter().rev().take(200).map(|byte| usize::from(*byte)) {
        let count = logs.len();
        let (log, rest) = &mut logs[luck % count];
        let (piece, later) = rest.split_at((luck * 3).min(rest.len()));
        watch.push(*log, piece);
        *rest = later;
        if later.is_empty() && luck % 7 == 0 {
            watch.end_log(*log);
        }
        now += Micros::from_millis(if luck % 16 == 0 { 900 } else { 40 });
        match watch.step(now, Budget { items: 500 }) {
            Progress::Done(recording) => measure(&recording),
            Progress::Working(_) => busy_steps += 1,
            Progress::Waiting => {}
        }
        watch.processes();
        if busy_steps > MOST_STEPS {
            break;
        }
    }
    watch.so_far().map(measure);
}

fuzz_target!(|bytes: &[u8]| {
    watch(bytes);
    let parts = bytes.split(|byte| *byte == b'\x0c').enumerate();
    let files = parts.map(|(index, part)| LogFile {
        name: index.to_string(),
        len: part.len() as u64,
        last_t: None,
        source: Box::new(std::io::Cursor::new(part.to_vec())),
    });
    let Ok(mut import) = LogImport::new("game", files.collect(), Selection::default()) else {
        return;
    };
    let mut steps = (0..MOST_STEPS).map_while(|_| import.step(Budget { items: 500 }).ok());
    let Some(Progress::Done(recording)) = steps.find(|it| matches!(it, Progress::Done(_))) else {
        return;
    };
    let mut metrics = Metrics::without_warm_up();
    recording.frames(..).for_each(|frame| metrics.push(&frame));
    metrics
        .report_naming(0, Some(recording.bodies()))
        .to_string();
    if let Ok(rerun) = Rerun::of(&recording) {
        let run = rerun.play(rerun.scenario().clone(), Default::default());
        let mut metrics = Metrics::without_warm_up();
        run.for_each(|frame| metrics.push(&frame));
        metrics.report(0);
    }
});
