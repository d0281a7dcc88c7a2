//! Scripts: compiled, and played in a scene that calls all three of their functions.

#![no_main]

use laglab_sim::scenario::Scenario;
use laglab_sim::settings::script_change;
use libfuzzer_sys::fuzz_target;

fuzz_target!(|source: &str| {
    let sets = ["scene=arena", "client.mode=reconcile", "link.delay_ms=0"];
    let scenario = Scenario::from_sets(&sets).unwrap();
    if let Ok(scripted) = scenario.with_changes(&[script_change("fuzzed.rhai", source)]) {
        laglab_fuzz::play(scripted, 20);
    }
});
