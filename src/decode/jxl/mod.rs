//! JPEG XL.

mod stream;
#[cfg(test)]
mod tests;

use jxl::api::{JxlAuxBoxType, JxlSignature};

use stream::Stream;

use super::animation::damage_of;
use super::header::tiff_structure;
use super::{Content, Format, Frames, Header, Raster, Rendition, Request};
use crate::base::{Input, LoadResult, Orientation};

/// Above one group of pixels, a lossless picture has steps that last over 10 ms.
const QUICK_AREA: u64 = 256 * 256;
/// The most that the library holds for a pixel: 32-bit planes for two frames.
const WORKING_BYTES_PER_PIXEL: u64 = 32;

pub struct Jxl;

impl Format for Jxl {
    fn name(&self) -> &'static str {
        "JPEG XL"
    }

    fn probe(&self, head: &[u8], input: &Input) -> LoadResult<Option<Header>> {
        if !matches!(jxl::api::check_signature(head), JxlSignature::Codestream | JxlSignature::Container) {
            return Ok(None);
        }
        let mut stream = Stream::open(input, true, 1)?;
        // Encoders put the metadata between the picture's header and the first frame's.
        damage_of(stream.advance(None).map(drop))?;
        let metadata = |kind| Some(stream.decoder.aux_boxes(kind).first()?.data(&[]).ok()?.into_owned());
        let exif = metadata(JxlAuxBoxType::EXIF).and_then(|exif| {
            let (offset, rest) = exif.split_first_chunk()?;
            tiff_structure(rest.get(u32::from_be_bytes(*offset) as usize..)?)
        });
        let bytes_a_pixel = stream.layout.bytes_per_pixel() as u64 + WORKING_BYTES_PER_PIXEL;
        Ok(Some(Header {
            format: self.name().into(),
            main: Rendition {
                layout: stream.layout,
                working_memory: stream.size.area().saturating_mul(bytes_a_pixel).saturating_add(16 << 20),
                needs_isolation: stream.size.area() > QUICK_AREA,
                ..Rendition::new(stream.size, 0..input.size())
            },
            orientation: Orientation::from_exif(stream.info.orientation as u32),
            colour: stream.colour(),
            content: stream.info.animation.as_ref().map_or(Content::Still, |animation| Content::Animation {
                plays: (animation.num_loops > 0).then_some(animation.num_loops),
            }),
            exif,
            xmp: metadata(JxlAuxBoxType::XMP),
            ..Header::default()
        }))
    }

    fn decode(&self, input: &Input, request: &Request) -> LoadResult<Raster> {
        Ok(Stream::open(input, false, request.cores)?.next_frame()?.raster)
    }

    fn frames(&self, input: &Input, _header: &Header) -> LoadResult<Frames> {
        let mut stream = Stream::open(input, false, 1)?;
        Ok(Box::new(std::iter::from_fn(move || stream.has_more_frames.then(|| stream.next_frame()))))
    }
}
