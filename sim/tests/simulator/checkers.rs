//! One checker for each thing that must always hold.

use std::collections::BTreeMap;

use laglab_netcore::time::Micros;
use laglab_sim::analysis::findings::Judge;
use laglab_sim::evidence::choices::{Cause, ServerFault};
use laglab_sim::evidence::frame::{
    ClientFrame, ClientStatus, ConnectionView, Frame, NoticeKind, Picture, Place,
};

use crate::courier::message;
use crate::honesty;
use crate::trial::Trial;

pub type Checked = Result<(), String>;
pub type Checker = (&'static str, fn(&Trial) -> Checked);

/// A panic fails a trial too.
pub const ALL: [Checker; 14] = [
    ("finite", finite),
    ("reliable", reliable),
    ("decoded", decoded),
    ("converges", |trial| agreement(&trial.frames)),
    ("bounded", bounded),
    ("spans", spans),
    ("checkpoint", checkpoint),
    ("reopens", reopens),
    ("explained", explained),
    ("legal", legal),
    ("confirmed", confirmed),
    ("stillness", honesty::stillness_shows),
    ("seen", honesty::corrections_are_seen),
    ("found", honesty::roughness_is_found),
];

macro_rules! require {
    ($holds:expr, $($breach:tt)+) => {
        let holds: bool = $holds;
        if !holds {
            return Err(format!($($breach)+));
        }
    };
}

fn truth(frame: &Frame) -> &Picture {
    &frame
        .server
        .as_ref()
        .expect("an emulated session has a server")
        .picture
}

fn clients(frames: &[Frame]) -> impl Iterator<Item = &ClientFrame> {
    frames.iter().flat_map(|frame| &frame.clients)
}

fn connections(frames: &[Frame]) -> impl DoubleEndedIterator<Item = &Vec<ConnectionView>> {
    frames
        .iter()
        .flat_map(|frame| &frame.server)
        .map(|server| &server.connections)
}

fn finite(trial: &Trial) -> Checked {
    let shown = clients(&trial.frames)
        .flat_map(|client| &client.displays)
        .map(|display| &display.picture);
    for sprite in trial
        .frames
        .iter()
        .map(truth)
        .chain(shown)
        .flat_map(|picture| &picture.sprites)
    {
        require!(
            sprite.position.is_finite()
                && sprite.attitude.angle().is_finite()
                && sprite.pose().rotation.is_normalized(),
            "{sprite:?}"
        );
    }
    Ok(())
}

/// No character stays inside a wall through a step, and none outruns the rules unless the server trusts it.
fn legal(trial: &Trial) -> Checked {
    const RADIUS_M: f32 = 0.5;
    const SPEED_MPS: f32 = 6.0;
    let (mut was_trusting, mut was_uneven) = (false, false);
    let mut in_wall_since = BTreeMap::new();
    for pair in trial.frames.windows(2) {
        let [before, frame] = pair else { continue };
        let settings = trial.scenario.settings_at(frame.tick);
        let is_trusting =
            std::mem::replace(&mut was_trusting, settings.server.trust_clients) || was_trusting;
        let is_uneven = settings.server.fault == ServerFault::UnevenSteps;
        // Such a server runs no physics in three ticks of four.
        let idle_ticks = 3 * u32::from(std::mem::replace(&mut was_uneven, is_uneven) || is_uneven);
        let stage = frame.stage.ok_or("no stage")?;
        let events = frame.server.iter().flat_map(|server| &server.events);
        for sprite in truth(frame)
            .sprites
            .iter()
            .filter(|sprite| sprite.health.is_some())
        {
            let depth_m = |wall: &Place| {
                (wall.half_size + RADIUS_M - (sprite.position.truncate() - wall.centre).abs())
                    .min_element()
            };
            let is_pushed_out = in_wall_since.contains_key(&sprite.id);
            if stage.walls().iter().all(|wall| depth_m(wall) <= 0.0) {
                in_wall_since.remove(&sprite.id);
            } else {
                let tick = settings.tick_rate().tick_at(frame.time - frame.game_lag());
                let since = *in_wall_since.entry(sprite.id).or_insert(tick);
                require!(tick.0 - since.0 < idle_ticks, "{sprite:?} is in a wall");
            }
            let was_moved = is_pushed_out || events.clone().any(|event| event.body() == sprite.id);
            if let Some(earlier) = truth(before)
                .sprite(sprite.id)
                .filter(|_| !is_trusting && !was_moved)
            {
                let rounding_m = 0.5_f32.powi(settings.wire.position_bits.into());
                let steps = match settings.server.fault {
                    ServerFault::UnevenSteps => 4.0,
                    _ => 1.0,
                };
                let most_m = 1.001 * steps * SPEED_MPS / settings.tick_hz as f32 + rounding_m;
                require!(
                    sprite.position.distance(earlier.position) <= most_m,
                    "{earlier:?} became {sprite:?}"
                );
            }
        }
    }
    Ok(())
}

/// Under rollback, what a client confirms is what the server ran once, and it guesses no further
/// than it may.
fn confirmed(trial: &Trial) -> Checked {
    let servers = trial.frames.iter().flat_map(|frame| &frame.server);
    let mut plain: Vec<u32> = servers.map(|server| server.world_hash).collect();
    plain.dedup();
    let limits =
        (trial.frames.iter()).map(|it| trial.scenario.settings_at(it.tick).rollback.max_ticks);
    let limit = u32::from(limits.max().unwrap_or_default());
    for id in trial
        .frames
        .iter()
        .last()
        .iter()
        .flat_map(|it| &it.clients)
        .map(|it| it.id)
    {
        let own = || clients(&trial.frames).filter(|client| client.id == id);
        let mut hashes = vec![plain[0]];
        hashes.extend(own().flat_map(|client| &client.confirmed_hashes));
        hashes.dedup();
        require!(plain.starts_with(&hashes), "{id} confirmed another game");
        let deepest = own()
            .flat_map(|client| &client.rollbacks)
            .map(|it| it.ticks)
            .max();
        require!(deepest <= Some(limit), "{id} ran {deepest:?} ticks again");
    }
    Ok(())
}

fn reliable(trial: &Trial) -> Checked {
    for post in &trial.posts {
        let wrong = (0..)
            .zip(&post.received)
            .find(|&(number, bytes)| *bytes != message(number));
        require!(
            wrong.is_none(),
            "message {:?} is not the one that was due",
            wrong.map(|(number, _)| number)
        );
        let (received, sent) = (post.received.len(), post.sent as usize);
        require!(
            received == sent || received < sent && trial.courier_was_cut_off,
            "{received} of {sent} came"
        );
    }
    Ok(())
}

/// A snapshot gives the server's very numbers, or if the server does not round, the nearest.
fn decoded(trial: &Trial) -> Checked {
    for snapshot in clients(&trial.frames).flat_map(|client| &client.snapshots) {
        // A slow server runs a tick in a later frame than that of its number.
        let is_earlier = |it: &Frame| it.time - it.game_lag() < snapshot.taken_at;
        let taken_in = &trial.frames[trial.frames.partition_point(is_earlier)];
        let wire = &trial.scenario.settings_at(taken_in.tick).wire;
        let slack_m = if wire.quantize_server {
            0.0
        } else {
            0.5_f32.powi(i32::from(wire.position_bits) + 1)
        };
        for sample in &snapshot.samples {
            // A body's despawn can be lost and come later. What is said of it meanwhile must be nothing.
            let sent = truth(taken_in).sprite(sample.id);
            let is_right = sent.is_some_and(|sent| {
                (sent.position - sample.position).abs().max_element() <= slack_m
                    && (sent.pose().rotation == sample.pose().rotation || !wire.quantize_server)
                    && sent.teleports == sample.teleports
            });
            require!(
                is_right,
                "tick {}: {sent:?} was decoded as {sample:?}",
                snapshot.tick
            );
        }
    }
    Ok(())
}

/// Near the end, each client shows the server's bodies, where the server had them at about that time.
pub fn agreement(frames: &[Frame]) -> Checked {
    const NEAR_M: f32 = 0.5;
    let last = frames.last().ok_or("no frames")?;
    let since = |age_ms| {
        &frames
            [frames.partition_point(|frame| frame.time < last.time - Micros::from_millis(age_ms))..]
    };
    let recent = || since(1200).iter().map(truth);
    for ClientFrame { id, status, .. } in &last.clients {
        require!(*status == ClientStatus::Playing, "{id} is {status:?}");
        let display = since(500)
            .iter()
            .find_map(|frame| frame.client(*id)?.displays.first());
        let shown = &display.ok_or(format!("{id} draws nothing"))?.picture;
        let cast = |picture: &Picture| {
            picture
                .sprites
                .iter()
                .map(|sprite| (sprite.id, sprite.kind, sprite.owner, sprite.health))
                .collect::<Vec<_>>()
        };
        require!(
            recent().any(|truth| cast(truth) == cast(shown)),
            "{id} shows {:?}, not {:?}",
            cast(shown),
            cast(truth(last))
        );
        require!(
            recent().any(|truth| truth.blocks == shown.blocks),
            "{id} shows other blocks"
        );
        for sprite in &shown.sprites {
            let path: Vec<_> = recent()
                .filter_map(|truth| truth.sprite(sprite.id))
                .map(|sprite| sprite.position)
                .collect();
            let is_near = |pair: &[glam::Vec3]| {
                sprite.position.distance(pair[0].midpoint(pair[1]))
                    <= NEAR_M + pair[0].distance(pair[1])
            };
            require!(
                path.windows(2).any(is_near),
                "{id} shows {sprite:?} where it has not been"
            );
        }
    }
    let desync = frames
        .iter()
        .flat_map(|frame| &frame.notices)
        .find(|notice| matches!(notice.kind, NoticeKind::Desync(_)));
    require!(desync.is_none(), "{desync:?}");
    if frames.iter().any(|frame| !frame.readings.is_empty()) {
        let mut judge = Judge::default();
        frames.iter().for_each(|frame| judge.push(frame));
        let found = judge.clients().find_map(|client| judge.desync(client));
        require!(found.is_none(), "{found:?}");
    }
    let is_waiting =
        |client: &ClientFrame| client.mode.sends_only_inputs() && !client.stalls.is_empty();
    require!(
        !clients(since(1000)).any(is_waiting),
        "a game of inputs still stalls"
    );
    Ok(())
}

/// On a healed link, nothing waits that is older than a few round trips.
pub fn drained(frames: &[Frame]) -> Checked {
    const MOST_WAITING: u16 = 128;
    // Views are at most 60 ticks apart. An older one is of a client that has since left.
    for view in connections(&frames[frames.len().saturating_sub(60)..])
        .rfind(|views| !views.is_empty())
        .into_iter()
        .flatten()
    {
        let busy = view
            .channels
            .iter()
            .find(|channel| channel.held > 0 || channel.unacked > MOST_WAITING);
        require!(
            busy.is_none() && view.buffered_inputs <= MOST_WAITING,
            "still queued: {view:?}"
        );
    }
    Ok(())
}

fn bounded(trial: &Trial) -> Checked {
    let most_inputs = 5 * trial.scenario.settings().tick_hz + 1;
    for view in connections(&trial.frames).flatten() {
        let overfull = view
            .channels
            .iter()
            .any(|channel| channel.held.max(channel.unacked) > 16_384);
        require!(
            !overfull && u32::from(view.buffered_inputs) <= most_inputs,
            "{view:?}"
        );
    }
    drained(&trial.frames)
}

fn spans(trial: &Trial) -> Checked {
    for (bytes, dissection) in &trial.dissections {
        require!(
            dissection.error.is_none(),
            "{:?} in {:?}",
            dissection.error,
            dissection.info
        );
        let end = dissection
            .leaves()
            .into_iter()
            .try_fold(0, |at, leaf| (leaf.start == at).then_some(at + leaf.len));
        require!(
            end == Some(bytes * 8),
            "spans end at {end:?} in {bytes} bytes of {:?}",
            dissection.info
        );
    }
    Ok(())
}

fn checkpoint(trial: &Trial) -> Checked {
    let other = trial
        .rerun
        .iter()
        .find(|frame| trial.frames.get(frame.tick.0 as usize) != Some(frame));
    require!(
        !trial.rerun.is_empty() && other.is_none(),
        "differs at {:?}",
        other.map(|frame| frame.tick)
    );
    Ok(())
}

fn reopens(trial: &Trial) -> Checked {
    let other = trial
        .frames
        .iter()
        .zip(&trial.reopened)
        .find(|(run, read)| run != read);
    require!(
        trial.frames.len() == trial.reopened.len() && other.is_none(),
        "differs at {:?}",
        other.map(|(run, _)| run.tick)
    );
    require!(
        trial.scenario.to_ron() == trial.reopened_scenario.to_ron(),
        "the scenario differs"
    );
    Ok(())
}

/// Every correction has a cause, and the engine is never blamed in a scene that does not use it.
fn explained(trial: &Trial) -> Checked {
    use laglab_sim::evidence::choices::Scene::{Breakout, Cubes, Pile, Swarm};
    let uses_engine = matches!(
        trial.scenario.settings().scene,
        Breakout | Cubes | Pile | Swarm
    );
    for correction in clients(&trial.frames).flat_map(|client| &client.corrections) {
        let cause = correction.evidence.cause();
        let summary = (
            correction.tick,
            correction.body,
            correction.field,
            correction.predicted,
            correction.actual,
        );
        require!(
            cause != Cause::Unknown && (uses_engine || cause != Cause::Physics),
            "{cause} at {summary:?}"
        );
    }
    Ok(())
}
