// Runs a workload on one thread with no engine, and holds it to the rules that the drivers rely
// on. Whatever a workload may not count on is spoiled: scratch, write-only tiles, the bytes past
// a tile's used length, and the slices of an array that a task does not list.
#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <string_view>
#include <vector>

#include "suite/workload.hpp"

namespace podium::test {

// From "name:key=value".
std::unique_ptr<Workload> make_workload(const WorkloadType& type, std::string_view spec);

struct SerialRun {
  Check check;
  std::size_t windows = 0;
  std::size_t tasks = 0;
  Bytes peak_bytes;
  std::vector<Work> declared;  // Of each task, in the order of running.
};

// Called after each kernel, so that a test can plant a fault.
using AfterKernel = std::function<void(const Kind&, const TaskContext&)>;

// Throws std::logic_error if the workload breaks a rule.
SerialRun run_serially(Workload& workload, std::uint64_t seed = 1, const AfterKernel& after = {});

}  // namespace podium::test
