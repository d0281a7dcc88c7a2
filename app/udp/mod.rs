//! Playing over real UDP: the same session, with its far side in another process.

mod address;
mod pump;
pub(crate) mod socket;
pub(crate) mod waking;
pub(crate) mod words;

use std::net::SocketAddr;

use anyhow::{Context, Result, anyhow, ensure};
use laglab_sim::scenario::Scenario;
use laglab_sim::settings::{Key, Value};
use laglab_sim::{Role, Session};

pub(crate) use self::address::{DEFAULT_PORT, resolve, resolve_with_port};
pub(crate) use self::pump::Pump;

/// Starts `scenario` in `role`. A host or a server listens on `listen`; a joining client ignores it.
pub(crate) fn open(scenario: Scenario, role: Role, listen: SocketAddr) -> Result<(Session, Pump)> {
    let mut secret = [0; 32];
    getrandom::fill(&mut secret)
        .map_err(|error| anyhow!("cannot make a random secret: {error}"))?;
    let session = Session::networked(without_default_delay(scenario)?, role, secret)?;
    let sockets = match role {
        Role::Join(server) => {
            ensure!(
                server.port() != 0 && !server.ip().is_unspecified(),
                "cannot join {server}: give the address and port that the server can be reached at"
            );
            vec![socket::connect(server).with_context(|| format!("cannot reach {server}"))?]
        }
        _ => socket::listen(listen, None)?,
    };
    Ok((session, Pump::new(sockets)?))
}

/// The default delay stands in for a network. With a real one, only a delay that was asked for is added.
fn without_default_delay(scenario: Scenario) -> Result<Scenario> {
    let delay: Key = "link.delay_ms".parse()?;
    if scenario.settings().is_set(delay) {
        return Ok(scenario);
    }
    Ok(scenario.with_changes(&[(delay, Value::Number(0.0))])?)
}
