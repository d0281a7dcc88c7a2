//! Keyboard shortcuts. One table both does them and lists them on the help sheet.

use egui::{Context, Event, Grid, Key, KeyboardShortcut, Modifiers, Ui};
use laglab_sim::recording::MarkKind;
use laglab_sim::scenario::Action;

use super::context::PanelAction;
use super::dialogs::Dialog;
use super::intent::{Errand, Intent, Way};
use super::lesson::Ask;
use super::playhead::SPEEDS;
use super::widgets;
use super::window::Window;
use crate::theme::Theme;

const KEYS_WIDTH: f32 = 100.0;

struct Shortcut {
    keys: KeyboardShortcut,
    help: &'static str,
    act: fn(&mut Window, Way) -> Option<Intent>,
}

const fn key(
    key: Key,
    help: &'static str,
    act: fn(&mut Window, Way) -> Option<Intent>,
) -> Shortcut {
    let keys = KeyboardShortcut::new(Modifiers::NONE, key);
    Shortcut { keys, help, act }
}

impl Shortcut {
    const fn with_command(mut self) -> Self {
        self.keys.modifiers = Modifiers::COMMAND;
        self
    }
}

fn flip(switch: &mut bool) -> Option<Intent> {
    *switch = !*switch;
    None
}

fn change_speed(window: &Window, notches: isize) -> Option<Intent> {
    let now = SPEEDS
        .iter()
        .position(|&speed| speed == window.playhead.speed)?;
    SPEEDS
        .get(now.checked_add_signed(notches)?)
        .copied()
        .map(Intent::Speed)
}

#[rustfmt::skip]
const TIME: &[Shortcut] = &[
    key(Key::Space, "Play or pause", |_, _| Some(Intent::TogglePlay)),
    key(Key::Comma, "One tick back", |_, _| Some(Intent::Step(-1))),
    key(Key::Period, "One tick on", |_, _| Some(Intent::Step(1))),
    key(Key::Home, "To the start", |_, _| Some(Intent::ToStart)),
    key(Key::End, "To the end, and live", |_, _| Some(Intent::ToEnd)),
    key(Key::OpenBracket, "Slower", |window, _| change_speed(window, -1)),
    key(Key::CloseBracket, "Faster", |window, _| change_speed(window, 1)),
    key(Key::C, "Next correction (Shift: previous)", |_, way| Some(Intent::Jump(MarkKind::Correction, way))),
    key(Key::X, "Next loss (Shift: previous)", |_, way| Some(Intent::Jump(MarkKind::Loss, way))),
    key(Key::Z, "Next stall (Shift: previous)", |_, way| Some(Intent::Jump(MarkKind::Stall, way))),
    key(Key::L, "Loop around the cursor", |_, _| Some(Intent::ToggleLoop)),
    key(Key::B, "Bookmark", |_, _| Some(Intent::EditBookmark)),
    key(Key::K, "Kick", |_, _| Some(PanelAction::Submit(Action::Kick).into())),
];

#[rustfmt::skip]
const WINDOW: &[Shortcut] = &[
    key(Key::O, "Open", |_, _| Some(Intent::Ask(Errand::Open))).with_command(),
    key(Key::S, "Save", |_, _| Some(Intent::Ask(Errand::SaveSession(None)))).with_command(),
    key(Key::Num1, "Settings", |window, _| flip(&mut window.panels().settings)),
    key(Key::Num2, "Plots", |window, _| flip(&mut window.panels().plots)),
    key(Key::Num3, "Inspector", |window, _| flip(&mut window.panels().inspector)),
    key(Key::G, "The server's ghost", |window, _| flip(&mut window.preferences.overlays.ghost)),
    key(Key::T, "Light or dark", |window, _| flip(&mut window.preferences.light)),
    key(Key::F5, "Presentation mode", |window, _| flip(&mut window.preferences.presenting)),
    key(Key::PageDown, "Lesson: do it, then go on", |_, _| Some(Ask::Advance.into())),
    key(Key::PageUp, "Lesson: back a step", |_, _| Some(Ask::Turn(Way::Back).into())),
    key(Key::Escape, "Hand back, or deselect", |_, _| Some(Intent::Escape)),
    key(Key::F1, "This sheet", |_, _| Some(Dialog::Help.into())),
];

const PLAYING: &[(&str, &str)] = &[
    ("Arrows, WASD", "Take over, and move"),
    ("Drag a client", "Take over the paddle"),
    ("Click", "Select a body, or fire"),
    ("Wheel", "Zoom a view or a time axis"),
    ("Shift drag", "Loop part of the timeline"),
];

/// Whether keys are meant for the window as a whole, and not for a field, a menu or a dialog.
pub(super) fn keyboard_is_free(ctx: &Context) -> bool {
    let taken =
        ctx.memory(|memory| memory.focused().is_some() || memory.top_modal_layer().is_some());
    !taken && !egui::Popup::is_any_open(ctx)
}

impl Window {
    pub(super) fn read_shortcuts(&mut self, ctx: &Context, intents: &mut Vec<Intent>) {
        if !keyboard_is_free(ctx) {
            return;
        }
        // Shift may be up again by the end of a slow frame, so the press itself is asked.
        let is_shifted = |event: &Event| matches!(event, Event::Key { pressed: true, modifiers, .. } if modifiers.shift);
        let shifted = ctx.input(|input| input.events.iter().any(is_shifted));
        let way = if shifted { Way::Back } else { Way::Forward };
        for shortcut in TIME.iter().chain(WINDOW) {
            if ctx.input_mut(|input| input.consume_shortcut(&shortcut.keys)) {
                intents.extend((shortcut.act)(self, way));
                ctx.request_repaint();
            }
        }
    }
}

pub(super) fn help_sheet(ui: &mut Ui) {
    let rows = |shortcuts: &[Shortcut]| -> Vec<(String, &str)> {
        let name = |keys: &KeyboardShortcut| match keys.logical_key {
            Key::Comma => ",".to_owned(),
            Key::Period => ".".to_owned(),
            Key::OpenBracket | Key::CloseBracket => keys.logical_key.symbol_or_name().to_owned(),
            _ => keys.format(&egui::ModifierNames::NAMES, ui.ctx().os().is_mac()),
        };
        shortcuts
            .iter()
            .map(|shortcut| (name(&shortcut.keys), shortcut.help))
            .collect()
    };
    let (time, window) = (rows(TIME), rows(WINDOW));
    let playing = PLAYING
        .iter()
        .map(|&(keys, help)| (keys.to_owned(), help))
        .collect();
    ui.columns(2, |columns| {
        list(&mut columns[0], "Time", time);
        list(&mut columns[1], "Window", window);
        list(&mut columns[1], "Keys and mouse", playing);
    });
}

fn list(ui: &mut Ui, title: &str, rows: Vec<(String, &str)>) {
    ui.add_space(4.0);
    widgets::section(ui, title);
    Grid::new(title)
        .min_row_height(16.0)
        .min_col_width(KEYS_WIDTH)
        .show(ui, |ui| {
            for (keys, help) in rows {
                widgets::badge(ui, keys, Theme::of(ui).accent);
                ui.label(help);
                ui.end_row();
            }
        });
}
