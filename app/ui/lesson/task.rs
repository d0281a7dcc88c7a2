//! The card that holds a step's task, and the means to do it.

use egui::{Align, Layout, RadioButton, Response, RichText, TextWrapMode, Ui, vec2};
use laglab_sim::course::lesson::{Prose, Question, Step};
use laglab_sim::evidence::frame::ClientId;
use laglab_sim::scenario::Action;

use super::{hand_in, meter, prose};
use crate::controller::{Controller, Intent, LessonIntent, OpenStep};
use crate::theme::{self, SMALL, Theme};
use crate::ui::icons::Icon;
use crate::ui::settings::{Reset, events, row};
use crate::ui::{script, widgets};

pub(super) struct TaskCard<'a> {
    pub controller: &'a Controller,
    pub open: &'a OpenStep,
    /// The size of the type, in points.
    pub size: f32,
    /// The panel keeps the meter in sight, outside this card.
    pub has_pinned_meter: bool,
}

impl<'a> TaskCard<'a> {
    pub fn show(&self, ui: &mut Ui, intents: &mut Vec<Intent>) {
        let step = self.step();
        if step.prompt().is_none() && step.controls.is_empty() && step.buttons.is_empty() {
            return;
        }
        widgets::card(ui, |ui| {
            ui.spacing_mut().item_spacing.y = 4.0;
            if let Some(prompt) = step.prompt() {
                self.heading(ui, intents);
                prose::show(ui, prompt, self.size - 0.5, Theme::of(ui).text_strong);
                ui.add_space(2.0);
            }
            self.controls(ui, intents);
            if let Some(starter) = step.starter() {
                self.editor(ui, starter, intents);
            }
            if let Some(question) = step.question() {
                self.choices(ui, question, intents);
            }
            if let Some(exercise) = step.exercise().filter(|_| !self.has_pinned_meter) {
                ui.separator();
                let meter = ui.scope(|ui| meter::show(ui, self.open, &exercise.check));
                self.bring_new_miss_into_sight(ui, &meter.response);
            }
            if step.is_set_work() {
                let workbook = &self.controller.workspace.workbook;
                hand_in::own_answer(ui, &self.open.page, workbook, intents);
            }
        });
    }

    /// On a small screen, why an answer misses may be below the control that was just set.
    fn bring_new_miss_into_sight(&self, ui: &Ui, meter: &Response) {
        let is_busy = ui.input(|it| it.pointer.any_down()) || ui.ctx().text_edit_focused();
        if is_busy || !theme::is_small(ui.ctx()) {
            return;
        }
        let misses = self.open.has_tried && !self.open.judgement.misses.is_empty();
        let id = ui.scope_id().with("missed");
        let missed = ui.data_mut(|it| std::mem::replace(it.get_temp_mut_or_default(id), misses));
        if misses && !missed {
            meter.scroll_to_me(None);
        }
    }

    /// What the step showed, once it has been done rightly.
    pub fn result(&self) -> Option<&'a Prose> {
        match self.step().question() {
            Some(question) => (question.right == Some(self.choice()?)).then_some(&question.result),
            None => Some(self.open.confirmation()?.0),
        }
    }

    fn step(&self) -> &'a Step {
        self.open.page.step()
    }

    /// A question in a lecture starts afresh each time, but homework shows what will be handed in.
    fn choice(&self) -> Option<usize> {
        let (page, workbook) = (&self.open.page, &self.controller.workspace.workbook);
        let kept = || workbook.answer(&page.lesson, page.index)?.choice;
        (self.open.clicked_choice).or_else(|| kept().filter(|_| self.step().is_set_work()))
    }

    fn heading(&self, ui: &mut Ui, intents: &mut Vec<Intent>) {
        let line = vec2(ui.available_width(), theme::target(ui, 18.0));
        ui.allocate_ui_with_layout(line, Layout::left_to_right(Align::Center), |ui| {
            widgets::section(
                ui,
                if self.step().is_homework {
                    "Homework"
                } else {
                    "Try it"
                },
            );
            if !self.step().offers_solution() {
                return;
            }
            ui.with_layout(Layout::right_to_left(Align::Center), |ui| {
                let is_waiting = self.open.is_solve_waiting;
                let name = if is_waiting {
                    "In a moment…"
                } else {
                    "Do it for me"
                };
                let button = widgets::small_button(ui, name);
                if ui
                    .add_enabled(!is_waiting, button)
                    .on_hover_text("Page Down")
                    .clicked()
                {
                    intents.push(LessonIntent::Solve.into());
                }
            });
        });
    }

    /// The controls are about the live end of the session, wherever the cursor is.
    fn controls(&self, ui: &mut Ui, intents: &mut Vec<Intent>) {
        let (step, recording) = (self.step(), &self.controller.document.recording);
        let end = recording.last_tick().unwrap_or_default();
        let settings = match step.recording {
            Some(_) => self.controller.settings(),
            // A change made while paused waits at the next tick.
            None => (recording.settings_at(end.next()).cloned())
                .unwrap_or_else(|| self.controller.settings()),
        };
        for &key in &step.controls {
            // The default is not where the step began, which its own button goes back to.
            let change = row(ui, &settings, key, Reset::Hidden);
            intents.extend(
                change.map(|(key, value)| LessonIntent::Act(Action::Set(key, value)).into()),
            );
        }
        let mut offered = events::on_offer(recording, end, ClientId::FIRST);
        offered.retain(|event| step.buttons.contains(&event.name));
        if !offered.is_empty() {
            let pressed =
                ui.add_enabled_ui(!self.open.is_too_early(), |ui| events::show(ui, offered));
            intents.extend(pressed.inner.map(|action| LessonIntent::Act(action).into()));
        }
    }

    fn editor(&self, ui: &mut Ui, starter: &str, intents: &mut Vec<Intent>) {
        let open = self.open;
        let mut text = open.draft.clone();
        ui.push_id(open.page.index, |ui| {
            script::editor(ui, &mut text, meter::script_fault(open))
        });
        // The meter has it too, for when the end of a long script is out of sight.
        if let Some(fault) = meter::script_fault(open) {
            meter::verdict(ui, Icon::Warning, fault.ink(Theme::of(ui)), &fault.text());
        }
        if open.draft != starter {
            ui.menu_button(RichText::new("Start over…").size(SMALL), |ui| {
                if ui.button("Replace my script with the starter").clicked() {
                    starter.clone_into(&mut text);
                }
            });
        }
        if text != open.draft {
            intents.push(LessonIntent::EditScript(text).into());
        }
    }

    fn choices(&self, ui: &mut Ui, question: &Question, intents: &mut Vec<Intent>) {
        let (theme, chosen) = (Theme::of(ui), self.choice());
        ui.scope(|ui| {
            ui.style_mut().wrap_mode = Some(TextWrapMode::Wrap);
            for ((text, _), number) in question.choices.iter().zip(1..) {
                let is_chosen = chosen == Some(number);
                let ink = if is_chosen { theme.accent } else { theme.text };
                let text = prose::job(ui, text, self.size - 1.0, ink);
                if ui.add(RadioButton::new(is_chosen, text)).clicked() {
                    intents.push(LessonIntent::Choose(number).into());
                }
            }
        });
        let picked = chosen.and_then(|number| question.choices.get(number.checked_sub(1)?));
        let Some((_, hint)) = picked else {
            return;
        };
        ui.separator();
        let (icon, ink, text) = match question.right {
            None => return,
            right if right == chosen => (Icon::Check, theme.good, "Confirmed"),
            _ => (
                Icon::Warning,
                theme.warning,
                hint.as_deref().unwrap_or("Not that one."),
            ),
        };
        meter::verdict(ui, icon, ink, text);
    }
}
