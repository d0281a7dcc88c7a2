//! `laglab tune`: finds the best settings in a grid that meet some requirements.

use std::path::PathBuf;

use anyhow::{Context, Result, ensure};
use clap::builder::{PossibleValuesParser, TypedValueParser};
use laglab_sim::analysis::metrics::rounded;
use laglab_sim::evidence::frame::ClientId;
use laglab_sim::experiment::rerun::{Reproduction, SelfCheck};
use laglab_sim::experiment::tuning::{
    Alternative, Choice, EngineSettings, Goal, Objective, Players, Requirement, Row, Sweep,
};
use laglab_sim::settings::ClientPreset;
use laglab_sim::words::note::Note;
use laglab_sim::words::printable;
use serde_json::{Value, json};
use strum::VariantArray;

use super::grid::{self, GridArgs, Results};
use super::notes::Notes;
use super::{Outcome, interrupt, output};
use crate::{storage, sweeping};

const NULL: &str = "null, as it does not apply to this scene and client.mode or had no samples";

#[derive(clap::Args)]
#[command(group = clap::ArgGroup::new("objective"))]
pub(crate) struct Args {
    #[command(flatten)]
    grid: GridArgs,
    /// A condition on a figure, such as 'stalls_per_min<1'
    #[arg(long, value_name = "EXPR")]
    require: Vec<Requirement>,
    /// The varied setting or the figure to make least [default: the time spent rough]
    #[arg(long, value_name = "KEY|FIGURE", group = "objective")]
    minimize: Option<String>,
    /// The varied setting or the figure to make greatest
    #[arg(long, value_name = "KEY|FIGURE", group = "objective")]
    maximize: Option<String>,
    /// A folder with one latency log for each player. Every variant is run on each
    #[arg(long, value_name = "DIR")]
    players: Option<PathBuf>,
    /// The percentage of those players who must meet the requirements [default: 100]
    #[arg(long, value_name = "PCT", requires = "players", value_parser = percentage)]
    share: Option<f64>,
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

fn percentage(text: &str) -> Result<f64> {
    let number = text.trim().trim_end_matches('%').trim().parse().ok();
    let is_fraction = number.is_some_and(|number| number > 0.0 && number < 1.0);
    ensure!(
        !is_fraction,
        "give a percentage, such as 95, and not a fraction"
    );
    number.context("give a percentage, such as 95")
}

pub(crate) fn run(args: Args) -> Result<Outcome> {
    let sweep = args.sweep()?;
    let goal = args.goal(&sweep)?;
    let mut sweep = sweep.needing(goal.figures().chain(args.grid.show.iter().copied()));
    let mut notes = Notes::default();
    notes.tell(sweep.notes());
    notes.tell(goal.notes(&sweep));
    let results = Results::of_search(&mut sweep, &goal);
    let check =
        (sweep.arrivals()).map(|it| output::finish(SelfCheck::new(it), interrupt::requested));
    let check = check.transpose()?.flatten();
    results.ensure_scripts_ran(&sweep)?;
    notes.tell(sweep.row_notes(&results.rows));

    // The best of some rows is not the answer, so an interrupted search names none.
    let choice = (goal.choose(&sweep, &results.rows)).filter(|_| results.is_whole());
    let others = choice.map_or(Vec::new(), |own| other_answers(&sweep, &goal, own));
    let best = choice.filter(|choice| choice.met);
    let export = (args.engine.zip(best))
        .map(|(engine, best)| EngineSettings::for_row(engine, &sweep, &goal, best.row));
    let mut removed = Vec::from_iter(check.iter().map(|it| it.note().text));
    if let Some((choice, check)) = choice.zip(check.as_ref()) {
        removed.extend(sweep.credit(&results.rows, choice.row, check));
    }
    let margin = best.and_then(|it| sweep.margin_note(&goal, &results.rows, it.row));
    let is_unlike = check.as_ref().is_some_and(|it| !it.holds());
    if args.json {
        notes.tell(margin);
        let miss = choice.filter(|choice| !choice.met);
        let chosen = |choice: Choice<'_>| chosen_json(&sweep, &goal, choice.row);
        notes.tell(others.iter().map(|other| other.note.clone()));
        output::json(&json!({
            "best": best.map(chosen),
            "nearest": miss.map(chosen),
            "alternatives": Vec::from_iter(others.iter().map(|other| &other.json)),
            "margin": best.and_then(|_| sweep.margin(&goal, &results.rows)),
            "engine": export,
            "seeds": sweep.seeds(),
            "reproduced": check.as_ref().map(Reproduction::holds),
            "stutters": removed,
            "rows": Vec::from_iter(results.rows.iter().map(|row| row_json(&sweep, &goal, row))),
            "notes": notes,
        }))?;
        if let Some(miss) = miss {
            eprintln!(
                "{}",
                conclusion(&sweep, &goal, miss, is_unlike)
                    .join("\n")
                    .trim_start()
            );
        }
    } else {
        let mut lines = table(&args.grid, &sweep, &goal, &results.rows, best);
        lines.extend(
            choice
                .into_iter()
                .flat_map(|it| conclusion(&sweep, &goal, it, is_unlike)),
        );
        lines.extend(margin.map(|note| note.text));
        lines.extend(removed);
        lines.extend(others.into_iter().map(|other| other.note.text));
        lines.extend(export.map(|export| format!("\n{}", export.to_string().trim_end())));
        output::table(lines)?;
    }
    Ok(results.outcome(match best {
        _ if interrupt::requested() => Outcome::Interrupted,
        Some(_) => Outcome::Done,
        None => Outcome::CheckFailed,
    }))
}

impl Args {
    fn sweep(&self) -> Result<Sweep> {
        let sweep = self.grid.sweep()?;
        let Some(folder) = &self.players else {
            return Ok(sweep);
        };
        let logs = storage::read_players(std::slice::from_ref(folder))?;
        Ok(sweep.for_players(Players::new(logs, self.share.unwrap_or(100.0))?)?)
    }

    fn goal(&self, sweep: &Sweep) -> Result<Goal> {
        let objective = self.minimize.as_ref().or(self.maximize.as_ref());
        let objective = match objective {
            Some(named) => Objective::parse(named, sweep)?,
            None => Objective::Figure(sweep.roughness()),
        };
        if let Objective::Setting(key) = objective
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
                "a delay that adapts cannot be tuned; add --set client.adaptive_interp=false, or vary \
                 its floor, client.min_interp_ms"
            );
        }
        let mut goal = Goal::new(self.require.clone(), objective);
        goal.maximize = self.maximize.is_some();
        Ok(goal)
    }
}

/// The answer under another assumption about the logs.
struct OtherAnswer {
    note: Note,
    json: Value,
}

fn other_answers(sweep: &Sweep, goal: &Goal, own: Choice<'_>) -> Vec<OtherAnswer> {
    let answer = |mut other: Alternative| {
        let results = Results::of_search(&mut other.sweep, goal);
        let answer = (goal.choose(&other.sweep, &results.rows)).filter(|_| results.is_whole())?;
        let best = (answer.met).then(|| chosen_json(&other.sweep, goal, answer.row));
        Some(OtherAnswer {
            note: other.note(sweep, own, answer),
            json: json!({"assuming": grid::settings_json([other.change.clone()]), "best": best}),
        })
    };
    Alternative::all(sweep)
        .into_iter()
        .map_while(answer)
        .collect()
}

fn row_json(sweep: &Sweep, goal: &Goal, row: &Row) -> Value {
    let mut json = grid::row_json(sweep, row);
    json["met"] = goal.is_met(row).into();
    if sweep.players().is_some() {
        json["served_pct"] = goal.served_pct(row).into();
    }
    json
}

/// The same, with each player named.
fn chosen_json(sweep: &Sweep, goal: &Goal, row: &Row) -> Value {
    let mut json = row_json(sweep, goal, row);
    if let Some(players) = sweep.players() {
        let each = players.names().zip(goal.served(row));
        json["players"] = (each.map(|(file, met)| json!({"file": file, "met": met}))).collect();
    }
    json
}

/// With no requirements there is nothing to meet, so only the `best` row is praised.
fn table(
    args: &GridArgs,
    sweep: &Sweep,
    goal: &Goal,
    rows: &[Row],
    best: Option<Choice<'_>>,
) -> Vec<String> {
    let figures = args.figures(goal.figures(), rows);
    let has_requirements = !goal.requirements.is_empty();
    let players = sweep.players().filter(|_| has_requirements);
    let served = |cell: String| players.map_or(String::new(), |_| cell + "\t");
    let ending = |row: &Row| {
        let verdict = match row.fault() {
            Some(fault) => format!("no: {fault}"),
            None if has_requirements => if goal.is_met(row) { "yes" } else { "no" }.into(),
            None if best.is_some_and(|it| it.row.variant == row.variant) => "yes".into(),
            None => String::new(),
        };
        served(rounded(goal.served_pct(row))) + &verdict
    };
    let heading = served("served_pct".into()) + if has_requirements { "meets" } else { "best" };
    let endings = std::iter::once(heading).chain(rows.iter().map(ending));
    let lines = grid::table(sweep, rows, &figures).into_iter().zip(endings);
    lines
        .map(|(line, ending)| format!("{line}\t{ending}"))
        .collect()
}

fn conclusion(sweep: &Sweep, goal: &Goal, choice: Choice<'_>, is_unlike: bool) -> Vec<String> {
    let Choice { row, met, .. } = choice;
    let settings = sweep.describe(row.variant);
    let mut lines = vec![
        String::new(),
        match met {
            true if is_unlike => {
                format!(
                    "Best for Laglab's interpolator, but not known to mend the game: {settings}"
                )
            }
            true => format!("Best: {settings}"),
            false => {
                format!("Nothing in the grid meets the requirements. Nearest miss: {settings}")
            }
        },
    ];
    lines.extend(goal.requirements.iter().map(|requirement| {
        let verdict = row.verdict(requirement);
        let value = (verdict.value).map_or(NULL.into(), |it| requirement.figure().format(Some(it)));
        let word = if verdict.met { "met" } else { "not met" };
        format!("  {requirement} is {word}: {value}")
    }));
    if matches!(goal.objective, Objective::Figure(figure) if row.spread(figure).is_none()) {
        lines.push(format!("  {} is {NULL}", goal.objective));
    }
    lines.extend(
        row.fault()
            .map(|fault| format!("  It cannot be the best, since {fault}.")),
    );
    let service = sweeping::service(sweep, goal, row).into_iter();
    lines.extend(service.map(|line| format!("  {}", printable(line))));
    lines
}
