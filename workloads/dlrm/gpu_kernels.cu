// Pooling gives a thread one column of one bag, so a warp reads whole rows. The interaction gives a
// block one sample, whose vectors it holds in shared memory. The networks' products are cuBLAS's.
#include <algorithm>

#include "suite/cuda/launch.cuh"
#include "suite/cuda/load_kernels.cuh"
#include "workloads/dense/gpu_blas.hpp"
#include "workloads/dlrm/gpu_kernels.hpp"
#include "workloads/dlrm/operands.hpp"

namespace podium::dlrm {
namespace {

constexpr unsigned block_size = 128;
// Of 48 KiB.
constexpr unsigned most_shared_floats = 12 << 10;

__global__ void __launch_bounds__(block_size) pool_bags(Pooling job) {
  const std::size_t entry = std::size_t{blockIdx.x} * block_size + threadIdx.x;
  if (entry >= job.samples * job.dim) return;
  const std::uint32_t* const bag = job.bags + entry / job.dim * job.lookups;
  const float* const column = job.table + entry % job.dim;
  float sum = 0;
#pragma unroll 8
  for (std::size_t k = 0; k < job.lookups; ++k) sum += __ldg(column + __ldg(bag + k) * job.dim);
  job.sums[entry] = sum;
}

// Where the vectors do not fit whole, it takes a stretch of their columns at a time. The stride is
// odd, so that threads on different vectors read different banks.
__global__ void __launch_bounds__(block_size)
    interact_vectors(const __grid_constant__ Interaction job, unsigned stride) {
  float* const held = cuda::dynamic_shared<float>();
  const unsigned pairs = job.count * (job.count - 1) / 2;
  const std::size_t at = std::size_t{blockIdx.x} * job.dim;
  float* const features = job.features + std::size_t{blockIdx.x} * (job.dim + pairs);
  for (unsigned k = threadIdx.x; k < job.dim; k += block_size) features[k] = job.vectors[0][at + k];

  for (unsigned first = 0; first < job.dim; first += stride) {
    const unsigned columns = min(stride, job.dim - first);
    __syncthreads();
    for (unsigned k = threadIdx.x; k < job.count * columns; k += block_size) {
      held[k / columns * stride + k % columns] = job.vectors[k / columns][at + first + k % columns];
    }
    __syncthreads();
    for (unsigned pair = threadIdx.x, i = 1, j = pair; pair < pairs;
         pair += block_size, j += block_size) {
      for (; j >= i; ++i) j -= i;
      float sum = first == 0 ? 0 : features[job.dim + pair];
      for (unsigned k = 0; k < columns; ++k) sum += held[i * stride + k] * held[j * stride + k];
      features[job.dim + pair] = sum;
    }
  }
}

__global__ void __launch_bounds__(block_size)
    activate_layer(Layer layer, const float* biases, float* values, std::size_t count) {
  const std::size_t entry = std::size_t{blockIdx.x} * block_size + threadIdx.x;
  if (entry >= count) return;
  const float value = values[entry] + biases[entry % layer.outputs];
  // Unlike fmaxf, this keeps a NaN.
  values[entry] = layer.is_sigmoid ? 1 / (1 + expf(-value)) : value < 0 ? 0 : value;
}

void pool_on_gpu(const cuda::GpuTask& task) {
  const Pooling job = pooling_of(task);
  cuda::launch(pool_bags, {cuda::blocks_for(job.samples * job.dim, block_size), block_size},
               task.stream.handle(), job);
}

void interact_on_gpu(const cuda::GpuTask& task) {
  const Interaction job = interaction_of(task);
  const unsigned stride = std::min(job.dim, most_shared_floats / job.count - 1) | 1;
  cuda::launch(interact_vectors,
               {static_cast<unsigned>(job.samples), block_size, sizeof(float) * job.count * stride},
               task.stream.handle(), job, stride);
}

template <bool IsTop>
void network_on_gpu(const cuda::GpuTask& task) {
  const Bytes scratch = network_scratch(task.constants<Model>(), samples_of(task));
  run_network(task, IsTop, as_elements<float>(task.stream.scratch(scratch)),
              [&](const Layer& layer, const dense::Product& product, std::span<const float> weights,
                  std::span<const float> inputs, std::span<float> outputs) {
                dense::multiply(task.stream, product, weights, inputs, outputs);
                cuda::launch(
                    activate_layer, {cuda::blocks_for(outputs.size(), block_size), block_size},
                    task.stream.handle(), layer, weights.data() + layer.inputs * layer.outputs,
                    outputs.data(), outputs.size());
              });
}

}  // namespace

std::vector<cuda::GpuKernel> gpu_kernels() {
  return {{.kind = "dlrm.pool", .run = pool_on_gpu},
          {.kind = "dlrm.bottom", .run = network_on_gpu<false>, .uses_blas = true},
          {.kind = "dlrm.interact", .run = interact_on_gpu},
          {.kind = "dlrm.top", .run = network_on_gpu<true>, .uses_blas = true}};
}

void load_gpu_kernels() { cuda::load_kernels(pool_bags, interact_vectors, activate_layer); }

}  // namespace podium::dlrm
