"""The tables against real TensorRTs, and check's promises against adapt, on every model of the corpus."""

import json
import os
import sys
from pathlib import Path

import numpy as np
import onnx
import pytest

from jetfarm.errors import CheckError
from tests.kit.host import tensorrt_rtx
from tests.models import corpus
from tests.models.graphs import saved
from tests.models.judging import RTX, TRT_7_1, TRT_8_2, TRT_8_5, adapt, check
from tests.support.tools import check_run

HERE = Path(__file__).parent


def predicted(name, target, folder):
    report = check(corpus.build(name), target, folder)
    if not report.accepted:
        return "refused"
    warnings = [each for each in report.findings if each.severity == "warning" and "fp16" not in each.id]
    return "wrong" if warnings else "right"


def test_the_8_5_table_agrees_with_what_tensorrt_8_5_did_on_a_gpu(tmp_path):
    """A record is `refused`; `right` or `wrong` (in numbers or names); or `built` if there was nothing to compare."""
    records = json.loads((HERE / "verdicts/tensorrt-8.5.2.2.json").read_text())["verdicts"]
    verdicts = {name: predicted(name, TRT_8_5, tmp_path) for name in records}
    agreeing = {"built": ("right", "wrong")}
    assert len(records) > 400
    assert {name: real for name, real in records.items() if verdicts[name] not in agreeing.get(real, [real])} == {}


@pytest.mark.downloads
def test_the_newest_table_agrees_with_tensorrt_rtx(tmp_path):
    names, folder = list(corpus.CASES), tmp_path / "corpus"
    folder.mkdir()
    for index, name in enumerate(names):
        samples = {key: np.ravel(value).astype(int).tolist() for key, value in corpus.samples(name).items()}
        saved(corpus.build(name), folder, f"{index}.onnx").with_suffix(".json").write_text(json.dumps(samples))
    check_run(sys.executable, HERE / "parse_with_rtx.py", folder, env=os.environ | {"PYTHONPATH": str(tensorrt_rtx())})
    built = json.loads((folder / "verdicts").read_text())
    assert [
        name for i, name in enumerate(names) if built[str(i)] == (predicted(name, RTX, tmp_path) == "refused")
    ] == []


@pytest.mark.parametrize("target", [TRT_7_1, TRT_8_2, TRT_8_5])
def test_what_check_calls_mendable_adapt_mends(tmp_path, target):
    mended, refused = 0, set()
    for name in corpus.CASES:
        report = check(corpus.build(name), target, tmp_path)
        if report.needs_adapting and report.mendable:
            try:
                _, adapted = adapt(corpus.build(name), target, tmp_path)
            except CheckError:
                refused.add(name)
                continue
            after = check(adapted, target, tmp_path)
            assert (after.accepted, after.needs_adapting) == (True, False), name
            onnx.shape_inference.infer_shapes(adapted, check_type=True, strict_mode=True)
            mended += 1
    assert refused <= corpus.WRAP_AROUND
    assert mended > 80
