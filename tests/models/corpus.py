"""Models of one operator each, over modes, types and opsets. verdicts/ holds what real TensorRTs made of them."""

from itertools import product

import numpy as np
import onnx
from onnx import TensorProto

from tests.models.graphs import Input, fed, floats, ints, one_node, tensor, weights

IMAGE = tensor(1, 3, 6, 8)
EMPTY = np.zeros(0, np.float32)
CASES = {}
# Random inputs make these wrap around, which a wider type does not. `adapt` refuses them, as it should.
WRAP_AROUND = {"Add-14 uint8[2,3] uint8[2,3]", "Cast-13 float32[1,3] to=2", "Cast-13 uint8[1,3] to=3"}


def case(op, opset, *inputs, **attributes):
    """Its name spells the whole case, so that a recorded verdict cannot outlive a change to it."""
    settings = [f"{name}={_spelled(value)}" for name, value in attributes.items()]
    CASES[" ".join([f"{op}-{opset}", *map(_spelled, inputs), *settings])] = (op, opset, inputs, attributes)


def build(name):
    op, opset, inputs, attributes = CASES[name]
    return one_node(op, opset, *inputs, **attributes)


def samples(name):
    """Values for the inputs that cannot be random."""
    inputs = enumerate(CASES[name][2])
    return {f"in{i}": each.sample for i, each in inputs if isinstance(each, Input) and each.sample is not None}


def _spelled(value):
    if isinstance(value, Input):
        return f"{value.dtype}[{','.join(map(str, value.shape))}]"
    if isinstance(value, onnx.TensorProto):
        value = onnx.numpy_helper.to_array(value)
    if isinstance(value, np.ndarray | np.generic):
        is_plain = value.size <= 8 and (value.dtype.kind != "f" or np.all(value * 100 % 1 == 0))
        return f"{value.dtype}:{value.tolist() if is_plain else value.shape}".replace(" ", "")
    return str(value).replace(" ", "")


def _elementwise():
    unary = """Abs Acos Acosh Asin Asinh Atan Atanh Ceil Celu Cos Cosh Elu Erf Exp Floor HardSigmoid HardSwish Hardmax
    Identity IsInf IsNaN LeakyRelu Log LogSoftmax MeanVarianceNormalization Neg Reciprocal Relu Round Selu Shrink
    Sigmoid Sign Sin Sinh Softmax Softplus Softsign Sqrt Tan Tanh ThresholdedRelu Dropout Flatten Shape Size NonZero
    GlobalAveragePool GlobalMaxPool GlobalLpPool LpNormalization"""
    for op in unary.split():
        case(op, 17, IMAGE)
    for op, opset in (("Mish", 18), ("Gelu", 20), ("Swish", 24), ("Relu", 7), ("Relu", 22), ("Det", 11)):
        case(op, opset, tensor(2, 4, 4))
    case("Gelu", 20, IMAGE, approximate="tanh")
    case("Celu", 12, IMAGE, alpha=2.0)
    for op, dtype in product(("Abs", "Neg", "Sign", "Relu", "Identity", "Transpose"), ("int32", "int64", "float16")):
        case(op, 14, tensor(2, 3, dtype=dtype))
    for dtype in ("float64", "uint8", "int8", "int16", "uint32", "uint64", "bool"):
        case("Identity", 14, tensor(2, 3, dtype=dtype))
        case("Transpose", 14, tensor(2, 3, dtype=dtype))
    binary = "Add Sub Mul Max Min Equal Greater Less GreaterOrEqual LessOrEqual"
    for op, dtype in product(binary.split(), ("float32", "int32")):
        case(op, 16, tensor(2, 3, dtype=dtype), tensor(3, dtype=dtype))
    for dtype in ("int64", "float16", "float64", "uint8", "int8"):
        case("Add", 14, tensor(2, 3, dtype=dtype), tensor(2, 3, dtype=dtype))
    for op in ("And", "Or", "Xor", "Equal"):
        case(op, 13, tensor(2, 3, dtype="bool"), tensor(2, 3, dtype="bool"))
    case("Not", 13, tensor(2, 3, dtype="bool"))
    for op in ("Sum", "Mean"):
        case(op, 13, IMAGE, IMAGE, IMAGE)
    signed = np.array([[-7, 7, 9], [8, -9, 0]], np.int32)
    case("Div", 13, fed(signed), np.array([2, -3, 4], np.int32))
    case("Div", 13, IMAGE, floats(2))
    for fmod in (0, 1):
        case("Mod", 13, fed(signed), np.array([2, -3, 4], np.int32), fmod=fmod)
    case("Mod", 13, fed(signed.astype(np.int64)), ints(4))
    case("Mod", 13, IMAGE, floats(0.75), fmod=1)
    case("Mod", 28, IMAGE, floats(-0.75))
    case("Celu", 28, tensor(2, 3, dtype="float16"))
    case("Max", 13, tensor(3, dtype="int8"), np.array([1, 0, -2], np.int8))
    case("Pow", 15, IMAGE, floats(2))
    case("Pow", 15, IMAGE, ints(2))
    case("Pow", 15, fed(signed), np.array([2], np.int32))
    case("PRelu", 16, IMAGE, weights(3, 1, 1))
    case("PRelu", 16, IMAGE, tensor(3, 1, 1))
    case("BitShift", 11, tensor(3, dtype="uint8"), tensor(3, dtype="uint8"), direction="LEFT")
    case("BitwiseAnd", 18, tensor(3, dtype="int32"), tensor(3, dtype="int32"))
    for dtype in ("float32", "int32", "bool"):
        case("Where", 16, tensor(2, 3, dtype="bool"), tensor(2, 3, dtype=dtype), tensor(3, dtype=dtype))


def _conversions():
    case("Clip", 6, IMAGE, min=0.0, max=0.5)
    for dtype in ("float32", "float16", "int32"):
        low, high = np.array(0, dtype), np.array(1, dtype)
        case("Clip", 13, tensor(2, 3, dtype=dtype), low, high)
        case("Clip", 13, tensor(2, 3, dtype=dtype), fed(low), fed(high))
    case("Clip", 13, IMAGE, None, np.float32(0.5))
    case("Clip", 13, IMAGE, np.float32(0.5), None)
    targets = ("FLOAT", "FLOAT16", "INT32", "INT64", "BOOL", "UINT8", "INT8", "INT16", "DOUBLE")
    for dtype, to in product(("float32", "int32", "bool", "uint8"), targets):
        case("Cast", 13, fed(np.array([[0, 1, 2]]).astype(dtype)), to=getattr(TensorProto, to))
    for dtype in ("float8_e4m3fn", "float8_e8m0fnu", "float4_e2m1fn", "int4"):
        case("Cast", 24, tensor(2, 4, dtype=dtype), to=TensorProto.FLOAT)
    case("Clip", 13, tensor(2, 3, dtype="int8"), None, fed(np.int8(0)))
    case("Cast", 24, tensor(2, 4), to=TensorProto.INT4)
    case("CastLike", 15, IMAGE, tensor(1, dtype="float16"))


def _reductions():
    ops = "ReduceL1 ReduceL2 ReduceLogSumExp ReduceMax ReduceMean ReduceMin ReduceProd ReduceSumSquare"
    for op in ops.split():
        case(op, 13, IMAGE, axes=[1], keepdims=0)
        case(op, 18, IMAGE, ints(-1))
    case("ReduceMean", 18, IMAGE)
    case("ReduceMax", 20, tensor(2, 3, dtype="bool"))
    case("ReduceMean", 18, IMAGE, noop_with_empty_axes=1)
    for op, axes in product(("ReduceLogSum", "ReduceMax"), (ints(), fed(ints()))):
        case(op, 18, fed(weights(2, 3)), axes)
    for axes in (ints(1), fed(ints(1))):
        case("ReduceLogSum", 18, fed(weights(2, 3)), axes)
    case("ReduceSum", 13, IMAGE, ints(), noop_with_empty_axes=1)
    case("ReduceSum", 11, IMAGE, axes=[2, 3])
    case("ReduceSum", 13, IMAGE, ints(2, 3))
    case("ReduceSum", 13, IMAGE, fed(ints(1)))
    case("ReduceSum", 13, IMAGE, noop_with_empty_axes=1)
    for op in ("ReduceSum", "ReduceMax", "ReduceMean", "ReduceProd", "ReduceL1"):
        case(op, 11, tensor(2, 4, dtype="int32"), axes=[1])
    for op in ("ArgMax", "ArgMin"):
        case(op, 13, IMAGE, axis=1, keepdims=0)
        case(op, 13, fed(floats(1, 3, 3, 0, 0).reshape(1, 5)), axis=1, select_last_index=1)
        case(op, 13, fed(np.array([[1, 5, 3]], np.int32)), axis=1)
    case("ArgMax", 13, tensor(7))
    case("TopK", 9, IMAGE, k=2, outputs=2)
    for settings in ({}, {"largest": 0}, {"axis": 1}):
        case("TopK", 11, IMAGE, ints(2), outputs=2, **settings)
    case("TopK", 11, IMAGE, fed(ints(2)), outputs=2)
    case("TopK", 11, fed(np.array([[1, 5, 3]], np.int32)), ints(2), outputs=2)
    for k in (3840, 3841):
        case("TopK", 11, tensor(1, 5000), ints(k), outputs=2)
    for settings in ({}, {"exclusive": 1}, {"reverse": 1}):
        case("CumSum", 14, IMAGE, np.array(2), **settings)
    case("CumSum", 14, tensor(2, 5, dtype="int32"), np.array(1))
    case("CumSum", 14, IMAGE, fed(np.array(1)))
    for op, opset, axis in product(("Softmax", "LogSoftmax"), (11, 13), (0, 1, -1)):
        case(op, opset, IMAGE, axis=axis)


def _resizes():
    scales, sizes, key = floats(1, 1, 2, 2), ints(1, 3, 9, 5), "coordinate_transformation_mode"
    transformations = ("half_pixel", "pytorch_half_pixel", "align_corners", "asymmetric")
    for mode, transformation in product(("nearest", "linear", "cubic"), transformations):
        case("Resize", 13, IMAGE, None, scales, mode=mode, **{key: transformation})
        case("Resize", 11, IMAGE, EMPTY, EMPTY, sizes, mode=mode, **{key: transformation})
    for rounding in ("floor", "ceil", "round_prefer_ceil"):
        case("Resize", 13, IMAGE, None, scales, nearest_mode=rounding, **{key: "asymmetric"})
        case("Resize", 11, IMAGE, EMPTY, scales, nearest_mode=rounding, **{key: "tf_half_pixel_for_nn"})
    case("Resize", 11, IMAGE, EMPTY, scales, **{key: "tf_half_pixel_for_nn"})
    case("Resize", 19, IMAGE, None, floats(1, 1, 1.25, 1.5), mode="linear", **{key: "half_pixel_symmetric"})
    case("Resize", 13, IMAGE, floats(0, 0, 0.25, 0.25, 1, 1, 0.75, 0.75), None, sizes, **{key: "tf_crop_and_resize"})
    case("Resize", 13, IMAGE, None, fed(scales))
    case("Resize", 13, IMAGE, None, None, fed(sizes))
    case("Resize", 13, IMAGE, None, scales, None)
    case("Resize", 13, tensor("n", 3, "h", "w"), None, scales)
    case("Resize", 13, tensor(1, 3, 4, 4, dtype="int32"), None, scales)
    case("Resize", 13, IMAGE, None, floats(2, 1, 1, 1), mode="linear")
    case("Resize", 13, IMAGE, None, floats(1, 2, 1, 1))
    case("Resize", 13, tensor(1, 2, 3, 4, 5), None, floats(1, 1, 2, 2, 2), mode="linear")
    case("Resize", 13, tensor(1, 2, 5), None, floats(1, 1, 2), mode="linear")
    case("Resize", 18, IMAGE, None, floats(2, 2), axes=[2, 3])
    case("Resize", 18, IMAGE, None, None, ints(3, 4), axes=[2, 3], mode="linear")
    case("Resize", 18, IMAGE, None, floats(1, 1, 0.5, 0.5), mode="linear", antialias=1)
    case("Resize", 18, IMAGE, None, None, ints(1, 3, 12, 12), keep_aspect_ratio_policy="not_larger")
    for mode in ("nearest", "linear"):
        case("Resize", 10, IMAGE, scales, mode=mode)
        case("Upsample", 9, IMAGE, scales, mode=mode)
        case("Upsample", 7, IMAGE, scales=[1.0, 1.0, 2.0, 2.0], mode=mode)
    case("Upsample", 9, IMAGE, fed(scales))
    grid = tensor(1, 4, 5, 2)
    for mode, padding in (
        ("bilinear", "zeros"),
        ("nearest", "border"),
        ("bilinear", "reflection"),
        ("bicubic", "zeros"),
    ):
        case("GridSample", 16, IMAGE, grid, mode=mode, padding_mode=padding)
    case("GridSample", 20, IMAGE, grid, mode="linear")
    case("GridSample", 20, tensor(1, 2, 3, 4, 5), tensor(1, 2, 2, 2, 3))
    case("AffineGrid", 20, tensor(2, 3, 4), ints(2, 1, 2, 3, 4), align_corners=1)
    regions = fed(floats(0, 0, 5, 4, 1.5, 2, 7.5, 5, -3, -2, 2, 9).reshape(3, 4))
    for opset, ratio in ((10, 2), (16, 2), (16, 0)):
        bins = {"output_height": 2, "output_width": 3, "sampling_ratio": ratio}
        case("RoiAlign", opset, tensor(2, 3, 6, 8), regions, fed(ints(0, 1, 1)), **bins)


def _layouts():
    pads = ints(0, 0, 1, 2, 0, 0, 2, 1)
    for mode in ("constant", "reflect", "edge"):
        case("Pad", 13, IMAGE, pads, mode=mode)
        case("Pad", 9, IMAGE, pads=pads.tolist(), mode=mode)
    case("Pad", 19, IMAGE, pads, mode="wrap")
    case("Pad", 13, IMAGE, pads, np.float32(2))
    case("Pad", 13, IMAGE, pads, fed(np.float32(2)))
    case("Pad", 13, IMAGE, pads, None)
    case("Pad", 13, IMAGE, fed(pads))
    case("Pad", 13, IMAGE, ints(0, 1, 1, 1, 0, 1, 1, 1))
    case("Pad", 13, IMAGE, ints(0, 0, -1, 1, 0, 0, 0, -2))
    case("Pad", 18, IMAGE, ints(1, 2), None, ints(3))
    case("Slice", 9, IMAGE, starts=[1], ends=[4], axes=[2])
    case("Slice", 13, IMAGE, ints(0, 1), ints(1, 3))
    case("Slice", 13, IMAGE, ints(1), ints(2**63 - 1), ints(-1), ints(2))
    case("Slice", 13, IMAGE, ints(-1), ints(-(2**63)), ints(2), ints(-1))
    case("Slice", 13, IMAGE, fed(ints(1)), fed(ints(3)), ints(2))
    case("Slice", 13, IMAGE, ints(1), ints(3), fed(ints(2)))
    case("Slice", 13, IMAGE, ints(0, 1), ints(1, 3), None, ints(1, 1))
    case("Split", 11, IMAGE, axis=3, split=[3, 5], outputs=2)
    case("Split", 13, IMAGE, ints(3, 5), axis=3, outputs=2)
    case("Split", 13, IMAGE, fed(ints(3, 5)), axis=3, outputs=2)
    case("Split", 13, IMAGE, axis=2, outputs=3)
    for count in (2, 3):
        case("Split", 18, IMAGE, axis=3, num_outputs=count, outputs=count)
    for op in ("Squeeze", "Unsqueeze"):
        case(op, 11, tensor(2, 1, 3), axes=[1])
        case(op, 13, tensor(2, 1, 3), ints(-2))
        case(op, 13, tensor(2, 1, 3), fed(ints(1)))
    case("Squeeze", 13, tensor(2, 1, 3))
    case("Squeeze", 13, tensor("n", 1, 3))
    for opset, settings in ((13, {}), (14, {}), (14, {"allowzero": 1}), (21, {})):
        case("Reshape", opset, IMAGE, ints(1, -1, 8), **settings)
    case("Reshape", 13, IMAGE, fed(ints(3, 48)))
    case("Reshape", 13, tensor(2, 2), ints(1, 1, 1, 1, 1, 1, 1, 2, 2))
    for shape, axis in (((2, 3, 4), 0), ((2, 3, 4), 2), ((2, 3), 0), ((2, 3), 2), ((5,), 1)):
        case("Flatten", 13, tensor(*shape), axis=axis)
    case("Shape", 15, tensor("n", 3, 4), start=1)
    case("Shape", 15, IMAGE, start=-9, end=9)
    for mode in ("DCR", "CRD"):
        case("DepthToSpace", 13, tensor(1, 8, 2, 3), blocksize=2, mode=mode)
    case("SpaceToDepth", 13, IMAGE, blocksize=2)
    for dtype in ("float32", "int32", "bool"):
        x = tensor(3, 4, dtype=dtype)
        case("Concat", 13, x, x, axis=1)
        case("Expand", 13, x, ints(2, 3, 4))
        case("Tile", 13, x, ints(2, 2))
        case("Slice", 13, x, ints(1), ints(3), ints(1))
        case("Split", 13, x, axis=1, outputs=2)
        case("Pad", 13, x, ints(0, 1, 0, 1))
        case("Gather", 13, x, fed(ints(2, -1)), axis=1)
        case("GatherElements", 13, x, fed(ints(0, -1, 2).reshape(3, 1)), axis=1)
        case("GatherND", 13, x, fed(ints(0, 1, 2, 3).reshape(2, 2)))
        case("Trilu", 14, x)
    case("Trilu", 14, tensor(2, 3, 4), np.array(1), upper=0)
    case("Trilu", 14, IMAGE)
    case("Trilu", 14, tensor("n", "m"), fed(np.array(-1)))
    for opset, settings in ((13, {}), (16, {"reduction": "add"})):
        case("ScatterND", opset, tensor(4, 3), fed(ints(0, 2).reshape(2, 1)), tensor(2, 3), **settings)
        case("ScatterElements", opset, tensor(4, 3), fed(ints(0, 2, 1).reshape(1, 3)), tensor(1, 3), **settings)
    case("OneHot", 11, fed(ints(0, 3, -1)), np.array(4), floats(0, 1))
    case("OneHot", 11, fed(ints(0, 3, 1)), fed(np.array(4)), floats(0, 1))
    case("OneHot", 11, fed(ints(0, 3, 1)), fed(np.float32(4)), floats(0, 1))
    for shape, mode in (((1, 2, 4, 3), "circular"), ((2, 4, 3), "linear")):
        case("TensorScatter", 24, tensor(*shape), tensor(*shape), mode=mode)
    case("ReverseSequence", 10, tensor(4, 2), fed(ints(2, 4)))
    case("ReverseSequence", 10, tensor(4, "n"), Input(("n",), "int64", ints(2, 4)))
    case("EyeLike", 9, tensor(3, 4))
    case("EyeLike", 9, tensor("n", 4))
    case("Compress", 11, tensor(3, 2), tensor(3, dtype="bool"), axis=0)
    case("Unique", 11, tensor(5))
    for dtype in ("int32", "int64", "float32"):
        case("Range", 11, np.array(0, dtype), fed(np.array(5, dtype)), np.array(1, dtype))
    case("ConstantOfShape", 9, fed(ints(2, 3)))
    case("NonMaxSuppression", 11, tensor(1, 6, 4), tensor(1, 1, 6), ints(3), floats(0.5), floats(0))


def _layers():
    kernel = weights(4, 3, 3, 3)
    for settings in ({}, {"strides": [2, 2], "auto_pad": "SAME_UPPER"}, {"dilations": [2, 2]}, {"pads": [0, 1, 2, 1]}):
        case("Conv", 11, IMAGE, kernel, weights(4), **settings)
    case("Conv", 11, IMAGE, tensor(4, 3, 3, 3), kernel_shape=[3, 3])
    case("Conv", 11, IMAGE, kernel, tensor(4))
    case("Conv", 11, tensor(1, 2, 9), weights(4, 2, 3))
    case("Conv", 11, tensor(1, 2, 4, 4, 4), weights(4, 2, 3, 3, 3))
    case("Conv", 11, tensor(1, 1, 3, 3, 3, 3), weights(1, 1, 2, 2, 2, 2))
    for settings in ({}, {"strides": [2, 2], "output_padding": [1, 1]}, {"dilations": [2, 2]}):
        case("ConvTranspose", 11, IMAGE, weights(3, 2, 3, 3), **settings)
    case("ConvTranspose", 11, IMAGE, tensor(3, 2, 3, 3), kernel_shape=[3, 3])
    case("ConvTranspose", 11, IMAGE, weights(3, 2, 3, 3), tensor(2))
    case("ConvTranspose", 11, tensor(1, 2, 3, 3, 3), weights(2, 2, 3, 3, 3), pads=[0, 0, 0, 1, 1, 1])
    pools = (
        {},
        {"ceil_mode": 1, "strides": [2, 2]},
        {"dilations": [2, 2]},
        {"pads": [0, 0, 1, 1]},
        {"pads": [0, 0, 2, 2]},
    )
    for op, settings in product(("MaxPool", "AveragePool"), pools):
        case(op, 19 if "dilations" in settings else 11, IMAGE, kernel_shape=[3, 3], **settings)
    for op in ("MaxPool", "AveragePool"):
        case(op, 22, tensor(1, 2, 5, 5), kernel_shape=[2, 2], strides=[2, 2], pads=[1, 1, 1, 1], ceil_mode=1)
    case("MaxPool", 12, IMAGE, kernel_shape=[2, 2], outputs=2)
    case("MaxPool", 12, tensor(1, 2, 9), kernel_shape=[2])
    case("AveragePool", 11, IMAGE, kernel_shape=[3, 3], pads=[1, 1, 1, 1], count_include_pad=1)
    for p in (1, 2, 3):
        case("LpPool", 11, IMAGE, kernel_shape=[2, 2], p=p)
    case("LpPool", 18, IMAGE, kernel_shape=[2, 2], dilations=[2, 2])
    case("GlobalLpPool", 11, IMAGE, p=1)
    case("LRN", 13, IMAGE, size=3)
    case("Gemm", 13, tensor(2, 3), weights(4, 3), weights(4), transB=1)
    case("Gemm", 13, tensor(2, 3), weights(3, 4))
    case("Gemm", 13, tensor(3, 2), tensor(3, 4), tensor(2, 4), transA=1, alpha=0.5, beta=2.0)
    case("Gemm", 29, tensor(2, 5, 3), weights(4, 3), weights(4), transB=1)
    for a, b in (((2, 3), (3, 4)), ((2, 5, 2, 3), (3, 4)), ((3,), (2, 3, 4)), ((2, 3), (3,))):
        case("MatMul", 13, tensor(*a), tensor(*b))
    case("MatMul", 13, tensor(2, 3, dtype="int32"), tensor(3, 4, dtype="int32"))
    for equation, *shapes in (
        ("bhqd,bhkd->bhqk", (2, 2, 3, 4), (2, 2, 5, 4)),
        ("bqc,bchw->bqhw", ("n", 3, 4), ("n", 4, 5, 6)),
        ("abcd,cde->abe", (2, 3, 4, 5), (4, 5, 6)),
        ("ij,jk", (2, 3), (3, 4)),
        ("i,j->ij", (3,), (4,)),
        ("bi,bi->b", (2, 3), (2, 3)),
        ("ij->ji", (2, 3)),
        ("ij->i", (2, 3)),
        ("ii->i", (3, 3)),
        ("...ij,...jk->...ik", (2, 3, 4), (2, 4, 5)),
        ("ij,jk,kl->il", (2, 3), (3, 4), (4, 5)),
        ("IJ,JK->IK", (2, 3), (3, 4)),
    ):
        case("Einsum", 12, *(tensor(*shape) for shape in shapes), equation=equation)
    channel = weights(3)
    case("BatchNormalization", 15, IMAGE, channel, channel, channel, channel)
    case("BatchNormalization", 15, IMAGE, tensor(3), tensor(3), channel, channel)
    case("BatchNormalization", 15, tensor(2, 3), channel, channel, channel, channel)
    case("BatchNormalization", 15, IMAGE, channel, channel, channel, channel, training_mode=1, outputs=3)
    for shape in ((2, 3, 5), (1, 3, 6, 8), ("n", 3, 6, 8), (1, 3, 2, 3, 4), (1, 3, 2, 2, 2, 2)):
        case("InstanceNormalization", 13, tensor(*shape), channel, channel)
    case("InstanceNormalization", 13, IMAGE, tensor(3), tensor(3))
    case("LayerNormalization", 17, tensor("n", 5, 8), weights(8), weights(8))
    case("LayerNormalization", 17, IMAGE, weights(6, 8), axis=2, outputs=3)
    case("LayerNormalization", 17, tensor(2, 8, dtype="float16"), weights(8, dtype="float16"))
    case("GroupNormalization", 18, tensor(2, 6, 3, 4), channel, channel, num_groups=3)
    case("GroupNormalization", 21, tensor("n", 6, "h", "w"), weights(6), weights(6), num_groups=3)
    case("RMSNormalization", 23, tensor(2, 5, 8), weights(8))
    case("Attention", 23, tensor(1, 2, 4, 8), tensor(1, 2, 4, 8), tensor(1, 2, 4, 8))
    case("Attention", 23, tensor(1, 2, 4, 8), tensor(1, 2, 4, 8), tensor(1, 2, 4, 8), is_causal=1)
    case("Dropout", 13, IMAGE, np.float32(0.5), np.array(False), outputs=2)
    case("Dropout", 13, IMAGE, np.float32(0.5), np.array(True))
    for op, gates in (("RNN", 1), ("GRU", 3), ("LSTM", 4)):
        for sides, settings in ((1, {}), (2, {"direction": "bidirectional"}), (1, {"layout": 1})):
            matrices = weights(sides, gates * 2, 3), weights(sides, gates * 2, 2)
            case(op, 14, tensor(4, 4, 3), *matrices, hidden_size=2, **settings)
    case("LSTM", 14, tensor(4, 1, 3), weights(1, 8, 3), weights(1, 8, 2), hidden_size=2, input_forget=1)
    mixed = {"direction": "bidirectional", "activations": ["Tanh", "Relu"]}
    case("RNN", 14, tensor(4, 1, 3), weights(2, 2, 3), weights(2, 2, 2), hidden_size=2, **mixed)
    case("RandomNormalLike", 13, IMAGE)
    case("RandomUniformLike", 13, IMAGE)
    case("Bernoulli", 15, IMAGE)
    case("Col2Im", 18, tensor(1, 4, 4), ints(4, 4), ints(2, 2), strides=[2, 2])
    case("MatMulInteger", 10, tensor(2, 3, dtype="uint8"), tensor(3, 2, dtype="uint8"))


_elementwise()
_conversions()
_reductions()
_resizes()
_layouts()
_layers()
