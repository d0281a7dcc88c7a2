//! What the fuzz targets share.

use arbitrary::Arbitrary;
use laglab_sim::Session;
use laglab_sim::analysis::metrics::Metrics;
use laglab_sim::course::lesson::Vocabulary;
use laglab_sim::scenario::Scenario;

/// A change to sound bytes. Random bytes would rarely get past a token or a checksum.
#[derive(Arbitrary, Debug)]
pub enum Edit {
    Flip { at: u16, mask: u8 },
    Overwrite { at: u16, with: Vec<u8> },
    Splice { at: u16, len: u8, with: Vec<u8> },
    Cut { at: u16 },
}

impl Edit {
    pub fn apply(&self, bytes: &mut Vec<u8>) {
        let end = bytes.len();
        let span = |at: u16, len: usize| {
            let start = usize::from(at) % (end + 1);
            start..end.min(start + len)
        };
        match self {
            Self::Flip { at, mask } => bytes[span(*at, 1)].iter_mut().for_each(|it| *it ^= mask),
            Self::Overwrite { at, with } => drop(bytes.splice(span(*at, with.len()), with.clone())),
            Self::Splice { at, len, with } => {
                drop(bytes.splice(span(*at, (*len).into()), with.clone()));
            }
            Self::Cut { at } => bytes.truncate(span(*at, 0).start),
        }
    }
}

/// What a parser accepts must also run.
pub fn play(scenario: Scenario, ticks: u32) {
    let (mut session, mut metrics) = (Session::new(scenario), Metrics::without_warm_up());
    (0..ticks).for_each(|_| metrics.push(&session.step()));
    metrics.report(0);
}

/// The parts of the window that the frozen lessons name.
pub fn vocabulary() -> Vocabulary {
    let mut names = Vocabulary::default();
    names.buttons = vec!["kick", "drop", "spike", "freeze", "leave", "desync"];
    names.plots = vec!["rtt", "snapshot_bits", "history", "correction"];
    names.tabs = vec!["figures"];
    names
}
