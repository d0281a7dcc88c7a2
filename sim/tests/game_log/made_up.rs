//! Logs of a game that is nothing like Laglab's own, written as a print statement would.

use std::fmt::Write;

use laglab_sim::analysis::findings::FindingKind::*;

use crate::planted::*;

/// A body circles at 5 m and 2 rad/s. Snapshots go out at 20 Hz and take 40 ms.
pub struct Game {
    pub first_tick: i64,
    /// Ticks before which the server stops for 250 ms, and never catches up.
    pub hitches: Vec<i64>,
    pub lost: Vec<i64>,
    pub delay_s: f64,
    pub screen_hz: u32,
    /// The client holds its render time at the newest snapshot.
    pub clamps: bool,
}

impl Default for Game {
    fn default() -> Self {
        Self {
            first_tick: 0,
            hitches: Vec::new(),
            lost: Vec::new(),
            delay_s: 0.075,
            screen_hz: 100,
            clamps: false,
        }
    }
}

fn place(tick: f64) -> [f64; 3] {
    let angle = tick / 30.0;
    [5.0 * angle.cos(), 1.0, 5.0 * angle.sin()]
}

impl Game {
    pub fn logs(&self) -> Logs {
        let mut server = String::from("{\"laglab\": 1, \"side\": \"server\", \"tick_hz\": 60}\n");
        let mut arrivals = Vec::new();
        for tick in 0..1200 {
            let t = tick as f64 / 60.0
                + 0.25 * self.hitches.iter().filter(|at| **at <= tick).count() as f64;
            let (logged_t, logged, p) = (t + 12.5, tick + self.first_tick, place(tick as f64));
            writeln!(
                server,
                r#"{{"t": {logged_t:.4}, "ev": "state", "tick": {logged}, "id": 7, "p": {p:?}}}"#
            )
            .unwrap();
            if tick % 3 == 0 {
                writeln!(
                    server,
                    r#"{{"t": {logged_t:.4}, "ev": "send", "tick": {logged}, "bytes": 100}}"#
                )
                .unwrap();
                arrivals.extend((!self.lost.contains(&tick)).then_some((t + 0.04, tick)));
            }
        }
        let mut client = String::from(
            "{\"laglab\": 1, \"side\": \"client\", \"name\": \"blue\", \"tick_hz\": 60}\n",
        );
        let (mut heard, mut offset_s) = (0, -0.04);
        let slew_s = 0.1 / f64::from(self.screen_hz);
        for frame in self.screen_hz.div_ceil(20)..20 * self.screen_hz {
            let now = f64::from(frame) / f64::from(self.screen_hz) + 0.003;
            while let Some((at, tick)) = arrivals.get(heard).filter(|(at, _)| *at <= now) {
                let (t, logged) = (at + 900.0, tick + self.first_tick);
                writeln!(client, r#"{{"t": {t:.4}, "ev": "recv", "tick": {logged}}}"#).unwrap();
                writeln!(client, r#"{{"t": {t:.4}, "ev": "rtt", "ms": 80}}"#).unwrap();
                heard += 1;
            }
            // It slews towards the newest snapshot's clock by a tenth at most.
            let (newest_at, newest) = arrivals[heard - 1];
            offset_s += (newest as f64 / 60.0 - newest_at - offset_s).clamp(-slew_s, slew_s);
            let tick = (now + offset_s - self.delay_s) * 60.0;
            let held = tick.clamp(0.0, newest as f64);
            let next = arrivals[..heard].partition_point(|(_, it)| (*it as f64) < held);
            let [from, to] = [next.saturating_sub(1), next].map(|index| arrivals[index].1 as f64);
            let share = (held - from) / (to - from).max(1.0);
            let p: [f64; 3] = std::array::from_fn(|axis| {
                place(from)[axis] * (1.0 - share) + place(to)[axis] * share
            });
            let (t, logged) = (
                now + 900.0,
                if self.clamps { held } else { tick } + self.first_tick as f64,
            );
            writeln!(
                client,
                r#"{{"t": {t:.4}, "ev": "frame", "render_tick": {logged:.3}}}"#
            )
            .unwrap();
            writeln!(
                client,
                r#"{{"t": {t:.4}, "ev": "shown", "id": "7", "p": {p:?}}}"#
            )
            .unwrap();
        }
        vec![
            ("server.jsonl".into(), server),
            ("blue.jsonl".into(), client),
        ]
    }
}

#[test]
fn the_figures_are_those_of_the_geometry() {
    let report = figures(&import(&Game::default().logs()));
    let near = |path, right: f64| {
        let value = figure(&report, path).unwrap();
        assert!(
            (value - right).abs() <= 0.02 * right,
            "{path} is {value}, not {right}"
        );
    };
    near("one_way_ms.mean", 40.0);
    near("view_delay_ms.mean", 115.0);
    near("shown_error_m.mean", 10.0 * 0.115_f64.sin());
    // The chord between snapshots, against the chords between ticks.
    near(
        "path_error_m.max",
        5.0 * ((1.0 / 60.0_f64).cos() - 0.05_f64.cos()),
    );
    near("down_kbps", 16.0);
    near("visible_hz", 100.0);
    near("stutters_per_min", 0.0);
}

#[test]
fn a_hitch_that_is_never_caught_up_counts_once_however_the_client_takes_it() {
    for clamps in [false, true] {
        let game = Game {
            hitches: vec![200, 800],
            lost: vec![600],
            clamps,
            ..Game::default()
        };
        assert_eq!(
            causes(&import(&game.logs())),
            [ServerHitch, PacketLoss, ServerHitch],
            "clamps: {clamps}"
        );
    }
}

#[test]
fn a_hitch_that_the_delay_hides_is_no_stutter() {
    let game = Game {
        hitches: vec![200],
        delay_s: 0.35,
        ..Game::default()
    };
    let recording = import(&game.logs());
    assert_eq!(stutters(&recording), []);
    assert!(
        has_note(&recording, "behind its pace 1 time, by 249.9 ms"),
        "{:?}",
        recording.contents().notes
    );
}

#[test]
fn a_loss_that_the_delay_covers_is_not_blamed_for_the_hitch_after_it() {
    let game = Game {
        hitches: vec![302],
        lost: vec![300],
        delay_s: 0.13,
        ..Game::default()
    };
    assert_eq!(causes(&import(&game.logs())), [ServerHitch]);
}

#[test]
fn a_stall_that_runs_from_a_loss_into_a_longer_hitch_is_blamed_on_the_hitch() {
    for lost in [vec![297], vec![294, 297], vec![297, 300]] {
        let game = Game {
            hitches: vec![300],
            lost,
            delay_s: 0.06,
            ..Game::default()
        };
        let found = causes(&import(&game.logs()));
        assert_eq!(found, [ServerHitch], "{:?}", game.lost);
    }
}

#[test]
fn a_stall_that_runs_from_a_loss_into_a_shorter_hitch_is_blamed_on_the_loss() {
    let game = Game {
        hitches: vec![300],
        lost: (270..300).step_by(3).collect(),
        delay_s: 0.06,
        ..Game::default()
    };
    let recording = import(&game.logs());
    assert_eq!(causes(&recording), [PacketLoss]);
    let text = stutters(&recording)[0].to_string();
    assert!(
        text.contains("were lost, and the one after left the server 250 ms late"),
        "{text}"
    );
}

#[test]
fn losses_that_each_hold_a_frame_are_no_fixed_step() {
    for (screen_hz, delay_s) in [(58, 0.072), (62, 0.074), (90, 0.083), (144, 0.089)] {
        let game = Game {
            lost: (120..1100).step_by(9).collect(),
            delay_s,
            screen_hz,
            ..Game::default()
        };
        let logs = game.logs();
        let no_clock = without(&logs, "render_tick");
        let poses_alone = without(&without(&no_clock, "recv"), "send");
        for (logs, cause) in [
            (logs, PacketLoss),
            (no_clock, PacketLoss),
            (poses_alone, Unknown),
        ] {
            let mut found = causes(&import(&logs));
            found.dedup();
            assert_eq!(found, [cause], "{screen_hz} Hz");
        }
    }
}

#[test]
fn ticks_may_start_anywhere() {
    let with_start = |first_tick| {
        let game = Game {
            first_tick,
            hitches: vec![200],
            lost: vec![600],
            ..Game::default()
        };
        let report = figures(&import(&game.logs()));
        (
            counts(&report),
            report.down_loss_pct,
            report.view_delay_ms.unwrap().p50.round(),
        )
    };
    for first_tick in [-500, 1_000_000, 4_294_967_000, 100_000_000_000] {
        assert_eq!(with_start(first_tick), with_start(0), "{first_tick}");
    }
}

#[test]
fn a_client_takes_the_servers_axes() {
    let logs = Game::default().logs();
    let unreal = edited(&logs, |line| {
        if line.get("side").is_some_and(|side| side == "server") {
            line.extend(
                serde_json::json!({"up": "z", "hand": "left", "unit_m": 0.01})
                    .as_object()
                    .cloned()
                    .unwrap(),
            );
        }
        if let Some(p) = line.get_mut("p") {
            *p = [0, 2, 1]
                .map(|axis| p[axis].as_f64().unwrap() * 100.0)
                .into();
        }
        true
    });
    let shown = |logs| {
        import(logs).frames(..).nth(100).unwrap().clients[0].displays[0]
            .picture
            .sprites[0]
            .position
    };
    assert!(shown(&unreal).abs_diff_eq(shown(&logs), 1e-5));
}
