//! What `run` makes of photos.

use std::io::Cursor;

use fastrand::Rng;
use image::{DynamicImage, ImageFormat};
use ninefold_sudoku::{Cell, Mark, Puzzle, Sheet};
use ninefold_synth::{Look, Photo, Studio};
use serde_json::{Value, json};

use crate::harness::{Scratch, column, example, json_lines, repository};
use crate::labels;

fn read(bytes: &[u8]) -> Vec<Value> {
    let scratch = Scratch::new();
    scratch.write("image", bytes);
    json_lines(&scratch.ok("run image --json"))
}

fn encoded(image: &DynamicImage, format: ImageFormat) -> Vec<u8> {
    let mut bytes = Cursor::new(Vec::new());
    image.write_to(&mut bytes, format).unwrap();
    bytes.into_inner()
}

fn photo_of(sheets: &[Sheet], look: Look, seed: u64) -> Photo {
    Studio::new(None, None).photo(&mut Rng::with_seed(seed), sheets, &look)
}

fn printed(seed: u64, clues: usize) -> (Puzzle, Sheet) {
    let puzzle = Puzzle::generate(&mut Rng::with_seed(seed), clues);
    (puzzle, Sheet::from_grids(&puzzle.givens, &puzzle.givens))
}

#[test]
fn the_examples_are_solved_as_labelled() {
    let scratch = Scratch::new();
    let examples = repository().join("examples");
    assert!(scratch.command("run --out run").arg(&examples).output().unwrap().status.success());
    let labels = labels::read(&examples.join("labels.csv"));
    let score = labels::score(&scratch.records("run"), &labels);
    assert_eq!((score.solved, score.wrong), (labels.len(), vec![]));
}

#[test]
fn generated_photos_are_read_and_none_is_wrongly_solved() {
    let scratch = Scratch::new();
    scratch.ok("generate -n 100 --seed 1 --out photos");
    scratch.ok("run photos --out run");
    let (records, labels) = (scratch.records("run"), labels::read(&scratch.path("photos/labels.csv")));
    let score = labels::score(&records, &labels);
    assert!(score.read >= 95 && score.solved >= 85 && score.wrong.is_empty(), "{score:?}");

    for (record, label) in records.iter().zip(&labels).filter(|(record, _)| record["status"] == "solved") {
        let found: Vec<[f32; 2]> = serde_json::from_value(record["corners"].clone()).unwrap();
        let drawn = label["corners"].split(' ').map(|number| number.parse::<f32>().unwrap());
        assert!(found.as_flattened().iter().zip(drawn).all(|(found, drawn)| (found - drawn).abs() < 10.0), "{record}");
    }
}

#[test]
fn a_players_mistakes_are_listed_as_written() {
    let scratch = Scratch::new();
    scratch.ok("generate -n 30 --seed 2 --mistakes 2 --out photos");
    scratch.ok("run photos --out run");
    let (records, labels) = (scratch.records("run"), labels::read(&scratch.path("photos/labels.csv")));
    let score = labels::score(&records, &labels);
    let mut read: Vec<_> = records.iter().zip(&labels).collect();
    read.retain(|(record, label)| ["digits", "givens"].iter().all(|&field| record[field] == label[field]));
    assert!(read.len() >= 24 && score.wrong.is_empty(), "{score:?}");
    for (record, label) in read {
        let cells = label["digits"].bytes().zip(label["solution"].bytes()).enumerate();
        let expected: Vec<Value> = (cells.filter(|&(_, (written, correct))| written != b'0' && written != correct))
            .map(|(at, (written, correct))| json!({"row": at / 9 + 1, "col": at % 9 + 1, "written": written - b'0', "correct": correct - b'0'}))
            .collect();
        let mut listed = record["mistakes"].clone();
        for mistake in listed.as_array_mut().unwrap() {
            let confidence = mistake.as_object_mut().unwrap().remove("confidence").unwrap();
            assert!(confidence.as_f64() >= record["confidence"].as_f64(), "{record}");
        }
        assert_eq!(listed, json!(expected));
    }
}

#[test]
fn a_photo_reads_the_same_whichever_way_it_is_turned_and_saved() {
    let upright = read(&example("printed.jpg")).remove(0);
    let image = image::load_from_memory(&example("printed.jpg")).unwrap();
    let turned = [
        (image.rotate90(), ImageFormat::Png),
        (image.rotate180(), ImageFormat::Bmp),
        (image.rotate270(), ImageFormat::Tiff),
        (image.clone(), ImageFormat::WebP),
    ];
    for (image, format) in &turned {
        let record = read(&encoded(image, *format)).remove(0);
        assert_eq!((&record["status"], &record["digits"]), (&json!("solved"), &upright["digits"]), "{format:?}");
    }
    // The first corner stays with the puzzle's own top left.
    let corner = |record: &Value| record["corners"][0][0].as_f64().unwrap();
    let upside_down = read(&encoded(&turned[1].0, ImageFormat::Png)).remove(0);
    assert!((corner(&upside_down) + corner(&upright) - f64::from(image.width())).abs() < 8.0);
}

#[test]
fn a_mirrored_photo_is_read_and_left_for_review() {
    let mirrored = encoded(&image::load_from_memory(&example("printed.jpg")).unwrap().fliph(), ImageFormat::Png);
    let record = read(&mirrored).remove(0);
    assert_eq!(
        (&record["reason"], &record["digits"]),
        (&json!("mirrored"), &read(&example("printed.jpg"))[0]["digits"])
    );
}

#[test]
fn a_page_that_is_no_proper_puzzle_is_reported_as_it_is() {
    for seed in 0..4 {
        // With as few clues as possible, each one is needed.
        let (puzzle, sheet) = printed(seed, 17);
        let (cell, digit) = puzzle.givens.filled().next().unwrap();
        let neighbour = Cell::all().find(|&other| other.row() == cell.row() && sheet[other] == Mark::Blank).unwrap();
        for (at, mark, reason) in
            [(cell, Mark::Blank, "several_solutions"), (neighbour, Mark::Clue(digit), "breaks_rules")]
        {
            let mut sheet = sheet;
            sheet[at] = mark;
            let record = read(&photo_of(&[sheet], Look { blur: 0.2, ..Look::default() }, seed).jpeg).remove(0);
            let expected = [json!("review"), json!(reason), json!(sheet.digits()), Value::Null];
            assert_eq!(["status", "reason", "digits", "solution"].map(|field| record[field].clone()), expected);
        }
    }
}

#[test]
fn a_grid_with_a_hidden_cell_is_left_for_review() {
    let photos = (0..12).map(|seed| photo_of(&[printed(seed, 45).1], Look { covered: true, ..Look::default() }, seed));
    let hidden: Vec<Photo> = photos.filter(|photo| photo.grids[0].hidden.values().any(|&share| share > 0.95)).collect();
    assert!(hidden.len() >= 4);
    for photo in hidden {
        assert_eq!(read(&photo.jpeg)[0]["status"], "review");
    }
}

#[test]
fn each_puzzle_on_a_page_gets_a_record() {
    let sheets = [1, 2, 3].map(|seed| printed(seed, 30).1);
    let records = read(&photo_of(&sheets, Look { size: 1600, perspective: 0.2, ..Look::default() }, 3).jpeg);
    let (mut found, mut drawn) = (column(&records, "digits"), sheets.map(|sheet| sheet.digits().to_string()));
    found.sort();
    drawn.sort();
    assert_eq!((column(&records, "grid"), found), (vec!["0".into(), "1".into(), "2".into()], drawn.to_vec()));
}

#[test]
fn an_image_without_a_grid_has_one_record_with_null_fields() {
    let mut rng = Rng::with_seed(0);
    for (width, height) in [(1, 1), (3, 900), (500, 400)] {
        let noise = image::GrayImage::from_fn(width, height, |_, _| [rng.u8(..)].into());
        let records = read(&encoded(&noise.into(), ImageFormat::Png));
        assert_eq!(column(&records, "status"), ["no_grid"]);
        for field in ["digits", "givens", "solution", "mistakes", "corrections", "confidence", "corners"] {
            assert_eq!(records[0].get(field), Some(&Value::Null), "{field}");
        }
    }
}

#[test]
fn a_ruled_pattern_of_black_cells_is_no_puzzle_but_an_empty_grid_is_one() {
    let page = |is_black: &dyn Fn(u32) -> bool| {
        let on_a_line = |at: u32| at.is_multiple_of(30) || at % 90 < 3;
        let image = image::GrayImage::from_fn(400, 400, |x, y| {
            let [x, y] = [x, y].map(|at| at.wrapping_sub(60));
            let is_inked = x < 273 && y < 273 && (on_a_line(x) || on_a_line(y) || is_black(y / 30 * 9 + x / 30));
            [if is_inked { 0 } else { 255 }].into()
        });
        column(&read(&encoded(&image.into(), ImageFormat::Png)), "status")
    };
    assert_eq!(page(&|_| false), ["review"]);
    for seed in 0..6 {
        let clues = printed(seed, 20 + 3 * seed as usize).0.givens;
        assert_eq!(page(&|cell| clues[Cell::new(cell as usize)].is_some()), ["no_grid"], "seed {seed}");
    }
}

#[test]
fn the_printed_grid_tells_the_four_kinds_of_digit_apart_without_colour() {
    let scratch = Scratch::new();
    scratch.write("photo.jpg", example("mistakes.jpg"));
    let label = labels::read(&repository().join("examples/labels.csv"))
        .into_iter()
        .find(|label| label["file"] == "mistakes.jpg")
        .unwrap();
    let cells = label["givens"].chars().zip(label["digits"].chars()).zip(label["solution"].chars());
    let expected: Vec<String> = cells
        .map(|((given, digit), correct)| match digit {
            '0' => format!("·{correct}·"),
            _ if given != '0' => digit.to_string(),
            _ if digit == correct => format!("({digit})"),
            _ => format!("!{digit}!"),
        })
        .collect();
    let printed = scratch.ok("run photo.jpg");
    let rows = printed.lines().filter(|line| line.starts_with('│'));
    assert_eq!(rows.flat_map(str::split_whitespace).filter(|word| *word != "│").collect::<Vec<_>>(), expected);
}

#[test]
fn progressive_and_four_colour_jpegs_are_read_unless_they_are_cut() {
    use jpeg_encoder::{ColorType, Encoder};
    let grey = image::load_from_memory(&example("printed.jpg")).unwrap().into_luma8();
    let inks: Vec<u8> = grey.iter().flat_map(|tone| [0, 0, 0, 255 - tone]).collect();
    for (pixels, colours, progressive) in
        [(&*grey, ColorType::Luma, true), (&inks, ColorType::Cmyk, false), (&inks, ColorType::CmykAsYcck, false)]
    {
        let mut jpeg = Vec::new();
        let mut encoder = Encoder::new(&mut jpeg, 90);
        encoder.set_progressive(progressive);
        encoder.encode(pixels, grey.width() as u16, grey.height() as u16, colours).unwrap();
        assert_eq!(read(&jpeg)[0]["digits"], read(&example("printed.jpg"))[0]["digits"], "{colours:?}");
        assert_eq!(read(&jpeg[..jpeg.len() * 9 / 10])[0]["reason"], "truncated", "{colours:?}");
    }
}
