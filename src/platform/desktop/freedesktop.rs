//! Linux and the BSDs.

use std::collections::HashMap;
use std::env;
use std::ffi::OsStr;
use std::io::{self, ErrorKind};
use std::path::{Path, PathBuf};
use std::process::Command;

use super::{launch, open_with_default, percent_encoded};

pub const OPENER: &str = "xdg-open";

const KNOWN_EDITORS: [&str; 5] = ["gimp", "darktable", "krita", "rawtherapee", "pinta"];
/// The opener takes one file, and each may get a window of its own.
const MOST_WINDOWS: usize = 16;

pub fn has_display() -> bool {
    is_wayland() || is_set("DISPLAY")
}

/// The window library prefers it where there are both.
pub fn is_wayland() -> bool {
    is_set("WAYLAND_DISPLAY") || is_set("WAYLAND_SOCKET")
}

fn is_set(variable: &str) -> bool {
    env::var_os(variable).is_some_and(|value| !value.is_empty())
}

pub fn show_in_file_manager(path: &Path) -> io::Result<()> {
    let uri = format!("file://{}", percent_encoded(path));
    let selected = Command::new("dbus-send")
        .args(["--session", "--print-reply", "--reply-timeout=10000", "--dest=org.freedesktop.FileManager1"])
        .args(["/org/freedesktop/FileManager1", "org.freedesktop.FileManager1.ShowItems"])
        .args([&format!("array:string:{uri}"), "string:"])
        .output();
    match selected {
        Ok(answer) if answer.status.success() => Ok(()),
        _ => open_with_default(path.parent().unwrap_or(path)),
    }
}

pub fn open_in_default_editor(files: &[PathBuf]) -> io::Result<()> {
    let mut by_extension = HashMap::new();
    let opens_elsewhere = |file: &'_ PathBuf| {
        *by_extension.entry(file.extension().map(OsStr::to_owned)).or_insert_with(|| has_other_default(file))
    };
    if files.len() <= MOST_WINDOWS && files.iter().all(opens_elsewhere) {
        return files.iter().try_for_each(|file| open_with_default(file));
    }
    let mut attempts = KNOWN_EDITORS.into_iter().map(|editor| launch(Command::new(editor).args(files)));
    let installed =
        attempts.find(|attempt| !matches!(attempt, Err(error) if error.kind() == ErrorKind::NotFound));
    installed.unwrap_or_else(|| Err(io::Error::new(ErrorKind::NotFound, "choose an editor in the settings")))
}

/// Whether the desktop has a default program for `file`, other than Kinora.
fn has_other_default(file: &Path) -> bool {
    let query = |what: &str, about: &OsStr| {
        let answer = Command::new("xdg-mime").args(["query", what]).arg(about).output().ok()?;
        Some(str::from_utf8(&answer.stdout).ok()?.trim().to_owned()).filter(|answer| !answer.is_empty())
    };
    let program =
        query("filetype", file.as_ref()).and_then(|media_type| query("default", media_type.as_ref()));
    program.is_some_and(|program| !program.to_lowercase().contains("kinora"))
}
