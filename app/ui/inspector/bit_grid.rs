//! A packet's bits in the order that they are read, coloured by use, beside the same bytes in hex.

use std::ops::Range;

use egui::style::ScrollAnimation;
use egui::{Align2, FontId, Pos2, Rect, Role, ScrollArea, Sense, Ui, WidgetInfo, vec2};

use super::outline::Outline;
use crate::theme::{SMALL, Theme};

pub(super) const LINE_HEIGHT: f32 = 15.0;
const HEX_WIDTH: f32 = 16.0;
const LEAST_BIT_WIDTH: f32 = 6.5;
const GUTTER: f32 = 8.0;

pub(super) struct BitGrid<'a> {
    pub bytes: &'a [u8],
    pub outline: &'a Outline,
    /// The bits to pick out.
    pub lit: Option<Range<usize>>,
}

/// The leaf under the pointer.
pub(super) struct Pointed {
    pub node: usize,
    pub clicked: bool,
}

pub(super) fn bytes_per_line(width: f32) -> usize {
    (((width - GUTTER) / (8.0 * LEAST_BIT_WIDTH + HEX_WIDTH)) as usize).clamp(1, 8)
}

impl BitGrid<'_> {
    /// With `reveal`, scrolls to the lit bits.
    pub fn show(&self, ui: &mut Ui, height: f32, reveal: bool) -> Option<Pointed> {
        let area = ScrollArea::vertical()
            .id_salt("bits")
            .animated(false)
            .max_height(height)
            .min_scrolled_height(0.0);
        area.show(ui, |ui| self.lines(ui, reveal)).inner
    }

    fn lines(&self, ui: &mut Ui, reveal: bool) -> Option<Pointed> {
        let per_line = bytes_per_line(ui.available_width());
        let size = vec2(
            ui.available_width(),
            self.bytes.len().div_ceil(per_line) as f32 * LINE_HEIGHT,
        );
        let (rect, response) = ui.allocate_exact_size(size, Sense::click());
        response.widget_info(|| {
            let hex: Vec<String> = self
                .bytes
                .iter()
                .map(|byte| format!("{byte:02x}"))
                .collect();
            WidgetInfo::labeled(Role::Image, true, format!("Bits: {}", hex.join(" ")))
        });
        let cells = Cells { rect, per_line };
        if let Some(lit) = self.lit.as_ref().filter(|_| reveal) {
            ui.scroll_to_rect_animation(cells.bit(lit.start), None, ScrollAnimation::none());
        }
        let mut pointed = None;
        for byte in (0..self.bytes.len()).filter(|&byte| ui.is_rect_visible(cells.hex(byte))) {
            self.paint_byte(ui, cells, byte);
            let under = |pointer: Pos2| {
                let mut bits = 8 * byte..8 * byte + 8;
                bits.find(|&bit| {
                    cells.bit(bit).contains(pointer) || cells.hex(byte).contains(pointer)
                })
            };
            pointed = pointed.or(response.hover_pos().and_then(under));
        }
        Some(Pointed {
            node: self.outline.owners[pointed?],
            clicked: response.clicked(),
        })
    }

    fn paint_byte(&self, ui: &Ui, cells: Cells, byte: usize) {
        let (theme, painter, owners) = (Theme::of(ui), ui.painter(), &self.outline.owners);
        let is_lit = |bit: usize| self.lit.as_ref().is_some_and(|lit| lit.contains(&bit));
        for bit in 8 * byte..8 * byte + 8 {
            let node = self.outline.nodes.get(owners[bit]);
            let colour = node.map_or(theme.neutral, |node| node.layer.colour(theme));
            let mut cell = cells.bit(bit).shrink2(vec2(0.0, 0.5));
            if owners.get(bit + 1) != Some(&owners[bit]) {
                cell.max.x -= 1.0;
            }
            let is_set = self.bytes[byte] >> (bit % 8) & 1 == 1;
            let (fill, ink) = match (is_lit(bit), is_set) {
                (true, _) => (colour.lerp_to_gamma(theme.text_strong, 0.3), theme.sunken),
                (false, true) => (theme.sunken.lerp_to_gamma(colour, 0.38), theme.text_strong),
                (false, false) => (theme.sunken.lerp_to_gamma(colour, 0.38), theme.text),
            };
            painter
                .add(egui::epaint::RectShape::filled(cell, 0.0, fill).with_round_to_pixels(true));
            let digit = if is_set { "1" } else { "0" };
            painter.text(
                cells.bit(bit).center(),
                Align2::CENTER_CENTER,
                digit,
                FontId::monospace(SMALL - 1.5),
                ink,
            );
        }
        let cell = cells.hex(byte);
        let mut ink = theme.text_weak;
        if (8 * byte..8 * byte + 8).any(is_lit) {
            painter.rect_filled(cell, 2.0, theme.hovered);
            ink = theme.text_strong;
        }
        let hex = format!("{:02x}", self.bytes[byte]);
        painter.text(
            cell.center(),
            Align2::CENTER_CENTER,
            hex,
            FontId::monospace(SMALL - 0.5),
            ink,
        );
    }
}

/// Where each bit and each byte is drawn.
#[derive(Clone, Copy)]
struct Cells {
    rect: Rect,
    per_line: usize,
}

impl Cells {
    fn cell(self, left: f32, width: f32, index: usize, per_line: usize) -> Rect {
        let size = vec2(width, LINE_HEIGHT);
        let place = vec2((index % per_line) as f32, (index / per_line) as f32);
        Rect::from_min_size(self.rect.min + vec2(left, 0.0) + size * place, size)
    }

    fn hex_left(self) -> f32 {
        self.rect.width() - HEX_WIDTH * self.per_line as f32
    }

    fn bit(self, bit: usize) -> Rect {
        let bits = 8 * self.per_line;
        self.cell(0.0, (self.hex_left() - GUTTER) / bits as f32, bit, bits)
    }

    fn hex(self, byte: usize) -> Rect {
        self.cell(self.hex_left(), HEX_WIDTH, byte, self.per_line)
    }
}
