//! A variable that notices when it changes.

use std::ops::Deref;

/// A replicated value. It reads like a `T`, and [`set`](Self::set) marks it, and so its entity,
/// for the next snapshot.
///
/// ```
/// use laglab_netcore::NetVar;
///
/// let mut health = NetVar::new(100_u8);
/// health.take_dirty();
/// health.set(100);
/// assert!(!health.is_dirty());
/// health.set(*health - 30);
/// assert!(health.is_dirty());
/// ```
#[derive(Clone, Debug)]
pub struct NetVar<T> {
    value: T,
    dirty: bool,
}

impl<T> NetVar<T> {
    /// A new variable. It starts dirty, so that replacing a whole entity is noticed too.
    pub const fn new(value: T) -> Self {
        Self { value, dirty: true }
    }

    /// A copy of the value.
    pub fn get(&self) -> T
    where
        T: Copy,
    {
        self.value
    }

    /// Stores `value`, and marks the variable if it differs.
    pub fn set(&mut self, value: T)
    where
        T: PartialEq,
    {
        self.dirty |= self.value != value;
        self.value = value;
    }

    /// Whether it has changed since the server last took it.
    pub fn is_dirty(&self) -> bool {
        self.dirty
    }

    /// Clears the mark, and returns what it was.
    pub fn take_dirty(&mut self) -> bool {
        std::mem::take(&mut self.dirty)
    }
}

impl<T: Default> Default for NetVar<T> {
    fn default() -> Self {
        Self::new(T::default())
    }
}

impl<T> From<T> for NetVar<T> {
    fn from(value: T) -> Self {
        Self::new(value)
    }
}

impl<T> Deref for NetVar<T> {
    type Target = T;
    fn deref(&self) -> &T {
        &self.value
    }
}

impl<T: PartialEq> PartialEq for NetVar<T> {
    fn eq(&self, other: &Self) -> bool {
        self.value == other.value
    }
}
