// One launch a task. A thread takes a short run of one column of one layer, so a warp reads and
// writes whole rows and has many loads in flight. A cell comes from memory once, and its other
// readers find it in the caches. Many cards are slow in f64, so what a row or a layer has in common
// is worked out once for the block, while those loads are under way.
#include <algorithm>
#include <bit>

#include "suite/cuda/launch.cuh"
#include "suite/cuda/load_kernels.cuh"
#include "workloads/jacobi/gpu_kernels.hpp"
#include "workloads/jacobi/sweep.hpp"

namespace podium::jacobi {
namespace {

constexpr unsigned most_threads = 128;
constexpr unsigned narrowest_block = 16;
constexpr int rows_a_thread = 8;
constexpr unsigned most_rows = most_threads / narrowest_block * rows_a_thread;

struct Column {
  const double* top;  // Null stands for zeros.
  int stride;

  __device__ double operator[](int y) const {
    return top == nullptr ? 0 : top[std::ptrdiff_t{y} * stride];
  }
};

// For x up to `radius` outside the part.
__device__ Column column_of(const Sweep& sweep, const Cross<const double*>& layer, int x) {
  const bool is_inside = x >= 0 && x < sweep.width;
  const double* start = is_inside ? layer.field : x < 0 ? layer.west : layer.east;
  const int within = is_inside ? x : x < 0 ? x + sweep.radius : x - sweep.width;
  return {start == nullptr ? nullptr : start + within, is_inside ? sweep.width : sweep.radius};
}

__device__ double cell_of(const double* row, int x) { return row == nullptr ? 0 : row[x]; }

__device__ void store(const Sweep& sweep, const Cross<double*>& out, int x, std::ptrdiff_t y,
                      double value) {
  const int south = sweep.height - sweep.radius;
  const int east = sweep.width - sweep.radius;
  out.field[y * sweep.width + x] = value;
  if (y < sweep.radius) out.north[y * sweep.width + x] = value;
  if (y >= south) out.south[(y - south) * sweep.width + x] = value;
  if (x < sweep.radius) out.west[y * sweep.radius + x] = value;
  if (x >= east) out.east[y * sweep.radius + x - east] = value;
}

__global__ void __launch_bounds__(most_threads) relax(const __grid_constant__ Sweep sweep) {
  __shared__ double peaks[most_rows];
  __shared__ double gain;

  const auto own_x = static_cast<int>(blockIdx.x * blockDim.x + threadIdx.x);
  const unsigned rows = blockDim.y * rows_a_thread;
  const auto top = static_cast<int>(blockIdx.y * rows + threadIdx.y * rows_a_thread);
  // Threads past the part's end repeat its last cells, and store nothing.
  const int x = min(own_x, sweep.width - 1);
  const Cross<const double*> in = layer_of(sweep.inputs, blockIdx.z);

  double sums[rows_a_thread];
#pragma unroll
  for (double& sum : sums) sum = sweep.ambient();
#pragma unroll 1
  for (int distance = 1; distance <= sweep.radius; ++distance) {
    const Column left = column_of(sweep, in, x - distance);
    const Column right = column_of(sweep, in, x + distance);
#pragma unroll
    for (int k = 0; k < rows_a_thread; ++k) {
      const int y = min(top + k, sweep.height - 1);
      sums[k] += (left[y] + right[y]) + (cell_of(sweep.row(in, y - distance), x) +
                                         cell_of(sweep.row(in, y + distance), x));
    }
  }

  const unsigned thread = threadIdx.y * blockDim.x + threadIdx.x;
  if (thread < rows) peaks[thread] = sweep.peak(static_cast<int>(blockIdx.y * rows + thread));
  if (thread == 0) gain = sweep.stencil.gain(blockIdx.z);
  const double profile = sweep.profile(x);
  __syncthreads();

  const Cross<double*> out = layer_of(sweep.outputs, blockIdx.z);
#pragma unroll
  for (int k = 0; k < rows_a_thread; ++k) {
    if (own_x < sweep.width && top + k < sweep.height) {
      store(sweep, out, x, top + k,
            gain * (sums[k] + peaks[threadIdx.y * rows_a_thread + k] * profile));
    }
  }
}

void sweep_on_gpu(const cuda::GpuTask& task) {
  const Sweep sweep = begin_sweep(task);
  const unsigned columns =
      std::clamp(std::bit_ceil(static_cast<unsigned>(sweep.width)), narrowest_block, most_threads);
  const unsigned runs =
      std::min(most_threads / columns, cuda::blocks_for(sweep.height, rows_a_thread));
  const dim3 blocks(cuda::blocks_for(sweep.width, columns),
                    cuda::blocks_for(sweep.height, runs * rows_a_thread),
                    static_cast<unsigned>(sweep.outputs.field.layers));
  cuda::launch(relax, {blocks, dim3(columns, runs)}, task.stream.handle(), sweep);
}

}  // namespace

std::vector<cuda::GpuKernel> gpu_kernels() { return {{"jacobi.sweep", sweep_on_gpu}}; }

void load_gpu_kernels() { cuda::load_kernels(relax); }

}  // namespace podium::jacobi
