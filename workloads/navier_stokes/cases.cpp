// The four cases, from the parameters.
#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <numbers>

#include "suite/error.hpp"
#include "suite/host_memory.hpp"
#include "suite/workload.hpp"
#include "workloads/navier_stokes/flow.hpp"
#include "workloads/navier_stokes/stl.hpp"

namespace podium::navier_stokes {
namespace {

struct Defaults {
  std::string_view name;
  Case scenario;
  int dimensions;
  bool has_both_forms;
  // In the plane, and in space.
  std::array<int, 2> n;
  std::array<double, 2> reynolds;
  double speed;
};

constexpr std::array<Defaults, 4> all_defaults{{
    {"obstacles", Case::obstacles, 3, false, {0, 128}, {0, 100}, 0.04},
    {"cavity", Case::cavity, 2, true, {128, 32}, {100, 100}, 0.1},
    {"cylinder", Case::cylinder, 2, false, {82, 0}, {20, 0}, 0.05},
    {"taylor-green", Case::taylor_green, 3, true, {256, 64}, {100, 1600}, 0.1},
}};

// Schäfer and Turek's, in metres.
constexpr double channel_length = 2.2;
constexpr double channel_height = 0.41;
constexpr double cylinder_centre = 0.2;
constexpr double cylinder_diameter = 0.1;
// From here the diameter exceeds a cell's diagonal, so the cylinder always covers a cell's centre.
constexpr int least_cylinder_n = 6;

// In a box of edge 1: a boulder in a corner by the outflow, which fills whole parts, and five
// spheres in the stream.
constexpr std::array<Sphere, 6> obstacles{{{{0.80, 0.00, 0.00}, 0.48},
                                           {{0.28, 0.66, 0.30}, 0.14},
                                           {{0.33, 0.30, 0.70}, 0.12},
                                           {{0.25, 0.72, 0.76}, 0.09},
                                           {{0.58, 0.62, 0.62}, 0.13},
                                           {{0.70, 0.80, 0.28}, 0.08}}};

// With this product of the two relaxation times, each less 1/2, a straight wall lies exactly
// half-way between cells.
constexpr double wall_magic = 3.0 / 16;
constexpr double most_odd_over_even = 100;

void set_rates(Flow& flow, const Settings& settings) {
  const double even_time = 3 * flow.speed * flow.length / flow.reynolds;
  const double odd_time = settings.has("magic")
                              ? settings.real("magic") / even_time
                              : std::min(wall_magic / even_time, most_odd_over_even * even_time);
  flow.even_rate = 1 / (even_time + 0.5);
  flow.odd_rate = 1 / (odd_time + 0.5);
}

void place_mesh(Flow& flow, const std::string& path, double extent) {
  std::vector<Triangle> triangles = read_stl(path);
  const Bounds bounds = bounds_of(triangles);
  const double longest = difference(bounds.high, bounds.low)[bounds.longest_axis()];
  if (longest < 1e-40) throw InputError(path + ": all its corners are at one point");
  const double box = longest / extent;
  flow.frame.cell_size = box / flow.size[0];
  for (int axis = 0; axis < axes; ++axis) {
    flow.frame.origin[axis] = (bounds.low[axis] + bounds.high[axis] - box) / 2;
  }
  flow.body = make_mesh(std::move(triangles), flow.frame, path);
}

void place_obstacles(Flow& flow) {
  std::vector<Sphere> spheres(obstacles.begin(), obstacles.end());
  for (Sphere& sphere : spheres) {
    for (double& coordinate : sphere.centre) coordinate *= flow.size[0];
    sphere.radius *= flow.size[0];
  }
  flow.body = make_spheres(std::move(spheres));
}

// Sets the length, the frame and the body.
void furnish(Flow& flow, const Settings& settings) {
  const double n = flow.size[1];
  flow.length = n;
  flow.frame.cell_size = 1 / n;
  if (flow.scenario == Case::taylor_green) {
    flow.length = n / (2 * std::numbers::pi);
    flow.frame.cell_size = 1 / flow.length;
  } else if (flow.scenario == Case::cylinder) {
    flow.frame.cell_size = channel_height / n;
    flow.length = cylinder_diameter / flow.frame.cell_size;
    const double centre = cylinder_centre / flow.frame.cell_size;
    flow.body = make_spheres({{{centre, centre, 0.5}, flow.length / 2}});
  } else if (settings.has("geometry")) {
    const double extent = real_or(settings, "extent", 0.5);
    flow.length = extent * n;
    place_mesh(flow, settings.text("geometry"), extent);
  } else if (flow.scenario == Case::obstacles) {
    place_obstacles(flow);
  }
}

void check_combination(const Settings& settings, const Defaults& defaults, int dimensions) {
  if (dimensions != defaults.dimensions && !defaults.has_both_forms) {
    throw InputError(fmt::format("navier-stokes: case={} has dimensions={} only", defaults.name,
                                 defaults.dimensions));
  }
  if (settings.has("geometry") && defaults.scenario != Case::obstacles) {
    throw InputError(fmt::format("navier-stokes: geometry goes with case=obstacles, not case={}",
                                 defaults.name));
  }
  if (settings.has("extent") && !settings.has("geometry")) {
    throw InputError("navier-stokes: extent is the size of a geometry, and none is given");
  }
}

void check_voxels(const Flow& flow, const std::string& path) {
  if (flow.voxels.fluid_cells() == 0) {
    throw InputError(path + " fills the whole box; give a smaller extent");
  }
  if (flow.voxels.fluid_cells() == flow.cells()) {
    throw InputError(fmt::format(
        "{} encloses no cell's centre at n={}: it is flat, or thinner than a cell of {:.3g}", path,
        flow.size[0], flow.frame.cell_size));
  }
}

}  // namespace

Flow make_flow(const Settings& settings, double nodes) {
  const Defaults& defaults =
      *std::ranges::find(all_defaults, settings.text("case"), &Defaults::name);
  const auto dimensions = static_cast<int>(integer_or(settings, "dimensions", defaults.dimensions));
  check_combination(settings, defaults, dimensions);
  const auto n = static_cast<int>(integer_or(settings, "n", defaults.n[dimensions - 2]));

  Flow flow{.scenario = defaults.scenario,
            .directions = dimensions == 2 ? plane_directions : space_directions,
            .size = {n, n, dimensions == 2 ? 1 : n},
            .speed = real_or(settings, "speed", defaults.speed),
            .reynolds = real_or(settings, "re", defaults.reynolds[dimensions - 2])};
  if (flow.scenario == Case::cylinder) {
    if (n < least_cylinder_n) {
      throw InputError(
          fmt::format("navier-stokes: at n={} the cylinder is only {:.2g} cells across; n should "
                      "be at least {}",
                      n, n * cylinder_diameter / channel_height, least_cylinder_n));
    }
    flow.size[0] = static_cast<int>(std::lround(n * channel_length / channel_height));
  }
  // A lower bound unless most is solid, for refusing the absurd before any time goes into it.
  // Every rank maps the whole geometry, so the second term is not shared out.
  require_memory(flow.cells() * (flow.directions * sizeof(float) / nodes + 1.0 / 16),
                 fmt::format("navier-stokes with n={}", n));
  furnish(flow, settings);
  set_rates(flow, settings);
  flow.voxels = Voxels(flow.size, flow.body.get());
  if (settings.has("geometry")) check_voxels(flow, settings.text("geometry"));
  return flow;
}

}  // namespace podium::navier_stokes
