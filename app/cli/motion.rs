//! `laglab motion`: reads a table of movement and summarises it.

use std::path::PathBuf;

use anyhow::{Context as _, Result, anyhow, ensure};
use laglab_sim::analysis::metrics::rounded;
use laglab_sim::ingest::tables::{Motion, MotionSummary};
use laglab_sim::settings::{Attachment, Change, Settings, Value, nearest};
use laglab_sim::words::printable;

use super::args::Sets;
use super::notes::Notes;
use super::{Outcome, output};
use crate::storage;

#[derive(clap::Args)]
#[command(
    after_help = "It takes the settings motion.columns, motion.unit, motion.time_unit, \
                        motion.angle_unit, motion.fps, motion.up and subject."
)]
pub(crate) struct Args {
    /// A table of times and positions, as CSV, TSV or numbers between spaces
    file: PathBuf,
    #[command(flatten)]
    sets: Sets,
    /// Print JSON
    #[arg(long)]
    json: bool,
}

pub(crate) fn run(args: Args) -> Result<Outcome> {
    let (subjects, mut changes): (Vec<Change>, Vec<Change>) = (args.sets.changes()?.into_iter())
        .partition(|(key, _)| key.declaration().name == "subject");
    for (key, _) in &changes {
        let name = key.declaration().name;
        ensure!(
            name.starts_with("motion.") && name != "motion.file",
            "{key} has no part in reading this table; `laglab motion --help` names the settings that do"
        );
    }
    let name = args.file.to_string_lossy();
    let bytes =
        storage::read_attachment_at(&args.file).map_err(|error| anyhow!("{name}: {error}"))?;
    changes.push((
        "motion.file".parse()?,
        Value::File(Attachment::new(&name, bytes)),
    ));
    let settings = Settings::default().with(&changes)?;
    let motion = settings.motion.context("the table was not read")?;
    let summary = match subjects.last() {
        Some((_, Value::Text(id))) if !id.is_empty() => {
            MotionSummary::following(&motion, body_named(&motion, id)?)
        }
        _ => MotionSummary::of(&motion),
    };
    Notes::default().tell(summary.notes.iter().cloned());
    if args.json {
        output::json(&summary)?;
    } else {
        output::table(describe(&summary))?;
    }
    Ok(Outcome::Done)
}

fn body_named(motion: &Motion, id: &str) -> Result<usize> {
    let names = || (0..motion.body_count()).map(|body| motion.name(body));
    let found = names().position(|name| name.to_lowercase() == id.to_lowercase());
    found.with_context(
        || match nearest(id, names().filter(|name| !name.is_empty())) {
            Some(nearest) => {
                format!("the table has no body called `{id}`; did you mean `{nearest}`?")
            }
            None => format!("the table has no column of ids, so no body is called `{id}`"),
        },
    )
}

fn describe(summary: &MotionSummary) -> Vec<String> {
    let columns =
        (summary.columns.iter()).map(|(role, name)| format!("{role}:{}", printable(name)));
    let mut rows = vec![
        format!(
            "rows\t{}, over {} s",
            summary.rows,
            rounded(summary.seconds)
        ),
        format!("bodies\t{}, in {}D", summary.bodies, summary.dimensions),
        format!("columns\t{}", Vec::from_iter(columns).join(",")),
    ];
    if !summary.subject.is_empty() {
        rows.push(format!("subject\t{}", printable(&summary.subject)));
    }
    let [path, speed] = [summary.path_m, summary.speed_mps].map(rounded);
    rows.push(format!("path\t{path} m, at {speed} m/s while it moves"));
    rows.push(format!("teleports\t{}", summary.teleports));
    rows
}
