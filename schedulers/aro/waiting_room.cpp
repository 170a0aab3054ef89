#include "schedulers/aro/waiting_room.hpp"

#include <algorithm>

namespace podium::aro {
namespace {

// The first three levels of a heap.
constexpr std::size_t candidates = 7;

}  // namespace

void WaitingRoom::add(TaskId task, const View& view) {
  std::vector<Entry>& line =
      lines_[index(view.last_device(view.part(task)))][stage_of(view.kind(task))];
  line.push_back({view.path_to_end(task).count(), task});
  std::push_heap(line.begin(), line.end());
}

std::size_t WaitingRoom::count(const Lines& lines, Stages stages) {
  std::size_t tasks = 0;
  for (std::size_t stage = 0; stage < stage_count; ++stage) {
    if (stages[stage]) tasks += lines[stage].size();
  }
  return tasks;
}

WaitingRoom::Lines& WaitingRoom::lines_for(Stages stages, DeviceId device) {
  if (count(lines_[index(device)], stages) > 0) return lines_[index(device)];
  return *std::ranges::max_element(lines_, {},
                                   [&](const Lines& lines) { return count(lines, stages); });
}

TaskId WaitingRoom::take(Stages stages, DeviceId device, const View& view) {
  Lines& lines = lines_for(stages, device);
  std::size_t most_urgent = stage_count;
  for (std::size_t stage = 0; stage < stage_count; ++stage) {
    if (!stages[stage] || lines[stage].empty()) continue;
    if (most_urgent == stage_count || lines[most_urgent][0] < lines[stage][0]) most_urgent = stage;
  }
  std::vector<Entry>& line = lines[most_urgent];
  auto best = line.begin();
  const auto last = best + static_cast<std::ptrdiff_t>(std::min(line.size(), candidates));
  Bytes least = line.size() > 1 ? view.missing_bytes(best->task, device) : Bytes{};
  for (auto entry = best + 1; entry != last && least > Bytes{}; ++entry) {
    const Bytes missing = view.missing_bytes(entry->task, device);
    if (missing >= least) continue;
    least = missing;
    best = entry;
  }
  const TaskId task = best->task;
  remove_from_heap(line, best);
  return task;
}

}  // namespace podium::aro
