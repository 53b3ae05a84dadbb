//! HEIC and AVIF: one container, with HEVC or AV1 inside.

mod codec;
mod container;
mod geometry;
mod item;
mod mosaic;
#[cfg(test)]
mod tests;

use oxideav_heif::HeifError;

use container::Container;
use item::{Codec, Item};

use super::header::tiff_structure;
use super::ycbcr::Signal;
use super::{ColourSpace, Format, Header, Layout, Raster, Rendition, Request};
use crate::base::{Input, LoadError, LoadResult};

const BRANDS: &[&[u8; 4]] = &[b"mif1", b"msf1", b"heic", b"heix", b"hevc", b"hevx", b"avif", b"avis"];
/// What a codec takes whatever the size.
const CODEC_BYTES: u64 = 16 << 20;

pub struct Heif;

impl Format for Heif {
    fn name(&self) -> &'static str {
        "HEIF"
    }

    fn probe(&self, head: &[u8], input: &Input) -> LoadResult<Option<Header>> {
        let [length, [b'f', b't', b'y', b'p'], brands @ ..] = head.as_chunks().0 else { return Ok(None) };
        let count = (u32::from_be_bytes(*length) as usize / 4).saturating_sub(2);
        if !brands.iter().take(count).any(|brand| BRANDS.contains(&brand)) {
            return Ok(None);
        }
        let container = Container::open(input)?;
        let main = Item::open(&container, container.primary()?)?;
        // Gain and depth maps hang on other references than this one.
        let thumbnails = container.meta.thumbnails_of(main.id).into_iter();
        let previews = thumbnails
            .filter_map(|id| Item::open(&container, id).ok())
            .filter(|preview| preview.view.orientation == main.view.orientation)
            .filter_map(|preview| rendition(&container, &preview).ok());
        let exif = container.metadata(main.id, |item| item.item_type == *b"Exif")?;
        Ok(Some(Header {
            format: if main.codec == Codec::Av1 { "AVIF" } else { "HEIC" }.into(),
            main: rendition(&container, &main)?,
            previews: previews.collect(),
            orientation: Some(main.view.orientation),
            colour: main.colour().unwrap_or_default(),
            exif: exif.and_then(|exif| tiff_structure(&oxideav_heif::meta::exif_payload(&exif).ok()?)),
            xmp: container.metadata(main.id, |item| item.is_xmp())?,
            ..Header::default()
        }))
    }

    fn decode(&self, input: &Input, request: &Request) -> LoadResult<Raster> {
        let container = Container::open(input)?;
        let item = Item::open(&container, request.rendition.locator as u32)?;
        mosaic::decode(&container, &item, request)
    }
}

fn rendition(container: &Container, item: &Item) -> LoadResult<Rendition> {
    let alpha = item.alpha(container)?;
    let items = || [item].into_iter().chain(&alpha);
    let bytes = container.span(items().flat_map(|item| item.tiles.iter().copied()));
    Ok(Rendition {
        locator: item.id.into(),
        layout: if item.is_deep() { Layout::Rgba16 } else { Layout::Rgba },
        working_memory: items().map(Item::working_memory).fold(CODEC_BYTES, u64::saturating_add),
        // A tile cannot be interrupted, both codecs start threads, and a panic in the AV1 one aborts.
        needs_isolation: true,
        ..Rendition::new(item.view.size, bytes)
    })
}

/// `None` where the code points say nothing.
fn colour_of(signal: Signal) -> Option<ColourSpace> {
    match (signal.primaries, signal.transfer) {
        (0 | 2, 0 | 2) => None,
        (1 | 2, 2 | 13) => Some(ColourSpace::Srgb),
        (primaries, transfer) => Some(ColourSpace::Cicp { primaries, transfer }),
    }
}

fn explain(error: HeifError) -> LoadError {
    match error {
        HeifError::InvalidData(cause) => LoadError::Damaged(cause),
        HeifError::Unsupported(feature) => LoadError::Unsupported(feature),
        HeifError::LimitExceeded(limit) => LoadError::TooLarge(limit),
        other => LoadError::damaged(other),
    }
}
