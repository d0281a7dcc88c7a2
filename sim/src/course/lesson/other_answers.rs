//! Tries the answers that a step does not expect, to find one that passes with a false result.
//!
//! Each control takes its other values, both alone and on top of the solution.

use laglab_netcore::time::Tick;

use super::claim::in_words;
use super::condition::value_in_words;
use super::play::{Attempt, Play};
use super::{Answer, Exercise, Moment, Solution, Step};
use crate::analysis::metrics::ClientReport;
use crate::scenario::ScenarioError;
use crate::settings::{Change, Key, Kind, Settings, Value};

/// An answer other than the solution, and what came of it.
#[derive(Clone, Debug, PartialEq)]
pub struct OtherAnswer {
    /// How the answer differs from the step as written.
    pub changes: Vec<Change>,
    /// The result that the student then reads, if the check passed.
    pub result: Option<String>,
    /// What is untrue in that result.
    pub falsehoods: Vec<String>,
}

impl OtherAnswer {
    /// Whether the answer was rejected, or else led to a true result.
    pub fn is_sound(&self) -> bool {
        self.falsehoods.is_empty()
    }
}

impl Step {
    pub(super) fn try_other_answers(
        &self,
        exercise: &Exercise,
        solution: &Solution,
        untouched: &Play,
    ) -> Result<Vec<OtherAnswer>, ScenarioError> {
        let written = self.scenario.settings();
        let solved = solution.applied(&self.scenario)?;
        let solved = solved.settings_at(Tick(0));
        let mut tried = Vec::new();
        for changes in self.other_changes(solved) {
            // A value that the settings refuse is one that no student can choose.
            let Ok(answer) = Solution::from_changes(&self.scenario, &changes) else {
                continue;
            };
            let settings = written.with(&changes)?;
            let mut other = OtherAnswer {
                changes,
                result: None,
                falsehoods: Vec::new(),
            };
            let check = &exercise.check;
            if check.missed_by_settings(&settings, Tick(0)).is_empty() {
                let mut attempt = Attempt::new(untouched.after(&answer)?, check);
                let judgement = attempt.finish(check);
                let mark = || self.mark(&Answer::from_changes(&other.changes), &self.seeds);
                let passes = judgement.reading.met && (check.least.is_none() || mark().is_ok());
                if let Some(report) = judgement.report.filter(|_| passes) {
                    let run = super::prose::OwnRun {
                        settings: &settings,
                        after: Some(&report),
                        before: None,
                    };
                    other.result = Some(exercise.result.as_seen_in(run).to_string());
                    other.falsehoods = false_of_settings(exercise, [written, solved, &settings]);
                    other.falsehoods.extend(false_of_figures(exercise, &report));
                    let luck = self.luck_in(&attempt.play, check);
                    other.falsehoods.extend(luck);
                }
            }
            tried.push(other);
        }
        Ok(tried)
    }

    /// Each answer once, leaving out the solution and the step as written.
    fn other_changes(&self, solved: &Settings) -> Vec<Vec<Change>> {
        let written = self.scenario.settings();
        let solution = self.changes_in(solved);
        let mut answers = Vec::new();
        for &key in &self.controls {
            for value in values_to_try(key, &written.get(key), &solved.get(key)) {
                let rest = solution.iter().filter(|(other, _)| *other != key);
                let change = (value != written.get(key)).then_some((key, value));
                let on_top: Vec<_> = rest.cloned().chain(change.clone()).collect();
                for answer in [Vec::from_iter(change), on_top] {
                    let is_solution = answer.len() == solution.len()
                        && answer.iter().all(|change| solution.contains(change));
                    if !answer.is_empty() && !is_solution && !answers.contains(&answer) {
                        answers.push(answer);
                    }
                }
            }
        }
        answers
    }
}

/// Every value of a switch or a choice. For a number, both ends and some on each side of the solution.
fn values_to_try(key: Key, written: &Value, solved: &Value) -> Vec<Value> {
    match (key.declaration().kind, written, solved) {
        (Kind::Switch, ..) => vec![Value::Bool(false), Value::Bool(true)],
        (Kind::Choice(names), ..) => names().into_iter().map(Value::Choice).collect(),
        (Kind::Number { min, max, .. }, &Value::Number(from), &Value::Number(to)) => {
            let stride = to - from;
            let near = [0.0, 0.5, 0.8, 1.0, 1.25].map(|share| from + stride * share);
            let far = [to / 2.0, to * 2.0, min, max];
            let numbers = near.into_iter().chain(far).map(|number| match number {
                _ if number == from || number == to => number,
                _ if stride != 0.0 && stride.abs() < 1.0 => number.clamp(min, max),
                _ => number.round().clamp(min, max),
            });
            numbers.map(Value::Number).collect()
        }
        _ => Vec::new(),
    }
}

/// What the text says of the solution's settings that is untrue of the student's `own`.
fn false_of_settings(exercise: &Exercise, [written, solved, own]: [&Settings; 3]) -> Vec<String> {
    let mut keys: Vec<Key> = (exercise.prompt.solved_settings())
        .chain(exercise.result.solved_settings())
        .collect();
    keys.sort();
    keys.dedup();
    let falsehood = |key: Key| {
        let (wanted, value) = (solved.get(key), own.get(key));
        let is_named_in_task = exercise.prompt.solved_settings().any(|it| it == key);
        let is_another_choice = is_named_in_task && matches!(value, Value::Choice(_));
        let is_wrong = wanted != written.get(key)
            && wanted != value
            && (value == written.get(key) || is_another_choice);
        is_wrong.then(|| {
            let [wanted, value] = [wanted, value].map(|it| value_in_words(key, &it));
            format!("the text speaks of {key} becoming {wanted}, and it is {value}")
        })
    };
    keys.into_iter().filter_map(falsehood).collect()
}

/// The result's claims that `report` makes false. An equality on a figure that the check bounds is
/// exempt, since the student's own number is shown in its place.
fn false_of_figures(exercise: &Exercise, report: &ClientReport) -> Vec<String> {
    let conditions = &exercise.check.conditions;
    let claims = exercise.result.claims().iter();
    let broken = claims.filter_map(|claim| {
        let (figure, value) = (claim.figure(), claim.figure().read(report)?);
        let is_checked = conditions.iter().any(|it| it.figure() == Some(figure));
        let is_free = claim.moment() == Moment::Before || claim.is_equality() && is_checked;
        (!is_free && !claim.holds_for(value)).then(|| {
            let value = in_words(figure, value);
            format!("the result needs {figure} to be {claim}, and it is {value}")
        })
    });
    let figures = exercise.result.solved_figures();
    let unmeasured = figures.filter(|figure| figure.read(report).is_none());
    broken
        .chain(unmeasured.map(|figure| format!("the result quotes {figure}, which has no value")))
        .collect()
}
