//! Mean, percentiles and maximum of any number of samples, in bounded memory.

use foldhash::fast::FixedState;
use indexmap::IndexMap;
use serde::{Deserialize, Serialize};

/// A summary of one figure's samples. The mean and maximum are exact. A percentile is a real
/// sample, within 0.05% of the one at that nearest rank.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Distribution {
    /// The average.
    pub mean: f64,
    /// The median.
    pub p50: f64,
    /// 95% of samples are at most this.
    pub p95: f64,
    /// 99% of samples are at most this.
    pub p99: f64,
    /// The largest.
    pub max: f64,
}

/// Values that agree in sign, exponent and this many leading bits share a bin.
const KEPT_BITS: u32 = 11;

/// Values are binned this many at a time, so that the waits for bins that have left the cache overlap.
const BATCH: usize = 256;

/// Counts of samples by rounded value.
#[derive(Clone, Debug, Default)]
pub(crate) struct Samples {
    /// Each bin's first value, and its count.
    bins: IndexMap<i32, (f64, u64), FixedState>,
    unbinned: Vec<f64>,
    count: u64,
    sum: f64,
    max: Option<f64>,
}

impl Samples {
    pub(crate) fn add(&mut self, value: f64) {
        if !value.is_finite() {
            return;
        }
        self.unbinned.push(value);
        if self.unbinned.len() == BATCH {
            self.bin();
        }
        self.count += 1;
        self.sum += value;
        self.max = Some(self.max.map_or(value, |max| max.max(value)));
    }

    fn bin(&mut self) {
        for value in self.unbinned.drain(..) {
            // A float's magnitude orders as its bits do.
            let size = (value.abs().to_bits() >> (f64::MANTISSA_DIGITS - 1 - KEPT_BITS)) as i32;
            let bin = if value < 0.0 { -size } else { size };
            self.bins.entry(bin).or_insert((value, 0)).1 += 1;
        }
    }

    pub(crate) fn summary(&self) -> Option<Distribution> {
        self.summary_with([])
    }

    /// The summary as it would be with `unsettled` added.
    pub(super) fn summary_with(
        &self,
        unsettled: impl IntoIterator<Item = f64>,
    ) -> Option<Distribution> {
        let mut all = self.clone();
        all.extend(unsettled);
        all.bin();
        all.bins.sort_unstable_keys();
        Some(Distribution {
            max: all.max?,
            mean: all.sum / all.count as f64,
            p50: all.percentile(50)?,
            p95: all.percentile(95)?,
            p99: all.percentile(99)?,
        })
    }

    /// How many samples are greater than `limit`, to within the width of a bin.
    pub(crate) fn count_above(&self, limit: f64) -> u64 {
        let unbinned = self.unbinned.iter().map(|&value| (value, 1));
        let all = self.bins.values().copied().chain(unbinned);
        let above = all.filter(|(value, _)| *value > limit);
        above.map(|(_, count)| count).sum()
    }

    /// Every value must be binned, and the bins in order.
    fn percentile(&self, percent: u64) -> Option<f64> {
        let rank = (self.count * percent).div_ceil(100);
        let mut seen = 0;
        self.bins.values().find_map(|&(value, count)| {
            seen += count;
            (seen >= rank).then_some(value)
        })
    }
}

impl Extend<f64> for Samples {
    fn extend<I: IntoIterator<Item = f64>>(&mut self, values: I) {
        values.into_iter().for_each(|value| self.add(value));
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    proptest! {
        #[test]
        fn percentiles_match_a_sort(mut values in prop::collection::vec(-1e4..1e4_f64, 1..400)) {
            let summary = Samples::default().summary_with(values.clone()).unwrap();
            values.sort_by(f64::total_cmp);
            prop_assert_eq!(summary.max, values[values.len() - 1]);
            for (percent, found) in [(50, summary.p50), (95, summary.p95), (99, summary.p99)] {
                let exact = values[(values.len() * percent).div_ceil(100) - 1];
                prop_assert!((found - exact).abs() <= exact.abs() * 0.0005);
            }
        }
    }

    #[test]
    fn more_samples_in_the_same_range_need_no_more_memory() {
        let mut samples = Samples::default();
        samples.extend((0..200_000).map(|step| 1.0 + f64::from(step) / 200_000.0));
        assert_eq!(samples.bins.len(), 1 << KEPT_BITS);
        assert_eq!(samples.unbinned.capacity(), BATCH);
    }

    #[test]
    fn the_newest_samples_are_counted_with_the_rest() {
        let mut samples = Samples::default();
        samples.extend((1..=BATCH + 10).map(|value| value as f64));
        assert_eq!(samples.count_above(BATCH as f64 - 5.0), 15);
    }
}
