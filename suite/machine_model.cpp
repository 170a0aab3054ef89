#include "suite/machine_model.hpp"

#include <fmt/format.h>

#include <utility>

#include "suite/hash.hpp"

namespace podium {
namespace {

std::string figures_of(const Link& link) {
  return fmt::format("link {} {} {};", link.latency.count(), link.bytes_per_second, link.is_shared);
}

// Stored results and models hold identities, which a figure that a machine lacks must not change.
std::string if_any(const char* name, Seconds time) {
  return time > Seconds{0} ? fmt::format("{} {};", name, time.count()) : "";
}

std::string figures_of(const DeviceModel& device) {
  std::string text =
      fmt::format("device {} {} {} {} {} {};", fmt::join(device.flops_per_second, " "),
                  device.bytes_per_second, device.launch_cost.count(), device.copy_per_byte.count(),
                  device.copy_cost.count(), device.cache.count);
  if (device.shared_cache != unlimited)
    text += fmt::format("shared {};", device.shared_cache.count);
  for (const auto& [name, times] : device.kinds) {
    text +=
        fmt::format("kind {} {} {} {} {};", name, times.per_task.count(), times.per_flop.count(),
                    times.per_byte.count(), times.per_cold_byte.count());
    text += if_any("foreign", times.per_foreign_byte) +
            if_any("uncached", times.per_uncached_byte) + if_any("crowded", times.per_crowded_byte);
  }
  text += if_any("crowded copy", device.copy_per_crowded_byte);
  for (const auto& [at, slowdown] : device.changes) {
    text += fmt::format("change {} {};", at.count(), slowdown);
  }
  if (const auto& power = device.power) {
    text += fmt::format("power {} {} {} {} {} {} {} {};", power->idle_w, power->peak_w,
                        power->clock_mhz, power->least_clock, power->ambient_c,
                        power->degrees_per_watt, power->time_constant.count(), power->throttle_c);
  }
  return text;
}

std::string figures_of(const RankModel& rank) {
  std::string text;
  for (const DeviceModel& device : rank.devices) text += figures_of(device);
  for (const MemoryId from : rank.machine.memories().ids()) {
    for (const MemoryId to : rank.machine.memories().ids()) {
      if (const auto& link = rank.machine.link(from, to)) text += figures_of(*link);
    }
  }
  return text;
}

}  // namespace

std::string MachineModel::identity() const {
  std::string devices;
  std::string figures =
      figures_of(network) + fmt::format("{} {} {} {} {} {};", noise, device_noise,
                                        overheads.per_call.count(), overheads.per_lookup.count(),
                                        overheads.per_window.count(),
                                        overheads.per_access_built.count());
  figures += if_any("handover", overheads.per_handover);
  for (const RankModel& shape : shapes) {
    devices += shape.machine.identity() + "; ";
    figures += figures_of(shape);
  }
  if (shapes.size() > 1) figures += fmt::format("{}", fmt::join(ranks, " "));
  return fmt::format("{}model {}", devices, to_hex(digest(figures)));
}

MachineModel nominal_model(Machine machine, std::size_t ranks) {
  MachineModel model{.ranks = IdVector<RankId, std::size_t>(ranks)};
  const std::size_t devices = machine.devices().size();
  model.shapes.push_back({std::move(machine), IdVector<DeviceId, DeviceModel>(devices)});
  return model;
}

}  // namespace podium
