//! Reads one file, line by line, into a [`Log`].

mod collect;
mod gameplay;
mod line;
mod lines;
mod pipe;

use std::borrow::Cow;
use std::collections::BTreeMap;
use std::io::ErrorKind;

use laglab_netcore::time::Micros;
use serde_json::Value;

use self::collect::{Collector, Fault};
use self::line::{Event, Line, not_json, with_nulls};
pub(super) use self::lines::Lines;
pub(super) use self::pipe::Pipe;
use super::axes::Axes;
use super::bodies::World;
use super::file::{LogError, LogFile};
use super::header::{EXAMPLE_HEADER, Fields, Header, Version, field};
use super::limits::{MAX_BANNER_BYTES, MAX_MARKS};
use super::log::Log;
use super::remarks::Remark;
use crate::words::counted;
use crate::words::spelling::excerpt;

/// How many kinds of unknown event a note names.
const NAMED_UNKNOWN_EVENTS: usize = 8;
/// How many bad lines of a growing log are reported one by one.
const NAMED_BAD_LINES: usize = 5;

pub(super) struct Reader {
    pub file: String,
    pub header: Header,
    /// The file has no more lines.
    pub is_finished: bool,
    /// Where its bytes come from, if it is still being written.
    pub pipe: Option<Pipe>,
    /// The bad lines of a growing log, until they are taken. In a whole one, the first is an error.
    pub bad_lines: Vec<LogError>,
    /// It goes on from the middle of a file, where a line may need one that came before.
    pub is_resumed: bool,
    has_caught_up: bool,
    lines: Lines,
    /// A line that is at fault unless it proves to be the last.
    cut_line: Option<LogError>,
    tally: Tally,
}

/// What has been left out, or is limited.
#[derive(Default)]
struct Tally {
    banner_lines: usize,
    unknown_events: BTreeMap<String, u64>,
    /// How many lines had a number that is not finite, and the first of them.
    not_finite: Option<(usize, usize)>,
    marks: usize,
    /// How many lines of a growing log were bad, and the first of them.
    bad: Option<(usize, usize)>,
}

impl Reader {
    /// Reads as far as the line that says whose log this is.
    pub fn open(file: LogFile) -> Result<Self, LogError> {
        let mut lines = Lines::new(file.source);
        let mut tally = Tally::default();
        let error_at = |line, cause| LogError {
            line: Some(line),
            ..LogError::in_file(&file.name, cause)
        };
        while lines.bytes_read <= MAX_BANNER_BYTES {
            match lines.advance() {
                Ok(true) => {}
                Err(error) if !lines.text.contains(&0) => {
                    return Err(error_at(lines.number, error.to_string()));
                }
                _ => break,
            }
            let text = text_of(&lines.text);
            let text = trimmed(&text);
            // An engine's own messages may be JSON too.
            if text.starts_with('{') && (text.contains("laglab") || text.contains("\"ev\"")) {
                let fields = serde_json::from_str(text).map_err(not_json(text));
                let header = fields.and_then(|fields| Header::parse(&fields));
                return Ok(Self {
                    header: header.map_err(|cause| error_at(lines.number, cause))?,
                    file: file.name,
                    is_finished: false,
                    pipe: None,
                    bad_lines: Vec::new(),
                    is_resumed: false,
                    has_caught_up: false,
                    lines,
                    cut_line: None,
                    tally,
                });
            }
            tally.banner_lines += usize::from(!text.is_empty());
        }
        let cause = match lines.bytes_read {
            0 => "it is empty".into(),
            _ => format!("it is not a game log, which begins with a line such as {EXAMPLE_HEADER}"),
        };
        Err(LogError::in_file(&file.name, cause))
    }

    /// For a log that is still being written, once its first line is in `pipe`.
    pub fn follow(name: &str, pipe: &Pipe) -> Result<Self, LogError> {
        let mut reader = Self::open(LogFile {
            name: name.into(),
            len: 0,
            last_t: None,
            source: Box::new(pipe.clone()),
        })?;
        reader.pipe = Some(pipe.clone());
        Ok(reader)
    }

    /// Whether it has read every whole line so far, and more may come.
    pub fn is_waiting(&self) -> bool {
        self.has_caught_up && self.pipe.as_ref().is_some_and(Pipe::is_dry)
    }

    pub fn file_bytes_read(&self) -> u64 {
        self.lines.file_bytes_read()
    }

    /// Reads the next line into `log`, if there is one.
    pub fn read_line(
        &mut self,
        log: &mut Log,
        axes: Axes,
        world: &mut World,
    ) -> Result<(), LogError> {
        self.has_caught_up = false;
        match self.lines.advance() {
            Ok(has_line) => self.is_finished = !has_line,
            Err(error) if error.kind() == ErrorKind::WouldBlock && self.pipe.is_some() => {
                self.has_caught_up = true;
                return Ok(());
            }
            Err(error) => {
                self.is_finished = error.kind() != ErrorKind::FileTooLarge;
                return self.refuse_line(self.error(error.to_string()));
            }
        }
        if self.cut_line.is_some()
            && !trimmed(&text_of(&self.lines.text)).is_empty()
            && let Some(error) = self.cut_line.take()
        {
            self.refuse_line(error)?;
        }
        let text = text_of(&self.lines.text);
        let text = trimmed(&text);
        if text.is_empty() {
            return Ok(());
        }
        let is_first_instant = log.end == Micros::ZERO;
        let version = self.header.version;
        let mut collector = Collector {
            log,
            world,
            axes,
            version,
        };
        match take(text, &self.header, &mut collector, &mut self.tally) {
            Ok(()) => {}
            Err(Fault::NotFinite) => {
                (self.tally.not_finite.get_or_insert((0, self.lines.number))).0 += 1;
            }
            Err(Fault::CutShort(cause)) => self.cut_line = Some(self.error(cause)),
            Err(_) if self.is_resumed && is_first_instant => {}
            Err(Fault::Missing(cause) | Fault::Wrong(cause)) => {
                return self.refuse_line(self.error(cause));
            }
        }
        Ok(())
    }

    fn refuse_line(&mut self, mut error: LogError) -> Result<(), LogError> {
        if self.pipe.is_none() {
            return Err(error);
        }
        let (count, _) = (self.tally.bad).get_or_insert((0, error.line.unwrap_or_default()));
        *count += 1;
        if *count == NAMED_BAD_LINES {
            error.cause += "; further bad lines of this log are only counted";
        }
        (self.bad_lines).extend((*count <= NAMED_BAD_LINES).then_some(error));
        Ok(())
    }

    /// What it has left out.
    pub fn notes(&self) -> Vec<String> {
        let tally = &self.tally;
        let mut notes = Vec::new();
        if tally.banner_lines > 0 {
            let lines = counted(tally.banner_lines, "line");
            notes.push(format!("left out {lines} before the log began"));
        }
        if let Some((count, first)) = tally.not_finite {
            let lines = counted(count, "line");
            notes.push(format!(
                "left out {lines} with NaN, infinity, null or a position out of all range; the first is line {first}"
            ));
        }
        if let Some((count, first)) = tally.bad {
            let lines = counted(count, "bad line");
            notes.push(format!("left out {lines}; the first is line {first}"));
        }
        if let Some(line) = self.cut_line.as_ref().and_then(|error| error.line) {
            notes.push(format!(
                "the last line, {line}, is cut short and was left out"
            ));
        }
        if self.lines.is_cut_short {
            notes.push("the gzip archive is cut short, and was read as far as it goes".into());
        }
        let unknown = &tally.unknown_events;
        if !unknown.is_empty() {
            let events = counted(unknown.values().sum::<u64>() as usize, "unknown event");
            let kinds: Vec<_> = unknown
                .iter()
                .map(|(name, count)| format!("{count} {name}"))
                .collect();
            notes.push(format!("ignored {events}: {}", kinds.join(", ")));
        }
        notes
    }

    pub fn error(&self, cause: String) -> LogError {
        LogError {
            line: Some(self.lines.number),
            ..LogError::in_file(&self.file, cause)
        }
    }
}

fn text_of(bytes: &[u8]) -> Cow<'_, str> {
    str::from_utf8(bytes).map_or_else(|_| String::from_utf8_lossy(bytes), Cow::from)
}

/// A crash can leave zeros where the system had yet to write.
fn trimmed(text: &str) -> &str {
    text.trim_matches(|it: char| it.is_ascii_whitespace() || it == '\0')
}

fn take(
    text: &str,
    header: &Header,
    collector: &mut Collector,
    tally: &mut Tally,
) -> Result<(), Fault> {
    // Nearly every line is a sound one of a known event, and is read without allocating.
    if text.starts_with('{')
        && let Ok(mut line) = serde_json::from_str::<Line>(text)
        && let Some(event) =
            (line.ev.as_ref()).and_then(|name| Event::named(&name.0, header.version))
    {
        line.keep_digits(text);
        match take_event(event, &line, header, collector) {
            Err(Fault::Missing(_)) => {}
            taken => return taken,
        }
    }
    let mended = with_nulls(text);
    let fields = serde_json::from_str(text).or_else(|error| {
        serde_json::from_str(&mended).map_err(|second| match error.is_eof() || second.is_eof() {
            true => Fault::CutShort(not_json(&mended)(second)),
            false => Fault::Wrong(not_json(text)(error)),
        })
    });
    let mut fields: Fields = fields?;
    // One machine's NaN against another's number is a desync, so the line must not be left out.
    let is_value = fields.get("ev").is_some_and(|name| name == "value");
    if let Some(value) = fields
        .get_mut("value")
        .filter(|it| is_value && it.is_null())
    {
        *value = if mended == text { "null" } else { "not finite" }.into();
    }
    let is_null = |key| fields.get(key).is_some_and(Value::is_null);
    let lacks_a_number = mended != text || is_null("p") || is_null("value");
    match take_fields(&mut fields, header, collector, tally) {
        Err(Fault::Missing(_)) if lacks_a_number => Err(Fault::NotFinite),
        taken => taken,
    }
}

fn take_fields(
    fields: &mut Fields,
    header: &Header,
    collector: &mut Collector,
    tally: &mut Tally,
) -> Result<(), Fault> {
    let Some(name) = fields.get("ev").filter(|name| !name.is_null()) else {
        return match fields.contains_key("laglab") {
            // A logger that opens its file again, as when its game reconnects, may say so again.
            true if Header::parse(fields).is_ok_and(|it| it == *header && it.unix_s.is_some()) => {
                Ok(())
            }
            true => Err("a second log begins here; write each run to a file of its own".into()),
            false => Err("the line has no `ev` to say what happened".into()),
        };
    };
    let name = name.as_str().map_or_else(|| name.to_string(), Into::into);
    if let Some(event) = Event::named(&name, header.version) {
        let line = Line::from_fields(fields, event, header.version)?;
        return take_event(event, &line, header, collector);
    }
    let remark = Remark::parse(&name.to_ascii_lowercase(), fields).map_err(Fault::Missing)?;
    let Some(remark) = remark else {
        let mut label = format!("`{}`", excerpt(&name).escape_debug());
        let kinds = &mut tally.unknown_events;
        if kinds.len() >= NAMED_UNKNOWN_EVENTS && !kinds.contains_key(&label) {
            label = "others".into();
        }
        *kinds.entry(label).or_default() += 1;
        return Ok(());
    };
    tally.marks += usize::from(matches!(remark, Remark::Mark(_)));
    if tally.marks > MAX_MARKS {
        return Err(format!("the log has more than {MAX_MARKS} marks").into());
    }
    let t = field(fields, "t")?.ok_or_else(|| Fault::Missing(format!("`{name}` needs `t`")))?;
    collector.take_remark(t, remark)
}

fn take_event(
    event: Event,
    line: &Line,
    header: &Header,
    collector: &mut Collector,
) -> Result<(), Fault> {
    let side = header.side;
    match event.side() {
        Some(writer) if writer != side && header.version == Version::One => Err(format!(
            "in version 1, `{event}` belongs in a {writer}'s log, and this is a {side}'s"
        )
        .into()),
        _ => collector.take(event, line),
    }
}
