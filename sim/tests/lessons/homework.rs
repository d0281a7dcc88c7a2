//! Hand-ins, their marks, and the copy of a lesson that students get.

use laglab_netcore::time::Tick;
use laglab_sim::analysis::metrics::{ClientReport, FigurePath};
use laglab_sim::course::lesson::{Answer, HandIn, is_hand_in, students_copy};
use laglab_sim::evidence::frame::ClientId;
use laglab_sim::experiment::rerun;
use laglab_sim::scenario::Action;
use laglab_sim::settings::script_change;

use crate::{plain, read, replaced};

const LESSON: &str = include_str!("../../../saved_sessions/compat/v2/lesson.ron");
const HAND_IN: &str = include_str!("../../../saved_sessions/compat/v2/hand-in.ron");

/// Why the one answer in `answer` misses, or nothing.
fn why(step: usize, answer: &str) -> String {
    let file = format!("(student: s1, answers: [(step: {step}, {answer})])");
    let hand_in = HandIn::from_ron(file.as_bytes()).unwrap();
    let marks = hand_in.mark(&read(LESSON).unwrap(), &[4, 5]).unwrap();
    let mark = marks.into_iter().find(|it| it.step == step).unwrap();
    assert_eq!(mark.passed, mark.why.is_empty());
    mark.why
}

#[test]
fn right_answers_pass_and_each_wrong_one_has_its_reason() {
    let script = |body: &str| {
        format!(
            "script: {:?}",
            format!("fn smooth(offset, dt) {{\n{body}\n}}")
        )
    };
    #[rustfmt::skip]
    let answers = [
        (1, "set: (link: (up: (delay_ms: \"150ms\")))".into(), ""),
        (1, "set: {\"link.up.delay_ms\": 100}".into(), "ms, and it must be over 190 ms. Go further."),
        (1, "set: {\"link.up.delay_ms\": 900}".into(), "Delay up: 900 ms, and it must be at most 160 ms."),
        (1, "set: {\"link.down.delay_ms\": 150}".into(), "Leave the way down alone."),
        (1, "set: {\"link.up.delay_ms\": 50}".into(), "as it was set"),
        (1, "set: (link: (delay_ms: 100))".into(), "does not offer `link.delay_ms`"),
        (1, "set: (link: (trace: \"ping.txt\"))".into(), "files cannot be read here"),
        (1, "set: {\"link.up.delay_ms\": 1e9}".into(), "from 0 to 1000"),
        (1, script("offset"), "takes no script"),
        (1, "choice: 1".into(), "offers no choices"),
        (1, "passed: true".into(), "unknown field `passed`"),
        (2, script("offset * 0.85"), ""),
        (2, script("offset * 0.1"), "must be under 0.5 m"),
        (2, script("loop {}"), "line 2: one call took over"),
        (2, script("offset * (0.0 / 0.0)"), "NaN"),
        (2, script("offset * "), "has an error at line"),
        (2, "script: \"fn interpolate(samples, time) { vec3(0, 0, 0) }\"".into(), "must define `fn smooth"),
        (2, "set: (client: (correction: derivative))".into(), "does not offer"),
        (3, "choice: 1".into(), "no such step to answer"),
        (4, "choice: 2".into(), ""),
        (4, "choice: 1".into(), "Choice 1 is wrong. That is one way."),
        (4, "choice: 0".into(), "from 1 to 2"),
        (4, "choice: 1), (step: 4, choice: 2".into(), "answered twice"),
        (99, "choice: 1".into(), "no such step to answer"),
    ];
    for (step, answer, expected) in answers {
        let why = why(step, &answer);
        let is_as_expected = why.contains(expected) && why.is_empty() == expected.is_empty();
        assert!(is_as_expected, "{answer}: {why}");
    }
}

#[test]
fn a_script_that_has_stopped_gets_no_credit_for_the_built_in_step() {
    let step = &read(LESSON).unwrap().steps[1];
    let check = &step.exercise().unwrap().check;
    let mut scenario = step.scenario.clone();
    for (tick, body) in [(60, "loop {}"), (900, "offset * 0.85")] {
        let (key, file) = script_change("a.rhai", &format!("fn smooth(offset, dt) {{ {body} }}"));
        scenario.insert(Tick(tick), Action::Set(key, file)).unwrap();
    }
    let recording = rerun::record(scenario, Tick(1500)).unwrap();
    let stopped = check.judge(&recording, Tick(890));
    assert!(
        stopped.reading.value.unwrap() < 0.5,
        "the built-in lerp would pass"
    );
    assert!(!stopped.reading.met && stopped.script_error.is_some());
    assert!(check.judge(&recording, Tick(1500)).reading.met);
}

#[test]
fn a_hand_in_is_written_as_it_was_frozen_and_any_text_survives() {
    let mut hand_in = HandIn::from_ron(HAND_IN.as_bytes()).unwrap();
    assert_eq!(hand_in.to_ron(), HAND_IN);
    assert!(is_hand_in(HAND_IN.as_bytes()) && !is_hand_in(LESSON.as_bytes()));
    for text in ["\"), (step: 1", "a\\b \"#", "Zoë // 名 /*", "=1+1\t)"] {
        let answer = Answer {
            script: Some(format!("{text}\n{text}")),
            ..Answer::default()
        };
        hand_in.student = text.to_owned();
        hand_in.answers.insert(2, Ok(answer));
        assert_eq!(
            HandIn::from_ron(hand_in.to_ron().as_bytes()).as_ref(),
            Ok(&hand_in)
        );
    }
    hand_in.lesson = Some("Another".to_owned());
    assert!(hand_in.mark(&read(LESSON).unwrap(), &[1]).is_err());
}

#[test]
fn a_students_copy_asks_the_same_and_tells_nothing() {
    let source = replaced(
        LESSON,
        "Deflect the ball.",
        "Deflect it at {after tick_hz}.",
    );
    let lesson = read(&source).unwrap();
    let text = students_copy(source.as_bytes(), &lesson).unwrap();
    for secret in [
        "solution",
        "160",
        "is 150",
        "pow(",
        "one way",
        "there and back",
        "seeds",
        "200",
    ] {
        assert!(!text.contains(secret), "{secret}: {text}");
    }
    let copy = read(&text).unwrap();
    assert!(
        copy.is_students_copy
            && (&copy.pseudocode, &copy.sources) == (&lesson.pseudocode, &lesson.sources)
    );
    for (ours, theirs) in lesson.steps.iter().zip(&*copy.steps) {
        let task =
            |step: &laglab_sim::course::lesson::Step| step.exercise().map(|it| plain(&it.prompt));
        assert_eq!(
            (task(ours), plain(&ours.text)),
            (task(theirs), plain(&theirs.text))
        );
        assert_eq!(
            (&ours.scenario, ours.starter()),
            (&theirs.scenario, theirs.starter())
        );
        assert_eq!(ours.is_marked(), theirs.is_marked());
        assert_eq!(ours.asks_for_event(), theirs.asks_for_event());
        assert!(!theirs.has_solution() && theirs.rehearse().unwrap().is_sound());
    }
    assert!(copy.steps[0].exercise().unwrap().check.is_partial());
    assert_eq!(students_copy(text.as_bytes(), &copy).as_ref(), Ok(&text));
}

#[test]
fn each_fault_that_a_student_must_name_is_the_only_one_that_laglab_finds() {
    let lesson = read(include_str!(
        "../../../assets/lessons/24-name-the-fault.ron"
    ))
    .unwrap();
    let kinds = [
        ("physics step", Some("fixed_step")),
        ("chases", Some("chasing")),
        ("lost", Some("packet_loss")),
        ("Nothing is wrong", None),
        ("wrong pose", Some("wrong_pose")),
        ("too short", Some("short_buffer")),
    ];
    assert_eq!(lesson.steps.len(), kinds.len());
    for (step, (words, kind)) in lesson.steps.iter().zip(kinds) {
        let question = step.question().unwrap();
        assert!(question.is_blind);
        assert!(plain(&question.choices[question.right.unwrap() - 1].0).contains(words));
        let recording = rerun::record(step.scenario.clone(), Tick(900)).unwrap();
        // The window leaves out the first second too, in which the client connects.
        let report = ClientReport::over(recording.frames(Tick(120)..), ClientId::FIRST).unwrap();
        let by_kind = FigurePath::all().filter(|it| it.figure().name == "findings_by_kind");
        let found = by_kind.filter(|it| it.read(&report).is_some_and(|it| it > 0.0));
        let found = Vec::from_iter(found.map(FigurePath::part));
        assert_eq!(found, Vec::from_iter(kind), "{}", step.title);
    }
}

#[test]
fn a_students_copy_plays_a_blind_step_without_naming_its_settings() {
    let source = include_str!("../../../assets/lessons/24-name-the-fault.ron");
    let lesson = read(source).unwrap();
    let text = laglab_sim::course::lesson::students_copy(source.as_bytes(), &lesson).unwrap();
    for telling in [
        "physics_step",
        "flash_newest",
        "chase_ms",
        "loss_pct",
        "interp_ms",
    ] {
        assert!(
            source.contains(telling) && !text.contains(telling),
            "{telling}"
        );
    }
    for (own, copied) in lesson
        .steps
        .iter()
        .zip(&*crate::students_copy_of(&text).steps)
    {
        assert_eq!(own.scenario, copied.scenario);
    }
    assert!(read(&text.replacen("scenario: \"A", "scenario: \"B", 1)).is_err());
}

#[test]
fn homework_that_a_lucky_stretch_would_pass_fails_its_rehearsal() {
    let is_lucky = |interp_ms: u32, length: &str| {
        let text = format!(
            r#"(version: 2, title: "Luck", homework: true, steps: [(
                title: "Stalls", text: "It stalls.", try: "End them.", result: "They have ended.",
                scenario: (scene: jump, snapshot_hz: 10, link: (jitter_ms: 30), client: (mode: interpolate, interp_ms: 40)),
                controls: ["client.interp_ms"], solution: (set: (client: (interp_ms: {interp_ms}))),
                check: (require: "stalls_per_min = 0", {length}),
            )])"#
        );
        let rehearsal = read(&text).unwrap().steps[0].rehearse().unwrap();
        let others = rehearsal.other_answers.iter().flat_map(|it| &it.falsehoods);
        (rehearsal.faults.iter().chain(others)).any(|it| it.contains("lucky stretch"))
    };
    assert!(is_lucky(150, ""));
    assert!(!is_lucky(400, ""));
    assert!(!is_lucky(150, "seconds: 15"));
}
