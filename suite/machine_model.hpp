// What the simulator knows of a machine, beyond its devices, memories and links: how long work
// takes, what it costs in power, and how the ranks are joined. The defaults describe nominal cores
// with no noise and no overheads.
#pragma once

#include <array>
#include <filesystem>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "suite/layout.hpp"
#include "suite/machine.hpp"

namespace podium {

inline constexpr std::size_t most_simulated_ranks = 4096;

// A measured kind's time is the sum of these terms.
struct KindTimes {
  Seconds per_task{0};
  Seconds per_flop{0};
  Seconds per_byte{0};
  // For each byte of its tiles that is not in the core's cache, for each that another core
  // hands over, and for each that is in no cache. Predictions leave them out.
  Seconds per_cold_byte{0};
  Seconds per_foreign_byte{0};
  Seconds per_uncached_byte{0};
  // For each byte of its work, if all the rank's other cores are at work too. It is left out as
  // well.
  Seconds per_crowded_byte{0};
};

// From that time on, the device's tasks take that many times as long as at the start.
struct SpeedChange {
  Seconds at{0};
  double slowdown = 1;
};

struct PowerModel {
  double idle_w = 0;
  double peak_w = 0;  // While it runs a task at its highest clock.
  double clock_mhz = 0;
  double least_clock = 0.4;  // As a fraction of that.
  // It tends to ambient_c + degrees_per_watt * power, by a factor of e in each time constant.
  double ambient_c = 25;
  double degrees_per_watt = 0;
  Seconds time_constant{10};
  double throttle_c = 90;  // Above this it lowers its own clock.
};

struct DeviceModel {
  // A kind that is not in `kinds` takes the longer of the times for its flops and for its bytes.
  // These are sustained rates, the first by Arithmetic. Device::slowdown applies on top of both.
  std::array<double, 4> flops_per_second{nominal_flops_per_second, nominal_flops_per_second,
                                         nominal_flops_per_second, nominal_flops_per_second};
  double bytes_per_second = nominal_bytes_per_second;
  std::map<std::string, KindTimes, std::less<>> kinds;  // By Kind::name.
  // From the decision to the start. It overlaps with tasks on the device's other streams.
  Seconds launch_cost{0};
  // A core has no copy engine. This is the time for each copy to its memory, or from there to the
  // host; for each byte; and for each byte again if all the other cores are at work.
  Seconds copy_cost{0};
  Seconds copy_per_byte{0};
  Seconds copy_per_crowded_byte{0};
  // A core's own cache, and the one that the rank's cores share.
  Bytes cache = unlimited;
  Bytes shared_cache = unlimited;
  std::vector<SpeedChange> changes;  // In order of time.
  std::optional<PowerModel> power;

  bool pays_for_copies() const {
    return copy_cost + copy_per_byte + copy_per_crowded_byte > Seconds{0};
  }
};

struct RankModel {
  Machine machine;
  IdVector<DeviceId, DeviceModel> devices;
};

// The host's time, for each of the things that Effort counts and for building graphs.
struct Overheads {
  Seconds per_call{0};
  Seconds per_lookup{0};
  Seconds per_window{0};
  Seconds per_access_built{0};
  // A tile that passes between cores, whose records in the engine must then pass too.
  Seconds per_handover{0};
};

struct MachineModel {
  // The distinct ranks, and which of them each rank is.
  std::vector<RankModel> shapes;
  IdVector<RankId, std::size_t> ranks;
  // Between any two ranks' hosts. If it is shared, each rank has one such port in and one out.
  Link network{Seconds{2e-6}, 12.5e9};
  // The standard deviation of the logarithm of the factor on each task's time.
  double noise = 0;
  // And of a second factor, which a device keeps for a whole trial.
  double device_noise = 0;
  Overheads overheads;
  // Where the figures come from, for users: "datasheet estimate", "calibrated", "assumed".
  std::string basis = "assumed";

  const RankModel& rank(RankId id) const { return shapes[ranks[id]]; }
  // Equal for models that give equal results. Like ranks count as one, whatever their number.
  std::string identity() const;
};

// That many ranks with the machine's devices, each of them a nominal core.
MachineModel nominal_model(Machine machine, std::size_t ranks);

}  // namespace podium
