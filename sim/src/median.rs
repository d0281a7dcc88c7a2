//! The middle of some values.

use std::cmp::Ordering;

use smallvec::SmallVec;

/// The lower middle one, so it is always one of them.
pub(crate) fn median<T: Copy + PartialOrd>(values: impl Iterator<Item = T>) -> Option<T> {
    // The judge takes many medians of a few values each.
    let mut values: SmallVec<[T; 32]> = values.collect();
    let middle = values.len().checked_sub(1)? / 2;
    let order = |a: &T, b: &T| a.partial_cmp(b).unwrap_or(Ordering::Equal);
    Some(*values.select_nth_unstable_by(middle, order).1)
}
