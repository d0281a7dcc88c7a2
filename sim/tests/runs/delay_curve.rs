//! The curve of roughness against delay, beside real runs at those delays.

use laglab_netcore::time::Tick;
use laglab_sim::evidence::recording::Resumable;
use laglab_sim::experiment::rerun::{self, DelayCurve, DelayCurveRun};

use crate::run::{FIRST, Run, scenario};

const LAST: Tick = Tick(540);

fn curve(sets: &str) -> DelayCurve {
    let scenario = scenario(sets);
    let settings = *scenario.settings().client(FIRST);
    let recording = rerun::record(scenario, LAST).unwrap();
    let ticks = DelayCurve::stretch(&recording, LAST).unwrap();
    let Ok(curve) = DelayCurveRun::new(&recording, None, FIRST, ticks, &settings).finish();
    curve.unwrap()
}

#[test]
fn the_curve_is_smooth_where_a_real_run_is_and_rough_where_that_is() {
    for game in [
        "scene=breakout client.mode=reconcile",
        "scene=breakout client.mode=interpolate",
        "scene=arena client.mode=reconcile",
        "scene=jump client.mode=interpolate",
    ] {
        let game = format!("{game} link.loss_pct=5");
        let curve = curve(&game);
        for delay_ms in [0.0, 100.0, 300.0, 750.0, 1000.0] {
            let run = Run::new(&format!("{game} client.interp_ms={delay_ms}"), 9.0);
            let (real, told) = (run.figure("rough_pct"), curve.at(delay_ms).unwrap());
            assert!(
                (told - real).abs() <= 0.15 * real,
                "{game} at {delay_ms} ms: {told}% for {real}%"
            );
        }
    }
}
