"""Fine-tuning, from a labelled run to a bundle."""

import subprocess
import sys

from product import BINARY, ROOT


def test_finetuning_gives_a_calibrated_bundle_that_knows_its_puzzles(ninefold):
    ninefold("generate", "-n", "70", "--size=400", "--out", "photos.tar")
    ninefold("run", "photos.tar", "--out", "run")
    command = [
        sys.executable,
        ROOT / "models/finetune.py",
        "run",
        "--labels=photos.labels.csv",
        "--out=tuned",
        "--steps=20",
    ]
    programs = {"NINEFOLD": BINARY, "NINEFOLD_CUTTER": str(ROOT / "target/debug/examples/cut")}
    subprocess.run(command, cwd=ninefold.folder, env=ninefold.env | programs, check=True)

    ninefold("run", "photos.tar", "--model=tuned", "--out", "after")

    assert (ninefold.folder / "tuned/careful.onnx").read_bytes() != (ROOT / "models/default/careful.onnx").read_bytes()
    tuned = ninefold.json("compare", "after", "after", "--labels=photos.labels.csv")["against"][0]["candidate"]
    assert tuned["solved"] >= 55 and tuned["wrong"] == 0 and 40 < tuned["trained_on"]["count"] < 70
