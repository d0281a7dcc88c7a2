//! Opening sockets, with errors that say what to do.

use std::io::{self, ErrorKind};
use std::net::{IpAddr, Ipv4Addr, Ipv6Addr, SocketAddr, UdpSocket};

use anyhow::{Result, anyhow};

/// Room for bursts while the reading thread is not scheduled.
const RECEIVE_BUFFER_BYTES: usize = 4 << 20;

/// The sockets that others can send to at `address`, the first of them at that very one. `[::]` takes
/// IPv4 as well, and 127.0.0.1 brings `[::1]` with it unless that is `except`.
pub(crate) fn listen(address: SocketAddr, except: Option<SocketAddr>) -> Result<Vec<UdpSocket>> {
    listen_with(address, except, bind, UdpSocket::local_addr)
}

/// The same for TCP. The listeners do not block.
#[cfg(not(target_arch = "wasm32"))]
pub(crate) fn listen_tcp(
    address: SocketAddr,
    except: Option<SocketAddr>,
) -> Result<Vec<std::net::TcpListener>> {
    use std::net::TcpListener;

    let bind = |address: SocketAddr| {
        let listener = TcpListener::bind(address)?;
        listener.set_nonblocking(true)?;
        Ok(listener)
    };
    listen_with(address, except, bind, TcpListener::local_addr)
}

/// `[::1]` for 127.0.0.1. A system may give either for `localhost`.
fn other_loopback(address: SocketAddr) -> Option<SocketAddr> {
    (address.ip() == Ipv4Addr::LOCALHOST).then(|| (Ipv6Addr::LOCALHOST, address.port()).into())
}

fn listen_with<S>(
    address: SocketAddr,
    except: Option<SocketAddr>,
    bind: fn(SocketAddr) -> io::Result<S>,
    address_of: fn(&S) -> io::Result<SocketAddr>,
) -> Result<Vec<S>> {
    let first = bind(address).map_err(|error| {
        let cause = match error.kind() {
            ErrorKind::AddrInUse => {
                "the port is in use; stop what has it, or choose another".into()
            }
            ErrorKind::AddrNotAvailable => "this machine does not have that address".into(),
            ErrorKind::PermissionDenied => "the port is reserved; choose one above 1023".into(),
            _ => error.to_string(),
        };
        anyhow!("cannot listen on {address}: {cause}")
    })?;
    // A machine may have no IPv6, or another program may have the port there.
    let other = other_loopback(address_of(&first)?).filter(|other| Some(*other) != except);
    let other = other.and_then(|other| bind(other).ok());
    Ok([first].into_iter().chain(other).collect())
}

/// A socket that hears only `target`, and is on loopback if that is.
pub(crate) fn connect(target: SocketAddr) -> io::Result<UdpSocket> {
    let local: IpAddr = match (target.is_ipv4(), target.ip().is_loopback()) {
        (true, true) => Ipv4Addr::LOCALHOST.into(),
        (true, false) => Ipv4Addr::UNSPECIFIED.into(),
        (false, true) => Ipv6Addr::LOCALHOST.into(),
        (false, false) => Ipv6Addr::UNSPECIFIED.into(),
    };
    let socket = bind((local, 0).into())?;
    socket.connect(target)?;
    Ok(socket)
}

#[cfg(target_arch = "wasm32")]
fn bind(_: SocketAddr) -> io::Result<UdpSocket> {
    Err(io::Error::other(super::words::NEEDS_DESKTOP))
}

#[cfg(not(target_arch = "wasm32"))]
fn bind(address: SocketAddr) -> io::Result<UdpSocket> {
    use socket2::{Domain, Socket, Type};

    let socket = Socket::new(Domain::for_address(address), Type::DGRAM, None)?;
    // Systems differ in these defaults, and some refuse the change. The socket works regardless.
    if address.is_ipv6() {
        let _ = socket.set_only_v6(false);
    }
    let _ = socket.set_recv_buffer_size(RECEIVE_BUFFER_BYTES);
    // A socket can be called ready and have nothing, as when the error that woke it has been cleared.
    socket.set_nonblocking(true)?;
    socket.bind(&address.into())?;
    Ok(socket.into())
}
