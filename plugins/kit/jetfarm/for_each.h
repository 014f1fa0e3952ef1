// The kernel behind Call::forEach. It is apart from call.h, which plain C++ must be able to include.
#pragma once

#include "call.h"

namespace jetfarm {
namespace detail {

template <int Threads, class Work>
__global__ void __launch_bounds__(Threads) forEachKernel(const Work work, unsigned count) {
  const unsigned i = blockIdx.x * Threads + threadIdx.x;
  if (i < count) work(int(i));
}

}  // namespace detail

template <int Threads, class Work>
void Call::forEach(int count, const Work& work) const {
  if (onCpu()) {
    for (int i = 0; i < count; ++i) work(i);
  } else if (count > 0) {
    launch(detail::forEachKernel<Threads, Work>, (count - 1) / Threads + 1, Threads, work, count);
  }
}

}  // namespace jetfarm
