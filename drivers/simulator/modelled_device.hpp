// One device's line of time: when its tasks run, and what the gaps between them were spent on.
//
// It runs one task at a time, in the order of their launches. Further streams only let the next
// tasks' launch costs pass meanwhile.
#pragma once

#include <algorithm>
#include <optional>
#include <vector>

#include "drivers/simulator/model_times.hpp"
#include "drivers/simulator/power_state.hpp"

namespace podium::sim {

class ModelledDevice {
 public:
  struct Interval {
    Seconds start;
    Seconds end;
  };

  ModelledDevice(const DeviceModel& model, DeviceTimes times,
                 std::vector<TelemetrySample>* samples);

  // Launched and not finished, the running one included.
  std::size_t launched() const { return launched_.size(); }
  TaskId oldest() const { return launched_.front().task; }
  bool is_running() const { return is_running_; }
  const Interval& running() const { return running_; }

  void launch(TaskId task, Seconds now);
  // Starts the oldest task as soon as it can. Its cache misses and crowding add `extra` to its
  // time.
  void start(const TaskTime& time, double luck, Seconds extra, Seconds now);
  void finish();

  // The engine or the policy works on its behalf, after a wait for the lock.
  void decide(Seconds asked, Seconds from, Seconds until) {
    if (starved_since_ < asked) set_starved(true, asked);
    spend(asked, from, times_.lock_wait_s);
    spend(from, until, times_.decision_s);
  }
  // Whether it has nothing to run but a task whose inputs have not come.
  void set_starved(bool starved, Seconds now);
  // A core makes copies itself, between its tasks. Returns when it will have done.
  Seconds carry(Seconds length, Seconds now);
  void unload() { is_carrying_ = false; }
  bool is_carrying() const { return is_carrying_; }

  const DeviceModel& model() const { return *model_; }
  const DeviceTimes& times() const { return times_; }
  PowerState* power() { return power_ ? &*power_ : nullptr; }

 private:
  struct Launch {
    TaskId task;
    Seconds ready;
  };

  // Only time that nothing else has claimed counts, so what a running task hides is free.
  void spend(Seconds from, Seconds until, double& account) {
    if (until <= accounted_) return;
    account += (until - std::max(from, accounted_)).count();
    accounted_ = until;
  }
  Seconds end_of(Seconds start, Seconds length) const;

  const DeviceModel* model_;
  DeviceTimes times_;
  std::optional<PowerState> power_;
  std::vector<Launch> launched_;
  Interval running_{};
  bool is_running_ = false;
  bool is_carrying_ = false;
  Seconds accounted_{0};
  Seconds starved_since_ = Seconds::max();
};

}  // namespace podium::sim
