//! Poses the window for a picture, on virtual time and with no screen.

use anyhow::{Context as _, Result, ensure};
use image::RgbaImage;
use laglab_netcore::time::Micros;
use laglab_sim::recording::MarkKind;
use laglab_sim::scenario::Action;
use laglab_sim::settings::Change;

use super::context::InspectorTab;
use super::intent::Next;
use super::preferences::Preferences;
use super::timeline;
use super::window::{Host, Window};
use crate::render::Offscreen;

pub(crate) struct Sitting {
    window: Window,
    screen: Offscreen,
}

impl Sitting {
    pub fn new(first: Next, preferences: Preferences, size_px: [u32; 2]) -> Result<Self> {
        let zoom = preferences.presenting_zoom(size_px[1] as f32);
        let screen = Offscreen::new(size_px, preferences.theme());
        Ok(Self {
            screen: screen.with_pixels_per_point(zoom.unwrap_or(1.0)),
            window: Window::new(Host::VIRTUAL, first, preferences)?,
        })
    }

    pub fn go_to(&mut self, time: Micros) -> Result<()> {
        let tick = self.window.recording().tick_rate().tick_at(time);
        self.window.run_or_seek(tick);
        let end_s = self.window.recording().duration().as_secs_f64();
        ensure!(
            self.window.cursor() == tick,
            "the session ends at {end_s:.3} s"
        );
        // Drawn as it looks while playing, though no time passes.
        self.window.playhead.playing = true;
        Ok(())
    }

    /// Does the task of the lesson's step, at the cursor.
    pub fn solve(&mut self) -> Result<()> {
        self.window.solve()
    }

    /// Starts a what-if at the cursor.
    pub fn branch(&mut self, changes: Vec<Change>) -> Result<()> {
        for (key, value) in changes {
            self.window.branch(Action::Set(key, value))?;
        }
        self.window
            .document
            .what_if
            .as_mut()
            .map_or(Ok(()), |what_if| what_if.catch_up())
    }

    pub fn select_last(&mut self, kind: MarkKind) -> Result<()> {
        let (window, name) = (&mut self.window, timeline::name_of(kind));
        let recording = window.document.original();
        let found = recording
            .marks(..=window.cursor())
            .rfind(|mark| mark.kind == kind);
        let mark = found.with_context(|| format!("there is no {name} up to that moment"))?;
        timeline::visit(recording, mark)
            .into_iter()
            .try_for_each(|action| window.obey_panel(action))
    }

    pub fn picture(&mut self, tab: Option<InspectorTab>) -> RgbaImage {
        let window = &mut self.window;
        if let Some(tab) = tab {
            window.open_tab(tab);
        }
        window.advance_to(window.clock);
        self.screen.picture(|ui| window.draw(ui, &mut Vec::new()))
    }
}
