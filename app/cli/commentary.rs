//! What a watch with no window says while the game runs: each finding once, and each client's view
//! delay whenever it has settled somewhere new.

use std::collections::{BTreeMap, BTreeSet, VecDeque};

use anyhow::Result;
use laglab_netcore::time::{Micros, Tick};
use laglab_sim::analysis::findings::{FindingKind, Judge};
use laglab_sim::evidence::frame::ClientId;
use laglab_sim::evidence::recording::Recording;
use laglab_sim::words::printable;

use super::results::Outputs;

const LOOK_INTERVAL: Micros = Micros::from_millis(500);
/// A delay has settled when this many looks are within `DELAY_STEP_MS` of each other.
const SETTLED_LOOKS: usize = 5;
const DELAY_STEP_MS: f64 = 20.0;

#[derive(Default)]
pub(super) struct Commentary {
    /// The recording's identity.
    followed: Option<u64>,
    judge: Judge,
    next_tick: Tick,
    next_look: Micros,
    clients: BTreeMap<ClientId, Said>,
}

#[derive(Default)]
struct Said {
    /// A fault's first moments may look like another's, so one is told at its second look.
    seen: BTreeSet<FindingKind>,
    told: BTreeSet<FindingKind>,
    delays_ms: VecDeque<f64>,
    told_delay_ms: Option<f64>,
}

impl Commentary {
    pub fn catch_up(&mut self, recording: &Recording, outputs: &Outputs) -> Result<()> {
        if self.followed != Some(recording.identity()) {
            if self.followed.is_some() {
                eprintln!(
                    "note: a new game has begun; the report and the files will be of the last"
                );
            }
            *self = Self::default();
            self.followed = Some(recording.identity());
        }
        for frame in recording.frames(self.next_tick..) {
            self.judge.push(&frame);
            self.next_tick = frame.tick.next();
        }
        if recording.duration() < self.next_look {
            return Ok(());
        }
        self.next_look = recording.duration() + LOOK_INTERVAL;
        for client in self.judge.clients() {
            let said = self.clients.entry(client).or_default();
            let findings = self.judge.findings(client, recording.bodies());
            let seen =
                std::mem::replace(&mut said.seen, findings.iter().map(|it| it.kind).collect());
            let is_news = |kind| seen.contains(&kind) && !said.told.contains(&kind);
            let news = Vec::from_iter(findings.iter().filter(|it| is_news(it.kind)));
            said.told.extend(news.iter().map(|it| it.kind));
            let findings = news.iter().map(|it| format!("{}: {}", it.kind, it.text));
            let delay = self
                .judge
                .recent_delay(client)
                .and_then(|it| said.new_delay_ms(it));
            let delay = delay.map(|ms| format!("view delay {ms:.0} ms"));
            let name = recording.contents().client_names.get(&client);
            let name = name.cloned().unwrap_or_else(|| client.to_string());
            for words in findings.chain(delay) {
                let line = format!(
                    "{:8.2} s  {name}: {words}",
                    recording.duration().as_secs_f64()
                );
                outputs.remark(&printable(line))?;
            }
        }
        Ok(())
    }
}

impl Said {
    fn new_delay_ms(&mut self, delay: Micros) -> Option<f64> {
        self.delays_ms.push_front(delay.as_millis_f64());
        self.delays_ms.truncate(SETTLED_LOOKS);
        let mut sorted = Vec::from(self.delays_ms.clone());
        sorted.sort_by(f64::total_cmp);
        let (spread, median) = (
            sorted.get(SETTLED_LOOKS - 1)? - sorted[0],
            sorted[SETTLED_LOOKS / 2],
        );
        let has_moved =
            (self.told_delay_ms).is_none_or(|told| (median - told).abs() >= DELAY_STEP_MS);
        (spread < DELAY_STEP_MS && has_moved).then(|| *self.told_delay_ms.insert(median))
    }
}
