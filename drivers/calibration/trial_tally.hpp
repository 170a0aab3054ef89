// The sums that calibration keeps of one live trial. Their size does not depend on its length.
#pragma once

#include <compare>
#include <map>
#include <string>
#include <utility>
#include <vector>

#include "drivers/live/trial_observer.hpp"
#include "drivers/simulator/core_caches.hpp"

namespace podium::calibration {

// Tasks that should take about equally long.
struct TaskClass {
  std::string model;  // Device::model, which is empty for cores.
  std::string kind;
  Arithmetic arithmetic = Arithmetic::f32;
  int size = 0;  // Four to each doubling of the nominal time.
  // In quarters of its bytes.
  int coldness = 0;
  int foreignness = 0;
  int uncachedness = 0;

  auto operator<=>(const TaskClass&) const = default;
};

// Times are with the device's slowdown divided out.
struct TaskSums {
  double count = 0;
  Work work;
  double cold_bytes = 0;
  double foreign_bytes = 0;
  double uncached_bytes = 0;
  double seconds = 0;
  // Of the logarithm of each task's time over its nominal time.
  double logs = 0;
  double squared_logs = 0;
};

// Of the loads of copies that cores carried, which are told apart by size.
struct CopySums {
  double copies = 0;
  double bytes = 0;
  double seconds = 0;
};

struct TrialSums {
  std::map<TaskClass, TaskSums> tasks;
  std::map<int, CopySums> copies;
  // For each device that has like ones: the logarithm of its times over theirs for like tasks.
  std::vector<double> device_deviations;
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
  void core_finished(TaskId task, bool was_evicted) override {
    finished_.emplace_back(task, was_evicted);
  }
  void core_carried(std::size_t copies, Bytes bytes, Seconds time) override;
  void window_ended(const Graph& graph, const Engine& engine, std::span<const TileSize> sizes,
                    std::size_t builds) override;

  TrialSums sum_up(Trial trial) const;

 private:
  struct Key {
    DeviceId device;
    KindId kind;
    int size;
    int coldness;
    int foreignness;
    int uncachedness;

    auto operator<=>(const Key&) const = default;
  };

  TaskClass class_of(const Key& key) const;
  std::vector<double> device_deviations(const std::map<TaskClass, TaskSums>& classes) const;
  void add(const Task& task, DeviceId device, Seconds duration,
           const sim::CoreCaches::Misses& misses);

  const Machine& machine_;
  const Layout& layout_;
  sim::CacheSizes capacity_;
  std::uint64_t seed_;
  sim::CoreCaches caches_;
  std::vector<std::pair<TaskId, bool>> finished_;
  std::map<Key, TaskSums> tasks_;
  std::size_t builds_ = 0;
  TrialSums sums_;
};

}  // namespace podium::calibration
