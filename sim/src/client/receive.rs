//! Reading packets, and what a snapshot does to the history, the clocks and the prediction.

use laglab_netcore::time::{Micros, Tick};
use laglab_netcore::{ClientEvent, Precision};

use super::clocks::Clocks;
use super::predictor::{Guide, Predictor, Verdict};
use super::{Client, Moment, Note, mismatch};
use crate::choices::Mode;
use crate::game::{Body, Setup};
use crate::record::{NoticeKind, PacketId, RttSample, SnapshotArrival};

/// History is kept this far behind the render time, so that a longer delay can be chosen live.
const SPARE_HISTORY: Micros = Micros::from_millis(600);

/// A snapshot, or part of one, that has been read but not yet acted on.
#[derive(Clone, Copy, Debug)]
pub(super) struct Arrived {
    tick: Tick,
    packet: PacketId,
    precision: Precision,
    /// The round trip that the same packet measured.
    rtt: Option<Micros>,
}

impl Client {
    /// Reads one datagram. `packet` and `wire_rtt` are only copied into the record.
    pub fn receive(
        &mut self,
        now: Moment,
        bytes: &[u8],
        packet: PacketId,
        wire_rtt: Option<Micros>,
    ) {
        // Netcore counts what it rejects, and connection reports show the counts.
        let _ = self.net.handle_datagram(now.local, bytes);
        self.handle_events(now, packet, wire_rtt);
    }

    pub(super) fn handle_events(&mut self, now: Moment, packet: PacketId, wire: Option<Micros>) {
        let mut fresh_rtt = None;
        while let Some(event) = self.net.poll_event() {
            match event {
                ClientEvent::Connected => self.notes.push(Note::Notice(NoticeKind::Joined)),
                ClientEvent::Disconnected { reason, .. } => {
                    self.notes
                        .push(Note::Notice(NoticeKind::Left(reason.to_string())));
                    self.ended = Some(reason);
                }
                ClientEvent::RttSample { rtt, .. } => {
                    fresh_rtt = Some(rtt);
                    let smoothed = self.net.rtt().unwrap_or(rtt);
                    self.frame.rtt_samples.push(RttSample {
                        at: now.recorded,
                        rtt,
                        smoothed,
                        wire,
                    });
                }
                ClientEvent::Spawned {
                    actor, tick, state, ..
                } => self.replica.spawn(&self.net, actor, tick, &state),
                ClientEvent::Despawned { actor, tick, .. } => self.replica.despawn(actor, tick),
                ClientEvent::Rpc {
                    actor, tick, call, ..
                } => match &mut self.lockstep {
                    Some(lockstep) => {
                        self.notes
                            .extend(lockstep.receive(&call).map(|tick| Note::Heard {
                                tick,
                                at: now.recorded,
                            }))
                    }
                    None => self.replica.call(&self.net, actor, tick, &call),
                },
                ClientEvent::Snapshot { tick, format, .. } => {
                    let earlier_part = self.arrived.get(&tick).and_then(|part| part.rtt);
                    self.arrived.insert(
                        tick,
                        Arrived {
                            tick,
                            packet,
                            precision: format.precision,
                            rtt: earlier_part.or(fresh_rtt),
                        },
                    );
                }
                _ => {}
            }
        }
    }

    /// Acts on the snapshots read at this instant. All join the history, but only the newest
    /// steers the clocks and the prediction, so a batch read after a hitch does no harm.
    pub fn absorb(&mut self, now: Moment) {
        let Some(setup) = self.replica.setup else {
            return self.arrived.clear();
        };
        while let Some((tick, arrived)) = self.arrived.pop_first() {
            let known = self.replica.latch(&self.net, tick, &setup);
            let mut prediction_error_m = None;
            if self.arrived.is_empty() {
                self.steer_clocks(now.local, arrived, &setup);
                prediction_error_m = self.check_prediction(now, arrived, &known, &setup);
                self.predict(now.local, &setup);
            }
            self.notes.push(Note::Heard {
                tick,
                at: now.recorded,
            });
            self.frame.snapshots.push(SnapshotArrival {
                at: now.recorded,
                tick,
                taken_at: setup.rate.time_of(tick),
                packet: arrived.packet,
                one_way: now.wall - setup.rate.time_of(tick),
                samples: known.iter().map(Body::sample).collect(),
                prediction_error_m,
            });
        }
    }

    fn steer_clocks(&mut self, now: Micros, arrived: Arrived, setup: &Setup) {
        let time = setup.rate.time_of(arrived.tick);
        self.first_snapshot.get_or_insert(arrived.tick);
        match &mut self.clocks {
            Some(clocks) => {
                clocks.observe(now, time, arrived.rtt, &self.settings);
                self.replica
                    .forget_before(clocks.render.read(now).min(time) - SPARE_HISTORY, setup);
            }
            None => {
                let rtt = arrived.rtt.or(self.net.rtt()).unwrap_or_default();
                self.clocks = Some(Clocks::new(now, time, rtt, setup.rate, &self.settings));
            }
        }
        self.schedule_tick(now);
    }

    /// Compares the snapshot with the prediction for its tick, replays if they differ, and returns
    /// the largest distance between them.
    fn check_prediction(
        &mut self,
        now: Moment,
        arrived: Arrived,
        known: &[Body],
        setup: &Setup,
    ) -> Option<f32> {
        let Arrived {
            tick,
            packet,
            precision,
            ..
        } = arrived;
        self.predicted_time(self.clocks.as_ref()?, now.local)?;
        let guide = self.guide();
        let Some(predictor) = &mut self.predictor else {
            let world = self.replica.world_at(&self.net, tick, known, None);
            self.predictor = Some(Predictor::new(*setup, world, precision));
            return None;
        };
        if tick < predictor.timeline.base().world.tick {
            return None;
        }
        let predicted = predictor.prediction_for(tick, guide, &self.inputs);
        let error_m = predicted.and_then(|world| mismatch::prediction_error_m(world, known));
        let truth = self.replica.world_at(&self.net, tick, known, predicted);
        if let Verdict::Replayed(mut old) = predictor.accept(truth, precision, guide, &self.inputs)
        {
            self.screen.mismatches.extend(mismatch::find(
                &mut old,
                &predictor.timeline,
                packet,
                now.recorded,
            ));
            self.screen.superseded.get_or_insert(old);
        }
        error_m
    }

    /// Steps the prediction far enough to cover every frame before the next tick.
    pub(super) fn predict(&mut self, now: Micros, setup: &Setup) {
        let Some(time) = self
            .clocks
            .as_ref()
            .and_then(|clocks| self.predicted_time(clocks, now))
        else {
            return;
        };
        let until = match self.settings.mode {
            Mode::Reconcile => self.inputs.newest,
            _ => setup.rate.tick_from(time + setup.rate.period().scaled(1.2)),
        };
        let guide = self.guide();
        if let Some(predictor) = &mut self.predictor {
            predictor.advance_to(until, guide, &self.inputs);
        }
    }

    fn guide(&self) -> Guide {
        Guide {
            own_body: self
                .avatar()
                .filter(|_| self.settings.mode == Mode::Reconcile),
            replays_inputs: self.settings.reconcile,
            frame_hz: self.settings.step_by_frame.then_some(self.display_hz),
        }
    }
}
