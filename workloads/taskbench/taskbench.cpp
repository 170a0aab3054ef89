// A grid of steps by points whose tasks do a set amount of arithmetic, for measuring a scheduler's
// own cost. A task folds in its inputs and the value that it overwrites, so every task that ever
// ran shows in the final values, and those are compared with a serial run's.
#include "workloads/taskbench/taskbench.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <numeric>
#include <utility>

#include "suite/hash.hpp"
#include "suite/host_memory.hpp"
#include "workloads/synthetic/kernel.hpp"
#include "workloads/taskbench/pattern.hpp"

namespace podium::taskbench {
namespace {

constexpr KindId compute_kind{0};
constexpr std::size_t window_accesses = 1 << 20;

struct Problem {
  Pattern pattern;
  std::size_t width;
  std::size_t steps;
  std::size_t window;
  std::uint64_t iterations;
  double imbalance;
  std::size_t words;  // In a task's output: its value, repeated.
  std::size_t buffers = pattern.buffers();

  // The tile that a step writes; the step before wrote `step + buffers - 1`.
  TileId tile(std::size_t step, std::size_t point) const {
    return make_id<TileId>(point * buffers + step % buffers);
  }

  std::uint64_t iterations_at(std::size_t point, std::uint64_t seed) const {
    if (imbalance == 0) return iterations;
    const double factor = 1 + imbalance * (2 * to_unit(mix(~seed, point)) - 1);
    return static_cast<std::uint64_t>(factor * static_cast<double>(iterations));
  }
};

// The last word is the one read, so that a copy cut short shows.
void run_task(const TaskContext& task) {
  const std::size_t inputs = task.accesses.size() - 1;
  const std::span<std::uint64_t> output = task.tile<std::uint64_t>(inputs);
  std::uint64_t sum = output.back();
  for (std::size_t k = 0; k < inputs; ++k)
    sum = synthetic::fold(sum, task.tile<std::uint64_t>(k).back());
  std::ranges::fill(output, synthetic::compute(sum, static_cast<std::uint64_t>(task.arguments[0])));
}

std::uint64_t first_value(TileId tile, std::uint64_t seed) { return mix(seed, index(tile)); }

IdVector<TileId, std::uint64_t> reference(const Problem& problem, std::uint64_t seed) {
  IdVector<TileId, std::uint64_t> values(problem.width * problem.buffers);
  for (const TileId tile : values.ids()) values[tile] = first_value(tile, seed);
  std::vector<synthetic::Shortcut> kernels;
  kernels.reserve(problem.width);
  for (std::size_t point = 0; point < problem.width; ++point) {
    kernels.emplace_back(problem.iterations_at(point, seed));
  }
  std::vector<std::size_t> inputs;
  for (std::size_t step = 0; step < problem.steps; ++step) {
    for (std::size_t point = 0; point < problem.pattern.width_at(step); ++point) {
      std::uint64_t& value = values[problem.tile(step, point)];
      problem.pattern.inputs(step, point, seed, inputs);
      for (const std::size_t input : inputs) {
        value = synthetic::fold(value, values[problem.tile(step + problem.buffers - 1, input)]);
      }
      value = kernels[point](value);
    }
  }
  return values;
}

class Grid final : public Run {
 public:
  Grid(const Problem& problem, std::uint64_t seed) : problem_(problem), seed_(seed) {
    // A whole number of periods, so that each window is the last one again.
    const std::size_t period = std::lcm(problem.pattern.period(), problem.buffers);
    const std::size_t affordable =
        window_accesses / (problem.width * problem.pattern.most_inputs());
    window_steps_ =
        std::max<std::size_t>(1, std::min(problem.window, affordable) / period) * period;
  }

  std::optional<Window> next_window(Tiles& /*tiles*/) override {
    if (next_step_ == problem_.steps) return {};
    const std::size_t steps = std::min(window_steps_, problem_.steps - next_step_);
    const std::size_t first = std::exchange(next_step_, next_step_ + steps);
    Window window{.phases = steps,
                  .add_tasks = [this, first](std::size_t phase, PartId part, GraphBuilder& tasks) {
                    add_task(first + phase, index(part), tasks);
                  }};
    if (first >= problem_.pattern.settled_from()) window.key = steps;
    return window;
  }

  const void* constants() const override { return nullptr; }

  Check check(Tiles& tiles, Seconds /*makespan*/) override {
    const auto expected = reference(problem_, seed_);
    Check result{.name = "reference"};
    for (const PartId part : tiles.local_parts()) {
      for (std::size_t buffer = 0; buffer < problem_.buffers; ++buffer) {
        const TileId tile = problem_.tile(buffer, index(part));
        const auto words = tiles.as<const std::uint64_t>(tile);
        result.digest += mix(words.back(), index(tile));
        if (result.problem.empty() &&
            std::ranges::count(words, expected[tile]) != std::ssize(words)) {
          result.problem = fmt::format("point {} differs from the serial run", index(part));
        }
      }
    }
    result.digest = tiles.sum_across_ranks(result.digest);
    result.outputs["checksum"] = static_cast<double>(result.digest >> 16);  // Exact in a double.
    return result;
  }

 private:
  void add_task(std::size_t step, std::size_t point, GraphBuilder& tasks) {
    if (point >= problem_.pattern.width_at(step)) return;
    const std::uint64_t iterations = problem_.iterations_at(point, seed_);
    tasks.add(compute_kind,
              {.flops = synthetic::flops_an_iteration * static_cast<double>(iterations),
               .bytes = 8 * static_cast<double>(problem_.words)},
              {static_cast<std::int32_t>(iterations)});
    problem_.pattern.inputs(step, point, seed_, inputs_);
    for (const std::size_t input : inputs_) {
      tasks.read(problem_.tile(step + problem_.buffers - 1, input));
    }
    tasks.update(problem_.tile(step, point));
  }

  const Problem& problem_;
  std::uint64_t seed_;
  std::size_t window_steps_;
  std::size_t next_step_ = 0;
  std::vector<std::size_t> inputs_;
};

class TaskBench final : public Workload {
 public:
  TaskBench(const Problem& problem, double nodes) : problem_(problem) {
    const auto tiles = static_cast<double>(problem.width * problem.buffers);
    const auto period = static_cast<double>(std::lcm(problem.pattern.period(), problem.buffers));
    const auto accesses = static_cast<double>(problem.width * problem.pattern.most_inputs());
    require_memory(
        tiles * (8 * static_cast<double>(problem.words) / nodes + 256) + 64 * period * accesses,
        fmt::format("taskbench with width={}", problem.width));
    layout_.kinds.add({"taskbench.compute", run_task});
    for (std::size_t point = 0; point < problem.width; ++point) {
      Part part{.position = {static_cast<double>(point)}};
      for (const std::size_t other : problem.pattern.neighbours(point)) {
        part.neighbours.push_back(make_id<PartId>(other));
      }
      layout_.tiles.insert(layout_.tiles.end(), problem.buffers,
                           {layout_.parts.add(part), bytes_of<std::uint64_t>(problem.words)});
    }
  }

  const Layout& layout() const override { return layout_; }

  std::unique_ptr<Run> start(std::uint64_t seed, Tiles& tiles) override {
    for (const PartId part : tiles.local_parts()) {
      for (std::size_t buffer = 0; buffer < problem_.buffers; ++buffer) {
        const TileId tile = problem_.tile(buffer, index(part));
        std::ranges::fill(tiles.as<std::uint64_t>(tile), first_value(tile, seed));
      }
    }
    return std::make_unique<Grid>(problem_, seed);
  }

  std::optional<Sketch> sketch(std::uint64_t seed, Tiles& /*tiles*/) override {
    Sketch sketch = sketch_of(std::make_shared<Grid>(problem_, seed));
    sketch.depends_on_seed = problem_.imbalance > 0 || problem_.pattern.is_random();
    return sketch;
  }

 private:
  Problem problem_;
  Layout layout_;
};

std::unique_ptr<Workload> make(const Settings& settings, double nodes) {
  const auto count = [&](const char* name) {
    return static_cast<std::size_t>(settings.integer(name));
  };
  return std::make_unique<TaskBench>(Problem{.pattern = {settings.text("pattern"), count("width")},
                                             .width = count("width"),
                                             .steps = count("steps"),
                                             .window = count("window"),
                                             .iterations = count("iterations"),
                                             .imbalance = settings.real("imbalance"),
                                             .words = (count("bytes") + 7) / 8},
                                     nodes);
}

}  // namespace
}  // namespace podium::taskbench

podium::WorkloadType podium::taskbench_workload() {
  return {
      .name = "taskbench",
      .summary = "Task Bench's dependency patterns, with a kernel of any length",
      .parameters =
          {{.name = "pattern",
            .type = Parameter::Type::choice,
            .fallback = "stencil",
            .help = "which tasks of the step before a task reads",
            .choices = taskbench::Pattern::names()},
           {.name = "width", .fallback = "16", .help = "tasks a step", .least = 1, .most = 1 << 18},
           {.name = "steps", .fallback = "1000", .help = "steps", .least = 1, .most = 1e9},
           {.name = "window",
            .fallback = "64",
            .help = "steps between barriers, rounded to whole periods of the pattern",
            .least = 1,
            .most = 1e9},
           {.name = "iterations",
            .fallback = "1000",
            .help = "the kernel's length, at some nanoseconds each; 0 gives empty tasks",
            .most = 1e9},
           {.name = "imbalance",
            .type = Parameter::Type::real,
            .fallback = "0",
            .help = "each point's iterations are drawn from within this fraction of the mean",
            .most = 1},
           {.name = "bytes",
            .fallback = "8",
            .help = "the size of a task's output",
            .least = 8,
            .most = 1 << 30}},
      .make = taskbench::make,
      .may_sketch = true};
}
