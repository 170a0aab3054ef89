#include "suite/model_keys.hpp"

#include <fmt/core.h>

#include "suite/error.hpp"
#include "suite/machine_keys.hpp"

namespace podium {
namespace {

Seconds delay_in(const TomlValue& table, std::string_view key) {
  return Seconds{quantity_in(table, key, Quantity::delay).value_or(0)};
}

// The time for one flop or byte, which is none if there is no such rate.
Seconds inverse_in(const TomlValue& table, std::string_view key, Quantity quantity) {
  const auto rate = quantity_in(table, key, quantity);
  return Seconds{rate ? 1 / *rate : 0};
}

void read_rates(const TomlValue& table, DeviceModel& model) {
  const auto rate = [&](std::string_view key, double fallback) {
    return quantity_in(table, key, Quantity::flop_rate).value_or(fallback);
  };
  const double f32 = rate("f32_rate", nominal_flops_per_second);
  const double f64 = rate("f64_rate", nominal_flops_per_second);
  model.flops_per_second = {f32, f64, rate("tf32_rate", f32), rate("f64_matrix_rate", f64)};
  const double share = real_in(table, "flops_efficiency", 0.001, 1).value_or(1);
  for (double& peak : model.flops_per_second) peak *= share;
  model.bytes_per_second =
      quantity_in(table, "memory_rate", Quantity::byte_rate).value_or(nominal_bytes_per_second) *
      real_in(table, "memory_efficiency", 0.001, 1).value_or(1);
}

KindTimes kind_times_in(const TomlValue& table) {
  if (table.items.empty()) {
    table.fail(in_quotes(table.key) + " should be a table of per_task, flop_rate or memory_rate");
  }
  if (table.items.front().type == TomlValue::Type::table) {
    table.fail(fmt::format("a kind's name needs quotes, as in \"{}.{}\"", table.key,
                           table.items.front().key));
  }
  table.expect_keys({"per_task", "flop_rate", "memory_rate", "cold_rate", "foreign_rate",
                     "uncached_rate", "crowded_rate"});
  return {Seconds{quantity_in(table, "per_task", Quantity::time).value_or(0)},
          inverse_in(table, "flop_rate", Quantity::flop_rate),
          inverse_in(table, "memory_rate", Quantity::byte_rate),
          inverse_in(table, "cold_rate", Quantity::byte_rate),
          inverse_in(table, "foreign_rate", Quantity::byte_rate),
          inverse_in(table, "uncached_rate", Quantity::byte_rate),
          inverse_in(table, "crowded_rate", Quantity::byte_rate)};
}

std::vector<SpeedChange> changes_in(const TomlValue& list) {
  std::vector<SpeedChange> changes;
  for (const TomlValue* table : list.as_list()) {
    table->expect_keys({"at", "slowdown"});
    require_keys(*table, {"at", "slowdown"}, "is needed in each of the changes");
    const Seconds at{quantity_in(*table, "at", Quantity::time).value_or(0)};
    if (!changes.empty() && at <= changes.back().at) {
      table->fail("each of the changes should be later than the one before");
    }
    changes.push_back({at, real_in(*table, "slowdown", 0.001, 1000).value_or(1)});
  }
  return changes;
}

PowerModel power_in(const TomlValue& table) {
  table.expect_keys(
      {"idle", "peak", "clock", "least_clock", "ambient", "heating", "time_constant", "throttle"});
  require_keys(table, {"idle", "peak", "clock"}, "is needed in a device's power");
  PowerModel power;
  const auto read = [&](std::string_view key, Quantity quantity, double& field) {
    field = quantity_in(table, key, quantity).value_or(field);
  };
  read("idle", Quantity::power, power.idle_w);
  read("peak", Quantity::power, power.peak_w);
  read("clock", Quantity::frequency, power.clock_mhz);
  read("ambient", Quantity::temperature, power.ambient_c);
  read("heating", Quantity::heating, power.degrees_per_watt);
  read("throttle", Quantity::temperature, power.throttle_c);
  if (const auto least = quantity_in(table, "least_clock", Quantity::frequency)) {
    power.least_clock = *least / power.clock_mhz;
  }
  if (const auto time = quantity_in(table, "time_constant", Quantity::time)) {
    power.time_constant = Seconds{*time};
  }
  if (power.peak_w <= power.idle_w) refuse_keys(table, {"peak"}, "should be more than idle");
  if (power.least_clock > 1) refuse_keys(table, {"least_clock"}, "should be at most the clock");
  if (power.time_constant <= Seconds{0}) refuse_keys(table, {"time_constant"}, "should not be 0");
  const double idle_c = power.ambient_c + power.degrees_per_watt * power.idle_w;
  if (power.throttle_c <= idle_c) {
    table.fail(fmt::format("throttle is {} C, which the device passes when idle, at {:.4g} C",
                           power.throttle_c, idle_c));
  }
  return power;
}

Overheads overheads_in(const TomlValue& table) {
  table.expect_keys({"per_call", "per_lookup", "per_window", "per_access_built", "per_handover"});
  return {delay_in(table, "per_call"), delay_in(table, "per_lookup"), delay_in(table, "per_window"),
          delay_in(table, "per_access_built"), delay_in(table, "per_handover")};
}

}  // namespace

std::vector<std::string> device_model_keys() {
  return {"f32_rate",         "f64_rate",    "tf32_rate",         "f64_matrix_rate",
          "flops_efficiency", "memory_rate", "memory_efficiency", "launch_cost",
          "copy_rate",        "copy_cost",   "crowded_copy_rate", "cache",
          "shared_cache",     "kinds",       "changes",           "power"};
}

DeviceModel device_model_in(const TomlValue& table) {
  DeviceModel model{
      .launch_cost = delay_in(table, "launch_cost"),
      .copy_cost = delay_in(table, "copy_cost"),
      .copy_per_byte = inverse_in(table, "copy_rate", Quantity::byte_rate),
      .copy_per_crowded_byte = inverse_in(table, "crowded_copy_rate", Quantity::byte_rate),
      .cache = bytes_in(table, "cache").value_or(unlimited),
      .shared_cache = bytes_in(table, "shared_cache").value_or(unlimited)};
  read_rates(table, model);
  if (const auto* kinds = table.find("kinds")) {
    if (kinds->type != TomlValue::Type::table) kinds->fail("kinds should be a table");
    for (const TomlValue& kind : kinds->items) model.kinds[kind.key] = kind_times_in(kind);
  }
  if (const auto* changes = table.find("changes")) model.changes = changes_in(*changes);
  if (const auto* power = table.find("power")) model.power = power_in(*power);
  return model;
}

MachineModel machine_model_in(const TomlValue& root) {
  MachineModel model{.noise = real_in(root, "noise", 0, 1).value_or(0),
                     .device_noise = real_in(root, "device_noise", 0, 1).value_or(0)};
  if (const auto* basis = root.find("basis")) model.basis = basis->as_text();
  if (const auto* overheads = root.find("overheads")) model.overheads = overheads_in(*overheads);
  if (const auto* network = root.find("network")) {
    network->expect_keys({"rate", "latency", "contention"});
    model.network = link_in(*network, "", model.network);
  }
  return model;
}

Link link_in(const TomlValue& table, const std::string& prefix, Link link) {
  return {
      Seconds{
          quantity_in(table, prefix + "latency", Quantity::delay).value_or(link.latency.count())},
      quantity_in(table, prefix + "rate", Quantity::byte_rate).value_or(link.bytes_per_second),
      choice_in(table, "contention", {"shared", "none"}) == "shared"};
}

}  // namespace podium
