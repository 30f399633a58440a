//! Labels as spreadsheets and editors save them, and how they find their images.

use serde_json::json;

use crate::harness::{Scratch, example, tar_of};

struct Set {
    scratch: Scratch,
    /// Of `in/a.jpg`, and of `in/sub/b.jpg`.
    digits: [String; 2],
}

impl Set {
    fn new() -> Self {
        let scratch = Scratch::new();
        scratch.write("in/a.jpg", example("printed.jpg"));
        scratch.write("in/sub/b.jpg", example("handwritten.jpg"));
        scratch.ok("run in --out run");
        let digits = [0, 1].map(|index| scratch.records("run")[index]["digits"].as_str().unwrap().to_owned());
        Self { scratch, digits }
    }

    #[track_caller]
    fn reads_both(&self, labels: &str) {
        let figures = self.scratch.json(&format!("eval run --labels {labels}"));
        assert_eq!([&figures["labelled"], &figures["read"]], [2, 2], "{labels}");
    }
}

#[test]
fn every_way_of_saving_a_table_gives_the_same_labels() {
    let set = Set::new();
    let ([a, b], hashes) = (&set.digits, set.scratch.records("run"));
    let clean = format!("file,digits\na.jpg,{a}\nsub/b.jpg,{b}\n");
    let rows = |digits: &str| {
        digits.as_bytes().chunks(9).map(|row| row.iter().map(|digit| digit - b'0').collect()).collect::<Vec<Vec<u8>>>()
    };
    let forms = [
        format!("\u{feff}{}", clean.replace('\n', "\r\n")),
        clean.replace('\n', "\r"),
        clean.replace(',', ";"),
        clean.replace(',', "\t"),
        format!("sep=;\nLabels, March;;\n\n File ; DIGITS ;\n;;\na.jpg; {a} ;\n\nsub\\b.jpg;'{b};\n"),
        format!("\"digits\",\"file\"\n\"{}\",C:\\data\\in\\a.jpg\n\"=\"\"{b}\"\"\",./b.jpg", a.replace('0', ".")),
        format!("source,file,digits\n/elsewhere/in,a.jpg,{a}\nin/,sub/b.jpg,{b}"),
        format!(
            "{{\"sha256\": {}, \"digits\": \"{a}\"}}\r\n\r\n{{\"File\": \"b.jpg\", \"digits\": {:?}}}",
            hashes[0]["sha256"],
            rows(b)
        ),
    ];
    let wide = [0xfeff].into_iter().chain(clean.replace(',', "\t").encode_utf16()).flat_map(u16::to_le_bytes).collect();
    for (index, form) in forms.map(String::into_bytes).into_iter().chain([wide]).enumerate() {
        set.scratch.write(&format!("{index}.csv"), form);
        set.reads_both(&format!("{index}.csv"));
    }
}

#[test]
fn files_beside_the_images_are_labels_in_a_folder_and_in_a_shard() {
    let set = Set::new();
    let spaced = |row: &[u8]| row.iter().map(|&digit| format!("{} ", char::from(digit))).collect::<String>() + "\r\n";
    let dat =
        format!("Nokia 6500\n640x480:24 JPG\n{}", set.digits[0].as_bytes().chunks(9).map(spaced).collect::<String>());
    let json = format!("{{\"digits\": \"{}\"}}", set.digits[1]);
    let files = [("a.dat", dat.as_bytes()), ("sub/b.json", json.as_bytes()), ("README.txt", b"Two photos.")];
    files.iter().for_each(|(name, bytes)| set.scratch.write(&format!("in/{name}"), bytes));
    set.scratch.write("shard.tar", tar_of(&files));
    set.reads_both("in");
    set.reads_both("shard.tar");
    assert!(set.scratch.ok("eval run --labels in").contains("Not used as labels: README.txt"));
}

#[test]
fn a_label_goes_to_neither_another_folders_image_nor_another_puzzle_on_the_page() {
    let set = Set::new();
    let [a, b] = &set.digits;
    for (rows, labelled) in
        [(format!("in/a.jpg,{a}\nelsewhere/sub/b.jpg,{a}"), 1), (format!("a.jpg,{b}\na.jpg,{a}\na.jpg,{a}"), 2)]
    {
        set.scratch.write("labels.csv", format!("file,digits\n{rows}"));
        let figures = set.scratch.json("eval run --labels labels.csv");
        assert_eq!([&figures["labelled"], &figures["read"], &figures["wrong"]], [labelled, 1, 0]);
    }
}

#[test]
fn what_cannot_be_used_is_named() {
    let set = Set::new();
    let [a, b] = &set.digits;
    set.scratch.write("in/other/b.jpg", example("mistakes.jpg"));
    set.scratch.ok("run in --out run");
    for (table, message) in [
        (
            "file,digits\n\na.jpg,4.2E+79".to_owned(),
            "line 3: `digits`: a spreadsheet has turned the 81 digits into the number 4.2E+79",
        ),
        (format!("file,digits\na.jpg,123456789123456{}", "0".repeat(65)), "a spreadsheet has rounded"),
        (format!("file,digits\na.jpg,{}", "12".repeat(39)), "dropped leading zeros"),
        (format!("file,digits\nb.jpg,{b}"), "the label of b.jpg matches two images"),
        (format!("file,digits\nz.jpg,{a}"), "no label fits an image of run"),
        (format!("file,digits,givens\na.jpg,{a},{}", "9".repeat(81)), "`givens` has a digit at row 1"),
        (format!("name,grid\na.jpg,{a}"), "no header row with the columns `file` and `digits`"),
        (format!("file,digits\na.jpg,{}", "1".repeat(3 << 20)), "over the limit of 1 MiB"),
    ] {
        set.scratch.write("labels.csv", table);
        set.scratch.run("eval run --labels labels.csv").assert_fails(2, message);
    }
}

#[test]
fn an_archives_own_table_is_its_labels() {
    let set = Set::new();
    let table = format!("file,digits\na.jpg,{}\nsub/b.jpg,{}\n", set.digits[0], set.digits[1]);
    for name in ["./labels.csv", "in/labels.csv"] {
        set.scratch.write("set.tar", tar_of(&[("notes.txt", b"Two photos."), (name, table.as_bytes())]));
        set.reads_both("set.tar");
    }
}

#[test]
fn a_file_that_was_mended_takes_over_its_label() {
    let (scratch, photo) = (Scratch::new(), example("printed.jpg"));
    scratch.write("labels.csv", example("labels.csv"));
    for bytes in [&photo[..photo.len() / 2], &photo] {
        scratch.write("in/printed.jpg", bytes);
        scratch.ok("run in --out run");
    }
    let figures = scratch.json("eval run --labels labels.csv");
    assert_eq!((scratch.records("run").len(), [&figures["labelled"], &figures["read"]]), (2, [&1.into(); 2]));
}

#[test]
fn label_studios_latest_annotation_counts_wherever_it_is_listed() {
    let set = Set::new();
    let annotation = |digit: u8, at: &str| {
        let area = json!({"x": 4, "y": 4, "width": 8, "height": 8, "rectanglelabels": [format!("printed {digit}")]});
        json!({"result": [{"value": area}], "updated_at": at})
    };
    let annotations = [annotation(7, "2026-03-02T08:00:00.000000Z"), annotation(3, "2026-03-01T08:00:00.000000Z")];
    set.scratch.write("tasks.json", json!([{"data": {"file": "a.jpg"}, "annotations": annotations}]).to_string());
    let accepted = set.scratch.json("export run --labels tasks.json --status accepted");
    assert_eq!(accepted["digits"], format!("7{}", "0".repeat(80)));
}

#[test]
fn corners_that_are_no_numbers_do_not_damage_the_decisions() {
    let set = Set::new();
    set.scratch
        .write("labels.csv", format!("file,grid,corners,digits\na.jpg,0,{},{}", "nan ".repeat(8), set.digits[0]));
    set.scratch.ok("review run --import labels.csv");
    assert_eq!(set.scratch.json("export run --status accepted")["corners"], set.scratch.records("run")[0]["corners"]);
}

#[test]
fn the_tables_of_subfolders_are_labels_and_a_header_without_the_file_is_named() {
    let set = Set::new();
    let (scratch, [a, b]) = (&set.scratch, &set.digits);
    scratch.write("in/other/b.jpg", example("printed.jpg"));
    std::fs::remove_file(scratch.path("in/a.jpg")).unwrap();
    std::fs::remove_dir_all(scratch.path("run")).unwrap();
    let tables = [("other/labels.csv", a), ("sub/labels.csv", b)]
        .map(|(name, digits)| (name, format!("file,digits\nb.jpg,{digits}\n")));
    tables.iter().for_each(|(name, table)| scratch.write(&format!("in/{name}"), table));
    scratch.write("tables.tar", tar_of(&tables.each_ref().map(|(name, table)| (*name, table.as_bytes()))));
    scratch.ok("run in --out run");
    set.reads_both("in");
    set.reads_both("tables.tar");

    scratch.write("photo.csv", format!("photo,digits\nb.jpg,\nb.jpg,{b}\n"));
    scratch
        .run("eval run --labels photo.csv")
        .assert_fails(2, "line 1: the header has no column `file` or `sha256`, only photo");
}

#[test]
fn two_puzzles_with_the_same_empty_cells_are_two_labels_and_two_versions_of_one_are_refused() {
    let set = Set::new();
    let a = &set.digits[0];
    // Other digits in a third of the page's cells, so that the rest agree.
    let mut other = a.clone().into_bytes();
    other.iter_mut().filter(|digit| **digit != b'0').take(27).for_each(|digit| *digit = b'1' + (*digit - b'0') % 9);
    let other = String::from_utf8(other).unwrap();
    set.scratch.write("labels.csv", format!("file,digits\na.jpg,{other}\na.jpg,{a}"));
    let figures = set.scratch.json("eval run --labels labels.csv");
    assert_eq!([&figures["labelled"], &figures["found"], &figures["read"]], [2, 1, 1]);

    set.scratch.write("labels.csv", format!("file,digits\na.jpg,{}\na.jpg,{a}", a.replacen('0', "1", 1)));
    set.scratch.run("eval run --labels labels.csv").assert_fails(2, "two labels that disagree");
}

#[test]
fn an_image_takes_over_a_label_however_long_after_the_first_it_comes() {
    let scratch = Scratch::new();
    scratch.write("in/a/photo.jpg", example("handwritten.jpg"));
    (0..600).for_each(|number| scratch.write(&format!("in/m/{number}.jpg"), ""));
    scratch.write("in/z/a/photo.jpg", example("printed.jpg"));
    scratch.ok("run in --out run");
    let digits = scratch.records("run")[601]["digits"].clone();
    scratch.write("labels.jsonl", json!({"file": "z/a/photo.jpg", "digits": digits}).to_string());
    let figures = scratch.json("eval run --labels labels.jsonl");
    assert_eq!([&figures["labelled"], &figures["read"], &figures["unlabelled"]["count"]], [1, 1, 601]);
}
