//! Gives each player its inputs, its shots, and the bytes that were spent on each body.

use std::collections::BTreeMap;

use laglab_netcore::time::Micros;

use super::cast::Cast;
use super::late_inputs::LateInputs;
use super::shots::{Shooter, Sight};
use crate::evidence::frame::{AppliedInput, ClientFrame, ClientId, Frame, LogItem, SentInput};
use crate::evidence::recording::{Held, Recording};
use crate::ingest::game_log::align::{Process, Run};
use crate::ingest::game_log::bodies::NameHash;
use crate::ingest::game_log::queue::Queue;
use crate::words::counted;

/// A shot's target is looked for among about this many of its poses.
const POSES_A_SHOT: usize = 100;

/// How much of one process's log has been recorded.
#[derive(Default)]
struct Cursor {
    sent: usize,
    applied: usize,
    judged: usize,
    sends: usize,
}

#[derive(Default)]
struct Player {
    inputs: LateInputs,
    shooter: Shooter,
}

#[derive(Default)]
pub(super) struct Play {
    cursors: Vec<Cursor>,
    players: BTreeMap<ClientId, Player>,
    /// Lines whose `from` is the name of no player's log.
    strangers: usize,
}

/// The players that a frame has, each with its place among the processes.
struct Present<'a> {
    run: &'a Run,
    /// In the order of the frame's clients.
    processes: Vec<usize>,
}

impl Present<'_> {
    /// The place in the frame of the player that `judge` calls `from`. If each knows of only one
    /// player, the names need not agree.
    fn called(&self, from: Option<NameHash>, judge: &Process) -> Option<usize> {
        let (all, from) = (&self.run.processes, from?);
        let named = |test: &dyn Fn(&Process) -> bool| {
            let mut places = (0..self.processes.len()).filter(|it| test(&all[self.processes[*it]]));
            places.next().filter(|_| places.next().is_none())
        };
        let is_alone = judge.log.gameplay.senders.len() == 1;
        named(&|it| NameHash::of(&it.name) == from)
            .or_else(|| named(&|it| it.answers_to(from)))
            .or_else(|| {
                named(&|it| {
                    is_alone
                        && !std::ptr::eq(it, judge)
                        && !all.iter().any(|it| it.answers_to(from))
                })
            })
    }
}

/// The lines of `process` that fall in `tick`, each with its time on the session's clock.
fn due<'a, T>(
    lines: &'a Queue<T>,
    cursor: &mut usize,
    at: fn(&T) -> Micros,
    process: &'a Process,
    tick: [Micros; 2],
) -> impl Iterator<Item = (Micros, &'a T)> {
    let time = move |line: &T| process.clock.session_time(at(line));
    let lines = std::iter::from_fn(move || lines.next_if(cursor, |it| time(it) <= tick[1]));
    lines
        .map(move |it| (time(it), it))
        .filter(move |(at, _)| *at > tick[0])
}

impl Play {
    /// `ids` has each process's id, if it is a player. `recording` has the frames before this one.
    /// Gives the work done, in poses.
    pub fn add(
        &mut self,
        run: &Run,
        ids: &[Option<ClientId>],
        cast: &mut Cast,
        recording: &mut Recording,
        frame: &mut Frame,
    ) -> usize {
        self.cursors
            .resize_with(run.processes.len(), Cursor::default);
        let place = |client: &ClientFrame| ids.iter().position(|id| *id == Some(client.id));
        let present = Present {
            run,
            processes: frame.clients.iter().filter_map(place).collect(),
        };
        // What was logged before the session began is left out.
        let tick = [-recording.tick_rate().period(), frame.time];
        let mut shots = Vec::new();
        for (index, process) in run
            .processes
            .iter()
            .enumerate()
            .filter(|it| it.1.is_placed())
        {
            let (cursor, lines) = (&mut self.cursors[index], &process.log.gameplay);
            let own = present.processes.iter().position(|it| *it == index);
            for (at, it) in due(
                &lines.sent_inputs,
                &mut cursor.sent,
                |it| it.at,
                process,
                tick,
            ) {
                let (seq, tick) = (it.seq, it.tick);
                if let Some(own) = own {
                    frame.clients[own]
                        .sent_inputs
                        .push(SentInput { seq, at, tick });
                }
            }
            let mut player = |from| {
                let place = present.called(from, process);
                let is_known =
                    || from.is_some_and(|from| run.processes.iter().any(|it| it.answers_to(from)));
                self.strangers +=
                    usize::from(place.is_none() && !is_known() && !present.processes.is_empty());
                place
            };
            for (at, it) in due(
                &lines.applied_inputs,
                &mut cursor.applied,
                |it| it.at,
                process,
                tick,
            ) {
                // A clock that is set by the ticks drawn is out by more than an input's whole journey.
                let is_timed = |place: &usize| {
                    !frame.clients[*place]
                        .unlogged
                        .contains(LogItem::SharedClock)
                };
                if let Some(place) = player(it.from).filter(is_timed) {
                    frame.clients[place].applied_inputs.push(AppliedInput {
                        seq: it.seq,
                        at,
                        tick: it.tick,
                        waited: None,
                    });
                }
            }
            for (_, it) in due(
                &lines.judged_shots,
                &mut cursor.judged,
                |it| it.at,
                process,
                tick,
            ) {
                shots.extend(player(it.from).map(|place| (place, index, it)));
            }
            add_bytes(index, &mut cursor.sends, &present, cast, tick, frame);
        }

        let sight = Sight { recording, frame };
        let mut judged = Vec::new();
        for (place, client) in frame.clients.iter().enumerate() {
            let shooter = &mut self.players.entry(client.id).or_default().shooter;
            let who = (client.id, &run.processes[present.processes[place]]);
            for (_, judge, line) in shots.iter().filter(|it| it.0 == place) {
                judged.push(shooter.judged(
                    who,
                    (*judge, &run.processes[*judge]),
                    line,
                    &sight,
                    cast,
                ));
            }
            judged.extend(shooter.unanswered(who, run, &sight, cast));
        }
        if let Some(server) = &mut frame.server {
            server.shots = judged;
        }
        for client in &mut frame.clients {
            let player = self.players.entry(client.id).or_default();
            player.inputs.blame(client, frame.time);
            client
                .unlogged
                .set(LogItem::Inputs, player.inputs.paired_at.is_none());
            client
                .unlogged
                .set(LogItem::Shots, !player.shooter.has_paired);
        }
        note_held(frame, recording);
        let lines =
            |it: &ClientFrame| it.sent_inputs.len() + it.applied_inputs.len() + it.body_bytes.len();
        frame.clients.iter().map(lines).sum::<usize>() + shots.len() * POSES_A_SHOT
    }

    /// `is_everyone` says that no player's log was left out on purpose.
    pub fn note(&self, is_everyone: bool) -> Option<String> {
        (is_everyone && self.strangers > 0).then(|| {
            let lines = counted(self.strangers, "line");
            format!("left out {lines} of `input` or `shot` whose `from` is not the `name` of any player's log")
        })
    }
}

/// Adds what one process sent in `tick` to each player that it went to.
fn add_bytes(
    sender: usize,
    cursor: &mut usize,
    present: &Present,
    cast: &mut Cast,
    tick: [Micros; 2],
    frame: &mut Frame,
) {
    let Present { run, processes } = present;
    let process = &run.processes[sender];
    let (log, seen) = (&process.log, process.log.seen.send);
    for (_, line) in due(&log.sends, cursor, |it| it.at, process, tick) {
        let Some(bytes) = line.bytes.filter(|_| seen.body) else {
            continue;
        };
        // What a player sends to nobody by name goes to its host, and not to the other players.
        let gets_it = |receiver: usize| match line.other_end {
            _ if receiver == sender => false,
            Some(to) => run.processes[receiver].answers_to(to),
            None => !process.is_player() || run.inboxes[receiver].home == Some(sender),
        };
        let receivers = frame.clients.iter_mut().zip(processes);
        for (client, _) in receivers.filter(|it| gets_it(*it.1)) {
            let body = line.body.as_ref().map(|body| cast.id(body));
            client.body_bytes.push((body, bytes));
        }
    }
}

fn note_held(frame: &Frame, recording: &mut Recording) {
    let any = |test: fn(&ClientFrame) -> bool| frame.clients.iter().any(test);
    let found = [
        (Held::Inputs, any(|it| !it.sent_inputs.is_empty())),
        (
            Held::Shots,
            frame.server.iter().any(|it| !it.shots.is_empty()),
        ),
        (
            Held::BodyBytes,
            any(|it| it.body_bytes.iter().any(|it| it.0.is_some())),
        ),
    ];
    for (held, is_there) in found {
        if is_there && !recording.holds(held) {
            recording.contents_mut().held.insert(held);
        }
    }
}
