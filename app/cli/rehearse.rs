//! `laglab rehearse`: plays lessons with no window, and tests their checks and their numbers.

use std::path::PathBuf;

use anyhow::{Context as _, Result, bail};
use laglab_sim::lesson::{Check, Lesson, Measured, Rehearsal, Step};
use laglab_sim::metrics::rounded;
use rayon::prelude::*;

use super::{Outcome, output};
use crate::lessons;
use crate::storage::{self, Opened};

#[derive(clap::Args)]
pub(crate) struct Args {
    /// Built-in lessons' names, or lesson files [default: every built-in lesson]
    #[arg(value_name = "LESSON")]
    lessons: Vec<PathBuf>,
}

pub(crate) fn run(args: Args) -> Result<Outcome> {
    let mut outcome = Outcome::Done;
    for lesson in args.load()? {
        let played = lesson.steps.par_iter().map(Step::rehearse);
        let played = played
            .collect::<Result<Vec<_>, _>>()
            .context(lesson.title.clone())?;
        let mut rows = vec![lesson.title.clone()];
        for ((step, rehearsal), number) in lesson.steps.iter().zip(&played).zip(1..) {
            rows.push(format!("  {number}. {}", step.title));
            let check = step.exercise.as_ref().map(|exercise| &exercise.check);
            rows.extend(
                check
                    .into_iter()
                    .flat_map(|check| check_rows(check, rehearsal)),
            );
            rows.extend(rehearsal.claims.iter().map(claim_row));
        }
        output::table(rows)?;
        if !played.iter().all(Rehearsal::is_sound) {
            outcome = Outcome::CheckFailed;
        }
    }
    Ok(outcome)
}

impl Args {
    fn load(&self) -> Result<Vec<Lesson>> {
        if self.lessons.is_empty() {
            return Ok(lessons::course()
                .iter()
                .map(|built_in| built_in.lesson.clone())
                .collect());
        }
        let open = |name: &PathBuf| match storage::open(name)? {
            Opened::Lesson(lesson) => Ok(lesson),
            _ => bail!("{} is not a lesson: it has no `steps`", name.display()),
        };
        self.lessons.iter().map(open).collect()
    }
}

fn check_rows(check: &Check, rehearsal: &Rehearsal) -> Vec<String> {
    let figure = check.figure();
    let subject = format!("check\t{figure}\t{}", check.goal());
    let attempts = rehearsal.attempts.iter().map(|attempt| match attempt {
        Ok(time) => format!("passed in {:.1} s", time.as_secs_f64()),
        Err(value) => format!("stuck at {}", figure.format(*value)),
    });
    let solved = row(
        rehearsal.attempts.iter().all(Result::is_ok),
        &subject,
        attempts,
    );
    let untouched = rehearsal.passed_untouched.map(|(at, value)| {
        let (at, value) = (at.as_secs_f64(), figure.format(value));
        row(
            false,
            &subject,
            [format!("passed untouched at {at:.1} s, with {value}")],
        )
    });
    [solved].into_iter().chain(untouched).collect()
}

fn claim_row(measured: &Measured) -> String {
    let claim = &measured.claim;
    let values = measured
        .values
        .iter()
        .map(|value| value.map_or("-".to_owned(), rounded));
    row(
        measured.holds(),
        &format!("{}\t{}\t{claim}", claim.moment(), claim.figure()),
        values,
    )
}

fn row(sound: bool, subject: &str, seen: impl IntoIterator<Item = String>) -> String {
    let (verdict, seen) = (
        if sound { "ok" } else { "WRONG" },
        Vec::from_iter(seen).join(", "),
    );
    format!("     {verdict}\t{subject}\t{seen}").replace('\u{a0}', " ")
}
