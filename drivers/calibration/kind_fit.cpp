#include "drivers/calibration/kind_fit.hpp"

#include <algorithm>
#include <utility>

#include "drivers/calibration/linear_fit.hpp"
#include "drivers/calibration/weighted_median.hpp"

namespace podium::calibration {
namespace {

// These three agree on the order of the terms.
Terms amounts_of(const TaskSums& sums) {
  return {sums.work.flops,    sums.count,          sums.cold_bytes,   sums.work.bytes,
          sums.foreign_bytes, sums.uncached_bytes, sums.crowded_bytes};
}
Terms prices_of(const KindTimes& times) {
  return {times.per_flop.count(),         times.per_task.count(),
          times.per_cold_byte.count(),    times.per_byte.count(),
          times.per_foreign_byte.count(), times.per_uncached_byte.count(),
          times.per_crowded_byte.count()};
}
KindTimes times_of(const Terms& prices, double factor = 1) {
  const auto [flop, task, cold, byte, foreign, uncached, crowded] = prices;
  const Seconds unit{factor};
  return {unit * task,    unit * flop,     unit * byte,   unit * cold,
          unit * foreign, unit * uncached, unit * crowded};
}

// One class's tasks in its median trial, and how many there were in all trials.
struct Typical {
  TaskSums sums;
  double count = 0;

  double all_seconds() const { return count * sums.seconds / sums.count; }
};

Typical typical_of(const std::vector<TaskSums>& trials) {
  const auto over_nominal = [](const TaskSums& sums) {
    const Work mean{sums.work.flops / sums.count, sums.work.bytes / sums.count};
    return sums.seconds / sums.count / nominal_seconds(mean);
  };
  Typical typical{weighted_median(trials, over_nominal, std::mem_fn(&TaskSums::count))};
  for (const TaskSums& sums : trials) typical.count += sums.count;
  return typical;
}

// Where the tasks cannot tell flops from bytes, the time goes to the one that a nominal core would
// take longer over. The weights make the predicted total equal the measured one, or nearly.
KindTimes fit_kind(const std::vector<Typical>& classes) {
  double lean = 0;
  for (const auto& [sums, count] : classes) {
    lean +=
        count / sums.count *
        (sums.work.flops / nominal_flops_per_second - sums.work.bytes / nominal_bytes_per_second);
  }
  const auto leading_first = [&](Terms terms) {
    if (lean <= 0) std::swap(terms[0], terms[3]);
    return terms;
  };
  std::vector<Point> points;
  points.reserve(classes.size());
  for (const auto& [sums, count] : classes) {
    points.push_back(
        {leading_first(amounts_of(sums)), sums.seconds, count / sums.count / sums.seconds});
  }
  return times_of(leading_first(fit_terms(points)));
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
  std::map<std::pair<std::string, Arithmetic>, std::vector<Typical>> kinds;
  for (const auto& [key, sums] : classes) {
    kinds[{key.kind, key.arithmetic}].push_back(typical_of(sums));
  }
  for (const auto& [key, typical] : kinds) {
    model.kinds[key.first] = fit_kind(typical);
    const TaskSums most = std::ranges::max(typical, {}, &Typical::all_seconds).sums;
    double& rate = model.flops_per_second.at(index(key.second));
    rate = std::max(rate, most.work.flops / most.seconds);
    model.bytes_per_second = std::max(model.bytes_per_second, most.work.bytes / most.seconds);
  }
  settle_rates(model);
  return model;
}

Seconds predict(const KindTimes& times, const TaskSums& sums) {
  return Seconds{seconds_for(amounts_of(sums), prices_of(times))};
}

KindTimes scaled(const KindTimes& times, double factor) {
  return times_of(prices_of(times), factor);
}

}  // namespace podium::calibration
