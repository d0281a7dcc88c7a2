//! Stutters and findings in plain sentences.

use std::cmp::Reverse;
use std::collections::BTreeMap;
use std::fmt;

use laglab_netcore::time::{Micros, Tick, TickRate};

use super::delay::{BEARABLE_DELAY, DelayAdvice, calls_for_delay};
use super::kinds::{clock_jump, duration, misprediction, server_hitch, short_buffer, unknown};
use super::reservation::Reservation;
use super::stutter::RelayFault;
use super::tally::Tally;
use super::viewer::Viewer;
use super::{Finding, FindingKind, LinkGap, NeededSnapshot, Stutter, StutterEvidence};
use crate::evidence::frame::{BodyList, ClientId, Direction, LogItem};

/// A stall that outlasts its snapshot's arrival by less than this has only waited for a frame or two.
const NOTABLY_AHEAD: Micros = Micros::from_millis(100);
const RELAY_ADVICE: &str = "To ride out such a link, lengthen the interpolation delay or extrapolate through \
    short gaps. Log `recv` and `render_tick` to be told the delay that hides them.";

/// Such as "14 stutters: 9 from lost packets, 4 from server hitches, 1 from a long frame".
pub fn verdict(counts: &BTreeMap<FindingKind, u64>) -> String {
    let mut seen: Vec<_> = counts.iter().filter(|(_, count)| **count > 0).collect();
    seen.sort_by_key(|(_, count)| Reverse(**count));
    let phrases: Vec<_> = seen
        .iter()
        .map(|(cause, count)| cause.phrase(**count))
        .collect();
    match counts.values().sum() {
        0_u64 => "No stutters".into(),
        1 => format!("1 stutter: {}", phrases[0]),
        total => format!("{total} stutters: {}", phrases.join(", ")),
    }
}

/// The verdict on one client, in one line.
pub(super) fn headline(
    viewer: &Viewer,
    outlives_server: bool,
    server_last_at: Option<Micros>,
) -> String {
    let tally = &viewer.blame.tally;
    let counts = tally.counts();
    let symptoms = Vec::from_iter(tally.spells.keys().map(|kind| kind.symptom()));
    let needed: &[_] = match viewer.has_poses {
        true => &[LogItem::Frame],
        false => &[LogItem::Frame, LogItem::Recv, LogItem::RenderTick],
    };
    let stutters = verdict(&counts);
    let line = match viewer.unlogged.first_of(needed) {
        Some(item) if counts.is_empty() => format!("No verdict: log {item} to find stalls"),
        Some(item) => format!("{stutters}. Log {item} to find stalls too"),
        None if counts.contains_key(&FindingKind::Unknown)
            && let Some(item) = viewer.unlogged.first_of(&[LogItem::Send, LogItem::Recv]) =>
        {
            format!("{stutters}. Log {item} to see why")
        }
        None if !counts.is_empty() => stutters,
        None if !symptoms.is_empty() => return format!("The picture {}", symptoms.join(", and ")),
        None if viewer.judged == Micros::ZERO => "No verdict yet: too little has been drawn".into(),
        None if outlives_server => "No verdict: the server's log ends early".into(),
        None if !viewer.has_poses => "No stalls, but the picture was not checked".into(),
        None => match Reservation::of(viewer, server_last_at) {
            Some(reservation) => format!("{stutters}, but {reservation}"),
            None => stutters,
        },
    };
    match symptoms.is_empty() {
        true => line,
        false => format!("{line}. The picture also {}", symptoms.join(", and ")),
    }
}

pub(super) fn finding(
    client: ClientId,
    kind: FindingKind,
    tally: &Tally,
    frame_length: Micros,
    delay: DelayAdvice,
    names: &BodyList,
) -> Finding {
    let harm = &tally.harms[&kind];
    let mut bodies = Vec::from_iter(&harm.bodies);
    bodies.sort_by(|(_, (_, a)), (_, (_, b))| b.total_cmp(a));
    let name = |id| Some(names.name(id, harm.bodies.get(&id)?.0));
    let (_, clearest, sign) = harm.clearest.unwrap_or_default();
    let stutters = || tally.stutters.iter().filter(|it| it.cause == kind);
    let by_timing = || stutters().filter(|it| !matches!(it.evidence, StutterEvidence::Picture(_)));
    let time = tally.time_of(kind, frame_length);
    let (count, total) = (stutters().count(), duration(time));
    let nearest = by_timing().min_by_key(|it| (it.worst_at() - clearest.at).abs());
    let mut delay_ms = None;
    // The timing's account is fuller, where it covers most of them.
    let (text, advice) = match (sign, nearest) {
        (Some(sign), _)
            if by_timing().count() * 2 <= count
                || by_timing().map(|it| it.length.0).sum::<i64>() * 2 < time.0 =>
        {
            let body = clearest.body.and_then(name).map(|name| format!("`{name}`"));
            let text = sign.text(body.as_deref().unwrap_or("The picture"));
            let text = match count {
                0 | 1 if time < Micros::from_secs(1) => {
                    format!("{text} That is at {:.1} s.", clearest.at.as_secs_f64())
                }
                0 | 1 => text,
                _ => format!("{text} It happens {count} times, for {total} in all."),
            };
            (text, sign.advice())
        }
        (_, Some(worst)) => {
            let at_s = worst.at.as_secs_f64();
            let text = match count {
                1 => format!("At {at_s:.1} s: {worst}"),
                _ => format!(
                    "It happens {count} times, for {total} in all. The clearest is at {at_s:.1} s: {worst}"
                ),
            };
            let hiding_delays = Vec::from_iter(by_timing().map(|it| it.hiding_delay));
            let mut known = hiding_delays.iter().flatten();
            let is_curable = calls_for_delay(kind) && known.any(|it| *it <= BEARABLE_DELAY);
            let is_untimed = hiding_delays.iter().all(Option::is_none);
            let mut advice = match worst.evidence {
                StutterEvidence::Relay(_) if is_untimed => RELAY_ADVICE.into(),
                _ => advice(kind, hiding_delays),
            };
            if is_curable {
                delay_ms = delay.delay_ms();
                advice = format!("{advice} {}", delay.sentence());
            }
            (text, advice)
        }
        (_, None) => (
            format!("{}, for {total}.", kind.title()),
            advice(kind, Vec::new()),
        ),
    };
    Finding {
        kind,
        client,
        bodies: bodies.into_iter().filter_map(|(id, _)| name(*id)).collect(),
        seconds: time.as_secs_f64(),
        text,
        advice,
        delay_ms,
        clearest,
        severity: harm.severity,
    }
}

/// For stutters by the timing, given the delay that would have hidden each.
fn advice(kind: FindingKind, hiding_delays: Vec<Option<Micros>>) -> String {
    let bearable = || {
        hiding_delays
            .iter()
            .flatten()
            .filter(|it| **it <= BEARABLE_DELAY)
    };
    let cure = bearable().max().map(|delay| {
        let (hidden, all) = (bearable().count(), hiding_delays.len());
        let which = match () {
            _ if all == 1 => "it".into(),
            _ if hidden == all => "them all".into(),
            _ => format!("{hidden} of these {all}"),
        };
        format!(
            "On these arrivals, an interpolation delay of {} ms would have hidden {which}.",
            (delay.0 + 999) / 1000
        )
    });
    let general = match kind {
        FindingKind::PacketLoss | FindingKind::LatePacket => {
            return cure.unwrap_or(
                "No bearable delay hides this. Extrapolate through short gaps, and tell the player of long ones.".into(),
            );
        }
        FindingKind::ShortBuffer => short_buffer::ADVICE,
        FindingKind::ServerHitch => server_hitch::ADVICE,
        FindingKind::ClientHitch => {
            "Profile the client. No network setting hides a frame that is not drawn."
        }
        FindingKind::ClockJump => clock_jump::ADVICE,
        FindingKind::Misprediction => misprediction::ADVICE,
        FindingKind::LateInput => {
            "Send inputs further ahead of their tick, and repeat the last few in each packet."
        }
        _ => unknown::ADVICE,
    };
    cure.map_or(general.into(), |cure| format!("{general} {cure}"))
}

fn ms(time: Micros) -> String {
    format!("{:.0} ms", time.as_millis_f64())
}

/// A game with no ticks knows an update by its time. `tick` and `rate` are the recording's.
pub fn timed_update(tick: Tick, rate: TickRate) -> String {
    format!("update from {:.2} s", rate.time_of(tick).as_secs_f64())
}

impl Stutter {
    /// Such as "snapshot 220", or "the update from 3.67 s".
    pub fn snapshot_name(&self, tick: Tick) -> String {
        match self.stand_in_rate {
            Some(rate) => format!("the {}", timed_update(tick, rate)),
            None => format!("snapshot {tick}"),
        }
    }

    fn capitalised_name(&self, tick: Tick) -> String {
        let mut name = self.snapshot_name(tick);
        name[..1].make_ascii_uppercase();
        name
    }
}

impl fmt::Display for Stutter {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let ahead = self
            .fed_at
            .map(|at| self.end() - at.max(self.at))
            .filter(|ahead| *ahead > NOTABLY_AHEAD);
        let length = duration(self.length - ahead.unwrap_or_default());
        match self.evidence {
            StutterEvidence::Snapshot(needed) => {
                write!(out, "{} ", self.capitalised_name(needed.tick))?;
                write_journey(out, self.cause, &needed)?;
                if let (FindingKind::PacketLoss, Some(late)) = (self.cause, needed.hidden_hitch) {
                    write!(out, ", and the one after left the server {} late", ms(late))?;
                }
                write!(out, ", so the client had nothing new for {length}.")?;
            }
            StutterEvidence::Spacing { newest } => write!(
                out,
                "Snapshots came as usual, but the delay does not reach from {} to \
                 the next word of each body, so the client had nothing new for {length}.",
                self.snapshot_name(newest)
            )?,
            StutterEvidence::Silence { newest } => write!(
                out,
                "The server sent nothing after {}, so the client had nothing new for {length}.",
                self.snapshot_name(newest)
            )?,
            StutterEvidence::NoSends { newest } => write!(
                out,
                "Nothing came after {}, so the client had nothing new for {length}. \
                 Log `send` on the server to see whether the next left late, was lost or was slow.",
                self.snapshot_name(newest)
            )?,
            StutterEvidence::Awaited { newest } => write!(
                out,
                "What the server sent after {} has not come yet, so the client has had nothing new for {length}.",
                self.snapshot_name(newest)
            )?,
            StutterEvidence::Relay(trouble) => write_trouble(out, trouble.fault, &length)?,
            StutterEvidence::Inputs(gap) => {
                write!(out, "The game waited {length} for inputs")?;
                write_gap(out, self.cause, gap)?;
            }
            StutterEvidence::LongFrame { usual } if self.count() > 2 || usual == Micros::ZERO => {
                write!(out, "No frame was drawn for {}.", duration(self.length))?;
            }
            StutterEvidence::LongFrame { usual } => write!(
                out,
                "The client took {length} to draw a frame, against its usual {}. No network setting hides that.",
                ms(usual)
            )?,
            StutterEvidence::ClockJump { moved, .. } if moved < Micros::ZERO => {
                write!(
                    out,
                    "The render time went back by {}, so bodies moved backwards.",
                    -moved
                )?;
            }
            StutterEvidence::Picture(sign) => write!(out, "{}", sign.text("A body"))?,
            StutterEvidence::ClockJump { moved, frame, .. } => write!(
                out,
                "The render time ran on by {} in a frame of {}, so bodies leapt ahead.",
                ms(moved),
                ms(frame)
            )?,
            StutterEvidence::Correction { tick, error_m, .. } => write!(
                out,
                "{} showed a prediction to be {error_m:.2} m out, and the body was corrected.",
                self.capitalised_name(tick)
            )?,
        }
        if let Some(ahead) = ahead {
            write!(
                out,
                " Its render time then stayed past the newest snapshot for {} more.",
                ms(ahead)
            )?;
        }
        match self.hiding_delay {
            Some(delay) => write!(
                out,
                " A delay of {} ms would have hidden it.",
                (delay.0 + 999) / 1000
            ),
            None => Ok(()),
        }
    }
}

fn write_journey(
    out: &mut fmt::Formatter<'_>,
    cause: FindingKind,
    needed: &NeededSnapshot,
) -> fmt::Result {
    match cause {
        FindingKind::ServerHitch => {
            write!(out, "left the server {} late", ms(needed.left_late_by()))
        }
        FindingKind::PacketLoss if needed.lost > 2 => {
            write!(out, "and the next {} were lost", needed.lost - 1)
        }
        FindingKind::PacketLoss if needed.lost == 2 => write!(out, "and the next were lost"),
        FindingKind::PacketLoss if needed.arrived_at.is_some() => {
            write!(out, "was held up by a lost packet")
        }
        FindingKind::PacketLoss => write!(out, "left on time and was lost"),
        FindingKind::LatePacket => write!(
            out,
            "left on time and took {} longer than the usual {}",
            ms(needed.slow_by()),
            ms(needed.usual_delay)
        ),
        _ => write!(
            out,
            "came as usual, but the delay is too short for the send rate"
        ),
    }
}

fn write_trouble(out: &mut fmt::Formatter<'_>, fault: RelayFault, length: &str) -> fmt::Result {
    let (deed, why) = match fault {
        RelayFault::Dropped { packets: 1 } => ("dropped the packet".into(), ""),
        RelayFault::Dropped { packets } => (format!("dropped the {packets} packets"), ""),
        RelayFault::Resent { by } => (
            format!("held the packets up for a resend, by {},", duration(by)),
            " A segment was lost, and TCP lets nothing pass it.",
        ),
        RelayFault::Slowed { by } => (format!("held a packet up by {}", duration(by)), ""),
        RelayFault::Changed { by } => {
            return write!(
                out,
                "The relay's link was changed just before this break of {length}, and held a packet up by {} more.",
                duration(by)
            );
        }
    };
    write!(
        out,
        "The relay {deed} just before this stall of {length}.{why}"
    )
}

fn write_gap(
    out: &mut fmt::Formatter<'_>,
    cause: FindingKind,
    gap: Option<LinkGap>,
) -> fmt::Result {
    let Some(LinkGap {
        client,
        direction,
        length,
        ..
    }) = gap
    else {
        return match cause {
            FindingKind::ShortBuffer => write!(
                out,
                ". Packets came as usual, so the input delay is too short."
            ),
            _ => write!(out, ". The server's side is not here to say why."),
        };
    };
    let sender = match direction {
        Direction::Up => client.to_string(),
        Direction::Down => "the server".into(),
    };
    let why = match cause {
        FindingKind::PacketLoss => "its packets were lost",
        FindingKind::LatePacket => "its packets were slow",
        _ => "it sent nothing",
    };
    write!(
        out,
        ": nothing came from {sender} for {}, because {why}.",
        ms(length)
    )
}
