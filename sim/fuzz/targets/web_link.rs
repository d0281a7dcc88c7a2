//! Links: read, written, read again, opened and played.

#![no_main]

use laglab_sim::course::lesson::Vocabulary;
use laglab_sim::course::web_link::{LinkSource, WebLink};
use laglab_sim::scenario::Scenario;
use libfuzzer_sys::fuzz_target;

fuzz_target!(|text: &str| {
    let mut vocabulary = Vocabulary::default();
    vocabulary.buttons = vec!["kick"];
    vocabulary.plots = vec!["rtt"];
    let Ok(link) = WebLink::read(text, &vocabulary) else {
        return;
    };
    if let Ok(written) = link.write("") {
        assert_eq!(WebLink::read(&written, &vocabulary).unwrap(), link);
    }
    let base = Scenario::from_sets(&[]).unwrap();
    let mut load = |path: &str| {
        assert!(!path.starts_with('/') && !path.split('/').any(|part| part == ".."));
        Err("there is no such file".to_owned())
    };
    if let Ok(scenario) = link.applied_to(&base, &mut load) {
        let _ = WebLink::describing(&scenario, LinkSource::Defaults, &base);
        laglab_fuzz::play(scenario, 4);
    }
});
