// What several policies share.
#pragma once

#include <algorithm>
#include <utility>
#include <vector>

#include "podium/scheduler.hpp"

namespace podium {

inline bool fits(const View& view, TaskId task, DeviceId device) {
  const auto devices = view.devices_for(task);
  return devices.size() == view.devices().size() || std::ranges::binary_search(devices, device);
}

// The device wanted, or if the task is too large for its memory, one that can hold it.
inline DeviceId or_one_that_fits(const View& view, TaskId task, DeviceId wanted) {
  if (fits(view, task, wanted)) return wanted;
  const auto devices = view.devices_for(task);
  return devices[index(view.part(task)) % devices.size()];
}

// Assigns the task, to run before those with less left to do after them. For tasks that are bound
// to one device this is Jackson's rule. Counting a task's own length, as a shared queue should,
// would hold up short tasks that other devices are waiting for behind a long one.
inline void assign_by_tail(View& view, TaskId task, DeviceId device) {
  const Seconds own = view.run_time(task, device) * view.speed(device);
  view.assign(task, device, (view.path_to_end(task) - own).count());
}

// Each task with its negated path_to_end, so the most urgent comes first. `sorted` is for reuse.
using ByUrgency = std::vector<std::pair<Seconds, TaskId>>;
inline const ByUrgency& sort_by_urgency(std::span<const TaskId> tasks, const View& view,
                                        ByUrgency& sorted) {
  sorted.clear();
  for (const TaskId task : tasks) sorted.emplace_back(-view.path_to_end(task), task);
  std::ranges::sort(sorted);
  return sorted;
}

// Where the task should finish first, with `charge(device)` added to each time.
template <class Charge>
DeviceId earliest_finish(const View& view, TaskId task, const Charge& charge) {
  // Settles near ties in favour of the cache that already holds the part.
  constexpr double cold_cache_factor = 1.05;
  const DeviceId warm = view.last_device(view.part(task));
  DeviceId best{};
  Seconds best_score = Seconds::max();
  for (const DeviceId device : view.devices_for(task)) {
    const Seconds start = std::max(view.free_at(device), view.inputs_arrive_at(task, device));
    const double cold = device == warm ? 1 : cold_cache_factor;
    const Seconds score = start + cold * view.run_time(task, device) + charge(device);
    if (score < best_score) {
      best_score = score;
      best = device;
    }
  }
  return best;
}

// Where the part is, or would be, among parts in rising order, such as View::own_parts.
inline std::size_t place_among(std::span<const PartId> parts, PartId part) {
  if (index(part) < parts.size() && parts[index(part)] == part) return index(part);
  return static_cast<std::size_t>(std::ranges::lower_bound(parts, part) - parts.begin());
}

// Equal speeds and one memory: any device is as good as any other, but for its cache.
bool is_uniform(const View& view);

std::vector<double> device_speeds(const View& view);
std::vector<double> rank_speeds(const RankView& view);
// In the order of View::own_parts.
std::vector<Position> own_positions(const View& view);
std::vector<Position> all_positions(const RankView& view);

// From rebalance: gives each device a compact block of this rank's parts, in proportion to its
// speed.
void place_homes_in_blocks(View& view);

// From on_window: owner-computes. Every task goes to its part's home.
void assign_to_homes(View& view);

// For a policy that places homes in blocks before the first window, and then leaves the homes
// alone.
class StartsInBlocks : public Scheduler {
  void rebalance(View& view) final {
    if (!std::exchange(placed_, true)) place_homes_in_blocks(view);
  }

  bool placed_ = false;
};

}  // namespace podium
