"""The calls of docs/python.md, as a script makes them. test_manual_examples.py runs those that need a board."""

import pytest

from jetfarm import api
from tests.engines import models


@pytest.fixture
def project(tmp_path):
    models.relu(tmp_path / "m.onnx", "image", shape=("N", 4))
    return tmp_path


@pytest.mark.parametrize(("shape", "batch"), [((2, 4), 2), ("2x4", 2), ([-1, 4], -1)])
def test_a_shape_is_written_as_in_python_or_in_a_pipeline(project, shape, batch):
    api.adapt("m.onnx", "nano", "fixed.onnx", shapes={"image": shape}, project=project)
    assert api.inspect("fixed.onnx", project=project).facts.inputs[0].shape == (batch, 4)


def test_a_wrong_shape_is_a_usage_error(project):
    with pytest.raises(api.UsageError, match=r'image: shape: .* not "N"'):
        api.check("m.onnx", "nano", shapes={"image": "Nx4"}, project=project)


def test_a_path_may_start_at_home(project, monkeypatch):
    monkeypatch.setenv("HOME", str(project))
    assert api.check("~/m.onnx", "nano").accepted


def test_a_file_that_cannot_be_written_is_a_usage_error(project):
    with pytest.raises(api.UsageError, match="Check the path"):
        api.adapt("m.onnx", "nano", "m.onnx/out.onnx", project=project)
