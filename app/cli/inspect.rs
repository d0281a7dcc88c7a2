//! `laglab inspect`: a saved session's packets, or every bit of one.

use std::path::PathBuf;

use anyhow::{Context as _, Result, bail};
use laglab_netcore::Value;
use laglab_netcore::time::Tick;
use laglab_sim::evidence::frame::{ClientId, Direction, Fate, Packet, PacketId};
use laglab_sim::evidence::recording::Recording;
use laglab_sim::words::printable;
use serde::Serialize;

use super::{Outcome, output};
use crate::storage;
use crate::ui::{Node, Outline};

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
    /// A game's log may leave it out.
    bytes: Option<usize>,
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
    unrounded: Option<f32>,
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
    let nodes = Outline::new(recording, &packet, &dissection).nodes;
    if json {
        let spans = nodes
            .iter()
            .filter(|node| node.is_leaf)
            .map(Leaf::of)
            .collect();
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
    rows.extend(nodes.iter().map(|node| row(node, &packet.bytes)));
    rows.push(format!("\n{hex}"));
    output::table(rows)
}

fn row(node: &Node, bytes: &[u8]) -> String {
    let mut bits = String::new();
    if node.is_leaf {
        let bit = |index: usize| char::from(b'0' + (bytes[index / 8] >> (index % 8) & 1));
        bits.extend(node.bits.clone().take(MAX_BITS_SHOWN).map(bit));
        bits += if node.bits.len() > MAX_BITS_SHOWN {
            "..."
        } else {
            ""
        };
    }
    let mut value = node.value.to_string();
    if let Some((before, (_, after))) = node.unrounded.zip(node.field)
        && before != after
    {
        value += &format!(", rounded from {before}");
    }
    if !node.note.is_empty() {
        value += &format!(" ({})", node.note);
    }
    // Text from a packet must not reach the terminal as control codes.
    let [label, value] = [&node.label, &value].map(printable);
    let (start, len, indent) = (node.bits.start, node.bits.len(), "  ".repeat(node.depth));
    format!("{start}\t{len}\t{indent}{label}\t{value}\t{bits}")
}

impl Heading {
    const COLUMNS: &str = "id\tsent_s\tclient\tdirection\tbytes\tsnapshot\tdelay_ms\tfate";

    fn of(packet: &Packet) -> Self {
        Self {
            id: packet.id,
            client: packet.client,
            direction: packet.direction,
            bytes: Some(packet.size()).filter(|size| *size > 0 || packet.snapshot.is_none()),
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
        let bytes = bytes.map_or("-".to_owned(), |bytes| bytes.to_string());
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
    fn of(node: &'a Node) -> Self {
        Self {
            start: node.bits.start,
            len: node.bits.len(),
            label: &node.label,
            value: &node.value,
            unrounded: node.unrounded,
            note: &node.note,
        }
    }
}
