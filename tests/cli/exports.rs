//! What exports hold and leave out. `tests/integration` loads them in their own clients.

use std::collections::{BTreeSet, HashMap};

use serde_json::Value;

use crate::harness::{Scratch, column, example, json_lines, mirrored, tar_of};

#[test]
fn a_data_set_takes_each_solved_photo_once_and_accounts_for_the_rest() {
    let (scratch, photo) = (Scratch::new(), example("printed.jpg"));
    let members: [(&str, &[u8]); 5] = [
        ("a.jpg", &photo),
        ("copy.jpg", &photo),
        ("empty.jpg", b""),
        ("mirror.png", &mirrored(&photo)),
        ("notes.txt", b""),
    ];
    scratch.write("in.tar.zst", zstd::encode_all(tar_of(&members).as_slice(), 1).unwrap());
    scratch.ok("run in.tar.zst --out run");

    scratch.ok("export run --format imagefolder --out set");

    let inputs = json_lines(&scratch.text("set/inputs.jsonl"));
    assert_eq!(column(&inputs, "left_out"), ["null", "duplicate", "error", "review"]);
    assert_eq!((&inputs[1]["duplicate_of"], &inputs[3]["puzzle"]), (&"in.tar.zst/a.jpg".into(), &inputs[0]["puzzle"]));
    assert!(scratch.read(&format!("set/{}", inputs[0]["path"].as_str().unwrap())) == photo);
    let manifest: Value = serde_json::from_str(&scratch.text("set/manifest.json")).unwrap();
    assert_eq!([&manifest["totals"]["records"], &manifest["options"]["skipped"]["text"]], [4, 1]);
    assert_eq!(scratch.ok("export run --status review,error --min-confidence 0.01").lines().count(), 1);
    scratch.run("export run --format crops --out set").assert_fails(2, "choose a new folder");
}

#[test]
fn a_data_set_does_not_appear_if_a_photo_has_changed() {
    let scratch = Scratch::new();
    scratch.ok("generate -n 3 --handwriting 0 --out photos");
    scratch.ok("run photos --out run");
    scratch.write("photos/000002.jpg", example("printed.jpg"));
    scratch.run("export run --format webdataset --out out/set").assert_fails(3, "000002.jpg in photos has changed");
    assert_eq!(std::fs::read_dir(scratch.path("out")).unwrap().count(), 0);
}

#[test]
fn a_puzzle_stays_on_its_side_whatever_its_photo_and_as_the_run_grows() {
    let scratch = Scratch::new();
    let sides = || {
        scratch.ok("run photos --out run");
        let rows = json_lines(&scratch.ok("export run --split train=0.5,test=0.5 --status solved"));
        let mut sides = HashMap::new();
        for (puzzle, side) in column(&rows, "solution").into_iter().zip(column(&rows, "split")) {
            assert_eq!(*sides.entry(puzzle).or_insert(side.clone()), side);
        }
        sides
    };
    scratch.ok("generate -n 12 --size 400 --handwriting 0 --out photos/a");
    let before = sides();
    scratch.ok("generate -n 24 --handwriting 0.5 --out photos/b");
    let after = sides();
    assert!(before.iter().all(|(puzzle, side)| after[puzzle] == *side));
    assert!(after.len() <= 24 && ["train", "test"].iter().all(|side| after.values().any(|other| other == side)));
}

#[test]
fn a_split_shows_no_puzzle_of_another_even_where_they_share_a_page() {
    let scratch = Scratch::new();
    scratch.ok("generate -n 8 --size 400 --handwriting 0 --perspective 0 --blur 0 --out single");
    std::fs::create_dir(scratch.path("pages")).unwrap();
    for pair in 0..4 {
        let mut page = image::RgbImage::from_pixel(800, 400, [255; 3].into());
        for side in 0..2 {
            let photo = image::open(scratch.path(&format!("single/{:06}.jpg", 2 * pair + side))).unwrap();
            image::imageops::replace(&mut page, &photo.into_rgb8(), 400 * side, 0);
        }
        page.save(scratch.path(&format!("pages/{pair}.png"))).unwrap();
    }
    scratch.ok("run pages --out run");
    let table = scratch.run("export run --split 50/50 --status solved");
    assert!(table.stderr.contains("the puzzles are in different splits"), "{}", table.stderr);
    let rows = json_lines(&table.stdout);

    for format in ["imagefolder", "webdataset"] {
        scratch.ok(&format!("export run --format {format} --split 50/50 --out {format}"));
    }

    for split in ["train", "test"] {
        let own: Vec<Value> = rows.iter().filter(|row| row["split"] == split).cloned().collect();
        let sorted = |records: &[Value]| column(records, "digits").into_iter().collect::<BTreeSet<_>>();
        for pictures in [format!("imagefolder/{split}"), format!("webdataset/{split}-000000.tar")] {
            let seen = json_lines(&scratch.ok(&format!("run {pictures} --json")));
            assert_eq!((seen.len(), sorted(&seen)), (own.len(), sorted(&own)), "{pictures}");
        }
    }
}

#[test]
fn names_stay_text_and_lead_nowhere() {
    let (scratch, photo) = (Scratch::new(), example("printed.jpg"));
    let mut tar = tar_of(&[("=1+1.jpg", &photo), ("xx/xx/xx/escape.jpg", &example("mistakes.jpg"))]);
    // The library refuses to write such a name.
    let header = tar.windows(8).position(|name| name == b"xx/xx/xx").unwrap();
    let mut climbing = tar::Header::from_byte_slice(&tar[header..header + 512]).clone();
    climbing.as_old_mut().name[..8].copy_from_slice(b"../../..");
    climbing.set_cksum();
    tar[header..header + 512].copy_from_slice(climbing.as_bytes());
    scratch.write("in.tar", tar);
    scratch.ok("run in.tar --out run");

    assert!(scratch.ok("export run --format csv").contains("in.tar,'=1+1.jpg,"));
    for format in ["imagefolder", "webdataset", "label-studio", "crops", "overlay"] {
        scratch.ok(&format!("export run --format {format} --out {format}"));
        let paths = column(&json_lines(&scratch.text(&format!("{format}/inputs.jsonl"))), "path");
        assert!(
            paths.len() == 2 && paths.iter().all(|path| !path.contains("..") && !path.contains('=') && path != "null"),
            "{paths:?}"
        );
    }
    scratch.ok("export run --out labels.csv");
    assert_eq!(scratch.json("eval run --labels labels.csv")["read"], 2);
}

#[test]
fn what_the_other_tool_would_misread_is_refused_or_escaped() {
    let scratch = Scratch::new();
    scratch.write("a.jpg", example("printed.jpg"));
    scratch.ok("run a.jpg --out run");
    for split in ["a=0.5,b=0.5", "train=0.8,dev=0.1,val=0.1"] {
        scratch
            .run(&format!("export run --format imagefolder --split {split} --out set"))
            .assert_fails(2, "drop or merge");
    }
    scratch.ok("export run --format imagefolder --split train=0.5,val=0.5 --out set");
    scratch.ok("export run --format label-studio --out a&b+c");
    assert!(scratch.text("a&b+c/tasks.json").contains("?d=a%26b%2Bc/images/"));
    scratch.run("export run --out table.xlsx").assert_fails(2, "no format ends in .xlsx");
    scratch.ok("export run --out TABLE.CSV");
    assert!(scratch.text("TABLE.CSV").starts_with("source,file,"));
}

#[test]
fn a_picture_saved_again_or_resized_is_a_copy_and_another_photo_or_state_is_not() {
    use image::imageops::{FilterType, crop_imm, overlay, resize};
    let (scratch, photo) = (Scratch::new(), image::load_from_memory(&example("printed.jpg")).unwrap().into_rgb8());
    let save = |name: &str, image: &image::RgbImage, quality: u8| {
        let mut bytes = Vec::new();
        image.write_with_encoder(image::codecs::jpeg::JpegEncoder::new_with_quality(&mut bytes, quality)).unwrap();
        scratch.write(&format!("in/{name}.jpg"), bytes);
    };
    let (width, height) = photo.dimensions();
    save("a-half", &resize(&photo, width / 2, height / 2, FilterType::Lanczos3), 85);
    save("b-best", &photo, 95);
    save("c-poor", &photo, 70);
    let mut moved = photo.clone();
    overlay(&mut moved, &photo, 2, 2);
    save("d-moved", &moved, 95);
    scratch.ok("run in/b-best.jpg --out first");
    // One cell's content is written into another as well.
    let record = &scratch.records("first")[0];
    let corner = |index: usize, axis: usize| record["corners"][index][axis].as_f64().unwrap();
    let digits = record["digits"].as_str().unwrap();
    let middle = |cell: usize| {
        let [u, v] = [cell % 9, cell / 9].map(|line| (line as f64 + 0.5) / 9.0);
        let weights = [(1.0 - u) * (1.0 - v), u * (1.0 - v), u * v, (1.0 - u) * v];
        [0, 1].map(|axis| (0..4).map(|index| weights[index] * corner(index, axis)).sum::<f64>() as u32 - 14)
    };
    let ([x, y], [to_x, to_y]) =
        (middle(digits.find(|digit| digit != '0').unwrap()), middle(digits.find('0').unwrap()));
    let mut played = photo.clone();
    overlay(&mut played, &*crop_imm(&photo, x, y, 28, 28), to_x.into(), to_y.into());
    save("e-played", &played, 95);
    scratch.ok("run in --out run");

    let rows = json_lines(&scratch.ok("export run --identify"));

    assert_eq!(column(&rows, "duplicate_of"), ["in/b-best.jpg", "null", "in/b-best.jpg", "null", "null"]);
    scratch.ok("export run --format grids --max-per-puzzle 1 --out set");
    let fates = column(&json_lines(&scratch.text("set/inputs.jsonl")), "left_out");
    assert_eq!(fates[..4], ["duplicate", "null", "duplicate", "max_per_puzzle"]);
    // A table needs no photo.
    std::fs::remove_dir_all(scratch.path("in")).unwrap();
    assert_eq!(column(&json_lines(&scratch.ok("export run --identify")), "duplicate_of"), ["null"; 5]);
}
