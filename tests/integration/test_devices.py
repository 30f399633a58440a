"""The WebGPU provider, on Mesa's software Vulkan."""

import json
import subprocess

import pytest

from product import ROOT, lines

TOOLS = ROOT / "target/tools"


@pytest.fixture
def with_vulkan(ninefold):
    [driver] = TOOLS.glob("share/vulkan/icd.d/lvp*.json")
    ninefold.env |= {
        "ORT_WEBGPU_EP_ALLOW_SOFTWARE_ADAPTER": "1",
        "VK_DRIVER_FILES": str(driver),
        "LD_LIBRARY_PATH": str(TOOLS / "lib"),
    }
    return ninefold


def test_webgpu_reads_what_the_cpu_reads(with_vulkan):
    ninefold = with_vulkan
    ninefold("generate", "-n", "6", "--wide", "--out", "photos")
    on_cpu = lines(ninefold("run", "photos", "--json", "--device=cpu"))

    on_gpu = lines(ninefold("run", "photos", "--json", "--device=webgpu"))

    for theirs, ours in zip(on_gpu, on_cpu, strict=True):
        assert theirs.pop("confidence") == pytest.approx(ours.pop("confidence"), abs=0.03)
        assert theirs.pop("corners") == [pytest.approx(corner, abs=0.2) for corner in ours.pop("corners")]
        assert theirs.pop("mistakes") == [pytest.approx(cell, abs=0.03) for cell in ours.pop("mistakes")]
        # A doubt that is barely worth listing may be listed on one device alone.
        doubts = [
            {(cell["row"], cell["col"]): cell["probability"] for cell in it.pop("doubts")} for it in (theirs, ours)
        ]
        for cell in doubts[0] | doubts[1]:
            assert doubts[0].get(cell, 0) == pytest.approx(doubts[1].get(cell, 0), abs=0.03)
        assert theirs == ours
    assert "images a second; on webgpu, " in ninefold("doctor", "--device=cpu")
    assert "number 0" in ninefold.attempt("run", "photos", "--device=webgpu:1").stderr


def test_each_network_sees_one_shape(with_vulkan):
    with_vulkan("generate", "-n", "4", "--wide", "--out", "photos")
    feed = [ROOT / "target/debug/examples/feed", "webgpu", "4", *(with_vulkan.folder / "photos").rglob("*.jpg")]

    fed = json.loads(subprocess.run(feed, env=with_vulkan.env, capture_output=True, check=True).stdout)

    assert fed["differing"] == 0 and len(fed["networks"]) == 4
    assert all(len(calls["shapes"]) == 1 for calls in fed["networks"].values()), fed


def test_a_large_job_fills_its_batches(with_vulkan):
    feed = [ROOT / "target/debug/examples/feed", "webgpu", "300", ROOT / "examples/printed.jpg"]

    fed = json.loads(subprocess.run(feed, env=with_vulkan.env, capture_output=True, check=True).stdout)

    assert fed["differing"] == 0 and len(fed["networks"]) >= 3
    assert all(calls["items"] >= 0.8 * calls["room"] for calls in fed["networks"].values()), fed


def test_a_device_that_is_not_there_is_an_error_and_auto_says_what_it_chose(ninefold):
    ninefold.env["VK_DRIVER_FILES"] = str(ninefold.folder / "none.json")
    refused = ninefold.attempt("run", ROOT / "examples", "--device=webgpu")
    assert (refused.returncode, refused.stdout) == (2, "") and "webgpu is not available" in refused.stderr
    assert "Running the networks on the device" in ninefold.attempt("run", ROOT / "examples").stderr
