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
#[test]
fn a_log_delays_real_packets_and_ctrl_c_prints_the_summary() {
    let (lab, server, player) = (Lab::new(), socket(), socket());
    lab.write("log.csv", "rtt_ms\n80\n");
    let target = server.local_addr().unwrap();
    let line = format!(
        "relay --headless --json --listen 0 --to {target} --set link.trace=log.csv --seconds 60"
    );
    let mut relay = crate::process::Process::start(&lab, &line);
    let greeting = relay.wait_for("Listening on ");
    let address: std::net::SocketAddr = greeting
        .split([' ', ','])
        .find_map(|word| word.parse().ok())
        .unwrap();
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
