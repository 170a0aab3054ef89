// A step is one launch, with a thread for each cell. Threads follow the order of the arrays, so a
// warp's loads and stores are contiguous, and the populations stay in registers in between. A step
// that measures leaves a report for each block of threads, and a second launch adds them up in a
// fixed order. If the policy asks, the warps of a step that does not measure draw their cells from
// a queue, so that one which meets solid cells goes on to others.
#include "suite/cuda/launch.cuh"
#include "suite/cuda/load_kernels.cuh"
#include "suite/cuda/piece_queue.cuh"
#include "suite/cuda/warp.cuh"
#include "workloads/navier_stokes/cell.hpp"
#include "workloads/navier_stokes/gpu_kernels.hpp"

namespace podium::navier_stokes {
namespace {

using cuda::warp_size;

constexpr unsigned step_threads = 128;
// Without a number, ptxas spills to reach full occupancy. This leaves a thread 128 registers.
constexpr unsigned least_resident_blocks = 4;
constexpr unsigned total_threads = 512;

__device__ void include(Report& total, const Report& other) {
  total.energy += other.energy;
#pragma unroll
  for (int axis = 0; axis < axes; ++axis) total.force[axis] += other.force[axis];
  if (other.squared_speed > total.squared_speed) total.squared_speed = other.squared_speed;
}

// Thread 0 gets the total of its block. There must be a Report of shared memory for each warp.
__device__ Report block_total(Report own) {
  const auto combine = [](Report total, const Report& other) {
    include(total, other);
    return total;
  };
  return cuda::reduce_warps(cuda::reduce(own, combine), cuda::dynamic_shared<Report>(), combine);
}

template <int Directions, bool Measures>
__device__ Report update_cell(const Step& step, const Collision& collision, unsigned place) {
  Report report;
  const Block& block = step.block;
  if (place >= static_cast<unsigned>(block.granules()) * granule_cells) return report;
  const Granule granule = step.granules[place / granule_cells];
  if (!has_bit(granule.fluid, static_cast<int>(place % granule_cells))) return report;

  const unsigned row = place / block.pitch();
  const unsigned plane = Directions == plane_directions ? 0 : row / block.size[1];
  FluidCell<Directions> cell(
      step,
      {static_cast<int>(place - row * block.pitch()), static_cast<int>(row - plane * block.size[1]),
       static_cast<int>(plane)},
      granule);
  cell.pull();
  cell.template receive_links<Measures>(report.force);
  const Moments<float> sums = cell.moments();
  cell.collide(collision, sums);
  cell.store();
  cell.send_links(sums);
  report.squared_speed = sums.squared_speed();
  report.energy = report.squared_speed / 2;
  return report;
}

// A piece is a cell for each lane.
template <int Directions>
__global__ void __launch_bounds__(step_threads, least_resident_blocks)
    stream_and_collide(const __grid_constant__ Step step,
                       const __grid_constant__ Collision collision, cuda::PieceQueue pieces) {
  if (blockIdx.x == 0 && threadIdx.x == 0) pass_stamp_on(step);
  pieces.for_each([&](unsigned piece) {
    update_cell<Directions, false>(step, collision, piece * warp_size + threadIdx.x % warp_size);
  });
}

template <int Directions>
__global__ void __launch_bounds__(step_threads, least_resident_blocks)
    stream_and_measure(const __grid_constant__ Step step,
                       const __grid_constant__ Collision collision, Report* reports) {
  const unsigned place = blockIdx.x * step_threads + threadIdx.x;
  if (place == 0) pass_stamp_on(step);
  const Report total = block_total(update_cell<Directions, true>(step, collision, place));
  if (threadIdx.x == 0) reports[blockIdx.x] = total;
}

__global__ void __launch_bounds__(total_threads)
    add_reports(const Report* reports, unsigned count, const float* stamp, Report* result) {
  Report own{.stamp = *stamp};
  for (unsigned k = threadIdx.x; k < count; k += blockDim.x) include(own, reports[k]);
  const Report total = block_total(own);
  if (threadIdx.x == 0) *result = total;
}

constexpr std::size_t shared_bytes(unsigned threads) {
  return threads / warp_size * sizeof(Report);
}

void run_step(const cuda::GpuTask& task) {
  const auto& constants = task.constants<Constants>();
  const Step step = step_of(task);
  const auto kernel = constants.directions == plane_directions
                          ? stream_and_collide<plane_directions>
                          : stream_and_collide<space_directions>;
  const cuda::PiecePlan plan(task, kernel, step_threads, 0,
                             cuda::blocks_for(step.block.granules(), warp_size / granule_cells));
  const cuda::PieceQueue pieces = plan.open(
      plan.is_shared() ? task.stream.scratch(bytes_of<unsigned>(1)) : std::span<std::byte>());
  cuda::launch(kernel, plan.grid(), task.stream.handle(), step, constants.collision, pieces);
}

void run_measure(const cuda::GpuTask& task) {
  const auto& constants = task.constants<Constants>();
  const Step step = step_of(task);
  const unsigned blocks = cuda::blocks_for(step.block.granules(), step_threads / granule_cells);
  const auto kernel = constants.directions == plane_directions
                          ? stream_and_measure<plane_directions>
                          : stream_and_measure<space_directions>;
  cudaStream_t stream = task.stream.handle();
  Report* reports = as_elements<Report>(task.stream.scratch(bytes_of<Report>(blocks))).data();
  cuda::launch(kernel, {blocks, step_threads, shared_bytes(step_threads)}, stream, step,
               constants.collision, reports);
  const unsigned threads = blocks <= total_threads ? warp_size : total_threads;
  cuda::launch(add_reports, {1, threads, shared_bytes(threads)}, stream, reports, blocks,
               step.to[0], step.report);
}

}  // namespace

std::vector<cuda::GpuKernel> gpu_kernels() {
  return {{step_kind, run_step}, {measure_kind, run_measure}};
}

void load_gpu_kernels() {
  cuda::load_kernels(stream_and_collide<plane_directions>, stream_and_measure<plane_directions>,
                     stream_and_collide<space_directions>, stream_and_measure<space_directions>,
                     add_reports);
}

}  // namespace podium::navier_stokes
