//! Plays a step as students would, to see that its check works and that its numbers are true.
//!
//! A student acts whenever they have finished reading, so the step is solved at several moments,
//! each branching from one untouched run. Every claim has to hold at all of them.

use laglab_netcore::time::{Micros, Tick};

use super::check::Sampling;
use super::{Check, Claim, Exercise, Moment, Reading, Solution, Step};
use crate::Session;
use crate::metrics::ClientReport;
use crate::recording::{Origin, Recording};
use crate::rerun::RerunError;
use crate::scenario::Scenario;

/// How long each student watches after the first whole reading. Uneven, to miss any rhythm.
const HESITATIONS: [Micros; 3] = [
    Micros::ZERO,
    Micros::from_millis(4_300),
    Micros::from_millis(11_900),
];
/// How long a check may still fail after it has a whole reading of the solution.
const PATIENCE: Micros = Micros::from_secs(3);

/// How long a student goes on watching, so that a passing effect is not quoted as a lasting one.
const LINGERING: Micros = Micros::from_secs(3);

/// What happened when a step was played.
#[derive(Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct Rehearsal {
    /// When the check passed although nobody had done anything, and its figure then.
    pub passed_untouched: Option<(Micros, Option<f64>)>,
    /// For each student, how long the check took to pass, or else its figure when they gave up.
    pub attempts: Vec<Result<Micros, Option<f64>>>,
    /// Each number that the text quotes, in order.
    pub claims: Vec<Measured>,
}

/// A claim, and what each student saw.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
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
    /// Whether the check told solved from unsolved, and every claim held.
    pub fn is_sound(&self) -> bool {
        self.passed_untouched.is_none()
            && self.attempts.iter().all(Result::is_ok)
            && self.claims.iter().all(Measured::holds)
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
    /// Plays the step untouched, and solved at three different moments.
    pub fn rehearse(&self) -> Result<Rehearsal, RerunError> {
        let exercise = self.exercise.as_ref();
        let texts = exercise
            .into_iter()
            .flat_map(|exercise| [&exercise.task, &exercise.result]);
        let texts = [&self.text].into_iter().chain(texts).chain([&self.engines]);
        let claims = texts.flat_map(|text| text.claims()).cloned();
        let mut rehearsal = Rehearsal {
            claims: claims
                .map(|claim| Measured {
                    claim,
                    values: Vec::new(),
                })
                .collect(),
            ..Rehearsal::default()
        };
        let sampling = exercise.map_or(Sampling::USUAL, |exercise| exercise.check.sampling);
        let ready = sampling.ready_at(&self.scenario, Tick(0));
        let mut untouched = Play::new(&self.scenario);
        for hesitation in HESITATIONS {
            while untouched.now() < ready + hesitation {
                untouched.play_for(Check::GLANCE)?;
                let reading = exercise.map(|exercise| untouched.read(&exercise.check));
                if let Some(reading) = reading.filter(|reading| reading.met) {
                    rehearsal
                        .passed_untouched
                        .get_or_insert((untouched.now(), reading.value));
                }
            }
            rehearsal.see(Moment::Before, untouched.report(sampling).as_ref());
            if let Some(exercise) = exercise {
                let mut solved = untouched.clone();
                rehearsal.attempts.push(solved.solve(exercise)?);
                rehearsal.see(Moment::After, solved.report(sampling).as_ref());
                if !exercise.solution.has_event() {
                    solved.play_for(LINGERING)?;
                    rehearsal.see(Moment::After, solved.report(sampling).as_ref());
                }
            }
        }
        Ok(rehearsal)
    }
}

/// A session with its recording, which is what the window reads a check from.
#[derive(Clone)]
struct Play {
    session: Session,
    recording: Recording,
}

impl Play {
    fn new(scenario: &Scenario) -> Self {
        Self {
            session: Session::new(scenario.clone()),
            recording: Recording::new(scenario.clone(), Origin::Emulated),
        }
    }

    fn tick(&self) -> Tick {
        self.recording.last_tick().unwrap_or_default()
    }

    fn now(&self) -> Micros {
        self.recording.tick_rate().time_of(self.tick())
    }

    fn play_for(&mut self, time: Micros) -> Result<(), RerunError> {
        let until = self.now() + time;
        while self.now() < until {
            self.recording.advance(&mut self.session)?;
        }
        Ok(())
    }

    fn read(&self, check: &Check) -> Reading {
        check.read(&self.recording, self.tick())
    }

    fn report(&self, sampling: Sampling) -> Option<ClientReport> {
        sampling.report(&self.recording, self.tick())
    }

    /// Solves it, and plays until the check passes or the student would give up.
    fn solve(&mut self, exercise: &Exercise) -> Result<Result<Micros, Option<f64>>, RerunError> {
        match &exercise.solution {
            Solution::Restart(scenario) => *self = Self::new(scenario),
            Solution::Act(actions) => {
                (actions.iter().cloned()).try_for_each(|action| self.session.submit(action))?
            }
        }
        let (check, began) = (&exercise.check, self.now());
        let ready = check
            .sampling
            .ready_at(self.session.scenario(), self.session.next_tick());
        loop {
            self.play_for(Check::GLANCE)?;
            let reading = self.read(check);
            if reading.met {
                return Ok(Ok(self.now() - began));
            }
            if self.now() > ready.max(began) + PATIENCE {
                return Ok(Err(reading.value));
            }
        }
    }
}
