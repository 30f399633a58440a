//! Composes a whole photo: chooses the medium and the framing, lays out the page, and has it photographed.

use fastrand::Rng;
use jpeg_encoder::{ColorType, Encoder, SamplingFactor};
use ninefold_sudoku::{Cell, PerCell, Sheet};
use ninefold_vision::{Lattice, Point, Quad};

use crate::camera::Camera;
use crate::canvas::{Canvas, bounds};
use crate::colour::Colour;
use crate::printer::Printer;
use crate::ruling::Layout;
use crate::scenery::scenery;
use crate::style::Style;
use crate::{Atlas, Dice, cover, exposure};

/// The page is drawn this much finer than the photo shows it, within these bounds on pixels to a cell.
const OVERSAMPLING: f32 = 1.15;
const PAGE_SCALES: (f32, f32) = (12.0, 160.0);
/// A label is only true of a digit that can be seen: one this many pixels tall, with this much contrast, and with this
/// many times the contrast of the noise. A photo that falls short is taken again, a bounded number of times.
const LEGIBLE_PIXELS: f32 = 10.5;
const LEGIBLE_CONTRAST: f32 = 0.065;
const OVER_NOISE: f32 = 7.0;
const MAX_TAKES: usize = 20;
/// The side, in pixels, of the cells of the smallest grid that is drawn beside another.
const SMALLEST_CELL: f32 = 11.0;

/// How a photo is taken.
#[derive(Clone, Copy, Debug)]
pub struct Look {
    /// The longer side of the photo, in pixels.
    pub size: u32,
    /// The most tilt, from 0 (square on) to 1 (about 50 degrees).
    pub perspective: f32,
    /// The most blur, from 0 (sharp) to 1 (barely legible).
    pub blur: f32,
    /// Also apps, copied puzzles, crops, any rotation, bent pages, shadows, shading, candidates, corrections and decoys.
    pub wide: bool,
    /// Something hides part of the first grid.
    pub covered: bool,
    /// The grid fills the photo, which is quicker to draw.
    pub close: bool,
    /// With `wide`, the share that are apps.
    pub apps: f32,
}

impl Default for Look {
    fn default() -> Self {
        Self { size: 640, perspective: 0.5, blur: 0.5, wide: false, covered: false, close: false, apps: 0.28 }
    }
}

pub struct Photo {
    pub jpeg: Vec<u8>,
    /// In the order of the sheets.
    pub grids: Vec<DrawnGrid>,
    pub decoys: Vec<Quad>,
}

pub struct DrawnGrid {
    /// As drawn: entries that look just like the clues are clues.
    pub sheet: Sheet,
    pub lattice: Lattice,
    pub cells: PerCell<Drawn>,
    /// How much of the middle of each cell is hidden, from 0 to 1.
    pub hidden: PerCell<f32>,
}

#[derive(Clone, Copy, Debug, Default)]
pub struct Drawn {
    pub digit: Option<Spot>,
    pub handwritten: bool,
    pub pencilled: bool,
    /// A lone candidate in the middle of the cell, which only its size tells from a digit.
    pub note: Option<Spot>,
    /// Something in it is crossed out or written over.
    pub corrected: bool,
}

impl Drawn {
    pub(crate) fn by_hand(spot: Spot) -> Self {
        Self { digit: Some(spot), handwritten: true, ..Self::default() }
    }
}

/// Where a digit stands, in cells from the grid's top left.
#[derive(Clone, Copy, Debug)]
pub struct Spot {
    pub centre: Point,
    pub height: f32,
}

impl DrawnGrid {
    /// Its height in pixels.
    fn smallest_digit(&self) -> f32 {
        let heights = self.cells.values().filter_map(|drawn| drawn.digit).map(|spot| spot.height);
        heights.fold(1.0, f32::min) * self.lattice.corners().size() / 9.0
    }

    /// The least contrast within any digit that is in sight.
    fn faintest_digit(&self, photo: &Canvas) -> f32 {
        let contrast = |(cell, drawn): (Cell, &Drawn)| {
            let spot = drawn.digit.filter(|_| self.hidden[cell] == 0.0)?;
            let tone = |index| {
                let offset = (Point::in_raster(index, 10) - Point::new(0.5, 0.5)) * (0.7 * spot.height);
                Some(Colour(photo.tone_at(self.lattice.at(spot.centre + offset))?.0.map(|part| part.clamp(0.0, 1.0))))
            };
            let tones: Vec<Colour> = (0..100).map(tone).collect::<Option<_>>()?;
            let farthest =
                |from: Colour| tones.iter().copied().max_by(|a, b| from.contrast(*a).total_cmp(&from.contrast(*b)));
            let extreme = farthest(tones[0])?;
            Some(extreme.contrast(farthest(extreme)?))
        };
        self.cells.iter().filter_map(contrast).fold(1.0, f32::min)
    }
}

pub struct Studio {
    fonts: Atlas,
    hands: Option<Atlas>,
}

impl Studio {
    /// Without `fonts` it prints in a few built-in ones, and without `hands` all handwriting is invented.
    pub fn new(fonts: Option<Atlas>, hands: Option<Atlas>) -> Self {
        Self { fonts: fonts.unwrap_or_else(Atlas::built_in), hands }
    }

    /// A photo of up to six sheets on one page, or with none, of a page without a Sudoku.
    pub fn photo(&self, rng: &mut Rng, sheets: &[Sheet], look: &Look) -> Photo {
        let least_contrast = |take| if take < MAX_TAKES { LEGIBLE_CONTRAST } else { 0.0 };
        (1..).find_map(|take| self.take(rng, sheets, look, least_contrast(take))).expect("the last take is kept")
    }

    fn take(&self, rng: &mut Rng, sheets: &[Sheet], look: &Look, least_contrast: f32) -> Option<Photo> {
        let on_screen = look.wide && rng.chance(look.apps);
        let screenshot = on_screen && rng.chance(0.8);
        let style = if on_screen {
            Style::screen(rng, self.fonts.rows()).with_a_rare_theme(rng)
        } else {
            Style::paper(rng, self.fonts.rows(), look.wide)
        };
        // Newspapers print yesterday's solution small, beside the puzzle.
        let has_small_sibling = look.wide && sheets.len() == 2;
        let (size, camera) = frame(rng, look, screenshot, sheets.len(), has_small_sibling);
        let mut page = blank_page(rng, &camera, size, screenshot || sheets.len() > 1, style.page);

        let pitch = Point::new(9.0 + rng.mostly_low(0.25, 2.5), 9.0 + rng.mostly_low(0.3, 2.5));
        let mut printer = Printer {
            canvas: &mut page,
            rng,
            fonts: &self.fonts,
            hands: self.hands.as_ref(),
            style,
            wide: look.wide,
            least_height: 0.0,
        };
        let (mut grids, mut decoys) = (Vec::new(), Vec::new());
        for (slot, origin) in slots(&camera, size, pitch).into_iter().enumerate() {
            if let Some(&(mut sheet)) = sheets.get(slot) {
                let least = (SMALLEST_CELL / camera.cell_size).clamp(0.22, 0.7);
                let unit = if has_small_sibling && slot == 1 { printer.rng.mostly_low(least, 0.9) } else { 1.0 };
                let wanted =
                    camera.page_at(size * 0.5) - origin + printer.rng.scatter(1.5) - Point::new(4.5, 4.5) * unit;
                let [x, y] = [wanted.x, wanted.y].map(|offset| offset.clamp(0.0, 9.0 - 9.0 * unit));
                let (origin, layout) = (origin + Point::new(x, y), Layout::new(printer.rng, &style));
                let (back, undo) = printer.canvas.reframe(origin, unit);
                (printer.style, printer.least_height) = (style, (LEGIBLE_PIXELS / (unit * camera.cell_size)).min(0.75));
                let cells = printer.puzzle(&mut sheet, &layout);
                printer.canvas.reframe(back, undo);
                let lattice = Lattice::from_fn(|at| camera.pixel_at(origin + layout.at(at) * unit));
                grids.push(DrawnGrid { sheet, lattice, cells, hidden: PerCell::default() });
            } else if slot == 0 && printer.rng.chance(0.75) {
                decoys.push(printer.decoy(origin));
            } else if printer.canvas.shows(origin, origin + pitch) {
                decoys.extend(printer.clutter(origin));
            }
        }
        if let Some(first) = grids.first_mut().filter(|_| look.covered) {
            first.hidden = cover::cover(&mut page, rng);
        }

        let has_page = !sheets.is_empty() || !look.wide || rng.chance(0.4);
        let mut photo = if !has_page || !screenshot && look.wide && !look.close && rng.chance(0.3) {
            scenery(rng, size)
        } else if screenshot {
            Canvas::new(Point::default(), size, 1.0, style.page)
        } else {
            exposure::table(rng, size)
        };
        if has_page {
            exposure::project(&mut photo, &page, &camera);
        } else {
            decoys.clear();
        }
        let mut noise = 0.0;
        if !screenshot {
            let smallest = grids.iter().map(DrawnGrid::smallest_digit).fold(0.55 * camera.cell_size, f32::min);
            if on_screen && rng.bool() {
                exposure::moire(&mut photo, rng);
            }
            exposure::light(&mut photo, rng, look);
            exposure::blur(&mut photo, rng, look, smallest);
            if look.wide && !on_screen && rng.chance(0.04) {
                exposure::harden(&mut photo, rng);
            }
            noise = rng.mostly_low(0.002, if look.wide { 0.022 } else { 0.015 });
        }
        let contrast = grids.iter().map(|grid| grid.faintest_digit(&photo)).fold(1.0, f32::min);
        if contrast < least_contrast {
            return None;
        }
        let image = exposure::develop(&photo, rng, noise.min(contrast / OVER_NOISE));
        let mut jpeg = Vec::new();
        let is_clean = screenshot && rng.bool();
        let mut encoder =
            Encoder::new(&mut jpeg, if is_clean { 98 } else { rng.u8(if look.wide { 45..96 } else { 70..92 }) });
        encoder.set_sampling_factor(if is_clean { SamplingFactor::F_1_1 } else { SamplingFactor::F_2_2 });
        encoder
            .encode(&image, image.width() as u16, image.height() as u16, ColorType::Rgb)
            .expect("the image is a valid size, and memory is writable");
        let decoys = decoys.into_iter().map(|decoy| decoy.map(|corner| camera.pixel_at(corner))).collect();
        Some(Photo { jpeg, grids, decoys })
    }
}

/// The size of the photo, and the camera's view of the first grid.
fn frame(rng: &mut Rng, look: &Look, screenshot: bool, sheets: usize, has_small_sibling: bool) -> (Point, Camera) {
    let long = look.size as f32;
    if look.wide && sheets <= 1 && rng.chance(0.12) {
        let size = Point::new(1.0, 1.0) * (long * if look.close { 0.9 } else { rng.between(0.4, 0.75) }).round();
        return (size, Camera::cropped(rng, size));
    }
    let shapes: &[f32] = if look.wide { &[0.75, 0.75, 0.75, 0.56, 0.46, 1.0] } else { &[0.75] };
    let short = (long * if look.close { 1.0 } else { shapes[rng.usize(..shapes.len())] }).round();
    let size = if rng.bool() { Point::new(long, short) } else { Point::new(short, long) };
    let least = (if look.wide { 150.0 } else { 300.0 } / short).clamp(if look.wide { 0.2 } else { 0.6 }, 0.85);
    let (share, wander) = match sheets {
        _ if has_small_sibling => (rng.between(0.45, 0.85), 0.6),
        2.. => (rng.between(0.22, if look.wide { 0.45 } else { 0.36 }), 0.2),
        _ => (1.0 - rng.mostly_low(0.02, if look.close { 0.1 } else { 1.0 - least }), 0.2),
    };
    match screenshot {
        true => (size, Camera::square_on(rng, size, share, wander)),
        false => (size, Camera::hand_held(rng, look, size, share, wander)),
    }
}

/// As much of the page as the photo shows. Its edges may be in view unless it `fills` the photo.
fn blank_page(rng: &mut Rng, camera: &Camera, size: Point, fills: bool, tone: Colour) -> Canvas {
    let mut margin = || if fills || rng.bool() { 22.0 } else { rng.mostly_low(0.3, 8.0) };
    let (from, to) = (Point::new(-margin(), -margin()), Point::new(9.0 + margin(), 9.0 + margin()));
    let in_view = (0..25)
        .map(|index| camera.page_at(Point::new((index % 5) as f32 * size.x, (index / 5) as f32 * size.y) * 0.25));
    let (seen_from, seen_to) = bounds(in_view.chain(Quad::rectangle(0.0, 0.0, 9.0, 9.0).0));
    let from = Point::new(from.x.max(seen_from.x - 0.5), from.y.max(seen_from.y - 0.5));
    let to = Point::new(to.x.min(seen_to.x + 0.5), to.y.min(seen_to.y + 0.5));
    Canvas::new(from, to, (camera.cell_size * OVERSAMPLING).clamp(PAGE_SCALES.0, PAGE_SCALES.1), tone)
}

/// The top left corners of the page's squares: the first grid's, then the others, most central first.
fn slots(camera: &Camera, size: Point, pitch: Point) -> Vec<Point> {
    let mut slots: Vec<Point> =
        (0..25).map(|index| Point::new((index % 5 - 2) as f32 * pitch.x, (index / 5 - 2) as f32 * pitch.y)).collect();
    let middle = camera.page_at(size * 0.5) - Point::new(4.5, 4.5);
    slots.swap(0, 12);
    slots[1..].sort_by(|a, b| a.distance(middle).total_cmp(&b.distance(middle)));
    slots
}
