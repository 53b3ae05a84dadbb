//! Pixels as a decoder leaves them.

use serde::{Deserialize, Serialize};

use super::ColourSpace;
use crate::base::Size;

#[derive(Serialize, Deserialize)]
pub struct Raster {
    pub size: Size,
    pub layout: Layout,
    /// Rows from the top, with no padding.
    #[serde(skip)]
    pub samples: Vec<u8>,
    /// Set where this rendition has a colour space other than the header's.
    pub colour: Option<ColourSpace>,
    /// What is wrong with the file, where only part of the picture could be decoded.
    pub damage: Option<String>,
}

impl Raster {
    pub fn new(size: Size, layout: Layout, samples: Vec<u8>) -> Self {
        Self { size, layout, samples, colour: None, damage: None }
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub enum Layout {
    Grey,
    /// Opaque: the fourth byte is 255.
    Rgbx,
    /// Straight alpha.
    #[default]
    Rgba,
    /// 0 is no ink.
    Cmyk,
    /// Straight alpha, native byte order. For pictures whose colour conversion needs the depth.
    Rgba16,
}

impl Layout {
    pub const fn bytes_per_pixel(self) -> usize {
        match self {
            Self::Grey => 1,
            Self::Rgbx | Self::Rgba | Self::Cmyk => 4,
            Self::Rgba16 => 8,
        }
    }
}
