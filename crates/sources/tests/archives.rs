use std::io::{Cursor, Write};
use std::ops::ControlFlow;

use ninefold_sources::{ArchiveFormat, Compression, read_archive};
use proptest::prelude::*;
use proptest::test_runner::RngSeed;

const FILES: [(&str, &[u8]); 3] = [("a.jpg", &[7; 600]), ("b/c.png", b"second"), ("d.txt", b"")];

fn archives() -> [(ArchiveFormat, Vec<u8>); 3] {
    let (mut tar, mut zip) = (tar::Builder::new(Vec::new()), rawzip::ZipArchiveWriter::new(Vec::new()));
    for (name, bytes) in FILES {
        let mut header = tar::Header::new_gnu();
        header.set_size(bytes.len() as u64);
        tar.append_data(&mut header, name, bytes).unwrap();
        let (mut entry, config) = zip.new_file(name).start().unwrap();
        let mut writer = config.wrap(&mut entry);
        writer.write_all(bytes).unwrap();
        let descriptor = writer.finish().unwrap().1;
        entry.finish(descriptor).unwrap();
    }
    let (tar, mut gzip) = (tar.into_inner().unwrap(), flate2::write::GzEncoder::new(Vec::new(), Default::default()));
    gzip.write_all(&tar).unwrap();
    [
        (ArchiveFormat::Tar(Compression::None), tar),
        (ArchiveFormat::Tar(Compression::Gzip), gzip.finish().unwrap()),
        (ArchiveFormat::Zip, zip.finish().unwrap()),
    ]
}

/// What was read, and whether the archive passed for sound.
fn members(format: ArchiveFormat, bytes: &[u8]) -> (Vec<Option<Vec<u8>>>, bool) {
    let mut found = Vec::new();
    let walked = read_archive(Cursor::new(bytes), format, &mut |member| {
        member.read().map(|bytes| found.push(bytes)).map(ControlFlow::Continue)
    });
    (found, walked.is_ok())
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(9), failure_persistence: None, ..ProptestConfig::default() })]

    #[test]
    fn an_archive_that_is_cut_gives_whole_members_and_never_passes_without_some(which in 0..3_usize, kept in 0.0..1.0_f64) {
        let (format, bytes) = &archives()[which];
        let (found, is_sound) = members(*format, &bytes[..(bytes.len() as f64 * kept) as usize]);
        prop_assert!(found.iter().zip(FILES).all(|(found, (_, bytes))| found.as_deref() == Some(bytes)));
        prop_assert!(!is_sound || found.len() == FILES.len());
    }

    #[test]
    fn damage_never_panics_and_never_passes_a_checksum(which in 0..3_usize, hits in prop::collection::vec((any::<prop::sample::Index>(), any::<u8>()), 1..6)) {
        let (format, mut bytes) = archives()[which].clone();
        hits.iter().for_each(|(place, byte)| *place.get_mut(&mut bytes) = *byte);
        let (found, is_sound) = members(format, &bytes);
        let is_own = |found: &Vec<u8>| FILES.iter().any(|(_, bytes)| found == bytes);
        prop_assert!(which == 0 || !is_sound || found.iter().flatten().all(is_own));
    }
}
