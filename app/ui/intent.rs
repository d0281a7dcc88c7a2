//! Everything that the user can ask of the window. Drawing only collects these; they are carried
//! out afterwards, so that a frame never shows half of a change.

use std::path::PathBuf;
use std::sync::Arc;

use laglab_netcore::time::Tick;
use laglab_sim::recording::{Bookmark, MarkKind, Recording};
use laglab_sim::scenario::Scenario;
use laglab_sim::settings::{Change, Key};

use super::context::{PanelAction, PlotKind};
use super::dialogs::Dialog;
use super::lesson::{Ask, Page};
use super::messages::Message;
use super::network::{NetworkIntent, Plan};
use crate::storage::Abandoned;

pub(crate) enum Intent {
    Panel(PanelAction),
    Network(NetworkIntent),
    TogglePlay,
    /// Move by this many ticks.
    Step(i64),
    ToStart,
    ToEnd,
    Speed(f64),
    /// Go to the focused client's nearest event of this kind, and select it.
    Jump(MarkKind, Way),
    Loop(Option<(Tick, Tick)>),
    ToggleLoop,
    /// Name the cursor's tick, or edit the name that it has.
    EditBookmark,
    SetBookmark(Tick, Option<Bookmark>),
    /// Start again with the settings in force, from this seed.
    Restart {
        seed: u64,
    },
    /// Make these changes in order, with one restart if any needs it.
    Apply(Vec<Change>),
    Tune(super::tune::TuneIntent),
    DiscardWhatIf,
    Lesson(Ask),
    /// Let go of the seat, or else of the selection.
    Escape,
    /// Replace the session, asking first if a person's work would be lost.
    Replace(Next),
    ReplaceNow(Next),
    /// A file of any kind that Laglab reads, or the name of a built-in scenario.
    Open(PathBuf),
    OpenExample(&'static str),
    Recover(Arc<Abandoned>),
    DiscardAbandoned(Arc<Abandoned>),
    /// Ask the user for a path.
    Ask(Errand),
    /// Ask the desktop for a path.
    Browse(Errand),
    /// Do the errand with this path.
    Run(Errand, PathBuf),
    Remember(PathBuf),
    Show(Box<Dialog>),
    Say(Message),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Way {
    Back,
    Forward,
}

/// What can take the session's place.
#[derive(Clone)]
pub(crate) enum Next {
    Live(Box<Scenario>),
    Lesson {
        page: Page,
        /// What plays in place of the step's own scenario, when the step is already open.
        restarted: Option<Box<Scenario>>,
    },
    Networked(Box<Plan>),
    Recorded {
        name: String,
        recording: Box<Recording>,
        /// The spool that it was recovered from.
        rescued: Option<Arc<Abandoned>>,
    },
    /// The what-if's variant, running on from its end.
    Variant,
    /// The window closes.
    Nothing,
}

/// Something that needs a path.
#[derive(Clone)]
pub(crate) enum Errand {
    Open,
    /// Read the file that this setting names.
    Attach(Key),
    /// With what to do once the session is safe.
    SaveSession(Option<Next>),
    SaveScenario,
    ExportCsv,
    ExportWindow,
    ExportPlot(PlotKind),
}

impl Intent {
    pub fn load(scenario: Scenario) -> Self {
        Self::Replace(Next::Live(Box::new(scenario)))
    }
}

impl From<PanelAction> for Intent {
    fn from(action: PanelAction) -> Self {
        Self::Panel(action)
    }
}

impl From<Dialog> for Intent {
    fn from(dialog: Dialog) -> Self {
        Self::Show(Box::new(dialog))
    }
}
