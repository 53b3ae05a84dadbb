//! JPEG. `docs/jpeg.md` explains the method.
//!
//! The free functions serve the formats that embed JPEGs. Each takes an input that starts with one.

mod baseline;
mod frame;
#[cfg(test)]
mod fuzz;
mod general;
mod metadata;
mod mpf;
mod segments;
#[cfg(test)]
mod tests;

use frame::{Coding, Frame};
use segments::{START_OF_IMAGE, head_segments};

use super::sink::within;
use super::{ENDS_EARLY, Format, Header, Raster, Rendition, Request};
use crate::base::{Input, LoadError, LoadResult, Size};

/// The library allocates and frees the coefficients of several scans with no look at the cancel flag.
const QUICK_AREA: u64 = 4_000_000;

pub struct Jpeg;

impl Format for Jpeg {
    fn name(&self) -> &'static str {
        "JPEG"
    }

    fn probe(&self, head: &[u8], input: &Input) -> LoadResult<Option<Header>> {
        head.starts_with(&START_OF_IMAGE).then(|| header_of(input)).transpose()
    }

    fn decode(&self, input: &Input, request: &Request) -> LoadResult<Raster> {
        let size = within(request.size, request.rendition.size);
        if request.rendition.bytes.start == 0 {
            // Not cut off at the rendition's end, which a stale index may have put too early.
            return decode(input, size, request.cores);
        }
        let preview = input.slice(request.rendition.bytes.clone());
        // Its size and its cost were only assumed.
        let (frame, main) = (Frame::read(&preview, &head_segments(&preview)?)?, request.header.main.size);
        if frame.coding == Coding::SeveralScans || !mpf::is_stand_in(frame.size, main, size) {
            return Err(LoadError::damaged("its preview does not match the picture"));
        }
        let mut raster = decode_exactly(&preview, |_| size, request.cores)?;
        raster.damage.take().map_or(Ok(raster), |cause| Err(LoadError::Damaged(cause)))
    }

    fn memory(&self, request: &Request) -> u64 {
        let Rendition { size: full, working_memory, .. } = *request.rendition;
        let baseline = baseline::memory(full, within(request.size, full), request.cores);
        baseline.max(request.sink_memory() + working_memory)
    }
}

/// An error for any JPEG that cannot be shown, such as a camera's lossless sensor data.
pub fn size_of(input: &Input) -> LoadResult<Size> {
    Ok(Frame::read(input, &head_segments(input)?)?.size)
}

pub fn header_of(input: &Input) -> LoadResult<Header> {
    let segments = head_segments(input)?;
    let frame = Frame::read(input, &segments)?;
    let main = Rendition {
        working_memory: general::working_memory(&frame),
        needs_isolation: frame.coding == Coding::SeveralScans && frame.size.area() > QUICK_AREA,
        ..Rendition::new(frame.size, 0..input.size())
    };
    let mut header = Header { format: Jpeg.name().into(), main, ..Header::default() };
    metadata::read(input, &segments, &mut header)?;
    Ok(header)
}

/// The raster has exactly `size`, or the picture's own where that is smaller.
pub fn decode(input: &Input, size: Size, cores: usize) -> LoadResult<Raster> {
    decode_exactly(input, |full| within(size, full), cores)
}

fn decode_exactly(input: &Input, size_for: impl Fn(Size) -> Size, cores: usize) -> LoadResult<Raster> {
    let segments = head_segments(input)?;
    let frame = Frame::read(input, &segments)?;
    let size = size_for(frame.size);
    match baseline::decode(input, &segments, &frame, size, cores)? {
        Some(raster) => Ok(raster),
        None => general::decode(input, &frame, size),
    }
}
