//! What a command tells the user beside its result.

use laglab_sim::words::note::Note;
use laglab_sim::words::printable;
use serde::Serialize;

/// The notes that have been printed on standard error. It serialises as the JSON's `notes`.
#[derive(Default, Serialize)]
#[serde(transparent)]
pub(crate) struct Notes(Vec<Note>);

impl Notes {
    pub fn told(&self) -> &[Note] {
        &self.0
    }

    /// Prints those of `notes` that are new, and keeps them.
    pub fn tell(&mut self, notes: impl IntoIterator<Item = Note>) {
        for note in notes {
            if !self.0.contains(&note) {
                // A name in a file must not be able to steer the terminal.
                eprintln!("{}", printable(&note));
                self.0.push(note);
            }
        }
    }
}
