"""Each export, loaded by the library that its users would load it with."""

import json
import shutil
from pathlib import Path

import datasets
import numpy as np
import pandas as pd
import pyarrow.parquet as pq
import pytest
import webdataset
from huggingface_hub import DatasetCard
from label_studio_sdk.label_interface import LabelInterface
from PIL import Image

from product import ROOT, Ninefold, lines

SPLIT = "--split=train=0.6,test=0.4"


@pytest.fixture(scope="module")
def exporter(tmp_path_factory):
    ninefold = Ninefold(tmp_path_factory.mktemp("exports"))
    ninefold("generate", "-n", "30", "--size=500", "--mistakes=1", "--out", "photos/train_test.zip")
    shutil.copy(ROOT / "examples/printed.jpg", ninefold.folder / "photos")
    Image.open(ROOT / "examples/mistakes.jpg").save(ninefold.folder / "photos/a.b.png")
    (ninefold.folder / "photos/empty.jpg").touch()
    ninefold("run", "photos", "--out", "run")
    return ninefold


def export(exporter, form, *options):
    exporter("export", "run", "--format", form, "--out", form, *options)
    return exporter.folder / form


def records(exporter, *statuses):
    found = lines((exporter.folder / "run/results.jsonl").read_text())
    return [record for record in found if not statuses or record["status"] in statuses]


def test_pyarrow_reads_every_field_and_the_probabilities(exporter):
    rows = pq.read_table(export(exporter, "parquet", "--probabilities")).to_pylist()
    for row, record in zip(rows, records(exporter), strict=True):
        assert {field: row[field] for field in record} == record
        if record["status"] == "solved":
            probabilities = np.array(row["probabilities"])
            assert probabilities.shape == (81, 19) and np.allclose(probabilities.sum(1), 1, atol=1e-5)
            assert (
                sum(
                    (best - 1) % 9 + 1 == int(digit)
                    for best, digit in zip(probabilities.argmax(1), record["digits"], strict=True)
                    if best
                )
                > 20
            )


def test_pandas_keeps_leading_zeros(exporter):
    wanted = [record["digits"] for record in records(exporter) if record["digits"]]
    assert any(digits.startswith("0") for digits in wanted)
    tables = [
        pd.read_parquet(export(exporter, "parquet")),
        pd.read_csv(export(exporter, "csv"), dtype=str),
        pd.read_json(export(exporter, "jsonl"), lines=True, dtype=False),
    ]
    assert [list(table["digits"].dropna()) for table in tables] == [wanted] * 3


def test_datasets_loads_the_imagefolder_and_the_crops(exporter, tmp_path):
    solved = records(exporter, "solved")
    splits = datasets.load_dataset("imagefolder", data_dir=export(exporter, "imagefolder", SPLIT), cache_dir=tmp_path)
    assert set(splits) == {"train", "test"}
    rows = [(name, row) for name, split in splits.items() for row in split]
    assert sorted(row["digits"] for _, row in rows) == sorted(record["digits"] for record in solved)
    assert all(row["split"] == name and row["image"].width > 300 for name, row in rows)

    crops = datasets.load_dataset("imagefolder", data_dir=export(exporter, "crops"), cache_dir=tmp_path)["train"]
    blanks = list(crops["label"]).count(crops.features["label"].str2int("blank"))
    assert (len(crops), blanks) == (81 * len(solved), sum(record["digits"].count("0") for record in solved))


def test_webdataset_reads_the_shards(exporter):
    shards = sorted(map(str, export(exporter, "webdataset", "--shard-size=4").glob("*.tar")))
    samples = list(webdataset.WebDataset(shards, shardshuffle=False).decode("pil").to_tuple("jpg", "json"))
    assert len(shards) > 1 and all(image.width > 300 for image, _ in samples)
    assert [label["digits"] for _, label in samples] == [record["digits"] for record in records(exporter, "solved")]


def test_label_studio_validates_the_tasks_and_its_annotations_come_back(exporter):
    folder = export(exporter, "label-studio")
    interface, tasks = (
        LabelInterface((folder / "config.xml").read_text()),
        json.loads((folder / "tasks.json").read_text()),
    )
    interface.validate()
    assert all(
        interface.validate_task({"data": task["data"]}) and interface.validate_prediction(task["predictions"][0])
        for task in tasks
    )
    assert (folder.parent / tasks[0]["data"]["image"].split("?d=")[1]).exists()

    # An annotator takes the first two predictions, and removes a box from one of them.
    for task, removed in zip(tasks, (0, 1), strict=False):
        task["annotations"] = [{"result": task["predictions"][0]["result"][removed:], "was_cancelled": False}]
        assert interface.validate_annotation(task["annotations"][0])
    (exporter.folder / "annotated.json").write_text(json.dumps(tasks))
    shutil.copytree(exporter.folder / "run", exporter.folder / "reviewed")
    exporter("review", "reviewed", "--import", "annotated.json")

    first, second = lines(exporter("export", "reviewed", "--status=accepted"))
    before = records(exporter, "solved", "review")
    assert (first["digits"], first["givens"]) == (before[0]["digits"], before[0]["givens"])
    assert second["digits"] == before[1]["digits"].lstrip("0")[1:].zfill(81)


def test_the_overlay_draws_the_solution_and_marks_mistakes(exporter):
    for name, has_mistakes in (("printed", False), ("a_b", True)):
        folder = exporter.folder / "overlay"
        [path] = (folder if folder.exists() else export(exporter, "overlay")).glob(f"photos/{name}-*")
        red, green, _ = np.asarray(Image.open(path)).astype(int).transpose(2, 0, 1)
        assert (green - red > 80).sum() > 500 and ((red - green > 100).sum() > 100) == has_mistakes


def test_grids_are_straight_and_can_be_read_again(exporter: Ninefold, tmp_path: Path) -> None:
    grids = datasets.load_dataset("imagefolder", data_dir=export(exporter, "grids"), cache_dir=tmp_path)["train"]
    assert {row["image"].size for row in grids} == {(576, 576)} and len(grids) == len(records(exporter, "solved"))
    [printed] = [row for row in grids if row["file"] == "printed.jpg"]
    cells = np.asarray(printed["image"].convert("L")).reshape(9, 64, 9, 64)[:, 16:48, :, 16:48]
    contrast, is_filled = cells.std(axis=(1, 3)).ravel(), np.array([digit != "0" for digit in printed["digits"]])
    assert contrast[is_filled].min() > contrast[~is_filled].max()


def test_shrunk_pictures_have_corners_that_fit_and_come_back_as_labels(exporter: Ninefold) -> None:
    exporter("export", "run", "--format=imagefolder", "--max-side=250", "--out=small")
    rows = lines((exporter.folder / "small/train/metadata.jsonl").read_text())
    assert {max(Image.open(exporter.folder / "small/train" / row["file_name"]).size) for row in rows} == {250}
    [row] = [row for row in rows if row["file"] == "printed.jpg"]
    corners, in_photo = (np.array(row[field].split(), float) for field in ("corners", "photo_corners"))
    assert np.allclose(corners, in_photo * 250 / max(Image.open(ROOT / "examples/printed.jpg").size), atol=0.6)

    (exporter.folder / "back.jsonl").write_text(json.dumps(row | {"labelled_by": "person"}))
    [accepted] = lines(exporter("export", "run", "--labels=back.jsonl", "--status=accepted"))
    assert np.allclose(np.ravel(accepted["corners"]), in_photo)


def test_the_overlay_shows_the_reading_of_a_grid_without_a_solution(exporter: Ninefold) -> None:
    (exporter.folder / "clash.csv").write_text(f"file,digits\nprinted.jpg,{'55' + '0' * 79}\n")
    exporter("export", "run", "--labels=clash.csv", "--status=accepted", "--format=overlay", "--out=unsolved")
    [path] = exporter.folder.glob("unsolved/photos/*")
    red, _, blue = np.asarray(Image.open(path)).astype(int).transpose(2, 0, 1)
    assert (blue - red > 120).sum() > 1000


@pytest.mark.parametrize("form", ["grids", "webdataset"])
def test_hugging_face_takes_the_splits_from_the_card(exporter: Ninefold, tmp_path: Path, form: str) -> None:
    totals = exporter.json("export", "run", "--format", form, SPLIT, "--out", str(tmp_path / "set"))
    card = DatasetCard.load(tmp_path / "set/README.md")
    assert f"| test | The model, which was sure | {totals['splits']['test']} |" in card.text
    splits = datasets.load_dataset(str(tmp_path / "set"), cache_dir=tmp_path / "cache")
    assert splits.num_rows == totals["splits"]


def test_the_users_own_columns_reach_every_format(exporter: Ninefold) -> None:
    table = 'File;Licence;source;"Odd) {name"\nprinted.jpg;=CC0;file;-3.5\na.b.png;;x;\n'
    (exporter.folder / "own.csv").write_text(table)
    own = {"licence": "=CC0", "source_own": "file", "odd)_{name": "-3.5", "source": "photos"}

    def with_own(form: str) -> Path:
        ran = exporter.attempt("export", "run", "--format", form, "--metadata=own.csv", f"--out=own-{form}")
        assert ran.returncode == 0 and "has no row about" in ran.stderr
        return exporter.folder / f"own-{form}"

    shards = [str(shard) for shard in with_own("webdataset").glob("*.tar")]
    for rows in (
        lines(with_own("jsonl").read_text()),
        pq.read_table(with_own("parquet")).to_pylist(),
        pd.read_csv(with_own("csv"), dtype=str).replace("'=CC0", "=CC0").to_dict("records"),
        lines((with_own("imagefolder") / "train/metadata.jsonl").read_text()),
        lines((with_own("overlay") / "inputs.jsonl").read_text()),
        [task["data"] for task in json.loads((with_own("label-studio") / "tasks.json").read_text())],
        [json.loads(sample["json"]) for sample in webdataset.WebDataset(shards, shardshuffle=False)],
    ):
        [row] = [row for row in rows if row["file"] == "printed.jpg"]
        assert {name: row[name] for name in own} == own
    assert ",'=CC0," in (exporter.folder / "own-csv").read_text()

    (exporter.folder / "own.csv").write_text(table + "printed.jpg;MIT;;\n")
    assert "disagree about printed.jpg" in exporter.attempt("export", "run", "--metadata=own.csv").stderr
