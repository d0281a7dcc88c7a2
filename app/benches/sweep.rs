//! How much faster `laglab sweep` is on two cores than on one. It needs two that are idle.

use std::process::Command;
use std::time::Instant;

use anyhow::{Result, ensure};

const SWEEP: &str = "sweep breakout --set client.mode=reconcile --seconds 120 --seeds 4 \
                     --vary link.delay_ms=25..150:25 --vary link.loss_pct=0,5 --json";
const ROUNDS: usize = 3;

fn main() -> Result<()> {
    let mut best_s = [f64::MAX; 2];
    let mut outputs = Vec::new();
    for _ in 0..ROUNDS {
        for (best_s, threads) in best_s.iter_mut().zip(["1", "2"]) {
            let mut command = Command::new(env!("CARGO_BIN_EXE_laglab"));
            command
                .args(SWEEP.split_whitespace())
                .env("RAYON_NUM_THREADS", threads);
            let started = Instant::now();
            let output = command.output()?;
            *best_s = best_s.min(started.elapsed().as_secs_f64());
            ensure!(
                output.status.success(),
                "{}",
                String::from_utf8_lossy(&output.stderr)
            );
            outputs.push(output.stdout);
        }
    }
    outputs.dedup();
    ensure!(outputs.len() == 1, "the results depend on the threads");
    let [one_s, two_s] = best_s;
    println!(
        "a sweep on two cores against one: {:.2} times as fast ({two_s:.2} s against {one_s:.2} s, best of {ROUNDS})",
        one_s / two_s
    );
    Ok(())
}
