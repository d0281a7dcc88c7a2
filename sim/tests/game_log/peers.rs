//! The logs of made-up peers that guess, roll back and log their state.

use std::fmt::Write as _;

use serde_json::{Value, json};
use xxhash_rust::xxh3::xxh3_64_with_seed;

use crate::planted::Logs;

pub const NAMES: [&str; 3] = ["blue", "green", "red"];

fn luck(seed: u64, peer: usize, tick: i64) -> u64 {
    xxh3_64_with_seed(&tick.to_le_bytes(), seed * 8 + peer as u64)
}

/// Peers whose state is a function of the tick, unless it is a guess or `fault` changes it.
#[derive(Clone, Copy)]
pub struct Game {
    pub seed: u64,
    pub peers: usize,
    pub ticks: i64,
    /// How many ticks each runs on a wrong guess, now and then.
    pub deepest: u64,
    pub fault: fn(usize, i64, &mut Value),
}

pub const HEALTHY: Game = Game {
    seed: 1,
    peers: 2,
    ticks: 600,
    deepest: 8,
    fault: |_, _, _| {},
};

/// From tick 300 the second peer has less health, and from 310 it is elsewhere too.
pub const HURT: Game = Game {
    fault: |peer, tick, state| {
        if peer == 1 && tick >= 300 {
            state["hp"] = json!(90);
        }
        if peer == 1 && tick >= 310 {
            state["x"] = json!(0.5);
        }
    },
    ..HEALTHY
};

impl Game {
    pub fn write_tick(&self, log: &mut String, t: f64, peer: usize, tick: i64, is_guess: bool) {
        let mut state = json!({"input": tick / 20, "hp": 100, "x": 1.0 + tick as f64 / 7.0, "mood": "calm", "is_alive": true});
        (self.fault)(peer, tick, &mut state);
        if is_guess {
            state["x"] = json!(-1.5 - peer as f64);
        }
        let checksum = xxh3_64_with_seed(state.to_string().as_bytes(), 0);
        for (name, value) in state.as_object().unwrap() {
            let line = json!({"t": t, "ev": "value", "tick": tick, "id": "hero", "name": name, "value": value});
            writeln!(log, "{line}").unwrap();
        }
        writeln!(
            log,
            "{}",
            json!({"t": t, "ev": "checksum", "tick": tick, "value": checksum})
        )
        .unwrap();
    }

    fn log(&self, peer: usize) -> String {
        let header = json!({"laglab": 2, "side": "peer", "name": NAMES[peer], "unix_s": 1.79e9 + peer as f64 * 0.03});
        let (mut log, mut guess) = (format!("{header}\n"), None);
        for tick in 1..=self.ticks {
            let (t, luck) = (tick as f64 / 60.0, luck(self.seed, peer, tick));
            if let Some((from, _)) = guess.take_if(|(_, until)| tick >= *until) {
                let line =
                    json!({"t": t, "ev": "rollback", "from_tick": from, "to_tick": tick - 1});
                writeln!(log, "{line}").unwrap();
                (from..tick).for_each(|again| self.write_tick(&mut log, t, peer, again, false));
            }
            if guess.is_none() && self.deepest > 0 && luck.is_multiple_of(9) {
                guess = Some((tick, tick + 1 + ((luck >> 32) % self.deepest) as i64));
            }
            self.write_tick(&mut log, t, peer, tick, guess.is_some());
        }
        log
    }

    pub fn logs(&self) -> Logs {
        (0..self.peers)
            .map(|peer| (format!("{}.jsonl", NAMES[peer]), self.log(peer)))
            .collect()
    }
}
