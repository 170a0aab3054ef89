// synthetic::compute on a GPU, with a generator in each of 16 lanes.
#pragma once

#include "suite/cuda/warp.cuh"
#include "workloads/synthetic/kernel.hpp"

namespace podium::synthetic {

// All of a warp's lanes call it with the same arguments, and all get the result.
template <class Count>
__device__ std::uint64_t compute_in_warp(std::uint64_t start, Count iterations) {
  if (iterations == 0) return start;
  std::uint64_t generator = start + cuda::lane();
  // Unrolled, several steps would fold into one.
#pragma unroll 1
  for (Count k = 0; k < iterations; ++k) generator = advance(generator);
  return start + cuda::reduce(cuda::lane() < generators ? yield(generator) : 0, std::plus<>());
}

}  // namespace podium::synthetic
