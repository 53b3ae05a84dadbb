//! The filter passes behind a resize, each holding only the rows that it still needs.
//!
//! Height goes first, because that pass is the cheaper one. A steep reduction takes several passes,
//! so that no filter spans more than a few dozen rows.

use std::f64::consts::PI;
use std::ops::Range;
use std::sync::LazyLock;

use fast_image_resize::images::{Image, ImageRef};
use fast_image_resize::{Filter, FilterType, MulDiv, PixelType, ResizeAlg, ResizeOptions, Resizer};

use super::row_bytes;
use crate::base::{LoadError, LoadResult, Size};
use crate::decode::Layout;

const LANCZOS_RADIUS: f64 = 3.0;
/// The least that a pass gathers before it runs: the library works out its weights at every call.
const BATCH_BYTES: usize = 1 << 20;
/// Weights take memory for each row of a batch, so a narrow picture has short batches.
pub const MOST_BATCH_ROWS: usize = 1024;

/// Makes some rows of the resized picture from the source rows that they depend on.
pub struct Passes {
    layout: Layout,
    passes: Vec<Pass>,
    resizer: Resizer,
    bytes_done: usize,
}

impl Passes {
    pub fn new(from: Size, to: Size, layout: Layout, mut rows: Range<u32>) -> Self {
        let mut passes = Vec::new();
        for step in steps(from, to).into_iter().rev() {
            let source_rows = step.source_rows(&rows);
            passes.insert(0, Pass { step, rows, held: Vec::new(), first_held: source_rows.start });
            rows = source_rows;
        }
        Self { layout, passes, resizer: Resizer::new(), bytes_done: 0 }
    }

    pub fn memory(from: Size, to: Size, layout: Layout) -> u64 {
        let row = row_bytes(from, layout) as u64;
        // A growing buffer may take twice what it holds.
        let held = |step: &Step| 2 * (u64::from(step.batch_rows(layout)) * row + BATCH_BYTES as u64);
        let weights = 80 * u64::from(from.width);
        steps(from, to).iter().map(held).sum::<u64>() + weights
    }

    /// The rows to push.
    pub fn source_rows(&self) -> Range<u32> {
        self.passes[0].step.source_rows(&self.passes[0].rows)
    }

    /// `output` is the same at every call, and has room for all the rows asked for.
    pub fn push(&mut self, rows: &[u8], output: &mut [u8]) -> LoadResult<()> {
        self.push_to(0, rows, output)
    }

    /// Finishes the rows that what was pushed has a part in. Each pass makes up only the few rows that
    /// it lacks itself, so the time does not depend on how much of the picture is missing.
    pub fn flush(&mut self, missing_pixel: &[u8], output: &mut [u8]) -> LoadResult<()> {
        for index in 0..self.passes.len() {
            let pass = &self.passes[index];
            let (from, to) = (pass.step.from, pass.step.to);
            let pushed = u64::from(pass.first_held + pass.rows_held(self.layout));
            let begun = (pushed * u64::from(to.height)).div_ceil(from.height.into());
            let filler = missing_pixel.repeat(from.width as usize);
            while u64::from(self.passes[index].rows.start) < begun {
                self.push_to(index, &filler, output)?;
            }
        }
        Ok(())
    }

    fn push_to(&mut self, index: usize, rows: &[u8], output: &mut [u8]) -> LoadResult<()> {
        let (layout, has_alpha) = (self.layout, matches!(self.layout, Layout::Rgba | Layout::Rgba16));
        let first = &mut self.passes[index];
        let start = first.held.len();
        first.held.extend_from_slice(rows);
        if has_alpha {
            let mut added = image(&mut first.held[start..], first.step.from, layout)?;
            MulDiv::new().multiply_alpha_inplace(&mut added).map_err(failed)?;
        }
        let mut passes = self.passes[index..].iter_mut().peekable();
        while let Some(pass) = passes.next() {
            let bytes = pass.rows_ready(layout) as usize * row_bytes(pass.step.to, layout);
            if bytes == 0 {
                break;
            }
            if let Some(next) = passes.peek_mut() {
                let start = next.held.len();
                next.held.resize(start + bytes, 0);
                pass.run(&mut self.resizer, layout, &mut next.held[start..])?;
            } else {
                let output = &mut output[self.bytes_done..][..bytes];
                pass.run(&mut self.resizer, layout, output)?;
                self.bytes_done += bytes;
                if has_alpha {
                    let mut done = image(output, pass.step.to, layout)?;
                    MulDiv::new().divide_alpha_inplace(&mut done).map_err(failed)?;
                }
            }
        }
        Ok(())
    }
}

/// A change of either height or width.
struct Step {
    from: Size,
    to: Size,
    /// A short, soft filter will do where a sharp one follows.
    coarse: bool,
}

fn steps(mut from: Size, to: Size) -> Vec<Step> {
    let mut steps = Vec::new();
    while from != to {
        let coarse = from.height / to.height >= 6;
        let next = match coarse {
            true => Size::new(from.width, from.height.div_ceil(8).max(to.height * 4)),
            false if from.height != to.height => Size::new(from.width, to.height),
            false => to,
        };
        steps.push(Step { from, to: next, coarse });
        from = next;
    }
    steps
}

impl Step {
    fn ratio(&self) -> f64 {
        f64::from(self.from.height) / f64::from(self.to.height)
    }

    /// How many source rows the filter reaches to either side of a row's centre.
    fn reach(&self) -> f64 {
        match self.coarse {
            true => self.ratio(),
            false if self.from.height == self.to.height => 0.0,
            false => self.ratio().max(1.0) * LANCZOS_RADIUS,
        }
    }

    fn source_rows(&self, rows: &Range<u32>) -> Range<u32> {
        let top = (f64::from(rows.start) + 0.5) * self.ratio() - self.reach();
        let bottom = (f64::from(rows.end) - 0.5) * self.ratio() + self.reach();
        top as u32..(bottom.ceil() as u32).min(self.from.height)
    }

    fn batch_rows(&self, layout: Layout) -> u32 {
        let spans = (4.0 * self.reach()) as u32 + 8;
        spans
            .max((BATCH_BYTES / row_bytes(self.from, layout)).min(MOST_BATCH_ROWS) as u32)
            .min(self.from.height)
    }
}

struct Pass {
    step: Step,
    /// Those still to make.
    rows: Range<u32>,
    held: Vec<u8>,
    first_held: u32,
}

impl Pass {
    fn rows_held(&self, layout: Layout) -> u32 {
        (self.held.len() / row_bytes(self.step.from, layout)) as u32
    }

    fn rows_ready(&self, layout: Layout) -> u32 {
        let held = self.rows_held(layout);
        let is_covered = |&row: &u32| self.step.source_rows(&(row..row + 1)).end <= self.first_held + held;
        if held < self.step.batch_rows(layout) && !is_covered(&(self.rows.end - 1)) {
            return 0;
        }
        self.rows.clone().take_while(is_covered).count() as u32
    }

    fn run(&mut self, resizer: &mut Resizer, layout: Layout, output: &mut [u8]) -> LoadResult<()> {
        let (step, held) = (&self.step, self.rows_held(layout));
        let source = ImageRef::new(step.from.width, held, &self.held, pixel_type(layout)).map_err(failed)?;
        let mut output = image(output, step.to, layout)?;
        let edge = |row: u32| (f64::from(row) * step.ratio() - f64::from(self.first_held)).min(held.into());
        let (top, bottom) = (edge(self.rows.start), edge(self.rows.start + output.height()));
        let filter = match step.coarse {
            true => FilterType::Bilinear,
            false => FilterType::Custom(Filter::new("Lanczos", lanczos, LANCZOS_RADIUS).map_err(failed)?),
        };
        // Rounded down, so that top and height never add up to more than is held.
        let height = if top + (bottom - top) > bottom { (bottom - top).next_down() } else { bottom - top };
        let options = ResizeOptions::new().resize_alg(ResizeAlg::Convolution(filter)).use_alpha(false);
        resizer
            .resize(&source, &mut output, &options.crop(0.0, top, step.from.width.into(), height))
            .map_err(failed)?;
        self.rows.start += output.height();
        let spent = (step.source_rows(&self.rows).start - self.first_held).min(held);
        self.held.drain(..spent as usize * row_bytes(step.from, layout));
        self.first_held += spent;
        Ok(())
    }
}

/// The three-lobed Lanczos kernel, from a table: its sines would cost more than the filtering.
pub fn lanczos(distance: f64) -> f64 {
    const STEPS: f64 = 256.0;
    static TABLE: LazyLock<Vec<f64>> = LazyLock::new(|| {
        let sinc = |x: f64| if x == 0.0 { 1.0 } else { (x * PI).sin() / (x * PI) };
        let distances = (0..=(STEPS * LANCZOS_RADIUS) as u32).map(|index| f64::from(index) / STEPS);
        distances.map(|x| sinc(x) * sinc(x / LANCZOS_RADIUS)).collect()
    });
    let place = distance.abs() * STEPS;
    let index = place as u32;
    match TABLE.get(index as usize..index as usize + 2) {
        Some(&[left, right]) => left + (right - left) * (place - f64::from(index)),
        _ => 0.0,
    }
}

/// Some whole rows of a picture of `size`.
fn image(rows: &mut [u8], size: Size, layout: Layout) -> LoadResult<Image<'_>> {
    let height = (rows.len() / row_bytes(size, layout)) as u32;
    Image::from_slice_u8(size.width, height, rows, pixel_type(layout)).map_err(failed)
}

fn pixel_type(layout: Layout) -> PixelType {
    match layout {
        Layout::Grey => PixelType::U8,
        Layout::Rgbx | Layout::Rgba | Layout::Cmyk => PixelType::U8x4,
        Layout::Rgba16 => PixelType::U16x4,
    }
}

fn failed(error: impl std::fmt::Display) -> LoadError {
    LoadError::Crashed(format!("resizing failed: {error}"))
}
