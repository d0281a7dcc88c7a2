//! Typing a script, in the Script panel and in a lesson.

use std::fs;
use std::path::Path;

use egui::{Event, Key, Role};

use crate::homework::write_script;
use crate::links::pasting;
use crate::user::User;

const GOOD: &str = "fn smooth(offset, dt) { offset * 0.85 }";

fn script(user: &User) -> String {
    user.find(Role::MultilineTextInput, "Script text")
        .value()
        .unwrap()
}

#[test]
fn a_closing_brace_goes_under_the_line_that_it_closes() {
    let mut user = pasting("#lesson=write-smoother");
    write_script(&mut user, "fn smooth(offset, dt) {");
    for line in ["if dt > 1 { // é }", "let m = #{ a: 1 }", "}", "}"] {
        user.press(Key::Enter);
        user.0.event(Event::Text(line.into()));
        user.settle();
    }
    let expected =
        "fn smooth(offset, dt) {\n    if dt > 1 { // é }\n        let m = #{ a: 1 }\n    }\n}";
    assert_eq!(script(&user), expected);
}

#[test]
fn a_new_error_names_its_own_line_and_takes_confirmed_away() {
    let mut user = pasting("#lesson=write-smoother");
    user.click("Speed");
    user.click("8×");
    write_script(&mut user, GOOD);
    user.wait(1.0);
    assert!(user.sees("Confirmed"));
    write_script(
        &mut user,
        "fn smooth(offset, dt) {\nlet k = 0.85\n\noffset * k }",
    );
    assert!(user.sees("Line 2: a ; is missing") && !user.sees("Confirmed"));
    write_script(&mut user, GOOD);
    assert!(user.sees("Confirmed"));
}

#[test]
fn a_missing_brace_is_not_called_a_missing_semicolon() {
    let mut user = pasting("#lesson=write-smoother");
    for end in ["", ";", "\n", "\n    ", " // half\n\n// done"] {
        write_script(&mut user, &format!("fn smooth(o, dt) {{\no * 0.5{end}"));
        assert!(
            user.sees("Line 2: the script ends with a } missing"),
            "{end:?}"
        );
    }
    write_script(&mut user, "fn smooth(o, dt) {\nlet k = 1\no");
    assert!(user.sees("Line 2: a ; is missing"));
}

#[test]
fn a_misspelt_field_is_named_whether_or_not_it_stops_the_script() {
    let mut user = pasting("#lesson=write-interpolator");
    let starter = script(&user);
    assert!(!user.sees("unknown field"));
    write_script(&mut user, &starter.replace("b.time", "b.tiem"));
    assert!(user.sees("Line 6: unknown field tiem; did you mean time?"));
    write_script(
        &mut user,
        &starter.replace("return a.position", "return a.postion"),
    );
    user.wait(1.0);
    assert!(user.sees("Line 8: unknown field postion; did you mean position?"));
    let own_fields = "fn interpolate(s, t) { /* s.old */ this.a = this.a ?? #{ b: 1.5e0 }; \
        this[\"c\"] = this.a.b; for i in 0..s.len { } s[0].position * this.c }";
    write_script(&mut user, own_fields);
    assert!(!user.sees("Line "));
}

#[test]
fn a_step_starts_from_the_answer_that_it_says_to_start_from() {
    let mut user = pasting("#lesson=write-interpolator&step=2");
    let starter = script(&user);
    user.click("Back");
    let first = "fn interpolate(samples, time) { samples[0].position }";
    write_script(&mut user, first);
    user.click("Next");
    assert!(script(&user) == first && first != starter);
    write_script(&mut user, &format!("{first} // more"));
    user.click("Back");
    assert_eq!(script(&user), first);
    user.click("Next");
    assert!(script(&user).ends_with("more"));
}

#[test]
fn two_windows_lose_none_of_each_others_drafts() {
    let folder = tempfile::tempdir().unwrap();
    let window = || {
        let mut user = User::new(&["scene=turn"]);
        user.0
            .state_mut()
            .keep_answers_in(folder.path().join("answers.ron"));
        user.menu(&["View", "Script editor"]);
        user
    };
    let (mut one, mut two, mut idle) = (window(), window(), window());
    let draft = |name: &str| format!("// {name}\nfn smooth(");
    for name in ["begun", "one"] {
        write_script(&mut one, &draft(name));
    }
    write_script(&mut two, &draft("two"));
    one.wait(1.0);
    idle.wait(1.0);
    assert_eq!(script(&one), draft("one"));
    drop((one, two, idle));

    let mut later = window();
    assert_eq!(script(&later), draft("two"));
    later.click("File");
    assert!(!later.sees("Draft 2"));
    later.click_first("Draft 1");
    assert_eq!(script(&later), draft("one"));
}

#[test]
fn a_script_that_has_stopped_shows_no_figures_of_the_code_that_took_over() {
    let mut user = pasting("#lesson=write-interpolator");
    let has_figures = |user: &mut User| {
        user.wait(4.0);
        let painted = user.painted_text();
        let mut texts = painted.iter().map(|it| it.words().replace('\u{a0}', " "));
        texts.any(|it| {
            it.starts_with(|letter: char| letter.is_ascii_digit()) && it.ends_with(" m/s")
        })
    };
    write_script(
        &mut user,
        "fn interpolate(samples, time) { samples[0].position }",
    );
    assert!(has_figures(&mut user));
    write_script(&mut user, "fn interpolate(samples, time) { missing }");
    assert!(!has_figures(&mut user));
}

#[test]
fn a_name_can_be_typed_as_soon_as_the_hand_in_opens() {
    let mut user = pasting("#lesson=write-smoother");
    user.click("Hand in");
    user.0.event(Event::Text("s1234".into()));
    user.settle();
    let name = user.find(Role::TextInput, "Your name").value();
    assert_eq!(name.as_deref(), Some("s1234"));
}

#[test]
fn frozen_progress_and_drafts_are_still_there() {
    let frozen = Path::new(env!("CARGO_MANIFEST_DIR")).join("saved_sessions/compat");
    let folder = tempfile::tempdir().unwrap();
    for name in ["answers.ron", "answers.scripts.ron"] {
        fs::copy(
            frozen.join("v3/progress").join(name),
            folder.path().join(name),
        )
        .unwrap();
    }
    let mut user = User::new(&["scene=turn"]);
    (user.0.state_mut()).keep_answers_in(folder.path().join("answers.ron"));
    user.menu(&["View", "Script editor"]);
    assert_eq!(script(&user), "// a draft");
    user.menu(&["View", "Script editor"]);
    user.open(&frozen.join("v2/lesson.ron"));
    user.press(Key::PageDown);
    assert_eq!(script(&user), GOOD);
    user.click("Hand in");
    let name = user.find(Role::TextInput, "Your name").value();
    assert_eq!(name.as_deref(), Some("s1234"));
}
