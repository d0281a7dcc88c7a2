//! The result of a run, as data and as a table.

use std::fmt;

use serde::{Deserialize, Serialize};

use super::{Account, ClientReport, FIGURES, Figure};
use crate::evidence::frame::{ClientId, LogItem};
use crate::words::number::rounded;
use crate::words::printable;

/// What `run --json` and `replay --json` print. It displays as a table.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Report {
    /// Missing where only the figures were asked for, as in a sweep.
    #[serde(flatten)]
    pub account: Option<Account>,
    /// From the first frame to the last.
    pub seconds: f64,
    /// The scenario's seed.
    pub seed: u64,
    /// A hash of the frames and their packets.
    pub digest: String,
    /// A hash of the server's and the clients' simulation states only.
    pub world_digest: String,
    /// In order of number.
    pub clients: Vec<ClientReport>,
}

/// What makes a client's run unplayable, whatever its other figures say.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, strum::Display)]
#[serde(rename_all = "snake_case")]
pub enum Failure {
    /// It was still shaking hands at the end.
    #[strum(to_string = "never joined the game")]
    NeverJoined,
    /// Its connection ended without being asked to.
    #[strum(to_string = "timed out and lost its connection")]
    TimedOut,
    /// One stall covers all of its figures.
    #[strum(to_string = "was stalled throughout")]
    StalledThroughout,
    /// Its script stopped, so its figures are partly the built-in technique's.
    #[strum(to_string = "had an error in its script")]
    ScriptFailed,
    /// The server stopped, or its log did, and the client went on.
    #[strum(to_string = "went on after the server's side had ended")]
    ServerEnded,
    /// It drew frames, but with no body in them.
    #[strum(to_string = "showed no body for most of the time")]
    ShowedNothing,
}

impl Report {
    /// A sentence for each client that has a [`Failure`].
    pub fn failures(&self) -> impl Iterator<Item = String> {
        self.clients.iter().filter_map(|report| {
            let (client, failure) = (report.client, report.failure?);
            Some(format!("{client} {failure}, so it fails every requirement"))
        })
    }

    /// One client's figures.
    pub fn client(&self, id: ClientId) -> Option<&ClientReport> {
        self.clients.iter().find(|report| report.client == id)
    }
}

const NAME_WIDTH: usize = 24;
const VALUE_WIDTH: usize = 10;

impl fmt::Display for Report {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        if let Some(account) = &self.account {
            writeln!(out, "{account}")?;
        }
        let (seconds, seed) = (rounded(self.seconds), self.seed);
        let (digest, world) = (&self.digest, &self.world_digest);
        writeln!(
            out,
            "{seconds} s, seed {seed}, digest {digest}, world digest {world}"
        )?;
        for client in &self.clients {
            writeln!(out)?;
            let headings = FIGURES[0].paths().map(|path| path.part().into());
            write_row(out, &client.client.to_string(), headings)?;
            if let Some(subject) = &client.subject {
                writeln!(out, "{:NAME_WIDTH$}{}", "  subject", printable(subject))?;
            }
            for figure in FIGURES {
                write_figure(out, figure, client)?;
            }
        }
        Ok(())
    }
}

fn write_figure(
    out: &mut fmt::Formatter<'_>,
    figure: &'static Figure,
    client: &ClientReport,
) -> fmt::Result {
    let values = figure
        .paths()
        .filter_map(|path| Some((path, path.read(client)?)));
    if figure.is_breakdown() {
        let mut seen = values.filter(|(_, count)| *count > 0.0);
        return seen.try_for_each(|(path, count)| {
            write_row(out, &format!("    {}", path.part()), [rounded(count)])
        });
    }
    match figure.paths().find_map(|path| client.lacks(path)) {
        Some(LogItem::Internals) => return Ok(()),
        // A game that logs only its checksums lacks nearly every figure, and the notes say so once.
        Some(_) if client.desyncs.is_some() && client.unlogged.contains(LogItem::Frame) => {
            return Ok(());
        }
        Some(item) => {
            return writeln!(
                out,
                "  {:1$}{2}",
                figure.name,
                NAME_WIDTH - 2,
                item.advice()
            );
        }
        None => {}
    }
    let mut cells: Vec<String> = values.map(|(_, value)| rounded(value)).collect();
    if cells.is_empty() {
        cells.push("-".into());
    }
    write_row(out, &format!("  {}", figure.name), cells)
}

fn write_row(
    out: &mut fmt::Formatter<'_>,
    name: &str,
    cells: impl IntoIterator<Item = String>,
) -> fmt::Result {
    write!(out, "{name:NAME_WIDTH$}")?;
    for cell in cells {
        write!(out, "{cell:>VALUE_WIDTH$}")?;
    }
    writeln!(out)
}
