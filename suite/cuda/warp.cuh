// What the threads of a warp do together. All 32 lanes must make each call, so kernels let lanes
// that have no item run on, and return early only a whole warp at a time.
#pragma once

#include <array>
#include <cstdint>
#include <cstring>
#include <functional>

#include "suite/cuda/launch.cuh"

namespace podium::cuda {

__device__ inline unsigned lane() { return threadIdx.x % warp_size; }

__device__ inline unsigned bits_below(unsigned bits, unsigned position) {
  return __popc(bits & ((1U << position) - 1));
}

// The value of the lane whose number differs from this one's in the bits of `distance`.
template <class Value>
__device__ Value exchange(Value value, unsigned distance) {
  using Word = std::conditional_t<sizeof(Value) % 8 == 0, unsigned long long, unsigned>;
  constexpr std::size_t word_bytes = sizeof(Word);
  std::array<Word, sizeof(Value) / word_bytes> words;
  memcpy(&words, &value, sizeof value);
  for (Word& word : words) word = __shfl_xor_sync(whole_warp, word, static_cast<int>(distance));
  memcpy(static_cast<void*>(&value), &words, sizeof value);
  return value;
}

// A butterfly over the distances from `nearest` up to, but not including, `width`.
template <unsigned width = warp_size, unsigned nearest = 1, class Value, class Combine>
__device__ Value reduce(Value value, const Combine& combine) {
  for (unsigned distance = nearest; distance < width; distance *= 2) {
    value = combine(value, exchange(value, distance));
  }
  return value;
}

// Over the first lane of each of the block's warps, in order, for thread 0. All threads must call
// it. `shared` has room for a value a warp.
template <class Value, class Combine>
__device__ Value reduce_warps(Value value, Value* shared, const Combine& combine) {
  if (lane() == 0) shared[threadIdx.x / warp_size] = value;
  __syncthreads();
  for (unsigned warp = 1; threadIdx.x == 0 && warp < blockDim.x / warp_size; ++warp) {
    value = combine(value, shared[warp]);
  }
  return value;
}

// Over this lane and those below it.
__device__ inline std::uint32_t running_sum(std::uint32_t value) {
  for (unsigned distance = 1; distance < warp_size; distance *= 2) {
    const std::uint32_t lower = __shfl_up_sync(whole_warp, value, distance);
    if (lane() >= distance) value += lower;
  }
  return value;
}

}  // namespace podium::cuda
