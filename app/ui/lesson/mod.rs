//! A lesson in the window: which step is open, how its check stands, and moving between steps.

mod menu;
mod panel;
mod prose;

use std::collections::BTreeSet;

use anyhow::{Context as _, Result, ensure};
use laglab_netcore::time::Micros;
use laglab_sim::lesson::{Check, Lesson, Reading, Solution, Step, Vocabulary};
use laglab_sim::recording::Recording;
use laglab_sim::scenario::{Action, Scenario};
use strum::VariantArray;

use super::context::{InspectorTab, PlotKind};
use super::intent::{Intent, Next, Way};
use super::preferences::Panels;
use super::settings::events;
use super::window::{Focus, Window};
use crate::lessons::course;

pub(super) use menu::menu;

/// The names by which a lesson file asks for parts of the window.
pub(crate) fn vocabulary() -> Vocabulary {
    let mut names = Vocabulary::default();
    names.buttons = events::NAMES.to_vec();
    names.plots = PlotKind::VARIANTS.iter().map(Into::into).collect();
    names.tabs = InspectorTab::VARIANTS.iter().map(Into::into).collect();
    names
}

/// One step of a lesson.
#[derive(Clone)]
pub(crate) struct Page {
    lesson: Lesson,
    index: usize,
    /// Where the lesson is in the built-in course, if it is.
    place: Option<usize>,
}

/// What can be asked of the open lesson.
pub(crate) enum Ask {
    /// Change the session as it is now, wherever the cursor was.
    Act(Action),
    Solve,
    Turn(Way),
    /// A presenter's one button: it does the task, and then turns the page.
    Advance,
    Leave,
}

/// The open step, and how the student is getting on.
pub(super) struct Study {
    page: Page,
    /// A step chooses its own, and leaves the user's preferences alone.
    pub panels: Panels,
    reading: Reading,
    read_at: Micros,
    /// The check has passed since the step opened.
    passed: bool,
    /// The step's own solution has been applied.
    shown: bool,
    /// The steps of this lesson whose checks have passed.
    done: BTreeSet<usize>,
    /// The result has appeared, and has yet to be scrolled into sight.
    has_news: bool,
}

impl Page {
    /// Step `number` of `lesson`, counting from 1.
    pub fn new(lesson: Lesson, number: usize) -> Result<Self> {
        let count = lesson.steps.len();
        ensure!(
            (1..=count).contains(&number),
            "the steps of this lesson are 1 to {count}"
        );
        Ok(Self::first(lesson).at(number - 1))
    }

    pub fn first(lesson: Lesson) -> Self {
        Self {
            place: course().iter().position(|known| known.lesson == lesson),
            index: 0,
            lesson,
        }
    }

    /// The page with its scenario as written.
    pub fn opening(self) -> Next {
        Next::Lesson {
            page: self,
            restarted: None,
        }
    }

    pub fn step(&self) -> &Step {
        &self.lesson.steps[self.index]
    }

    fn at(&self, index: usize) -> Self {
        Self {
            index,
            ..self.clone()
        }
    }

    /// The step before or after, which may be in another lesson of the course.
    fn neighbour(&self, way: Way) -> Option<Self> {
        let stride = if way == Way::Back { -1 } else { 1 };
        let index = self.index.checked_add_signed(stride);
        if let Some(index) = index.filter(|&index| index < self.lesson.steps.len()) {
            return Some(self.at(index));
        }
        let built_in = course().get(self.place?.checked_add_signed(stride)?)?;
        let first = Self::first(built_in.lesson.clone());
        Some(match way {
            Way::Back => first.at(first.lesson.steps.len() - 1),
            Way::Forward => first,
        })
    }

    fn focus(&self) -> Focus {
        let step = self.step();
        let plots = step.plots.iter().filter_map(|name| name.parse().ok());
        let tab = step.tab.and_then(|name| name.parse().ok());
        Focus {
            plots: plots.collect(),
            tab: tab.unwrap_or_default(),
        }
    }
}

impl Study {
    fn new(page: Page, earlier: Option<Self>) -> Self {
        let earlier = earlier.filter(|earlier| earlier.page.lesson == page.lesson);
        Self {
            panels: Panels {
                settings: false,
                plots: true,
                inspector: page.step().tab.is_some(),
            },
            reading: Reading::default(),
            read_at: Micros::ZERO,
            passed: false,
            shown: false,
            done: earlier.map(|earlier| earlier.done).unwrap_or_default(),
            has_news: false,
            page,
        }
    }

    /// Reads the check over what has been recorded since the last call. The cursor has no say, so
    /// a student can look into the past without losing their place.
    pub fn catch_up(&mut self, recording: &Recording) {
        let step = self.page.step();
        let Some(exercise) = &step.exercise else {
            return;
        };
        // An event soon leaves the check's span, so the reading that saw it is kept.
        let is_event = exercise.solution.has_event();
        let rate = recording.tick_rate();
        let end = rate.time_of(recording.last_tick().unwrap_or_default());
        while self.read_at + Check::GLANCE <= end && !(is_event && self.passed) {
            self.read_at += Check::GLANCE;
            let tick = rate.tick_at(self.read_at);
            self.reading = exercise.check.read(recording, tick);
            // Watched for long enough, a noisy figure would meet its goal by luck alone.
            let [now, written] =
                [recording.scenario(), &step.scenario].map(|it| it.settings_at(tick));
            self.reading.met &= is_event || now != written;
            if self.reading.met && !self.passed {
                (self.passed, self.has_news) = (true, true);
                self.done.insert(self.page.index);
            }
        }
    }

    /// Whether the task is an event that the check would miss if it happened now.
    fn is_too_early(&self) -> bool {
        let exercise = self.page.step().exercise.as_ref();
        exercise.is_some_and(|it| it.solution.has_event()) && !self.reading.settled && !self.passed
    }
}

impl Window {
    /// Keeps the lesson in step with a session that is about to be replaced by `next`.
    pub(super) fn follow_lesson(&mut self, next: &Next) {
        match next {
            Next::Lesson {
                page,
                restarted: None,
            } => {
                self.focus = page.focus();
                self.tune.is_open = false;
                self.study = Some(Study::new(page.clone(), self.study.take()));
            }
            Next::Lesson { .. } | Next::Variant => {
                if let Some(study) = &mut self.study {
                    (study.reading, study.read_at) = (Reading::default(), Micros::ZERO);
                }
            }
            _ => self.leave_lesson(),
        }
    }

    /// What plays `scenario` in the session's place, and stays on the open step if there is one.
    pub(super) fn restarting(&self, scenario: Scenario) -> Next {
        let scenario = Box::new(scenario);
        match &self.study {
            Some(study) => Next::Lesson {
                page: study.page.clone(),
                restarted: Some(scenario),
            },
            None => Next::Live(scenario),
        }
    }

    pub(super) fn obey_lesson(&mut self, ask: Ask) -> Result<()> {
        let Some(study) = &self.study else {
            return Ok(());
        };
        let has_task = study.page.step().exercise.is_some() && !study.passed && !study.shown;
        match ask {
            Ask::Act(action) => self.act_now(action),
            Ask::Advance if !has_task => self.obey_lesson(Ask::Turn(Way::Forward)),
            Ask::Advance if study.is_too_early() => Ok(()),
            Ask::Solve | Ask::Advance => self.solve(),
            Ask::Turn(way) => match study.page.neighbour(way) {
                Some(page) => self.replace(page.opening()),
                None => Ok(()),
            },
            Ask::Leave => {
                self.leave_lesson();
                Ok(())
            }
        }
    }

    /// Does what the step asks of the student.
    pub(super) fn solve(&mut self) -> Result<()> {
        let study = self.study.as_mut().context("only a lesson has a task")?;
        let exercise = study.page.step().exercise.as_ref();
        let solution = exercise.context("this step has no task")?.solution.clone();
        study.shown = true;
        // A person who has the seat and keeps still would give the check nothing to measure.
        if let Some(release) = self.parts.views.seat.release() {
            self.document.submit(release);
        }
        match solution {
            Solution::Act(actions) => actions.into_iter().try_for_each(|it| self.act_now(it)),
            Solution::Restart(scenario) => self.replace(self.restarting(scenario)),
        }
    }

    fn act_now(&mut self, action: Action) -> Result<()> {
        self.document.what_if = None;
        self.go_to_end();
        self.submit(action)
    }

    /// The session plays on, with every panel back.
    fn leave_lesson(&mut self) {
        if self.study.take().is_some() {
            self.focus = Focus::default();
        }
    }
}

impl From<Ask> for Intent {
    fn from(ask: Ask) -> Self {
        Self::Lesson(ask)
    }
}
