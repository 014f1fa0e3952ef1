// One run of a layer: its tensors, and the two ways to compute on them.
#pragma once

#include "tensor.h"

namespace jetfarm {

// A Nano allows a block 32,768 registers, which leaves each of these threads 128.
constexpr int kThreads = 256;

// Reports a CUDA status other than success as the layer's failure.
void checkCuda(cudaError_t status);
[[noreturn]] void failWithoutGpu();

namespace detail {

template <class T>
struct Exactly {
  using Type = T;
};

}  // namespace detail

class Call {
 public:
  Span<Tensor> inputs;
  Span<Tensor> outputs;
  void* workspace;

  Call(Span<Tensor> in, Span<Tensor> out, void* scratch, cudaStream_t stream)
      : inputs(in), outputs(out), workspace(scratch), stream_(stream) {}

  // A test asks for the CPU by passing host memory and a stream of all ones, which CUDA never hands out.
  bool onCpu() const { return stream_ == reinterpret_cast<cudaStream_t>(~size_t(0)); }

  cudaStream_t stream() const {
    if (onCpu()) failWithoutGpu();
    return stream_;
  }

  // Calls `work(i)` for each i below `count`, in any order. A layer that uses only this also runs on the CPU.
  template <int Threads = kThreads, class Work>
  void forEach(int count, const Work& work) const;

  template <class... Parameters>
  void launch(void (*kernel)(Parameters...), dim3 grid, dim3 block,
              typename detail::Exactly<Parameters>::Type... arguments) const {
    void* addresses[] = {&arguments..., nullptr};
    checkCuda(cudaLaunchKernel(reinterpret_cast<const void*>(kernel), grid, block, addresses, 0, stream()));
  }

 private:
  cudaStream_t stream_;
};

}  // namespace jetfarm
