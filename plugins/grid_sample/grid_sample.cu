// Samples an NCHW tensor at the (x, y) points of an N x H x W x 2 grid, where -1 and 1 are the edges.
#include <jetfarm/kit.h>
using namespace jetfarm;

enum Mode { kBilinear, kNearest };
enum Padding { kZeros, kBorder, kReflection };

constexpr int kChannels = 8;  // that share the work of placing one point
// Neighbouring rows of points read the same pixels, so a block takes a tile of them. The points are laid out anew in
// rows of whole tiles, so that a narrow grid leaves no threads idle.
constexpr int kTileWidth = 32, kTileHeight = kThreads / kTileWidth;

struct Placement {
  int mode, padding, alignCorners;

  // From the grid's coordinate to pixels. NaN ends up outside the image, or at its first pixel if it has no outside.
  JETFARM_FN float pixel(float coordinate, int size) const {
    const float low = alignCorners ? 0 : -0.5f, span = alignCorners ? size - 1 : size;
    float at = (coordinate + 1) * 0.5f * span + low;
    if (padding == kReflection) {
      const float folded = fmodf(fabsf(at - low), 2 * span);
      at = (folded > span ? 2 * span - folded : folded) + low;
    }
    at = padding == kZeros ? fminf(fmaxf(at, -2), size + 1) : fminf(fmaxf(at, 0), size - 1);
    return mode == kNearest ? rintf(at) : at;
  }
};

// Each item is one point in up to kChannels channels.
template <class T>
struct Sample {
  const T *in, *grid;
  T* out;
  int channels, height, width, points;
  Divisor groups, tilesDown, tilesAcross;
  Placement placement;

  JETFARM_FN void operator()(int item) const {
    const unsigned place = item;
    int rest = place / (kTileWidth * kTileHeight);
    const int column = tilesAcross.peel(rest) * kTileWidth + place % kTileWidth;
    const int row = tilesDown.peel(rest) * kTileHeight + place / kTileWidth % kTileHeight;
    const int first = groups.peel(rest) * kChannels, sample = rest;
    const int point = row * tilesAcross.value * kTileWidth + column;
    if (point >= points) return;

    const T* where = grid + 2 * (sample * points + point);
    const float x = placement.pixel(loadWide<1>(where)[0], width);
    const float y = placement.pixel(loadWide<1>(where + 1)[0], height);
    const int left = int(floorf(x)), top = int(floorf(y));
    const float across = x - left, down = y - top;

    bool inside[4];
    float weights[4];
    JETFARM_UNROLL
    for (int tap = 0; tap < 4; ++tap) {
      inside[tap] = unsigned(left + tap % 2) < unsigned(width) && unsigned(top + tap / 2) < unsigned(height) &&
                    (tap == 0 || placement.mode == kBilinear);
      weights[tap] = (tap % 2 ? across : 1 - across) * (tap / 2 ? down : 1 - down);
    }

    const int area = height * width, plane = sample * channels + first;
    const T* corner = in + plane * area + (top * width + left);
    T* target = out + (plane * points + point);
    if (first + kChannels <= channels) {
      const bool all[4] = {true, true, true, true};
      if (inside[0] && inside[3]) return blend<kChannels>(corner, target, all, weights);
      return blend<kChannels>(corner, target, inside, weights);
    }
    JETFARM_NO_UNROLL
    for (int c = 0; first + c < channels; ++c) blend<1>(corner + c * area, target + c * points, inside, weights);
  }

  // All loads come before the first store, so that they wait for memory together.
  template <int Channels>
  JETFARM_FN void blend(const T* corner, T* target, const bool* inside, const float* weights) const {
    float values[Channels] = {};
    JETFARM_UNROLL
    for (int c = 0; c < Channels; ++c, corner += height * width) {
      JETFARM_UNROLL
      for (int tap = 0; tap < 4; ++tap) {
        if (inside[tap]) values[c] += weights[tap] * loadWide<1>(corner + tap / 2 * width + tap % 2)[0];
      }
    }
    JETFARM_UNROLL
    for (int c = 0; c < Channels; ++c, target += points) *target = narrow<T>(values[c]);
  }
};

struct GridSample : Layer {
  static constexpr int inputs = 2;
  JETFARM_ATTRIBUTE(int, mode, 0);
  JETFARM_ATTRIBUTE(int, padding_mode, 0);
  JETFARM_ATTRIBUTE(int, align_corners, 0);

  void check() const {
    require(mode == kBilinear || mode == kNearest, "mode must be 0 (bilinear) or 1 (nearest)");
    require(padding_mode >= kZeros && padding_mode <= kReflection,
            "padding_mode must be 0 (zeros), 1 (border) or 2 (reflection)");
  }

  Dims outputShape(Span<Dims> in, int) const {
    const Dims &x = in[0], &grid = in[1];
    require(x.rank == 4, "the input must be NCHW");
    require(grid.rank == 4 && grid[0].mayEqual(x[0]) && grid[3].mayEqual(2), "the grid must be N x H x W x 2");
    return {x[0], x[1], grid[1], grid[2]};
  }

  template <class T>
  void enqueue(const Call& call) const {
    const Shape &x = call.inputs[0].shape, &y = call.outputs[0].shape;
    const int groups = (x[1] - 1) / kChannels + 1, points = y.count(2), tile = kTileWidth * kTileHeight;
    const int across = (y[3] - 1) / kTileWidth + 1, down = (points - 1) / across / tile + 1;
    const Dim items = Dim(x[0] * groups) * down * across * tile;  // a Dim refuses to overflow
    T *in = call.inputs[0].as<T>(), *grid = call.inputs[1].as<T>(), *out = call.outputs[0].as<T>();
    const Placement placement{mode, padding_mode, align_corners};
    call.forEach(items.value, Sample<T>{in, grid, out, x[1], x[2], x[3], points, groups, down, across, placement});
  }
};

JETFARM_LAYER(GridSample, "GridSample_JF", "1");
