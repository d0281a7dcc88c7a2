//! Games that break off, and games of which only a part was logged.

use laglab_sim::analysis::findings::FindingKind::{self, *};
use laglab_sim::analysis::metrics::Failure;

use super::design::{Design, Logging, Technique};
use super::motion::Gait;
use super::{judge, play};
use crate::planted::{FIRST, Line, Logs, edited, figures, has_note, import, is, t};

/// Bodies that never rest, on a 144 Hz screen.
fn logs(fault: Option<FindingKind>, logging: Logging) -> Logs {
    let drawn = Design::new(7, fault);
    play::logs(&Design {
        technique: if fault.is_some() {
            drawn.technique
        } else {
            Technique::Interpolates
        },
        gaits: vec![Gait::Circles, Gait::Bounces],
        screen_hz: 144.0,
        is_lossy: false,
        logging,
        ..drawn
    })
}

pub fn kinds(logs: &Logs) -> Vec<FindingKind> {
    let recording = import(logs);
    let findings = judge(&recording).findings(FIRST, recording.bodies());
    findings.iter().map(|it| it.kind).collect()
}

fn is_after(line: &Line, seconds: f64) -> bool {
    let origin_s = if t(line) > play::CLIENT_ORIGIN_S {
        play::CLIENT_ORIGIN_S
    } else {
        play::SERVER_ORIGIN_S
    };
    t(line) > origin_s + seconds
}

#[test]
fn a_client_that_stops_drawing_is_rough_to_the_end() {
    let hung = edited(&logs(None, Logging::Everything), |line| {
        !(is_after(line, 5.0) && (is(line, "frame") || is(line, "shown")))
    });
    assert_eq!(kinds(&hung), [ClientHitch]);
    let report = figures(&import(&hung));
    assert!(
        report.stutters_per_min > Some(30.0) && report.rough_pct > Some(60.0),
        "{report:?}"
    );
}

#[test]
fn a_server_that_dies_is_named_and_fails_the_run() {
    for logging in [Logging::Everything, Logging::PosesAlone] {
        let held = std::cell::RefCell::new(std::collections::BTreeMap::new());
        let died = edited(&logs(None, logging), |line| {
            if is(line, "shown") {
                let (id, mut held) = (line["id"].to_string(), held.borrow_mut());
                match is_after(line, 5.1) {
                    true => line["p"].clone_from(&held[&id]),
                    false => drop(held.insert(id, line["p"].clone())),
                }
            }
            !is_after(line, 5.0) || is(line, "frame") || is(line, "shown")
        });
        assert_eq!(kinds(&died), [ServerHitch], "{logging:?}");
        assert_eq!(figures(&import(&died)).failure, Some(Failure::ServerEnded));
    }
}

#[test]
fn a_servers_log_that_ends_early_is_no_clean_run_unless_it_was_only_shut_down_first() {
    let cut_at = |seconds| {
        let is_kept = move |line: &mut Line| !(is(line, "state") && is_after(line, seconds));
        import(&edited(&logs(None, Logging::PosesAlone), is_kept))
    };
    let early = cut_at(5.0);
    assert_eq!(figures(&early).failure, Some(Failure::ServerEnded));
    assert_eq!(
        judge(&early).verdict(FIRST),
        "No verdict: the server's log ends early"
    );
    let shut_down = cut_at(11.5);
    assert_eq!(figures(&shut_down).failure, None);
    assert_eq!(judge(&shut_down).verdict(FIRST), "No stutters");
}

#[test]
fn a_client_alone_is_judged_against_its_own_pace_and_says_so() {
    let alone = |fault| logs(fault, Logging::PosesAlone).split_off(1);
    assert_eq!(kinds(&alone(None)), []);
    for kind in [NoInterpolation, Chasing, WrongPose] {
        assert_eq!(kinds(&alone(Some(kind))).first(), Some(&kind));
    }
    assert!(!kinds(&alone(Some(FixedStep))).is_empty());
    let unchecked = judge(&import(&alone(None))).not_checked(FIRST);
    assert!(
        unchecked.iter().any(|it| it.contains("their own pace")),
        "{unchecked:?}"
    );
}

#[test]
fn with_no_poses_the_verdict_says_that_the_picture_was_not_checked() {
    let blind = |fault| edited(&logs(fault, Logging::Everything), |line| !is(line, "shown"));
    assert_eq!(kinds(&blind(Some(PacketLoss))), [PacketLoss]);
    let juddering = import(&blind(Some(WrongPose)));
    assert_eq!(
        judge(&juddering).verdict(FIRST),
        "No stalls, but the picture was not checked"
    );
    assert_eq!(figures(&juddering).rough_pct, None);
}

#[test]
fn a_finding_names_only_the_body_that_it_touched() {
    let recording = import(&logs(Some(StuckBody), Logging::Packets));
    let findings = judge(&recording).findings(FIRST, recording.bodies());
    assert_eq!(findings[0].bodies, ["body0"]);
    assert!(
        findings[0].text.starts_with("`body0` stands still"),
        "{findings:?}"
    );
}

/// Changes each position in the lines of `event`.
fn moved(logs: &Logs, event: &str, change: impl Fn(f64) -> f64) -> Logs {
    edited(logs, |line| {
        if is(line, event) {
            let place = line["p"].as_array().unwrap().iter();
            line["p"] = place.map(|it| change(it.as_f64().unwrap())).collect();
        }
        true
    })
}

#[test]
fn rounding_to_pixels_is_no_judder_and_hides_none() {
    let in_pixels = |fault| {
        let logs = moved(&logs(fault, Logging::Packets), "state", |it| 16.0 * it);
        moved(&logs, "shown", |it| (16.0 * it).round())
    };
    assert_eq!(kinds(&in_pixels(None)), []);
    assert!(
        judge(&import(&in_pixels(None)))
            .verdict(FIRST)
            .contains("rounded")
    );
    assert_eq!(
        kinds(&in_pixels(Some(NoInterpolation))).first(),
        Some(&NoInterpolation)
    );
}

#[test]
fn a_body_that_moves_by_whole_cells_can_be_stuck() {
    let by_cells = |fault| {
        let cell = |it: f64| (it / 2.0).round() * 2.0;
        moved(
            &moved(&logs(fault, Logging::PosesAlone), "state", cell),
            "shown",
            cell,
        )
    };
    assert_eq!(kinds(&by_cells(Some(StuckBody))).first(), Some(&StuckBody));
}

#[test]
fn bodies_that_flicker_or_vanish_are_no_clean_run() {
    let without = |is_missing: fn(&Line) -> bool| {
        edited(&logs(None, Logging::PosesAlone), |line| {
            !(is(line, "shown") && is_missing(line))
        })
    };
    assert_eq!(kinds(&without(|line| t(line) % 0.2 < 0.02)), [WrongPose]);
    let vanished = import(&without(|line| is_after(line, 4.0)));
    assert_eq!(figures(&vanished).failure, Some(Failure::ShowedNothing));
    assert!(judge(&vanished).verdict(FIRST).contains("no body is shown"));
}

#[test]
fn a_stuck_body_whose_last_bit_flickers_is_still_stuck() {
    let flickering = edited(&logs(Some(StuckBody), Logging::PosesAlone), |line| {
        if is(line, "shown") && t(line) % 0.02 < 0.01 {
            let x = line["p"][0].as_f64().unwrap() as f32;
            line["p"][0] = x.next_up().into();
        }
        true
    });
    assert_eq!(kinds(&flickering), [StuckBody]);
}

#[test]
fn a_slow_wall_clock_is_set_by_the_poses_and_changes_no_finding() {
    let skewed = |fault, skew_s: f64| {
        edited(&logs(fault, Logging::PosesAlone), |line| {
            if line.get("side").is_some_and(|side| side == "client") {
                line["unix_s"] = (line["unix_s"].as_f64().unwrap() + skew_s).into();
            }
            true
        })
    };
    for fault in [None, Some(NoInterpolation), Some(StuckBody)] {
        for skew_s in [0.0, -0.8, -2.3] {
            let logs = skewed(fault, skew_s);
            assert_eq!(kinds(&logs), Vec::from_iter(fault), "{skew_s}");
            let (recording, is_skewed) = (import(&logs), skew_s != 0.0);
            assert_eq!(has_note(&recording, "set by its poses"), is_skewed);
            assert_eq!(figures(&recording).view_delay_ms.is_none(), is_skewed);
        }
    }
}

#[test]
fn a_smooth_picture_that_is_far_behind_or_seldom_drawn_is_not_called_healthy() {
    let findings = |change: fn(&mut Design)| {
        let mut design = Design {
            technique: Technique::Interpolates,
            gaits: vec![Gait::Circles],
            is_lossy: false,
            logging: Logging::Everything,
            ..Design::new(7, None)
        };
        change(&mut design);
        let logs = play::logs(&design);
        assert_eq!(kinds(&logs), []);
        figures(&import(&logs)).findings
    };
    assert_eq!(findings(|it| it.screen_hz = 30.0), Some(0));
    assert_eq!(findings(|it| it.screen_hz = 12.0), None);
    assert_eq!(findings(|it| it.delay_s = 0.6), Some(0));
    assert_eq!(findings(|it| it.delay_s = 1.3), None);
}
