//! The stretch of one file that is in memory, on that process's own clock.

use std::collections::BTreeSet;
use std::sync::Arc;

use glam::Vec3;
use laglab_netcore::time::Micros;

use super::bodies::{Body, LoggedPose, NameHash, pose_of};
use super::gameplay::Gameplay;
use super::queue::Queue;
use super::remarks::Remark;
use super::timeline::{GameTick, Timeline};

/// Lines this close together may be logged in either order.
pub(super) const SAME_MOMENT: Micros = Micros::from_millis(1);
/// A state stands for a message that left up to this long after it was logged.
pub(super) const FRESH_STATE: Micros = Micros::from_millis(250);

/// Times count from the file's first `t`. Each list is in order of time, or of tick.
pub(super) struct Log {
    pub first_t: Option<f64>,
    /// What `t` is now by the wall clock, in a growing log that has `unix_s`.
    pub present_t: Option<f64>,
    /// The latest time on any line.
    pub end: Micros,
    /// How many lines the lists hold.
    pub held: usize,
    pub seen: Seen,
    /// The corners of a box around the true positions, and around the shown ones.
    pub true_bounds: Option<[Vec3; 2]>,
    pub shown_bounds: Option<[Vec3; 2]>,
    /// The ticks that it ran.
    pub own_ticks: Timeline,
    /// The ticks that it received, or else drew.
    pub heard_ticks: Timeline,
    pub ticked_states: Queue<(GameTick, State)>,
    /// States with no tick, each of which stands for its time.
    pub timed_states: Queue<State>,
    pub changes: Queue<Change>,
    pub sends: Queue<Message>,
    pub recvs: Queue<Message>,
    pub frames: Queue<DrawnFrame>,
    pub corrections: Queue<LoggedCorrection>,
    pub remarks: Queue<(Micros, Remark)>,
    pub gameplay: Gameplay,
    pub least_rtt: Option<Micros>,
    /// The first few names in `to`.
    pub addressees: BTreeSet<String>,
}

/// What has been in the file so far. A time is that of the first such line.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Seen {
    pub state: Option<Micros>,
    pub shown: Option<Micros>,
    pub frame: Option<Micros>,
    pub applied_input: Option<Micros>,
    pub checksum: Option<Micros>,
    pub value: Option<Micros>,
    pub rollback: Option<Micros>,
    pub send: Messages,
    pub recv: Messages,
    pub render_tick: bool,
    pub predicted_pose: bool,
    pub true_rotation: bool,
    pub shown_rotation: bool,
    pub correction: bool,
}

impl Seen {
    /// The first line that tells what its own simulation held or did.
    pub fn first_reading(&self) -> Option<Micros> {
        [self.checksum, self.value, self.rollback]
            .into_iter()
            .flatten()
            .min()
    }
}

/// What the `send` lines have had, or the `recv` lines.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Messages {
    pub first_at: Option<Micros>,
    pub key: bool,
    pub body: bool,
    pub bytes: bool,
}

/// The `state` lines of one tick, or of one instant.
pub(super) struct State {
    pub at: Micros,
    pub poses: Vec<LoggedPose>,
}

/// A `teleport` or a `despawn`.
pub(super) struct Change {
    pub at: Micros,
    /// As logged.
    pub tick: Option<GameTick>,
    pub body: Arc<Body>,
    pub is_despawn: bool,
}

/// A `send` or a `recv`.
pub(super) struct Message {
    pub at: Micros,
    /// As logged.
    pub tick: Option<GameTick>,
    pub key: Option<NameHash>,
    /// The one body that it is about.
    pub body: Option<Arc<Body>>,
    /// Who is at the other end, unless that is everyone or is not said.
    pub other_end: Option<NameHash>,
    pub bytes: Option<u32>,
}

/// What a `send` and its `recv` have in common.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Label {
    Tick(GameTick),
    Key(NameHash),
}

impl Message {
    /// Its key if `by_key`, which is when both ends log keys, and otherwise its tick.
    pub fn label(&self, by_key: bool) -> Option<Label> {
        let key = self.key.filter(|_| by_key).map(Label::Key);
        key.or(self.tick.map(Label::Tick))
    }
}

/// A `frame` line, and the `shown` lines after it. Its ticks are as logged.
pub(super) struct DrawnFrame {
    pub at: Micros,
    pub render_tick: Option<f64>,
    pub predicted_tick: Option<f64>,
    pub poses: Vec<LoggedPose>,
}

pub(super) struct LoggedCorrection {
    pub at: Micros,
    /// As logged.
    pub tick: Option<GameTick>,
    pub body: Arc<Body>,
    pub predicted: Vec3,
    pub actual: Vec3,
    /// How far the replay moved the body, if that was logged.
    pub moved_m: Option<f32>,
}

impl Log {
    pub fn new(tick_hz: Option<f64>) -> Self {
        Self {
            first_t: None,
            present_t: None,
            end: Micros::ZERO,
            held: 0,
            seen: Seen::default(),
            true_bounds: None,
            shown_bounds: None,
            own_ticks: Timeline::new(tick_hz),
            heard_ticks: Timeline::new(tick_hz),
            ticked_states: Queue::default(),
            timed_states: Queue::default(),
            changes: Queue::default(),
            sends: Queue::default(),
            recvs: Queue::default(),
            frames: Queue::default(),
            corrections: Queue::default(),
            remarks: Queue::default(),
            gameplay: Gameplay::default(),
            least_rtt: None,
            addressees: BTreeSet::new(),
        }
    }

    /// Whether it has true poses or sends any.
    pub fn is_source(&self) -> bool {
        self.seen.state.is_some() || self.seen.send.first_at.is_some()
    }

    /// The ticks that it ran, or else those that it heard of.
    pub fn timeline(&self) -> &Timeline {
        match self.own_ticks.is_empty() {
            true => &self.heard_ticks,
            false => &self.own_ticks,
        }
    }

    pub fn states(&self) -> impl Iterator<Item = &State> {
        let ticked = self.ticked_states.iter().map(|(_, state)| state);
        ticked.chain(self.timed_states.iter())
    }

    /// The states that were logged in a stretch of time.
    pub fn states_in(&self, start: Micros, end: Micros) -> impl Iterator<Item = &State> {
        let (ticked, timed) = (&self.ticked_states, &self.timed_states);
        let ticked = ticked.range(ticked.partition_point(|(_, it)| it.at < start)..);
        let timed = timed.range(timed.partition_point(|it| it.at < start)..);
        let ticked = ticked.map(|(_, state)| state);
        let is_within = move |state: &&State| state.at <= end;
        (ticked.take_while(is_within)).chain(timed.take_while(is_within))
    }

    /// When the last state was logged that a message which left at `sent_at` can hold.
    ///
    /// Some games always log a `send` just before its states. In others a state that soon after is
    /// the next step's, whose own timer happened to fire then.
    fn carried_until(&self, sent_at: Micros) -> Micros {
        const ROUNDS_SEEN: usize = 8;
        let is_followed = |at| (self.states_in(at + Micros(1), at + SAME_MOMENT).next()).is_some();
        let round_before = |at: &Micros| {
            let count = self.sends.partition_point(|it| it.at < *at - SAME_MOMENT);
            Some(self.sends.get(count.checked_sub(1)?)?.at)
        };
        let earlier = std::iter::successors(round_before(&sent_at), round_before);
        let mut exceptions = earlier.take(ROUNDS_SEEN).filter(|at| !is_followed(*at));
        match is_followed(sent_at) && exceptions.nth(1).is_none() {
            true => sent_at + SAME_MOMENT,
            false => sent_at,
        }
    }

    /// The newest tick with a state, when a message left at `sent_at`.
    pub fn tick_sent_at(&self, sent_at: Micros) -> Option<GameTick> {
        let (states, until) = (&self.ticked_states, self.carried_until(sent_at));
        let count = states.partition_point(|(_, it)| it.at <= until);
        let (tick, state) = states.get(count.checked_sub(1)?)?;
        (sent_at - state.at <= FRESH_STATE).then_some(*tick)
    }

    /// The states with no tick that were fresh when a message left at `sent_at`, newest first.
    pub fn states_sent_at(&self, sent_at: Micros) -> impl Iterator<Item = &State> {
        let (states, until) = (&self.timed_states, self.carried_until(sent_at));
        let count = states.partition_point(|it| it.at <= until);
        let earlier = states.range(..count).rev();
        earlier.take_while(move |state| sent_at - state.at <= FRESH_STATE)
    }

    /// Fixes the instants of the ticks up to `time`, and estimates those of later ones.
    pub fn settle(&mut self, time: Micros) {
        let moves_by_clock = match self.ticked_states.is_empty() {
            true => Some(!self.timed_states.is_empty()),
            false => self.moves_by_clock(),
        };
        match self.own_ticks.is_empty() {
            true => self.heard_ticks.settle(time, Some(false)),
            false => self.own_ticks.settle(time, moves_by_clock),
        }
    }

    /// Whether a tick moves bodies by the time that has passed, and not by a fixed step: whichever
    /// gives them the steadier speed. Nothing, where the motion does not tell.
    fn moves_by_clock(&self) -> Option<bool> {
        const SAMPLED_TICKS: usize = 200;
        const SAMPLED_BODIES: usize = 3;
        const CLEARLY_STEADIER: f64 = 0.7;
        let states = &self.ticked_states;
        let (mut by_tick, mut by_clock) = (0.0, 0.0);
        for index in (2..states.len()).step_by(states.len() / SAMPLED_TICKS + 1) {
            let [(i, a), (j, b), (k, c)] = [2, 1, 0].map(|back| &states[index - back]);
            for middle in b.poses.iter().take(SAMPLED_BODIES) {
                let step = |to: &State| {
                    let other = pose_of(&to.poses, &middle.body)?;
                    Some(f64::from(other.position.distance(middle.position)))
                };
                let Some((first, second)) = step(a).zip(step(c)) else {
                    continue;
                };
                let unsteadiness = |first_span: i64, second_span: i64| {
                    let (x, y) = (first * second_span as f64, second * first_span as f64);
                    (x - y).abs() / (x.abs() + y.abs()).max(f64::MIN_POSITIVE)
                };
                by_tick += unsteadiness(j - i, k - j);
                by_clock += unsteadiness((b.at - a.at).0, (c.at - b.at).0);
            }
        }
        let is_clear =
            by_clock < CLEARLY_STEADIER * by_tick || by_tick < CLEARLY_STEADIER * by_clock;
        is_clear.then_some(by_clock < by_tick)
    }

    /// Forgets what was logged before `time`.
    pub fn forget(&mut self, time: Micros) {
        self.own_ticks.forget(time);
        self.heard_ticks.forget(time);
        self.held -= (self.ticked_states).forget_while(|it| it.1.at < time, |it| it.1.poses.len())
            + (self.timed_states).forget_while(|it| it.at < time, |it| it.poses.len())
            + self.changes.forget_while(|it| it.at < time, |_| 1)
            + self.sends.forget_while(|it| it.at < time, |_| 1)
            + self.recvs.forget_while(|it| it.at < time, |_| 1)
            + self.corrections.forget_while(|it| it.at < time, |_| 1)
            + self.gameplay.forget(time)
            + self.remarks.forget_while(|it| it.0 < time, |_| 1);
    }

    /// Nothing looks back at a frame, so frames can go sooner than the rest.
    pub fn forget_frames(&mut self, time: Micros) {
        self.held -= (self.frames).forget_while(|it| it.at < time, |it| it.poses.len() + 1);
    }

    /// Shrinks the bounds to what is still in memory.
    pub fn renew_bounds(&mut self) {
        let around = |poses: &mut dyn Iterator<Item = &LoggedPose>| {
            poses.fold(None, |bounds, pose| Some(widened(bounds, pose.position)))
        };
        let truth = around(&mut self.states().flat_map(|state| &state.poses));
        self.true_bounds = truth;
        self.shown_bounds = around(&mut self.frames.iter().flat_map(|frame| &frame.poses));
    }
}

pub(super) fn widened(bounds: Option<[Vec3; 2]>, position: Vec3) -> [Vec3; 2] {
    let [least, greatest] = bounds.unwrap_or([position; 2]);
    [least.min(position), greatest.max(position)]
}
