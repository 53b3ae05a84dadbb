//! The real program without a display: `--render`, `--info`, `--list` and the decoder processes.

#![expect(clippy::unwrap_used, reason = "the helpers of tests fail as the tests do")]

use std::fs;
use std::io::Cursor;
use std::process::{Command, Output, Stdio};

use exif::{Field, In, Tag, Value};
use kinora::base::{Input, Photo, Size};
use kinora::pipeline::{self, Pipeline, Target};
use serde_json::json;
use tempfile::TempDir;

const PROGRAM: &str = env!("CARGO_BIN_EXE_kinora");
const RED: [u8; 3] = [200, 0, 0];
const BLUE: [u8; 3] = [0, 0, 200];
const SIDECAR: &str = r#"<x:xmpmeta xmlns:x="adobe:ns:meta/">
<rdf:RDF xmlns:rdf="http://www.w3.org/1999/02/22-rdf-syntax-ns#">
<rdf:Description xmlns:xmp="http://ns.adobe.com/xap/1.0/" xmlns:tiff="http://ns.adobe.com/tiff/1.0/"
 xmp:Rating="-1" xmp:Label="Green" tiff:Orientation="3"/></rdf:RDF></x:xmpmeta>"#;

/// Red on the left and blue on the right.
fn jpeg(width: u16, height: u16, exif: Option<Vec<u8>>) -> Vec<u8> {
    let row = [RED, BLUE].map(|colour| colour.repeat(usize::from(width / 2))).concat();
    let mut jpeg = Vec::new();
    let mut encoder = jpeg_encoder::Encoder::new(&mut jpeg, 95);
    if let Some(exif) = exif {
        encoder.add_app_segment(1, [b"Exif\0\0", &exif[..]].concat()).unwrap();
    }
    encoder.encode(&row.repeat(height.into()), width, height, jpeg_encoder::ColorType::Rgb).unwrap();
    jpeg
}

/// From a camera held upright, so that it is 64 × 96 with red at the top.
fn camera_jpeg() -> Vec<u8> {
    let text = |text: &str| Value::Ascii(vec![text.into()]);
    let fields = [
        (Tag::Orientation, Value::Short(vec![6])),
        (Tag::Model, text("Box Brownie")),
        (Tag::DateTimeOriginal, text("2024:05:06 07:08:09")),
    ]
    .map(|(tag, value)| Field { tag, ifd_num: In::PRIMARY, value });
    let (thumbnail, mut exif) = (jpeg(24, 16, None), Cursor::new(Vec::new()));
    let mut writer = exif::experimental::Writer::new();
    fields.iter().for_each(|field| writer.push_field(field));
    writer.set_jpeg(&thumbnail, In::THUMBNAIL);
    writer.write(&mut exif, false).unwrap();
    jpeg(96, 64, Some(exif.into_inner()))
}

fn png(pixel: [u8; 4]) -> Vec<u8> {
    let mut png = Cursor::new(Vec::new());
    image::RgbaImage::from_pixel(4, 4, pixel.into()).write_to(&mut png, image::ImageFormat::Png).unwrap();
    png.into_inner()
}

fn folder_with(files: &[(&str, &[u8])]) -> TempDir {
    let folder = TempDir::new().unwrap();
    files.iter().for_each(|(name, bytes)| fs::write(folder.path().join(name), bytes).unwrap());
    folder
}

fn command(folder: &TempDir, arguments: &[&str]) -> Command {
    let mut command = Command::new(PROGRAM);
    command.args(arguments).current_dir(folder).env_remove("DISPLAY").env_remove("WAYLAND_DISPLAY");
    command
}

/// The exit code, standard output and standard error.
fn run(folder: &TempDir, arguments: &[&str]) -> (i32, String, String) {
    let Output { status, stdout, stderr } = command(folder, arguments).output().unwrap();
    (status.code().unwrap(), String::from_utf8(stdout).unwrap(), String::from_utf8(stderr).unwrap())
}

fn rendered(folder: &TempDir, arguments: &[&str]) -> image::RgbaImage {
    assert_eq!(run(folder, &[&["--render", "out.png"], arguments].concat()), (0, "".into(), "".into()));
    image::open(folder.path().join("out.png")).unwrap().into_rgba8()
}

fn is_near(pixel: [u8; 4], colour: [u8; 3]) -> bool {
    pixel.iter().zip(colour).all(|(level, wanted)| level.abs_diff(wanted) < 12)
}

#[test]
fn render_is_upright_and_shrinks_but_never_enlarges() {
    let folder = folder_with(&[("a.jpg", &camera_jpeg())]);
    let small = rendered(&folder, &["--size", "48", "a.jpg"]);
    assert_eq!(small.dimensions(), (32, 48));
    assert!(is_near(small[(16, 4)].0, RED) && is_near(small[(16, 44)].0, BLUE));
    assert_eq!(rendered(&folder, &["--size", "5000", "a.jpg"]).dimensions(), (64, 96));
}

#[test]
fn render_and_info_follow_the_sidecar() {
    let folder = folder_with(&[("a.jpg", &camera_jpeg()), ("a.jpg.xmp", SIDECAR.as_bytes())]);
    let turned = rendered(&folder, &["a.jpg"]);
    assert_eq!(turned.dimensions(), (96, 64));
    assert!(is_near(turned[(4, 4)].0, BLUE));
    let info: serde_json::Value = serde_json::from_str(&run(&folder, &["--info", "a.jpg"]).1).unwrap();
    assert_eq!(json!([info["width"], info["rating"], info["label"]]), json!([96, -1, "Green"]));
}

#[test]
fn render_info_and_list_agree_on_the_marks_of_a_pair() {
    let rated = SIDECAR.replace("-1", "4").replace("tiff:Orientation", "tiff:Other");
    let turned = SIDECAR.replace("xmp:Rating=\"-1\"", "");
    let (dated, undated) = (camera_jpeg(), jpeg(8, 8, None));
    let folder = folder_with(&[
        ("pair.jpg", &dated),
        ("pair.Nef", &dated),
        ("pair.xmp", rated.as_bytes()),
        ("pair.jpg.xmp", turned.as_bytes()),
        ("apart.jpg", &undated),
        ("apart.NEF", &dated),
        ("apart.xmp", rated.as_bytes()),
    ]);
    let info = run(&folder, &["--info", "pair.jpg", "./pair.Nef", "apart.jpg", "apart.NEF"]).1;
    let rating = |line| serde_json::from_str::<serde_json::Value>(line).unwrap()["rating"].clone();
    assert_eq!(Vec::from_iter(info.lines().map(rating)), [4, 4, 0, 4]);
    let listed = run(&folder, &["--list", "--min-rating", "4", "."]).1.replace('\\', "/");
    assert_eq!(listed, "./apart.NEF\n./pair.jpg\n./pair.Nef\n");
    assert_eq!(rendered(&folder, &["pair.Nef"]).dimensions(), (96, 64));
}

#[test]
fn render_writes_straight_alpha() {
    let folder = folder_with(&[("a.png", &png([255, 102, 0, 85]))]);
    assert_eq!(rendered(&folder, &["a.png"])[(0, 0)].0, [255, 102, 0, 85]);
}

#[test]
fn render_never_costs_a_picture() {
    let (photo, drawing) = (camera_jpeg(), png([1, 2, 3, 255]));
    let folder = folder_with(&[("a.jpg", &photo), ("b.png", &drawing)]);
    assert_eq!(run(&folder, &["--render", "./b.png", "b.png"]).0, 1);
    assert_eq!(run(&folder, &["--render", "a.jpg", "b.png"]).0, 1);
    fs::hard_link(folder.path().join("b.png"), folder.path().join("out.png")).unwrap();
    assert_eq!(rendered(&folder, &["--size", "2", "b.png"]).dimensions(), (2, 2));
    assert_eq!(["a.jpg", "b.png"].map(|name| fs::read(folder.path().join(name)).unwrap()), [photo, drawing]);
}

#[test]
fn a_header_beyond_a_gigapixel_is_refused_with_the_cause() {
    let mut huge = jpeg(16, 16, None);
    let frame = huge.windows(2).position(|marker| marker == [0xFF, 0xC0]).unwrap();
    huge[frame + 5..frame + 9].copy_from_slice(&[40_000u16.to_be_bytes(); 2].concat());
    let folder = folder_with(&[("huge.jpg", &huge)]);
    let (code, _, errors) = run(&folder, &["--render", "out.png", "huge.jpg"]);
    assert_eq!(code, 1);
    assert!(errors.starts_with("kinora: huge.jpg: ") && errors.contains("40000 × 40000"), "{errors}");
    assert!(!folder.path().join("out.png").exists());
}

#[test]
fn info_goes_on_after_a_failure_and_keeps_names_as_text() {
    let folder = folder_with(&[("a\u{9b}.jpg", &camera_jpeg()), ("text.jpg", b"no picture")]);
    let (code, lines, errors) = run(&folder, &["--info", "text.jpg", "gone\x1b[2J.jpg", "a\u{9b}.jpg"]);
    assert_eq!(code, 1);
    assert!(errors.starts_with("kinora: text.jpg: not a picture") && errors.contains(r"gone\u001b[2J.jpg"));
    assert!(!lines.trim_end().contains(char::is_control));
    let info: serde_json::Value = serde_json::from_str(&lines).unwrap();
    let expected = json!({
        "path": "a\u{9b}.jpg", "format": "JPEG", "width": 64, "height": 96, "rating": 0, "label": null,
        "camera": "Box Brownie", "taken": "2024-05-06T07:08:09",
    });
    for (key, value) in expected.as_object().unwrap() {
        assert_eq!(info.get(key), Some(value), "{key}");
    }
}

#[test]
fn info_is_quiet_on_a_closed_pipe() {
    let folder = folder_with(&[("a.jpg", &camera_jpeg())]);
    let closed = std::io::pipe().unwrap().1;
    let output =
        command(&folder, &["--info", "a.jpg"]).stdout(closed).stderr(Stdio::piped()).output().unwrap();
    assert_eq!((output.status.code(), output.stderr), (Some(0), Vec::new()));
}

#[test]
fn list_sorts_and_filters() {
    let files = [("10.jpg", &b"x"[..]), ("9.jpg", b"xx"), ("9.jpg.xmp", SIDECAR.as_bytes())];
    let folder = folder_with(&files);
    let listed = |flags: &[&str]| run(&folder, &[&["--list", "."], flags].concat()).1.replace('\\', "/");
    assert_eq!(listed(&[]), "./9.jpg\n./10.jpg\n");
    assert_eq!(listed(&["--sort", "size"]), "./10.jpg\n./9.jpg\n");
    assert_eq!(listed(&["--min-rating", "0"]), "./10.jpg\n");
}

#[test]
fn misuse_exits_with_2() {
    let misuses = [
        "--render out.png",
        "--render out.png a.jpg b.jpg",
        "--render out.png --size 0 a.jpg",
        "--render out.png --info a.jpg",
        "--size 9 a.jpg",
        "--info --size 9 a.jpg",
        "--info --sort size a.jpg",
        "--info",
        "--list --min-rating 6 .",
    ];
    for misuse in misuses {
        assert_eq!(run(&folder_with(&[]), &Vec::from_iter(misuse.split(' '))).0, 2, "{misuse}");
    }
}

#[test]
fn the_exif_thumbnail_stands_in_upright_and_is_never_the_sharp_picture() {
    let input = Input::from_bytes(&camera_jpeg());
    let probe = pipeline::probe(&input).unwrap();
    let plan = pipeline::plan(&probe, Target::Embedded(Size::square(256)), 0).unwrap();
    let bitmap = Pipeline::new().render(&input, &probe, &plan, pipeline::Output::Srgb, 1).unwrap().bitmap;
    assert_eq!((plan.bytes(), bitmap.size), (0..0, Size::new(16, 24)));
    assert!(is_near(bitmap.pixel(8, 2), RED));
    assert_eq!(pipeline::plan(&probe, Target::Fit(Size::square(12)), 0).unwrap().bytes(), 0..input.size());
}

#[test]
fn a_broken_picture_still_has_its_marks() {
    let folder = folder_with(&[("a.jpg", b"no picture"), ("a.jpg.xmp", SIDECAR.as_bytes())]);
    assert!(pipeline::facts(&Photo::single(folder.path().join("a.jpg"))).unwrap().marks.rejected);
    assert!(pipeline::facts(&Photo::single(folder.path().join("gone.jpg"))).is_err());
}

#[cfg(target_os = "linux")]
mod isolation {
    use std::path::Path;
    use std::thread;
    use std::time::{Duration, Instant};

    use kinora::base::{Bitmap, LoadError, LoadResult};
    use kinora::decode::{Format, Header, Raster, Request};
    use kinora::pipeline::Probe;
    use kinora::platform::priority::Priority;

    use super::*;

    /// Has the child run the decoder of this name, and claims that it takes no memory.
    struct Isolated(&'static str);

    impl Format for Isolated {
        fn name(&self) -> &'static str {
            self.0
        }

        fn probe(&self, _head: &[u8], _input: &Input) -> LoadResult<Option<Header>> {
            Ok(None)
        }

        fn decode(&self, _input: &Input, _request: &Request) -> LoadResult<Raster> {
            panic!("decoded in the parent")
        }

        fn memory(&self, _request: &Request) -> u64 {
            0
        }
    }

    /// A pipeline whose children note their process ids. The first of them runs `first` instead of decoding.
    fn watched(first: &str) -> (TempDir, Pipeline) {
        let script = format!(
            "#!/bin/sh\ncd \"${{0%/*}}\"\necho $$ >> ids\n[ $(wc -l < ids) = 1 ] && {first}\nexec '{PROGRAM}' \"$@\"\n"
        );
        let folder = folder_with(&[("text", script.as_bytes())]);
        // Another process makes the copy, because a file that any thread has had open for writing may not run yet.
        assert!(
            Command::new("install").args(["text", "child"]).current_dir(&folder).status().unwrap().success()
        );
        let pipeline = Pipeline::isolating(folder.path().join("child"));
        (folder, pipeline)
    }

    fn children(folder: &TempDir) -> Vec<String> {
        fs::read_to_string(folder.path().join("ids")).unwrap_or_default().lines().map(String::from).collect()
    }

    fn load(pipeline: &Pipeline, input: &Input, format: &'static dyn Format) -> LoadResult<Bitmap> {
        let mut probe = Probe { format, ..pipeline::probe(input)? };
        probe.header.main.needs_isolation = true;
        let plan = pipeline::plan(&probe, Target::Fit(Size::square(48)), 0).unwrap();
        Ok(pipeline.render(input, &probe, &plan, pipeline::Output::Srgb, 1)?.bitmap)
    }

    #[track_caller]
    fn assert_loads(pipeline: &Pipeline) {
        let input = Input::from_bytes(&camera_jpeg());
        let in_process = load(&Pipeline::new(), &input, &kinora::decode::jpeg::Jpeg).unwrap();
        assert_eq!(load(pipeline, &input, &Isolated("JPEG")), Ok(in_process));
    }

    #[track_caller]
    fn wait_until(mut condition: impl FnMut() -> bool) {
        let deadline = Instant::now() + Duration::from_secs(20);
        while !condition() {
            assert!(Instant::now() < deadline, "it never happened");
            thread::sleep(Duration::from_millis(2));
        }
    }

    fn is_gone(id: &str) -> bool {
        !Path::new("/proc").join(id).exists()
    }

    #[test]
    fn a_child_starts_on_demand_is_reused_and_ends_with_the_pipeline() {
        let (folder, pipeline) = watched(":");
        assert!(children(&folder).is_empty());
        assert_loads(&pipeline);
        assert_loads(&pipeline);
        let [child] = &children(&folder)[..] else { panic!("not one child") };
        drop(pipeline);
        assert!(is_gone(child));
    }

    #[test]
    fn a_decoder_that_needs_more_than_its_renditions_bytes_gets_them() {
        let input = Input::from_bytes(&camera_jpeg());
        let mut probe = Probe { format: &Isolated("JPEG"), ..pipeline::probe(&input).unwrap() };
        (probe.header.main.bytes, probe.header.main.needs_isolation) = (0..20, true);
        let plan = pipeline::plan(&probe, Target::Fit(Size::square(48)), 0).unwrap();
        let rendered =
            Pipeline::isolating(PROGRAM.into()).render(&input, &probe, &plan, pipeline::Output::Srgb, 1);
        assert!(is_near(rendered.unwrap().bitmap.pixel(16, 44), BLUE));
    }

    /// Three frames of one pixel, on a canvas that is too large to compose in the window's process.
    fn large_animation() -> Input {
        let mut encoder = gif::Encoder::new(Vec::new(), 2100, 1000, &[RED, BLUE].concat()).unwrap();
        for delay in 2..5 {
            let dot = gif::Frame::from_indexed_pixels(1, 1, [delay as u8 % 2], None);
            encoder.write_frame(&gif::Frame { delay, ..dot }).unwrap();
        }
        Input::from_bytes(&encoder.into_inner().unwrap())
    }

    fn play<'a>(
        pipeline: &'a Pipeline,
        input: &Input,
    ) -> impl Iterator<Item = LoadResult<(Bitmap, Duration)>> + use<'a> {
        pipeline.frames(input, &pipeline::probe(input).unwrap(), Size::square(u32::MAX)).unwrap()
    }

    #[test]
    fn a_large_animation_plays_in_a_child_that_is_then_reused() {
        let (folder, pipeline) = watched(":");
        let frames = play(&pipeline, &large_animation()).map(Result::unwrap);
        let seen = Vec::from_iter(frames.map(|(bitmap, delay)| (bitmap.pixel(0, 0)[0], delay.as_millis())));
        assert_eq!((seen, children(&folder).len()), (vec![(200, 20), (0, 30), (200, 40)], 1));
        assert_loads(&pipeline);
        assert_eq!(children(&folder).len(), 1);
    }

    #[test]
    fn an_animation_ends_with_its_child_and_its_child_with_it() {
        let (folder, pipeline) = watched("kill -KILL $$");
        let frames = Vec::from_iter(play(&pipeline, &large_animation()));
        assert!(matches!(frames[..], [Err(LoadError::Crashed(_))]));
        assert!(play(&pipeline, &large_animation()).next().unwrap().is_ok());
        wait_until(|| is_gone(&children(&folder)[1]));
    }

    #[test]
    fn a_crash_costs_one_picture() {
        let (_folder, pipeline) = watched("kill -KILL $$");
        let error = load(&pipeline, &Input::from_bytes(&camera_jpeg()), &Isolated("JPEG")).unwrap_err();
        assert!(matches!(&error, LoadError::Crashed(cause) if cause.contains("SIGKILL")), "{error}");
        assert_loads(&pipeline);
    }

    #[test]
    fn a_child_cannot_take_far_more_memory_than_was_planned() {
        let side = 16_000u32.to_be_bytes();
        let input = Input::from_bytes(&[b"qoif", &side[..], &side, &[4, 0], &[0xC0; 64]].concat());
        let error = load(&Pipeline::isolating(PROGRAM.into()), &input, &Isolated("QOI")).unwrap_err();
        assert!(matches!(&error, LoadError::Crashed(cause) if cause.contains("SIGABRT")), "{error}");
    }

    #[test]
    fn a_cancel_kills_a_child_that_is_stuck() {
        let (folder, pipeline) = watched("{ touch stuck; exec sleep 60; }");
        let input = Input::from_bytes(&camera_jpeg());
        thread::scope(|scope| {
            let loading = scope.spawn(|| load(&pipeline, &input, &Isolated("JPEG")));
            wait_until(|| folder.path().join("stuck").exists());
            input.cancel().cancel();
            assert_eq!(loading.join().unwrap(), Err(LoadError::Cancelled));
        });
        wait_until(|| is_gone(&children(&folder)[0]));
        assert_loads(&pipeline);
    }

    #[test]
    fn low_priority_work_gets_a_child_of_its_own() {
        let (folder, pipeline) = watched(":");
        assert_loads(&pipeline);
        thread::scope(|scope| {
            scope.spawn(|| {
                Priority::Low.apply_to_this_thread();
                assert_loads(&pipeline);
            });
        });
        let niceness = |id: &String| {
            rustix::process::getpriority_process(rustix::process::Pid::from_raw(id.parse().unwrap())).unwrap()
        };
        let [normal, low] = &children(&folder)[..] else { panic!("not two children") };
        assert!(niceness(low) > niceness(normal));
    }

    #[test]
    fn a_child_ends_when_its_parents_pipe_closes() {
        assert_eq!(run(&folder_with(&[]), &["--decoder"]), (0, "".into(), "".into()));
    }
}
