// Top-down, a warp takes 32 rows of the frontier and deals their arcs evenly among its lanes, and
// when rows are few several warps share them, so a hub does not hold up the grid. A small frontier
// is one launch of one block, which also runs a lone part's many levels. Bottom-up, a lane tries a
// row's first arcs, and the whole warp the rest. The order within queues and outboxes varies from
// run to run; the levels and the counts do not.
#include <algorithm>
#include <array>

#include "suite/cuda/load_kernels.cuh"
#include "suite/cuda/warp.cuh"
#include "workloads/bfs/formats.hpp"
#include "workloads/bfs/gpu_kernels.hpp"

namespace podium::bfs {
namespace {

using cuda::lane;
using cuda::warp_size;
using cuda::whole_warp;

constexpr unsigned block_size = 256;
constexpr unsigned most_threads_alone = 512;
constexpr double most_arcs_for_a_block = 8192;
constexpr unsigned blocks_a_multiprocessor = 8;

// As many boxes as one launch names.
template <class Box>
struct Batch {
  static constexpr std::size_t most = 16;
  std::array<Box, most> boxes;
  unsigned count;
};

struct Outbox {
  Word* words;
  Shape destination;
  std::uint64_t* used;
};

using Inboxes = Batch<const Word*>;
using Outboxes = Batch<Outbox>;

__device__ unsigned warp_in_grid() { return (blockIdx.x * blockDim.x + threadIdx.x) / warp_size; }
__device__ unsigned warps_in_grid() { return gridDim.x * blockDim.x / warp_size; }
__device__ unsigned lowest(unsigned bits) { return __ffs(static_cast<int>(bits)) - 1; }

// All lanes of a warp call the functions from here on.

// The lane's place in a list, if it wants one, for one atomic a warp.
__device__ std::uint32_t append(std::uint32_t* length, bool wants) {
  const unsigned wanting = __ballot_sync(whole_warp, wants);
  if (wanting == 0) return 0;
  const std::uint32_t first = lane() == 0 ? atomicAdd(length, __popc(wanting)) : 0;
  return __shfl_sync(whole_warp, first, 0) + cuda::bits_below(wanting, lane());
}

__device__ void add_to(Count* total, Count value) {
  if (__any_sync(whole_warp, value != 0) == 0) return;
  value = cuda::reduce(value, std::plus<>());
  if (lane() == 0) atomicAdd(total, value);
}

// Returns the row's arcs.
__device__ Count reach(const State& state, bool is_new, std::uint32_t row, Level level) {
  const std::uint32_t place = append(&state.tally->tail, is_new);
  if (!is_new) return 0;
  state.levels[row] = level;
  state.queue[place] = row;
  return state.out.degree(row);
}

__device__ void receive_from(const State& state, const Word* inbox) {
  const bool is_bitmap = inbox[count_word] == as_bitmap;
  const std::uint32_t items = is_bitmap ? state.shape.words() : inbox[count_word];
  const Level level = inbox[level_word];
  if (blockIdx.x == 0 && threadIdx.x == 0) atomicMax(&state.tally->level, level);
  Count arcs = 0;
  for (unsigned first = warp_in_grid() * warp_size; first < items;
       first += warps_in_grid() * warp_size) {
    std::uint32_t word = first + lane();
    Word rows = 0;
    if (word < items) {
      const Word item = inbox[header_words + word];
      rows = is_bitmap ? item : bit_of(item);
      if (!is_bitmap) word = item / word_bits;
    }
    if (rows != 0) rows &= ~atomicOr(state.own_words() + word, rows);
    for (; __any_sync(whole_warp, rows != 0) != 0; rows &= rows - 1) {
      arcs += reach(state, rows != 0, word * word_bits + lowest(rows), level);
    }
  }
  add_to(&state.tally->reached_arcs, arcs);
}

// The lowest lane whose running sum exceeds the number.
__device__ int lane_with(std::uint32_t running_sum, std::uint32_t number) {
  int owner = 0;
  for (int step = warp_size / 2; step > 0; step /= 2) {
    if (__shfl_sync(whole_warp, running_sum, owner + step - 1) <= number) owner += step;
  }
  return owner;
}

// Returns the arcs of the row that it reached, if any.
__device__ Count follow(const State& state, bool has_arc, std::uint32_t arc, Level level) {
  const Slot slot = has_arc ? state.out.ends[arc] : 0;
  const bool is_new =
      has_arc && (atomicOr(state.seen + slot / word_bits, bit_of(slot)) & bit_of(slot)) == 0;
  const std::uint32_t row = slot - state.shape.first;
  const bool is_sent = is_new && row >= state.shape.size;
  const std::uint32_t place = append(&state.tally->sent, is_sent);
  if (is_sent && place < state.shape.most_sent()) state.sent[place] = slot;
  return reach(state, is_new && !is_sent, row, level);
}

// After Tally::begin_top_down.
__device__ void expand_rows(const State& state) {
  const std::uint32_t passing = state.tally->passing;
  const std::uint32_t rows = state.tally->head - passing;
  const Level level = state.tally->level;
  if (rows == 0) return;
  const unsigned groups = (rows + warp_size - 1) / warp_size;
  const unsigned sharers = max(1U, warps_in_grid() / groups);
  Count arcs = 0;
  for (unsigned item = warp_in_grid(); item < groups * sharers; item += warps_in_grid()) {
    const std::uint32_t at = item / sharers * warp_size + lane();
    const std::uint32_t row = at < rows ? state.queue[passing + at] : 0;
    const std::uint32_t through = cuda::running_sum(at < rows ? state.out.degree(row) : 0);
    const std::uint32_t total = __shfl_sync(whole_warp, through, warp_size - 1);
    // From an arc's number in the group to its place in the rows, modulo 2^32.
    const std::uint32_t shift = state.out.starts[row + 1] - through;
    for (unsigned first = item % sharers * warp_size; first < total; first += sharers * warp_size) {
      const std::uint32_t number = first + lane();
      const std::uint32_t arc = number + __shfl_sync(whole_warp, shift, lane_with(through, number));
      arcs += follow(state, number < total, arc, level);
    }
  }
  add_to(&state.tally->reached_arcs, arcs);
}

// By one block.
__device__ void post_to(const State& state, const Outbox& outbox) {
  __shared__ unsigned count;
  if (threadIdx.x == 0) count = 0;
  __syncthreads();
  const Shape& destination = outbox.destination;
  Word* const items = outbox.words + header_words;
  const std::uint32_t sent = state.tally->sent;
  const bool is_listed = sent <= state.shape.most_sent();
  for (unsigned at = threadIdx.x; is_listed && at < sent; at += blockDim.x) {
    const std::uint32_t row = state.sent[at] - destination.first;
    if (row >= destination.size) continue;
    if (const unsigned place = atomicAdd(&count, 1); place < destination.words())
      items[place] = row;
  }
  __syncthreads();
  const bool is_bitmap = !is_listed || count > destination.words();
  for (unsigned word = threadIdx.x; is_bitmap && word < destination.words(); word += blockDim.x) {
    items[word] = state.seen[destination.first_word() + word];
  }
  if (threadIdx.x == 0) {
    outbox.words[count_word] = is_bitmap ? as_bitmap : count;
    outbox.words[level_word] = state.tally->level;
    *outbox.used = sizeof(Word) * (header_words + (is_bitmap ? destination.words() : count));
  }
  __syncthreads();
}

__global__ void __launch_bounds__(1) begin_search(State state, Slot source) {
  state.begin_search(source);
}
__global__ void __launch_bounds__(1) begin_top_down(Tally* tally) { tally->begin_top_down(); }
__global__ void __launch_bounds__(1) begin_bottom_up(Tally* tally, Level level) {
  tally->begin_level(level);
}

__global__ void __launch_bounds__(block_size)
    receive(State state, const __grid_constant__ Inboxes inboxes) {
  receive_from(state, inboxes.boxes[blockIdx.y]);
}

__global__ void __launch_bounds__(block_size) expand_in_grid(State state) { expand_rows(state); }

__global__ void __launch_bounds__(block_size)
    post(State state, const __grid_constant__ Outboxes outboxes) {
  post_to(state, outboxes.boxes[blockIdx.x]);
}

__global__ void __launch_bounds__(most_threads_alone)
    expand_in_block(State state, const __grid_constant__ Inboxes inboxes,
                    const __grid_constant__ Outboxes outboxes, bool is_alone) {
  for (unsigned k = 0; k < inboxes.count; ++k) receive_from(state, inboxes.boxes[k]);
  __syncthreads();
  do {
    if (threadIdx.x == 0) state.tally->begin_top_down();
    __syncthreads();
    expand_rows(state);
    __syncthreads();
  } while (is_alone && __syncthreads_or(threadIdx.x == 0 && state.tally->may_go_on_alone()) != 0);
  for (unsigned k = 0; k < outboxes.count; ++k) post_to(state, outboxes.boxes[k]);
}

// The first arc from `next` on that comes from a reached vertex, or `end`. Lanes pass equal values.
__device__ std::uint32_t search_together(const Upward& upward, std::uint32_t next,
                                         std::uint32_t end) {
  for (; next < end; next += warp_size) {
    const std::uint32_t arc = next + lane();
    const unsigned hits =
        __ballot_sync(whole_warp, arc < end && has(upward.reached, upward.in.ends[arc]));
    if (hits != 0) return next + lowest(hits);
  }
  return end;
}

// A warp for each word of the part's bitmap, in turn.
__global__ void __launch_bounds__(block_size) look_upward(State state, Upward upward) {
  constexpr std::uint32_t arcs_for_a_lane = 8;
  Count visited = 0;
  Count arcs = 0;
  for (unsigned word = warp_in_grid(); word * word_bits < state.shape.entered;
       word += warps_in_grid()) {
    const std::uint32_t row = word * word_bits + lane();
    const Word seen = upward.reached[state.shape.first_word() + word];
    const bool is_open = row < state.shape.entered && (seen & bit_of(row)) == 0;
    const std::uint32_t first = is_open ? upward.in.starts[row] : 0;
    const std::uint32_t end = is_open ? upward.in.starts[row + 1] : 0;
    const std::uint32_t limit = min(end, first + arcs_for_a_lane);
    std::uint32_t hit = first;
    while (hit < limit && !has(upward.reached, upward.in.ends[hit])) ++hit;
    for (unsigned left = __ballot_sync(whole_warp, hit == limit && hit < end); left != 0;
         left &= left - 1) {
      const auto owner = static_cast<int>(lowest(left));
      const std::uint32_t found = search_together(upward, __shfl_sync(whole_warp, limit, owner),
                                                  __shfl_sync(whole_warp, end, owner));
      if (lane() == lowest(left)) hit = found;
    }
    visited += min(hit + 1, end) - first;
    const Word found = __ballot_sync(whole_warp, hit < end);
    if (lane() == 0) state.own_words()[word] = seen | found;
    arcs += reach(state, hit < end, row, upward.level);
  }
  add_to(&state.tally->edges_visited, visited);
  add_to(&state.tally->reached_arcs, arcs);
}

// The kernels stride, so more blocks than the GPU holds would only add atomics.
unsigned blocks_for(const cuda::GpuTask& task, double threads) {
  return std::min(cuda::blocks_for(static_cast<std::size_t>(threads), block_size),
                  blocks_a_multiprocessor * task.stream.multiprocessors());
}

Inboxes inboxes_from(const cuda::GpuTask& task, std::size_t first, std::size_t end) {
  Inboxes batch{.count = static_cast<unsigned>(std::min(end - first, Inboxes::most))};
  for (unsigned k = 0; k < batch.count; ++k) batch.boxes[k] = task.tile<Word>(first + k).data();
  return batch;
}

// From that neighbour's on.
Outboxes outboxes_from(const cuda::GpuTask& task, std::size_t first) {
  const auto& constants = task.constants<Constants>();
  const auto neighbours = std::span(constants.neighbours[task.part]).subspan(first);
  Outboxes batch{.count = static_cast<unsigned>(std::min(neighbours.size(), Outboxes::most))};
  for (unsigned k = 0; k < batch.count; ++k) {
    const std::size_t tile = task.accesses.size() - neighbours.size() + k;
    batch.boxes[k] = {task.tile<Word>(tile).data(), constants.shapes[neighbours[k]],
                      &task.stream.used_lengths()[tile]};
  }
  return batch;
}

void launch_receive(const cuda::GpuTask& task, const State& state, std::size_t first,
                    std::size_t end) {
  for (; first < end; first += Inboxes::most) {
    const Inboxes batch = inboxes_from(task, first, end);
    const dim3 blocks(blocks_for(task, state.shape.words()), batch.count);
    cuda::launch(receive, {blocks, std::min(block_size, graph::aligned_slots(state.shape.words()))},
                 task.stream.handle(), state, batch);
  }
}

void publish(const cuda::GpuTask& task, const State& state) {
  const std::span<Word> slice = task.tile<Word>(kinds_tiles);
  cuda::check_cuda(cudaMemcpyAsync(slice.data(), state.own_words(), slice.size_bytes(),
                                   cudaMemcpyDeviceToDevice, task.stream.handle()),
                   "publishing a bitmap");
}

void run_start(const cuda::GpuTask& task) {
  const State state(task);
  const auto fill = [&](std::uint32_t* words, std::size_t count, int byte) {
    cuda::check_cuda(cudaMemsetAsync(words, byte, sizeof(Word) * count, task.stream.handle()),
                     "clearing a part");
  };
  fill(state.levels, state.shape.size, unreached & 0xff);
  fill(state.seen, state.shape.all_words, 0);
  cuda::launch(begin_search, {1, 1}, task.stream.handle(), state,
               task.constants<Constants>().source);
  publish(task, state);
}

template <bool is_alone>
void run_expand(const cuda::GpuTask& task) {
  const State state(task);
  const auto& constants = task.constants<Constants>();
  cudaStream_t stream = task.stream.handle();
  const std::size_t inboxes_end = kinds_tiles + task.arguments[0];
  std::size_t posted = 0;
  if (is_alone || constants.frontier_arcs <= most_arcs_for_a_block) {
    // The one block takes the first batch of each.
    const Inboxes inboxes = inboxes_from(task, kinds_tiles, inboxes_end);
    const Outboxes outboxes = outboxes_from(task, 0);
    launch_receive(task, state, kinds_tiles + inboxes.count, inboxes_end);
    const unsigned threads = std::min(most_threads_alone, graph::aligned_slots(state.shape.size));
    cuda::launch(expand_in_block, {1, threads}, stream, state, inboxes, outboxes, is_alone);
    posted = outboxes.count;
  } else {
    launch_receive(task, state, kinds_tiles, inboxes_end);
    cuda::launch(begin_top_down, {1, 1}, stream, state.tally);
    cuda::launch(expand_in_grid, {blocks_for(task, constants.frontier_arcs), block_size}, stream,
                 state);
  }
  for (; posted < constants.neighbours[task.part].size(); posted += Outboxes::most) {
    const Outboxes batch = outboxes_from(task, posted);
    cuda::launch(post, {batch.count, block_size}, stream, state, batch);
  }
}

void run_claim(const cuda::GpuTask& task) {
  const State state(task);
  launch_receive(task, state, kinds_tiles + 1, task.accesses.size());
  publish(task, state);
}

void run_bottom_up(const cuda::GpuTask& task) {
  const State state(task);
  const Upward upward(task, state.shape);
  cudaStream_t stream = task.stream.handle();
  cuda::launch(begin_bottom_up, {1, 1}, stream, state.tally, upward.level);
  cuda::launch(look_upward, {blocks_for(task, state.shape.entered), block_size}, stream, state,
               upward);
  publish(task, state);
}

}  // namespace

std::vector<cuda::GpuKernel> gpu_kernels() {
  return {{"bfs.start", run_start},
          {"bfs.expand", run_expand<false>},
          {"bfs.expand_alone", run_expand<true>},
          {"bfs.claim", run_claim},
          {"bfs.bottom_up", run_bottom_up}};
}

void load_gpu_kernels() {
  cuda::load_kernels(begin_search, begin_top_down, begin_bottom_up, receive, expand_in_grid, post,
                     expand_in_block, look_upward);
}

}  // namespace podium::bfs
