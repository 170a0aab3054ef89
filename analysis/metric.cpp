#include "analysis/metric.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <limits>
#include <set>

#include "suite/error.hpp"
#include "suite/text.hpp"

namespace podium {
namespace {

template <auto Member>
double read_field(const Trial& trial) {
  return static_cast<double>(trial.*Member);
}

double read_gpu_energy(const Trial& trial) {
  return trial.gpu_energy_j.value_or(std::numeric_limits<double>::quiet_NaN());
}

// The share of the devices' time in which they ran no task, whatever the cause.
double read_unused_fraction(const Trial& trial) {
  double busy_s = 0;
  for (const DeviceTimes& device : trial.devices) busy_s += device.busy_s;
  const double all_s = trial.makespan_s * static_cast<double>(trial.devices.size());
  return all_s > 0 ? std::max(1 - busy_s / all_s, 0.0) : std::numeric_limits<double>::quiet_NaN();
}

struct Field {
  std::string_view name;
  Unit unit;
  double (*read)(const Trial&);
};

// All are costs, so lower is better.
constexpr std::array fields{
    Field{"makespan_s", Unit::seconds, read_field<&Trial::makespan_s>},
    Field{"lower_bound_s", Unit::seconds, read_field<&Trial::lower_bound_s>},
    Field{"idle_fraction", Unit::fraction, read_field<&Trial::idle_fraction>},
    Field{"unused_fraction", Unit::fraction, read_unused_fraction},
    Field{"decision_s", Unit::seconds, read_field<&Trial::decision_s>},
    Field{"graph_s", Unit::seconds, read_field<&Trial::graph_s>},
    Field{"disturbance", Unit::fraction, read_field<&Trial::disturbance>},
    Field{"tasks", Unit::none, read_field<&Trial::tasks>},
    Field{"windows", Unit::none, read_field<&Trial::windows>},
    Field{"bytes_moved", Unit::bytes, read_field<&Trial::bytes_moved>},
    Field{"parts_migrated", Unit::none, read_field<&Trial::parts_migrated>},
    Field{"gpu_energy_j", Unit::joules, read_gpu_energy}};

// How the names of outputs end when more is better.
constexpr std::array<std::string_view, 8> gain_endings{
    "_per_s", "flops", "lups", "teps", "throughput", "bandwidth", "accuracy", "utilization"};

}  // namespace

std::optional<double> Metric::of(const Trial& trial) const {
  const bool at_limit = trial.status == Status::timeout && is_makespan() && trial.makespan_s > 0;
  if (trial.status != Status::ok && !at_limit) return {};
  double value = 0;
  if (field != nullptr) {
    value = field(trial);
  } else {
    const auto found = trial.outputs.find(name);
    if (found == trial.outputs.end() || !found->second.is_scalar()) return {};
    value = found->second.values.front();
  }
  return std::isfinite(value) ? std::optional(value) : std::nullopt;
}

std::vector<std::string> metric_names(std::span<const Trial> trials) {
  std::set<std::string_view> outputs;
  for (const Trial& trial : trials) {
    for (const auto& [name, output] : trial.outputs) {
      if (output.is_scalar()) outputs.insert(name);
    }
  }
  std::vector<std::string> names;
  for (const Field& field : fields) {
    names.emplace_back(field.name);
    outputs.erase(field.name);
  }
  names.insert(names.end(), outputs.begin(), outputs.end());
  return names;
}

Metric find_metric(std::string_view name, std::span<const Trial> trials) {
  if (name == "hyperscore") {
    throw InputError(
        "hyperscore rests on arbitrary constants, so it decides no verdict; see it with "
        "'podium export', or compare throughput or latency");
  }
  Metric metric{.name = std::string(name)};
  if (const auto field = std::ranges::find(fields, name, &Field::name); field != fields.end()) {
    metric.unit = field->unit;
    metric.field = field->read;
    return metric;
  }
  const std::vector<std::string> names = metric_names(trials);
  if (std::ranges::count(names, name) == 0) throw InputError(unknown_name("metric", name, names));
  metric.higher_is_better = std::ranges::any_of(
      gain_endings, [&](std::string_view ending) { return name.ends_with(ending); });
  if (!metric.higher_is_better && name.ends_with("_s")) metric.unit = Unit::seconds;
  return metric;
}

std::string format_value(double value, Unit unit) {
  if (unit == Unit::seconds) return format_seconds(Seconds{value});
  if (unit == Unit::bytes) return format_bytes(value);
  if (unit == Unit::fraction) return fmt::format("{:.1f}%", 100 * value);
  const std::string digits =
      value >= 99.95 && value < 1e7 ? fmt::format("{:.0f}", value) : fmt::format("{:.3g}", value);
  return unit == Unit::joules ? digits + " J" : digits;
}

}  // namespace podium
