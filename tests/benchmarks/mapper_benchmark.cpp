// What one of the mapper's decisions costs, timed one by one in the midst of a simulated trial, so
// that caches and branch predictors are no warmer than they are in use.
#include <benchmark/benchmark.h>

#include <chrono>
#include <limits>

#include "drivers/simulator/simulated_driver.hpp"
#include "results/model_file.hpp"
#include "schedulers/mapping/scorer.hpp"
#include "schedulers/placement.hpp"
#include "suite/machine_file.hpp"
#include "suite/registry.hpp"
#include "tests/benchmarks/contender.hpp"
#include "workloads/catalog.hpp"

namespace podium::bench {
namespace {

using Clock = std::chrono::steady_clock;

// mapping::Process with a stopwatch. Handing the task to the engine is left out, since every policy
// pays for that.
class TimedMapper final : public Scheduler {
 public:
  explicit TimedMapper(const mapping::Scorer& scorer) : scorer_(scorer) {}

  // Each less the time that reading the clock takes.
  double describing_ns() const { return nanoseconds_each(describing_ - reading_); }
  double scoring_ns() const { return nanoseconds_each(scoring_ - reading_); }
  double recording_ns() const { return nanoseconds_each(recording_ - reading_); }

 private:
  void rebalance(View& view) override {
    if (territory_) return;
    place_homes_in_blocks(view);
    territory_.emplace(view);
  }
  void on_window(View& view) override {
    territory_->begin_window(view);
    is_decided_.assign(view.task_count(), false);
  }
  void on_ready(TaskId task, View& view) override { decide(task, view); }
  void on_finish(TaskId task, DeviceId /*device*/, View& view) override {
    territory_->finish(view, task);
    for (const TaskId successor : view.successors(task)) {
      if (!is_decided_[index(successor)]) decide(successor, view);
    }
  }

  void decide(TaskId task, View& view) {
    is_decided_[index(task)] = true;
    const auto request = territory_->request(view, task);
    const auto before = Clock::now();
    const auto start = Clock::now();
    territory_->describe(view, request, features_);
    const auto described = Clock::now();
    const std::size_t device = scorer_.best({.features = features_, .allowed = allowed_}, scores_);
    const auto scored = Clock::now();
    territory_->give(request, device);
    recording_ += Clock::now() - scored;
    scoring_ += scored - described;
    describing_ += described - start;
    reading_ += start - before;
    ++decisions_;
    view.assign(task, view.devices()[device], -static_cast<double>(request.phase));
  }

  double nanoseconds_each(Seconds total) const { return 1e9 * total.count() / decisions_; }

  const mapping::Scorer& scorer_;
  std::optional<mapping::Territory> territory_;
  std::vector<bool> is_decided_;
  std::array<mapping::Features, 4> features_{};
  std::array<std::uint8_t, 4> allowed_{1, 1, 1, 1};
  std::array<float, 4> scores_{};
  Seconds reading_{0};
  Seconds describing_{0};
  Seconds scoring_{0};
  Seconds recording_{0};
  double decisions_ = 0;
};

void mapper_decision(benchmark::State& state) {
  constexpr double most_ns = 250;
  const Registry registry{.workloads = built_in_workloads()};
  const WorkloadType& type = registry.workload("jacobi");
  const auto workload =
      type.make(ResolvedSettings(parse_spec("jacobi:n=1024,radius=9"), type.parameters),
                std::numeric_limits<double>::infinity());
  SimulatedDriver driver(*workload, resolve_model("medium", Node{}), 1);
  const auto scorer = mapping::Scorer::load(*find_model("mapper-medium", {}));
  std::vector<double> describing;
  std::vector<double> scoring;
  std::vector<double> whole;
  while (state.KeepRunning()) {
    TimedMapper mapper(scorer);
    Trial trial{.seed = whole.size()};
    driver.run(mapper, {}, trial);
    if (trial.status != Status::ok) return state.SkipWithError(trial.message.c_str());
    describing.push_back(mapper.describing_ns());
    scoring.push_back(mapper.scoring_ns());
    whole.push_back(mapper.describing_ns() + mapper.scoring_ns() + mapper.recording_ns());
  }
  state.counters["features_ns"] = median(describing);
  state.counters["network_ns"] = median(scoring);
  state.counters["decision_ns"] = median(whole);
  state.counters["ratio"] = median(whole) / most_ns;
  judge(state, 0, 1, "of 250 ns");
}
// NOLINTNEXTLINE(cppcoreguidelines-avoid-non-const-global-variables)
BENCHMARK(mapper_decision)->Iterations(40)->Unit(benchmark::kMillisecond);

}  // namespace
}  // namespace podium::bench
