#include "drivers/calibration/task_fit.hpp"

#include <algorithm>
#include <cmath>
#include <numbers>
#include <ranges>
#include <utility>

#include "drivers/calibration/kind_fit.hpp"
#include "drivers/calibration/weighted_median.hpp"
#include "suite/samples.hpp"

namespace podium::calibration {
namespace {

// The terms and the luck are fitted in turn, each holding the other fixed.
constexpr int passes = 20;

// What one device ran in one trial.
struct Stint {
  const TaskTable* tasks;
  double luck = 1;  // A factor on its times.
};
// One trial's, on the devices of one model.
using Stints = std::vector<Stint>;
using StintsByWorkload = std::map<std::string, std::vector<Stints>>;

// The trial's devices together, with their luck divided out.
TaskTable pool(const Stints& stints) {
  TaskTable pooled;
  for (const Stint& stint : stints) {
    for (auto [key, sums] : *stint.tasks) {
      sums.seconds /= stint.luck;
      pooled[key] += sums;
    }
  }
  return pooled;
}

DeviceModel fit_terms_of(const StintsByWorkload& workloads) {
  std::vector<TaskTable> tables;
  for (const Stints& stints : workloads | std::views::values | std::views::join) {
    tables.push_back(pool(stints));
  }
  return fit_kinds(tables);
}

// Of some tasks' times.
struct Totals {
  double measured = 0;
  double predicted = 0;

  void add(const DeviceModel& model, const TaskClass& key, const TaskSums& sums) {
    measured += sums.seconds;
    predicted += std::max(predict(model.kinds.at(key.kind), sums).count(), instant * sums.count);
  }
  double ratio() const { return measured / predicted; }
};

// For the trials of one workload, whose median one has a luck of 1. So what tells one workload
// from another, such as its size of tile, is never put down to luck.
void fit_luck(const DeviceModel& model, std::span<Stints> trials) {
  std::vector<double> of_trials;
  for (Stints& stints : trials) {
    Totals all;
    for (Stint& stint : stints) {
      Totals own;
      for (const auto& [key, sums] : *stint.tasks) own.add(model, key, sums);
      stint.luck = own.ratio();
      all = {all.measured + own.measured, all.predicted + own.predicted};
    }
    of_trials.push_back(all.ratio());
  }
  const double usual = lower_median(std::move(of_trials));
  for (Stints& stints : trials) {
    for (Stint& stint : stints) stint.luck /= usual;
  }
}

// Luck is divided out before the medians are taken, and those miss the rare long task. This brings
// each kind's total back to that of the median trial.
void match_totals(DeviceModel& model, const StintsByWorkload& workloads) {
  std::map<std::string, std::vector<Totals>> kinds;
  for (const Stints& stints : workloads | std::views::values | std::views::join) {
    std::map<std::string, Totals> totals;
    for (const Stint& stint : stints) {
      for (const auto& [key, sums] : *stint.tasks) totals[key.kind].add(model, key, sums);
    }
    for (const auto& [kind, of_trial] : totals) kinds[kind].push_back(of_trial);
  }
  for (const auto& [kind, trials] : kinds) {
    const double factor =
        weighted_median(trials, &Totals::ratio, std::mem_fn(&Totals::predicted)).ratio();
    model.kinds.at(kind) = scaled(model.kinds.at(kind), factor);
  }
}

// How far each device's luck is from the mean of its like, as a logarithm. The mean has some of
// that device's luck in it, which the last factor makes up for.
void add_deviations(const Stints& stints, std::vector<double>& deviations) {
  if (stints.size() < 2) return;
  const auto count = static_cast<double>(stints.size());
  double mean = 0;
  for (const Stint& stint : stints) mean += std::log(stint.luck) / count;
  for (const Stint& stint : stints) {
    deviations.push_back(std::abs(std::log(stint.luck) - mean) * std::sqrt(count / (count - 1)));
  }
}

// Of the normal law with the same mean size, since that is what an even split loses. Real luck is
// seldom normal: a core either shares its hardware or does not. One disturbed trial counts for
// little.
double standard_deviation(const std::vector<double>& sizes) {
  if (sizes.empty()) return 0;
  const double most = 3 * lower_median(sizes);
  double mean = 0;
  for (const double size : sizes) mean += std::min(size, most) / static_cast<double>(sizes.size());
  return std::min(1.0, mean * std::sqrt(std::numbers::pi / 2));
}

// The spread of like tasks within a stint, for the tasks that take the middle of the time.
double fit_noise(std::span<const TrialSums> trials) {
  std::vector<TaskSums> all;
  for (const TrialSums& trial : trials) {
    for (const auto& [device, tasks] : trial.tasks) {
      for (const auto& [key, sums] : tasks) {
        if (sums.count > 1) all.push_back(sums);
      }
    }
  }
  const auto spread = [](const TaskSums& sums) {
    const double squares = sums.squared_logs - sums.logs * sums.logs / sums.count;
    return std::sqrt(std::max(squares, 0.0) / (sums.count - 1));
  };
  if (all.empty()) return 0;
  return std::min(1.0, spread(weighted_median(all, spread, std::mem_fn(&TaskSums::seconds))));
}

StintsByWorkload stints_on(const std::string& model, const Machine& machine,
                           std::span<const TrialSums> trials) {
  StintsByWorkload workloads;
  for (const TrialSums& trial : trials) {
    Stints stints;
    for (const auto& [device, tasks] : trial.tasks) {
      if (machine.devices()[device].model == model) stints.push_back({&tasks});
    }
    if (!stints.empty()) workloads[trial.trial.workload].push_back(std::move(stints));
  }
  return workloads;
}

}  // namespace

TaskFit fit_tasks(const Machine& machine, std::span<const TrialSums> trials) {
  TaskFit fit{.noise = fit_noise(trials)};
  std::vector<double> deviations;
  for (const Device& device : machine.devices()) {
    if (fit.models.contains(device.model)) continue;
    StintsByWorkload workloads = stints_on(device.model, machine, trials);
    DeviceModel& model = fit.models[device.model] = fit_terms_of(workloads);
    for (int pass = 0; pass < passes; ++pass) {
      for (auto& [label, its_trials] : workloads) fit_luck(model, its_trials);
      model = fit_terms_of(workloads);
    }
    match_totals(model, workloads);
    for (const auto& [label, its_trials] : workloads) {
      for (const Stints& stints : its_trials) add_deviations(stints, deviations);
    }
  }
  fit.device_noise = standard_deviation(deviations);
  return fit;
}

}  // namespace podium::calibration
