//! A game's checksums and named values as CSV: a row for each line logged, replaced ones included.

use std::path::Path;

use anyhow::{Context as _, Result};
use laglab_sim::evidence::frame::{Content, Frame, Machine, Scalar};
use laglab_sim::evidence::recording::Recording;

use super::output::text_cell;
use crate::storage::{Draft, Output};

const HEADERS: [&str; 7] = ["time_s", "machine", "tick", "event", "id", "name", "value"];

pub(super) struct ValuesCsv(csv::Writer<Draft>);

impl ValuesCsv {
    pub fn create(path: &Path) -> Result<Self> {
        let mut writer = csv::Writer::from_writer(Draft::create(path, Output::Csv)?);
        writer.write_record(HEADERS)?;
        Ok(Self(writer))
    }

    pub fn push(&mut self, frame: &Frame, of: &Recording) -> Result<()> {
        for reading in &frame.readings {
            let machine = match reading.machine {
                Machine::Server => "server".into(),
                Machine::Client(id) => {
                    (of.contents().client_names.get(&id)).map_or(id.to_string(), |it| text_cell(it))
                }
            };
            let (time_s, tick) = (reading.at.as_secs_f64(), reading.tick);
            let mut write = |event: &str, id: &str, name: &str, value: String| {
                let row = (
                    time_s,
                    &machine,
                    tick,
                    event,
                    text_cell(id),
                    text_cell(name),
                    value,
                );
                self.0.serialize(row)
            };
            let written = match &reading.content {
                Content::Checksum(text) => write("checksum", "", "", text_cell(text)),
                Content::Values(values) => values.iter().try_for_each(|it| {
                    let value = match &it.value {
                        Scalar::Word(word) => text_cell(word),
                        other => other.to_string(),
                    };
                    write(
                        "value",
                        it.name.entity.as_deref().unwrap_or_default(),
                        &it.name.name,
                        value,
                    )
                }),
                Content::Rewind => write("rollback", "", "", String::new()),
                Content::Clues(_) | Content::End => Ok(()),
            };
            written.with_context(|| self.0.get_ref().failure())?;
        }
        Ok(())
    }

    pub fn finish(self) -> Result<()> {
        Draft::commit_csv(self.0)
    }
}
