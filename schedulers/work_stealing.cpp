// Locality-aware work stealing (Acar, Blelloch and Blumofe, 2000). A ready task is queued on the
// device that last worked on its part, where its data still lies, so a stolen part stays with
// its thief. Parts start in blocks weighted by speed. See StealQueues for the choice of victim.
#include "schedulers/catalog.hpp"
#include "schedulers/placement.hpp"
#include "schedulers/steal_queues.hpp"

namespace podium {
namespace {

class WorkStealing final : public StartsInBlocks {
 public:
  explicit WorkStealing(bool by_path) : by_path_(by_path) {}

 private:
  void on_window(View& view) override { queues_.prepare(view); }

  void on_ready(TaskId task, View& view) override {
    const DeviceId owner = view.last_device(view.part(task));
    const double priority = by_path_ ? view.path_to_end(task).count() : ++pushes_;
    queues_.push(task, queues_.uniform() ? owner : or_one_that_fits(view, task, owner), priority,
                 view);
  }

  std::optional<TaskId> on_request(DeviceId device, View& view) override {
    // Or a part that a slow device once stole could never be stolen back.
    if (queues_.awaits_thief(device, view)) return {};
    if (const auto task = queues_.pop(device, view)) return task;
    return queues_.steal(device, view);
  }

  bool by_path_;
  double pushes_ = 0;
  StealQueues queues_;
};

}  // namespace

SchedulerType work_stealing_scheduler() {
  return {.name = "work-stealing",
          .summary = "Queues each task where its part last ran; idle devices steal when it pays",
          .parameters = {{.name = "order",
                          .type = Parameter::Type::choice,
                          .fallback = "path",
                          .help = "which task a device runs next: the one with the longest path to "
                                  "the end, or the newest",
                          .choices = {"path", "newest"}}},
          .make = [](const Settings& settings) {
            return std::make_unique<WorkStealing>(settings.text("order") == "path");
          }};
}

}  // namespace podium
