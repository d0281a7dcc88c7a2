//! Why a stall happened, from the journeys of the snapshots around it.
//!
//! The awaited snapshot was needed at some instant and came later. That lateness has three parts:
//! how late it left, how much longer than usual it took, and how late it would have been anyway.

use std::collections::VecDeque;

use laglab_netcore::time::{Micros, Tick};

use super::TOLERANCE;
use crate::analysis::findings::kind::FindingKind;
use crate::analysis::findings::stutter::{NeededSnapshot, StutterEvidence};
use crate::evidence::frame::{ClientFrame, Direction, Frame, LogItem, PacketId, SnapshotArrival};
use crate::median::median;

/// "Usual" is the median of this many snapshots.
const USUAL_SNAPSHOTS: usize = 128;
/// Snapshots that are kept while they wait to be read.
const KEPT_SENDS: usize = 4096;
/// A snapshot that leaves less late than this leaves the client's clock as it was.
const LEAST_HITCH: Micros = Micros::from_millis(50);

#[derive(Clone, Copy, Debug)]
struct Sent {
    tick: Tick,
    packet: PacketId,
    sent_at: Micros,
    /// When the first of its packets got there. Resends do not count.
    delivered_at: Option<Micros>,
    /// One of its packets was lost, or one since the snapshot before.
    follows_loss: bool,
    read_at: Option<Micros>,
}

impl Sent {
    fn arrived_at(&self) -> Option<Micros> {
        self.read_at.or(self.delivered_at)
    }

    /// On a stream, a snapshot that got there still waits for what was lost before it.
    fn is_lost(&self) -> bool {
        let waited = |delivered_at| self.read_at.is_some_and(|at| at > delivered_at + TOLERANCE);
        self.delivered_at
            .is_none_or(|at| self.follows_loss && waited(at))
    }
}

#[derive(Clone, Copy, Debug)]
struct Read {
    tick: Tick,
    packet: PacketId,
    taken_at: Micros,
    at: Micros,
    sent_at: Option<Micros>,
}

/// One client's recent snapshots.
#[derive(Clone, Debug, Default)]
pub(super) struct Snapshots {
    /// In order of tick.
    sent: VecDeque<Sent>,
    /// Those that were the newest when they were read.
    read: VecDeque<Read>,
    lost_since_snapshot: bool,
}

/// How things stood when a stall began.
#[derive(Clone, Copy, Debug)]
pub(super) struct Wait {
    /// The snapshot that the render time has reached.
    newest: Read,
    /// Later snapshots had come, without some body.
    is_for_one_body: bool,
    needed_at: Micros,
    tick_length_ns: i64,
    usual_ticks_apart: i64,
    /// From a tick's instant to the reading of its snapshot.
    usual_age: Micros,
    /// From a tick's instant to the sending of its snapshot, and from then to the reading.
    usual_legs: Option<(Micros, Micros)>,
}

pub(super) struct Explanation {
    pub cause: FindingKind,
    pub evidence: StutterEvidence,
    /// The snapshot before was already late in the same way.
    pub is_carried_over: bool,
}

impl Explanation {
    pub fn new(cause: FindingKind, evidence: StutterEvidence) -> Self {
        Self {
            cause,
            evidence,
            is_carried_over: false,
        }
    }
}

impl Snapshots {
    /// Notes the snapshots that left in `frame`. Without the server's side, a packet's `sent_at`
    /// is only when it got here.
    pub fn watch_sends(&mut self, frame: &Frame, client: &ClientFrame) {
        let has_sends = frame.server.is_some() && !client.unlogged.contains(LogItem::Send);
        let packets = frame
            .packets
            .iter()
            .filter(|it| has_sends && it.relayed.is_none());
        for packet in packets.filter(|it| it.client == client.id && it.direction == Direction::Down)
        {
            let arrival = packet.fate.arrival();
            self.lost_since_snapshot |= arrival.is_none();
            let Some(tick) = packet.snapshot else {
                continue;
            };
            let follows_loss = std::mem::take(&mut self.lost_since_snapshot);
            match self.sent.back_mut() {
                Some(sent) if sent.tick == tick && sent.sent_at == packet.sent_at => {
                    sent.delivered_at = sent.delivered_at.into_iter().chain(arrival).min();
                    sent.follows_loss |= follows_loss;
                }
                Some(sent) if sent.tick >= tick => {}
                _ => self.sent.push_back(Sent {
                    tick,
                    packet: packet.id,
                    sent_at: packet.sent_at,
                    delivered_at: arrival,
                    follows_loss,
                    read_at: None,
                }),
            }
        }
        while self.sent.len() > KEPT_SENDS {
            self.sent.pop_front();
        }
    }

    pub fn watch_read(&mut self, arrival: &SnapshotArrival) {
        let &SnapshotArrival {
            tick,
            packet,
            taken_at,
            at,
            ..
        } = arrival;
        let index = self.sent.binary_search_by_key(&tick, |sent| sent.tick).ok();
        let sent_at = index.map(|index| {
            self.sent[index].read_at.get_or_insert(at);
            self.sent[index].sent_at
        });
        if self.read.back().is_none_or(|newest| tick > newest.tick) {
            self.read.push_back(Read {
                tick,
                packet,
                taken_at,
                at,
                sent_at,
            });
        }
        if self.read.len() > USUAL_SNAPSHOTS
            && let Some(oldest) = self.read.pop_front()
        {
            // A burst after a long stall must not push out the snapshot that it waited for.
            let is_old = |sent: &mut Sent| {
                sent.tick < oldest.tick
                    && sent.arrived_at().unwrap_or(sent.sent_at) + Micros::from_secs(1) < oldest.at
            };
            while self.sent.pop_front_if(is_old).is_some() {}
        }
    }

    /// The newest snapshot and when the next was due, if nothing has come for unusually long by `now`.
    /// A client may read only once in each `frame`.
    pub fn overdue(&self, now: Micros, frame: Micros) -> Option<(Tick, Micros)> {
        let newest = self.read.back()?;
        let latest = self.read.iter().rev().zip(self.read.iter().rev().skip(1));
        let mut waits = latest
            .take(12)
            .map(|(later, earlier)| later.taken_at - earlier.taken_at);
        let wait = now - newest.at;
        // Most waits are no longer than the last, which saves finding the median.
        let is_unusual = |usual: Micros| wait > usual + (usual / 2).max(frame) + TOLERANCE;
        waits
            .clone()
            .take(3)
            .min()
            .filter(|least| is_unusual(*least))?;
        let usual = median(&mut waits).filter(|usual| is_unusual(*usual))?;
        Some((newest.tick, newest.at + usual))
    }

    /// The slowest packet of those read in the last moments, if it was unusually slow.
    pub fn odd_packet(&self, now: Micros) -> Option<PacketId> {
        let usual = median(self.read.iter().map(|read| read.at - read.taken_at))?;
        let recent = self.read.iter().rev();
        let recent = recent.take_while(|read| now - read.at < Micros::from_millis(500));
        let late = recent.filter(|read| read.at - read.taken_at - usual > TOLERANCE * 2);
        late.max_by_key(|read| read.at - read.taken_at)
            .map(|read| read.packet)
    }

    /// The usual length of a tick, in nanoseconds.
    pub fn tick_length_ns(&self) -> Option<i64> {
        let length = |(a, b): (&Read, &Read)| {
            (b.taken_at - a.taken_at).0.saturating_mul(1000) / b.tick.since(a.tick)
        };
        median(self.neighbours().map(length))
    }

    pub fn mean_tick_length_ns(&self) -> Option<i64> {
        let (first, last) = (self.read.front()?, self.read.back()?);
        let span_ns = (last.taken_at - first.taken_at).0.saturating_mul(1000);
        span_ns.checked_div(last.tick.since(first.tick))
    }

    fn neighbours(&self) -> impl Iterator<Item = (&Read, &Read)> {
        self.read.iter().zip(self.read.iter().skip(1))
    }

    /// For a stall on the snapshot of `tick`. `reached` gives when the render time got to an instant.
    pub fn begin_wait(&self, tick: Tick, reached: impl Fn(Micros) -> Micros) -> Option<Wait> {
        let newest = *self.read.iter().rfind(|read| read.tick <= tick)?;
        let timed = || {
            self.read
                .iter()
                .filter_map(|read| Some((read, read.sent_at?)))
        };
        let to_leave = median(timed().map(|(read, sent_at)| sent_at - read.taken_at));
        let to_arrive = median(timed().map(|(read, sent_at)| read.at - sent_at));
        Some(Wait {
            newest,
            is_for_one_body: self.read.back()?.tick > newest.tick,
            needed_at: reached(newest.taken_at),
            tick_length_ns: self.tick_length_ns()?,
            usual_ticks_apart: median(self.neighbours().map(|(a, b)| b.tick.since(a.tick)))?,
            usual_age: median(self.read.iter().map(|read| read.at - read.taken_at))?,
            usual_legs: to_leave.zip(to_arrive),
        })
    }

    /// The delay under which the render time would not have reached the newest snapshot before
    /// the one that ended the stall.
    pub fn hiding_delay(&self, wait: &Wait) -> Option<Micros> {
        Some(self.needed_age(wait)? - wait.usual_age)
    }

    /// The same, counted from the present and not from the snapshots' usual arrival.
    pub fn needed_age(&self, wait: &Wait) -> Option<Micros> {
        Some(self.fed_at(wait)? - wait.newest.taken_at)
    }

    /// When the snapshot that was waited for came, or the next after it.
    pub fn fed_at(&self, wait: &Wait) -> Option<Micros> {
        let mut later = self.read.iter().filter(|read| read.tick > wait.newest.tick);
        let ending = if wait.is_for_one_body {
            later.next_back()
        } else {
            later.next()
        };
        Some(ending?.at)
    }

    /// Why the wait lasted until `end`. The client read nothing after `deaf_from`, if it hitched.
    pub fn explain(&self, wait: &Wait, end: Micros, deaf_from: Option<Micros>) -> Explanation {
        let newest = wait.newest.tick;
        let Some((to_leave, usual_delay)) = wait.usual_legs else {
            return self.explain_without_sends(wait);
        };
        let first = self.sent.partition_point(|sent| sent.tick <= newest);
        let awaited = || self.sent.range(first..);
        let journey = |sent: &Sent| NeededSnapshot {
            tick: sent.tick,
            packet: sent.packet,
            due_at: wait.instant_of(sent.tick) + to_leave,
            sent_at: sent.sent_at,
            arrived_at: sent.arrived_at().map(|at| at.min(deaf_from.unwrap_or(at))),
            needed_at: wait.needed_at,
            usual_delay,
            lost: awaited()
                .skip_while(|it| it.tick < sent.tick)
                .take_while(|it| it.is_lost())
                .count(),
            hidden_hitch: None,
        };
        let is_outstanding = |sent: &&Sent| sent.read_at.is_none_or(|at| at > wait.needed_at);
        if wait.is_for_one_body
            && let Some(sent) = awaited()
                .take_while(|it| it.sent_at + usual_delay <= wait.needed_at)
                .find(|it| it.follows_loss)
        {
            let needed = NeededSnapshot {
                lost: 1,
                ..journey(sent)
            };
            return Explanation::new(FindingKind::PacketLoss, StutterEvidence::Snapshot(needed));
        }
        let Some(mut needed) = awaited().find(is_outstanding).map(journey) else {
            let next = newest.offset(wait.usual_ticks_apart);
            let overdue = end - wait.instant_of(next) - to_leave - usual_delay;
            return match overdue > TOLERANCE && !wait.is_for_one_body {
                true => Explanation::new(
                    FindingKind::ServerHitch,
                    StutterEvidence::Silence { newest },
                ),
                false => Explanation::new(
                    FindingKind::ShortBuffer,
                    StutterEvidence::Spacing { newest },
                ),
            };
        };
        if needed.lost > 0
            && let Some(next) = awaited()
                .find(|it| it.tick > needed.tick && !it.is_lost())
                .map(journey)
        {
            // A loss is not to blame for a hitch or a spike that follows it and is most of the wait.
            let outlasts = next.arrived_at > Some(wait.needed_at + (next.due_at - needed.due_at));
            if outlasts && cause(&next) != FindingKind::ShortBuffer {
                needed = next;
            } else {
                needed.hidden_hitch = Some(next.left_late_by()).filter(|it| *it >= LEAST_HITCH);
            }
        }
        let cause = cause(&needed);
        if cause == FindingKind::ShortBuffer && wait.is_for_one_body {
            return Explanation::new(cause, StutterEvidence::Spacing { newest });
        }
        let before = wait.newest;
        let late_before = before.sent_at.map(|sent_at| match cause {
            FindingKind::ServerHitch => sent_at - before.taken_at - to_leave,
            _ => before.at - sent_at - usual_delay,
        });
        let late = match cause {
            FindingKind::ServerHitch => Some(needed.left_late_by()),
            FindingKind::LatePacket => Some(needed.slow_by()),
            // A stream is still working through what it had to send again.
            FindingKind::PacketLoss if needed.arrived_at.is_some() => Some(needed.slow_by()),
            _ => None,
        };
        Explanation {
            is_carried_over: late
                .zip(late_before)
                .is_some_and(|(now, before)| before > now / 2),
            ..Explanation::new(cause, StutterEvidence::Snapshot(needed))
        }
    }

    /// Arrivals alone can show that nothing was unusual, but not what was.
    fn explain_without_sends(&self, wait: &Wait) -> Explanation {
        let newest = wait.newest.tick;
        let next = self.read.iter().find(|read| read.tick > newest);
        let came_as_usual = next.is_some_and(|next| {
            let expected_at = wait.instant_of(next.tick) + wait.usual_age;
            next.tick.since(newest) < 2 * wait.usual_ticks_apart
                && next.at - expected_at <= TOLERANCE.max(expected_at - wait.needed_at)
        });
        match came_as_usual {
            true => Explanation::new(
                FindingKind::ShortBuffer,
                StutterEvidence::Spacing { newest },
            ),
            false => Explanation::new(FindingKind::Unknown, StutterEvidence::NoSends { newest }),
        }
    }
}

impl Wait {
    pub fn newest_tick(&self) -> Tick {
        self.newest.tick
    }

    /// A later tick's instant, had the server kept its pace.
    fn instant_of(&self, tick: Tick) -> Micros {
        let ahead_ns = tick
            .since(self.newest.tick)
            .saturating_mul(self.tick_length_ns);
        self.newest.taken_at + Micros(ahead_ns / 1000)
    }
}

impl NeededSnapshot {
    /// How long after the server's pace it left.
    pub fn left_late_by(&self) -> Micros {
        self.sent_at - self.due_at
    }

    /// How much longer than usual it took.
    pub fn slow_by(&self) -> Micros {
        self.arrived_at
            .map_or(Micros::ZERO, |at| at - self.sent_at - self.usual_delay)
    }
}

fn cause(needed: &NeededSnapshot) -> FindingKind {
    let late_anyway = needed.due_at + needed.usual_delay - needed.needed_at;
    let unusual = TOLERANCE.max(late_anyway);
    let left_late = needed.left_late_by();
    let was_enough = left_late + late_anyway > Micros::ZERO;
    let was_most = needed.lost == 0 && left_late >= needed.slow_by();
    if left_late > unusual && (was_enough || was_most) {
        FindingKind::ServerHitch
    } else if needed.lost > 0 {
        FindingKind::PacketLoss
    } else if needed.slow_by() > unusual {
        FindingKind::LatePacket
    } else {
        FindingKind::ShortBuffer
    }
}
