use std::io::Write;

use super::*;
use crate::decode::test_support::*;

fn drawing(attributes: &str, content: &str) -> Vec<u8> {
    format!(r#"<?xml version="1.0"?><!-- <g> --><svg xmlns="http://www.w3.org/2000/svg" {attributes}>{content}</svg>"#)
        .into_bytes()
}

#[test]
fn the_size_comes_from_units_view_box_or_content() {
    let size = |attributes| header_of(&drawing(attributes, r#"<rect width="30" height="20"/>"#)).main.size;
    assert_eq!(size(r#"width="1in" height="48""#), Size::new(96, 48));
    assert_eq!(size(r#"width="100%" viewBox="0 0 40 10""#), Size::new(40, 10));
    assert_eq!(size(""), Size::new(30, 20));
}

#[test]
fn a_region_of_an_enlargement_is_drawn_sharp() {
    let file = drawing(r#"viewBox="0 0 2 2""#, r#"<rect x="1" width="1" height="2" fill="red"/>"#);
    let header = header_of(&file);
    let request = Request {
        region: Some(([9_999, 50], Size::new(2, 1))),
        ..Request::new(&header, Size::square(20_000))
    };
    assert_eq!(
        Svg.decode(&Input::from_bytes(&file), &request).unwrap().samples,
        [0, 0, 0, 0, 255, 0, 0, 255]
    );
}

#[test]
fn gzip_is_unpacked() {
    let mut packer = flate2::write::GzEncoder::new(Vec::new(), flate2::Compression::fast());
    packer.write_all(&drawing(r#"width="2" height="2""#, r#"<rect width="2" height="2"/>"#)).unwrap();
    assert_eq!(decode(&packer.finish().unwrap()).unwrap().layout, Layout::Rgbx);
}

#[test]
fn another_file_is_never_read() {
    let folder = tempfile::tempdir().unwrap();
    let other = folder.path().join("other.svg");
    std::fs::write(&other, drawing(r#"width="2" height="2""#, r#"<rect width="2" height="2"/>"#)).unwrap();
    let content = format!(r#"<image href="{}" width="2" height="2"/>"#, other.display());
    assert_eq!(decode(&drawing(r#"width="2" height="2""#, &content)).unwrap().samples, [0; 16]);
}

#[test]
fn probing_does_not_descend_into_deep_nesting() {
    let content = "<g>".repeat(30_000) + &"</g>".repeat(30_000);
    assert_eq!(header_of(&drawing("", &content)).main.size, UNKNOWN_SIZE);
}

#[test]
fn a_web_page_is_not_a_drawing() {
    assert_eq!(decode(b"<!DOCTYPE html><html><svg/></html>").err(), Some(LoadError::NotAPicture));
}
