use jpeg_encoder::{ColorType, Encoder, SamplingFactor};
use proptest::prelude::*;

use super::*;
use crate::base::{Cancel, Source};
use crate::decode::jpeg::general;
use crate::decode::jpeg::segments::head_segments;
use crate::decode::jpeg::tests::{encoded, mean_difference, scene};
use crate::testing::{corpus, seeded};

/// One lane reads the whole file from the top.
const UNCUT: Cutting = Cutting { piece: 1 << 22, run_up: 1 << 23 };
const SAMPLINGS: [SamplingFactor; 4] =
    [SamplingFactor::F_1_1, SamplingFactor::F_2_1, SamplingFactor::F_1_2, SamplingFactor::F_2_2];

fn fast(input: &Input, size: Size, cutting: Cutting, threads: usize) -> LoadResult<Option<Raster>> {
    let segments = head_segments(input)?;
    let frame = Frame::read(input, &segments)?;
    let scan = Scan::read(input, &segments, &frame)?.unwrap();
    let plan = Plan::new(&scan, frame.size, size);
    decode_scan(input.slice(scan.start..input.size()), &scan, &plan, cutting, threads)
}

fn outcome(
    file: &[u8],
    size: Size,
    cutting: Cutting,
    threads: usize,
) -> LoadResult<Option<(Vec<u8>, Option<String>)>> {
    let raster = fast(&Input::from_bytes(file), size, cutting, threads)?;
    Ok(raster.map(|raster| (raster.samples, raster.damage)))
}

/// For any bytes at all.
pub fn assert_cutting_changes_nothing(file: &[u8], random: &mut fastrand::Rng) {
    let input = Input::from_bytes(file);
    let Ok(segments) = head_segments(&input) else { return };
    let Ok(frame) = Frame::read(&input, &segments) else { return };
    if frame.size.area() < 300_000 && matches!(Scan::read(&input, &segments, &frame), Ok(Some(_))) {
        let size = frame.size.shrunk_into(Size::square(random.u32(1..80)));
        let cutting = Cutting { piece: random.usize(1..400), run_up: random.usize(..200) };
        let cut = outcome(file, size, cutting, random.usize(1..3));
        assert!(cut == outcome(file, size, UNCUT, 1), "cutting changes the outcome");
    }
}

/// The mean difference from a full decode by the library, followed by a Lanczos resize.
fn error_against_library(file: &[u8], size: Size) -> f64 {
    let input = Input::from_bytes(file);
    let frame = Frame::read(&input, &head_segments(&input).unwrap()).unwrap();
    let (samples, damage) = outcome(file, size, UNCUT, 1).unwrap().unwrap();
    assert_eq!(damage, None);
    mean_difference(&samples, &general::decode(&input, &frame, size).unwrap().samples)
}

#[test]
fn every_scale_matches_the_library() {
    let full = Size::new(203, 157);
    for sampling in SAMPLINGS {
        let file = encoded(full, 40, |encoder| encoder.set_sampling_factor(sampling));
        for side in [203, 170, 110, 75, 37, 9, 1] {
            let error = error_against_library(&file, full.shrunk_into(Size::square(side)));
            assert!(error < 0.8, "{sampling:?} at {side}: {error}");
        }
    }
}

#[test]
fn long_codes_and_full_blocks_match_the_library() {
    let mut random = fastrand::Rng::with_seed(7);
    let speckles: Vec<u8> =
        (0..96 * 96).map(|index| if index / 8 % 3 == 0 { 0 } else { 255 * random.u8(..2) }).collect();
    for quality in [100, 60, 5] {
        let mut file = Vec::new();
        Encoder::new(&mut file, quality).encode(&speckles, 96, 96, ColorType::Luma).unwrap();
        let error = error_against_library(&file, Size::square(96));
        assert!(error < 0.2, "quality {quality}: {error}");
    }
}

#[test]
fn a_flat_colour_stays_exact_under_a_steep_reduction() {
    let mut file = Vec::new();
    Encoder::new(&mut file, 100).encode(&[250; 40_000 * 8], 40_000, 8, ColorType::Luma).unwrap();
    let cutting = Cutting { piece: 300, run_up: 16 };
    assert_eq!(outcome(&file, Size::new(3, 1), cutting, 2), Ok(Some((vec![250; 3], None))));
}

#[test]
fn camera_files_give_the_same_pixels_however_they_are_cut() {
    for name in ["camera/Nintendo_3DS.mpo", "jpeg/flower.png.im_q85_420_R13B.jpg"] {
        let Some(path) = corpus(name) else { continue };
        let (file, size) = (std::fs::read(path).unwrap(), Size::new(160, 120));
        let whole = outcome(&file, size, UNCUT, 1).unwrap().unwrap();
        let cut = outcome(&file, size, Cutting { piece: 5000, run_up: 200 }, 3).unwrap().unwrap();
        assert!(whole == cut && whole.1.is_none(), "{name}");
    }
}

#[test]
fn fourfold_subsampling_matches_the_library() {
    let Some(path) = corpus("jpeg/video-001.q50.411.jpeg") else { return };
    let error = error_against_library(&std::fs::read(path).unwrap(), Size::new(75, 52));
    assert!(error < 2.0, "{error}");
}

#[test]
fn the_memory_estimate_follows_the_job() {
    assert!(memory(Size::new(17_000, 12_000), Size::new(1530, 1080), 2) < 40 << 20);
    assert!(memory(Size::new(160, 120), Size::new(160, 120), 2) < 3 << 20);
}

#[test]
fn a_lost_restart_marker_is_left_to_the_library() {
    let size = Size::square(64);
    let mut file = encoded(size, 20, |encoder| encoder.set_restart_interval(2));
    let marker = memchr::memmem::rfind(&file, &[0xff, 0xd3]).unwrap();
    file.drain(marker..marker + 2);
    assert_eq!(outcome(&file, size, UNCUT, 1), Ok(None));
}

#[test]
fn threads_that_wait_for_bytes_end_on_cancel() {
    let size = Size::square(400);
    let mut file = tempfile::NamedTempFile::new().unwrap();
    Encoder::new(&mut file, 100).encode(&scene(size, 90), 400, 400, ColorType::Rgb).unwrap();
    let (source, cancel) = (Source::open(file.path()).unwrap(), Cancel::default());
    let input = Input::new(source.clone(), cancel.clone()).fed_with(Source::CHUNK..u64::MAX);
    let decoder =
        std::thread::spawn(move || fast(&input, size, Cutting { piece: 2000, run_up: 200 }, 2).err());
    std::thread::sleep(std::time::Duration::from_millis(100));
    cancel.cancel();
    source.wake();
    assert_eq!(decoder.join().unwrap(), Some(LoadError::Cancelled));
}

proptest! {
    #![proptest_config(seeded(100))]

    /// Short run-ups make many seams fail their proof. Damage must not depend on the cutting either.
    #[test]
    fn cutting_and_threads_never_change_the_outcome(
        (width, height, side) in (1..130u32, 1..130u32, 1..130u32),
        (sampling, grain, restart_interval) in (0..SAMPLINGS.len(), 0..90u8, prop_oneof![Just(0), 1..20u16]),
        (piece, run_up, threads) in (1..400usize, 0..200usize, 1..5usize),
        flipped in prop::option::weighted(0.2, any::<prop::sample::Index>()),
        cut_off in prop::option::weighted(0.2, any::<prop::sample::Index>()),
    ) {
        let full = Size::new(width, height);
        let mut file = encoded(full, grain, |encoder| {
            encoder.set_sampling_factor(SAMPLINGS[sampling]);
            encoder.set_restart_interval(restart_interval);
        });
        let start = head_segments(&Input::from_bytes(&file)).unwrap().pop().unwrap().body.end as usize;
        if let Some(place) = flipped {
            *place.get_mut(&mut file[start..]) ^= 0x55;
        }
        if let Some(place) = cut_off {
            file.truncate(start + place.index(file.len() - start));
        }
        let size = full.shrunk_into(Size::square(side));
        let whole = outcome(&file, size, UNCUT, 1);
        prop_assert!(flipped.is_some() || cut_off.is_some() || matches!(whole, Ok(Some((_, None)))));
        let cut = outcome(&file, size, Cutting { piece, run_up }, threads);
        prop_assert!(cut == whole);
    }
}
