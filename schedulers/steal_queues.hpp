// A queue of ready tasks for each device, from which the others steal when they run dry.
//
// An owner takes its most urgent task. A thief visits the nearest devices first. Where devices are
// alike it takes the victim's next task; where they differ, it takes the one that is cheapest to
// bring over, and only if it would finish it before the victim could. That keeps a slow device
// from holding up the end of a window, and data from moving for no gain.
#pragma once

#include <optional>
#include <vector>

#include "podium/scheduler.hpp"
#include "schedulers/task_heap.hpp"
#include "suite/ids.hpp"

namespace podium {

class StealQueues {
 public:
  // From on_window.
  void prepare(const View& view);

  void push(TaskId task, DeviceId device, double priority, const View& view);
  std::optional<TaskId> pop(DeviceId device, const View& view);
  std::optional<TaskId> steal(DeviceId thief, const View& view);
  // Whether the owner is busy, and has one task left that a faster device has room for and would
  // finish sooner. A task that a device has taken ahead of time cannot be stolen.
  bool awaits_thief(DeviceId owner, const View& view) const;

  // Whether all devices have the same speed and memory.
  bool uniform() const { return uniform_; }

 private:
  struct alignas(128) Queue {
    std::vector<Urgent<float>> heap;
    Seconds backlog{0};  // Kept only where devices differ.
  };

  std::optional<TaskId> steal_if_it_pays(DeviceId thief, DeviceId victim, const View& view);

  IdVector<DeviceId, Queue> queues_;
  bool uniform_ = true;
};

}  // namespace podium
