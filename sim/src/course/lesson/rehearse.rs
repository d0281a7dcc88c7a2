//! Plays a step as students would, to see that its check works and that its numbers are true.
//!
//! A student acts whenever they have finished reading, so the step is solved at several moments,
//! each branching from one untouched run. Every claim has to hold at all of them.

use std::io::Cursor;

use laglab_netcore::time::{Micros, Tick};

use super::other_answers::OtherAnswer;
use super::play::{Attempt, Play};
use super::sampling::Sampling;
use super::{Answer, Check, Claim, Exercise, Moment, Prose, Rejection, Solution, Step};
use crate::analysis::metrics::{ClientReport, Metrics};
use crate::evidence::frame::ClientId;
use crate::evidence::recording::Recording;
use crate::experiment::rerun::RerunError;
use crate::settings::Attachment;

/// How long each student watches after the first whole reading. Uneven, to miss any rhythm.
const HESITATIONS: [Micros; 3] = [
    Micros::ZERO,
    Micros::from_millis(4_300),
    Micros::from_millis(11_900),
];

/// How long a student goes on watching, so that a passing effect is not quoted as a lasting one.
const LINGERING: Micros = Micros::from_secs(3);

/// How many more stretches an answer to homework must pass.
const LATER_STRETCHES: usize = 5;

/// What happened when a step was played.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Rehearsal {
    /// When the check passed although nobody had done anything, and its figure then.
    pub passed_untouched: Option<(Micros, Option<f64>)>,
    /// For each student, how long the check took to pass, or else its figure when they gave up.
    pub attempts: Vec<Result<Micros, Option<f64>>>,
    /// Each number that the text quotes, in order.
    pub claims: Vec<Measured>,
    /// What else went wrong for the solution.
    pub faults: Vec<String>,
    /// What came of the other values of the step's controls.
    pub other_answers: Vec<OtherAnswer>,
    /// What marking made of the answers that must not pass.
    pub wrong_answers: Vec<WrongAnswer>,
}

/// An answer that must not pass, and its mark.
#[derive(Clone, Debug, PartialEq)]
pub struct WrongAnswer {
    /// Which answer it is, in a few words.
    pub name: String,
    pub mark: Result<(), Rejection>,
}

impl WrongAnswer {
    /// Whether the check itself rejected the answer. One with a slip in it tests nothing.
    pub fn is_sound(&self) -> bool {
        self.mark.as_ref().is_err_and(|it| !it.is_broken)
    }
}

/// A claim, and what each student saw.
#[derive(Clone, Debug, PartialEq)]
pub struct Measured {
    /// What the text says.
    pub claim: Claim,
    /// The figure, where it had a value.
    pub values: Vec<Option<f64>>,
}

impl Measured {
    /// Whether every student saw what the text says.
    pub fn holds(&self) -> bool {
        (self.values.iter()).all(|value| value.is_some_and(|value| self.claim.holds_for(value)))
    }
}

impl Rehearsal {
    /// Whether the check told solved from unsolved, and no answer passed with a false result.
    pub fn is_sound(&self) -> bool {
        self.passed_untouched.is_none()
            && self.attempts.iter().all(Result::is_ok)
            && self.claims.iter().all(Measured::holds)
            && self.faults.is_empty()
            && self.wrong_answers.iter().all(WrongAnswer::is_sound)
            && self.other_answers.iter().all(OtherAnswer::is_sound)
    }

    fn see(&mut self, moment: Moment, report: Option<&ClientReport>) {
        for Measured { claim, values } in &mut self.claims {
            if claim.moment() == moment {
                values.push(report.and_then(|report| claim.figure().read(report)));
            }
        }
    }
}

impl Step {
    /// Plays the step untouched, solved at three different moments, with the other values of each
    /// of its controls, and with its wrong answers.
    pub fn rehearse(&self) -> Result<Rehearsal, RerunError> {
        let claims = self.texts().flat_map(Prose::claims).cloned();
        let mut rehearsal = Rehearsal {
            claims: claims
                .map(|claim| Measured {
                    claim,
                    values: Vec::new(),
                })
                .collect(),
            ..Rehearsal::default()
        };
        match &self.recording {
            Some(file) => rehearsal.see(Moment::Before, whole_report(file)?.as_ref()),
            None if self.exercise().is_none() && rehearsal.claims.is_empty() => {}
            None => self.play(&mut rehearsal)?,
        }
        if self.is_homework || self.is_confirmed_by_marking() {
            let refusal = self.own_answer().map(|it| self.mark(&it, &self.seeds));
            let refusal = refusal.and_then(Result::err);
            let fault = refusal.map(|it| format!("marking refuses the solution: {}", it.why));
            rehearsal.faults.extend(fault);
        }
        rehearsal.wrong_answers = self.mark_wrong_answers();
        // Without a solution, nothing is known of what comes after it.
        (rehearsal.claims).retain(|measured| !measured.values.is_empty());
        rehearsal.faults.dedup();
        Ok(rehearsal)
    }

    /// Marks the author's wrong answers, and the starter that the script editor would hand a student.
    fn mark_wrong_answers(&self) -> Vec<WrongAnswer> {
        let Some(exercise) = self.exercise() else {
            return Vec::new();
        };
        let marked = |name: String, answer: &Answer| WrongAnswer {
            name,
            mark: self.mark(answer, &self.seeds),
        };
        let numbered = exercise.wrong_answers.iter().zip(1..);
        let own = numbered.map(|(answer, number)| marked(format!("{number}, {answer}"), answer));
        let starters = exercise.check.hooks.iter().map(|hook| {
            let answer = Answer::from_script(hook.starter().to_owned());
            marked(
                format!("the `{hook}` that View > Script editor starts with"),
                &answer,
            )
        });
        // The author did not write these starters, so any rejection of one will do.
        let starters = starters.filter(|it| it.mark.is_ok() || it.is_sound());
        own.chain(starters).collect()
    }

    fn texts(&self) -> impl Iterator<Item = &Prose> {
        let choices = self.question().into_iter().flat_map(|it| &it.choices);
        [&self.text]
            .into_iter()
            .chain(self.prompt())
            .chain(self.exercise().map(|it| &it.result))
            .chain(self.question().map(|it| &it.result))
            .chain(choices.map(|(text, _)| text))
            .chain([&self.engines])
    }

    fn play(&self, rehearsal: &mut Rehearsal) -> Result<(), RerunError> {
        let exercise = self.exercise();
        let check = exercise.map(|exercise| &exercise.check);
        let sampling = check.map_or(Sampling::USUAL, |check| check.sampling);
        let ready = sampling.ready_at(&self.scenario, Tick(0));
        let mut untouched = Play::new(self.scenario.clone(), sampling);
        for hesitation in HESITATIONS {
            while untouched.now() < ready + hesitation {
                untouched.play_for(Check::READ_INTERVAL);
                let judged = check.filter(|_| untouched.now() >= ready);
                let reading = judged.map(|check| untouched.judge(check).reading);
                if let Some(reading) = reading.filter(|reading| reading.met) {
                    rehearsal
                        .passed_untouched
                        .get_or_insert((untouched.now(), reading.value));
                }
            }
            rehearsal.see(Moment::Before, untouched.report().as_ref());
            if let Some(exercise) = exercise
                && let Some(solution) = &exercise.solution
            {
                self.solve(exercise, solution, &untouched, rehearsal)?;
                if hesitation == Micros::ZERO && !self.asks_for_event() {
                    rehearsal.other_answers =
                        self.try_other_answers(exercise, solution, &untouched)?;
                }
            }
        }
        Ok(())
    }

    /// Solves a branch of `untouched`, and notes what the student then sees.
    fn solve(
        &self,
        exercise: &Exercise,
        solution: &Solution,
        untouched: &Play,
        rehearsal: &mut Rehearsal,
    ) -> Result<(), RerunError> {
        let mut attempt = Attempt::new(untouched.after(solution)?, &exercise.check);
        let began = attempt.play.now();
        let judgement = attempt.finish(&exercise.check);
        let mut solved = attempt.play;
        let report = judgement.report.as_ref();
        rehearsal.attempts.push(match judgement.reading {
            reading if reading.met => Ok(solved.now() - began),
            reading => Err(reading.value),
        });
        let misses = judgement.misses.iter().map(|miss| miss.why.clone());
        let figures = exercise.result.solved_figures();
        let unmeasured = figures.filter(|figure| report.and_then(|it| figure.read(it)).is_none());
        rehearsal.faults.extend(misses);
        (rehearsal.faults).extend(unmeasured.map(|figure| format!("{figure} has no value")));
        rehearsal.see(Moment::After, report);
        if judgement.reading.met {
            let luck = self.luck_in(&solved, &exercise.check);
            (rehearsal.faults).extend(luck.map(|it| format!("the solution passes {it}")));
        }
        let claims_more = |measured: &Measured| measured.claim.moment() == Moment::After;
        if !solution.has_event() && rehearsal.claims.iter().any(claims_more) {
            solved.play_for(LINGERING);
            rehearsal.see(Moment::After, solved.report().as_ref());
        }
        Ok(())
    }

    /// Says so, if homework that `passed` has only had a lucky stretch, and its author chose no length.
    pub(super) fn luck_in(&self, passed: &Play, check: &Check) -> Option<String> {
        let span = check.sampling.span;
        if !self.is_homework || self.asks_for_event() || span != Sampling::USUAL.span {
            return None;
        }
        let mut later = passed.clone();
        let miss = (0..LATER_STRETCHES).find_map(|_| {
            later.play_for(span);
            later.judge(check).misses.into_iter().next()
        })?;
        Some(format!(
            "only in a lucky stretch, so give the check `seconds: 10` or more. Later: {}",
            miss.why
        ))
    }
}

/// The first client's figures over all of a saved session, as `laglab replay` gives them.
fn whole_report(file: &Attachment) -> Result<Option<ClientReport>, RerunError> {
    let opened = Recording::open(Cursor::new(file.bytes()))
        .map_err(|error| RerunError::CannotApply(format!("{}: {error}", file.name())))?;
    let mut metrics = Metrics::new();
    for frame in opened.recording.scan() {
        metrics.push(&*frame?);
    }
    Ok(metrics.report(0).client(ClientId::FIRST).cloned())
}
