// Convolutions go to cuDNN. The other layers are our own kernels, since they fuse their shortcuts
// and ReLUs, and must leave notes that a CPU can read on the way back.
#include "suite/cuda/load_kernels.cuh"
#include "suite/cuda/warp.cuh"
#include "workloads/cnn/cuda/normalize.cuh"
#include "workloads/cnn/gpu_kernels.hpp"
#include "workloads/dnn/cudnn.hpp"

namespace podium::cnn::gpu {
namespace {

using cuda::warp_size;

// Enough to fill a large GPU, and few enough for one block to add up their sums.
constexpr unsigned most_summing_blocks = 512;
constexpr unsigned most_row_blocks = 1 << 16;

template <class Operands>
__global__ void __launch_bounds__(block_size) fill_output(Operands layer) {
  own_entries(layer.output.size())
      .run([&](unsigned entry) { return layer.output_at(entry); },
           [&](unsigned entry, float value) { layer.output[entry] = value; });
}

__global__ void __launch_bounds__(block_size) descend(Update layer) {
  own_entries(layer.weights.size())
      .run([&](unsigned entry) { return layer.state_at(entry); },
           [&](unsigned entry, Update::State state) { layer.store(entry, state); });
}

// A thread for each output. A window of NaNs gives one.
__global__ void __launch_bounds__(block_size) pool_windows(Pool layer) {
  const unsigned entry = blockIdx.x * block_size + threadIdx.x;
  if (entry >= layer.output.size()) return;
  const dnn::Convolution& shape = layer.shape;
  const dnn::Place place = shape.output().place(entry);
  float best = -std::numeric_limits<float>::infinity();
  unsigned winner = 0;
  for (unsigned row = 0; row < shape.kernel; ++row) {
    for (unsigned column = 0; column < shape.kernel; ++column) {
      const dnn::Place source = shape.source(place, row, column);
      if (!shape.input().holds(source)) continue;
      const float value = layer.input[shape.input().entry(source)];
      if (value <= best) continue;
      best = value;
      winner = row * shape.kernel + column;
    }
  }
  layer.output[entry] = best;
  layer.winners[entry] = winner;
}

// Each input gathers from the windows that cover it, so nothing needs an atomic. A warp takes a
// pixel, which spares its channels the divisions.
__global__ void __launch_bounds__(block_size) pool_windows_back(PoolBack layer) {
  const dnn::Convolution& shape = layer.shape;
  const unsigned pixel = blockIdx.x * (block_size / warp_size) + threadIdx.x / warp_size;
  if (pixel >= shape.input().pixels()) return;
  const dnn::Extent outputs = shape.output();
  const dnn::Place input = shape.input().place(pixel * shape.channels);
  const dnn::Convolution::Range rows = shape.covering(input.row);
  const dnn::Convolution::Range columns = shape.covering(input.column);
  for (unsigned channel = threadIdx.x % warp_size; channel < shape.channels; channel += warp_size) {
    float sum = 0;
    for (unsigned row = rows.first; row < rows.end; ++row) {
      for (unsigned column = columns.first; column < columns.end; ++column) {
        const dnn::Place output{input.image, row, column, channel};
        const dnn::Place corner = shape.source(output, 0, 0);
        const unsigned tap = (input.row - corner.row) * shape.kernel + input.column - corner.column;
        const float gradient = layer.output_gradient[outputs.entry(output)];
        sum += layer.winners[outputs.entry(output)] == tap ? gradient : 0;
      }
    }
    layer.input_gradient[pixel * shape.channels + channel] = sum;
  }
}

// A block of one warp for each image.
__global__ void __launch_bounds__(warp_size) classify_images(Classify layer) {
  const unsigned image = blockIdx.x;
  const std::size_t classes = layer.rows.channels;
  float best = -std::numeric_limits<float>::infinity();
  for (unsigned label = threadIdx.x; label < classes; label += warp_size) {
    best = max(best, layer.score_at(image, label));
  }
  best = cuda::reduce(best, [](float one, float other) { return max(one, other); });
  float total = 0;
  for (unsigned label = threadIdx.x; label < classes; label += warp_size) {
    total += expf(layer.score_at(image, label) - best);
  }
  total = cuda::reduce(total, std::plus<>());
  for (unsigned label = threadIdx.x; label < classes; label += warp_size) {
    const float output = layer.score_at(image, label) - best - logf(total);
    layer.output[image * classes + label] = output;
    if (static_cast<int>(label) == layer.labels[image]) layer.losses[image] = -output;
  }
}

// On one block for each group of classes.
__global__ void __launch_bounds__(block_size) classify_images_back(ClassifyBack layer) {
  const Column column(layer.rows);
  Sums own{};
  column.own_rows().run(
      [&](unsigned image) { return layer.input_gradient_at(image, column.channel()); },
      [&](unsigned image, float gradient) {
        layer.input_gradient[column.entry(image)] = gradient;
        own.first += gradient;
      });
  column.add_up(own, [&](Sums sums) {
    layer.bias_gradient[column.channel()] = static_cast<float>(sums.first);
  });
}

template <class Operands>
void queue(const Operands& layer, cuda::TaskStream& stream) {
  cuda::launch(fill_output<Operands>, grid_for_entries(layer.output.size()), stream.handle(),
               layer);
}

template <class Operands>
void queue_normalization(const Operands& layer, void (*rows)(Operands), cuda::TaskStream& stream) {
  const cuda::Grid grid = Column::grid(layer.rows, most_summing_blocks);
  const Rows blocks{grid.blocks.x, layer.rows.channels};
  const auto partial =
      as_elements<Sums>(stream.scratch(bytes_of<Sums>(blocks.count * blocks.channels)));
  cuda::launch(sum_rows<Operands>, grid, stream.handle(), layer, partial);
  cuda::launch(record_totals<Operands>, Column::grid(blocks, 1), stream.handle(), layer, blocks,
               partial);
  cuda::launch(rows, Column::grid(layer.rows, most_row_blocks), stream.handle(), layer);
}

void queue(const Normalize& layer, cuda::TaskStream& stream) {
  queue_normalization(layer, layer.shortcut.empty() ? normalize_rows<false> : normalize_rows<true>,
                      stream);
}

void queue(const NormalizeBack& layer, cuda::TaskStream& stream) {
  queue_normalization(
      layer,
      layer.shortcut_gradient.empty() ? normalize_rows_back<false> : normalize_rows_back<true>,
      stream);
}

void queue(const Pool& layer, cuda::TaskStream& stream) {
  const unsigned blocks = cuda::blocks_for(layer.output.size(), block_size);
  cuda::launch(pool_windows, {blocks, block_size}, stream.handle(), layer);
}

void queue(const PoolBack& layer, cuda::TaskStream& stream) {
  const unsigned blocks = cuda::blocks_for(layer.shape.input().pixels(), block_size / warp_size);
  cuda::launch(pool_windows_back, {blocks, block_size}, stream.handle(), layer);
}

void queue(const Classify& layer, cuda::TaskStream& stream) {
  cuda::launch(classify_images, {cuda::blocks_for(layer.rows.count, 1), warp_size}, stream.handle(),
               layer);
}

void queue(const ClassifyBack& layer, cuda::TaskStream& stream) {
  cuda::launch(classify_images_back, Column::grid(layer.rows, 1), stream.handle(), layer);
}

void queue(const Update& layer, cuda::TaskStream& stream) {
  cuda::launch(descend, grid_for_entries(layer.weights.size()), stream.handle(), layer);
}

template <class Operands>
cuda::GpuKernel own_kernel(std::string_view kind) {
  return {kind,
          [](const cuda::GpuTask& task) { queue(Operands::of(TaskView(task)), task.stream); }};
}

template <dnn::Pass pass>
cuda::GpuKernel library_kernel(std::string_view kind) {
  return {.kind = kind,
          .run = [](const cuda::GpuTask& task) { dnn::run_on_gpu(TaskView(task).job(pass), task); },
          .state = dnn::make_cudnn_state};
}

}  // namespace
}  // namespace podium::cnn::gpu

namespace podium::cnn {

std::vector<cuda::GpuKernel> gpu_kernels() {
  return {gpu::own_kernel<Load>("cnn.load"),
          gpu::library_kernel<dnn::Pass::forward>("cnn.convolve"),
          gpu::library_kernel<dnn::Pass::input_gradient>("cnn.convolve_back"),
          gpu::library_kernel<dnn::Pass::filter_gradient>("cnn.filter_gradient"),
          gpu::own_kernel<Normalize>("cnn.normalize"),
          gpu::own_kernel<NormalizeBack>("cnn.normalize_back"),
          gpu::own_kernel<Pool>("cnn.pool"),
          gpu::own_kernel<PoolBack>("cnn.pool_back"),
          gpu::own_kernel<Average>("cnn.average"),
          gpu::own_kernel<AverageBack>("cnn.average_back"),
          gpu::own_kernel<Classify>("cnn.classify"),
          gpu::own_kernel<ClassifyBack>("cnn.classify_back"),
          gpu::own_kernel<Sum>("cnn.sum"),
          gpu::own_kernel<Update>("cnn.update")};
}

void load_gpu_kernels() {
  cuda::load_kernels(
      gpu::fill_output<Load>, gpu::fill_output<Average>, gpu::fill_output<AverageBack>,
      gpu::fill_output<Sum>, gpu::descend, gpu::pool_windows, gpu::pool_windows_back,
      gpu::classify_images, gpu::classify_images_back, gpu::sum_rows<Normalize>,
      gpu::sum_rows<NormalizeBack>, gpu::record_totals<Normalize>,
      gpu::record_totals<NormalizeBack>, gpu::normalize_rows<false>, gpu::normalize_rows<true>,
      gpu::normalize_rows_back<false>, gpu::normalize_rows_back<true>);
}

}  // namespace podium::cnn
