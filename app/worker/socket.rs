//! What a runner has in place of a pacer when its session plays over a real network.

use std::net::SocketAddr;

use laglab_sim::{Role, Session};

use crate::udp::{Pump, words};

/// This side of a real connection, as the window tells of it.
#[derive(Clone)]
pub(crate) struct Endpoint {
    pub role: Role,
    pub own: SocketAddr,
    /// Who can join, if this side has the server.
    pub invitation: String,
    /// Why this side's client is not connected.
    pub parting: Option<String>,
}

pub(super) struct Socket {
    pump: Pump,
    pub endpoint: Endpoint,
    has_waited: bool,
}

impl Socket {
    pub fn new(pump: Pump, role: Role) -> Self {
        let own = pump.address();
        Self {
            endpoint: Endpoint {
                role,
                own,
                invitation: words::invitation(own),
                parting: None,
            },
            pump,
            has_waited: false,
        }
    }

    /// Waits for the next tick, or says that it has come. These are separate calls so that a key
    /// pressed during the wait is handled between them, and joins that tick.
    pub fn take_tick(&mut self, session: &mut Session) -> bool {
        if !self.has_waited {
            self.pump.wait_for_tick(session);
            self.endpoint.parting = session.disconnect_reason().map(words::parting);
        }
        self.has_waited = !self.has_waited;
        !self.has_waited
    }

    pub fn close(self, session: &mut Session) {
        self.pump.close(session);
    }
}
