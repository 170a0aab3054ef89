#include "drivers/engine/engine_view.hpp"

#include <algorithm>
#include <cmath>

#include "drivers/engine/engine.hpp"

namespace podium {

TaskId EngineView::checked(TaskId task) const { return within(task, task_count(), "task"); }

DeviceId EngineView::checked(DeviceId device) const {
  return within(device, engine_.all_devices_.size(), "device");
}

MemoryId EngineView::checked(MemoryId memory) const {
  return within(memory, engine_.machine_.memories().size(), "memory");
}

PartId EngineView::checked(PartId part) const { return within(part, part_count(), "part"); }

KindId EngineView::checked(KindId kind) const { return within(kind, kind_count(), "kind"); }

TaskId EngineView::not_started(TaskId task) const {
  if (engine_.tasks_[checked(task)].stage <= Engine::Stage::queued) return task;
  throw PolicyError("said how to launch a task that had already started");
}

std::span<const Access> EngineView::accesses(TaskId task) const {
  const auto accesses = engine_.graph_->accesses(checked(task));
  engine_.lookups_ += accesses.size();
  return accesses;
}

Seconds EngineView::now() const { return engine_.now_; }

std::uint64_t EngineView::seed() const {
  has_given_seed_ = true;
  return engine_.seed_;
}

std::span<const DeviceId> EngineView::devices() const { return engine_.all_devices_; }

double EngineView::speed(DeviceId device) const { return engine_.costs_.speed(checked(device)); }

double EngineView::speed(KindId kind, DeviceId device) const {
  return engine_.costs_.speed(checked(kind), checked(device));
}

std::size_t EngineView::stream_count(DeviceId device) const {
  return engine_.machine_.devices()[checked(device)].streams;
}

MemoryId EngineView::memory(DeviceId device) const {
  return engine_.machine_.devices()[checked(device)].memory;
}

Seconds EngineView::link_time(DeviceId from, DeviceId to, Bytes bytes) const {
  const MemoryId source = memory(from);
  const MemoryId target = memory(to);
  if (source == target || bytes == Bytes{}) return Seconds{0};
  ++engine_.lookups_;
  const Machine& machine = engine_.machine_;
  if (const auto& link = machine.link(source, target)) return link->time_for(bytes);
  return machine.link(source, host_memory)->time_for(bytes) +
         machine.link(host_memory, target)->time_for(bytes);
}

Bytes EngineView::free_bytes(MemoryId memory) const { return engine_.free_bytes(checked(memory)); }

Seconds EngineView::link_use(MemoryId memory) const {
  checked(memory);
  return engine_.coherence_ ? engine_.coherence_->link_use(memory) : Seconds{0};
}

std::size_t EngineView::queue_length(DeviceId device) const {
  return engine_.devices_[checked(device)].pending;
}

Seconds EngineView::free_at(DeviceId device) const {
  const auto& state = engine_.devices_[checked(device)];
  if (state.pending == 0) return now();
  return std::max(now(), state.running_until) + Seconds{std::max(state.backlog, 0.0)};
}

Telemetry EngineView::telemetry(DeviceId device) const {
  checked(device);
  return engine_.telemetry_ != nullptr ? engine_.telemetry_->latest(device) : Telemetry{};
}

std::size_t EngineView::part_count() const { return engine_.parts_.size(); }

std::span<const PartId> EngineView::own_parts() const { return engine_.parts_.own(); }

Bytes EngineView::part_bytes(PartId part) const { return engine_.parts_.bytes_of(checked(part)); }

Position EngineView::position(PartId part) const {
  return engine_.layout_.parts[checked(part)].position;
}

std::span<const PartId> EngineView::neighbours(PartId part) const {
  return engine_.layout_.parts[checked(part)].neighbours;
}

DeviceId EngineView::home(PartId part) const { return engine_.parts_.home(checked(part)); }

DeviceId EngineView::last_device(PartId part) const {
  return engine_.parts_.last_device(checked(part));
}

Seconds EngineView::measured_cost(PartId part) const {
  ++engine_.lookups_;
  return engine_.parts_.last_cost(checked(part));
}

Seconds EngineView::measured_cost(PartId part, KindId kind) const {
  return measured_cost(part) * engine_.parts_.mix(part)[index(checked(kind))];
}

std::size_t EngineView::kind_count() const { return engine_.layout_.kinds.size(); }

std::size_t EngineView::task_count() const { return engine_.graph_->size(); }

KindId EngineView::kind(TaskId task) const { return engine_.graph_->task(checked(task)).kind; }

std::string_view EngineView::kind_name(KindId kind) const {
  return engine_.layout_.kinds[checked(kind)].name;
}

PartId EngineView::part(TaskId task) const { return engine_.graph_->task(checked(task)).part; }

std::size_t EngineView::phase(TaskId task) const {
  return engine_.graph_->task(checked(task)).phase;
}

std::size_t EngineView::phase_count() const { return engine_.graph_->phases(); }

std::span<const TaskId> EngineView::predecessors(TaskId task) const {
  return engine_.graph_->predecessors(checked(task));
}

std::span<const TaskId> EngineView::successors(TaskId task) const {
  return engine_.graph_->successors(checked(task));
}

std::span<const DeviceId> EngineView::devices_for(TaskId task) const {
  return engine_.devices_for(checked(task));
}

Seconds EngineView::run_time(TaskId task, DeviceId device) const {
  ++engine_.lookups_;
  return engine_.costs_.predict(engine_.graph_->task(checked(task)), checked(device));
}

Seconds EngineView::path_to_end(TaskId task) const {
  checked(task);
  if (paths_.empty()) {
    const Graph& graph = *engine_.graph_;
    paths_.resize(graph.size());
    engine_.lookups_ += graph.size();
    for (std::size_t number = graph.size(); number-- > 0;) {
      const auto id = make_id<TaskId>(number);
      Seconds rest{0};
      for (const TaskId successor : graph.successors(id)) rest = std::max(rest, paths_[successor]);
      const Task& details = graph.task(id);
      paths_[id] = rest + engine_.costs_.predict(details, engine_.costs_.fastest(details.kind));
    }
  }
  return paths_[task];
}

Seconds EngineView::duration(TaskId task) const {
  if (engine_.tasks_[checked(task)].stage == Engine::Stage::finished)
    return engine_.duration_of(task);
  throw PolicyError("asked for the duration of a task that had not finished");
}

std::span<const Input> EngineView::inputs(TaskId task) const {
  inputs_.clear();
  for (const Access& access : accesses(task)) {
    if (!access.reads() || access.repeated) continue;
    const bool is_here = access.producer != no_id<TaskId> && !as_message(access.producer);
    const Bytes bytes = engine_.coherence_ ? engine_.coherence_->length(access.tile) : Bytes{};
    inputs_.push_back(
        {access.tile, is_here ? std::optional(access.producer) : std::nullopt, bytes});
  }
  return inputs_;
}

Seconds EngineView::fetch_time(TileId tile, DeviceId device) const {
  const Access access{within(tile, engine_.sizes_.size(), "tile"), no_id<TaskId>, AccessMode::read};
  if (!engine_.coherence_) return Seconds{0};
  ++engine_.lookups_;
  return engine_.coherence_->forecast({&access, 1}, memory(device), now()).transfer_time;
}

Bytes EngineView::missing_bytes(TaskId task, DeviceId device) const {
  if (!engine_.coherence_) return {};
  return engine_.coherence_->missing_bytes(accesses(task), memory(device));
}

const Coherence::Forecast& EngineView::forecast(TaskId task, DeviceId device) const {
  if (forecast_for_ != std::pair(checked(task), device)) {
    forecast_ = engine_.coherence_->forecast(accesses(task), memory(device), now());
    forecast_for_ = {task, device};
  }
  return forecast_;
}

Seconds EngineView::transfer_time(TaskId task, DeviceId device) const {
  return engine_.coherence_ ? forecast(task, device).transfer_time : Seconds{0};
}

Seconds EngineView::inputs_arrive_at(TaskId task, DeviceId device) const {
  return engine_.coherence_ ? forecast(task, device).arrival : now();
}

void EngineView::assign(TaskId task, DeviceId device, double priority) {
  if (std::isnan(priority)) throw PolicyError("gave a task a priority that is not a number");
  engine_.place(task, device, priority, false);
}

void EngineView::plan(TaskId task, DeviceId device) { engine_.place(task, device, 0, true); }

void EngineView::pick_stream(TaskId task, std::size_t stream) {
  if (stream >= Engine::any_stream) throw PolicyError("picked a stream that no device has");
  engine_.tasks_[not_started(task)].stream = static_cast<std::uint8_t>(stream);
}

void EngineView::share_pieces(TaskId task) {
  engine_.tasks_[not_started(task)].shares_pieces = true;
}

bool EngineView::set_clock(DeviceId device, double fraction) {
  checked(device);
  if (!(fraction > 0 && fraction <= 1)) throw PolicyError("set a clock outside (0, 1]");
  return engine_.telemetry_ != nullptr && engine_.telemetry_->set_clock(device, fraction);
}

void EngineView::set_link_share(MemoryId memory, double share) {
  checked(memory);
  if (!(share >= 0 && share <= 1)) throw PolicyError("set a link's share outside [0, 1]");
  if (engine_.coherence_) engine_.coherence_->set_share(memory, share);
}

void EngineView::mark(std::string_view text) { engine_.mover_.mark(text, now()); }

void EngineView::move_home(PartId part, DeviceId device) {
  if (!engine_.rebalancing_) throw PolicyError("called move_home outside rebalance");
  engine_.parts_.move_home(checked(part), checked(device));
}

bool EngineView::enter_barrier() { return engine_.enter_barrier(); }

}  // namespace podium
