"""The onnx wheel's real architectures. Their weights are all equal, which would hide a wrong order, so these vary."""

from pathlib import Path

import numpy as np
import onnx
from onnx import helper, numpy_helper

FOLDER = Path(onnx.__file__).parent / "backend/test/data/light"
NAMES = sorted(path.stem.removeprefix("light_") for path in FOLDER.glob("*.onnx"))


def _weights(shape, user, position, random):
    if user.op_type in ("Conv", "Gemm") and position == 1:
        return random.standard_normal(shape, np.float32) * (2 / np.prod(shape[1:])) ** 0.5
    if user.op_type == "Mul" or (user.op_type == "BatchNormalization" and position in (1, 4)):
        return random.uniform(0.7, 1.2, shape)
    return random.normal(0, 0.05, shape)


def with_random_weights(name):
    """Each ConstantOfShape stays, so the weights are computed, and is multiplied by noise. The output is the logits."""
    model, random = onnx.load(FOLDER / f"light_{name}.onnx"), np.random.default_rng(0)
    graph = model.graph
    shapes = {tensor.name: numpy_helper.to_array(tensor) for tensor in graph.initializer}
    users = {tensor: (node, position) for node in graph.node for position, tensor in enumerate(node.input)}
    for index, node in reversed(list(enumerate(graph.node))):
        if node.op_type != "ConstantOfShape":
            continue
        tensor, filling = node.output[0], numpy_helper.to_array(node.attribute[0].t).item()
        user, position = users[tensor]
        while user.op_type in ("Unsqueeze", "Reshape"):
            user, position = users[user.output[0]]
        factor = (_weights(shapes[node.input[0]], user, position, random) / filling).astype(np.float32)
        node.output[0] = f"{tensor}_filled"
        graph.node.insert(index + 1, helper.make_node("Mul", [node.output[0], f"{tensor}_factor"], [tensor]))
        graph.initializer.append(numpy_helper.from_array(factor, f"{tensor}_factor"))
    model.ir_version = max(model.ir_version, 4)  # before 4, every initializer had to be an input too
    for listed in [each for each in graph.input if each.name in shapes]:
        graph.input.remove(listed)
    if graph.node[-1].op_type == "Softmax":
        graph.output[0].name = graph.node.pop().input[0]
    return model
