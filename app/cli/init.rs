//! `laglab init`: writes a scenario out, with every setting, for editing.

use std::path::PathBuf;

use anyhow::{Result, ensure};

use super::Outcome;
use super::args::ScenarioArgs;
use crate::storage;

#[derive(clap::Args)]
pub(crate) struct Args {
    #[command(flatten)]
    scenario: ScenarioArgs,
    /// Where to write it
    #[arg(value_name = "FILE.ron")]
    file: PathBuf,
    /// Replace the file if it exists
    #[arg(long)]
    force: bool,
}

pub(crate) fn run(args: Args) -> Result<Outcome> {
    let (scenario, path) = (args.scenario.load()?, args.file.display());
    let has_contents = args
        .file
        .metadata()
        .is_ok_and(|file| file.is_file() && file.len() > 0);
    ensure!(
        args.force || !has_contents,
        "{path} exists; --force replaces it"
    );
    let name = args.file.file_stem().unwrap_or_default().to_string_lossy();
    storage::save_scenario(&args.file, &scenario.with_name(&name))?;
    eprintln!("wrote {path}; `laglab {path}` opens it");
    Ok(Outcome::Done)
}
