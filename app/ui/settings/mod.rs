//! The settings panel, made from the settings' own declarations.

mod delay_curve;
pub(super) mod events;
pub(crate) mod imported;
mod presets;
mod row;
mod scale;
mod seed;
mod slider;

use egui::{Align, Frame, Label, Layout, Margin, Panel, RichText, ScrollArea, Ui};
use laglab_sim::evidence::frame::{ClientId, Direction};

use laglab_sim::scenario::Action;
use laglab_sim::settings::{Declaration, Group, Key, Kind, Settings, Value, declarations};
use strum::VariantArray;

use super::icons::Icon;
use super::{notes, widgets};
use crate::controller::{FileTask, Intent, PanelAction, PanelContext};
use crate::sides::Sides;
use crate::text::{describe, scope, words};
use crate::theme::SMALL;
pub(crate) use row::{Reset, row};
pub(super) use slider::yield_keyboard;

pub(crate) const WIDTH: f32 = 238.0;
const MARGIN: Margin = Margin::symmetric(12, 8);

#[derive(Default)]
pub(crate) struct SettingsPanel {
    unfolded: Vec<Group>,
    /// Edits go to the focused client alone.
    one_client: bool,
    /// Edits to the link go to one direction alone.
    direction: Option<Direction>,
    /// Over a real network, the settings of a side that runs elsewhere are left out.
    networked: Option<Sides>,
}

/// What the panel is drawn from in one frame.
#[derive(Clone, Copy)]
struct Inputs<'a> {
    ctx: &'a PanelContext<'a>,
    settings: &'a Settings,
}

impl Inputs<'_> {
    fn is_networked(&self) -> bool {
        crate::sides::has_other_processes(self.ctx.recording)
    }
}

impl SettingsPanel {
    pub fn show(
        &mut self,
        ui: &mut Ui,
        ctx: &PanelContext,
        settings: &Settings,
        intents: &mut Vec<Intent>,
    ) {
        let inputs = Inputs { ctx, settings };
        self.networked = inputs.is_networked().then(|| ctx.sides());
        let frame = Frame::new().inner_margin(MARGIN);
        let show_events = |ui: &mut Ui, intents: &mut Vec<Intent>| {
            let pressed = events::show(ui, events::on_offer(ctx.recording, ctx.tick, ctx.client));
            intents.extend(pressed.map(|action| PanelAction::Submit(action).into()));
        };
        // A small screen cannot spare the height, so there they scroll with the rest.
        let is_small = crate::theme::is_small(ui.ctx());
        if !is_small {
            (Panel::bottom("events").frame(frame)).show(ui, |ui| show_events(ui, intents));
        }
        notes::under_settings(ui, settings);
        ScrollArea::vertical().auto_shrink(false).show(ui, |ui| {
            frame.show(ui, |ui| {
                ui.spacing_mut().item_spacing.y = 3.0;
                self.client_choice(ui, inputs, intents);
                for &group in Group::VARIANTS {
                    self.group(ui, settings, Some(ctx), group, intents);
                    if is_small && group == Group::Network {
                        ui.scope(|ui| show_events(ui, intents));
                    }
                }
                if self.networked.is_none() {
                    seed::show(ui, ctx.recording.seed(), intents);
                }
            });
        });
    }

    /// Only `groups`, for settings that belong to no moment of a session.
    pub fn show_groups(
        &mut self,
        ui: &mut Ui,
        settings: &Settings,
        groups: &[Group],
        intents: &mut Vec<Intent>,
    ) {
        notes::under_settings(ui, settings);
        scrolled(ui, |ui| {
            for &group in groups {
                self.group(ui, settings, None, group, intents);
            }
        });
    }

    /// How many clients there may be to edit.
    fn seats(&self, settings: &Settings, focused: ClientId) -> u8 {
        match self.networked.is_some_and(|sides| sides != Sides::Client) {
            true => ClientId::LAST.0,
            false => settings.clients.max(focused.0),
        }
    }

    fn client_choice(&mut self, ui: &mut Ui, inputs: Inputs, intents: &mut Vec<Intent>) {
        let focused = inputs.ctx.client;
        let seats = self.seats(inputs.settings, focused);
        if seats == 1 {
            self.one_client = false;
            return;
        }
        ui.horizontal(|ui| {
            let menu = widgets::combo_box("client")
                .width(84.0)
                .selected_text(words(focused));
            let shown = menu.show_ui(ui, |ui| {
                for id in (1..=seats).map(ClientId) {
                    if ui.selectable_label(id == focused, words(id)).clicked() {
                        intents.push(PanelAction::FocusClient(id).into());
                    }
                }
            });
            let help = "The client that the plots, the timeline and the inspector are about";
            shown
                .response
                .accessible_name("Focused client")
                .on_hover_text(help);
            ui.with_layout(Layout::right_to_left(Align::Center), |ui| {
                let help =
                    "Give this client a link and a mode of its own, to compare two on one game";
                let switch = widgets::switch(ui, &mut self.one_client);
                switch
                    .accessible_name("Edit this client alone")
                    .on_hover_text(help);
                ui.label("Edit alone").on_hover_text(help);
            });
        });
        ui.add_space(4.0);
    }

    fn group(
        &mut self,
        ui: &mut Ui,
        settings: &Settings,
        ctx: Option<&PanelContext>,
        group: Group,
        intents: &mut Vec<Intent>,
    ) {
        let client = ctx.map_or(ClientId::FIRST, |it| it.client);
        let unfolded = self.unfolded.contains(&group);
        let offered = declarations().iter().filter(|setting| {
            setting.group == group
                && setting.is_relevant(settings, client)
                && self.networked.is_none_or(|sides| sides.uses(setting))
        });
        // A folded setting that has been changed stays in sight, so that nothing acts unseen.
        let (always, folded): (Vec<_>, Vec<_>) = offered.partition(|setting| {
            setting.basic
                || (!unfolded && row::is_changed(settings, self.key(setting, settings, client)))
        });
        if always.is_empty() && folded.is_empty() {
            return;
        }
        self.title(ui, group, !folded.is_empty());
        if group == Group::Network && (unfolded || self.direction.is_some()) {
            let ways = [
                (None, "Both ways"),
                (Some(Direction::Up), "Up"),
                (Some(Direction::Down), "Down"),
            ];
            self.direction = widgets::segmented(ui, self.direction, ways).unwrap_or(self.direction);
        }
        for setting in always
            .into_iter()
            .chain(folded.into_iter().filter(|_| unfolded))
        {
            let key = self.key(setting, settings, client);
            edit(ui, settings, key, Reset::Offered, intents);
            if let Some(ctx) = ctx {
                delay_curve::show(ui, ctx, settings, key);
            }
            let removal = |mask| PanelAction::Submit(Action::Set(mask, Value::Default)).into();
            intents.extend(masks(ui, settings, key).map(removal));
        }
        ui.add_space(5.0);
    }

    fn title(&mut self, ui: &mut Ui, group: Group, has_more: bool) {
        let size = egui::vec2(ui.available_width(), crate::theme::target(ui, 18.0));
        ui.allocate_ui_with_layout(size, Layout::left_to_right(Align::Center), |ui| {
            widgets::section(ui, &group.to_string());
            if !has_more {
                return;
            }
            let unfolded = self.unfolded.contains(&group);
            let word = if unfolded { "Fewer" } else { "More" };
            let button = widgets::small_button(ui, RichText::new(word).weak());
            let shown = ui.with_layout(Layout::right_to_left(Align::Center), |ui| {
                ui.spacing_mut().button_padding.x = 4.0;
                ui.add(button.frame_when_inactive(false))
            });
            let name = format!("{word} {} settings", group.to_string().to_lowercase());
            if shown.inner.accessible_name(name).clicked() {
                self.unfolded.retain(|&other| other != group);
                self.unfolded.extend((!unfolded).then_some(group));
            }
        });
    }

    fn key(&self, setting: &Declaration, settings: &Settings, client: ClientId) -> Key {
        let key = setting.key().for_client(self.one_client.then_some(client));
        let key = key.for_direction(self.direction);
        match self.seats(settings, client) {
            1 => settings.key_in_force(key, client),
            _ => key,
        }
    }
}

/// Names the values that mask `key`, or its control would seem broken. Returns one to remove.
fn masks(ui: &mut Ui, settings: &Settings, key: Key) -> Option<Key> {
    let mut removed = None;
    for (mask, value) in settings.own_values().filter(|(own, _)| own.masks(key)) {
        let text = format!("{} for {}", describe(mask, value), scope(mask));
        ui.horizontal(|ui| {
            if widgets::icon_button(ui, Icon::Reset, &format!("Remove {text}")).clicked() {
                removed = Some(mask);
            }
            let hint = RichText::new(format!("but {text}")).size(SMALL).weak();
            ui.add(Label::new(hint).wrap());
        });
    }
    removed
}

fn scrolled(ui: &mut Ui, rows: impl FnOnce(&mut Ui)) {
    ScrollArea::vertical().auto_shrink(false).show(ui, |ui| {
        Frame::new().inner_margin(MARGIN).show(ui, |ui| {
            ui.spacing_mut().item_spacing.y = 3.0;
            rows(ui);
        });
    });
}

/// A setting's row, whose changes are submitted.
fn edit(ui: &mut Ui, settings: &Settings, key: Key, reset: Reset, intents: &mut Vec<Intent>) {
    let change = match key.declaration().kind {
        Kind::File => row::file_row(ui, settings, key, || {
            intents.push(Intent::AskPath(FileTask::Attach(key)))
        }),
        _ => row(ui, settings, key, reset),
    };
    intents.extend(change.map(|(key, value)| PanelAction::Submit(Action::Set(key, value)).into()));
}
