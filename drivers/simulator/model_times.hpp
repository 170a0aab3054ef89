// How long one workload's tasks take on one rank's modelled devices, before noise and slowdowns
// that come later.
#pragma once

#include <algorithm>
#include <vector>

#include "drivers/simulator/core_caches.hpp"
#include "suite/cost_model.hpp"
#include "suite/machine_model.hpp"
#include "suite/workload.hpp"

namespace podium::sim {

// At the highest clock.
struct TaskTime {
  Seconds arithmetic;
  Seconds memory;
  // As on a roofline. Otherwise the two add up.
  bool overlap;

  Seconds at(double clock) const {
    return overlap ? std::max(arithmetic / clock, memory) : arithmetic / clock + memory;
  }
  Seconds total() const { return overlap ? std::max(arithmetic, memory) : arithmetic + memory; }
};

class ModelTimes final : public RunTimes {
 public:
  // With `own`, which must outlive it, the times are those that the workload's file lists.
  ModelTimes(const RankModel& rank, const Layout& layout, const OwnDevices* own);

  TaskTime split(const Task& task, DeviceId device) const {
    if (own_ != nullptr) return {own_->run_time(task, device), Seconds{0}, true};
    const Rates& rates = rates_[index(device) * kinds_ + index(task.kind)];
    // Divided, so that a whole number of seconds comes out whole.
    return {rates.per_task + Seconds{task.work.flops / rates.flops_per_second},
            Seconds{task.work.bytes / rates.bytes_per_second}, rates.overlap};
  }
  // However short its tasks, each holds one of the device's streams for the cost of its launch.
  Seconds least_interval(DeviceId device) const { return least_intervals_[device]; }
  // The least factor on its times that a change of speed ever brings, or 1.
  double least_slowdown(DeviceId device) const { return least_slowdowns_[device]; }
  Seconds of(const Task& task, DeviceId device) const override {
    return std::max(split(task, device).total(), least_interval(device));
  }

  Seconds of_misses(KindId kind, DeviceId device, const CoreCaches::Misses& misses) const {
    const Rates& rates = rates_[index(device) * kinds_ + index(kind)];
    return rates.per_cold_byte * misses.cold_bytes + rates.per_foreign_byte * misses.foreign_bytes +
           rates.per_uncached_byte * misses.uncached_bytes;
  }
  // What it would lose if all the other cores were at work.
  Seconds of_crowding(const Task& task, DeviceId device) const {
    return rates_[index(device) * kinds_ + index(task.kind)].per_crowded_byte * task.work.bytes;
  }
  bool prices_crowding() const {
    return std::ranges::any_of(
        rates_, [](const Rates& rates) { return rates.per_crowded_byte > Seconds{0}; });
  }
  bool prices_caches() const {
    return std::ranges::any_of(rates_, [](const Rates& rates) {
      return rates.per_cold_byte + rates.per_foreign_byte + rates.per_uncached_byte > Seconds{0};
    });
  }

  // One of each set of devices whose times are all equal.
  std::span<const DeviceId> distinct_devices() const { return distinct_; }

 private:
  struct Rates {
    Seconds per_task;
    double flops_per_second;
    double bytes_per_second;
    bool overlap;
    Seconds per_cold_byte{0};
    Seconds per_foreign_byte{0};
    Seconds per_uncached_byte{0};
    Seconds per_crowded_byte{0};

    bool operator==(const Rates&) const = default;
  };

  static Rates rates_of(const DeviceModel& model, const Kind& kind, double slowdown);

  const OwnDevices* own_;
  std::size_t kinds_;
  std::vector<Rates> rates_;  // By device, then kind.
  IdVector<DeviceId, Seconds> least_intervals_;
  IdVector<DeviceId, double> least_slowdowns_;
  std::vector<DeviceId> distinct_;
};

}  // namespace podium::sim
