"""The Python package, installed by pip from the checkout into an environment of its own."""

import importlib
import io
import json
import multiprocessing
import os
import pickle
import runpy
import signal
import subprocess
import sys
import sysconfig
import threading
from concurrent.futures import ThreadPoolExecutor
from unittest import mock
from xml.etree import ElementTree

import numpy as np
import pandas as pd
import pytest
from PIL import Image

from manual import blocks
from product import ROOT, Ninefold, lines

PHOTOS = sorted((ROOT / "examples").glob("*.jpg"))
PRINTED = ROOT / "examples/printed.jpg"
EXAMPLES = ROOT / "python/examples"


@pytest.fixture(scope="module")
def environment(tmp_path_factory):
    """The dev profile shares nearly all its work with `cargo test`. Other packages come from the tests' own Python."""
    folder = tmp_path_factory.mktemp("environment")
    subprocess.run([sys.executable, "-m", "venv", "--system-site-packages", "--without-pip", folder], check=True)
    options = ["--no-index", "--no-build-isolation", "--config-settings=build-args=--profile=dev", "--quiet"]
    subprocess.run([folder / "bin/python", "-m", "pip", "install", *options, ROOT], check=True)
    return folder


@pytest.fixture(scope="module")
def package(environment):
    installed = sysconfig.get_path("platlib", "venv", {"platbase": environment})
    with mock.patch.object(sys, "path", [installed, *sys.path]), mock.patch.dict(os.environ):
        os.environ["NINEFOLD_REGISTRY"] = str(environment / "registry")
        os.environ.pop("DATABASE_URL", None)
        yield importlib.import_module("ninefold")


@pytest.fixture(scope="module")
def reader(package):
    return package.Reader()


def outside(environment, folder, program, *arguments):
    """Runs a program of the environment's, with no cached runtime to fall back on."""
    env = Ninefold(folder, XDG_CACHE_HOME=str(folder / "cache"), NINEFOLD_OFFLINE="1").env
    env.pop("ORT_DYLIB_PATH", None)
    command = [environment / "bin" / program, *arguments]
    return subprocess.run(command, cwd=folder, env=env, capture_output=True, text=True)


def test_the_command_comes_with_it_and_fetches_nothing(environment, ninefold, tmp_path):
    ran = outside(environment, tmp_path, "ninefold", "run", PRINTED, "--json")
    assert ran.stdout == ninefold("run", PRINTED, "--json"), ran.stderr
    assert outside(environment, tmp_path, "ninefold", "run", "missing.jpg").returncode == 2


def test_records_are_those_of_the_command(package, reader, ninefold):
    expected = lines(ninefold("run", *PHOTOS, "--json"))
    records = [record for [record] in reader.read_many(iter(PHOTOS))]
    assert [record.to_dict() for record in records] == expected
    for record, fields in zip(records, expected, strict=True):
        assert {name: getattr(record, name) for name in fields} == fields
        assert set(fields) <= set(package.Record.__annotations__)
        assert pickle.loads(pickle.dumps(record)) == record


def test_every_form_of_an_image_reads_the_same(reader):
    photo = Image.open(PRINTED).convert("RGB")
    pixels, turned, exif = np.asarray(photo), io.BytesIO(), Image.Exif()
    exif[0x0112] = 6
    photo.rotate(90, expand=True).save(turned, "PNG", exif=exif)
    grey = pixels[..., 0]
    forms = [str(PRINTED), PRINTED.read_bytes(), bytearray(PRINTED.read_bytes()), Image.open(turned)]
    forms += [photo.convert(mode) for mode in ("RGB", "RGBA", "L", "LA", "P", "CMYK")]
    forms += [
        pixels,
        pixels[..., ::-1],
        np.asfortranarray(pixels),
        grey,
        grey / 255,
        *(grey.astype(np.uint16) * top for top in (16, 257)),
    ]
    [expected] = reader.read(PRINTED)
    for [record] in reader.read_many(forms):
        assert record.digits == expected.digits
        assert np.allclose(record.corners, expected.corners, atol=3)


def test_every_page_of_a_pdf_is_read(reader):
    pdf, (first, *rest) = io.BytesIO(), map(Image.open, PHOTOS)
    first.save(pdf, "PDF", save_all=True, append_images=rest, quality=92)
    expected = [(page, record.digits) for page, [record] in enumerate(reader.read_many(PHOTOS))]
    for records in [reader.read(pdf.getvalue()), *reader.read_many([pdf.getvalue()] * 2)]:
        assert [(record.page, record.digits) for record in records] == expected


def test_a_bad_image_is_a_record_and_bad_usage_an_exception(package, reader):
    cut = PRINTED.read_bytes()[:9000]
    bad = [b"", cut, Image.open(io.BytesIO(cut)), "missing.jpg", np.zeros((0, 0)), np.zeros((9, 9, 7)), PRINTED]
    reasons = [record.reason for [record] in reader.read_many(bad)]
    assert reasons == ["empty_file", "truncated", "truncated", "unreadable", *["unsupported_format"] * 2, None]
    with pytest.raises(TypeError, match="not int"):
        reader.read(7)
    for setting in ("model", "mode", "device"):
        with pytest.raises(ValueError, match="nonsense"):
            package.Reader(**{setting: "nonsense"})


def test_a_notebook_gets_a_picture_in_which_names_stay_text(reader, tmp_path):
    (tmp_path / "<b>&.jpg").symlink_to(PRINTED)
    [record] = reader.read(tmp_path / "<b>&.jpg")
    *cells, caption = [text.text for text in ElementTree.fromstring(record._repr_svg_()).findall("{*}text")]
    assert ("".join(cells), caption) == (record.solution, "<b>&.jpg: solved")


@pytest.mark.filterwarnings("ignore:.*fork:DeprecationWarning")
def test_a_reader_works_in_threads_after_pickling_and_after_a_fork(package):
    reader = package.Reader(model=os.path.relpath(ROOT / "models/default"), mode="joint")
    expected = reader.read_many(PHOTOS)
    assert expected != package.Reader().read_many(PHOTOS)
    with ThreadPoolExecutor(3) as threads:
        assert list(threads.map(reader.read, PHOTOS)) == expected
    assert pickle.loads(pickle.dumps(reader)).read_many(PHOTOS) == expected
    child = multiprocessing.get_context("fork").Process(target=lambda: sys.exit(reader.read_many(PHOTOS) != expected))
    child.start()
    child.join()
    assert child.exitcode == 0


@pytest.mark.parametrize(
    "read", [lambda reader, path: reader.read(path), lambda reader, path: reader.read_many([path])[0]]
)
def test_reading_releases_the_gil(reader, read, tmp_path):
    # The read can only end once another Python thread has written the photo.
    os.mkfifo(tmp_path / "photo")
    threading.Thread(target=(tmp_path / "photo").write_bytes, args=[PRINTED.read_bytes()]).start()
    assert read(reader, tmp_path / "photo")[0].status == "solved"


def test_a_job_reports_stops_on_ctrl_c_resumes_and_opens_as_a_table(package, ninefold, tmp_path):
    ninefold("generate", "-n", "300", "--size", "300", "--out", "photos.tar")
    source, out, seen = tmp_path / "photos.tar", tmp_path / "run", []
    signal.signal(signal.SIGINT, signal.default_int_handler)  # a job in the background starts with it ignored
    with pytest.raises(KeyboardInterrupt):
        package.run(source, out, jobs=1, progress=lambda _: signal.raise_signal(signal.SIGINT))
    stopped = package.open_run(out).status()
    assert stopped.state == "unfinished"

    run = package.run([source], out, progress=seen.append)

    assert (seen[-1].resumed, seen[-1].counts.images) == (stopped.counts.images, 300)
    ninefold("review", "run", "--import", "photos.labels.csv")
    ninefold("export", "run", "--out", "run.parquet")
    pd.testing.assert_frame_equal(run.to_pandas(), pd.read_parquet(tmp_path / "run.parquet"))
    assert [record.to_dict() for record in run] == lines(ninefold("export", "run"))
    assert "probabilities" in run.to_arrow(probabilities=True).column_names
    with pytest.raises(ValueError, match="holds a different run"):
        package.run(PRINTED, out)
    (tmp_path / "cut.tar").write_bytes(source.read_bytes()[:50_000])
    with pytest.raises(package.Error, match="damaged"):
        package.run(tmp_path / "cut.tar", tmp_path / "cut")


def test_a_run_on_the_services_opens_by_its_name(package, system):
    system.client("submit", PRINTED, "--name", "from-python", "--wait")
    with mock.patch.dict(os.environ, system.client.env):
        run = package.open_run("from-python")
        assert (run.status().state, run.to_arrow()["status"].to_pylist()) == ("finished", ["solved"])


def test_puzzles_are_solved_checked_and_reasoned_about(package, ninefold, tmp_path):
    givens = ninefold("generate").strip()
    numbers = np.array(list(givens), dtype=int)
    solution = package.solve(numbers.reshape(9, 9)).solution
    assert solution == ninefold("solve", givens).strip()
    assert [package.solve(grid).outcome for grid in ("." * 81, "1" * 81)] == ["several", "none"]

    empty = givens.index("0")
    clue = next(index for index in range(empty - empty % 9, 81) if givens[index] != "0")
    checked = package.check(givens[:empty] + givens[clue] + givens[empty + 1 :], givens)
    assert [(cell.col, cell.written, cell.correct) for cell in checked.mistakes] == [
        (empty % 9 + 1, int(givens[clue]), int(solution[empty]))
    ]
    assert {empty, clue} <= {9 * cell.row + cell.col - 10 for cell in checked.conflicts}
    assert package.check(solution, givens).conflicts == []

    probabilities = np.eye(10)[numbers]
    probabilities[empty, [0, numbers[clue]]] = 0.25, 0.75
    (tmp_path / "case").write_text(json.dumps({"probs": probabilities.tolist()}))
    optimum = package.reason(probabilities.reshape(9, 9, 10), "unique")
    assert [{"id": None, **optimum}] == lines(ninefold("reason", "case", "--mode", "unique"))
    assert optimum.solution == solution
    with pytest.raises(ValueError, match="not a probability"):
        package.reason(np.full((81, 19), -2.5))


def test_the_stubs_fit_the_extension(environment, tmp_path):
    ran = outside(environment, tmp_path, "python", "-m", "mypy.stubtest", "ninefold._native")
    assert ran.returncode == 0, ran.stdout + ran.stderr


def test_the_examples_run(environment, package, reader, tmp_path):
    (tmp_path / "examples").symlink_to(ROOT / "examples")
    records = [record for [record] in reader.read_many(PHOTOS)]

    ran = outside(environment, tmp_path, "python", EXAMPLES / "first_look.py")
    assert "should be" in ran.stdout and "printed.jpg" in ran.stdout, ran.stderr
    ran = outside(environment, tmp_path, "python", EXAMPLES / "map_dataset.py", "examples")
    assert ran.stdout.split()[1::2] == [record.digits for record in records], ran.stderr

    client = runpy.run_path(str(EXAMPLES / "endpoint.py"))["app"].test_client()
    [answer] = client.post("/read", data=PRINTED.read_bytes()).json
    assert client.post("/check", data={name: answer[name] for name in ("digits", "givens")}).json["outcome"] == "one"
    assert client.post("/check", data={"digits": "1", "givens": "2"}).status_code == 400


@pytest.mark.parametrize("page", [ROOT / "README.md", ROOT / "docs/python.md"], ids=lambda page: page.name)
def test_the_manual_s_python_prints_what_it_shows(page, environment, tmp_path):
    (tmp_path / "examples").symlink_to(ROOT / "examples")
    ran = outside(environment, tmp_path, "python", "-c", "\n".join(blocks(page, "python")))
    assert ran.returncode == 0, ran.stderr
    assert ran.stdout and ran.stdout.startswith("".join(blocks(page, "text")))
