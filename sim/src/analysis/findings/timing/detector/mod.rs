//! Follows one client's frames, and decides what is a stutter and what merely follows from one.

mod gaps;

use std::collections::VecDeque;

use laglab_netcore::time::{Micros, Tick, TickRate};

use super::buffer::reads_render_time;
use super::recovery::{AFTERMATH, LONGEST_AFTERMATH, Recovery, Upset};
use super::relay::RelayWatch;
use super::snapshots::{Explanation, Snapshots, Wait};
use super::turns::Links;
use crate::analysis::findings::kind::FindingKind;
use crate::analysis::findings::stutter::{Stutter, StutterEvidence};
use crate::evidence::choices::Mode;
use crate::evidence::frame::{
    BufferState, ClientFrame, ClientId, ClientStatus, Correction, DisplayFrame, Evidence, Frame,
    LogItem,
};
use crate::median::median;

pub const LONG_FRAME: Micros = Micros::from_millis(50);
const LONG_FRAME_MEDIANS: i64 = 3;
const USUAL_FRAMES: usize = 120;
const CLOCK_JUMP: Micros = Micros::from_millis(50);
const VISIBLE_CORRECTION_M: f32 = 0.05;
/// The corrections for a break's late inputs come within a round trip and this.
const LATE_INPUT_MARGIN: Micros = Micros::from_millis(250);

/// A client that has drawn nothing for this long at the end of its frames has hung.
const HANG: Micros = Micros::from_secs(1);

/// Why the timing suspects a stutter.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Suspicion {
    /// A stall, a long frame, a clock jump or a correction.
    Seen,
    /// An unusual wait between updates, which the game may have hidden.
    GapInArrivals,
}

#[derive(Clone, Copy, Debug)]
struct Drawn {
    at: Micros,
    render_time: Micros,
    render_tick: Option<f64>,
    jumped: bool,
}

#[derive(Clone, Copy, Debug)]
struct OpenStall {
    at: Micros,
    newest_tick: Tick,
    awaits_inputs: bool,
    wait: Option<Wait>,
    /// It began with a long frame or a clock jump.
    follows: bool,
    /// The start of the first long frame during it.
    deaf_from: Option<Micros>,
    /// When anything first came during it.
    heard_at: Option<Micros>,
}

#[derive(Clone, Debug)]
pub struct Detector {
    client: ClientId,
    warm_up: Option<Micros>,
    counts_from: Option<Micros>,
    now: Micros,
    snapshots: Snapshots,
    links: Links,
    relay: RelayWatch,
    knows_arrivals: bool,
    awaits_packets: bool,
    has_seen_server: bool,
    /// The last frame that lacked the server's side, after one that had it.
    server_missed_at: Option<Micros>,
    frame_lengths: VecDeque<Micros>,
    drawn_at: Option<Micros>,
    /// The last frame, unless the user has moved the render clock since.
    drawn: Option<Drawn>,
    stall: Option<OpenStall>,
    /// The newest stutter that others can follow from.
    upset: Option<Upset>,
    recovery: Recovery,
    short_buffer_at: Option<Micros>,
    round_trip: Micros,
    corrections_follow_until: Option<Micros>,
    has_poses: bool,
    stand_in_rate: Option<TickRate>,
    found: Vec<(Stutter, Suspicion)>,
}

impl Detector {
    /// Stutters count from `warm_up` after the client enters the game.
    pub fn new(client: ClientId, warm_up: Option<Micros>) -> Self {
        Self {
            client,
            warm_up,
            counts_from: None,
            now: Micros::ZERO,
            snapshots: Snapshots::default(),
            links: Links::default(),
            relay: RelayWatch::default(),
            knows_arrivals: true,
            awaits_packets: false,
            has_seen_server: false,
            server_missed_at: None,
            frame_lengths: VecDeque::new(),
            drawn_at: None,
            drawn: None,
            stall: None,
            upset: None,
            recovery: Recovery::default(),
            short_buffer_at: None,
            round_trip: Micros::ZERO,
            corrections_follow_until: None,
            has_poses: false,
            stand_in_rate: None,
            found: Vec::new(),
        }
    }

    /// Takes the next frame, and gives the stutters that ended in it.
    pub fn push(&mut self, frame: &Frame) -> std::vec::Drain<'_, (Stutter, Suspicion)> {
        let in_game =
            |it: &&ClientFrame| matches!(it.status, ClientStatus::Playing | ClientStatus::Frozen);
        match frame.client(self.client).filter(in_game) {
            Some(client) => self.watch(frame, client),
            None => self.leave(),
        }
        self.found.drain(..)
    }

    /// What is still under way, as it stands.
    pub fn unfinished(&self) -> impl Iterator<Item = (Stutter, Suspicion)> + use<> {
        let stall = self.open_stall().map(|it| (it, Suspicion::Seen));
        let awaits_packets = self.awaits_packets;
        let so_far = move |(mut stutter, suspicion): (Stutter, Suspicion)| {
            if let (true, StutterEvidence::Silence { newest }) = (awaits_packets, stutter.evidence)
            {
                stutter.cause = FindingKind::LatePacket;
                stutter.evidence = StutterEvidence::Awaited { newest };
            }
            (stutter, suspicion)
        };
        let all = [stall, self.hang(), self.open_gap()];
        all.into_iter().flatten().map(so_far)
    }

    /// How long a tick really takes. A hitch raises the mean, and rounding can raise the median.
    pub fn tick_length_ns(&self) -> Option<i64> {
        self.snapshots
            .tick_length_ns()
            .min(self.snapshots.mean_tick_length_ns())
    }

    fn hang(&self) -> Option<(Stutter, Suspicion)> {
        let since = self.drawn_at?;
        let length = Some(self.now - since).filter(|it| *it > HANG)?;
        let usual = self.usual_if_long(length)?;
        let evidence = StutterEvidence::LongFrame { usual };
        Some((
            self.stutter(since, length, FindingKind::ClientHitch, evidence),
            Suspicion::Seen,
        ))
    }

    /// The usual frame's length, if `length` is long beside it. A hang needs none to go by, and gets zero.
    fn usual_if_long(&self, length: Micros) -> Option<Micros> {
        let usual = median(self.frame_lengths.iter().copied());
        let usual = usual.or((length > HANG).then_some(Micros::ZERO))?;
        is_long_frame(length, usual).then_some(usual)
    }

    fn open_stall(&self) -> Option<Stutter> {
        let stall = self.stall.as_ref()?;
        let explanation = self.explain(stall, self.now);
        let counts = !self.follows_upset(stall, &explanation)
            && self.counts(self.now)
            && !self.is_too_early(stall, self.now);
        counts.then(|| self.stall_stutter(stall, self.now, &explanation))
    }

    fn watch(&mut self, frame: &Frame, client: &ClientFrame) {
        self.now = frame.time;
        self.stand_in_rate = client.unlogged.contains(LogItem::Ticks).then(|| {
            TickRate::new((f64::from(frame.tick.0) / frame.time.as_secs_f64()).round() as u32)
        });
        self.counts_from.get_or_insert(
            self.warm_up
                .map_or(Micros(i64::MIN), |wait| frame.time + wait),
        );
        if awaits_inputs(client.mode) {
            self.links.watch(frame, self.client);
        }
        if client.delay_was_set {
            (self.drawn, self.recovery) = (None, Recovery::default());
        }
        self.snapshots.watch_sends(frame, client);
        self.knows_arrivals = !client.unlogged.contains(LogItem::Recv);
        self.awaits_packets = client.awaits_packets;
        self.has_seen_server |= frame.server.is_some();
        if self.has_seen_server && frame.server.is_none() {
            self.server_missed_at = Some(frame.time);
        }
        for gap in self.relay.watch(frame, client) {
            self.found.extend(self.relay_gap(gap));
        }
        if let Some(sample) = client.rtt_samples.last() {
            self.round_trip = sample.smoothed;
        }
        let mut arrivals = client.snapshots.iter().peekable();
        for display in &client.displays {
            while let Some(it) = arrivals.next_if(|arrival| arrival.at <= display.at) {
                self.watch_arrival(it);
            }
            self.watch_display(client, display);
        }
        arrivals.for_each(|it| self.watch_arrival(it));
        client
            .corrections
            .iter()
            .for_each(|it| self.watch_correction(it));
    }

    /// Frames on either side of a reconnection are not neighbours.
    fn leave(&mut self) {
        self.found
            .extend([self.hang(), self.open_gap()].into_iter().flatten());
        self.end_stall(self.now);
        if self.drawn_at.take().is_some() {
            (self.drawn, self.snapshots) = Default::default();
        }
    }

    fn watch_display(&mut self, client: &ClientFrame, display: &DisplayFrame) {
        self.has_poses |= !display.picture.sprites.is_empty();
        let before = self.drawn;
        let was_stalled = self.stall.is_some();
        let last_at = self.drawn_at.replace(display.at);
        let was_long = last_at.is_some_and(|at| self.watch_frame_length(at, display.at));
        let new_stall = client.stalls.iter().find(|stall| stall.at == display.at);
        if new_stall.is_some() || display.buffer == BufferState::Interpolating {
            self.end_stall(display.at);
        }
        let jumped = before
            .filter(|_| reads_render_time(client))
            .is_some_and(|before| self.watch_clock(&before, display, was_stalled || was_long));
        if let Some(stall) = new_stall {
            let reached = |instant: Micros| {
                before.map_or(display.at, |before| {
                    (before.at + (instant - before.render_time))
                        .max(before.at)
                        .min(display.at)
                })
            };
            self.stall = Some(OpenStall {
                at: display.at,
                newest_tick: stall.newest_tick,
                awaits_inputs: awaits_inputs(client.mode),
                wait: self.snapshots.begin_wait(stall.newest_tick, reached),
                follows: was_long || jumped,
                deaf_from: None,
                heard_at: None,
            });
        }
        if self.stall.is_none() {
            self.recovery.watch_frame(display.at, display.render_time);
        }
        self.drawn = Some(Drawn {
            at: display.at,
            render_time: display.render_time,
            render_tick: display.render_tick,
            jumped,
        });
    }

    /// Says whether the frame was long.
    fn watch_frame_length(&mut self, start: Micros, end: Micros) -> bool {
        let length = end - start;
        let usual = (length > LONG_FRAME).then(|| self.usual_if_long(length));
        if self.frame_lengths.len() >= USUAL_FRAMES {
            self.frame_lengths.pop_front();
        }
        self.frame_lengths.push_back(length);
        let Some(usual) = usual.flatten() else {
            return false;
        };
        if let Some(stall) = &mut self.stall {
            stall.deaf_from.get_or_insert(start);
        }
        let evidence = StutterEvidence::LongFrame { usual };
        self.report(self.stutter(start, length, FindingKind::ClientHitch, evidence));
        true
    }

    /// Says whether the render time jumped.
    fn watch_clock(&mut self, before: &Drawn, display: &DisplayFrame, follows: bool) -> bool {
        let frame = display.at - before.at;
        let is_jump = |moved: Micros| moved < Micros::ZERO || moved > frame + CLOCK_JUMP;
        let mut moved = display.render_time - before.render_time;
        // Where a server did not catch up, one tick spans its whole hitch, and the player sees no jump.
        if is_jump(moved)
            && let Some((from, to)) = before.render_tick.zip(display.render_tick)
            && let Some(tick_length_ns) = self.snapshots.tick_length_ns()
        {
            moved = Micros(((to - from) * tick_length_ns as f64 / 1000.0) as i64);
        }
        if !is_jump(moved) {
            return false;
        }
        let upsets_clock =
            |upset: &Upset| upset.cause != FindingKind::ClockJump && upset.reaches(display.at);
        if !(follows || before.jumped || self.upset.as_ref().is_some_and(upsets_clock)) {
            let evidence = StutterEvidence::ClockJump {
                moved,
                frame,
                after: self.snapshots.odd_packet(display.at),
            };
            self.report(self.stutter(display.at, Micros::ZERO, FindingKind::ClockJump, evidence));
        }
        true
    }

    fn watch_correction(&mut self, correction: &Correction) {
        let follows = Some(correction.at) <= self.corrections_follow_until;
        if correction.error_m >= VISIBLE_CORRECTION_M && !follows {
            let evidence = StutterEvidence::Correction {
                body: correction.body,
                tick: correction.tick,
                error_m: correction.error_m,
            };
            let cause = match correction.evidence {
                Evidence::LateInput(_) | Evidence::MissedInput(..) => FindingKind::LateInput,
                _ => FindingKind::Misprediction,
            };
            self.report(Stutter {
                body: Some(correction.body),
                ..self.stutter(correction.at, Micros::ZERO, cause, evidence)
            });
        }
    }

    fn end_stall(&mut self, end: Micros) {
        let Some(stall) = self.stall.take() else {
            return;
        };
        if self.is_too_early(&stall, end) {
            return;
        }
        let explanation = self.explain(&stall, end);
        let follows = self.follows_upset(&stall, &explanation);
        self.recovery.watch_stall(stall.at, end);
        if !follows {
            self.report(self.stall_stutter(&stall, end, &explanation));
        } else if let Some(upset) = &mut self.upset {
            upset.felt_until = end;
        }
    }

    /// At the first snapshot there is no telling what is usual. A picture can tell more.
    fn is_too_early(&self, stall: &OpenStall, end: Micros) -> bool {
        let is_passing = end - stall.at < AFTERMATH || (self.has_poses && stall.heard_at.is_some());
        stall.wait.is_none() && !stall.awaits_inputs && is_passing
    }

    fn explain(&self, stall: &OpenStall, end: Micros) -> Explanation {
        let newest = stall.newest_tick;
        match &stall.wait {
            _ if stall.awaits_inputs => self.links.explain(stall.at, end),
            Some(wait) => self.explain_wait(wait, [stall.at, end], stall.deaf_from),
            None => Explanation::new(FindingKind::Unknown, StutterEvidence::NoSends { newest }),
        }
    }

    fn follows_upset(&self, stall: &OpenStall, explanation: &Explanation) -> bool {
        let needed_age = stall.wait.and_then(|wait| self.snapshots.needed_age(&wait));
        if needed_age.is_some_and(|age| self.recovery.explains(stall.at, age)) {
            return true;
        }
        let Some(upset) = self.upset.filter(|upset| upset.reaches(stall.at)) else {
            return stall.follows;
        };
        // An upset clock runs too near the newest snapshot for a while. That is not so if the
        // buffer was short already, or if the delay has just been cut.
        let was_short = self
            .short_buffer_at
            .is_some_and(|at| at + LONGEST_AFTERMATH >= upset.ended_at);

        match explanation.cause {
            _ if stall.follows => true,
            FindingKind::ShortBuffer => upset.moved_clock && !was_short,
            cause => cause == upset.cause && explanation.is_carried_over,
        }
    }

    fn stall_stutter(&self, stall: &OpenStall, end: Micros, explanation: &Explanation) -> Stutter {
        Stutter {
            hiding_delay: stall
                .wait
                .and_then(|wait| self.snapshots.hiding_delay(&wait)),
            fed_at: stall
                .wait
                .map_or(stall.heard_at, |wait| self.snapshots.fed_at(&wait)),
            ..self.stutter(
                stall.at,
                end - stall.at,
                explanation.cause,
                explanation.evidence,
            )
        }
    }

    fn stutter(
        &self,
        at: Micros,
        length: Micros,
        cause: FindingKind,
        evidence: StutterEvidence,
    ) -> Stutter {
        Stutter {
            stand_in_rate: self.stand_in_rate,
            ..Stutter::new(self.client, at, length, cause, evidence)
        }
    }

    fn report(&mut self, stutter: Stutter) {
        let ended_at = stutter.at + stutter.length;
        if !self.counts(ended_at) {
            return;
        }
        match stutter.cause {
            FindingKind::Misprediction | FindingKind::LateInput => {}
            FindingKind::ShortBuffer => self.short_buffer_at = Some(ended_at),
            // A brief stall leaves the clock as it was.
            cause if stutter.length < LONG_FRAME && cause != FindingKind::ClockJump => {}
            _ => {
                self.upset = Some(Upset::of(&stutter));
                self.recovery.watch_upset(Upset::of(&stutter));
                if stutter.length >= LONG_FRAME {
                    self.corrections_follow_until =
                        Some(ended_at + self.round_trip + LATE_INPUT_MARGIN);
                }
            }
        }
        self.found.push((stutter, Suspicion::Seen));
    }

    fn counts(&self, time: Micros) -> bool {
        self.counts_from.is_some_and(|from| time > from)
    }
}

pub(crate) fn is_long_frame(length: Micros, usual: Micros) -> bool {
    length > LONG_FRAME && length > usual * LONG_FRAME_MEDIANS
}

fn awaits_inputs(mode: Mode) -> bool {
    mode.sends_only_inputs()
}
