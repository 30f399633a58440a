"""The gate, against networks that really are worse."""

import json
import shutil

import numpy as np
import onnx
from onnx import numpy_helper

from product import ROOT

LOCATING = ("finder.onnx", "tracer.onnx")


def blur_weights(path, strength):
    """Adds noise to each layer, of this share of its weights' own spread."""
    network, rng = onnx.load(path), np.random.default_rng(0)
    for tensor in network.graph.initializer:
        weights = numpy_helper.to_array(tensor)
        if weights.ndim > 1 and weights.dtype.kind == "f":
            noisy = weights + rng.normal(0, strength * weights.std(), weights.shape)
            tensor.CopyFrom(numpy_helper.from_array(noisy.astype(weights.dtype), tensor.name))
    onnx.save(network, path)


def test_other_weights_pass_while_they_read_as_well_and_fail_once_they_do_not(ninefold, tmp_path):
    ninefold("generate", "-n", "80", "--size", "400", "--handwriting", "0", "--out", "photos")
    ninefold("run", "photos", "--out", "base")

    def judge(strength):
        bundle = shutil.copytree(ROOT / "models/default", tmp_path / f"model-{strength}")
        for path in bundle.glob("*.onnx"):
            if path.name not in LOCATING:
                blur_weights(path, strength)
        ninefold("run", "photos", "--model", bundle, "--out", str(strength))
        ran = ninefold.attempt("compare", "base", str(strength), "--labels", "photos/labels.csv", "--json")
        findings = json.loads(ran.stdout)["against"][0]["findings"]
        return ran.returncode, next(finding for finding in findings if finding["measure"] == "accuracy")

    assert judge(0.001)[0] == 0
    # The least noise that misreads a fifth of the photos.
    judged = map(judge, [0.1, 0.15, 0.2, 0.25, 0.3, 0.4, 0.6, 1.0])
    code, accuracy = next((code, accuracy) for code, accuracy in judged if accuracy["candidate"] < 0.8)
    assert (code, accuracy["verdict"]) == (1, "regression")
