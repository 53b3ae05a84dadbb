//! What holds for every format.

use proptest::prelude::*;
use proptest::sample::Index;
use proptest::test_runner::TestRunner;

use super::test_support::*;
use super::*;
use crate::testing::seeded;

/// Small files that between them reach each of our own parsers. AV1 may abort, so it is left out.
const SAMPLES: &[&str] = &[
    "apng/dispose_op_previous_region.png",
    "bmp/pal4rle.bmp",
    "gif/dispose-previous.gif",
    "gif/hippopotamus.interlaced.gif",
    "heic/RGBA_10_128x128.heif",
    "ico/smile.ico",
    "jxl/grayscale.jxl",
    "png/basi6a16.png",
    "svg/circle.svg",
    "tiff/BigTIFF.tif",
    "tiff/seq-1c-16b-deflate-68f373a0.tiff",
    "tiff/seq-1c-8b-multipage-adeefdcc.tiff",
    "webp/2-color.webp",
];

#[test]
fn a_spoilt_file_gives_an_error_or_a_well_formed_raster() {
    let spoiling =
        (prop::collection::vec(any::<(Index, u8)>(), 0..4), prop::option::weighted(0.3, any::<Index>()));
    for original in SAMPLES.iter().filter_map(|name| corpus_file(name)) {
        let outcome = TestRunner::new(seeded(40)).run(&spoiling, |(changes, cut)| {
            let mut file = original.clone();
            for (at, byte) in changes {
                file[at.index(original.len().min(700))] = byte;
            }
            file.truncate(cut.map_or(file.len(), |at| at.index(file.len())));
            let input = Input::from_bytes(&file);
            let Ok((format, header)) = probe(&input) else { return Ok(()) };
            let request = Request::new(&header, header.main.size);
            if format.memory(&request) > 100 << 20 || header.main.size.area() > 100_000 {
                return Ok(());
            }
            match format.decode(&input, &request) {
                Ok(raster) => {
                    prop_assert_eq!(
                        raster.samples.len(),
                        raster.size.area() as usize * raster.layout.bytes_per_pixel()
                    );
                }
                Err(error) => prop_assert!(!error.is_transient(), "{error}"),
            }
            Ok(())
        });
        outcome.unwrap();
    }
}

#[test]
fn a_cancelled_load_decodes_nothing() {
    for file in SAMPLES.iter().filter_map(|name| corpus_file(name)) {
        let input = Input::from_bytes(&file);
        let (format, header) = probe(&input).unwrap();
        input.cancel().cancel();
        let outcome = format.decode(&input, &Request::new(&header, header.main.size));
        assert_eq!(outcome.err(), Some(LoadError::Cancelled), "{}", header.format);
    }
}
