#include "drivers/simulator/fleet.hpp"

namespace podium::sim {

Fleet::Fleet(const MachineModel& model, const Layout& layout, const OwnDevices* own,
             std::span<const Task> sample)
    : model_(model), kind_speeds_(layout.kinds.size()) {
  double best_pace = 0;
  for (const RankModel& rank : model.shapes) {
    best_pace = std::max(best_pace, shapes_.emplace_back(rank, layout, own, sample).costs.pace());
  }
  const auto weight = [&](const Shape& shape, DeviceId device) {
    return shape.costs.pace() / best_pace * shape.costs.speed(device) /
           shape.times.least_slowdown(device);
  };
  for (const Shape& shape : shapes_) {
    for (const DeviceId device : shape.times.distinct_devices()) {
      specimens_.push_back(
          {&shape.times, device, shape.times.least_slowdown(device), weight(shape, device)});
    }
  }

  for (const RankId rank : model.ranks.ids()) {
    const CostModel& own_costs = costs(rank);
    speeds_.add(0);
    for (auto& speeds : kind_speeds_) speeds.add(0);
    for (const DeviceId device : model.rank(rank).devices.ids()) {
      total_weight_ += weight(shapes_[model.ranks[rank]], device);
      speeds_[rank] += own_costs.pace() * own_costs.speed(device);
      for (const KindId kind : kind_speeds_.ids()) {
        kind_speeds_[kind][rank] += own_costs.pace(kind) * own_costs.speed(kind, device);
      }
    }
  }
}

}  // namespace podium::sim
