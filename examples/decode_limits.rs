//! Measures a decoder against its promises: peak memory against its estimate, and the time to cancel.
//!
//! `cargo run --release --example decode_limits -- FILE LONGEST_SIDE`. Memory is read from Linux's `/proc`.

use std::error::Error;
use std::path::Path;
use std::time::{Duration, Instant};
use std::{env, fs, thread};

use kinora::base::{Cancel, Input, Size, Source};
use kinora::decode::{self, Request};

const CANCELS: u32 = 20;

fn main() -> Result<(), Box<dyn Error>> {
    let [_, file, side] = &env::args().collect::<Vec<_>>()[..] else {
        return Err("give a file and a size".into());
    };
    let source = Source::open(Path::new(file))?;
    source.fetch(0..u64::MAX, &Cancel::default())?;
    let input = Input::new(source.clone(), Cancel::default());
    let (format, header) = decode::probe(&input)?;
    let size = header.main.size.shrunk_into(Size::square(side.parse()?));
    let request = Request { cores: 2, ..Request::new(&header, size) };

    let (before, started) = (kilobytes("VmRSS:")?, Instant::now());
    format.decode(&input, &request)?;
    let (whole, used) = (started.elapsed(), kilobytes("VmHWM:")? - before);
    let estimate = format.memory(&request);
    print!("{file}: {whole:.0?}, {} MiB of an estimated {}, ", used >> 10, estimate >> 20);
    if header.main.needs_isolation {
        println!("cancelled by ending its process");
        return Ok(());
    }

    let mut slowest = Duration::ZERO;
    for step in 0..CANCELS {
        let input = Input::new(source.clone(), Cancel::default());
        let cancel = input.cancel().clone();
        let canceller = thread::spawn(move || {
            thread::sleep(whole * step / CANCELS);
            cancel.cancel();
            Instant::now()
        });
        drop(format.decode(&input, &request));
        let ended = Instant::now();
        slowest = slowest.max(ended - canceller.join().map_err(|_| "the canceller panicked")?);
    }
    println!("slowest of {CANCELS} cancels {slowest:.1?}");
    Ok(())
}

fn kilobytes(field: &str) -> Result<u64, Box<dyn Error>> {
    let status = fs::read_to_string("/proc/self/status")?;
    let value = status.lines().find_map(|line| line.strip_prefix(field)).ok_or("no such field")?;
    Ok(value.trim_end_matches("kB").trim().parse()?)
}
