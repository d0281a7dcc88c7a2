//! The small parts that every panel is built from, so that they all look alike.

mod choices;

use egui::text::{LayoutJob, TextFormat};
use egui::{
    Align, Button, CentralPanel, Color32, FontId, Frame, Label, Layout, Margin, Rect, Response,
    RichText, Role, ScrollArea, Sense, Stroke, StrokeKind, Ui, Vec2, WidgetInfo, vec2,
};

pub(crate) use self::choices::{pills, segmented, tabs};
use super::icons::Icon;
use crate::theme::{self, BODY, RADIUS, SMALL, TITLE, Theme};

/// What a menu leaves of the screen, for its frame and for the top bar.
const MENU_MARGIN: Vec2 = vec2(28.0, 60.0);

/// The room that the other panels leave, in the backdrop's colour.
pub(crate) fn backdrop(ui: &Ui, margin: f32) -> CentralPanel {
    let frame = Frame::new().fill(Theme::of(ui).backdrop);
    CentralPanel::default().frame(frame.inner_margin(margin))
}

/// The title of a panel or a card.
pub(crate) fn heading(ui: &mut Ui, text: impl Into<String>) -> Response {
    let text = RichText::new(text).font(theme::bold(TITLE));
    ui.label(text.color(Theme::of(ui).text_strong))
}

/// The small capitals over a group of controls or figures.
pub(crate) fn section(ui: &mut Ui, text: &str) -> Response {
    let text = RichText::new(text.to_uppercase()).font(theme::bold(SMALL - 0.5));
    ui.label(text.extra_letter_spacing(0.8).weak())
}

/// A quiet remark.
pub(crate) fn hint(ui: &mut Ui, text: impl Into<String>) -> Response {
    let ink = ui.visuals().weak_text_color();
    ui.add(Label::new(coded(&text.into(), SMALL + 0.5, ink)).wrap())
}

/// `text` with the names that it has between backticks set as code.
pub(crate) fn coded(text: &str, size: f32, ink: Color32) -> LayoutJob {
    let fonts = [FontId::proportional(size), FontId::monospace(size - 0.5)];
    let mut job = LayoutJob::default();
    for (part, font) in text.split('`').zip(fonts.iter().cycle()) {
        let format = TextFormat {
            valign: Align::Center,
            ..TextFormat::simple(font.clone(), ink)
        };
        job.append(part, 0.0, format);
    }
    job
}

/// Sentences that may have names between backticks.
pub(crate) fn prose(ui: &mut Ui, text: &str, ink: Color32) -> Response {
    ui.add(Label::new(coded(text, BODY, ink)).wrap())
}

/// The same in the heavier weight, for a verdict.
pub(crate) fn strong_prose(ui: &mut Ui, text: &str) -> Response {
    let mut job = coded(text, BODY, Theme::of(ui).text_strong);
    let plain = job.sections.iter_mut().map(|it| &mut it.format.font_id);
    (plain.filter(|font| font.family == egui::FontFamily::Proportional))
        .for_each(|font| *font = theme::bold(BODY));
    ui.add(Label::new(job).wrap())
}

/// The same, for a tooltip.
pub(crate) fn tip(ui: &Ui, text: &str) -> LayoutJob {
    coded(text, BODY, ui.visuals().text_color())
}

/// A row with a name on the left and its value on the right.
pub(crate) fn fact(ui: &mut Ui, name: &str, value: impl Into<String>) -> Response {
    let size = vec2(ui.available_width(), BODY + 4.0);
    let row = ui.allocate_ui_with_layout(size, Layout::right_to_left(Align::Center), |ui| {
        ui.label(RichText::new(value).color(Theme::of(ui).text_strong));
        ui.with_layout(Layout::left_to_right(Align::Center), |ui| {
            ui.add(Label::new(RichText::new(name).weak()).wrap())
        })
    });
    row.inner.inner
}

/// A word or two on a tinted pill.
pub(crate) fn badge(ui: &mut Ui, text: impl Into<String>, colour: Color32) -> Response {
    let text = text.into();
    let painter = ui.painter().clone();
    let galley = painter.layout_no_wrap(text.clone(), theme::bold(SMALL), colour);
    let padding = vec2(7.0, 2.5);
    let (rect, response) = ui.allocate_exact_size(galley.size() + 2.0 * padding, Sense::hover());
    response.widget_info(|| WidgetInfo::labeled(Role::Label, true, &text));
    painter.rect_filled(rect, rect.height() / 2.0, colour.gamma_multiply(0.16));
    painter.galley(rect.min + padding, galley, colour);
    response
}

/// One entry of a legend.
pub(crate) fn swatch(ui: &mut Ui, colour: Color32, text: impl Into<String>) -> Response {
    let text = text.into();
    let ink = Theme::of(ui).text_weak;
    let painter = ui.painter().clone();
    let galley = painter.layout_no_wrap(text.clone(), FontId::proportional(SMALL), ink);
    let indent = vec2(12.0, 0.0);
    let (rect, response) = ui.allocate_exact_size(galley.size() + indent, Sense::hover());
    response.widget_info(|| WidgetInfo::labeled(Role::Label, true, &text));
    let chip = Rect::from_center_size(rect.left_center() + vec2(4.0, 0.0), Vec2::splat(8.0));
    painter.rect_filled(chip, 2.0, colour);
    painter.galley(rect.min + indent, galley, ink);
    response
}

/// A full-width box that sets its contents apart.
pub(crate) fn card<R>(ui: &mut Ui, contents: impl FnOnce(&mut Ui) -> R) -> R {
    let frame = Frame::new()
        .fill(ui.visuals().faint_bg_color)
        .stroke(Stroke::new(1.0, Theme::of(ui).outline))
        .corner_radius(RADIUS)
        .inner_margin(Margin::same(10));
    let shown = frame.show(ui, |ui| {
        ui.set_width(ui.available_width());
        contents(ui)
    });
    shown.inner
}

/// A row of headline figures, each under its name.
pub(crate) fn tiles(ui: &mut Ui, figures: &[(&str, String)]) {
    card(ui, |ui| {
        ui.spacing_mut().item_spacing.y = 1.0;
        ui.columns(figures.len(), |columns| {
            for (ui, (name, value)) in columns.iter_mut().zip(figures) {
                hint(ui, *name);
                heading(ui, value);
            }
        });
    });
}

/// What a panel says when it has nothing to show: why, and what to try.
pub(crate) fn empty_state(ui: &mut Ui, title: &str, advice: &str) {
    ui.vertical_centered(|ui| {
        ui.add_space((ui.available_height() * 0.3 - 20.0).clamp(0.0, 90.0));
        ui.label(RichText::new(title).font(theme::bold(BODY)));
        hint(ui, advice);
    });
}

/// The button that a dialog or a step expects to be pressed.
pub(crate) fn primary_button(ui: &mut Ui, text: &str) -> Response {
    let theme = Theme::of(ui);
    let text = RichText::new(text).font(theme::bold(BODY));
    ui.add(Button::new(text.color(theme.on_accent)).fill(theme.accent))
}

/// A button that shows only an icon. `name` is its tooltip and what a screen reader says.
pub(crate) fn icon_button(ui: &mut Ui, icon: Icon, name: &str) -> Response {
    icon_toggle(ui, icon, name, false)
}

/// An icon button that is lit while `on`.
pub(crate) fn icon_toggle(ui: &mut Ui, icon: Icon, name: &str, on: bool) -> Response {
    let side = ui.spacing().interact_size.y;
    let (rect, response) = ui.allocate_exact_size(Vec2::splat(side), Sense::click());
    response.widget_info(|| WidgetInfo::selected(Role::Button, ui.is_enabled(), on, name));
    let theme = Theme::of(ui);
    paint_attention(ui, &response);
    let colour = match (on, response.hovered()) {
        (true, _) => theme.accent,
        (false, true) => theme.text_strong,
        (false, false) => ui.visuals().text_color(),
    };
    let square = Rect::from_center_size(rect.center(), Vec2::splat((side * 0.66).min(17.0)));
    icon.paint(ui.painter(), square, colour);
    response.on_hover_text(name)
}

/// An on and off switch. The caller gives it its accessible name.
pub(crate) fn switch(ui: &mut Ui, on: &mut bool) -> Response {
    let size = vec2(theme::target(ui, 28.0), theme::target(ui, 16.0));
    let (place, mut response) = ui.allocate_exact_size(size, Sense::click());
    let rect = Rect::from_center_size(place.center(), size.x * vec2(1.0, 4.0 / 7.0));
    if response.clicked() {
        *on = !*on;
        response.mark_changed();
    }
    response.widget_info(|| WidgetInfo::selected(Role::CheckBox, ui.is_enabled(), *on, ""));
    let (theme, radius) = (Theme::of(ui), rect.height() / 2.0);
    let travel = ui.ctx().animate_bool_responsive(response.id, *on);
    paint_attention(ui, &response);
    let knob = egui::lerp(rect.left() + radius..=rect.right() - radius, travel);
    let painter = ui.painter();
    painter.rect_filled(
        rect,
        radius,
        theme.hovered.lerp_to_gamma(theme.accent, travel),
    );
    let ink = theme.text_weak.lerp_to_gamma(theme.on_accent, travel);
    painter.circle_filled(egui::pos2(knob, rect.center().y), radius - 2.5, ink);
    response
}

/// A combo box with the window's own arrow.
pub(crate) fn combo_box(id_salt: impl egui::AsIdSalt) -> egui::ComboBox<'static> {
    egui::ComboBox::from_id_salt(id_salt).icon(|ui, rect, _, _| {
        Icon::Unfold.paint(ui.painter(), rect, Theme::of(ui).text_weak);
    })
}

/// The entries of a menu, which scroll if the screen cannot hold them.
pub(crate) fn menu(ui: &mut Ui, entries: impl FnOnce(&mut Ui)) {
    let height = ui.ctx().content_rect().height() - MENU_MARGIN.y;
    ui.spacing_mut().button_padding = vec2(6.0, 3.0);
    ui.spacing_mut().item_spacing.y = if theme::is_small(ui.ctx()) { 0.0 } else { 2.0 };
    let area = ScrollArea::vertical().max_height(height);
    area.min_scrolled_height(height).show(ui, entries);
}

/// A heading or a remark in a menu, in line with its entries.
pub(crate) fn menu_text(ui: &mut Ui, text: impl FnOnce(&mut Ui) -> Response) {
    let frame =
        Frame::new().inner_margin(Margin::symmetric(ui.spacing().button_padding.x as i8, 3));
    frame.show(ui, |ui| ui.vertical(text));
}

/// The width of a menu whose entries have a line about them.
pub(crate) fn menu_width(ui: &Ui) -> f32 {
    (ui.ctx().content_rect().width() - MENU_MARGIN.x).min(430.0)
}

/// An entry of a menu, with a line about it under its name.
pub(crate) fn menu_entry(ui: &mut Ui, name: &str, summary: &str) -> Response {
    let (theme, padding) = (Theme::of(ui), vec2(ui.spacing().button_padding.x, 4.0));
    let width = ui.available_width().min(menu_width(ui)) - 2.0 * padding.x;
    let lay_out = |text: &str, font, ink| ui.painter().layout(text.into(), font, ink, width);
    let title = lay_out(name, FontId::proportional(BODY), theme.text_strong);
    let remark = lay_out(summary, FontId::proportional(SMALL), theme.text_weak);
    let below = vec2(0.0, title.size().y + 1.0);
    let size = vec2(width, remark.size().y) + below + 2.0 * padding;
    let (rect, response) = ui.allocate_exact_size(size, Sense::click());
    response.widget_info(|| WidgetInfo::labeled(Role::Button, ui.is_enabled(), name));
    paint_attention(ui, &response);
    ui.painter()
        .galley(rect.min + padding, title, theme.text_strong);
    ui.painter()
        .galley(rect.min + padding + below, remark, theme.text_weak);
    response
}

/// Shows that a frameless control is under the pointer or has the keyboard.
fn paint_attention(ui: &Ui, response: &Response) {
    let theme = Theme::of(ui);
    if response.hovered() {
        ui.painter().rect_filled(response.rect, 4.0, theme.hovered);
    }
    if response.has_focus() {
        let ring = Stroke::new(1.0, theme.accent);
        ui.painter()
            .rect_stroke(response.rect, 4.0, ring, StrokeKind::Outside);
    }
}

/// How much the wheel or a pinch has magnified in this frame; 1 for not at all.
pub(crate) fn wheel_zoom(ctx: &egui::Context) -> f32 {
    ctx.input(|input| input.zoom_delta() * (input.smooth_scroll_delta().y / 200.0).exp())
}

/// A button that takes little room under a mouse, and is of full size under a finger.
pub(crate) fn small_button<'a>(ui: &Ui, text: impl Into<RichText>) -> Button<'a> {
    let button = Button::new(text.into().size(SMALL)).small();
    button.min_size(Vec2::splat(theme::target(ui, 0.0)))
}
