//! Input past a limit is refused, within caps that the system enforces; and a failure to write loses nothing.
#![cfg(target_os = "linux")]

use std::process::Command;

use crate::harness::{Ran, Scratch, column, example, json_lines, mirrored, tar_of};

/// 700 MB of data, and half a minute of CPU.
pub(crate) const CAPS: &str = "ulimit -d 700000; ulimit -t 30";

pub(crate) fn under(caps: &str, scratch: &Scratch, line: &str) -> Ran {
    let (inner, mut shell) = (scratch.command(line), Command::new("sh"));
    shell.args(["-c", &format!("{caps}; exec \"$@\""), "sh"]).arg(inner.get_program()).args(inner.get_args());
    for (name, value) in inner.get_envs() {
        match value {
            Some(value) => shell.env(name, value),
            None => shell.env_remove(name),
        };
    }
    shell.current_dir(scratch.path("")).env("NINEFOLD_JOBS", "2").output().unwrap().into()
}

/// A sound photo, a header, and then gigabytes of one byte in a few kilobytes.
fn bomb(kind: tar::EntryType, size: u64, filler: u8) -> Vec<u8> {
    let (mut start, mut header) = (tar_of(&[("a.jpg", &example("printed.jpg"))]), tar::Header::new_gnu());
    header.set_path("b.txt").unwrap();
    header.set_entry_type(kind);
    header.set_size(size);
    header.set_cksum();
    start.extend(header.as_bytes());
    let compressed = |bytes: &[u8]| zstd::encode_all(bytes, 1).unwrap();
    [compressed(&start), compressed(&vec![filler; 16 << 20]).repeat(4096)].concat()
}

#[test]
fn archives_that_expand_without_end_are_refused_and_keep_what_came_before() {
    let scratch = Scratch::new();
    for (archive, message) in [
        (bomb(tar::EntryType::Regular, 60 << 30, 0), "over 200 times its size"),
        (tar_of(&[("inner.tar.zst", &bomb(tar::EntryType::Regular, 60 << 30, 0))]), "over 200 times its size"),
        (bomb(tar::EntryType::Regular, 0, 0), "megabytes of zeros"),
        (bomb(tar::EntryType::GNULongName, 60 << 30, b'a'), "or a name that long"),
        (bomb(tar::EntryType::Directory, 60 << 30, 0), "no file is as large as one"),
    ] {
        scratch.write("bomb.tar.zst", archive);
        let ran = under(CAPS, &scratch, "run bomb.tar.zst --json");
        ran.assert_fails(3, message);
        assert_eq!(column(&json_lines(&ran.stdout), "status"), ["solved"]);
    }
}

#[test]
fn images_that_claim_too_many_pixels_are_refused_by_their_headers() {
    let (scratch, side) = (Scratch::new(), 60_000_u32);
    let mut chunk = [&b"IHDR"[..], &side.to_be_bytes(), &side.to_be_bytes(), &[8, 0, 0, 0, 0]].concat();
    let mut checksum = flate2::Crc::new();
    checksum.update(&chunk);
    chunk.extend(checksum.sum().to_be_bytes());
    scratch.write("in/a.png", [&b"\x89PNG\r\n\x1a\n\0\0\0\x0d"[..], &chunk, b"\0\0\0\0IDAT\x35\xaf\x06\x1e"].concat());
    scratch.write("in/b.gif", b"GIF89a\xff\xff\xff\xff\0\0\0,\0\0\0\0\xff\xff\xff\xff\0\x02\x01\x44\0;");
    assert_eq!(column(&json_lines(&under(CAPS, &scratch, "run in --json").stdout), "reason"), ["too_large"; 2]);
}

#[test]
fn a_progressive_jpeg_or_a_colour_profile_cannot_take_gigabytes() {
    let (scratch, mut jpeg) = (Scratch::new(), Vec::new());
    let mut encoder = jpeg_encoder::Encoder::new(&mut jpeg, 90);
    encoder.set_progressive(true);
    encoder.set_sampling_factor(jpeg_encoder::SamplingFactor::R_4_4_4);
    encoder.encode(&[0; 192], 8, 8, jpeg_encoder::ColorType::Rgb).unwrap();
    let frame = jpeg.windows(2).position(|marker| marker == b"\xff\xc2").unwrap();
    jpeg[frame + 5..frame + 9].copy_from_slice([15_800_u16.to_be_bytes(); 2].as_flattened());
    scratch.write("in/a.jpg", &jpeg);
    scratch.write("in/b.jpg", [jpeg, vec![0; 2 << 20]].concat());

    // A gigabyte of zeros, from one block that is repeated.
    let (mut packer, mut block) =
        (flate2::Compress::new(flate2::Compression::best(), false), Vec::with_capacity(1 << 20));
    packer.compress_vec(&vec![0; 1 << 20], &mut block, flate2::FlushCompress::Full).unwrap();
    let chunk = [&b"iCCPvast\0\0\x78\x9c"[..], &block.repeat(1024)].concat();
    let (mut checksum, png) = (flate2::Crc::new(), mirrored(&mirrored(&example("printed.jpg"))));
    checksum.update(&chunk);
    let (length, checksum) = ((chunk.len() as u32 - 4).to_be_bytes(), checksum.sum().to_be_bytes());
    scratch.write("in/c.png", [&png[..33], &length, &chunk, &checksum, &png[33..]].concat());

    let ran = under(CAPS, &scratch, "run in --json");
    assert_eq!(column(&json_lines(&ran.stdout), "reason"), ["truncated", "too_large", "null"], "{}", ran.stderr);
}

#[test]
fn a_run_that_cannot_write_says_so_and_resumes() {
    let scratch = Scratch::new();
    scratch.ok("generate -n 40 --size 300 --handwriting 0 --out photos");
    scratch.ok("run photos --out expected");
    // The folder gets its copy of the model while there is still room.
    std::fs::rename(scratch.path("photos"), scratch.path("all")).unwrap();
    scratch.write("photos/000000.jpg", scratch.read("all/000000.jpg"));
    scratch.ok("run photos --out run");
    std::fs::remove_dir_all(scratch.path("photos")).unwrap();
    std::fs::rename(scratch.path("all"), scratch.path("photos")).unwrap();

    under("trap '' XFSZ; ulimit -f 100", &scratch, "run photos --out run")
        .assert_fails(3, "the same command resumes it: cannot use run/logits.bin");

    scratch.ok("run photos --out run");
    assert_eq!(scratch.records("run"), scratch.records("expected"));
    scratch.run("export run --out /dev/full").assert_fails(3, "No space left on device");
}
