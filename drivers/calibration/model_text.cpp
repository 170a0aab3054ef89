#include "drivers/calibration/model_text.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <span>

namespace podium::calibration {
namespace {

// Measured figures have four digits. Those that were given must come back as they were.
constexpr int measured = 4;
constexpr int given = 15;

struct Unit {
  const char* name;
  double size;
};

// In the largest unit that is not more than the value.
std::string quantity(double value, std::initializer_list<Unit> units, int digits) {
  Unit unit = *units.begin();
  for (const Unit& larger : units) {
    if (larger.size <= value) unit = larger;
  }
  return fmt::format("\"{:.{}g} {}\"", value / unit.size, digits, unit.name);
}

std::string time_text(Seconds time, int digits = measured) {
  return quantity(time.count(), {{"ns", 1e-9}, {"us", 1e-6}, {"ms", 1e-3}, {"s", 1}}, digits);
}

// Rates are held within what a machine file may say.
std::string byte_rate(double rate, int digits = measured) {
  return quantity(std::clamp(rate, 1e3, 1e15),
                  {{"kB/s", 1e3}, {"MB/s", 1e6}, {"GB/s", 1e9}, {"TB/s", 1e12}}, digits);
}

std::string flop_rate(double rate) {
  return quantity(std::clamp(rate, 2e3, 1e18),
                  {{"MFLOP/s", 1e6}, {"GFLOP/s", 1e9}, {"TFLOP/s", 1e12}}, measured);
}

std::string size_text(Bytes bytes) {
  if (bytes.count % (1 << 20) == 0) return fmt::format("\"{} MiB\"", bytes.count >> 20);
  if (bytes.count % (1 << 10) == 0) return fmt::format("\"{} KiB\"", bytes.count >> 10);
  return fmt::format("\"{} B\"", bytes.count);
}

// As inside a TOML string or comment.
std::string escaped(std::string_view text) {
  std::string result;
  for (const char letter : text) {
    const auto code = static_cast<unsigned char>(letter);
    if (letter == '"' || letter == '\\') result += '\\';
    result += code < ' ' || code == 0x7f ? fmt::format("\\u{:04x}", code) : std::string(1, letter);
  }
  return result;
}

// A file has one link for both directions.
Link both_ways(const Machine& machine, MemoryId one, MemoryId other) {
  const Link there = machine.link(one, other).value_or(Link{});
  const Link back = machine.link(other, one).value_or(Link{});
  return {(there.latency + back.latency) / 2, (there.bytes_per_second + back.bytes_per_second) / 2};
}

std::string link_keys(const char* prefix, const Link& link, int digits) {
  return fmt::format("{0}rate = {1}\n{0}latency = {2}\n", prefix,
                     byte_rate(link.bytes_per_second, digits), time_text(link.latency, digits));
}

std::string hardware_keys(const Machine& machine, const Device& device) {
  std::string text;
  if (device.is_gpu()) {
    text += fmt::format("type = \"cuda\"\ngpu = {}\nmodel = \"{}\"\nstreams = {}\n", device.gpu,
                        escaped(device.model), device.streams);
  } else if (device.memory != host_memory) {
    text += "memory = \"private\"\n";
  }
  if (device.slowdown != 1) text += fmt::format("slowdown = {}\n", device.slowdown);
  text += fmt::format("lookahead = {}\n", device.lookahead);
  if (device.memory == host_memory) return text;
  const Bytes capacity = machine.memories()[device.memory].capacity;
  if (capacity != unlimited) text += fmt::format("capacity = {}\n", size_text(capacity));
  return text + link_keys("link_", both_ways(machine, host_memory, device.memory),
                          device.is_gpu() ? measured : given);
}

std::string kind_line(const std::string& name, const KindTimes& times) {
  std::vector<std::string> terms;
  const Seconds none{0};
  if (times.per_flop > none)
    terms.push_back("flop_rate = " + flop_rate(1 / times.per_flop.count()));
  for (const auto& [key, time] : {std::pair{"memory_rate = ", times.per_byte},
                                  {"cold_rate = ", times.per_cold_byte},
                                  {"foreign_rate = ", times.per_foreign_byte},
                                  {"uncached_rate = ", times.per_uncached_byte},
                                  {"crowded_rate = ", times.per_crowded_byte}}) {
    if (time > none) terms.push_back(key + byte_rate(1 / time.count()));
  }
  if (times.per_task > none || terms.empty())
    terms.push_back("per_task = " + time_text(times.per_task));
  return fmt::format("\"{}\" = {{ {} }}\n", escaped(name), fmt::join(terms, ", "));
}

std::string speed_keys(const DeviceModel& model) {
  std::string text;
  const Seconds none{0};
  if (model.launch_cost > none) text += "launch_cost = " + time_text(model.launch_cost) + "\n";
  if (model.copy_cost > none) text += "copy_cost = " + time_text(model.copy_cost) + "\n";
  for (const auto& [key, time] : {std::pair{"copy_rate = ", model.copy_per_byte},
                                  {"crowded_copy_rate = ", model.copy_per_crowded_byte}}) {
    if (time > none) text += key + byte_rate(1 / time.count()) + "\n";
  }
  if (model.cache != unlimited) text += "cache = " + size_text(model.cache) + "\n";
  if (model.shared_cache != unlimited) {
    text += "shared_cache = " + size_text(model.shared_cache) + "\n";
  }
  const auto& [f32, f64, tf32, f64_matrix] = model.flops_per_second;
  text += fmt::format(
      "# Rough, for kinds that are not listed below: the best that a listed one reached.\n"
      "f32_rate = {}\nf64_rate = {}\ntf32_rate = {}\nf64_matrix_rate = {}\nmemory_rate = {}\n"
      "\n[device.kinds]  # A task's time is the sum of its terms, times the device's slowdown.\n",
      flop_rate(f32), flop_rate(f64), flop_rate(tf32), flop_rate(f64_matrix),
      byte_rate(model.bytes_per_second));
  for (const auto& [name, times] : model.kinds) text += kind_line(name, times);
  return text;
}

// Like cores that have the default names share a table.
std::string device_tables(const RankModel& rank) {
  struct Table {
    std::string keys;
    std::size_t count = 0;
  };
  std::vector<Table> tables;
  std::size_t cores = 0;
  for (const DeviceId id : rank.devices.ids()) {
    const Device& device = rank.machine.devices()[id];
    std::string keys = hardware_keys(rank.machine, device) + speed_keys(rank.devices[id]);
    if (device.is_gpu() || device.name != fmt::format("cpu{}", cores++)) {
      keys.insert(0, fmt::format("name = \"{}\"\n", escaped(device.name)));
    }
    if (tables.empty() || tables.back().keys != keys) tables.push_back({std::move(keys)});
    ++tables.back().count;
  }
  std::string text;
  for (const auto& [keys, count] : tables) {
    text += "\n[[device]]\n" + (count > 1 ? fmt::format("count = {}\n", count) : "") + keys;
  }
  return text;
}

std::string gpu_links(const Machine& machine) {
  std::string text;
  for (const Device& one : machine.devices()) {
    for (const Device& other : machine.devices()) {
      if (!one.is_gpu() || other.gpu <= one.gpu || !machine.link(one.memory, other.memory))
        continue;
      text += fmt::format("\n[[link]]\nbetween = [\"{}\", \"{}\"]\n{}", escaped(one.name),
                          escaped(other.name),
                          link_keys("", both_ways(machine, one.memory, other.memory), measured));
    }
  }
  return text;
}

bool lacks_peers(const Machine& machine) {
  for (const MemoryId one : machine.memories().ids()) {
    for (const MemoryId other : machine.memories().ids()) {
      if (one != host_memory && other != host_memory && machine.link(one, other)) return false;
    }
  }
  return machine.memories().size() > 2;
}

}  // namespace

std::string to_toml(const MachineModel& model, const std::string& description,
                    const std::vector<std::string>& remarks) {
  const RankModel& rank = model.shapes.at(0);
  const Overheads& overheads = model.overheads;
  std::string text;
  for (const std::string& remark : remarks) text += "# " + escaped(remark) + "\n";
  text += fmt::format(
      "description = \"{}\"\nbasis = \"{}\"\n"
      "noise = {:.3g}  # The standard deviation of the logarithm of a task's time.\n"
      "device_noise = {:.3g}  # And of a device's speed from trial to trial.\n{}"
      "\n[overheads]  # The host's time, in the policy and the engine and between windows.\n"
      "per_call = {}\nper_lookup = {}\nper_handover = {}\nper_window = {}\nper_access_built = {}\n",
      escaped(description), escaped(model.basis), model.noise, model.device_noise,
      lacks_peers(rank.machine) ? "peer_links = false\n" : "", time_text(overheads.per_call),
      time_text(overheads.per_lookup), time_text(overheads.per_handover),
      time_text(overheads.per_window), time_text(overheads.per_access_built));
  return text + device_tables(rank) + gpu_links(rank.machine);
}

}  // namespace podium::calibration
