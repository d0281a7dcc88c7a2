//! The page that shows a student what they are about to hand in.

use egui::{Align, Color32, Layout, RichText, TextEdit, Ui};
use laglab_sim::course::lesson::{MAX_NAME_CHARS, Step, Workbook};

use super::meter::verdict;
use crate::controller::{FileTask, Intent, LessonIntent, LessonPage};
use crate::theme::{self, SMALL, TITLE, Theme};
use crate::ui::icons::Icon;
use crate::ui::widgets;

pub(super) fn show(ui: &mut Ui, page: &LessonPage, workbook: &Workbook, intents: &mut Vec<Intent>) {
    let theme = Theme::of(ui);
    ui.spacing_mut().item_spacing.y = 10.0;
    let title = RichText::new("Hand in").font(theme::bold(TITLE + 3.0));
    ui.label(title.color(theme.text_strong));
    ui.label("The file holds what you last chose in each step of this lesson. Marking plays those answers again.");
    widgets::card(ui, |ui| {
        ui.spacing_mut().item_spacing.y = 2.0;
        let steps = page.lesson.steps.iter().enumerate();
        for (row, (index, _)) in steps.filter(|(_, step)| step.is_marked()).enumerate() {
            ui.add_space(if row == 0 { 0.0 } else { 6.0 });
            step_row(ui, &page.at(index), workbook, intents);
        }
    });

    let mut name = workbook.student().to_owned();
    let field = TextEdit::singleline(&mut name)
        .hint_text("Your name or student number")
        .char_limit(MAX_NAME_CHARS)
        .align(egui::Align2::LEFT_CENTER)
        .desired_width(f32::INFINITY);
    let field = ui.add(field).accessible_name("Your name");
    // Otherwise a name that is typed at once acts as shortcuts. A phone's keyboard would hide the page.
    let pass = ui.ctx().cumulative_pass_nr();
    let last = ui.data_mut(|it| {
        it.get_temp_mut_or(field.id.with("shown in"), None)
            .replace(pass)
    });
    let is_new = last.is_none_or(|last| last + 1 < pass);
    if is_new && name.is_empty() && !theme::is_small(ui.ctx()) {
        field.request_focus();
    }
    if field.changed() {
        intents.push(LessonIntent::Sign(name.clone()).into());
    }
    ui.horizontal(|ui| {
        if ui.button("Back to the step").clicked() {
            intents.push(LessonIntent::ShowHandIn(false).into());
        }
        ui.with_layout(Layout::right_to_left(Align::Center), |ui| {
            let is_signed = !name.trim().is_empty();
            let save = ui.add_enabled_ui(is_signed, |ui| {
                widgets::primary_button(ui, "Save the hand-in")
            });
            if save
                .inner
                .on_disabled_hover_text("Give your name first")
                .clicked()
            {
                let file_name = format!("{} {}", name.trim(), page.lesson.title);
                intents.push(Intent::AskPath(FileTask::HandIn(file_name)));
            }
        });
    });
    ui.menu_button(RichText::new("Start the lesson over…").size(SMALL), |ui| {
        if ui.button("Forget my answers and scripts").clicked() {
            intents.push(LessonIntent::ForgetAnswers.into());
        }
    });
}

fn step_row(ui: &mut Ui, page: &LessonPage, workbook: &Workbook, intents: &mut Vec<Intent>) {
    let theme = Theme::of(ui);
    let name = RichText::new(format!("{}. {}", page.index + 1, page.step().title));
    let name = egui::Button::new(name.color(theme.text_strong))
        .frame(false)
        .small();
    let name = name.min_size(egui::vec2(0.0, theme::target(ui, 0.0)));
    if ui
        .add(name.wrap())
        .on_hover_text("Go to this step")
        .clicked()
    {
        intents.push(Intent::Replace(page.clone().opening()));
    }
    let (icon, ink, text) = standing(theme, page, workbook);
    verdict(ui, icon, ink, &text);
}

/// What would be handed in for the open step, and the way back to an earlier answer.
pub(super) fn own_answer(
    ui: &mut Ui,
    page: &LessonPage,
    workbook: &Workbook,
    intents: &mut Vec<Intent>,
) {
    if workbook.answer(&page.lesson, page.index).is_some() {
        let (icon, ink, text) = standing(Theme::of(ui), page, workbook);
        verdict(ui, icon, ink, &format!("To hand in: {text}"));
    }
    let Some(earlier) = workbook.earlier_answer(&page.lesson, page.index) else {
        return;
    };
    let name = match earlier.script {
        Some(_) => "Go back to my earlier script".to_owned(),
        None => format!("Go back to {earlier}"),
    };
    let help = "The last answer that passed, or yours from before this step was corrected";
    let button = widgets::small_button(ui, name).wrap();
    if ui.add(button).on_hover_text(help).clicked() {
        intents.push(LessonIntent::Restore(earlier).into());
    }
}

/// Whether an answer that the window accepts may still be wrong.
pub(super) fn awaits_marking(step: &Step) -> bool {
    match step.exercise() {
        Some(exercise) => exercise.check.is_partial(),
        None => !step.has_solution(),
    }
}

/// A step's answer, and what is known of its mark.
fn standing(theme: &Theme, page: &LessonPage, workbook: &Workbook) -> (Icon, Color32, String) {
    match workbook.answer(&page.lesson, page.index) {
        None => (Icon::Warning, theme.warning, "No answer yet".to_owned()),
        Some(answer) if !workbook.answer_has_passed(&page.lesson, page.index) => {
            let text = format!("{answer}, which has not been confirmed");
            (Icon::Warning, theme.warning, text)
        }
        Some(answer) if !awaits_marking(page.step()) => {
            (Icon::Check, theme.good, answer.to_string())
        }
        Some(answer) => {
            let text = format!("{answer}, which only marking can confirm");
            (Icon::Help, theme.text_weak, text)
        }
    }
}
