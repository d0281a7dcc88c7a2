//! What the window remembers between starts. egui keeps the sizes of the panels itself.

use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};

const RECENT_FILES: usize = 8;
/// Presenting scales the window to about this many points high, and by at least this much.
const PRESENTING_HEIGHT: f32 = 660.0;
const LEAST_PRESENTING_ZOOM: f32 = 1.2;

#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(default)]
pub(crate) struct Preferences {
    pub light: bool,
    /// Large type, for a projector.
    pub presenting: bool,
    pub overlays: Overlays,
    /// Newest first.
    pub recent: Vec<PathBuf>,
    at_desk: Panels,
    on_stage: Panels,
}

/// Which panels surround the views.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub(crate) struct Panels {
    pub settings: bool,
    pub plots: bool,
    pub inspector: bool,
}

/// What is drawn over a client's view.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub(crate) struct Overlays {
    pub ghost: bool,
    pub trails: bool,
}

impl Default for Preferences {
    fn default() -> Self {
        let panels = |inspector| Panels {
            settings: true,
            plots: true,
            inspector,
        };
        Self {
            light: false,
            presenting: false,
            overlays: Overlays {
                ghost: true,
                trails: true,
            },
            recent: Vec::new(),
            at_desk: panels(true),
            on_stage: panels(false),
        }
    }
}

impl Preferences {
    /// Presenting has a set of its own, since large type leaves room for fewer.
    pub fn panels(&mut self) -> &mut Panels {
        if self.presenting {
            &mut self.on_stage
        } else {
            &mut self.at_desk
        }
    }

    pub fn reset_panels(&mut self) {
        let usual = Self::default();
        (self.at_desk, self.on_stage) = (usual.at_desk, usual.on_stage);
    }

    /// How much to enlarge a window of this height, if presenting.
    pub fn presenting_zoom(&self, height: f32) -> Option<f32> {
        self.presenting
            .then(|| (height / PRESENTING_HEIGHT).max(LEAST_PRESENTING_ZOOM))
    }

    pub fn theme(&self) -> egui::Theme {
        egui::Theme::from_dark_mode(!self.light)
    }

    pub fn remember(&mut self, file: &Path) {
        if let Ok(file) = std::path::absolute(file) {
            self.recent.retain(|known| *known != file);
            self.recent.insert(0, file);
            self.recent.truncate(RECENT_FILES);
        }
    }
}
