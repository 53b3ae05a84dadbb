//! Takes a decoder's rows and keeps only the reduced picture.

use super::pixels::{is_opaque, narrow, widen};
use super::shrink::{Shrinker, step_bytes};
use super::{ENDS_EARLY, Layout, Raster};
use crate::base::{Cancel, LoadError, LoadResult, Size};

pub struct Sink {
    shrinker: Shrinker,
    cancel: Cancel,
    size: Size,
    layout: Layout,
    rows: usize,
    has_transparency: bool,
    widened: Vec<u8>,
    narrowed: Vec<u8>,
    widened_deep: Vec<u16>,
}

impl Sink {
    pub fn new(size: Size, wanted: Size, layout: Layout, cancel: &Cancel) -> LoadResult<Self> {
        Ok(Self {
            shrinker: Shrinker::new(size, within(wanted, size), layout)?,
            cancel: cancel.clone(),
            size,
            layout,
            rows: 0,
            has_transparency: false,
            widened: Vec::new(),
            narrowed: Vec::new(),
            widened_deep: Vec::new(),
        })
    }

    /// What a sink takes in all, with the raster that it returns.
    pub fn memory(size: Size, wanted: Size, layout: Layout) -> u64 {
        Shrinker::memory(size, within(wanted, size), layout).saturating_add(u64::from(size.width) * 16)
    }

    /// Whole rows in the sink's layout. Rows below the picture are ignored.
    pub fn push(&mut self, rows: &[u8]) -> LoadResult<()> {
        let stride = self.stride();
        let rows = &rows[..(rows.len() / stride).min(self.size.height as usize - self.rows) * stride];
        for step in rows.chunks(step_bytes(stride)) {
            self.cancel.check()?;
            self.has_transparency =
                self.has_transparency || (self.layout == Layout::Rgba && !is_opaque(step));
            self.shrinker.push(step)?;
            self.rows += step.len() / stride;
        }
        Ok(())
    }

    /// Whole rows of `channels` 8-bit samples a pixel.
    pub fn push_samples(&mut self, rows: &[u8], channels: usize) -> LoadResult<()> {
        if channels == self.layout.bytes_per_pixel() {
            return self.push(rows);
        }
        let mut widened = std::mem::take(&mut self.widened);
        widened.resize(self.stride(), 0);
        for row in rows.chunks_exact(self.size.width as usize * channels) {
            widen(row, channels, u8::MAX, &mut widened);
            self.push(&widened)?;
        }
        self.widened = widened;
        Ok(())
    }

    /// Whole rows of `channels` 16-bit samples a pixel.
    pub fn push_deep_samples(&mut self, rows: &[u16], channels: usize) -> LoadResult<()> {
        let width = self.size.width as usize;
        let (mut deep, mut narrowed) =
            (std::mem::take(&mut self.widened_deep), std::mem::take(&mut self.narrowed));
        for row in rows.chunks_exact(width * channels) {
            if self.layout == Layout::Rgba16 {
                deep.resize(width * 4, 0);
                widen(row, channels, u16::MAX, &mut deep);
                self.push(bytemuck::cast_slice(&deep))?;
            } else {
                narrowed.clear();
                narrowed.extend(row.iter().copied().map(narrow));
                self.push_samples(&narrowed, channels)?;
            }
        }
        (self.widened_deep, self.narrowed) = (deep, narrowed);
        Ok(())
    }

    /// The picture, given how decoding ended. After damage, the rows that did arrive are kept.
    pub fn finish(self, outcome: LoadResult<()>) -> LoadResult<Raster> {
        let is_whole = self.rows == self.size.height as usize;
        let damage = match outcome {
            Err(LoadError::Damaged(cause)) if self.rows > 0 => Some(cause),
            Err(error) => return Err(error),
            Ok(()) => (!is_whole).then(|| ENDS_EARLY.into()),
        };
        let is_opaque = self.layout == Layout::Rgba && is_whole && !self.has_transparency;
        let layout = if is_opaque { Layout::Rgbx } else { self.layout };
        Ok(Raster { layout, damage, ..self.shrinker.finish() })
    }

    fn stride(&self) -> usize {
        self.size.width as usize * self.layout.bytes_per_pixel()
    }
}

/// `wanted`, but no larger than `size` and not empty.
pub fn within(wanted: Size, size: Size) -> Size {
    Size::new(wanted.width.min(size.width).max(1), wanted.height.min(size.height).max(1))
}
