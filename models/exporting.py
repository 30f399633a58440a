"""Writes networks as ONNX, and rounds the cell networks to 8-bit integers, which saves a third of their time."""

import os
import warnings
from pathlib import Path

import numpy as np
import onnx
import torch
from numpy.typing import NDArray
from torch import Tensor, nn

import crops
import networks
from page_network import Page

os.environ["ORT_DISABLE_TELEMETRY"] = "1"
from onnxruntime import quantization  # type: ignore[import-untyped]

# Rounding in the finder or the tracer would shift every crop a little, and differently on each device.
IN_INTEGERS = "quick", "careful"
SAMPLE = 40, 100  # batches, and crops in each, on which the range of each layer's values is measured


def export(name: str, network: nn.Module, bundle: Path) -> None:
    example = {"input": networks.example_input(name)}
    if isinstance(network, Page):
        with warnings.catch_warnings(action="ignore"):  # that the trace holds only for this shape
            network = network.for_one_page()
    write_onnx(network, example, ["scores"], bundle / f"{name}.onnx", batched=name != "page")


def write_onnx(
    network: nn.Module, examples: dict[str, Tensor], outputs: list[str], path: Path, batched: bool = True
) -> None:
    with warnings.catch_warnings(action="ignore"):  # the newer exporter writes this machine's paths into the file
        torch.onnx.export(
            network,
            tuple(examples.values()),
            path,
            input_names=list(examples),
            output_names=outputs,
            dynamic_axes={name: {0: "batch"} for name in [*examples, *outputs] if batched},
            opset_version=17,
            dynamo=False,
        )


class Sample(quantization.CalibrationDataReader):  # type: ignore[misc]
    def __init__(self, pixels: NDArray[np.uint8]) -> None:
        batches, size = SAMPLE
        self.batches = (pixels[first : first + size] for first in range(0, min(len(pixels), batches * size), size))

    def get_next(self) -> dict[str, NDArray[np.uint8]] | None:
        return next(({"input": np.array(batch)} for batch in self.batches), None)


def round_to_integers(name: str, bundle: Path, sample: Path) -> None:
    """In place, going by the crops in the file `sample`."""
    path = bundle / f"{name}.onnx"
    quantization.quant_pre_process(path, path, skip_symbolic_shape=True)
    quantization.quantize_static(
        path,
        path,
        Sample(crops.read(sample)["pixels"]),
        nodes_to_quantize=inner_layers(onnx.load(path).graph),
        activation_type=quantization.QuantType.QUInt8,
        per_channel=True,
        # With weights of 7 bits, no sum overflows on a processor without VNNI.
        reduce_range=True,
        extra_options={"CalibMovingAverage": True},
    )


def inner_layers(graph: onnx.GraphProto) -> list[str]:
    """The first layers have too few inputs to gain from integers, and the last one would round the scores."""
    shapes = {tensor.name: tensor.dims for tensor in graph.initializer}
    last = max(index for index, node in enumerate(graph.node) if node.op_type in ("Conv", "Gemm"))
    inner, rounded = list[str](), set[str]()
    for node in graph.node[:last]:
        is_wide = node.op_type == "Conv" and shapes[node.input[1]][1] > len(networks.CELL)
        if is_wide or rounded.intersection(node.input):
            inner.append(node.name)
            rounded.update(node.output)
    return inner
