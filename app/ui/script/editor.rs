//! A text field for Rhai, with line numbers, colours, and an error marked at its line.

use egui::text::{CCursor, CCursorRange, LayoutJob};
use egui::{
    Align2, Color32, Event, FontId, Frame, Key, Margin, Rect, Response, Shape, TextBuffer,
    TextEdit, TextFormat, Ui, pos2,
};
use laglab_sim::evidence::frame::ScriptError;
use laglab_sim::script::MAX_SCRIPT_BYTES;

use crate::theme::{BODY, RADIUS, SMALL, Theme};

const GUTTER: i8 = 30;
const LEAST_LINES: usize = 8;
const INDENT: &str = "    ";
const KEYWORDS: [&str; 15] = [
    "fn", "let", "const", "if", "else", "for", "in", "while", "loop", "return", "break",
    "continue", "true", "false", "this",
];

/// What is wrong at one line of a script.
#[derive(Clone, Copy)]
pub(crate) struct Fault<'a> {
    error: &'a ScriptError,
    stops_script: bool,
}

impl<'a> Fault<'a> {
    /// The error that stops a script, or else a misspelling that it runs on with.
    pub fn of(
        error: Option<&'a ScriptError>,
        misspelling: Option<&'a ScriptError>,
    ) -> Option<Self> {
        Some(Self {
            stops_script: error.is_some(),
            error: error.or(misspelling)?,
        })
    }

    pub fn text(self) -> String {
        format!("Line {}: {}", self.error.line, self.error.cause)
    }

    pub fn ink(self, theme: &Theme) -> Color32 {
        if self.stops_script {
            theme.bad
        } else {
            theme.warning
        }
    }
}

/// Draws the editor as wide as `ui`, and as tall as `text`.
pub fn editor(ui: &mut Ui, text: &mut String, fault: Option<Fault>) -> Response {
    let theme = Theme::of(ui);
    let mut layouter = |ui: &Ui, text: &dyn TextBuffer, width: f32| {
        let mut job = coloured(text.as_str(), theme);
        job.wrap.max_width = width;
        ui.fonts_mut(|fonts| fonts.layout_job(job))
    };
    let backing = ui.painter().add(Shape::Noop);
    let margin = Margin {
        left: GUTTER,
        ..Margin::same(6)
    };
    let mut output = TextEdit::multiline(text)
        .id_salt("script")
        .code_editor()
        .frame(Frame::new().inner_margin(margin))
        .desired_width(f32::INFINITY)
        .desired_rows(LEAST_LINES)
        .char_limit(MAX_SCRIPT_BYTES)
        .layouter(&mut layouter)
        .show(ui);
    let response = output.response.response.clone();
    // On a touch screen, egui's first tap only gives the focus, and leaves the caret at the end.
    if let Some(tap) = response.interact_pointer_pos()
        && response.clicked()
        && response.gained_focus()
    {
        let caret = output.galley.cursor_from_pos(tap - output.galley_pos);
        (output.state.cursor).set_char_range(Some(CCursorRange::one(caret)));
        output.state.clone().store(ui.ctx(), response.id);
    }
    let edge = match fault {
        Some(fault) => fault.ink(theme),
        None if response.has_focus() => theme.accent,
        None => theme.outline,
    };
    let mut under = vec![
        Shape::rect_filled(response.rect, RADIUS, theme.sunken),
        Shape::rect_stroke(response.rect, RADIUS, (1.0, edge), egui::StrokeKind::Inside),
    ];
    let mut line = 1;
    let mut starts_line = true;
    for row in &output.galley.rows {
        let rect = row.rect().translate(output.galley_pos.to_vec2());
        let alarm = fault
            .filter(|it| it.error.line == line)
            .map(|it| it.ink(theme));
        if let Some(ink) = alarm {
            let band = Rect::from_x_y_ranges(response.rect.x_range(), rect.y_range());
            under.push(Shape::rect_filled(band, 0.0, ink.gamma_multiply(0.2)));
        }
        if starts_line {
            let at = pos2(output.galley_pos.x - 8.0, rect.center().y);
            let ink = alarm.unwrap_or(theme.neutral);
            let font = FontId::monospace(SMALL - 0.5);
            ui.painter().text(at, Align2::RIGHT_CENTER, line, font, ink);
        }
        starts_line = row.ends_with_newline;
        line += u32::from(starts_line);
    }
    ui.painter().set(backing, under);

    let closes = |event: &Event| matches!(event, Event::Text(typed) if typed.ends_with('}'));
    let reindent = ui.input(|input| match input.key_pressed(Key::Enter) {
        true => Some(indent_new_line as fn(&mut String, usize) -> usize),
        false => input
            .events
            .iter()
            .any(closes)
            .then_some(unindent_brace as _),
    });
    if let Some((reindent, range)) = reindent
        .zip(output.cursor_range)
        .filter(|_| response.changed())
    {
        let cursor = CCursor::new(reindent(text, range.primary.index.into()));
        (output.state.cursor).set_char_range(Some(CCursorRange::one(cursor)));
        output.state.store(ui.ctx(), response.id);
    }
    response.accessible_name("Script text")
}

fn byte_at(text: &str, cursor: usize) -> usize {
    (text.char_indices().nth(cursor)).map_or(text.len(), |(at, _)| at)
}

fn indent_of(line: &str) -> &str {
    &line[..line.len() - line.trim_start_matches([' ', '\t']).len()]
}

/// If the brace before the character `cursor` begins its line, puts it under the line that it
/// closes. Returns where the cursor is then.
fn unindent_brace(text: &mut String, cursor: usize) -> usize {
    let Some((above, line)) = text[..byte_at(text, cursor)].rsplit_once('\n') else {
        return cursor;
    };
    let mut open = Vec::new();
    for line in above.lines() {
        for letter in line.split("//").next().unwrap_or_default().chars() {
            match letter {
                '{' => open.push(indent_of(line)),
                '}' => _ = open.pop(),
                _ => {}
            }
        }
    }
    let old = indent_of(line);
    let Some(new) = open
        .pop()
        .filter(|_| &line[old.len()..] == "}")
        .map(str::to_owned)
    else {
        return cursor;
    };
    let (start, length) = (above.len() + 1, old.len());
    text.replace_range(start..start + length, &new);
    cursor - length + new.len()
}

/// Indents the line that starts at the character `cursor` as the one before, or one step further
/// after a brace. Returns where the cursor is then.
fn indent_new_line(text: &mut String, cursor: usize) -> usize {
    let at = byte_at(text, cursor);
    let Some(before) = text[..at].strip_suffix('\n') else {
        return cursor;
    };
    let line = before.rsplit('\n').next().unwrap_or_default();
    let mut indent = indent_of(line).to_owned();
    let code = line.split("//").next().unwrap_or_default();
    if code.trim_end().ends_with('{') {
        indent += INDENT;
    }
    text.insert_str(at, &indent);
    cursor + indent.len()
}

fn coloured(mut text: &str, theme: &Theme) -> LayoutJob {
    let mut job = LayoutJob::default();
    let format = |ink| TextFormat::simple(FontId::monospace(BODY - 1.0), ink);
    // Even an empty text needs a font, for the height of its cursor.
    job.append("", 0.0, format(theme.text));
    while let Some((length, ink)) = next_token(text, theme) {
        let (token, rest) = text.split_at(length);
        job.append(token, 0.0, format(ink));
        text = rest;
    }
    job
}

/// The length in bytes and the colour of what `text` starts with.
fn next_token(text: &str, theme: &Theme) -> Option<(usize, Color32)> {
    let first = text.chars().next()?;
    let run = |goes_on: fn(char) -> bool| text.find(|it| !goes_on(it)).unwrap_or(text.len());
    Some(match first {
        '/' if text.starts_with("//") => (run(|it| it != '\n'), theme.text_weak),
        '0'..='9' => (run(|it| it.is_ascii_digit() || it == '.'), theme.server),
        _ if first.is_alphabetic() || first == '_' => {
            let length = run(|it| it.is_alphanumeric() || it == '_');
            let ink = match text.split_at(length) {
                (word, _) if KEYWORDS.contains(&word) => theme.correction,
                (_, rest) if rest.starts_with('(') => theme.accent,
                _ => theme.text_strong,
            };
            (length, ink)
        }
        _ => (first.len_utf8(), theme.text),
    })
}
