//! A server that steps by one timer and sends by another, and a client that draws each update as it comes.

use std::fmt::Write;

use laglab_sim::analysis::findings::FindingKind::*;

use super::partial::kinds;
use crate::planted::Logs;

const STEP_S: f64 = 0.016;
const SEND_S: f64 = 0.05;
const DELAY_S: f64 = 0.04;

/// The link holds everything back in the stretch `held`.
fn logs(held: std::ops::Range<f64>, steps_after_s: f64) -> Logs {
    let place = |t: f64| format!("[{},{},0]", 4.0 * t.cos(), 4.0 * t.sin());
    let header = |side| format!("{{\"laglab\":2,\"side\":\"{side}\",\"unix_s\":1790000000}}\n");
    let (mut server, mut client) = (header("server"), header("client"));
    let (mut stepped_s, mut updates) = (0.0, Vec::new());
    let step = |log: &mut String, t: f64| {
        let p = place(t);
        writeln!(log, r#"{{"t":{t},"ev":"state","id":"bat","p":{p}}}"#).unwrap();
        t
    };
    for key in 1..200 {
        let t = f64::from(key) * SEND_S;
        while stepped_s + STEP_S < t {
            stepped_s = step(&mut server, stepped_s + STEP_S);
        }
        writeln!(server, r#"{{"t":{t},"ev":"send","key":{key}}}"#).unwrap();
        let leaves_s = if held.contains(&t) { held.end } else { t };
        updates.push((leaves_s + DELAY_S, key, stepped_s));
        // Timers that are both due fire in one turn of an event loop.
        if key % 3 == 0 {
            stepped_s = step(&mut server, t + steps_after_s);
        }
    }
    let (mut updates, mut shown) = (updates.into_iter().peekable(), None);
    for t in (1..595).map(|frame| f64::from(frame) / 60.0) {
        while let Some((at, key, taken_s)) = updates.next_if(|it| it.0 <= t) {
            writeln!(client, r#"{{"t":{at},"ev":"recv","key":{key}}}"#).unwrap();
            shown = Some(place(taken_s));
        }
        writeln!(client, r#"{{"t":{t},"ev":"frame"}}"#).unwrap();
        if let Some(p) = &shown {
            writeln!(client, r#"{{"t":{t},"ev":"shown","id":"bat","p":{p}}}"#).unwrap();
        }
    }
    vec![
        ("server.jsonl".into(), server),
        ("client.jsonl".into(), client),
    ]
}

#[test]
fn a_step_just_after_a_send_is_not_in_that_message() {
    for steps_after_s in [0.0003, 0.003] {
        assert_eq!(kinds(&logs(0.0..0.0, steps_after_s)), [NoInterpolation]);
    }
}

#[test]
fn a_judder_does_not_hide_a_freeze_of_the_network() {
    assert_eq!(
        kinds(&logs(5.01..5.42, 0.003)),
        [NoInterpolation, LatePacket]
    );
}
