import numpy as np

from jetfarm.kit.cases import Case


def pixels(coordinate, size, mode, padding_mode, align_corners):
    low, span = (0, size - 1) if align_corners else (-0.5, size)
    at = (coordinate + 1) / 2 * span + low
    if padding_mode == 2:
        at = span - np.abs(np.abs(at - low) % (2 * span) - span) + low
    first, last = (0, size - 1) if padding_mode else (-2, size + 1)
    at = np.fmin(np.fmax(at, first), last)
    return np.rint(at) if mode else at


def forward(x, grid, mode, padding_mode, align_corners):
    batch, channels, height, width = x.shape
    columns = pixels(grid[..., 0], width, mode, padding_mode, align_corners)
    rows = pixels(grid[..., 1], height, mode, padding_mode, align_corners)
    padded = np.pad(x, [(0, 0), (0, 0), (2, 3), (2, 3)])
    samples = np.arange(batch).reshape(-1, 1, 1)
    result = np.zeros((*grid.shape[:3], channels))
    for down, across in [(0, 0)] if mode else [(0, 0), (0, 1), (1, 0), (1, 1)]:
        row, column = np.floor(rows).astype(int) + down, np.floor(columns).astype(int) + across
        weight = (1 - np.abs(rows - row)) * (1 - np.abs(columns - column))
        result += weight[..., None] * padded[samples, :, row + 2, column + 2]
    return result.transpose(0, 3, 1, 2)


GRID = np.random.default_rng(0).uniform(-1.6, 1.6, (2, 5, 7, 2))

CASES = [
    *(
        Case((2, 11, 6, 9), GRID, mode=mode, padding_mode=padding_mode, align_corners=align_corners)
        for mode in [0, 1]
        for padding_mode in [0, 1, 2]
        for align_corners in [0, 1]
    ),
    *(Case((3, 2, 4, 4), (3, 9, 11, 2), padding_mode=padding_mode) for padding_mode in [0, 1, 2]),
    Case((1, 9, 5, 4), np.random.default_rng(1).uniform(-1.2, 1.2, (1, 9, 37, 2))),  # several tiles each way
    Case((2, 3, 1, 1), GRID, padding_mode=2, align_corners=1),
    Case((2, 3, 4, 4), (2, 0, 5, 2)),
]
