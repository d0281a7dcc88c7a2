//! Results go to standard output, and progress to standard error.

use std::fmt::Display;
use std::io::{self, BufWriter, Write};

use anyhow::Result;
use indicatif::{ProgressBar, ProgressFinish};
use laglab_sim::evidence::recording::{Budget, Progress, Resumable};
use serde::Serialize;
use tabwriter::TabWriter;

/// Prints `text` as it is. A reader that has left, as `head` does, is no error.
pub(crate) fn text(text: impl Display) -> Result<()> {
    let mut output = BufWriter::new(io::stdout().lock());
    match write!(output, "{text}").and_then(|()| output.flush()) {
        Err(error) if error.kind() == io::ErrorKind::BrokenPipe => Ok(()),
        written => Ok(written?),
    }
}

pub(crate) fn json(value: &impl Serialize) -> Result<()> {
    text(serde_json::to_string_pretty(value)? + "\n")
}

/// Prints tab-separated rows as aligned columns.
pub(crate) fn table(rows: impl IntoIterator<Item = String>) -> Result<()> {
    let mut columns = TabWriter::new(Vec::new());
    for row in rows {
        writeln!(columns, "{row}")?;
    }
    let aligned = String::from_utf8(columns.into_inner()?)?;
    text(
        aligned
            .lines()
            .flat_map(|line| [line.trim_end(), "\n"])
            .collect::<String>(),
    )
}

/// A bar that only a terminal shows, and that leaves no trace.
pub(crate) fn progress(len: u64) -> ProgressBar {
    ProgressBar::new(len).with_finish(ProgressFinish::AndClear)
}

/// Does `work` under such a bar, with the input that there is. `None` if it was stopped.
pub(crate) fn finish<W: Resumable>(
    mut work: W,
    is_stopped: impl Fn() -> bool,
) -> Result<Option<W::Output>, W::Error> {
    const LENGTH: u16 = 1000;
    let bar = progress(LENGTH.into());
    work.end_input();
    while !is_stopped() {
        match work.step(Budget::SHORT)? {
            Progress::Working(share) => bar.set_position((share * f32::from(LENGTH)) as u64),
            Progress::Waiting => {}
            Progress::Done(result) => return Ok(Some(result)),
        }
    }
    Ok(None)
}

/// Someone's text as a cell of a CSV, which a spreadsheet will not take for a formula.
pub(crate) fn text_cell(text: &str) -> String {
    let is_formula =
        text.starts_with(['\t', '\r']) || text.trim_start().starts_with(['=', '+', '-', '@']);
    format!("{}{text}", if is_formula { "'" } else { "" })
}
