//! A check's live figures, how near it is to a verdict, and what stands in the way.

use egui::{Align, Color32, Label, Layout, RichText, Ui, Vec2, vec2};
use laglab_sim::course::lesson::{Check, Gauge, Reading};

use crate::controller::OpenStep;
use crate::theme::{self, SMALL, TITLE, Theme};
use crate::ui::icons::Icon;
use crate::ui::{script, widgets};

/// The thickness of the bars that show progress.
pub(super) const BAR: f32 = 4.0;

pub(super) fn show(ui: &mut Ui, step: &OpenStep, check: &Check) {
    let theme = Theme::of(ui);
    // A confirmed check keeps the figures that passed, which are those in its result.
    let confirmed = step.confirmation().map(|(_, judgement)| judgement);
    let judgement = confirmed.unwrap_or(&step.judgement);
    // After an error, the figures are those of the built-in code that took over.
    let is_own = confirmed.is_some() || step.script_error().is_none();
    let gauges = check.gauges(judgement.report.as_ref().filter(|_| is_own));
    let Some((main, others)) = gauges.split_first() else {
        return;
    };
    let ink = if confirmed.is_some() && !check.is_partial() {
        theme.good
    } else {
        theme.text_strong
    };
    line(ui, 22.0, |ui| {
        ui.label(value(main).font(theme::bold(TITLE + 1.0)).color(ink));
        ui.with_layout(Layout::left_to_right(Align::Center), |ui| {
            let label = ui.add(Label::new(main.label).wrap());
            label.on_hover_text(main.figure.figure().help);
        });
    });
    match confirmed {
        Some(_) if check.is_partial() => {
            verdict(
                ui,
                Icon::Help,
                theme.text_weak,
                &format!("One part of the task is met: {}", main.goal),
            );
        }
        Some(_) => verdict(
            ui,
            Icon::Check,
            theme.good,
            &format!("Confirmed: {}", main.goal),
        ),
        None => goal(ui, &main.goal, judgement.reading),
    }
    let is_measured = confirmed.is_some() || judgement.reading.share_measured >= 1.0;
    for gauge in others {
        line(ui, 15.0, |ui| {
            let ink = if gauge.met && is_measured {
                theme.good
            } else {
                theme.text
            };
            ui.label(value(gauge).size(SMALL + 0.5).color(ink));
            ui.with_layout(Layout::left_to_right(Align::Center), |ui| {
                let label = small(format!("{}: {}", gauge.label, gauge.goal)).weak();
                (ui.add(Label::new(label).wrap())).on_hover_text(gauge.figure.figure().help);
            });
        });
    }
    let miss = judgement.misses.first().filter(|_| step.has_tried);
    if let Some(fault) = script_fault(step) {
        verdict(ui, Icon::Warning, fault.ink(theme), &fault.text());
    } else if let Some(rejection) = step.rejection() {
        verdict(ui, Icon::Warning, theme.warning, &rejection.advice);
    } else if step.is_marking() {
        ui.label(small("Trying it in other runs, as marking will…".to_owned()).weak());
    } else if let Some(miss) = miss {
        verdict(ui, Icon::Warning, theme.warning, miss.advice());
    } else if confirmed.is_some() && check.is_partial() {
        let text =
            "Marking asks more than can be checked here. Read the task again before you go on.";
        ui.add(Label::new(small(text.to_owned()).weak()).wrap());
    }
}

pub(super) fn script_fault(step: &OpenStep) -> Option<script::Fault<'_>> {
    script::Fault::of(step.script_error(), step.misspelling.as_ref())
}

/// A sentence behind an icon.
pub(super) fn verdict(ui: &mut Ui, icon: Icon, ink: Color32, text: &str) {
    ui.with_layout(Layout::left_to_right(Align::Min), |ui| {
        ui.spacing_mut().item_spacing.x = 4.0;
        let (_, place) = ui.allocate_space(Vec2::splat(13.0));
        icon.paint(ui.painter(), place.translate(vec2(0.0, 1.0)), ink);
        ui.add(Label::new(widgets::coded(text, SMALL + 0.5, ink)).wrap());
    });
}

fn goal(ui: &mut Ui, goal: &str, reading: Reading) {
    let theme = Theme::of(ui);
    line(ui, 15.0, |ui| {
        ui.spacing_mut().item_spacing.x = 4.0;
        if reading.share_measured < 1.0 {
            let (_, track) = ui.allocate_space(vec2(40.0, BAR));
            let filled = track.with_max_x(track.lerp_inside([reading.share_measured as f32; 2]).x);
            ui.painter().rect_filled(track, BAR / 2.0, theme.hovered);
            ui.painter().rect_filled(filled, BAR / 2.0, theme.accent);
            let word = if reading.settled {
                "measuring"
            } else {
                "settling"
            };
            ui.label(small(word.to_owned()).weak());
        }
        ui.with_layout(Layout::left_to_right(Align::Center), |ui| {
            ui.add(Label::new(small(format!("Goal: {goal}")).weak()).wrap());
        });
    });
}

/// A row that is filled from the right.
fn line(ui: &mut Ui, height: f32, contents: impl FnOnce(&mut Ui)) {
    let size = vec2(ui.available_width(), height);
    ui.allocate_ui_with_layout(size, Layout::right_to_left(Align::Center), contents);
}

fn small(text: String) -> RichText {
    RichText::new(text).size(SMALL + 0.5)
}

/// Without the digits that would only flicker.
fn value(gauge: &Gauge<'_>) -> RichText {
    let legible = |value: f64| {
        let steps = match value.abs() {
            ..0.1 => 1000.0,
            ..10.0 => 100.0,
            ..100.0 => 10.0,
            _ => 1.0,
        };
        (value * steps).round() / steps
    };
    RichText::new(gauge.figure.format(gauge.value.map(legible)))
}
