// Rows are grouped by length, so one launch gives each band as many lanes a row as suits it. A
// second turns the sums into ranks, a thread a row, and a third adds up the blocks' totals. There
// are no atomics, and the grids depend only on the part, so the bits are the same on every run.
#include <algorithm>

#include "suite/cuda/load_kernels.cuh"
#include "suite/cuda/warp.cuh"
#include "workloads/pagerank/formats.hpp"
#include "workloads/pagerank/gpu_kernels.hpp"

namespace podium::pagerank {
namespace {

using cuda::warp_size;

constexpr unsigned block_size = 256;
constexpr unsigned warps_per_block = block_size / warp_size;
constexpr unsigned most_ranking_blocks = 2048;
constexpr unsigned lanes_a_short_row = 8;

// Thread 0 gets it. A kernel may ask only once for each type.
template <class Value>
__device__ Value block_sum(Value value) {
  constexpr unsigned word_bytes = sizeof(double);
  constexpr unsigned words = sizeof(Value) / word_bytes;
  __shared__ std::array<std::array<double, words>, warps_per_block> sums;
  return cuda::reduce_warps(cuda::reduce(value, std::plus<>()), reinterpret_cast<Value*>(&sums),
                            std::plus<>());
}

// The band's block of that number sums rows from `first` up to `end`.
template <unsigned lanes, class Share>
__device__ void sum_band(const Source<Share>& source, unsigned block, std::uint32_t first,
                         std::uint32_t end, Share* inflows) {
  const std::uint32_t row = first + block * (block_size / lanes) + threadIdx.x / lanes;
  double sum = 0;
  if (row < end) {
    const std::uint32_t last = source.in.starts[row + 1];
#pragma unroll 4
    for (std::uint32_t arc = source.in.starts[row] + threadIdx.x % lanes; arc < last;
         arc += lanes) {
      sum += __ldg(source.shares + __ldg(source.in.ends + arc));
    }
  }
  if constexpr (lanes == block_size) {
    sum = block_sum(sum);
  } else if constexpr (lanes > 1) {
    sum = cuda::reduce<lanes>(sum, std::plus<>());
  }
  if (row < end && threadIdx.x % lanes == 0) inflows[row] = static_cast<Share>(sum);
}

// The blocks at which the bands end. The longest rows come first, so they do not finish last.
using Bands = std::array<unsigned, 4>;

Bands bands_of(const Shape& shape) {
  constexpr Bands lanes{block_size, warp_size, lanes_a_short_row, 1};
  Bands bands{};
  std::size_t row = 0;
  std::size_t blocks = 0;
  for (std::size_t band = 0; band < bands.size(); ++band) {
    const std::size_t end = band < shape.band_ends.size() ? shape.band_ends[band] : shape.size;
    blocks += ((end - row) * lanes[band] + block_size - 1) / block_size;
    bands[band] = static_cast<unsigned>(blocks);
    row = end;
  }
  return bands;
}

// The sums wait in the tile of the shares that they will become.
template <class Share>
__global__ void __launch_bounds__(block_size)
    sum_inflows(Source<Share> source, Target<Share> target, Bands bands) {
  const auto rows = target.shape.band_ends;
  const unsigned block = blockIdx.x;
  if (block < bands[0]) {
    sum_band<block_size>(source, block, 0, rows[0], target.shares);
  } else if (block < bands[1]) {
    sum_band<warp_size>(source, block - bands[0], rows[0], rows[1], target.shares);
  } else if (block < bands[2]) {
    sum_band<lanes_a_short_row>(source, block - bands[1], rows[1], rows[2], target.shares);
  } else {
    sum_band<1>(source, block - bands[2], rows[2], target.shape.size, target.shares);
  }
}

template <class Share, class SetRow>
__device__ void set_rows(const Target<Share>& target, Totals* by_block, const SetRow& set_row) {
  Totals sums;
  for (std::uint32_t row = blockIdx.x * block_size + threadIdx.x; row < target.shape.size;
       row += gridDim.x * block_size) {
    set_row(row, sums);
  }
  sums = block_sum(sums);
  if (threadIdx.x == 0) by_block[blockIdx.x] = sums;
}

template <class Share>
__global__ void __launch_bounds__(block_size)
    set_first_ranks(Target<Share> target, Totals* by_block, FirstRanks first) {
  set_rows(target, by_block,
           [&](std::uint32_t row, Totals& sums) { target.set_first(row, first, sums); });
}

template <class Share>
__global__ void __launch_bounds__(block_size)
    set_ranks(Target<Share> target, Totals* by_block, Source<Share> source) {
  const double base = source.base_rank();
  set_rows(target, by_block, [&](std::uint32_t row, Totals& sums) {
    target.set(row, base + source.damping * target.shares[row], target.ranks[row], sums);
  });
}

__global__ void __launch_bounds__(block_size)
    add_totals(std::span<const Totals> by_block, Totals* totals) {
  Totals sums;
  for (unsigned k = threadIdx.x; k < by_block.size(); k += block_size) sums = sums + by_block[k];
  sums = block_sum(sums);
  if (threadIdx.x == 0) *totals = sums;
}

template <class Share, class Argument>
void launch_ranking(const cuda::GpuTask& task, const Target<Share>& target,
                    void (*kernel)(Target<Share>, Totals*, Argument), const Argument& argument) {
  const unsigned blocks =
      std::min(cuda::blocks_for(target.shape.size, block_size), most_ranking_blocks);
  cudaStream_t stream = task.stream.handle();
  if (blocks == 1) {
    cuda::launch(kernel, {1, block_size}, stream, target, target.totals, argument);
    return;
  }
  const auto by_block = as_elements<Totals>(task.stream.scratch(bytes_of<Totals>(blocks)));
  cuda::launch(kernel, {blocks, block_size}, stream, target, by_block.data(), argument);
  cuda::launch(add_totals, {1, block_size}, stream, by_block, target.totals);
}

void run_start(const cuda::GpuTask& task) {
  with_share_type(task, [&]<class Share>(Share /*type*/) {
    launch_ranking(task, Target<Share>(task), set_first_ranks<Share>,
                   task.constants<Constants>().first_ranks);
  });
}

void run_pull(const cuda::GpuTask& task) {
  with_share_type(task, [&]<class Share>(Share /*type*/) {
    const Target<Share> target(task);
    const Source<Share> source(task, target.shape);
    const Bands bands = bands_of(target.shape);
    cuda::launch(sum_inflows<Share>, {bands.back(), block_size}, task.stream.handle(), source,
                 target, bands);
    launch_ranking(task, target, set_ranks<Share>, source);
  });
}

}  // namespace

std::vector<cuda::GpuKernel> gpu_kernels() {
  return {{"pagerank.start", run_start}, {"pagerank.pull", run_pull}};
}

void load_gpu_kernels() {
  cuda::load_kernels(sum_inflows<float>, sum_inflows<double>, set_first_ranks<float>,
                     set_first_ranks<double>, set_ranks<float>, set_ranks<double>, add_totals);
}

}  // namespace podium::pagerank
