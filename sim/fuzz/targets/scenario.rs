//! Scenario files: read, written, read again and played.

#![no_main]

use laglab_sim::scenario::Scenario;
use laglab_sim::settings::no_files;
use libfuzzer_sys::fuzz_target;

fuzz_target!(|bytes: &[u8]| {
    if let Ok(scenario) = Scenario::from_ron(bytes, &mut no_files) {
        let written = scenario.to_ron();
        let again = Scenario::from_ron(written.as_bytes(), &mut no_files).unwrap();
        assert_eq!(again.to_ron(), written);
        laglab_fuzz::play(scenario, 4);
    }
});
