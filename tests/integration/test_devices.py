"""The WebGPU provider, on Mesa's software Vulkan."""

import pytest

from product import ROOT, lines

TOOLS = ROOT / "target/tools"


def test_webgpu_reads_what_the_cpu_reads(ninefold):
    ninefold("generate", "-n", "6", "--wide", "--out", "photos")
    on_cpu = lines(ninefold("run", "photos", "--json", "--device=cpu"))
    [driver] = TOOLS.glob("share/vulkan/icd.d/lvp*.json")
    ninefold.env |= {
        "ORT_WEBGPU_EP_ALLOW_SOFTWARE_ADAPTER": "1",
        "VK_DRIVER_FILES": str(driver),
        "LD_LIBRARY_PATH": str(TOOLS / "lib"),
    }

    on_gpu = lines(ninefold("run", "photos", "--json", "--device=webgpu"))

    for theirs, ours in zip(on_gpu, on_cpu, strict=True):
        assert theirs.pop("confidence") == pytest.approx(ours.pop("confidence"), abs=0.01)
        assert theirs.pop("corners") == [pytest.approx(corner, abs=0.2) for corner in ours.pop("corners")]
        assert theirs == ours


def test_a_device_that_is_not_there_is_an_error_and_auto_says_what_it_chose(ninefold):
    ninefold.env["VK_DRIVER_FILES"] = str(ninefold.folder / "none.json")
    refused = ninefold.attempt("run", ROOT / "examples", "--device=webgpu")
    assert (refused.returncode, refused.stdout) == (2, "") and "webgpu is not available" in refused.stderr
    assert "Running the networks on the device" in ninefold.attempt("run", ROOT / "examples").stderr
