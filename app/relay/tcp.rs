//! Carries TCP connections through the link emulator. [`TcpLink`] is the model.
//!
//! Each direction of a connection has a thread that reads while its link has room, and one that
//! writes what is due. So a slow reader holds up its own sender, and no other connection.

use std::io::{self, Read, Write};
use std::net::{Shutdown, SocketAddr, TcpListener, TcpStream};
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering};
use std::sync::{Arc, Condvar, Mutex};
use std::thread;
use std::time::Duration;

use laglab_netcore::link::{Direction, Fate};
use laglab_sim::evidence::frame::{FlowEnds, Protocol, RelayEnds};
use laglab_sim::ingest::capture::{SeenPacket, Segment, StreamItem, TcpLink};
use socket2::SockRef;

use super::exchange::flow_id;
use super::{Shared, lock, wait};
use crate::udp::waking::{WAKE_INTERVAL, Waking, is_timeout};

/// Not every system lets a blocked `accept` time out.
const ACCEPT_INTERVAL: Duration = Duration::from_millis(10);
const CONNECT_TIMEOUT: Duration = Duration::from_secs(10);
const READ_BYTES: usize = 32 << 10;

/// Takes connections until the relay is closed. `listener` must not block.
pub(super) fn accept(shared: &Arc<Shared>, listener: &TcpListener) {
    while !shared.lock().is_closed() {
        let Ok((client, address)) = listener.accept() else {
            thread::sleep(ACCEPT_INTERVAL);
            continue;
        };
        let Some(number) = shared.lock().open_connection() else {
            reset_on_close(&client);
            continue;
        };
        let started = shared.spawn("relay connection", move |shared| {
            match Connection::open(shared, number, &client, address) {
                Ok(connection) => connection.run(),
                Err(error) => {
                    shared.lock().counts.note_error(&error);
                    reset_on_close(&client);
                }
            }
            shared.lock().counts.open_flows -= 1;
        });
        if started.is_err() {
            shared.lock().counts.open_flows -= 1;
        }
    }
}

fn reset_on_close(socket: &TcpStream) {
    // If this fails, the peer sees an ordinary end.
    let _ = SockRef::from(socket).set_linger(Some(Duration::ZERO));
}

struct Connection<'a> {
    shared: &'a Shared,
    number: u32,
    ends: FlowEnds,
    client: &'a TcpStream,
    server: TcpStream,
    /// By direction.
    pipes: [Pipe; 2],
    is_reset: AtomicBool,
    /// Segments that have been read, and not yet written.
    in_flight: AtomicUsize,
}

struct Pipe {
    link: Mutex<TcpLink>,
    /// There is more in the link, or more room.
    changed: Condvar,
    /// Its receiver has gone.
    is_broken: AtomicBool,
}

impl<'a> Connection<'a> {
    fn open(
        shared: &'a Shared,
        number: u32,
        client: &'a TcpStream,
        address: SocketAddr,
    ) -> io::Result<Self> {
        let server = TcpStream::connect_timeout(&shared.target, CONNECT_TIMEOUT)?;
        for socket in [client, &server] {
            socket.set_nonblocking(true)?;
            socket.set_nodelay(true)?;
        }
        let seed = shared.lock().config.seed;
        Ok(Self {
            shared,
            number,
            ends: FlowEnds {
                client: address,
                server: shared.target,
                relay: Some(RelayEnds {
                    facing_client: client.local_addr()?,
                    facing_server: server.local_addr()?,
                }),
                protocol: Protocol::Tcp,
            },
            client,
            server,
            pipes: Direction::BOTH.map(|direction| Pipe {
                link: Mutex::new(TcpLink::new(seed, number, direction)),
                changed: Condvar::new(),
                is_broken: AtomicBool::new(false),
            }),
            is_reset: AtomicBool::new(false),
            in_flight: AtomicUsize::new(0),
        })
    }

    /// Returns when both directions have ended.
    fn run(&self) {
        thread::scope(|scope| {
            for direction in Direction::BOTH {
                for work in [Self::read as fn(&Self, Direction), Self::write] {
                    let thread = thread::Builder::new().name("relay stream".into());
                    if thread
                        .spawn_scoped(scope, move || work(self, direction))
                        .is_err()
                    {
                        self.reset();
                    }
                }
            }
        });
        self.shared.lock().counts.in_flight -= self.in_flight.load(Ordering::Relaxed);
        if self.is_reset.load(Ordering::Relaxed) {
            reset_on_close(self.client);
            reset_on_close(&self.server);
        }
    }

    fn reset(&self) {
        self.is_reset.store(true, Ordering::Relaxed);
    }

    /// The sender's socket and the receiver's.
    fn sockets(&self, direction: Direction) -> (&TcpStream, &TcpStream) {
        match direction {
            Direction::Up => (self.client, &self.server),
            Direction::Down => (&self.server, self.client),
        }
    }

    fn is_open(&self, pipe: &Pipe) -> bool {
        if self.shared.lock().is_closed() {
            self.reset();
        }
        !self.is_reset.load(Ordering::Relaxed) && !pipe.is_broken.load(Ordering::Relaxed)
    }

    fn read(&self, direction: Direction) {
        let (pipe, (sender, _)) = (&self.pipes[direction.index()], self.sockets(direction));
        let mut buffer = vec![0; READ_BYTES];
        while self.is_open(pipe) {
            let link = lock(&pipe.link);
            let room = link.room().min(READ_BYTES);
            if room == 0 {
                drop(wait(&pipe.link, &pipe.changed, link, WAKE_INTERVAL));
                continue;
            }
            drop(link);
            let item = match Waking(sender).read(&mut buffer[..room]) {
                Ok(0) => StreamItem::End,
                Ok(len) => StreamItem::Bytes(buffer[..len].into()),
                Err(error) if is_timeout(&error) => continue,
                Err(_) => StreamItem::Reset,
            };
            let is_last = item.size() == 0;
            let mut link = lock(&pipe.link);
            let sizes = link.push(self.shared.now(), item);
            let mut exchange = self.shared.lock();
            for size in sizes.into_iter().filter(|_| !is_last) {
                exchange.counts.going(direction).note_received(size);
                exchange.counts.in_flight += 1;
                self.in_flight.fetch_add(1, Ordering::Relaxed);
            }
            drop(exchange);
            self.send_due(&mut link, direction);
            drop(link);
            pipe.changed.notify_all();
            if is_last {
                return;
            }
        }
    }

    fn send_due(&self, link: &mut TcpLink, direction: Direction) {
        let exchange = self.shared.lock();
        let links = exchange.config.links.clone();
        link.pause_until(exchange.held_until);
        drop(exchange);
        for cause in link.send_due(self.shared.now(), &links) {
            self.shared.lock().counts.going(direction).note_lost(cause);
        }
    }

    fn write(&self, direction: Direction) {
        let (pipe, (_, receiver)) = (&self.pipes[direction.index()], self.sockets(direction));
        while let Some(segment) = self.next_segment(pipe, direction) {
            match &segment.item {
                StreamItem::Bytes(bytes) => {
                    let began = self.shared.now();
                    self.record(&segment, direction);
                    let is_sent = self.write_all(pipe, receiver, bytes);
                    let delay = is_sent.then_some(began - segment.entered_at);
                    self.in_flight.fetch_sub(1, Ordering::Relaxed);
                    let mut exchange = self.shared.lock();
                    exchange.counts.in_flight -= 1;
                    exchange.counts.going(direction).note_sent(delay);
                    pipe.is_broken.fetch_or(!is_sent, Ordering::Relaxed);
                }
                // A receiver that has gone needs no telling.
                StreamItem::End => return drop(receiver.shutdown(Shutdown::Write)),
                StreamItem::Reset => return self.reset(),
            }
        }
    }

    /// Waits for it. There is none once the pipe has closed.
    fn next_segment(&self, pipe: &Pipe, direction: Direction) -> Option<Segment> {
        let mut link = lock(&pipe.link);
        while self.is_open(pipe) {
            self.send_due(&mut link, direction);
            let was_full = link.room() == 0;
            if let Some(segment) = link.pop_due(self.shared.now()) {
                if was_full {
                    pipe.changed.notify_all();
                }
                return Some(segment);
            }
            let left = self.shared.until(link.next_due()).min(WAKE_INTERVAL);
            link = wait(&pipe.link, &pipe.changed, link, left);
        }
        None
    }

    /// Says whether all of it was taken.
    fn write_all(&self, pipe: &Pipe, receiver: &TcpStream, mut bytes: &[u8]) -> bool {
        while !bytes.is_empty() {
            match Waking(receiver).write(bytes) {
                Ok(len @ 1..) => bytes = &bytes[len..],
                Err(error) if is_timeout(&error) && self.is_open(pipe) => {}
                _ => return false,
            }
        }
        true
    }

    fn record(&self, segment: &Segment, direction: Direction) {
        let seen = flow_id(self.number).map(|flow| SeenPacket {
            flow,
            ends: self.ends,
            direction,
            at: segment.entered_at,
            fate: Some(Fate::Delivered {
                at: segment.due,
                duplicate_at: None,
            }),
            is_resend: segment.is_resent,
            size: segment.item.size(),
            payload: Vec::new(),
        });
        self.shared.lock().unrecorded.push(seen);
    }
}
