#include "drivers/simulator/modelled_device.hpp"

#include <utility>

namespace podium::sim {

ModelledDevice::ModelledDevice(const DeviceModel& model, DeviceTimes times,
                               std::vector<TelemetrySample>* samples)
    : model_(&model), times_(std::move(times)) {
  if (model.power) power_.emplace(*model.power, times_.name, samples);
}

void ModelledDevice::launch(TaskId task, Seconds now) {
  set_starved(false, now);
  launched_.push_back({task, now + model_->launch_cost});
}

void ModelledDevice::start(const TaskTime& time, double luck, Seconds extra, Seconds now) {
  const Seconds start = std::max({now, launched_.front().ready, accounted_});
  const double clock = power_ ? power_->clock() : 1;
  const Seconds length = (clock < 1 ? time.at(clock) : time.total()) + extra;
  running_ = {start, end_of(start, luck * length)};
  is_running_ = true;
  spend(start, running_.end, times_.busy_s);
  if (power_) power_->run(start, running_.end, time.memory);
}

void ModelledDevice::finish() {
  launched_.erase(launched_.begin());
  is_running_ = false;
  ++times_.tasks;
}

// A change of speed also catches the task that is running.
Seconds ModelledDevice::end_of(Seconds start, Seconds length) const {
  double slowdown = 1;
  for (const SpeedChange& change : model_->changes) {
    if (change.at >= start + length * slowdown) break;
    if (change.at > start) length -= (change.at - std::exchange(start, change.at)) / slowdown;
    slowdown = change.slowdown;
  }
  return start + length * slowdown;
}

void ModelledDevice::set_starved(bool starved, Seconds now) {
  if (starved_since_ < now) spend(starved_since_, now, times_.transfer_s);
  starved_since_ = starved ? now : Seconds::max();
}

Seconds ModelledDevice::carry(Seconds length, Seconds now) {
  set_starved(false, now);
  is_carrying_ = true;
  const Seconds start = std::max(now, accounted_);
  spend(start, start + length, times_.transfer_s);
  return start + length;
}

}  // namespace podium::sim
