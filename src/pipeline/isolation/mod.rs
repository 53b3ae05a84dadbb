//! Child processes for the decoders that can abort or cannot be interrupted.

mod child;
mod protocol;
mod serve;

pub use serve::serve_decodes;

use std::ops::Range;
use std::path::PathBuf;
use std::time::Duration;

use parking_lot::Mutex;

use self::child::Child;
use self::protocol::{Job, Order};
use crate::base::{Input, LoadError, LoadResult};
use crate::decode::{Format, Header, Raster, Request};
use crate::platform::process::{thread_niceness, total_memory};

/// The long flag that turns our program into such a child.
pub const DECODER_FLAG: &str = "decoder";

/// What a child may take beyond twice the estimate: stacks, fonts, the allocator's slack.
const SPARE_MEMORY: u64 = 512 << 20;

/// Has as many children as there have been callers at once.
pub struct Pool {
    program: PathBuf,
    /// Each with the niceness that it inherited, and cannot undo.
    idle: Mutex<Vec<(i32, Child)>>,
}

impl Pool {
    pub fn new(program: PathBuf) -> Self {
        Self { program, idle: Mutex::default() }
    }

    /// Does what [`Format::decode`] does, at the calling thread's priority. `memory` is the estimate.
    pub fn decode(
        &self,
        format: &dyn Format,
        input: &Input,
        request: &Request,
        memory: u64,
    ) -> LoadResult<Raster> {
        for pieces in likely_pieces(request, input.size()) {
            let reply = self.exchange(format, input, request, memory, &pieces)?;
            if reply.as_ref().is_ok_and(|raster| raster.damage.is_none()) {
                return reply;
            }
        }
        let whole = 0..input.size();
        self.exchange(format, input, request, memory, &[whole])?
    }

    /// The outer error is the parent's or the process's, and the inner one the decoder's.
    fn exchange(
        &self,
        format: &dyn Format,
        input: &Input,
        request: &Request,
        memory: u64,
        pieces: &[Range<u64>],
    ) -> LoadResult<LoadResult<Raster>> {
        let bytes = pieces.iter().map(|piece| input.bytes_in(piece.clone())).collect::<LoadResult<_>>()?;
        let order = Order {
            format: format.name().into(),
            header: Header { exif: None, xmp: None, later_pages: Vec::new(), ..request.header.clone() },
            rendition: request.rendition.clone(),
            size: request.size,
            region: request.region,
            cores: request.cores,
            memory_cap: memory
                .saturating_add(input.size())
                .saturating_mul(2)
                .saturating_add(SPARE_MEMORY)
                .min(total_memory()),
            file_size: input.size(),
            pieces: pieces.into(),
        };
        let niceness = thread_niceness();
        let mut child = self.take(niceness)?;
        let reply = child.ask(Job { order, bytes }, input.cancel(), patience(memory))?;
        self.idle.lock().push((niceness, child));
        Ok(reply)
    }

    fn take(&self, niceness: i32) -> LoadResult<Child> {
        let reused = {
            let mut idle = self.idle.lock();
            idle.retain_mut(|(_, child)| child.is_alive());
            idle.iter().rposition(|(own, _)| *own == niceness).map(|index| idle.remove(index).1)
        };
        reused
            .map_or_else(|| Child::start(&self.program), Ok)
            .map_err(|error| LoadError::Crashed(format!("its process did not start: {error}")))
    }
}

impl Drop for Pool {
    fn drop(&mut self) {
        for (_, child) in self.idle.get_mut() {
            child.end();
        }
    }
}

/// The parts of the file to try before all of it. Beside the rendition, a decoder reads the index that
/// probing has read, and fails at once without it. That mostly precedes the pixels, and else follows them.
fn likely_pieces(request: &Request, file_size: u64) -> impl Iterator<Item = Vec<Range<u64>>> {
    let (own, main) = (request.rendition.bytes.clone(), request.header.main.bytes.clone());
    let (head, tail) = (0..own.start.min(main.start), own.end.max(main.end).min(file_size)..file_size);
    let is_located = !own.is_empty() && own.end <= file_size;
    [vec![head.clone(), own.clone()], vec![head, own, tail]].into_iter().filter(move |pieces| {
        is_located && pieces.iter().map(|piece| piece.end - piece.start).sum::<u64>() < file_size
    })
}

/// Far longer than any real picture takes, so that only a decoder that is stuck runs into it.
fn patience(memory: u64) -> Duration {
    Duration::from_secs(60 + memory / 4_000_000)
}
