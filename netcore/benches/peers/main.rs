//! Times this crate beside its peers. Each row is a ratio within one run.

mod bits;
mod messages;

const ROUNDS: usize = 200;

/// The least time in seconds that each of two jobs takes. They take turns in short rounds, so that
/// other work on the machine cannot favour either.
#[expect(clippy::disallowed_types, reason = "a benchmark reads the real clock")]
fn race(mut ours: impl FnMut(), mut theirs: impl FnMut()) -> [f64; 2] {
    let time = |job: &mut dyn FnMut()| {
        let start = std::time::Instant::now();
        job();
        start.elapsed().as_secs_f64()
    };
    (0..ROUNDS).fold([f64::MAX; 2], |[a, b], _| {
        [a.min(time(&mut ours)), b.min(time(&mut theirs))]
    })
}

fn print_rates(work: &str, peer: &str, count: usize, seconds: [f64; 2]) {
    let [ours, theirs] = seconds.map(|seconds| count as f64 / seconds / 1e6);
    let ratio = ours / theirs;
    println!(
        "{work:<40} {ratio:5.2} times {peer}'s rate ({ours:.1} and {theirs:.1} million a second)"
    );
}

fn random(seed: u64) -> u64 {
    xxhash_rust::xxh3::xxh3_64(&seed.to_le_bytes())
}

fn main() {
    messages::run();
    bits::run();
}
