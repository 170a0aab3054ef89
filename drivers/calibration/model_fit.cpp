#include "drivers/calibration/model_fit.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <utility>

#include "drivers/calibration/linear_fit.hpp"

namespace podium::calibration {
namespace {

// The item that holds the middle of the weight, in order of value. There is at least one.
template <class Item, class Value, class Weight>
Item weighted_median(std::vector<Item> items, const Value& value, const Weight& weight) {
  std::ranges::sort(items, {}, value);
  double left = std::transform_reduce(items.begin(), items.end(), 0.0, std::plus{}, weight) / 2;
  for (const Item& item : items) {
    left -= weight(item);
    if (left <= 0) return item;
  }
  return items.back();
}

// The median trial's mean task of one class, and how many there were in all trials.
struct Typical {
  Work work;
  double cold_bytes = 0;
  double foreign_bytes = 0;
  double uncached_bytes = 0;
  double seconds = 0;
  double count = 0;
};

Typical typical_of(const std::vector<TaskSums>& trials) {
  const auto mean_work = [](const TaskSums& sums) {
    return Work{sums.work.flops / sums.count, sums.work.bytes / sums.count};
  };
  const TaskSums middle = weighted_median(
      trials,
      [&](const TaskSums& sums) {
        return sums.seconds / sums.count / nominal_seconds(mean_work(sums));
      },
      std::mem_fn(&TaskSums::count));
  Typical typical{mean_work(middle), middle.cold_bytes / middle.count,
                  middle.foreign_bytes / middle.count, middle.uncached_bytes / middle.count,
                  middle.seconds / middle.count};
  for (const TaskSums& sums : trials) typical.count += sums.count;
  return typical;
}

// Where the tasks cannot tell flops from bytes, the time goes to the one that a nominal core would
// take longer over. The weights make the predicted total equal the measured one, or nearly.
KindTimes fit_kind(const std::vector<Typical>& classes) {
  double lean = 0;
  for (const Typical& tasks : classes) {
    lean += tasks.count * (tasks.work.flops / nominal_flops_per_second -
                           tasks.work.bytes / nominal_bytes_per_second);
  }
  const std::size_t flops = lean > 0 ? 0 : 3;
  const std::size_t bytes = 3 - flops;
  std::vector<Point> points;
  for (const Typical& tasks : classes) {
    Point point{{0, 1, tasks.cold_bytes, 0, tasks.foreign_bytes, tasks.uncached_bytes},
                tasks.seconds,
                tasks.count / tasks.seconds};
    point.amounts.at(flops) = tasks.work.flops;
    point.amounts.at(bytes) = tasks.work.bytes;
    points.push_back(point);
  }
  const Terms prices = fit_terms(points);
  double measured = 0;
  double predicted = 0;
  for (const Point& point : points) {
    measured += point.weight * point.seconds * point.seconds;
    predicted += point.weight * point.seconds * seconds_for(point.amounts, prices);
  }
  const Seconds scale{measured / predicted};
  return {scale * prices[1], scale * prices.at(flops), scale * prices.at(bytes),
          scale * prices[2], scale * prices[4],        scale * prices[5]};
}

// For kinds that were not measured: the best that any measured one reached. Tensor cores are no
// slower than plain arithmetic, and a precision that nothing used is guessed from the other.
void settle_rates(DeviceModel& model) {
  auto& [f32, f64, tf32, f64_matrix] = model.flops_per_second;
  if (f64 == 0) f64 = f64_matrix;
  if (f32 == 0) f32 = std::max(tf32, f64);
  if (f32 == 0) f32 = nominal_flops_per_second;
  if (f64 == 0) f64 = f32 / 2;
  tf32 = std::max(tf32, f32);
  f64_matrix = std::max(f64_matrix, f64);
  if (model.bytes_per_second == 0) model.bytes_per_second = nominal_bytes_per_second;
}

DeviceModel fit_device(const std::string& name, std::span<const TrialSums> trials) {
  std::map<TaskClass, std::vector<TaskSums>> classes;
  for (const TrialSums& trial : trials) {
    for (const auto& [key, sums] : trial.tasks) {
      if (key.model == name) classes[key].push_back(sums);
    }
  }
  DeviceModel model{.flops_per_second = {}, .bytes_per_second = 0};
  std::map<std::pair<std::string, Arithmetic>, std::vector<Typical>> kinds;
  for (const auto& [key, sums] : classes) {
    kinds[{key.kind, key.arithmetic}].push_back(typical_of(sums));
  }
  for (const auto& [key, typical] : kinds) {
    model.kinds[key.first] = fit_kind(typical);
    const Typical most =
        std::ranges::max(typical, {}, [](const Typical& one) { return one.count * one.seconds; });
    double& rate = model.flops_per_second.at(index(key.second));
    rate = std::max(rate, most.work.flops / most.seconds);
    model.bytes_per_second = std::max(model.bytes_per_second, most.work.bytes / most.seconds);
  }
  settle_rates(model);
  return model;
}

struct CopyPrices {
  Seconds per_byte;
  Seconds per_copy;
};

CopyPrices fit_copies(std::span<const TrialSums> trials) {
  std::map<int, std::vector<CopySums>> sizes;
  for (const TrialSums& trial : trials) {
    for (const auto& [size, sums] : trial.copies) sizes[size].push_back(sums);
  }
  std::vector<Point> points;
  for (const auto& [size, all] : sizes) {
    const CopySums middle = weighted_median(
        all, [](const CopySums& sums) { return sums.seconds / (sums.bytes + sums.copies); },
        std::mem_fn(&CopySums::copies));
    if (middle.seconds <= 0) continue;
    points.push_back({{middle.bytes, middle.copies},
                      middle.seconds,
                      static_cast<double>(all.size()) / middle.seconds});
  }
  const Terms prices = fit_terms(points);
  return {Seconds{prices[0]}, Seconds{prices[1]}};
}

// The spread of like tasks within a trial, for the tasks that take the middle of the time.
double fit_noise(std::span<const TrialSums> trials) {
  std::vector<TaskSums> all;
  for (const TrialSums& trial : trials) {
    for (const auto& [key, sums] : trial.tasks) {
      if (sums.count > 1) all.push_back(sums);
    }
  }
  const auto spread = [](const TaskSums& sums) {
    const double squares = sums.squared_logs - sums.logs * sums.logs / sums.count;
    return std::sqrt(std::max(squares, 0.0) / (sums.count - 1));
  };
  if (all.empty()) return 0;
  return std::min(1.0, spread(weighted_median(all, spread, std::mem_fn(&TaskSums::seconds))));
}

double fit_device_noise(std::span<const TrialSums> trials) {
  constexpr double median_of_a_normal_size = 0.6745;
  std::vector<double> sizes;
  for (const TrialSums& trial : trials) {
    for (const double deviation : trial.device_deviations) sizes.push_back(std::abs(deviation));
  }
  if (sizes.empty()) return 0;
  const double middle = weighted_median(sizes, std::identity{}, [](double) { return 1.0; });
  return std::min(1.0, middle / median_of_a_normal_size);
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
  model.noise = fit_noise(trials);
  model.device_noise = fit_device_noise(trials);
  model.overheads = fit_overheads(trials);
  const CopyPrices copies = fit_copies(trials);
  std::map<std::string, DeviceModel> fitted;
  for (const DeviceId id : machine.devices().ids()) {
    const Device& device = machine.devices()[id];
    const auto [entry, is_new] = fitted.try_emplace(device.model);
    if (is_new) entry->second = fit_device(device.model, trials);
    if (is_new && !device.is_gpu()) {
      entry->second.cache = caches.own;
      entry->second.shared_cache = caches.shared;
    }
    DeviceModel& own = model.shapes[0].devices[id] = entry->second;
    if (!device.is_gpu() && device.memory != host_memory) {
      own.copy_per_byte = copies.per_byte;
      own.copy_cost = copies.per_copy;
    }
  }
  return model;
}

}  // namespace podium::calibration
