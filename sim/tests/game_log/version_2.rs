//! Logs with no ticks, no server, or a message for each body.

use std::fmt::Write;

use laglab_netcore::time::Micros;
use laglab_sim::analysis::findings::StutterEvidence;
use laglab_sim::evidence::frame::{ClientId, Direction};
use serde_json::json;

use crate::made_up::Game;
use crate::planted::*;

/// The made-up game in version 2, on one machine, with `edit` made to each later line.
pub fn version_2(game: &Game, edit: impl Fn(&mut Line) -> bool) -> Logs {
    edited(&game.logs(), |line| {
        let Some(side) = line.get("side") else {
            return edit(line);
        };
        let unix_s = 1.8e9 - if side == "server" { 12.5 } else { 900.0 };
        line.extend([
            ("laglab".into(), 2.into()),
            ("unix_s".into(), unix_s.into()),
        ]);
        line.remove("tick_hz");
        true
    })
}

fn poses_alone(line: &mut Line) -> bool {
    line.remove("tick");
    line.remove("render_tick");
    ["state", "frame", "shown"].iter().any(|it| is(line, it))
}

fn keyed(line: &mut Line) -> bool {
    let tick = line.remove("tick").filter(|_| !is(line, "state"));
    line.extend(tick.map(|tick| ("key".into(), format!("s{tick}").into())));
    line.remove("render_tick");
    true
}

#[test]
fn poses_alone_are_aligned_by_the_wall_clock() {
    let recording = import(&version_2(&Game::default(), poses_alone));
    assert!(has_note(&recording, "set by `unix_s`"));
    let frame = frames(&recording).swap_remove(1201);
    let [truth, shown] = [
        &frame.server.as_ref().unwrap().picture,
        &frame.clients[0].displays[0].picture,
    ]
    .map(|picture| picture.sprites[0].position);
    let behind_s = 0.115 + (frame.time - frame.clients[0].displays[0].at).as_secs_f32();
    assert!((truth.distance(shown) - 10.0 * behind_s.sin()).abs() < 0.01);
}

#[test]
fn with_no_recv_the_shown_error_needs_the_wall_clock() {
    let error_m = |logs: &Logs| figures(&import(logs)).shown_error_m.map(|it| it.mean);
    let game = Game::default();
    let by_wall_clock = error_m(&version_2(&game, poses_alone)).unwrap();
    assert!(
        (by_wall_clock - 10.0 * 0.115_f64.sin()).abs() < 0.01,
        "{by_wall_clock}"
    );
    assert_eq!(
        error_m(&edited(&game.logs(), |line| !is(line, "recv"))),
        None
    );
}

#[test]
fn logs_that_nothing_aligns_or_that_never_overlap_are_refused() {
    let logs = version_2(&Game::default(), poses_alone);
    let with_clock = |unix_s: Option<f64>| {
        let logs = edited(&logs, |line| {
            if line.contains_key("name") {
                line["unix_s"] = unix_s.into();
            }
            true
        });
        try_import(&logs).unwrap_err().cause
    };
    assert!(with_clock(None).contains("put `unix_s`"));
    assert!(with_clock(Some(1.8e9)).contains("different runs"));
    assert!(with_clock(Some(1.7e9)).contains("different runs"));
}

#[test]
fn a_long_log_from_an_hour_before_the_servers_is_refused() {
    let mut logs = version_2(&Game::default(), poses_alone);
    logs[1].1 = logs[1].1.replace("1799999100.0", "1799995500.0");
    for t in 920..1100 {
        writeln!(logs[1].1, r#"{{"t": {t}, "ev": "frame"}}"#).unwrap();
    }
    assert!(
        try_import(&logs)
            .unwrap_err()
            .cause
            .contains("ends 3401 s before")
    );
}

/// One body's states, at a time and a place for each step.
fn source(state: impl Fn(f64) -> (f64, f64)) -> Logs {
    let mut text = String::from("{\"laglab\": 2, \"side\": \"peer\"}\n");
    for (t, x) in (0..300).map(|step| state(step.into())) {
        writeln!(
            text,
            r#"{{"t": {t}, "ev": "state", "id": 1, "p": [{x}, 0]}}"#
        )
        .unwrap();
    }
    vec![("source.jsonl".into(), text)]
}

#[test]
fn states_with_no_tick_stay_as_even_or_as_uneven_as_they_were() {
    for hz in [20.0, 50.0, 61.6, 144.0] {
        let jittery = |step: f64| (step + 0.3 * (step * 1.7).sin()) / hz;
        let recording = import(&source(|step| (jittery(step), 5.0 * jittery(step))));
        let [least, most] = range(true_speeds(&recording));
        assert!(least > 4.98 && most < 5.02, "{hz}: {least} to {most}");
        let listed = frames(&recording).into_iter();
        let listed = listed.flat_map(|it| it.server.as_ref().unwrap().timed_states.clone());
        let listed: Vec<_> = listed.collect();
        assert!(listed.len() >= 298);
        for (state, step) in listed.iter().zip(0..) {
            assert_eq!(state.position.x, (5.0 * jittery(step.into())) as f32);
            assert_eq!(state.at, Micros::from_secs_f64(jittery(step.into())));
        }
    }
    // Every other step is twice as long.
    let uneven = source(|step| (step / 59.0, (step * 1.5).floor() / 59.0));
    for speeds in true_speeds(&import(&uneven)).chunks_exact(5) {
        let [least, most] = range(speeds.iter().copied());
        assert!(least < 1.01 && most > 1.99, "{speeds:?}");
    }
}

#[test]
fn keys_pair_as_ticks_do() {
    let game = Game {
        lost: vec![300, 600, 603],
        ..Game::default()
    };
    let (by_tick, by_key) = (import(&game.logs()), import(&version_2(&game, keyed)));
    assert_eq!(lost_packets(&by_key), 3);
    assert_eq!(causes(&by_key), causes(&by_tick));
    for (key, tick) in arrivals(&by_key).iter().zip(arrivals(&by_tick)) {
        assert!((key.taken_at - tick.taken_at).abs() < Micros(200));
        assert!((key.at - tick.at).abs() < Micros(200));
        assert_eq!(key.samples[0].position, tick.samples[0].position);
    }
}

#[test]
fn a_game_with_no_ticks_is_told_of_an_update_by_its_time() {
    let game = Game {
        lost: vec![600, 603],
        ..Game::default()
    };
    let [by_tick, by_key] =
        [game.logs(), version_2(&game, keyed)].map(|it| stutters(&import(&it))[0]);
    assert!(by_tick.to_string().starts_with("Snapshot "), "{by_tick}");
    let StutterEvidence::Snapshot(needed) = by_key.evidence else {
        panic!("{by_key}");
    };
    let text = by_key.to_string();
    let rest = text.strip_prefix("The update from ").expect(&text);
    let (seconds, _) = rest.split_once(" s and the next were lost").expect(&text);
    let seconds: f64 = seconds.parse().unwrap();
    assert!(
        (seconds - needed.sent_at.as_secs_f64()).abs() < 0.015,
        "{text}"
    );
}

#[test]
fn with_no_rtt_delays_go_by_wall_clocks_that_agree() {
    let mut logs = version_2(&Game::default(), |line| !is(line, "rtt"));
    let delay_ms = |logs: &Logs| arrivals(&import(logs))[100].one_way.as_millis_f64().round();
    assert_eq!(delay_ms(&logs), 40.0);
    logs[1].1 = logs[1].1.replace("1799999100.0", "1799999103.0");
    assert_eq!(delay_ms(&logs), 0.0);
}

#[test]
fn a_lost_message_from_a_bodys_owner_to_the_server_is_a_loss_on_the_way_up() {
    let mut logs = peers(|body, step| body == "blue pet" && step == 60);
    let server = edited(&logs[..1].to_vec(), |line| {
        if let Some(side) = line.get_mut("side") {
            *side = "server".into();
        }
        !is(line, "frame") && !is(line, "shown")
    });
    logs[0] = server[0].clone();
    let frames = frames(&import(&logs));
    let packets = frames.iter().flat_map(|frame| &frame.packets);
    let lost = packets.filter(|it| it.fate.arrival().is_none());
    let lost: Vec<_> = lost.map(|it| (it.client, it.direction)).collect();
    assert_eq!(lost, [(FIRST, Direction::Up)]);
}

/// `red` and `blue` each own a body, draw both, and send their own 20 times a second.
fn peers(is_lost: fn(&str, u32) -> bool) -> Logs {
    let log = |name: &str, other: &str, origin_s: f64| {
        let header = json!({"laglab": 2, "side": "peer", "name": name, "unix_s": 1.8e9 - origin_s});
        let mut text = format!("{header}\n");
        for step in 0..600_u32 {
            let now = f64::from(step) / 60.0;
            let mut line = |mut fields: serde_json::Value| {
                fields["t"] = (now + origin_s).into();
                writeln!(text, "{fields}").unwrap();
            };
            line(json!({"ev": "frame"}));
            line(json!({"ev": "rtt", "ms": 100}));
            for part in ["body", "pet"] {
                let [own, theirs] = [name, other].map(|owner| format!("{owner} {part}"));
                line(json!({"ev": "state", "id": own, "p": [now, name.len()]}));
                line(json!({"ev": "shown", "id": own, "p": [now, name.len()]}));
                line(json!({"ev": "shown", "id": theirs, "p": [now - 0.15, other.len()]}));
                if step % 3 == 0 {
                    line(json!({"ev": "send", "id": own, "key": step, "to": other}));
                }
                if step % 3 == 0 && step > 0 && !is_lost(&theirs, step - 3) {
                    line(json!({"ev": "recv", "id": theirs, "key": step - 3, "from": other}));
                }
            }
        }
        (format!("{name}.jsonl"), text)
    };
    vec![log("red", "blue", 50.0), log("blue", "red", 7000.0)]
}

#[test]
fn each_peer_is_a_player_and_owns_its_bodies() {
    let recording = import(&peers(|_, _| false));
    let frame = frames(&recording).swap_remove(600);
    let truth = &frame.server.as_ref().unwrap().picture.sprites;
    assert_eq!((truth.len(), frame.clients.len()), (4, 2));
    assert!(truth.iter().all(|it| (it.position.x - 5.0).abs() < 0.01));
    // A player's figures follow a body of the other's.
    assert_eq!(figures(&recording).subject.as_deref(), Some("red body"));
    assert_eq!(lost_packets(&recording), 0);
    for arrival in arrivals(&recording) {
        assert!((arrival.one_way - Micros::from_millis(50)).abs() < Micros(100));
        let [sample] = arrival.samples[..] else {
            panic!("{arrival:?}")
        };
        assert!(
            recording
                .bodies()
                .given_name(sample.id)
                .unwrap()
                .starts_with("red")
        );
    }
}

#[test]
fn losing_one_bodys_message_is_a_loss() {
    let recording = import(&peers(|body, step| body == "blue pet" && step % 150 == 60));
    let frames = frames(&recording);
    let packets = frames.iter().flat_map(|frame| &frame.packets);
    let lost = packets.filter(|it| it.fate.arrival().is_none());
    let lost: Vec<_> = lost.map(|it| (it.client, it.direction)).collect();
    assert_eq!(lost, [(ClientId(2), Direction::Down); 4]);
}

#[test]
fn a_later_state_of_a_tick_replaces_an_earlier_one() {
    let mut logs = version_2(&Game::default(), |_| true);
    logs[0].1 += "{\"t\": 32.49, \"ev\": \"state\", \"tick\": 1190, \"id\": 7, \"p\": [9, 9, 9]}\n";
    let frame = frames(&import(&logs)).swap_remove(1190);
    let truth = &frame.server.as_ref().unwrap().picture;
    assert!((truth.sprites[0].position.x - 9.0).abs() < 0.1);
}

#[test]
fn a_picture_from_the_future_casts_doubt_on_the_clocks() {
    let logs = version_2(&Game::default(), poses_alone);
    for (skew_s, is_doubted) in [(0.0, false), (-0.3, true)] {
        let logs = edited(&logs, |line| {
            if line.contains_key("name") {
                line["unix_s"] = (line["unix_s"].as_f64().unwrap() + skew_s).into();
            }
            true
        });
        let mut judge = laglab_sim::analysis::findings::Judge::default();
        (frames(&import(&logs)).iter()).for_each(|frame| judge.push(frame));
        let doubts = judge.not_checked(judge.clients().next().unwrap()).concat();
        assert_eq!(doubts.contains("clocks disagree"), is_doubted, "{doubts}");
    }
}
