//! What the tests of every format need.

use super::{Frame, Header, Layout, Raster, Request, probe};
use crate::base::{Input, LoadResult};

pub fn header_of(file: &[u8]) -> Header {
    probe(&Input::from_bytes(file)).unwrap().1
}

/// The main picture at its own size.
pub fn decode(file: &[u8]) -> LoadResult<Raster> {
    let input = Input::from_bytes(file);
    let (format, header) = probe(&input)?;
    format.decode(&input, &Request::new(&header, header.main.size))
}

pub fn frames_of(file: &[u8]) -> Vec<Frame> {
    let input = Input::from_bytes(file);
    let (format, header) = probe(&input).unwrap();
    format.frames(&input, &header).unwrap().map(Result::unwrap).collect()
}

/// A pixel of an 8-bit raster, as four samples.
pub fn pixel(raster: &Raster, x: u32, y: u32) -> [u8; 4] {
    let at = (y * raster.size.width + x) as usize * raster.layout.bytes_per_pixel();
    match (raster.layout, &raster.samples[at..]) {
        (Layout::Grey, &[grey, ..]) => [grey, grey, grey, 255],
        (_, samples) => *samples.first_chunk().unwrap(),
    }
}

/// Bytes that do not compress.
pub fn noise(length: usize) -> Vec<u8> {
    let mut bytes = vec![0; length];
    fastrand::Rng::with_seed(7).fill(&mut bytes);
    bytes
}

/// The bytes of a public test file, or `None` with a notice.
pub fn corpus_file(relative: &str) -> Option<Vec<u8>> {
    crate::testing::corpus(relative).map(|path| std::fs::read(path).unwrap())
}
