"""The search on the PC, through the command."""

import json

import numpy as np
import onnx
import pytest
from onnx import helper

from jetfarm import api
from jetfarm.models.precision.network import Network
from jetfarm.models.precision.plan import plans_for_int8
from jetfarm.progress import QUIET
from jetfarm.records.precision import PrecisionPlan
from tests.engines import models
from tests.precision import planted


@pytest.fixture
def search(tmp_path):
    def run(model, samples=None, **options):
        onnx.save(model, tmp_path / "m.onnx")
        if samples is not None:
            np.save(tmp_path / "x.npy", samples)
        return api.precision("m.onnx", "" if samples is None else "x.npy", project=tmp_path, **options)

    return run


def kinds(plan):
    return {each.name: each.reason.partition(":")[0] for each in plan.nodes}


@pytest.mark.parametrize(
    ("fault", "expected"),
    [
        ("overflow", {"overflow/square": "overflow", "overflow/variance": "overflow"}),
        ("underflow", {f"underflow/{name}": "underflow" for name in ("square", "variance", "epsilon", "root")}),
        ("long_sum", {"long-sum/total": "overflow", "long-sum/average": "overflow"}),
        ("inner_overflow", {"inner/length": "overflow or underflow"}),
        ("nothing", {}),
    ],
)
def test_a_fault_gets_its_own_nodes_and_no_others(search, fault, expected):
    assert kinds(search(planted.planted_model(fault, rows=16))) == expected


def test_faults_in_several_places_are_all_named_with_the_share_of_the_work(jetfarm, tmp_path):
    onnx.save(planted.planted_model("several", rows=16), tmp_path / "m é.onnx")
    found = json.loads(jetfarm("precision", "m é.onnx", "--json").stdout)
    places = {name.partition("/")[0] for name in found["fp32_nodes"]}
    assert places == {"overflow", "cancellation", "underflow", "long-sum"}
    assert 0 < found["share"] < 0.1
    text = " ".join(jetfarm("precision", "m é.onnx").stdout.split())
    assert "cancellation/variance Sub FP32 cancellation: values of" in text
    assert "give --samples" in text


def test_an_overflow_that_only_a_late_sample_meets_is_found(search):
    net = planted.Planted(16, 8)
    model = net.model(net.norm("norm", "x"))
    samples = np.random.default_rng(0).standard_normal((12, 16, 8, 8), np.float32)
    assert not search(model, samples).nodes
    samples[11] *= 120
    assert search(model, samples).fp32_nodes == ("norm/square", "norm/variance")


def test_an_overflow_that_spoils_one_place_in_thousands_is_repaired_though_within_the_tolerance(search):
    net = planted.Planted(16, 64)
    samples = np.random.default_rng(0).standard_normal((1, 16, 64, 64), np.float32)
    samples[0, :, 0, 0] *= 300
    assert search(net.model(net.norm("norm", "x")), samples).fp32_nodes == ("norm/square", "norm/variance")


def test_an_overflow_too_rare_to_move_the_average_is_repaired_since_the_smoke_test_sees_it(search):
    """As in GPT-2, whose first token has one huge channel, which the next layer weighs little."""
    net = planted.Planted(64, 32)
    samples, gains = np.random.default_rng(0).standard_normal((1, 64, 32, 32), np.float32), np.ones((64, 1, 1))
    samples[0, 0, 0, 0], gains[0] = 300, 0.02
    model = net.model(net.add("Mul", "gain", net.norm("norm", "x"), gains))
    assert search(model, samples).fp32_nodes == ("norm/square", "norm/variance")


def test_an_overflow_that_does_no_harm_is_left_in_fp16(search):
    net = planted.Planted(16, 8)
    gate = net.add("Sigmoid", "gate", net.add("Mul", "sharpen", net.add("Add", "positive", "x", 10.0), 3e4))
    assert kinds(search(net.model(planted.overflow(net, net.add("Mul", "gated", "x", gate))))).keys() == {
        "overflow/square",
        "overflow/variance",
    }


def test_a_long_sum_whose_result_is_small_keeps_its_product_in_fp32(search):
    net = planted.Planted(4096, 1)
    product = net.add("MatMul", "product", net.add("Flatten", "flat", "x"), net.random.standard_normal((4096, 64)))
    plan = search(net.model(net.add("Sin", "wave", product)))
    assert kinds(plan)["product"].startswith(("long sum", "feeds wave"))


def test_with_a_target_the_nodes_are_those_that_adapting_makes(search):
    net = planted.Planted(16, 8)
    model = net.model(net.add("Mul", "loud", "x", 300.0))
    model.opset_import[0].version, model.ir_version = 17, 8
    model.graph.initializer.append(onnx.numpy_helper.from_array(np.ones(8, np.float32), "scale"))
    model.graph.node.append(helper.make_node("LayerNormalization", ["loud:0", "scale"], ["y"], "norm"))
    model.graph.output[0].name = "y"
    names = search(model, target="nano-jp4.6.1").fp32_nodes
    assert len(names) >= 2
    assert all(name.startswith("norm/") for name in names)


def test_a_model_that_cannot_run_on_the_pc_is_told_so(jetfarm, tmp_path):
    models.leaky(tmp_path / "plugin.onnx")
    assert (
        "cannot be run on this PC: its Leaky node is a plugin" in jetfarm("precision", "plugin.onnx", status=1).stderr
    )
    nodes = [helper.make_node("Sub", ["x", "x"], ["zero"]), helper.make_node("Div", ["zero", "zero"], ["y"])]
    models.write_onnx(tmp_path / "nan.onnx", nodes, ["x"], ["y"])
    assert "even in FP32" in jetfarm("precision", "nan.onnx", status=1).stderr
    models.leaky_uff(tmp_path)
    assert "jetfarm convert" in jetfarm("precision", "m.uff", status=1).stderr
    assert "no such samples" in jetfarm("precision", "nan.onnx", "--samples", "gone", status=1).stderr


def test_a_model_whose_own_types_ruin_it_cannot_be_repaired(search):
    net = planted.Planted(4096, 1)
    half = net.add("Cast", "half", net.add("Flatten", "flat", "x"), to=onnx.TensorProto.FLOAT16)
    net.weights.append(onnx.numpy_helper.from_array(net.random.standard_normal((4096, 64)).astype(np.float16), "w"))
    product = net.add("Cast", "full", net.add("MatMul", "product", half, "w"), to=onnx.TensorProto.FLOAT)
    with pytest.raises(api.CheckError, match="no choice of nodes in FP32 repairs the model"):
        search(net.model(net.add("Sin", "wave", product)))


def test_int8_gives_up_first_the_layer_whose_scale_is_too_coarse_and_at_last_all():
    net, x = planted.Planted(16, 8), "x"
    for name in "abcd":
        x = net.block(name, x)
    ranges = {"x": 4, "a/relu:0": 5, "b/relu:0": 500, "c/relu:0": 5}
    cache = "".join(
        f"{name}: {np.float32(limit / 127).byteswap().tobytes().hex()}\r\n" for name, limit in ranges.items()
    )
    samples = [{"x": net.random.standard_normal(net.shape, np.float32)}]
    first, *_, last = plans_for_int8(Network(net.model(x), (), {}), PrecisionPlan(), samples, cache, QUIET)
    assert [(each.name, each.precision) for each in first.nodes] == [("c/conv", "fp16"), ("c/relu", "fp16")]
    assert last.share == 1
