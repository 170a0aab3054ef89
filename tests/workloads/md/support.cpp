#include "tests/workloads/md/support.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "tests/support/files.hpp"
#include "workloads/md/md.hpp"

namespace podium::md {

std::unique_ptr<Workload> make_md(const std::string& settings) {
  return test::make_workload(md_workload(), "md:" + settings);
}

test::SerialRun run_md(const std::string& settings, const test::AfterKernel& after) {
  return test::run_serially(*make_md(settings), 1, after);
}

std::unique_ptr<Workload> make_md(const Scenario& scenario) {
  const test::ScratchFolder folder;
  return make_md(fmt::format("input=\"{}\",{}", folder.write("system.data", scenario.data).string(),
                             scenario.settings));
}

test::SerialRun run_md(const Scenario& scenario, const test::AfterKernel& after) {
  return test::run_serially(*make_md(scenario), 1, after);
}

test::SerialRun run_text(std::string_view contents, const std::string& settings,
                         const test::AfterKernel& after) {
  return run_md(Scenario{std::string(contents), settings}, after);
}

std::vector<Atom> scatter(Random& random, const Vector& box, std::size_t count, double speed) {
  std::vector<Atom> atoms;
  for (std::size_t tries = 0; tries < 20 * count && atoms.size() < count; ++tries) {
    Atom atom{.id = atoms.size()};
    for (std::size_t axis = 0; axis < axes; ++axis) {
      atom.position[axis] = box[axis] * random.unit();
      atom.velocity[axis] = speed * (2 * random.unit() - 1);
    }
    const auto is_close = [&](const Atom& other) {
      Vector apart{};
      for (std::size_t axis = 0; axis < axes; ++axis) {
        apart[axis] = std::remainder(atom.position[axis] - other.position[axis], box[axis]);
      }
      return norm_squared(apart) < square(0.95);
    };
    if (std::ranges::none_of(atoms, is_close)) atoms.push_back(atom);
  }
  return atoms;
}

std::string lammps_data(const Vector& box, std::span<const Atom> atoms) {
  std::string text = fmt::format(
      "A test\n\n{} atoms\n1 atom types\n0 {} xlo xhi\n0 {} ylo yhi\n0 {} zlo zhi\n\nAtoms\n\n",
      atoms.size(), box[0], box[1], box[2]);
  for (const Atom& atom : atoms)
    text += fmt::format("{} 1 {}\n", atom.id + 1, fmt::join(atom.position, " "));
  text += "\nVelocities\n\n";
  for (const Atom& atom : atoms)
    text += fmt::format("{} {}\n", atom.id + 1, fmt::join(atom.velocity, " "));
  return text;
}

}  // namespace podium::md
