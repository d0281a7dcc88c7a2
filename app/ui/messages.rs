//! Messages that float over the views without stopping the session.

use std::time::Duration;

use egui::{Align2, Area, Context, Frame, Id, Label, Margin, Order, ProgressBar, Ui, Vec2, vec2};

use super::icons::Icon;
use super::widgets;
use crate::controller::{Controller, Intent, LinkIntent, Message, MessageKind};
use crate::text::clock;
use crate::theme::{BODY, Theme};

const MOST_SHOWN: usize = 4;
const MOST_EARLIER_PROBLEMS: usize = 6;
const READING_TIME: Duration = Duration::from_secs(4);
/// Under the top bar and the views' titles.
const TOP: f32 = 80.0;
const TEXT_WIDTH: f32 = 460.0;
/// What a message's icon, buttons and margins take.
const TRIM_WIDTH: f32 = 104.0;

#[derive(Default)]
pub(crate) struct Messages(Vec<Shown>);

struct Shown {
    message: Message,
    since: Option<Duration>,
    /// The problems that this one took the place of, newest first.
    earlier: Vec<String>,
    is_unfolded: bool,
}

impl Messages {
    pub fn add(&mut self, message: Message) {
        let mut earlier = Vec::new();
        match message.kind {
            MessageKind::Problem => {
                for old in self.0.extract_if(.., |old| old.is_problem()) {
                    earlier = [vec![old.message.text], old.earlier].concat();
                }
                earlier.retain(|text| *text != message.text);
                earlier.truncate(MOST_EARLIER_PROBLEMS);
            }
            MessageKind::Done => self.outdate_problems(),
            _ => {}
        }
        let is_offer = matches!(message.kind, MessageKind::Recovery(_));
        self.0
            .retain(|old| is_offer || old.message.text != message.text);
        self.0.push(Shown {
            message,
            since: None,
            earlier,
            is_unfolded: false,
        });
        // A problem waits for its turn; a remark that cannot be shown now is not worth keeping.
        if self.0.len() > MOST_SHOWN
            && let Some(oldest) = self.0.iter().position(|old| old.message.is_passing())
        {
            self.0.remove(oldest);
        }
    }

    /// Something has worked, so a problem that was already on show is over.
    pub fn outdate_problems(&mut self) {
        self.0
            .retain(|old| !old.is_problem() || old.since.is_none());
    }

    /// `below` is the height of whatever, under the top bar, must stay in sight.
    pub fn show(
        &mut self,
        ctx: &Context,
        controller: &Controller,
        below: f32,
        intents: &mut Vec<Intent>,
    ) {
        let (now, workspace) = (controller.clock(), &controller.workspace);
        let is_lecture = workspace.preferences.presenting && workspace.lesson.is_some();
        let mut top = TOP + below;
        let mut count = 0;
        self.0.retain_mut(|shown| {
            // A remote cannot answer an offer, so it waits for the lecture's end.
            if is_lecture && matches!(shown.message.kind, MessageKind::Recovery(_)) {
                return true;
            }
            count += 1;
            if count > MOST_SHOWN {
                return true;
            }
            let age = now - *shown.since.get_or_insert(now);
            if shown.message.is_passing() {
                let Some(left) = READING_TIME.checked_sub(age) else {
                    return false;
                };
                ctx.request_repaint_after(left);
            }
            let id = Id::unique(("message", count, &shown.message.text));
            float(ctx, id, &mut top, |ui| shown.row(ui, intents))
        });
    }
}

impl Shown {
    fn is_problem(&self) -> bool {
        matches!(self.message.kind, MessageKind::Problem)
    }

    /// Returns whether it stays.
    fn row(&mut self, ui: &mut Ui, intents: &mut Vec<Intent>) -> bool {
        let theme = Theme::of(ui);
        let (icon, colour) = match self.message.kind {
            MessageKind::Remark => (Icon::Next, theme.accent),
            MessageKind::Done => (Icon::Check, theme.good),
            MessageKind::Problem => (Icon::Warning, theme.bad),
            MessageKind::Recovery(_) => (Icon::Reset, theme.accent),
        };
        let (_, rect) = ui.allocate_space(Vec2::splat(16.0));
        icon.paint(ui.painter(), rect, colour);
        ui.vertical(|ui| {
            ui.set_max_width(
                TEXT_WIDTH
                    .min(ui.ctx().content_rect().width() - TRIM_WIDTH)
                    .max(80.0),
            );
            let say = |ui: &mut Ui, text: &str, ink| {
                ui.add(
                    Label::new(widgets::coded(text, BODY, ink))
                        .wrap()
                        .selectable(true),
                );
            };
            ui.add_space(3.0);
            say(ui, &self.message.text, theme.text);
            if self.is_unfolded {
                self.earlier
                    .iter()
                    .for_each(|it| say(ui, it, theme.text_weak));
            } else if !self.earlier.is_empty() {
                self.is_unfolded = ui.link(format!("{} earlier", self.earlier.len())).clicked();
            }
        });
        if let MessageKind::Recovery(spool) = &self.message.kind {
            if widgets::primary_button(ui, "Recover").clicked() {
                intents.push(Intent::Recover(spool.clone()));
                return false;
            }
            if ui.button("Delete").clicked() {
                intents.push(Intent::DiscardAbandoned(spool.clone()));
                return false;
            }
        }
        self.message.is_passing() || !widgets::icon_button(ui, Icon::Close, "Dismiss").clicked()
    }
}

/// Says how far the session has got towards a link's moment. Returns `below` with its own height added.
pub(crate) fn link_progress(
    ctx: &Context,
    controller: &Controller,
    below: f32,
    intents: &mut Vec<Intent>,
) -> f32 {
    let mut top = TOP + below;
    if let Some((moment, share)) = controller.link_progress() {
        float(ctx, Id::unique("link's progress"), &mut top, |ui| {
            ui.vertical(|ui| {
                ui.label(format!(
                    "Playing up to {}: {:.0}%",
                    clock(moment),
                    share * 100.0
                ));
                ui.add(
                    ProgressBar::new(share)
                        .desired_width(160.0)
                        .desired_height(4.0),
                )
                .accessible_name("Way to the link's moment");
            });
            if ui.button("Stop here").clicked() {
                intents.push(LinkIntent::StopShort.into());
            }
        });
    }
    top - TOP
}

/// Draws a row over the window at `top`, and moves that on past it.
fn float<R>(ctx: &Context, id: Id, top: &mut f32, row: impl FnOnce(&mut Ui) -> R) -> R {
    let area = Area::new(id).order(Order::Foreground);
    let drawn = area
        .anchor(Align2::CENTER_TOP, vec2(0.0, *top))
        .show(ctx, |ui| {
            let frame = Frame::popup(ui.style()).inner_margin(Margin::symmetric(12, 8));
            let contents = |ui: &mut Ui| ui.horizontal(row).inner;
            frame.fill(Theme::of(ui).raised).show(ui, contents).inner
        });
    *top += drawn.response.rect.height() + 6.0;
    drawn.inner
}
