//! `laglab serve`: a dedicated server on a real socket.

use std::path::PathBuf;

use anyhow::Result;
use laglab_sim::Role;

use super::args::Sets;
use super::{Outcome, live};
use crate::{storage, udp};

#[derive(clap::Args)]
pub(crate) struct Args {
    /// A built-in scenario's name, or a scenario file
    scenario: PathBuf,
    /// HOST:PORT, or a port on loopback; 0.0.0.0 lets other machines in, and [::] adds IPv6
    #[arg(long, value_name = "ADDR", default_value_t = format!("127.0.0.1:{}", udp::DEFAULT_PORT))]
    listen: String,
    #[command(flatten)]
    sets: Sets,
    #[command(flatten)]
    live: live::Live,
}

pub(crate) fn run(args: Args) -> Result<Outcome> {
    let changes = args.sets.changes()?;
    let scenario = storage::open_scenario(&args.scenario)?.with_changes(&changes)?;
    live::note_idle_changes(&changes, Role::Server);
    args.live
        .run(scenario, Role::Server, udp::resolve(&args.listen)?)
}
