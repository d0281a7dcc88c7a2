//! Asks for a path, typed or from the desktop's file chooser, which some desktops lack.

use std::path::{Path, PathBuf};

use egui::{TextEdit, Ui};

use super::{Answer, buttons, first_field};
use crate::theme::Theme;
use crate::ui::intent::{Errand, Intent};
use crate::ui::widgets;

pub(crate) struct PathForm {
    pub(super) errand: Errand,
    typed: String,
    /// A what-if is on show, and the file will hold only the original.
    pub omits_what_if: bool,
}

impl PathForm {
    pub fn new(errand: Errand, suggestion: Option<&Path>) -> Self {
        let typed = suggestion.map(|path| path.display().to_string());
        Self {
            errand,
            typed: typed.unwrap_or_default(),
            omits_what_if: false,
        }
    }

    pub(super) fn show(&mut self, ui: &mut Ui) -> Answer {
        let entered = first_field(ui, "Path", TextEdit::singleline(&mut self.typed));
        let extension = self.errand.extension();
        let path = tidy(&self.typed, extension);
        let replaces = extension.is_some() && path.as_deref().is_some_and(Path::is_file);
        let verb = if replaces {
            ui.colored_label(Theme::of(ui).warning, "A file of that name exists.");
            "Replace file"
        } else {
            widgets::hint(ui, self.explanation());
            extension.map_or("Open file", |_| "Save file")
        };
        if self.omits_what_if {
            let warning = "This saves the original. To save the what-if, press Keep first.";
            ui.colored_label(Theme::of(ui).warning, warning);
        }
        buttons(ui, "Cancel", |ui| {
            let confirm = ui.add_enabled_ui(path.is_some(), |ui| widgets::primary_button(ui, verb));
            // Enter alone never overwrites.
            let confirmed = confirm.inner.clicked() || (entered && !replaces);
            if ui.button("Browse…").clicked() {
                return Some(Answer::Given(Intent::Browse(self.errand.clone())));
            }
            let path = path.filter(|_| confirmed)?;
            Some(Answer::Given(Intent::Run(self.errand.clone(), path)))
        })
    }

    fn explanation(&self) -> &'static str {
        match self.errand {
            Errand::Open => {
                "A session, a scenario, a latency log or a motion table. You can also drop one on the window."
            }
            Errand::Attach(key) => key.declaration().help,
            Errand::SaveSession(_) => "Everything that happened, down to each packet's bytes.",
            Errand::SaveScenario => {
                "The settings, the seed and every timed input, as text to edit."
            }
            Errand::ExportCsv => "A row for each client at each tick, with units in the headers.",
            Errand::ExportWindow | Errand::ExportPlot(_) => {
                "A PNG picture of the moment at the cursor."
            }
        }
    }
}

/// A path as people type or paste it: perhaps quoted, starting at `~`, or with no `extension`.
fn tidy(typed: &str, extension: Option<&str>) -> Option<PathBuf> {
    let bare = Path::new(typed.trim().trim_matches(['"', '\'']));
    bare.file_name()?;
    let mut path = match (bare.strip_prefix("~"), std::env::home_dir()) {
        (Ok(rest), Some(home)) => home.join(rest),
        _ => bare.to_owned(),
    };
    if let Some(extension) = extension.filter(|_| path.extension().is_none() && !path.is_dir()) {
        path.set_extension(extension);
    }
    Some(path)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn pasted_paths_lose_their_quotes_and_gain_an_extension() {
        assert_eq!(
            tidy(" \"runs/a b\"\n", Some("csv")),
            Some("runs/a b.csv".into())
        );
        assert_eq!(tidy("a.txt", Some("csv")), Some("a.txt".into()));
        assert_eq!(
            tidy("~/a", None),
            std::env::home_dir().map(|home| home.join("a"))
        );
        assert_eq!(tidy("  ", Some("csv")), None);
    }
}
