//! Finds a HEIF file's index, and the bytes of its items.

use std::ops::Range;

use oxideav_heif::boxes::{find_box, iter_boxes};
use oxideav_heif::{ItemInfo, ItemLocation, ItemProperties, Meta, Property, PropertyEntry};

use super::explain;
use crate::base::{Input, LoadError, LoadResult};
use crate::decode::{ENDS_EARLY, optional};

const INDEX_LIMIT: u64 = 64 << 20;
/// Construction methods.
const IN_FILE: u8 = 0;
const IN_INDEX: u8 = 1;

pub struct Container {
    pub meta: Meta,
    pub input: Input,
}

impl Container {
    pub fn open(input: &Input) -> LoadResult<Self> {
        let mut rest = input.clone();
        loop {
            let head = rest.bytes_in(0..16)?;
            let (name, body) = match *head.as_chunks().0 {
                [[0, 0, 0, 0], name, ..] => (name, 8..rest.size()),
                [[0, 0, 0, 1], name, high, low] => {
                    (name, 16..u64::from(u32::from_be_bytes(high)) << 32 | u64::from(u32::from_be_bytes(low)))
                }
                [length, name, ..] => (name, 8..u32::from_be_bytes(length).into()),
                _ => return Err(LoadError::damaged("it has no index of still pictures")),
            };
            if body.end < body.start {
                return Err(LoadError::damaged("a box is shorter than its own header"));
            }
            if name == *b"meta" {
                let mut index = rest.slice(body).bytes_in(0..INDEX_LIMIT)?;
                number_association_boxes(&mut index);
                return Ok(Self { meta: Meta::parse(&index).map_err(explain)?, input: input.clone() });
            }
            rest = rest.slice(body.end..u64::MAX);
        }
    }

    /// Of an HDR picture that is made from an ordinary one and a gain map, the ordinary one.
    pub fn primary(&self) -> LoadResult<u32> {
        let item = self.meta.primary_item().ok_or_else(|| LoadError::damaged("it names no main picture"))?;
        let base = self.meta.derivation_inputs(item.id).first().copied();
        Ok(base.filter(|_| item.item_type == *b"tmap").unwrap_or(item.id))
    }

    /// Leaves out those that cannot be read, and accepts descriptive ones after a transform.
    pub fn properties(&self, item: u32) -> ItemProperties {
        let parse =
            |(index, raw, essential)| Some(PropertyEntry::new(index, essential, Property::parse(raw).ok()?));
        let mut entries: Vec<_> = self.meta.properties_of(item).into_iter().filter_map(parse).collect();
        entries.sort_by_key(|entry| entry.property.is_transformative());
        ItemProperties::new(entries)
    }

    pub fn data(&self, item: u32) -> LoadResult<Vec<u8>> {
        let location = self.meta.location(item).ok_or_else(|| LoadError::damaged("an item has no data"))?;
        let store = match location.construction_method {
            IN_FILE if self.meta.is_self_contained(location) => self.input.clone(),
            IN_INDEX => Input::from_bytes(self.meta.idat.as_deref().unwrap_or_default()),
            _ => return Err(LoadError::Unsupported("HEIF data inside another item or file".into())),
        };
        let mut data = Vec::new();
        for extent in extents(location, store.size()) {
            // Extents that overlap could multiply the file.
            if extent.end > store.size() || data.len() as u64 + (extent.end - extent.start) > store.size() {
                return Err(LoadError::damaged(ENDS_EARLY));
            }
            data.append(&mut store.bytes_in(extent)?);
        }
        Ok(data)
    }

    /// The part of the file that holds all of `items`.
    pub fn span(&self, items: impl Iterator<Item = u32>) -> Range<u64> {
        let size = self.input.size();
        items
            .filter_map(|item| self.meta.location(item))
            .filter(|location| location.construction_method == IN_FILE)
            .flat_map(|location| extents(location, size))
            .reduce(|all, extent| all.start.min(extent.start)..all.end.max(extent.end))
            .map_or(0..0, |span| span.start.min(size)..span.end.min(size))
    }

    /// Damaged metadata is no reason to refuse the picture.
    pub fn metadata(&self, picture: u32, is_wanted: fn(&ItemInfo) -> bool) -> LoadResult<Option<Vec<u8>>> {
        let describes = |item: &ItemInfo| {
            let subjects = self.meta.references_from(item.id, b"cdsc");
            subjects.is_empty() || subjects.contains(&picture)
        };
        let item = self.meta.items.iter().find(|item| is_wanted(item) && describes(item));
        item.map_or(Ok(None), |item| optional(self.data(item.id)))
    }
}

/// Early AVIF encoders wrote an `ipma` box for each item. The parser takes several only if their flags
/// differ, so this counts them in a byte of the flags that means nothing.
fn number_association_boxes(index: &mut [u8]) -> Option<()> {
    const VERSION_AND_FLAGS: usize = 4;
    let (group, children) = find_box(index.get(VERSION_AND_FLAGS..)?, b"iprp").ok()??;
    let boxes = iter_boxes(children).map_while(Result::ok);
    let boxes: Vec<_> = boxes.filter(|child| child.box_type == *b"ipma" && child.payload_len > 1).collect();
    for (number, child) in boxes.iter().enumerate() {
        index[VERSION_AND_FLAGS + group.payload_start + child.payload_start + 1] = number as u8;
    }
    Some(())
}

fn extents(location: &ItemLocation, store_size: u64) -> impl Iterator<Item = Range<u64>> {
    location.extents.iter().map(move |extent| {
        let start = location.base_offset.saturating_add(extent.offset);
        start..if extent.length == 0 { store_size.max(start) } else { start.saturating_add(extent.length) }
    })
}
