//! The platform on Linux, Windows and macOS.

mod draft;
mod growing;
mod guard;
pub(crate) mod interrupt;
mod shared_text;
mod unfinished;

use std::fs::{self, File};
use std::io::{self, Read, Seek};
use std::path::{Path, PathBuf};
use std::time::SystemTime;

use anyhow::Result;
use laglab_netcore::time::Micros;
use laglab_sim::evidence::recording::Disk;

pub(crate) use self::draft::Draft;
pub(crate) use self::growing::{GrowingFile, create_in, lengths_in, private_text};
pub(crate) use self::guard::{check_kind, guard_files, note_attachments, stop_guarding_files};
pub(crate) use self::shared_text::update_shared_text;
use super::{FileRequest, Job, Threading};

/// The time since 1970.
pub(crate) fn wall_clock() -> Micros {
    let since_1970 = SystemTime::UNIX_EPOCH.elapsed().unwrap_or_default();
    Micros(since_1970.as_micros() as i64)
}

/// The bytes of the file called `name`.
pub(crate) fn open_file(name: &Path) -> io::Result<impl Read + Seek + use<>> {
    guard::note_file(name);
    File::open(name)
}

pub(crate) fn is_file(name: &Path) -> bool {
    name.is_file()
}

/// Where a file or a folder really is, with every link followed.
pub(crate) fn real_path(name: &Path) -> Option<PathBuf> {
    fs::canonicalize(name).ok()
}

/// The files among [`entries_in`] `folder`.
pub(crate) fn files_in(folder: &Path) -> io::Result<Vec<PathBuf>> {
    let mut files = entries_in(folder)?;
    files.retain(|path| path.is_file());
    Ok(files)
}

/// What is in `folder`, in order of name, without what a desktop leaves there and hides.
pub(crate) fn entries_in(folder: &Path) -> io::Result<Vec<PathBuf>> {
    let mut files = Vec::new();
    for entry in fs::read_dir(folder)? {
        let entry = entry?;
        let name = entry.file_name().to_string_lossy().to_lowercase();
        let is_hidden =
            name.starts_with('.') || ["__macosx", "desktop.ini", "thumbs.db"].contains(&&*name);
        files.extend((!is_hidden).then(|| entry.path()));
    }
    files.sort();
    Ok(files)
}

/// Whether there is a file called `name` with just these bytes.
pub(crate) fn holds(name: &Path, bytes: &[u8]) -> bool {
    let is_as_long = fs::metadata(name).is_ok_and(|file| file.len() == bytes.len() as u64);
    is_as_long && fs::read(name).is_ok_and(|held| held == bytes)
}

pub(crate) fn make_folder(name: &Path) -> io::Result<()> {
    fs::create_dir_all(name)
}

/// Shows the desktop's file chooser, and hands what was chosen to `then`. A desktop with no
/// chooser answers exactly as Cancel does.
pub(crate) fn choose_file<T: Send + 'static>(
    request: FileRequest,
    threading: &Threading,
    then: impl FnOnce(Vec<PathBuf>) -> Result<T> + Send + 'static,
) -> Job<T> {
    Job::start(threading, "browse", move |_| {
        let suggestion = request.suggestion.unwrap_or_default();
        let chooser = rfd::FileDialog::new().set_title(request.title);
        then(match request.extension {
            None if request.is_folder => Vec::from_iter(chooser.pick_folder()),
            None => chooser.pick_files().unwrap_or_default(),
            Some(extension) => chooser
                .add_filter(extension, &[extension])
                .set_directory(suggestion.parent().unwrap_or(&suggestion))
                .set_file_name(suggestion.file_name().unwrap_or_default().to_string_lossy())
                .save_file()
                .into_iter()
                .collect(),
        })
    })
}

/// Where spools and answers are kept: with the user's application data, or in `LAGLAB_DATA_DIR`.
pub(crate) fn data_dir() -> Option<PathBuf> {
    let chosen = std::env::var_os("LAGLAB_DATA_DIR").map(PathBuf::from);
    chosen.or_else(|| eframe::storage_dir("laglab"))
}

pub(crate) fn spool_dir() -> Option<PathBuf> {
    Some(data_dir()?.join("spool"))
}

/// Has each long recording keep its chunks in a nameless file, which goes however the process ends.
/// It lies beside the spools, since the folder for temporary files is often memory itself.
pub(crate) fn let_recordings_use_the_disk() {
    let disk = Disk {
        allowance_bytes: 8 << 20,
        new_file: || {
            let folder = spool_dir().ok_or(io::ErrorKind::NotFound)?;
            fs::create_dir_all(&folder)?;
            Ok(Box::new(tempfile::tempfile_in(folder)?))
        },
    };
    disk.install();
}

/// Whether a file dropped on the window arrives. winit delivers none on Wayland, which it uses
/// whenever it can.
pub(crate) fn takes_drops() -> bool {
    let is_set = |name: &&str| std::env::var_os(name).is_some_and(|value| !value.is_empty());
    cfg!(any(windows, target_os = "macos"))
        || !["WAYLAND_DISPLAY", "WAYLAND_SOCKET"].iter().any(is_set)
}

/// Closes the console that Windows opens for a double click. One that a shell shares stays.
pub(crate) fn leave_own_console() {
    #[cfg(windows)]
    {
        use win32console::console::WinConsole;

        let mut sharing = WinConsole::get_process_list().unwrap_or_default();
        // The list is padded with zeros.
        sharing.retain(|&id| id != 0);
        if sharing == [std::process::id()] {
            let _ = WinConsole::free_console();
        }
    }
}

/// The address that a copied link starts with: `LAGLAB_SITE`, as it is now or was at the build.
pub(crate) fn site() -> Option<String> {
    let built_with = option_env!("LAGLAB_SITE").map(str::to_owned);
    let site = std::env::var("LAGLAB_SITE").ok().or(built_with);
    site.filter(|site| !site.is_empty())
}

/// Runs `work`, which opens the files that a link names. Here they are in the current folder.
pub(crate) fn with_linked_files<T: Send + 'static>(
    threading: &Threading,
    mut work: impl FnMut() -> Result<T> + Send + 'static,
) -> Job<T> {
    Job::start(threading, "open a link", move |_| work())
}
