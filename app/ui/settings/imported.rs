//! The settings panel for another game: what a what-if can change, and what was made of the logs.

use egui::Ui;
use laglab_sim::experiment::rerun::{Arrivals, RerunError};
use laglab_sim::settings::{Settings, declarations};

use super::{Reset, delay_curve, edit, scrolled};
use crate::controller::{Intent, PanelAction, PanelContext};
use crate::text::{client_name, sentence};
use crate::theme::GAP;
use crate::ui::{notes, widgets};

pub(crate) fn show(
    ui: &mut Ui,
    ctx: &PanelContext,
    arrivals: Result<&Arrivals, &RerunError>,
    settings: &Settings,
    intents: &mut Vec<Intent>,
) {
    scrolled(ui, |ui| {
        client_choice(ui, ctx, intents);
        widgets::section(ui, "What if");
        match arrivals {
            Ok(arrivals) => playable(ui, ctx, arrivals, settings, intents),
            Err(why) => _ = widgets::hint(ui, sentence(why) + "."),
        }
        ui.add_space(2.0 * GAP);
        notes::on_logs(ui, ctx.recording);
    });
}

fn client_choice(ui: &mut Ui, ctx: &PanelContext, intents: &mut Vec<Intent>) {
    let clients = &ctx.recording.contents().client_names;
    if clients.len() < 2 {
        return;
    }
    let menu = widgets::combo_box("client")
        .width(ui.available_width())
        .truncate();
    let shown = menu
        .selected_text(client_name(ctx.recording, ctx.client))
        .show_ui(ui, |ui| {
            for &id in clients.keys() {
                if ui
                    .selectable_label(id == ctx.client, client_name(ctx.recording, id))
                    .clicked()
                {
                    intents.push(PanelAction::FocusClient(id).into());
                }
            }
        });
    shown
        .response
        .accessible_name("Focused client")
        .on_hover_text("The client that the plots, the timeline and the inspector are about");
    ui.add_space(GAP);
}

fn playable(
    ui: &mut Ui,
    ctx: &PanelContext,
    arrivals: &Arrivals,
    settings: &Settings,
    intents: &mut Vec<Intent>,
) {
    let logged = arrivals.scenario().settings();
    for setting in declarations()
        .iter()
        .filter(|it| Arrivals::plays(it.key()) && it.is_relevant(settings, ctx.client))
    {
        // A client that had a delay of its own is edited alone.
        let own = setting.key().for_client(Some(ctx.client));
        let key = if logged.get(own) == logged.get(setting.key()) {
            setting.key()
        } else {
            own
        };
        edit(ui, settings, key, Reset::Hidden, intents);
        delay_curve::show(ui, ctx, settings, key);
    }
    ui.add_space(3.0);
    widgets::hint(ui, arrivals.assumption(ctx.client));
}
