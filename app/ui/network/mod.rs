//! Hosting and joining over real UDP: the panel that starts it, and the strip that shows how it goes.

mod start;
mod strip;

use std::net::SocketAddr;

use laglab_sim::Role;
use laglab_sim::scenario::Scenario;

pub(crate) use self::start::StartForm;
pub(super) use self::strip::STRIP_HEIGHT;
use super::dialogs::Dialog;
use super::intent::{Intent, Next};
use super::window::Window;

/// What the user can ask about the network.
pub(crate) enum NetworkIntent {
    ShowStartPanel,
    Start(StartForm),
    /// Say goodbye, and keep the recording on show.
    Stop,
}

/// All that is needed to start a session on a real socket.
#[derive(Clone)]
pub(crate) struct Plan {
    pub scenario: Scenario,
    pub role: Role,
    /// Where to listen, or the server to join.
    pub address: SocketAddr,
}

impl Window {
    pub(super) fn obey_network(&mut self, intent: NetworkIntent) {
        match intent {
            NetworkIntent::ShowStartPanel => {
                let form = self.start_form.clone().reopened(self.settings().scene);
                self.dialog = Some(Dialog::Start(form));
            }
            NetworkIntent::Start(form) => {
                self.start_form = form.clone();
                let (settings, seed) = (self.settings(), self.recording().scenario().seed());
                // Looking up a name can take seconds.
                self.read("look up", move || Ok(vec![form.intent(&settings, seed)?]));
            }
            NetworkIntent::Stop => self.document.live = None,
        }
    }

    /// Gives up this window's own port, if `plan` is to listen on it again.
    pub(super) fn free_port_for(&mut self, plan: &Plan) {
        let own = self.document.endpoint().map(|endpoint| endpoint.own.port());
        if own == Some(plan.address.port()) && !matches!(plan.role, Role::Join(_)) {
            self.document.live = None;
        }
    }
}

impl From<NetworkIntent> for Intent {
    fn from(intent: NetworkIntent) -> Self {
        Self::Network(intent)
    }
}

impl From<Plan> for Next {
    fn from(plan: Plan) -> Self {
        Self::Networked(Box::new(plan))
    }
}
