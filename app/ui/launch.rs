//! Puts a window on the desktop.

use std::sync::Arc;

use anyhow::{Result, anyhow};
use eframe::{App, CreationContext, Frame, NativeOptions, Storage};
use egui::{Context, Ui, Vec2, ViewportBuilder, ViewportCommand, vec2};

use super::intent::{Intent, Next};
use super::messages::Message;
use super::window::{Host, Window};
use crate::cli::interrupt;
use crate::storage;
use crate::worker::Threading;

const SIZE: Vec2 = vec2(1440.0, 900.0);
const LEAST_SIZE: Vec2 = vec2(1024.0, 600.0);

/// Opens the main window on `first`, and returns when it closes.
pub(crate) fn open(first: Next, warning: Option<String>) -> Result<()> {
    launch("Laglab", SIZE, |creation| {
        let ctx = creation.egui_ctx.clone();
        let host = Host {
            threading: Threading::Background(Arc::new(move || ctx.request_repaint())),
            spool_folder: storage::spool_dir(),
        };
        let remembered = creation
            .storage
            .and_then(|kept| eframe::get_value(kept, eframe::APP_KEY));
        let mut window = Window::new(host, first, remembered.unwrap_or_default())?;
        if let Some(warning) = warning {
            window.obey(Intent::Say(Message::problem(warning)), &creation.egui_ctx);
        }
        creation.egui_ctx.set_theme(window.preferences.theme());
        Ok(Box::new(Desktop(window)))
    })
}

/// Runs an app in Laglab's theme until it closes. Each `title` remembers its own layout.
pub(crate) fn launch<'a>(
    title: &str,
    size: Vec2,
    create: impl FnOnce(&CreationContext) -> Result<Box<dyn App + 'a>> + 'a,
) -> Result<()> {
    let viewport = ViewportBuilder::default()
        .with_title(title)
        .with_app_id(title.to_lowercase().replace(' ', "-"))
        .with_inner_size(size)
        .with_min_inner_size(LEAST_SIZE.min(size))
        .with_icon(super::logo::icon());
    let options = NativeOptions {
        viewport,
        ..NativeOptions::default()
    };
    let creator = Box::new(|creation: &CreationContext| {
        crate::theme::install(&creation.egui_ctx);
        creation.egui_ctx.set_theme(egui::Theme::Dark);
        Ok(create(creation)?)
    });
    eframe::run_native(title, options, creator).map_err(|error| {
        let cause = match error {
            eframe::Error::AppCreation(error) => return anyhow!(error),
            eframe::Error::WinitEventLoop(_) => {
                "there is no display to open a window on".to_owned()
            }
            other => format!("the display could not give an OpenGL window ({other})"),
        };
        anyhow!("{cause}. `laglab run SCENARIO` and `laglab shot` work without one.")
    })
}

struct Desktop(Window);

impl App for Desktop {
    fn logic(&mut self, ctx: &Context, _: &mut Frame) {
        self.0.catch_up(ctx);
        if self.0.document.endpoint().is_some() {
            // Closing says goodbye to the other side, which being killed would not.
            let ctx = ctx.clone();
            interrupt::listen(move || ctx.send_viewport_cmd(ViewportCommand::Close));
        }
    }

    fn ui(&mut self, ui: &mut Ui, _: &mut Frame) {
        self.0.interact(ui);
    }

    fn save(&mut self, storage: &mut dyn Storage) {
        eframe::set_value(storage, eframe::APP_KEY, &self.0.preferences);
    }
}
