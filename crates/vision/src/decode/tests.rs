use image::{Rgba, RgbaImage};
use jpeg_encoder::{ColorType, Encoder, SamplingFactor};

use super::*;

fn jpeg(sampling: SamplingFactor, progressive: bool, restarts: u16) -> Vec<u8> {
    let image = RgbImage::from_fn(150, 203, |x, y| [(x * 7 + y * y) as u8, (x * y) as u8, (3 * y) as u8].into());
    let mut file = Vec::new();
    let mut encoder = Encoder::new(&mut file, 90);
    encoder.set_sampling_factor(sampling);
    encoder.set_progressive(progressive);
    encoder.set_restart_interval(restarts);
    encoder.encode(&image, 150, 203, ColorType::Rgb).unwrap();
    file
}

fn pixels(file: &[u8]) -> Result<Vec<u8>, DecodeError> {
    let (picture, mut pixels) = (decode(file)?, Vec::new());
    picture.cut(&picture.frame(), 150, &mut pixels);
    picture.cut_hues(&picture.frame(), 150, &mut pixels);
    Ok(pixels)
}

#[test]
fn a_jpeg_of_any_sampling_needs_no_end_marker_but_all_its_pixels() {
    use SamplingFactor::{R_4_1_1, R_4_2_0, R_4_2_2, R_4_4_0, R_4_4_4};
    for sampling in [R_4_4_4, R_4_4_0, R_4_2_2, R_4_2_0, R_4_1_1] {
        for (progressive, restarts) in [(false, 0), (false, 3), (true, 0)] {
            let (file, kind) =
                (jpeg(sampling, progressive, restarts), format!("{sampling:?} {progressive} {restarts}"));
            let (whole, unmarked) = (pixels(&file).unwrap(), &file[..file.len() - 2]);
            assert!(pixels(unmarked) == Ok(whole), "{kind}");
            assert!(decode_in_colour(unmarked) == Ok(decode_in_colour(&file).unwrap()), "{kind}");

            let scans = (1000..file.len()).filter(|&at| file[at..].starts_with(b"\xff\xda"));
            for length in (1000..file.len() - 8).step_by(1999).chain(scans).chain([file.len() - 8]) {
                assert!(pixels(&file[..length]) == Err(DecodeError::Truncated), "{kind}, cut to {length}");
            }
        }
    }
}

#[test]
fn what_is_drawn_on_a_transparent_image_shows_whatever_its_tone() {
    for (inks, backdrop) in [([0, 0], 255), ([255, 255], 0), ([0, 255], 128)] {
        let (ink, opacity) = (|x: u32| inks[x as usize / 8], |x: u32| if x % 4 == 1 { 255 } else { 0 });
        let flat = on_a_backdrop(&RgbaImage::from_fn(16, 4, |x, _| Rgba([ink(x), ink(x), ink(x), opacity(x)])));
        assert_eq!([0, 1, 9].map(|x| flat[(x, 0)][0]), [backdrop, inks[0], inks[1]]);
    }
}
