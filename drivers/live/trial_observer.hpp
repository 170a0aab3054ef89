// What calibration sees of a live trial, beyond its record.
#pragma once

#include <span>

#include "drivers/engine/engine.hpp"
#include "drivers/live/transfers.hpp"

namespace podium {

class TrialObserver {
 public:
  // On the task's core, with no lock. It may empty the caches of the task's tiles, and then says
  // so. That is no part of the task's time.
  virtual bool core_evicts(TaskId task, Work work, const TaskContext& context) const = 0;
  // These two are called under the engine's lock, on the clock, so they must be quick.
  virtual void core_finished(TaskId task, Seconds start, bool was_evicted) = 0;
  virtual void core_carried(DeviceId core, std::span<Transfer* const> load, Seconds start,
                            Seconds time) = 0;
  // Off the clock. `builds` counts the graphs built so far, by earlier trials too.
  virtual void window_ended(const Graph& graph, const Engine& engine,
                            std::span<const TileSize> sizes, std::size_t builds) = 0;

 protected:
  ~TrialObserver() = default;
};

}  // namespace podium
