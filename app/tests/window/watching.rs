//! Watching a game of the test's own, which logs while the window is open.

use std::net::UdpSocket;
use std::time::{Duration, Instant};

use egui::{Key, Role};
use egui_kittest::kittest::Queryable;
use laglab_sim::evidence::recording::MarkKind;
use tempfile::TempDir;

use crate::running_game::RunningGame;
use crate::user::User;

fn watching() -> (User, TempDir) {
    let (mut user, folder) = (User::new(&["scene=jump"]), tempfile::tempdir().unwrap());
    user.0.state_mut().watch(folder.path().join("logs"));
    user.settle();
    (user, folder)
}

fn jerky_game(folder: &TempDir, client: &str) -> RunningGame {
    RunningGame::start(&folder.path().join("logs"), client, 6.0, 10.0, 1)
}

/// Only a test that is failing waits for a minute.
#[track_caller]
fn until(user: &mut User, is_done: impl Fn(&User) -> bool) {
    let started = Instant::now();
    while !is_done(user) {
        assert!(started.elapsed() < Duration::from_secs(60));
        user.0.step();
    }
    user.settle();
}

#[test]
fn the_logger_is_offered_until_a_game_appears_with_its_finding() {
    let (mut user, folder) = watching();
    assert!(user.sees("Waiting for your game"));
    user.click("Unity");
    user.click("Save LaglabBody.cs…");
    let logger = folder.path().join("LaglabBody.cs");
    user.enter(logger.to_str().unwrap());
    assert!(
        std::fs::read_to_string(logger)
            .unwrap()
            .contains("class LaglabBody")
    );

    let _game = jerky_game(&folder, "blue");
    until(&mut user, |it| it.sees("Blue: "));
    assert!(!user.sees("Waiting for your game"));
    assert_eq!(user.cursor(), user.end());
}

#[test]
fn the_game_runs_on_behind_a_pause_and_a_bookmark_is_saved() {
    let (mut user, folder) = watching();
    let _game = jerky_game(&folder, "blue");
    until(&mut user, |it| it.sees("Blue: "));
    user.press(Key::B);
    user.enter("here");
    let paused_at = user.cursor();
    until(&mut user, |it| it.end() > paused_at + 20);
    assert_eq!(user.cursor(), paused_at);
    user.click("Back to live");
    assert_eq!(user.cursor(), user.end());

    user.click("Stop");
    until(&mut user, |it| it.sees("Imported"));
    let file = folder.path().join("seen.laglab");
    user.save("Session…", &file);
    user.open(&file);
    let [bookmark] = user.recording().bookmarks() else {
        panic!("{:?}", user.recording().bookmarks());
    };
    assert_eq!((bookmark.tick.0, &*bookmark.name), (paused_at, "here"));
}

#[test]
fn a_relay_is_started_here_and_each_change_to_its_link_is_real_and_marked() {
    let (mut user, folder) = watching();
    let [server, player, free] = [(); 3].map(|()| UdpSocket::bind("127.0.0.1:0").unwrap());
    server
        .set_read_timeout(Some(Duration::from_secs(20)))
        .unwrap();
    let (target, relay) = (server.local_addr().unwrap(), free.local_addr().unwrap());
    drop(free);
    for (label, address) in [
        ("The server's port or address", target),
        ("The port for clients to use instead", relay),
    ] {
        user.0.get_by_role_and_label(Role::TextInput, label).focus();
        user.settle();
        user.enter(&address.to_string());
    }
    until(&mut user, |it| it.sees("Waiting for traffic"));
    let _game = jerky_game(&folder, "blue");
    until(&mut user, |it| it.sees("Blue: "));

    let changes = |user: &User| {
        let marks = user.recording().marks(..);
        marks.filter(|it| it.kind == MarkKind::LinkChange).count()
    };
    let log = folder.path().join("ping.csv");
    std::fs::write(&log, "time_s,rtt_ms\n0,240\n1,240\n").unwrap();
    user.drop_files(&[&log]);
    user.click("Use as the link");
    until(&mut user, |it| changes(it) == 1);
    let sent = Instant::now();
    player.send_to(b"hello", relay).unwrap();
    server.recv(&mut [0; 8]).unwrap();
    assert!(sent.elapsed() >= Duration::from_millis(120));
    until(&mut user, |it| it.sees("1 sender"));
    user.click("Lag spike");
    until(&mut user, |it| changes(it) == 2);
}

#[test]
fn the_next_game_takes_the_window_unless_a_bookmark_would_be_lost() {
    let (mut user, folder) = watching();
    let play = |user: &mut User, client: &str, sign: &str| {
        let game = jerky_game(&folder, client);
        until(user, |it| it.sees(sign));
        drop(game);
        // This ends the game at once, where silence would take ten seconds. Windows may not delete an open log.
        for log in std::fs::read_dir(folder.path().join("logs")).unwrap() {
            std::fs::write(log.unwrap().path(), "").unwrap();
        }
        until(user, |it| !it.sees(&format!("{client}, ")));
    };
    let players = |user: &User| {
        Vec::from_iter(
            user.recording()
                .contents()
                .client_names
                .clone()
                .into_values(),
        )
    };
    play(&mut user, "blue", "blue, ");
    play(&mut user, "red", "red, ");
    assert_eq!(players(&user), ["red"]);
    user.press(Key::B);
    user.enter("keep this");
    let _game = jerky_game(&folder, "green");
    until(&mut user, |it| it.sees("Watch the new game"));
    assert_eq!(players(&user), ["red"]);
    user.click("Watch the new game");
    user.click("Discard it");
    assert_eq!(players(&user), ["green"]);
    assert!(user.recording().bookmarks().is_empty());
}
