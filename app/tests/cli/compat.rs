//! Files that earlier releases wrote still open whole, dissect, and give the same figures.

use std::fs::{self, File};
use std::path::{Path, PathBuf};

use laglab_sim::evidence::choices::Scene;
use laglab_sim::evidence::file::{self, Opened};
use laglab_sim::evidence::frame::PacketId;
use laglab_sim::evidence::recording::Recording;
use laglab_sim::scenario::Scenario;
use serde_json::Value;
use strum::VariantArray;

use crate::lab::{Lab, project_file};

fn sessions_in(folder: &Path) -> Vec<PathBuf> {
    let paths = fs::read_dir(folder)
        .unwrap()
        .map(|entry| entry.unwrap().path());
    paths
        .filter(|path| path.extension() == Some(file::EXTENSION.as_ref()))
        .collect()
}

fn frozen_sessions() -> Vec<PathBuf> {
    let versions = fs::read_dir(project_file("saved_sessions/compat")).unwrap();
    versions
        .flat_map(|folder| sessions_in(&folder.unwrap().path()))
        .collect()
}

fn open_whole(path: &Path) -> Recording {
    let Opened {
        recording, damage, ..
    } = Recording::open(File::open(path).unwrap()).unwrap();
    assert_eq!(damage, None, "{path:?}");
    assert_eq!(recording.scan().find_map(Result::err), None, "{path:?}");
    recording
}

/// Figures that a release got wrong: its file, the figure of its first client, and the right value.
/// Version 1 counted corrections to other players, who under `reconcile` are shown interpolated.
const CORRECTED: [(&str, &str, &str); 9] = [
    ("v1/arena.json", "/corrections", "0"),
    ("v1/arena.json", "/corrections_by_cause/remote_input", "0"),
    ("v1/arena.json", "/jump_m", "null"),
    ("v1/arena.json", "/velocity_jump_mps", "null"),
    ("v1/breakout.json", "/corrections", "3"),
    (
        "v1/breakout.json",
        "/corrections_by_cause/remote_input",
        "0",
    ),
    ("v1/breakout.json", "/jump_m/mean", "0.19014249245325723"),
    ("v1/breakout.json", "/jump_m/p50", "0.2537655830383301"),
    (
        "v1/breakout.json",
        "/velocity_jump_mps/mean",
        "20.40580177307129",
    ),
];

/// These open whole, but today's game plays them differently.
const NO_LONGER_REPRODUCE: [&str; 2] = [
    // A latency log on a stream. Version 1 reordered a log's packets, and had no congestion window.
    "v1/jump.laglab",
    // 11 of its 23 corrections were only rounding, which in the motion scene is no longer one.
    "v2/motion-3d.laglab",
];

/// Version 2 counted stalls and corrections that the picture did not show, and a long one only
/// once. Each entry is a file, a client's place in it, and its right counts by cause.
type Rejudged = (&'static str, usize, &'static [(&'static str, u64)]);
const REJUDGED: [Rejudged; 4] = [
    ("v2/cubes.json", 0, &[("unknown", 0), ("short_buffer", 1)]),
    (
        "v2/imported/game.json",
        0,
        &[("packet_loss", 5), ("server_hitch", 2)],
    ),
    ("v2/motion-3d.json", 0, &[("misprediction", 1)]),
    ("v2/walls.json", 1, &[("misprediction", 16)]),
];

fn frozen_figures(session: &Path) -> Value {
    let path = session.with_extension("json");
    let mut figures: Value = serde_json::from_slice(&fs::read(&path).unwrap()).unwrap();
    for (_, figure, right) in CORRECTED.iter().filter(|(file, ..)| path.ends_with(file)) {
        *figures["clients"][0].pointer_mut(figure).unwrap() = right.parse().unwrap();
    }
    for (_, client, counts) in REJUDGED.iter().filter(|(file, ..)| path.ends_with(file)) {
        let client = &mut figures["clients"][client];
        for (cause, count) in *counts {
            client["stutters_by_cause"][cause] = (*count).into();
        }
        // The rate and the list follow from the counts.
        client.as_object_mut().unwrap().remove("stutters_per_min");
        figures.as_object_mut().unwrap().remove("stutters");
    }
    figures
}

/// Later releases may add figures, but must keep those that were there.
fn assert_keeps(now: &Value, then: &Value, place: &str) {
    match then {
        Value::Object(fields) => {
            for (name, then) in fields {
                assert_keeps(&now[name], then, &format!("{place}.{name}"));
            }
        }
        Value::Array(items) => {
            for (index, then) in items.iter().enumerate() {
                assert_keeps(&now[index], then, &format!("{place}[{index}]"));
            }
        }
        _ => assert_eq!(now, then, "{place}"),
    }
}

#[test]
fn a_frozen_session_of_each_scene_gives_its_frozen_figures() {
    let (lab, mut scenes) = (Lab::new(), Vec::new());
    for path in frozen_sessions() {
        scenes.push(open_whole(&path).scenario().unwrap().settings().scene);
        lab.write("old.laglab", fs::read(&path).unwrap());
        let then = frozen_figures(&path);
        assert_keeps(
            &lab.json("replay old.laglab"),
            &then,
            &path.to_string_lossy(),
        );
    }
    assert!(Scene::VARIANTS.iter().all(|scene| scenes.contains(scene)));
}

/// Each imported session, and the files that give the very same figures.
const IMPORTED: [(&str, &[&str]); 3] = [
    ("game", &[]),
    ("capture", &["capture.pcapng"]),
    ("relay", &[]),
];

#[test]
fn frozen_logs_captures_and_their_sessions_give_their_frozen_reports() {
    let (lab, folder) = (
        Lab::new(),
        project_file("saved_sessions/compat/v2/imported"),
    );
    for (name, sources) in IMPORTED {
        let session = folder.join(name).with_extension(file::EXTENSION);
        let recording = open_whole(&session);
        assert!(recording.packet_count() > 50, "{name}");
        let mut stages = recording.frames(..).filter_map(|frame| frame.stage);
        assert!(recording.scenario().is_none() && stages.all(|it| it.scene.is_none()));
        let mut then = frozen_figures(&session);
        lab.write("old.laglab", fs::read(&session).unwrap());
        assert_keeps(&lab.json("replay old.laglab"), &then, name);
        for source in sources {
            lab.write(source, fs::read(folder.join(source)).unwrap());
        }
        // A later importer may record more, and so give another digest.
        then.as_object_mut().unwrap().remove("digest");
        if !sources.is_empty() {
            assert_keeps(
                &lab.json(&format!("import {}", sources.join(" "))),
                &then,
                name,
            );
        }
    }
}

/// Its release ended the session with the server's log, and timed ticks a little differently.
#[test]
fn frozen_logs_give_their_frozen_counts_and_nearly_their_frozen_delays() {
    let (lab, folder) = (
        Lab::new(),
        project_file("saved_sessions/compat/v2/imported"),
    );
    for log in ["server.jsonl", "blue.jsonl"] {
        lab.write(log, fs::read(folder.join(log)).unwrap());
    }
    let then = frozen_figures(&folder.join("game"));
    let now = lab.json(&format!(
        "import server.jsonl blue.jsonl --until {}",
        then["seconds"]
    ));
    let [now, then] = [&now, &then].map(|report| &report["clients"][0]);
    for figure in [
        "subject",
        "rtt_ms",
        "down_loss_pct",
        "down_kbps",
        "snapshot_bits",
        "visible_hz",
        "stalls_per_min",
    ] {
        assert_keeps(&now[figure], &then[figure], figure);
    }
    for figure in [
        "one_way_ms",
        "view_delay_ms",
        "shown_error_m",
        "path_error_m",
    ] {
        let [now, then] = [now, then].map(|it| it[figure]["mean"].as_f64().unwrap());
        assert!(
            (now / then - 1.0).abs() < 0.03,
            "{figure}: {now}, not {then}"
        );
    }
}

#[test]
fn a_frozen_session_keeps_the_names_that_its_frames_announce() {
    let path = project_file("saved_sessions/compat/v3/imported/game.laglab");
    let recording = open_whole(&path);
    let frame = recording.frame(recording.last_tick().unwrap()).unwrap();
    let truth = frame.server.as_ref().unwrap().picture.sprites.iter();
    let mut names = truth.map(|sprite| recording.bodies().name(sprite.id, sprite.kind));
    assert!(names.any(|name| name == "scout") && recording.bodies().names.is_empty());
    assert!(recording.contents().client_names.values().eq(["blue"]));
    let lab = Lab::new();
    lab.write("old.laglab", fs::read(&path).unwrap());
    assert_eq!(lab.json("replay old.laglab")["digest"], "50655a670e8a3d10");
}

#[test]
fn frozen_sessions_of_inputs_shots_values_and_a_watch_give_their_frozen_reports() {
    let (lab, folder) = (
        Lab::new(),
        project_file("saved_sessions/compat/v3/imported"),
    );
    for name in ["shooter", "peers", "watched"] {
        let session = folder.join(name).with_extension(file::EXTENSION);
        let frames = Vec::from_iter(open_whole(&session).frames(..));
        let changes = frames.iter().flat_map(|frame| &frame.link_changes);
        assert_eq!(changes.count(), if name == "watched" { 2 } else { 0 });
        let mut then = frozen_figures(&session);
        lab.write("old.laglab", fs::read(&session).unwrap());
        assert_keeps(&lab.json("replay old.laglab"), &then, name);
        if name == "watched" {
            continue;
        }
        for log in fs::read_dir(folder.join(name)).unwrap().flatten() {
            let copy = format!("{name}/{}", log.file_name().display());
            lab.write(&copy, fs::read(log.path()).unwrap());
        }
        then.as_object_mut().unwrap().remove("digest");
        assert_keeps(&lab.json(&format!("import {name}")), &then, name);
    }
}

#[test]
fn a_frozen_spool_is_recovered_and_reproduces() {
    for version in ["v2", "v3"] {
        let (lab, spool) = (
            Lab::new(),
            format!("saved_sessions/compat/{version}/window.spool"),
        );
        lab.write("old.spool", fs::read(project_file(&spool)).unwrap());
        lab.run("replay old.spool --save whole.laglab");
        let report = lab.json("replay whole.laglab --verify");
        assert!(report["seconds"].as_f64() > Some(1.9), "{version}");
    }
}

#[test]
fn todays_game_plays_a_frozen_session_again_to_the_same_frames() {
    let lab = Lab::new();
    for path in frozen_sessions() {
        let differs = NO_LONGER_REPRODUCE.iter().any(|name| path.ends_with(name));
        if path.with_extension("ron").exists() && !differs {
            lab.write("old.laglab", fs::read(&path).unwrap());
            lab.ok("replay old.laglab --verify");
        }
    }
}

#[test]
fn a_frozen_scenario_file_reads_as_it_did() {
    for path in frozen_sessions() {
        let mut load =
            |name: &str| fs::read(path.with_file_name(name)).map_err(|it| it.to_string());
        let read = Scenario::from_ron(&fs::read(path.with_extension("ron")).unwrap(), &mut load);
        assert_eq!(
            Some(&read.unwrap()),
            open_whole(&path).scenario(),
            "{path:?}"
        );
    }
}

#[test]
fn every_frozen_packet_dissects_to_its_last_bit() {
    for path in frozen_sessions() {
        let recording = open_whole(&path);
        assert!(recording.packet_count() > 50, "{path:?}");
        for id in (0..recording.packet_count()).map(PacketId) {
            let dissection = recording.dissect(id).unwrap();
            let bits: usize = dissection.leaves().iter().map(|leaf| leaf.len).sum();
            let bytes = recording.packet(id).unwrap().1.bytes.len();
            assert_eq!(
                (dissection.error, bits),
                (None, 8 * bytes),
                "{path:?}, {id}"
            );
        }
    }
}

#[test]
fn the_examples_open_whole_and_reproduce() {
    let examples = sessions_in(&project_file("saved_sessions/examples"));
    assert!(examples.len() >= 3);
    for path in examples {
        assert!(
            open_whole(&path).duration().as_secs_f64() >= 5.0,
            "{path:?}"
        );
        // After a change to the simulation, `saved_sessions/regenerate.sh` records them again.
        let lab = Lab::new();
        lab.write("example.laglab", fs::read(&path).unwrap());
        match open_whole(&path).scenario() {
            Some(_) => lab.ok("replay example.laglab --verify"),
            None => lab.ok("replay example.laglab --require stutters_by_cause.server_hitch==3"),
        };
    }
}

#[test]
fn a_frozen_lesson_opens_and_still_holds() {
    let lab = Lab::new();
    for version in 1..=laglab_sim::course::lesson::FORMAT_VERSION {
        let path = project_file(&format!("saved_sessions/compat/v{version}/lesson.ron"));
        lab.write("old.ron", fs::read(path).unwrap());
        let rehearsed = lab.ok("rehearse old.ron");
        assert!(rehearsed.contains("3. Only words") && rehearsed.contains("about 200 ms"));
    }
}
