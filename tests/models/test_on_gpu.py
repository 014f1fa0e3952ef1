"""Whole networks, adapted for a Nano, on this machine's GPU and TensorRT.

Each takes minutes to build (DenseNet, 17), and builders that share a GPU slow each other down: run at most five.
"""

import json
from itertools import product

import numpy as np
import onnx
import onnxruntime
import pytest

from tests.models import architectures
from tests.support.tools import needs_gpu

pytestmark = [needs_gpu, pytest.mark.timeout(3600)]

PIPELINE = """
name: network
version: 1
targets: [local]
models:
  network:
    file: adapted.onnx
    adapt: no
    precision: PRECISION
    tactic_sources: cublas  # the others only add kernels to time
    smoke: {inputs: inputs.npz, expected: expected.npz}
"""


@pytest.fixture
def verdict_of(jetfarm, tmp_path):
    """The smoke test of original.onnx once it is adapted, against onnxruntime's outputs of the original."""

    def run(image, precision="fp32"):
        session = onnxruntime.InferenceSession(tmp_path / "original.onnx", providers=["CPUExecutionProvider"])
        inputs = {session.get_inputs()[0].name: image}
        expected = dict(zip((each.name for each in session.get_outputs()), session.run(None, inputs), strict=True))
        assert all(np.isfinite(output).all() and output.std() > 0 for output in expected.values())
        np.savez(tmp_path / "inputs.npz", **inputs)
        np.savez(tmp_path / "expected.npz", **expected)
        (tmp_path / "pipeline.yaml").write_text(PIPELINE.replace("PRECISION", precision))
        jetfarm("adapt", "original.onnx", "--target", "nano-jp4.6.1", "--out", "adapted.onnx")
        jetfarm("check", "adapted.onnx", "--target", "nano-jp4.6.1")
        (cell,) = json.loads(jetfarm("smoke", "pipeline.yaml", "--json").stdout)["cells"]
        return cell["verdict"], cell["detail"]

    return run


@pytest.mark.parametrize(
    ("name", "precision"),
    [
        ("detector", "fp32"),
        ("segmentation", "fp32"),
        *product(("mobilenet_v3", "vit"), ("fp32", "fp16")),
    ],
)
def test_a_pytorch_export_computes_the_same_once_adapted(verdict_of, tmp_path, name, precision):
    pytest.importorskip("torchvision")
    from tests.models.exports import export

    assert verdict_of(export(name, tmp_path / "original.onnx"), precision) == ("passed", "")


@pytest.mark.parametrize("name", architectures.NAMES)
def test_a_classic_architecture_computes_the_same_once_adapted(verdict_of, tmp_path, name):
    onnx.save(architectures.with_random_weights(name), tmp_path / "original.onnx")
    assert verdict_of(np.random.default_rng(0).standard_normal((1, 3, 224, 224), np.float32)) == ("passed", "")
