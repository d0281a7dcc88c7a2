//! The Lessons menu.

use egui::{Button, RichText, Ui};

use super::{Ask, Page, Study};
use crate::lessons::course;
use crate::ui::intent::{Errand, Intent};

pub(in crate::ui) fn menu(ui: &mut Ui, study: Option<&Study>, intents: &mut Vec<Intent>) {
    let open = study.and_then(|study| study.page.place);
    for (place, built_in) in course().iter().enumerate() {
        let lesson = &built_in.lesson;
        let number = RichText::new(format!("{:>2} ", place + 1));
        let name = (number.monospace().weak(), lesson.title.as_str());
        let length = RichText::new(format!("{} steps", lesson.steps.len()));
        let entry = Button::selectable(open == Some(place), name).right_text(length.small().weak());
        if ui.add(entry).accessible_name(&lesson.title).clicked() {
            intents.push(Intent::Replace(Page::first(lesson.clone()).opening()));
        }
    }
    ui.separator();
    if ui.button("Open your own…").clicked() {
        intents.push(Intent::Browse(Errand::Open));
    }
    if study.is_some() && ui.button("Leave the lesson").clicked() {
        intents.push(Ask::Leave.into());
    }
}
