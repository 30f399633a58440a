"""The page network as ONNX, which has a branch that it does not have in training."""

import numpy as np
import onnxruntime
import pytest
import torch

from product import ROOT


@pytest.mark.parametrize("handwritten", [0, 40])
def test_either_branch_gives_what_was_trained(monkeypatch, tmp_path, handwritten):
    monkeypatch.syspath_prepend(ROOT / "models")
    from exporting import export
    from page_network import SEEN_CAREFULLY, Page

    torch.manual_seed(0)
    network = Page().eval()
    summary, digits, colours, solution, features = (torch.rand(2, 81, width) for width in Page.PARTS)
    summary[..., :3] = torch.tensor([-9.0, 0.0, -9.0])
    summary[:, :handwritten, :3] = torch.tensor([-9.0, -9.0, 0.0])
    summary[..., SEEN_CAREFULLY] = 1
    pages = torch.cat([summary, (8 * digits).log_softmax(-1), 255 * colours, solution.round(), features], dim=-1)

    export("page", network, tmp_path)

    exported = onnxruntime.InferenceSession(tmp_path / "page.onnx").run(None, {"input": pages[:1].numpy()})[0]
    np.testing.assert_allclose(exported, network(pages)[:1].detach(), atol=0.01)
