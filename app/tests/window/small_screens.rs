//! Phones and tablets, used by touch, and every control within reach at any size and in any mode.

use std::collections::BTreeSet;

use egui::{Key, PanelState, Role, TouchPhase, Vec2, vec2};
use egui_kittest::kittest::Queryable;
use laglab_sim::evidence::frame::Control;
use laglab_sim::scenario::Action;

use crate::finger::{PHONE, PHONE_ON_ITS_SIDE, TABLET};
use crate::own_game::Evidence;
use crate::text::Painted;
use crate::user::User;

const SMALL_SCREENS: [Vec2; 3] = [PHONE, PHONE_ON_ITS_SIDE, TABLET];
const PANELS: [&str; 7] = [
    "Lesson",
    "Script",
    "Settings",
    "Inspector",
    "Plots",
    "Time",
    "Start",
];

/// What a finger could not use, or an eye not read, on the screens that were looked at.
#[derive(Default)]
struct Faults(BTreeSet<String>);

impl Faults {
    fn look(&mut self, user: &mut User, what: &str) {
        let size = (user.0.ctx.content_rect().size() * user.0.ctx.zoom_factor()).round();
        // A row of tabs scrolls sideways when it must.
        let is_tab = |text: &String| user.0.query_by_role_and_label(Role::Tab, text).is_some();
        let cut = Vec::from_iter(user.cut_text().into_iter().filter(|it| !is_tab(it)));
        let cut = cut.into_iter().map(|it| it + " is cut");
        let found = cut.chain(user.too_small()).chain(user.out_of_reach());
        self.0
            .extend(found.map(|it| format!("{what} at {size}: {it}")));
    }

    fn look_at_each_panel(&mut self, user: &mut User, what: &str) {
        for panel in PANELS {
            let tab = user.0.query_by_role_and_label(Role::Tab, panel);
            if tab.map(|tab| tab.click_accesskit()).is_some() {
                user.0.run_steps(3);
                self.look(user, &format!("{what}, {panel}"));
            }
        }
    }

    fn assert_none(self) {
        assert!(self.0.is_empty(), "{:#?}", self.0);
    }
}

#[test]
fn every_panel_and_menu_suits_a_finger() {
    let mut faults = Faults::default();
    let mut user = User::by_touch(PHONE, "#scenario=demo&at=8");
    // The first is a phone of 360 by 640, with the margin that the harness puts round the window.
    for screen in [vec2(381.0, 661.0), PHONE_ON_ITS_SIDE, TABLET, PHONE] {
        user.move_to(screen);
        let body = user.0.ctx.global_style().text_styles[&egui::TextStyle::Small].size;
        assert!(body * user.0.ctx.zoom_factor() >= 13.99, "{screen}");
        let [view, tab] = ["Client 1 view", "Settings"].map(|it| user.0.get_by_label(it).rect());
        assert!(view.bottom() < tab.top() || view.right() < tab.left());
        assert_eq!(user.cut_text(), [""; 0], "{screen}");
        faults.look_at_each_panel(&mut user, "the demo");
        for menu in [
            "Learn",
            "Open",
            "Debug your game",
            "More",
            "Options: Server",
        ] {
            user.tap(menu);
            faults.look(&mut user, menu);
            user.press(Key::Escape);
        }
    }
    user.tap("Inspector");
    for tab in ["Packets", "Channels", "Bits", "Delay", "Figures", "Why"] {
        user.tap(tab);
        faults.look(&mut user, tab);
    }
    user.tap("Time");
    user.tap("Previous correction");
    assert!(user.offers("Next step of the correction"));
    faults.look(&mut user, "a correction");
    user.tap("Time");
    user.tap("Bookmark this tick");
    faults.look(&mut user, "a bookmark");
    user.tap("Cancel");
    user.tap("More");
    user.tap("Gestures…");
    assert!(user.sees("Pinch") && !user.sees("Wheel"));
    faults.look(&mut user, "the gestures");
    user.tap("Close");
    user.tap("More");
    user.tap("Script editor");
    faults.look(&mut user, "the script");
    faults.assert_none();
}

#[test]
fn another_games_files_and_tune_fit_a_phone() {
    let (evidence, mut faults) = (Evidence::new(), Faults::default());
    let mut user = evidence.dropped();
    user.move_to(PHONE);
    assert!(user.sees("3 stutters"));
    faults.look_at_each_panel(&mut user, "logs");
    user.tap("Tune");
    faults.look(&mut user, "Tune's plan");
    user.tap("Run the search");
    assert!(user.sees("Recommended"));
    faults.look(&mut user, "Tune's result");
    user.drop_files(&[&evidence.capture]);
    for tab in ["Down", "Flows"] {
        user.tap(tab);
        faults.look(&mut user, "a capture");
    }
    for file in ["v1/trace.csv", "v2/motion-3d.csv"] {
        user.drop_files(&[format!("saved_sessions/compat/{file}").as_ref()]);
        faults.look(&mut user, file);
        user.tap("Cancel");
    }
    faults.assert_none();
}

#[test]
fn a_step_that_opens_again_is_read_from_its_top() {
    let mut user = User::by_touch(PHONE, "#lesson=latency&step=1");
    let has_title = |user: &User| {
        let is_title = |it: &Painted| it.words() == "Two worlds" && it.is_whole();
        user.painted_text().iter().any(is_title)
    };
    user.0.get_by_label("Further reading").scroll_to_me();
    user.settle();
    assert!(!has_title(&user));
    user.tap("Next");
    user.tap("Back");
    assert!(has_title(&user));
}

#[test]
fn a_lesson_is_read_and_solved_by_touch() {
    let mut faults = Faults::default();
    for screen in SMALL_SCREENS {
        let mut user = User::by_touch(screen, "#lesson=latency&step=1");
        faults.look_at_each_panel(&mut user, "a lesson");
        user.tap("Lesson");
        let slider = user.reach("Delay slider");
        user.swipe(
            slider.left_center() + vec2(20.0, 0.0),
            vec2(slider.width() * 0.75, 0.0),
        );
        user.wait(6.0);
        let is_read = |it: &Painted| {
            it.words().contains("watching the past") && it.clip.intersects(it.rect())
        };
        assert!(
            user.sees("Confirmed") && user.painted_text().iter().any(is_read),
            "{screen}"
        );
        user.tap("Next");
        assert!(user.sees("2 of 4"));
    }
    faults.assert_none();
}

#[test]
fn an_assignment_is_handed_in_from_a_phone() {
    let (folder, mut faults) = (tempfile::tempdir().unwrap(), Faults::default());
    let mut user = User::by_touch(PHONE, "#lesson=write-smoother");
    faults.look(&mut user, "an assignment");
    user.tap("Script text");
    // The editor moves up, clear of the keyboard.
    assert!(!user.sees("Client 1 view"));
    user.0.key_press_modifiers(egui::Modifiers::COMMAND, Key::A);
    let script = "fn smooth(offset, dt) { offset * exp(-dt / 0.1) }";
    user.0.event(egui::Event::Text(script.to_owned()));
    user.wait(14.0);
    let shown = Vec::from_iter(user.painted_text().iter().map(|it| it.words().to_owned()));
    assert!(user.sees("Confirmed"), "{shown:?}");
    user.tap("Hand in");
    faults.look(&mut user, "the hand-in");
    user.tap("Your name");
    user.0.event(egui::Event::Text("s1234".to_owned()));
    user.settle();
    user.tap("Save the hand-in");
    faults.look(&mut user, "its dialog");
    let path = folder.path().join("mine.ron");
    user.enter(path.to_str().unwrap());
    let saved = std::fs::read_dir(folder.path()).unwrap().next().unwrap();
    let saved = std::fs::read_to_string(saved.unwrap().path()).unwrap();
    assert!(saved.contains("s1234") && saved.contains("exp(-dt / 0.1)"));
    faults.assert_none();
}

#[test]
fn a_swipe_that_starts_on_a_slider_scrolls_and_sets_nothing() {
    let mut user = User::by_touch(PHONE, "#scenario=jump");
    let slider = user.reach("Jitter slider");
    user.swipe(slider.center(), vec2(4.0, -60.0));
    let moved = user.0.get_by_label("Jitter slider").rect().top() - slider.top();
    assert!(moved < -30.0 && user.actions().is_empty(), "{moved}");
    user.tap("Jitter slider");
    assert_eq!(user.actions().len(), 1);
}

#[test]
fn cubes_is_driven_with_a_stick_and_hops_under_a_second_finger() {
    let mut user = User::by_touch(PHONE, "#scenario=cubes&bodies=9&bots=none");
    user.wait(1.0);
    let ball = |user: &User| {
        let frame = user.recording().frame(user.window().cursor()).unwrap();
        let picture = &frame.server.as_ref().unwrap().picture;
        picture
            .sprite(frame.clients[0].avatar.unwrap())
            .unwrap()
            .position
    };
    let (rest, stick, hop) = (ball(&user), user.reach("Stick"), user.reach("Hop"));
    assert!(!stick.intersects(hop));
    user.touch(0, TouchPhase::Start, stick.center());
    user.touch(0, TouchPhase::Move, stick.right_center());
    user.wait(0.6);
    assert!(ball(&user).x > rest.x + 0.2);
    user.touch(1, TouchPhase::Start, hop.center());
    user.wait(0.4);
    assert!(ball(&user).y > rest.y + 0.3);
    assert!(
        !user
            .painted_text()
            .iter()
            .any(|it| it.words().contains("Space"))
    );
    user.touch(1, TouchPhase::End, hop.center());
    user.touch(0, TouchPhase::End, stick.right_center());
    user.settle();
    let held = user.actions().pop();
    assert!(matches!(held, Some(Action::Play { control, .. }) if control == Control::IDLE));
    user.tap("Options: Client 1");
    user.tap("Hand back");
    assert!(matches!(user.actions().pop(), Some(Action::Release { .. })));
}

#[test]
fn no_mode_or_stored_size_puts_a_control_out_of_reach() {
    let screens = [
        vec2(320.0, 480.0),
        PHONE,
        PHONE_ON_ITS_SIDE,
        TABLET,
        vec2(1000.0, 500.0),
        vec2(1024.0, 768.0),
        vec2(1180.0, 820.0),
        vec2(1080.0, 1920.0),
    ];
    let mut lost = Vec::new();
    for link in ["#scenario=demo&at=1", "#lesson=prediction&step=3&at=1"] {
        let mut user = crate::links::pasting(link);
        let mut look = |user: &mut User, mode: &str, screens: &[Vec2]| {
            for &screen in screens {
                user.move_to(screen);
                let found = user.out_of_reach().into_iter();
                lost.extend(found.map(|it| format!("{link}, {mode} at {screen}: {it}")));
                let way_back = if user.offers("More") { "More" } else { "View" };
                for name in ["Learn", "Open", "Debug your game", "Play", way_back] {
                    assert!(user.offers(name), "{link}, {mode} at {screen}: no {name}");
                }
                let view = user.0.get_by_label("Client 1 view").rect();
                if view.size().min_elem() < 40.0 {
                    lost.push(format!("{link}, {mode} at {screen}: the view is {view}"));
                }
            }
        };
        look(&mut user, "as usual", &screens);
        user.press(Key::F5);
        look(&mut user, "presenting", &screens);
        user.press(Key::F5);

        user.move_to(vec2(2560.0, 1440.0));
        let edges = user.0.query_all_by_role(Role::Splitter).map(|it| it.rect());
        let centre = user.0.ctx.content_rect().center();
        let edges = Vec::from_iter(edges);
        assert!(edges.len() >= 2);
        for edge in edges {
            user.swipe(edge.center(), centre - edge.center());
        }
        look(&mut user, "with dragged panels", &screens[4..]);
        (user.0.ctx).data_mut(|data| data.remove_by_type::<PanelState>());
        for zoom in [1.6, 5.0] {
            user.move_to(vec2(1440.0, 900.0));
            user.0.ctx.set_zoom_factor(zoom);
            user.0.step();
            look(
                &mut user,
                "zoomed",
                &[vec2(1440.0, 900.0), vec2(1024.0, 600.0)],
            );
        }
    }
    assert!(lost.is_empty(), "{lost:#?}");
}

#[test]
fn a_panel_that_was_hidden_on_a_large_screen_has_its_tab_on_a_phone() {
    let mut user = User::new(&["scene=jump"]);
    for key in [Key::Num1, Key::Num2, Key::Num3, Key::Num4] {
        user.press(key);
    }
    user.move_to(PHONE);
    assert!(
        ["Settings", "Inspector", "Plots", "Time"]
            .iter()
            .all(|it| user.offers(it))
    );
    user.move_to(vec2(1440.0, 900.0));
    assert!(user.0.ctx.zoom_factor() == 1.0 && !user.sees("Jitter"));
}

#[test]
fn an_embed_on_a_phone_has_a_tab_for_each_control() {
    let link = "#scenario=jump&controls=link.delay_ms,client.mode&buttons=spike&plots=rtt";
    let (mut user, mut faults) = (User::by_touch(vec2(358.0, 440.0), link), Faults::default());
    for (tab, control) in [
        ("Mode", "Mode"),
        ("Events", "Lag spike"),
        ("Round trip", "samples"),
    ] {
        user.tap(tab);
        assert!(user.offers(control), "{tab}");
        faults.look(&mut user, tab);
    }
    faults.assert_none();
}

#[test]
fn the_first_tap_on_a_script_puts_the_caret_where_it_lands() {
    let mut user = User::by_touch(PHONE, "#lesson=write-smoother");
    user.tap("Script text");
    user.0.event(egui::Event::Text("§".to_owned()));
    user.settle();
    let script = user.find(Role::MultilineTextInput, "Script text").value();
    let script = script.unwrap();
    let (_, after) = script.split_once('§').unwrap();
    assert!(after.contains('}'), "{script}");
}
