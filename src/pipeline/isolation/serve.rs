//! The child process itself.

use std::io;
use std::process::{self, ExitCode};
use std::thread;

use super::protocol::{Order, read_job, write_reply};
use crate::base::{Input, LoadError, LoadResult};
use crate::decode::shrink::shrink;
use crate::decode::{self, Raster, Request};
use crate::pipeline::panics::contained;
use crate::platform::process::{cap_memory, make_expendable};

/// Decodes the jobs on standard input to standard output.
pub fn serve_decodes() -> ExitCode {
    make_expendable();
    let (arrived, jobs) = crossbeam_channel::unbounded();
    // Always reading, this thread sees the pipe close when the parent dies, even in the middle of a decode.
    thread::spawn(move || {
        while let Ok((order, file)) = read_job(&mut io::stdin().lock()) {
            let input = Input::from_bytes(&file);
            drop(file);
            arrived.send((order, input)).ok();
        }
        process::exit(0)
    });
    for (order, input) in jobs {
        cap_memory(order.memory_cap);
        let reply = contained(|| decode(&order, &input));
        cap_memory(u64::MAX);
        if write_reply(&mut io::stdout().lock(), reply).is_err() {
            break;
        }
    }
    ExitCode::FAILURE
}

fn decode(order: &Order, input: &Input) -> LoadResult<Raster> {
    let Order { ref header, ref rendition, size, region, cores, .. } = *order;
    let format = decode::format_named(&order.format).ok_or(LoadError::NotAPicture)?;
    let raster = format.decode(input, &Request { header, rendition, size, region, cores })?;
    // Shrinking here keeps most of the pixels out of the pipe.
    if raster.size.covers(size) && region.is_none() {
        shrink(raster, size, input.cancel(), cores)
    } else {
        Ok(raster)
    }
}
