// The host's part in a GPU's work: it launches whenever there is some, and never waits.
#include "drivers/queue/cuda/gpu_runner.hpp"

#include <algorithm>
#include <cstring>
#include <utility>

#include "drivers/cuda/handles.hpp"
#include "drivers/queue/cuda/gpu_store.hpp"
#include "suite/cuda/check.hpp"

namespace podium::queue {
namespace {

// Kernels store into their peers' memory, so none is freed until all have ended.
struct Stores {
  Stores() = default;
  Stores(const Stores&) = delete;
  Stores& operator=(const Stores&) = delete;
  ~Stores() {
    for (const GpuStore& store : all) {
      cuda::check_cleanup(cudaStreamSynchronize(store.stream()), "waiting for a stream");
    }
    for (; !all.empty(); all.pop_back()) {
      cuda::check_cleanup(cudaSetDevice(all.back().gpu()), "selecting a GPU");
    }
  }

  std::deque<GpuStore> all;
};

class GpuRunner final : public Runner {
 public:
  GpuRunner(const Team& team, std::shared_ptr<Stores> stores, std::size_t member)
      : stores_(std::move(stores)),
        store_(stores_->all[member]),
        shard_(store_.shard()),
        rule_(team.rule),
        priority_width_(team.options.priority_width),
        kernels_(team.rule, team.options, store_.stream()),
        report_(sizeof(Control)) {
    shard_.first_polled_link = host_link + 1;
    control_.parked = shard_.end_of_seeds - shard_.first_seed;
  }
  GpuRunner(const GpuRunner&) = delete;
  GpuRunner& operator=(const GpuRunner&) = delete;
  // A report may still be on its way.
  ~GpuRunner() override {
    cuda::check_cleanup(cudaStreamSynchronize(store_.stream()), "waiting for a stream");
  }

  void start() override {
    cuda::select_gpu(store_.gpu());
    uploaded_ = store_.upload();
    kernels_.start(shard_);
  }

  std::size_t accept(std::span<const Update> updates) override {
    shard_.first_polled_link = host_link;
    const std::size_t sent = store_.host().send(updates);
    accepted_ += sent;
    return sent;
  }

  bool has_work() const override {
    return is_running_ || waiting() > 0 || store_.host().has_rung() ||
           control_.tallies[tally_to_host] > collected_;
  }

  bool advance() override {
    if (!std::exchange(is_running_, true)) launch();
    if (!done_.has_happened()) return false;
    std::memcpy(&control_, report_.on_host().data(), sizeof control_);
    is_running_ = false;
    return true;
  }

  std::span<const Update> collect() override {
    shipped_.clear();
    store_.host().receive(shipped_);
    collected_ += shipped_.size();
    return shipped_;
  }

  RunnerCounts counts() const override {
    const Word to_peers = control_.tallies[tally_to_peers];
    return {.visits = control_.tallies[tally_visits],
            .edges_visited = control_.tallies[tally_edges],
            .sent_to_peers = to_peers,
            .received_from_peers = control_.tallies[tally_from_peers],
            .bytes_moved = uploaded_ + sizeof(Update) * (accepted_ + collected_ + to_peers),
            .waiting = waiting()};
  }

  void write_answers(std::span<double> answers) override {
    cuda::select_gpu(store_.gpu());
    std::visit(
        [&]<class Rule>(const Rule&) {
          const auto cells = download<typename Rule::Cell>(shard_.cells);
          const auto kept = download<typename Rule::Kept>(shard_.kept);
          std::ranges::transform(cells, kept, answers.begin(), Rule::answer);
        },
        rule_);
  }

 private:
  std::size_t waiting() const {
    return static_cast<std::size_t>(control_.pending) + control_.parked;
  }

  // If the parked cannot all fit, they take turns by place. Gives the most that it may have queued.
  std::size_t sweep(bool is_spilling) {
    const Place first = is_spilling ? cursor_ : 0;
    const Place count = is_spilling ? static_cast<Place>(shard_.capacity) : shard_.places;
    const Place end = std::min(first + count, shard_.places);
    cursor_ = end % shard_.places;
    if (first == 0) {
      if (priority_width_ > 0) threshold_ = Word{control_.most_urgent} + priority_width_;
      cuda::check_cuda(cudaMemsetAsync(&shard_.control->most_urgent, 0xff,
                                       sizeof control_.most_urgent, store_.stream()),
                       "starting a sweep");
    }
    shard_.threshold = threshold_;
    kernels_.sweep(shard_, first, end);
    return std::min(control_.parked, count);
  }

  void launch() {
    ++shard_.launch;
    const bool is_spilling = std::cmp_greater(control_.parked, shard_.capacity);
    auto expected = static_cast<std::size_t>(control_.pending);
    if (control_.pending == 0 && control_.parked > 0) expected = sweep(is_spilling);
    // New work then parks too, or it would overtake them for ever.
    shard_.threshold = is_spilling ? 0 : threshold_;
    if (store_.host().answer_doorbell()) kernels_.receive(shard_);
    kernels_.work(shard_, expected);
    cuda::check_cuda(cudaMemcpyAsync(report_.on_host().data(), shard_.control, sizeof(Control),
                                     cudaMemcpyDeviceToHost, store_.stream()),
                     "reading a queue's length");
    done_.record(store_.stream());
  }

  template <class Element>
  std::vector<Element> download(const void* from) const {
    std::vector<Element> rows(shard_.rows);
    if (rows.empty()) return rows;
    cuda::check_cuda(
        cudaMemcpy(rows.data(), from, rows.size() * sizeof(Element), cudaMemcpyDeviceToHost),
        "fetching the answer");
    return rows;
  }

  Control control_{};
  std::shared_ptr<Stores> stores_;
  GpuStore& store_;
  GpuShard shard_;
  AnyRule rule_;
  std::uint32_t priority_width_;
  Word threshold_ = ~Word{0};
  Place cursor_ = 0;
  GpuKernels kernels_;
  cuda::PinnedBuffer report_;
  cuda::Event done_;
  bool is_running_ = false;
  std::vector<Update> shipped_;
  std::uint64_t uploaded_ = 0;
  std::uint64_t accepted_ = 0;
  std::uint64_t collected_ = 0;
};

}  // namespace

Runners open_gpu_runners(const Team& team) {
  const auto stores = std::make_shared<Stores>();
  for (std::size_t member = 0; member < team.devices.size(); ++member) {
    cuda::select_gpu(team.machine.devices()[team.devices[member]].gpu);
    load_gpu_kernels();
    stores->all.emplace_back(team, member);
  }
  Runners runners;
  for (std::size_t member = 0; member < team.devices.size(); ++member) {
    cuda::select_gpu(stores->all[member].gpu());
    stores->all[member].connect(stores->all);
    runners.push_back(std::make_unique<GpuRunner>(team, stores, member));
  }
  return runners;
}

}  // namespace podium::queue
