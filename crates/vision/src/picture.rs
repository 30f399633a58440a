//! A decoded image, and the one way in which networks' inputs are cut from it, in training as in use.

use fearless_simd::{Level, dispatch};
use image::metadata::Orientation;
use image::{GrayImage, RgbImage};

use crate::channel::Channel;
use crate::{Point, Quad};

/// The value of both colour differences where there is no colour.
const NEUTRAL: u8 = 128;

/// Coordinates are those of the image as a viewer shows it. The pixels stay as they were stored.
pub struct Picture {
    brightness: Channel,
    /// The blue and red differences, as in a JPEG file, each at a resolution of its own. A grey image has none.
    hues: Option<[Channel; 2]>,
    orientation: Orientation,
}

impl Picture {
    pub(crate) fn new(brightness: Channel, hues: Option<[Channel; 2]>, orientation: Orientation) -> Self {
        Self { brightness, hues, orientation }
    }

    /// Panics if the image has no pixels.
    pub fn from_grey(image: GrayImage, orientation: Orientation) -> Self {
        Self::new(Channel::new(image.width() as usize, image.height() as usize, image.into_raw()), None, orientation)
    }

    /// Panics if the image has no pixels.
    pub fn from_colour(image: &RgbImage, orientation: Orientation) -> Self {
        let colours = image.as_chunks::<3>().0;
        let [mut brightness, mut blue, mut red] = [(); 3].map(|()| vec![0; colours.len()]);
        // Each sum fits 16 bits, of which a vector instruction takes twice as many as of 32.
        dispatch!(Level::new(), _simd => {
            for (((&[r, g, b], brightness), blue), red) in colours.iter().zip(&mut brightness).zip(&mut blue).zip(&mut red) {
                let (r, g, b, neutral) = (u16::from(r), u16::from(g), u16::from(b), (u16::from(NEUTRAL) << 8) + 127);
                *brightness = ((77 * r + 150 * g + 29 * b + 128) >> 8) as u8;
                *blue = ((neutral + 128 * b - 43 * r - 85 * g) >> 8) as u8;
                *red = ((neutral + 128 * r - 107 * g - 21 * b) >> 8) as u8;
            }
        });
        let channel = |pixels| Channel::new(image.width() as usize, image.height() as usize, pixels);
        Self::new(channel(brightness), Some([blue, red].map(channel)), orientation)
    }

    /// The same pixels, shown as they are stored.
    pub fn as_stored(self) -> Self {
        Self { orientation: Orientation::NoTransforms, ..self }
    }

    /// Width and height.
    pub fn size(&self) -> Point {
        let (width, height) = self.brightness.size();
        let (width, height) = if self.layout().0 { (height, width) } else { (width, height) };
        Point::new(width as f32, height as f32)
    }

    pub fn frame(&self) -> Quad {
        Quad::rectangle(0.0, 0.0, self.size().x, self.size().y)
    }

    /// Appends the brightness of what `quad` frames, straightened into `side` by `side` pixels.
    pub fn cut(&self, quad: &Quad, side: usize, out: &mut Vec<u8>) {
        Channel::cut(std::slice::from_ref(&self.brightness), quad.map(|corner| self.stored(corner)), side, out);
    }

    /// Appends the same view's blue differences, and then its red ones.
    pub fn cut_hues(&self, quad: &Quad, side: usize, out: &mut Vec<u8>) {
        let Some(hues) = &self.hues else { return out.resize(out.len() + 2 * side * side, NEUTRAL) };
        let (quad, (width, height)) = (quad.map(|corner| self.stored(corner)), self.brightness.size());
        for hues in hues.chunk_by(|a, b| a.size() == b.size()) {
            let (across, down) = (hues[0].size().0 as f32 / width as f32, hues[0].size().1 as f32 / height as f32);
            Channel::cut(hues, quad.map(|corner| Point::new(corner.x * across, corner.y * down)), side, out);
        }
    }

    /// Whether the stored pixels have their axes swapped, then their x reversed, then their y.
    fn layout(&self) -> (bool, bool, bool) {
        match self.orientation {
            Orientation::NoTransforms => (false, false, false),
            Orientation::FlipHorizontal => (false, true, false),
            Orientation::FlipVertical => (false, false, true),
            Orientation::Rotate180 => (false, true, true),
            Orientation::Rotate90FlipH => (true, false, false),
            Orientation::Rotate270 => (true, true, false),
            Orientation::Rotate90 => (true, false, true),
            Orientation::Rotate270FlipH => (true, true, true),
        }
    }

    fn stored(&self, shown: Point) -> Point {
        let (swap, reverse_x, reverse_y) = self.layout();
        let (width, height) = self.brightness.size();
        let (x, y) = if swap { (shown.y, shown.x) } else { (shown.x, shown.y) };
        Point::new(if reverse_x { width as f32 - x } else { x }, if reverse_y { height as f32 - y } else { y })
    }
}

#[cfg(test)]
mod tests {
    use image::DynamicImage;

    use super::*;

    #[test]
    fn every_exif_orientation_is_cut_as_a_viewer_shows_it() {
        let stored = GrayImage::from_fn(8, 8, |x, y| [(y * 8 + x) as u8 * 3].into());
        for orientation in (1..=8).filter_map(Orientation::from_exif) {
            let picture = Picture::from_grey(stored.clone(), orientation);
            let mut shown = DynamicImage::from(stored.clone());
            shown.apply_orientation(orientation);
            let mut cut = Vec::new();
            picture.cut(&picture.frame(), 8, &mut cut);
            assert_eq!(cut, shown.as_bytes(), "{orientation:?}");
        }
    }
}
