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

constexpr std::uint64_t tasks_an_eviction = 6;
// Beyond it, evicting the tiles would take far longer than the task.
constexpr double most_evicted_a_byte = 8;

int quarters(double share) { return std::min(3, static_cast<int>(4 * share)); }

std::span<std::byte> used_bytes(const TaskContext& context, std::size_t number) {
  const std::size_t tile = index(context.accesses[number].tile);
  return {context.addresses[tile], context.sizes[tile].used.count};
}

}  // namespace

TaskSums& TaskSums::operator+=(const TaskSums& more) {
  count += more.count;
  work.flops += more.work.flops;
  work.bytes += more.work.bytes;
  cold_bytes += more.cold_bytes;
  foreign_bytes += more.foreign_bytes;
  uncached_bytes += more.uncached_bytes;
  crowded_bytes += more.crowded_bytes;
  seconds += more.seconds;
  logs += more.logs;
  squared_logs += more.squared_logs;
  return *this;
}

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

void TrialTally::core_carried(DeviceId core, std::span<Transfer* const> load, Seconds start,
                              Seconds time) {
  Bytes bytes;
  for (const Transfer* transfer : load) {
    copied_.emplace_back(core, transfer->copy);
    bytes += transfer->copy.bytes;
  }
  loads_.push_back({load.size(), bytes, {start, time}});
}

// A slowed core only spins for the rest of its task.
Span TrialTally::kernel_span(const Finished& finished, const Engine& engine) const {
  const Device& device = machine_.devices()[engine.device_of(finished.task)];
  return {finished.start, engine.duration_of(finished.task) / device.slowdown};
}

Crowding TrialTally::crowding_of_window(const Engine& engine) const {
  std::vector<Span> work;
  work.reserve(finished_.size() + loads_.size());
  for (const Finished& finished : finished_) work.push_back(kernel_span(finished, engine));
  for (const Load& load : loads_) work.push_back(load.span);
  return {work,
          static_cast<std::size_t>(std::ranges::count(machine_.devices(), false, &Device::is_gpu))};
}

void TrialTally::add(const Load& load, double crowding) {
  const auto size = static_cast<int>(std::bit_width(load.bytes.count / load.copies));
  const auto bytes = static_cast<double>(load.bytes.count);
  CopySums& sums = sums_.copies[{size, quarters(crowding)}];
  sums.copies += static_cast<double>(load.copies);
  sums.bytes += bytes;
  sums.crowded_bytes += crowding * bytes;
  sums.seconds += load.span.length.count();
}

void TrialTally::window_ended(const Graph& graph, const Engine& engine,
                              std::span<const TileSize> sizes, std::size_t builds) {
  seed_ = mix(seed_, 0);
  caches_.open_window(graph, sizes);
  const Crowding crowding = crowding_of_window(engine);
  for (const Load& load : loads_) add(load, crowding.during(load.span));
  loads_.clear();
  std::size_t next = 0;
  const auto copy_up_to = [&](std::size_t end) {
    for (; next < end; ++next) caches_.copy(copied_[next].first, copied_[next].second);
  };
  for (const Finished& finished : finished_) {
    copy_up_to(finished.copies_before);
    const TaskId task = finished.task;
    const DeviceId device = engine.device_of(task);
    auto misses =
        caches_.touch(device, capacity_, graph.task(task).work, graph.accesses(task), sizes);
    if (finished.was_evicted) {
      misses.cold_bytes = misses.uncached_bytes = misses.all_bytes;
      misses.foreign_bytes = 0;
    }
    add(graph.task(task), device, engine.duration_of(task), misses,
        crowding.during(kernel_span(finished, engine)));
  }
  copy_up_to(copied_.size());
  copied_.clear();
  finished_.clear();
  for (const TaskId task : graph.ids()) {
    const DeviceId device = engine.device_of(task);
    if (machine_.devices()[device].is_gpu()) {
      add(graph.task(task), device, engine.duration_of(task), {}, 0);
    }
  }
  if (std::exchange(builds_, builds) != builds) {
    sums_.accesses_built += static_cast<double>(count_accesses(graph));
  }
  sums_.effort = engine.effort();
  ++windows_;
}

void TrialTally::add(const Task& task, DeviceId device, Seconds duration,
                     const sim::CoreCaches::Misses& misses, double crowding) {
  const double nominal = nominal_seconds(task.work);
  const double seconds = std::max(duration.count() / machine_.devices()[device].slowdown, instant);
  const double log_ratio = std::log(seconds / nominal);
  const double all_bytes = misses.all_bytes + 1;
  const Key key{device,
                task.kind,
                static_cast<int>(std::floor(4 * std::log2(nominal))),
                static_cast<int>(std::bit_width(windows_)),
                quarters(misses.cold_bytes / all_bytes),
                quarters(misses.foreign_bytes / all_bytes),
                quarters(misses.uncached_bytes / all_bytes),
                quarters(crowding)};
  tasks_[key] += {1,
                  task.work,
                  misses.cold_bytes,
                  misses.foreign_bytes,
                  misses.uncached_bytes,
                  crowding * task.work.bytes,
                  seconds,
                  log_ratio,
                  log_ratio * log_ratio};
  sums_.handovers += static_cast<double>(misses.foreign_tiles);
}

TaskClass TrialTally::class_of(const Key& key) const {
  const Kind& kind = layout_.kinds[key.kind];
  return {kind.name,    kind.arithmetic, key.size,         key.stage,
          key.coldness, key.foreignness, key.uncachedness, key.crowding};
}

TrialSums TrialTally::sum_up(Trial trial) const {
  TrialSums sums = sums_;
  sums.trial = std::move(trial);
  for (const auto& [key, more] : tasks_) sums.tasks[key.device][class_of(key)] += more;
  return sums;
}

}  // namespace podium::calibration
