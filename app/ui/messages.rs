//! Messages that float over the views without stopping the session.

use std::sync::Arc;
use std::time::Duration;

use egui::{Align2, Area, Context, Frame, Id, Label, Margin, Order, Ui, Vec2, vec2};
use indicatif::HumanDuration;
use laglab_sim::recording::Recording;

use super::icons::Icon;
use super::intent::Intent;
use super::widgets;
use crate::storage::Abandoned;
use crate::theme::Theme;

const MOST_SHOWN: usize = 4;
const READING_TIME: Duration = Duration::from_secs(4);
const TEXT_WIDTH: f32 = 460.0;

pub(crate) struct Message {
    text: String,
    kind: Kind,
    first_shown: Option<Duration>,
}

enum Kind {
    /// These two go away by themselves.
    Remark,
    Done,
    Problem,
    Recovery(Arc<Abandoned>),
}

impl Message {
    pub fn remark(text: String) -> Self {
        Self::new(text, Kind::Remark)
    }

    pub fn done(text: String) -> Self {
        Self::new(text, Kind::Done)
    }

    pub fn problem(text: String) -> Self {
        Self::new(text, Kind::Problem)
    }

    /// `held` is what the spool holds, if it could be read.
    pub fn recovery(spool: Arc<Abandoned>, held: Option<&Recording>) -> Self {
        let age = HumanDuration(spool.modified().elapsed().unwrap_or_default());
        let what = held.map_or("A session".to_owned(), |recording| {
            let length = Duration::from_secs_f64(recording.duration().as_secs_f64());
            let scene = recording.scenario().settings().scene;
            format!("A session of {scene}, {} long,", HumanDuration(length))
        });
        let text = format!("{what} was cut short {age} ago.");
        Self::new(text, Kind::Recovery(spool))
    }

    fn new(text: String, kind: Kind) -> Self {
        Self {
            text,
            kind,
            first_shown: None,
        }
    }

    fn is_passing(&self) -> bool {
        matches!(self.kind, Kind::Remark | Kind::Done)
    }

    /// Returns whether it stays.
    fn show(&self, ui: &mut Ui, intents: &mut Vec<Intent>) -> bool {
        let theme = Theme::of(ui);
        let (icon, colour) = match self.kind {
            Kind::Remark => (Icon::Next, theme.accent),
            Kind::Done => (Icon::Check, theme.good),
            Kind::Problem => (Icon::Warning, theme.bad),
            Kind::Recovery(_) => (Icon::Reset, theme.accent),
        };
        let (_, rect) = ui.allocate_space(Vec2::splat(16.0));
        icon.paint(ui.painter(), rect, colour);
        ui.scope(|ui| {
            ui.set_max_width(TEXT_WIDTH);
            ui.add(Label::new(&self.text).wrap().selectable(true));
        });
        if let Kind::Recovery(spool) = &self.kind {
            if widgets::primary_button(ui, "Recover").clicked() {
                intents.push(Intent::Recover(spool.clone()));
                return false;
            }
            if ui.button("Delete").clicked() {
                intents.push(Intent::DiscardAbandoned(spool.clone()));
                return false;
            }
        }
        self.is_passing() || !widgets::icon_button(ui, Icon::Close, "Dismiss").clicked()
    }
}

impl From<anyhow::Error> for Message {
    fn from(error: anyhow::Error) -> Self {
        Self::problem(format!("{error:#}"))
    }
}

#[derive(Default)]
pub(super) struct Messages(Vec<Message>);

impl Messages {
    pub fn add(&mut self, message: Message) {
        let is_offer = matches!(message.kind, Kind::Recovery(_));
        self.0.retain(|old| is_offer || old.text != message.text);
        if matches!(message.kind, Kind::Done) {
            // A save that works outdates the problems that were on show before it.
            self.0
                .retain(|old| !matches!(old.kind, Kind::Problem) || old.first_shown.is_none());
        }
        self.0.push(message);
        // A problem waits for its turn; a remark that cannot be shown now is not worth keeping.
        if self.0.len() > MOST_SHOWN
            && let Some(oldest) = self.0.iter().position(Message::is_passing)
        {
            self.0.remove(oldest);
        }
    }

    /// `below` is the height of whatever, under the top bar, must stay in sight.
    pub fn show(&mut self, ctx: &Context, clock: Duration, below: f32, intents: &mut Vec<Intent>) {
        let mut top = 52.0 + below;
        let mut shown = 0;
        self.0.retain_mut(|message| {
            shown += 1;
            if shown > MOST_SHOWN {
                return true;
            }
            let age = clock - *message.first_shown.get_or_insert(clock);
            if message.is_passing() {
                let Some(left) = READING_TIME.checked_sub(age) else {
                    return false;
                };
                ctx.request_repaint_after(left);
            }
            let area = Area::new(Id::unique(("message", shown, &message.text)))
                .order(Order::Foreground)
                .anchor(Align2::CENTER_TOP, vec2(0.0, top));
            let drawn = area.show(ctx, |ui| {
                let frame = Frame::popup(ui.style()).inner_margin(Margin::symmetric(12, 8));
                let row = |ui: &mut Ui| ui.horizontal(|ui| message.show(ui, intents)).inner;
                frame.fill(Theme::of(ui).raised).show(ui, row).inner
            });
            top += drawn.response.rect.height() + 6.0;
            drawn.inner
        });
    }
}
