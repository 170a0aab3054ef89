#include "workloads/navier_stokes/problem.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "suite/error.hpp"
#include "suite/host_memory.hpp"
#include "workloads/navier_stokes/history.hpp"
#include "workloads/navier_stokes/sweep.hpp"

namespace podium::navier_stokes {
namespace {

constexpr KindId plain_step{0};
constexpr KindId measuring_step{1};

constexpr std::int64_t default_steps = 100;
// In transits.
constexpr double default_vortex_time = 4;
constexpr double longest_settling = 500;

// Both states together. Beyond this they outgrow a few cores' share of the last-level cache.
constexpr double streaming_bytes = 8 << 20;
constexpr double bytes_for_a_part = 16 << 10;  // The records of its 40 tiles.
constexpr double bytes_for_a_task = 1 << 10;

// A window's report is also a sample of the flow, so it must be short beside a transit.
int choose_window(const Settings& settings, const Flow& flow, const Grid& grid) {
  constexpr double most_tasks = 1 << 18;
  const double steps = settings.has("window")
                           ? settings.real("window")
                           : std::min({flow.transit() / 8, 64.0,
                                       most_tasks / static_cast<double>(grid.part_count())});
  return 2 * std::max(1, static_cast<int>(std::lround(steps / 2)));
}

// Throws if the run's end or its forces depend on samples that are too far apart. A run that is too
// short to settle needs none.
bool check_sampling(const Schedule& schedule, const Flow& flow) {
  const double longest = 2 * std::max(1.0, std::floor(longest_sampling_time * flow.transit() / 2));
  const double time = static_cast<double>(schedule.steps) / flow.transit();
  if (schedule.window <= longest || time < steady_time) return true;
  const bool is_cylinder = flow.scenario == Case::cylinder;
  if (!is_cylinder && !schedule.stops_when_settled) return false;
  throw InputError(fmt::format(
      "navier-stokes: window={} is too long to {}, since the flow is sampled only at a window's "
      "end. At this n and speed the limit is window={}, unless {}",
      schedule.window, is_cylinder ? "follow the cylinder's vortices" : "tell when it has settled",
      longest,
      is_cylinder ? fmt::format("time is below {}", steady_time) : "steps or time is given"));
}

Schedule make_schedule(const Settings& settings, const Flow& flow, const Grid& grid) {
  if (settings.has("steps") && settings.has("time")) {
    throw InputError("navier-stokes: give steps or time, not both");
  }
  Schedule schedule{.steps = default_steps,
                    .tolerance = settings.real("tolerance"),
                    .window = choose_window(settings, flow, grid)};
  const auto steps_in = [&](double time) { return std::llround(time * flow.transit()); };
  if (settings.has("steps")) {
    schedule.steps = settings.integer("steps");
  } else if (settings.has("time")) {
    schedule.steps = steps_in(settings.real("time"));
  } else if (flow.scenario == Case::taylor_green) {
    schedule.steps = steps_in(default_vortex_time);
  } else if (flow.scenario != Case::obstacles) {
    schedule.steps = steps_in(longest_settling);
    schedule.stops_when_settled = true;
  }
  schedule.can_tell_settling = check_sampling(schedule, flow);
  return schedule;
}

Collision make_collision(const Flow& flow) {
  Collision collision{.even_kept = static_cast<float>((1 - flow.even_rate) / 2),
                      .odd_kept = static_cast<float>((1 - flow.odd_rate) / 2)};
  for (int length = 0; length < 3; ++length) {
    const auto share = weight_of_length<double>(flow.directions, length);
    collision.of_base[length] = static_cast<float>(flow.even_rate * share);
    collision.of_square[length] = static_cast<float>(4.5 * flow.even_rate * share);
    collision.of_speed[length] = static_cast<float>(3 * flow.odd_rate * share);
  }
  return collision;
}

std::optional<int> tile_of(const Settings& settings) {
  if (!settings.has("tile")) return {};
  return static_cast<int>(settings.integer("tile"));
}

// `links` are those of the block's stretch of the row.
void count_row(Block& block, std::span<const Stretch> runs, std::span<const LinkPlace> links) {
  int next_granule = 0;
  for (const Stretch& run : runs) {
    const int begin = std::max(run.begin - block.origin[0], 0);
    const int end = std::min(run.end - block.origin[0], block.size[0]);
    if (begin >= end) continue;
    block.fluid_cells += end - begin;
    const int first_granule = std::max(begin / granule_cells, next_granule);
    next_granule = (end - 1) / granule_cells + 1;
    block.fluid_granules += next_granule - first_granule;
  }
  for (std::size_t k = 0; k < links.size(); ++k) {
    if (k == 0 || links[k].x != links[k - 1].x) ++block.borders;
    ++block.links;
  }
}

// Whole granules move, whatever share of them is fluid.
Work work_of(const Block& block, int directions) {
  const double cells = static_cast<double>(block.fluid_granules) * granule_cells;
  const double flops_for_a_cell = directions == plane_directions ? 80 : 180;
  double floats = 2 * (cells * directions + block.links);
  for (int halo = 1; halo < directions; ++halo) {
    if (block.has(halo)) floats += static_cast<double>(block.length(directions, halo));
  }
  return {cells * flops_for_a_cell + 4.0 * block.links,
          floats * sizeof(float) + static_cast<double>(block.geometry_bytes())};
}

}  // namespace

Problem::Problem(const Settings& settings, double nodes)
    : flow(make_flow(settings, nodes)),
      grid(flow, tile_of(settings)),
      schedule(make_schedule(settings, flow, grid)),
      constants{.directions = flow.directions,
                .collision = make_collision(flow),
                .streams = 2 * flow.cells() * flow.directions * sizeof(float) > streaming_bytes} {
  const auto parts = static_cast<double>(grid.part_count());
  const double tasks =
      parts * static_cast<double>(std::min<std::int64_t>(schedule.window, schedule.steps));
  const std::string what = fmt::format("navier-stokes with n={}, {} parts and window={}",
                                       flow.size[1], parts, schedule.window);
  if (tasks > most_window_tasks) {
    throw InputError(fmt::format("{} has {:g} tasks in a window; the limit is {}", what, tasks,
                                 most_window_tasks));
  }
  const double bookkeeping = parts * bytes_for_a_part + tasks * bytes_for_a_task / nodes;
  const double states = 2 * flow.voxels.fluid_cells() * flow.directions * sizeof(float);
  require_memory(bookkeeping + states / nodes, what);

  count_cells();
  layout.kinds = {{step_kind, sweep}, {measure_kind, sweep}};
  for (const PartId part : constants.blocks.ids()) lay_out(part);
}

void Problem::count_cells() {
  std::vector<LinkPlace> links;
  for (const PartId part : IdRange<PartId>(grid.part_count())) {
    Block block{.origin = grid.origin_of(part), .size = grid.size_of(part)};
    for (int z = block.origin[2]; z < block.origin[2] + block.size[2]; ++z) {
      for (int y = block.origin[1]; y < block.origin[1] + block.size[1]; ++y) {
        flow.find_links(y, z, {block.origin[0], block.origin[0] + block.size[0]}, links);
        count_row(block, flow.voxels.fluid_runs(y, z), links);
      }
    }
    constants.blocks.add(block);
  }
}

void Problem::lay_out(PartId part) {
  Block& block = constants.blocks[part];
  std::vector<PartId> near;
  for (int direction = 1; direction < flow.directions; ++direction) {
    const std::optional<PartId> other = grid.neighbour(part, direction);
    if (!other) continue;
    if (has_fluid(*other)) block.neighbours |= 1U << direction;
    near.push_back(*other);
  }
  const Cell place = grid.place_of(part);
  layout.parts.add(
      {{1.0 * place[0], 1.0 * place[1], 1.0 * place[2]}, distinct_others(part, std::move(near))});

  first_tiles_.add(make_id<TileId>(layout.tiles.size()));
  if (!has_fluid(part)) return;
  layout.tiles.add({part, {block.geometry_bytes()}});
  layout.tiles.insert(layout.tiles.end(), 2, Tile{part, bytes_of<Report>(1), true});
  for (int halo = 0; halo < flow.directions; ++halo) {
    if (!block.has(halo)) continue;
    const Tile tile{part, bytes_of<float>(block.length(flow.directions, halo))};
    layout.tiles.insert(layout.tiles.end(), 2, tile);
  }
}

TileId Problem::populations_tile(PartId part, int halo, std::int64_t steps) const {
  const int pair = 1 + count_bits_below(constants.blocks[part].neighbours | 1, halo);
  return make_id<TileId>(index(first_tiles_[part]) + 1 + 2 * pair + steps % 2);
}

// In the order that step_of expects.
void Problem::add_step(PartId part, int step, bool measures, GraphBuilder& tasks) const {
  const Block& block = constants.blocks[part];
  tasks.add(measures ? measuring_step : plain_step, work_of(block, flow.directions), {},
            sweep_scratch(block, flow.directions));
  tasks.read(geometry_tile(part));
  for (int direction = 0; direction < flow.directions; ++direction) {
    if (!block.has(direction)) continue;
    tasks.read(populations_tile(*grid.neighbour(part, direction), opposite(direction), step));
    tasks.write(populations_tile(part, direction, step + 1));
  }
  if (measures) tasks.write(report_tile(part, step + 1));
}

Window Problem::window(int steps) const {
  return {.phases = static_cast<std::size_t>(steps),
          .add_tasks =
              [this, steps](std::size_t phase, PartId part, GraphBuilder& tasks) {
                const auto step = static_cast<int>(phase);
                const bool measures = steps - step <= (flow.body ? 2 : 1);
                if (has_fluid(part)) add_step(part, step, measures, tasks);
              },
          .key = steps};
}

}  // namespace podium::navier_stokes
