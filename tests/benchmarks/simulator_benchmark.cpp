// How fast the simulator goes. These targets are absolute, since it has no peer here. Each figure
// is of a whole `podium run`, from its start to its result file.
#include <algorithm>
#include <cmath>

#include "results/store.hpp"
#include "tests/benchmarks/contender.hpp"
#include "tests/benchmarks/programs.hpp"
#include "tests/support/files.hpp"

namespace podium::bench {
namespace {

struct Usage {
  double tasks = 0;
  double seconds = 0;
  double gigabytes = 0;
};

Usage simulate(const char* workload, const char* machine, const char* ranks) {
  const test::ScratchFolder folder;
  Usage usage;
  usage.seconds = seconds_taken([&] {
    usage.gigabytes = 0x1p20 / 1e9 *
                      peak_mebibytes_running(
                          {PODIUM_PROGRAM, "run", "--simulate", "-w", workload, "-s", "eft", "-m",
                           machine, "--ranks", ranks, "--rounds", "1", "-o", folder / "out.h5"},
                          folder / "log");
  });
  usage.tasks = static_cast<double>(read_results(folder / "out.h5").trials.at(0).tasks);
  return usage;
}

void simulated_tasks_a_second(benchmark::State& state, const char* workload, const char* machine) {
  const auto rate = [&] {
    const Usage usage = simulate(workload, machine, "1");
    return usage.tasks / usage.seconds / 1e6;
  };
  race(state, rate, [] { return 2; });
  judge(state, 1, INFINITY, "million tasks/s, against the target");
}

void simulating_1024_gpus(benchmark::State& state, const char* workload) {
  Usage usage;
  const auto seconds = [&] { return (usage = simulate(workload, "4xa100", "256")).seconds; };
  race(state, seconds, [] { return 60; });
  state.counters["tasks"] = usage.tasks;
  state.counters["GB"] = usage.gigabytes;
  state.counters["ratio"] = std::max<double>(state.counters["ratio"], usage.gigabytes / 4);
  judge(state, 0, 1, "the worse of seconds against 60 and GB against 4");
}

constexpr const char* stencil = "taskbench:width=64,steps=100000";
constexpr const char* jacobi = "jacobi:n=32768,tile=2048,steps=16000,load=uniform";

// NOLINTBEGIN(cppcoreguidelines-avoid-non-const-global-variables)
BENCHMARK_CAPTURE(simulated_tasks_a_second, stencil_identical, stencil, "identical:4")
    ->Iterations(3);
BENCHMARK_CAPTURE(simulated_tasks_a_second, jacobi_identical, jacobi, "identical:4")->Iterations(3);
BENCHMARK_CAPTURE(simulated_tasks_a_second, stencil_4xa100, stencil, "4xa100")->Iterations(3);
BENCHMARK_CAPTURE(simulated_tasks_a_second, jacobi_4xa100, jacobi, "4xa100")->Iterations(3);
BENCHMARK_CAPTURE(simulating_1024_gpus, stencil, "taskbench:width=4096,steps=2442")->Iterations(1);
BENCHMARK_CAPTURE(simulating_1024_gpus, jacobi, "jacobi:n=131072,tile=1024,steps=611")
    ->Iterations(1);
// NOLINTEND(cppcoreguidelines-avoid-non-const-global-variables)

}  // namespace
}  // namespace podium::bench
