//! Waits on a socket for a short while at a time, so that its thread can notice that it should stop.
//!
//! A socket's own timeouts will not do. Microsoft says that once one has passed, the socket's state
//! is indeterminate, and that a call may have taken or sent some of its data.

use std::io::{self, ErrorKind, Read, Write};
use std::net::{SocketAddr, TcpStream, UdpSocket};
use std::time::Duration;

/// How long a thread that waits on a socket may take to notice that it should stop.
pub(crate) const WAKE_INTERVAL: Duration = Duration::from_millis(100);

enum ReadyTo {
    Read,
    Write,
}

/// Gives `WouldBlock` if the socket is not ready in time.
#[cfg(not(target_arch = "wasm32"))]
fn wait(socket: &impl rustix::fd::AsFd, ready_to: ReadyTo) -> io::Result<()> {
    use rustix::event::{PollFd, PollFlags, poll};

    let flags = match ready_to {
        ReadyTo::Read => PollFlags::IN,
        ReadyTo::Write => PollFlags::OUT,
    };
    let timeout = WAKE_INTERVAL.try_into().ok();
    match poll(&mut [PollFd::new(socket, flags)], timeout.as_ref())? {
        0 => Err(ErrorKind::WouldBlock.into()),
        _ => Ok(()),
    }
}

#[cfg(target_arch = "wasm32")]
fn wait<S>(_: &S, _: ReadyTo) -> io::Result<()> {
    Err(ErrorKind::Unsupported.into())
}

/// Whether a call only gave up waiting, and may be made again.
pub(crate) fn is_timeout(error: &io::Error) -> bool {
    [ErrorKind::WouldBlock, ErrorKind::Interrupted].contains(&error.kind())
}

/// Sends to `to`, or else to the socket's own peer. It waits a while if the socket has no room.
pub(crate) fn send(socket: &UdpSocket, bytes: &[u8], to: Option<SocketAddr>) -> io::Result<usize> {
    let send = || to.map_or_else(|| socket.send(bytes), |to| socket.send_to(bytes, to));
    match send() {
        Err(error) if is_timeout(&error) => wait(socket, ReadyTo::Write).and_then(|()| send()),
        sent => sent,
    }
}

/// The next datagram, or `WouldBlock`. The socket must not block.
pub(crate) fn receive(socket: &UdpSocket, buffer: &mut [u8]) -> io::Result<(usize, SocketAddr)> {
    wait(socket, ReadyTo::Read)?;
    socket.recv_from(buffer)
}

/// A stream whose reads and writes wait for a while, and then give `WouldBlock`.
#[derive(Clone, Copy)]
pub(crate) struct Waking<'a>(pub(crate) &'a TcpStream);

impl Read for Waking<'_> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        wait(self.0, ReadyTo::Read)?;
        self.0.read(buffer)
    }
}

/// The stream must not block, or a long write would wait for all of its room.
impl Write for Waking<'_> {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        wait(self.0, ReadyTo::Write)?;
        self.0.write(bytes)
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}
