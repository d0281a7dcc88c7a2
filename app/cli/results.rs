//! What `run` and `replay` make of a session's frames: a report, and perhaps a CSV and a session file.

use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context as _, Result, bail};
use laglab_sim::analysis::metrics::{FigurePath, Metrics, Report};
use laglab_sim::evidence::frame::Frame;
use laglab_sim::evidence::recording::{Bookmark, Recording};
use laglab_sim::experiment::rerun::Run;
use laglab_sim::experiment::tuning::Requirement;
use laglab_sim::scenario::{Scenario, script_failure};
use laglab_sim::words::note::Note;
use laglab_sim::words::printable;
use serde::Serialize;

use super::notes::Notes;
use super::values_csv::ValuesCsv;
use super::{Outcome, interrupt, output};
use crate::storage::{self, CsvExport, Draft, LogExport, Output, PcapExport};
use crate::ticket;

#[derive(clap::Args, Default)]
pub(crate) struct Outputs {
    /// Print the report as JSON
    #[arg(long)]
    pub json: bool,
    /// Write each tick's figures as CSV
    #[arg(long, value_name = "FILE")]
    csv: Option<PathBuf>,
    /// Write the game's checksums and named values as CSV
    #[arg(long, value_name = "FILE")]
    values_csv: Option<PathBuf>,
    /// Save the session
    #[arg(long, value_name = "FILE.laglab")]
    save: Option<PathBuf>,
    /// Write the packets as pcapng, for Wireshark
    #[arg(long, value_name = "FILE")]
    pcap: Option<PathBuf>,
    /// Write a page that stands alone, for a ticket
    #[arg(long, value_name = "FILE")]
    html: Option<PathBuf>,
}

fn real(path: &Path) -> Option<PathBuf> {
    fs::canonicalize(path)
        .or_else(|_| std::path::absolute(path))
        .ok()
}

/// Refuses two options that would write one file.
pub(crate) fn ensure_distinct(options: &[(&str, &Option<PathBuf>)]) -> Result<()> {
    let files: Vec<_> = options
        .iter()
        .filter_map(|(option, path)| Some((option, real(path.as_deref()?)?)))
        .collect();
    for (index, (second, file)) in files.iter().enumerate() {
        if let Some((first, _)) = files[..index].iter().find(|(_, other)| other == file) {
            bail!("{first} and {second} name the same file");
        }
    }
    Ok(())
}

impl Outputs {
    pub fn writes_files(&self) -> bool {
        let files = [&self.csv, &self.values_csv, &self.html];
        files.iter().any(|it| it.is_some()) || self.writes_packets()
    }

    /// Whether a file will hold the packets themselves.
    pub fn writes_packets(&self) -> bool {
        self.save.is_some() || self.pcap.is_some()
    }

    /// Opens the files, so that a bad path is found before the work is done and not after.
    pub fn begin(&self) -> Result<Results> {
        ensure_distinct(&[
            ("--csv", &self.csv),
            ("--values-csv", &self.values_csv),
            ("--save", &self.save),
            ("--pcap", &self.pcap),
            ("--html", &self.html),
        ])?;
        // From here on, Ctrl-C must not leave half-written files behind.
        interrupt::requested();
        Ok(Results {
            metrics: Metrics::new(),
            csv: self.csv.as_deref().map(CsvExport::create).transpose()?,
            values: self
                .values_csv
                .as_deref()
                .map(ValuesCsv::create)
                .transpose()?,
            save: Draft::if_asked(&self.save, Output::Session)?,
            pcap: self.pcap.as_deref().map(PcapExport::create).transpose()?,
            logs: None,
            page: Draft::if_asked(&self.html, Output::Page)?,
            notes: Vec::new(),
        })
    }

    /// Prints the report and how it did against `requirements`. Returns whether it met them all.
    pub fn conclude(
        &self,
        report: &Report,
        notes: &Notes,
        requirements: &[Requirement],
    ) -> Result<bool> {
        let conclusion = Conclusion::new(report, notes, requirements);
        if self.json {
            output::json(&conclusion)?;
        } else {
            output::text(report)?;
        }
        Ok(conclusion.announce())
    }

    /// Prints a line beside the report, keeping standard output pure JSON if it is that.
    pub fn remark(&self, line: &str) -> Result<()> {
        if self.json {
            eprintln!("{line}");
            return Ok(());
        }
        output::text(format_args!("{line}\n"))
    }
}

/// A report with its notes and its verdicts, as `--json` prints it.
#[derive(Serialize)]
pub(crate) struct Conclusion<'a> {
    #[serde(flatten)]
    report: &'a Report,
    notes: &'a Notes,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    requirements: Vec<Checked>,
}

#[derive(Serialize)]
struct Checked {
    requirement: String,
    value: Option<f64>,
    met: bool,
    #[serde(skip)]
    in_words: String,
}

impl<'a> Conclusion<'a> {
    pub fn new(report: &'a Report, notes: &'a Notes, requirements: &[Requirement]) -> Self {
        let failure = report.failures().next().map(|why| format!("; {why}"));
        let check = |requirement: &Requirement| {
            let verdict = requirement.check(std::slice::from_ref(report));
            let value = verdict
                .value
                .map(|it| requirement.figure().format(Some(it)));
            Checked {
                requirement: requirement.to_string(),
                value: verdict.value,
                met: verdict.met,
                in_words: value.unwrap_or("null".into()) + failure.as_deref().unwrap_or_default(),
            }
        };
        Self {
            report,
            notes,
            requirements: requirements.iter().map(check).collect(),
        }
    }

    /// Says on standard error what was found, and how each requirement fared. Returns whether all were met.
    pub fn announce(&self) -> bool {
        let verdicts = self.report.account.iter().flat_map(|it| &it.verdicts);
        let is_undecided = self.requirements.iter().any(|it| it.value.is_none());
        for verdict in verdicts.filter(|_| is_undecided) {
            eprintln!("{}: {}", verdict.client, printable(&verdict.text));
        }
        let findings = self.report.account.iter().flat_map(|it| &it.findings);
        for finding in findings.filter(|_| !self.requirements.is_empty()) {
            let text = printable(&finding.text);
            eprintln!("found for {}: {}: {text}", finding.client, finding.kind);
        }
        for checked in &self.requirements {
            let word = if checked.met { "met" } else { "NOT MET" };
            eprintln!(
                "{word}: {} (it is {})",
                checked.requirement, checked.in_words
            );
        }
        self.requirements.iter().all(|checked| checked.met)
    }
}

/// Takes frames one at a time. Unless a session or a page is to be saved, it keeps none.
pub(crate) struct Results {
    metrics: Metrics,
    csv: Option<CsvExport>,
    values: Option<ValuesCsv>,
    save: Option<Draft>,
    pcap: Option<PcapExport>,
    logs: Option<LogExport>,
    page: Option<Draft>,
    /// For the page.
    notes: Vec<Note>,
}

impl Results {
    pub fn with_logs(self, logs: Option<LogExport>) -> Self {
        Self { logs, ..self }
    }

    /// What has been assumed so far, which a page must tell too.
    pub fn with_notes(self, notes: &Notes) -> Self {
        let notes = notes.told().to_vec();
        Self { notes, ..self }
    }

    /// Plays `run` to its end or until Ctrl-C.
    pub fn play(mut self, run: Run, bookmarks: &[Bookmark]) -> Result<Report> {
        let mut recording = run.empty_recording();
        recording.set_bookmarks(bookmarks.to_vec());
        if let Some(scenario) = recording.scenario().filter(|_| self.save.is_some()) {
            storage::ensure_consent(scenario)?;
        }
        let progress = output::progress(u64::from(run.last_tick().0) + 1);
        let mut room = Ok(());
        for frame in progress.wrap_iter(run) {
            self.push(&frame, &recording)?;
            if self.save.is_some() || self.page.is_some() {
                room = recording.push(frame).map(drop);
            }
            if room.is_err() || interrupt::requested() {
                break;
            }
        }
        let report = self.finish(&recording)?;
        let seconds = recording.duration().as_secs_f64();
        room.with_context(|| format!("only the first {seconds:.0} s were saved"))?;
        Ok(report)
    }

    /// Reads what was recorded, simulating nothing, and shows each frame to `watch`.
    pub fn read(mut self, recording: &Recording, mut watch: impl FnMut(&Frame)) -> Result<Report> {
        let progress = output::progress(recording.last_tick().unwrap_or_default().0.into());
        for frame in progress.wrap_iter(recording.scan()) {
            let frame = frame?;
            self.push(&frame, recording)?;
            watch(&frame);
            if interrupt::requested() {
                break;
            }
        }
        self.finish(recording)
    }

    fn push(&mut self, frame: &Frame, of: &Recording) -> Result<()> {
        if !of.holds_only_packets() {
            self.metrics.push(frame);
        }
        self.csv.as_mut().map(|csv| csv.push(frame)).transpose()?;
        (self.values.as_mut().map(|csv| csv.push(frame, of))).transpose()?;
        self.pcap
            .as_mut()
            .map(|pcap| pcap.push(frame, of))
            .transpose()?;
        self.logs.as_mut().map_or(Ok(()), |logs| logs.push(frame))
    }

    fn finish(self, recording: &Recording) -> Result<Report> {
        self.save
            .map(|draft| draft.commit_session(recording))
            .transpose()?;
        self.csv.map(CsvExport::finish).transpose()?;
        self.values.map(ValuesCsv::finish).transpose()?;
        self.pcap.map(PcapExport::finish).transpose()?;
        self.logs.map(LogExport::finish).transpose()?;
        if let Some(draft) = self.page {
            draft.commit_page(&ticket::of_run(recording.name(), recording, &self.notes)?)?;
        }
        let seed = recording.seed();
        let mut report = self.metrics.report_naming(seed, Some(recording.bodies()));
        for verdict in report.account.iter_mut().flat_map(|it| &mut it.verdicts) {
            verdict.name = recording
                .contents()
                .client_names
                .get(&verdict.client)
                .cloned();
        }
        Ok(report)
    }
}

/// Fails if a script stopped in this run, whose figures are then partly the built-in step's.
pub(crate) fn ensure_script_ran(scenario: &Scenario, report: &Report) -> Result<()> {
    script_failure(scenario, report).map_or(Ok(()), |failure| Err(anyhow::anyhow!(failure)))
}

/// How a command ends, given whether its checks passed.
pub(crate) fn outcome(passed: bool) -> Outcome {
    if interrupt::requested() {
        eprintln!("interrupted: the results cover only what had been done");
        Outcome::Interrupted
    } else if passed {
        Outcome::Done
    } else {
        Outcome::CheckFailed
    }
}

/// The figures in which a what-if differs, as tab-separated rows.
pub(crate) fn changed_figures(original: &Report, variant: &Report) -> Vec<String> {
    let mut rows = Vec::new();
    for after in &variant.clients {
        let before = original.client(after.client);
        let changed = FigurePath::all().filter_map(|path| {
            let before = path.format(before.and_then(|client| path.read(client)));
            let after = path.format(path.read(after));
            (before != after).then(|| format!("  {path}\t{before}\t{after}"))
        });
        let changed: Vec<_> = changed.collect();
        rows.push(match changed.len() {
            0 => format!("\nno figure changed for {}", after.client),
            _ => format!("\nchanged for {}\toriginal\twhat if", after.client),
        });
        rows.extend(changed);
    }
    rows
}
