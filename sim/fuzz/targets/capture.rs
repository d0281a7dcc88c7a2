//! Captures: read, measured, recorded and written out again.

#![no_main]

use laglab_sim::evidence::recording::{Budget, Progress, Resumable};
use laglab_sim::ingest::capture::{Capture, CaptureRecorder, PcapWriter, TrafficMeter};
use libfuzzer_sys::fuzz_target;

fuzz_target!(|bytes: &[u8]| {
    let Ok(capture) = Capture::read(bytes.to_vec(), None) else {
        return;
    };
    let flows = capture.report();
    flows.iter().for_each(|flow| drop(flow.verdict()));
    let Ok(mut recorder) = CaptureRecorder::new("", capture) else {
        return;
    };
    // Hours of empty frames would only waste the fuzzer's time.
    let Ok(Progress::Done(recording)) = recorder.step(Budget::SHORT) else {
        return;
    };
    let mut meter = TrafficMeter::default();
    let mut writer = PcapWriter::new(Vec::new(), recording.contents().started).unwrap();
    for frame in recording.scan().map(Result::unwrap) {
        meter.push(&frame);
        // A header can claim a payload that no IP packet has room for.
        let _ = writer.push(&frame);
    }
    assert_eq!(meter.report(), flows);
});
