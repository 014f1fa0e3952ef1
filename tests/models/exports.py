"""Current PyTorch exports of four kinds of network, with random weights that keep every layer's output alive."""

import torch
import torchvision
from torch import nn
from torch.nn import functional

SIDE = 224


def conv(channels_in, channels_out, kernel=1, stride=1):
    layer = nn.Conv2d(channels_in, channels_out, kernel, stride, kernel // 2, bias=False)
    return nn.Sequential(layer, nn.BatchNorm2d(channels_out), nn.SiLU())


class SplitBlock(nn.Module):
    def __init__(self, width):
        super().__init__()
        self.first, self.last = conv(width, width), conv(3 * width // 2, width)
        self.middle = conv(width // 2, width // 2, 3)

    def forward(self, x):
        kept, passed = self.first(x).chunk(2, 1)
        return self.last(torch.cat([kept, passed, passed + self.middle(passed)], 1))


class PoolingPyramid(nn.Module):
    def __init__(self, width):
        super().__init__()
        self.first, self.last = conv(width, width // 2), conv(2 * width, width)

    def forward(self, x):
        levels = [self.first(x)]
        for _ in range(3):
            levels.append(functional.max_pool2d(levels[-1], 5, 1, 2))
        return self.last(torch.cat(levels, 1))


class Detector(nn.Module):
    """YOLO's parts at one width, since TensorRT times every distinct convolution. It ends in TopK, not in NMS."""

    WIDTH, BINS, CLASSES, KEPT, STRIDES = 16, 16, 8, 20, (8, 16, 32)

    def __init__(self):
        super().__init__()
        width = self.WIDTH
        self.fine = nn.Sequential(conv(3, width, 5, 4), conv(width, width, 3, 2), SplitBlock(width))
        self.medium = conv(width, width, 3, 2)
        self.coarse = nn.Sequential(conv(width, width, 3, 2), PoolingPyramid(width))
        self.merges = nn.ModuleList(conv(2 * width, width) for _ in range(2))
        self.heads = nn.ModuleList(nn.Conv2d(width, 4 * self.BINS + self.CLASSES, 1) for _ in self.STRIDES)
        for head in self.heads:
            nn.init.normal_(head.weight, std=0.3)
            head.bias.data[4 * self.BINS :] = -4

    def forward(self, image):
        fine = self.fine(image)
        medium = self.medium(fine)
        levels = [self.coarse(medium)]
        for merge, finer in zip(self.merges, (medium, fine), strict=True):
            levels.insert(0, merge(torch.cat([functional.interpolate(levels[0], scale_factor=2.0), finer], 1)))
        predicted = torch.cat([head(level).flatten(2) for head, level in zip(self.heads, levels, strict=True)], 2)
        bins, logits = predicted.split((4 * self.BINS, self.CLASSES), 1)
        scores, best = logits.sigmoid().transpose(1, 2).flatten(1).topk(self.KEPT)
        rows = (best // self.CLASSES).unsqueeze(-1).repeat(1, 1, 4)
        return self.boxes(bins).gather(1, rows), scores, best % self.CLASSES

    def boxes(self, bins):
        centres, strides = [], []
        for stride in self.STRIDES:
            steps = torch.arange(SIDE // stride) + 0.5
            centres.append(torch.stack(torch.meshgrid(steps, steps, indexing="xy")).flatten(1))
            strides.append(torch.full((1, len(steps) ** 2), float(stride)))
        weights = bins.unflatten(1, (4, self.BINS)).softmax(2)
        before, after = (weights * torch.arange(float(self.BINS)).view(-1, 1)).sum(2).chunk(2, 1)
        centre = torch.cat(centres, 1)
        return (torch.cat([centre - before, centre + after], 1) * torch.cat(strides, 1)).transpose(1, 2)


NETWORKS = {
    "detector": Detector,
    "mobilenet_v3": torchvision.models.mobilenet_v3_small,
    "segmentation": lambda: torchvision.models.segmentation.lraspp_mobilenet_v3_large(weights_backbone=None),
    "vit": lambda: torchvision.models.VisionTransformer(SIDE, 16, 12, 3, 192, 768),
}


def images(count):
    """Noise at several scales: plain noise would look the same everywhere to the deep layers."""
    octaves = (torch.randn(count, 3, side, side) for side in (2, 7, 28, SIDE))
    return 0.7 * sum(functional.interpolate(octave, size=SIDE, mode="bilinear") for octave in octaves)


def export(name, path):
    """Returns an image for its input, which is called "image"."""
    torch.manual_seed(0)
    network = NETWORKS[name]()
    for layer in network.modules():
        if isinstance(layer, nn.BatchNorm2d | nn.LayerNorm):
            nn.init.uniform_(layer.weight, 0.6, 1.2)
            nn.init.normal_(layer.bias, 0.1, 0.2)
            layer.momentum = None  # the one batch below then sets the statistics
        if isinstance(layer, nn.Linear):
            nn.init.normal_(layer.weight, std=layer.in_features**-0.5)
    with torch.no_grad():
        network.train()(images(8))
    image = images(1)
    torch.onnx.export(network.eval(), (image,), path, input_names=["image"], verbose=False)
    return image.numpy()
