//! A session's figures as CSV: one row for each client at each tick.

use std::path::Path;

use anyhow::{Context as _, Result};
use laglab_sim::metrics::TickRows;
use laglab_sim::record::Frame;
use laglab_sim::recording::Recording;

use super::Draft;

/// Takes frames as they come, so that none has to be kept.
pub(crate) struct CsvExport {
    writer: csv::Writer<Draft>,
    rows: TickRows,
}

impl CsvExport {
    pub fn create(path: &Path) -> Result<Self> {
        let writer = csv::Writer::from_writer(Draft::create(path)?);
        Ok(Self {
            writer,
            rows: TickRows::default(),
        })
    }

    pub fn push(&mut self, frame: &Frame) -> Result<()> {
        let written = self
            .rows
            .of(frame)
            .iter()
            .try_for_each(|row| self.writer.serialize(row));
        written.with_context(|| self.writer.get_ref().failure())
    }

    pub fn finish(self) -> Result<()> {
        let failure = self.writer.get_ref().failure();
        let draft = self
            .writer
            .into_inner()
            .map_err(|failed| failed.into_error());
        draft.context(failure)?.commit_with(|_| Ok(()))
    }
}

pub(crate) fn export_csv(path: &Path, recording: &Recording) -> Result<()> {
    let mut export = CsvExport::create(path)?;
    for frame in recording.scan() {
        export.push(&*frame?)?;
    }
    export.finish()
}
