//! Session files, damaged both outside their checksums and inside them.

#![no_main]

use std::io::{Cursor, Read, Write};
use std::sync::LazyLock;

use arbitrary::Arbitrary;
use flate2::Compression;
use flate2::read::{ZlibDecoder, ZlibEncoder};
use laglab_fuzz::Edit;
use laglab_netcore::time::Tick;
use laglab_sim::analysis::metrics::{Metrics, TickRows};
use laglab_sim::evidence::file;
use laglab_sim::evidence::frame::{ClientId, Control, PacketId};
use laglab_sim::evidence::recording::{Budget, Recording, Resumable};
use laglab_sim::experiment::rerun;
use laglab_sim::scenario::{Action, Scenario};
use libfuzzer_sys::fuzz_target;
use zip::write::SimpleFileOptions;
use zip::{CompressionMethod, ZipArchive, ZipWriter};

const GAMES: [&str; 3] = [
    "scene=cubes bodies=9 link.delay_ms=5 wire.encoding=entropy",
    "scene=arena client.mode=reconcile link.delay_ms=5 link.loss_pct=10",
    "scene=breakout link.delay_ms=5 link.jitter_ms=5 wire.quantize_server=false",
];
const IMPORTED: &[u8] = include_bytes!("../../../saved_sessions/compat/v3/imported/game.laglab");

#[derive(Arbitrary, Debug)]
enum Place {
    Zip,
    Entry(u8),
    Frames,
}

#[derive(Clone)]
struct Entry {
    name: String,
    bytes: Vec<u8>,
    /// A chunk's frames, which follow its summary compressed.
    frames: Option<Vec<u8>>,
}

fn read_all(mut input: impl Read) -> Option<Vec<u8>> {
    let mut bytes = Vec::new();
    input.read_to_end(&mut bytes).ok().map(|_| bytes)
}

fn saved(sets: &str) -> Vec<u8> {
    let mut scenario = Scenario::from_sets(&sets.split(' ').collect::<Vec<_>>()).unwrap();
    let (client, control) = (ClientId::FIRST, Control::seek(3.0));
    let target = [1.0, 2.0].into();
    for action in [
        Action::Play { client, control },
        Action::Kick,
        Action::Fire { client, target },
    ] {
        scenario.insert(Tick(2), action).unwrap();
    }
    let recording = rerun::record(scenario, Tick(20)).unwrap();
    let mut saved = Vec::new();
    file::save(&recording, &mut saved).unwrap();
    saved
}

/// Its entries, as far as the first chunk.
fn unpack(saved: Vec<u8>) -> Vec<Entry> {
    let mut zip = ZipArchive::new(Cursor::new(saved)).unwrap();
    let last = zip.index_for_name("frames/000000").unwrap();
    let entry = |index| {
        let entry = zip.by_index(index).unwrap();
        let (name, mut bytes) = (entry.name().to_owned(), read_all(entry).unwrap());
        let frames = name.starts_with("frames/").then(|| {
            let inflate = |at| Some((at, read_all(ZlibDecoder::new(&bytes[at..]))?));
            let (summary_len, frames) = (0..).find_map(inflate).unwrap();
            bytes.truncate(summary_len);
            frames
        });
        Entry {
            name,
            bytes,
            frames,
        }
    };
    (0..=last).map(entry).collect()
}

fn pack(entries: Vec<Entry>) -> Vec<u8> {
    let mut zip = ZipWriter::new(Cursor::new(Vec::new()));
    let stored = SimpleFileOptions::default().compression_method(CompressionMethod::Stored);
    for entry in entries {
        zip.start_file(entry.name, stored).unwrap();
        zip.write_all(&entry.bytes).unwrap();
        if let Some(frames) = entry.frames {
            let mut packed = ZlibEncoder::new(&frames[..], Compression::none());
            std::io::copy(&mut packed, &mut zip).unwrap();
        }
    }
    zip.finish().unwrap().into_inner()
}

/// What `replay`, its CSV and `inspect` do.
fn read(recording: &Recording) {
    let (mut metrics, mut rows) = (Metrics::without_warm_up(), TickRows::default());
    for frame in recording.scan().map_while(Result::ok) {
        metrics.push(&frame);
        rows.of(&frame);
    }
    metrics
        .report_naming(0, Some(recording.bodies()))
        .to_string();
    recording.marks(..).count();
    recording
        .dissect(PacketId(recording.packet_count().saturating_sub(1)))
        .ok();
    if let Ok(mut verifier) = rerun::Verifier::new(recording) {
        verifier.step(Budget::SHORT).ok();
    }
}

static SOUND: LazyLock<Vec<Vec<Entry>>> = LazyLock::new(|| {
    let files = GAMES.into_iter().map(saved).chain([IMPORTED.to_vec()]);
    files.map(unpack).collect()
});

fuzz_target!(|input: (u8, Vec<(Place, Edit)>)| {
    let (game, edits) = input;
    let mut entries = SOUND[usize::from(game) % SOUND.len()].clone();
    let count = entries.len();
    for (place, edit) in &edits {
        match place {
            Place::Zip => {}
            Place::Entry(index) => edit.apply(&mut entries[usize::from(*index) % count].bytes),
            Place::Frames => edit.apply(entries[count - 1].frames.as_mut().unwrap()),
        }
    }
    let mut bytes = pack(entries);
    let outside = edits
        .iter()
        .filter(|(place, _)| matches!(place, Place::Zip));
    outside.for_each(|(_, edit)| edit.apply(&mut bytes));
    if let Ok(opened) = Recording::open(Cursor::new(bytes)) {
        read(&opened.recording);
    }
});
