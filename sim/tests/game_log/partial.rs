//! What a log lacks is missing, with what to log, and never zero.

use laglab_sim::analysis::findings::FindingKind::*;
use laglab_sim::experiment::tuning::Requirement;

use crate::made_up::Game;
use crate::planted::*;

fn faulty() -> Logs {
    Game {
        hitches: vec![200],
        lost: vec![600],
        ..Game::default()
    }
    .logs()
}

#[test]
fn a_figure_without_its_lines_is_null_and_says_what_to_log() {
    let logs = faulty();
    let whole = figures(&import(&logs));
    for (what, path) in [
        ("rtt", "rtt_ms.mean"),
        ("bytes", "down_kbps"),
        ("send", "down_loss_pct"),
        ("send", "stutters_by_cause.packet_loss"),
        ("recv", "stalls_per_min"),
        ("recv", "down_loss_pct"),
        ("state", "path_error_m.max"),
        ("shown", "frozen_pct"),
        ("render_tick", "findings_by_kind.extra_lag"),
    ] {
        let recording = import(&without(&logs, what));
        let report = figures(&recording);
        assert!(figure(&whole, path).is_some(), "{path}");
        assert_eq!(figure(&report, path), None, "{path} without {what}");
        let advice = report.lacks(path.parse().unwrap()).unwrap().advice();
        assert!(advice.starts_with(&format!("log `{what}`")), "{advice}");
        assert!(
            has_note(&recording, &format!("log `{what}`")),
            "{:?}",
            recording.contents().notes
        );
        let requirement: Requirement = format!("{path}<1000").parse().unwrap();
        assert!(!requirement.check(&[whole_report(&recording)]).met);
    }
    for never in [
        "up_kbps",
        "corrections",
        "ignored_inputs",
        "disconnected_pct",
        "angle_error_deg.max",
    ] {
        assert_eq!(figure(&whole, never), None, "{never}");
    }
}

#[test]
fn a_clients_log_alone_shows_stalls_and_long_frames() {
    let mut planted = Planted::new("scene=turn", 10.0);
    planted.plant(3.0, ServerHitch, 300);
    planted.plant(6.0, ClientHitch, 300);
    let found = stutters(&import(&planted.run().1.split_off(1)));
    assert_eq!(
        found.iter().map(|it| it.cause).collect::<Vec<_>>(),
        [Unknown, ClientHitch]
    );
    assert!(found[0].to_string().contains("Log `send` on the server"));
}

#[test]
fn a_servers_log_alone_shows_the_truth() {
    let recording = import(&faulty()[..1].to_vec());
    assert!(
        recording
            .frames(..)
            .all(|frame| frame.server.as_ref().unwrap().picture.sprites.len() == 1)
    );
    assert!(has_note(&recording, "behind its pace 1 time"));
    assert_eq!(whole_report(&recording).clients, []);
}

#[test]
fn without_render_tick_the_instant_shown_is_matched_to_the_path() {
    let emulated = Planted::new("scene=jump link.delay_ms=30", 30.0)
        .with_faults(1)
        .run()
        .1;
    for logs in [
        Game {
            lost: vec![300, 600, 603],
            ..Game::default()
        }
        .logs(),
        emulated,
    ] {
        let (logged, matched) = (import(&logs), import(&without(&logs, "render_tick")));
        assert!(has_note(&matched, "by matching the shown path"));
        assert_eq!(causes(&matched), causes(&logged));
        let [logged, matched] = [logged, matched].map(|it| figures(&it).view_delay_ms.unwrap().p50);
        assert!((logged - matched).abs() < 2.0, "{logged} and {matched}");
    }
}

#[test]
fn without_rtt_delays_count_from_the_quickest_packet() {
    let recording = import(&without(&faulty(), "rtt"));
    assert!(has_note(&recording, "counted from the quickest packet"));
    assert!(figures(&recording).one_way_ms.unwrap().p50 < 0.5);
}

#[test]
fn an_imported_session_is_saved_whole() {
    let marked = faulty().into_iter().map(|(name, text)| {
        let t = if name == "blue.jsonl" { 919.9 } else { 32.4 };
        (
            name,
            format!("{text}{{\"t\": {t}, \"ev\": \"mark\", \"text\": \"=1+1\"}}\n"),
        )
    });
    let recording = import(&without(&marked.collect(), "bytes"));
    let mut bytes = std::io::Cursor::new(Vec::new());
    laglab_sim::evidence::file::save(&recording, &mut bytes).unwrap();
    bytes.set_position(0);
    let opened = laglab_sim::evidence::recording::Recording::open(bytes)
        .unwrap()
        .recording;
    assert!(opened.frames(..).eq(recording.frames(..)));
    assert_eq!(opened.contents().notes, recording.contents().notes);
    assert_eq!(opened.bookmarks().len(), 2);
    assert_eq!(opened.contents().client_names[&FIRST], "blue");
}
