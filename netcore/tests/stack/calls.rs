//! RPCs and Commands.

use laglab_netcore::*;

use crate::game::{Note, score};
use crate::rig::{Rig, link};

fn rig_with_board(clients: usize) -> (Rig, ActorId) {
    let mut rig = Rig::connected(clients, link(20, 0, 0.0));
    rig.snapshot_every = 0;
    let options = SpawnOptions::default().owner(rig.connection(0));
    let board = rig.server.spawn(&score(0), options).unwrap();
    rig.run(0.5);
    (rig, board)
}

#[test]
fn an_rpc_reaches_its_audience_with_its_tick_and_without_a_snapshot() {
    let (mut rig, board) = rig_with_board(3);
    let audiences = [
        Audience::All,
        Audience::Owner,
        Audience::Others,
        Audience::One(rig.connection(2)),
    ];
    for (number, audience) in (0..).zip(audiences) {
        rig.server
            .rpc(board, audience, Delivery::Unreliable, &Note { number })
            .unwrap();
    }
    let called = rig.tick;
    rig.run(0.05);
    let heard: Vec<_> = rig.seats.iter().map(|seat| seat.notes(board)).collect();
    assert_eq!(heard, [vec![0, 1], vec![0, 2], vec![0, 2, 3]]);
    assert!(
        matches!(rig.seats[0].events.last(), Some((_, ClientEvent::Rpc { tick, .. })) if *tick == called)
    );
}

#[test]
fn only_the_owner_commands() {
    let (mut rig, board) = rig_with_board(2);
    for (number, seat) in (0..).zip(&mut rig.seats) {
        seat.client
            .command(board, Delivery::Reliable, &Note { number })
            .unwrap();
    }
    rig.run(0.2);
    let [
        _,
        _,
        ServerEvent::Command {
            connection,
            actor,
            call,
        },
    ] = &rig.events[..]
    else {
        panic!("{:?}", rig.events);
    };
    assert_eq!(
        (*connection, *actor, call.decode()),
        (rig.connection(0), board, Some(Note { number: 0 }))
    );
    assert_eq!(
        (
            rig.report(0).commands_ignored,
            rig.report(1).commands_ignored
        ),
        (0, 1)
    );
}

#[test]
fn no_call_outruns_its_spawn_or_trails_its_despawn() {
    let (mut rig, _) = rig_with_board(1);
    let actor = rig
        .server
        .spawn(&score(0), SpawnOptions::default())
        .unwrap();
    rig.seats[0].down.drop_next = 1;
    rig.step();
    rig.server
        .rpc(
            actor,
            Audience::All,
            Delivery::Unreliable,
            &Note { number: 1 },
        )
        .unwrap();
    rig.run(1.0);
    rig.server
        .rpc(
            actor,
            Audience::All,
            Delivery::Unreliable,
            &Note { number: 2 },
        )
        .unwrap();
    rig.server.despawn(actor);
    rig.run(0.2);
    assert_eq!(
        rig.seats[0].story(actor),
        ["spawn", "call", "call", "despawn"]
    );
}

#[test]
fn a_loss_holds_up_its_own_channel_only() {
    let (mut rig, board) = rig_with_board(1);
    let other = rig
        .server
        .spawn(&score(0), SpawnOptions::default())
        .unwrap();
    rig.run(0.5);
    let call = |rig: &mut Rig, actor, delivery, number| {
        rig.server
            .rpc(actor, Audience::All, delivery, &Note { number })
            .unwrap();
    };
    call(&mut rig, board, Delivery::Reliable, 1);
    call(&mut rig, board, Delivery::Unreliable, 99);
    rig.seats[0].down.drop_next = 1;
    rig.step();
    call(&mut rig, board, Delivery::Reliable, 2);
    call(&mut rig, other, Delivery::Reliable, 3);
    rig.run(0.05);
    assert_eq!(
        (rig.seats[0].notes(board), rig.seats[0].notes(other)),
        (vec![], vec![3])
    );
    assert_eq!(rig.seats[0].client.report().channels[2].held, 1);
    assert_eq!(rig.report(0).channels[2].reliable_queued, 2);

    rig.run(0.5);
    assert_eq!(rig.seats[0].notes(board), [1, 2]);
    assert_eq!(
        rig.seats[0]
            .down
            .sent
            .iter()
            .filter(|sent| sent.resent)
            .count(),
        1
    );
}

#[test]
fn a_further_call_on_the_same_actor_adds_about_a_byte() {
    let (mut rig, board) = rig_with_board(1);
    for number in 0..100 {
        rig.server
            .rpc(board, Audience::All, Delivery::Reliable, &Note { number })
            .unwrap();
    }
    rig.step();
    let tally = &rig.seats[0].down.sent.last().unwrap().tally;
    assert_eq!(
        tally[&Part::Rpc {
            class: rig.server.schema().class_id("Note").unwrap()
        }],
        3200
    );
    assert!(tally[&Part::BunchHeader] <= 1050, "{tally:?}");
}

#[test]
fn misuse_is_refused() {
    #[derive(SendTable)]
    struct Stranger {}

    let (mut rig, board) = rig_with_board(1);
    let server = &mut rig.server;
    let unknown = Err(SendError::UnknownClass("Stranger".into()));
    assert_eq!(
        server.rpc(board, Audience::All, Delivery::Reliable, &Stranger {}),
        unknown
    );
    assert_eq!(
        server.update(board, &mut Note::default()),
        Err(SendError::WrongClass(board))
    );
    let spawned = std::iter::repeat_with(|| server.spawn(&score(0), SpawnOptions::default()));
    assert_eq!(spawned.take_while(Result::is_ok).count(), MAX_ACTORS - 1);
    server.despawn(board);
    assert_eq!(
        server.update(board, &mut score(0)),
        Err(SendError::UnknownActor(board))
    );
}
