//! A lesson's text: plain words, `*terms*`, `` `code` ``, and numbers in curly brackets.

use std::fmt;

use super::claim::{Claim, Moment, with_unit};
use crate::settings::{Key, SettingError, Settings, Value, excerpt};

/// Sentences, with their numbers filled in. It displays as plain text.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Prose {
    spans: Vec<(Style, String)>,
    claims: Vec<Claim>,
}

/// How a run of words is set.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Style {
    /// As it is.
    Plain,
    /// A word that is being introduced.
    Term,
    /// A name from a program.
    Code,
    /// A setting's value.
    Setting,
    /// A [`Claim`].
    Measurement,
}

/// The settings that a step's text can quote.
#[derive(Clone, Copy)]
pub(super) struct Facts<'a> {
    pub before: &'a Settings,
    /// A step with nothing to try has no "after".
    pub after: Option<&'a Settings>,
}

impl Prose {
    /// `moment` is when a number is true, unless it says otherwise.
    pub(super) fn parse(text: &str, moment: Moment, facts: Facts<'_>) -> Result<Self, String> {
        let (text, mut prose) = (reflowed(text), Self::default());
        let mut rest = text.as_str();
        while let Some(start) = rest.find(['{', '*', '`']) {
            let (plain, marked) = rest.split_at(start);
            let (opening, marked) = marked.split_at(1);
            let closing = if opening == "{" { "}" } else { opening };
            let unclosed = || {
                format!(
                    "the {opening} before \"{}\" is never closed",
                    excerpt(marked)
                )
            };
            let (inside, after) = marked.split_once(closing).ok_or_else(unclosed)?;
            prose.push(Style::Plain, plain);
            match opening {
                "*" => prose.push(Style::Term, inside),
                "`" => prose.push(Style::Code, inside),
                _ => (prose.quote(inside.trim(), moment, facts))
                    .map_err(|cause| format!("in {{{}}}: {cause}", excerpt(inside)))?,
            }
            rest = after;
        }
        prose.push(Style::Plain, rest);
        Ok(prose)
    }

    /// Its runs of words, in order. A line end separates paragraphs.
    pub fn spans(&self) -> impl Iterator<Item = (Style, &str)> {
        self.spans
            .iter()
            .map(|(style, text)| (*style, text.as_str()))
    }

    /// Whether it has no words.
    pub fn is_empty(&self) -> bool {
        self.spans.is_empty()
    }

    pub(super) fn claims(&self) -> &[Claim] {
        &self.claims
    }

    fn push(&mut self, style: Style, text: &str) {
        if !text.is_empty() {
            self.spans.push((style, text.to_owned()));
        }
    }

    /// Adds what stands in curly brackets: a claim if it compares, and otherwise a setting's value.
    fn quote(&mut self, text: &str, moment: Moment, facts: Facts<'_>) -> Result<(), String> {
        let (moment, text) = match text.split_once(' ') {
            Some((word, rest)) if word.eq_ignore_ascii_case("before") => (Moment::Before, rest),
            Some((word, rest)) if word.eq_ignore_ascii_case("after") => (Moment::After, rest),
            _ => (moment, text),
        };
        let settings = match moment {
            Moment::Before => facts.before,
            Moment::After => facts
                .after
                .ok_or("a step with nothing to try has no `after`")?,
        };
        if text.contains(['<', '>', '=']) {
            let claim = Claim::parse(text, moment)?;
            self.push(Style::Measurement, &claim.to_string());
            self.claims.push(claim);
            return Ok(());
        }
        let key: Key = text
            .parse()
            .map_err(|error: SettingError| error.to_string())?;
        let words = match settings.get(key) {
            Value::Bool(on) => if on { "on" } else { "off" }.to_owned(),
            value => with_unit(&value.to_string().replace('_', " "), key.declaration().unit),
        };
        self.push(Style::Setting, &words);
        Ok(())
    }
}

impl fmt::Display for Prose {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.spans().try_for_each(|(_, text)| out.write_str(text))
    }
}

/// Joins the lines of each paragraph, so that a file can wrap and indent its text as it likes.
pub(super) fn reflowed(text: &str) -> String {
    let lines: Vec<Vec<&str>> = text
        .lines()
        .map(|line| line.split_whitespace().collect())
        .collect();
    let paragraphs = lines.split(Vec::is_empty).filter(|lines| !lines.is_empty());
    paragraphs
        .map(|lines| lines.concat().join(" "))
        .collect::<Vec<_>>()
        .join("\n")
}
