//! PDFs, drawn and scanned; and those that are damaged, locked or endless.

use std::io::Write;

use serde_json::Value;

use crate::harness::{Scratch, column, example, grey, json_lines};
use crate::writing_pdf::{PdfPage, grid, page, pdf_of, stream};

const PUZZLE: &str = "003020600900305001001806400008102900700000008006708200002609500800203009005010300";
const ANSWER: &str = "483921657967345821251876493548132976729564138136798245372689514814253769695417382";
const FORM: &str = "/Subtype /Form /BBox [0 0 400 600]";

fn read(file: &[u8]) -> Vec<Value> {
    let scratch = Scratch::new();
    scratch.write("a.pdf", file);
    json_lines(&scratch.ok("run a.pdf --json"))
}

fn puzzle() -> String {
    grid(PUZZLE, [36, 240], 324.0)
}

fn deflated(bytes: &[u8]) -> Vec<u8> {
    let mut encoder = flate2::write::ZlibEncoder::new(Vec::new(), flate2::Compression::fast());
    encoder.write_all(bytes).unwrap();
    encoder.finish().unwrap()
}

fn packed(filters: &str, data: &[u8]) -> PdfPage {
    PdfPage { content: stream(&format!("/Filter [{filters}]"), data), ..PdfPage::default() }
}

#[track_caller]
fn assert_top_left(record: &Value, expected: [f64; 2]) {
    let is_near = |axis: usize| (record["corners"][0][axis].as_f64().unwrap() - expected[axis]).abs() < 8.0;
    assert!(is_near(0) && is_near(1), "{} is not at {expected:?}", record["corners"]);
}

#[test]
fn drawn_pages_are_read_at_200_dpi_as_a_viewer_shows_them() {
    let answers: String = [[60, 340], [240, 340], [60, 140], [240, 140]].map(|at| grid(ANSWER, at, 100.0)).concat();
    let turned = PdfPage { entries: "/Rotate 90".into(), ..page(&puzzle()) };
    let pages = [page(&puzzle()), page(""), turned, page("/X0 Do")];

    let records = read(&pdf_of(&pages, &[stream(FORM, answers.as_bytes())], ""));

    assert_eq!(column(&records, "page"), ["0", "1", "2", "3", "3", "3", "3"]);
    assert_eq!(column(&records, "digits"), [PUZZLE, "null", PUZZLE, ANSWER, ANSWER, ANSWER, ANSWER]);
    assert_eq!(column(&records, "reason")[..3], ["null", "no_grid", "null"]);
    assert_top_left(&records[0], [100.0, 100.0]);
    assert_top_left(&records[2], [564.0 / 0.36, 100.0]);
}

#[test]
fn a_scan_keeps_its_own_pixels_in_records_review_and_exports() {
    let (scratch, photo) = (Scratch::new(), grey(&example("handwritten.jpg")));
    let (width, height) = photo.dimensions();
    let entries =
        format!("/Subtype /Image /Width {width} /Height {height} /ColorSpace /DeviceGray /BitsPerComponent 8");
    let scan = |[across, down]: [u32; 2], text: &str| PdfPage {
        entries: format!("/MediaBox [0 0 {across} {down}]"),
        ..page(&format!("q {across} 0 0 {down} 0 0 cm /X0 Do Q {text}"))
    };
    let (invisible, visible) = ("BT 3 Tr /F 9 Tf (recognised) Tj ET", "BT /F 4 Tf (stamped) Tj ET");
    let pages = [scan([width, height], invisible), scan([width / 5, height / 5], visible)];
    scratch.write(
        "in/a.pdf",
        pdf_of(&pages, &[stream(&format!("{entries} /Filter /FlateDecode"), &deflated(&photo))], ""),
    );
    scratch.write("in/b.jpg", example("handwritten.jpg"));

    scratch.ok("run in --out run");

    let records = scratch.records("run");
    assert_eq!(column(&records, "digits"), [records[2]["digits"].as_str().unwrap(); 3]);
    let corner = serde_json::from_value(records[2]["corners"][0].clone()).unwrap();
    records.iter().for_each(|record| assert_top_left(record, corner));
    let review = scratch.review("run");
    let item = review.queue("status=solved").into_iter().find(|item| item["file"] == "a.pdf" && item["page"] == 0);
    assert_eq!(grey(&review.photo(&item.unwrap())).dimensions(), (width, height));
    scratch.ok("export run --format grids --out grids");
    let exported = column(&json_lines(&scratch.ok("run grids --json")), "digits");
    assert!(!exported.is_empty() && exported.iter().all(|digits| records[2]["digits"] == **digits));
}

#[test]
fn a_damaged_page_is_never_read_in_part_and_costs_only_itself() {
    let whole = deflated(puzzle().as_bytes());
    let picture = "/Subtype /Image /Width 9 /Height 9 /ColorSpace /DeviceGray /BitsPerComponent 8 /Filter /DCTDecode";
    let photo = example("printed.jpg");
    let (width, height) = grey(&photo).dimensions();
    let scan = picture.replace("/Width 9 /Height 9", &format!("/Width {width} /Height {height}"));
    let pages = [
        packed("/FlateDecode", &whole[..whole.len() - 4]),
        packed("/FlateDecode", &whole[..whole.len() - 12]),
        PdfPage { content: b"null".to_vec(), ..PdfPage::default() },
        page(&(puzzle() + "9 0 0 9 0 0 cm /X0 Do")),
        page(&(puzzle() + "/X1 Do")),
        page("400 0 0 600 0 0 cm /X2 Do"),
        page("400 0 0 600 0 0 cm /X3 Do"),
        page(&puzzle()),
    ];
    let (cut, packed_scan) = (&photo[..photo.len() * 3 / 4], scan.replace("/DCTDecode", "[/FlateDecode /DCTDecode]"));
    let parts =
        [stream(picture, b"no JPEG"), b"null".to_vec(), stream(&scan, cut), stream(&packed_scan, &deflated(cut))];
    let mut file = pdf_of(&pages, &parts, "");
    let count = file.windows(8).position(|entry| entry == b"/Count 8").unwrap();
    file[count + 7] = b'9';

    let records = read(&file);

    assert_eq!(column(&records, "reason"), [&["null"][..], &["corrupt"; 6], &["null", "corrupt"]].concat());
    assert!(records[8]["detail"].as_str().unwrap().contains("lacks 1 of its pages"));
}

#[test]
fn a_file_that_is_cut_locked_or_hollow_gets_one_record_that_says_so() {
    let (sound, key) = (pdf_of(&[page(&puzzle())], &[], ""), "5a".repeat(32));
    let lock = format!("/ID [<01> <01>] /Encrypt << /Filter /Standard /V 1 /R 2 /P -4 /O <{key}> /U <{key}> >>");
    for (file, reason, detail) in [
        (sound[..sound.len() / 2].to_vec(), "truncated", "PDF is damaged"),
        (pdf_of(&[page(&puzzle())], &[], &lock), "unsupported_format", "PDF is encrypted"),
        (b"%PDF-1.4\n%%EOF\n".to_vec(), "corrupt", "PDF is damaged"),
    ] {
        let records = read(&file);
        assert_eq!(column(&records, "reason"), [reason]);
        assert!(records[0]["detail"].as_str().unwrap().contains(detail), "{}", records[0]);
    }
}

#[test]
#[cfg(target_os = "linux")]
fn huge_and_endless_pages_are_refused_within_the_caps() {
    let vast = "/Subtype /Image /Width 60000 /Height 60000 /ColorSpace /DeviceGray /BitsPerComponent 8";
    let mut parts = vec![stream(vast, b"0"), stream(FORM, b"/X1 Do /X1 Do")];
    // Each form draws the next one ten times.
    parts.extend((3..20).map(|next| stream(FORM, format!("/X{next} Do ").repeat(10).as_bytes())));
    let tile = "/PatternType 1 /PaintType 1 /TilingType 1 /BBox [0 0 9 9] /XStep 9 /YStep 9";
    let resources = |pattern: usize| format!("/Resources << /Pattern << /P {pattern} 0 R >> >>");
    // And each pattern the next.
    let (first, patterned) = (3 + parts.len(), "/Pattern cs /P scn 0 0 9 9 re f ".repeat(10));
    parts.extend((1..12).map(|next| stream(&format!("{tile} {}", resources(first + next)), patterned.as_bytes())));
    let pages = [
        PdfPage { entries: "/MediaBox [0 0 14400 14400]".into(), ..page("") },
        page("400 0 0 600 0 0 cm /X0 Do"),
        page("/X1 Do"),
        page("/X2 Do"),
        PdfPage { entries: resources(first), ..page(&patterned) },
        page("[0.00001] 0 d 0 0 m 400 600 l S"),
        page(&"0 0 400 600 re f\n".repeat(50_000)),
        packed("/FlateDecode /FlateDecode", &deflated(&deflated(&vec![b' '; 40 << 20]))),
        page(&puzzle()),
    ];
    let scratch = Scratch::new();
    scratch.write("a.pdf", pdf_of(&pages, &parts, ""));

    let ran = crate::limits::under(crate::limits::CAPS, &scratch, "run a.pdf --json");

    assert_eq!(
        column(&json_lines(&ran.stdout), "reason"),
        [vec!["too_large"; 8], vec!["null"]].concat(),
        "{}",
        ran.stderr
    );
}
