#include "drivers/simulator/simulated_rank.hpp"

#include <fmt/core.h>

#include <bit>
#include <cmath>
#include <numbers>
#include <utility>

#include "suite/hash.hpp"

namespace podium::sim {
namespace {

// Nearly normal, with a deviation of 1: the sum of the four quarters of the bits. It stays within
// 3.5 deviations.
double bell(std::uint64_t bits) {
  const auto sum = (bits & 0xffff) + (bits >> 16 & 0xffff) + (bits >> 32 & 0xffff) + (bits >> 48);
  return (static_cast<double>(sum) - 2 * 0xffff) * (std::numbers::sqrt3 / 0x10000);
}

}  // namespace

SimulatedRank::SimulatedRank(const World& world, Ownership ownership, Scheduler& scheduler,
                             std::size_t first_device)
    : world_(world),
      id_(ownership.rank()),
      machine_(world.fleet.model().rank(id_).machine),
      times_(world.fleet.times(id_)),
      overheads_(world.fleet.model().overheads),
      first_device_(first_device),
      ownership_(std::move(ownership)),
      graphs_(world.builder),
      window_seed_(world.seed),
      device_in_(machine_.memories().size(), no_id<DeviceId>),
      engine_({.layout = world.layout,
               .machine = machine_,
               .costs = world.fleet.costs(id_),
               .sizes = world.sizes.sizes(),
               .scheduler = scheduler,
               .mover = *this,
               .seed = world.seed,
               .telemetry = this,
               .ownership = &ownership_,
               .tiles = world.tiles}) {
  if (times_.prices_caches() || overheads_.per_handover > Seconds{0}) {
    caches_.emplace(machine_, world.layout.tiles.size());
  }
  if (times_.prices_crowding()) crowd_.emplace(machine_);
  const MachineModel& model = world.fleet.model();
  const std::string prefix = model.ranks.size() > 1 ? fmt::format("rank{}/", index(id_)) : "";
  for (const DeviceId id : machine_.devices().ids()) {
    const Device& device = machine_.devices()[id];
    const DeviceModel& details = model.rank(id_).devices[id];
    devices_.emplace_back(
        details, DeviceTimes{.name = prefix + device.name, .rank = static_cast<std::int32_t>(id_)},
        world.samples);
    device_luck_.add(
        std::exp(model.device_noise * bell(mix(world.seed, first_device + index(id) + 1))));
    running_handovers_.add(0);
    device_in_[device.memory] = std::min(device_in_[device.memory], id);
    if (details.power) read_sensors(id, Seconds{0});
    if (!to_carry_ && details.pays_for_copies()) to_carry_.emplace(machine_.memories().size());
    if (!crowd_ && details.copy_per_crowded_byte > Seconds{0}) crowd_.emplace(machine_);
  }
}

void SimulatedRank::adopt(Ownership ownership, PartTable::Costs arrivals) {
  ownership_ = std::move(ownership);
  engine_.adopt(ownership_, arrivals);
  graphs_.forget();
}

Seconds SimulatedRank::time_to_host(TileId tile) const {
  const MemoryId holder = engine_.holder(tile);
  if (holder == host_memory) return Seconds{0};
  return machine_.link(holder, host_memory)->busy_for(world_.sizes.size(tile).used);
}

void SimulatedRank::rebalance(Seconds now) {
  free_at_ = now_ = now;
  engine_.rebalance(now);
  pay_for_effort();
}

const Graph& SimulatedRank::build_graph(const Window& window) {
  const std::size_t builds = graphs_.builds();
  graph_ = &graphs_.graph_for(window, ownership_);
  if (graphs_.builds() != builds) {
    free_at_ += overheads_.per_access_built * static_cast<double>(count_accesses(*graph_));
  }
  window_seed_ = mix(window_seed_, 0);
  return *graph_;
}

void SimulatedRank::open_window(Seconds now) {
  free_at_ = now_ = now;
  timetable_.open_window(*graph_);
  if (caches_) caches_->open_window(*graph_, world_.sizes.sizes());
  engine_.open_window(*graph_, now);
  settle(DeviceId{0}, now);
}

void SimulatedRank::handle(const Event& event, bool dispatches) {
  now_ = std::max(event.time, free_at_);
  DeviceId first{0};
  if (event.type == Event::Type::task_ends) {
    first = make_id<DeviceId>(event.item);
    finish_task(first);
  } else if (event.type == Event::Type::copy_arrives) {
    const auto [tile, from, to] = copies_[event.item];
    const Copy copy{tile, make_id<MemoryId>(from), make_id<MemoryId>(to)};
    free_copies_.push_back(event.item);
    first = device_of(copy);
    engine_.arrive(copy, now_);
  } else if (event.type == Event::Type::load_carried) {
    first = make_id<DeviceId>(event.item);
    devices_[first].unload();
  } else if (event.type == Event::Type::message_done) {
    complete_message(make_id<MessageId>(event.item));
  } else if (event.type == Event::Type::barrier_passed) {
    engine_.pass_barrier(now_);
  }
  if (dispatches) settle(first, event.time);
}

void SimulatedRank::finish_task(DeviceId id) {
  ModelledDevice& device = devices_[id];
  const TaskId task = device.oldest();
  const auto [start, end] = device.running();
  device.finish();
  owed_for_handovers_ += overheads_.per_handover * static_cast<double>(running_handovers_[id]);
  if (world_.sketch.set_lengths) {
    const Task& details = graph_->task(task);
    world_.sketch.set_lengths({.part = details.part,
                               .arguments = details.arguments,
                               .accesses = graph_->accesses(task),
                               .sizes = world_.sizes.sizes()});
  }
  if (device.power() != nullptr && device.power()->is_due(end)) read_sensors(id, end);
  if (device.launched() > 0) start_task(id, end);
  engine_.finish(task, std::max(end - start, times_.least_interval(id)), now_);
}

void SimulatedRank::complete_message(MessageId id) {
  const Message& message = graph_->messages()[id];
  if (!message.incoming) return engine_.deliver(id, now_);
  const Network::Parcel parcel = world_.network.parcel(id_, id);
  LinkTraffic& traffic = world_.network.traffic(message.peer, id_);
  ++traffic.tiles;
  traffic.bytes += parcel.bytes.count;
  if (waiting_since_ < now_) traffic.wait_s += (now_ - std::exchange(waiting_since_, now_)).count();
  // The table of sizes is the owner's too, which may have written a later version by now.
  Bytes& used = world_.sizes.sizes()[index(message.tile)].used;
  const Bytes owners = std::exchange(used, parcel.bytes);
  engine_.deliver(id, now_);
  used = owners;
}

void SimulatedRank::settle(DeviceId first, Seconds asked) {
  engine_.dispatch(first, now_);
  pay_for_effort();
  devices_[first].decide(asked, now_, free_at_);
  if (to_carry_) {
    give_work(first);
    for (const DeviceId id : devices_.ids()) give_work(id);
  } else {
    for (const DeviceId id : devices_.ids()) {
      if (engine_.has_news_for(id)) launch_tasks(id);
    }
  }
  const bool waits = engine_.has_idle_device() && !engine_.window_is_done();
  waiting_since_ = waits ? std::min(waiting_since_, free_at_) : Seconds::max();
}

void SimulatedRank::pay_for_effort() {
  const Effort effort = engine_.effort();
  const Seconds cost = overheads_.per_call * static_cast<double>(effort.calls - paid_.calls) +
                       overheads_.per_lookup * static_cast<double>(effort.lookups - paid_.lookups) +
                       std::exchange(owed_for_handovers_, Seconds{0});
  paid_ = effort;
  decision_time_ += cost;
  free_at_ = now_ + cost;
}

void SimulatedRank::launch_tasks(DeviceId id) {
  ModelledDevice& device = devices_[id];
  while (device.launched() < machine_.devices()[id].streams) {
    const std::optional<TaskId> task = engine_.launch(id);
    if (!task) break;
    device.launch(*task, free_at_);
  }
  if (device.launched() == 0) {
    device.set_starved(engine_.awaits_data(id), free_at_);
  } else if (!device.is_running()) {
    start_task(id, free_at_);
  }
}

void SimulatedRank::start_task(DeviceId id, Seconds now) {
  ModelledDevice& device = devices_[id];
  if (device.power() != nullptr && device.power()->is_due(now)) read_sensors(id, now);
  const TaskId task = device.oldest();
  const Task& details = graph_->task(task);
  const double luck = luck_of(details, id);
  const TaskTime time = times_.split(details, id);
  Seconds extra = cold_time(task, id);
  if (crowd_) {
    const Seconds price = luck * times_.of_crowding(details, id);
    extra +=
        crowd_->join(id, {Crowd::Sort::task, now, luck * (time.total() + extra), price}) / luck;
  }
  device.start(time, luck, extra, now);
  const auto [start, end] = device.running();
  world_.events.push({end, id_, Event::Type::task_ends, static_cast<std::uint32_t>(id)});
  timetable_.note(task, {start, end, luck});
  if (world_.trace == nullptr) return;
  world_.trace->add(world_.layout.kinds[details.kind].name,
                    {.start_s = start.count(),
                     .end_s = end.count(),
                     .device = static_cast<std::int32_t>(first_device_ + index(id)),
                     .item = static_cast<std::int32_t>(task),
                     .part = static_cast<std::int32_t>(details.part),
                     .rank = static_cast<std::int32_t>(id_)});
}

// Not by the task's id, which depends on the parts that the policy has given this rank.
double SimulatedRank::luck_of(const Task& task, DeviceId device) const {
  const double noise = world_.fleet.model().noise;
  if (noise == 0) return device_luck_[device];
  std::uint64_t key = scramble(window_seed_ + (std::uint64_t{task.phase} << 32 | index(task.part)));
  key = scramble(key + std::bit_cast<std::uint64_t>(task.arguments));
  key = scramble(key + (index(task.kind) << 32 | (first_device_ + index(device))));
  return device_luck_[device] * std::exp(noise * bell(key));
}

Seconds SimulatedRank::cold_time(TaskId task, DeviceId device) {
  if (!caches_ || machine_.devices()[device].is_gpu()) return Seconds{0};
  const Task& details = graph_->task(task);
  const DeviceModel& model = devices_[device].model();
  const auto misses = caches_->touch(device, {model.cache, model.shared_cache}, details.work,
                                     graph_->accesses(task), world_.sizes.sizes());
  running_handovers_[device] = misses.foreign_tiles;
  return times_.of_misses(details.kind, device, misses);
}

void SimulatedRank::post(MessageId id, MemoryId /*memory*/) {
  const Message& message = graph_->messages()[id];
  if (message.incoming) return world_.network.receive(id_, id, now_);
  world_.network.send(id_, id, {world_.sizes.size(message.tile).used, now_});
}

void SimulatedRank::mark(std::string_view text, Seconds now) {
  if (world_.trace == nullptr) return;
  world_.trace->add(std::string(text), {.category = TraceEvent::Category::mark,
                                        .start_s = now.count(),
                                        .end_s = now.count(),
                                        .rank = static_cast<std::int32_t>(id_)});
}

void SimulatedRank::read_sensors(DeviceId id, Seconds now) {
  const MemoryId memory = machine_.devices()[id].memory;
  const Bytes capacity = machine_.memories()[memory].capacity;
  if (capacity == unlimited) return devices_[id].power()->read(now, {}, {});
  devices_[id].power()->read(now, capacity - engine_.free_bytes(memory), capacity);
}

Telemetry SimulatedRank::latest(DeviceId device) {
  const PowerState* power = devices_[device].power();
  if (power == nullptr) return {};
  if (power->is_due(now_)) read_sensors(device, now_);
  return power->latest();
}

bool SimulatedRank::set_clock(DeviceId device, double fraction) {
  PowerState* power = devices_[device].power();
  if (power != nullptr) power->set_clock(fraction);
  return power != nullptr;
}

void SimulatedRank::report(Trial& trial) {
  Trial own;
  engine_.report(own);
  trial.tasks += own.tasks;
  trial.windows = own.windows;
  trial.parts_migrated += own.parts_migrated;
  trial.bytes_moved += own.bytes_moved;
  trial.decision_s += decision_time_.count();
  for (const DeviceId id : devices_.ids()) {
    trial.devices.push_back(devices_[id].times());
    if (devices_[id].power() == nullptr) continue;
    read_sensors(id, Seconds{trial.makespan_s});
    trial.telemetry.push_back(devices_[id].power()->summary());
  }
}

}  // namespace podium::sim
