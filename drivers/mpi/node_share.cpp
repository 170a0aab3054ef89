#include "drivers/mpi/node_share.hpp"

#include <fmt/core.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <fstream>
#include <map>
#include <set>

#include "drivers/mpi/launcher.hpp"
#include "drivers/mpi/wire.hpp"
#include "suite/plural.hpp"

namespace podium::mpi {
namespace {

// The running kernel's, so that containers with names of their own still count as one node.
std::string node_identity() {
  std::string boot;
  if (std::ifstream("/proc/sys/kernel/random/boot_id") >> boot) return boot;
  std::array<char, 256> name{};
  gethostname(name.data(), name.size() - 1);
  return name.data();
}

struct NodeUse {
  std::size_t ranks = 0;
  std::size_t cores = 0;  // That the node has.
  std::multiset<unsigned> taken;
  bool each_is_bound_to_one = true;
};

std::optional<std::string> warning_about(const NodeUse& node, std::size_t rank) {
  const std::size_t used = std::set(node.taken.begin(), node.taken.end()).size();
  if (used < node.taken.size()) {
    return fmt::format(
        "the {} ranks on rank {}'s node share {} of its cores, so the timings mean little; start "
        "fewer ranks a node, or ask for more cores",
        node.ranks, rank, used);
  }
  if (node.each_is_bound_to_one && node.cores >= 2 * node.ranks) {
    return fmt::format(
        "the launcher has pinned rank {} to one core, and its node has {}; to use more, pass "
        "--bind-to none to mpirun, or --cpus-per-task to srun",
        rank, node.cores);
  }
  return {};
}

}  // namespace

Slice slice_of(std::size_t things, std::span<const std::string> claims, std::size_t rank) {
  const auto rivals = static_cast<std::size_t>(std::ranges::count(claims, claims[rank]));
  const auto place = static_cast<std::size_t>(std::ranges::count(claims.first(rank), claims[rank]));
  const std::size_t extra = things % rivals;
  return {place * (things / rivals) + std::min(place, extra),
          things / rivals + (place < extra ? 1 : 0)};
}

NodeShare share_cores(Job& job, Topology& topology) {
  const std::string self = node_identity();
  const std::size_t given = topology.cores();
  const Slice slice =
      slice_of(given, job.all_gather(self + topology.worker_cpus()), index(job.rank()));
  topology.restrict_to(slice.count > 0 ? slice.first : index(job.rank()) % given,
                       std::max<std::size_t>(slice.count, 1));

  WireWriter mine;
  mine << self << given << topology.node_cores() << topology.core_numbers();
  std::map<std::string, NodeUse> nodes;
  std::map<std::size_t, const NodeUse*> by_first_rank;
  for (std::size_t rank = 0; const std::string& bytes : job.all_gather(mine.bytes())) {
    WireReader reader(bytes);
    NodeUse& node = nodes[reader.take<std::string>()];
    if (node.ranks++ == 0) by_first_rank[rank] = &node;
    node.each_is_bound_to_one &= reader.take<std::size_t>() == 1;
    reader >> node.cores;
    for (const unsigned core : reader.take<std::vector<unsigned>>()) node.taken.insert(core);
    ++rank;
  }
  NodeShare share{nodes.size()};
  for (const auto& [rank, node] : by_first_rank) {
    const auto warning =
        job.is_shared() || was_launched() ? warning_about(*node, rank) : std::nullopt;
    if (warning && share.warnings.empty()) share.warnings.push_back(*warning);
  }
  return share;
}

GpuSurvey share_gpus(Job& job, GpuSurvey survey) {
  std::string claim = node_identity();
  for (const GpuInfo& gpu : survey.gpus) claim += " " + gpu.bus_id;
  const std::size_t seen = survey.gpus.size();
  const Slice slice = slice_of(seen, job.all_gather(claim), index(job.rank()));
  if (seen == 0) return survey;
  const auto first = survey.gpus.begin() + static_cast<std::ptrdiff_t>(slice.first);
  return {.gpus = {first, first + static_cast<std::ptrdiff_t>(slice.count)},
          .why_none = "earlier ranks on this node have taken its " + counted(seen, "GPU"),
          .first = slice.first};
}

}  // namespace podium::mpi
