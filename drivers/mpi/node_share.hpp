// Ranks on one node divide its cores and GPUs. Those that were given the same ones split them into
// consecutive shares; a rank that its launcher has bound to its own keeps them.
#pragma once

#include <span>
#include <string>
#include <vector>

#include "drivers/cpu/topology.hpp"
#include "drivers/mpi/job.hpp"
#include "suite/machine.hpp"

namespace podium::mpi {

struct Slice {
  std::size_t first;
  std::size_t count;  // 0 if there are too few to go round.
};
// The share of that many things for one of the ranks that hold equal claims.
Slice slice_of(std::size_t things, std::span<const std::string> claims, std::size_t rank);

struct NodeShare {
  std::size_t nodes = 1;
  // About the whole job, with their cures. Equal on every rank.
  std::vector<std::string> warnings;
};

// Both collective. The first restricts the topology to this rank's cores.
NodeShare share_cores(Job& job, Topology& topology);
GpuSurvey share_gpus(Job& job, GpuSurvey survey);

}  // namespace podium::mpi
