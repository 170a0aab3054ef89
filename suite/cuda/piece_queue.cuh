// A kernel's work as numbered pieces, each for one warp. In the fixed form there is a warp for each
// piece, and a block holds its place until its slowest warp is done. In the shared form there are
// only as many warps as the GPU holds at once, and each draws another piece when it has finished
// one. Both forms are one kernel, so the compiler cannot round them differently.
#pragma once

#ifndef PODIUM_CUDA_EMULATOR
#include <cooperative_groups.h>
#endif

#include "suite/cuda/gpu_task.hpp"
#include "suite/cuda/launch.cuh"

namespace podium::cuda {

struct PieceQueue {
  unsigned count;
  unsigned* drawn;  // Null in the fixed form.

  constexpr bool is_shared() const { return drawn != nullptr; }

  // Every thread of the grid calls this once, and all lanes of a warp get the same pieces. A warp's
  // first piece goes by its place in the grid, so that they do not all start with one atomic.
  template <class Work>
  __device__ void for_each(const Work& work) const {
    const auto warp =
        cooperative_groups::tiled_partition<warp_size>(cooperative_groups::this_thread_block());
    unsigned piece = blockIdx.x * warp.meta_group_size() + warp.meta_group_rank();
#pragma unroll 1
    while (piece < count) {
      work(piece);
      if (!is_shared()) return;
      if (warp.thread_rank() == 0) piece = atomicAdd(drawn, 1U);
      piece = warp.shfl(piece, 0) + gridDim.x * warp.meta_group_size();
    }
  }
};

// Pieces are shared if the policy asked for it and they are more than the GPU holds at once.
class PiecePlan {
 public:
  template <class... Parameters>
  PiecePlan(const GpuTask& task, void (*kernel)(Parameters...), unsigned threads,
            std::size_t shared_bytes, unsigned pieces)
      : stream_(task.stream.handle()),
        grid_{blocks_for(pieces, threads / warp_size), threads, shared_bytes},
        pieces_(pieces) {
    if (!task.shares_pieces || grid_.blocks.x <= task.stream.multiprocessors()) return;
    int each = 0;
    check_cuda(
        cudaOccupancyMaxActiveBlocksPerMultiprocessor(&each, reinterpret_cast<const void*>(kernel),
                                                      static_cast<int>(threads), shared_bytes),
        "sizing a grid");
    const unsigned resident = static_cast<unsigned>(each) * task.stream.multiprocessors();
    is_shared_ = resident > 0 && resident < grid_.blocks.x;
    if (is_shared_) grid_.blocks.x = resident;
  }

  bool is_shared() const { return is_shared_; }
  const Grid& grid() const { return grid_; }

  // Before the launch. The shared form needs one word of the task's scratch, which this clears.
  PieceQueue open(std::span<std::byte> scratch) const {
    if (!is_shared_) return {pieces_, nullptr};
    check_cuda(cudaMemsetAsync(scratch.data(), 0, sizeof(unsigned), stream_), "clearing a queue");
    return {pieces_, as_elements<unsigned>(scratch).data()};
  }

 private:
  cudaStream_t stream_;
  Grid grid_;
  unsigned pieces_;
  bool is_shared_ = false;
};

}  // namespace podium::cuda
