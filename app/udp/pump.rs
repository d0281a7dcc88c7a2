//! Ties a session to a socket and to the real clock.

use std::net::{SocketAddr, UdpSocket};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::mpsc::{self, Receiver, SyncSender};
use std::thread::{self, JoinHandle};
use std::time::{Duration, Instant};

use anyhow::{Context, Result};
use laglab_netcore::MAX_PACKET_BYTES;
use laglab_netcore::link::DelayLine;
use laglab_netcore::time::Micros;
use laglab_sim::{Datagram, Session};

use super::waking;
use crate::platform::Wait;

/// Datagrams read and not yet given to the session. More are dropped.
const MOST_WAITING_IN: usize = 4096;
/// Datagrams that the emulated link is holding back. More are dropped.
const MOST_WAITING_OUT: usize = 1 << 16;
/// A session further behind real time than this gives up catching up, and carries on from there.
const MOST_CATCH_UP: Duration = Duration::from_millis(500);

struct Arrival {
    at: Instant,
    from: SocketAddr,
    bytes: Vec<u8>,
}

/// Moves a session's datagrams, and keeps its ticks in step with real time. A thread reads each
/// socket, so that arrival times are exact however long a tick takes.
pub(crate) struct Pump {
    /// One, or IPv4's loopback and then IPv6's.
    sockets: Vec<Arc<UdpSocket>>,
    address: SocketAddr,
    is_connected: bool,
    /// The real time of the session's time zero, from the first wait.
    epoch: Option<Instant>,
    arrivals: Receiver<Arrival>,
    /// The oldest arrival, if it has been taken from the queue but not yet given to the session.
    held: Option<Arrival>,
    outgoing: DelayLine<Datagram>,
    stop: Arc<AtomicBool>,
    readers: Vec<JoinHandle<()>>,
}

impl Pump {
    pub(super) fn new(sockets: Vec<UdpSocket>) -> Result<Self> {
        let sockets: Vec<_> = sockets.into_iter().map(Arc::new).collect();
        let stop = Arc::new(AtomicBool::new(false));
        // Not crossbeam's, which yields before it sleeps: on a busy machine that costs whole ticks.
        let (sender, arrivals) = mpsc::sync_channel(MOST_WAITING_IN);
        let start_reading = |socket| {
            let (socket, sender, stop) = (Arc::clone(socket), sender.clone(), Arc::clone(&stop));
            let reader = thread::Builder::new().name("socket reader".into());
            let reader = reader.spawn(move || read(&socket, &sender, &stop));
            reader.context("cannot start reading the socket")
        };
        Ok(Self {
            readers: sockets.iter().map(start_reading).collect::<Result<_>>()?,
            address: sockets[0].local_addr()?,
            is_connected: sockets[0].peer_addr().is_ok(),
            sockets,
            epoch: None,
            arrivals,
            held: None,
            outgoing: DelayLine::new(MOST_WAITING_OUT),
            stop,
        })
    }

    /// This end's address, with the real port if port 0 was asked for.
    pub(crate) fn address(&self) -> SocketAddr {
        self.address
    }

    /// Sends and receives until the session's next tick is due. Step the session after each call.
    pub(crate) fn wait_for_tick(&mut self, session: &mut Session) {
        let tick_time = session.settings().tick_rate().time_of(session.next_tick());
        let epoch = self.epoch_for(tick_time);
        let since_epoch =
            |at: Instant| Micros(at.saturating_duration_since(epoch).as_micros() as i64);
        loop {
            let now = since_epoch(Instant::now());
            while let Some(arrival) = self.held.take().or_else(|| self.arrivals.try_recv().ok()) {
                let at = since_epoch(arrival.at);
                if at > now.min(tick_time) {
                    self.held = Some(arrival);
                    break;
                }
                session.receive(at, arrival.from, &arrival.bytes);
            }
            let next_event = session.run_until(now);
            self.send_due(session, now);
            if now >= tick_time {
                return;
            }
            if self.held.is_none() {
                let wake = self
                    .outgoing
                    .next_due()
                    .map_or(next_event, |due| due.min(next_event));
                let wait = (epoch + duration(wake)).saturating_duration_since(Instant::now());
                match Wait::for_at_most(wait) {
                    Wait::Block(wait) => self.held = self.arrivals.recv_timeout(wait).ok(),
                    Wait::Sleep(nap) => thread::sleep(nap),
                }
            }
        }
    }

    /// Says goodbye to every peer, without waiting out the emulated link.
    pub(crate) fn close(mut self, session: &mut Session) {
        session.close();
        self.send_due(session, Micros(i64::MAX));
    }

    fn epoch_for(&mut self, tick_time: Micros) -> Instant {
        let now = Instant::now();
        let on_time = now.checked_sub(duration(tick_time)).unwrap_or(now);
        let epoch = self.epoch.filter(|&epoch| on_time <= epoch + MOST_CATCH_UP);
        *self.epoch.insert(epoch.unwrap_or(on_time))
    }

    /// A datagram that the system refuses is a lost one: the protocol resends, or times out.
    fn send_due(&mut self, session: &mut Session, now: Micros) {
        while let Some(datagram) = session.poll_datagram() {
            let _ = self.outgoing.push(datagram.due, datagram);
        }
        while let Some((_, Datagram { to, bytes, .. })) = self.outgoing.pop_due(now) {
            let ipv6 = self.sockets.get(1).filter(|_| to.is_ipv6());
            let socket = ipv6.unwrap_or(&self.sockets[0]);
            // Some systems refuse an address on a connected socket, even its own peer's.
            let _ = waking::send(socket, &bytes, (!self.is_connected).then_some(to));
        }
    }
}

impl Drop for Pump {
    /// Waits for the readers, so that the port is free to be opened again.
    fn drop(&mut self) {
        self.stop.store(true, Ordering::Relaxed);
        for reader in self.readers.drain(..) {
            let _ = reader.join();
        }
    }
}

fn duration(time: Micros) -> Duration {
    Duration::from_micros(time.0.max(0) as u64)
}

fn read(socket: &UdpSocket, arrivals: &SyncSender<Arrival>, stop: &AtomicBool) {
    // One byte over, so that a datagram that is too long is not cut down to one that fits.
    let mut buffer = [0; MAX_PACKET_BYTES + 1];
    while !stop.load(Ordering::Relaxed) {
        // An error is a timeout, or news that some peer has gone. Neither concerns the others.
        if let Ok((len, from)) = waking::receive(socket, &mut buffer) {
            let _ = arrivals.try_send(Arrival {
                at: Instant::now(),
                from,
                bytes: buffer[..len].to_vec(),
            });
        }
    }
}
