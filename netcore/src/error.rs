//! What can go wrong: a packet is dropped, a call is refused, or a connection ends.

use serde::{Deserialize, Serialize};
use strum::{EnumCount, EnumIter, IntoEnumIterator};

use crate::bits::ReadError;
use crate::id::{ActorId, ConnectionId};
use crate::limits::{MAX_ACTORS, MAX_FIELDS, MAX_MESSAGE_BYTES, MAX_TABLES};

/// Why a datagram was dropped. Nothing in a dropped datagram is applied or acknowledged.
#[derive(
    Clone,
    Copy,
    Debug,
    PartialEq,
    Eq,
    Hash,
    thiserror::Error,
    Serialize,
    Deserialize,
    EnumCount,
    EnumIter,
)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Reject {
    /// It ends in the middle of something.
    #[error("truncated")]
    Truncated,
    /// No peer of this version writes such bits.
    #[error("malformed")]
    Malformed,
    /// It is longer than [`MAX_PACKET_BYTES`](crate::MAX_PACKET_BYTES).
    #[error("oversized")]
    Oversized,
    /// Its sender has no connection.
    #[error("not connected")]
    Stranger,
    /// It has a connection's address, but not its token or nonce.
    #[error("wrong token")]
    BadToken,
    /// Its cookie is forged, expired, spent, or another address's.
    #[error("wrong cookie")]
    BadCookie,
    /// It has been received before.
    #[error("duplicate")]
    Duplicate,
    /// It is older than the ack window.
    #[error("too old")]
    Stale,
    /// It holds differences from a state that the receiver does not have.
    #[error("missing baseline")]
    MissingBaseline,
    /// A rate or a queue is at its cap.
    #[error("over a limit")]
    Flood,
}

impl From<ReadError> for Reject {
    fn from(error: ReadError) -> Self {
        match error {
            ReadError::Truncated => Self::Truncated,
            ReadError::Malformed => Self::Malformed,
        }
    }
}

/// Dropped datagrams, counted by cause.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(from = "Vec<(Reject, u64)>", into = "Vec<(Reject, u64)>")]
pub struct RejectCounts([u64; Reject::COUNT]);

impl RejectCounts {
    /// How many were dropped for `cause`.
    pub fn count(&self, cause: Reject) -> u64 {
        self.0[cause as usize]
    }

    /// How many were dropped.
    pub fn total(&self) -> u64 {
        self.0
            .iter()
            .fold(0, |sum, &count| sum.saturating_add(count))
    }

    /// The causes that have occurred, with their counts.
    pub fn iter(&self) -> impl Iterator<Item = (Reject, u64)> {
        Reject::iter().zip(self.0).filter(|&(_, count)| count > 0)
    }

    pub(crate) fn note(&mut self, outcome: Result<(), Reject>) -> Result<(), Reject> {
        outcome.inspect_err(|&cause| self.0[cause as usize] += 1)
    }
}

impl From<Vec<(Reject, u64)>> for RejectCounts {
    fn from(pairs: Vec<(Reject, u64)>) -> Self {
        let mut counts = Self::default();
        for (cause, count) in pairs {
            counts.0[cause as usize] = count;
        }
        counts
    }
}

impl From<RejectCounts> for Vec<(Reject, u64)> {
    fn from(counts: RejectCounts) -> Self {
        counts.iter().collect()
    }
}

/// Why a connection ended, or never began.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum DisconnectReason {
    /// The handshake timed out.
    #[error("no answer from the server")]
    NoAnswer,
    /// The server has all the clients it allows.
    #[error("the server is full")]
    ServerFull,
    /// The two sides speak different versions of the protocol.
    #[error("the server speaks wire version {theirs}, and this client version {ours}")]
    Version {
        /// The client's version.
        ours: u16,
        /// The server's version.
        theirs: u16,
    },
    /// A table differs between the two sides, or only one has it.
    #[error("the server and the client disagree about the class `{class}`")]
    Schema {
        /// The first such table's name.
        class: String,
    },
    /// Nothing arrived for the whole timeout.
    #[error("timed out: the other side stopped answering")]
    TimedOut,
    /// The client chose to go.
    #[error("the client said goodbye")]
    Left,
    /// The server ended this one connection.
    #[error("removed by the server")]
    Kicked,
    /// The server stopped.
    #[error("the server shut down")]
    Shutdown,
    /// The same address logged in again.
    #[error("replaced by a new connection from the same address")]
    Replaced,
    /// Reliable data piled up past its cap.
    #[error("too much reliable data was waiting to be delivered")]
    Overflow,
}

/// Why something could not be sent.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum SendError {
    /// The value's table was not given to [`Schema::new`](crate::Schema::new).
    #[error("the class `{0}` is not in the schema")]
    UnknownClass(String),
    /// The actor was spawned as another class.
    #[error("actor {0} is of another class")]
    WrongClass(ActorId),
    /// The actor has been despawned, or was never here.
    #[error("there is no actor {0}")]
    UnknownActor(ActorId),
    /// The connection has ended.
    #[error("there is no connection {0}")]
    UnknownConnection(ConnectionId),
    /// The client is still connecting, or has disconnected.
    #[error("not connected")]
    NotConnected,
    /// Every actor channel is in use.
    #[error("a server holds at most {MAX_ACTORS} actors")]
    TooManyActors,
    /// The message is longer than [`MAX_MESSAGE_BYTES`](crate::MAX_MESSAGE_BYTES).
    #[error("a message holds at most {MAX_MESSAGE_BYTES} bytes")]
    TooLong,
    /// Too much is waiting for acknowledgement. Try again later.
    #[error("the reliable queue is full")]
    QueueFull,
}

/// Why a set of tables cannot be used.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum SchemaError {
    /// There are too many tables.
    #[error("a schema holds at most {MAX_TABLES} tables")]
    TooManyTables,
    /// A table has too many fields.
    #[error("the class `{0}` has more than {MAX_FIELDS} fields")]
    TooManyFields(String),
    /// Two tables share a name.
    #[error("two tables are named `{0}`")]
    DuplicateClass(String),
    /// A field's width, range or rate field makes no sense.
    #[error("the field `{class}.{field}` has an impossible width, range or rate field")]
    BadField {
        /// The table's name.
        class: String,
        /// The field's name.
        field: String,
    },
    /// The schema describes packets of a later release.
    #[error("wire version {0} is unknown to this release")]
    UnknownVersion(u16),
}
