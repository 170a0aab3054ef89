// md against LAMMPS's `opt` pair style on two MPI ranks, and how its time and memory scale.
// LAMMPS is timed by its own loop time, which leaves out its first list and forces; Podium's
// makespan includes them.
#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <stdexcept>

#include "tests/benchmarks/contender.hpp"
#include "tests/benchmarks/programs.hpp"
#include "tests/support/files.hpp"

namespace podium::bench {
namespace {

constexpr const char* scheduler = "work-stealing";
constexpr double atom_steps = 32'000.0 * 100;
constexpr const char* standard = "md:cells=20,steps=100";
constexpr const char* tenfold_atoms = "md:cells=43,steps=100";  // 318,028 atoms.
constexpr const char* tenfold_steps = "md:cells=20,steps=1000";

double lammps_rate() {
  const test::ScratchFolder folder;
  const Words words{
      "lmp", "-sf", "opt", "-log", "none", "-in", test::source_file("tests/benchmarks/in.lj")};
  run_program(under_mpirun(cores, folder / "", words), folder / "log");
  const double seconds = number_after("Loop time of", folder / "log");
  if (seconds == 0) throw std::runtime_error("LAMMPS printed no loop time");
  return atom_steps / seconds;
}

double peak_mebibytes(const std::string& workload) {
  const test::ScratchFolder folder;
  return peak_mebibytes_running(
      {PODIUM_PROGRAM, "run", "-w", workload, "-s", scheduler, "-m", fmt::format("cpu:{}", cores),
       "--rounds", "1", "--warmup", "0", "-o", folder / "out.h5"},
      folder / "log");
}

void md_over_lammps(benchmark::State& state) {
  try {
    lammps_rate();
  } catch (const std::runtime_error& error) {
    state.SkipWithError(error.what());
    return;
  }
  Contender podium(standard, scheduler);
  race(
      state, [&] { return podium.run().outputs.at("atom_steps_per_s").values.front() / 1e6; },
      [] { return lammps_rate() / 1e6; });
  state.counters["parts"] = static_cast<double>(podium.parts());
  judge(state, 2, INFINITY, "million atom-steps/s");
}

// In these three, `podium` is the larger run and `peer` the standard one.
void md_time_for_tenfold_atoms(benchmark::State& state) {
  Contender large(tenfold_atoms, scheduler);
  Contender small(standard, scheduler);
  race(state, [&] { return large.run().makespan_s; }, [&] { return small.run().makespan_s; });
  judge(state, 0, 12.5, "seconds");
}

void md_memory_for_tenfold_atoms(benchmark::State& state) {
  const double program = peak_mebibytes("md:cells=4,steps=1000");
  race(
      state, [&] { return peak_mebibytes(tenfold_atoms) - program; },
      [&] { return peak_mebibytes(standard) - program; });
  judge(state, 0, 12.5, "MiB above a run of 256 atoms");
}

void md_memory_for_tenfold_steps(benchmark::State& state) {
  race(
      state, [] { return peak_mebibytes(tenfold_steps); }, [] { return peak_mebibytes(standard); });
  judge(state, 0, 1.05, "MiB");
}

// NOLINTBEGIN(cppcoreguidelines-avoid-non-const-global-variables)
BENCHMARK(md_over_lammps)->Iterations(7)->Unit(benchmark::kSecond);
BENCHMARK(md_time_for_tenfold_atoms)->Iterations(3)->Unit(benchmark::kSecond);
BENCHMARK(md_memory_for_tenfold_atoms)->Iterations(1)->Unit(benchmark::kSecond);
BENCHMARK(md_memory_for_tenfold_steps)->Iterations(1)->Unit(benchmark::kSecond);
// NOLINTEND(cppcoreguidelines-avoid-non-const-global-variables)

}  // namespace
}  // namespace podium::bench
