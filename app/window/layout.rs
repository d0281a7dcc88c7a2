//! Where each panel goes. The views get whatever the others leave.

use egui::{Frame, Margin, Panel, Ui, UiBuilder, vec2};
use image::RgbaImage;
use laglab_sim::course::lesson::Click;

use super::part::{LonePanel, Part};
use super::small::SmallScreen;
use super::{room, theme_of};
use crate::controller::{Controller, Intent, PanelAction, PlotKind};
use crate::render::Offscreen;
use crate::storage::DEMO;
use crate::theme::{GAP, Theme};
use crate::ui::inspector::Inspector;
use crate::ui::plots::Plots;
use crate::ui::review::ReviewPanels;
use crate::ui::script::ScriptPanel;
use crate::ui::settings::{self, SettingsPanel};
use crate::ui::traffic::{TrafficContext, TrafficPanel};
use crate::ui::tune::TunePanel;
use crate::ui::viewport::Views;
use crate::ui::watch::{self, WatchPanels};
use crate::ui::{
    embed, lesson, network_strip, timeline, top_bar, welcome, what_if_banner, widgets,
};

/// A window narrower than this, in points, gives the views every point that it can spare.
const ROOMY: f32 = 1200.0;
/// A presented window less high than this has no room for a timeline under a correction's replay.
const ROOM_FOR_REPLAY: f32 = 620.0;
const ROOM_FOR_WELCOME: f32 = 420.0;
const PLOT_PICTURE_PX: [u32; 2] = [1600, 800];

/// The panels that remember something from frame to frame.
#[derive(Default)]
pub(super) struct PanelLayout {
    pub views: Views,
    settings: SettingsPanel,
    pub plots: Plots,
    inspector: Inspector,
    tune: TunePanel,
    reviews: ReviewPanels,
    pub script: ScriptPanel,
    traffic: TrafficPanel,
    watch: WatchPanels,
    pub small: SmallScreen,
    welcome_closed: bool,
}

impl PanelLayout {
    /// Only Tune, a playtest, a watch's forms, a small screen's panel, and having closed the welcome outlive a session.
    pub fn forget_session(&mut self) {
        *self = Self {
            tune: std::mem::take(&mut self.tune),
            watch: std::mem::take(&mut self.watch),
            reviews: std::mem::take(&mut self.reviews),
            small: std::mem::take(&mut self.small),
            welcome_closed: self.welcome_closed,
            ..Self::default()
        };
    }

    pub fn plot_picture(&self, controller: &Controller, plot: PlotKind) -> RgbaImage {
        let (part, ctx) = (Part::Plot(plot), controller.panel_context());
        let mut panel = self.alone(part, controller);
        Offscreen::new(PLOT_PICTURE_PX, theme_of(&controller.workspace.preferences))
            .with_pixels_per_point(part.pixels_per_point(PLOT_PICTURE_PX[0]).unwrap_or(1.0))
            .picture(|ui| panel.show(ui, &ctx, controller.before_task().as_ref()))
    }

    /// `part` as the user has set it up, to be drawn alone.
    pub fn alone(&self, part: Part, controller: &Controller) -> LonePanel {
        let workspace = &controller.workspace;
        let plots = Box::new(self.plots.for_picture());
        let mut views = Box::new(self.views.for_picture());
        match part {
            Part::Plots if workspace.plots.is_empty() => {
                return LonePanel::Plots(plots, PlotKind::USUAL.to_vec());
            }
            Part::Plots => return LonePanel::Plots(plots, workspace.plots.clone()),
            Part::Plot(kind) => return LonePanel::Plot(plots, kind),
            Part::View(view) => views.maximised = Some(view),
            Part::Views => {}
        }
        LonePanel::Views(views, workspace.preferences.overlays)
    }

    pub fn has_welcome(&self, controller: &Controller) -> bool {
        let document = &controller.document;
        let is_plain = document.what_if.is_none() && document.endpoint().is_none();
        let is_demo = document.name == DEMO && controller.workspace.lesson.is_none();
        is_plain && is_demo && !self.welcome_closed && self.views.maximised.is_none()
    }

    /// Draws every panel. Nothing about the session changes until `intents` are handled.
    pub fn show(&mut self, ui: &mut Ui, controller: &Controller, intents: &mut Vec<Intent>) {
        let is_small = super::use_of(controller).is_small(ui.max_rect().size());
        crate::theme::suit_screen(ui, is_small);
        if let Some(form) = &controller.links.embed {
            return embed::show(
                ui,
                controller,
                form,
                &mut self.views,
                &mut self.plots,
                intents,
            );
        }
        let Controller {
            document,
            navigation,
            workspace,
            ..
        } = controller;
        let theme = Theme::of(ui);
        let frame = |x, y| {
            Frame::new()
                .fill(theme.panel)
                .inner_margin(Margin::symmetric(x, y))
        };
        let size = ui.max_rect().size();
        if is_small && controller.has_views() {
            return self.show_small(ui, controller, intents);
        }
        let mut lineup = (self.plots).lineup(&controller.panel_context(), &workspace.plots);
        top_bar::show(ui, controller, &lineup, intents);
        if controller.reviews.is_shown() && !controller.tune.is_open {
            return self.reviews.show(ui, controller, intents);
        }
        if self.watch.show_without_game(ui, controller, intents) {
            return;
        }
        if document.recording.holds_only_packets() {
            if is_small {
                let transport = Panel::bottom("transport").frame(frame(8, 0));
                transport.show(ui, |ui| top_bar::transport_row(ui, controller, intents));
            }
            let ctx = TrafficContext {
                recording: &document.recording,
                cursor: document.recording.tick_rate().time_of(controller.cursor()),
                range: navigation.plot_axis.range,
            };
            return intents.extend(self.traffic.show(ui, ctx).into_iter().map(Intent::Panel));
        }
        if controller.tune.is_open {
            return self.tune.show(ui, controller, intents);
        }
        let mut panels = workspace.panels();
        panels.settings &= controller.has_settings();
        let (ctx, before) = (controller.panel_context(), controller.before_task());
        let presenting = workspace.preferences.presenting;
        panels.plots = (panels.plots || ctx.looped_finding().is_some()) && !lineup.is_empty();
        if self.views.maximised.is_some() {
            panels.settings = false;
            panels.plots = false;
            panels.inspector = false;
        }
        let is_tight = size.x < ROOMY;
        let has_lesson = workspace.lesson.is_some();
        // A lesson has settings only when the user asks, so the inspector gives way to them.
        panels.inspector &= !(has_lesson && panels.settings && size.x < room::FOR_THREE_PANELS);
        if controller.script.is_open {
            // It takes the inspector's place, and in a small window the settings' too.
            panels.inspector = false;
            panels.settings &= size.x >= ROOMY + 200.0;
            Panel::right(("script", presenting))
                .default_size((size.x * 0.42).clamp(400.0, 680.0).round())
                .size_range(room::widths(ui, 300.0, [has_lesson, panels.settings]))
                .frame(frame(12, 8))
                .show(ui, |ui| {
                    ui.take_available_space();
                    self.script.show(ui, controller, intents);
                });
            // The last plots, of the history and the corrections, say most about a script.
            let fitting = (ui.available_width() / room::LEAST_PLOT_WIDTH).max(1.0) as usize;
            lineup.drain(..lineup.len().saturating_sub(fitting));
        }
        // Between a lesson and the inspector the views are narrow, so they need all the height.
        let plots_beside = has_lesson && panels.inspector && size.x < ROOMY + 100.0;
        // A list to click in, and the explanation that it opens, need all of the inspector's height.
        let opens_explanation =
            |click: &Click| matches!(click, Click::Correction | Click::Finding | Click::Packet);
        let mut clicks = workspace
            .lesson
            .iter()
            .flat_map(|open| &open.page.step().clicks);
        let explains = ctx.selection.is_some() || clicks.any(opens_explanation);
        panels.plots &= !(plots_beside && presenting && explains);
        panels.timeline &=
            !(plots_beside && presenting && ctx.correction().is_some() && size.y < ROOM_FOR_REPLAY);
        if let Some(progress) = &workspace.lesson {
            let width = lesson::width(progress, size.x, presenting);
            Panel::left(("lesson", width as u32))
                .default_size(width)
                .size_range(room::widths(ui, 280.0, [panels.settings, panels.inspector]))
                .frame(frame(0, 0))
                .show(ui, |ui| lesson::show(ui, controller, progress, intents));
        }
        let mut actions = Vec::new();
        let least_inspector = if is_tight { 296.0 } else { 304.0 };
        let inspector_width = (size.x * 0.22).clamp(least_inspector, 420.0).round();
        let timeline_height = timeline::height(ui, &ctx) + 10.0;
        let plots_height = (size.y * 0.215).round();
        let side_panels = settings::WIDTH * f32::from(panels.settings)
            + inspector_width * f32::from(panels.inspector);
        let banner = document.what_if.is_some()
            || document.watched().is_some()
            || self.has_welcome(controller);
        let taken = vec2(
            side_panels,
            plots_height + network_strip::HEIGHT * f32::from(banner),
        );
        let plots_width = room::plots_width(ui.available_width(), lineup.len());
        let shares_row = panels.timeline
            && panels.plots
            && !plots_beside
            && plots_width.is_some()
            && room::is_worth_winning(timeline_height, ui.available_size() - taken, size, &ctx);
        let mut timeline = |ui: &mut Ui| {
            let (axis, playhead) = (&navigation.timeline_axis, navigation.playhead);
            timeline::show(ui, &ctx, axis, playhead, intents);
        };
        if panels.timeline && !shares_row {
            Panel::bottom("timeline")
                .exact_size(timeline_height)
                .frame(frame(12, 4))
                .show(ui, &mut timeline);
        }
        let tallest_plots = (size.y * 0.5).min(ui.available_height() - room::LEAST_VIEWS.y);
        let plots_panel = |rows: usize, margin: i8| {
            let least = if shares_row {
                timeline_height.max(110.0)
            } else {
                110.0
            };
            Panel::bottom(("plots", presenting, plots_beside, rows))
                .resizable(true)
                .default_size(plots_height * rows as f32)
                .size_range(least..=tallest_plots.max(least))
                .frame(frame(margin, 6))
        };
        let plots = |ui: &mut Ui, plots: &mut Plots| {
            ui.take_available_space();
            plots.show(ui, &ctx, &lineup, before.as_ref())
        };
        if panels.plots && !plots_beside {
            plots_panel(1, 8).show(ui, |ui| {
                let Some(width) = plots_width.filter(|_| shares_row) else {
                    return actions.extend(plots(ui, &mut self.plots));
                };
                let (_, row) = ui.allocate_space(ui.available_size());
                let (left, right) = row.split_left_right_at_x(row.right() - width);
                let left = left.with_max_x(left.right() - 2.0 * GAP);
                let mut half =
                    |name, rect| ui.new_child(UiBuilder::new().id_salt(name).max_rect(rect));
                timeline(&mut half("timeline", left));
                actions.extend(plots(&mut half("plots", right), &mut self.plots));
            });
        }
        if panels.settings {
            Panel::left("settings")
                .default_size(settings::WIDTH)
                .size_range(
                    room::widths(ui, 210.0, [panels.inspector]).intersection((0.0..=380.0).into()),
                )
                .frame(frame(0, 0))
                .show(ui, |ui| self.show_settings(ui, controller, intents));
        }
        if panels.inspector {
            Panel::right(("inspector", presenting))
                .default_size(inspector_width)
                .size_range(room::widths(ui, 280.0, []))
                .frame(frame(12, 6))
                .show(ui, |ui| {
                    ui.take_available_space();
                    if panels.plots && plots_beside {
                        let panel = plots_panel(lineup.len().min(2), 0);
                        actions.extend(panel.show(ui, |ui| plots(ui, &mut self.plots)).inner);
                    }
                    actions.extend(self.show_inspector(ui, controller));
                });
        }
        let margin = if is_tight { GAP / 2.0 } else { GAP };
        widgets::backdrop(ui, margin).show(ui, |ui| {
            if self.has_welcome(controller) && ui.available_width() >= ROOM_FOR_WELCOME {
                self.welcome_closed = !welcome::show(ui, &ctx, intents);
            }
            actions.extend(self.show_views(ui, controller, intents));
        });
        intents.extend(actions.into_iter().map(Intent::Panel));
    }

    pub fn show_settings(
        &mut self,
        ui: &mut Ui,
        controller: &Controller,
        intents: &mut Vec<Intent>,
    ) {
        let (ctx, settings) = (controller.panel_context(), controller.settings());
        match controller.document.arrivals() {
            _ if self.watch.show_link(ui, &controller.document, intents) => {}
            Some(arrivals) => settings::imported::show(ui, &ctx, arrivals, &settings, intents),
            None => self.settings.show(ui, &ctx, &settings, intents),
        }
    }

    pub fn show_inspector(&mut self, ui: &mut Ui, controller: &Controller) -> Vec<PanelAction> {
        let refusal = controller.document.arrivals().and_then(Result::err);
        let refusal = refusal.filter(|_| !controller.has_settings());
        (self.inspector).show(
            ui,
            &controller.panel_context(),
            &controller.settings(),
            refusal,
        )
    }

    /// The views, under whatever banners the document has.
    pub fn show_views(
        &mut self,
        ui: &mut Ui,
        controller: &Controller,
        intents: &mut Vec<Intent>,
    ) -> Vec<PanelAction> {
        let (document, navigation) = (&controller.document, &controller.navigation);
        network_strip::show(ui, document, navigation.client, intents);
        watch::strip(ui, controller, intents);
        if let Some(what_if) = &document.what_if {
            what_if_banner::show(ui, what_if, document, intents);
        }
        let playable = navigation.playhead.following && navigation.playhead.playing;
        let overlays = controller.workspace.preferences.overlays;
        (self.views).show(
            ui,
            &controller.panel_context(),
            overlays,
            document.seat,
            playable,
        )
    }
}
