//! Pages that have to be read as a whole: colour, roles, sizes, and several grids.

use std::io::Cursor;
use std::sync::LazyLock;

use fastrand::Rng;
use image::{GrayImage, ImageFormat, Rgba, RgbaImage, imageops};
use ninefold_sudoku::{Cell, Digit, Mark, Puzzle, Sheet};
use ninefold_vision::Point;
use serde_json::{Value, json};

use crate::harness::Scratch;
use crate::labels;

type Colour = [u8; 4];

const WHITE: Colour = [255; 4];
const BLACK: Colour = [20, 20, 20, 255];
const BLUE: Colour = [40, 90, 200, 255];
const CLEAR: Colour = [0; 4];
const CELL: u32 = 48;

/// A grid as an app draws it.
struct App {
    sheet: Sheet,
    ground: Colour,
    clues: Colour,
    entries: Colour,
    /// Of the digits, in cells.
    height: f32,
}

impl App {
    fn new(seed: u64, filled: f32, mistakes: usize) -> Self {
        let rng = &mut Rng::with_seed(seed);
        let sheet = Puzzle::generate(rng, 30).played(rng, filled, mistakes);
        Self { sheet, ground: WHITE, clues: BLACK, entries: BLUE, height: 0.55 }
    }

    fn draw(&self) -> RgbaImage {
        let mut image = RgbaImage::from_fn(11 * CELL, 11 * CELL, |x, y| {
            let is_line = |at: u32| at % CELL < if at / CELL % 3 == 1 { 3 } else { 1 };
            let is_inside = [x, y].iter().all(|at| (CELL..10 * CELL + 3).contains(at));
            Rgba(if is_inside && (is_line(x) || is_line(y)) { self.clues } else { self.ground })
        });
        for (cell, digit) in self.sheet.digits().filled() {
            let ink = if self.sheet[cell].is_entry() { self.entries } else { self.clues };
            write(&mut image, cell, digit, self.height, ink, None);
        }
        image
    }

    fn is_solved_in(&self, record: &Value) {
        let expected = [json!("solved"), json!(self.sheet.digits()), json!(self.sheet.givens()), json!("0".repeat(81))];
        assert_eq!(
            ["status", "digits", "givens", "handwritten"].map(|field| record[field].clone()),
            expected,
            "{record}"
        );
    }
}

fn write(image: &mut RgbaImage, cell: Cell, digit: Digit, height: f32, ink: Colour, ground: Option<Colour>) {
    static TYPE: LazyLock<GrayImage> = LazyLock::new(|| {
        image::load_from_memory(include_bytes!("../../crates/synth/assets/print.png")).unwrap().into()
    });
    let tile = imageops::crop_imm(&*TYPE, digit.index() as u32 * 48, 0, 48, 48).to_image();
    for index in (0..CELL * CELL).filter(|index| index % CELL > 2 && index / CELL > 2) {
        let pixel =
            &mut image[((cell.col() as u32 + 1) * CELL + index % CELL, (cell.row() as u32 + 1) * CELL + index / CELL)];
        let at = (Point::in_raster(index as usize, CELL as usize) - Point::new(0.5, 0.5)) * (1.0 / height);
        let tone = imageops::interpolate_bilinear(&tile, at.x * 36.0 + 23.5, at.y * 36.0 + 23.5);
        let (share, under) = (tone.map_or(0.0, |tone| f32::from(tone[0]) / 255.0), ground.unwrap_or(pixel.0));
        let under = if under[3] == 0 { [ink[0], ink[1], ink[2], 0] } else { under };
        pixel.0 =
            std::array::from_fn(|part| (f32::from(under[part]) * (1.0 - share) + f32::from(ink[part]) * share) as u8);
    }
}

fn read(image: &RgbaImage) -> Vec<Value> {
    let (scratch, mut png) = (Scratch::new(), Cursor::new(Vec::new()));
    image.write_to(&mut png, ImageFormat::Png).unwrap();
    scratch.write("page.png", png.into_inner());
    scratch.ok("run page.png --out run");
    scratch.records("run")
}

#[test]
fn an_apps_entries_are_no_clues_and_a_wrong_one_is_a_mistake() {
    let dark = App { ground: [25, 25, 35, 255], clues: WHITE, entries: [110, 170, 255, 255], ..App::new(2, 0.7, 1) };
    for app in [App::new(1, 0.4, 1), dark] {
        let record = read(&app.draw()).remove(0);
        app.is_solved_in(&record);
        assert_eq!(record["mistakes"].as_array().unwrap().len(), 1);
    }
}

#[test]
fn entries_that_look_just_like_the_clues_are_clues() {
    let app = App { entries: BLACK, ..App::new(3, 0.5, 0) };
    let (record, digits) = (read(&app.draw()).remove(0), app.sheet.digits());
    App { sheet: Sheet::from_grids(&digits, &digits), ..app }.is_solved_in(&record);
}

#[test]
fn a_digit_as_bright_as_its_ground_is_read() {
    let app = App::new(4, 0.5, 0);
    let mut image = app.draw();
    let (cell, digit) = app.sheet.digits().filled().find(|&(cell, _)| app.sheet[cell].is_entry()).unwrap();
    write(&mut image, cell, digit, app.height, [240, 60, 50, 255], Some([30, 130, 240, 255]));
    assert_eq!(read(&image)[0]["digits"], json!(app.sheet.digits()));
}

#[test]
fn white_clues_on_a_transparent_image_are_read() {
    let app = App { ground: CLEAR, clues: WHITE, entries: [110, 170, 255, 255], ..App::new(5, 0.5, 0) };
    app.is_solved_in(&read(&app.draw())[0]);
}

#[test]
fn a_digit_is_a_candidate_only_beside_larger_ones() {
    let small = App { height: 0.3, ..App::new(6, 0.0, 0) };
    small.is_solved_in(&read(&small.draw())[0]);

    let large = App { height: 0.62, ..App::new(6, 0.3, 0) };
    let (mut image, empty) = (large.draw(), Cell::all().find(|&cell| large.sheet[cell] == Mark::Blank).unwrap());
    write(&mut image, empty, large.sheet.givens().solve().unique().unwrap()[empty].unwrap(), 0.3, BLUE, None);
    assert_eq!(read(&image)[0]["digits"], json!(large.sheet.digits()));
}

#[test]
fn a_small_second_grid_and_those_of_a_tall_image_are_found() {
    let apps = [7, 8].map(|seed| App::new(seed, 0.0, 0));
    for (height, side, top) in [(800, 200, 560), (5000, 11 * CELL, 4000)] {
        let mut page = RgbaImage::from_pixel(600, height, Rgba(WHITE));
        imageops::overlay(&mut page, &apps[0].draw(), 30, 10);
        imageops::overlay(&mut page, &imageops::thumbnail(&apps[1].draw(), side, side), 40, top);
        let records = read(&page);
        assert_eq!(records.len(), 2);
        for app in &apps {
            app.is_solved_in(records.iter().find(|record| record["digits"] == json!(app.sheet.digits())).unwrap());
        }
    }
}

#[test]
fn a_puzzle_that_was_copied_by_hand_has_handwritten_clues() {
    let scratch = Scratch::new();
    scratch.ok("generate -n 120 --seed 3 --wide --handwriting 0 --size 700 --blur 0.2 --perspective 0.3 --out photos");
    let all = labels::read(&scratch.path("photos/labels.csv"));
    let (copies, others): (Vec<_>, Vec<_>) = all.into_iter().partition(|label| label["handwritten"].contains('1'));
    others.iter().for_each(|label| std::fs::remove_file(scratch.path("photos").join(&label["file"])).unwrap());
    scratch.ok("run photos --out run");

    let records = scratch.records("run");
    let is_as_labelled = |record: &&Value| {
        let label = copies.iter().find(|label| record["file"] == label["file"]).unwrap();
        ["digits", "givens", "handwritten"].iter().all(|&field| record[field] == label[field])
    };
    let solved: Vec<&Value> = records.iter().filter(|record| record["status"] == "solved").collect();
    let read = records.iter().filter(is_as_labelled).count();
    assert!(copies.len() >= 6 && read * 4 >= copies.len() * 3, "{read} of {}", copies.len());
    assert!(!solved.is_empty() && solved.iter().all(is_as_labelled));
}
