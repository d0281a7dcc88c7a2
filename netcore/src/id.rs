//! Names for the things that a server keeps.

use std::fmt;

use serde::{Deserialize, Serialize};

macro_rules! id {
    ($(#[$doc:meta])* $name:ident($int:ty)) => {
        $(#[$doc])*
        #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
        pub struct $name(pub $int);

        impl fmt::Display for $name {
            fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
                self.0.fmt(formatter)
            }
        }
    };
}

id! {
    /// A replicated entity. The server and its clients use the same number, and never reuse it.
    ActorId(u32)
}

id! {
    /// One client's stay on a server. A client that rejoins gets a new one.
    ConnectionId(u32)
}

id! {
    /// A table's place in [`Schema::tables`](crate::Schema::tables).
    ClassId(u8)
}
