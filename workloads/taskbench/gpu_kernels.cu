// A task is one warp, with a generator in each of 16 lanes, so its length is set by its iterations
// and tasks on different streams run side by side. The usual task is a single launch. A large
// output is filled by a second one over the whole GPU, and a task with more inputs than a launch
// can name folds them in several, passing its sum through scratch.
#include <algorithm>
#include <array>

#include "suite/cuda/launch.cuh"
#include "suite/cuda/load_kernels.cuh"
#include "workloads/synthetic/kernel.cuh"
#include "workloads/taskbench/gpu_kernels.hpp"

namespace podium::taskbench {
namespace {

using cuda::warp_size;
using cuda::whole_warp;
using Word = std::uint64_t;

constexpr std::size_t most_words_for_a_warp = 1024;
constexpr unsigned fill_threads = 256;
constexpr unsigned fill_pairs_a_thread = 4;

struct Inputs {
  std::array<const Word*, warp_size> words;
  unsigned count;
};

// `sum` may be one of the output's words.
__global__ void __launch_bounds__(warp_size)
    fold_and_compute(const Word* sum, const __grid_constant__ Inputs inputs, unsigned iterations,
                     std::span<Word> output) {
  const unsigned lane = threadIdx.x;
  const Word input = lane < inputs.count ? *inputs.words[lane] : 0;
  Word value = *sum;
  for (unsigned k = 0; k < inputs.count; ++k) {
    value = synthetic::fold(value, __shfl_sync(whole_warp, input, static_cast<int>(k)));
  }
  value = synthetic::compute_in_warp(value, iterations);
  __syncwarp();  // Every lane has read the sum.
  for (std::size_t k = lane; k < output.size(); k += warp_size) output[k] = value;
}

// Sixteen bytes a store.
__global__ void __launch_bounds__(fill_threads) fill(const Word* value, std::span<Word> output) {
  const Word word = *value;
  auto* const pairs = reinterpret_cast<ulonglong2*>(output.data());
  const std::size_t first = std::size_t{blockIdx.x} * fill_threads * fill_pairs_a_thread;
#pragma unroll
  for (unsigned k = 0; k < fill_pairs_a_thread; ++k) {
    const std::size_t pair = first + k * fill_threads + threadIdx.x;
    if (pair < output.size() / 2) pairs[pair] = ulonglong2{word, word};
  }
  if (first + threadIdx.x == 0 && output.size() % 2 == 1) output.back() = word;
}

const Word* last_word(std::span<const Word> tile) { return tile.data() + tile.size() - 1; }

void run_task(const cuda::GpuTask& task) {
  const std::size_t count = task.accesses.size() - 1;
  const std::span<Word> output = task.tile<Word>(count);
  const bool is_large = output.size() > most_words_for_a_warp;
  const std::span<Word> carry = as_elements<Word>(task.stream.scratch(bytes_of<Word>(1)));
  cudaStream_t stream = task.stream.handle();

  std::size_t done = 0;
  do {
    const Word* sum = done == 0 ? last_word(output) : carry.data();
    Inputs inputs{.count = static_cast<unsigned>(std::min<std::size_t>(count - done, warp_size))};
    for (unsigned k = 0; k < inputs.count; ++k)
      inputs.words[k] = last_word(task.tile<Word>(done++));
    const bool is_last = done == count;
    cuda::launch(fold_and_compute, {1, warp_size}, stream, sum, inputs,
                 is_last ? task.arguments[0] : 0, is_last && !is_large ? output : carry);
  } while (done < count);

  if (!is_large) return;
  const unsigned blocks = cuda::blocks_for(output.size() / 2, fill_threads * fill_pairs_a_thread);
  cuda::launch(fill, {blocks, fill_threads}, stream, carry.data(), output);
}

}  // namespace

std::vector<cuda::GpuKernel> gpu_kernels() { return {{"taskbench.compute", run_task}}; }

void load_gpu_kernels() { cuda::load_kernels(fold_and_compute, fill); }

}  // namespace podium::taskbench
