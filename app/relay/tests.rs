//! A relay between sockets of the test's own, on loopback.

use std::net::{Ipv4Addr, Ipv6Addr};

use laglab_netcore::link::LossCause;

use super::*;

const PATIENCE: Duration = Duration::from_secs(20);

fn socket_on(ip: IpAddr) -> io::Result<UdpSocket> {
    let socket = UdpSocket::bind((ip, 0))?;
    socket.set_read_timeout(Some(PATIENCE))?;
    Ok(socket)
}

fn socket() -> UdpSocket {
    socket_on(Ipv4Addr::LOCALHOST.into()).unwrap()
}

fn config_for(server: &UdpSocket) -> RelayConfig {
    let listen = (Ipv4Addr::LOCALHOST, 0).into();
    RelayConfig::new(listen, server.local_addr().unwrap(), Default::default(), 1)
}

fn receive(socket: &UdpSocket) -> (Vec<u8>, SocketAddr) {
    let mut buffer = vec![0; MAX_DATAGRAM_BYTES];
    let (len, from) = socket.recv_from(&mut buffer).unwrap();
    (buffer[..len].to_vec(), from)
}

#[track_caller]
fn wait_for(relay: &Relay, condition: impl Fn(&Summary) -> bool) -> Summary {
    let deadline = Instant::now() + PATIENCE;
    loop {
        let summary = relay.summary();
        if condition(&summary) {
            return summary;
        }
        assert!(Instant::now() < deadline, "gave up at {summary:?}");
        thread::sleep(Duration::from_millis(2));
    }
}

#[test]
fn each_sender_gets_its_own_replies_whole() {
    // A machine may have no IPv6.
    let servers = [Ok(socket()), socket_on(Ipv6Addr::LOCALHOST.into())];
    for server in servers.into_iter().flatten() {
        let relay = Relay::start(config_for(&server)).unwrap();
        let players = [vec![], vec![1; 8000], vec![2]].map(|message| (socket(), message));
        for (player, message) in &players {
            player.send_to(message, relay.address()).unwrap();
            let (heard, flow) = receive(&server);
            server.send_to(&heard, flow).unwrap();
        }
        for (player, message) in players {
            assert_eq!(receive(&player), (message, relay.address()));
        }
        let summary = relay.summary();
        assert_eq!(
            (summary.flows, summary.up.forwarded, summary.down.bytes),
            (3, 3, 8001)
        );
    }
}

#[test]
fn each_direction_has_its_own_link_which_can_change() {
    let (server, player) = (socket(), socket());
    let mut config = config_for(&server);
    config.links[0].delay = Micros::from_millis(30);
    config.links[0].duplicate = 1.0;
    config.links[1].loss = 1.0;
    let relay = Relay::start(config).unwrap();
    let sent = Instant::now();
    player.send_to(b"hello", relay.address()).unwrap();
    let (first, second) = (receive(&server), receive(&server));
    assert!(sent.elapsed() >= Duration::from_millis(30));
    assert_eq!(first, second);

    server.send_to(b"lost", first.1).unwrap();
    let summary = wait_for(&relay, |summary| summary.down.received == 1);
    assert_eq!(summary.down.dropped_by_cause[&LossCause::Random], 1);
    assert!(summary.up.added_delay_ms.unwrap().min >= 30.0);
    relay.set_links(Default::default());
    server.send_to(b"kept", first.1).unwrap();
    assert_eq!(receive(&player).0, b"kept");
}

#[test]
fn a_full_relay_turns_senders_away() {
    let (server, first, second) = (socket(), socket(), socket());
    let relay = Relay::start(RelayConfig {
        max_flows: 1,
        ..config_for(&server)
    })
    .unwrap();
    for (player, message) in [(&first, b"a"), (&second, b"b"), (&first, b"c")] {
        player.send_to(message, relay.address()).unwrap();
    }
    assert_eq!([receive(&server).0, receive(&server).0], [b"a", b"c"]);
    assert_eq!(
        wait_for(&relay, |summary| summary.turned_away == 1).flows,
        1
    );
}

#[test]
fn an_idle_flow_expires_once_its_packets_have_left() {
    let (server, player) = (socket(), socket());
    let mut config = config_for(&server);
    config.idle_timeout = Micros::from_millis(20);
    config.links[0].delay = Micros::from_millis(150);
    let relay = Relay::start(config).unwrap();
    for flows in [1, 2] {
        player.send_to(b"hello", relay.address()).unwrap();
        assert_eq!(receive(&server).0, b"hello");
        wait_for(&relay, |summary| {
            (summary.flows, summary.open_flows) == (flows, 0)
        });
    }
}

#[test]
fn a_busy_port_and_a_loop_are_refused() {
    let server = socket();
    let (address, config) = (server.local_addr().unwrap(), config_for(&server));
    let refusal = |config| Relay::start(config).err().unwrap().to_string();
    let busy = RelayConfig {
        listen: address,
        ..config
    };
    assert!(refusal(busy.clone()).contains("the port is in use"));
    drop(server);
    assert!(refusal(busy).ends_with("would forward to itself"));
}
