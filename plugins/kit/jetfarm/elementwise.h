// Layers whose output element depends only on the input elements at the same place.
#pragma once

#include "for_each.h"
#include "layer.h"
#include "pack.h"

namespace jetfarm {

// Derive from this and add `JETFARM_FN float forward(float x, ...) const` with N parameters. The inputs broadcast
// as in NumPy. A layer that takes kInt32 overloads `forward` for int, or makes it a template.
template <int N>
struct Elementwise : Layer {
  static constexpr int inputs = N;
  static constexpr bool broadcasts = true;

  Dims outputShape(Span<Dims> in, int /*output*/) const { return broadcast(in); }
};

namespace detail {

template <bool>
struct Flag {};

template <int...>
struct Sequence {};

template <int N, int... Rest>
struct Below : Below<N - 1, N - 1, Rest...> {};

template <int... Rest>
struct Below<0, Rest...> {
  using Type = Sequence<Rest...>;
};

template <class Out, int V, class Op, class In, int... Inputs>
JETFARM_FN void apply(Out* out, const Op& op, const Pack<In, V>* in, Sequence<Inputs...>) {
  Pack<Wide<Out>, V> result;
  JETFARM_UNROLL
  for (int k = 0; k < V; ++k) result[k] = op.forward(in[Inputs][k]...);
  storeNarrow(out, result);
}

// Every input has the output's shape. Each item is V elements.
template <class Op, int N, class In, class Out, int V>
struct Dense {
  Op op;
  const In* in[N];
  Out* out;

  Dense(const Op& operation, const Call& call, int first) : op(operation), out(call.outputs[0].as<Out>() + first) {
    for (int n = 0; n < N; ++n) in[n] = call.inputs[n].template as<In>() + first;
  }

  JETFARM_FN void operator()(int item) const {
    Pack<Wide<In>, V> values[N];
    JETFARM_UNROLL
    for (int n = 0; n < N; ++n) values[n] = loadWide<V>(in[n] + item * V);
    apply(out + item * V, op, values, typename Below<N>::Type());
  }
};

// The output's axes from the last to the first, with neighbours merged wherever every input treats them alike.
template <int N>
struct Walk {
  int rank;
  int sizes[kMaxRank];
  int strides[N][kMaxRank];  // 0 where that input is repeated

  explicit Walk(const Call& call) : rank(0), sizes(), strides() {
    const Shape& out = call.outputs[0].shape;
    for (int back = 1; back <= out.rank; ++back) {
      if (out[-back] == 1) continue;
      bool merges = rank > 0;
      for (int n = 0; n < N; ++n) {
        const Shape& in = call.inputs[n].shape;
        strides[n][rank] = back <= in.rank && in[-back] != 1 ? in.count(in.rank - back + 1) : 0;
        merges = merges && strides[n][rank] == strides[n][rank - 1] * sizes[rank - 1];
      }
      if (merges) {
        sizes[rank - 1] *= out[-back];
      } else {
        sizes[rank++] = out[-back];
      }
    }
  }
};

// Some input is repeated. Each item is V elements of one row.
template <class Op, int N, class In, class Out, int V>
struct Broadcast {
  Op op;
  const In* in[N];
  Out* out;
  int rank;
  Divisor sizes[kMaxRank];
  int strides[N][kMaxRank];

  Broadcast(const Op& operation, const Call& call, const Walk<N>& walk)
      : op(operation), out(call.outputs[0].as<Out>()), rank(walk.rank) {
    for (int n = 0; n < N; ++n) in[n] = call.inputs[n].template as<In>();
    for (int axis = 0; axis < rank; ++axis) sizes[axis] = walk.sizes[axis];
    memcpy(strides, walk.strides, sizeof(strides));
  }

  JETFARM_FN void operator()(int item) const {
    int offsets[N] = {};
    int rest = item * V;
    JETFARM_UNROLL
    for (int axis = 0; axis < kMaxRank; ++axis) {
      if (axis == rank) break;
      const int coordinate = sizes[axis].peel(rest);
      JETFARM_UNROLL
      for (int n = 0; n < N; ++n) offsets[n] += coordinate * strides[n][axis];
    }
    Pack<Wide<In>, V> values[N];
    JETFARM_UNROLL
    for (int n = 0; n < N; ++n) values[n] = read(in[n] + offsets[n], strides[n][0] == 0);
    apply(out + item * V, op, values, typename Below<N>::Type());
  }

  static JETFARM_FN Pack<Wide<In>, V> read(const In* address, bool repeated) {
    if (!repeated) return loadWide<V>(address);
    const Wide<In> value = loadWide<1>(address)[0];
    Pack<Wide<In>, V> pack;
    JETFARM_UNROLL
    for (int k = 0; k < V; ++k) pack[k] = value;
    return pack;
  }
};

template <int N, class In, class Out, class Op>
void mapBroadcast(const Call& call, const Op& op, bool wide, Flag<true>) {
  constexpr int V = Lanes<Out>::value;
  const Walk<N> walk(call);
  const int count = call.outputs[0].shape.count();
  if (wide && walk.sizes[0] % V == 0) {
    call.forEach(count / V, Broadcast<Op, N, In, Out, V>(op, call, walk));
  } else {
    call.forEach(count, Broadcast<Op, N, In, Out, 1>(op, call, walk));
  }
}

// One input has nothing to broadcast against, so those kernels are not compiled.
template <int N, class In, class Out, class Op>
void mapBroadcast(const Call&, const Op&, bool, Flag<false>) {}

}  // namespace detail

// Fills output 0 with `op.forward` of the N inputs.
template <int N, class In, class Out, class Op>
void mapElements(const Call& call, const Op& op) {
  constexpr int V = Lanes<Out>::value;
  const int count = call.outputs[0].shape.count();
  bool wide = aligned<V>(call.outputs[0].as<Out>());
  bool repeats = false;
  for (int n = 0; n < N; ++n) {
    wide = wide && aligned<V>(call.inputs[n].template as<In>());
    repeats = repeats || call.inputs[n].shape.count() != count;
  }
  if (repeats) return detail::mapBroadcast<N, In, Out>(call, op, wide, detail::Flag<(N > 1)>());
  // An odd end is rare, and has a launch of its own so that the wide kernel has no branch. Small blocks share a small
  // tensor out more evenly among the multiprocessors.
  const int packs = wide ? count / V : 0;
  call.forEach<kThreads / 2>(packs, detail::Dense<Op, N, In, Out, V>(op, call, 0));
  call.forEach(count - packs * V, detail::Dense<Op, N, In, Out, 1>(op, call, packs * V));
}

}  // namespace jetfarm
