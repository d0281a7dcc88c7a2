//! The start panel: which side this window plays, and where.

use anyhow::{Context as _, Result};
use egui::{Key, Label, Margin, RichText, TextEdit, Ui, Vec2};
use laglab_sim::Role;
use laglab_sim::choices::Scene;
use laglab_sim::scenario::Scenario;
use laglab_sim::settings::{Change, Group, Settings, Value};
use strum::VariantArray;

use super::{NetworkIntent, Plan};
use crate::theme::{GAP, Theme};
use crate::udp::{self, Sides, words};
use crate::ui::dialogs::{Answer, buttons};
use crate::ui::icons::Icon;
use crate::ui::intent::Intent;
use crate::ui::text::words;
use crate::ui::widgets;

const LOOPBACK: &str = "127.0.0.1";
const EVERY_ADDRESS: &str = "0.0.0.0";
const PORT_WIDTH: f32 = 64.0;
/// Two lines, so that the panel stays put when the choice changes.
const EXPLANATION_HEIGHT: f32 = 36.0;

#[derive(Clone, Copy, PartialEq, strum::Display, VariantArray)]
enum Choice {
    Local,
    Host,
    Server,
    Join,
}

#[derive(Clone)]
pub(crate) struct StartForm {
    choice: Choice,
    scene: Scene,
    listen_on: String,
    server: String,
    port: String,
    keeps_link: bool,
}

impl Default for StartForm {
    fn default() -> Self {
        Self {
            choice: Choice::Local,
            scene: Scene::Breakout,
            listen_on: LOOPBACK.into(),
            server: LOOPBACK.into(),
            port: udp::DEFAULT_PORT.to_string(),
            keeps_link: false,
        }
    }
}

impl Choice {
    fn explanation(self) -> &'static str {
        match self {
            Self::Local => {
                "The server and its clients run in this window, joined by the emulated link. \
                 Both sides can be seen, and any moment can be run again."
            }
            Self::Host => {
                "Run the server and play on it. Up to 15 others can join over real UDP; you see their packets, but not their screens."
            }
            Self::Server => {
                "Run the server and watch. Up to 16 players can join over real UDP; you see their packets, but not their screens."
            }
            Self::Join => {
                "Play on someone's server over real UDP. You see your own screen and packets, but not the server's truth."
            }
        }
    }

    fn verb(self) -> &'static str {
        match self {
            Self::Local => "Start locally",
            Self::Host => "Start hosting",
            Self::Server => "Start the server",
            Self::Join => "Connect",
        }
    }
}

impl StartForm {
    pub(super) fn reopened(self, scene: Scene) -> Self {
        Self { scene, ..self }
    }

    pub(in crate::ui) fn show(&mut self, ui: &mut Ui) -> Answer {
        let choices = Choice::VARIANTS.iter().map(|&it| (it, it.to_string()));
        self.choice = widgets::segmented(ui, self.choice, choices).unwrap_or(self.choice);
        ui.add_space(2.0);
        ui.vertical(|ui| {
            ui.set_min_height(EXPLANATION_HEIGHT);
            ui.label(self.choice.explanation());
        });
        ui.add_enabled_ui(self.choice != Choice::Join, |ui| self.scene_choice(ui));
        let body = ui.add_enabled_ui(self.choice != Choice::Local, |ui| self.network_fields(ui));
        buttons(ui, "Cancel", |ui| {
            let confirmed = widgets::primary_button(ui, self.choice.verb()).clicked() || body.inner;
            confirmed.then(|| Answer::Given(NetworkIntent::Start(self.clone()).into()))
        })
    }

    fn scene_choice(&mut self, ui: &mut Ui) {
        widgets::hint(ui, "Game");
        let name = match self.choice {
            Choice::Join => "Whichever the server runs".into(),
            _ => words(self.scene),
        };
        let menu = widgets::combo_box("game").width(ui.available_width());
        let shown = menu.selected_text(name).show_ui(ui, |ui| {
            for &scene in Scene::VARIANTS {
                ui.selectable_value(&mut self.scene, scene, words(scene));
            }
        });
        shown.response.accessible_name("Game");
    }

    /// Returns whether Enter was pressed in one.
    fn network_fields(&mut self, ui: &mut Ui) -> bool {
        let (label, address) = match self.choice {
            Choice::Join => ("Server's address", &mut self.server),
            _ => ("Listen on", &mut self.listen_on),
        };
        let address_width = ui.available_width() - PORT_WIDTH - ui.spacing().item_spacing.x;
        let row = ui.horizontal_top(|ui| {
            field(ui, label, address, address_width) | field(ui, "Port", &mut self.port, PORT_WIDTH)
        });
        ui.add_enabled_ui(self.choice != Choice::Join, |ui| {
            let mut is_open =
                ![LOOPBACK, "::1", "[::1]", "localhost"].contains(&self.listen_on.trim());
            let help = "Listen on every IPv4 address. Type [::] to add IPv6.";
            if ui
                .checkbox(&mut is_open, "Let other machines join")
                .on_hover_text(help)
                .changed()
            {
                self.listen_on = if is_open { EVERY_ADDRESS } else { LOOPBACK }.into();
            }
        });
        ui.checkbox(
            &mut self.keeps_link,
            "Add the emulated link as it is set now",
        )
        .on_hover_text(
            "Its delay and loss come on top of the real network's. You can also add them later.",
        );
        ui.add_space(GAP / 2.0);
        ui.horizontal(|ui| {
            if !ui.is_enabled() {
                ui.set_invisible();
            }
            let colour = Theme::of(ui).warning;
            let (_, icon) = ui.allocate_space(Vec2::splat(16.0));
            Icon::Warning.paint(ui.painter(), icon, colour);
            ui.add(Label::new(RichText::new(words::NOT_ENCRYPTED).color(colour)).wrap());
        });
        row.inner
    }

    /// What starts the chosen session, carrying over those of `settings` that still apply.
    pub(super) fn intent(&self, settings: &Settings, seed: u64) -> Result<Intent> {
        let port = || {
            self.port
                .trim()
                .parse()
                .ok()
                .context("a port is a number from 0 to 65535")
        };
        let address = match self.choice {
            Choice::Local => return Ok(Intent::Open(self.scene.to_string().into())),
            Choice::Join => udp::resolve_with_port(&self.server, port()?)?,
            Choice::Host | Choice::Server => udp::resolve_with_port(&self.listen_on, port()?)?,
        };
        let (role, name) = match self.choice {
            Choice::Join => (Role::Join(address), "joined".into()),
            Choice::Server => (Role::Server, self.scene.to_string()),
            _ => (Role::Host, self.scene.to_string()),
        };
        let scenario = Scenario::new(&name, settings.with(&self.changes(settings, role.into())?)?);
        let scenario = scenario.with_seed(seed);
        Ok(Intent::Replace(
            Plan {
                scenario,
                role,
                address,
            }
            .into(),
        ))
    }

    fn changes(&self, settings: &Settings, sides: Sides) -> Result<Vec<Change>> {
        let own_keys = settings.own_values().map(|(key, _)| key);
        let unwanted = own_keys.filter(|key| match key.declaration() {
            setting if setting.group == Group::Network => !self.keeps_link,
            setting => !sides.heed(setting),
        });
        let mut changes: Vec<_> = unwanted.map(|key| (key, Value::Default)).collect();
        if self.keeps_link {
            // Over a real network, a delay that is only the default would not be added.
            let delay = "link.delay_ms".parse()?;
            changes.push((delay, settings.get(delay)));
        }
        if sides != Sides::Client {
            changes.push(("scene".parse()?, Value::Choice(self.scene.into())));
        }
        Ok(changes)
    }
}

/// A line of text under its label. Returns whether Enter was pressed in it.
fn field(ui: &mut Ui, label: &str, text: &mut String, width: f32) -> bool {
    let column = ui.vertical(|ui| {
        ui.set_width(width);
        let label = widgets::hint(ui, label);
        let edit = TextEdit::singleline(text).desired_width(f32::INFINITY);
        ui.add(edit.margin(Margin::symmetric(6, 5)))
            .labelled_by(label.id)
    });
    column.inner.lost_focus() && ui.input(|input| input.key_pressed(Key::Enter))
}
