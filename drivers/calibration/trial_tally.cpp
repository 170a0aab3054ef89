#include "drivers/calibration/trial_tally.hpp"

#include <algorithm>
#include <bit>
#include <cmath>
#include <utility>

#include "drivers/calibration/cache_probe.hpp"
#include "drivers/engine/graph_cache.hpp"
#include "suite/hash.hpp"

namespace podium::calibration {
namespace {

constexpr double instant = 1e-8;
constexpr std::uint64_t tasks_an_eviction = 6;
// Beyond it, evicting the tiles would take far longer than the task.
constexpr double most_evicted_a_byte = 8;

std::span<std::byte> used_bytes(const TaskContext& context, std::size_t number) {
  const std::size_t tile = index(context.accesses[number].tile);
  return {context.addresses[tile], context.sizes[tile].used.count};
}

void add_to(TaskSums& sums, const TaskSums& more) {
  sums.count += more.count;
  sums.work.flops += more.work.flops;
  sums.work.bytes += more.work.bytes;
  sums.cold_bytes += more.cold_bytes;
  sums.foreign_bytes += more.foreign_bytes;
  sums.uncached_bytes += more.uncached_bytes;
  sums.seconds += more.seconds;
  sums.logs += more.logs;
  sums.squared_logs += more.squared_logs;
}

}  // namespace

double nominal_seconds(Work work) { return podium::nominal_seconds(work, instant); }

TrialTally::TrialTally(const Machine& machine, const Layout& layout, sim::CacheSizes capacity,
                       std::uint64_t seed)
    : machine_(machine),
      layout_(layout),
      capacity_(capacity),
      seed_(seed),
      caches_(machine, layout.tiles.size()) {}

bool TrialTally::core_evicts(TaskId task, Work work, const TaskContext& context) const {
  if (capacity_.shared == unlimited || mix(seed_, index(task)) % tasks_an_eviction != 0)
    return false;
  double bytes = 0;
  for (std::size_t k = 0; k < context.accesses.size(); ++k)
    bytes += static_cast<double>(used_bytes(context, k).size());
  if (bytes > most_evicted_a_byte * work.bytes) return false;
  for (std::size_t k = 0; k < context.accesses.size(); ++k) evict(used_bytes(context, k));
  return true;
}

void TrialTally::core_carried(std::size_t copies, Bytes bytes, Seconds time) {
  CopySums& sums = sums_.copies[static_cast<int>(std::bit_width(bytes.count / copies))];
  sums.copies += static_cast<double>(copies);
  sums.bytes += static_cast<double>(bytes.count);
  sums.seconds += time.count();
}

void TrialTally::window_ended(const Graph& graph, const Engine& engine,
                              std::span<const TileSize> sizes, std::size_t builds) {
  seed_ = mix(seed_, 0);
  caches_.open_window(graph, sizes);
  for (const auto& [task, was_evicted] : finished_) {
    const DeviceId device = engine.device_of(task);
    auto misses =
        caches_.touch(device, capacity_, graph.task(task).work, graph.accesses(task), sizes);
    if (was_evicted) {
      misses.cold_bytes = misses.uncached_bytes = misses.all_bytes;
      misses.foreign_bytes = 0;
    }
    add(graph.task(task), device, engine.duration_of(task), misses);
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
  const Key key{device,
                task.kind,
                static_cast<int>(std::floor(4 * std::log2(nominal))),
                quarters(misses.cold_bytes),
                quarters(misses.foreign_bytes),
                quarters(misses.uncached_bytes)};
  add_to(tasks_[key], {1, task.work, misses.cold_bytes, misses.foreign_bytes, misses.uncached_bytes,
                       seconds, log_ratio, log_ratio * log_ratio});
  sums_.handovers += static_cast<double>(misses.foreign_tiles);
}

TaskClass TrialTally::class_of(const Key& key) const {
  const Kind& kind = layout_.kinds[key.kind];
  return {machine_.devices()[key.device].model,
          kind.name,
          kind.arithmetic,
          key.size,
          key.coldness,
          key.foreignness,
          key.uncachedness};
}

// Against the other devices' mean, which has some noise of its own: the last factor takes that out.
// A class says little if either side ran few of it.
std::vector<double> TrialTally::device_deviations(
    const std::map<TaskClass, TaskSums>& classes) const {
  std::map<DeviceId, TaskSums> devices;
  for (const auto& [key, own] : tasks_) {
    const TaskSums& all = classes.at(class_of(key));
    if (all.count == own.count) continue;
    const double others = (all.logs - own.logs) / (all.count - own.count);
    const double weight = all.seconds / all.count * own.count * (1 - own.count / all.count);
    add_to(devices[key.device],
           {.seconds = weight, .logs = weight * (own.logs / own.count - others)});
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
