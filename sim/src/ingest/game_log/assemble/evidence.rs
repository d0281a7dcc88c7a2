//! What the logs lack about one player, and what kind of client that leaves it looking like.

use crate::evidence::choices::Mode;
use crate::evidence::frame::{LogItem, Unlogged};
use crate::ingest::game_log::align::{Process, Run, Setting};

/// Going by what has been read. `interpolates` is whether it shows a body that it does not predict,
/// if it shows any.
pub(super) fn of(run: &Run, player: usize, interpolates: Option<bool>) -> (Unlogged, Mode) {
    let (seen, inbox) = (run.processes[player].log.seen, &run.inboxes[player]);
    let any = |test: fn(&Process) -> bool| run.processes.iter().any(test);
    let has_truth = any(|it| it.log.seen.state.is_some());
    let (has_recv, has_shown) = (seen.recv.first_at.is_some(), seen.shown.is_some());
    let has_sends = match has_recv {
        true => inbox.has_sends(),
        false => any(|it| it.log.seen.send.first_at.is_some()),
    };
    let has_clock = seen.render_tick && inbox.home.is_some();
    let knows_contents = has_sends || inbox.home.is_some_and(|home| home != player);
    let can_match = has_truth && has_shown && has_recv && knows_contents;
    // Where every body is predicted, there is no render time to log.
    let is_all_predicted = !has_clock && interpolates == Some(false);
    let mode = if is_all_predicted && (seen.predicted_pose || seen.correction) {
        Mode::FastForward
    } else if seen.predicted_pose || seen.correction {
        Mode::Reconcile
    } else {
        Mode::Interpolate
    };
    let has_instant = match is_all_predicted {
        true => seen.predicted_pose,
        false => has_clock || can_match,
    };
    let has_bytes = seen.recv.bytes || (has_sends && any(|it| it.log.seen.send.bytes));
    let has_rotations = seen.shown_rotation && any(|it| it.log.seen.true_rotation);
    let mut owners = run.placed().filter(|it| it.log.seen.state.is_some());
    let shares_clock = has_recv || (is_timed(&run.processes[player]) && owners.all(is_timed));
    let logged = [
        (LogItem::Internals, false),
        (LogItem::State, has_truth),
        (LogItem::Send, has_sends),
        (LogItem::Recv, has_recv),
        (LogItem::Frame, seen.frame.is_some()),
        (LogItem::RenderTick, has_instant),
        (LogItem::RenderClock, has_clock),
        (LogItem::Shown, has_shown),
        (LogItem::Correction, seen.correction),
        (LogItem::Rtt, run.processes[player].log.least_rtt.is_some()),
        (LogItem::Bytes, has_bytes),
        (LogItem::Rotation, has_rotations),
        (LogItem::SharedClock, shares_clock),
        (LogItem::Ticks, inbox.home.is_some()),
    ];
    let lacking = logged.into_iter().filter(|(_, is_logged)| !is_logged);
    (lacking.map(|(item, _)| item).collect(), mode)
}

/// A clock that is set by the ticks drawn is out by the very delay that is to be measured.
fn is_timed(process: &Process) -> bool {
    match process.setting {
        Some(Setting::Base | Setting::WallClock) => true,
        Some(Setting::Messages(_)) => process.log.seen.recv.first_at.is_some(),
        Some(Setting::Poses | Setting::Nothing) | None => false,
    }
}
