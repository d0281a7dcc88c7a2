//! `laglab mark`: plays each hand-in of a folder in the lecturer's copy of a lesson.

use std::io::Write;
use std::path::{Path, PathBuf};
use std::{fs, io};

use anyhow::{Context as _, Result, ensure};
use laglab_sim::course::lesson::{Lesson, MAX_SEEDS, StepMark};
use laglab_sim::words::note::Note;
use laglab_sim::words::printable;
use rayon::prelude::*;
use serde::Serialize;

use super::notes::Notes;
use super::{Outcome, output};
use crate::storage::{self, Draft, Output};

/// Course sites put each student's file in a folder of their own.
const MAX_FOLDER_DEPTH: usize = 3;
const MAX_FILES: usize = 10_000;
const USUAL_SEEDS: u64 = 3;

#[derive(clap::Args)]
pub(crate) struct Args {
    /// Your copy of the lesson, with its solutions: a built-in name or a file
    lesson: PathBuf,
    /// A folder of hand-ins, or one hand-in
    #[arg(value_name = "DIR")]
    folder: PathBuf,
    /// Mark on this many seeds in a row [default: the lesson's own seeds]
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u64).range(1..=MAX_SEEDS as u64))]
    seeds: Option<u64>,
    /// The first of those seeds [default: 1]
    #[arg(long, value_name = "N")]
    seed: Option<u64>,
    /// Print the marks as JSON
    #[arg(long)]
    json: bool,
    /// Write the marks, with a row for each file
    #[arg(long, value_name = "FILE")]
    csv: Option<PathBuf>,
}

#[derive(Serialize)]
struct Marks {
    lesson: String,
    seeds: Vec<u64>,
    /// The numbers of the steps that have something to answer.
    marked_steps: Vec<usize>,
    students: Vec<Student>,
    unreadable: Vec<Unreadable>,
    notes: Notes,
}

#[derive(Serialize)]
struct Student {
    student: String,
    file: String,
    /// How many steps.
    passed: usize,
    steps: Vec<StepMark>,
}

#[derive(Serialize)]
struct Unreadable {
    /// If the file could be read as far as that.
    student: Option<String>,
    file: String,
    why: String,
}

pub(crate) fn run(args: Args) -> Result<Outcome> {
    let lesson = storage::open_lesson(&args.lesson)?;
    let name = args.lesson.display();
    ensure!(
        !lesson.is_students_copy,
        "{name} is a students' copy; mark with the lesson that it was written from"
    );
    let numbered = lesson.steps.iter().zip(1..);
    let marked_steps = Vec::from_iter(numbered.filter_map(|(it, n)| it.is_marked().then_some(n)));
    ensure!(!marked_steps.is_empty(), "{name} has no step to answer");
    let files = args.hand_ins()?;
    let draft = Draft::if_asked(&args.csv, Output::Csv)?;

    let seeds = args.chosen_seeds();
    let mut marks = Marks {
        lesson: lesson.title.clone(),
        seeds: seeds.unwrap_or_else(|| lesson.steps[0].seeds.clone()),
        marked_steps,
        students: Vec::new(),
        unreadable: Vec::new(),
        notes: Notes::default(),
    };
    marks.notes.tell(unfair_steps(&lesson, &marks.seeds));
    let bar = output::progress(files.len() as u64);
    let marked = files.par_iter().with_max_len(1).map(|path| {
        let marked = mark_file(&lesson, &marks.seeds, path, args.name_of(path));
        bar.inc(1);
        marked
    });
    for result in marked.collect::<Vec<_>>() {
        match result {
            Ok(student) => marks.students.push(student),
            Err(file) => marks.unreadable.push(file),
        }
    }
    drop(bar);
    marks.notes.tell(repeated_names(&marks.students));
    marks
        .notes
        .tell(marks.students.iter().filter_map(garbled_name));

    if let Some(draft) = draft {
        draft.commit_with(|file| marks.write_csv(file))?;
    }
    match args.json {
        true => output::json(&marks)?,
        false => marks.print()?,
    }
    Ok(Outcome::Done)
}

impl Args {
    fn chosen_seeds(&self) -> Option<Vec<u64>> {
        self.seed.or(self.seeds)?;
        let (first, count) = (self.seed.unwrap_or(1), self.seeds.unwrap_or(USUAL_SEEDS));
        Some((0..count).map(|index| first.wrapping_add(index)).collect())
    }

    /// In order of name, without the lesson itself and the marks of an earlier run.
    fn hand_ins(&self) -> Result<Vec<PathBuf>> {
        let name = self.folder.display();
        let mut files = Vec::new();
        gather(&self.folder, MAX_FOLDER_DEPTH, &mut files)
            .with_context(|| format!("cannot read {name}"))?;
        let is_table = |path: &&PathBuf| path.extension().is_some_and(|it| it == "csv");
        let own = [Some(&self.lesson), self.csv.as_ref().filter(is_table)];
        let own = Vec::from_iter(own.into_iter().flatten().flat_map(fs::canonicalize));
        files.retain(|file| !fs::canonicalize(file).is_ok_and(|file| own.contains(&file)));
        files.sort();
        ensure!(!files.is_empty(), "{name} holds no hand-ins");
        Ok(files)
    }

    fn name_of(&self, path: &Path) -> String {
        let inside = path.strip_prefix(&self.folder).ok();
        let name = inside.filter(|name| name.file_name().is_some());
        name.unwrap_or(path).display().to_string()
    }
}

/// Adds `path` if it is not a folder, and otherwise all that is not hidden within it.
fn gather(path: &Path, depth: usize, files: &mut Vec<PathBuf>) -> io::Result<()> {
    if !fs::metadata(path)?.is_dir() || depth == 0 {
        files.push(path.to_owned());
        return Ok(());
    }
    for entry in fs::read_dir(path)? {
        let entry = entry?;
        let name = entry.file_name().to_string_lossy().to_lowercase();
        if name.starts_with('.') || ["__macosx", "desktop.ini", "thumbs.db"].contains(&&*name) {
            continue;
        }
        // What cannot be looked into is reported beside its name, when it is opened.
        if gather(&entry.path(), depth - 1, files).is_err() {
            files.push(entry.path());
        }
        if files.len() > MAX_FILES {
            return Err(io::Error::other(format!("it has over {MAX_FILES} files")));
        }
    }
    Ok(())
}

fn mark_file(
    lesson: &Lesson,
    seeds: &[u64],
    path: &Path,
    file: String,
) -> Result<Student, Unreadable> {
    let unreadable = |student, why| Unreadable {
        student,
        file: file.clone(),
        why,
    };
    // Opening a pipe would wait for ever.
    if !path.is_file() {
        return Err(unreadable(None, "this is not a file".into()));
    }
    let hand_in = storage::open_hand_in(path).map_err(|it| unreadable(None, format!("{it:#}")))?;
    let steps = hand_in.mark(lesson, seeds);
    let steps = steps.map_err(|why| unreadable(Some(hand_in.student.clone()), why))?;
    Ok(Student {
        passed: steps.iter().filter(|step| step.passed).count(),
        student: hand_in.student,
        file,
        steps,
    })
}

/// A warning for each step that the lecturer's own solution misses on these seeds.
fn unfair_steps(lesson: &Lesson, seeds: &[u64]) -> Vec<Note> {
    let misses = lesson
        .steps
        .par_iter()
        .enumerate()
        .filter_map(|(index, step)| {
            let why = step.mark(&step.own_answer()?, seeds).err()?.why;
            Some(Note::warning(format!(
                "The lesson's own solution misses step {}. {why}",
                index + 1
            )))
        });
    misses.collect()
}

fn repeated_names(students: &[Student]) -> Vec<Note> {
    let mut sorted: Vec<&Student> = students.iter().collect();
    sorted.sort_by_key(|it| &it.student);
    let groups = sorted.chunk_by(|a, b| a.student == b.student);
    let note = |group: &[&Student]| {
        let files = Vec::from_iter(group.iter().map(|it| it.file.as_str())).join(", ");
        Note::warning(format!(
            "{} is the name in more than one file: {files}.",
            group[0].student
        ))
    };
    groups.filter(|group| group.len() > 1).map(note).collect()
}

fn garbled_name(it: &Student) -> Option<Note> {
    let note = Note::warning("The file is not UTF-8, so a letter of its name is lost.");
    let is_garbled = it.student.contains(char::REPLACEMENT_CHARACTER);
    is_garbled.then(|| note.about(&it.file))
}

impl Marks {
    fn print(&self) -> Result<()> {
        let out_of = self.marked_steps.len();
        let seeds = Vec::from_iter(self.seeds.iter().map(u64::to_string)).join(", ");
        let mut text = format!("{}, on seeds {seeds}\n", self.lesson);
        for it in &self.students {
            let (student, file) = (printable(&it.student), printable(&it.file));
            text += &format!("{} of {out_of}  {student} ({file})\n", it.passed);
            for miss in it.steps.iter().filter(|step| !step.passed) {
                text += &format!("        step {}: {}\n", miss.step, printable(&miss.why));
            }
        }
        for Unreadable { file, why, .. } in &self.unreadable {
            text += &format!("not marked  {}: {}\n", printable(file), printable(why));
        }
        output::text(text)
    }

    fn write_csv(&self, file: &mut dyn Write) -> Result<()> {
        let mut csv = csv::Writer::from_writer(Vec::new());
        let mut header = Vec::from(["student", "file", "passed", "out_of"].map(String::from));
        for number in &self.marked_steps {
            header.extend([format!("step_{number}"), format!("step_{number}_why")]);
        }
        let width = header.len();
        csv.write_record(header.into_iter().chain(["note".to_owned()]))?;
        for it in &self.students {
            let mut row = Vec::from([&it.student, &it.file].map(|text| output::text_cell(text)));
            row.extend([it.passed, self.marked_steps.len()].map(|count| count.to_string()));
            let (known, stray): (Vec<_>, Vec<_>) =
                (it.steps.iter()).partition(|mark| self.marked_steps.contains(&mark.step));
            for mark in known {
                row.extend([
                    u8::from(mark.passed).to_string(),
                    output::text_cell(&mark.why),
                ]);
            }
            let stray = stray
                .iter()
                .map(|it| format!("Step {}: {}", it.step, it.why));
            row.push(Vec::from_iter(stray).join(" "));
            csv.write_record(row)?;
        }
        for Unreadable { student, file, why } in &self.unreadable {
            let mut row = vec![String::new(); width];
            row[0] = output::text_cell(student.as_deref().unwrap_or_default());
            row[1] = output::text_cell(file);
            row.push(format!("Not marked: {why}"));
            csv.write_record(row)?;
        }
        let table = csv.into_inner()?;
        // Without this mark, Excel reads a name such as José in the system's old encoding.
        if !table.is_ascii() {
            file.write_all("\u{feff}".as_bytes())?;
        }
        Ok(file.write_all(&table)?)
    }
}
