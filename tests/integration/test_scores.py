"""`eval`'s figures, against scikit-learn's on the same logits."""

import csv
import json
import struct

import numpy as np
import pytest
from scipy.special import softmax
from sklearn import metrics
from sklearn.calibration import calibration_curve

from product import ROOT, lines


def logits_of(run):
    with (run / "logits.bin").open("rb") as frames:
        while start := frames.read(12):
            header, numbers = frames.read(struct.unpack("<4sII", start)[1]).split(b"\n", 1)
            if numbers:
                yield (
                    json.loads(header)["file"],
                    np.frombuffer(numbers, "<f2", 81 * 22, 800).reshape(81, 22)[:, :19].astype(float),
                )


def gaps(came_true, stated):
    """The mean gap, the largest, and the mean of their squares."""
    observed, mean = calibration_curve(came_true, stated.clip(0, 1), n_bins=15, strategy="uniform", pos_label=True)
    sizes = np.bincount(np.searchsorted(np.linspace(0, 1, 16)[1:-1], stated))
    gap, weights = abs(observed - mean), sizes[sizes > 0]
    return np.average(gap, weights=weights), gap.max(), np.average(gap**2, weights=weights)


def cells(grids, field):
    return np.array([int(digit) for grid in grids for digit in grid[field]])


def test_every_figure_is_scikit_learns(ninefold):
    # A wrong temperature, small photos and some wrong labels fill the bins.
    ninefold("generate", "-n", "80", "--size=330", "--wide", "--blur=1", "--mistakes=2", "--out", "photos")
    bundle = ninefold.folder / "bundle"
    bundle.mkdir()
    for path in (ROOT / "models/default").iterdir():
        (bundle / path.name).write_bytes(path.read_bytes())
    calibration = json.loads((bundle / "calibration.json").read_text()) | {"temperature": 1.3, "scaling": None}
    (bundle / "calibration.json").write_text(json.dumps(calibration))
    ninefold("run", "photos", "--model", bundle, "--out", "run")

    figures = ninefold.json("eval", "run", "--labels", "photos/labels.csv")

    logits = dict(logits_of(ninefold.folder / "run"))
    labels = [
        row
        for row in csv.DictReader((ninefold.folder / "photos/labels.csv").read_text().splitlines())
        if row["file"] in logits
    ]
    records = [
        record
        for record in lines((ninefold.folder / "run/results.jsonl").read_text())
        if record["grid"] == 0 and record["digits"]
    ]
    classes = softmax(np.concatenate([logits[row["file"]] for row in labels]) / np.float32(1.3), axis=1)
    stated, truth, read = (
        np.hstack([classes[:, :1], classes[:, 1:10] + classes[:, 10:]]),
        cells(labels, "digits"),
        cells(records, "digits"),
    )
    right = np.array(
        [
            all(row[field] == record[field] for field in ("digits", "givens", "solution"))
            for row, record in zip(labels, records, strict=True)
        ]
    )
    confidence = np.array([record["confidence"] for record in records])
    assert 0 < right.sum() < len(right) and (stated.argmax(1) != truth).any()

    binned = ("ece", "mce", "binned_brier")
    expected = {
        "cell_accuracy": {
            "before": metrics.accuracy_score(truth, stated.argmax(1)),
            "after": metrics.accuracy_score(truth, read),
        },
        "cells": dict(zip(binned, gaps(stated.argmax(1) == truth, stated.max(1)), strict=True))
        | {
            "classwise_ece": np.mean([gaps(truth == digit, stated[:, digit])[0] for digit in range(10)]),
            "nll": metrics.log_loss(truth, stated),
            "brier": metrics.brier_score_loss(truth, stated),
        },
        "confidence": dict(zip(binned, gaps(right, confidence), strict=True))
        | {"nll": metrics.log_loss(right, confidence), "brier": metrics.brier_score_loss(right, confidence)},
        "print": {"f1": metrics.f1_score(cells(labels, "givens") > 0, cells(records, "givens") > 0)},
        "handwriting": {"f1": metrics.f1_score(cells(labels, "givens") != truth, cells(records, "givens") != read)},
    }
    for group, values in expected.items():
        assert {name: figures[group][name] for name in values} == pytest.approx(values, abs=1e-6), group
    assert figures["confusion"] == metrics.confusion_matrix(truth, read).tolist()
    assert figures["errors_by_position"] == (truth != read).reshape(-1, 9, 9).sum(0).tolist()
