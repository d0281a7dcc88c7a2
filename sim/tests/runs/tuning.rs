//! Sweeps and goals on whole sessions, and the user's own logs and motion.

use laglab_sim::analysis::findings::FindingKind;
use laglab_sim::evidence::frame::ClientId;
use laglab_sim::experiment::tuning::{Axis, Goal, Objective, Row, Sweep, SweepError};
use laglab_sim::scenario::Scenario;
use laglab_sim::settings::no_files;

use crate::run::with_file;

const LOSSY_JUMP: [&str; 4] = [
    "scene=jump",
    "client.mode=interpolate",
    "client.extrapolate_ms=0",
    "link.loss_pct=5",
];

fn sweep(base: Scenario, axes: &[&str], seconds: f64, seeds: usize) -> Result<Sweep, SweepError> {
    let axes = axes
        .iter()
        .map(|axis| Axis::parse(axis, &mut no_files).unwrap())
        .collect();
    Sweep::new(base.with_seconds(seconds).unwrap(), Vec::new(), axes, seeds)
}

fn rows(sweep: &Sweep) -> Vec<Row> {
    let (mut rows, _) = crate::run::run_sweep(sweep);
    rows.sort_by_key(|row| row.variant);
    rows
}

fn mean(row: &Row, figure: &str) -> f64 {
    row.spread(figure.parse().unwrap()).unwrap().mean
}

/// Tunes the delay over 20 minutes a value, checks 75, 125 and 175 ms against `theory`, in stalls
/// a minute, and gives the choice.
fn tune_delay(burst_ms: &str, theory: [f64; 3]) -> (String, bool) {
    let base = Scenario::from_sets(&LOSSY_JUMP)
        .unwrap()
        .with_sets(&[burst_ms])
        .unwrap();
    let sweep = sweep(base, &["client.interp_ms=25..300:50"], 300.0, 4).unwrap();
    let rows = rows(&sweep);
    for (row, per_minute) in rows[1..].iter().zip(theory) {
        let (counted, expected) = (mean(row, "stalls_per_min") * 20.0, per_minute * 20.0);
        assert!(
            (counted - expected).abs() <= 3.0 * expected.sqrt(),
            "{counted} stalls, not {expected}"
        );
    }
    let objective = Objective::parse("client.interp_ms", &sweep).unwrap();
    let goal = Goal::new(vec!["stalls_per_min<1".parse().unwrap()], objective);
    let choice = goal.choose(&sweep, &rows).unwrap();
    (sweep.describe(choice.row.variant), choice.met)
}

#[test]
fn independent_loss_stalls_as_theory_says_and_needs_175_ms() {
    assert_eq!(
        tune_delay("link.burst_ms=0", [57.0, 2.85, 0.1425]),
        ("client.interp_ms=175".into(), true)
    );
}

#[test]
fn outages_stall_as_theory_says_and_no_delay_is_enough() {
    assert_eq!(
        tune_delay("link.burst_ms=200", [13.2, 10.3, 8.0]),
        ("client.interp_ms=275".into(), false)
    );
}

#[test]
fn a_chance_jolt_of_the_clock_buys_no_delay_and_a_loss_does() {
    let game = crate::run::scenario("scene=turn")
        .with_seconds(3.0)
        .unwrap();
    let sweep = Sweep::for_delay(game, Vec::new(), 1).unwrap();
    let goal = Goal::new(Vec::new(), Objective::Figure(sweep.roughness()));
    let smooth = rows(&sweep);
    let least_ms = |rows: &[Row]| sweep.margin(&goal, rows).unwrap().least_ms;
    let with_stutter_up_to_120_ms = |cause| {
        let mut rows = smooth.clone();
        for row in &mut rows[..12] {
            let client = &mut row.reports[0].clients[0];
            *client.rough_pct.as_mut().unwrap() += 1.0;
            client.stutters_by_cause.as_mut().unwrap().insert(cause, 1);
        }
        least_ms(&rows)
    };
    assert!(least_ms(&smooth) < 100.0);
    assert_eq!(
        with_stutter_up_to_120_ms(FindingKind::ClockJump),
        least_ms(&smooth)
    );
    assert_eq!(with_stutter_up_to_120_ms(FindingKind::PacketLoss), 130.0);
}

#[test]
fn variants_meet_the_same_networks_and_seeds_differ() {
    let base = Scenario::from_sets(&LOSSY_JUMP).unwrap();
    let sweep = sweep(
        base,
        &["client.interp_ms=50,150", "client.curve=linear,hermite"],
        20.0,
        3,
    )
    .unwrap();
    assert_eq!(
        sweep.describe(1),
        "client.interp_ms=50 client.curve=hermite"
    );
    let rows = rows(&sweep);
    let loss = |row: &Row| row.spread("down_loss_pct".parse().unwrap()).unwrap();
    assert!(rows.iter().all(|row| loss(row) == loss(&rows[0])));
    assert!(loss(&rows[0]).deviation.unwrap() > 0.0);

    let mut goal = Goal::new(
        Vec::new(),
        Objective::parse("shown_error_m.mean", &sweep).unwrap(),
    );
    assert!(goal.choose(&sweep, &rows).unwrap().row.variant < 2);
    goal.maximize = true;
    assert!(goal.choose(&sweep, &rows).unwrap().row.variant >= 2);
}

#[test]
fn a_bad_plan_is_refused_before_anything_runs() {
    let plan = |axes: &[&str], seeds| sweep(Scenario::from_sets(&[]).unwrap(), axes, 1.0, seeds);
    for (axes, seeds, expected) in [
        (
            &["link.delay_ms=1", "link.delay_ms=2"][..],
            1,
            "varied twice",
        ),
        (
            &["link.delay_ms=0..200:1", "link.jitter_ms=0..100:1"],
            1,
            "more than 10000 variants",
        ),
        (&["link.delay_ms=1"], 0, "not 1 to 100000 runs"),
        (&["link.delay_ms=1,2"], usize::MAX, "not 1 to 100000 runs"),
    ] {
        let error = plan(axes, seeds).unwrap_err().to_string();
        assert!(error.contains(expected), "{error}");
    }
    let sweep = plan(&["client.curve=linear,hermite"], 1).unwrap();
    for objective in ["client.curve", "link.delay_ms", "stalls"] {
        assert!(Objective::parse(objective, &sweep).is_err(), "{objective}");
    }
}

#[test]
fn a_log_drives_the_delay_and_the_loss_and_loops() {
    // Two seconds: 200 ms round trips, with the last 0.2 s lost.
    let probes =
        (0..20).map(|probe| format!("{},{}\n", probe * 100, if probe < 18 { "200" } else { "" }));
    let log = format!("time_ms,rtt_ms\n{}", probes.collect::<String>());
    let base = with_file(&["scene=jump", "link.trace=log.csv"], log);
    let rows = rows(&sweep(base, &[], 41.0, 1).unwrap());
    let client = rows[0].reports[0].client(ClientId::FIRST).unwrap();
    assert_eq!(client.wire_rtt_ms.unwrap().max, 200.0);
    assert!(
        (client.down_loss_pct.unwrap() - 10.0).abs() < 1.0,
        "{:?}",
        client.down_loss_pct
    );
}

#[test]
fn the_users_motion_is_shown_as_late_as_each_mode_should() {
    // A circle of radius 2 m, at 2 m/s.
    let row = |step: i32| {
        let (time, (sin, cos)) = (f64::from(step) / 60.0, (f64::from(step) / 60.0).sin_cos());
        format!("{time},{},{}\n", 2.0 * cos, 2.0 * sin)
    };
    let table = format!("time,x,y\n{}", (0..=600).map(row).collect::<String>());
    let base = with_file(&["scene=motion", "motion.file=circle.csv"], table);
    let rows = rows(
        &sweep(
            base,
            &["client.mode=raw,interpolate,fast_forward,reconcile"],
            9.0,
            1,
        )
        .unwrap(),
    );
    let errors: Vec<f64> = rows
        .iter()
        .map(|row| mean(row, "shown_error_m.mean"))
        .collect();
    // Raw trails by the link's 50 ms and part of an interval, and interpolation by 50 + 100 ms.
    assert!(
        (0.1..0.2).contains(&errors[0]) && (errors[1] - 0.3).abs() < 0.02,
        "{errors:?}"
    );
    assert!(errors[2] < 0.05 && errors[3] < 0.35, "{errors:?}");
}
