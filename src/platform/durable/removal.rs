//! Removes one particular file, not whatever has its name.

use std::fs;
use std::io::{self, ErrorKind};
use std::path::Path;

use super::{rename_new, temporary_beside};

/// Removes `file` if it `is_unwanted`, and says whether it was.
///
/// Another program could replace it between a look and the removal. So it is looked at once more under
/// a hidden name, where no program can, and put back if it turns out to be another.
pub fn remove_if(file: &Path, owner: &str, is_unwanted: impl Fn(&Path) -> bool) -> io::Result<bool> {
    if !is_unwanted(file) {
        return Ok(false);
    }
    let aside = temporary_beside(file, owner);
    match fs::rename(file, &aside) {
        // A disk with no room for one more name is when deleting is needed most.
        Err(error) if matches!(error.kind(), ErrorKind::StorageFull | ErrorKind::QuotaExceeded) => {
            return fs::remove_file(file).map(|()| true);
        }
        // Over a network, a rename can take place and still report an error.
        Err(error) if aside.symlink_metadata().is_err() => return Err(error),
        _ => {}
    }
    let removed = if is_unwanted(&aside) { fs::remove_file(&aside).map(|()| true) } else { Ok(false) };
    if !matches!(removed, Ok(true)) {
        let in_plain_sight = file.with_file_name(format!("kept {:x}", fastrand::u32(..)));
        let in_plain_sight = in_plain_sight.with_extension(file.extension().unwrap_or_default());
        rename_new(&aside, file).or_else(|_| rename_new(&aside, &in_plain_sight))?;
    }
    removed
}
