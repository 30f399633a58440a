//! Folders and archives, whole and damaged.

use serde_json::{Value, json};

use crate::harness::{Scratch, column, deflated_zip_of, example, files_in, form, tar_of};

const FORMATS: [&str; 6] = ["tar", "tar.gz", "tar.bz2", "tar.xz", "tar.zst", "zip"];

fn without_source(mut records: Vec<Value>) -> Vec<Value> {
    records.iter_mut().for_each(|record| record["source"] = Value::Null);
    records
}

#[test]
fn every_format_gives_the_records_of_the_folder_whatever_its_name() {
    let scratch = Scratch::new();
    scratch.ok("generate -n 10 --out photos");
    scratch.ok("run photos --out expected");
    for (index, format) in FORMATS.iter().enumerate() {
        scratch.ok(&format!("generate -n 10 --out {index}.{format}"));
        scratch.write(&format!("download{index}"), scratch.read(&format!("{index}.{format}")));
        scratch.ok(&format!("run download{index} --out run{index} --jobs {}", index + 1));
        assert_eq!(
            without_source(scratch.records(&format!("run{index}"))),
            without_source(scratch.records("expected")),
            "{format}"
        );
    }
}

#[test]
fn names_may_repeat_and_what_is_no_image_is_counted() {
    let (scratch, one, other) = (Scratch::new(), example("printed.jpg"), example("handwritten.jpg"));
    let long = format!("{}/数独 ü.JPG", "deep".repeat(40));
    let inner = tar_of(&[("inner.jpg", &one)]);
    let members: [(&str, &[u8]); 7] = [
        ("a.jpg", &one),
        ("a.dat", b"0 0 1"),
        ("__MACOSX/._a.jpg", b"\0\x05"),
        ("a.jpg", &other),
        (&long, &one),
        ("unnamed", &one),
        ("inner.tar", &inner),
    ];
    for (name, bytes) in [("in.tar", tar_of(&members)), ("in.zip", deflated_zip_of(&members))] {
        scratch.write(name, bytes);
        let summary: Value = serde_json::from_str(&scratch.ok(&format!("run {name} --out {name}.run --json"))).unwrap();
        let records = scratch.records(&format!("{name}.run"));
        assert_eq!(column(&records, "file"), ["a.jpg", "a.jpg", &long, "unnamed", "inner.tar/inner.jpg"]);
        assert_eq!(column(&records, "item"), ["0", "3", "4", "5", "7"]);
        assert_ne!(records[0]["digits"], records[1]["digits"]);
        assert_eq!(summary["skipped"], json!({"system": 1, "text": 1}));
    }
}

#[test]
fn archives_inside_archives_are_read_three_levels_down_and_their_photos_are_found_again() {
    let (scratch, photo) = (Scratch::new(), example("printed.jpg"));
    let fourth = tar_of(&[("lost.jpg", &photo)]);
    let third = deflated_zip_of(&[("4.tar", &fourth), ("deep.jpg", &example("handwritten.jpg"))]);
    let second = zstd::encode_all(tar_of(&[("3.zip", &third)]).as_slice(), 1).unwrap();
    let log = zstd::encode_all(&b"done"[..], 1).unwrap();
    let first = deflated_zip_of(&[("unnamed", &second), ("log.zst", &log)]);
    scratch.write("in.tar", tar_of(&[("1.zip", &first), ("own.jpg", &photo)]));

    let summary = scratch.json("run in.tar --out run");

    let records = scratch.records("run");
    assert_eq!(column(&records, "file"), ["own.jpg", "1.zip/unnamed/3.zip/deep.jpg"]);
    assert_eq!(column(&records, "item"), ["1", "6"]);
    assert_eq!(summary["skipped"], json!({"nested_archive:1.zip/unnamed/3.zip/4.tar": 1, "other": 1}));
    scratch.ok("export run --format imagefolder --out set");
    assert!(files_in(&scratch.path("set")).iter().any(|(_, bytes)| *bytes == example("handwritten.jpg")));
}

#[test]
fn a_damaged_inner_archive_is_named_and_costs_only_itself() {
    let (scratch, sound) = (Scratch::new(), deflated_zip_of(&[("a.jpg", &example("printed.jpg"))]));
    scratch.write("in.zip", deflated_zip_of(&[("cut.zip", &sound[..900]), ("sound.zip", &sound)]));
    scratch.run("run in.zip --out run").assert_fails(3, "in \"cut.zip\", the archive is damaged");
    assert_eq!(column(&scratch.records("run"), "file"), ["sound.zip/a.jpg"]);
}

#[test]
fn names_in_a_zip_are_read_from_the_unicode_field_or_as_code_page_437() {
    let (scratch, mut zip) = (Scratch::new(), rawzip::ZipArchiveWriter::new(Vec::new()));
    for (name, made_for) in [("R_tsel.jpg", "none"), ("__.jpg", "__.jpg"), ("renamed.jpg", "other.jpg")] {
        let mut checksum = flate2::Crc::new();
        checksum.update(made_for.as_bytes());
        let field = [&[1][..], &checksum.sum().to_le_bytes(), "数独.jpg".as_bytes()].concat();
        let id = rawzip::extra_fields::ExtraFieldId::INFO_ZIP_UNICODE_PATH;
        let file = zip.new_file(name).extra_field(id, &field, rawzip::Header::default()).unwrap();
        let (mut entry, config) = file.start().unwrap();
        let descriptor = config.wrap(&mut entry).finish().unwrap().1;
        entry.finish(descriptor).unwrap();
    }
    let mut zip = zip.finish().unwrap();
    while let Some(at) = zip.windows(6).position(|name| name == b"R_tsel") {
        zip[at + 1] = 0x84;
    }
    scratch.write("in.zip", zip);
    scratch.ok("run in.zip --out run");
    assert_eq!(column(&scratch.records("run"), "file"), ["Rätsel.jpg", "数独.jpg", "renamed.jpg"]);
}

#[test]
fn what_7_zip_writes_is_read_or_refused_for_its_real_cause() {
    let scratch = Scratch::new();
    for name in ["solid.7z", "deflate64.zip"] {
        scratch.write(name, form(name));
        assert_eq!(scratch.json(&format!("run {name} --out {name}.run"))["skipped"], json!({"text": 1}));
        let records = scratch.records(&format!("{name}.run"));
        assert_eq!([column(&records, "file"), column(&records, "status")], [["a/puzzle.bmp"], ["solved"]]);
        scratch.ok(&format!("export {name}.run --format grids --out {name}.set"));
        scratch.write(name, &form(name)[..600]);
        scratch.run(&format!("run {name}")).assert_fails(3, "as when a download is cut short");
    }
    scratch.write("locked.7z", form("locked.7z"));
    scratch.run("run locked.7z").assert_fails(3, "the archive is encrypted");
}

#[test]
fn archives_that_are_not_opened_are_named() {
    let (scratch, photo) = (Scratch::new(), example("printed.jpg"));
    let mut last_part = deflated_zip_of(&[("a.jpg", &photo)]).split_off(500);
    let part_number = last_part.len() - 18;
    last_part[part_number] = 1;
    scratch.write("in/a.jpg", &photo);
    scratch.write("in/b.jpg.zst", zstd::encode_all(&photo[..], 1).unwrap());
    scratch.write("in/cut.log.zst", &zstd::encode_all(&photo[..], 1).unwrap()[..200]);
    scratch.write("in/download", b"Rar!\x1a\x07\x01\0");
    scratch.write("in/parts.z01", b"PK\x07\x08PK\x03\x04");
    scratch.write("in/parts.zip", &last_part);
    scratch.write("in/outer.tar", tar_of(&[("disc.iso", b""), ("b.7z.001", b""), ("c.zip", &last_part)]));

    let summary = scratch.ok("run in --out run");

    assert!(summary.contains("(other_archive 3, rar_archive 1, split_archive 4)"), "{summary}");
    for named in
        ["in/download: RAR", "in/parts.z01: archives that are split", "in/parts.zip: ", "disc.iso: ", "c.zip: "]
    {
        assert!(summary.contains(&format!("Not opened: {named}")), "{summary}");
    }
    scratch.run("run in/download").assert_fails(2, "RAR archives are not supported; unpack it");
}

#[test]
fn archives_in_a_folder_are_sources_of_their_own() {
    let (scratch, photo) = (Scratch::new(), example("printed.jpg"));
    scratch.write("photos/loose.jpg", &photo);
    scratch.write("photos/shards/0.tar", [tar_of(&[("x.jpg", &photo)]), tar_of(&[("y.jpg", &photo)])].concat());
    scratch.write("single.jpg", &photo);
    scratch.ok("run photos single.jpg --out photos/run");
    let records = scratch.records("photos/run");
    assert_eq!(column(&records, "source"), ["photos", "photos/shards/0.tar", "photos/shards/0.tar", "single.jpg"]);
    assert_eq!(column(&records, "file"), ["loose.jpg", "x.jpg", "y.jpg", "single.jpg"]);
}

#[test]
fn a_cut_archive_keeps_what_was_read_and_resumes_once_it_is_whole() {
    for format in FORMATS {
        let (scratch, name) = (Scratch::new(), format!("photos.{format}"));
        scratch.ok(&format!("generate -n 24 --out {name}"));
        scratch.ok(&format!("run {name} --out expected"));
        let whole = scratch.read(&name);
        scratch.write(&name, &whole[..whole.len() * 2 / 3]);

        scratch.run(&format!("run {name} --out run")).assert_fails(3, &format!("{name}: the archive is damaged"));
        let kept = scratch.records("run");
        assert!(kept.len() >= 8 && scratch.records("expected").starts_with(&kept), "{format}: {} records", kept.len());
        assert!(scratch.ok("status run").contains("unfinished"));

        scratch.write(&name, whole);
        scratch.ok(&format!("run {name} --out run"));
        assert_eq!(scratch.records("run"), scratch.records("expected"), "{format}");
    }
}

#[test]
fn a_tar_that_is_cut_between_two_members_is_damaged_too() {
    let scratch = Scratch::new();
    let tar = tar_of(&[("a.jpg", &example("printed.jpg"))]);
    scratch.write("cut.tar", &tar[..tar.len() - 1024]);
    scratch.run("run cut.tar --out run").assert_fails(3, "after \"a.jpg\": it ends without its end marker");
    assert_eq!(column(&scratch.records("run"), "status"), ["solved"]);
}

#[test]
fn a_damaged_member_of_a_zip_costs_only_itself() {
    let (scratch, photo) = (Scratch::new(), example("printed.jpg"));
    let mut zip = deflated_zip_of(&[("a.jpg", &photo), ("b.jpg", &photo), ("c.jpg", &photo)]);
    let middle = zip.len() / 2;
    zip[middle] ^= 0x55;
    scratch.write("photos.zip", zip);
    scratch.run("run photos.zip --out run").assert_fails(3, "damaged at \"b.jpg\"");
    assert_eq!(column(&scratch.records("run"), "item"), ["0", "2"]);
}

#[test]
fn a_damaged_inner_archive_is_named_although_a_sound_one_follows() {
    let (scratch, inner) = (Scratch::new(), tar_of(&[("a.jpg", &example("printed.jpg"))]));
    let mut zip = deflated_zip_of(&[("first.tar", &inner), ("second.tar", &inner)]);
    let within_the_first = zip.len() / 4;
    zip[within_the_first] ^= 0x55;
    scratch.write("in.zip", zip);
    scratch.run("run in.zip --out run").assert_fails(3, "in \"first.tar\", the archive is damaged");
    assert_eq!(column(&scratch.records("run"), "file"), ["second.tar/a.jpg"]);
}

#[test]
fn an_inner_archive_that_finds_no_room_is_read_whole_by_the_next_try() {
    let (scratch, photo) = (Scratch::new(), example("printed.jpg"));
    let large = tar_of(&[("a.jpg", &photo), ("padding", &vec![1; 33 << 20])]);
    scratch.write("in.tar", tar_of(&[("large.tar", &large), ("small.tar", &tar_of(&[("b.jpg", &photo)]))]));

    let first = scratch.command("run in.tar --out run").env("TMPDIR", scratch.path("none")).output().unwrap();
    scratch.ok("run in.tar --out run");

    assert!(String::from_utf8_lossy(&first.stderr).contains("cannot copy \"large.tar\" to TMPDIR"), "{first:?}");
    assert_eq!(column(&scratch.records("run"), "file"), ["large.tar/a.jpg", "small.tar/b.jpg"]);
}

#[test]
fn an_encrypted_member_is_called_that_and_costs_only_itself() {
    let (scratch, photo) = (Scratch::new(), example("printed.jpg"));
    let inner = tar_of(&[("c.jpg", &photo)]);
    let mut zip = deflated_zip_of(&[("a.jpg", b"ciphertext"), ("b.jpg", &photo), ("inner.tar", &inner)]);
    let directory = zip.windows(4).position(|magic| magic == b"PK\x01\x02").unwrap();
    zip[directory + 8] |= 1;
    scratch.write("secret.zip", zip);
    scratch.run("run secret.zip --out run").assert_fails(3, "the archive is encrypted");
    assert_eq!(column(&scratch.records("run"), "file"), ["b.jpg", "inner.tar/c.jpg"]);
}

#[test]
fn a_tar_that_ends_in_a_sea_of_zeros_is_damaged() {
    let scratch = Scratch::new();
    scratch.write("preallocated.tar", [tar_of(&[("a.jpg", &example("printed.jpg"))]), vec![0; 3 << 20]].concat());
    scratch.run("run preallocated.tar").assert_fails(3, "the rest of it is zeros");
}

#[test]
fn files_that_are_no_images_do_not_hold_up_a_run() {
    let scratch = Scratch::new();
    scratch.write("photos/a.jpg", example("printed.jpg"));
    scratch.write("photos/download.log.zst", zstd::encode_all(&b"done"[..], 1).unwrap());
    scratch.write("labels.csv", "file,digits");
    let summary: Value = serde_json::from_str(&scratch.ok("run photos labels.csv --out run --json")).unwrap();
    assert_eq!((&summary["state"], &summary["skipped"]), (&json!("finished"), &json!({"other": 1, "text": 1})));
}

#[test]
fn an_image_or_an_archive_can_come_down_a_pipe() {
    let (scratch, photo) = (Scratch::new(), example("printed.jpg"));
    let piped = |line: &str, bytes: &[u8]| {
        let (stdin, mut pipe) = std::io::pipe().unwrap();
        std::thread::scope(|scope| {
            scope.spawn(move || std::io::Write::write_all(&mut pipe, bytes));
            crate::harness::Ran::from(scratch.command(line).stdin(stdin).output().unwrap())
        })
    };
    let seen = |bytes: &[u8]| {
        let records = crate::harness::json_lines(&piped("run - --json", bytes).stdout);
        ["source", "file", "status"].map(|field| column(&records, field).join(" "))
    };
    assert_eq!(seen(&photo), ["-", "-", "solved"]);
    for format in ["tar.zst", "zip"] {
        scratch.ok(&format!("generate -n 2 --handwriting 0 --out {format}/a.{format}"));
        assert_eq!(
            seen(&scratch.read(&format!("{format}/a.{format}"))),
            ["- -", "000000.jpg 000001.jpg", "solved solved"]
        );
    }

    let members: [(&str, &[u8]); 2] = [("a.jpg", &photo), ("b.jpg", b"")];
    for count in [1, 2, 2] {
        assert_eq!(piped("run - --out run", &tar_of(&members[..count])).code, Some(0));
        assert_eq!(scratch.records("run").len(), count);
    }
    piped("run - --out run", &tar_of(&members[1..])).assert_fails(2, "is not the image that the run read");
    piped("run -", b"").assert_fails(2, "is not an image or an archive");
}
