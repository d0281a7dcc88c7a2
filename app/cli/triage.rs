//! `laglab triage`: a playtest's players, worst first.

use std::io::Write;
use std::path::PathBuf;

use anyhow::Result;
use laglab_sim::analysis::review::{Measure, Standing, Triage};
use laglab_sim::words::printable;

use super::notes::Notes;
use super::output::text_cell;
use super::{Outcome, interrupt, output, results};
use crate::storage::{Draft, Output, Playtest, Shard};
use crate::ticket;

const MOST_WARNINGS: usize = 10;
const COLUMNS: [&str; 11] = [
    "session",
    "client",
    "name",
    "rough_pct",
    "stutters_per_min",
    "seconds",
    "status",
    "chief_finding",
    "worst_at_s",
    "findings",
    "note",
];

#[derive(clap::Args)]
pub(crate) struct Args {
    /// A folder whose entries are sessions, or folders of one match's logs
    #[arg(value_name = "DIR")]
    folder: PathBuf,
    /// Print the players as JSON
    #[arg(long)]
    json: bool,
    /// Write a row for each player, and for each entry that could not be read
    #[arg(long, value_name = "FILE")]
    csv: Option<PathBuf>,
    /// Write a page that stands alone, for a ticket
    #[arg(long, value_name = "FILE")]
    html: Option<PathBuf>,
    /// Read only the Kth of N shares of the folder, from 1
    #[arg(long, value_name = "K/N")]
    shard: Option<Shard>,
}

pub(crate) fn run(args: Args) -> Result<Outcome> {
    let playtest = Playtest::in_folder(&args.folder, args.shard.unwrap_or(Shard::WHOLE))?;
    results::ensure_distinct(&[("--csv", &args.csv), ("--html", &args.html)])?;
    // From here on, Ctrl-C keeps what has been read.
    interrupt::requested();
    let csv = Draft::if_asked(&args.csv, Output::Csv)?;
    let page = Draft::if_asked(&args.html, Output::Page)?;
    let bar = output::progress(playtest.entry_count() as u64);
    let triage = playtest.triage(|| {
        bar.inc(1);
        !interrupt::requested()
    });
    drop(bar);
    Notes::default().tell(triage.notes.iter().take(MOST_WARNINGS).cloned());
    if let more @ 1.. = triage.notes.len().saturating_sub(MOST_WARNINGS) {
        eprintln!("and {more} more warnings, which --json lists");
    }
    if let Some(draft) = csv {
        draft.commit_with(|file| write_csv(&triage, file))?;
    }
    if let Some(draft) = page {
        draft.commit_page(&ticket::of_playtest(&triage, &playtest)?)?;
    }
    match args.json {
        true => output::json(&triage)?,
        false => print(&triage)?,
    }
    Ok(results::outcome(true))
}

fn print(triage: &Triage) -> Result<()> {
    output::text(format_args!("{}\n", triage.headline()))?;
    let kind = |it: &_| printable(triage.who_has(it));
    output::table((triage.kinds.iter()).map(|it| format!("  {}\t{}", it.kind, kind(it))))?;
    let row = |it: &Standing| {
        let chief = it.findings.first().map(|chief| {
            let others = it.findings[1..].iter().map(|it| format!(", {}", it.kind));
            let at_s = chief.clearest.at.as_secs_f64();
            format!("{} at {at_s:.1} s{}", chief.kind, String::from_iter(others))
        });
        let words = Vec::from_iter(chief.into_iter().chain(it.caveat())).join("; ");
        let rough = it.rough_pct.map(|pct| Measure::Rough.format(Some(pct)));
        let (session, name) = (printable(&it.session), printable(&it.name));
        format!(
            "{}\t{session}\t{name}\t{words}",
            rough.as_deref().unwrap_or("not judged")
        )
    };
    let heading = (!triage.players.is_empty()).then(|| "\nrough\tsession\tplayer\tfindings".into());
    output::table(heading.into_iter().chain(triage.players.iter().map(row)))?;
    let unread = triage.unreadable.iter();
    output::table(unread.map(|it| printable(format!("not read: {it}"))))
}

/// A row stands alone, with no rank or total, so that the rows of shards join.
fn write_csv(triage: &Triage, file: &mut dyn Write) -> Result<()> {
    let mut csv = csv::Writer::from_writer(file);
    csv.write_record(COLUMNS)?;
    // Always with decimals, so that a reader takes the column for the same type in every shard.
    let number = |value: Option<f64>| value.map_or(String::new(), |it| format!("{it:.3}"));
    for it in &triage.players {
        let chief = it.findings.first();
        let status = match it.rough_pct {
            _ if it.has_fault() => "faulty",
            None => "not_judged",
            Some(_) => "healthy",
        };
        csv.write_record([
            text_cell(&it.session),
            it.client.0.to_string(),
            text_cell(&it.name),
            number(it.rough_pct),
            number(it.stutters_per_min),
            number(Some(it.seconds)),
            status.into(),
            chief.map_or(String::new(), |it| it.kind.to_string()),
            number(chief.map(|it| it.clearest.at.as_secs_f64())),
            Vec::from_iter(it.findings.iter().map(|it| it.kind.to_string())).join(" "),
            it.caveat().unwrap_or_default(),
        ])?;
    }
    for it in &triage.unreadable {
        csv.write_record(COLUMNS.map(|column| match column {
            "session" => text_cell(&it.file),
            "status" => "unreadable".into(),
            "note" => text_cell(&printable(&it.why)),
            _ => String::new(),
        }))?;
    }
    Ok(csv.flush()?)
}
