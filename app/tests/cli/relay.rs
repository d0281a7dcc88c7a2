//! `relay`, between sockets of the test's own on loopback.

use std::net::UdpSocket;
use std::time::Duration;

use crate::lab::Lab;

fn socket() -> UdpSocket {
    let socket = UdpSocket::bind("127.0.0.1:0").unwrap();
    socket
        .set_read_timeout(Some(Duration::from_secs(20)))
        .unwrap();
    socket
}

#[cfg(unix)]
pub fn listening_address(relay: &mut crate::process::Process) -> std::net::SocketAddr {
    let greeting = relay.wait_for("Listening on ");
    let mut words = greeting.split([' ', ',']);
    words.find_map(|word| word.parse().ok()).unwrap()
}

#[cfg(unix)]
#[test]
fn a_log_delays_real_packets_and_ctrl_c_prints_the_summary() {
    let (lab, server, player) = (Lab::new(), socket(), socket());
    lab.write("log.csv", "rtt_ms\n80\n");
    let target = server.local_addr().unwrap();
    let line = format!(
        "relay --headless --json --listen 0 --to {target} --set link.trace=log.csv --seconds 60"
    );
    let mut relay = crate::process::Process::start(&lab, &line);
    let address = listening_address(&mut relay);
    assert!(address.ip().is_loopback());

    player.send_to(b"ping", address).unwrap();
    let (_, flow) = server.recv_from(&mut [0; 8]).unwrap();
    server.send_to(b"pong!", flow).unwrap();
    assert_eq!(player.recv(&mut [0; 8]).unwrap(), 5);
    let summary = relay.interrupt().report();
    for (way, bytes) in [("up", 4), ("down", 5)] {
        assert_eq!(summary[way]["bytes"], bytes);
        assert!(summary[way]["added_delay_ms"]["min"].as_f64().unwrap() >= 40.0);
    }
}

/// Whether the packet of this number comes, before the link must be taken to have lost it.
#[cfg(unix)]
fn arrives(player: &UdpSocket, number: u8) -> bool {
    let (patience, mut packet) = (Duration::from_millis(200), [0; 100]);
    player.set_read_timeout(Some(patience)).unwrap();
    std::iter::from_fn(|| player.recv(&mut packet).ok().map(|_| packet[0])).any(|it| it == number)
}

#[cfg(unix)]
#[test]
fn a_recording_tells_the_servers_gap_from_the_links_losses() {
    let (lab, server, player) = (Lab::new(), socket(), socket());
    let target = server.local_addr().unwrap();
    let line = format!(
        "relay --headless --json --listen 0 --to {target} --set link.down.loss_pct=30 --seconds 60 --save relay.laglab --pcap relay.pcapng"
    );
    let mut relay = crate::process::Process::start(&lab, &line);
    let address = listening_address(&mut relay);
    player.send_to(b"hello", address).unwrap();
    let (_, flow) = server.recv_from(&mut [0; 8]).unwrap();
    let mut sent = 0;
    // Only the last packet's arrival shows that the relay has read them all.
    while sent < 60 || !arrives(&player, sent) {
        // The pauses are the traffic's pace, and the gap that is to be found in it.
        std::thread::sleep(Duration::from_millis(if sent == 30 { 800 } else { 10 }));
        sent += 1;
        server.send_to(&[sent; 100], flow).unwrap();
    }

    let summary = relay.interrupt().report();
    let down = &summary["by_flow"][0]["down"];
    assert_eq!(down["bytes"], 100 * u32::from(sent));
    assert!(
        down["longest_gaps"][0]["ms"].as_f64().unwrap() > 600.0,
        "{down}"
    );
    assert_eq!(down["after_link"]["packets"], summary["down"]["forwarded"]);
    assert!(down["after_link"]["packets"].as_u64() < Some(sent.into()));
    assert!(summary["notes"].to_string().contains("addresses"));
    assert_eq!(lab.json("replay relay.laglab")["flows"], summary["by_flow"]);

    for (port, expected) in [(target.port(), down), (address.port(), &down["after_link"])] {
        let side = lab.json(&format!("import relay.pcapng --port {port}"));
        for figure in ["packets", "bytes", "gap_ms"] {
            assert_eq!(side["flows"][0]["down"][figure], expected[figure]);
        }
    }
}

#[cfg(unix)]
#[test]
fn a_relay_that_is_killed_leaves_its_recording_to_recover() {
    let (lab, server, player) = (Lab::new(), socket(), socket());
    let target = server.local_addr().unwrap();
    let line =
        format!("relay --headless --listen 0 --to {target} --seconds 80 --save relay.laglab");
    let mut relay = crate::process::Process::start(&lab, &line);
    let address = listening_address(&mut relay);
    let advice = relay.wait_for("If the relay is killed");
    let spool = advice
        .split(' ')
        .find(|word| word.ends_with(".spool"))
        .unwrap();
    for _ in 0..7 {
        player.send_to(b"hello", address).unwrap();
        server.recv(&mut [0; 8]).unwrap();
    }
    // The spool is written every two seconds.
    let spooled = || lab.run(&format!("replay {spool}")).stdout.contains("35 B");
    assert!((0..300).any(|_| {
        std::thread::sleep(Duration::from_millis(200));
        spooled()
    }));
    drop(relay);
    lab.run(&format!("replay {spool} --save recovered.laglab"));
    assert_eq!(
        lab.json("replay recovered.laglab")["flows"][0]["up"]["packets"],
        7
    );
}

#[cfg(unix)]
#[test]
fn a_port_on_loopback_is_heard_at_both_of_its_addresses() {
    // A machine may have no IPv6.
    let Ok(player) = UdpSocket::bind("[::1]:0") else {
        return;
    };
    player
        .set_read_timeout(Some(Duration::from_secs(20)))
        .unwrap();
    let (lab, server) = (Lab::new(), socket());
    let target = server.local_addr().unwrap();
    let line = format!("relay --headless --listen 0 --to {target} --seconds 60");
    let mut relay = crate::process::Process::start(&lab, &line);
    player
        .send_to(b"ping", ("::1", listening_address(&mut relay).port()))
        .unwrap();
    let (_, flow) = server.recv_from(&mut [0; 8]).unwrap();
    server.send_to(b"pong!", flow).unwrap();
    assert_eq!(player.recv(&mut [0; 8]).unwrap(), 5);

    let (mut game, address) = crate::process::Process::serve(&lab, "jump --listen 0");
    let join = format!("join [::1]:{} --headless", address.port());
    let _player = crate::process::Process::start(&lab, &join);
    game.wait_for("client 1 joined");
}

#[test]
fn it_ends_by_itself_or_says_what_is_wrong() {
    let (lab, server) = (Lab::new(), socket());
    let target = server.local_addr().unwrap();
    let relay = |options: &str| format!("relay --to {target} --seconds 0.1 {options}");
    assert!(lab.ok(&relay("--headless --listen 0")).contains("Received"));
    lab.refuses(
        &relay(&format!("--headless --listen {target}")),
        "the port is in use",
    );
    lab.refuses(&relay("--headless --listen 70000"), "0 to 65535");
    lab.refuses(
        &relay("--headless --listen 0 --set tick_hz=30"),
        "only link.* settings",
    );
    #[cfg(target_os = "linux")]
    lab.refuses(&relay("--listen 0"), "--headless");
}
