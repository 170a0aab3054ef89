// One GPU at work: tasks on several streams, and copies on a stream for each link.
//
// The host learns of a completion by polling its event, and only then tells the engine, so the
// engine's order is the order on the device and the streams need not know of each other. The one
// exception saves a round trip: a task is launched behind the copies that it reads, and its stream
// waits for them.
#include "drivers/cuda/gpu.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <deque>
#include <map>
#include <stdexcept>
#include <utility>

#include "drivers/cuda/compute_stream.hpp"
#include "drivers/cuda/copy_lane.hpp"
#include "drivers/cuda/time_share.hpp"
#include "suite/cuda/check.hpp"

namespace podium::cuda {
namespace {

void enable_peer_access(int peer) {
  const cudaError_t status = cudaDeviceEnablePeerAccess(peer, 0);
  if (status == cudaErrorPeerAccessAlreadyEnabled) {
    cudaGetLastError();  // Or a library would take it for a failure of its own.
  } else {
    check_cuda(status, "enabling peer access");
  }
}

// No graph exists yet, so this is a guess: a task's scratch is seldom larger than the largest tile.
// It must leave most of the memory beyond the capacity to CUDA and cuBLAS.
std::size_t expected_scratch(const GpuSetup& setup) {
  std::size_t largest = 1 << 20;
  for (const Tile& tile : setup.layout.tiles) largest = std::max(largest, tile.capacity.count);
  const std::size_t beyond = properties_of(setup.device.gpu).totalGlobalMem - setup.capacity.count;
  return std::min({largest * setup.device.streams, setup.capacity.count / 16, beyond / 3});
}

class CudaGpu final : public Gpu {
 public:
  // On the thread's current device.
  CudaGpu(const GpuSetup& setup, std::span<const GpuKernel> kernels)
      : number_(setup.device.gpu),
        probe_bytes_(std::clamp<std::size_t>(setup.capacity.count / 4, 64 << 10, 16 << 20)),
        sizes_(setup.sizes),
        kernels_(kernels.begin(), kernels.end()),
        pool_(number_, setup.peers),
        scratch_pool_(number_, {}),
        upkeep_(make_stream(setup.device.name + " upkeep")),
        tiles_(pool_, setup.capacity, setup.layout, setup.sizes, upkeep_.get()),
        arrivals_(setup.layout.tiles.size()),
        running_(setup.device.streams, no_id<TaskId>),
        tenancies_(setup.device.streams) {
    const std::string& name = setup.device.name;
    const auto add_lane = [&](CopyLane::Direction direction, const std::string& label, int peer) {
      return &lanes_.emplace_back(CopyLane::Setup{direction, name + label, number_, peer, tiles_,
                                                  arrivals_, clock_, setup.pinned});
    };
    uploads_ = add_lane(CopyLane::Direction::upload, " upload", -1);
    downloads_ = add_lane(CopyLane::Direction::download, " download", -1);
    for (const int peer : setup.peers) {
      enable_peer_access(peer);
      from_peers_[peer] =
          add_lane(CopyLane::Direction::from_peer, " from GPU " + std::to_string(peer), peer);
    }
    int multiprocessors = 0;
    check_cuda(cudaDeviceGetAttribute(&multiprocessors, cudaDevAttrMultiProcessorCount, number_),
               "describing a GPU");
    for (std::size_t k = 0; k < setup.device.streams; ++k) {
      streams_.emplace_back(name + " compute " + std::to_string(k), scratch_pool_, multiprocessors,
                            kernels);
    }
    awaited_.reserve(64);
    // The pool keeps this, so a stream's scratch can grow without a trip to the driver.
    Pool::free(scratch_pool_.try_to_allocate(expected_scratch(setup), upkeep_.get()),
               upkeep_.get());
    synchronize(upkeep_.get());
  }

  ~CudaGpu() override { check_cleanup(cudaSetDevice(number_), "selecting a GPU"); }
  CudaGpu(const CudaGpu&) = delete;
  CudaGpu& operator=(const CudaGpu&) = delete;

  Link measure_upload() override { return measure_host_link(*uploads_); }
  Link measure_download() override { return measure_host_link(*downloads_); }

  Link measure_copy_from(Gpu& peer) override {
    const auto& other = static_cast<const CudaGpu&>(peer);
    constexpr std::byte pattern{0xa5};
    const PoolBuffer far = other.probe_buffer(probe_bytes_, pattern);
    PoolBuffer near = probe_buffer(probe_bytes_);
    const Link link = from_peers_.at(other.number_)->measure(near.bytes(), far.bytes());
    // Some drivers are reported to accept a copy into a pool that is open to peers, and write
    // nothing.
    if (!holds_only(near.bytes(), pattern)) {
      throw std::runtime_error(fmt::format(
          "a direct copy from GPU {} to GPU {} did not deliver its data; put peer_links = false "
          "at the top of a machine file to copy through the host",
          other.number_, number_));
    }
    near = {};
    select_gpu(other.number_);
    return link;
  }

  void begin_trial() override {
    select_gpu(number_);
    tiles_.reset();
    clock_.set(upkeep_.get());
    shared_until_ = Instant::clock::now();
  }

  void resize(std::span<const TileId> tiles) override {
    select_gpu(number_);
    tiles_.resize(tiles);
  }

  bool drain() noexcept override {
    const bool usable = recover(number_);
    for (CopyLane& lane : lanes_) lane.clear();
    std::ranges::fill(arrivals_, nullptr);
    std::ranges::fill(running_, no_id<TaskId>);
    std::ranges::fill(tenancies_, Tenancy{});
    return usable;
  }

  void upload(Ticket ticket, TileId tile, std::span<std::byte> host) override {
    add_copy(*uploads_, ticket, tile, host);
  }
  void download(Ticket ticket, TileId tile, std::span<std::byte> host) override {
    add_copy(*downloads_, ticket, tile, host);
  }
  void copy_from(Ticket ticket, TileId tile, Bytes bytes, const Gpu& peer) override {
    const auto& other = static_cast<const CudaGpu&>(peer);
    add_copy(*from_peers_.at(other.number_), ticket, tile,
             {other.tiles_.addresses()[index(tile)], bytes.count});
  }
  void release(TileId tile) override { tiles_.release(tile); }

  std::byte* expose(TileId tile) override {
    select_gpu(number_);
    const bool has_room = tiles_.addresses()[index(tile)] != nullptr;
    std::byte* address = tiles_.acquire(tile, upkeep_.get());
    if (!has_room) synchronize(upkeep_.get());
    return address;
  }

  void launch(const Graph& graph, TaskId id, const void* constants, LaunchChoice choice) override {
    select_gpu(number_);
    keep_time();
    if (running_.at(choice.stream) != no_id<TaskId>) {
      throw std::logic_error("a task was launched on a stream that is not free");
    }
    ComputeStream& stream = streams_[choice.stream];
    awaited_.clear();
    for (const Access& access : graph.accesses(id)) {
      tiles_.acquire(access.tile, stream.handle());
      cudaEvent_t arrival = arrivals_[access.tile];
      if (arrival == nullptr || std::ranges::count(awaited_, arrival) > 0) continue;
      awaited_.push_back(arrival);
      stream.wait_for(arrival);
    }
    running_[choice.stream] = id;
    if (!awaited_.empty()) tenancies_[choice.stream].waiting_from = Instant::clock::now();
    const Task& task = graph.task(id);
    stream.run(kernels_[task.kind],
               {.part = task.part,
                .arguments = task.arguments,
                .accesses = graph.accesses(id),
                .run_constants = constants,
                .addresses = tiles_.addresses(),
                .sizes = sizes_},
               choice.shares_pieces);
  }

  // Tasks are looked at first, so that a task is never reported before a copy that it waited for.
  void poll(Progress& progress) override {
    select_gpu(number_);
    poll_tasks(progress);
    for (CopyLane& lane : lanes_) lane.poll(progress);
  }

 private:
  PoolBuffer probe_buffer(std::size_t size, std::byte filling = {}) const {
    select_gpu(number_);
    PoolBuffer buffer(pool_, size, upkeep_.get());
    check_cuda(
        cudaMemsetAsync(buffer.bytes().data(), std::to_integer<int>(filling), size, upkeep_.get()),
        "timing a link");
    synchronize(upkeep_.get());
    return buffer;
  }

  bool holds_only(std::span<const std::byte> on_device, std::byte value) const {
    const PinnedBuffer copy(on_device.size());
    check_cuda(cudaMemcpyAsync(copy.on_host().data(), on_device.data(), on_device.size(),
                               cudaMemcpyDeviceToHost, upkeep_.get()),
               "checking a link");
    synchronize(upkeep_.get());
    return std::ranges::all_of(copy.on_host(), [&](std::byte found) { return found == value; });
  }

  Link measure_host_link(CopyLane& lane) const {
    const PoolBuffer near = probe_buffer(probe_bytes_);
    return lane.measure(near.bytes(), PinnedBuffer(probe_bytes_).on_host());
  }

  void add_copy(CopyLane& lane, Ticket ticket, TileId tile, std::span<std::byte> far) {
    keep_time();
    lane.add(ticket, tile, far);
  }

  // Costs one round trip to an idle GPU, once a second at most.
  void keep_time() {
    const auto is_free = [](TaskId task) { return task == no_id<TaskId>; };
    if (std::ranges::all_of(running_, is_free) && std::ranges::all_of(lanes_, &CopyLane::is_idle) &&
        clock_.is_stale()) {
      select_gpu(number_);
      clock_.set(upkeep_.get());
    }
  }

  void poll_tasks(Progress& progress) {
    std::optional<Instant> last_end;
    for (std::size_t k = 0; k < streams_.size(); ++k) {
      if (running_[k] == no_id<TaskId> || !streams_[k].has_finished()) continue;
      Tenancy& tenancy = tenancies_[k];
      const Interval ran = streams_[k].interval(
          tenancy.start ? *tenancy.start : streams_[k].started(clock_).value());
      tenancy.start = ran.start;
      tenancy.end = ran.end;
      last_end = std::max(last_end.value_or(ran.end), ran.end);
    }
    if (!last_end) return;

    for (std::size_t k = 0; k < streams_.size(); ++k) {
      Tenancy& tenancy = tenancies_[k];
      if (running_[k] != no_id<TaskId> && !tenancy.start)
        tenancy.start = streams_[k].started(clock_);
    }
    share_time(tenancies_, shared_until_, *last_end);
    shared_until_ = std::max(shared_until_, *last_end);
    for (std::size_t k = 0; k < streams_.size(); ++k) {
      if (!tenancies_[k].end) continue;
      const Tenancy done = std::exchange(tenancies_[k], {});
      streams_[k].collect_lengths(sizes_);
      progress.tasks.push_back({std::exchange(running_[k], no_id<TaskId>),
                                {*done.start, *done.end},
                                done.share,
                                done.stalled});
    }
  }

  int number_;
  std::size_t probe_bytes_;
  std::span<TileSize> sizes_;
  IdVector<KindId, GpuKernel> kernels_;
  Pool pool_;
  // Scratch outlives a trial, so among the tiles it would split their free memory.
  Pool scratch_pool_;
  Stream upkeep_;
  GpuClock clock_;
  TilePool tiles_;

  Arrivals arrivals_;
  std::deque<CopyLane> lanes_;
  CopyLane* uploads_;
  CopyLane* downloads_;
  std::map<int, CopyLane*> from_peers_;

  // These three go by stream.
  std::deque<ComputeStream> streams_;
  std::vector<TaskId> running_;
  std::vector<Tenancy> tenancies_;
  Instant shared_until_;
  std::vector<cudaEvent_t> awaited_;
};

}  // namespace

std::unique_ptr<Gpu> open_gpu(const GpuSetup& setup, std::span<const GpuKernel> kernels) {
  select_gpu(setup.device.gpu);
  return std::make_unique<CudaGpu>(setup, kernels);
}

}  // namespace podium::cuda
