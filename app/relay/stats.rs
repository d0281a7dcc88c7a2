//! What has passed through a relay: totals, and the last minute in slices.

use std::collections::{BTreeMap, VecDeque};
use std::io::{self, ErrorKind};

use laglab_netcore::link::{Direction, Fate, LossCause};
use laglab_netcore::time::Micros;
use laglab_sim::metrics::rounded;
use serde::Serialize;

/// The length of a [`Slice`].
pub(crate) const SLICE: Micros = Micros::from_millis(200);
const SLICES_KEPT: usize = 300;

/// The least, mean and greatest of some measurements.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
pub(crate) struct Extent {
    pub min: f64,
    pub mean: f64,
    pub max: f64,
}

impl Extent {
    /// Takes in `value`, which is measurement number `count`.
    fn add(extent: &mut Option<Self>, value: f64, count: u64) {
        let Self { min, mean, max } = extent.unwrap_or(Self {
            min: value,
            mean: value,
            max: value,
        });
        *extent = Some(Self {
            min: min.min(value),
            mean: mean + (value - mean) / count as f64,
            max: max.max(value),
        });
    }
}

/// One direction's packets.
#[derive(Clone, Debug, Default, PartialEq, Serialize)]
pub(crate) struct Traffic {
    pub received: u64,
    /// Sent on, duplicates included.
    pub forwarded: u64,
    pub dropped: u64,
    pub dropped_by_cause: BTreeMap<LossCause, u64>,
    pub duplicated: u64,
    /// Due, but refused by the system.
    pub unsent: u64,
    /// The payload received.
    pub bytes: u64,
    pub size_bytes: Option<Extent>,
    /// From reading a packet to sending it, by the real clock.
    pub added_delay_ms: Option<Extent>,
}

impl Traffic {
    pub(crate) fn loss_pct(&self) -> Option<f64> {
        (self.received > 0).then(|| 100.0 * self.dropped as f64 / self.received as f64)
    }

    /// The figures for people, each with its name.
    pub(crate) fn facts(&self) -> [(&'static str, String); 11] {
        let or_dash = |value: Option<f64>, unit| {
            value.map_or("-".into(), |value| format!("{} {unit}", rounded(value)))
        };
        let dropped_by = |cause| {
            self.dropped_by_cause
                .get(&cause)
                .copied()
                .unwrap_or(0)
                .to_string()
        };
        [
            ("Received", self.received.to_string()),
            ("Forwarded", self.forwarded.to_string()),
            ("Duplicated", self.duplicated.to_string()),
            ("Dropped", or_dash(self.loss_pct(), "%")),
            ("  at random", dropped_by(LossCause::Random)),
            ("  in outages", dropped_by(LossCause::Outage)),
            ("  by the log", dropped_by(LossCause::Trace)),
            ("  by a full queue", dropped_by(LossCause::QueueFull)),
            (
                "Mean size",
                or_dash(self.size_bytes.map(|size| size.mean), "B"),
            ),
            (
                "Mean delay",
                or_dash(self.added_delay_ms.map(|delay| delay.mean), "ms"),
            ),
            (
                "Longest delay",
                or_dash(self.added_delay_ms.map(|delay| delay.max), "ms"),
            ),
        ]
    }
}

/// A short stretch of time.
#[derive(Clone, Debug, Default)]
pub(crate) struct Slice {
    pub start: Micros,
    /// By direction.
    pub traffic: [Traffic; 2],
}

/// Everything since the start.
#[derive(Clone, Debug, Serialize)]
pub(crate) struct Summary {
    pub seconds: f64,
    /// Flows ever opened.
    pub flows: u64,
    pub open_flows: usize,
    /// Packets from senders for whom no flow could be opened.
    pub turned_away: u64,
    /// Times that the target's machine said nothing is listening there.
    pub target_refusals: u64,
    pub in_flight: usize,
    pub up: Traffic,
    pub down: Traffic,
}

impl Summary {
    /// What has gone wrong that is not the emulated link's doing.
    pub(crate) fn warnings(&self) -> impl Iterator<Item = &'static str> + use<> {
        [
            (
                self.target_refusals,
                "Nothing was listening at the target. Is the game's server running there?",
            ),
            (
                self.turned_away,
                "Some senders were turned away, since no more flows could be opened.",
            ),
            (
                self.up.unsent + self.down.unsent,
                "The system refused to send some packets.",
            ),
        ]
        .into_iter()
        .filter_map(|(count, warning)| (count > 0).then_some(warning))
    }
}

#[derive(Default)]
pub(super) struct Stats {
    pub flows: u64,
    pub turned_away: u64,
    target_refusals: u64,
    totals: [Traffic; 2],
    slices: VecDeque<Slice>,
}

impl Stats {
    pub fn note_received(&mut self, now: Micros, direction: Direction, len: usize, fate: Fate) {
        self.update(now, direction, |traffic| {
            traffic.received += 1;
            traffic.bytes += len as u64;
            Extent::add(&mut traffic.size_bytes, len as f64, traffic.received);
            match fate {
                Fate::Lost(cause) => {
                    traffic.dropped += 1;
                    *traffic.dropped_by_cause.entry(cause).or_default() += 1;
                }
                Fate::Delivered { duplicate_at, .. } => {
                    traffic.duplicated += u64::from(duplicate_at.is_some())
                }
            }
        });
    }

    /// `delay` is `None` if the packet could not be sent.
    pub fn note_sent(&mut self, now: Micros, direction: Direction, delay: Option<Micros>) {
        self.update(now, direction, |traffic| match delay {
            Some(delay) => {
                traffic.forwarded += 1;
                Extent::add(
                    &mut traffic.added_delay_ms,
                    delay.as_millis_f64(),
                    traffic.forwarded,
                );
            }
            None => traffic.unsent += 1,
        });
    }

    pub fn note_error(&mut self, error: &io::Error) {
        // Windows reports a closed port as a reset.
        if matches!(
            error.kind(),
            ErrorKind::ConnectionRefused | ErrorKind::ConnectionReset
        ) {
            self.target_refusals += 1;
        }
    }

    pub fn summary(&self, now: Micros, open_flows: usize, in_flight: usize) -> Summary {
        let [up, down] = self.totals.clone();
        Summary {
            seconds: now.as_secs_f64(),
            flows: self.flows,
            open_flows,
            turned_away: self.turned_away,
            target_refusals: self.target_refusals,
            in_flight,
            up,
            down,
        }
    }

    pub fn history(&mut self, now: Micros) -> Vec<Slice> {
        self.advance_to(now);
        self.slices
            .range(..self.slices.len() - 1)
            .cloned()
            .collect()
    }

    fn update(&mut self, now: Micros, direction: Direction, change: impl Fn(&mut Traffic)) {
        self.advance_to(now);
        change(&mut self.totals[direction.index()]);
        if let Some(slice) = self.slices.back_mut() {
            change(&mut slice.traffic[direction.index()]);
        }
    }

    /// Adds empty slices until the last one holds `now`.
    fn advance_to(&mut self, now: Micros) {
        let current = now.0 / SLICE.0;
        let next = self
            .slices
            .back()
            .map_or(0, |last| last.start.0 / SLICE.0 + 1);
        for index in next.max(current - SLICES_KEPT as i64)..=current {
            if self.slices.len() > SLICES_KEPT {
                self.slices.pop_front();
            }
            self.slices.push_back(Slice {
                start: SLICE * index,
                ..Slice::default()
            });
        }
    }
}
