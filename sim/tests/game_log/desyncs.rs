//! Checksums, named values and rollbacks: games that are out of sync, and healthy ones that look it.

use std::fmt::Write as _;

use laglab_netcore::time::Tick;
use laglab_sim::analysis::findings::{FindingKind, Gap, Judge};
use laglab_sim::analysis::metrics::Account;
use laglab_sim::analysis::review::{Outcome, Triage};
use laglab_sim::evidence::frame::ClientId;
use laglab_sim::scenario::Action;
use serde_json::{Value, json};

use crate::peers::{Game, HEALTHY, HURT, NAMES};
use crate::planted::*;

impl Game {
    fn account(&self) -> Account {
        account(&self.logs())
    }
}

fn account(logs: &Logs) -> Account {
    whole_report(&import(logs)).account.unwrap()
}

fn without(logs: &Logs, event: &str) -> Logs {
    edited(logs, |line| !is(line, event))
}

/// Each desync's client and tick, and the names that differ.
fn desyncs(account: &Account) -> Vec<(u8, i64, Vec<String>)> {
    let found = account
        .findings
        .iter()
        .filter(|it| it.kind == FindingKind::Desync);
    assert_eq!(found.count(), account.desyncs.len());
    let names = |it: &[laglab_sim::analysis::findings::Compared]| {
        it.iter().map(|it| it.name.to_string()).collect()
    };
    (account
        .desyncs
        .iter()
        .map(|it| (it.client.0, it.tick, names(&it.values))))
    .collect()
}

fn both_at(tick: i64, names: &[&str]) -> Vec<(u8, i64, Vec<String>)> {
    let names = Vec::from_iter(names.iter().map(|it| it.to_string()));
    vec![(1, tick, names.clone()), (2, tick, names)]
}

#[track_caller]
fn assert_unchecked(account: &Account, words: &str) {
    assert!(
        account.not_checked.iter().any(|it| it.contains(words)),
        "{account}"
    );
}

#[test]
fn guesses_that_are_mended_or_never_confirmed_are_no_desync() {
    for seed in 1..=12 {
        let (peers, deepest) = (2 + seed as usize % 2, [3, 8, 30][seed as usize % 3]);
        let logs = Game {
            seed,
            peers,
            deepest,
            ticks: 300,
            ..HEALTHY
        }
        .logs();
        for logs in [without(&logs, "rollback"), logs] {
            let report = whole_report(&import(&logs));
            let account = report.account.as_ref().unwrap();
            assert_eq!(account.findings, [], "seed {seed}");
            assert!(
                account.verdicts[0].text.starts_with("In sync up to tick"),
                "{account}"
            );
            let client = &report.clients[0];
            assert_eq!(
                (client.desyncs, client.findings, client.failure),
                (Some(0), Some(0), None)
            );
        }
    }
}

#[test]
fn a_desync_names_its_first_tick_and_only_what_differs_there() {
    for seed in 1..=4 {
        let account = Game { seed, ..HURT }.account();
        assert_eq!(desyncs(&account), both_at(300, &["hero.hp"]), "seed {seed}");
        let finding = &account.findings[0];
        assert_eq!(
            finding.text,
            "Tick 300 is the first at which `blue` and `green` differ. `hero.hp` is `100` on `blue` and `90` on `green`. \
             That is a difference in logic."
        );
        assert_eq!(finding.bodies, ["hero"]);
        assert!((3.0..5.0).contains(&finding.seconds), "{}", finding.seconds);
        let inputs = account.desyncs[0].inputs.iter();
        let inputs = Vec::from_iter(inputs.map(|it| (it.tick, it.values[1].as_deref().unwrap())));
        assert_eq!(inputs, [(297, "14"), (300, "15")]);
    }
}

#[test]
fn values_or_checksums_alone_will_do() {
    let logs = HURT.logs();
    assert_eq!(
        desyncs(&account(&without(&logs, "checksum"))),
        both_at(300, &["hero.hp"])
    );
    let bare = account(&without(&logs, "value"));
    assert_eq!(desyncs(&bare), both_at(300, &[]));
    assert!(
        bare.findings[0]
            .advice
            .starts_with("Log each part of the state as a `value`")
    );

    let sparse = edited(&without(&logs, "value"), |line| {
        !is(line, "checksum") || line["tick"].as_i64().unwrap() % 45 == 0
    });
    let sparse = account(&sparse);
    assert_eq!(desyncs(&sparse), both_at(315, &[]));
    assert!(
        sparse.findings[0]
            .text
            .contains("last compared at tick 270")
    );
}

#[test]
fn checksums_keep_all_64_bits() {
    let mut logs = without(
        &Game {
            deepest: 0,
            ..HEALTHY
        }
        .logs(),
        "value",
    );
    for (peer, log) in logs.chunks_mut(1).enumerate() {
        log[0] = edited(&log.to_vec(), |line| {
            if is(line, "checksum") {
                let is_off = peer == 1 && line["tick"].as_i64() >= Some(200);
                let checksum = u64::MAX - u64::from(is_off);
                // One language prints it as a number, and another as a string.
                line["value"] = [json!(checksum), json!(checksum.to_string())][peer].clone();
            }
            true
        })
        .remove(0);
    }
    assert_eq!(desyncs(&account(&logs)), both_at(200, &[]));
}

#[test]
fn neither_a_wider_number_nor_a_bare_nan_passes_for_agreement() {
    let wide = [u128::MAX, u128::MAX - 1].map(|it| it.to_string());
    for (event, pair) in [
        ("checksum", [&*wide[0], &*wide[1]]),
        ("value", [&*wide[0], &*wide[1]]),
        ("value", ["1.5", "NaN"]),
        ("value", ["1.5", "null"]),
    ] {
        let log = |peer: usize| {
            let mut log = json!({"laglab": 2, "side": "peer"}).to_string();
            for tick in 0..20 {
                let (t, value) = (
                    f64::from(tick) / 60.0,
                    pair[if tick < 10 { 0 } else { peer }],
                );
                let fields =
                    format!(r#""ev": "{event}", "tick": {tick}, "name": "x", "value": {value}"#);
                write!(log, "\n{{\"t\": {t}, {fields}}}").unwrap();
            }
            (NAMES[peer].to_owned(), log)
        };
        let account = account(&vec![log(0), log(1)]);
        assert_eq!(
            account.desyncs.first().map(|it| it.tick),
            Some(10),
            "{pair:?}"
        );
    }
}

#[test]
fn a_last_digit_is_told_from_a_difference_in_logic() {
    let narrow = 12.3_f32;
    let shortest = |number: f32| json!(number.to_string().parse::<f64>().unwrap());
    for (pair, gap) in [
        ([json!(0.3), json!(0.1 + 0.2)], Gap::LastDigitsOfF64),
        (
            [narrow, narrow.next_up()].map(shortest),
            Gap::LastDigitOfF32,
        ),
        (
            [narrow, narrow.next_up()].map(|it| json!(f64::from(it))),
            Gap::LastDigitOfF32,
        ),
        ([json!(12.3), json!(12.30002)], Gap::Slight),
        ([json!(12.3), json!(12.4)], Gap::Logic),
        ([json!(u64::MAX), json!(u64::MAX - 1)], Gap::Logic),
        ([json!(1.5), json!("NaN")], Gap::Logic),
        ([json!(true), json!(false)], Gap::Logic),
    ] {
        let log = |peer: usize| {
            let mut log = json!({"laglab": 2, "side": "peer"}).to_string();
            for tick in 0..20 {
                let value = &pair[if tick < 10 { 0 } else { peer }];
                let line = json!({"t": f64::from(tick) / 60.0, "ev": "value", "tick": tick, "name": "x", "value": value});
                write!(log, "\n{line}").unwrap();
            }
            (NAMES[peer].to_owned(), log)
        };
        let account = account(&vec![log(0), log(1)]);
        let desync = &account.desyncs[0];
        assert_eq!(
            (desync.tick, desync.values[0].gap),
            (10, Some(gap)),
            "{pair:?}"
        );
    }
}

#[test]
fn of_three_machines_the_odd_one_has_the_finding() {
    let mut logs = Game { peers: 3, ..HURT }.logs();
    // The one that made the majority leaves early.
    logs[2] = edited(&logs[2..].to_vec(), |line| t(line) < 8.0).remove(0);
    let account = account(&logs);
    assert_eq!(desyncs(&account), [(2, 300, vec!["hero.hp".to_owned()])]);
    assert!(
        account.findings[0]
            .text
            .contains("`green` is the odd one out: `blue` and `red` agree")
    );
    assert!(
        account.verdicts[0]
            .text
            .ends_with("but green is out of sync")
    );
    assert_eq!(account.verdicts[1].text, "Out of sync from tick 300");
}

#[test]
fn a_stalled_peers_guesses_wait_for_its_rollback_however_late() {
    let game = Game {
        ticks: 300,
        ..HEALTHY
    };
    let mut logs = game.logs();
    let mut guess = |t: f64, ticks: std::ops::RangeInclusive<i64>, is_guess| {
        for (peer, (_, log)) in logs.iter_mut().enumerate() {
            (ticks.clone()).for_each(|tick| game.write_tick(log, t, peer, tick, is_guess));
        }
        account(&logs)
    };
    guess(5.0, 290..=300, false);
    let stalled = guess(5.1, 301..=330, true);
    assert_eq!(stalled.findings, []);
    assert_unchecked(&stalled, "differ from tick 301 on");
    guess(13.0, 301..=330, false);
    let resumed = guess(13.1, 331..=500, false);
    assert_eq!(resumed.findings, []);
    assert!(
        !resumed.not_checked.concat().contains("differ"),
        "{resumed}"
    );
}

#[test]
fn a_lockstep_game_that_halts_at_its_desync_has_it() {
    let account = Game {
        deepest: 0,
        ticks: 300,
        ..HURT
    }
    .account();
    assert_eq!(desyncs(&account), both_at(300, &["hero.hp"]));
}

#[test]
fn ticks_may_wrap_and_the_match_may_outlast_what_is_kept() {
    let wrapped = |fault| {
        let game = Game {
            ticks: 2400,
            fault,
            ..HEALTHY
        };
        account(&edited(&without(&game.logs(), "value"), |line| {
            for field in ["tick", "from_tick", "to_tick"] {
                change(line, field, |tick| tick % 256.0);
            }
            true
        }))
    };
    assert_eq!(wrapped(HEALTHY.fault).findings, []);
    assert_eq!(desyncs(&wrapped(HURT.fault)), both_at(300 % 256, &[]));
}

#[test]
fn what_cannot_be_compared_is_said_and_never_called_well() {
    let logs = HURT.logs();
    let edit_second = |edit: fn(&mut Line) -> bool| {
        vec![logs[0].clone(), edited(&logs[1..].to_vec(), edit).remove(0)]
    };
    let shifted = edit_second(|line| {
        (["tick", "from_tick", "to_tick"].iter())
            .for_each(|field| change(line, field, |tick| tick + 5000.0));
        true
    });
    let renamed = edit_second(|line| {
        line.insert("id".into(), "villain".into());
        !is(line, "checksum")
    });
    for (logs, why) in [
        (logs[..1].to_vec(), "only one machine"),
        (shifted, "no other machine logged any of ticks 1 to 600"),
        (renamed, "a value of one name"),
    ] {
        let report = whole_report(&import(&logs));
        let account = report.account.as_ref().unwrap();
        assert_unchecked(account, why);
        assert!(
            account.verdicts[0].text.starts_with("No verdict"),
            "{account}"
        );
        assert_eq!(
            (report.clients[0].desyncs, report.clients[0].findings),
            (None, None)
        );
    }
    assert_unchecked(
        &account(&edit_second(|line| t(line) < 4.0)),
        "could not be compared",
    );
}

#[test]
fn a_checksum_may_be_printed_signed_on_one_machine() {
    for bits in [32, 64] {
        let printed = |game: Game| {
            let logs = without(&game.logs(), "value");
            let print = |peer: usize| {
                edited(&vec![logs[peer].clone()], |line| {
                    if is(line, "checksum") {
                        let (sum, spare) = (line["value"].as_u64().unwrap(), 64 - bits);
                        line["value"] =
                            [json!(sum >> spare), json!(sum.cast_signed() >> spare)][peer].clone();
                    }
                    true
                })
            };
            desyncs(&account(&[print(0), print(1)].concat()))
        };
        assert_eq!(printed(HEALTHY), []);
        assert_eq!(printed(HURT), both_at(300, &[]));
    }
}

#[test]
fn a_desync_that_is_only_hidden_is_not_cured() {
    let broken = without(&HURT.logs(), "value");
    let constant = edited(&broken, |line| {
        change(line, "value", |_| 0.0);
        true
    });
    assert_unchecked(&account(&constant), "the checksum never changes");
    let early_end = edited(&broken[1..].to_vec(), |line| t(line) < 4.0);
    let left_early = [&broken[..1], &early_end].concat();
    let unsettled = Game { ticks: 325, ..HURT }.logs();
    for hidden in [&constant, &left_early, &unsettled] {
        let verdict = compared(&broken, hidden);
        assert_ne!(verdict.result, Outcome::Better, "{}", verdict.summary);
    }
    assert_eq!(compared(&broken, &HEALTHY.logs()).result, Outcome::Better);

    let report = figures(&import(&unsettled));
    assert_eq!((report.findings, report.desyncs), (None, None));
    let caveat = Triage::of(&review_of(&unsettled)).players[0].caveat();
    assert!(caveat.unwrap().starts_with("perhaps out of sync"));
}

#[test]
fn a_value_that_is_each_machines_own_is_left_out_and_named() {
    let mut logs = HURT.logs();
    for (peer, log) in logs.chunks_mut(1).enumerate() {
        log[0] = edited(&log.to_vec(), |line| {
            if is(line, "value") && line["name"] == "mood" {
                line["value"] = NAMES[peer].into();
            }
            true
        })
        .remove(0);
    }
    let account = account(&logs);
    assert_eq!(desyncs(&account), both_at(300, &["hero.hp"]));
    assert_unchecked(&account, "`hero.mood`");
}

#[test]
fn a_predicting_clients_values_are_a_misprediction() {
    let with_a_server = |fault| {
        let mut logs = without(
            &Game {
                deepest: 0,
                fault,
                ..HEALTHY
            }
            .logs(),
            "checksum",
        );
        for ((_, log), side) in logs.iter_mut().zip(["server", "client"]) {
            *log = log.replacen("peer", side, 1);
        }
        account(&logs)
    };
    assert_eq!(with_a_server(HEALTHY.fault).findings, []);
    let account = with_a_server(HURT.fault);
    let [finding] = &account.findings[..] else {
        panic!("{account}")
    };
    assert_eq!(finding.kind, FindingKind::Misprediction);
    assert!(
        finding
            .text
            .ends_with("`hero.hp`, at tick 300: `90` here and `100` on the server.")
    );
}

#[test]
fn beside_a_server_with_states_only_a_difference_that_lasts_is_a_desync() {
    let kinds = |fault| {
        let mut logs = Game {
            deepest: 0,
            fault,
            ..HEALTHY
        }
        .logs();
        logs[0] = edited(&logs[..1].to_vec(), |line| {
            line.entry("side")
                .and_modify(|side| *side = "server".into());
            if is(line, "value") && line["name"] == "x" {
                line["ev"] = "state".into();
                line.insert("p".into(), json!([line["value"], 0]));
            }
            true
        })
        .remove(0);
        Vec::from_iter(account(&logs).findings.iter().map(|it| it.kind))
    };
    assert_eq!(kinds(HURT.fault), [FindingKind::Desync]);
    let put_right: fn(usize, i64, &mut Value) = |peer, tick, state| {
        if peer == 1 && tick % 100 > 90 {
            state["hp"] = json!(90);
        }
    };
    assert_eq!(kinds(put_right), [FindingKind::Misprediction]);
}

#[test]
fn a_seen_misprediction_names_its_first_value_though_a_correction_replaced_it() {
    let mut server =
        json!({"laglab": 2, "side": "server", "tick_hz": 60, "unix_s": 1.79e9}).to_string();
    let mut client = json!({"laglab": 2, "side": "client", "unix_s": 1.79e9}).to_string();
    let values = |log: &mut String, t: f64, tick: i32, stamina: i32, x: f64| {
        for (name, value) in [("x", json!(x)), ("stamina", json!(stamina))] {
            write!(log, "\n{}", json!({"t": t, "ev": "value", "tick": tick, "id": "hero", "name": name, "value": value})).unwrap();
        }
    };
    for tick in 0..360 {
        let (t, x) = (f64::from(tick) / 60.0, f64::from(tick) / 12.0);
        write!(
            server,
            "\n{}",
            json!({"t": t, "ev": "state", "tick": tick, "id": "hero", "p": [x, 0]})
        )
        .unwrap();
        values(&mut server, t, tick, 0, x);
        let is_wrong = (180..192).contains(&tick);
        let shown = x + if is_wrong {
            f64::from(tick - 180) / 16.0
        } else {
            0.0
        };
        if tick == 192 {
            write!(client, "\n{}", json!({"t": t, "ev": "correction", "tick": 191, "id": "hero", "predicted": [x + 0.7, 0], "actual": [x, 0]})).unwrap();
            (180..192).for_each(|again| values(&mut client, t, again, 0, f64::from(again) / 12.0));
        }
        values(&mut client, t, tick, is_wrong.into(), shown);
        write!(client, "\n{}", json!({"t": t, "ev": "frame"})).unwrap();
        write!(
            client,
            "\n{}",
            json!({"t": t, "ev": "shown", "tick": tick, "id": "hero", "p": [shown, 0]})
        )
        .unwrap();
    }
    let account = account(&vec![("server".into(), server), ("client".into(), client)]);
    assert_eq!(desyncs(&account), []);
    let finding = account
        .findings
        .iter()
        .find(|it| it.kind == FindingKind::Misprediction);
    assert!(
        finding
            .unwrap()
            .text
            .contains("was `hero.stamina`, at tick 180"),
        "{account}"
    );
}

#[test]
fn positions_explain_a_checksum_where_no_value_does() {
    let logs = edited(&HURT.logs(), |line| {
        if is(line, "value") && line["name"] == "hp" {
            line["ev"] = "state".into();
            line.insert("p".into(), json!([line["value"], 0]));
        }
        !is(line, "value")
    });
    assert_eq!(desyncs(&account(&logs)), both_at(300, &["hero.position"]));
}

#[test]
fn a_logged_game_has_its_rollbacks_and_its_guessed_ticks() {
    let logs = HEALTHY.logs();
    let recording = import(&logs);
    let frames = frames(&recording);
    let sides = || {
        frames
            .iter()
            .filter_map(|frame| frame.client(ClientId::FIRST))
    };
    let rollbacks = sides().flat_map(|it| &it.rollbacks);
    assert_eq!(rollbacks.count(), logs[0].1.matches("rollback").count());
    let last = sides().next_back().unwrap().pending.clone().unwrap();
    assert!(last.present >= Tick(599) && (1..=8).contains(&last.present.since(last.confirmed)));
    assert_eq!(
        figure(&figures(&recording), "rollback_ticks.max"),
        Some(8.0)
    );
}

#[test]
fn a_growing_recording_never_calls_a_guess_a_desync() {
    let mut judge = Judge::default();
    for frame in frames(&import(
        &Game {
            peers: 3,
            ticks: 240,
            ..HEALTHY
        }
        .logs(),
    )) {
        judge.push(&frame);
        assert_eq!(judge.desync(ClientId::FIRST), None, "{}", frame.tick);
    }
    assert_eq!(judge.desyncs(ClientId::FIRST), Some(0));
}

#[test]
fn an_emulated_desync_is_the_same_in_the_session_and_in_its_logs() {
    for mode in ["lockstep", "rollback"] {
        let sets =
            format!("scene=arena clients=2 client.mode={mode} link.delay_ms=60 link.loss_pct=5");
        let mut planted = Planted::new(&sets, 5.0);
        let both = |planted: &Planted| {
            let (session, logs) = planted.run();
            [session, import(&logs)].map(|it| whole_report(&it))
        };
        for report in both(&planted) {
            assert_eq!(report.clients[0].desyncs, Some(0), "{mode}");
            assert_eq!(report.clients[0].rollbacks > Some(0), mode == "rollback");
        }
        planted.act(
            2.0,
            Action::Desync {
                client: ClientId(2),
            },
        );
        let [ours, theirs] = both(&planted).map(|it| it.account.unwrap());
        let [(2, _, names)] = &desyncs(&ours)[..] else {
            panic!("{ours}")
        };
        assert!(names[0].ends_with(".x"), "{ours}");
        assert_eq!(desyncs(&theirs), desyncs(&ours), "{mode}");
        assert_eq!(theirs.findings[0].text, ours.findings[0].text);
    }
}
