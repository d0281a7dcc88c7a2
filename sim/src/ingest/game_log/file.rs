//! A log to be read, and why one cannot be.

use std::fmt;
use std::io::Read;
use std::path::Path;

/// One process's log, which may be gzipped.
pub struct LogFile {
    /// What errors call it. A recording keeps only the part after the last folder.
    pub name: String,
    /// Its length in bytes, or zero if that is not known.
    pub len: u64,
    /// The `t` of its last line, where that is quick to find. A log that is too long is then
    /// refused before it is read.
    pub last_t: Option<f64>,
    pub source: Box<dyn Read + Send>,
}

/// A file's name without its folders, which may hold the user's name.
pub(super) fn base_name(file: &str) -> &str {
    let name = Path::new(file).file_name();
    name.and_then(|name| name.to_str()).unwrap_or(file)
}

/// Why logs cannot be imported.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub struct LogError {
    /// The file or files at fault.
    pub file: String,
    /// From 1.
    pub line: Option<usize>,
    pub cause: String,
}

impl LogError {
    pub(super) fn in_file(file: &str, cause: impl Into<String>) -> Self {
        Self {
            file: file.into(),
            line: None,
            cause: cause.into(),
        }
    }
}

impl fmt::Display for LogError {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.line {
            Some(line) => write!(out, "{}: line {line}: {}", self.file, self.cause),
            None => write!(out, "{}: {}", self.file, self.cause),
        }
    }
}
