// The blocks of md's kernels, and how their warps store structs.
#pragma once

#include <array>

#include "suite/cuda/warp.cuh"

namespace podium::md::gpu {

using cuda::bits_below;
using cuda::lane;
using cuda::reduce;
using cuda::running_sum;
using cuda::warp_size;
using cuda::whole_warp;

// Of every kernel.
inline constexpr unsigned block_size = 256;
inline constexpr unsigned warps_per_block = block_size / warp_size;

inline cuda::Grid grid_for(std::size_t threads, std::size_t shared_bytes = 0) {
  return {cuda::blocks_for(threads, block_size), block_size, shared_bytes};
}

__device__ inline unsigned warp_in_block() { return threadIdx.x / warp_size; }
__device__ inline unsigned warp_in_grid() { return blockIdx.x * warps_per_block + warp_in_block(); }
__device__ inline unsigned thread_in_grid() { return blockIdx.x * block_size + threadIdx.x; }

// One warp's shared memory for storing structs. Lanes that each stored their own would touch 32
// sectors with every word; here consecutive lanes store consecutive words.
template <class Element>
class Transposer {
 public:
  // A lane with a null target stores nothing.
  __device__ void store(Element* target, const Element& value) {
    values_[lane()] = value;
    targets_[lane()] = target;
    __syncwarp();
    for (unsigned round = 0; round < words; ++round) {
      const unsigned word = round * warp_size + lane();
      if (Element* const destination = targets_[word / words]) {
        reinterpret_cast<double*>(destination)[word % words] =
            reinterpret_cast<const double*>(&values_)[word];
      }
    }
    __syncwarp();
  }

 private:
  static_assert(alignof(Element) == sizeof(double));
  static constexpr unsigned words = sizeof(Element) / sizeof(double);

  std::array<Element, warp_size> values_;
  std::array<Element*, warp_size> targets_;
};

}  // namespace podium::md::gpu
