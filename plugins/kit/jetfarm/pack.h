// What makes a memory-bound kernel fast, within sm_53 and CUDA 10: wide accesses, and no division.
#pragma once

#include <cuda_fp16.h>
#include <string.h>

#include "tensor.h"

namespace jetfarm {
namespace detail {

template <int Bytes>
struct Word;
template <>
struct Word<2> {
  using Type = unsigned short;
};
template <>
struct Word<4> {
  using Type = unsigned;
};
template <>
struct Word<8> {
  using Type = uint2;
};
template <>
struct Word<16> {
  using Type = uint4;
};

template <class T>
struct Widened {
  using Type = T;
};
template <>
struct Widened<__half> {
  using Type = float;
};

}  // namespace detail

// The type that arithmetic on T is done in: FP16 is stored narrow and computed in FP32.
template <class T>
using Wide = typename detail::Widened<T>::Type;

// An unsigned integer as wide as T. Layers that only move data share one kernel between FP32 and INT32 with it.
template <class T>
using Bits = typename detail::Word<sizeof(T)>::Type;

// How many elements one 16-byte access moves.
template <class T>
struct Lanes {
  static constexpr int value = 16 / sizeof(T);
};

template <class T, int N>
struct alignas(sizeof(T) * N < 16 ? sizeof(T) * N : 16) Pack {
  T items[N];

  JETFARM_FN T& operator[](int i) { return items[i]; }
  JETFARM_FN const T& operator[](int i) const { return items[i]; }
};

// Whether `address` may be given to load<N> and store.
template <int N, class T>
bool aligned(const T* address) {
  return reinterpret_cast<size_t>(address) % (sizeof(T) * N) == 0;
}

// Reads N elements in one access, from memory that this launch does not write.
template <int N, class T>
JETFARM_FN Pack<T, N> load(const T* address) {
  using Word = Bits<Pack<T, N>>;
  Pack<T, N> pack;
#ifdef __CUDA_ARCH__
  *reinterpret_cast<Word*>(&pack) = __ldg(reinterpret_cast<const Word*>(address));
#else
  memcpy(static_cast<void*>(&pack), __builtin_assume_aligned(address, sizeof(Word)), sizeof(Word));
#endif
  return pack;
}

template <int N, class T>
JETFARM_FN void store(T* address, const Pack<T, N>& pack) {
  using Word = Bits<Pack<T, N>>;
#ifdef __CUDA_ARCH__
  *reinterpret_cast<Word*>(address) = *reinterpret_cast<const Word*>(&pack);
#else
  memcpy(__builtin_assume_aligned(address, sizeof(Word)), &pack, sizeof(Word));
#endif
}

JETFARM_FN float widen(float value) { return value; }
JETFARM_FN float widen(__half value) { return __half2float(value); }
JETFARM_FN int widen(int value) { return value; }

template <class T>
JETFARM_FN T narrow(Wide<T> value) {
  return value;
}

template <>
JETFARM_FN __half narrow<__half>(float value) {
  return __float2half_rn(value);
}

// As load and store, through the type that arithmetic is done in.
template <int N, class T>
JETFARM_FN Pack<Wide<T>, N> loadWide(const T* address) {
  constexpr int Step = N < Lanes<T>::value ? N : Lanes<T>::value;
  Pack<Wide<T>, N> wide;
  JETFARM_UNROLL
  for (int first = 0; first < N; first += Step) {
    const Pack<T, Step> pack = load<Step>(address + first);
    JETFARM_UNROLL
    for (int k = 0; k < Step; ++k) wide[first + k] = widen(pack[k]);
  }
  return wide;
}

template <int N, class T>
JETFARM_FN void storeNarrow(T* address, const Pack<T, N>& pack) {
  store(address, pack);
}

JETFARM_FN void storeNarrow(__half* address, const Pack<float, 1>& pack) { *address = narrow<__half>(pack[0]); }

template <int N>
JETFARM_FN void storeNarrow(__half* address, const Pack<float, N>& pack) {
  Pack<__half2, N / 2> pairs;
  JETFARM_UNROLL
  for (int k = 0; k < N / 2; ++k) pairs[k] = __floats2half2_rn(pack[2 * k], pack[2 * k + 1]);
  store(reinterpret_cast<__half2*>(address), pairs);
}

// Division of a non-negative int by a number that is fixed before the launch, as a multiplication and a shift
// (Granlund and Montgomery, 1994). A GPU has no integer divider.
struct Divisor {
  int value;
  unsigned multiplier;
  unsigned shift;

  Divisor(int divisor = 1) : value(divisor), shift(0) {
    require(divisor > 0, "a divisor must be positive");
    while ((1ull << shift) < unsigned(divisor)) ++shift;
    multiplier = unsigned((((1ull << shift) - divisor) << 32) / divisor + 1);
  }

  JETFARM_FN int quotient(int n) const {
#ifdef __CUDA_ARCH__
    const unsigned high = __umulhi(n, multiplier);
#else
    const unsigned high = unsigned(1ull * n * multiplier >> 32);
#endif
    return int((high + n) >> shift);
  }

  // Takes the last coordinate off a flat index: returns n % value, and leaves n / value in n.
  JETFARM_FN int peel(int& n) const {
    const int whole = n;
    n = quotient(whole);
    return whole - n * value;
  }
};

}  // namespace jetfarm
