//! The values of `--set`, `--vary` and `--require`, one to a line.

#![no_main]

use laglab_sim::experiment::tuning::{Axis, Requirement};
use laglab_sim::scenario::Scenario;
use laglab_sim::settings::no_files;
use libfuzzer_sys::fuzz_target;

fuzz_target!(|bytes: &[u8]| {
    let text = String::from_utf8_lossy(bytes);
    let lines: Vec<_> = text.lines().take(8).collect();
    for line in &lines {
        Axis::parse(line, &mut no_files)
            .map_err(|error| error.to_string())
            .ok();
        if let Ok(requirement) = line.parse::<Requirement>() {
            assert_eq!(requirement.to_string().parse().ok(), Some(requirement));
        }
    }
    if let Ok(scenario) = Scenario::from_sets(&lines) {
        laglab_fuzz::play(scenario, 12);
    }
});
