//! Sets a lesson's sentences.

use egui::text::{LayoutJob, TextFormat};
use egui::{Align, Color32, FontId, Label, Ui};
use laglab_sim::lesson::{Prose, Style};

use crate::theme::{self, Theme};

/// From one line to the next, in multiples of the type's size.
const LEADING: f32 = 1.42;

/// Draws `prose` at `size` points, with its plain words in `ink`.
pub(super) fn show(ui: &mut Ui, prose: &Prose, size: f32, ink: Color32) {
    let theme = Theme::of(ui);
    let format = |style| {
        let (font_id, color) = match style {
            Style::Term => (theme::bold(size), theme.text_strong),
            Style::Code => (FontId::monospace(size - 1.0), theme.text),
            Style::Setting => (FontId::proportional(size), theme.text_strong),
            Style::Measurement => (FontId::proportional(size), theme.accent),
            _ => (FontId::proportional(size), ink),
        };
        TextFormat {
            font_id,
            color,
            line_height: Some((size * LEADING).round()),
            valign: Align::Center,
            ..TextFormat::default()
        }
    };
    let mut paragraphs = Vec::<LayoutJob>::new();
    for (style, text) in prose.spans() {
        for (index, words) in text.split('\n').enumerate() {
            if index > 0 || paragraphs.is_empty() {
                paragraphs.push(LayoutJob::default());
            }
            if let Some(paragraph) = paragraphs.last_mut() {
                paragraph.append(words, 0.0, format(style));
            }
        }
    }
    for paragraph in paragraphs {
        ui.add(Label::new(paragraph).wrap());
    }
}
