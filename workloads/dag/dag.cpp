// A user's own task graph, as one window. The simulator takes its times and bytes as they stand; a
// live run scales them, and runs synthetic tasks.
#include "workloads/dag/dag.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <numeric>
#include <utility>

#include "suite/error.hpp"
#include "suite/host_memory.hpp"
#include "suite/text.hpp"
#include "workloads/dag/generator.hpp"
#include "workloads/dag/kernel.hpp"
#include "workloads/dag/live_run.hpp"
#include "workloads/dag/readers.hpp"

namespace podium::dag {
namespace {

constexpr std::int64_t usual_tasks = 400;
constexpr double usual_bytes = 1e7;
constexpr double usual_speed = 1;
constexpr double usual_link_rate = 0.1;

// What a live run's own scale aims at. They are fixed, so that every rank and machine picks alike.
constexpr double live_work_seconds = 1;
constexpr double most_live_bytes = 1 << 28;
constexpr double most_scale = 1e12;
// Sums of bytes must fit in 63 bits, also when every memory holds a copy.
constexpr double most_total_bytes = 1e17;
// In the workload, the engine and the drivers together.
constexpr double bytes_a_record = 256;

double scale_to_fit(double work, double bytes) {
  const double for_time = work > 0 ? live_work_seconds / work : 1;
  return std::min({for_time, bytes > 0 ? most_live_bytes / bytes : for_time, most_scale});
}

class Dag final : public Workload {
 public:
  Dag(TaskGraph graph, const Rates& rates, std::optional<double> scale, const std::string& name,
      double nodes)
      : graph_(std::move(graph)), wiring_(graph_), simulated_scale_(scale.value_or(1)) {
    const auto& tile_bytes = wiring_.tile_bytes();
    const double bytes = std::reduce(tile_bytes.begin(), tile_bytes.end());
    if (bytes * simulated_scale_ > most_total_bytes) {
      throw InputError(fmt::format("{}: the edges carry {} in all, which is absurd; lower scale",
                                   name, format_bytes(bytes * simulated_scale_)));
    }
    live_scale_ = scale.value_or(scale_to_fit(graph_.total_work, bytes));
    const auto records = static_cast<double>(graph_.seconds.size() + tile_bytes.size());
    require_memory(bytes * live_scale_ / nodes + bytes_a_record * records,
                   fmt::format("{} at scale={:.3g}", name, live_scale_));
    lay_out();
    if (graph_.devices.empty()) return;
    own_devices_ = {graph_.devices, rates.bytes_per_second, [this](const Task& task, DeviceId id) {
                      const std::size_t row =
                          index(node_of(task.arguments)) * graph_.devices.size();
                      return Seconds{simulated_scale_ * graph_.costs[row + index(id)]};
                    }};
  }

  const Layout& layout() const override { return layout_; }

  std::unique_ptr<Run> start(std::uint64_t seed, Tiles& /*tiles*/) override {
    return start_live(graph_, wiring_, layout_, live_scale_, seed, outputs(live_scale_));
  }

  std::optional<Sketch> sketch(std::uint64_t /*seed*/, Tiles& tiles) override {
    for (const TileId tile : layout_.tiles.ids()) {
      const double bytes = std::round(simulated_scale_ * wiring_.tile_bytes()[tile]);
      tiles.resize(tile, {static_cast<std::uint64_t>(bytes)});
    }
    std::optional<Window> window = wiring_.window([this](NodeId task) {
      return Work{.flops = simulated_scale_ * graph_.seconds[task] * nominal_flops_per_second};
    });
    return Sketch{
        .next_window = [window](Tiles& /*tiles*/) mutable { return std::exchange(window, {}); },
        .outputs = [this](Seconds /*makespan*/) { return outputs(simulated_scale_); }};
  }

  const OwnDevices* own_devices() const override { return own_devices_ ? &*own_devices_ : nullptr; }

 private:
  void lay_out() {
    layout_.kinds.add({"dag.task", run_task});
    for (std::size_t lane = 0; lane < wiring_.lanes(); ++lane) {
      layout_.parts.add({.position = {static_cast<double>(lane)}});
    }
    layout_.tiles.reserve(wiring_.tile_bytes().size());
    for (const NodeId task : graph_.seconds.ids()) {
      wiring_.for_each_output(task, [&](TileId tile) {
        layout_.tiles.add(
            {wiring_.lane(task), live_capacity(live_scale_ * wiring_.tile_bytes()[tile])});
      });
    }
  }

  Outputs outputs(double scale) const {
    return {{"edges", static_cast<double>(graph_.edges.size())},
            {"total_work_s", graph_.total_work},
            {"critical_path_s", graph_.critical_path},
            {"scale", scale}};
  }

  TaskGraph graph_;
  Wiring wiring_;
  double simulated_scale_;
  double live_scale_ = 1;
  Layout layout_;
  std::optional<OwnDevices> own_devices_;
};

TaskGraph generate(const Settings& settings) {
  const std::int64_t tasks = integer_or(settings, "tasks", usual_tasks);
  require_memory(4 * bytes_a_record * static_cast<double>(tasks),
                 fmt::format("dag with tasks={}", tasks));
  return layered_graph(static_cast<std::size_t>(tasks), real_or(settings, "bytes", usual_bytes));
}

TaskGraph load(const Settings& settings, const Rates& rates) {
  for (const char* name : {"tasks", "bytes"}) {
    if (!settings.has(name)) continue;
    throw InputError(fmt::format("dag: {} is for the generated graph, so leave out input", name));
  }
  return read_task_graph(TextFile(settings.text("input")), rates);
}

void refuse_unused_rates(const Settings& settings, const TaskGraph& graph) {
  if (!graph.uses_speed && settings.real("speed") != usual_speed) {
    throw InputError("dag: speed is for DOT files; for other graphs, scale changes the times");
  }
  if (!graph.uses_link_rate && settings.real("link_rate") != usual_link_rate) {
    throw InputError(
        "dag: link_rate is for STG files and cost matrices; a machine's links are set in its file");
  }
}

std::unique_ptr<Workload> make(const Settings& settings, double nodes) {
  const Rates rates{1e9 * settings.real("speed"), 1e9 * settings.real("link_rate")};
  const bool has_file = settings.has("input");
  TaskGraph graph = has_file ? load(settings, rates) : generate(settings);
  refuse_unused_rates(settings, graph);
  return std::make_unique<Dag>(
      std::move(graph), rates,
      settings.has("scale") ? std::optional(settings.real("scale")) : std::nullopt,
      has_file ? settings.text("input") : "dag", nodes);
}

}  // namespace
}  // namespace podium::dag

podium::WorkloadType podium::dag_workload() {
  using Type = Parameter::Type;
  return {
      .name = "dag",
      .summary = "Your own task graph, simulated or run with synthetic tasks",
      .parameters =
          {{.name = "input",
            .type = Type::file,
            .help = "WfCommons JSON, STG, DOT or a cost matrix; without it, a random graph"},
           {.name = "scale",
            .type = Type::real,
            .help = "multiplies times and bytes; if unset, 1 when simulated, and live what gives "
                    "a second of work",
            .least = 1e-15,
            .most = dag::most_scale},
           {.name = "speed",
            .type = Type::real,
            .fallback = fmt::format("{}", dag::usual_speed),
            .help = "the GFLOP/s that turn a DOT file's sizes into seconds",
            .least = 1e-9,
            .most = 1e9},
           {.name = "link_rate",
            .type = Type::real,
            .fallback = fmt::format("{}", dag::usual_link_rate),
            .help = "the GB/s that turn the edge costs of STG or a cost matrix into bytes",
            .least = 1e-9,
            .most = 1e9},
           {.name = "tasks",
            .help = fmt::format("of the random graph; {} if unset", dag::usual_tasks),
            .least = 1,
            .most = most_window_tasks},
           {.name = "bytes",
            .type = Type::real,
            .help = fmt::format("of its mean edge; {:g} if unset", dag::usual_bytes),
            .most = 1e15}},
      .make = dag::make,
      .may_sketch = true};
}
