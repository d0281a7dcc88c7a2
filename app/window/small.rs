//! The layout of a small screen: the views first, and one panel at a time under or beside them.

use egui::{Align, Frame, Layout, Margin, Panel, ScrollArea, Ui, vec2};
use strum::IntoStaticStr;

use super::layout::PanelLayout;
use crate::controller::{Controller, Intent, PanelAction, PlotKind, Selection};
use crate::theme::{FINGER, GAP, Theme};
use crate::ui::icons::Icon;
use crate::ui::{lesson, timeline, top_bar, welcome, widgets};

/// A screen is on its side if it is this much wider than high, and can hold two columns.
const SIDEWAYS: f32 = 1.25;
const LEAST_COLUMN: f32 = 280.0;
const WIDEST_PANEL: f32 = 330.0;
/// The panel's share of the height under the top bar, and the most that it needs.
const PANEL_SHARE: f32 = 0.6;
const TALLEST_PANEL: f32 = 430.0;
/// A screen this high keeps a lesson's plots in sight, since its text speaks of them.
const ROOM_FOR_LESSON_PLOTS: f32 = 800.0;
const PLOT_HEIGHT: f32 = 200.0;
/// The longest line that is easy to read.
const WIDEST_TEXT: f32 = 520.0;

/// A panel, by the name on its tab.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, IntoStaticStr)]
enum Tab {
    Start,
    Lesson,
    Script,
    Settings,
    Inspector,
    Plots,
    /// The transport and the timeline.
    Time,
}

/// How much of the screen the panel has.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
enum Share {
    /// Only its tabs.
    Folded,
    #[default]
    Half,
    Whole,
}

/// Which panel is on show, and how large. None of it is stored.
#[derive(Default)]
pub(super) struct SmallScreen {
    chosen: Option<Tab>,
    share: Share,
    /// A keyboard may be covering the lower half of the screen.
    is_typing: bool,
    seen: Cues,
}

/// What turns the panel when it changes.
#[derive(Default, PartialEq)]
struct Cues {
    /// The document's name, or in a lesson its title and step.
    subject: (String, Option<usize>),
    selection: Option<Selection>,
    has_script: bool,
    is_handing_in: bool,
    is_maximised: bool,
}

impl Cues {
    fn of(controller: &Controller, is_maximised: bool) -> Self {
        let lesson = controller.workspace.lesson.as_ref();
        Self {
            subject: match lesson {
                Some(open) => (open.page.lesson.title.clone(), Some(open.page.index)),
                None => (controller.document.name.clone(), None),
            },
            selection: controller.navigation.selection,
            has_script: controller.script.is_open,
            is_handing_in: lesson.is_some_and(|open| open.is_handing_in),
            is_maximised,
        }
    }
}

impl SmallScreen {
    fn follow(&mut self, ui: &Ui, now: Cues) {
        let before = std::mem::replace(&mut self.seen, now);
        let now = &self.seen;
        let unfolded = match self.share {
            Share::Folded => Share::Half,
            share => share,
        };
        (self.chosen, self.share) = match () {
            _ if now.subject != before.subject => {
                (now.selection.map(|_| Tab::Inspector), Share::Half)
            }
            _ if now.is_handing_in && !before.is_handing_in => (Some(Tab::Lesson), Share::Whole),
            _ if !now.is_handing_in && before.is_handing_in => (self.chosen, Share::Half),
            _ if now.has_script && !before.has_script => (Some(Tab::Script), unfolded),
            _ if now.selection.is_some() && now.selection != before.selection => {
                (Some(Tab::Inspector), unfolded)
            }
            _ if now.is_maximised && !before.is_maximised => (self.chosen, Share::Folded),
            _ if !now.is_maximised && before.is_maximised => (self.chosen, unfolded),
            _ => (self.chosen, self.share),
        };
        // Nothing may move from under a finger.
        if !ui.input(|input| input.pointer.any_down() || input.pointer.any_released()) {
            self.is_typing = ui.input(|it| it.has_touch_screen()) && ui.ctx().text_edit_focused();
        }
    }

    /// The play button, the tabs, and the button that gives the panel all the room.
    fn tab_row(
        &mut self,
        ui: &mut Ui,
        controller: &Controller,
        (tabs, open): (&[Tab], Tab),
        intents: &mut Vec<Intent>,
    ) {
        ui.horizontal(|ui| {
            ui.spacing_mut().item_spacing.x = 0.0;
            top_bar::play_button(ui, controller, intents);
            let lit = Some(open).filter(|_| self.share != Share::Folded);
            let names = tabs.iter().map(|&tab| (Some(tab), <&str>::from(tab)));
            let size = vec2(ui.available_width() - FINGER, FINGER);
            let picked = ui.allocate_ui(size, |ui| widgets::pills(ui, lit, names));
            if let Some(tab) = picked.inner {
                self.chosen = tab;
                if self.share == Share::Folded {
                    self.share = Share::Half;
                }
            }
            let (icon, name, next) = match self.share {
                Share::Folded => (Icon::Fold, "Show the panel", Share::Half),
                Share::Half => (Icon::Fold, "Enlarge the panel", Share::Whole),
                Share::Whole => (Icon::Unfold, "Show the views", Share::Half),
            };
            if widgets::icon_button(ui, icon, name).clicked() {
                self.share = next;
            }
        });
    }
}

impl PanelLayout {
    /// Draws the top bar too, which on a screen on its side is only over the views.
    pub(super) fn show_small(
        &mut self,
        ui: &mut Ui,
        controller: &Controller,
        intents: &mut Vec<Intent>,
    ) {
        let cues = Cues::of(controller, self.views.maximised.is_some());
        self.small.follow(ui, cues);
        let (ctx, size) = (controller.panel_context(), ui.max_rect().size());
        let lineup = self.plots.lineup(&ctx, &controller.workspace.plots);
        let pins_plots = controller.workspace.lesson.is_some() && size.y >= ROOM_FOR_LESSON_PLOTS;
        let tabs = self.tabs(controller, !lineup.is_empty() && !pins_plots);
        let open = self.small.chosen.filter(|tab| tabs.contains(tab));
        let open = open.unwrap_or(match tabs[0] {
            // A recording is opened to be explained.
            Tab::Settings if controller.document.live.is_none() => Tab::Inspector,
            first => first,
        });
        let share = match self.small.is_typing {
            true => Share::Whole,
            false => self.small.share,
        };
        let is_beside = size.x > SIDEWAYS * size.y && size.x >= 2.0 * LEAST_COLUMN;
        let is_beside = is_beside && share == Share::Half;
        if !is_beside {
            top_bar::show(ui, controller, &lineup, intents);
        }
        let height = ui.available_height();
        let panel = match share {
            _ if is_beside => Panel::right("panel").exact_size((size.x / 2.0).min(WIDEST_PANEL)),
            Share::Folded => Panel::bottom("panel").exact_size(FINGER + 2.0),
            Share::Half => {
                Panel::bottom("panel").exact_size((height * PANEL_SHARE).min(TALLEST_PANEL).round())
            }
            Share::Whole => Panel::bottom("panel").exact_size(height),
        };
        let (theme, mut actions) = (Theme::of(ui), Vec::new());
        let frame = Frame::new().fill(theme.panel).inner_margin(1);
        panel.resizable(false).frame(frame).show(ui, |ui| {
            ui.spacing_mut().item_spacing.y = 0.0;
            self.small.tab_row(ui, controller, (&tabs, open), intents);
            if share != Share::Folded {
                let room = ui.available_rect_before_wrap();
                let builder = egui::UiBuilder::new().id_salt(open).max_rect(room);
                let mut ui = ui.new_child(builder.style(ui.ctx().global_style()));
                ui.shrink_clip_rect(room);
                actions = self.tab(&mut ui, controller, open, &lineup, intents);
            }
        });
        if is_beside {
            top_bar::show(ui, controller, &lineup, intents);
        }
        if share == Share::Half && pins_plots && !lineup.is_empty() {
            let frame = frame.inner_margin(Margin::symmetric(GAP as i8, 2));
            let plots = Panel::bottom("lesson's plots").exact_size(PLOT_HEIGHT);
            plots.resizable(false).frame(frame).show(ui, |ui| {
                let before = controller.before_task();
                actions.extend(self.plots.show(ui, &ctx, &lineup, before.as_ref()));
            });
        }
        if share != Share::Whole {
            widgets::backdrop(ui, GAP / 2.0).show(ui, |ui| {
                actions.extend(self.show_views(ui, controller, intents));
            });
        }
        intents.extend(actions.into_iter().map(Intent::Panel));
    }

    /// Only a lesson's step leaves a panel out. What was switched off on a large screen is here.
    fn tabs(&self, controller: &Controller, has_plots: bool) -> Vec<Tab> {
        let has_lesson = controller.workspace.lesson.is_some();
        let panels = controller.workspace.panels();
        let has_settings = controller.has_settings() && (panels.settings || !has_lesson);
        let tabs = [
            (Tab::Start, self.has_welcome(controller)),
            (Tab::Lesson, has_lesson),
            (Tab::Script, controller.script.is_open),
            (Tab::Settings, has_settings),
            (Tab::Inspector, panels.inspector || !has_lesson),
            (Tab::Plots, has_plots),
            (Tab::Time, true),
        ];
        let applying = tabs.into_iter().filter(|(_, applies)| *applies);
        applying.map(|(tab, _)| tab).collect()
    }

    fn tab(
        &mut self,
        ui: &mut Ui,
        controller: &Controller,
        tab: Tab,
        lineup: &[PlotKind],
        intents: &mut Vec<Intent>,
    ) -> Vec<PanelAction> {
        let (ctx, mut actions) = (controller.panel_context(), Vec::new());
        let spare = match tab {
            Tab::Plots | Tab::Time => 0.0,
            _ => ((ui.available_width() - WIDEST_TEXT) / 2.0).clamp(0.0, 110.0),
        };
        let padding = match tab {
            Tab::Lesson | Tab::Settings => 0,
            _ => GAP as i8,
        };
        let frame = Frame::new().inner_margin(Margin::symmetric(spare as i8 + padding, 0));
        let scrolling = ScrollArea::vertical().auto_shrink(false);
        frame.show(ui, |ui| match tab {
            Tab::Start => _ = scrolling.show(ui, |ui| welcome::page(ui, controller, intents)),
            Tab::Lesson => {
                if let Some(open) = &controller.workspace.lesson {
                    lesson::show(ui, controller, open, intents);
                }
            }
            Tab::Script => self.script.show(ui, controller, intents),
            Tab::Settings => self.show_settings(ui, controller, intents),
            Tab::Inspector => actions = self.show_inspector(ui, controller),
            Tab::Plots => {
                let columns = if ui.available_width() > WIDEST_TEXT {
                    2
                } else {
                    1
                };
                let rows = lineup.len().div_ceil(columns) as f32;
                let height = (PLOT_HEIGHT * rows).max(ui.available_height() - GAP);
                scrolling.show(ui, |ui| {
                    ui.set_height(height);
                    actions =
                        (self.plots).show(ui, &ctx, lineup, controller.before_task().as_ref());
                });
            }
            Tab::Time => {
                scrolling.show(ui, |ui| {
                    top_bar::transport_row(ui, controller, intents);
                    let navigation = &controller.navigation;
                    let size = vec2(ui.available_width(), timeline::height(ui, &ctx));
                    ui.allocate_ui_with_layout(size, Layout::top_down(Align::Min), |ui| {
                        let axis = &navigation.timeline_axis;
                        timeline::show(ui, &ctx, axis, navigation.playhead, intents);
                        ui.take_available_space();
                    });
                    ui.horizontal(|ui| top_bar::status(ui, controller, intents));
                });
            }
        });
        actions
    }
}
