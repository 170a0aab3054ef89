// A task is three launches that pass one word through scratch: the whole GPU adds up the inputs,
// one warp computes, and the whole GPU fills the outputs. A launch names 32 tiles, so a task with
// more makes more.
#include <algorithm>
#include <array>

#include "suite/cuda/launch.cuh"
#include "suite/cuda/load_kernels.cuh"
#include "suite/cuda/warp.cuh"
#include "workloads/dag/gpu_kernels.hpp"
#include "workloads/dag/kernel.hpp"
#include "workloads/synthetic/kernel.cuh"

namespace podium::dag {
namespace {

constexpr unsigned block_threads = 256;
constexpr unsigned words_a_thread = 8;
constexpr unsigned batch_size = 32;

// A row of the grid takes each.
struct Batch {
  std::array<std::span<Word>, batch_size> words;
  std::array<TileId, batch_size> tiles;
};

template <class Visit>
__device__ void for_own_places(std::size_t size, const Visit& visit) {
  const std::size_t stride = std::size_t{gridDim.x} * blockDim.x;
  for (std::size_t place = blockIdx.x * blockDim.x + threadIdx.x; place < size; place += stride) {
    visit(place);
  }
}

__global__ void __launch_bounds__(block_threads)
    add_inputs(const __grid_constant__ Batch batch, Word* total) {
  const std::span<const Word> input = batch.words[blockIdx.y];
  Word sum = 0;
  for_own_places(input.size(), [&](std::size_t place) { sum += input[place]; });
  sum = cuda::reduce(sum, std::plus<>());
  if (cuda::lane() == 0 && sum != 0) {
    atomicAdd(reinterpret_cast<unsigned long long*>(total), static_cast<unsigned long long>(sum));
  }
}

// Turns the inputs' sum into the result.
__global__ void __launch_bounds__(cuda::warp_size)
    compute_result(Word salt, std::uint64_t iterations, Word* value) {
  const Word result = synthetic::compute_in_warp(starting_value(salt, *value), iterations);
  __syncwarp();  // Every lane has read the sum.
  if (cuda::lane() == 0) *value = result;
}

__global__ void __launch_bounds__(block_threads)
    fill_outputs(const __grid_constant__ Batch batch, Word* result) {
  const std::span<Word> output = batch.words[blockIdx.y];
  const Word first = first_word(*result, batch.tiles[blockIdx.y]);
  for_own_places(output.size(), [&](std::size_t place) { output[place] = word_at(first, place); });
}

// Over the task's tiles from `first` up to `end`.
void launch_batches(void (*kernel)(Batch, Word*), const cuda::GpuTask& task, std::size_t first,
                    std::size_t end, Word* value) {
  for (; first < end; first += batch_size) {
    const auto count = static_cast<unsigned>(std::min<std::size_t>(end - first, batch_size));
    Batch batch{};
    std::size_t longest = 0;
    for (unsigned k = 0; k < count; ++k) {
      batch.words[k] = task.tile<Word>(first + k);
      batch.tiles[k] = task.accesses[first + k].tile;
      longest = std::max(longest, batch.words[k].size());
    }
    const unsigned blocks = std::min(cuda::blocks_for(longest, block_threads * words_a_thread),
                                     8 * task.stream.multiprocessors());
    const unsigned threads = longest <= cuda::warp_size ? cuda::warp_size : block_threads;
    cuda::launch(kernel, {{blocks, count}, threads}, task.stream.handle(), batch, value);
  }
}

void run_on_gpu(const cuda::GpuTask& task) {
  const auto& constants = task.constants<Constants>();
  const auto node = static_cast<std::size_t>(task.arguments[0]);
  const auto inputs =
      static_cast<std::size_t>(std::ranges::count(task.accesses, AccessMode::read, &Access::mode));
  Word* const value = as_elements<Word>(task.stream.scratch(bytes_of<Word>(1))).data();
  cuda::check_cuda(cudaMemsetAsync(value, 0, sizeof(Word), task.stream.handle()), "clearing a sum");
  launch_batches(add_inputs, task, 0, inputs, value);
  cuda::launch(compute_result, {1, cuda::warp_size}, task.stream.handle(), constants.salt(node),
               constants.iterations[node], value);
  launch_batches(fill_outputs, task, inputs, task.accesses.size(), value);
}

}  // namespace

std::vector<cuda::GpuKernel> gpu_kernels() { return {{"dag.task", run_on_gpu}}; }

void load_gpu_kernels() { cuda::load_kernels(add_inputs, compute_result, fill_outputs); }

}  // namespace podium::dag
