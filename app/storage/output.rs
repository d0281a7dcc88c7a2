//! The kinds of file that Laglab writes. A command replaces only a file of the kind that it writes,
//! so that a slip such as `--csv logs/*.jsonl` loses nothing.

use std::io::Write;
use std::path::Path;

use anyhow::{Context as _, Result};
use laglab_sim::emulator::LogWriter;
use laglab_sim::ingest::capture::PcapWriter;

use super::kind;
use crate::platform::{self, Draft, Replaces};

/// How the header of each of Laglab's own tables begins. A user's log or table has another.
const CSV_HEADERS: [&str; 5] = [
    "time_s,machine,tick,",
    "session,client,name,rough_pct,",
    "time_s,tick,client,mode,rtt_ms,",
    "flow,direction,time_s,size_bytes,",
    "student,file,passed,out_of,",
];

/// How each of Laglab's own pages begins.
pub(crate) const PAGE_START: &str = "<!doctype html>\n<html lang=\"en\">\n<meta charset=\"utf-8\">\n<meta name=\"generator\" content=\"Laglab\">";

#[derive(Clone, Copy, Debug)]
pub(crate) enum Output {
    Session,
    Packets,
    Csv,
    Png,
    Gif,
    /// HTML, for a ticket.
    Page,
    /// An emulated run, as a game's log.
    Log,
    /// A scenario, a lesson, a script or the like. The one that is there may have been edited.
    Editable,
}

impl Output {
    /// Whether Laglab wrote a file that begins with `start`, as this kind.
    fn recognises(self, start: &[u8]) -> bool {
        let first_line = start.split(|&byte| byte == b'\n').next();
        let first_line = String::from_utf8_lossy(first_line.unwrap_or_default());
        match self {
            Self::Session => kind::is_session(start),
            // A real capture names its interface and its program in these first blocks.
            Self::Packets => PcapWriter::new(Vec::new(), None)
                .and_then(PcapWriter::finish)
                .is_ok_and(|empty| start.starts_with(&empty)),
            Self::Csv => {
                let first_line = first_line.trim_start_matches('\u{feff}');
                let is_sweep = first_line.starts_with("variant,") && first_line.contains(",seeds,");
                is_sweep || CSV_HEADERS.iter().any(|it| first_line.starts_with(it))
            }
            Self::Png => start.starts_with(kind::PNG),
            Self::Gif => start.starts_with(kind::GIF),
            Self::Page => start.starts_with(PAGE_START.as_bytes()),
            Self::Log => LogWriter::wrote(&first_line),
            Self::Editable => false,
        }
    }
}

impl Replaces for Output {
    fn objection(&self, start: &[u8]) -> Option<String> {
        let why = match self {
            Self::Session => "it is not a saved session",
            Self::Packets => "it is not a capture that Laglab wrote",
            Self::Csv => "it is not a table that Laglab wrote",
            Self::Png => "it is not a PNG picture",
            Self::Gif => "it is not a GIF picture",
            Self::Page => "it is not a page that Laglab wrote",
            Self::Log => "it is not a log that `laglab run` wrote",
            Self::Editable => "it exists, with other contents",
        };
        (!self.recognises(start)).then(|| why.to_owned())
    }
}

impl Draft {
    /// Fails now, before any long work, if `path` cannot be written or must not be replaced.
    pub(crate) fn create(path: &Path, kind: Output) -> Result<Self> {
        Self::replacing(path, &kind)
    }

    /// The same, for a command's option that may have been left out.
    #[cfg(not(target_arch = "wasm32"))]
    pub(crate) fn if_asked(path: &Option<impl AsRef<Path>>, kind: Output) -> Result<Option<Self>> {
        let draft = path.as_ref().map(|path| Self::create(path.as_ref(), kind));
        draft.transpose()
    }

    pub(crate) fn commit_csv(writer: csv::Writer<Self>) -> Result<()> {
        let failure = writer.get_ref().failure();
        let draft = writer.into_inner().map_err(|failed| failed.into_error());
        draft.context(failure)?.commit_with(|_| Ok(()))
    }

    pub(crate) fn commit_page(self, html: &str) -> Result<()> {
        self.commit_with(|file| Ok(file.write_all(html.as_bytes())?))
    }
}

/// Replaces `path` with what `write` writes, or leaves it as it was.
pub(crate) fn write_atomically(
    path: &Path,
    kind: Output,
    write: impl FnOnce(&mut dyn Write) -> Result<()>,
) -> Result<()> {
    Draft::create(path, kind)?.commit_with(write)
}

/// Writes an [`Output::Editable`] file, unless it is there already just as it would be.
pub(crate) fn write_editable(path: &Path, bytes: &[u8]) -> Result<()> {
    if platform::holds(path, bytes) {
        return Ok(());
    }
    write_atomically(path, Output::Editable, |file| Ok(file.write_all(bytes)?))
}
