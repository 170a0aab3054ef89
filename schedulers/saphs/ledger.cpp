#include "schedulers/saphs/ledger.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

#include "schedulers/placement.hpp"
#include "suite/bisection.hpp"

namespace podium::saphs {
namespace {

// How far a correction goes, on a logarithmic scale, towards what one window has shown.
constexpr double learning = 0.5;
constexpr double largest_correction = 100;

}  // namespace

void Ledger::start(const View& view) {
  speeds_ = ByKind(view.devices().size(), view.kind_count());
  for (const DeviceId device : view.devices()) {
    for (const KindId kind : IdRange<KindId>(view.kind_count())) {
      speeds_[index(device)][index(kind)] = view.speed(kind, device);
    }
  }
  ids_.assign(view.own_parts().begin(), view.own_parts().end());
  parts_.resize(ids_.size());
  owners_ = bisect(own_positions(view), device_speeds(view));
}

std::optional<std::size_t> Ledger::number_of(PartId part) const {
  const std::size_t place = place_among(ids_, part);
  if (place == ids_.size() || ids_[place] != part) return {};
  return place;
}

// A part from another rank joins a neighbour.
void Ledger::follow_parts(const View& view) {
  std::vector<Part> parts;
  Partition owners;
  for (const PartId id : view.own_parts()) {
    std::optional<std::size_t> known = number_of(id);
    parts.push_back(known ? parts_[*known] : Part{});
    for (const PartId neighbour : view.neighbours(id)) {
      if (!known) known = number_of(neighbour);
    }
    owners.push_back(known ? owners_[*known] : index(view.home(id)));
  }
  ids_.assign(view.own_parts().begin(), view.own_parts().end());
  parts_ = std::move(parts);
  owners_ = std::move(owners);
}

bool Ledger::open_window(const View& view) {
  if (speeds_.rows() == 0) start(view);
  const bool has_changed = !std::ranges::equal(ids_, view.own_parts());
  if (has_changed) follow_parts(view);
  for (std::size_t number = 0; number < parts_.size(); ++number) {
    Part& part = parts_[number];
    const double ratio = part.expected > 0 ? part.taken / part.expected : 1;
    part = {.correction = std::clamp(part.correction * std::pow(ratio, learning),
                                     1 / largest_correction, largest_correction),
            .bytes = view.part_bytes(ids_[number])};
  }

  work_ = ByKind(parts_.size(), view.kind_count());
  time_left_.assign(view.devices().size(), 0);
  tasks_.resize(view.task_count());
  for (const TaskId task : tasks_.ids()) {
    Entry& entry = tasks_[task];
    entry.part = static_cast<std::uint32_t>(number_of(view.part(task)).value_or(0));
    entry.kind = view.kind(task);
    const DeviceId device = device_of(entry.part);
    const double time = time_of(task, device, view);
    entry.work = time * speeds_[index(device)][index(entry.kind)];
    work_[entry.part][index(entry.kind)] += entry.work;
    time_left_[device] += time;
  }
  return has_changed;
}

void Ledger::move(std::size_t part, DeviceId device) {
  time_left_[device_of(part)] -= time_left(part, device_of(part));
  time_left_[device] += time_left(part, device);
  owners_[part] = index(device);
}

void Ledger::hand_over(TaskId task) {
  const auto [part, kind, work] = tasks_[task];
  work_[part][index(kind)] -= work;
  time_left_[device_of(part)] -= work / speeds_[owners_[part]][index(kind)];
}

void Ledger::record(TaskId task, double expected, double taken) {
  Part& part = parts_[part_of(task)];
  part.expected += expected;
  part.taken += taken;
}

}  // namespace podium::saphs
