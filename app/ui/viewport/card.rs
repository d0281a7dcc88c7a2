//! The frame around one game view: its title row, and what it says when it has no picture.

use egui::{
    Align, Label, Layout, Rect, Response, RichText, Role, Sense, Ui, UiBuilder, WidgetInfo, vec2,
};

use super::arrange::{FOOTER, HEADER};
use crate::theme::{self, BODY, GAP, RADIUS, SMALL, Theme};
use crate::ui::widgets;

/// A narrower view has room only for its title.
const ROOM_FOR_CONTROLS: f32 = 180.0;

pub(super) struct Card {
    /// Styled as the view is, whichever theme the window has.
    ui: Ui,
    rect: Rect,
    has_footer: bool,
    pub theme: &'static Theme,
    /// The pointer over the picture.
    pub response: Response,
}

impl Card {
    pub fn new(parent: &mut Ui, rect: Rect, name: &str, side: egui::Theme) -> Self {
        let builder = UiBuilder::new().id_salt(name).max_rect(rect);
        let mut ui = parent.new_child(builder.style(parent.ctx().style_of(side)));
        ui.shrink_clip_rect(rect);
        let theme = Theme::of(&ui);
        let edge = egui::Stroke::new(1.0, Theme::of(parent).outline);
        ui.painter().rect(
            rect,
            RADIUS,
            theme.stage.surround,
            edge,
            egui::StrokeKind::Inside,
        );
        let body = rect.with_min_y(rect.top() + HEADER);
        // Not focusable, since a focused widget would keep the arrow keys from the game.
        let response = ui.interact(
            body,
            ui.scope_id().with("picture"),
            Sense::CLICK | Sense::DRAG,
        );
        response.widget_info(|| WidgetInfo::labeled(Role::Canvas, true, format!("{name} view")));
        Self {
            ui,
            rect,
            has_footer: false,
            theme,
            response,
        }
    }

    /// The room for the stage.
    pub fn stage_rect(&self) -> Rect {
        let mut inner = self.rect.shrink(GAP);
        inner.max.y -= if self.has_footer { FOOTER } else { 0.0 };
        inner.with_min_y(self.rect.top() + HEADER + 2.0)
    }

    pub fn painter(&self) -> egui::Painter {
        self.ui.painter_at(self.stage_rect().expand(2.0))
    }

    /// Draws the title row. `controls` are laid out from the right.
    pub fn header(
        &mut self,
        colour: egui::Color32,
        title: &str,
        subtitle: &str,
        controls: impl FnOnce(&mut Ui),
    ) {
        let row = self.rect.with_max_y(self.rect.top() + HEADER);
        let builder = UiBuilder::new().max_rect(row.shrink2(vec2(GAP + 2.0, 0.0)));
        let layout = Layout::right_to_left(Align::Center);
        let mut ui = self.ui.new_child(builder.layout(layout));
        ui.spacing_mut().item_spacing.x = 6.0;
        if row.width() >= ROOM_FOR_CONTROLS {
            controls(&mut ui);
        }
        ui.with_layout(Layout::left_to_right(Align::Center), |ui| {
            let (_, dot) = ui.allocate_space(vec2(8.0, 8.0));
            ui.painter().circle_filled(dot.center(), 4.0, colour);
            let title = RichText::new(title).font(theme::bold(BODY + 1.0));
            ui.label(title.color(self.theme.text_strong));
            if ui.available_width() > 3.0 * BODY {
                ui.add(Label::new(RichText::new(subtitle).weak()).truncate());
            }
        });
    }

    /// Takes a row from the stage for as many named values as fit.
    pub fn footer<'a>(&mut self, values: impl Iterator<Item = (&'a str, &'a str)>) {
        self.has_footer = true;
        let (painter, theme) = (self.ui.painter(), self.theme);
        let mut at = self.rect.left_bottom() + vec2(GAP + 2.0, -FOOTER - 3.0);
        for (name, value) in values {
            let name = painter.layout_no_wrap(
                name.into(),
                egui::FontId::proportional(SMALL),
                theme.text_weak,
            );
            let value = painter.layout_no_wrap(value.into(), theme::bold(SMALL), theme.text_strong);
            if at.x + name.size().x + value.size().x > self.rect.right() - GAP {
                break;
            }
            for (galley, gap) in [(name, 4.0), (value, GAP)] {
                let width = galley.size().x;
                painter.galley(at, galley, theme.text);
                at.x += width + gap;
            }
        }
    }

    /// Dims the picture and says why it does not move.
    pub fn veil(&mut self, title: &str, reason: &str) {
        let room = self.stage_rect();
        let dimming = self.theme.stage.surround.gamma_multiply(0.75);
        self.painter().rect_filled(room.expand(2.0), 0.0, dimming);
        let lower = room.shrink(GAP).with_min_y(room.center().y - 80.0);
        let mut ui = self.ui.new_child(UiBuilder::new().max_rect(lower));
        widgets::empty_state(&mut ui, title, reason);
    }

    /// Shows which of several clients the plots are about.
    pub fn highlight(&self, colour: egui::Color32) {
        let stroke = egui::Stroke::new(1.5, colour);
        self.ui
            .painter()
            .rect_stroke(self.rect, RADIUS, stroke, egui::StrokeKind::Inside);
    }
}
