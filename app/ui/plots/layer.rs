//! The uses of a packet's bits, grouped so that each keeps one colour in every panel.

use egui::Color32;
use laglab_netcore::{ClassId, Schema};
use laglab_sim::record::{BitPart, BodyField};
use strum::VariantArray;

use crate::theme::Theme;

/// In the order that they are stacked, from the bottom.
#[derive(Clone, Copy, Debug, PartialEq, Eq, VariantArray)]
pub(crate) enum Layer {
    PacketHeader,
    BunchHeaders,
    X,
    Y,
    Vx,
    Vy,
    Angle,
    Spin,
    Other,
}

impl Layer {
    pub fn of(part: BitPart, schema: &Schema) -> Self {
        match part {
            BitPart::PacketHeader => Self::PacketHeader,
            BitPart::BunchHeaders => Self::BunchHeaders,
            BitPart::Field { class, field } => match body_field(schema, class, field) {
                Some(BodyField::X) => Self::X,
                Some(BodyField::Y) => Self::Y,
                Some(BodyField::Vx) => Self::Vx,
                Some(BodyField::Vy) => Self::Vy,
                Some(BodyField::Angle) => Self::Angle,
                Some(BodyField::Spin) => Self::Spin,
                _ => Self::Other,
            },
            _ => Self::Other,
        }
    }

    pub fn name(self) -> &'static str {
        match self {
            Self::PacketHeader => "header",
            Self::BunchHeaders => "bunches",
            Self::X => "x",
            Self::Y => "y",
            Self::Vx => "vx",
            Self::Vy => "vy",
            Self::Angle => "angle",
            Self::Spin => "spin",
            Self::Other => "other",
        }
    }

    pub fn colour(self, theme: &Theme) -> Color32 {
        match self {
            Self::PacketHeader => theme.bit_part(BitPart::PacketHeader),
            Self::BunchHeaders => theme.bit_part(BitPart::BunchHeaders),
            Self::Other => theme.bit_part(BitPart::Messages),
            field => theme.series(field as usize - Self::X as usize),
        }
    }
}

/// A field's class and name in the class tables.
pub(crate) fn field_name(schema: &Schema, class: u8, field: u8) -> Option<(&str, &str)> {
    let table = schema.table(ClassId(class))?;
    Some((table.name(), &table.fields().get(usize::from(field))?.name))
}

/// Which of a body's six numbers a field is, even inside a nested table.
pub(crate) fn body_field(schema: &Schema, class: u8, field: u8) -> Option<BodyField> {
    let (_, name) = field_name(schema, class, field)?;
    name.rsplit('.').next()?.parse().ok()
}
