//! `laglab tune`: finds the best settings in a grid that meet some requirements.

use anyhow::{Context, Result, ensure};
use clap::builder::{PossibleValuesParser, TypedValueParser};
use laglab_sim::record::ClientId;
use laglab_sim::settings::ClientPreset;
use laglab_sim::tuning::{Choice, EngineSettings, Goal, Objective, Requirement, Row, Sweep};
use serde_json::{Value, json};
use strum::VariantArray;

use super::grid::{self, GridArgs, Results};
use super::{Outcome, output};

#[derive(clap::Args)]
#[command(group = clap::ArgGroup::new("objective").required(true))]
pub(crate) struct Args {
    #[command(flatten)]
    grid: GridArgs,
    /// A condition on a figure, such as 'stalls_per_min<1'
    #[arg(long, value_name = "EXPR")]
    require: Vec<Requirement>,
    /// The varied setting or the figure to make least
    #[arg(long, value_name = "KEY|FIGURE", group = "objective")]
    minimize: Option<String>,
    /// The varied setting or the figure to make greatest
    #[arg(long, value_name = "KEY|FIGURE", group = "objective")]
    maximize: Option<String>,
    /// Also write the result as this engine's settings
    #[arg(long, ignore_case = true, value_parser = engine_parser())]
    engine: Option<ClientPreset>,
    /// Print JSON
    #[arg(long)]
    json: bool,
}

fn engine_parser() -> impl TypedValueParser<Value = ClientPreset> {
    let names = ClientPreset::VARIANTS.iter().map(<&'static str>::from);
    PossibleValuesParser::new(names).try_map(|name| name.to_lowercase().parse::<ClientPreset>())
}

pub(crate) fn run(args: Args) -> Result<Outcome> {
    let sweep = args.grid.sweep()?;
    let objective = args
        .minimize
        .as_ref()
        .or(args.maximize.as_ref())
        .context("give --minimize")?;
    let mut goal = Goal::new(args.require.clone(), Objective::parse(objective, &sweep)?);
    goal.maximize = args.maximize.is_some();
    if let Objective::Setting(key) = goal.objective
        && key.declaration().name == "client.interp_ms"
    {
        let client = key.client().unwrap_or(ClientId::FIRST);
        let adapts = |variant| {
            sweep
                .scenario(variant)
                .settings()
                .client(client)
                .adaptive_interp
        };
        ensure!(
            !(0..sweep.variant_count()).all(adapts),
            "a delay that adapts cannot be tuned; add --set client.adaptive_interp=false"
        );
    }

    let results = Results::of(&sweep, &(0..sweep.variant_count()).collect::<Vec<_>>());
    // The best of some rows is not the answer, so an interrupted search names none.
    let choice = goal
        .choose(&sweep, &results.rows)
        .filter(|_| results.is_whole());
    let best = choice.filter(|choice| choice.met);
    let export = args.engine.zip(best).map(|(engine, best)| {
        EngineSettings::new(
            engine,
            sweep.scenario(best.row.variant).settings(),
            ClientId::FIRST,
        )
    });
    if args.json {
        let row = |row: &Row| row_json(&sweep, &goal, row);
        output::json(&json!({
            "best": best.map(|best| row(best.row)),
            "nearest": choice.filter(|choice| !choice.met).map(|miss| row(miss.row)),
            "engine": export,
            "seeds": sweep.seeds(),
            "rows": results.rows.iter().map(row).collect::<Vec<_>>(),
        }))?;
    } else {
        let mut lines = table(&args.grid, &sweep, &goal, &results.rows);
        lines.extend(
            choice
                .into_iter()
                .flat_map(|choice| conclusion(&sweep, &goal, choice)),
        );
        lines.extend(export.map(|export| format!("\n{}", export.to_string().trim_end())));
        output::table(lines)?;
    }

    if let Some(miss) = choice.filter(|choice| !choice.met && args.json) {
        eprintln!(
            "{}",
            conclusion(&sweep, &goal, miss).join("\n").trim_start()
        );
    }
    Ok(results.outcome(if best.is_some() {
        Outcome::Done
    } else {
        Outcome::CheckFailed
    }))
}

fn row_json(sweep: &Sweep, goal: &Goal, row: &Row) -> Value {
    let mut json = grid::row_json(sweep, row);
    json["met"] = goal.is_met(row).into();
    json
}

fn table(args: &GridArgs, sweep: &Sweep, goal: &Goal, rows: &[Row]) -> Vec<String> {
    let figures = args.figures(goal.figures(), rows);
    let marks = rows
        .iter()
        .map(|row| if goal.is_met(row) { "yes" } else { "no" });
    let lines = grid::table(sweep, rows, &figures)
        .into_iter()
        .zip(["meets"].into_iter().chain(marks));
    lines
        .map(|(line, mark)| format!("{line}\t{mark}"))
        .collect()
}

fn conclusion(sweep: &Sweep, goal: &Goal, choice: Choice<'_>) -> Vec<String> {
    let settings = sweep.describe(choice.row.variant);
    let mut lines = vec![
        String::new(),
        match choice.met {
            true => format!("Best: {settings}"),
            false => {
                format!("Nothing in the grid meets the requirements. Nearest miss: {settings}")
            }
        },
    ];
    let figures = goal.requirements.iter().map(|requirement| {
        let verdict = requirement.check(&choice.row.reports);
        let value = verdict.value.map_or(NULL.into(), |value| {
            requirement.figure().format(Some(value))
        });
        format!(
            "  {requirement} is {}: {value}",
            if verdict.met { "met" } else { "not met" }
        )
    });
    lines.extend(figures);
    if matches!(goal.objective, Objective::Figure(figure) if choice.row.spread(figure).is_none()) {
        lines.push(format!("  {} is {NULL}", goal.objective));
    }
    lines
}

const NULL: &str = "null, as it does not apply to this scene and client.mode or had no samples";
