use oxideav_heif::{Clap, CropRect, HeifWriter, Imir, Irot, ItemProperties, Property, PropertyEntry};
use proptest::prelude::*;

use super::geometry::View;
use super::*;
use crate::base::{Orientation, Size};
use crate::decode::test_support::*;
use crate::testing::seeded;

/// A public file's coded picture in a new container, with more properties and with EXIF.
fn rewrapped(file: &[u8], more: Property, exif: &[u8]) -> Vec<u8> {
    let container = Container::open(&Input::from_bytes(file)).unwrap();
    let tile = Item::open(&container, container.primary().unwrap()).unwrap().tiles[0];
    let properties = ItemProperties::resolve(&container.meta, tile).unwrap();
    let properties = properties.descriptive().map(|entry| (entry.property.clone(), entry.essential));
    let mut writer = HeifWriter::new();
    let id = writer.add_coded_item(
        *b"hvc1",
        container.data(tile).unwrap(),
        properties.chain([(more, true)]).collect(),
    );
    writer.set_primary(id);
    writer.add_exif(id, exif);
    writer.write_to_vec().unwrap()
}

#[test]
fn the_container_alone_turns_the_picture_whatever_exif_says() {
    const EXIF_ORIENTATION_6: &[u8] = b"MM\0*\0\0\0\x08\0\x01\x01\x12\0\x03\0\0\0\x01\0\x06\0\0\0\0\0\0";
    let Some(file) = corpus_file("heic/iPhone_7.heic") else { return };
    let [turned, level] =
        [3, 0].map(|angle| rewrapped(&file, Property::Irot(Irot::new(angle)), EXIF_ORIENTATION_6));
    assert_eq!(header_of(&turned).exif.unwrap(), EXIF_ORIENTATION_6);
    assert_eq!(header_of(&turned).orientation, Orientation::from_exif(6));
    assert_eq!(header_of(&level).orientation, Orientation::from_exif(1));
    assert!(decode(&turned).unwrap().samples == decode(&level).unwrap().samples);
}

#[test]
fn a_phone_photo_offers_its_thumbnail_and_none_of_its_maps() {
    let Some(file) = corpus_file("heic/iphone_13_pro_max.HEIC") else { return };
    let header = header_of(&file);
    let [preview] = &header.previews[..] else { panic!("{:?}", header.previews) };
    assert!(preview.size.longest_side() < 500 && preview.bytes.end - preview.bytes.start < 100_000);
    let request = Request { rendition: preview, ..Request::new(&header, preview.size) };
    assert_eq!(Heif.decode(&Input::from_bytes(&file), &request).unwrap().size, preview.size);
}

#[test]
fn a_cut_grid_shows_its_first_tiles_on_any_number_of_cores() {
    let Some(file) = corpus_file("avif/sofa_grid1x5_420.avif") else { return };
    let (whole, cut) = (decode(&file).unwrap(), &file[..file.len() * 2 / 3]);
    let header = header_of(cut);
    for cores in [1, 2] {
        let request = Request { cores, ..Request::new(&header, header.main.size) };
        let raster = Heif.decode(&Input::from_bytes(cut), &request).unwrap();
        assert_eq!(raster.damage.as_deref(), Some("it ends too early"));
        assert!(raster.samples[..500_000] == whole.samples[..500_000]);
    }
}

#[test]
fn the_range_is_found_inside_the_hevc_stream() {
    let Some(file) = corpus_file("heic/iPhone_7.heic") else { return };
    let container = Container::open(&Input::from_bytes(&file)).unwrap();
    let item = Item::open(&container, container.primary().unwrap()).unwrap();
    let (properties, data) = (container.properties(item.tiles[0]), container.data(item.tiles[0]).unwrap());
    assert_eq!(item.signal(), None);
    assert!(codec::Tile::from_hevc(properties.hvcc().unwrap(), &data, 1).unwrap().signal.is_full_range);
}

#[test]
fn files_that_bend_the_rules_open() {
    for name in ["kimono.rotate90.avif", "plum-blossom-large.profile0.8bpc.yuv420.alpha-full.avif"] {
        let Some(file) = corpus_file(&format!("avif/{name}")) else { return };
        assert_eq!(header_of(&file).format, "AVIF");
    }
}

#[test]
fn properties_may_list_the_alpha_ahead_of_its_picture() {
    let Some(sorted) = corpus_file("heic/RGBA_10_128x128.heif") else { return };
    let (mut file, name) = (sorted.clone(), memchr::memmem::find(&sorted, b"ipma").unwrap());
    let rows = &mut file[name + 12..name - 4 + usize::from(sorted[name - 1])];
    rows.rotate_left(3 + usize::from(rows[2]));
    assert!(file != sorted && decode(&file).unwrap().samples == decode(&sorted).unwrap().samples);
}

#[test]
fn a_camera_s_ten_bit_4_2_2_preview_agrees_with_its_4_2_0_thumbnail() {
    let Some(file) = corpus_file("heic/Sony_A7S3.hif") else { return };
    let (input, header, size) = (Input::from_bytes(&file), header_of(&file), Size::new(12, 8));
    let [first, second] = [0, 1].map(|index| {
        Heif.decode(&input, &Request { rendition: &header.previews[index], ..Request::new(&header, size) })
            .unwrap()
    });
    assert_eq!(first.layout, Layout::Rgbx);
    assert!(first.samples.iter().zip(&second.samples).all(|(&first, &second)| first.abs_diff(second) < 12));
}

type Numbers = Vec<Vec<u32>>;

fn mirrored(rows: &Numbers) -> Numbers {
    rows.iter().map(|row| row.iter().rev().copied().collect()).collect()
}

fn turned_clockwise(rows: Numbers, turns: u8) -> Numbers {
    (0..turns).fold(rows, |rows, _| {
        (0..rows[0].len()).map(|x| rows.iter().rev().map(|row| row[x]).collect()).collect()
    })
}

fn cropped(rows: &Numbers, [left, top]: [u32; 2], size: Size) -> Numbers {
    let rows = &rows[top as usize..][..size.height as usize];
    rows.iter().map(|row| row[left as usize..][..size.width as usize].to_vec()).collect()
}

proptest! {
    #![proptest_config(seeded(200))]

    #[test]
    fn any_order_of_transforms_folds_into_one_view(steps in prop::collection::vec(0..7u8, 0..4)) {
        let stored: Numbers = (0..11).map(|y| (0..14).map(|x| y * 100 + x).collect()).collect();
        let (mut expected, mut entries) = (stored.clone(), Vec::new());
        for step in steps {
            let (width, height) = (expected[0].len() as u32, expected.len() as u32);
            let property;
            (property, expected) = match step {
                0..4 => (Property::Irot(Irot::new(step)), turned_clockwise(expected, 4 - step)),
                4 => (Property::Imir(Imir::new(0)), expected.into_iter().rev().collect()),
                5 => (Property::Imir(Imir::new(1)), mirrored(&expected)),
                _ => (
                    Property::Clap(Clap::for_rect(width, height, CropRect { x: 2, y: 0, width: width - 3, height: height - 2 })),
                    cropped(&expected, [2, 0], Size::new(width - 3, height - 2)),
                ),
            };
            entries.push(PropertyEntry::new(1, true, property));
        }
        let view = View::new(Size::new(14, 11), &ItemProperties::new(entries));
        let part = cropped(&stored, view.corner, view.size);
        let part = if view.orientation.mirrored { mirrored(&part) } else { part };
        prop_assert_eq!(turned_clockwise(part, view.orientation.turns), expected);
    }
}
