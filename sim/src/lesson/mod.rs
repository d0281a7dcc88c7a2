//! Lessons: steps that each set a scene, ask for one change, and confirm its effect from live figures.
//!
//! A number in a lesson's text is either read from the step's settings or is a [`Claim`] about a
//! figure, and [`Step::rehearse`] plays the step to see that every claim is true.

mod check;
mod claim;
mod prose;
mod read;
mod rehearse;
#[cfg(test)]
mod tests;

use std::sync::Arc;

use laglab_netcore::time::Tick;

use crate::scenario::{Action, Scenario, ScenarioError};
use crate::settings::Key;

pub use check::{Check, Reading};
pub use claim::{Claim, Moment};
pub use prose::{Prose, Style};
pub use read::{Vocabulary, is_lesson};
pub use rehearse::{Measured, Rehearsal};

/// The newest version of the lesson file format that this release reads.
pub const FORMAT_VERSION: u32 = 1;

/// A short course on one idea. It is cheap to clone.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Lesson {
    /// What it is called.
    pub title: String,
    /// At least one.
    pub steps: Arc<[Step]>,
}

/// One page of a lesson. It depends on no other, so steps can be taken in any order.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Step {
    /// Its heading.
    pub title: String,
    /// What plays when the step opens.
    pub scenario: Scenario,
    /// What there is to see before the student acts.
    pub text: Prose,
    /// The settings that are on offer.
    pub controls: Vec<Key>,
    /// The buttons that are on offer, from [`Vocabulary::buttons`].
    pub buttons: Vec<&'static str>,
    /// The plots on show, from [`Vocabulary::plots`].
    pub plots: Vec<&'static str>,
    /// The inspector's tab, from [`Vocabulary::tabs`]; none hides the inspector.
    pub tab: Option<&'static str>,
    /// A step that only shows something has none.
    pub exercise: Option<Exercise>,
    /// What game engines call these things.
    pub engines: Prose,
}

/// Something for the student to try.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Exercise {
    /// What to do.
    pub task: Prose,
    /// One way to do it.
    pub solution: Solution,
    /// How to tell that it worked.
    pub check: Check,
    /// What it showed, for after the check has passed.
    pub result: Prose,
}

/// What "Do it for me" does.
#[derive(Clone, Debug, PartialEq)]
pub enum Solution {
    /// These, to the running session.
    Act(Vec<Action>),
    /// This in its place, because a setting cannot change while it runs.
    Restart(Scenario),
}

impl Solution {
    /// Whether it makes something happen once, apart from changing settings.
    pub fn has_event(&self) -> bool {
        let is_event = |action: &Action| !matches!(action, Action::Set(..));
        matches!(self, Self::Act(actions) if actions.iter().any(is_event))
    }

    /// What `scenario` becomes when it is solved at `tick`.
    fn applied(&self, scenario: &Scenario, tick: Tick) -> Result<Scenario, ScenarioError> {
        match self {
            Self::Restart(restarted) => Ok(restarted.clone()),
            Self::Act(actions) => actions
                .iter()
                .try_fold(scenario.clone(), |mut solved, action| {
                    solved.insert(tick, action.clone()).map(|()| solved)
                }),
        }
    }
}
