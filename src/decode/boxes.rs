//! The boxes of the ISO base media format, of which HEIF, CR3 and JPEG XL files are made.

use std::iter;
use std::ops::Range;

use super::directory::Order;
use crate::base::{Input, LoadResult};

/// Those that are looked for come among the first few.
const MOST_BOXES: usize = 64;

/// The name and the body of each box in `rest`, up to the first that is malformed.
/// A body may end beyond a file that is cut off.
pub fn boxes(input: &Input, mut rest: Range<u64>) -> impl Iterator<Item = LoadResult<([u8; 4], Range<u64>)>> {
    let mut next = move || {
        let head = input.slice(rest.clone()).bytes_in(0..16)?;
        let [length, name, ..] = *head.as_chunks().0 else { return Ok(None) };
        let (skipped, length) = match u32::from_be_bytes(length) {
            0 => (8, rest.end - rest.start),
            1 => (16, Order::Big.number(&head, 8..16)),
            length => (8, length.into()),
        };
        let body = rest.start + skipped..rest.start.saturating_add(length);
        rest.start = body.end;
        Ok((length >= skipped).then_some((name, body)))
    };
    iter::from_fn(move || next().transpose()).take(MOST_BOXES)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_way_to_give_a_length_is_read() {
        let names = |file: &[u8]| -> Vec<_> {
            boxes(&Input::from_bytes(file), 0..file.len() as u64).flatten().collect()
        };
        let file = b"\0\0\0\x09abcd.\0\0\0\x01long\0\0\0\0\0\0\0\x12..\0\0\0\0rest...";
        assert_eq!(names(file), [(*b"abcd", 8..9), (*b"long", 25..27), (*b"rest", 35..38)]);
        assert_eq!(names(b"\0\0\0\x04tiny"), []);
    }
}
