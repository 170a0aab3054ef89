#include "drivers/engine/engine.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <bit>
#include <utility>

#include "drivers/engine/footprint.hpp"

namespace podium {

Engine::Engine(const EngineSetup& setup)
    : layout_(setup.layout),
      tiles_(setup.tiles ? setup.tiles : std::make_shared<TileIndex>(layout_)),
      machine_(setup.machine),
      costs_(setup.costs),
      sizes_(setup.sizes),
      scheduler_(setup.scheduler),
      seed_(setup.seed),
      telemetry_(setup.telemetry),
      graph_(&no_graph_),
      no_graph_(),
      devices_in_(machine_.memories().size()),
      mover_(setup.mover),
      parts_(layout_, *tiles_, sizes_,
             setup.ownership != nullptr ? *setup.ownership : Ownership(layout_),
             machine_.devices().size()),
      coherence_(machine_.memories().size() > 1
                     ? std::make_optional<Coherence>(machine_, sizes_, mover_, tiles_->arrays())
                     : std::nullopt),
      messages_({coherence_ ? &*coherence_ : nullptr, mover_, machine_, parts_, sizes_,
                 setup.direct_messages_from}) {
  const auto capacity_of = [&](DeviceId id) {
    return machine_.memories()[machine_.devices()[id].memory].capacity;
  };
  for (const DeviceId id : machine_.devices().ids()) {
    const Device& device = machine_.devices()[id];
    devices_.add({device.memory, static_cast<std::uint32_t>(device.lookahead),
                  static_cast<std::uint32_t>(device.streams)});
    devices_[id].staged.reserve(std::max<std::size_t>(device.lookahead, 32));  // Whole lines.
    devices_[id].newly_ready.reserve(32 + 2 * parts_.own().size());
    devices_[id].queue.reserve(32 + 2 * parts_.own().size());
    all_devices_.push_back(id);
    devices_in_[device.memory].push_back(id);
    capacities_.push_back(capacity_of(id));
    looks_ahead_ |= device.lookahead > 1;
    double best_speed = 0;
    for (const KindId kind : layout_.kinds.ids()) {
      best_speed = std::max(best_speed, costs_.speed(kind, id));
    }
    total_speed_ += best_speed;
  }
  idle_devices_ = static_cast<std::uint32_t>(devices_.size());
  for (const PartId part : parts_.in_reach()) admit(part);

  std::ranges::sort(capacities_);
  capacities_.erase(std::ranges::unique(capacities_).begin(), capacities_.end());
  for (const Bytes capacity : capacities_) {
    std::ranges::copy_if(all_devices_, std::back_inserter(devices_by_capacity_.emplace_back()),
                         [&](DeviceId id) { return capacity_of(id) >= capacity; });
  }
}

void Engine::admit(PartId part) {
  if (!coherence_) return;
  for (const TileId tile : tiles_->of(part)) {
    coherence_->admit(tile, layout_.tiles[tile].is_slice());
  }
}

void Engine::adopt(const Ownership& ownership, PartTable::Costs arrivals) {
  for (const PartId part : ownership.visited()) {
    if (!std::ranges::binary_search(parts_.in_reach(), part)) admit(part);
  }
  parts_.adopt(ownership, arrivals);
}

void Engine::rebalance(Seconds now) {
  now_ = now;
  graph_ = &no_graph_;
  rebalancing_ = true;
  ask_policy([&] { scheduler_.rebalance(view_); });
  rebalancing_ = false;
}

void Engine::open_window(const Graph& graph, Seconds now) {
  now_ = now;
  graph_ = &graph;
  ++windows_;
  unfinished_ = static_cast<std::uint32_t>(graph.size() + graph.messages().size());
  view_.forget_window();
  classify_footprints();
  tasks_.resize(graph.size());
  for (const TaskId task : graph.ids()) {
    tasks_[task] = {.waiting_for = static_cast<std::uint32_t>(graph.predecessors(task).size()),
                    .device = no_id<DeviceId>};
  }
  for (const MessageId message : graph.messages().ids()) {
    for (const TaskId task : graph.tasks_after(message)) ++tasks_[task].waiting_for;
  }
  for (DeviceState& device : devices_) {
    device.planned.clear();
    device.next_planned = device.next_order = 0;
    device.backlog = device.running = device.chain = 0;
  }

  messages_.open_window(graph, now);
  ask_policy([&] { scheduler_.on_window(view_); });
  for (const TaskId task : graph.ids()) {
    if (tasks_[task].waiting_for == 0) become_ready(task, devices_.front().newly_ready);
  }
  announce_ready(devices_.front().newly_ready);
  if (unfinished_ == 0) close_window();
}

void Engine::classify_footprints() {
  capacity_class_.clear();
  std::size_t tasks_held = 0;
  for (const DeviceState& device : devices_)
    tasks_held = std::max<std::size_t>(tasks_held, device.lookahead);
  // Only the host's memory, which has no limit, serves several devices.
  if (!coherence_ || coherence_->expect({graph_->largest_scratch().count * tasks_held})) return;
  const Memory& largest = largest_memory(machine_);
  const Bytes arrays = tiles_->arrays();
  for (const TaskId task : graph_->ids()) {
    const Bytes footprint = footprint_within(largest, layout_, *graph_, task, sizes_, arrays);
    capacity_class_.add(static_cast<std::uint8_t>(std::ranges::lower_bound(capacities_, footprint) -
                                                  capacities_.begin()));
  }
}

std::span<const DeviceId> Engine::devices_for(TaskId task) const {
  return capacity_class_.empty() ? all_devices_ : devices_by_capacity_[capacity_class_[task]];
}

void Engine::commit(TaskId task, DeviceId device) {
  if (index(task) >= graph_->size()) {
    throw PolicyError(fmt::format("placed task {}, which is not in the window", index(task)));
  }
  if (tasks_[task].device != no_id<DeviceId>) {
    throw PolicyError(fmt::format("placed task {} twice", index(task)));
  }
  if (index(device) >= devices_.size() ||
      (!capacity_class_.empty() && !std::ranges::binary_search(devices_for(task), device))) {
    throw PolicyError(fmt::format("placed task {} on device {}, which is not in devices_for",
                                  index(task), index(device)));
  }
  tasks_[task].device = device;
  if (tasks_[task].stage == Stage::ready) --kept_;
}

void Engine::place(TaskId task, DeviceId device, double priority, bool planned) {
  commit(task, device);
  view_.forget_forecast();
  TaskState& state = tasks_[task];
  state.priority = priority;
  state.planned = planned;
  if (planned) devices_[device].planned.push_back(task);
  if (state.stage == Stage::ready) {
    enqueue(task);
  } else {
    prefetch(task);
  }
}

// The task is ready and has its device.
void Engine::account(TaskId task) {
  TaskState& state = tasks_[task];
  DeviceState& device = devices_[state.device];
  state.stage = Stage::queued;
  state.predicted = static_cast<float>(costs_.predict(graph_->task(task), state.device).count());
  device.backlog += state.predicted;
  ++device.pending;
}

void Engine::enqueue(TaskId task) {
  account(task);
  prefetch(task);
  const TaskState& state = tasks_[task];
  if (state.planned) return;
  DeviceState& device = devices_[state.device];
  device.queue.push_back({state.priority, device.next_order++, task});
  std::push_heap(device.queue.begin(), device.queue.end());
}

void Engine::become_ready(TaskId task, std::vector<TaskId>& unplaced) {
  ++unstaged_;
  if (tasks_[task].device != no_id<DeviceId>) {
    enqueue(task);
    return;
  }
  tasks_[task].stage = Stage::ready;
  ++kept_;
  unplaced.push_back(task);
}

void Engine::announce_ready(std::vector<TaskId>& unplaced) {
  if (unplaced.empty()) return;
  calls_ += unplaced.size() - 1;  // Each counts as a call.
  ask_policy([&] { scheduler_.on_ready_batch(unplaced, view_); });
  unplaced.clear();
}

bool Engine::has_been_produced(const Access& access) const {
  if (const auto message = as_message(access.producer)) return messages_.is_complete(*message);
  return access.producer == no_id<TaskId> || tasks_[access.producer].stage == Stage::finished;
}

// Starts moving the inputs that exist: all of them, or just those that one task has produced.
void Engine::prefetch(TaskId task, std::optional<TaskId> only_from) {
  if (!coherence_) return;
  const MemoryId memory = devices_[tasks_[task].device].memory;
  for (const Access& access : graph_->accesses(task)) {
    if (only_from && access.producer != *only_from) continue;
    ++lookups_;
    const bool exists = only_from || has_been_produced(access);
    if (access.reads() && exists) coherence_->prefetch(access.tile, memory, now_);
  }
}

void Engine::dispatch(DeviceId first, Seconds now) {
  now_ = now;
  if (unstaged_ > 0 && devices_[first].held == 0) stage_next(first);
  const std::size_t count = devices_.size();
  const auto in_turn = [&](std::size_t k) {
    const std::size_t at = index(first) + k;
    return make_id<DeviceId>(at < count ? at : at - count);
  };
  // An idle device is asked again after another has been served: what a policy gives one device
  // may release work for the rest.
  for (bool served = true; served;) {
    served = false;
    for (std::size_t k = 1; k <= count && unstaged_ > 0 && idle_devices_ > 0; ++k) {
      if (devices_[in_turn(k)].held == 0) served |= stage_next(in_turn(k));
    }
  }
  for (bool served = looks_ahead_; served;) {
    served = false;
    for (std::size_t k = 0; k < count && unstaged_ > 0; ++k) {
      const DeviceState& device = devices_[in_turn(k)];
      if (device.held < device.lookahead) served |= stage_next(in_turn(k));
    }
  }
}

std::optional<TaskId> Engine::request(DeviceId id) {
  std::optional<TaskId> task;
  ask_policy([&] { task = scheduler_.on_request(id, view_); });
  if (!task) return {};
  commit(*task, id);
  if (tasks_[*task].stage != Stage::ready) {
    throw PolicyError(fmt::format("handed over task {}, which is not ready", index(*task)));
  }
  return task;
}

bool Engine::stage_next(DeviceId id) {
  DeviceState& device = devices_[id];
  const auto planned_is_ready = [&] {
    return device.next_planned < device.planned.size() &&
           tasks_[device.planned[device.next_planned]].stage == Stage::queued;
  };
  if (kept_ > 0 && device.queue.empty() && !planned_is_ready()) {
    if (const auto task = request(id)) {
      account(*task);
      device.queue.push_back({0, device.next_order++, *task});
      std::push_heap(device.queue.begin(), device.queue.end());
    }
  }
  const bool from_plan = planned_is_ready();
  if (!from_plan && device.queue.empty()) return false;
  const TaskId task = from_plan ? device.planned[device.next_planned] : device.queue.front().task;

  device.has_news = true;
  if (coherence_) {
    lookups_ += 4 * graph_->accesses(task).size();  // To stage, test, launch and finish.
    device.short_of_room =
        !coherence_->stage(graph_->accesses(task), graph_->task(task).scratch, device.memory, now_);
    if (device.short_of_room) return false;
  }
  if (from_plan) {
    ++device.next_planned;
  } else {
    std::pop_heap(device.queue.begin(), device.queue.end());
    device.queue.pop_back();
  }
  tasks_[task].stage = Stage::started;
  device.staged.push_back(task);
  if (device.held++ == 0) --idle_devices_;
  --unstaged_;
  return true;
}

bool Engine::has_stream(TaskId task, const DeviceState& device) const {
  if (device.streams == 1) return true;
  const std::uint8_t picked = tasks_[task].stream;
  if (picked == any_stream)
    return std::cmp_less(std::countr_one(device.busy_streams), device.streams);
  return (device.busy_streams >> picked % device.streams & 1) == 0;
}

void Engine::take_stream(TaskId task, DeviceState& device) {
  std::uint8_t& stream = tasks_[task].stream;
  if (device.streams == 1) {
    stream = 0;
    return;
  }
  const auto first_free = static_cast<std::uint32_t>(std::countr_one(device.busy_streams));
  stream = static_cast<std::uint8_t>(stream == any_stream ? first_free : stream % device.streams);
  device.busy_streams |= 1U << stream;
}

std::optional<TaskId> Engine::launch(DeviceId id) {
  DeviceState& device = devices_[id];
  auto chosen = device.staged.begin();
  if (coherence_) {
    const auto first_that = [&](auto has_inputs) {
      return std::ranges::find_if(device.staged, [&](TaskId task) {
        const bool may_overtake = !tasks_[task].planned || task == device.staged.front();
        return may_overtake && has_stream(task, device) &&
               ((*coherence_).*has_inputs)(graph_->accesses(task), device.memory);
      });
    };
    chosen = first_that(&Coherence::has_inputs);
    if (chosen == device.staged.end() && promises_) chosen = first_that(&Coherence::has_promises);
  }
  if (chosen == device.staged.end()) return {};
  const TaskId task = *chosen;
  device.staged.erase(chosen);
  take_stream(task, device);
  if (coherence_) coherence_->launch(graph_->accesses(task), device.memory);
  device.backlog -= tasks_[task].predicted;
  device.running += tasks_[task].predicted;
  device.last_launch = now_;
  device.running_until = std::max(device.running_until, now_) + Seconds{tasks_[task].predicted};
  return task;
}

void Engine::finish(TaskId task, Seconds duration, Seconds now) {
  // Another core wrote these last. Asking for them all at once overlaps the cache misses.
  for (const TaskId successor : graph_->successors(task)) __builtin_prefetch(&tasks_[successor], 1);
  now_ = now;
  TaskState& state = tasks_[task];
  const DeviceId id = state.device;
  DeviceState& device = devices_[id];
  const Task& details = graph_->task(task);
  state.stage = Stage::finished;
  state.duration = static_cast<float>(duration.count());
  --device.pending;
  device.has_news = true;
  device.busy_streams &= ~(1U << state.stream);
  if (--device.held == 0) ++idle_devices_;
  // However wrong the predictions have been, no more is left than the running tasks.
  device.running -= state.predicted;
  device.running_until = std::min(device.running_until, now + Seconds{device.running});
  if (coherence_) coherence_->finish(graph_->accesses(task), details.scratch, device.memory);

  const double scaled = duration.count() * costs_.speed(details.kind, id);
  const float chain = state.chain + static_cast<float>(scaled);
  device.chain = std::max<double>(device.chain, chain);
  parts_.record_task(details.part, id, scaled);

  messages_.after_task(task, now);
  ask_policy([&] { scheduler_.on_finish(task, id, view_); });
  for (const TaskId successor : graph_->successors(task)) {
    TaskState& next = tasks_[successor];
    next.chain = std::max(next.chain, chain);
    if (--next.waiting_for == 0) {
      become_ready(successor, device.newly_ready);
    } else if (coherence_ && next.device != no_id<DeviceId> &&
               devices_[next.device].memory != device.memory) {
      prefetch(successor, task);
    }
  }
  announce_ready(device.newly_ready);
  count_down();
}

void Engine::deliver(MessageId message, Seconds now) {
  now_ = now;
  messages_.complete(message);
  std::vector<TaskId>& unplaced = devices_.front().newly_ready;
  for (const TaskId task : graph_->tasks_after(message)) {
    if (--tasks_[task].waiting_for == 0) {
      become_ready(task, unplaced);
    } else if (tasks_[task].device != no_id<DeviceId>) {
      prefetch(task, as_producer(message));
    }
  }
  announce_ready(unplaced);
  count_down();
}

bool Engine::enter_barrier() {
  if (graph_ == &no_graph_ || in_barrier_) {
    throw PolicyError("entered a barrier outside a window, or before it had passed the last");
  }
  if (mover_.enter_barrier()) return true;
  in_barrier_ = true;
  ++unfinished_;
  return false;
}

void Engine::pass_barrier(Seconds now) {
  now_ = now;
  in_barrier_ = false;
  ask_policy([&] { scheduler_.on_barrier(view_); });
  count_down();
}

void Engine::count_down() {
  if (--unfinished_ == 0) close_window();
}

void Engine::close_window() {
  if (layout_.kinds.size() > 1) {
    parts_.forget_mixes();
    for (const TaskId task : graph_->ids()) {
      const Task& details = graph_->task(task);
      const double speed = costs_.speed(details.kind, tasks_[task].device);
      parts_.add_to_mix(details.part, details.kind, tasks_[task].duration * speed);
    }
  }
  const double work = parts_.close_window();
  const double chain = std::ranges::max_element(devices_, {}, &DeviceState::chain)->chain;
  lower_bound_ += std::max(chain, work / total_speed_);
  total_cost_ += work;
  total_chain_ += chain;
  tasks_run_ += graph_->size();
  if (!coherence_) return;
  for (const TileId tile : parts_.watched_tiles()) coherence_->prefetch(tile, host_memory, now_);
}

void Engine::promise(const Copy& copy) {
  promises_ = true;
  coherence_->promise(copy);
}

void Engine::arrive(const Copy& copy, Seconds now) {
  now_ = now;
  coherence_->arrive(copy, now);
  for (const DeviceId id : devices_in_[copy.to]) devices_[id].has_news = true;
  messages_.after_copy(now);
}

void Engine::discard(TileId tile) {
  if (coherence_) coherence_->discard(tile);
}

bool Engine::awaits_data(DeviceId id) const {
  const DeviceState& device = devices_[id];
  if (device.staged.empty()) return device.short_of_room;
  return coherence_ &&
         !coherence_->has_inputs(graph_->accesses(device.staged.front()), device.memory);
}

bool Engine::is_stalled() const {
  return unfinished_ > 0 && is_idle() && messages_.posted() == 0 && !in_barrier_;
}

std::optional<DeviceId> Engine::overdue_device(Seconds now, Seconds patience) const {
  constexpr double worst_misprediction = 100;
  for (const DeviceId id : all_devices_) {
    const DeviceState& device = devices_[id];
    const Seconds due = device.last_launch + Seconds{worst_misprediction * device.running};
    if (running_on(id) > 0 && now > due + patience) return id;
  }
  return {};
}

std::string Engine::describe_stall() const {
  const auto first_at = [&](Stage stage) {
    const auto task =
        make_id<TaskId>(std::ranges::find(tasks_, stage, &TaskState::stage) - tasks_.begin());
    return fmt::format("task {} ({})", index(task), layout_.kinds[graph_->task(task).kind].name);
  };
  if (unstaged_ == 0) return "";
  if (kept_ > 0) {
    return fmt::format("is stuck: every device is idle, and it never placed the ready {}",
                       first_at(Stage::ready));
  }
  return fmt::format("is stuck: it planned {} behind a task that can only run after it",
                     first_at(Stage::queued));
}

void Engine::report(Trial& trial) const {
  trial.tasks = tasks_run_;
  trial.windows = windows_;
  trial.parts_migrated = parts_.migrations();
  trial.bytes_moved = coherence_ ? coherence_->bytes_moved().count : 0;
  trial.lower_bound_s = lower_bound_;
}

}  // namespace podium
