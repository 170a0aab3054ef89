#include "drivers/calibration/kind_fit.hpp"

#include <algorithm>
#include <ranges>
#include <utility>

#include "drivers/calibration/linear_fit.hpp"
#include "drivers/calibration/weighted_median.hpp"

namespace podium::calibration {
namespace {

using Misses = std::array<double, 4>;

// Crowding counts as a sort of miss. These two agree on the order.
Misses misses_of(const TaskSums& sums) {
  return {sums.cold_bytes, sums.foreign_bytes, sums.uncached_bytes, sums.crowded_bytes};
}
constexpr std::array miss_prices{&KindTimes::per_cold_byte, &KindTimes::per_foreign_byte,
                                 &KindTimes::per_uncached_byte, &KindTimes::per_crowded_byte};

// However dear the misses seem, the work keeps this share of a task's time.
constexpr double least_share_of_work = 0.1;

double nominal_of(const TaskSums& sums) {
  return sums.count * nominal_seconds({sums.work.flops / sums.count, sums.work.bytes / sums.count});
}

// A class's tasks in all trials, if each were the mean one of the median trial.
TaskSums typical_of(const std::vector<TaskSums>& trials) {
  const auto over_nominal = [](const TaskSums& sums) { return sums.seconds / nominal_of(sums); };
  const TaskSums middle = weighted_median(trials, over_nominal, std::mem_fn(&TaskSums::count));
  double count = 0;
  for (const TaskSums& sums : trials) count += sums.count;
  const double times = count / middle.count;
  return {count,
          {times * middle.work.flops, times * middle.work.bytes},
          times * middle.cold_bytes,
          times * middle.foreign_bytes,
          times * middle.uncached_bytes,
          times * middle.crowded_bytes,
          times * middle.seconds};
}

// One kind's classes, by size and stage.
using Groups = std::map<std::pair<int, int>, std::vector<TaskSums>>;

// Only tasks of one size and stage are compared. Others may be faster for a reason that has nothing
// to do with their misses, as a run's first tasks often are.
KindTimes price_misses(const Groups& groups) {
  std::vector<Point> points;
  Misses squares{};
  Misses contrasts{};
  for (const auto& [key, classes] : groups) {
    TaskSums all;
    double all_nominal = 0;
    for (const TaskSums& sums : classes) {
      all += sums;
      all_nominal += nominal_of(sums);
    }
    for (const TaskSums& sums : classes) {
      const double share = nominal_of(sums) / all_nominal;
      Point point{{share * all.seconds}, sums.seconds, 1 / (share * all.seconds)};
      for (std::size_t k = 0; k < miss_prices.size(); ++k) {
        const double bytes = misses_of(sums).at(k);
        const double excess = point.amounts.at(k + 1) = bytes - share * misses_of(all).at(k);
        squares.at(k) += point.weight * bytes * bytes;
        contrasts.at(k) += point.weight * excess * excess;
      }
      points.push_back(point);
    }
  }
  for (std::size_t k = 0; k < miss_prices.size(); ++k) {
    if (contrasts.at(k) > least_independence * squares.at(k)) continue;
    for (Point& point : points) point.amounts.at(k + 1) = 0;
  }
  const Terms prices = fit_terms(points);
  KindTimes times;
  for (std::size_t k = 0; k < miss_prices.size(); ++k)
    times.*miss_prices.at(k) = Seconds{prices.at(k + 1)};
  return times;
}

// Where the tasks cannot tell flops from bytes, the time goes to the one that a nominal core would
// take longer over. The weights make the predicted total nearly the measured one.
KindTimes fit_kind(const Groups& groups, const TaskSums& all) {
  KindTimes times = price_misses(groups);
  const bool flops_lead =
      all.work.flops / nominal_flops_per_second > all.work.bytes / nominal_bytes_per_second;
  std::vector<Point> points;
  for (const TaskSums& sums : groups | std::views::values | std::views::join) {
    const auto [flops, bytes] = sums.work;
    const double rest =
        std::max(sums.seconds - predict(times, sums).count(), least_share_of_work * sums.seconds);
    points.push_back({{flops_lead ? flops : bytes, sums.count, flops_lead ? bytes : flops},
                      rest,
                      1 / sums.seconds});
  }
  const Terms prices = fit_terms(points);
  times.per_flop = Seconds{prices[flops_lead ? 0 : 2]};
  times.per_task = Seconds{prices[1]};
  times.per_byte = Seconds{prices[flops_lead ? 2 : 0]};
  return times;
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

}  // namespace

DeviceModel fit_kinds(std::span<const TaskTable> trials) {
  std::map<TaskClass, std::vector<TaskSums>> classes;
  for (const TaskTable& tasks : trials) {
    for (const auto& [key, sums] : tasks) classes[key].push_back(sums);
  }
  DeviceModel model{.flops_per_second = {}, .bytes_per_second = 0};
  std::map<std::pair<std::string, Arithmetic>, Groups> kinds;
  for (const auto& [key, sums] : classes) {
    kinds[{key.kind, key.arithmetic}][{key.size, key.stage}].push_back(typical_of(sums));
  }
  for (const auto& [key, groups] : kinds) {
    TaskSums all;
    TaskSums most;
    for (const TaskSums& sums : groups | std::views::values | std::views::join) {
      all += sums;
      if (sums.seconds > most.seconds) most = sums;
    }
    model.kinds[key.first] = fit_kind(groups, all);
    double& rate = model.flops_per_second.at(index(key.second));
    rate = std::max(rate, most.work.flops / most.seconds);
    model.bytes_per_second = std::max(model.bytes_per_second, most.work.bytes / most.seconds);
  }
  settle_rates(model);
  return model;
}

Seconds predict(const KindTimes& times, const TaskSums& sums) {
  Seconds time = times.per_task * sums.count + times.per_flop * sums.work.flops +
                 times.per_byte * sums.work.bytes;
  for (std::size_t k = 0; k < miss_prices.size(); ++k)
    time += times.*miss_prices.at(k) * misses_of(sums).at(k);
  return time;
}

KindTimes scaled(KindTimes times, double factor) {
  for (Seconds* price : {&times.per_task, &times.per_flop, &times.per_byte}) *price *= factor;
  for (const auto price : miss_prices) times.*price *= factor;
  return times;
}

}  // namespace podium::calibration
