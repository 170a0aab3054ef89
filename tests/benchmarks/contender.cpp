#include "tests/benchmarks/contender.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <stdexcept>

#include "analysis/order_statistics.hpp"
#include "results/model_file.hpp"
#include "schedulers/catalog.hpp"
#include "suite/registry.hpp"
#include "tests/support/built_in.hpp"

namespace podium::bench {
namespace {

Registry registry() { return {.schedulers = built_in_schedulers()}; }

}  // namespace

Contender::Contender(std::string_view workload, std::string_view scheduler)
    : workload_(test::built_in_workload(workload)),
      scheduler_(registry().scheduler(parse_spec(scheduler).name)),
      settings_(parse_spec(scheduler), scheduler_.parameters, {}, find_model),
      driver_(*workload_, machine_, topology_) {
  run(true);
}

Trial Contender::run(Scheduler& scheduler, bool warm_up) {
  Trial trial{.seed = 1};
  driver_.run(scheduler, {.warm_up = warm_up}, trial);
  if (trial.status != Status::ok) throw std::runtime_error(trial.message);
  return trial;
}

double median(std::vector<double> values) { return podium::median(std::move(values)).value(); }

double seconds_taken(const std::function<void()>& action) {
  const auto start = std::chrono::steady_clock::now();
  action();
  return Seconds{std::chrono::steady_clock::now() - start}.count();
}

void race(benchmark::State& state, const std::function<double()>& podium,
          const std::function<double()>& peer) {
  std::vector<double> ours;
  std::vector<double> theirs;
  std::vector<double> ratios;
  while (state.KeepRunning()) {
    ours.push_back(podium());
    theirs.push_back(peer());
    ratios.push_back(ours.back() / theirs.back());
  }
  state.counters["podium"] = median(ours);
  state.counters["peer"] = median(theirs);
  state.counters["ratio"] = median(ratios);
}

void judge(benchmark::State& state, double least, double most, std::string_view units) {
  const double ratio = state.counters["ratio"];
  const std::string target = std::isinf(most) ? fmt::format(">= {}", least)
                             : least == 0     ? fmt::format("<= {}", most)
                                              : fmt::format("{} to {}", least, most);
  state.SetLabel(fmt::format("{}; target ratio {}: {}", units, target,
                             ratio >= least && ratio <= most ? "met" : "MISSED"));
}

}  // namespace podium::bench
