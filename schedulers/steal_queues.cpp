#include "schedulers/steal_queues.hpp"

#include <algorithm>

#include "schedulers/placement.hpp"

namespace podium {
namespace {

// How many of a victim's tasks a thief weighs up.
constexpr std::size_t most_candidates = 8;

}  // namespace

void StealQueues::prepare(const View& view) {
  queues_.resize(view.devices().size());
  uniform_ = is_uniform(view);
  for (Queue& queue : queues_) {
    queue.heap.reserve(std::max<std::size_t>(64, 2 * view.own_parts().size()));
    queue.backlog = Seconds{0};
  }
}

void StealQueues::push(TaskId task, DeviceId device, double priority, const View& view) {
  Queue& queue = queues_[device];
  queue.heap.push_back({static_cast<float>(priority), task});
  std::push_heap(queue.heap.begin(), queue.heap.end());
  if (!uniform_) queue.backlog += view.run_time(task, device);
}

std::optional<TaskId> StealQueues::pop(DeviceId device, const View& view) {
  Queue& queue = queues_[device];
  if (queue.heap.empty()) return {};
  std::pop_heap(queue.heap.begin(), queue.heap.end());
  const TaskId task = queue.heap.back().task;
  queue.heap.pop_back();
  if (!uniform_) queue.backlog -= view.run_time(task, device);
  return task;
}

std::optional<TaskId> StealQueues::steal(DeviceId thief, const View& view) {
  // Devices are numbered along the cache hierarchy, so near numbers are near cores.
  const std::size_t count = queues_.size();
  for (std::size_t step = 1; step < count; ++step) {
    const std::size_t offset = step % 2 == 1 ? (step + 1) / 2 : count - step / 2;
    const auto victim = make_id<DeviceId>((index(thief) + offset) % count);
    if (queues_[victim].heap.empty()) continue;
    if (const auto task = uniform_ ? pop(victim, view) : steal_if_it_pays(thief, victim, view)) {
      return task;
    }
  }
  return {};
}

bool StealQueues::awaits_thief(DeviceId owner, const View& view) const {
  if (uniform_ || queues_[owner].heap.size() != 1) return false;
  const Seconds owner_free = view.free_at(owner);
  if (owner_free <= view.now()) return false;
  const TaskId task = queues_[owner].heap.front().task;
  std::optional<Seconds> owner_done;
  // The tests that cost lookups come last.
  return std::ranges::any_of(view.devices_for(task), [&](DeviceId thief) {
    if (view.speed(thief) <= view.speed(owner)) return false;
    if (!owner_done) owner_done = owner_free + view.run_time(task, owner);
    const Seconds spare = *owner_done - view.free_at(thief) - queues_[thief].backlog;
    if (spare <= Seconds{0}) return false;
    const Seconds for_copies = spare - view.run_time(task, thief);
    // A thief that had to evict would pay for the part again in every step.
    return for_copies > Seconds{0} && view.transfer_time(task, thief) < for_copies &&
           view.missing_bytes(task, thief) <= view.free_bytes(view.memory(thief));
  });
}

std::optional<TaskId> StealQueues::steal_if_it_pays(DeviceId thief, DeviceId victim,
                                                    const View& view) {
  Queue& queue = queues_[victim];
  const Seconds thief_free = view.free_at(thief);
  const Seconds victim_done = view.free_at(victim) + queue.backlog;
  auto best = queue.heap.end();
  double fewest_bytes_a_second = std::numeric_limits<double>::infinity();
  const std::size_t stride = (queue.heap.size() + most_candidates - 1) / most_candidates;
  for (std::size_t at = 0; at < queue.heap.size() && fewest_bytes_a_second > 0; at += stride) {
    const TaskId task = queue.heap[at].task;
    const Seconds run_time = view.run_time(task, thief);
    if (thief_free + run_time >= victim_done || !fits(view, task, thief)) continue;
    const double bytes_a_second =
        static_cast<double>(view.missing_bytes(task, thief).count) / run_time.count();
    if (bytes_a_second >= fewest_bytes_a_second) continue;
    fewest_bytes_a_second = bytes_a_second;
    best = queue.heap.begin() + static_cast<std::ptrdiff_t>(at);
  }
  if (best == queue.heap.end()) return {};
  const TaskId task = best->task;
  const Seconds thief_done =
      std::max(thief_free, view.inputs_arrive_at(task, thief)) + view.run_time(task, thief);
  if (thief_done >= victim_done + view.transfer_time(task, victim)) return {};

  queue.backlog -= view.run_time(task, victim);
  remove_from_heap(queue.heap, best);
  return task;
}

}  // namespace podium
