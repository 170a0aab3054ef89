#include "drivers/calibration/model_fit.hpp"

#include <cmath>
#include <functional>
#include <utility>

#include "drivers/calibration/linear_fit.hpp"
#include "drivers/calibration/task_fit.hpp"
#include "drivers/calibration/weighted_median.hpp"

namespace podium::calibration {
namespace {

struct CopyPrices {
  Seconds per_byte;
  Seconds per_copy;
  Seconds per_crowded_byte;
};

CopyPrices fit_copies(std::span<const TrialSums> trials) {
  std::map<CopyClass, std::vector<CopySums>> sizes;
  for (const TrialSums& trial : trials) {
    for (const auto& [size, sums] : trial.copies) sizes[size].push_back(sums);
  }
  std::vector<Point> points;
  for (const auto& [size, all] : sizes) {
    const CopySums middle = weighted_median(
        all, [](const CopySums& sums) { return sums.seconds / (sums.bytes + sums.copies); },
        std::mem_fn(&CopySums::copies));
    if (middle.seconds <= 0) continue;
    points.push_back({{middle.bytes, middle.copies, middle.crowded_bytes},
                      middle.seconds,
                      static_cast<double>(all.size()) / middle.seconds});
  }
  const Terms prices = fit_terms(points);
  return {Seconds{prices[0]}, Seconds{prices[1]}, Seconds{prices[2]}};
}

// One point for each workload and scheduler. Errors count as shares of the makespan, so the trials
// whose tasks are shortest have most say.
template <class MakePoint>
Terms fit_overhead(std::span<const TrialSums> trials, const MakePoint& make_point) {
  std::map<std::pair<std::string, std::string>, std::vector<Point>> groups;
  for (const TrialSums& sums : trials) {
    if (sums.trial.makespan_s <= 0) continue;
    Point point = make_point(sums);
    point.weight = std::pow(sums.trial.makespan_s, -2);
    groups[{sums.trial.workload, sums.trial.scheduler}].push_back(point);
  }
  std::vector<Point> points;
  points.reserve(groups.size());
  for (const auto& [key, rounds] : groups) {
    points.push_back(weighted_median(rounds, &Point::seconds, [](const Point&) { return 1.0; }));
  }
  return fit_terms(points);
}

Overheads fit_overheads(std::span<const TrialSums> trials) {
  const Terms deciding = fit_overhead(trials, [](const TrialSums& sums) {
    return Point{{static_cast<double>(sums.effort.calls), static_cast<double>(sums.effort.lookups),
                  sums.handovers},
                 sums.trial.decision_s};
  });
  const Terms building = fit_overhead(trials, [](const TrialSums& sums) {
    return Point{{sums.accesses_built, static_cast<double>(sums.trial.windows)},
                 sums.trial.graph_s};
  });
  return {Seconds{deciding[0]}, Seconds{deciding[1]}, Seconds{building[1]}, Seconds{building[0]},
          Seconds{deciding[2]}};
}

}  // namespace

MachineModel fit_model(const Machine& machine, sim::CacheSizes caches,
                       std::span<const TrialSums> trials) {
  MachineModel model = nominal_model(machine, 1);
  model.basis = "calibrated";
  const TaskFit tasks = fit_tasks(machine, trials);
  model.noise = tasks.noise;
  model.device_noise = tasks.device_noise;
  model.overheads = fit_overheads(trials);
  const CopyPrices copies = fit_copies(trials);
  for (const DeviceId id : machine.devices().ids()) {
    const Device& device = machine.devices()[id];
    DeviceModel& own = model.shapes[0].devices[id] = tasks.models.at(device.model);
    if (device.is_gpu()) continue;
    own.cache = caches.own;
    own.shared_cache = caches.shared;
    if (device.memory != host_memory) {
      own.copy_per_byte = copies.per_byte;
      own.copy_cost = copies.per_copy;
      own.copy_per_crowded_byte = copies.per_crowded_byte;
    }
  }
  return model;
}

}  // namespace podium::calibration
