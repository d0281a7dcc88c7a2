//! Setting an assignment and marking it, as a lecturer does.

use std::fs;

use serde_json::json;

use crate::lab::{Lab, project_file};

fn with_frozen_files() -> Lab {
    let lab = Lab::new();
    let frozen =
        |name| fs::read(project_file(&format!("saved_sessions/compat/v2/{name}"))).unwrap();
    lab.write("lesson.ron", frozen("lesson.ron"));
    lab.write("in/frozen.ron", frozen("hand-in.ron"));
    lab
}

fn hand_in(student: &str, step: usize, script: &str) -> String {
    format!("(version: 1, student: {student:?}, answers: [(step: {step}, script: {script:?})])")
}

#[test]
fn a_frozen_hand_in_gets_the_marks_that_it_got() {
    let marks = with_frozen_files().json("mark lesson.ron in");
    let steps = json!([
        {"step": 1, "passed": true, "why": ""},
        {"step": 2, "passed": true, "why": ""},
        {"step": 4, "passed": false, "why": "Choice 1 is wrong. That is one way."},
    ]);
    let student = json!({"student": "s1234", "file": "frozen.ron", "passed": 2, "steps": steps});
    assert_eq!(marks["students"], json!([student]));
    assert_eq!(
        (&marks["unreadable"], &marks["seeds"]),
        (&json!([]), &json!([4, 5]))
    );
}

#[test]
fn a_bad_file_fails_alone_and_a_name_stays_text() {
    let lab = with_frozen_files();
    let name = "=HYPERLINK(\"x\"),\u{1b}[2J\n";
    lab.write(
        "in/a/loop.txt",
        hand_in(name, 2, "fn smooth(offset, dt) { loop {} }"),
    );
    lab.write("in/cut.ron", "(student: \"s9\", answers: [(step");
    lab.write("in/essay.pdf", "%PDF-1.7");
    lab.write("in/huge.ron", vec![b' '; 2 << 20]);
    lab.write(
        "in/other.ron",
        "(student: s1234, lesson: \"Another\", answers: [])",
    );
    lab.write("in/twice.ron", "(student: s1234, answers: [])");
    lab.write("in/.DS_Store", [0]);
    for _ in 0..2 {
        let ran = lab.run("mark lesson.ron in --csv in/marks.csv");
        assert_eq!(ran.status, Some(0), "{}", ran.stderr);
        assert!(!ran.stdout.contains('\u{1b}') && ran.stderr.contains("s1234 is the name in more"));
    }
    let table = lab.read("in/marks.csv");
    let mut rows = csv::Reader::from_reader(&table[..]);
    let rows: Vec<_> = rows.records().map(Result::unwrap).collect();
    let column = |index| Vec::from_iter(rows.iter().map(|row| &row[index]));
    assert_eq!(column(0)[..2], [&format!("'{}", name.trim()), "s1234"]);
    assert_eq!(column(0)[3..], ["", "", "", "s1234"]);
    assert_eq!(column(2), ["0", "2", "0", "", "", "", ""]);
    assert!(column(7)[0].contains("line 1: one call took over"));
    let causes = [
        "line 2, column",
        "a PDF document",
        "limit of 1 MiB",
        "\"Another\"",
    ];
    for (note, cause) in column(10)[3..].iter().zip(causes) {
        assert!(note.contains(cause), "{note}");
    }
    lab.refuses(
        "mark lesson.ron in --csv in/frozen.ron",
        "not a table that Laglab wrote",
    );
    lab.refuses("mark lesson.ron nowhere", "cannot read nowhere");
    lab.refuses("mark jump in", "not a lesson");
    lab.refuses("run in/frozen.ron", "which `laglab mark` reads");
}

#[test]
fn marks_tell_a_spreadsheet_their_encoding_when_a_name_needs_it() {
    let lab = with_frozen_files();
    lab.ok("mark lesson.ron in --csv marks.csv");
    assert!(lab.read("marks.csv").starts_with(b"student,"));
    lab.write("in/accent.ron", "(student: \"José\", answers: [])");
    for _ in 0..2 {
        lab.ok("mark lesson.ron in --csv marks.csv");
        let table = String::from_utf8(lab.read("marks.csv")).unwrap();
        assert!(table.starts_with("\u{feff}student,") && table.contains("\nJosé,"));
    }
}

#[test]
fn the_lecturer_chooses_the_seeds_and_hears_if_their_own_answer_misses() {
    let lab = with_frozen_files();
    let text = String::from_utf8(lab.read("lesson.ron")).unwrap();
    lab.write("hard.ron", text.replace("max < 0.5", "max < 0.01"));
    let marks = lab.json("mark hard.ron in --seed 70 --seeds 2");
    assert_eq!(marks["seeds"], json!([70, 71]));
    assert!(
        marks["notes"][0]
            .as_str()
            .unwrap()
            .contains("misses step 2. Seed 70.")
    );
}

#[test]
fn a_students_copy_of_every_lesson_opens_and_cannot_mark() {
    let lab = with_frozen_files();
    for lesson in lab.json("list")["lessons"].as_array().unwrap() {
        let name = lesson["name"].as_str().unwrap();
        lab.ok(&format!("init {name} {name}.ron --students"));
        let text = String::from_utf8(lab.read(&format!("{name}.ron"))).unwrap();
        assert!(!text.contains("solution:"), "{name}");
        lab.refuses(&format!("mark {name}.ron in"), "is a students' copy");
    }
    lab.refuses(
        "init lesson.ron lesson.ron --students --force",
        "it is the input",
    );
}

/// The wrong ones are in the assignments themselves, where `rehearse` marks them.
#[test]
fn the_assignments_pass_right_scripts_that_are_not_their_own() {
    let blend = |formula: &str| {
        format!(
            "fn interpolate(samples, time) {{ let a = samples[0]; for b in samples {{
                 if b.time > time && time >= a.time {{
                     let gap = b.time - a.time; let t = (time - a.time) / gap; let s = 1 - t;
                     let p = a.position; let d = b.position - p; return {formula};
                 }}
                 a = b; }} a.position }}"
        )
    };
    let smooth = |body: &str| format!("fn smooth(offset, dt) {{ {body} }}");
    let spring = "let v = this.v ?? offset * 0; v += (offset * -81 - v * 16) * dt; this.v = v; offset + v * dt";
    let cubic = "p + d * (t * t * (3 - 2 * t)) + (a.velocity * s - b.velocity * t) * (t * s * gap)";
    let replay = "fn reconcile(p, inputs) { for i in 0..inputs.len { p = step(p, inputs[i]); } p }";
    for (name, scripts) in [
        ("write-interpolator", vec![blend("p + d * t"), blend(cubic)]),
        (
            "write-smoother",
            vec![smooth("offset * 0.9"), smooth(spring)],
        ),
        ("write-reconciliation", vec![replay.to_owned()]),
    ] {
        let lab = Lab::new();
        for (script, step) in scripts.iter().zip(1..) {
            lab.write(
                &format!("in/{step}.ron"),
                hand_in(&step.to_string(), step, script),
            );
        }
        let marks = lab.json(&format!("mark {name} in"));
        assert_eq!(marks["notes"], json!([]));
        for index in 0..scripts.len() {
            let mark = &marks["students"][index]["steps"][index];
            assert_eq!(mark["passed"], true, "{name}: {mark}");
        }
    }
}
