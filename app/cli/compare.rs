//! `laglab compare`: whether a change to the game made it better for the player.

use std::path::{Path, PathBuf};

use anyhow::{Result, bail};
use laglab_sim::analysis::review::{Comparison, Review};
use laglab_sim::evidence::recording::Recording;
use laglab_sim::words::printable;
use serde::Serialize;

use super::notes::Notes;
use super::{Outcome, output};
use crate::storage::{self, Draft, Output};
use crate::ticket;

#[derive(clap::Args)]
pub(crate) struct Args {
    /// The run before the change: a session, or a folder of logs
    before: PathBuf,
    /// The run after it
    after: PathBuf,
    /// Print the comparison as JSON
    #[arg(long)]
    json: bool,
    /// Write a page that stands alone, for a ticket
    #[arg(long, value_name = "FILE")]
    html: Option<PathBuf>,
}

#[derive(Serialize)]
struct Json<'a> {
    #[serde(flatten)]
    comparison: &'a Comparison,
    notes: Notes,
}

pub(crate) fn run(args: Args) -> Result<Outcome> {
    let (before, after) = rayon::join(|| review(&args.before), || review(&args.after));
    let ((before, first), (after, second)) = (before?, after?);
    let comparison = Comparison::new(before, after)?;
    if let Some(draft) = Draft::if_asked(&args.html, Output::Page)? {
        draft.commit_page(&ticket::of_comparison(&comparison, [&first, &second]))?;
    }
    let mut notes = Notes::default();
    for (side, review) in [("before", &comparison.before), ("after", &comparison.after)] {
        let warnings = review.notes.iter().filter(|it| it.is_warning);
        notes.tell(warnings.map(|it| it.about(side)));
    }
    match args.json {
        true => output::json(&Json {
            comparison: &comparison,
            notes,
        })?,
        false => print(&comparison)?,
    }
    Ok(Outcome::Done)
}

fn review(path: &Path) -> Result<(Review, Recording)> {
    let (recording, damage) = storage::open_run(path)?;
    if let Some(damage) = damage {
        bail!(damage);
    }
    Ok((Review::of(&storage::run_name(path), &recording)?, recording))
}

fn print(it: &Comparison) -> Result<()> {
    output::text(format_args!(
        "{}. {}\n\n",
        it.verdict.title(),
        it.verdict.summary
    ))?;
    let mut runs = Vec::new();
    for (side, review) in [("before", &it.before), ("after", &it.after)] {
        runs.push(format!(
            "{side}: {}, {:.1} s",
            printable(&review.name),
            review.seconds
        ));
        let players = review.players.iter();
        runs.extend(players.map(|it| format!("  {}: {}", printable(&it.name), it.verdict)));
    }
    output::table(runs)?;
    let mut rows = Vec::new();
    if !it.findings.is_empty() {
        rows.extend([
            "\t\t\t\t".into(),
            "share of the time\tbefore\tafter\t\t".into(),
        ]);
    }
    for finding in &it.findings {
        let cells = finding.cells().join("\t");
        rows.push(format!(
            "  {}\t{cells}\t\t{}",
            finding.kind,
            finding.words()
        ));
    }
    rows.extend(["\t\t\t\t".into(), "figure\tbefore\tafter\tnoise\t".into()]);
    for figure in it.figures.iter().filter(|it| !it.is_idle()) {
        let (cells, change) = (figure.cells().join("\t"), figure.difference.change);
        rows.push(format!("  {}\t{cells}\t{change}", figure.name));
    }
    output::table(rows)?;
    output::text(format_args!("\n{}\n", it.method))
}
