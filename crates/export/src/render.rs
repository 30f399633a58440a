//! The pictures that each format has of one row.

use std::io::Cursor;
use std::path::Path;

use anyhow::Context;
use image::{GrayImage, ImageFormat};
use ninefold_labels::label_studio::MARGIN;
use ninefold_record::Corners;
use ninefold_sudoku::{Cell, Sheet};
use ninefold_vision::{CellScores, Lattice, decode_in_colour};

use crate::photos::Decoded;
use crate::row::Row;
use crate::{Format, Options, label_studio, overlay, pictures};

const CROP_SIDE: u32 = 48;
/// 64 pixels for each cell.
const GRID_SIDE: u32 = 576;

/// Names and contents.
pub(crate) type Files = Vec<(String, Vec<u8>)>;

#[derive(Default)]
pub(crate) struct Rendered {
    pub files: Files,
    /// Where the grid lies in its picture, in an export whose pictures need not have the photos' own pixels.
    pub corners: Option<Corners>,
}

pub(crate) fn render(options: &Options, row: &Row, photo: &Decoded) -> anyhow::Result<Rendered> {
    let (key, split) = (row.key(), row.split_name());
    let (lattice, place) = (row.lattice().context("it has no corners")?, format!("{}/{key}", &key[..2]));
    let straightened = |margin: f32, side: u32| pictures::straightened(photo.picture()?, &lattice, margin, side);
    let (name, bytes, corners) = match options.format {
        Format::Crops => {
            return Ok(Rendered { files: crops(row, &lattice, photo, options.side(CROP_SIDE))?, corners: None });
        }
        Format::LabelStudio => {
            (format!("images/{place}.jpg"), straightened(MARGIN as f32, options.side(label_studio::SIDE))?, None)
        }
        Format::Grids => {
            let side = options.side(GRID_SIDE);
            let corners = [[0, 0], [side, 0], [side, side], [0, side]].map(|corner| corner.map(f64::from));
            (format!("{split}/{place}.jpg"), straightened(0.0, side)?, Some(Corners(corners)))
        }
        Format::Overlay => {
            let mut image = own_part(row, &lattice, photo)?;
            overlay::draw(&mut image, &lattice, &row.record.reading);
            let name = format!("{}/{}-{key}.jpg", row.split.unwrap_or("photos"), plain_stem(&row.record.image.file));
            (name, pictures::jpeg(&pictures::shrunk(image, options.side(u32::MAX)))?, None)
        }
        Format::Webdataset => {
            let (bytes, ending, corners) = whole(options, row, &lattice, photo)?;
            // Readers take the fields of the first samples for those of all.
            let bytes = if ending == "jpg" { bytes } else { pictures::jpeg(&decode_in_colour(&bytes)?)? };
            (format!("{key}.jpg"), bytes, corners)
        }
        _ => {
            let (bytes, ending, corners) = whole(options, row, &lattice, photo)?;
            (format!("{split}/{place}.{ending}"), bytes, corners)
        }
    };
    Ok(Rendered { files: vec![(name, bytes)], corners })
}

impl Options {
    /// Of a picture that would have this one.
    pub(crate) fn side(&self, usual: u32) -> u32 {
        self.max_side.map_or(usual, |most| usual.min(most.get()))
    }
}

/// The photo, as it is unless it has to change; with its ending, and with the corners if it may have been shrunk.
fn whole(
    options: &Options,
    row: &Row,
    lattice: &Lattice,
    photo: &Decoded,
) -> anyhow::Result<(Vec<u8>, &'static str, Option<Corners>)> {
    let corners = row.record.reading.corners.filter(|_| options.max_side.is_some());
    let most = options.side(u32::MAX);
    let image = (row.shares_page || corners.is_some()).then(|| own_part(row, lattice, photo)).transpose()?;
    let Some(image) = image.filter(|image| row.shares_page || image.width().max(image.height()) > most) else {
        return photo.photo.portable().map(|(bytes, ending)| (bytes, ending, corners));
    };
    let (before, image) = (image.dimensions(), pictures::shrunk(image, most));
    let scaled =
        |pixels: f64, now: u32, before: u32| (10.0 * pixels * f64::from(now) / f64::from(before)).round() / 10.0;
    let moved = |[x, y]: [f64; 2]| [scaled(x, image.width(), before.0), scaled(y, image.height(), before.1)];
    Ok((pictures::jpeg(&image)?, "jpg", corners.map(|corners| Corners(corners.0.map(moved)))))
}

/// Each grid follows its own puzzle's split, so its picture must not show the page's other puzzles.
fn own_part(row: &Row, lattice: &Lattice, photo: &Decoded) -> anyhow::Result<image::RgbImage> {
    let page = photo.in_colour()?.clone();
    Ok(if row.shares_page { pictures::own_part(page, lattice.corners()) } else { page })
}

fn crops(row: &Row, lattice: &Lattice, photo: &Decoded, side: u32) -> anyhow::Result<Files> {
    let (key, split) = (row.key(), row.split_name());
    let (picture, reading) = (photo.picture()?, &row.record.reading);
    let sheet = Sheet::from_grids(&reading.digits.unwrap_or_default(), &reading.givens.unwrap_or_default());
    let crop = |cell: Cell| {
        let (mut pixels, mut png) = (Vec::new(), Cursor::new(Vec::new()));
        picture.cut(&CellScores::view(lattice, cell), side as usize, &mut pixels);
        GrayImage::from_vec(side, side, pixels).context("it is square")?.write_to(&mut png, ImageFormat::Png)?;
        let is_handwritten = reading.is_handwritten(cell).or(reading.givens.map(|_| sheet[cell].is_entry()));
        let class = match (sheet[cell].digit(), is_handwritten) {
            (None, _) => "blank".to_owned(),
            (Some(digit), None) => format!("digit_{}", digit.get()),
            (Some(digit), Some(false)) => format!("printed_{}", digit.get()),
            (Some(digit), Some(true)) => format!("handwritten_{}", digit.get()),
        };
        Ok((format!("{split}/{class}/{key}_r{}c{}.png", cell.row() + 1, cell.col() + 1), png.into_inner()))
    };
    Cell::all().map(crop).collect()
}

/// As much of a file's name as is safe in a name of ours.
fn plain_stem(file: &str) -> String {
    let stem = Path::new(file).file_stem().unwrap_or_default().to_string_lossy();
    stem.chars().take(40).map(|letter| if letter.is_alphanumeric() { letter } else { '_' }).collect()
}
