//! What shows through a transparent image. One that was made for a dark page has white digits, which vanish on white.

use image::{Pixel, Rgb, RgbImage, RgbaImage};

/// In order of preference.
const BACKDROPS: [u8; 3] = [255, 0, 128];
/// Ink within this many levels of the backdrop would be lost on it.
const TOO_CLOSE: u8 = 40;
/// A backdrop will do if it hides at most one part in this many of the image's ink.
const NEGLIGIBLE: u64 = 100;

pub(super) fn on_a_backdrop(image: &RgbaImage) -> RgbImage {
    let backdrop = backdrop(image);
    let mut flat = RgbImage::new(image.width(), image.height());
    for (flat, &[red, green, blue, alpha]) in flat.pixels_mut().zip(image.as_chunks().0) {
        let (alpha, under) = (u16::from(alpha), u16::from(backdrop) * u16::from(255 - alpha));
        *flat = Rgb([red, green, blue].map(|tone| ((u16::from(tone) * alpha + under) / 255) as u8));
    }
    flat
}

/// The one that hides the least of the outlines, which are where the opacity changes.
fn backdrop(image: &RgbaImage) -> u8 {
    let mut outlines = [0_u64; 256];
    for (left, right) in image.pixels().zip(image.pixels().skip(1)).filter(|(left, right)| left[3] != right[3]) {
        let inked = if left[3] > right[3] { left } else { right };
        outlines[usize::from(inked.to_luma()[0])] += u64::from(left[3].abs_diff(right[3]));
    }
    let hidden = |backdrop: u8| -> u64 {
        (0..=255_u8).zip(outlines).filter(|(tone, _)| tone.abs_diff(backdrop) < TOO_CLOSE).map(|(_, ink)| ink).sum()
    };
    let negligible = outlines.iter().sum::<u64>() / NEGLIGIBLE;
    BACKDROPS.into_iter().min_by_key(|&backdrop| hidden(backdrop).max(negligible)).expect("there are backdrops")
}
