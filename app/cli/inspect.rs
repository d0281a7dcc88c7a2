//! `laglab inspect`: a saved session's packets, or every bit of one.

use std::path::PathBuf;

use anyhow::{Context as _, Result, bail};
use laglab_netcore::time::Tick;
use laglab_netcore::{Span, Value};
use laglab_sim::record::{ClientId, Direction, Fate, Packet, PacketId};
use laglab_sim::recording::Recording;
use serde::Serialize;

use super::{Outcome, output};
use crate::storage;

/// A longer run of bits is shown by its start.
const MAX_BITS_SHOWN: usize = 32;

#[derive(clap::Args)]
pub(crate) struct Args {
    /// A saved session
    session: PathBuf,
    /// Dissect the packet with this id
    #[arg(long, value_name = "N")]
    packet: Option<u32>,
    /// Print JSON
    #[arg(long)]
    json: bool,
}

#[derive(Serialize)]
struct Listing {
    packets: Vec<Heading>,
}

#[derive(Serialize)]
struct Heading {
    id: PacketId,
    client: ClientId,
    direction: Direction,
    bytes: usize,
    fate: String,
    lost_to: Option<String>,
    sent_s: f64,
    delay_ms: Option<f64>,
    snapshot_tick: Option<Tick>,
    resends: bool,
}

#[derive(Serialize)]
struct Dissected<'a> {
    #[serde(flatten)]
    heading: Heading,
    bits: usize,
    hex: String,
    error: Option<String>,
    spans: Vec<Leaf<'a>>,
}

#[derive(Serialize)]
struct Leaf<'a> {
    start: usize,
    len: usize,
    label: &'a str,
    value: &'a Value,
    note: &'a str,
}

pub(crate) fn run(args: Args) -> Result<Outcome> {
    let (recording, damage) = storage::open_session(&args.session)?;
    let printed = match args.packet {
        Some(id) => dissect(&recording, PacketId(id), args.json),
        None => list(&recording, args.json),
    };
    if let Some(damage) = damage {
        bail!(damage);
    }
    printed.with_context(|| args.session.display().to_string())?;
    Ok(Outcome::Done)
}

fn list(recording: &Recording, json: bool) -> Result<()> {
    let mut packets = Vec::new();
    for frame in recording.scan() {
        packets.extend(frame?.packets.iter().map(Heading::of));
    }
    if json {
        return output::json(&Listing { packets });
    }
    output::table(
        [Heading::COLUMNS.to_owned()]
            .into_iter()
            .chain(packets.iter().map(Heading::row)),
    )
}

fn dissect(recording: &Recording, id: PacketId, json: bool) -> Result<()> {
    let dissection = recording.dissect(id)?;
    let (_, packet) = recording.packet(id).context("a dissected packet exists")?;
    let hex: String = packet
        .bytes
        .iter()
        .map(|byte| format!("{byte:02x}"))
        .collect();
    let (heading, error) = (
        Heading::of(&packet),
        dissection.error.map(|error| error.to_string()),
    );
    if json {
        let spans = dissection.leaves().into_iter().map(Leaf::of).collect();
        return output::json(&Dissected {
            heading,
            bits: dissection.root.len,
            hex,
            error,
            spans,
        });
    }
    output::table([Heading::COLUMNS.to_owned(), heading.row(), String::new()])?;
    let mut rows = vec!["start\tlen\tfield\tvalue\tbits, first to last".to_owned()];
    add_rows(&dissection.root, &packet.bytes, 0, &mut rows);
    rows.push(format!("\n{hex}"));
    output::table(rows)
}

fn add_rows(span: &Span, bytes: &[u8], depth: usize, rows: &mut Vec<String>) {
    let Span {
        start,
        len,
        label,
        value,
        note,
        ..
    } = span;
    let bit = |index: usize| {
        if bytes[index / 8] >> (index % 8) & 1 == 1 {
            '1'
        } else {
            '0'
        }
    };
    let mut bits = String::new();
    if span.children.is_empty() {
        bits.extend((*start..start + len).take(MAX_BITS_SHOWN).map(bit));
        bits += if *len > MAX_BITS_SHOWN { "..." } else { "" };
    }
    let (indent, value) = ("  ".repeat(depth), value.to_string());
    let note = if note.is_empty() {
        String::new()
    } else {
        format!(" ({note})")
    };
    // Text from a packet must not reach the terminal as control codes.
    let [label, value] = [label, &value].map(|text| text.replace(char::is_control, " "));
    rows.push(format!(
        "{start}\t{len}\t{indent}{label}\t{value}{note}\t{bits}"
    ));
    for child in &span.children {
        add_rows(child, bytes, depth + 1, rows);
    }
}

impl Heading {
    const COLUMNS: &str = "id\tsent_s\tclient\tdirection\tbytes\tsnapshot\tdelay_ms\tfate";

    fn of(packet: &Packet) -> Self {
        Self {
            id: packet.id,
            client: packet.client,
            direction: packet.direction,
            bytes: packet.bytes.len(),
            fate: packet.fate.to_string(),
            lost_to: match packet.fate {
                Fate::Lost(cause) => Some(cause.to_string()),
                _ => None,
            },
            sent_s: packet.sent_at.as_secs_f64(),
            delay_ms: packet
                .fate
                .arrival()
                .map(|at| (at - packet.sent_at).as_millis_f64()),
            snapshot_tick: packet.snapshot,
            resends: packet.resends,
        }
    }

    fn row(&self) -> String {
        let Self {
            id,
            client,
            direction,
            bytes,
            fate,
            sent_s,
            ..
        } = self;
        let snapshot = self
            .snapshot_tick
            .map_or("-".to_owned(), |tick| tick.to_string());
        let delay = self
            .delay_ms
            .map_or("-".to_owned(), |ms| format!("{ms:.1}"));
        let cause = self
            .lost_to
            .as_ref()
            .map_or(String::new(), |cause| format!(" ({cause})"));
        let resends = if self.resends { ", resends" } else { "" };
        format!(
            "{}\t{sent_s:.3}\t{}\t{direction}\t{bytes}\t{snapshot}\t{delay}\t{fate}{cause}{resends}",
            id.0, client.0
        )
    }
}

impl<'a> Leaf<'a> {
    fn of(span: &'a Span) -> Self {
        let Span {
            start,
            len,
            label,
            value,
            note,
            ..
        } = span;
        Self {
            start: *start,
            len: *len,
            label,
            value,
            note,
        }
    }
}
