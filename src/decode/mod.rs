//! Turns bytes into pixels: one module per format, behind [`Format`].

mod animation;
mod boxes;
mod directory;
#[cfg(test)]
pub mod fuzz;
mod gif;
mod header;
mod heif;
mod ico;
pub mod jpeg;
mod jxl;
mod lzw;
pub mod pixels;
mod png;
mod raster;
mod raw;
pub mod shrink;
mod simple;
mod sink;
mod svg;
#[cfg(test)]
mod test_support;
#[cfg(test)]
mod tests;
mod tiff;
mod webp;
mod ycbcr;

pub use header::{ColourSpace, Content, Header, Page, Rendition};
pub use raster::{Layout, Raster};

use std::io;
use std::time::Duration;

use serde::{Deserialize, Serialize};

use crate::base::{Input, LoadError, LoadResult, Size};

const ENDS_EARLY: &str = "it ends too early";

/// In the order in which they are asked. RAW files look like TIFF or HEIF, so they come first.
static FORMATS: &[&dyn Format] = &[
    &jpeg::Jpeg,
    &raw::Raw,
    &png::Png,
    &gif::Gif,
    &webp::WebP,
    &heif::Heif,
    &jxl::Jxl,
    &tiff::Tiff,
    &svg::Svg,
    &simple::BMP,
    &ico::Ico,
    &simple::QOI,
    &simple::PNM,
    &simple::TGA,
];

pub trait Format: Sync {
    /// Names the decoder, to a child process for one.
    fn name(&self) -> &'static str;

    /// Reads what precedes the pixels, and no more. `None` if the content is of another format.
    /// `head` is the start of `input`: 4 KiB, or all of a shorter file.
    fn probe(&self, head: &[u8], input: &Input) -> LoadResult<Option<Header>>;

    /// Decodes one rendition as it is stored: not turned, and in its own colour space.
    /// The raster may have any size from `request.size` up to the rendition's own.
    fn decode(&self, input: &Input, request: &Request) -> LoadResult<Raster>;

    /// An upper estimate of the memory that [`Format::decode`] takes, the file's own bytes aside.
    fn memory(&self, request: &Request) -> u64 {
        request.sink_memory().saturating_add(request.rendition.working_memory)
    }

    /// One pass through an animation, each frame composed onto the whole canvas.
    fn frames(&self, _input: &Input, _header: &Header) -> LoadResult<Frames> {
        Err(LoadError::Unsupported(format!("animation in {}", self.name())))
    }
}

#[derive(Clone, Copy, Debug)]
pub struct Request<'a> {
    pub header: &'a Header,
    pub rendition: &'a Rendition,
    /// The size that is wanted in the end, before orientation.
    pub size: Size,
    /// For [`Content::Vector`]: the corner and size of the only part of `size` to draw.
    pub region: Option<([u32; 2], Size)>,
    /// How many cores the decoder may use. Above 1, it uses rayon's global pool.
    pub cores: usize,
}

impl<'a> Request<'a> {
    /// For all of the main picture, on one core.
    pub fn new(header: &'a Header, size: Size) -> Self {
        Self { header, rendition: &header.main, size, region: None, cores: 1 }
    }

    fn sink_memory(&self) -> u64 {
        sink::Sink::memory(self.rendition.size, self.size, self.rendition.layout)
    }
}

#[derive(Serialize, Deserialize)]
pub struct Frame {
    pub raster: Raster,
    /// How long the frame stays, as browsers play it.
    pub delay: Duration,
}

pub type Frames = Box<dyn Iterator<Item = LoadResult<Frame>>>;

/// Finds the format by the content, whatever the file's name says.
pub fn probe(input: &Input) -> LoadResult<(&'static dyn Format, Header)> {
    let head = input.bytes_in(0..4096)?;
    if head.is_empty() {
        return Err(LoadError::Empty);
    }
    for &format in FORMATS {
        if let Some(header) = format.probe(&head, input)? {
            return Ok((format, header));
        }
    }
    Err(LoadError::NotAPicture)
}

pub fn format_named(name: &str) -> Option<&'static dyn Format> {
    FORMATS.iter().copied().find(|format| format.name() == name)
}

/// For what a picture can do without: only a cancel, or a failure of the storage, stays an error.
fn optional<T>(result: LoadResult<T>) -> LoadResult<Option<T>> {
    match result {
        Err(error) if error.is_transient() => Err(error),
        result => Ok(result.ok()),
    }
}

fn read_array<const N: usize>(reader: &mut impl io::Read) -> io::Result<[u8; N]> {
    let mut bytes = [0; N];
    reader.read_exact(&mut bytes).map(|()| bytes)
}

/// For a decompressor that reads from an [`Input`]: any error that is not ours is about the data.
fn unpacking_error(error: io::Error) -> LoadError {
    match error.kind() {
        io::ErrorKind::InvalidInput => LoadError::damaged(error),
        _ => error.into(),
    }
}
