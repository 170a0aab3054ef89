// The record of one trial: a workload run once, under one scheduler, on one machine.
#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "podium/scheduler.hpp"

namespace podium {

// Where a number came from. Modes are never pooled. `external` marks timings read from a CSV file
// that does not say how they were made.
enum class Mode : std::uint8_t { measured, emulated, simulated, pipeline, external };
enum class Status : std::uint8_t { ok, wrong_result, failed, timeout, not_applicable };

// As users see them: "measured", "wrong-result".
std::string_view to_string(Mode mode);
std::string_view to_string(Status status);
std::optional<Mode> parse_mode(std::string_view name);
std::optional<Status> parse_status(std::string_view name);

// A workload's answer by name: a number, or a list of them.
struct Output {
  std::vector<double> values;
  bool is_list = false;

  Output() = default;
  Output(double value) : values{value} {}
  Output(std::vector<double> list) : values(std::move(list)), is_list(true) {}
  bool is_scalar() const { return !is_list && values.size() == 1; }
  bool operator==(const Output&) const = default;
};
using Outputs = std::map<std::string, Output>;

// How one device spent a trial. The five times add up to the makespan.
struct DeviceTimes {
  std::string name;
  std::uint64_t tasks = 0;
  double busy_s = 0;       // In kernels, an emulated slowdown included.
  double idle_s = 0;       // With nothing to run.
  double transfer_s = 0;   // Copying, or holding a task whose inputs had not arrived.
  double decision_s = 0;   // In the policy and the engine.
  double lock_wait_s = 0;  // Waiting for another worker to leave them.
  std::int32_t rank = 0;

  bool operator==(const DeviceTimes&) const = default;
};

// What one rank sent to another in a trial.
struct LinkTraffic {
  std::int32_t from_rank = 0;
  std::int32_t to_rank = 0;
  std::uint64_t tiles = 0;  // Each time that one was sent, those of migrating parts included.
  std::uint64_t bytes = 0;
  double wait_s = 0;  // In which the receiver had an idle device, until one of these tiles came.

  bool operator==(const LinkTraffic&) const = default;
};

// One device's sensors over a trial. Means and shares are of the time for which there were
// readings, and a figure with none behind it is absent.
struct TelemetrySummary {
  std::string device;  // DeviceTimes::name.
  std::uint64_t samples = 0;
  double interval_s = 0;  // From the first sample, just before the trial, to the last, just after.
  std::optional<double> energy_j;
  std::optional<double> mean_utilization;
  std::optional<double> mean_memory_activity;
  std::optional<double> peak_memory_bytes;
  std::optional<double> mean_temperature_c;
  std::optional<double> peak_temperature_c;
  std::optional<double> mean_clock_mhz;
  std::optional<double> mean_memory_clock_mhz;
  std::optional<double> mean_power_w;
  std::optional<double> peak_power_w;
  std::optional<double> throttled_fraction;
  std::optional<double> heat_throttled_fraction;
  std::optional<double> power_throttled_fraction;

  bool operator==(const TelemetrySummary&) const = default;
};

struct TelemetrySample : Telemetry {
  std::string device;  // DeviceTimes::name.

  bool operator==(const TelemetrySample&) const = default;
};

// One span of a trace, in seconds from the start of the trial. Fields that do not apply are -1. A
// policy's mark has no length, and its text is its name. Nor has a reading of a device's queue.
struct TraceEvent {
  enum class Category : std::uint8_t { trial, window, task, transfer, message, mark, queue };

  Category category = Category::task;
  std::uint32_t name = 0;  // An index into Trace::names.
  double start_s = 0;
  double end_s = 0;
  std::int32_t device = -1;  // An index into Trial::devices; of a transfer, its private end.
  std::int32_t window = -1;
  // The task's id within its window, the tile that moved, or the queue's length.
  std::int32_t item = -1;
  std::int32_t part = -1;
  std::int64_t bytes = -1;
  std::int32_t rank = 0;        // For a message, the receiver.
  std::int32_t from_rank = -1;  // For a message.

  bool operator==(const TraceEvent&) const = default;
};
std::string_view to_string(TraceEvent::Category category);

struct Trace {
  std::vector<std::string> names;
  std::vector<TraceEvent> events;

  bool operator==(const Trace&) const = default;
};

struct Trial {
  // Labels, as typed.
  std::string workload;
  std::string scheduler;
  std::string machine;
  // What the labels resolved to: every parameter, the workload's version, the hashes of input
  // files, the devices. With the hardware, these decide what may be pooled; the labels do not.
  std::string workload_id;
  std::string scheduler_id;
  std::string machine_id;
  std::string hardware;  // A fingerprint of the node's hardware.
  std::string launch;    // Launch::id. Trials pair only within one launch and round.

  Mode mode = Mode::measured;
  std::int32_t ranks = 1;
  std::int32_t round = 0;
  std::int32_t order = 0;            // Its place in the round's shuffled order.
  std::int32_t scheduler_index = 0;  // Its scheduler's place among those named; 0 is the baseline.
  std::uint64_t seed = 0;
  bool profiled = false;    // Run for a profiler, so never ranked.
  bool exact = false;       // Simulated, with nothing random in it: every seed gives the same.
  bool superseded = false;  // Its round was cut short and run again: never listed or ranked.

  Status status = Status::ok;
  std::string check;
  std::string message;  // Why the status is not ok.
  std::string digest;

  double makespan_s = 0;  // For a time-out, the limit.
  double lower_bound_s = 0;
  double idle_fraction = 0;
  double decision_s = 0;   // Summed over the devices.
  double graph_s = 0;      // Between windows: the workload's own decisions, and building graphs.
  double disturbance = 0;  // The largest share of a worker's time that went to other processes.
  std::uint64_t tasks = 0;
  std::uint64_t windows = 0;
  std::uint64_t bytes_moved = 0;
  std::uint64_t parts_migrated = 0;
  // Of all the machine's GPUs and nothing else. Absent unless each of them has a figure.
  std::optional<double> gpu_energy_j;

  Outputs outputs;
  std::vector<DeviceTimes> devices;  // Of all ranks, in their order.
  std::vector<LinkTraffic> links;    // Those that carried something.
  Trace trace;                       // Empty without --trace.
  // One for each GPU that has sensors.
  std::vector<TelemetrySummary> telemetry;
  // In the order taken. Empty without --trace.
  std::vector<TelemetrySample> telemetry_samples;

  bool operator==(const Trial&) const = default;
};

// Sets each device's idle time to what its other times leave of the makespan, and idle_fraction.
void settle_idle(Trial& trial);
// Adds the links that carried something to that rank, and their bytes. `traffic` is by sender.
void add_links(Trial& trial, std::span<const LinkTraffic> traffic, std::int32_t to_rank);

}  // namespace podium
