// Running other programs, and Podium itself, from a benchmark.
#pragma once

#include <sys/types.h>

#include <filesystem>
#include <functional>
#include <string>
#include <string_view>
#include <vector>

#include "suite/trial.hpp"

namespace podium::bench {

using Words = std::vector<std::string>;

// Runs a program with its output in `log`, and calls `watch` now and then until it ends.
void run_program(Words words, const std::filesystem::path& log,
                 const std::function<void(pid_t)>& watch = {});

// The command for mpirun with these arguments. Open MPI's ranks listen on every address, so they
// get a network namespace of their own.
Words under_mpirun(std::size_t ranks, const std::filesystem::path& scratch, const Words& words);

struct Pairing {
  std::string workload;
  std::string scheduler;
  // They share out the cores.
  std::size_t ranks = 1;
  bool over_tcp = false;
};
// A few rounds of `podium run`. Throws unless all are right.
std::vector<Trial> run_trials(const Pairing& pairing);
double median_makespan(const std::vector<Trial>& trials);

// The number that follows the label; 0 if there is none.
double number_after(std::string_view label, const std::filesystem::path& path);
// The most that a process has held resident. It is read from /proc, because the figure that wait4
// gives starts from the parent's.
double peak_mebibytes_of(pid_t process);
// As run_program.
double peak_mebibytes_running(Words words, const std::filesystem::path& log);

}  // namespace podium::bench
