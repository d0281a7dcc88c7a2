//! Holds packets in flight until they are due.

use std::collections::BTreeMap;

use crate::time::Micros;

/// A capped queue ordered by due time. Items due at the same time leave in the order they came.
#[derive(Clone, Debug)]
pub struct DelayLine<T> {
    items: BTreeMap<(Micros, u64), T>,
    pushed: u64,
    capacity: usize,
}

impl<T> DelayLine<T> {
    /// An empty line that holds at most `capacity` items.
    pub fn new(capacity: usize) -> Self {
        Self {
            items: BTreeMap::new(),
            pushed: 0,
            capacity,
        }
    }

    /// Holds `item` until `due`.
    ///
    /// # Errors
    /// Gives the item back if the line is full.
    pub fn push(&mut self, due: Micros, item: T) -> Result<(), T> {
        if self.items.len() >= self.capacity {
            return Err(item);
        }
        self.items.insert((due, self.pushed), item);
        self.pushed += 1;
        Ok(())
    }

    /// When the earliest item is due.
    pub fn next_due(&self) -> Option<Micros> {
        self.items.first_key_value().map(|(&(due, _), _)| due)
    }

    /// The earliest item with its due time, if that has come by `now`.
    pub fn pop_due(&mut self, now: Micros) -> Option<(Micros, T)> {
        let earliest = self.items.first_entry()?;
        let (due, _) = *earliest.key();
        (due <= now).then(|| (due, earliest.remove()))
    }

    /// How many items are held.
    pub fn len(&self) -> usize {
        self.items.len()
    }

    /// Whether nothing is held.
    pub fn is_empty(&self) -> bool {
        self.items.is_empty()
    }

    /// Drops everything held.
    pub fn clear(&mut self) {
        self.items.clear();
    }
}
