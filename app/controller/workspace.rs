//! Which panels, plots and tab are on show. An open lesson narrows them to what one step needs.

use laglab_sim::course::lesson::Workbook;
use laglab_sim::scenario::Scenario;

use super::answer_file::AnswerFile;
use super::next_session::NextSession;
use super::open_step::OpenStep;
use super::preferences::{Panels, Preferences};
use crate::lessons::course;
use crate::vocabulary::{InspectorTab, PlotKind};

pub(crate) struct Workspace {
    pub preferences: Preferences,
    pub plots: Vec<PlotKind>,
    pub tab: InspectorTab,
    pub lesson: Option<OpenStep>,
    pub workbook: Workbook,
    pub(super) answer_file: Option<AnswerFile>,
}

/// A part of the window's look that is on or off.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Switch {
    Settings,
    Plots,
    Inspector,
    Timeline,
    Ghost,
    Trails,
    Ticks,
    Light,
    Presenting,
}

impl Workspace {
    pub(super) fn new(preferences: Preferences) -> Self {
        let by_title = preferences.progress_by_title.clone();
        // Reading the course would slow every start.
        let course = if by_title.is_empty() { &[] } else { course() };
        Self {
            workbook: Workbook::new(by_title, course.iter().map(|it| &it.lesson)),
            answer_file: None,
            preferences,
            plots: PlotKind::USUAL.to_vec(),
            tab: InspectorTab::default(),
            lesson: None,
        }
    }

    /// Whether a step is asking the student for what the settings and the findings would tell.
    pub fn is_blind(&self) -> bool {
        self.lesson.as_ref().is_some_and(|open| {
            let (page, step) = (&open.page, open.page.step());
            // A students' copy takes any choice as done, without knowing that it is right.
            step.question().is_some_and(|it| it.is_blind)
                && !(step.has_solution() && self.workbook.is_done(&page.lesson, page.index))
        })
    }

    /// Which panels surround the views.
    pub fn panels(&self) -> Panels {
        match &self.lesson {
            Some(lesson) if self.is_blind() => Panels {
                settings: false,
                inspector: false,
                ..lesson.panels
            },
            Some(lesson) => lesson.panels,
            None => self.preferences.panels(),
        }
    }

    fn panels_mut(&mut self) -> &mut Panels {
        match &mut self.lesson {
            Some(lesson) => &mut lesson.panels,
            None => self.preferences.panels_mut(),
        }
    }

    pub fn is_on(&self, switch: Switch) -> bool {
        match switch {
            Switch::Settings => self.panels().settings,
            Switch::Plots => self.panels().plots,
            Switch::Inspector => self.panels().inspector,
            Switch::Timeline => self.panels().timeline,
            Switch::Ghost => self.preferences.overlays.ghost,
            Switch::Trails => self.preferences.overlays.trails,
            Switch::Ticks => self.preferences.overlays.ticks,
            Switch::Light => self.preferences.is_light(),
            Switch::Presenting => self.preferences.presenting,
        }
    }

    pub(super) fn toggle(&mut self, switch: Switch) {
        let is_on = match switch {
            Switch::Settings => &mut self.panels_mut().settings,
            Switch::Plots => &mut self.panels_mut().plots,
            Switch::Inspector => &mut self.panels_mut().inspector,
            Switch::Timeline => &mut self.panels_mut().timeline,
            Switch::Ghost => &mut self.preferences.overlays.ghost,
            Switch::Trails => &mut self.preferences.overlays.trails,
            Switch::Ticks => &mut self.preferences.overlays.ticks,
            Switch::Light => {
                self.preferences.light = self.preferences.is_light();
                self.preferences.linked_light = None;
                &mut self.preferences.light
            }
            Switch::Presenting => &mut self.preferences.presenting,
        };
        *is_on = !*is_on;
    }

    pub(super) fn open_tab(&mut self, tab: InspectorTab) {
        self.tab = tab;
        self.panels_mut().inspector = true;
    }

    pub(super) fn leave_what_if_tab(&mut self) {
        if self.tab == InspectorTab::WhatIf {
            self.tab = InspectorTab::Why;
        }
    }

    /// Keeps the lesson in step with a session that is being replaced by `next`.
    pub(super) fn follow(&mut self, next: &NextSession) {
        match next {
            NextSession::Lesson {
                page,
                restarted: None,
            } => {
                self.plots = page.plots();
                self.tab = page.tab();
                self.lesson = Some(OpenStep::new(page.clone(), &mut self.workbook));
            }
            NextSession::Lesson { .. } | NextSession::Variant => {
                if let Some(lesson) = &mut self.lesson {
                    lesson.restart();
                }
            }
            _ => self.leave_lesson(),
        }
    }

    /// `next`, with the settings that would be handed in if it opens a step of set work.
    pub(super) fn with_own_answer(&self, next: &NextSession) -> NextSession {
        if let NextSession::Lesson {
            page,
            restarted: None,
        } = next
            && page.step().is_set_work()
            && let Some(answer) = self.workbook.answer(&page.lesson, page.index)
            && !answer.set.is_empty()
            && let Ok(scenario) = page.step().scenario_for(&answer)
        {
            let (page, restarted) = (page.clone(), Some(Box::new(scenario)));
            return NextSession::Lesson { page, restarted };
        }
        next.clone()
    }

    /// What plays `scenario` in the session's place, and stays on the open step if there is one.
    pub(super) fn restarting(&self, scenario: Scenario) -> NextSession {
        let scenario = Box::new(scenario);
        match &self.lesson {
            Some(lesson) => NextSession::Lesson {
                page: lesson.page.clone(),
                restarted: Some(scenario),
            },
            None => NextSession::Live(scenario),
        }
    }

    /// The session plays on, with every panel back.
    pub(super) fn leave_lesson(&mut self) {
        if self.lesson.take().is_some() {
            self.plots = PlotKind::USUAL.to_vec();
            self.tab = InspectorTab::default();
        }
    }
}

#[cfg(test)]
mod tests {
    use std::collections::BTreeMap;

    use super::*;

    #[test]
    fn progress_that_was_frozen_among_the_preferences_is_still_there() {
        let stored = include_str!("../../saved_sessions/compat/v2/progress/app.ron");
        let stored: BTreeMap<String, String> = ron::from_str(stored).unwrap();
        let workbook = Workspace::new(ron::from_str(&stored[eframe::APP_KEY]).unwrap()).workbook;
        let path = concat!(
            env!("CARGO_MANIFEST_DIR"),
            "/saved_sessions/compat/v2/lesson.ron"
        );
        let lesson = crate::storage::open_lesson(path.as_ref()).unwrap();
        assert_eq!(workbook.student(), "s1234");
        assert!(workbook.is_done(&lesson, 1) && !workbook.is_done(&lesson, 0));
        let script = workbook.answer(&lesson, 1).and_then(|it| it.script);
        assert_eq!(
            script.as_deref(),
            Some("fn smooth(offset, dt) { offset * 0.85 }")
        );
    }
}
