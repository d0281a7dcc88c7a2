//! Recordings of other games, which name bodies and players as they go and can outgrow memory.

use std::cell::Cell;
use std::io::{self, Cursor, Read, Seek, SeekFrom, Write};

use glam::Vec3;
use laglab_netcore::time::{Tick, TickRate};
use laglab_sim::evidence::file::{self, Journal};
use laglab_sim::evidence::frame::{
    BodyId, BodyKind, ClientId, Frame, NewBody, ServerFrame, Solid, Sprite, Stage,
};
use laglab_sim::evidence::recording::{Contents, Disk, Held, Recording};

use crate::run::saved;

const HZ: u32 = 10;
const BULLETS_A_TICK: u32 = 5;
/// Past what 16 bits can count.
const FIRST_BULLET: u32 = 65_000;

/// Each tick has a new player and new bullets, which are gone by the next.
fn frame(tick: u32) -> Frame {
    let ids = (0..BULLETS_A_TICK).map(|index| BodyId(FIRST_BULLET + tick * BULLETS_A_TICK + index));
    let mut server = ServerFrame::default();
    let mut frame = Frame {
        tick: Tick(tick),
        time: TickRate::new(HZ).time_of(Tick(tick)),
        stage: Some(Stage::new(None, Vec3::ZERO, Vec3::splat(1.0 + tick as f32))),
        ..Frame::default()
    };
    for id in ids {
        server.picture.sprites.push(Sprite {
            id,
            position: Vec3::splat((id.0 as f32).sqrt()),
            ..Sprite::default()
        });
        frame.announced.bodies.push(NewBody {
            id,
            name: format!("bullet é{}", id.0),
            solid: (id.0 % 2 == 0).then_some(Solid::Sphere(0.1)),
        });
    }
    let player = u8::try_from(tick + 1).ok().map(ClientId);
    (frame.announced.players).extend(player.map(|id| (id, format!("player{}", id.0))));
    frame.server = Some(server);
    frame
}

fn record(ticks: u32, mut each_tick: impl FnMut(&mut Recording)) -> Recording {
    let mut recording = Recording::new("shooter", TickRate::new(HZ), Contents::default());
    for tick in 0..ticks {
        recording.push(frame(tick)).unwrap();
        each_tick(&mut recording);
    }
    recording
}

fn open(bytes: Vec<u8>) -> Recording {
    Recording::open(Cursor::new(bytes)).unwrap().recording
}

fn has_its_frames(recording: &Recording, ticks: u32) -> bool {
    let frames = recording.scan().map(|it| Frame::clone(&it.unwrap()));
    frames.eq((0..ticks).map(frame))
}

#[test]
fn names_outlive_their_bodies_in_memory_in_a_file_and_in_a_journal() {
    let (mut journal, mut spooled, mut early) = (Journal::default(), Vec::new(), None);
    let recording = record(400, |recording| {
        if recording.last_tick() == Some(Tick(100)) {
            early = Some(recording.clone());
            recording.contents_mut().held.insert(Held::Truth);
        }
        spooled.extend(journal.catch_up(recording).unwrap());
    });
    let last_bullet = BodyId(FIRST_BULLET + 400 * BULLETS_A_TICK - 1);
    assert_eq!(early.unwrap().bodies().given_name(last_bullet), None);
    for recording in [open(saved(&recording)), open(spooled), recording] {
        assert!(has_its_frames(&recording, 400));
        let bodies = recording.bodies();
        for id in (FIRST_BULLET..=last_bullet.0).map(BodyId) {
            assert_eq!(bodies.name(id, BodyKind::Ball), format!("bullet é{}", id.0));
            let solid = [Solid::Sphere(0.1), Solid::UNKNOWN][id.0 as usize % 2];
            assert_eq!(bodies.solid(id, BodyKind::Ball), solid);
        }
        let players = &recording.contents().client_names;
        assert_eq!(
            (players.len(), &*players[&ClientId(200)]),
            (255, "player200")
        );
        assert!(recording.holds(Held::Truth));
    }
}

#[test]
fn another_games_recording_has_no_scenario_scene_or_class_tables() {
    let recording = open(saved(&record(30, |_| ())));
    assert_eq!(recording.name(), "shooter");
    assert!(recording.scenario().is_none() && recording.schema().is_none());
    assert!(!recording.holds(Held::WholeRun));
    let stage = recording.stage_of(&recording.frame(Tick(0)).unwrap());
    assert_eq!(stage, Some(Stage::new(None, Vec3::ZERO, Vec3::splat(30.0))));
}

thread_local! {
    static BYTES_WRITTEN: Cell<usize> = const { Cell::new(0) };
    static BYTES_READ: Cell<usize> = const { Cell::new(0) };
    static ROOM_BYTES: Cell<usize> = const { Cell::new(usize::MAX) };
    static IS_BROKEN: Cell<bool> = const { Cell::new(false) };
}

/// A disk that each test's thread can watch, fill and break for itself.
#[derive(Default)]
struct WatchedFile(Cursor<Vec<u8>>);

impl Read for WatchedFile {
    fn read(&mut self, bytes: &mut [u8]) -> io::Result<usize> {
        if IS_BROKEN.get() {
            return Err(io::ErrorKind::Other.into());
        }
        BYTES_READ.set(BYTES_READ.get() + bytes.len());
        self.0.read(bytes)
    }
}

impl Write for WatchedFile {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        let len = bytes.len().min(ROOM_BYTES.get() - BYTES_WRITTEN.get());
        BYTES_WRITTEN.set(BYTES_WRITTEN.get() + len);
        self.0.write(&bytes[..len])
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

impl Seek for WatchedFile {
    fn seek(&mut self, to: SeekFrom) -> io::Result<u64> {
        self.0.seek(to)
    }
}

const ALLOWANCE_BYTES: usize = 20_000;

fn install_disk() {
    let disk = Disk {
        allowance_bytes: ALLOWANCE_BYTES as u64,
        new_file: || Ok(Box::new(WatchedFile::default())),
    };
    disk.install();
}

#[test]
fn a_long_session_rests_on_disk_and_a_seek_reads_one_chunk() {
    install_disk();
    let bytes = saved(&record(2000, |_| ()));
    BYTES_WRITTEN.set(0);
    BYTES_READ.set(0);
    let recording = open(bytes.clone());
    assert!(BYTES_WRITTEN.get() > bytes.len() * 3 / 4);
    assert_eq!(BYTES_READ.get(), 0);
    assert_eq!(*recording.frame(Tick(1500)).unwrap(), frame(1500));
    assert!((1..bytes.len() / 50).contains(&BYTES_READ.get()));
    assert!(has_its_frames(&recording, 2000));
    assert_eq!(saved(&recording), bytes);
}

#[test]
fn a_disk_that_fills_up_loses_no_frame() {
    install_disk();
    ROOM_BYTES.set(10_001);
    let recording = open(saved(&record(1000, |_| ())));
    assert_eq!(BYTES_WRITTEN.get(), 10_001);
    assert!(has_its_frames(&recording, 1000));
}

#[test]
fn a_disk_that_breaks_is_damage_and_fails_a_save() {
    install_disk();
    let recording = open(saved(&record(1000, |_| ())));
    IS_BROKEN.set(true);
    assert!(recording.scan().any(|frame| frame.is_err()));
    assert!(file::save(&recording, io::sink()).is_err());
}
