// Ready tasks that have no slot yet, kept by stage and by the device that last ran their part.
#pragma once

#include <bitset>
#include <vector>

#include "schedulers/aro/meter.hpp"
#include "schedulers/task_heap.hpp"

namespace podium::aro {

using Stages = std::bitset<stage_count>;

class WaitingRoom {
 public:
  explicit WaitingRoom(std::size_t devices) : lines_(devices) {}

  void add(TaskId task, const View& view);
  // From stages of which one at least has a task. Of the most urgent few that the device last ran,
  // or failing those another device, it is the one that lacks the fewest bytes there.
  TaskId take(Stages stages, DeviceId device, const View& view);

 private:
  using Entry = Urgent<double>;
  // A heap for each stage.
  using Lines = std::array<std::vector<Entry>, stage_count>;

  static std::size_t count(const Lines& lines, Stages stages);
  Lines& lines_for(Stages stages, DeviceId device);

  std::vector<Lines> lines_;
};

}  // namespace podium::aro
