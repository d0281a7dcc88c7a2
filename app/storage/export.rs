//! A session's figures as CSV: one row for each client at each tick. A recording that holds only
//! packets has a row for each packet instead.

use std::collections::BTreeMap;
use std::path::Path;

use anyhow::{Context as _, Result};
use laglab_netcore::time::Micros;
use laglab_sim::analysis::metrics::TickRows;
use laglab_sim::evidence::frame::{Direction, FlowId, Frame};

use super::{Draft, Output};

/// Takes frames as they come, so that none has to be kept.
pub(crate) struct CsvExport {
    writer: csv::Writer<Draft>,
    rows: TickRows,
    /// When each direction of each flow last had a packet.
    flows: BTreeMap<FlowId, [Option<Micros>; 2]>,
}

#[derive(serde::Serialize)]
struct PacketRow {
    flow: FlowId,
    direction: Direction,
    time_s: f64,
    size_bytes: usize,
    gap_ms: Option<f64>,
    /// Empty if a relay's link lost it. In a capture it is `time_s`.
    after_link_s: Option<f64>,
}

impl CsvExport {
    pub fn create(path: &Path) -> Result<Self> {
        let writer = csv::Writer::from_writer(Draft::create(path, Output::Csv)?);
        Ok(Self {
            writer,
            rows: TickRows::default(),
            flows: BTreeMap::new(),
        })
    }

    pub fn push(&mut self, frame: &Frame) -> Result<()> {
        self.flows
            .extend(frame.new_flows.iter().map(|&(id, _)| (id, [None; 2])));
        let rows = if self.flows.is_empty() {
            self.rows.of(frame)
        } else {
            Vec::new()
        };
        let written = rows.iter().try_for_each(|row| self.writer.serialize(row));
        let written = written.and_then(|()| self.push_packets(frame));
        written.with_context(|| self.writer.get_ref().failure())
    }

    fn push_packets(&mut self, frame: &Frame) -> csv::Result<()> {
        for packet in &frame.packets {
            let Some(flow) = self.flows.get_mut(&packet.flow()) else {
                continue;
            };
            let previous = flow[packet.direction.index()].replace(packet.sent_at);
            self.writer.serialize(PacketRow {
                flow: packet.flow(),
                direction: packet.direction,
                time_s: packet.sent_at.as_secs_f64(),
                size_bytes: packet.size(),
                gap_ms: previous.map(|previous| (packet.sent_at - previous).as_millis_f64()),
                after_link_s: packet.fate.arrival().map(Micros::as_secs_f64),
            })?;
        }
        Ok(())
    }

    pub fn finish(self) -> Result<()> {
        Draft::commit_csv(self.writer)
    }
}
