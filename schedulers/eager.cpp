// Eager list scheduling (Graham, 1966): one queue that all devices share. A device with room takes
// the ready task that has the longest path to the window's end. It never leaves a device idle
// while a task is ready, and pays no heed to speed or to where data lies.
#include <algorithm>

#include "schedulers/catalog.hpp"
#include "schedulers/placement.hpp"
#include "schedulers/task_heap.hpp"

namespace podium {
namespace {

class Eager final : public Scheduler {
  void on_window(View& view) override { heap_.reserve(view.task_count()); }

  void on_ready(TaskId task, View& view) override {
    heap_.push_back({view.path_to_end(task).count(), task});
    std::push_heap(heap_.begin(), heap_.end());
  }

  std::optional<TaskId> on_request(DeviceId device, View& view) override {
    // Tasks too large for this device are set aside past `end`, and then put back.
    std::optional<TaskId> taken;
    auto end = heap_.end();
    while (!taken && end != heap_.begin()) {
      std::pop_heap(heap_.begin(), end--);
      if (fits(view, end->task, device)) taken = end->task;
    }
    if (taken) end = heap_.erase(end);
    while (end != heap_.end()) std::push_heap(heap_.begin(), ++end);
    return taken;
  }

  std::vector<Urgent<double>> heap_;
};

}  // namespace

SchedulerType eager_scheduler() {
  return {.name = "eager",
          .summary = "One shared queue, longest path to the end first",
          .make = [](const Settings&) { return std::make_unique<Eager>(); }};
}

}  // namespace podium
