//! The window. Panels read the recording at the cursor and return what the user asked for.

mod context;
mod dialogs;
mod document;
mod errands;
mod icons;
mod inspector;
mod intent;
mod launch;
mod layout;
mod lesson;
mod logo;
mod messages;
mod obey;
mod playhead;
mod plots;
mod preferences;
mod relay;
mod settings;
mod shortcuts;
mod sitting;
mod timeline;
mod top_bar;
mod tune;
mod viewport;
mod what_if;
mod widgets;
mod window;
mod wire;

pub(crate) use context::InspectorTab;
pub(crate) use intent::Next;
pub(crate) use launch::open;
pub(crate) use lesson::{Page, vocabulary};
pub(crate) use preferences::Preferences;
pub(crate) use relay::open as open_relay;
pub(crate) use sitting::Sitting;
pub use window::Window;
