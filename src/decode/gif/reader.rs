//! Walks the blocks of a GIF file.
//!
//! The `gif` crate drops pixels when it is read row by row, which streaming and cancelling need.

use std::io::{self, BufReader, Read, Seek};
use std::time::Duration;

use weezl::BitOrder;
use weezl::decode::Configuration;

use crate::base::{Input, LoadError, LoadResult, Size};
use crate::decode::animation::Disposal;
use crate::decode::lzw::Lzw;
use crate::decode::read_array;

const EXTENSION: u8 = 0x21;
const IMAGE: u8 = 0x2C;
const CONTROL: u8 = 0xF9;
const APPLICATION: u8 = 0xFF;
const PROFILE_LIMIT: u64 = 16 << 20;

type Palette = [[u8; 4]; 256];

pub struct Reader {
    input: Input,
    pub screen: Size,
    /// How often the animation is played again, where 0 is forever. Known from the first frame on.
    pub repeats: Option<u16>,
    pub profile: Option<Vec<u8>>,
    palette: Palette,
    is_at_pixels: bool,
}

pub struct Frame {
    pub corner: [u32; 2],
    pub size: Size,
    pub is_interlaced: bool,
    pub disposal: Disposal,
    pub delay: Duration,
    pub palette: Palette,
    code_size: u8,
    pixels: Input,
}

impl Reader {
    pub fn new(input: &Input) -> LoadResult<Self> {
        let mut input = input.clone();
        let [.., w0, w1, h0, h1, flags, _background, _aspect] = read_array::<13>(&mut input)?;
        let palette = read_palette(&mut input, flags)?.unwrap_or([[0, 0, 0, 255]; 256]);
        let screen = Size::new(number(w0, w1), number(h0, h1));
        Ok(Self { input, screen, repeats: None, profile: None, palette, is_at_pixels: false })
    }

    /// As in browsers, any block that is not known ends the file.
    pub fn next_frame(&mut self) -> LoadResult<Option<Frame>> {
        if std::mem::take(&mut self.is_at_pixels) {
            SubBlocks::new(&mut self.input).skip()?;
        }
        let mut control = [0; 4];
        loop {
            match read_array(&mut self.input)? {
                [EXTENSION] => self.read_extension(&mut control)?,
                [IMAGE] => return self.read_frame(control).map(Some),
                _ => return Ok(None),
            }
        }
    }

    fn read_extension(&mut self, control: &mut [u8; 4]) -> LoadResult<()> {
        let [label] = read_array(&mut self.input)?;
        let mut body = SubBlocks::new(&mut self.input);
        let mut start = Vec::new();
        body.by_ref().take(14).read_to_end(&mut start)?;
        match (label, start.split_at_checked(11)) {
            (CONTROL, _) => *control = start.first_chunk().copied().unwrap_or_default(),
            (APPLICATION, Some((b"NETSCAPE2.0" | b"ANIMEXTS1.0", &[1, low, high]))) => {
                self.repeats = Some(u16::from_le_bytes([low, high]));
            }
            (APPLICATION, Some((b"ICCRGBG1012", profile))) => {
                body.by_ref().take(PROFILE_LIMIT).read_to_end(self.profile.insert(profile.to_vec()))?;
            }
            _ => {}
        }
        body.skip()
    }

    fn read_frame(&mut self, [control, delay_low, delay_high, transparent]: [u8; 4]) -> LoadResult<Frame> {
        let [x0, x1, y0, y1, w0, w1, h0, h1, flags] = read_array(&mut self.input)?;
        let mut palette = read_palette(&mut self.input, flags)?.unwrap_or(self.palette);
        if control & 1 == 1 {
            palette[usize::from(transparent)] = [0; 4];
        }
        let [code_size] = read_array(&mut self.input)?;
        self.is_at_pixels = true;
        Ok(Frame {
            corner: [number(x0, x1), number(y0, y1)],
            size: Size::new(number(w0, w1), number(h0, h1)),
            is_interlaced: flags & 0x40 != 0,
            disposal: match control >> 2 & 7 {
                2 => Disposal::Clear,
                3 | 4 => Disposal::Restore,
                _ => Disposal::Keep,
            },
            delay: Duration::from_millis(10) * number(delay_low, delay_high),
            palette,
            code_size,
            pixels: self.input.clone(),
        })
    }
}

impl Frame {
    /// Hands over each row of palette indices with its number, in the order of the file.
    pub fn read_rows(&self, mut take: impl FnMut(usize, &[u8]) -> LoadResult<()>) -> LoadResult<()> {
        if !(1..12).contains(&self.code_size) {
            return Err(LoadError::damaged(format_args!("a frame has codes of {} bits", self.code_size)));
        }
        let codes = BufReader::new(SubBlocks::new(self.pixels.clone()));
        let mut indices = Lzw::new(codes, Configuration::new(BitOrder::Lsb, self.code_size));
        let passes: &[_] = if self.is_interlaced { &[(0, 8), (4, 8), (2, 4), (1, 2)] } else { &[(0, 1)] };
        let mut row = vec![0; self.size.width as usize];
        for y in passes.iter().flat_map(|&(first, step)| (first..self.size.height as usize).step_by(step)) {
            self.pixels.cancel().check()?;
            indices.read_exact(&mut row)?;
            take(y, &row)?;
        }
        Ok(())
    }

    pub fn paint(&self, indices: &[u8], rgba: &mut [u8]) {
        for (pixel, &index) in rgba.as_chunks_mut().0.iter_mut().zip(indices) {
            *pixel = self.palette[usize::from(index)];
        }
    }
}

/// The content of a chain of blocks, each led by its length.
struct SubBlocks<R> {
    input: R,
    /// What is left of this block. `None` after the last.
    left: Option<u8>,
}

impl<R: Read + Seek> SubBlocks<R> {
    fn new(input: R) -> Self {
        Self { input, left: Some(0) }
    }

    fn skip(mut self) -> LoadResult<()> {
        while let Some(left) = self.left {
            self.input.seek_relative(left.into())?;
            self.begin_block()?;
        }
        Ok(())
    }

    fn begin_block(&mut self) -> io::Result<()> {
        let [length] = read_array(&mut self.input)?;
        self.left = (length > 0).then_some(length);
        Ok(())
    }
}

impl<R: Read + Seek> Read for SubBlocks<R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        if self.left == Some(0) {
            self.begin_block()?;
        }
        let Some(left) = &mut self.left else { return Ok(0) };
        let length = self.input.by_ref().take((*left).into()).read(buffer)?;
        *left -= length as u8;
        Ok(length)
    }
}

fn number(low: u8, high: u8) -> u32 {
    u16::from_le_bytes([low, high]).into()
}

fn read_palette(input: &mut Input, flags: u8) -> io::Result<Option<Palette>> {
    if flags & 0x80 == 0 {
        return Ok(None);
    }
    let mut palette = [[0, 0, 0, 255]; 256];
    palette[..2 << (flags & 7)].iter_mut().try_for_each(|colour| input.read_exact(&mut colour[..3]))?;
    Ok(Some(palette))
}
