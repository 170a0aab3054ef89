#include "drivers/calibration/trial_tally.hpp"

#include <algorithm>
#include <bit>
#include <cmath>
#include <utility>

#include "drivers/engine/graph_cache.hpp"

namespace podium::calibration {
namespace {

constexpr double instant = 1e-8;

void add_to(TaskSums& sums, const TaskSums& more) {
  sums.count += more.count;
  sums.work.flops += more.work.flops;
  sums.work.bytes += more.work.bytes;
  sums.cold_bytes += more.cold_bytes;
  sums.foreign_bytes += more.foreign_bytes;
  sums.seconds += more.seconds;
  sums.logs += more.logs;
  sums.squared_logs += more.squared_logs;
}

}  // namespace

double nominal_seconds(Work work) { return podium::nominal_seconds(work, instant); }

TrialTally::TrialTally(const Machine& machine, const Layout& layout, Bytes cache)
    : machine_(machine), layout_(layout), cache_(cache), caches_(machine, layout.tiles.size()) {}

void TrialTally::core_carried(std::size_t copies, Bytes bytes, Seconds time) {
  CopySums& sums = sums_.copies[static_cast<int>(std::bit_width(bytes.count / copies))];
  sums.copies += static_cast<double>(copies);
  sums.bytes += static_cast<double>(bytes.count);
  sums.seconds += time.count();
}

void TrialTally::window_ended(const Graph& graph, const Engine& engine,
                              std::span<const TileSize> sizes, std::size_t builds) {
  for (const TaskId task : finished_) {
    const DeviceId device = engine.device_of(task);
    add(graph.task(task), device, engine.duration_of(task),
        caches_.touch(device, cache_, graph.task(task).work, graph.accesses(task), sizes));
  }
  finished_.clear();
  for (const TaskId task : graph.ids()) {
    const DeviceId device = engine.device_of(task);
    if (machine_.devices()[device].is_gpu()) {
      add(graph.task(task), device, engine.duration_of(task), {});
    }
  }
  if (std::exchange(builds_, builds) != builds) {
    sums_.accesses_built += static_cast<double>(count_accesses(graph));
  }
  sums_.effort = engine.effort();
}

void TrialTally::add(const Task& task, DeviceId device, Seconds duration,
                     const sim::CoreCaches::Misses& misses) {
  const double nominal = nominal_seconds(task.work);
  const double seconds = std::max(duration.count() / machine_.devices()[device].slowdown, instant);
  const double log_ratio = std::log(seconds / nominal);
  const auto quarters = [&](double bytes) {
    return static_cast<int>(4 * bytes / (misses.all_bytes + 1));
  };
  const Key key{device, task.kind, static_cast<int>(std::floor(4 * std::log2(nominal))),
                quarters(misses.cold_bytes), quarters(misses.foreign_bytes)};
  add_to(tasks_[key], {1, task.work, misses.cold_bytes, misses.foreign_bytes, seconds, log_ratio,
                       log_ratio * log_ratio});
  sums_.handovers += static_cast<double>(misses.foreign_tiles);
}

TaskClass TrialTally::class_of(const Key& key) const {
  const Kind& kind = layout_.kinds[key.kind];
  return {machine_.devices()[key.device].model,
          kind.name,
          kind.arithmetic,
          key.size,
          key.coldness,
          key.foreignness};
}

// Against the other devices' mean, which has some noise of its own: the last factor takes that out.
std::vector<double> TrialTally::device_deviations(
    const std::map<TaskClass, TaskSums>& classes) const {
  std::map<DeviceId, TaskSums> devices;
  for (const auto& [key, own] : tasks_) {
    const TaskSums& all = classes.at(class_of(key));
    if (all.count == own.count) continue;
    const double others = (all.logs - own.logs) / (all.count - own.count);
    add_to(devices[key.device],
           {.seconds = own.seconds, .logs = own.seconds * (own.logs / own.count - others)});
  }
  const auto count = static_cast<double>(devices.size());
  std::vector<double> deviations;
  deviations.reserve(devices.size());
  for (const auto& [device, sums] : devices) {
    deviations.push_back(sums.logs / sums.seconds * std::sqrt((count - 1) / count));
  }
  return deviations;
}

TrialSums TrialTally::sum_up(Trial trial) const {
  TrialSums sums = sums_;
  sums.trial = std::move(trial);
  for (const auto& [key, more] : tasks_) add_to(sums.tasks[class_of(key)], more);
  sums.device_deviations = device_deviations(sums.tasks);
  return sums;
}

}  // namespace podium::calibration
