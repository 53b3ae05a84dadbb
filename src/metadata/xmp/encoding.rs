//! A packet's bytes as text, and back again in the same encoding.

use quick_xml::encoding::DetectedEncoding::{Utf16BeBom, Utf16BeLike, Utf16LeBom, Utf16LeLike};
use quick_xml::encoding::detect_encoding;

#[derive(Clone, Copy)]
pub enum Encoding {
    Utf8,
    Utf16 { read: fn([u8; 2]) -> u16, write: fn(u16) -> [u8; 2] },
}

impl Encoding {
    pub fn of(bytes: &[u8]) -> Self {
        match detect_encoding(bytes) {
            Some(Utf16BeBom | Utf16BeLike) => {
                Self::Utf16 { read: u16::from_be_bytes, write: u16::to_be_bytes }
            }
            Some(Utf16LeBom | Utf16LeLike) => {
                Self::Utf16 { read: u16::from_le_bytes, write: u16::to_le_bytes }
            }
            _ => Self::Utf8,
        }
    }

    /// Lossy where the bytes are not valid. A byte order mark stays in the text.
    pub fn decode(self, bytes: &[u8]) -> String {
        match self {
            Self::Utf8 => String::from_utf8_lossy(bytes).into_owned(),
            Self::Utf16 { read, .. } => {
                String::from_utf16_lossy(&Vec::from_iter(bytes.as_chunks().0.iter().copied().map(read)))
            }
        }
    }

    pub fn encode(self, text: &str) -> Vec<u8> {
        match self {
            Self::Utf8 => text.into(),
            Self::Utf16 { write, .. } => text.encode_utf16().flat_map(write).collect(),
        }
    }
}
