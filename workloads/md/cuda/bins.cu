// The middle of the counting sort: from the bins' counts to their starts and members. The scan is
// one launch in which no block waits for another. Bins are far fewer than atoms, so each block can
// afford to add up all the counts before its own.
#include <algorithm>
#include <bit>
#include <cmath>

#include "suite/cuda/load_kernels.cuh"
#include "workloads/md/cuda/bins.cuh"
#include "workloads/md/cuda/kernels.hpp"

namespace podium::md::gpu {
namespace {

struct alignas(16) FourCounts {
  std::array<std::uint32_t, 4> counts;
};

struct WarpSums {
  std::uint32_t before_block;  // The warp's share of them.
  std::uint32_t own;
};
using Shared = std::array<WarpSums, warps_per_block>;

__global__ void __launch_bounds__(block_size)
    scan_bins(const __grid_constant__ Bins bins, std::uint32_t per_warp) {
  const auto* const fours = reinterpret_cast<const FourCounts*>(bins.counts);
  const std::uint32_t fours_before = blockIdx.x * warps_per_block * per_warp / 4;
  const std::uint32_t first = warp_in_grid() * per_warp + lane();
  WarpSums sums{};
  for (std::uint32_t at = threadIdx.x; at < fours_before; at += block_size) {
    const FourCounts four = fours[at];
    for (const std::uint32_t count : four.counts) sums.before_block += count;
  }
  for (std::uint32_t at = 0; at < per_warp; at += warp_size) sums.own += bins.counts[first + at];
  sums = {reduce(sums.before_block, std::plus()), reduce(sums.own, std::plus())};

  Shared& shared = *cuda::dynamic_shared<Shared>();
  if (lane() == 0) shared[warp_in_block()] = sums;
  __syncthreads();
  std::uint32_t before = 0;
  for (unsigned warp = 0; warp < warps_per_block; ++warp) {
    before += shared[warp].before_block + (warp < warp_in_block() ? shared[warp].own : 0);
  }

  if (thread_in_grid() == 0) bins.starts[0] = 0;
  for (std::uint32_t at = 0; at < per_warp; at += warp_size) {
    const std::uint32_t end = before + running_sum(bins.counts[first + at]);
    bins.starts[first + at + 1] = end;
    before = __shfl_sync(whole_warp, end, warp_size - 1);
  }
}

__global__ void __launch_bounds__(block_size) fill_bins(const __grid_constant__ Bins bins) {
  const std::uint32_t item = thread_in_grid();
  if (item < bins.items) bins.members[bins.starts[bins.homes[item]] + bins.tickets[item]] = item;
}

}  // namespace

FoldedGrid::FoldedGrid(const Domain& domain, const Place& place, std::size_t atoms) {
  // With no more slabs than this, the margin on the width is far above bin_of's rounding.
  constexpr double most_slabs = 1 << 20;
  constexpr double margin = 1 + 1e-6;
  Vector slabs{};
  for (std::size_t axis = 0; axis < axes; ++axis) {
    const double width = margin * std::max(domain.reach, domain.edge[axis] / most_slabs);
    low_[axis] = place[axis] * domain.edge[axis] - width;
    per_width_[axis] = 1 / width;
    last_[axis] = std::ceil(domain.edge[axis] / width) + 1;
    slabs[axis] = last_[axis] + 1;
  }

  // The longest axis has at least 7 slabs when it is halved, so each keeps at least 3.
  const auto cells = [&] { return slabs[0] * slabs[1] * slabs[2]; };
  while (cells() > std::max<double>(block_size, static_cast<double>(atoms) / 4)) {
    double& longest = *std::ranges::max_element(slabs);
    longest = std::ceil(longest / 2);
  }
  strides_ = {1, static_cast<std::uint32_t>(slabs[0]),
              static_cast<std::uint32_t>(slabs[0] * slabs[1])};
  bins_ = std::max(std::bit_ceil(static_cast<std::uint32_t>(cells())), block_size);
}

Bytes Bins::scratch(const FoldedGrid& grid, std::uint32_t items) {
  return Arena::bytes<std::uint32_t>(grid.bins()) + Arena::bytes<std::uint32_t>(grid.bins() + 1) +
         Bytes{3 * Arena::bytes<std::uint32_t>(items).count};
}

Bins::Bins(const FoldedGrid& cells, std::uint32_t item_count, Arena& arena)
    : grid(cells),
      items(item_count),
      counts(arena.take<std::uint32_t>(grid.bins()).data()),
      starts(arena.take<std::uint32_t>(grid.bins() + 1).data()),
      homes(arena.take<std::uint32_t>(items).data()),
      tickets(arena.take<std::uint32_t>(items).data()),
      members(arena.take<std::uint32_t>(items).data()) {}

void Bins::clear(const GpuTask& task) const {
  cuda::check_cuda(cudaMemsetAsync(counts, 0, grid.bins() * sizeof *counts, task.stream.handle()),
                   "clearing md's cells");
}

void Bins::sort(const GpuTask& task) const {
  const unsigned blocks =
      std::min(grid.bins() / block_size, std::bit_floor(task.stream.multiprocessors()));
  cuda::launch(scan_bins, {blocks, block_size, sizeof(Shared)}, task.stream.handle(), *this,
               grid.bins() / blocks / warps_per_block);
  cuda::launch(fill_bins, grid_for(items), task.stream.handle(), *this);
}

void load_bins() { cuda::load_kernels(scan_bins, fill_bins); }

}  // namespace podium::md::gpu
