//! Opening, saving and exporting, each as a background job that leaves the session alone if it fails.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use anyhow::Result;
use egui::Context;
use image::RgbaImage;

use super::context::PlotKind;
use super::dialogs::{Dialog, PathForm, Preview};
use super::intent::{Errand, Intent, Next};
use super::lesson::Page;
use super::messages::Message;
use super::window::Window;
use crate::render::{self, Offscreen};
use crate::storage::{self, Abandoned, Opened};
use crate::worker::Job;

/// A plot's picture is laid out at half this size, so that its text suits a slide.
const PLOT_PICTURE_PX: [u32; 2] = [1600, 800];
const OFFERED_SPOOLS: usize = 2;

impl Errand {
    pub(super) fn title(&self) -> &'static str {
        match self {
            Self::Open => "Open a file",
            Self::Attach(key) => key.declaration().label,
            Self::SaveSession(_) => "Save the session",
            Self::SaveScenario => "Save the scenario",
            Self::ExportCsv => "Export the figures",
            Self::ExportWindow => "Export the window",
            Self::ExportPlot(_) => "Export the plot",
        }
    }

    /// Waits for the desktop's file chooser. With no answer from it, goes on to the `typed` dialog.
    pub(super) fn browse(self, suggestion: Option<PathBuf>, typed: Dialog) -> Intent {
        let suggestion = suggestion.unwrap_or_default();
        let chooser = rfd::FileDialog::new().set_title(self.title());
        let chosen = match self.extension() {
            None => chooser.pick_file(),
            Some(extension) => chooser
                .add_filter(extension, &[extension])
                .set_directory(suggestion.parent().unwrap_or(&suggestion))
                .set_file_name(suggestion.file_name().unwrap_or_default().to_string_lossy())
                .save_file(),
        };
        // A desktop with no file chooser answers exactly as Cancel does.
        chosen.map_or(typed.into(), |path| Intent::Run(self, path))
    }

    /// The ending of the file that it writes.
    pub(super) fn extension(&self) -> Option<&'static str> {
        match self {
            Self::Open | Self::Attach(_) => None,
            Self::SaveSession(_) => Some("laglab"),
            Self::SaveScenario => Some("ron"),
            Self::ExportCsv => Some("csv"),
            Self::ExportWindow | Self::ExportPlot(_) => Some("png"),
        }
    }
}

impl Next {
    /// What opening `path` gave, with a warning if only part of it could be read.
    pub(crate) fn from_opened(path: &Path, opened: Opened) -> (Self, Option<String>) {
        match opened {
            Opened::Scenario(scenario) => (Self::Live(Box::new(scenario)), None),
            Opened::Lesson(lesson) => (Page::first(lesson).opening(), None),
            Opened::Session { recording, damage } => {
                let name = path.file_stem().unwrap_or_default().to_string_lossy();
                let next = Self::Recorded {
                    name: name.into_owned(),
                    recording: Box::new(recording),
                    rescued: None,
                };
                (next, damage)
            }
        }
    }
}

impl Window {
    /// The dialog that asks where to do `errand`.
    pub(super) fn ask(&self, errand: Errand) -> Dialog {
        let suggestion = self.suggested_path(&errand);
        let saves_run = matches!(
            errand,
            Errand::SaveSession(_) | Errand::SaveScenario | Errand::ExportCsv
        );
        let mut form = PathForm::new(errand, suggestion.as_deref());
        form.omits_what_if = saves_run && self.document.what_if.is_some();
        Dialog::Path(form)
    }

    fn suggested_path(&self, errand: &Errand) -> Option<PathBuf> {
        let last_folder = self
            .preferences
            .recent
            .first()
            .and_then(|file| file.parent());
        let folder = last_folder
            .map(Path::to_owned)
            .or(std::env::current_dir().ok());
        let name = match errand {
            Errand::ExportPlot(plot) => format!("{}-{plot}", self.document.name),
            _ => self.document.name.clone(),
        };
        // The name may come from someone else's file, and must not lead out of the folder.
        let name = name.replace(
            |letter: char| !letter.is_alphanumeric() && letter != '_',
            "-",
        );
        Some(folder?.join(name).with_extension(errand.extension()?))
    }

    pub(super) fn browse(&mut self, errand: Errand) {
        let (suggestion, typed) = (self.suggested_path(&errand), self.ask(errand.clone()));
        self.read("browse", move || Ok(vec![errand.browse(suggestion, typed)]));
    }

    pub(super) fn open(&mut self, path: PathBuf) {
        let threading = self.host.threading.clone();
        self.read("open", move || {
            let opened = storage::open(&path);
            let is_ours = path.extension().is_some_and(|ending| {
                ["ron", "laglab"]
                    .iter()
                    .any(|ours| ending.eq_ignore_ascii_case(ours))
            });
            if opened.is_err() && path.is_file() && !is_ours {
                return Ok(vec![
                    Dialog::Preview(Preview::new(path, None, &threading)).into(),
                ]);
            }
            let (next, damage) = Next::from_opened(&path, opened?);
            let mut intents = vec![Intent::Replace(next)];
            intents.extend(damage.map(Message::problem).map(Intent::Say));
            intents.extend(path.is_file().then_some(Intent::Remember(path)));
            Ok(intents)
        });
    }

    pub(super) fn open_example(&mut self, name: &'static str) {
        self.read("open", move || {
            Ok(vec![Intent::Replace(Next::Recorded {
                name: name.to_owned(),
                recording: Box::new(storage::open_example(name)?),
                rescued: None,
            })])
        });
    }

    pub(super) fn offer_recovery(&mut self) {
        let Some(folder) = self.host.spool_folder.clone() else {
            return;
        };
        self.read("look for spools", move || {
            let spools = storage::abandoned(&folder).into_iter().take(OFFERED_SPOOLS);
            let offers = spools.map(|spool| {
                // One that cannot be read is still offered: recovering it will say why.
                let held = spool.open().ok();
                Intent::Say(Message::recovery(Arc::new(spool), held.as_ref()))
            });
            Ok(offers.collect())
        });
    }

    pub(super) fn recover(&mut self, spool: Arc<Abandoned>) {
        self.read("recover", move || {
            Ok(vec![Intent::Replace(Next::Recorded {
                name: "recovered".to_owned(),
                recording: Box::new(spool.open()?),
                rescued: Some(spool),
            })])
        });
    }

    pub(super) fn run_errand(&mut self, errand: Errand, path: PathBuf, ctx: &Context) {
        let recording = self.document.recording.clone();
        match errand {
            Errand::Open => self.open(path),
            Errand::Attach(key) => {
                let preview = Preview::new(path, Some(key), &self.host.threading);
                self.dialog = Some(Dialog::Preview(preview));
            }
            Errand::SaveSession(next) => {
                let receipt = self.document.receipt();
                self.write(path, move |path| {
                    storage::save_session(path, &recording)?;
                    receipt();
                    let remember = Intent::Remember(path.to_owned());
                    Ok([remember]
                        .into_iter()
                        .chain(next.map(Intent::ReplaceNow))
                        .collect())
                });
            }
            Errand::SaveScenario => self.write(path, move |path| {
                storage::save_scenario(path, recording.scenario())?;
                Ok(vec![Intent::Remember(path.to_owned())])
            }),
            Errand::ExportCsv => self.write(path, move |path| {
                storage::export_csv(path, &recording).map(|()| Vec::new())
            }),
            Errand::ExportWindow => {
                let picture = Offscreen::like(ctx).picture(|ui| self.draw(ui, &mut Vec::new()));
                self.write_picture(path, picture);
            }
            Errand::ExportPlot(plot) => {
                let picture = self.plot_picture(plot);
                self.write_picture(path, picture);
            }
        }
    }

    fn plot_picture(&self, plot: PlotKind) -> RgbaImage {
        let ctx = Self::panel_context(
            &self.document,
            self.playhead.tick,
            self.gaze,
            self.focus.tab,
        );
        let mut plots = self.parts.plots.for_picture();
        Offscreen::new(PLOT_PICTURE_PX, self.preferences.theme())
            .with_pixels_per_point(2.0)
            .picture(|ui| {
                egui::CentralPanel::default().show(ui, |ui| plots.show(ui, &ctx, &[plot]));
            })
    }

    fn write_picture(&mut self, path: PathBuf, picture: RgbaImage) {
        self.write(path, move |path| {
            render::save_png(path, &picture).map(|()| Vec::new())
        });
    }

    pub(super) fn read(
        &mut self,
        name: &str,
        work: impl FnOnce() -> Result<Vec<Intent>> + Send + 'static,
    ) {
        self.reads
            .push(Job::start(&self.host.threading, name, |_| work()));
    }

    fn write(
        &mut self,
        path: PathBuf,
        work: impl FnOnce(&Path) -> Result<Vec<Intent>> + Send + 'static,
    ) {
        self.writes
            .push(Job::start(&self.host.threading, "write", move |_| {
                let mut intents = work(&path)?;
                intents.push(Intent::Say(Message::done(format!(
                    "Saved {}",
                    path.display()
                ))));
                Ok(intents)
            }));
    }
}
