//! A simulator that tries to break Laglab. From one seed it draws a scenario full of trouble, runs
//! it, heals the link, and hands the evidence to separate checkers.
//!
//! `LAGLAB_SEEDS=0..20000 cargo test --release --test simulator` runs other seeds.
//! With `LAGLAB_MODE=rollback` as well, it runs only those that start in that mode.

mod checkers;
mod courier;
mod draw;
mod honesty;
mod reviews;
mod scripts;
mod trial;

use std::ops::Range;
use std::panic::{AssertUnwindSafe, catch_unwind};

use laglab_sim::evidence::frame::{Blocks, ClientFrame, ClientId, ConnectionView, Evidence, Frame};
use rayon::prelude::*;

use crate::trial::Trial;

const USUAL_SEEDS: Range<u64> = 0..200;
/// Seeds that each found a fault.
const KEPT_SEEDS: [u64; 13] = [
    482, 1602, 2172, 2305, 2609, 3484, 3788, 5721, 6266, 6806, 6881, 8458, 11_096,
];

/// Each checker that objects to the trial, with its finding.
fn examine(run: impl FnOnce() -> Trial) -> Vec<(&'static str, String)> {
    let findings = catch_unwind(AssertUnwindSafe(|| {
        let trial = run();
        checkers::ALL
            .iter()
            .filter_map(|&(name, check)| Some((name, check(&trial).err()?)))
            .collect()
    }));
    findings.unwrap_or_else(|_| vec![("panic", String::new())])
}

fn seeds() -> Vec<u64> {
    let Ok(range) = std::env::var("LAGLAB_SEEDS") else {
        return USUAL_SEEDS.chain(KEPT_SEEDS).collect();
    };
    let (first, end) = range.split_once("..").expect("LAGLAB_SEEDS is FIRST..END");
    let wanted = std::env::var("LAGLAB_MODE").ok();
    let mode = |seed| {
        draw::plan(seed)
            .scenario
            .settings()
            .client(ClientId::FIRST)
            .mode
    };
    let is_wanted = |&seed: &u64| {
        wanted
            .as_ref()
            .is_none_or(|it| *it == mode(seed).to_string())
    };
    (first.parse().unwrap()..end.parse().unwrap())
        .filter(is_wanted)
        .collect()
}

#[test]
fn every_seed_satisfies_every_checker() {
    let fails = |&seed: &u64| {
        let found = examine(|| trial::run(seed));
        found
            .iter()
            .for_each(|(checker, finding)| println!("seed {seed}: {checker}: {finding}"));
        !found.is_empty()
    };
    let failed: Vec<_> = seeds().into_par_iter().filter(fails).collect();
    if let Some(&seed) = failed.first() {
        panic!(
            "seeds {failed:?} failed. The first is:\n{}",
            draw::plan(seed).scenario.to_ron()
        );
    }
}

/// The checker that must object, and the change that it must object to.
type Fault = (&'static str, fn(&mut Trial));

/// Changes a frame in every copy of the evidence, so that only one checker has cause to object.
fn tamper(trial: &mut Trial, change: impl Fn(&mut Frame)) {
    trial
        .frames
        .iter_mut()
        .chain(&mut trial.rerun)
        .chain(&mut trial.reopened)
        .for_each(change);
}

fn tamper_clients(trial: &mut Trial, change: impl Fn(&mut ClientFrame)) {
    tamper(trial, |frame| frame.clients.iter_mut().for_each(&change));
}

fn tamper_connections(trial: &mut Trial, change: impl Fn(&mut ConnectionView)) {
    tamper(trial, |frame| {
        let views = frame.server.iter_mut().flat_map(|it| &mut it.connections);
        views.for_each(&change);
    });
}

#[test]
fn each_checker_catches_its_planted_fault_and_no_other() {
    let is_eventful = |trial: &Trial| {
        let mut clients = trial.frames.iter().flat_map(|frame| &frame.clients);
        trial.posts[0].sent > 2
            && !trial.courier_was_cut_off
            && clients.any(|client| !client.corrections.is_empty())
    };
    let sound = USUAL_SEEDS.map(trial::run).find(is_eventful).unwrap();
    let faults: [Fault; 16] = [
        ("panic", |_| panic!("planted")),
        ("finite", |trial| {
            tamper_clients(trial, |client| {
                client
                    .displays
                    .iter_mut()
                    .flat_map(|display| &mut display.picture.sprites)
                    .for_each(|sprite| {
                        sprite.attitude =
                            laglab_sim::evidence::frame::Attitude::Planar(f32::INFINITY)
                    });
            });
        }),
        ("confirmed", |trial| {
            tamper_clients(trial, |client| client.confirmed_hashes.push(1))
        }),
        ("reliable", |trial| trial.posts[0].received.swap(0, 1)),
        ("reliable", |trial| drop(trial.posts[0].received.pop())),
        ("decoded", |trial| {
            tamper_clients(trial, |client| {
                client
                    .snapshots
                    .iter_mut()
                    .flat_map(|snapshot| &mut snapshot.samples)
                    .for_each(|sample| sample.position.x += 0.07);
            });
        }),
        ("converges", |trial| {
            tamper_clients(trial, |client| {
                client
                    .displays
                    .iter_mut()
                    .for_each(|display| _ = display.picture.sprites.pop())
            })
        }),
        ("converges", |trial| {
            tamper_clients(trial, |client| {
                client.displays.iter_mut().for_each(|display| {
                    display.picture.blocks = Blocks::FULL.without(display.picture.blocks)
                })
            })
        }),
        ("bounded", |trial| {
            tamper_connections(trial, |view| view.buffered_inputs = 2000)
        }),
        // These two are within the caps, but never drain.
        ("bounded", |trial| {
            tamper_connections(trial, |view| view.buffered_inputs = 129)
        }),
        ("bounded", |trial| {
            tamper_connections(trial, |view| view.channels[0].held = 1)
        }),
        ("spans", |trial| {
            let spans = &mut trial.dissections[0].1.root.children;
            spans.push(spans[0].clone());
        }),
        ("checkpoint", |trial| {
            trial.rerun[9]
                .server
                .iter_mut()
                .for_each(|server| server.world_hash ^= 1)
        }),
        ("reopens", |trial| trial.reopened[9].time.0 += 1),
        ("seen", |trial| {
            tamper_clients(trial, |client| {
                let displays = client.displays.iter_mut();
                displays.for_each(|display| display.predicted_time = None);
            });
        }),
        ("explained", |trial| {
            tamper_clients(trial, |client| {
                client
                    .corrections
                    .iter_mut()
                    .for_each(|correction| correction.evidence = Evidence::Unavailable)
            });
        }),
    ];
    assert_eq!(examine(|| sound.clone()), []);
    for (index, (checker, plant)) in faults.into_iter().enumerate() {
        let found = examine(|| {
            let mut trial = sound.clone();
            plant(&mut trial);
            trial
        });
        let objectors: Vec<_> = found.iter().map(|&(name, _)| name).collect();
        assert_eq!(objectors, [checker], "planted fault {index}");
    }
}

#[test]
fn a_character_that_outruns_the_rules_is_caught() {
    let is_checked_arena = |seed: &u64| {
        let scenario = draw::plan(*seed).scenario;
        let settings = scenario.settings();
        settings.scene == laglab_sim::evidence::choices::Scene::Arena
            && !settings.server.trust_clients
    };
    let mut trial = trial::run(USUAL_SEEDS.into_iter().find(is_checked_arena).unwrap());
    let last = trial
        .frames
        .last_mut()
        .and_then(|frame| frame.server.as_mut());
    last.unwrap().picture.sprites[0].position.x += 2.0;
    assert!(examine(|| trial).iter().any(|&(name, _)| name == "legal"));
}
