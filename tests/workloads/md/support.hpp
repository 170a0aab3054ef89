// Running md in tests, and making up systems for it.
#pragma once

#include <map>
#include <span>
#include <string>
#include <vector>

#include "suite/hash.hpp"
#include "tests/support/outputs.hpp"
#include "tests/workloads/md/scenarios.hpp"
#include "workloads/md/physics.hpp"

namespace podium::md {

// `settings` is what follows "md:".
std::unique_ptr<Workload> make_md(const std::string& settings);
std::unique_ptr<Workload> make_md(const Scenario& scenario);
test::SerialRun run_md(const Scenario& scenario, const test::AfterKernel& after = {});
test::SerialRun run_md(const std::string& settings, const test::AfterKernel& after = {});
// On a file with these contents, named "system.data".
test::SerialRun run_text(std::string_view contents, const std::string& settings,
                         const test::AfterKernel& after = {});

using test::output;

// Up to `count` atoms at random, no two closer than 0.95, with velocity components up to `speed`.
std::vector<Atom> scatter(Random& random, const Vector& box, std::size_t count, double speed);
std::string lammps_data(const Vector& box, std::span<const Atom> atoms);

}  // namespace podium::md
