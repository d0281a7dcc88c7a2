//! The caps on everything that a peer or a caller can make grow.

/// The longest datagram sent or accepted. It fits the smallest path that IPv6 allows.
pub const MAX_PACKET_BYTES: usize = 1200;
/// The most actors that a server holds at once.
pub const MAX_ACTORS: usize = 8192;
/// The longest message.
pub const MAX_MESSAGE_BYTES: usize = 256 * 1024;

pub(crate) const MAX_TABLES: usize = 128;
pub(crate) const MAX_FIELDS: usize = 64;
pub(crate) const MAX_NAME_BYTES: usize = 32;
pub(crate) const MAX_TICK_HZ: u32 = 10_000;
pub(crate) const MAX_VOICE_BYTES: usize = 512;

/// With the ack window and [`RELIABLE_WINDOW`], this keeps a late copy of a reliable bunch from
/// passing for a new one: 256 * 128 + 2 * 16,384 is all that 16 bits can tell apart.
pub(crate) const MAX_BUNCHES_PER_PACKET: usize = 128;
/// Unacknowledged reliable bunches on one channel.
pub(crate) const RELIABLE_WINDOW: usize = 16_384;
/// Memory for one connection's unacknowledged reliable bunches, and again for its held ones.
pub(crate) const MAX_RELIABLE_BYTES: usize = 4 << 20;
pub(crate) const MAX_UNRELIABLE_QUEUED: usize = 4096;
pub(crate) const MAX_VOICE_QUEUED: usize = 128;
pub(crate) const MAX_PACKETS_IN_FLIGHT: usize = 16_384;
pub(crate) const MAX_STREAM_FRAMES: usize = 2048;
pub(crate) const MAX_EVENTS_QUEUED: usize = 65_536;
pub(crate) const MAX_REPLIES_QUEUED: usize = 256;
/// From one client.
pub(crate) const MAX_PACKETS_PER_SECOND: u32 = 5000;
