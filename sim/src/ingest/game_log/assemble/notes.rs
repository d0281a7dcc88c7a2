//! What was assumed about the logs, and what they lack.

use glam::DVec3;
use indexmap::IndexMap;

use super::client::ClientSide;
use crate::analysis::metrics::{advice_on_logging, rounded};
use crate::evidence::frame::ClientId;
use crate::ingest::game_log::align::{Inbox, Process, Run, Setting};
use crate::ingest::game_log::bodies::NameHash;
use crate::ingest::game_log::timeline::HITCH;
use crate::median::median;
use crate::words::counted;

const NOTABLE_RATE_SHARE: f64 = 0.02;
const NOTABLE_DRIFT: f64 = 100e-6;
const NOTABLE_EARLY_END_S: f64 = 1.0;
/// Further from the origin than this, a position is rounded by a millimetre or more.
const FAR_M: f32 = 16_384.0;
const NAMED_ADDRESSEES: usize = 16;

/// `shapeless` counts the bodies with no shape. `is_everyone` says that no player's log was left out on purpose.
pub(super) fn of(
    run: &Run,
    clients: &[ClientSide],
    shapeless: usize,
    is_everyone: bool,
) -> Vec<String> {
    // Each note, with the files that it is true of.
    let mut said: IndexMap<String, Vec<&str>> = IndexMap::new();
    let all = run.processes.iter().enumerate();
    for (index, process) in all.filter(|(_, it)| it.is_placed() || !run.is_growing) {
        let mut about = process.reader.notes();
        about.extend(clock(run, process, &run.inboxes[index]));
        about.extend(ticks(run, process));
        about.extend(messages(run, process, &run.inboxes[index], is_everyone));
        about.extend(
            clients
                .iter()
                .filter(|it| it.process == index)
                .flat_map(|it| player(it, process)),
        );
        for note in about {
            said.entry(note).or_default().push(process.file());
        }
    }
    let worded = |(note, files): (String, Vec<&str>)| match files[..] {
        [first, _, _, ..] => format!("{first} and {} more logs: {note}", files.len() - 1),
        _ => format!("{}: {note}", files.join(" and ")),
    };
    let mut notes: Vec<_> = said.into_iter().map(worded).collect();
    notes.extend(space(run));
    if clients.is_empty() {
        notes.push("import a client's log with it to see what a player saw".into());
    }

    if shapeless > 0 {
        notes.push(format!(
            "log `body` to see the shape of {shapeless} of the bodies, drawn as balls 1 m across"
        ));
    }
    notes
}

fn clock(run: &Run, process: &Process, inbox: &Inbox) -> Option<String> {
    let setting = match (process.setting, process.log.least_rtt) {
        (None, _) => "it begins after the part that was imported".into(),
        (Some(Setting::Base), _) => return None,
        (Some(Setting::WallClock), _) => {
            "its clock is set by `unix_s`, which is exact on one machine, and otherwise as good as the machines' clocks".into()
        }
        (Some(Setting::Poses), _) => {
            "its clock is set by its poses, so its delay is unknown; log `send` and `recv` to measure it".into()
        }
        (Some(Setting::Nothing), _) if !run.base().log.is_source() => {
            "with no server's log, its time counts from its own first line".into()
        }
        _ if process.log.seen.recv.first_at.is_none() => {
            "with no `recv`, its clock cannot be set by the server's".into()
        }
        (_, Some(rtt)) => format!(
            "the quickest snapshot is taken to need half the least round trip, {}",
            rtt / 2
        ),
        (_, None) if inbox.wall_clock_delay.is_some() => {
 "with no `rtt`, delays go by `unix_s`, which is exact on one machine, and otherwise as good as the machines' clocks".into()
 }
 (_, None) => "with no `rtt`, delays are counted from the quickest packet".into(),
    };
    let drift = process.clock.drift();
    let pace = if drift > 0.0 { "fast" } else { "slow" };
    Some(match drift.abs() {
        drift if drift < NOTABLE_DRIFT => setting,
        drift => format!("{setting}; its clock runs {:.0} ppm {pace}", drift * 1e6),
    })
}

fn ticks(run: &Run, process: &Process) -> Vec<String> {
    let (log, mut notes) = (&process.log, Vec::new());
    let ticks = match process.setting {
        Some(Setting::Base) => log.timeline(),
        _ => &log.own_ticks,
    };
    if let Some((hz, declared)) = ticks.measured_hz().zip(run.tick_hz)
        && (hz / declared - 1.0).abs() > NOTABLE_RATE_SHARE
    {
        notes.push(format!(
            "ticks come at {} a second of `t`, and `tick_hz` says {declared}; each keeps its logged time",
            rounded(hz)
        ));
    }
    if ticks.new_laps > 0 {
        let times = counted(ticks.new_laps, "time");
        notes.push(format!(
            "its ticks wrap or restart {times}, and are counted on from there"
        ));
    }
    let states = log.ticked_states.iter().map(|(tick, _)| tick);
    if let Some(apart @ 2..) = median(states.clone().zip(states.skip(1)).map(|(a, b)| b - a)) {
        notes.push(format!(
            "states are {apart} ticks apart, so the truth between them is a straight line"
        ));
    }
    if let Some((count, longest)) = log.own_ticks.hitches {
        let (who, times) = (process.title(), counted(count, "time"));
        notes.push(format!(
            "{who} fell over {HITCH} behind its pace {times}, by {longest} at most"
        ));
    }
    let last_end = run.placed().map(Process::end).max().unwrap_or_default();
    let early_s = (last_end - process.end()).as_secs_f64();
    if process.is_placed() && process.is_over() && early_s > NOTABLE_EARLY_END_S {
        let seconds = process.end().as_secs_f64();
        notes.push(format!(
            "it ends at {seconds:.1} s, and another log goes on"
        ));
    }
    notes
}

fn messages(run: &Run, process: &Process, inbox: &Inbox, is_everyone: bool) -> Vec<String> {
    let is_absent = |name: &&String| {
        is_everyone
            && !run
                .processes
                .iter()
                .any(|it| it.answers_to(NameHash::of(name)))
    };
    let absent = process.log.addressees.iter().filter(is_absent);
    let absent = absent.map(|name| format!("it sends to {name:?}, whose log was not given"));
    let unsent = (inbox.unsent > 0).then(|| {
        let snapshots = counted(inbox.unsent, "snapshot");
        format!("{snapshots} came with no `send` in another log")
    });
    absent.take(NAMED_ADDRESSEES).chain(unsent).collect()
}

fn player(client: &ClientSide, process: &Process) -> Vec<String> {
    let mut notes = Vec::new();
    if client.id <= ClientId::LAST {
        notes.push(format!("{} is {:?}", client.id, process.name));
    }
    if let Some(first) = client.numbering.map(|it| it.first).filter(|it| *it != 0) {
        notes.push(format!(
            "snapshots are numbered from the game's tick {first}"
        ));
    }
    if client.screen.has_matched {
        notes.push(
            "with no `render_tick`, the instant shown was found by matching the shown path to the true one, \
             which can miss a brief stall; log `render_tick` to know it"
                .into(),
        );
    }
    if !client.assumed_predicted.is_empty() {
        notes.push("no `shown` line has a `tick`, so every body that is corrected is taken to be shown predicted".into());
    }
    notes.extend(advice_on_logging(client.unlogged));
    notes
}

fn space(run: &Run) -> Vec<String> {
    let mut notes = Vec::new();
    if let Some(origin) = run.world.origin_m.filter(|it| *it != DVec3::ZERO) {
        notes.push(format!(
            "positions count from {origin} m, with y up, to keep them precise"
        ));
    }
    let corners = run.processes.iter().filter_map(|it| it.log.shown_bounds);
    let furthest_m = corners.flatten().map(|it| it.abs().max_element());
    if let Some(far_m) = furthest_m.reduce(f32::max).filter(|it| *it > FAR_M) {
        notes.push(format!(
            "a body is shown {:.0} km from the session's origin, where positions are rounded to {:.0} mm",
            far_m / 1e3,
            (far_m.next_up() - far_m) * 1e3
        ));
    }
    notes
}
