//! Everything that can be set, declared once.
//!
//! [`declarations`] is the only list: the typed [`Settings`], `--set`, scenario files, the window's
//! panel and the reference page all derive from it.

mod attachment;
mod declaration;
mod groups;
mod key;
mod preset;
mod resolved;
mod table;
mod value;

pub use attachment::{Attachment, Loader, no_files};
pub use declaration::{Declaration, Group, Kind};
pub use groups::{ArenaSettings, ClientSettings, LockstepSettings, ServerSettings, WireSettings};
pub use key::Key;
pub use preset::ClientPreset;
pub use resolved::Settings;
pub use table::declarations;
pub use value::Value;

/// A new value for a key.
pub type Change = (Key, Value);

/// Reads `KEY=VALUE`, as typed after `--set`.
pub fn parse_change(text: &str, load: &mut Loader<'_>) -> Result<Change, SettingError> {
    let (key, value) = text
        .split_once('=')
        .ok_or_else(|| SettingError::NotAChange(excerpt(text)))?;
    let key: Key = key.parse()?;
    Ok((key, key.parse(value, load)?))
}

/// Why a key or a value was refused.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
#[non_exhaustive]
pub enum SettingError {
    /// The text has no `=`.
    #[error("`{0}` is not of the form KEY=VALUE")]
    NotAChange(String),
    /// No setting has this key.
    #[error("unknown setting `{key}`; did you mean `{nearest}`?")]
    UnknownKey {
        /// As typed.
        key: String,
        /// The most alike of the real keys.
        nearest: String,
    },
    /// The `N` of `clients.N` is no client's number.
    #[error("in `{0}`, clients are numbered from 1 to 16")]
    UnknownClient(String),
    /// The key does not take this value.
    #[error("`{key}` cannot be `{value}`: {expected}")]
    BadValue {
        /// Which setting.
        key: Key,
        /// As typed.
        value: String,
        /// What it does take.
        expected: String,
    },
    /// A file that a setting names cannot be read or understood.
    #[error("{name}: {cause}")]
    File {
        /// The file's name.
        name: String,
        /// What is wrong with it.
        cause: String,
    },
    /// Some clients would be in lockstep and others not.
    #[error("lockstep is for all clients or none: set only `client.mode`, not one client's")]
    PartialLockstep,
}

/// The form in which names are compared, so that `FastForward` is `fast_forward`.
pub(crate) fn folded(name: &str) -> String {
    let kept = name.chars().filter(|c| !matches!(c, '_' | '-' | ' '));
    kept.flat_map(char::to_lowercase).collect()
}

/// The candidate most like `typed`, for a "did you mean".
pub fn nearest<T: AsRef<str>>(typed: &str, candidates: impl IntoIterator<Item = T>) -> Option<T> {
    let typed = folded(&excerpt(typed));
    let likeness = |candidate: &T| {
        let candidate = folded(candidate.as_ref());
        // Shared letter pairs find a key whose prefix or unit was left out; edits find a typo.
        strsim::sorensen_dice(&typed, &candidate)
            + strsim::normalized_damerau_levenshtein(&typed, &candidate)
    };
    let scored = candidates.into_iter().map(|name| (likeness(&name), name));
    let best = scored.min_by(|(a, _), (b, _)| b.total_cmp(a));
    best.map(|(_, name)| name)
}

/// The start of `text`, short enough for a message.
pub(crate) fn excerpt(text: &str) -> String {
    let line = text.lines().next().unwrap_or_default();
    let start: String = line.chars().take(60).collect();
    let cut = if start.len() < text.len() { "..." } else { "" };
    format!("{start}{cut}")
}

#[cfg(test)]
mod tests;
