//! A file of many pages is read, resumed, reviewed and exported page by page.

use std::io::Cursor;

use image::GrayImage;
use tiff::encoder::TiffEncoder;
use tiff::encoder::colortype::Gray8;

use crate::harness::{Ran, Scratch, column, example, files_in, grey, json_lines, signal, tar_of, tiff_of, wait_until};

const PHOTOS: [&str; 3] = ["printed.jpg", "handwritten.jpg", "mistakes.jpg"];

fn photos() -> [GrayImage; 3] {
    PHOTOS.map(|name| grey(&example(name)))
}

fn digits(scratch: &Scratch) -> [String; 3] {
    PHOTOS.map(|name| {
        scratch.write(name, example(name));
        scratch.json(&format!("run {name}"))["digits"].as_str().unwrap().to_owned()
    })
}

#[test]
fn every_page_of_a_tiff_or_a_big_tiff_is_read_and_a_bad_one_costs_only_itself() {
    let (scratch, photos, mut big) = (Scratch::new(), photos(), Cursor::new(Vec::new()));
    let mut encoder = TiffEncoder::new_big(&mut big).unwrap();
    photos.iter().for_each(|page| encoder.write_image::<Gray8>(page.width(), page.height(), page).unwrap());
    scratch.write("in/big.tif", big.into_inner());
    let mut file = tiff_of(&[&photos[0], &GrayImage::new(77, 1), &photos[2]]);
    // The entry that gives the second page's width.
    let width = file.windows(12).position(|entry| entry == b"\0\x01\x04\0\x01\0\0\0\x4d\0\0\0").unwrap();
    file[width + 8] = 0;
    scratch.write("in/damaged.tif", file);

    let (records, [first, second, third]) = (json_lines(&scratch.ok("run in --json")), digits(&scratch));

    assert_eq!(column(&records, "page"), ["0", "1", "2", "0", "1", "2"]);
    assert_eq!(column(&records, "digits"), [&first, &second, &third, &first, "null", &third]);
    assert_eq!(records[4]["reason"], "corrupt");
}

#[test]
fn one_record_stands_for_the_pages_past_the_limit() {
    let (scratch, mut file) = (Scratch::new(), b"II*\0\x08\0\0\0".to_vec());
    // Pages without any entries, each of which points to the next.
    (1..10_050_u32).for_each(|page| file.extend([&[0; 2][..], &(8 + 6 * page).to_le_bytes()].concat()));
    scratch.write("long.tif", file);
    let records = json_lines(&scratch.ok("run long.tif --json"));
    assert_eq!((records.len(), &records[10_000]["reason"]), (10_001, &"too_large".into()));
}

/// Returns how many records it had written by then.
#[cfg(unix)]
fn interrupt(scratch: &Scratch, command: &str) -> usize {
    let child = scratch.spawn(command);
    wait_until("a page is read", || scratch.path("run/results.jsonl").metadata().is_ok_and(|file| file.len() > 0));
    signal(&child, "INT");
    assert_eq!(Ran::from(child.wait_with_output().unwrap()).code, Some(3));
    scratch.records("run").len()
}

#[test]
#[cfg(unix)]
fn a_run_stops_inside_a_long_file_and_finishes_that_file_first() {
    let book = tiff_of(&photos().each_ref().repeat(40));
    for (name, bytes) in [("in/book.tif", book.clone()), ("in/books.tar", tar_of(&[("book.tif", &book)]))] {
        let (scratch, command) = (Scratch::new(), "run in --out run --jobs 1");
        scratch.write(name, bytes);
        assert!(interrupt(&scratch, command) < 120);
        scratch.write("in/a.jpg", example("printed.jpg"));

        assert_eq!(scratch.json(command)["counts"]["images"], 2);

        let (records, digits) = (scratch.records("run"), digits(&scratch));
        assert_eq!(column(&records, "page"), (0..120).chain([0]).map(|page| page.to_string()).collect::<Vec<_>>());
        assert!(column(&records, "digits").iter().eq(digits.iter().cycle().take(121)));
        for _ in 0..2 {
            scratch.ok("redo run --out again");
            assert_eq!(scratch.records("again"), records);
        }
    }
}

#[test]
#[cfg(unix)]
fn a_long_file_that_goes_while_the_run_is_stopped_in_it_ends_in_a_record_that_says_so() {
    let (scratch, command) = (Scratch::new(), "run in --out run --jobs 1");
    scratch.write("in/book.tif", tiff_of(&photos().each_ref().repeat(40)));
    scratch.write("in/later.jpg", example("printed.jpg"));
    let read = interrupt(&scratch, command);
    std::fs::remove_file(scratch.path("in/book.tif")).unwrap();

    scratch.ok(command);

    let rest = scratch.records("run").split_off(read);
    assert_eq!(column(&rest, "reason"), ["unreadable", "null"]);
    assert!(rest[0]["detail"].as_str().unwrap().contains(&format!("its last {} pages", 120 - read)));
}

#[test]
fn labels_review_and_exports_find_each_page() {
    let (scratch, [printed, handwritten, _]) = (Scratch::new(), photos());
    let mirrored =
        image::imageops::resize(&image::imageops::flip_horizontal(&printed), 500, 400, image::imageops::Triangle);
    scratch.write("in.tar", tar_of(&[("book.tif", &tiff_of(&[&printed, &handwritten, &mirrored]))]));
    scratch.ok("run in.tar --out run");
    let [first, second, _] = digits(&scratch);

    scratch.write("labels.csv", format!("file,page,digits\nbook.tif,0,{first}\nbook.tif,1,{second}\n"));
    let figures = scratch.ok("eval run --labels labels.csv");
    assert!(figures.contains("2 labelled grids, 2 found"), "{figures}");

    scratch.ok("export run --format grids --out grids");
    std::fs::remove_file(scratch.path("in.tar")).unwrap();
    let mut exported = column(&json_lines(&scratch.ok("run grids --json")), "digits");
    exported.sort_by_key(|digits| *digits != first);
    assert_eq!(exported, [first, second]);

    let review = scratch.review("run");
    let item = review.queue("").remove(0);
    assert_eq!((&item["page"], grey(&review.photo(&item)).dimensions()), (&2.into(), (500, 400)));
    assert_eq!(files_in(&scratch.path("run/kept")).len(), 1);
}
