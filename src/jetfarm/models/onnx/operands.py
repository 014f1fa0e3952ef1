"""Settings that ONNX spells in several ways, read into one form."""

import string

from jetfarm.models.onnx.graph import Declined, Node, Value


def reduced_axes(node: Node) -> list[int]:
    """The axes that a Reduce node reduces, counted from the front."""
    if axes := node.constant("axes", 1):
        return sorted(map(node[0].axis, axes if isinstance(axes, list) else [axes]))
    return [] if node.attribute("noop_with_empty_axes") else list(range(node[0].rank))


def pads_of(node: Node) -> list[tuple[int, int]]:
    """What a Pad adds before and after each axis."""
    pads = node.constant("pads", 1)
    half = len(pads) // 2
    if node.input(3) is None:
        return list(zip(pads[:half], pads[half:], strict=True))
    given = {node[0].axis(axis): (pads[i], pads[half + i]) for i, axis in enumerate(node.constant("axes", 3))}
    return [given.get(axis, (0, 0)) for axis in range(node[0].rank)]


def window_counts(node: Node) -> list[tuple[int, int, int]]:
    """A pooling's windows along each axis: rounding down, as ONNX's ceil_mode keeps them, and rounding up."""
    kernel = node.attribute("kernel_shape")
    if node.attribute("auto_pad") != "NOTSET":
        raise Declined
    pads, strides = node.attribute("pads", [0] * 2 * len(kernel)), node.attribute("strides", [1] * len(kernel))
    counts = []
    for axis, (width, stride) in enumerate(zip(kernel, strides, strict=True)):
        end = pads[axis] + node[0].size(axis + 2)
        room = end + pads[axis + len(kernel)] - width
        last = -(-room // stride)
        counts.append((room // stride + 1, last + (last * stride < end), last + 1))
    return counts


def resize_inputs(node: Node) -> tuple[Value | None, Value | None]:
    """The scales and the sizes of a Resize or Upsample. An empty tensor counts as left out."""
    given = (node.input(2), node.input(3)) if node.op == "Resize" and node.opset >= 11 else (node.input(1), None)
    scales, sizes = (None if value is None or value.shape == (0,) else value for value in given)
    return scales, sizes


def scales_of(node: Node) -> list[float]:
    """A Resize's or Upsample's scale along every axis."""
    data, (scales, sizes) = node[0], resize_inputs(node)
    axes = [data.axis(axis) for axis in node.attribute("axes", range(data.rank))]
    if sizes is None:
        given = node.constant("scales", node.inputs.index(scales) if scales else 1)
    else:
        given = [size / data.size(axis) for axis, size in zip(axes, node.constant("sizes", 3), strict=True)]
    by_axis = dict(zip(axes, given, strict=True))
    return [by_axis.get(axis, 1.0) for axis in range(data.rank)]


def einsum_terms(node: Node) -> tuple[list[str], str]:
    """The labels of each input and of the output, with an ellipsis written out and an implicit output made explicit."""
    left, arrow, output = node.attribute("equation").replace(" ", "").partition("->")
    terms = left.split(",")
    if len(terms) != len(node.inputs):
        raise Declined("its equation does not match its inputs")
    widths = [node[index].rank - len(term) + 3 if "..." in term else 0 for index, term in enumerate(terms)]
    spare = "".join(letter for letter in string.ascii_letters if letter not in left)[: max(widths)]
    if not arrow:
        output = "..." + "".join(sorted(label for label in left if label.isalpha() and left.count(label) == 1))
    terms = [term.replace("...", spare[len(spare) - width :]) for term, width in zip(terms, widths, strict=True)]
    return terms, output.replace("...", spare)
