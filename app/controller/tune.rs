//! Tuning: a sweep that runs in the background, and what it has found so far.

use std::collections::VecDeque;
use std::path::PathBuf;
use std::sync::Arc;

use anyhow::Result;
use crossbeam_channel::{Receiver, bounded};
use laglab_sim::analysis::metrics::FigurePath;
use laglab_sim::experiment::tuning::{Alternative, Choice, EngineSettings, Goal, Row, Sweep};
use laglab_sim::scenario::Scenario;
use laglab_sim::settings::{Attachment, ClientPreset, Key, Settings};
use laglab_sim::words::note::Note;
use strum::VariantArray;

use crate::platform::{Job, Threading};
use crate::sweeping::{self, Finished};

/// More plots than this are too narrow to read.
const MOST_FIGURES: usize = 3;

/// The Tune view's state. It outlives sessions, so that the user can watch one run and come back for another.
#[derive(Default)]
pub(crate) struct Tune {
    pub is_open: bool,
    /// One latency log for each player that the next search is for. With none, it uses the link.
    pub players: Vec<Attachment>,
    pub search: Option<Search>,
    /// The players that the search was for.
    searched_players: Vec<Attachment>,
    /// The session's settings when the search began, and those of each run that was then watched.
    searched_settings: Vec<Arc<Settings>>,
}

impl Tune {
    pub(super) fn note_start(&mut self, settings: Arc<Settings>) {
        self.searched_players = self.players.clone();
        self.searched_settings = vec![settings];
    }

    pub(super) fn note_watched(&mut self, settings: &Settings) {
        self.searched_settings.push(Arc::new(settings.clone()));
    }

    /// The name of something that has changed since the search began, and that it did not vary.
    pub fn outdated_by(&self, now: &Settings) -> Option<&'static str> {
        let axes = self.search.as_ref()?.sweep.axes();
        if self.players != self.searched_players {
            return Some("Players");
        }
        let is_varied = |key: Key| {
            axes.iter()
                .any(|it| [key, key.for_client(None)].contains(&it.key()))
        };
        let changed = |then: &Arc<Settings>| {
            let mut keys = now
                .own_values()
                .chain(then.own_values())
                .map(|(key, _)| key);
            keys.find(|&key| !is_varied(key) && now.get(key) != then.get(key))
        };
        let changes: Option<Vec<Key>> = self.searched_settings.iter().map(changed).collect();
        Some(changes?.last()?.declaration().label)
    }
}

#[derive(Clone, Debug)]
pub(crate) enum TuneIntent {
    Toggle,
    Start(Box<Sweep>, Goal),
    Stop,
    /// Read these logs, or the logs in these folders, as the players.
    ReadPlayers(Vec<PathBuf>),
    /// With any, the view opens.
    SetPlayers(Vec<Attachment>),
    /// Play this variant.
    Watch(usize),
}

pub(crate) struct Search {
    pub sweep: Sweep,
    pub goal: Goal,
    pub notes: Vec<Note>,
    /// The variants that have finished, in order.
    pub rows: Vec<Row>,
    /// The best row, for each engine.
    pub exports: Vec<(ClientPreset, EngineSettings)>,
    /// What margin the chosen delay has.
    pub margin: Option<Note>,
    /// The answer under each other assumption about the logs, as it becomes known.
    pub other_answers: Vec<Note>,
    /// The searches under those assumptions that have yet to end, with their finished rows. They
    /// run in turn, after this one.
    others: VecDeque<(Alternative, Vec<Row>)>,
    runs_done: usize,
    /// Those of them whose rows are whole.
    runs_in_rows: usize,
    /// The work on the grid whose turn it is, and its news.
    job: Option<(Job<()>, Receiver<Finished>)>,
    threading: Threading,
    /// The chosen row, and whether it meets the goal. A search that was stopped has none.
    chosen: Option<(usize, bool)>,
}

/// Runs the variants of `sweep` that have none of `rows`.
fn start_job(sweep: &Sweep, rows: &[Row], threading: &Threading) -> (Job<()>, Receiver<Finished>) {
    let (sweep, variants) = (sweep.clone(), sweep.lacking(rows));
    let (news, finished) = bounded(variants.len() * sweep.runs_per_variant());
    let tell = move |finished| drop(news.send(finished));
    if let Threading::Sliced(_) = threading {
        let steps = sweeping::in_steps(sweep, variants, tell);
        return (Job::resumable(threading, "tune", steps), finished);
    }
    let job = Job::start(threading, "tune", move |lease| {
        sweeping::run(&sweep, &variants, || lease.is_wanted(), tell);
        Ok(())
    });
    (job, finished)
}

impl Search {
    pub fn start(sweep: Sweep, goal: Goal, threading: &Threading) -> Self {
        let others = Alternative::all(&sweep).into_iter();
        Self {
            notes: [sweep.notes(), goal.notes(&sweep)].concat(),
            job: Some(start_job(&sweep, &[], threading)),
            others: others.map(|other| (other, Vec::new())).collect(),
            sweep,
            goal,
            rows: Vec::new(),
            exports: Vec::new(),
            margin: None,
            other_answers: Vec::new(),
            runs_done: 0,
            runs_in_rows: 0,
            threading: threading.clone(),
            chosen: None,
        }
    }

    /// Takes in the runs that have finished, and starts those that come next.
    pub fn catch_up(&mut self) -> Result<()> {
        while let Some((job, news)) = &self.job {
            let ended = job.poll();
            let (sweep, rows) = match self.others.front_mut().filter(|_| self.chosen.is_some()) {
                Some((other, rows)) => (&mut other.sweep, rows),
                None => (&mut self.sweep, &mut self.rows),
            };
            for finished in news.try_iter() {
                self.runs_done += finished.runs;
                self.runs_in_rows += finished.rows.len() * sweep.runs_per_variant();
                rows.extend(finished.rows);
            }
            rows.sort_by_key(|row| row.variant);
            let Some(result) = ended else { break };
            self.job = None;
            result?;
            if let Some(wider) = sweep.extended(&self.goal, rows) {
                *sweep = wider;
                self.job = Some(start_job(sweep, rows, &self.threading));
                continue;
            }
            match self.chosen {
                None => self.choose(),
                Some(_) => self.answer_other(),
            }
            let next = self.others.front();
            self.job = next.map(|(other, _)| start_job(&other.sweep, &[], &self.threading));
        }
        Ok(())
    }

    fn choose(&mut self) {
        self.notes.extend(self.sweep.row_notes(&self.rows));
        let Some(Choice { row, met }) = self.goal.choose(&self.sweep, &self.rows) else {
            return self.others.clear();
        };
        self.chosen = Some((row.variant, met));
        self.margin = self.sweep.margin_note(&self.goal, &self.rows, row);
        let export = |&engine| {
            (
                engine,
                EngineSettings::for_row(engine, &self.sweep, &self.goal, row),
            )
        };
        self.exports = ClientPreset::VARIANTS.iter().map(export).collect();
    }

    fn answer_other(&mut self) {
        if let Some(((other, rows), own)) = self.others.pop_front().zip(self.choice())
            && let Some(answer) = self.goal.choose(&other.sweep, &rows)
        {
            let note = other.note(&self.sweep, own, answer);
            self.other_answers.push(note);
        }
    }

    /// Whether the answer has yet to be checked under some other assumption.
    pub fn lacks_other_answers(&self) -> bool {
        !self.others.is_empty()
    }

    /// A variant's run. Among several players, it is that of the one whose figures are shown.
    pub fn scenario_to_watch(&self, variant: usize) -> Scenario {
        let row = self.rows.iter().find(|row| row.variant == variant);
        let player = (row.zip(self.figures().first())).map(|(row, &it)| row.player_at_share(it));
        self.sweep.scenario_for(variant, player.unwrap_or(0))
    }

    /// Ends the work, and keeps the rows that have finished.
    pub fn stop(&mut self) {
        self.job = None;
    }

    pub fn is_running(&self) -> bool {
        self.job.is_some()
    }

    /// The runs done, and all that are known to be needed.
    pub fn runs_done(&self) -> (usize, usize) {
        let others = self.others.iter().map(|(it, rows)| (&it.sweep, rows));
        let left = (others.chain([(&self.sweep, &self.rows)]))
            .map(|(sweep, rows)| (sweep.variant_count() - rows.len()) * sweep.runs_per_variant());
        (self.runs_done, self.runs_in_rows + left.sum::<usize>())
    }

    /// The best row or the nearest miss, once all are known.
    pub fn choice(&self) -> Option<Choice<'_>> {
        let (variant, met) = self.chosen?;
        let row = &self.rows[variant];
        Some(Choice { row, met })
    }

    /// The figures to draw: those in the goal, and enough others to show a trade-off.
    pub fn figures(&self) -> Vec<FigurePath> {
        let asked = sweeping::figures(self.goal.figures(), &[]).len();
        let mut figures = sweeping::figures(self.goal.figures(), &self.rows);
        figures.retain(|&figure| self.rows.iter().any(|row| row.spread(figure).is_some()));
        // Stalls say much the same as roughness, and show nothing of what delay costs.
        if self.goal.figures().eq([self.sweep.roughness()]) {
            figures.retain(|it| it.figure().name != "stalls_per_min");
        }
        figures.truncate(asked.clamp(2, MOST_FIGURES));
        figures
    }

    /// What a requirement compares `figure` with.
    pub fn limit(&self, figure: FigurePath) -> Option<f64> {
        let mut requirements = self.goal.requirements.iter();
        let found = requirements.find(|requirement| requirement.figure() == figure);
        found.map(|requirement| requirement.limit())
    }
}

#[cfg(test)]
mod tests {
    use laglab_sim::experiment::tuning::{Axis, Objective};
    use laglab_sim::scenario::Scenario;
    use laglab_sim::settings::no_files;

    use super::*;

    #[test]
    fn stopping_ends_the_work_keeps_its_rows_and_recommends_nothing() {
        let base = Scenario::from_sets(&["scene=jump"]).unwrap();
        let axis = Axis::parse("link.delay_ms=0..1000:1", &mut no_files).unwrap();
        let sweep = Sweep::new(base, Vec::new(), vec![axis], 2).unwrap();
        let objective = Objective::parse("link.delay_ms", &sweep).unwrap();
        let (wake, ended) = crossbeam_channel::bounded(1);
        let threading = Threading::Background(Arc::new(move || wake.send(()).unwrap()));
        let mut search = Search::start(sweep, Goal::new(Vec::new(), objective), &threading);
        let news = search.job.as_ref().unwrap().1.clone();
        let mut next_news = crossbeam_channel::Select::new();
        next_news.recv(&news);
        while search.rows.is_empty() {
            next_news.ready();
            search.catch_up().unwrap();
        }
        search.stop();
        ended.recv().unwrap();
        let (done, runs) = search.runs_done();
        assert!(done + news.len() < runs);
        search.catch_up().unwrap();
        assert!(!search.is_running() && !search.rows.is_empty() && search.choice().is_none());
    }
}
