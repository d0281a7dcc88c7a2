//! Motion tables: read, and played on a server.

#![no_main]

use laglab_sim::scenario::Scenario;
use laglab_sim::settings::parse_change;
use libfuzzer_sys::fuzz_target;

fuzz_target!(|bytes: &[u8]| {
    let motion = Scenario::from_sets(&["scene=motion", "link.delay_ms=0"]).unwrap();
    if let Ok(change) = parse_change("motion.file=table", &mut |_| Ok(bytes.to_vec()))
        && let Ok(scenario) = motion.with_changes(&[change])
    {
        laglab_fuzz::play(scenario, 12);
    }
});
