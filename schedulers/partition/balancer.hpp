// Decides, for one set of owners, whether parts should move and to which of a partitioner's
// proposals. A move must gain more than the threshold and the noise together, must have gained in
// each of the last two windows, and must repay the time it takes.
#pragma once

#include <functional>
#include <memory>
#include <optional>
#include <vector>

#include "schedulers/partition/backoff.hpp"
#include "schedulers/partition/load_history.hpp"
#include "schedulers/partition/partition.hpp"

namespace podium {

// How things stand between two windows.
struct Load {
  std::vector<PartId> parts;  // In rising order.
  Partition owners;
  std::vector<double> costs;  // In seconds at a speed of 1.
  std::vector<double> bytes;
  std::vector<double> speeds;
  // No window has run: there are no costs, and parts move for free.
  bool is_start = false;
  // What moving takes: a fixed time, and the bytes of the busiest owner at a rate.
  Seconds move_overhead{0};
  double bytes_per_second = 1;
  // Called only when a partitioner needs it.
  std::function<Geometry()> geometry;
};

class Balancer {
 public:
  Balancer(MakePartitioner make_partitioner, double threshold, std::size_t period);

  // Once before each window. Returns the new owners, if there is to be a change.
  std::optional<Partition> decide(const Load& load);

 private:
  Partition first_partition(const Load& load);
  Partition best_proposal(const Load& load, const PartitionRequest& request,
                          const std::function<double(const Partition&)>& time_with);
  std::optional<Partition> improvement(const Load& load);

  MakePartitioner make_partitioner_;
  double threshold_;
  std::size_t period_;
  LoadHistory history_;
  std::unique_ptr<Partitioner> partitioner_;
  std::vector<PartId> partitioned_parts_;
  Backoff backoff_;
};

}  // namespace podium
