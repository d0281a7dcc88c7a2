//! Servers and clients in separate processes, on loopback. Each step waits for an event, so a slow
//! machine only makes these slower.

use std::fs::File;
use std::net::{SocketAddr, UdpSocket};
use std::thread;
use std::time::Duration;

use laglab_sim::evidence::frame::{ClientId, Direction, Frame};
use laglab_sim::evidence::recording::Recording;

use crate::lab::Lab;
use crate::process::Process;

fn join(lab: &Lab, server: SocketAddr, options: &str) -> Process {
    Process::start(lab, &format!("join {server} --headless --json {options}"))
}

fn saved(lab: &Lab, name: &str) -> Recording {
    let file = File::open(lab.path(name)).unwrap();
    Recording::open(file).unwrap().recording
}

fn sent_input(frame: &Frame, client: ClientId) -> bool {
    let mut packets = frame.packets.iter();
    packets.any(|packet| (packet.client, packet.direction) == (client, Direction::Up))
}

#[test]
fn sixteen_clients_play_arena_while_one_is_killed_and_rejoins() {
    let lab = Lab::new();
    let (mut server, address) = Process::serve(&lab, "arena --listen 0 --json --save all.laglab");
    let mut clients = Vec::new();
    for seat in 1..=16 {
        clients.push(join(&lab, address, "--set client.mode=interpolate"));
        server.wait_for(&format!("client {seat} joined"));
    }
    lab.refuses(&format!("join {address} --headless"), "the server is full");

    drop(clients.remove(4));
    server.wait_for("client 5 left: timed out");
    let rejoined = join(&lab, address, "--seconds 3").finish().report();
    assert!(rejoined["clients"][0]["visible_hz"].as_f64() > Some(0.0));
    server.wait_for("client 5 joined");
    server.wait_for("client 5 left: the client said goodbye");

    let ended = server.interrupt();
    assert_eq!(ended.report()["clients"].as_array().unwrap().len(), 16);
    assert_eq!(
        ended.stderr.matches(" left: ").count(),
        2,
        "{}",
        ended.stderr
    );
    for client in clients {
        let ran = client.finish();
        assert!(
            ran.stderr.contains("the server shut down"),
            "{}",
            ran.stderr
        );
        assert!(ran.report()["clients"][0]["visible_hz"].as_f64() > Some(0.0));
    }
    let recording = saved(&lab, "all.laglab");
    let last_seconds = recording.last_tick().unwrap().offset(-180)..;
    for client in (1..=16).map(ClientId) {
        let mut frames = recording.frames(last_seconds.clone());
        assert!(frames.any(|frame| sent_input(&frame, client)), "{client}");
    }
}

#[test]
fn junk_is_not_answered_or_kept_and_the_client_plays_on() {
    let lab = Lab::new();
    let (mut server, address) = Process::serve(&lab, "arena --listen 0 --json --save s.laglab");
    let client = join(&lab, address, "--seconds 3");
    server.wait_for("client 1 joined");

    let stranger = UdpSocket::bind("127.0.0.1:0").unwrap();
    let mut state = 1_u64;
    let mut random = || {
        state = state
            .wrapping_mul(6_364_136_223_846_793_005)
            .wrapping_add(1);
        (state >> 33) as usize
    };
    // The pause sets the junk's rate, which is 5,000 packets a second at most.
    for _ in 0..200 {
        for _ in 0..50 {
            let junk: Vec<_> = (0..random() % 1400).map(|_| random() as u8).collect();
            let _ = stranger.send_to(&junk, address);
        }
        thread::sleep(Duration::from_millis(10));
    }

    assert!(client.finish().report()["clients"][0]["visible_hz"].as_f64() > Some(0.0));
    server.wait_for("client 1 left: the client said goodbye");
    assert_eq!(
        server.interrupt().report()["clients"]
            .as_array()
            .unwrap()
            .len(),
        1
    );
    stranger.set_nonblocking(true).unwrap();
    assert!(stranger.recv(&mut [0; 64]).is_err(), "junk was answered");
    let kept = saved(&lab, "s.laglab").packet_count();
    assert!(kept < 1000, "{kept} packets were recorded");
}

#[test]
fn each_side_records_what_it_can_know_with_the_emulated_link_on_top() {
    let lab = Lab::new();
    let (mut server, address) = Process::serve(&lab, "swarm --listen 0 --json --save s.laglab");
    let options = "--seconds 3 --set link.delay_ms=40 --set scene=pile --save c.laglab";
    let joined = join(&lab, address, options).finish();
    for warning in ["not encrypted", "link.delay_ms=40", "`scene` has no effect"] {
        assert!(joined.stderr.contains(warning), "{}", joined.stderr);
    }
    server.wait_for("client 1 left");
    let (served, joined) = (server.interrupt().report(), joined.report());

    let (at_server, at_client) = (&served["clients"][0], &joined["clients"][0]);
    assert!(
        at_client["rtt_ms"]["p50"].as_f64() >= Some(79.0),
        "{at_client}"
    );
    assert!(at_server["rtt_ms"].is_null());
    for side in [at_server, at_client] {
        assert!(
            side["snapshot_bits"]["mean"].as_f64() > Some(100.0),
            "{side}"
        );
        for needs_both in [
            "shown_error_m",
            "wire_rtt_ms",
            "down_loss_pct",
            "corrections_by_cause",
        ] {
            assert!(side[needs_both].is_null(), "{needs_both} in {side}");
        }
    }

    for (file, report) in [("s.laglab", served), ("c.laglab", joined)] {
        assert_eq!(lab.json(&format!("replay {file}")), report);
        for rerun in ["--verify", "--set client.mode=raw"] {
            lab.refuses(&format!("replay {file} {rerun}"), "crossed a real network");
        }
        let listed = lab.json(&format!("inspect {file}"));
        let mut packets = listed["packets"].as_array().unwrap().iter();
        let snapshot = packets
            .rfind(|packet| !packet["snapshot_tick"].is_null())
            .unwrap();
        let dissected = lab.json(&format!("inspect {file} --packet {}", snapshot["id"]));
        assert!(dissected["error"].is_null(), "{dissected}");
    }
}

#[test]
fn ctrl_c_at_a_client_says_goodbye_and_finishes_its_recording_over_either_ip() {
    let lab = Lab::new();
    let has_ipv6 = UdpSocket::bind("[::1]:0").is_ok();
    for listen in ["127.0.0.1:0"]
        .into_iter()
        .chain(has_ipv6.then_some("[::1]:0"))
    {
        let (mut server, address) = Process::serve(&lab, &format!("jump --listen {listen}"));
        let mut client = join(&lab, address, "--save c.laglab");
        client.wait_for("connected to the server");
        let report = client.interrupt().report();
        server.wait_for("client 1 left: the client said goodbye");
        assert_eq!(lab.json("replay c.laglab"), report);
    }
}

#[test]
fn a_silent_server_and_a_vanished_one_are_told_apart() {
    let lab = Lab::new();
    let silent = UdpSocket::bind("127.0.0.1:0").unwrap();
    let unanswered = join(&lab, silent.local_addr().unwrap(), "--save none.laglab");
    let (server, address) = Process::serve(&lab, "jump --listen 0");
    let mut abandoned = join(&lab, address, "--save some.laglab");
    abandoned.wait_for("connected to the server");
    drop(server);

    for (client, message) in [
        (unanswered, "no answer from"),
        (abandoned, "lost the server"),
    ] {
        let ran = client.finish();
        assert_eq!(ran.status, Some(2));
        assert!(ran.stderr.contains(message), "{}", ran.stderr);
    }
    assert!(!lab.path("none.laglab").exists());
    lab.ok("replay some.laglab");
}

#[test]
fn a_server_of_another_version_is_named() {
    const VERSION_BYTES: std::ops::Range<usize> = 5..7;
    let lab = Lab::new();
    let mock = UdpSocket::bind("127.0.0.1:0").unwrap();
    let client = join(&lab, mock.local_addr().unwrap(), "");
    let mut hello = [0; 64];
    let (_, sender) = mock.recv_from(&mut hello).unwrap();
    hello[VERSION_BYTES].copy_from_slice(&99_u16.to_le_bytes());
    mock.send_to(&hello, sender).unwrap();
    let ran = client.finish();
    assert_eq!(ran.status, Some(2));
    assert!(
        ran.stderr.contains("the server speaks wire version 99"),
        "{}",
        ran.stderr
    );
}

#[test]
fn what_cannot_be_served_or_joined_is_refused() {
    let lab = Lab::new();
    let taken = UdpSocket::bind("127.0.0.1:0").unwrap();
    let taken = taken.local_addr().unwrap();
    for (line, cause) in [
        (
            &*format!("serve arena --listen {taken}"),
            "the port is in use",
        ),
        ("serve arena --listen 127.0.0.1:99999", "0 to 65535"),
        (
            "serve arena --listen 0 --set client.mode=lockstep",
            "lockstep",
        ),
        ("serve arena --listen 0 --seconds -1", "seconds above 0"),
        ("serve arena --listen 0 --save missing/s.laglab", "missing"),
        ("join 127.0.1:5000 --headless", "is not an address"),
        ("join 0 --headless", "address and port"),
        (&format!("join {taken} --json"), "need --headless"),
    ] {
        lab.refuses(line, cause);
    }
}
