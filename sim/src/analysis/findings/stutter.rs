//! One break in smooth motion, and the evidence for its cause.

use laglab_netcore::time::{Micros, Tick, TickRate};

use super::kind::FindingKind;
use super::kinds::Sign;
use crate::evidence::frame::{BodyId, ClientId, Direction, PacketId};

/// One break in smooth motion. It displays as its sentence.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Stutter {
    pub client: ClientId,
    /// When the player first saw it.
    pub at: Micros,
    /// How long it lasted; zero for a jump of the clock.
    pub length: Micros,
    pub cause: FindingKind,
    pub evidence: StutterEvidence,
    /// The body that showed it best, if the picture was judged.
    pub body: Option<BodyId>,
    /// For a stall that ended, the interpolation delay that would have hidden it.
    pub hiding_delay: Option<Micros>,
    /// For a stall, when the next snapshot came. The render time may stay past the newest for longer.
    pub fed_at: Option<Micros>,
    /// For a game with no ticks, the rate of the recording's, by which its updates are numbered.
    pub stand_in_rate: Option<TickRate>,
}

/// What the cause rests on.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum StutterEvidence {
    /// What became of the snapshot that a stall waited for.
    Snapshot(NeededSnapshot),
    /// Snapshots came as usual after this one, which was the last to tell of some body.
    Spacing { newest: Tick },
    /// The server sent nothing after this snapshot.
    Silence { newest: Tick },
    /// Nothing says when the snapshots after this one left.
    NoSends { newest: Tick },
    /// Snapshots have left since this one, and a growing log has yet to say what became of them.
    Awaited { newest: Tick },
    /// What a relay did to the packets that a stall waited for.
    Relay(RelayTrouble),
    /// A game of inputs waited, after this gap in some link's packets if there was one.
    Inputs(Option<LinkGap>),
    /// A long frame, beside the median one.
    LongFrame { usual: Micros },
    /// How far the render time moved, in a frame of this length.
    ClockJump {
        moved: Micros,
        frame: Micros,
        /// The packet whose unusual timing came just before.
        after: Option<PacketId>,
    },
    /// What the picture itself showed.
    Picture(Sign),
    /// The correction that the snapshot of `tick` made.
    Correction {
        body: BodyId,
        tick: Tick,
        error_m: f32,
    },
}

/// The journey of the snapshot that a stall waited for.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct NeededSnapshot {
    pub tick: Tick,
    pub packet: PacketId,
    /// When the server's pace would have sent it.
    pub due_at: Micros,
    pub sent_at: Micros,
    /// When the client had it, if ever.
    pub arrived_at: Option<Micros>,
    /// When the render time reached the newest snapshot.
    pub needed_at: Micros,
    /// The median journey of the snapshots before it.
    pub usual_delay: Micros,
    /// How many were lost in a row, from this one on.
    pub lost: usize,
    /// How late the first after those left, if the server hitched meanwhile.
    pub hidden_hitch: Option<Micros>,
}

/// What a relay did to one packet, and to those behind it.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct RelayTrouble {
    pub packet: PacketId,
    pub fault: RelayFault,
}

/// Each `by` is how much longer than usual the packet took.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum RelayFault {
    Dropped {
        packets: u32,
    },
    /// A TCP segment was lost, and sent again.
    Resent {
        by: Micros,
    },
    Slowed {
        by: Micros,
    },
    /// The user had just changed the link.
    Changed {
        by: Micros,
    },
}

impl RelayTrouble {
    pub(super) fn cause(self) -> FindingKind {
        match self.fault {
            RelayFault::Dropped { .. } | RelayFault::Resent { .. } => FindingKind::PacketLoss,
            RelayFault::Slowed { .. } | RelayFault::Changed { .. } => FindingKind::LatePacket,
        }
    }
}

/// A time in which no packet came over one link.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct LinkGap {
    pub client: ClientId,
    pub direction: Direction,
    /// The first that was awaited.
    pub packet: PacketId,
    pub length: Micros,
}

impl Stutter {
    pub(super) fn new(
        client: ClientId,
        at: Micros,
        length: Micros,
        cause: FindingKind,
        evidence: StutterEvidence,
    ) -> Self {
        Self {
            client,
            at,
            length,
            cause,
            evidence,
            body: None,
            hiding_delay: None,
            fed_at: None,
            stand_in_rate: None,
        }
    }

    /// Once for each second that it lasts, so that no long fault scores better than a short one.
    pub fn count(&self) -> u64 {
        self.length.0.unsigned_abs().div_ceil(1_000_000).max(1)
    }

    /// When motion was smooth again.
    pub fn end(&self) -> Micros {
        self.at + self.length
    }

    /// When the picture was furthest from the truth: as a correction began, just before news came, or
    /// else at its end.
    pub fn worst_at(&self) -> Micros {
        if let StutterEvidence::Correction { .. } = self.evidence {
            return self.at;
        }
        self.fed_at
            .map_or(self.end(), |at| at.clamp(self.at, self.end()))
    }

    /// Whether the client had nothing new to show.
    pub fn is_stall(&self) -> bool {
        use StutterEvidence::{ClockJump, Correction, LongFrame, Picture};
        !matches!(
            self.evidence,
            LongFrame { .. } | ClockJump { .. } | Correction { .. } | Picture(_)
        )
    }

    /// The snapshot that was waited for, or that brought a correction.
    pub fn snapshot(&self) -> Option<Tick> {
        match self.evidence {
            StutterEvidence::Snapshot(NeededSnapshot { tick, .. })
            | StutterEvidence::Correction { tick, .. } => Some(tick),
            _ => None,
        }
    }

    /// The packet to look at.
    pub fn packet(&self) -> Option<PacketId> {
        match self.evidence {
            StutterEvidence::Snapshot(needed) => Some(needed.packet),
            StutterEvidence::Inputs(gap) => Some(gap?.packet),
            StutterEvidence::Relay(trouble) => Some(trouble.packet),
            StutterEvidence::ClockJump { after, .. } => after,
            _ => None,
        }
    }
}
