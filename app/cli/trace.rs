//! `laglab trace`: reads a latency log and summarises it.

use std::path::PathBuf;

use anyhow::{Context, Result, anyhow, ensure};
use laglab_netcore::time::Micros;
use laglab_sim::analysis::metrics::rounded;
use laglab_sim::ingest::tables::{Trace, TraceOptions};
use laglab_sim::words::note::Note;
use laglab_sim::words::printable;

use super::notes::Notes;
use super::{Outcome, output};
use crate::storage;

#[derive(clap::Args)]
pub(crate) struct Args {
    /// Output of ping, irtt's JSON, or a table of times and round-trip times
    file: PathBuf,
    /// A table's column of round-trip times: its name, or its number from 1
    #[arg(long, value_name = "NAME|N")]
    column: Option<String>,
    /// The host or the player whose probes are wanted, in a log of several
    #[arg(long, value_name = "NAME")]
    host: Option<String>,
    /// The time between probes, in place of the log's own
    #[arg(long, value_name = "MS")]
    interval_ms: Option<f64>,
    /// Print JSON
    #[arg(long)]
    json: bool,
}

pub(crate) fn run(args: Args) -> Result<Outcome> {
    let is_interval = |millis: f64| (0.001..=3_600_000.0).contains(&millis);
    ensure!(
        args.interval_ms.is_none_or(is_interval),
        "--interval-ms must be from 0.001 to 3600000"
    );
    let mut options = TraceOptions::default();
    options.column = args.column;
    options.host = args.host;
    options.interval = args.interval_ms.map(Micros::from_millis_f64);
    let name = args.file.to_string_lossy();
    let bytes =
        storage::read_attachment_at(&args.file).map_err(|error| anyhow!("{name}: {error}"))?;
    let trace = Trace::parse(&bytes, &options).with_context(|| name.to_string())?;
    // The table has the rest in it.
    let is_told = |note: &&Note| note.is_warning || args.json;
    Notes::default().tell(trace.notes().iter().filter(is_told).cloned());
    if args.json {
        output::json(&trace.summary())?;
    } else {
        output::table(describe(&trace))?;
    }
    Ok(Outcome::Done)
}

fn describe(trace: &Trace) -> Vec<String> {
    let summary = trace.summary();
    let mut rows = vec![
        format!("format\t{}", summary.format),
        format!(
            "sent\t{}, {} ms apart, over {} s",
            summary.sent,
            rounded(summary.interval_ms),
            rounded(summary.seconds)
        ),
        format!("received\t{}", summary.received),
        format!("duplicates\t{}", summary.duplicates),
        format!("loss\t{} %", rounded(summary.loss_pct)),
    ];
    rows.extend(summary.rtt_ms.map(|rtt| {
        let [min, mean, p50, p95, p99, max] =
            [rtt.min, rtt.mean, rtt.p50, rtt.p95, rtt.p99, rtt.max].map(rounded);
        format!("round trip\tmin {min}, mean {mean}, p50 {p50}, p95 {p95}, p99 {p99}, max {max} ms")
    }));
    rows.push(String::new());
    let assumptions = trace.notes().iter().filter(|note| !note.is_warning);
    rows.extend(assumptions.map(|note| printable(&note.text)));
    match trace.to_link() {
        Ok(_) => rows.extend(trace.playback().into_iter().map(String::from)),
        Err(error) => rows.push(format!("This log can only be summarised: {error}.")),
    }
    rows
}
