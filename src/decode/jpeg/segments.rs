//! Walks the marker segments that precede a JPEG's first scan.

use std::io::{BufRead, Seek, SeekFrom};
use std::ops::Range;

use crate::base::{Input, LoadError, LoadResult};
use crate::decode::read_array;

pub const START_OF_IMAGE: [u8; 3] = [0xff, 0xd8, 0xff];
pub const START_OF_SCAN: u8 = 0xda;
const END_OF_IMAGE: u8 = 0xd9;

pub struct Segment {
    pub marker: u8,
    /// Where its content lies, after the marker and the length.
    pub body: Range<u64>,
}

/// Real files have a few dozen, or some thousands with a depth map in their metadata.
const MOST_SEGMENTS: usize = 100_000;

/// The last one is the header of the first scan.
pub fn head_segments(input: &Input) -> LoadResult<Vec<Segment>> {
    if input.bytes_in(0..3)? != START_OF_IMAGE {
        return Err(LoadError::damaged("a JPEG is not where it should be"));
    }
    let mut reader = input.slice(0..input.size());
    let mut segments = Vec::new();
    while segments.len() < MOST_SEGMENTS {
        // Some writers leave stray bytes between segments.
        reader.skip_until(0xff)?;
        let marker = loop {
            if let [marker @ ..=0xfe] = read_array(&mut reader)? {
                break marker;
            }
        };
        match marker {
            END_OF_IMAGE => return Err(LoadError::damaged("it holds no picture data")),
            0x00 | 0x01 | 0xd0..=0xd8 => continue,
            _ => {}
        }
        let length = u16::from_be_bytes(read_array(&mut reader)?).saturating_sub(2);
        let start = reader.stream_position()?;
        let end = reader.seek(SeekFrom::Current(length.into()))?;
        segments.push(Segment { marker, body: start..end });
        if marker == START_OF_SCAN {
            return Ok(segments);
        }
    }
    Err(LoadError::damaged("its header never ends"))
}
