//! Tells logs of different runs from the logs of one run that went wrong. Two runs of one game often
//! have the same ticks, so their timing and their paths are compared too. A broken run may show
//! anything once it has broken, so only the way that a log begins can count against it.

use glam::Vec3;
use laglab_netcore::time::Micros;

use super::clock::Clock;
use super::inbox::{Arrival, Inbox};
use super::process::Process;
use crate::ingest::game_log::bodies::{LoggedPose, NameHash, pose_of};
use crate::ingest::game_log::file::LogError;
use crate::ingest::game_log::header::Side;

/// No steady clock runs this much slow.
const WILD_DRIFT: f64 = -0.05;
/// A snapshot that left this late left in a hitch.
const HITCH: Micros = Micros::from_millis(100);
/// Poses are sampled this far apart, a few bodies at a time, until there are enough.
const SAMPLE_SPACING: Micros = Micros::from_millis(200);
const SAMPLED_BODIES: usize = 3;
pub(super) const ENOUGH_SAMPLES: usize = 45;
pub(super) const FEWEST_SAMPLES: usize = 10;
/// A shown body is looked for on the true path from this long before its frame to a little after.
pub(super) const PATH_BEFORE: Micros = Micros::from_secs(3);
const PATH_AFTER: Micros = Micros::from_secs(1);
const OFF_PATH_M: f32 = 0.25;

/// How the first poses that a log shows lie on the true paths.
pub(super) enum Paths {
    Agree,
    /// Too little moved.
    Unknown,
    Differ(String),
    /// It shows none of the bodies that have one.
    Unrelated(String),
}

pub(super) fn about_both(one: &Process, other: &Process, cause: &str) -> LogError {
    let files = format!("{} and {}", one.reader.file, other.reader.file);
    LogError::in_file(&files, cause)
}

pub(super) fn refusal(one: &Process, other: &Process, evidence: &str) -> LogError {
    let cause = format!("these are logs of different runs: {evidence}");
    about_both(one, other, &cause)
}

/// For evidence that a mistake in the logging could explain as well.
pub(super) fn doubt(one: &Process, other: &Process, evidence: &str) -> LogError {
    let cause = format!("the second does not fit the first, as if from another run: {evidence}");
    about_both(one, other, &cause)
}

/// Refuses a log that is known to end before `base` begins, if its first line is at `offset`.
pub(super) fn check_overlap(base: &Process, log: &Process, offset: Micros) -> Result<(), LogError> {
    match log
        .length()
        .map(|length| (base.start() - offset - length).as_secs_f64())
    {
        Some(seconds) if seconds > 0.0 => {
            let evidence =
                format!("by `unix_s`, the second ends {seconds:.0} s before the first begins");
            Err(refusal(base, log, &evidence))
        }
        _ => Ok(()),
    }
}

/// For a log that received nothing which `sender` sent.
pub(super) fn nothing_shared(sender: &Process, log: &Process) -> LogError {
    let ticks = [&sender.log.own_ticks, &log.log.heard_ticks];
    let ticks = ticks.map(|it| it.first_logged.zip(it.logged().next_back()));
    let evidence = match ticks {
        [Some((a, (b, _))), Some((c, _))] => {
            format!("the first has ticks {a} to {b}, and the second begins at {c}")
        }
        _ => "the second received no `key` that the first sent".into(),
    };
    misnamed(sender, log).unwrap_or_else(|| refusal(sender, log, &evidence))
}

fn misnamed(sender: &Process, log: &Process) -> Option<LogError> {
    let (sends, names) = (&sender.log.sends, &sender.log.addressees);
    let is_named = names.iter().any(|it| log.answers_to(NameHash::of(it)));
    let is_left_out = !is_named && sends.iter().all(|it| it.other_end.is_some());
    let other = names.first().filter(|_| is_left_out)?;
    Some(log.error(format!(
        "its name is {:?}, but {} sends only to others, such as {other:?}; `name` must match `to`",
        log.name, sender.reader.file
    )))
}

/// For a log whose clock has just been fitted by the messages from `sender`.
pub(super) fn check_messages(
    sender: &Process,
    log: &Process,
    inbox: &Inbox,
) -> Result<(), LogError> {
    let refuse = |evidence: &str| Err(refusal(sender, log, evidence));
    // A peer's unpaired messages may be from others, whose logs were not given.
    if sender.header().side != Side::Server || log.log.seen.recv.first_at.is_none() {
        return Ok(());
    }
    if let Some(error) = misnamed(sender, log) {
        return Err(error);
    }
    let (unsent, all) = (inbox.unsent, inbox.expected);
    if unsent * 2 > all {
        return refuse(&format!(
            "the server never sent {unsent} of the first {all} snapshots that the client received"
        ));
    }
    if log.clock.drift() < WILD_DRIFT {
        return refuse("the same ticks take far longer in the first; is `t` in seconds in both?");
    }
    // A client that was not held up by a hitch was not listening to this server.
    let timing = |arrival: &Arrival| {
        let journey = inbox.journey(arrival).filter(|_| arrival.link > 0)?;
        let (tick, left_at) = (journey.tick?, journey.left_at?);
        let delay = log.clock.session_time(arrival.at) - sender.clock.session_time(left_at);
        let late = left_at - sender.log.own_ticks.time_of(tick as f64);
        (inbox.links.len() == 2).then_some((tick, late, delay))
    };
    let timings = || inbox.arrivals.iter().filter_map(timing);
    let on_time = timings().filter(|(_, late, _)| *late < HITCH / 10);
    let least = on_time.map(|(.., delay)| delay).min();
    let came_early = |&(_, late, delay): &(_, Micros, Micros)| {
        late > HITCH && least.is_some_and(|least| least - delay > late * 3 / 4)
    };
    match timings().find(came_early) {
        Some((tick, ..)) => refuse(&format!(
            "the client had snapshot {tick} before the server sent it"
        )),
        None => Ok(()),
    }
}

/// The placed logs that have true states.
pub(super) fn owners(all: &[Process]) -> impl Iterator<Item = &Process> {
    (all.iter()).filter(|it| it.is_placed() && it.log.seen.state.is_some())
}

/// Some of the moving poses that `log` draws from updates, with their times on its own clock.
pub(super) fn sampled_moves(log: &Process) -> impl Iterator<Item = (Micros, &LoggedPose)> {
    let frames = &log.log.frames;
    let mut next_at = Micros(i64::MIN);
    (frames.iter().zip(frames.iter().skip(1))).flat_map(move |(before, frame)| {
        let has_moved = |pose: &&LoggedPose| {
            let before = pose_of(&before.poses, &pose.body);
            !pose.is_predicted && before.is_some_and(|it| it.position != pose.position)
        };
        let wanted = if frame.at < next_at {
            0
        } else {
            SAMPLED_BODIES
        };
        let mut moves = frame.poses.iter().filter(has_moved).take(wanted).peekable();
        if moves.peek().is_some() {
            next_at = frame.at + SAMPLE_SPACING;
        }
        moves.map(|pose| (frame.at, pose))
    })
}

/// `clock` is the one that `log` would have.
pub(super) fn compare_paths(all: &[Process], log: &Process, clock: &Clock) -> Paths {
    let frames = &log.log.frames;
    let mut shown = frames.iter().flat_map(|frame| &frame.poses).peekable();
    let mut truth = owners(all)
        .flat_map(|it| it.log.states())
        .flat_map(|it| &it.poses);
    if let Some((first, other)) = shown.peek().copied().zip(truth.next())
        && !shown.any(|pose| pose.body.has_state())
    {
        return Paths::Unrelated(format!(
            "it shows {:?} and no body that has a `state`, such as {:?}. A body needs the same `id` in every log",
            first.body.name, other.body.name
        ));
    }
    let verdicts = sampled_moves(log).filter_map(|(at, pose)| {
        let at = clock.session_time(at);
        let is_stray = owners(all).find_map(|owner| is_off_path(owner, at, pose))?;
        Some(is_stray.then_some(&pose.body.name))
    });
    let verdicts = Vec::from_iter(verdicts.take(ENOUGH_SAMPLES));
    let (judged, strays) = (verdicts.len(), Vec::from_iter(verdicts.iter().flatten()));
    match strays.first() {
        _ if judged < FEWEST_SAMPLES => Paths::Unknown,
        Some(body) if strays.len() * 5 > judged * 4 => Paths::Differ(format!(
            "from its start, it shows {body:?} where the server never had it. Check that the logs \
             are of one run, and that their `up`, `hand` and `unit_m` are right"
        )),
        _ => Paths::Agree,
    }
}

/// `None` where it says nothing, because `owner` did not move the body then.
fn is_off_path(owner: &Process, at: Micros, shown: &LoggedPose) -> Option<bool> {
    let at = owner.clock.own_time(at);
    let states = owner.log.states_in(at - PATH_BEFORE, at + PATH_AFTER);
    let path: Vec<Vec3> = states
        .filter_map(|state| Some(pose_of(&state.poses, &shown.body)?.position))
        .collect();
    let distances = path.iter().map(|it| it.distance(shown.position));
    let nearest_m = distances.reduce(f32::min)?;
    let strides = path.array_windows().map(|[a, b]| a.distance(*b));
    let stride_m = strides.reduce(f32::max)?;
    (stride_m > 0.0).then_some(nearest_m > OFF_PATH_M + 2.0 * stride_m)
}
