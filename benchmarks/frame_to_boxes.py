"""A 1080p frame to boxes in one engine, beside OpenCV and NMS on the CPU around the same bare engine."""

import ctypes
import os
import subprocess
import time
from pathlib import Path

import numpy as np
import onnx
from onnx import helper, numpy_helper

from benchmarks.harness import Ratio, Unavailable
from benchmarks.kernels import torch_on_gpu
from jetfarm import api
from jetfarm.catalog.local import INCLUDE, LIB
from pipelines.demo.shapes.pictures import picture

WIDTH, HEIGHT, SIDE, CLASSES, ANCHORS = 1920, 1080, 640, 80, 8400
SCORE, IOU, MOST, CANDIDATES, LAYERS = 0.25, 0.45, 100, 60, 74
SCALE = SIDE / WIDTH
BORDER = (SIDE - round(HEIGHT * SCALE)) // 2
PIPELINE = f"""
name: frames
version: 1
targets: [local]
models:
  bare: {{file: detector.onnx, precision: fp16, tactic_sources: none}}
  whole:
    file: detector.onnx
    precision: fp16
    tactic_sources: none
    detect: {{format: yolov8, score: {SCORE}, iou: {IOU}, max: {MOST}}}
    preprocess: {{frame: {WIDTH}x{HEIGHT}}}
"""


def network():
    """YOLOv8n's input, output, 8.7 GFLOP and about its number of layers. The layers are alike, so it builds quickly."""
    random, nodes, weights = np.random.default_rng(0), [], []

    def node(op, *inputs, **attributes):
        for index, each in enumerate(inputs := list(inputs)):
            if not isinstance(each, str):
                weights.append(numpy_helper.from_array(each, f"weights_{len(weights)}"))
                inputs[index] = weights[-1].name
        nodes.append(helper.make_node(op, inputs, [f"tensor_{len(nodes)}"], **attributes))
        return nodes[-1].output[0]

    def first(x, *shape):
        flat = node("Reshape", x, np.array([1, -1]))
        return node("Reshape", node("Slice", flat, *np.array([[0], [np.prod(shape)], [1]])), np.array(shape))

    x = first("images", 1, 64, 40, 40)
    for layer in range(LAYERS):
        spread = 0.06 if layer < LAYERS - 1 else 0.001
        x = node("Relu", node("Conv", x, random.normal(0, spread, (64, 64, 3, 3)).astype(np.float32), pads=[1] * 4))
    # Each number of the head is a pixel, a feature and a constant. The constants make about a street's candidates.
    constants = np.full((1, 4 + CLASSES, ANCHORS), -2, np.float32)
    constants[0, :2], constants[0, 2:4] = random.uniform(170, 470, (2, ANCHORS)), 60
    constants[0, random.integers(4, 4 + CLASSES, CANDIDATES), random.choice(ANCHORS, CANDIDATES)] = 0.3
    head = node("Add", first("images", *constants.shape), constants)
    nodes.append(helper.make_node("Add", [head, first(x, 1, 1, ANCHORS)], ["output0"]))
    ends = [("images", [1, 3, SIDE, SIDE]), ("output0", [1, 4 + CLASSES, ANCHORS])]
    given, made = ([helper.make_tensor_value_info(name, onnx.TensorProto.FLOAT, shape)] for name, shape in ends)
    graph = helper.make_graph(nodes, "detector", given, made, weights)
    return helper.make_model(graph, opset_imports=[helper.make_opsetid("", 11)], ir_version=7)


def camera_frame():
    shapes = np.asarray(picture(1, (WIDTH, HEIGHT))[0])[..., ::-1]
    return (shapes + np.random.default_rng(0).integers(-30, 30, shapes.shape)).clip(0, 255).astype(np.uint8)


def usual_input(cv2, frame):
    small = cv2.resize(frame, None, fx=SCALE, fy=SCALE)
    square = cv2.copyMakeBorder(small, BORDER, BORDER, 0, 0, cv2.BORDER_CONSTANT, value=(114,) * 3)
    return cv2.dnn.blobFromImage(square, 1 / 255, swapRB=True)


def usual_boxes(cv2, head):
    scores = head[4:].max(0)
    anchors = np.flatnonzero(scores > SCORE)
    centers, sizes = head[:2, anchors].T, head[2:4, anchors].T
    boxes = np.hstack([centers - sizes / 2, sizes])
    kept = cv2.dnn.NMSBoxesBatched(boxes, scores[anchors], head[4:, anchors].argmax(0), SCORE, IOU)[:MOST]
    corners = np.hstack([boxes[kept, :2], boxes[kept, :2] + boxes[kept, 2:]])
    return ((corners - (0, BORDER) * 2) / SCALE).clip(0, (WIDTH, HEIGHT) * 2)


def write_project(scratch):
    onnx.save(network(), scratch / "detector.onnx")
    (scratch / "frames.yaml").write_text(PIPELINE)


def build_entry(scratch):
    source, library = Path(__file__).with_name("engine_entry.cpp"), scratch / "engine_entry.so"
    flags = ["-shared", "-w", "-Xcompiler=-fPIC", "-cudart=none", f"-I{os.environ[INCLUDE]}"]
    links = [f"-L{os.environ[LIB]}", f"-Xlinker=-rpath={os.environ[LIB]}", "-lnvinfer"]
    subprocess.run(["nvcc", *flags, source, *links, "-o", library], check=True)


class Engine:
    """Both sides get the same: pinned buffers, one CUDA graph with the copies in it, and a wait that sleeps."""

    def __init__(self, torch, entry, path, inputs, outputs):
        content = path.read_bytes()
        context = ctypes.c_void_p(entry.load(content, ctypes.c_size_t(len(content))))
        assert context, f"{path} did not load"
        host = {name: torch.from_numpy(array).pin_memory() for name, array in (inputs | outputs).items()}
        self._device = {name: tensor.cuda() for name, tensor in host.items()}
        self.arrays = {name: tensor.numpy() for name, tensor in host.items()}
        for name, tensor in self._device.items():
            assert entry.place(context, name.encode(), ctypes.c_void_p(tensor.data_ptr()))

        def work():
            for name in inputs:
                self._device[name].copy_(host[name], non_blocking=True)
            assert entry.enqueue(context, ctypes.c_void_p(torch.cuda.current_stream().cuda_stream))
            for name in outputs:
                host[name].copy_(self._device[name], non_blocking=True)

        work()
        torch.cuda.synchronize()
        self._graph, self._done = torch.cuda.CUDAGraph(), torch.cuda.Event(blocking=True)
        with torch.cuda.graph(self._graph):
            work()

    def run(self):
        self._graph.replay()
        self._done.record()
        self._done.synchronize()


def milliseconds(work, seconds=1.5):
    """Wall time and the process's CPU time, for one call."""
    for _ in range(20):
        work()
    start, cpu, calls = time.perf_counter(), time.process_time(), 0
    while (wall := time.perf_counter() - start) < seconds:
        work()
        calls += 1
    return 1000 * wall / calls, 1000 * (time.process_time() - cpu) / calls


def compare(torch, cv2, scratch):
    built, frame = scratch / "build" / "local", camera_frame()
    entry = ctypes.CDLL(str(scratch / "engine_entry.so"))
    entry.load.restype = ctypes.c_void_p
    for library in built.glob("*.so"):
        ctypes.CDLL(str(library))
    head = {"output0": np.zeros((1, 4 + CLASSES, ANCHORS), np.float32)}
    bare = Engine(torch, entry, built / "bare.engine", {"images": usual_input(cv2, frame)}, head)
    words = frame.reshape(1, -1).view(np.int32)
    rows = {"count": np.zeros((1, 1), np.int32), "boxes": np.zeros((1, MOST, 4), np.float32)}
    rows |= {"scores": np.zeros((1, MOST), np.float32), "classes": np.zeros((1, MOST), np.int32)}
    inputs = {"frame": words, "frame_size": np.array([[WIDTH, HEIGHT, 0]], np.int32)}
    whole = Engine(torch, entry, built / "whole.engine", inputs, rows)

    def usual():
        bare.arrays["images"][:] = usual_input(cv2, frame)
        bare.run()
        return usual_boxes(cv2, bare.arrays["output0"][0])

    def captured():
        whole.run()
        return whole.arrays["boxes"][0, : whole.arrays["count"][0, 0]]

    def copied():
        whole.arrays["frame"][:] = words
        return captured()

    matched = (np.abs(usual()[:, None] - copied()).max(2) < 2).any(1)
    assert matched.mean() > 0.9, f"only {matched.sum()} of {len(matched)} boxes agree"
    base_wall, base_cpu = milliseconds(usual)
    for name, work in (("a frame in ordinary memory", copied), ("a frame captured into the engine's buffer", captured)):
        wall, cpu = milliseconds(work)
        yield Ratio(f"{name} to boxes", "OpenCV and NMS on the CPU", wall, base_wall, "ms", at_most=1 / 3)
        yield Ratio("its CPU time", "the same", cpu, base_cpu, "ms", at_most=0.1)
    yield Ratio("the bare engine alone", "the usual script", milliseconds(bare.run, 0.5)[0], base_wall, "ms")


def measure(scratch):
    torch, _ = torch_on_gpu()
    try:
        import cv2
    except ImportError:
        raise Unavailable("it needs OpenCV") from None
    if not (os.environ.get(INCLUDE) and os.environ.get(LIB)):
        raise Unavailable(f"it needs {INCLUDE} and {LIB} to name a TensorRT from 8.5 to 10")
    cv2.setNumThreads(1)
    write_project(scratch)
    build_entry(scratch)
    assert api.run("frames.yaml", until="engine", project=scratch).exit_status == 0
    yield from compare(torch, cv2, scratch)
