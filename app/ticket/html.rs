//! The frame of a page, and the one way by which text gets into it.

use laglab_sim::words::note::Note;
use laglab_sim::words::printable;

use super::private::without_places;
use crate::storage::PAGE_START;

const STYLE: &str = include_str!("style.css");
/// A browser that obeys this runs no script and fetches nothing, whatever the page should hold.
const POLICY: &str =
    "default-src 'none'; style-src 'unsafe-inline'; base-uri 'none'; form-action 'none'";

/// Any text that is not the page's own, made safe to stand in an element or an attribute.
pub(super) fn text(words: &str) -> String {
    let words = without_places(&printable(words));
    html_escape::encode_quoted_attribute(&words).into_owned()
}

/// The same for sentences, whose names between backticks are set as code.
pub(super) fn prose(words: &str) -> String {
    let safe = text(words);
    each(safe.split('`').enumerate(), |(index, part)| {
        match index % 2 {
            0 => part.to_owned(),
            _ => format!("<code>{part}</code>"),
        }
    })
}

pub(super) fn each<T>(items: impl IntoIterator<Item = T>, html: impl FnMut(T) -> String) -> String {
    items.into_iter().map(html).collect()
}

/// `lead` and `body` are HTML. `mood` is the class that colours the top.
pub(super) fn page(subject: &str, title: &str, mood: &str, lead: &str, body: &str) -> String {
    let (subject, title, version) = (text(subject), prose(title), env!("CARGO_PKG_VERSION"));
    format!(
        r#"{PAGE_START}
<meta http-equiv="Content-Security-Policy" content="{POLICY}">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>{subject} · Laglab</title>
<style>
{STYLE}</style>
<body>
<header class="{mood}"><p class="eyebrow"><b>Laglab</b>{subject}</p><h1>{title}</h1>{lead}</header>
<main>{body}</main>
<footer>Written by Laglab {version}. This page stands alone: it runs no script and fetches nothing.</footer>
</body>
</html>
"#
    )
}

/// Nothing, if it would be empty.
pub(super) fn section(heading: &str, body: &str) -> String {
    match body.is_empty() {
        true => String::new(),
        false => format!("\n<section><h2>{heading}</h2>{body}</section>"),
    }
}

/// Headline figures, each with its name. The values are HTML.
pub(super) fn tiles(figures: impl IntoIterator<Item = (String, String)>) -> String {
    let tiles = each(figures, |(name, value)| {
        format!("<div><dt>{}</dt><dd>{value}</dd></div>", text(&name))
    });
    format!(r#"<dl class="tiles">{tiles}</dl>"#)
}

/// Each row is HTML cells. A heading that starts with `#` stands over numbers.
pub(super) fn table(headings: &[&str], rows: impl IntoIterator<Item = String>) -> String {
    let rows = each(rows, |row| format!("\n<tr>{row}</tr>"));
    let headings = each(headings, |it| match it.strip_prefix('#') {
        Some(it) => format!(r#"<th class="n">{}</th>"#, text(it)),
        None => format!("<th>{}</th>", text(it)),
    });
    match rows.is_empty() {
        true => rows,
        false => format!(
            r#"<div class="card scroll"><table><thead><tr>{headings}</tr></thead><tbody>{rows}</tbody></table></div>"#
        ),
    }
}

pub(super) fn number_cell(value: &str) -> String {
    format!(r#"<td class="n">{}</td>"#, text(value))
}

pub(super) fn pill(mood: &str, words: &str) -> String {
    format!(r#"<span class="pill {mood}">{}</span>"#, text(words))
}

/// Warnings come first.
pub(super) fn notes(notes: impl IntoIterator<Item = Note>) -> String {
    let mut notes = Note::distinct(notes);
    notes.sort_by_key(|it| !it.is_warning);
    let items = each(notes, |it| {
        let class = if it.is_warning { "warning" } else { "note" };
        format!(r#"<li class="{class}">{}</li>"#, prose(&it.text))
    });
    match items.is_empty() {
        true => items,
        false => format!(r#"<ul class="notes">{items}</ul>"#),
    }
}
