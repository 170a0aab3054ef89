// The sums that calibration keeps of one live trial. Their size hardly grows with its length.
#pragma once

#include <compare>
#include <map>
#include <string>
#include <utility>
#include <vector>

#include "drivers/calibration/crowding.hpp"
#include "drivers/live/trial_observer.hpp"
#include "drivers/simulator/core_caches.hpp"

namespace podium::calibration {

// No task counts as taking fewer seconds.
inline constexpr double instant = 1e-8;

// Tasks that should take about equally long on one device.
struct TaskClass {
  std::string kind;
  Arithmetic arithmetic = Arithmetic::f32;
  int size = 0;   // Four to each doubling of the nominal time.
  int stage = 0;  // One to each doubling of the window's number.
  // In quarters of its bytes.
  int coldness = 0;
  int foreignness = 0;
  int uncachedness = 0;
  int crowding = 0;  // In quarters of the other cores.

  auto operator<=>(const TaskClass&) const = default;
};

// Times are with the device's slowdown divided out.
struct TaskSums {
  double count = 0;
  Work work;
  double cold_bytes = 0;
  double foreign_bytes = 0;
  double uncached_bytes = 0;
  double crowded_bytes = 0;
  double seconds = 0;
  // Of the logarithm of each task's time over its nominal time.
  double logs = 0;
  double squared_logs = 0;

  TaskSums& operator+=(const TaskSums& more);
};
using TaskTable = std::map<TaskClass, TaskSums>;

// Of the loads of copies that cores carried, which are told apart by size and by crowding.
using CopyClass = std::pair<int, int>;
struct CopySums {
  double copies = 0;
  double bytes = 0;
  double crowded_bytes = 0;
  double seconds = 0;
};

struct TrialSums {
  std::map<DeviceId, TaskTable> tasks;  // Of the devices that ran any.
  std::map<CopyClass, CopySums> copies;
  Effort effort;
  double handovers = 0;
  double accesses_built = 0;
  Trial trial;
};

double nominal_seconds(Work work);

class TrialTally final : public TrialObserver {
 public:
  // The machine and the layout must outlive the tally.
  TrialTally(const Machine& machine, const Layout& layout, sim::CacheSizes capacity,
             std::uint64_t seed);

  // For a few tasks, chosen by the seed. So a problem that fits the caches shows what a larger
  // costs.
  bool core_evicts(TaskId task, Work work, const TaskContext& context) const override;
  void core_finished(TaskId task, Seconds start, bool was_evicted) override {
    finished_.push_back({task, start, was_evicted, copied_.size()});
  }
  void core_carried(DeviceId core, std::span<Transfer* const> load, Seconds start,
                    Seconds time) override;
  void window_ended(const Graph& graph, const Engine& engine, std::span<const TileSize> sizes,
                    std::size_t builds) override;

  TrialSums sum_up(Trial trial) const;

 private:
  struct Key {
    DeviceId device;
    KindId kind;
    int size;
    int stage;
    int coldness;
    int foreignness;
    int uncachedness;
    int crowding;

    auto operator<=>(const Key&) const = default;
  };

  struct Finished {
    TaskId task;
    Seconds start;
    bool was_evicted;
    std::size_t copies_before;
  };
  struct Load {
    std::size_t copies;
    Bytes bytes;
    Span span;
  };

  Span kernel_span(const Finished& finished, const Engine& engine) const;
  Crowding crowding_of_window(const Engine& engine) const;
  void add(const Load& load, double crowding);
  TaskClass class_of(const Key& key) const;
  void add(const Task& task, DeviceId device, Seconds duration,
           const sim::CoreCaches::Misses& misses, double crowding);

  const Machine& machine_;
  const Layout& layout_;
  sim::CacheSizes capacity_;
  std::uint64_t seed_;
  sim::CoreCaches caches_;
  // In the present window.
  std::vector<Finished> finished_;
  std::vector<Load> loads_;
  std::vector<std::pair<DeviceId, Copy>> copied_;
  std::map<Key, TaskSums> tasks_;
  std::size_t windows_ = 0;
  std::size_t builds_ = 0;
  TrialSums sums_;
};

}  // namespace podium::calibration
