//! Writes small PDFs.

/// A page of 400 by 600 points.
#[derive(Default)]
pub(crate) struct PdfPage {
    /// Further entries of its dictionary.
    pub entries: String,
    /// An object, as [`stream`] makes it.
    pub content: Vec<u8>,
}

pub(crate) fn stream(entries: &str, data: &[u8]) -> Vec<u8> {
    [format!("<< {entries} /Length {} >>\nstream\n", data.len()).as_bytes(), data, b"\nendstream"].concat()
}

pub(crate) fn page(content: &str) -> PdfPage {
    PdfPage { content: stream("", content.as_bytes()), ..PdfPage::default() }
}

/// The instructions that draw a grid whose bottom left is at `[x, y]`, in points.
pub(crate) fn grid(digits: &str, [x, y]: [u32; 2], side: f32) -> String {
    let line = |at: usize| format!("{} w {at} 0 m {at} 9 l 0 {at} m 9 {at} l S\n", [0.08, 0.025, 0.025][at % 3]);
    let digit =
        |(cell, digit): (usize, char)| format!("BT /F 0.7 Tf {}.3 {}.25 Td ({digit}) Tj ET\n", cell % 9, 8 - cell / 9);
    let marks = (0..=9).map(line).chain(digits.char_indices().filter(|&(_, digit)| digit != '0').map(digit));
    format!("q {0} 0 0 {0} {x} {y} cm\n{1}Q\n", side / 9.0, marks.collect::<String>())
}

/// The pages can draw the `parts` as `/X0`, `/X1` and so on, and write in Helvetica as `/F`.
pub(crate) fn pdf_of(pages: &[PdfPage], parts: &[Vec<u8>], trailer: &str) -> Vec<u8> {
    let first_page = 3 + parts.len();
    let kids = (0..pages.len()).map(|page| format!("{} 0 R", first_page + 2 * page)).collect::<Vec<_>>().join(" ");
    let named = (0..parts.len()).map(|part| format!("/X{part} {} 0 R", 3 + part)).collect::<Vec<_>>().join(" ");
    let resources =
        format!("/Font << /F << /Type /Font /Subtype /Type1 /BaseFont /Helvetica >> >> /XObject << {named} >>");
    let tree = format!(
        "<< /Type /Pages /Kids [{kids}] /Count {} /MediaBox [0 0 400 600] /Resources << {resources} >> >>",
        pages.len()
    );
    let mut objects = [&[b"<< /Type /Catalog /Pages 2 0 R >>".to_vec(), tree.into()], parts].concat();
    for PdfPage { entries, content } in pages {
        let page = format!("<< /Type /Page /Parent 2 0 R /Contents {} 0 R {entries} >>", objects.len() + 2);
        objects.extend([page.into(), content.clone()]);
    }
    let (mut file, size) = (b"%PDF-1.7\n".to_vec(), objects.len() + 1);
    let mut table = format!("xref\n0 {size}\n0000000000 65535 f \n");
    for (number, object) in (1..).zip(&objects) {
        table += &format!("{:010} 00000 n \n", file.len());
        file.extend([format!("{number} 0 obj\n").as_bytes(), object, b"\nendobj\n"].concat());
    }
    let end = format!("{table}trailer\n<< /Size {size} /Root 1 0 R {trailer} >>\nstartxref\n{}\n%%EOF\n", file.len());
    [file, end.into()].concat()
}
