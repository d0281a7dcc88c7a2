//! Text for people: notes beside a result, rounded numbers, and names as people type them.

pub mod note;
pub(crate) mod number;
pub(crate) mod spelling;
pub(crate) mod unicode;

/// Someone's text must not move a terminal's cursor, or start a line or a column of its own.
pub fn printable(text: impl std::fmt::Display) -> String {
    text.to_string().replace(char::is_control, " ")
}

/// `1 line` or `3 lines`.
pub fn counted(count: usize, noun: &str) -> String {
    format!("{count} {noun}{}", if count == 1 { "" } else { "s" })
}
