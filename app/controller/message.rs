//! What the window tells the user without stopping the session.

use std::collections::BTreeSet;
use std::sync::Arc;
use std::time::Duration;

use indicatif::HumanDuration;
use laglab_sim::evidence::recording::Recording;

use crate::platform::Abandoned;

#[derive(Clone, Debug)]
pub(crate) struct Message {
    pub text: String,
    pub kind: MessageKind,
}

#[derive(Clone, Debug)]
pub(crate) enum MessageKind {
    /// A remark, like word of something done, goes away by itself.
    Remark,
    Done,
    Problem,
    Recovery(Arc<Abandoned>),
}

impl Message {
    pub fn remark(text: String) -> Self {
        Self::new(text, MessageKind::Remark)
    }

    pub fn done(text: String) -> Self {
        Self::new(text, MessageKind::Done)
    }

    pub fn problem(text: String) -> Self {
        Self::new(text, MessageKind::Problem)
    }

    /// `held` is what the spool holds, if it could be read.
    pub fn recovery(spool: Arc<Abandoned>, held: Option<&Recording>) -> Self {
        let age = spool.modified().elapsed().unwrap_or_default();
        let age = HumanDuration(age.max(Duration::from_secs(1)));
        let what = held.map_or("A session".to_owned(), |recording| {
            let length = Duration::from_secs_f64(recording.duration().as_secs_f64());
            match recording.scenario() {
                Some(scenario) => format!(
                    "A session of {}, {} long,",
                    scenario.settings().scene,
                    HumanDuration(length)
                ),
                None if recording.holds_only_packets() => {
                    format!("A relay's recording, {} long,", HumanDuration(length))
                }
                None => format!("A watched game, {} long,", HumanDuration(length)),
            }
        });
        let text = format!("{what} was cut short {age} ago.");
        Self::new(text, MessageKind::Recovery(spool))
    }

    /// A spool does not say which of its files came from outside the scenario's folder, so all are named.
    pub fn recovered_files(recording: &Recording) -> Option<Self> {
        let names = BTreeSet::from_iter(recording.scenario()?.attachments(..).map(|it| it.name()));
        let names = Vec::from_iter(names).join(", ");
        let text = format!("What you save or link from this session holds the whole of {names}.");
        (!names.is_empty()).then(|| Self::problem(text))
    }

    fn new(text: String, kind: MessageKind) -> Self {
        Self { text, kind }
    }

    pub fn is_passing(&self) -> bool {
        matches!(self.kind, MessageKind::Remark | MessageKind::Done)
    }
}

impl From<anyhow::Error> for Message {
    fn from(error: anyhow::Error) -> Self {
        Self::problem(format!("{error:#}"))
    }
}
