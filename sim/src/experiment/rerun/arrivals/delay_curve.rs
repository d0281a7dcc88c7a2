//! How rough the last stretch would have been at each interpolation delay. It plays one client's
//! recorded arrivals again for a few bodies, so it costs the same in any game, and simulates nothing.

use std::cmp::Reverse;
use std::collections::BTreeMap;
use std::convert::Infallible;
use std::ops::RangeInclusive;

use glam::Vec3;
use laglab_netcore::interpolate::Curve;
use laglab_netcore::time::{Micros, Tick};

use super::Arrivals;
use super::interpolator::{Interpolator, Poses, TimeBase};
use crate::analysis::findings::Judge;
use crate::evidence::choices::Mode;
use crate::evidence::frame::{BodyId, BufferState, ClientId, Frame, LogItem};
use crate::evidence::recording::{Budget, Progress, Recording, Resumable};
use crate::settings::ClientSettings;

const STRETCH_SECONDS: u32 = 10;
const LEAST_SECONDS: u32 = 3;
/// The longest delay has filled its buffer by then.
const LEAD_IN: Micros = Micros::from_millis(1500);
/// A body at rest is never rough, so those that move for longest are judged.
const JUDGED_BODIES: usize = 3;
const LOOKS_A_SECOND: u32 = 4;
const DELAYS_MS: [u16; 20] = [
    0, 20, 40, 50, 60, 80, 100, 120, 140, 160, 180, 200, 225, 250, 275, 300, 400, 550, 750, 1000,
];

/// Roughness against delay.
#[derive(Clone, Debug, PartialEq)]
pub struct DelayCurve {
    /// The stretch that was judged.
    pub from: Micros,
    pub until: Micros,
    /// Each delay in milliseconds, rising, with the percentage of the time that it leaves rough.
    pub points: Vec<(f64, f64)>,
    /// With no poses to judge, the time spent frozen stands in.
    pub has_poses: bool,
}

/// The work of finding a [`DelayCurve`]. It finds none if the client drew too little, or nothing moved.
pub struct DelayCurveRun {
    recording: Recording,
    client: ClientId,
    ticks: RangeInclusive<Tick>,
    next_tick: Tick,
    /// In a first pass, where each interpolated body was last shown, and how often it had moved.
    seen: BTreeMap<BodyId, (Vec3, u32)>,
    /// The bodies to judge, once that pass has ended.
    bodies: Option<Vec<BodyId>>,
    tries: Vec<Try>,
    counted_frames: u32,
}

struct Try {
    settings: ClientSettings,
    interpolator: Interpolator,
    judge: Judge,
    starved_frames: u32,
}

impl DelayCurve {
    /// The percentage at a delay, on the straight line between the two that were tried around it.
    pub fn at(&self, delay_ms: f64) -> Option<f64> {
        let mut pairs = self.points.array_windows();
        let [(from_ms, from), (to_ms, to)] = pairs.find(|[_, (ms, _)]| delay_ms <= *ms)?;
        Some(from + (to - from) * (delay_ms - from_ms) / (to_ms - from_ms))
    }

    /// The ticks to judge with the cursor at `cursor`. They move by whole seconds.
    pub fn stretch(recording: &Recording, cursor: Tick) -> Option<RangeInclusive<Tick>> {
        let hz = recording.tick_rate().hz();
        let length = STRETCH_SECONDS * hz + recording.tick_rate().tick_at(LEAD_IN).0;
        let last = cursor.0.max(length).min(recording.last_tick()?.0);
        let last = last - last % hz;
        (last >= LEAST_SECONDS * hz).then(|| Tick(last.saturating_sub(length))..=Tick(last))
    }
}

impl DelayCurveRun {
    /// All of the client's `settings` are used but its delay. Another game needs its `arrivals`.
    pub fn new(
        recording: &Recording,
        arrivals: Option<&Arrivals>,
        client: ClientId,
        ticks: RangeInclusive<Tick>,
        settings: &ClientSettings,
    ) -> Self {
        let base = arrivals.map_or(TimeBase::Ticks, |it| it.base);
        let attempt = |delay_ms: u16| Try {
            settings: ClientSettings {
                interp: Micros::from_millis(delay_ms.into()),
                adaptive_interp: false,
                // The interpolator keeps no velocities.
                curve: match settings.curve {
                    Curve::VelocityHermite => Curve::Hermite,
                    curve => curve,
                },
                ..*settings
            },
            interpolator: Interpolator::new(recording.tick_rate(), base),
            judge: Judge::new(Some(LEAD_IN), Some(client)),
            starved_frames: 0,
        };
        Self {
            recording: recording.clone(),
            client,
            next_tick: *ticks.start(),
            ticks,
            seen: BTreeMap::new(),
            bodies: None,
            tries: DELAYS_MS.map(attempt).into(),
            counted_frames: 0,
        }
    }

    fn from(&self) -> Micros {
        self.recording.tick_rate().time_of(*self.ticks.start()) + LEAD_IN
    }

    fn look(&mut self, frame: &Frame) -> Option<()> {
        let client = frame.client(self.client)?;
        let display = client.displays.last()?;
        let is_logged = client.unlogged.contains(LogItem::Internals);
        let avatar = client.avatar.filter(|_| client.mode == Mode::Reconcile);
        for sprite in &display.picture.sprites {
            let is_predicted = match is_logged {
                true => Some(sprite.id) == avatar || display.predicted_bodies.contains(&sprite.id),
                false => display.predicted_time.is_some() && client.would_predict(sprite),
            };
            if !is_predicted {
                let (place, moves) = self.seen.entry(sprite.id).or_insert((sprite.position, 0));
                *moves += u32::from(std::mem::replace(place, sprite.position) != sprite.position);
            }
        }
        Some(())
    }

    fn busiest(&self) -> Vec<BodyId> {
        let mut moved = Vec::from_iter(self.seen.iter().filter(|(_, (_, moves))| *moves > 0));
        moved.sort_by_key(|(_, (_, moves))| Reverse(*moves));
        moved
            .iter()
            .take(JUDGED_BODIES)
            .map(|(id, _)| **id)
            .collect()
    }

    /// The client's part of `whole`, with only `bodies`, as a client that only interpolates has it.
    fn narrowed(&self, whole: &Frame, bodies: &[BodyId]) -> Option<Frame> {
        let mut client = whole.client(self.client)?.clone();
        // A log with no shown poses has its truth drawn.
        let is_kept = |id| bodies.is_empty() || bodies.contains(&id);
        client.mode = Mode::Interpolate;
        client.corrections.clear();
        for display in &mut client.displays {
            display.picture.sprites.retain(|it| is_kept(it.id));
            display.predicted_time = None;
        }
        for snapshot in &mut client.snapshots {
            snapshot.samples.retain(|it| is_kept(it.id));
        }
        let mut server = whole.server.clone();
        if let Some(server) = &mut server {
            server.picture.sprites.retain(|it| is_kept(it.id));
            server.timed_states.retain(|it| is_kept(it.body));
        }
        Some(Frame {
            tick: whole.tick,
            time: whole.time,
            server,
            clients: vec![client],
            ..Frame::default()
        })
    }

    fn play(&mut self, mut frame: Frame) {
        let (logged, counts) = (frame.clients[0].clone(), frame.time > self.from());
        self.counted_frames += logged.displays.len() as u32 * u32::from(counts);
        for it in &mut self.tries {
            let client = &mut frame.clients[0];
            client.unlogged = logged.unlogged;
            client.displays.clone_from(&logged.displays);
            (it.interpolator).play(client, &[], &it.settings, Poses::Drawn);
            let starved = (client.displays.iter()).filter(|it| it.buffer == BufferState::Starved);
            it.starved_frames += starved.count() as u32 * u32::from(counts);
            it.judge.push(&frame);
        }
    }

    fn curve(&self) -> Option<DelayCurve> {
        (self.counted_frames > 0).then_some(())?;
        let has_poses = self.tries[0].judge.has_poses(self.client);
        let point = |it: &Try| {
            let pct = match has_poses {
                true => it.judge.rough_pct(self.client)?,
                false => 100.0 * f64::from(it.starved_frames) / f64::from(self.counted_frames),
            };
            Some((it.settings.interp.as_millis_f64(), pct))
        };
        Some(DelayCurve {
            from: self.from(),
            until: self.recording.tick_rate().time_of(*self.ticks.end()),
            points: self.tries.iter().map(point).collect::<Option<_>>()?,
            has_poses,
        })
    }
}

impl Resumable for DelayCurveRun {
    type Output = Option<DelayCurve>;
    type Error = Infallible;

    fn step(&mut self, budget: Budget) -> Result<Progress<Self::Output>, Infallible> {
        for _ in 0..budget.ticks() {
            let frame = self.recording.frame(self.next_tick);
            let frame = frame.filter(|it| it.tick <= *self.ticks.end());
            match (frame, &self.bodies) {
                (Some(frame), None) => {
                    self.look(&frame);
                    let stride = self.recording.tick_rate().hz() / LOOKS_A_SECOND;
                    self.next_tick = self.next_tick.offset(stride.max(1).into());
                }
                (None, None) if self.busiest().is_empty() && !self.seen.is_empty() => {
                    return Ok(Progress::Done(None));
                }
                (None, None) => {
                    (self.bodies, self.next_tick) = (Some(self.busiest()), *self.ticks.start());
                }
                (Some(frame), Some(bodies)) => {
                    if let Some(narrowed) = self.narrowed(&frame, bodies) {
                        self.play(narrowed);
                    }
                    self.next_tick = self.next_tick.next();
                }
                (None, Some(_)) => return Ok(Progress::Done(self.curve())),
            }
        }
        let [done, all] =
            [self.next_tick, *self.ticks.end()].map(|it| it.since(*self.ticks.start()));
        Ok(Progress::Working(done as f32 / all as f32))
    }
}
