//! Reduces pictures, whole or row by row.

mod passes;
#[cfg(test)]
mod tests;

use rayon::prelude::*;

pub(super) use passes::lanczos;
use passes::{MOST_BATCH_ROWS, Passes};

use super::{Layout, Raster};
use crate::base::{Cancel, LoadError, LoadResult, Size};

/// Resizes with a Lanczos filter. Alpha is resized premultiplied, and comes back straight.
pub fn shrink(raster: Raster, size: Size, cancel: &Cancel, cores: usize) -> LoadResult<Raster> {
    if raster.size == size {
        return Ok(raster);
    }
    require_pixels(raster.size, size)?;
    let (source_row, row) = (row_bytes(raster.size, raster.layout), row_bytes(size, raster.layout));
    let rows_per_part = (size.height as usize).div_ceil(cores.max(1));
    let shrink_part = |(index, part): (usize, &mut [u8])| {
        let top = (index * rows_per_part) as u32;
        let mut passes = Passes::new(raster.size, size, raster.layout, top..top + (part.len() / row) as u32);
        let needed = passes.source_rows();
        let source = raster
            .samples
            .get(needed.start as usize * source_row..needed.end as usize * source_row)
            .ok_or_else(|| LoadError::damaged("it has fewer pixels than its size says"))?;
        source.chunks(step_bytes(source_row)).try_for_each(|rows| {
            cancel.check()?;
            passes.push(rows, part)
        })
    };
    let mut samples = vec![0; row * size.height as usize];
    if cores > 1 {
        samples.par_chunks_mut(row * rows_per_part).enumerate().try_for_each(shrink_part)?;
    } else {
        shrink_part((0, &mut samples))?;
    }
    Ok(Raster { size, samples, ..raster })
}

/// Does what [`shrink`] does for a picture that is never in memory as a whole.
pub(super) struct Shrinker {
    from: Size,
    raster: Raster,
    /// `None` at equal sizes.
    passes: Option<Passes>,
    bytes_pushed: usize,
}

impl Shrinker {
    pub fn new(from: Size, to: Size, layout: Layout) -> LoadResult<Self> {
        require_pixels(from, to)?;
        let raster = Raster::new(to, layout, vec![0; row_bytes(to, layout) * to.height as usize]);
        let passes = (from != to).then(|| Passes::new(from, to, layout, 0..to.height));
        Ok(Self { from, raster, passes, bytes_pushed: 0 })
    }

    /// An upper estimate, the finished raster included.
    pub fn memory(from: Size, to: Size, layout: Layout) -> u64 {
        let working = if from == to { 0 } else { Passes::memory(from, to, layout) };
        to.area().saturating_mul(layout.bytes_per_pixel() as u64).saturating_add(working)
    }

    /// Takes the next rows from the top: any whole number. Rows past the last are ignored.
    pub fn push(&mut self, rows: &[u8]) -> LoadResult<()> {
        let row = row_bytes(self.from, self.raster.layout);
        if !rows.len().is_multiple_of(row) {
            return Err(LoadError::damaged("a row of pixels is incomplete"));
        }
        let rows = &rows[..rows.len().min(row * self.from.height as usize - self.bytes_pushed)];
        match &mut self.passes {
            Some(passes) => rows
                .chunks(step_bytes(row))
                .try_for_each(|rows| passes.push(rows, &mut self.raster.samples))?,
            None => self.raster.samples[self.bytes_pushed..][..rows.len()].copy_from_slice(rows),
        }
        self.bytes_pushed += rows.len();
        Ok(())
    }

    /// Rows that were never pushed come out neutral grey, or transparent where there is alpha.
    pub fn finish(mut self) -> Raster {
        let (size, layout) = (self.raster.size, self.raster.layout);
        let rows_pushed = (self.bytes_pushed / row_bytes(self.from, layout)) as u64;
        let rows_begun = (rows_pushed * u64::from(size.height)).div_ceil(self.from.height.into()) as u32;
        if let Some(passes) = &mut self.passes {
            // It fails only where a push has failed, which was reported.
            passes.flush(neutral_pixel(layout), &mut self.raster.samples).ok();
        }
        let missing = &mut self.raster.samples[rows_begun as usize * row_bytes(size, layout)..];
        for pixel in missing.chunks_exact_mut(layout.bytes_per_pixel()) {
            pixel.copy_from_slice(neutral_pixel(layout));
        }
        self.raster
    }
}

/// How much of a picture with rows of this length is handled between two looks at the cancel flag.
pub(super) fn step_bytes(row: usize) -> usize {
    (256_usize << 10).div_ceil(row).min(MOST_BATCH_ROWS) * row
}

fn neutral_pixel(layout: Layout) -> &'static [u8] {
    match layout {
        Layout::Grey => &[128],
        Layout::Rgbx => &[128, 128, 128, 255],
        Layout::Cmyk => &[0, 0, 0, 128],
        Layout::Rgba => &[0; 4],
        Layout::Rgba16 => &[0; 8],
    }
}

fn row_bytes(size: Size, layout: Layout) -> usize {
    size.width as usize * layout.bytes_per_pixel()
}

fn require_pixels(from: Size, to: Size) -> LoadResult<()> {
    if from.area() == 0 || to.area() == 0 {
        return Err(LoadError::damaged("its width or height is zero"));
    }
    Ok(())
}
