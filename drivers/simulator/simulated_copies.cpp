// A simulated rank's copies. A copy engine's arrive when their link says. A core that pays for its
// copies makes them between tasks, as a live one does.
#include <algorithm>

#include "drivers/simulator/simulated_rank.hpp"

namespace podium::sim {

void SimulatedRank::start(const Copy& copy) {
  const DeviceId device = device_of(copy);
  const bool is_by_a_core = (to_carry_ || caches_) && !machine_.memories()[copy.from].on_gpu &&
                            !machine_.devices()[device].is_gpu();
  if (is_by_a_core && to_carry_ && devices_[device].model().pays_for_copies()) {
    return to_carry_->add(copy, copy);
  }
  if (is_by_a_core && caches_) caches_->copy(device, copy);
  expect_arrival(copy, copy.ends);
}

void SimulatedRank::give_work(DeviceId id) {
  const ModelledDevice& device = devices_[id];
  if (device.is_carrying()) return;
  const Device& details = machine_.devices()[id];
  const auto may_carry = [&] { return !details.is_gpu() && device.launched() == 0; };
  const auto awaits_data = [&] { return engine_.awaits_data(id); };
  if (may_carry() && to_carry_->take_urgent(details.memory, now_, awaits_data, load_)) {
    return carry_load(id);
  }
  launch_tasks(id);
  if (may_carry() && to_carry_->take_any(details.memory, load_)) carry_load(id);
}

void SimulatedRank::carry_load(DeviceId id) {
  Seconds length{0};
  Seconds price{0};
  for (const Copy& copy : load_) {
    const DeviceModel& model = devices_[device_of(copy)].model();
    const auto bytes = static_cast<double>(copy.bytes.count);
    length += model.copy_cost + model.copy_per_byte * bytes;
    price += model.copy_per_crowded_byte * bytes;
    if (caches_) caches_->copy(id, copy);
  }
  if (crowd_) length += crowd_->join(id, {Crowd::Sort::load, free_at_, length, price});
  const Seconds carried = devices_[id].carry(length, free_at_);
  for (const Copy& copy : load_) expect_arrival(copy, std::max(copy.ends, carried));
  load_.clear();
  world_.events.push({carried, id_, Event::Type::load_carried, static_cast<std::uint32_t>(id)});
}

void SimulatedRank::expect_arrival(const Copy& copy, Seconds ends) {
  if (free_copies_.empty()) {
    free_copies_.push_back(static_cast<std::uint32_t>(copies_.size()));
    copies_.emplace_back();
  }
  const std::uint32_t number = free_copies_.back();
  free_copies_.pop_back();
  copies_[number] = {copy.tile, static_cast<std::uint8_t>(copy.from),
                     static_cast<std::uint8_t>(copy.to)};
  world_.events.push({ends, id_, Event::Type::copy_arrives, number});
  if (world_.trace == nullptr) return;
  world_.trace->add(
      machine_.memories()[copy.from].name + " -> " + machine_.memories()[copy.to].name,
      {.category = TraceEvent::Category::transfer,
       .start_s = copy.starts.count(),
       .end_s = ends.count(),
       .device = static_cast<std::int32_t>(first_device_ + index(device_of(copy))),
       .item = static_cast<std::int32_t>(copy.tile),
       .part = static_cast<std::int32_t>(world_.layout.tiles[copy.tile].part),
       .bytes = static_cast<std::int64_t>(copy.bytes.count),
       .rank = static_cast<std::int32_t>(id_)});
}

}  // namespace podium::sim
