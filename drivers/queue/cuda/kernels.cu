// A persistent kernel's workers all return once its queue is empty. None waits for another GPU or
// for the host: whoever sends more rings a doorbell, and the host launches the kernel again.
#include "drivers/queue/cuda/group_worker.cuh"
#include "drivers/queue/cuda/kernels.hpp"
#include "suite/cuda/launch.cuh"
#include "suite/cuda/load_kernels.cuh"

namespace podium::queue {
namespace {

// A worker that has done this many ends the launch, so that the host can see to a time-out.
constexpr unsigned most_batches_a_launch = 1 << 14;
constexpr unsigned longest_nap_ns = 1024;

template <class Rule>
__global__ void __launch_bounds__(block_size) start_shard(Rule rule, GpuShard shard) {
  const std::uint32_t k = blockIdx.x * block_size + threadIdx.x;
  if (k < shard.slot_count) shard.slots[k] = Word{k} << 32;
  if (k >= shard.places) return;
  const bool is_seed = k >= shard.first_seed && k < shard.end_of_seeds;
  const bool is_own = k < shard.rows;
  static_cast<typename Rule::Cell*>(shard.cells)[k] =
      rule.first_cell(is_seed, is_own ? shard.starts[k + 1] - shard.starts[k] : 0);
  if (is_own) static_cast<typename Rule::Kept*>(shard.kept)[k] = {};
  shard.marks[k] = is_seed ? mark_parked : mark_idle;
}

template <class Rule>
__global__ void __launch_bounds__(block_size) sweep_parked(GpuShard shard, Place first, Place end) {
  __shared__ QueueDesk<block_size> desk;
  GroupQueue<Rule, block_size> queue(shard, desk);
  const Place place = first + blockIdx.x * block_size + threadIdx.x;
  if (place < end) queue.reconsider(place);
  queue.flush();
}

template <class Rule>
__global__ void __launch_bounds__(block_size) receive_updates(Rule rule, GpuShard shard) {
  __shared__ WorkerDesk<Rule, block_size> desk;
  __shared__ Word sums[tally_count];
  GroupWorker<Rule, block_size> worker(rule, shard, desk);
  worker.receive();
  worker.report(sums);
}

// The first worker to see the end tells the rest, or a late update would be left to the last few.
__device__ bool must_return(const GpuShard& shard, bool is_idle, unsigned batches) {
  Control& control = *shard.control;
  if (load_fresh(control.closed) == shard.launch) return true;
  if (is_idle ? load_fresh(control.pending) > 0 : batches < most_batches_a_launch) return false;
  store_fresh(control.closed, shard.launch);
  return true;
}

// Left to itself, ptxas spills registers to fit more blocks than three.
template <class Rule, unsigned Size>
__global__ void __launch_bounds__(block_size, 3)
    visit_queued(Rule rule, GpuShard shard, unsigned fetch, bool is_persistent) {
  __shared__ WorkerDesk<Rule, Size> desks[block_size / Size];
  __shared__ Word sums[tally_count];
  GroupWorker<Rule, Size> worker(rule, shard, desks[threadIdx.x / Size]);
  Place* const batch = cuda::dynamic_shared<Place>() + std::size_t{threadIdx.x / Size} * fetch;
  for (unsigned batches = 0, nap = 0;;) {
    const bool is_idle = !worker.visit_batch(batch, fetch);
    if (!is_persistent) break;
    worker.receive();
    batches += is_idle ? 0 : 1;
    if (worker.ask_leader([&] { return must_return(shard, is_idle, batches); }) != 0) break;
    nap = is_idle ? std::min(2 * nap + 32, unsigned{longest_nap_ns}) : 0;
    if (is_idle) __nanosleep(nap);
  }
  worker.report(sums);
}

constexpr unsigned threads_of(WorkerSize size) {
  if (size == WorkerSize::thread) return 1;
  return size == WorkerSize::warp ? cuda::warp_size : block_size;
}

template <class Rule>
auto visitor_for(WorkerSize size) {
  if (size == WorkerSize::thread) return &visit_queued<Rule, 1>;
  if (size == WorkerSize::warp) return &visit_queued<Rule, cuda::warp_size>;
  return &visit_queued<Rule, block_size>;
}

cuda::Grid grid_for(std::size_t threads) {
  return {cuda::blocks_for(threads, block_size), block_size};
}

template <class... Rules>
void load_kernels_of(const std::variant<Rules...>& /*rule*/) {
  (cuda::load_kernels(&start_shard<Rules>, &sweep_parked<Rules>, &receive_updates<Rules>,
                      visitor_for<Rules>(WorkerSize::thread), visitor_for<Rules>(WorkerSize::warp),
                      visitor_for<Rules>(WorkerSize::block)),
   ...);
}

}  // namespace

GpuKernels::GpuKernels(const AnyRule& rule, const Options& options, cudaStream_t stream)
    : rule_(rule),
      size_(options.worker),
      is_persistent_(options.is_persistent),
      fetch_(options.fetch.value_or(threads_of(size_))),
      stream_(stream) {
  int gpu = 0;
  int multiprocessors = 0;
  int each = 0;
  cuda::check_cuda(cudaGetDevice(&gpu), "asking for the current GPU");
  cuda::check_cuda(cudaDeviceGetAttribute(&multiprocessors, cudaDevAttrMultiProcessorCount, gpu),
                   "describing a GPU");
  const void* const kernel = std::visit(
      [&]<class Rule>(const Rule&) {
        return reinterpret_cast<const void*>(visitor_for<Rule>(size_));
      },
      rule_);
  cuda::check_cuda(
      cudaOccupancyMaxActiveBlocksPerMultiprocessor(&each, kernel, block_size, shared_bytes()),
      "sizing a persistent kernel");
  resident_blocks_ = static_cast<unsigned>(multiprocessors * std::max(each, 1));
}

unsigned GpuKernels::workers_a_block() const { return block_size / threads_of(size_); }
std::size_t GpuKernels::shared_bytes() const { return sizeof(Place) * workers_a_block() * fetch_; }

void GpuKernels::start(const GpuShard& shard) const {
  const cuda::Grid grid = grid_for(std::max(shard.places, shard.slot_count));
  std::visit([&]<class Rule>(
                 const Rule& rule) { cuda::launch(start_shard<Rule>, grid, stream_, rule, shard); },
             rule_);
}

void GpuKernels::sweep(const GpuShard& shard, Place first, Place end) const {
  std::visit(
      [&]<class Rule>(const Rule&) {
        cuda::launch(sweep_parked<Rule>, grid_for(end - first), stream_, shard, first, end);
      },
      rule_);
}

void GpuKernels::receive(const GpuShard& shard) const {
  const cuda::Grid grid{(shard.link_count - shard.first_polled_link) * rings_a_link, block_size};
  std::visit(
      [&]<class Rule>(const Rule& rule) {
        cuda::launch(receive_updates<Rule>, grid, stream_, rule, shard);
      },
      rule_);
}

void GpuKernels::work(const GpuShard& shard, std::size_t vertices) const {
  // A small shard could never keep more busy.
  const std::size_t a_block = std::size_t{workers_a_block()} * fetch_;
  const unsigned blocks = is_persistent_
                              ? std::min(resident_blocks_, cuda::blocks_for(shard.places, a_block))
                              : cuda::blocks_for(vertices, a_block);
  std::visit(
      [&]<class Rule>(const Rule& rule) {
        cuda::launch(visitor_for<Rule>(size_), {blocks, block_size, shared_bytes()}, stream_, rule,
                     shard, fetch_, is_persistent_);
      },
      rule_);
}

void load_gpu_kernels() { load_kernels_of(AnyRule{}); }

}  // namespace podium::queue
