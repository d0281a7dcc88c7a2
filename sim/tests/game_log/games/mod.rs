//! The judge, on seeded games that share no code with the emulator.
//!
//! `LAGLAB_GAMES=5000..7040 cargo test --test game_log planted_kind -- --nocapture` plays others, and prints the table.

mod comparing;
mod design;
mod motion;
mod partial;
mod play;
mod timers;

use std::collections::BTreeMap;
use std::ops::Range;

use laglab_sim::analysis::findings::Finding;
use laglab_sim::analysis::findings::FindingKind::{self, *};
use rayon::prelude::*;

use self::design::Design;
use crate::planted::{FIRST, Logs, import, judge};

/// Every kind that a game's log can show.
const PLANTED: [FindingKind; 17] = [
    ServerHitch,
    PacketLoss,
    LatePacket,
    ShortBuffer,
    ClientHitch,
    ClockJump,
    Misprediction,
    NoInterpolation,
    FixedStep,
    Chasing,
    WrongPose,
    StuckBody,
    UnevenSource,
    SlowServer,
    Backlog,
    ExtraLag,
    Divergence,
];

fn findings(design: &Design) -> Vec<Finding> {
    let recording = import(&play::logs(design));
    judge(&recording).findings(FIRST, recording.bodies())
}

/// Every third game is healthy.
fn design_of(seed: u64) -> Design {
    let fault = (!seed.is_multiple_of(3)).then(|| PLANTED[(seed / 3) as usize % PLANTED.len()]);
    Design::new(seed, fault)
}

pub fn logs_of(seed: u64) -> Logs {
    play::logs(&design_of(seed))
}

/// Those that `LAGLAB_GAMES` names, or else `usual`.
pub fn seeds(usual: Range<u64>) -> Range<u64> {
    std::env::var("LAGLAB_GAMES").map_or(usual, |seeds| {
        let (first, end) = seeds.split_once("..").unwrap();
        first.parse().unwrap()..end.parse().unwrap()
    })
}

#[derive(Debug, Default)]
struct Score {
    games: usize,
    named_first: usize,
    called_clean: usize,
}

#[test]
fn the_planted_kind_comes_first_and_healthy_games_are_clean() {
    let seeds = seeds(0..510);
    let play = |seed| {
        let design = design_of(seed);
        (findings(&design), design)
    };
    let mut scores = BTreeMap::<_, Score>::new();
    for (findings, design) in seeds.into_par_iter().map(play).collect::<Vec<_>>() {
        let first = findings.first().map(|it| it.kind);
        let score = scores.entry(design.fault).or_default();
        score.games += 1;
        score.named_first += usize::from(first == design.fault);
        score.called_clean += usize::from(first.is_none());
        if first != design.fault {
            println!(
                "{design:?}\n    {:?}",
                findings.first().map(|it| (it.kind, &it.text))
            );
        }
    }
    scores
        .iter()
        .for_each(|(kind, score)| println!("{kind:?}: {score:?}"));
    let healthy = scores.remove(&None).unwrap();
    let sum = |part: fn(&Score) -> usize| scores.values().map(part).sum::<usize>();
    assert!(100 * (healthy.games - healthy.called_clean) <= healthy.games);
    assert_eq!(sum(|it| it.called_clean), 0);
    assert!(100 * sum(|it| it.named_first) >= 95 * sum(|it| it.games));
}
