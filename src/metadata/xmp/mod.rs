//! Marks in XMP: finding sidecars, reading what they state, and changing nothing but that.

mod encoding;
mod former;
mod layout;
mod packet;
mod properties;
mod sidecar;
#[cfg(test)]
mod tests;

pub use packet::Unparsable;
pub use properties::{Edit, edit};
pub use sidecar::{Sidecar, find_sidecars, full_name_sidecar, may_create_by_stem, stem_sidecar};

use crate::base::{Marks, Orientation, Photo};
use properties::Stated;

/// The marks of a photo, from its sidecars and its `embedded` packet. Blocks on the file system.
///
/// `orientation` is the shown file's own. The photo's companions are taken on trust.
pub fn read_marks(photo: &Photo, embedded: Option<&[u8]>, orientation: Orientation) -> Marks {
    marks_from(photo, &find_sidecars(photo), embedded, orientation)
}

/// Each property comes from the first sidecar that states it, or else from the embedded packet.
pub fn marks_from(
    photo: &Photo,
    sidecars: &[Sidecar],
    embedded: Option<&[u8]>,
    orientation: Orientation,
) -> Marks {
    // An orientation says how one file's pixels are stored, so it holds for no other file. In an
    // embedded packet it only repeats EXIF, and is often stale.
    let stated = sidecars
        .iter()
        .filter_map(|sidecar| {
            Some((sidecar.bytes.as_deref().ok()?, sidecar.describes.as_ref() == Some(&photo.path)))
        })
        .chain(embedded.map(|bytes| (bytes, false)))
        .map(|(bytes, orients)| {
            let stated = Stated::read(bytes);
            Stated { orientation: stated.orientation.filter(|_| orients), ..stated }
        })
        .fold(Stated::default(), Stated::or);
    let turned = stated.orientation.filter(|turned| turned.mirrored == orientation.mirrored);
    Marks {
        stars: stated.stars.unwrap_or(0),
        rejected: stated.rejected.unwrap_or(false),
        label: stated.label.flatten(),
        turns: turned.map_or(0, |turned| (4 + turned.turns - orientation.turns) % 4),
    }
}
