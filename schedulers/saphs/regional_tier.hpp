// The regional tier: picks each task's device while the window runs.
//
// A ready task waits on its part's device. A device with none waiting looks at the nearest that
// have some. It takes over a part if the window would end sooner by more than the time to move all
// the part's bytes, or if it would finish the task sooner and the part is light to move. Otherwise
// an idle device may borrow the one task, if that repays sending the data back as well. Times count
// each device's slowness, its sensors' handicap, and evictions from a full memory.
#pragma once

#include <optional>
#include <utility>
#include <vector>

#include "schedulers/saphs/feedback.hpp"
#include "schedulers/saphs/ledger.hpp"
#include "schedulers/saphs/sensors.hpp"
#include "schedulers/task_heap.hpp"

namespace podium::saphs {

class RegionalTier {
 public:
  RegionalTier(Ledger& ledger, const Feedback& feedback) : ledger_(ledger), feedback_(feedback) {}

  void open_window(const View& view);
  // False if every part is too heavy to move within this window, and tasks have few predecessors.
  // They are then better assigned at once, so that their inputs travel early.
  bool is_worthwhile(const View& view) const;
  void read_sensors(const View& view);
  void keep(TaskId task, const View& view);
  std::optional<TaskId> next_for(DeviceId device, const View& view);

 private:
  struct Waiting : Urgent<float> {
    double seconds;
  };
  struct alignas(128) Device {
    std::vector<Waiting> heap;
    double waiting_s = 0;
    Sensors sensors;
    // The changes, and its queue's length, when it last looked for others' tasks.
    std::pair<std::size_t, std::size_t> searched_in;
  };
  // In seconds from now.
  struct Outlook {
    DeviceId device;
    bool is_idle;
    double slowness;
    double free;     // Of the tasks that it has been handed.
    double cleared;  // Of those that wait for it, too.
    double done;     // Of the whole window, weighed by its share.
  };
  // A waiting task, and the grounds on which a helper might take it.
  struct Offer {
    std::size_t place;  // In the heap.
    double run;
    double window_saving;  // 0 if it would not repay the move.
    bool may_move;
    bool may_borrow;
    Bytes missing;
  };

  Outlook outlook_of(DeviceId device, const View& view) const;
  TaskId take(DeviceId from, std::size_t place);
  std::optional<TaskId> relieve(const Outlook& helper, const Outlook& loaded, const View& view);
  // Nothing if no ground could hold. It leaves the task's inputs alone, which are dear to look up.
  std::optional<Offer> offer_of(std::size_t place, const Outlook& helper, const Outlook& loaded,
                                const View& view) const;
  // Takes the task, if a ground still holds with the time for its inputs.
  std::optional<TaskId> accept(const Offer& offer, const Outlook& helper, const Outlook& loaded,
                               const View& view);

  Ledger& ledger_;
  const Feedback& feedback_;
  IdVector<DeviceId, Device> devices_;
  std::vector<DeviceId> loaded_;  // Those with tasks waiting, in rising order.
  std::size_t changes_ = 0;       // To the heaps.
};

}  // namespace podium::saphs
