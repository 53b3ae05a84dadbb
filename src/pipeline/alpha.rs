//! From straight to premultiplied alpha.

use super::bands::Pixel;
use crate::decode::pixels::is_opaque;

/// Returns whether every pixel is opaque.
pub fn premultiply(pixels: &mut [Pixel]) -> bool {
    let opaque = is_opaque(pixels.as_flattened());
    if !opaque {
        for pixel in pixels {
            let word = u32::from_le_bytes(*pixel);
            let alpha = word >> 24;
            // Two channels at a time, each multiplied by alpha / 255 and rounded.
            let scaled = |pair: u32| {
                let product = (pair & 0x00FF_00FF) * alpha + 0x0080_0080;
                ((product + ((product >> 8) & 0x00FF_00FF)) >> 8) & 0x00FF_00FF
            };
            *pixel = (scaled(word) | (scaled((word >> 8) & 0xFF) << 8) | (alpha << 24)).to_le_bytes();
        }
    }
    opaque
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::decode::pixels::unpremultiply;

    #[test]
    fn premultiplying_rounds_exactly_and_survives_a_round_trip() {
        for alpha in 0..=255u8 {
            let mut pixels: Vec<Pixel> = (0..=255).map(|level| [level, 255 - level, level, alpha]).collect();
            assert_eq!(premultiply(&mut pixels), alpha == 255);
            let scaled = |level: u8| (f64::from(level) * f64::from(alpha) / 255.0).round() as u8;
            for (level, &pixel) in (0..=255).zip(&pixels) {
                assert_eq!(pixel, [scaled(level), scaled(255 - level), scaled(level), alpha]);
            }
            let mut again = pixels.clone();
            unpremultiply(&mut again);
            premultiply(&mut again);
            assert_eq!(again, pixels);
        }
    }
}
