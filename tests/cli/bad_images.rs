//! An image that cannot be read is one `error` record, and costs no other image anything.

use crate::harness::{Scratch, column, example, form, json_lines};

#[test]
fn each_bad_image_is_one_error_with_its_cause() {
    let (scratch, photo) = (Scratch::new(), example("printed.jpg"));
    let frame_header = photo.windows(2).position(|marker| marker == [0xff, 0xc0]).unwrap();
    let mut huge = photo.clone();
    huge[frame_header + 5..frame_header + 9].copy_from_slice(&[0xf0, 0, 0xf0, 0]);
    let mut mangled = photo.clone();
    mangled[frame_header + 2..frame_header + 12].fill(0);
    let cases: [(&str, &[u8], &str); 8] = [
        ("a-cut.jpg", &photo[..photo.len() * 2 / 3], "truncated"),
        ("b-empty.jpg", b"", "empty_file"),
        ("c-good.jpg", &photo, "null"),
        ("d-huge.jpg", &huge, "too_large"),
        ("e-mangled.jpg", &mangled, "corrupt"),
        ("f-page.jpg", b"<html>404</html>", "unsupported_format"),
        ("g-scan.pdf", b"%PDF-1.7", "truncated"),
        ("h-vast.jpg", &photo, "too_large"),
    ];
    cases.iter().for_each(|(name, bytes, _)| scratch.write(&format!("photos/{name}"), bytes));
    std::fs::File::options().write(true).open(scratch.path("photos/h-vast.jpg")).unwrap().set_len(1 << 33).unwrap();

    scratch.ok("run photos --out run");

    let records = scratch.records("run");
    assert_eq!(column(&records, "reason"), cases.map(|(.., reason)| reason));
    assert_eq!(column(&records, "status"), ["error", "error", "solved", "error", "error", "error", "error", "error"]);
    assert!(records[3]["detail"].as_str().unwrap().contains("61440 by 61440"));
}

#[test]
fn no_damage_to_a_photo_stops_the_run_or_gives_a_wrong_solved() {
    let (scratch, photo, mut rng) = (Scratch::new(), example("handwritten.jpg"), fastrand::Rng::with_seed(7));
    scratch.write("photos/0.jpg", &photo);
    for copy in 1..120 {
        let mut damaged = photo.clone();
        let reach = if copy % 2 == 0 { 700 } else { photo.len() };
        (0..3).for_each(|_| damaged[rng.usize(..reach)] = rng.u8(..));
        scratch.write(&format!("photos/{copy}.jpg"), damaged);
    }
    scratch.ok("run photos --out run");
    let records = scratch.records("run");
    assert_eq!(records.iter().filter(|record| record["grid"] == 0).count(), 120);
    for record in records.iter().filter(|record| record["status"] == "solved") {
        assert_eq!(record["digits"], records[0]["digits"], "{record}");
    }
}

#[test]
fn avif_and_jpeg_xl_are_read_unless_they_are_cut_and_damage_stops_nothing() {
    let (scratch, mut rng) = (Scratch::new(), fastrand::Rng::with_seed(1));
    for name in ["colour.avif", "colour.jxl", "grey.jxl", "transparent.jxl"] {
        let file = form(name);
        scratch.write(&format!("whole/{name}"), &file);
        scratch.write(&format!("cut/{name}"), &file[..file.len() - 100]);
        for copy in 0..20 {
            let mut damaged = file.clone();
            damaged[rng.usize(..400)] = rng.u8(..);
            scratch.write(&format!("damaged/{copy}-{name}"), damaged);
        }
    }
    let [whole, cut, damaged] =
        ["whole", "cut", "damaged"].map(|set| json_lines(&scratch.ok(&format!("run {set} --json"))));
    assert_eq!(column(&whole, "status"), ["solved"; 4]);
    assert_eq!(column(&whole, "digits"), [whole[0]["digits"].as_str().unwrap(); 4]);
    assert_eq!(column(&cut, "reason"), ["truncated"; 4]);
    assert_eq!(damaged.len(), 80);
    assert!(damaged.iter().all(|record| record["status"] != "solved" || record["digits"] == whole[0]["digits"]));
}
