// Jacobi's iteration for the temperature of a plate that is heated at a moving spot. Parts near the
// spot hold more layers of the solution, so their work, their tiles and their halos grow and shrink
// as it passes. A scheduler gains by following that load without moving too much data.
#include "workloads/jacobi/jacobi.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <numeric>

#include "suite/hash.hpp"
#include "suite/host_memory.hpp"
#include "workloads/jacobi/certificate.hpp"
#include "workloads/jacobi/kernel.hpp"
#include "workloads/jacobi/reference.hpp"
#include "workloads/jacobi/sweep.hpp"

namespace podium::jacobi {
namespace {

// What the drivers keep about a tile, on every rank.
constexpr double bytes_about_a_tile = 256;

class Iteration final : public Run {
 public:
  explicit Iteration(const Plan& plan) : plan_(plan), constants_{plan.problem().plate} {}

  std::optional<Window> next_window(Tiles& /*tiles*/) override {
    if (next_step_ > plan_.problem().steps) return {};
    constants_.spots = plan_.spots_from(next_step_);
    Window window = plan_.window_from(next_step_);
    next_step_ += window.phases;
    return window;
  }

  const void* constants() const override { return &constants_; }

  Check check(Tiles& tiles, Seconds makespan) override {
    Check result = suits_reference(plan_.problem())
                       ? Check{"reference", difference_from_reference(plan_, tiles)}
                       : Check{"heat-balance", fault_in_certificate(plan_, tiles)};
    result.outputs["residual"] = residual(tiles);
    result.outputs["updates_per_s"] = updates(tiles) / makespan.count();
    for (const PartId part : tiles.local_parts()) {
      result.digest += digest(std::as_bytes(field(tiles, part, steps())), index(part));
    }
    result.digest = tiles.sum_across_ranks(result.digest);
    return result;
  }

 private:
  const Plate& plate() const { return plan_.problem().plate; }
  std::size_t steps() const { return plan_.problem().steps; }

  std::span<const double> field(Tiles& tiles, PartId part, std::size_t step) const {
    return tiles.as<const double>(Plate::tile(part, Piece::field, step))
        .first(plate().area(part).cells() * plan_.layers(part, step));
  }

  // The last step's change, which is the residual before it divided by the matrix's diagonal. Parts
  // are added in one order, whichever ranks hold them.
  double residual(Tiles& tiles) const {
    std::vector<double> squares(plate().parts());
    for (const PartId part : tiles.local_parts()) {
      const auto before = field(tiles, part, steps() - 1);
      const auto after = field(tiles, part, steps());
      double sum = 0;
      for (std::size_t k = 0; k < after.size(); ++k) {
        sum += std::pow(after[k] - (k < before.size() ? before[k] : 0), 2);
      }
      squares[index(part)] = sum;
    }
    tiles.all_reduce(squares, Tiles::Reduction::sum);
    return std::sqrt(std::accumulate(squares.begin(), squares.end(), 0.0)) /
           static_cast<double>(plate().n);
  }

  double updates(Tiles& tiles) const {
    std::uint64_t count = 0;
    for (std::size_t step = 1; step <= steps(); ++step) {
      const Spot spot = plan_.spot(step);
      for (const PartId part : tiles.local_parts()) {
        count += plate().area(part).cells() * plan_.layers(part, spot);
      }
    }
    return static_cast<double>(tiles.sum_across_ranks(count));
  }

  Plan plan_;
  Constants constants_;
  std::size_t next_step_ = 1;
};

class Jacobi final : public Workload {
 public:
  explicit Jacobi(const Problem& problem) : problem_(problem) {
    const Plate& plate = problem.plate;
    layout_.kinds.add({"jacobi.sweep", sweep_on_cpu, Arithmetic::f64});
    for (const PartId part : IdRange<PartId>(plate.parts())) {
      layout_.parts.add(
          {{static_cast<double>(plate.column(part)), static_cast<double>(plate.row(part))},
           neighbours_of(part)});
      for (int set = 0; set < 2; ++set) {
        for (const Piece piece : pieces) {
          layout_.tiles.add({part, plate.bytes(part, piece, problem.most_layers)});
        }
      }
    }
  }

  const Layout& layout() const override { return layout_; }

  std::unique_ptr<Run> start(std::uint64_t seed, Tiles& tiles) override {
    const Plan plan(problem_, seed);
    for (const PartId part : tiles.local_parts()) {
      for (const Piece piece : pieces) {
        fill(plan, part, piece, tiles.as<double>(Plate::tile(part, piece, 0)));
      }
    }
    set_first_lengths(plan, tiles);
    return std::make_unique<Iteration>(plan);
  }

  std::optional<Sketch> sketch(std::uint64_t seed, Tiles& tiles) override {
    const Plan plan(problem_, seed);
    set_first_lengths(plan, tiles);
    Sketch sketch = sketch_of(std::make_shared<Iteration>(plan));
    sketch.depends_on_seed = problem_.most_layers != problem_.least_layers;
    // The pieces are a task's last accesses, and each has as many layers as it says.
    sketch.set_lengths = [&plate = problem_.plate](const TaskContext& task) {
      std::size_t number = task.accesses.size() - pieces.size();
      for (const Piece piece : pieces)
        task.set_used(number++, plate.bytes(task.part, piece, task.arguments[1]));
    };
    return sketch;
  }

 private:
  // The second set holds nothing yet, but a policy that plans ahead would take it to move for free.
  static void set_first_lengths(const Plan& plan, Tiles& tiles) {
    for (const PartId part : tiles.local_parts()) {
      for (const Piece piece : pieces) {
        tiles.set_used(Plate::tile(part, piece, 0), plan.used(part, piece, 0));
        tiles.set_used(Plate::tile(part, piece, 1), plan.used(part, piece, 0));
      }
    }
  }

  std::vector<PartId> neighbours_of(PartId part) const {
    std::vector<PartId> parts;
    parts.reserve(edges.size());
    for (const Piece edge : edges) parts.push_back(problem_.plate.beyond(part, edge));
    return distinct_others(part, std::move(parts));
  }

  void fill(const Plan& plan, PartId part, Piece piece, std::span<double> tile) const {
    const Rectangle whole = problem_.plate.area(part);
    const Rectangle area = problem_.plate.area(part, piece);
    const std::size_t layers = plan.layers(part, 0);
    std::size_t cell = 0;
    for (std::size_t layer = 0; layer < layers; ++layer) {
      for (std::size_t y = area.y; y < area.y + area.height; ++y) {
        for (std::size_t x = area.x; x < area.x + area.width; ++x) {
          tile[cell++] = plan.guess(layer, whole.x + x, whole.y + y);
        }
      }
    }
  }

  Problem problem_;
  Layout layout_;
};

std::unique_ptr<Workload> make(const Settings& settings, double nodes) {
  const Problem problem = problem_from(settings);
  const Plate& plate = problem.plate;
  const auto cells = static_cast<double>(plate.n * (plate.n + 4 * plate.radius * plate.count));
  require_memory(2 * sizeof(double) * cells * static_cast<double>(problem.most_layers) / nodes +
                     bytes_about_a_tile * static_cast<double>(2 * pieces.size() * plate.parts()),
                 fmt::format("jacobi with n={} and up to {} layers", plate.n, problem.most_layers));
  return std::make_unique<Jacobi>(problem);
}

}  // namespace
}  // namespace podium::jacobi

podium::WorkloadType podium::jacobi_workload() {
  return {.name = "jacobi",
          .summary = "A 2-D stencil whose tiles' work and sizes follow a moving hot spot",
          .parameters = jacobi::parameters(),
          .make = jacobi::make,
          .may_sketch = true};
}
