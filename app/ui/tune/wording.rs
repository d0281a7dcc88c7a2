//! How a search's settings and figures read, and what the view says around them.

use egui::{CursorIcon, Id, Rect, Response, Role, Sense, Ui, WidgetInfo};
use laglab_sim::analysis::metrics::{FigurePath, rounded};
use laglab_sim::evidence::frame::{ClientId, Direction};
use laglab_sim::experiment::tuning::{Objective, Row};
use laglab_sim::settings::{Change, Group};
use laglab_sim::words::counted;

use super::measure::Measure;
use crate::controller::Search;
use crate::sweeping;
use crate::text::{self, words};
use crate::ui::{inspector, widgets};

pub(super) fn figure(path: FigurePath) -> String {
    let name = inspector::figure_name(path.figure());
    match path.part() {
        "" => name,
        part => format!("{name}, {}", part.replace('_', " ")),
    }
}

pub(super) fn objective(objective: Objective) -> String {
    match objective {
        Objective::Setting(key) => key.declaration().label.to_owned(),
        Objective::Figure(path) => figure(path),
    }
}

/// `Interpolation delay 175 ms`.
pub(super) fn change((key, value): &Change) -> String {
    format!(
        "{} {}",
        key.declaration().label,
        text::describe(*key, value)
    )
}

/// `12 variants × 3 seeds × 120 s`. Players' runs may have no one length.
pub(super) fn size(variants: usize, players: usize, seeds: usize, seconds: Option<f64>) -> String {
    let mut factors = vec![counted(variants, "variant")];
    factors.extend((players > 0).then(|| counted(players, "player")));
    factors.push(counted(seeds, "seed"));
    factors.extend(seconds.map(|seconds| format!("{} s", rounded(seconds))));
    factors.join(" × ")
}

/// What every run had in common, since the session may have changed since.
pub(super) fn conditions(search: &Search) -> String {
    if search.sweep.arrivals().is_some() {
        return on_arrivals(search.sweep.variant_count());
    }
    let scenario = search.sweep.scenario(0);
    let settings = scenario.settings();
    let is_varied = |name: &str| {
        let mut axes = search.sweep.axes().iter();
        axes.any(|axis| axis.key().declaration().name == name)
    };
    let has_log = settings
        .link(ClientId::FIRST, Direction::Down)
        .trace
        .is_some();
    let players = search.sweep.players().map_or(0, |it| it.names().len());
    let own = settings.own_values().filter(|(key, value)| {
        let setting = key.declaration();
        setting.group == Group::Network
            && **value != setting.default_value()
            && !is_varied(setting.name)
            && !(players > 0 && setting.name == "link.trace")
            && !(has_log && setting.name == "link.delay_ms")
    });
    let basics = ["scene", "client.mode"]
        .into_iter()
        .filter(|name| !is_varied(name));
    let basics = basics.filter_map(|name| Some(words(settings.get(name.parse().ok()?))));
    let link = own.map(|(key, value)| {
        let way = key.direction().map(|way| format!(" {way}"));
        change(&(key, value.clone())) + &way.unwrap_or_default()
    });
    let size = size(
        search.sweep.variant_count(),
        players,
        search.sweep.seeds(),
        (players == 0).then(|| scenario.seconds()),
    );
    basics
        .chain(link)
        .chain([size])
        .collect::<Vec<_>>()
        .join("  ·  ")
}

/// How much there is to run of another game.
pub(super) fn on_arrivals(variants: usize) -> String {
    format!(
        "{} on the game's logged arrivals",
        counted(variants, "variant")
    )
}

/// Makes `rect` the button that plays `row`, with its figures in a tooltip.
pub(super) fn run_button(ui: &Ui, id: Id, rect: Rect, search: &Search, row: &Row) -> Response {
    let response = ui.interact(rect, id.with(row.variant), Sense::click());
    let changes = || {
        search
            .sweep
            .changes(row.variant)
            .iter()
            .map(change)
            .collect::<Vec<_>>()
    };
    response.widget_info(|| {
        WidgetInfo::labeled(
            Role::Button,
            true,
            format!("Watch {}", changes().join(", ")),
        )
    });
    response
        .on_hover_cursor(CursorIcon::PointingHand)
        .on_hover_ui(|ui| {
            ui.set_width(240.0);
            ui.spacing_mut().item_spacing.y = 1.0;
            ui.strong(changes().join("\n"));
            if search.sweep.players().is_some() && !search.goal.requirements.is_empty() {
                let served = Measure::Served;
                widgets::fact(
                    ui,
                    &served.title(),
                    served.format(search.goal.served_pct(row)),
                );
            }
            for path in sweeping::figures(search.goal.figures(), std::slice::from_ref(row)) {
                let value = format!(
                    "{} {}",
                    sweeping::spread_text(row, path),
                    path.figure().unit
                );
                widgets::fact(ui, &figure(path), value.trim_end());
            }
            let verdict = match row.fault() {
                Some(fault) => text::sentence(fault) + ". ",
                None if search.goal.requirements.is_empty() => String::new(),
                None if search.goal.is_met(row) => "Meets the requirements. ".into(),
                None => "Misses the requirements. ".into(),
            };
            widgets::hint(ui, verdict + "Click to watch it.");
        })
}

pub(super) fn introduction(ui: &mut Ui) {
    let room = ui.available_rect_before_wrap();
    let top = room.center_top() + egui::vec2(0.0, ((room.height() - 300.0) / 2.0).max(0.0));
    let size = egui::vec2(room.width().min(440.0), 300.0);
    let column = egui::Align2::CENTER_TOP.anchor_size(top, size);
    ui.scope_builder(egui::UiBuilder::new().max_rect(column), |ui| {
        widgets::heading(ui, "Which settings should you ship?");
        ui.add_space(4.0);
        for (title, text) in [
            ("1  Set the network", "The search starts from the session's settings. Change them, or open your players' ping logs. \
                                    Open a table of time, x and y to tune on your own movement."),
            ("2  Say what is good enough", "As it stands, the search finds the least delay that is smooth, and adds a margin. \
 You can vary other settings, and name figures that they must meet."),
            ("3  Run the search", "Every variant meets the same networks. Click any result to watch it, \
                                   or copy the best as Source, Unreal, Unity, Mirror or lightyear settings."),
        ] {
            widgets::card(ui, |ui| {
                ui.strong(title);
                widgets::hint(ui, text);
            });
        }
    });
}
