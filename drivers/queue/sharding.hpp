// A graph cut into a shard for each device of the job. A rank builds only its own.
#pragma once

#include <vector>

#include "drivers/mpi/job.hpp"
#include "drivers/queue/options.hpp"
#include "drivers/queue/shard.hpp"
#include "workloads/graph/queue_form.hpp"

namespace podium::queue {

struct Sharding {
  Numbering numbering;
  IdVector<RankId, std::size_t> first_shards;
  // This rank's, in order, and the slots of all their rows.
  std::vector<Shard> shards;
  std::vector<graph::Slot> slots;
  // Of the whole job.
  double arcs = 0;
  double ghosts = 0;
};

// Collective. This rank gets that many shards.
Sharding shard_graph(graph::QueueForm& form, Partitioner partitioner, std::size_t shards,
                     mpi::Job& job);

}  // namespace podium::queue
