//! The compact form for an article: the views, over a strip with the controls that its link chose.

use egui::{Align, Frame, Layout, Margin, OpenUrl, Panel, RichText, Ui, vec2};
use laglab_sim::course::web_link::Embed;
use laglab_sim::scenario::Action;
use laglab_sim::settings::Key;

use super::icons::Icon;
use super::plots::Plots;
use super::settings::{Reset, events, row};
use super::viewport::Views;
use super::{top_bar, what_if_banner, widgets};
use crate::controller::{Controller, Intent, LinkIntent, PanelAction, PlotKind};
use crate::platform::IS_BROWSER;
use crate::text::clock;
use crate::theme::{self, FINGER, GAP, Theme};

const EXPAND: &str = "Open in Laglab";
const LEAST_CONTROL_WIDTH: f32 = 190.0;
const PLOTS_SHARE: f32 = 0.3;
const SMALL_PLOT_SHARE: f32 = 0.48;

/// What one place in the strip holds.
#[derive(Clone, Copy)]
enum Cell {
    Setting(Key),
    Buttons,
    Plot(PlotKind),
}

pub(crate) fn show(
    ui: &mut Ui,
    controller: &Controller,
    form: &Embed,
    views: &mut Views,
    plots: &mut Plots,
    intents: &mut Vec<Intent>,
) {
    let (theme, height) = (Theme::of(ui), ui.max_rect().height());
    let (ctx, document) = (controller.panel_context(), &controller.document);
    let frame = Frame::new()
        .fill(theme.panel)
        .inner_margin(Margin::symmetric(10, 6));
    let mut actions = Vec::new();
    let kinds: Vec<PlotKind> = form.plots.iter().filter_map(|it| it.parse().ok()).collect();
    let kinds = match kinds.is_empty() {
        true => kinds,
        false => plots.lineup(&ctx, &kinds),
    };
    let mut cells: Vec<Cell> = form.controls.iter().copied().map(Cell::Setting).collect();
    cells.extend(form.buttons.first().map(|_| Cell::Buttons));
    if theme::is_small(ui.ctx()) {
        cells.extend(kinds.iter().copied().map(Cell::Plot));
        let frame = frame.inner_margin(Margin::symmetric(8, 0));
        let panel = Panel::bottom("embedded tabs").resizable(false).frame(frame);
        let cell = panel
            .show(ui, |ui| tab_row(ui, controller, &cells, intents))
            .inner;
        if let Some(cell) = cell {
            let tall = if let Cell::Plot(_) = cell {
                height * SMALL_PLOT_SHARE
            } else {
                2.0 * FINGER + GAP
            };
            let panel = Panel::bottom("embedded control").exact_size(tall.round());
            panel
                .resizable(false)
                .frame(frame)
                .show(ui, |ui| match cell {
                    Cell::Plot(kind) => actions.extend(plots.show(ui, &ctx, &[kind], None)),
                    _ => {
                        actions.extend(control(ui, controller, form, cell).map(PanelAction::Submit))
                    }
                });
        }
    } else {
        let panel = Panel::bottom("embedded controls").resizable(false);
        panel.frame(frame).show(ui, |ui| {
            actions.extend(controls(ui, controller, form, &cells).map(PanelAction::Submit));
            ui.horizontal(|ui| transport(ui, controller, intents));
        });
        if !kinds.is_empty() {
            let panel = Panel::bottom("embedded plots").exact_size((height * PLOTS_SHARE).round());
            (panel.frame(frame)).show(ui, |ui| actions.extend(plots.show(ui, &ctx, &kinds, None)));
        }
    }
    widgets::backdrop(ui, GAP / 2.0).show(ui, |ui| {
        if let Some(what_if) = &document.what_if {
            what_if_banner::show(ui, what_if, document, intents);
        }
        let playhead = controller.navigation.playhead;
        let overlays = controller.workspace.preferences.overlays;
        let playable = playhead.following && playhead.playing;
        actions.extend(views.show(ui, &ctx, overlays, document.seat, playable));
    });
    // With no timeline, a reader who had gone into the past could not come back.
    actions.retain(|action| !matches!(action, PanelAction::Seek(_) | PanelAction::Select(_)));
    intents.extend(actions.into_iter().map(Intent::Panel));
}

/// Returns what the reader did in this frame.
fn control(ui: &mut Ui, controller: &Controller, form: &Embed, cell: Cell) -> Option<Action> {
    let (ctx, settings) = (controller.panel_context(), controller.settings());
    match cell {
        Cell::Setting(key) => {
            let key = match settings.clients {
                1 => settings.key_in_force(key, ctx.client),
                _ => key,
            };
            row(ui, &settings, key, Reset::Hidden).map(|(key, value)| Action::Set(key, value))
        }
        Cell::Buttons => {
            let mut offered = events::on_offer(ctx.recording, ctx.tick, ctx.client);
            offered.retain(|event| form.buttons.contains(&event.name));
            events::show(ui, offered)
        }
        Cell::Plot(_) => None,
    }
}

fn controls(ui: &mut Ui, controller: &Controller, form: &Embed, cells: &[Cell]) -> Option<Action> {
    let fitting = (ui.available_width() / LEAST_CONTROL_WIDTH) as usize;
    let columns = fitting.clamp(1, cells.len().max(2));
    let mut done = None;
    for line in cells.chunks(columns) {
        ui.spacing_mut().item_spacing.x = 2.0 * GAP;
        ui.columns(columns, |places| {
            for (ui, cell) in places.iter_mut().zip(line) {
                done = control(ui, controller, form, *cell).or(done.take());
            }
        });
    }
    done
}

fn transport(ui: &mut Ui, controller: &Controller, intents: &mut Vec<Intent>) {
    ui.spacing_mut().item_spacing.x = GAP / 2.0;
    top_bar::play_button(ui, controller, intents);
    if widgets::icon_button(ui, Icon::Reset, "Start again").clicked() {
        intents.push(LinkIntent::Reopen.into());
    }
    ui.label(RichText::new(clock(controller.panel_context().cursor)).monospace());
    ui.with_layout(Layout::right_to_left(Align::Center), |ui| {
        if ui.link(EXPAND).clicked() {
            expand(ui, controller, intents);
        }
    });
}

/// On a phone the strip holds one control at a time. Returns the one whose tab is open.
fn tab_row(
    ui: &mut Ui,
    controller: &Controller,
    cells: &[Cell],
    intents: &mut Vec<Intent>,
) -> Option<Cell> {
    let id = ui.scope_id().with("open tab");
    let mut open: usize = ui.data(|data| data.get_temp(id)).unwrap_or(0);
    ui.horizontal(|ui| {
        ui.spacing_mut().item_spacing.x = 0.0;
        top_bar::play_button(ui, controller, intents);
        if widgets::icon_button(ui, Icon::Reset, "Start again").clicked() {
            intents.push(LinkIntent::Reopen.into());
        }
        let names = cells.iter().map(|cell| match cell {
            Cell::Setting(key) => key.declaration().label,
            Cell::Buttons => "Events",
            Cell::Plot(kind) => kind.title(),
        });
        let size = vec2(ui.available_width() - FINGER, FINGER);
        let tabs = ui.allocate_ui(size, |ui| {
            ui.set_min_size(size);
            widgets::pills(ui, open, names.enumerate())
        });
        open = tabs.inner.unwrap_or(open);
        if widgets::icon_button(ui, Icon::Enlarge, EXPAND).clicked() {
            expand(ui, controller, intents);
        }
    });
    ui.data_mut(|data| data.insert_temp(id, open));
    cells.get(open).or(cells.first()).copied()
}

fn expand(ui: &Ui, controller: &Controller, intents: &mut Vec<Intent>) {
    match controller.expanded_link().filter(|_| IS_BROWSER) {
        Some(link) => ui.ctx().open_url(OpenUrl::new_tab(link)),
        None => intents.push(LinkIntent::Expand.into()),
    }
}
