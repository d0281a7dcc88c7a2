//! What one client received, measured and showed.

use laglab_netcore::time::{Micros, Tick};
use serde::{Deserialize, Serialize};

use super::{
    BodyId, BodyKind, BodySample, ClientId, Correction, CorrectionOffsets, PacketId, Picture,
    Sprite,
};
use crate::evidence::choices::Mode;

/// One client's part of a frame. Each list holds what happened during the tick, and is often empty.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct ClientFrame {
    pub id: ClientId,
    /// Where it stands at the end of the tick.
    pub status: ClientStatus,
    pub mode: Mode,
    /// The body that it plays, if the scene gives it one.
    pub avatar: Option<BodyId>,
    /// The body that the figures follow.
    pub subject: Option<BodyId>,
    /// A hash of its newest simulated state; zero in modes that simulate nothing.
    pub world_hash: u32,
    /// Frames drawn: none while connecting or frozen, several if the display is faster than the tick.
    pub displays: Vec<DisplayFrame>,
    /// Round trips measured.
    pub rtt_samples: Vec<RttSample>,
    /// Snapshots, or parts of one, that were read.
    pub snapshots: Vec<SnapshotArrival>,
    /// Corrections whose first display frame is in this tick.
    pub corrections: Vec<Correction>,
    /// Corrections that changed only predictions which the player is not shown.
    pub unseen_corrections: Vec<Correction>,
    /// Stalls that began.
    pub stalls: Vec<Stall>,
    /// Inputs whose effect first became visible.
    pub input_delays: Vec<InputDelay>,
    /// Its inputs that left, in a game of snapshots.
    pub sent_inputs: Vec<super::SentInput>,
    /// Those that the server used.
    pub applied_inputs: Vec<super::AppliedInput>,
    /// The bytes that a game's log says were sent to it about each body, or about none.
    pub body_bytes: Vec<(Option<BodyId>, u32)>,
    /// What the game's log leaves out, if it is from one.
    pub unlogged: super::Unlogged,
    /// Under `reconcile` and `rollback`, its own inputs that are not yet confirmed.
    pub pending: Option<super::PendingInputs>,
    /// Under `rollback`, each time that it ran ticks again.
    pub rollbacks: Vec<super::RolledBack>,
    /// Under `rollback`, a hash of its state at each tick that it confirmed.
    pub confirmed_hashes: Vec<u32>,
    /// Packets have left for it that are in no frame yet, since a growing log has not told their fate.
    pub awaits_packets: bool,
    /// The user set another interpolation delay as the tick began, which moves the picture at once.
    pub delay_was_set: bool,
}

impl ClientFrame {
    pub(crate) fn new(id: ClientId, mode: Mode) -> Self {
        Self {
            id,
            status: ClientStatus::Connecting,
            mode,
            avatar: None,
            subject: None,
            world_hash: 0,
            displays: Vec::new(),
            rtt_samples: Vec::new(),
            snapshots: Vec::new(),
            corrections: Vec::new(),
            unseen_corrections: Vec::new(),
            stalls: Vec::new(),
            input_delays: Vec::new(),
            sent_inputs: Vec::new(),
            applied_inputs: Vec::new(),
            body_bytes: Vec::new(),
            unlogged: super::Unlogged::default(),
            pending: None,
            rollbacks: Vec::new(),
            confirmed_hashes: Vec::new(),
            awaits_packets: false,
            delay_was_set: false,
        }
    }

    /// An emulated client that predicts does so for all but bullets and, under `reconcile`, other players.
    pub(crate) fn would_predict(&self, sprite: &Sprite) -> bool {
        let is_rival = matches!(
            sprite.kind,
            BodyKind::Paddle | BodyKind::Player | BodyKind::Enemy
        ) && sprite.owner != Some(self.id);
        sprite.kind != BodyKind::Bullet && !(self.mode == Mode::Reconcile && is_rival)
    }
}

/// Where a client stands.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum ClientStatus {
    /// Shaking hands, or waiting for its first state.
    Connecting,
    /// In the game. Figures start one second after a client first is.
    Playing,
    /// Reading, simulating and drawing nothing; its last picture stays on screen.
    Frozen,
    /// Its connection has ended.
    Disconnected,
}

/// One picture on the client's screen.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct DisplayFrame {
    /// When it was drawn. Between ticks, the truth is the blend of the two server pictures.
    pub at: Micros,
    /// What the player saw.
    pub picture: Picture,
    /// The instant that the interpolation history was read at. It is kept in every mode.
    pub render_time: Micros,
    /// Whether the history reached that far.
    pub buffer: BufferState,
    /// The instant that predicted bodies were shown at, in the predicting modes.
    pub predicted_time: Option<Micros>,
    /// What is left of earlier errors, for the first few bodies that have any.
    pub offsets: Vec<CorrectionOffsets>,
    /// Offsets that outlast the correction time.
    pub(crate) lingering_offsets: Vec<CorrectionOffsets>,
    /// What a script's `smooth` gave, for the first few bodies that it left anything of.
    pub script_offsets: Vec<(BodyId, glam::Vec3)>,
    pub(crate) instant: InstantShown,
    /// The subject is held still, for want of newer state.
    pub subject_starved: bool,
    /// The render time as another game logged it, in its own ticks.
    pub render_tick: Option<f64>,
    /// The bodies that another game's log says are shown predicted.
    pub predicted_bodies: Vec<BodyId>,
}

impl DisplayFrame {
    /// The server time that the subject's pose stands for. It runs on while the subject is starved.
    pub fn instant_shown(&self) -> Option<Micros> {
        match self.instant {
            InstantShown::RenderTime => Some(self.render_time),
            InstantShown::PredictedTime => self.predicted_time,
            InstantShown::At(time) => Some(time),
            InstantShown::Unknown => None,
        }
    }
}

/// Which instant a display frame shows its subject at.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub(crate) enum InstantShown {
    #[default]
    RenderTime,
    PredictedTime,
    At(Micros),
    Unknown,
}

/// How the render time stands to the newest snapshot.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub enum BufferState {
    /// Between two snapshots.
    #[default]
    Interpolating,
    /// Past the newest, within the extrapolation limit.
    Extrapolating,
    /// Past the limit too, so bodies are held.
    Starved,
}

/// One round trip, measured by timestamp echo.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct RttSample {
    /// When the echo was read.
    pub at: Micros,
    /// The measurement, less the time that the server held the stamp.
    pub rtt: Micros,
    /// The client's running estimate.
    pub smoothed: Micros,
    /// What the link really added, both ways; unknown across real sockets.
    pub wire: Option<Micros>,
}

/// The state that reached the client for one snapshot at one instant.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct SnapshotArrival {
    /// When it was read.
    pub at: Micros,
    /// The server's tick.
    pub tick: Tick,
    /// That tick's instant, which is where its samples lie in the history.
    pub taken_at: Micros,
    /// The last packet that brought any of it.
    pub packet: PacketId,
    /// The client's clock less the server's stamp: the one-way delay plus any clock offset.
    pub one_way: Micros,
    /// The bodies whose state it told, in order of id.
    pub samples: Vec<BodySample>,
    /// The largest distance from a body to its prediction for that tick.
    pub prediction_error_m: Option<f32>,
}

/// The start of a run of frames with nothing new to show.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Stall {
    /// When the first of those frames was drawn.
    pub at: Micros,
    /// The newest tick that the client had.
    pub newest_tick: Tick,
    /// Packets that would have prevented it: each was lost, or arrives after `at`. Empty when none
    /// was overdue, because the delay is shorter than the gap between snapshots.
    pub missing: Vec<PacketId>,
}

/// From an input to its first visible effect on this client's screen.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct InputDelay {
    /// The frame that first showed it.
    pub at: Micros,
    /// Whose input it was.
    pub player: Perspective,
    pub total: Micros,
    /// Where it went; unknown when that needs another process's clock.
    pub parts: Option<DelayParts>,
}

/// Whose input a delay is about.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Perspective {
    /// The player at this client.
    Local,
    /// Another client's player, or one of the server's.
    Remote,
}

/// The stages of an input's journey. They sum to [`InputDelay::total`].
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct DelayParts {
    /// Waiting for the sender's next tick.
    pub tick_wait: Micros,
    /// On the link, up and down, with any wait for a lost packet's successor.
    pub wire: Micros,
    /// In the server's input buffer.
    pub input_buffer: Micros,
    /// Waiting for the next snapshot.
    pub send_wait: Micros,
    /// On the client, until a frame drew it: the interpolation delay, or just the wait for a frame.
    pub interpolation: Micros,
    /// Hidden by a correction that had only just begun.
    pub smoothing: Micros,
}

impl DelayParts {
    /// Each stage with its name, in order.
    pub fn stages(&self) -> [(&'static str, Micros); 6] {
        [
            ("tick wait", self.tick_wait),
            ("wire", self.wire),
            ("input buffer", self.input_buffer),
            ("send wait", self.send_wait),
            ("interpolation", self.interpolation),
            ("smoothing", self.smoothing),
        ]
    }
}
