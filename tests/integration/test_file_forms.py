"""Images and archives as other programs write them, through `run` and through the services."""

import csv
import gzip
import io
import struct
import tarfile
import zipfile

import numpy as np
import pillow_heif
import pytest
from PIL import Image, ImageOps

from product import ROOT, Ninefold, lines

PHOTO = (ROOT / "examples/handwritten.jpg").read_bytes()
[LABEL] = [
    row
    for row in csv.DictReader((ROOT / "examples/labels.csv").read_text().splitlines())
    if row["file"] == "handwritten.jpg"
]
Turn = Image.Transpose
# What undoes each EXIF orientation, so that a viewer shows the photo as it was.
STORED_AS = dict(
    enumerate(
        [
            Turn.FLIP_LEFT_RIGHT,
            Turn.ROTATE_180,
            Turn.FLIP_TOP_BOTTOM,
            Turn.TRANSPOSE,
            Turn.ROTATE_90,
            Turn.TRANSVERSE,
            Turn.ROTATE_270,
        ],
        2,
    )
)
SAMPLINGS = ["4:0:0", "4:2:0", "4:2:2", "4:4:4"]
pillow_heif.register_heif_opener()


def saved(image, form, **options):
    image.save(out := io.BytesIO(), form, **options)
    return out.getvalue()


def oriented(image, form, orientation):
    exif = Image.Exif()
    exif[0x0112] = orientation
    return saved(image.transpose(STORED_AS[orientation]), form, exif=exif.tobytes(), quality=92)


def images():
    grey = Image.open(io.BytesIO(PHOTO))
    colour = ImageOps.colorize(grey, "#101840", "#fff4d8")
    # Black ink on nothing, which a viewer shows on white.
    ink = Image.merge("LA", (Image.new("L", grey.size), ImageOps.invert(grey)))
    return {
        "baseline.jpg": saved(colour, "JPEG", quality=92),
        "progressive.jpg": saved(colour, "JPEG", progressive=True, quality=92),
        "cmyk.jpg": saved(colour.convert("CMYK"), "JPEG", quality=92),
        "with-a-trailer.jpg": PHOTO + b"\0\0\0\x18ftypmp42" * 100,
        **{f"exif-{orientation}.jpg": oriented(colour, "JPEG", orientation) for orientation in STORED_AS},
        "16-bits.png": saved(Image.fromarray(np.asarray(grey).astype(np.uint16) * 257), "PNG"),
        "palette.png": saved(colour.quantize(64), "PNG"),
        "transparent.png": saved(ink.convert("RGBA"), "PNG"),
        "transparent-grey.png": saved(ink, "PNG"),
        "turned.png": oriented(colour, "PNG", 5),
        "lossy.webp": saved(colour, "WEBP", quality=90),
        "turned.webp": oriented(colour, "WEBP", 7),
        "plain.heic": saved(colour, "HEIF", quality=90),
        **{f"{chroma}.heic": saved(colour, "HEIF", quality=90, chroma=chroma) for chroma in (422, 444)},
        **{f"turned-{orientation}.heic": oriented(colour, "HEIF", orientation) for orientation in range(2, 9)},
        **{f"{index}.avif": saved(colour, "AVIF", subsampling=form) for index, form in enumerate(SAMPLINGS)},
        **{f"turned-{orientation}.avif": oriented(colour, "AVIF", orientation) for orientation in STORED_AS},
        "transparent.avif": saved(ink.convert("RGBA"), "AVIF"),
        "narrow.avif": saved(colour, "AVIF", range="limited"),
        "big.tiff": saved(colour, "TIFF", big_tiff=True),
        "lzw.tiff": saved(colour, "TIFF", compression="tiff_lzw"),
        "jpeg.tiff": saved(colour, "TIFF", compression="jpeg", quality=92),
        "scanned.tiff": saved(colour.convert("YCbCr"), "TIFF", compression="jpeg", quality=92),
        "cmyk.tiff": saved(colour.convert("CMYK"), "TIFF"),
        "two-pages.tiff": saved(grey, "TIFF", save_all=True, append_images=[colour]),
        "scan.pdf": saved(colour, "PDF", resolution=300, quality=92),
        "grey-scan.pdf": saved(grey, "PDF", quality=92),
        "plain.bmp": saved(colour, "BMP"),
        "plain.gif": saved(colour, "GIF"),
        "a-png-called.jpg": saved(grey, "PNG"),
        "no-ending": saved(colour, "HEIF", quality=90),
    }


def unread():
    """By a word that the record must have."""
    small = Image.new("RGB", (64, 64))
    return {
        "palette": saved(small.convert("P"), "TIFF"),
        "Group 3": saved(small.convert("1"), "TIFF", compression="group3"),
        "RAW": saved(small, "TIFF", tiffinfo={50706: b"\1\4\0\0"}),
    }


def tar(members, form=tarfile.PAX_FORMAT):
    with tarfile.open(fileobj=(out := io.BytesIO()), mode="w", format=form) as archive:
        for name, content in members:
            member = tarfile.TarInfo(name)
            member.size = len(content)
            archive.addfile(member, io.BytesIO(content))
    return out.getvalue()


class Pipe(io.BytesIO):
    def seek(self, *_):
        raise OSError


def zipped(members, out, **options):
    with zipfile.ZipFile(out, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in members:
            with archive.open(name, "w", **options) as member:
                member.write(content)
    return out.getvalue()


def archives():
    """Each with the names that its records must have."""
    long = "deep/" * 40 + "数独 ü.jpg"
    one, mac = (
        [("a.jpg", PHOTO)],
        [("a.jpg", PHOTO), ("__MACOSX/._a.jpg", b"\0\5"), (".DS_Store", b"\0"), ("._b.jpg", b"\0\5")],
    )
    inner = [("inner.zip", zipped(one, io.BytesIO())), ("old.rar", b"Rar!")]
    return {
        "zip64.zip": (zipped(one, io.BytesIO(), force_zip64=True), ["a.jpg"]),
        "streamed.zip": (zipped(one, Pipe()), ["a.jpg"]),
        "streamed64.zip": (zipped(one, Pipe(), force_zip64=True), ["a.jpg"]),
        "mac.zip": (zipped(mac, io.BytesIO()), ["a.jpg"]),
        "long.zip": (zipped([(long, PHOTO)], io.BytesIO()), [long]),
        "pax.tar": (tar([(long, PHOTO)]), [long]),
        "gnu.tar": (tar([(long, PHOTO)], tarfile.GNU_FORMAT), [long]),
        "dotted.tar": (tar([("./a.jpg", PHOTO), ("./a.jpg", PHOTO)]), ["a.jpg", "a.jpg"]),
        "joined.tgz": (gzip.compress(tar(one)) + gzip.compress(tar([("b.jpg", PHOTO)])), ["a.jpg", "b.jpg"]),
        "padded.tar.gz": (gzip.compress(tar(one)) + bytes(5000), ["a.jpg"]),
        "shard.tar": (
            tar([*one, ("a.json", b"{}"), ("a.cls", b"1"), *inner]),
            ["a.jpg", "inner.zip/a.jpg"],
        ),
    }


@pytest.fixture(scope="module", params=["run", "services"])
def read(request, tmp_path_factory):
    """Returns the exit code, the records and the status of a folder of files."""
    is_local = request.param == "run"
    client = Ninefold(tmp_path_factory.mktemp("forms")) if is_local else request.getfixturevalue("system").client

    def read(name, files):
        (client.folder / name).mkdir()
        for file, content in files.items():
            (client.folder / name / file).write_bytes(content)
        run = f"{name}-run"
        ran = (
            client.attempt("run", name, "--out", run)
            if is_local
            else client.attempt("submit", name, "--name", run, "--wait")
        )
        return ran, lines(client("export", run)), client.json("status", run)

    return read


def test_every_form_of_image_gives_the_same_reading(read):
    files, corners = images(), np.array(LABEL["corners"].split(), float).reshape(4, 2)
    _, records, _ = read("images", files)
    assert sorted(record["file"] for record in records) == sorted([*files, "two-pages.tiff"])
    assert [record for record in records if record["status"] != "solved"] == []
    for record in records:
        assert record["digits"] == LABEL["digits"] and np.abs(record["corners"] - corners).max() < 8, record["file"]


def test_a_format_that_is_not_read_is_named(read):
    _, records, _ = read("unread", {f"{word}.jpg": content for word, content in unread().items()})
    assert [(record["reason"], record["file"][:-4] in record["detail"].replace(":", "")) for record in records] == [
        ("unsupported_format", True)
    ] * len(unread())


def test_every_form_of_archive_is_opened_and_nothing_is_passed_over_in_silence(read):
    forms = archives()
    ran, records, status = read("archives", {name: content for name, (content, _) in forms.items()})
    assert ran.returncode == 0 and "Not opened: old.rar: RAR" in ran.stdout
    assert sorted((record["source"], record["file"]) for record in records) == sorted(
        (f"archives/{name}", file) for name, (_, files) in forms.items() for file in files
    )
    assert {record["digits"] for record in records} == {LABEL["digits"]}
    assert status["skipped"] == {"rar_archive:old.rar": 1, "system": 3, "text": 2}


def test_encrypted_and_swelling_archives_are_named_and_cost_nothing_else(read):
    locked = bytearray(zipped([("a.jpg", PHOTO)], io.BytesIO()))
    locked[locked.rindex(b"PK\1\2") + 8] |= 1
    vast = tarfile.TarInfo("vast.txt")
    vast.size = 1 << 40
    bomb = gzip.compress(vast.tobuf(tarfile.GNU_FORMAT)) + gzip.compress(bytes(1 << 24)) * 64
    huge = bytearray(PHOTO)
    struct.pack_into(">HH", huge, huge.index(b"\xff\xc0") + 5, 60_000, 60_000)
    ran, records, _ = read("refused", {"locked.zip": locked, "bomb.tgz": bomb, "a.jpg": PHOTO, "huge.jpg": huge})
    assert ran.returncode == 3 and "is encrypted" in ran.stderr and "over 200 times its size" in ran.stderr
    assert [record["reason"] for record in records] == [None, "too_large"]


def test_photos_of_200_megapixels_pass_and_many_at_once_fit_in_memory(ninefold):
    resource = pytest.importorskip("resource")
    (ninefold.folder / "photos").mkdir()
    Image.open(io.BytesIO(PHOTO)).resize((16_320, 12_240), Image.Resampling.BILINEAR).save(
        ninefold.folder / "photos/0.jpg"
    )
    for copy in range(1, 12):
        (ninefold.folder / f"photos/{copy}.jpg").symlink_to("0.jpg")
    with ninefold.started("run", "photos", "--jobs=12", "--json") as run:
        # All twelve at once would take 3.2 GB.
        resource.prlimit(run.pid, resource.RLIMIT_DATA, (1_500_000_000, 1_500_000_000))
        assert [record["digits"] for record in lines(run.stdout.read())] == [LABEL["digits"]] * 12
