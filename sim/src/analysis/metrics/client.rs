//! Gathers one client's figures, and decides which of them apply.

use std::collections::BTreeMap;

use laglab_netcore::time::Micros;
use strum::VariantArray;

use super::arena::ArenaFigures;
use super::block_lag::BlockLag;
use super::distribution::Samples;
use super::motion::Motion;
use super::outages::Outages;
use super::path::Path;
use super::stalls::Stalls;
use super::traffic::{Traffic, per_second, percent};
use super::truth::Truth;
use super::{ClientReport, Failure};
use crate::analysis::findings::{BufferMeter, FindingKind, Judge};
use crate::evidence::choices::{Cause, Mode};
use crate::evidence::frame::{
    BodyId, BodyKind, BodyList, ClientFrame, ClientId, ClientStatus, Frame, LogItem, NoticeKind,
    Perspective, Picture, Refusal, ScriptError, Unlogged,
};

const MOSTLY_ROUGH_PCT: f64 = 25.0;

/// The running state behind one [`ClientReport`].
#[derive(Clone, Debug)]
pub(super) struct ClientMetrics {
    id: ClientId,
    warm_up: Option<Micros>,
    entered_at: Option<Micros>,
    in_game: bool,
    /// The client has run in this process.
    sees_client: bool,
    sees_server: bool,
    /// Until it has drawn, a picture has none before it to have moved from.
    has_drawn: bool,
    /// The end of the last stretch whose fitted delay was counted.
    fitted_until: Micros,
    unlogged: Unlogged,
    truth: Truth,
    buffer: BufferMeter,
    totals: Totals,
}

#[derive(Clone, Debug, Default)]
struct Totals {
    time: Micros,
    /// The part of `time` up to the first picture, in which no movement could be seen.
    unseen_time: Micros,
    traffic: Traffic,
    motion: Motion,
    path: Path,
    outages: Outages,
    /// Each body that has been the subject, with its count of frames.
    subjects: BTreeMap<BodyId, (BodyKind, u64)>,
    block_lag: BlockLag,
    arena: ArenaFigures,
    rtt_ms: Samples,
    wire_rtt_ms: Samples,
    one_way_ms: Samples,
    buffer_ms: Samples,
    health_error_hp: Samples,
    prediction_error_m: Samples,
    input_delay_ms: Samples,
    remote_input_delay_ms: Samples,
    /// Present once the client has predicted.
    causes: Option<BTreeMap<Cause, u64>>,
    unseen_corrections: u64,
    stalls: Stalls,
    hits_in_view: u64,
    hits_counted: u64,
    ignored_inputs: u64,
    ignored_commands: u64,
    script_error: Option<ScriptError>,
    /// Present once the client has run in lockstep or with rollback.
    desyncs: Option<u64>,
    /// Present once the client has run with rollback.
    rollbacks: Option<u64>,
    rollback_ticks: Samples,
}

impl ClientMetrics {
    pub(super) fn new(id: ClientId, warm_up: Option<Micros>) -> Self {
        Self {
            id,
            warm_up,
            entered_at: None,
            in_game: false,
            sees_client: false,
            sees_server: false,
            has_drawn: false,
            fitted_until: Micros::ZERO,
            unlogged: Unlogged::default(),
            truth: Truth::default(),
            buffer: BufferMeter::default(),
            totals: Totals::default(),
        }
    }

    /// Takes a frame that covers `length` of time.
    pub(super) fn push(&mut self, frame: &Frame, length: Micros, judge: &Judge) {
        let client = frame.client(self.id);
        self.follow_presence(frame, client);
        self.count_refusals(frame);
        let is_warm = |entered| self.warm_up.is_none_or(|wait| frame.time > entered + wait);
        let counts = self.in_game && self.entered_at.is_some_and(is_warm);

        let totals = &mut self.totals;
        if counts {
            totals.time += length;
            totals.add_server_side(frame, self.id);
            totals.arena.push(frame, self.id);
        }
        if !self.in_game {
            totals.block_lag.interrupt();
        }
        totals
            .stalls
            .push(client, frame.time, counts.then_some(length));
        totals.outages.push(client, frame.time, length, counts);
        self.truth.advance(frame, client);
        let Some(client) = client else {
            totals.motion.interrupt();
            return totals.path.interrupt();
        };
        self.unlogged = client.unlogged;
        self.buffer.push(client, |_, in_hand| {
            totals
                .buffer_ms
                .extend(counts.then(|| in_hand.as_millis_f64()));
        });
        if counts {
            totals.add_client_side(client);
        }
        for display in &client.displays {
            if counts {
                totals.motion.measure(client, display, &self.truth);
            }
            if counts && let Some(server) = &frame.server {
                let (shown, truth) = (display.picture.blocks, server.picture.blocks);
                totals.block_lag.see_view(display.at, shown, truth);
                let error = health_error_hp(&display.picture, &server.picture);
                totals.health_error_hp.extend(error);
            }
            totals.motion.remember(display);
            totals.path.see(client, display, frame.game_lag(), counts);
            if let Some(sprite) = client.subject.and_then(|id| display.picture.sprite(id)) {
                totals
                    .subjects
                    .entry(sprite.id)
                    .or_insert((sprite.kind, 0))
                    .1 += 1;
            }
        }
        totals.path.settle(&self.truth);
        if let Some((until, delay)) = judge.fitted_delay(client)
            && std::mem::replace(&mut self.fitted_until, until) < until
            && counts
        {
            totals.path.view_delay_ms.add(delay.as_millis_f64());
        }
        if !self.has_drawn {
            totals.unseen_time = totals.time;
            totals.motion.frames_that_moved = 0;
            self.has_drawn = !client.displays.is_empty() || client.status == ClientStatus::Frozen;
        }
        if client.status != ClientStatus::Playing {
            totals.motion.interrupt();
            totals.path.interrupt();
        }
    }

    /// A client in another process is in the game from its first snapshot until it leaves.
    fn follow_presence(&mut self, frame: &Frame, client: Option<&ClientFrame>) {
        self.sees_client |= client.is_some();
        self.sees_server |= frame.server.is_some();
        self.in_game = match client.map(|client| client.status) {
            Some(status) => matches!(status, ClientStatus::Playing | ClientStatus::Frozen),
            None if self.sees_client => false,
            None => {
                let mut packets = frame.packets.iter().filter(|p| p.client == self.id);
                let mut notices = frame.notices.iter().filter(|n| n.client == self.id);
                (self.in_game || packets.any(|packet| packet.snapshot.is_some()))
                    && !notices.any(|notice| matches!(notice.kind, NoticeKind::Left(_)))
            }
        };
        if self.in_game {
            self.entered_at.get_or_insert(frame.time);
        }
    }

    /// These are faults rather than measurements, so they count during the warm-up too.
    fn count_refusals(&mut self, frame: &Frame) {
        for notice in frame.notices.iter().filter(|n| n.client == self.id) {
            match notice.kind {
                NoticeKind::Refused(Refusal::NotOwner) => self.totals.ignored_commands += 1,
                NoticeKind::Refused(_) => self.totals.ignored_inputs += 1,
                NoticeKind::Desync(_) => *self.totals.desyncs.get_or_insert(0) += 1,
                NoticeKind::ScriptFailed(ref error) => {
                    self.totals.script_error.get_or_insert(error.clone());
                }
                NoticeKind::Joined | NoticeKind::Left(_) => {}
            }
        }
    }

    /// The time counted and the figures since the last cut, without those that need a judge.
    pub(super) fn cut(&mut self) -> (Micros, Option<ClientReport>) {
        let report = self.report(&Judge::default(), None);
        (std::mem::take(&mut self.totals).time, report)
    }

    /// Nothing, for another process that never got into the game.
    pub(super) fn report(&self, judge: &Judge, bodies: Option<&BodyList>) -> Option<ClientReport> {
        let Totals {
            traffic,
            motion,
            path,
            ..
        } = &self.totals;
        let totals = &self.totals;
        let both_sides = self.sees_client && self.sees_server;
        // A simulation that draws no poses, to save time, cannot say what a full run would.
        let has_all = judge.has_poses(self.id) || self.unlogged.contains(LogItem::Internals);
        let is_judged = self.sees_client && has_all && totals.time > Micros::ZERO;
        let stutters_by_cause: Option<BTreeMap<_, _>> = is_judged.then(|| {
            let none = FindingKind::causes().map(|cause| (cause, 0));
            none.chain(judge.counts(self.id)).collect()
        });
        let stutters = stutters_by_cause
            .as_ref()
            .map(|it| it.values().sum::<u64>());
        let stutters_per_min = stutters.and_then(|count| per_second(60 * count, totals.time));
        let none = FindingKind::VARIANTS.iter().map(|kind| (*kind, 0.0));
        let times = judge
            .times(self.id)
            .map(|(kind, time)| (kind, time.as_secs_f64()));
        let report = ClientReport {
            client: self.id,
            unlogged: self.unlogged,
            subject: bodies.and_then(|bodies| totals.subject_name(bodies)),
            failure: totals.failure(judge, self.id),
            script_error: totals.script_error.clone(),
            rtt_ms: totals.rtt_ms.summary(),
            wire_rtt_ms: totals.wire_rtt_ms.summary(),
            one_way_ms: totals.one_way_ms.summary().filter(|_| both_sides),
            down_loss_pct: traffic.down.loss_pct(both_sides),
            up_loss_pct: traffic.up.loss_pct(both_sides),
            down_kbps: traffic.down.kbps(totals.time),
            up_kbps: traffic.up.kbps(totals.time),
            snapshot_bits: traffic.snapshot_bits(),
            visible_hz: per_second(motion.frames_that_moved, totals.time - totals.unseen_time)
                .filter(|_| motion.frames_with_subject > 0),
            shown_error_m: motion.shown_error_m.summary(),
            view_delay_ms: path.view_delay_ms.summary(),
            path_error_m: path.path_error_m.summary(),
            velocity_error_mps: path.velocity_error_mps.summary(),
            angle_error_deg: path.angle_error_deg.summary(),
            prediction_error_m: totals.prediction_error_m.summary(),
            corrections: totals.causes.as_ref().map(|causes| causes.values().sum()),
            corrections_by_cause: totals.causes.clone().filter(|_| both_sides),
            unseen_corrections: totals.causes.as_ref().map(|_| totals.unseen_corrections),
            jump_m: motion.jump_m.summary(),
            velocity_jump_mps: motion.velocity_jump_mps.summary(),
            jolt_m: motion.jolt_m.summary(),
            stalls_per_min: totals.stalls.per_minute(),
            stall_ms: totals.stalls.lengths_ms(),
            stutters_per_min,
            stutters_by_cause,
            rough_pct: judge.rough_pct(self.id),
            findings: is_judged.then(|| judge.times(self.id).count() as u64),
            findings_by_kind: is_judged.then(|| none.chain(times).collect()),
            buffer_ms: totals.buffer_ms.summary(),
            frozen_pct: totals.outages.frozen_pct(),
            disconnected_pct: totals.outages.disconnected_pct(),
            block_lag_ms: totals.block_lag.summary(),
            input_delay_ms: totals.input_delay_ms.summary(),
            remote_input_delay_ms: totals.remote_input_delay_ms.summary(),
            hit_agreement_pct: percent(totals.hits_counted, totals.hits_in_view)
                .filter(|_| both_sides),
            hits_behind_cover: totals.arena.hits_behind_cover(),
            hits_behind_cover_pct: totals.arena.hits_behind_cover_pct(),
            peek_advantage_ms: totals.arena.peek_advantage_ms.summary(),
            top_speed_mps: totals.arena.top_speed_mps,
            health_error_hp: totals.health_error_hp.summary(),
            ignored_inputs: self.sees_server.then_some(totals.ignored_inputs),
            ignored_commands: self.sees_server.then_some(totals.ignored_commands),
            desyncs: totals.desyncs.or(judge.desyncs(self.id)),
            rollbacks: totals.rollbacks,
            rollback_ticks: totals.rollback_ticks.summary(),
        };
        let mut report = report.without_unlogged();
        // Checksums and values are judged whatever else a log lacks.
        let is_compared = judge.desyncs(self.id).is_some();
        if is_compared
            || judge
                .times(self.id)
                .any(|(kind, _)| kind == FindingKind::Misprediction)
        {
            let by_kind = report.findings_by_kind.get_or_insert_default();
            by_kind.extend(is_compared.then_some((FindingKind::Desync, 0.0)));
            by_kind.extend(
                judge
                    .times(self.id)
                    .map(|(kind, time)| (kind, time.as_secs_f64())),
            );
            report.findings = Some(judge.times(self.id).count() as u64);
        }
        if judge.misgiving(self.id).is_some() {
            report.findings.take_if(|count| *count == 0);
        }
        (self.sees_client || self.entered_at.is_some()).then_some(report)
    }
}

/// Nothing, unless both pictures have a character in common.
fn health_error_hp(shown: &Picture, truth: &Picture) -> Option<f64> {
    let errors = shown.sprites.iter().filter_map(|sprite| {
        Some(f64::from(
            sprite.health?.abs_diff(truth.sprite(sprite.id)?.health?),
        ))
    });
    errors.reduce(|sum, error| sum + error)
}

impl Totals {
    /// The body that was the subject for longest.
    fn subject_name(&self, bodies: &BodyList) -> Option<String> {
        let subjects = self.subjects.iter().rev();
        let (&id, &(kind, _)) = subjects.max_by_key(|(_, (_, frames))| frames)?;
        Some(bodies.name(id, kind))
    }

    fn failure(&self, judge: &Judge, client: ClientId) -> Option<Failure> {
        if self.outages.never_joined() {
            Some(Failure::NeverJoined)
        } else if self.outages.was_cut_off {
            Some(Failure::TimedOut)
        } else if self.script_error.is_some() {
            Some(Failure::ScriptFailed)
        } else if judge.outlives_server(client) {
            Some(Failure::ServerEnded)
        } else if judge.is_mostly_blank(client) {
            Some(Failure::ShowedNothing)
        } else {
            // A game that extrapolates is past its newest snapshot throughout, and plays well.
            let is_seen = judge
                .rough_pct(client)
                .is_none_or(|pct| pct > MOSTLY_ROUGH_PCT);
            let has_no_buffer =
                |(kind, _)| kind == FindingKind::NoInterpolation || kind == FindingKind::Chasing;
            (self.stalls.never_ended() && is_seen && !judge.times(client).any(has_no_buffer))
                .then_some(Failure::StalledThroughout)
        }
    }

    fn add_server_side(&mut self, frame: &Frame, id: ClientId) {
        for packet in frame.packets.iter().filter(|packet| packet.client == id) {
            self.traffic.add(packet);
        }
        let Some(server) = &frame.server else { return };
        self.block_lag.see_server(frame.time, server.picture.blocks);
        for shot in &server.shots {
            if shot.shooter == id && shot.hit_in_view {
                self.hits_in_view += 1;
                self.hits_counted += u64::from(shot.counted);
            }
        }
    }

    fn add_client_side(&mut self, client: &ClientFrame) {
        for sample in &client.rtt_samples {
            self.rtt_ms.add(sample.rtt.as_millis_f64());
            self.wire_rtt_ms
                .extend(sample.wire.map(Micros::as_millis_f64));
        }
        let stamps = client.snapshots.iter().map(|s| s.one_way.as_millis_f64());
        self.one_way_ms.extend(stamps);
        let errors = client.snapshots.iter().filter_map(|s| s.prediction_error_m);
        self.prediction_error_m.extend(errors.map(f64::from));
        for delay in &client.input_delays {
            let samples = match delay.player {
                Perspective::Local => &mut self.input_delay_ms,
                Perspective::Remote => &mut self.remote_input_delay_ms,
            };
            samples.add(delay.total.as_millis_f64());
        }
        if matches!(
            client.mode,
            Mode::FastForward | Mode::Reconcile | Mode::Rollback
        ) {
            let none = || Cause::VARIANTS.iter().map(|cause| (*cause, 0)).collect();
            let causes = self.causes.get_or_insert_with(none);
            for correction in &client.corrections {
                *causes.entry(correction.evidence.cause()).or_default() += 1;
            }
            self.unseen_corrections += client.unseen_corrections.len() as u64;
        }
        let is_logged = client.unlogged.contains(LogItem::Internals);
        if client.mode == Mode::Rollback || (is_logged && client.pending.is_some()) {
            *self.rollbacks.get_or_insert(0) += client.rollbacks.len() as u64;
            let depths = client.rollbacks.iter().map(|it| f64::from(it.ticks));
            self.rollback_ticks.extend(depths);
        }
        if client.mode.sends_only_inputs() {
            self.desyncs.get_or_insert(0);
        }
    }
}
