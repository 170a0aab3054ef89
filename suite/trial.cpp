#include "suite/trial.hpp"

#include <algorithm>
#include <array>
#include <span>

namespace podium {
namespace {

constexpr std::array<std::string_view, 5> mode_names{"measured", "emulated", "simulated",
                                                     "pipeline", "external"};
constexpr std::array<std::string_view, 5> status_names{"ok", "wrong-result", "failed", "timeout",
                                                       "not-applicable"};
constexpr std::array<std::string_view, 7> category_names{"trial",   "window", "task", "transfer",
                                                         "message", "mark",   "queue"};

template <class Enum>
std::optional<Enum> find_name(std::span<const std::string_view> names, std::string_view name) {
  const auto found = std::ranges::find(names, name);
  if (found == names.end()) return {};
  return static_cast<Enum>(found - names.begin());
}

}  // namespace

std::string_view to_string(Mode mode) { return mode_names.at(static_cast<std::size_t>(mode)); }

std::string_view to_string(Status status) {
  return status_names.at(static_cast<std::size_t>(status));
}

std::string_view to_string(TraceEvent::Category category) {
  return category_names.at(static_cast<std::size_t>(category));
}

std::optional<Mode> parse_mode(std::string_view name) { return find_name<Mode>(mode_names, name); }

std::optional<Status> parse_status(std::string_view name) {
  return find_name<Status>(status_names, name);
}

void settle_idle(Trial& trial) {
  double idle = 0;
  for (DeviceTimes& times : trial.devices) {
    times.idle_s = std::max(0.0, trial.makespan_s - times.busy_s - times.transfer_s -
                                     times.decision_s - times.lock_wait_s);
    idle += times.idle_s;
  }
  trial.idle_fraction =
      idle > 0 ? idle / trial.makespan_s / static_cast<double>(trial.devices.size()) : 0;
}

void add_links(Trial& trial, std::span<const LinkTraffic> traffic, std::int32_t to_rank) {
  for (std::int32_t from = 0; LinkTraffic link : traffic) {
    link.from_rank = from++;
    link.to_rank = to_rank;
    trial.bytes_moved += link.bytes;
    if (link.tiles > 0) trial.links.push_back(link);
  }
}

}  // namespace podium
