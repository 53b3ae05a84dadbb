//! What a file's name suggests. Listings go by this; decoding goes by the content.

use std::borrow::Cow;
use std::path::Path;

const PICTURES: &[&str] = &[
    "jpg", "jpeg", "jpe", "jfif", "jfi", "jif", "mpo", "png", "apng", "gif", "webp", "heic", "heif", "hif",
    "avif", "avifs", "jxl", "tif", "tiff", "btf", "svg", "svgz", "bmp", "dib", "ico", "qoi", "pnm", "pbm",
    "pgm", "ppm", "pam", "tga",
];
const RAWS: &[&str] =
    &["cr2", "cr3", "crw", "nef", "nrw", "arw", "sr2", "dng", "raf", "orf", "rw2", "rwl", "pef", "srw"];
/// These cannot be shown, but their sidecars are still their own.
const OTHER_RAWS: &[&str] = &["srf", "3fr", "iiq", "erf", "kdc", "dcr", "mef", "mos", "mrw"];

pub fn raw_extensions() -> impl Iterator<Item = &'static str> {
    RAWS.iter().chain(OTHER_RAWS).copied()
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum NameKind {
    Picture,
    Raw,
}

/// `None` for a file that is not worth opening.
pub fn kind_of_name(path: &Path) -> Option<NameKind> {
    let mut kinds = [(PICTURES, NameKind::Picture), (RAWS, NameKind::Raw)].into_iter();
    kinds.find(|(known, _)| has_any_extension(path, known.iter().copied())).map(|(_, kind)| kind)
}

pub fn is_raw(path: &Path) -> bool {
    has_any_extension(path, raw_extensions())
}

pub fn is_sidecar(path: &Path) -> bool {
    has_extension(path, "xmp")
}

/// In any case.
pub fn has_extension(path: &Path, extension: &str) -> bool {
    has_any_extension(path, [extension])
}

fn has_any_extension<'a>(path: &Path, known: impl IntoIterator<Item = &'a str>) -> bool {
    path.extension().is_some_and(|own| known.into_iter().any(|known| own.eq_ignore_ascii_case(known)))
}

/// The last part of the path, for the user to read.
pub fn name_of(path: &Path) -> Cow<'_, str> {
    printable(path.file_name().unwrap_or(path.as_os_str()).to_string_lossy())
}

/// On one line, and with nothing that a terminal would obey.
pub fn printable(text: Cow<'_, str>) -> Cow<'_, str> {
    if text.contains(char::is_control) { text.replace(char::is_control, " ").into() } else { text }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_the_last_extension_counts_in_any_case() {
        let kind = |name: &str| (kind_of_name(name.as_ref()).is_some(), is_raw(name.as_ref()));
        assert_eq!(kind("trip/IMG_1.JpEg"), (true, false));
        assert_eq!(kind("IMG_1.CR3"), (true, true));
        assert_eq!(kind("IMG_1.IIQ"), (false, true));
        assert_eq!(kind("IMG_1.CR3.xmp"), (false, false));
        assert_eq!(kind("jpg"), (false, false));
    }
}
