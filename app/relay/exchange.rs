//! The relay's state: its flows, and the packets in flight on their links.

use std::collections::BTreeMap;
use std::io;
use std::net::{SocketAddr, UdpSocket};
use std::sync::Arc;

use laglab_netcore::link::{DelayLine, Direction, Fate, Link, LossCause};
use laglab_netcore::time::Micros;
use laglab_sim::evidence::frame::{FlowEnds, FlowId, Protocol, RelayEnds};
use laglab_sim::ingest::capture::SeenPacket;

use super::RelayConfig;
use super::counts::Summary;
use super::recorder::{Keep, PacketQueue};
use crate::udp::waking;

const MAX_HELD_PACKETS: usize = 200_000;
const MAX_HELD_BYTES: usize = 128 << 20;

/// Where packets of one flow and direction go.
#[derive(Clone)]
pub(super) struct Route {
    socket: Arc<UdpSocket>,
    /// `None` if the socket is connected.
    to: Option<SocketAddr>,
}

impl Route {
    pub fn new(socket: Arc<UdpSocket>, to: Option<SocketAddr>) -> Self {
        Self { socket, to }
    }

    fn send(&self, bytes: &[u8]) -> io::Result<usize> {
        waking::send(&self.socket, bytes, self.to)
    }
}

/// One sender's conversation with the target. Each pair is indexed by direction.
struct Flow {
    /// Its number in the recording, if there is one left for it.
    id: Option<FlowId>,
    ends: FlowEnds,
    links: [Link; 2],
    routes: [Route; 2],
    /// When its last packet came or, if that is later, will leave.
    busy_until: Micros,
}

struct Held {
    bytes: Box<[u8]>,
    route: Route,
    direction: Direction,
    received: Micros,
}

/// The number in the recording of the flow that came after `earlier` others, if there is one left.
pub(super) fn flow_id(earlier: u32) -> Option<FlowId> {
    u8::try_from(earlier).ok()?.checked_add(1).map(FlowId)
}

pub(super) struct Exchange {
    pub config: RelayConfig,
    /// Without the time, and without the UDP that is open or in flight.
    pub counts: Summary,
    pub unrecorded: PacketQueue,
    /// The end of a lag spike.
    pub held_until: Micros,
    flows: BTreeMap<SocketAddr, Flow>,
    held: DelayLine<Held>,
    held_bytes: usize,
    /// The summary as it was at the close.
    closed: Option<Summary>,
}

impl Exchange {
    pub fn new(config: RelayConfig) -> Self {
        Self {
            config,
            counts: Summary::default(),
            unrecorded: PacketQueue::default(),
            held_until: Micros::ZERO,
            flows: BTreeMap::new(),
            held: DelayLine::new(MAX_HELD_PACKETS),
            held_bytes: 0,
            closed: None,
        }
    }

    pub fn is_closed(&self) -> bool {
        self.closed.is_some()
    }

    pub fn close(&mut self, now: Micros) {
        self.closed = Some(self.summary(now));
        self.flows.clear();
        self.held.clear();
    }

    /// Whether `sender` has a flow, after opening one for it if there is room.
    pub fn admit(
        &mut self,
        sender: SocketAddr,
        now: Micros,
        open: impl FnOnce() -> io::Result<[Route; 2]>,
    ) -> bool {
        if self.flows.contains_key(&sender) {
            return true;
        }
        let has_room = self.flows.len() < self.config.max_flows;
        let with_addresses = || {
            let routes = open()?;
            let relay = RelayEnds {
                facing_server: routes[Direction::Up.index()].socket.local_addr()?,
                facing_client: routes[Direction::Down.index()].socket.local_addr()?,
            };
            io::Result::Ok((routes, relay))
        };
        let Some(Ok((routes, relay))) = has_room.then(with_addresses) else {
            self.counts.turned_away += 1;
            return false;
        };
        // Flows are numbered as they come, so that a rerun with other ports meets the same outages.
        let number = self.counts.flows as u32;
        self.counts.flows += 1;
        let links = Direction::BOTH.map(|direction| Link::new(self.config.seed, number, direction));
        self.flows.insert(
            sender,
            Flow {
                id: flow_id(number),
                ends: FlowEnds {
                    client: sender,
                    server: self.config.target,
                    relay: Some(relay),
                    protocol: Protocol::Udp,
                },
                links,
                routes,
                busy_until: now,
            },
        );
        true
    }

    /// Counts a TCP connection in if there is room, and says how many came before it.
    pub fn open_connection(&mut self) -> Option<u32> {
        if self.counts.open_flows >= self.config.max_flows {
            self.counts.turned_away += 1;
            return None;
        }
        self.counts.open_flows += 1;
        self.counts.flows += 1;
        Some((self.counts.flows - 1) as u32)
    }

    /// Closes a flow that has been idle too long, and says whether it is still open.
    /// Only a flow's own thread calls this, so a flow never outlives its reader.
    pub fn keep_flow(&mut self, sender: SocketAddr, now: Micros) -> bool {
        let is_busy = |flow: &Flow| now - flow.busy_until < self.config.idle_timeout;
        let keep = self.flows.get(&sender).is_some_and(is_busy);
        if !keep {
            self.flows.remove(&sender);
        }
        keep
    }

    /// Decides the fate of a packet from `sender`, or of one for it.
    pub fn accept(&mut self, now: Micros, sender: SocketAddr, direction: Direction, bytes: &[u8]) {
        let Some(flow) = self.flows.get_mut(&sender) else {
            return;
        };
        let way = direction.index();
        let mut fate = flow.links[way].send(now, &self.config.links[way], bytes.len());
        if let Fate::Delivered { at, duplicate_at } = &mut fate {
            let held = (self.held_until - now).max(Micros::ZERO);
            *at += held;
            *duplicate_at = duplicate_at.map(|at| at + held);
        }
        let copies = fate.arrivals().count();
        let is_full = self.held.len() + copies > MAX_HELD_PACKETS
            || self.held_bytes + copies * bytes.len() > MAX_HELD_BYTES;
        if is_full {
            fate = Fate::Lost(LossCause::QueueFull);
        }
        let counts = self.counts.going(direction);
        counts.note_received(bytes.len());
        match fate {
            Fate::Lost(cause) => counts.note_lost(cause),
            Fate::Delivered { .. } => counts.duplicated += u64::from(copies > 1),
        }
        self.unrecorded.push(flow.id.map(|id| SeenPacket {
            flow: id,
            ends: flow.ends,
            direction,
            at: now,
            fate: Some(fate),
            is_resend: false,
            size: bytes.len(),
            payload: match self.config.keep {
                Keep::Packets => bytes.to_vec(),
                Keep::Figures => Vec::new(),
            },
        }));
        flow.busy_until = fate.arrivals().fold(flow.busy_until.max(now), Micros::max);
        for due in fate.arrivals() {
            let held = Held {
                bytes: bytes.into(),
                route: flow.routes[way].clone(),
                direction,
                received: now,
            };
            if self.held.push(due, held).is_ok() {
                self.held_bytes += bytes.len();
            }
        }
    }

    pub fn next_due(&self) -> Option<Micros> {
        self.held.next_due()
    }

    /// Sends what is due. The clock is read for each packet, since the delay reported is the real one.
    pub fn send_due(&mut self, clock: impl Fn() -> Micros) {
        while let Some((_, held)) = self.held.pop_due(clock()) {
            self.held_bytes -= held.bytes.len();
            let now = clock();
            let sent = held.route.send(&held.bytes);
            if let Err(error) = &sent {
                self.counts.note_error(error);
            }
            self.counts
                .going(held.direction)
                .note_sent(sent.is_ok().then_some(now - held.received));
        }
    }

    pub fn summary(&self, now: Micros) -> Summary {
        self.closed.clone().unwrap_or_else(|| Summary {
            seconds: now.as_secs_f64(),
            open_flows: self.counts.open_flows + self.flows.len(),
            in_flight: self.counts.in_flight + self.held.len(),
            ..self.counts.clone()
        })
    }
}
