//! Recordings, session files and reruns.

use std::io::{Cursor, Read, Write};

use laglab_netcore::Dissector;
use laglab_netcore::time::Tick;
use laglab_sim::Session;
use laglab_sim::evidence::file::{Journal, OpenError, Opened};
use laglab_sim::evidence::frame::{Control, Direction, Frame, PacketId};
use laglab_sim::evidence::recording::{Bookmark, MarkKind, Recording};
use laglab_sim::evidence::recording::{Budget, FrameSource, Progress, Resumable};
use laglab_sim::experiment::rerun::{self, Branch, RerunError, Verdict};
use laglab_sim::scenario::{Action, Scenario};
use laglab_sim::settings::{Attachment, Value, no_files, parse_change};
use zip::write::SimpleFileOptions;
use zip::{ZipArchive, ZipWriter};

use crate::run::{FIRST, Run, saved, scenario, set};

const ROUGH: &str = "link.jitter_ms=30 link.loss_pct=10 link.duplicate_pct=5";

fn record(scenario: Scenario, last: u32) -> Recording {
    rerun::record(scenario, Tick(last)).unwrap()
}

/// A session as a person makes one: with input, a slider drag, a dropped log and a bookmark.
fn play(last: u32, mut each_tick: impl FnMut(&Recording)) -> Recording {
    let mut session = Session::new(scenario(ROUGH));
    let mut recording = Recording::emulated(session.scenario().clone());
    for tick in 0..=last {
        let log = || Attachment::new("home/ping.csv", b"time_s,rtt_ms\n0,80\n1,200\n".to_vec());
        let control = Control::seek(f32::from(tick as u16 % 90) / 10.0);
        let action = match tick {
            100..130 => Some(set(&format!("link.delay_ms={tick}"))),
            200 => Some(Action::Set(
                "link.trace".parse().unwrap(),
                Value::File(log()),
            )),
            _ => (tick % 7 == 0).then_some(Action::Play {
                client: FIRST,
                control,
            }),
        };
        action
            .into_iter()
            .try_for_each(|action| session.submit(action))
            .unwrap();
        recording.advance(&mut session).unwrap();
        if tick == 150 {
            recording.set_bookmarks(vec![Bookmark::new(Tick(90), "Here", "a \"note\"\n)")]);
        }
        each_tick(&recording);
    }
    recording
}

fn frames(recording: &Recording) -> Vec<Frame> {
    recording
        .scan()
        .map(|frame| Frame::clone(&frame.unwrap()))
        .collect()
}

fn open(bytes: &[u8]) -> Result<Opened, OpenError> {
    Recording::open(Cursor::new(bytes))
}

/// The same zip with one entry rewritten, and right checksums.
fn edited(bytes: &[u8], name: &str, edit: impl Fn(Vec<u8>) -> Vec<u8>) -> Vec<u8> {
    let mut archive = ZipArchive::new(Cursor::new(bytes)).unwrap();
    let mut writer = ZipWriter::new(Cursor::new(Vec::new()));
    for index in (0..archive.len()).rev() {
        let (mut entry, mut contents) = (archive.by_index(index).unwrap(), Vec::new());
        entry.read_to_end(&mut contents).unwrap();
        writer
            .start_file(entry.name(), SimpleFileOptions::default())
            .unwrap();
        let contents = if entry.name() == name {
            edit(contents)
        } else {
            contents
        };
        writer.write_all(&contents).unwrap();
    }
    writer.finish().unwrap().into_inner()
}

fn replacing(from: &str, to: &str) -> impl Fn(Vec<u8>) -> Vec<u8> {
    move |bytes| {
        String::from_utf8(bytes)
            .unwrap()
            .replace(from, to)
            .into_bytes()
    }
}

#[test]
fn any_range_of_a_recording_gives_the_frames_that_were_run() {
    let (run, recording) = (Run::new(ROUGH, 5.0), record(scenario(ROUGH), 300));
    for recording in [open(&saved(&recording)).unwrap().recording, recording] {
        for (start, end) in [
            (0, 999),
            (119, 121),
            (120, 240),
            (239, 300),
            (7, 7),
            (200, 100),
        ] {
            let found = recording.frames(Tick(start)..Tick(end)).rev();
            let expected = run
                .frames
                .iter()
                .filter(|it| (start..end).contains(&it.tick.0));
            assert!(
                found
                    .map(|frame| Frame::clone(&frame))
                    .eq(expected.rev().cloned())
            );
        }
        assert_eq!(recording.frame(Tick(301)), None);
    }
}

#[test]
fn marks_find_every_correction_and_loss() {
    let (run, recording) = (Run::new(ROUGH, 5.0), record(scenario(ROUGH), 300));
    let count = |kind| recording.marks(..).filter(|mark| mark.kind == kind).count();
    let packets = run.frames.iter().flat_map(|frame| &frame.packets);
    let lost = packets
        .filter(|packet| packet.fate.arrival().is_none())
        .count();
    assert!(lost > 0 && run.corrections().count() > 0);
    assert_eq!(count(MarkKind::Loss), lost);
    assert_eq!(count(MarkKind::Correction), run.corrections().count());
    assert!(
        recording
            .marks(Tick(130)..Tick(250))
            .all(|mark| (130..250).contains(&mark.tick.0))
    );
}

#[test]
fn a_view_stays_as_it_was_and_a_shortened_recording_grows_another_way() {
    let mut branch = Branch::new(rerun::Run::simulating(scenario(ROUGH), Tick(150)), None);
    let mut recording = branch.finish().unwrap();
    let mut session = branch.session().unwrap().clone();
    let (view, mut checkpoint) = (recording.clone(), session.clone());
    checkpoint.submit(Action::Kick).unwrap();
    (0..200).for_each(|_| drop(recording.advance(&mut session)));
    assert_eq!(view.last_tick(), Some(Tick(150)));

    let mut branch = recording.until(Tick(150));
    (0..200).for_each(|_| drop(branch.advance(&mut checkpoint)));
    assert_ne!(branch.identity(), recording.identity());
    assert_ne!(frames(&branch), frames(&recording));
    assert_eq!(
        frames(&branch),
        frames(&record(branch.scenario().unwrap().clone(), 350))
    );
}

#[test]
fn packets_dissect_in_any_order_as_they_do_from_the_start() {
    let recording = record(scenario(&format!("{ROUGH} wire.encoding=predicted")), 500);
    let mut dissectors =
        Direction::BOTH.map(|_| Dissector::new(recording.schema().unwrap().clone()).unwrap());
    let packets = frames(&recording)
        .into_iter()
        .flat_map(|frame| frame.packets);
    let expected: Vec<_> = packets
        .map(|it| dissectors[it.direction.index()].dissect(&it.bytes))
        .collect();
    let count = recording.packet_count();
    assert_eq!(count as usize, expected.len());
    for id in (0..count).rev().step_by(3) {
        let dissection = recording.dissect(PacketId(id)).unwrap();
        assert_eq!(
            (&dissection, dissection.error),
            (&expected[id as usize], None)
        );
    }
    assert!(recording.dissect(PacketId(count)).is_err());
}

#[test]
fn a_played_session_reopens_whole_and_verifies() {
    let recording = play(300, |_| ());
    let Opened {
        recording: reopened,
        damage,
        ..
    } = open(&saved(&recording)).unwrap();
    assert_eq!(damage, None);
    assert_eq!(frames(&reopened), frames(&recording));
    assert_eq!(reopened.scenario(), recording.scenario());
    assert_eq!(reopened.bookmarks(), recording.bookmarks());
    assert_eq!(
        rerun::Verifier::new(&reopened).and_then(|mut it| it.finish()),
        Ok(Verdict::Reproduced)
    );
    assert_eq!(saved(&reopened), saved(&recording));
}

#[test]
fn a_session_that_no_longer_reproduces_still_shows_what_was_recorded() {
    let recording = play(300, |_| ());
    let altered = edited(
        &saved(&recording),
        "scenario.ron",
        replacing("\": 110}", "\": 500}"),
    );
    let reopened = open(&altered).unwrap().recording;
    assert_eq!(frames(&reopened), frames(&recording));
    let Ok(Verdict::Differs(difference)) =
        rerun::Verifier::new(&reopened).and_then(|mut it| it.finish())
    else {
        panic!("another delay must show");
    };
    assert!((110..=111).contains(&difference.tick.0), "{difference}");
    assert_eq!(difference.side, "link");
    assert!(difference.field.contains("fate.at"), "{difference}");
}

#[test]
fn a_what_if_parts_from_the_original_only_where_it_is_asked_to() {
    let recording = play(300, |_| ());
    let variant = |from, change| {
        let changes = [parse_change(change, &mut no_files).unwrap()];
        frames(&record(
            rerun::Rerun::of(&recording)
                .unwrap()
                .what_if(Tick(from), &changes, &[])
                .unwrap(),
            300,
        ))
    };
    let original = frames(&recording);
    assert_eq!(variant(77, "client.mode=fast_forward"), original);
    let changed = variant(77, "client.mode=raw");
    assert_eq!(changed[..77], original[..77]);
    assert_ne!(changed[77], original[77]);
}

#[test]
fn a_networked_session_cannot_be_rerun() {
    let mut recording = Recording::networked(scenario(""));
    recording.advance(&mut Session::new(scenario(""))).unwrap();
    let reopened = open(&saved(&recording)).unwrap().recording;
    assert_eq!(
        rerun::Verifier::new(&reopened).and_then(|mut it| it.finish()),
        Err(RerunError::Networked)
    );
}

#[test]
fn a_journal_holds_all_but_the_last_two_seconds() {
    let (mut journal, mut bytes) = (Journal::default(), Vec::new());
    let recording = play(400, |recording| {
        bytes.extend(journal.catch_up(recording).unwrap())
    });
    let recovered = open(&bytes).unwrap().recording;
    assert_eq!(frames(&recovered), frames(&recording)[..360]);
    assert_eq!(recovered.bookmarks(), recording.bookmarks());
    assert_eq!(
        recovered.scenario().unwrap(),
        &recording.scenario().unwrap().until(Tick(359))
    );
    assert_eq!(open(&saved(&recovered)).unwrap().damage, None);
}

#[test]
fn a_cut_or_flipped_file_never_shows_a_wrong_frame() {
    let recording = record(scenario("scene=jump"), 400);
    let (bytes, original) = (saved(&recording), frames(&recording));
    let mut lengths = Vec::new();
    for at in (0..bytes.len()).step_by(bytes.len() / 97) {
        let mut flipped = bytes.clone();
        flipped[at] ^= 0x10;
        if let Ok(Opened {
            recording, damage, ..
        }) = open(&flipped)
        {
            let intact = frames(&recording);
            assert!(original.starts_with(&intact), "flipped at {at}");
            assert!(
                damage.is_some() || intact.len() == original.len(),
                "flipped at {at}"
            );
        }
        if let Ok(Opened {
            recording, damage, ..
        }) = open(&bytes[..at])
        {
            assert!(damage.unwrap().contains("cut short"));
            assert!(original.starts_with(&frames(&recording)), "cut at {at}");
            lengths.push(frames(&recording).len());
        }
    }
    lengths.dedup();
    assert_eq!(lengths[..3], [120, 240, 360]);
}

#[test]
fn files_that_cannot_be_opened_say_why() {
    let bytes = saved(&record(scenario("scene=jump"), 10));
    let refusal = |bytes: &[u8]| open(bytes).unwrap_err().to_string();
    let newer = |_| b"(version: 9, written_by: \"Laglab 4.0.0\", novel: true)".to_vec();
    assert!(
        refusal(&edited(&bytes, "manifest.ron", newer)).contains("format 9 and needs Laglab 4.0.0")
    );
    assert!(refusal(b"(scene: jump)").contains("not a Laglab session"));
    let bomb = edited(&bytes, "frames/000000", |_| vec![0; 65 << 20]);
    assert!(refusal(&bomb).contains("limit of 64 MiB"));
}

#[test]
fn inputs_that_make_no_sense_are_named() {
    let bytes = saved(&play(20, |_| ()));
    let refusal = |edit: fn(Vec<u8>) -> Vec<u8>| {
        let error = open(&edited(&bytes, "inputs/000000", edit)).unwrap_err();
        error.to_string()
    };
    assert!(refusal(|all| all[..all.len() - 1].to_vec()).ends_with("an input cannot be read"));
    assert!(refusal(|all| all.repeat(2)).ends_with("inputs: an input's time is out of order"));
}

#[test]
fn frames_that_make_no_sense_are_an_error_when_they_are_read() {
    let bytes = saved(&record(scenario("scene=jump"), 200));
    let halved = edited(&bytes, "frames/000001", |chunk| {
        chunk[..chunk.len() / 2].to_vec()
    });
    let recording = open(&halved).unwrap().recording;
    assert_eq!(recording.frame(Tick(150)), None);
    let damage = recording.scan().find_map(Result::err).unwrap();
    assert_eq!(damage.tick, Tick(120));
}

#[test]
fn a_what_if_from_a_checkpoint_is_the_same_as_one_from_the_start() {
    use laglab_sim::experiment::rerun::Checkpoints;
    let start = crate::run::scenario("scene=turn link.jitter_ms=20 link.loss_pct=5");
    let mut recording = Recording::emulated(start.clone());
    let (mut session, checkpoints) = (laglab_sim::Session::new(start), Checkpoints::default());
    let last = Tick(200 * 60);
    while session.next_tick() <= last {
        if session.next_tick().0.is_multiple_of(1800) {
            session.submit(Action::Kick).unwrap();
        }
        recording.advance(&mut session).unwrap();
        checkpoints.offer(&session);
    }
    let change =
        laglab_sim::settings::parse_change("client.mode=raw", &mut laglab_sim::settings::no_files)
            .unwrap();
    for from in [Tick(180 * 60), Tick(195 * 60)] {
        let variant = rerun::Rerun::of(&recording)
            .unwrap()
            .what_if(from, std::slice::from_ref(&change), &[])
            .unwrap();
        let run = rerun::Run::simulating(variant.clone(), last);
        let mut branch = Branch::new(run, checkpoints.fork(&recording, from));
        assert!(branch.so_far().is_none());
        let mut ticks_run = 0;
        let quick = loop {
            match branch.step(Budget { items: 1 }).unwrap() {
                Progress::Done(recording) => break recording,
                _ => ticks_run += 1,
            }
        };
        let whole = rerun::record(variant, last).unwrap();
        assert!(quick.frames(..).eq(whole.frames(..)));
        assert!(ticks_run <= last.since(from) + 601, "{ticks_run}");
    }
}
