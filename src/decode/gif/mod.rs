//! GIF.

mod reader;
#[cfg(test)]
mod tests;

use reader::{Frame, Reader};

use super::animation::{self, Patch};
use super::sink::Sink;
use super::{ColourSpace, Content, Format, Frames, Header, Layout, Raster, Rendition, Request};
use crate::base::{Input, LoadError, LoadResult, Size};

/// How far probing looks for a second frame.
const LOOK_AHEAD: u64 = 256 << 10;
const DECOMPRESSOR_BYTES: u64 = 2 << 20;

pub struct Gif;

impl Format for Gif {
    fn name(&self) -> &'static str {
        "GIF"
    }

    fn probe(&self, head: &[u8], input: &Input) -> LoadResult<Option<Header>> {
        if !head.starts_with(b"GIF87a") && !head.starts_with(b"GIF89a") {
            return Ok(None);
        }
        let (reader, first) = open(input)?;
        // As in browsers, a screen too small for the first frame grows.
        let size = Size::new(
            reader.screen.width.max(first.corner[0] + first.size.width),
            reader.screen.height.max(first.corner[1] + first.size.height),
        );
        let may_animate = !first.delay.is_zero() || reader.repeats.is_some();
        let content = match (has_second_frame(input)?.unwrap_or(may_animate), reader.repeats) {
            (false, _) => Content::Still,
            (true, Some(0)) => Content::Animation { plays: None },
            (true, repeats) => Content::Animation { plays: Some(u32::from(repeats.unwrap_or(0)) + 1) },
        };
        let held_rows = if first.is_interlaced { size.area() } else { 0 };
        let main = Rendition {
            working_memory: DECOMPRESSOR_BYTES + held_rows,
            ..Rendition::new(size, 0..input.size())
        };
        let needs_canvas = first.size != size || content != Content::Still;
        Ok(Some(Header {
            format: self.name().into(),
            main: if needs_canvas { animation::on_canvas(main) } else { main },
            colour: reader.profile.map_or(ColourSpace::Untagged, |profile| ColourSpace::Icc(profile.into())),
            content,
            ..Header::default()
        }))
    }

    fn decode(&self, input: &Input, request: &Request) -> LoadResult<Raster> {
        let (_, frame) = open(input)?;
        if frame.size != request.rendition.size {
            return animation::first_frame(self.frames(input, request.header)?);
        }
        let has_alpha = frame.palette.iter().any(|colour| colour[3] == 0);
        let layout = if has_alpha { Layout::Rgba } else { Layout::Rgbx };
        let mut sink = Sink::new(frame.size, request.size, layout, input.cancel())?;
        let mut rgba = vec![0; frame.size.width as usize * 4];
        let outcome = read_from_the_top(&frame, |indices| {
            frame.paint(indices, &mut rgba);
            sink.push(&rgba)
        });
        sink.finish(outcome)
    }

    fn frames(&self, input: &Input, header: &Header) -> LoadResult<Frames> {
        let (mut reader, canvas) = (Reader::new(input)?, header.main.size);
        Ok(animation::compose(canvas, input.cancel(), move || match reader.next_frame() {
            Ok(Some(frame)) => read_patch(&frame, canvas).map(Some),
            // Many files lack the trailer.
            Ok(None) | Err(LoadError::Damaged(_)) => Ok(None),
            Err(error) => Err(error),
        }))
    }
}

fn open(input: &Input) -> LoadResult<(Reader, Frame)> {
    let mut reader = Reader::new(input)?;
    let first = reader.next_frame()?.ok_or_else(|| LoadError::damaged("it holds no frame"))?;
    Ok((reader, first))
}

/// `None` if the first frame is too long to tell.
fn has_second_frame(input: &Input) -> LoadResult<Option<bool>> {
    match open(&input.slice(0..LOOK_AHEAD)).and_then(|(mut reader, _)| reader.next_frame()) {
        Ok(second) => Ok(Some(second.is_some())),
        Err(LoadError::Damaged(_)) => Ok((input.size() <= LOOK_AHEAD).then_some(false)),
        Err(error) => Err(error),
    }
}

/// A cut interlaced frame comes out coarse.
fn read_from_the_top(frame: &Frame, mut take: impl FnMut(&[u8]) -> LoadResult<()>) -> LoadResult<()> {
    if !frame.is_interlaced {
        return frame.read_rows(|_, row| take(row));
    }
    let mut rows = vec![None; frame.size.height as usize];
    let outcome = frame.read_rows(|y, row| {
        rows[y] = Some(row.to_vec());
        Ok(())
    });
    for y in 0..rows.len() {
        let Some(nearest) = rows[y & !7..=y].iter().flatten().next_back() else { break };
        take(nearest)?;
    }
    outcome
}

fn read_patch(frame: &Frame, canvas: Size) -> LoadResult<Patch> {
    // A frame may claim far more than the canvas can show.
    let size = Size::new(canvas.width.min(frame.size.width), canvas.height.min(frame.size.height));
    let stride = size.width as usize * 4;
    let mut rgba = vec![0; stride * size.height as usize];
    let outcome = frame.read_rows(|y, indices| {
        frame.paint(indices, rgba.get_mut(y * stride..(y + 1) * stride).unwrap_or_default());
        Ok(())
    });
    let Frame { corner, disposal, delay, .. } = *frame;
    Ok(Patch { corner, size, rgba, blends: true, disposal, delay, damage: animation::damage_of(outcome)? })
}
