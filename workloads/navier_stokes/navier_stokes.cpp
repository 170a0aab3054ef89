#include "workloads/navier_stokes/navier_stokes.hpp"

#include "workloads/navier_stokes/run.hpp"
#include "workloads/navier_stokes/vtk.hpp"

namespace podium::navier_stokes {
namespace {

std::filesystem::path save_path(const Settings& settings) {
  if (!settings.has("save")) return {};
  check_save_path(settings.text("save"));
  return settings.text("save");
}

class NavierStokes final : public Workload {
 public:
  NavierStokes(const Settings& settings, double nodes)
      : save_(save_path(settings)), problem_(settings, nodes) {}

  const Layout& layout() const override { return problem_.layout; }
  std::unique_ptr<Run> start(std::uint64_t seed, Tiles& tiles) override {
    return start_run(problem_, oracle_, save_, seed, tiles);
  }
  std::optional<Sketch> sketch(std::uint64_t /*seed*/, Tiles& /*tiles*/) override {
    if (problem_.schedule.stops_when_settled || !save_.empty()) return {};
    return sketch_run(problem_);
  }

 private:
  std::filesystem::path save_;
  Problem problem_;
  Oracle oracle_;
};

std::vector<Parameter> parameters() {
  using enum Parameter::Type;
  return {
      {.name = "case",
       .type = choice,
       .fallback = "obstacles",
       .help = "bodies in a duct, a lid-driven cavity, a cylinder in a channel, or a vortex",
       .choices = {"obstacles", "cavity", "cylinder", "taylor-green"}},
      {"geometry", file, "", "an STL file, in place of the generated obstacles"},
      {"extent", real, "", "the geometry's longest side over the box's edge; 0.5 if not given",
       0.01, 1},
      {"dimensions", integer, "", "cavity (2 if not given) and taylor-green (3) have both", 2, 3},
      {"n", integer, "", "cells along the box's edge, or across the channel; set by the case", 4,
       1e6},
      {"re", real, "", "the Reynolds number; set by the case", 1e-3, 1e9},
      {"steps", integer, "",
       "time steps; if not given, 100 for obstacles, and cavity and cylinder run until settled", 0,
       1e12},
      {"time", real, "", "in place of steps, in lengths over speeds; 4 for taylor-green", 0, 1e6},
      {"tolerance", real, "1e-4", "the relative change below which a flow has settled", 1e-7, 0.1},
      {"speed", real, "", "of the lid, inflow or vortex, in cells a step; set by the case", 1e-4,
       0.4},
      {"magic", real, "", "the product of the two relaxation times, each less 1/2; 3/16 at low re",
       1e-12, 10},
      {"tile", integer, "", "a part's edge in cells; by default chosen from n", 1, 1e6},
      {"window", integer, "",
       "steps between barriers and samples, made even; by default 64 at most", 1, 1e4},
      {"save", output, "", "a .pvti file for ParaView, with the last velocity and pressure"}};
}

}  // namespace
}  // namespace podium::navier_stokes

namespace podium {

WorkloadType navier_stokes_workload() {
  return {.name = "navier-stokes",
          .summary = "Incompressible flow by the lattice Boltzmann method",
          .parameters = navier_stokes::parameters(),
          .make =
              [](const Settings& settings, double nodes) {
                return std::make_unique<navier_stokes::NavierStokes>(settings, nodes);
              },
          .may_sketch = true};
}

}  // namespace podium
