// The global tier: between windows, gives each of the octree's regions an owner, by the owners'
// ability for each kind. One object serves a job's ranks, and one each rank's devices.
#pragma once

#include <functional>
#include <optional>

#include "schedulers/partition/backoff.hpp"
#include "schedulers/partition/partition.hpp"
#include "schedulers/saphs/by_kind.hpp"
#include "schedulers/saphs/octree.hpp"

namespace podium::saphs {

// How things stand before a window. Parts and owners are numbered from 0.
struct Standing {
  const ByKind& work;
  const ByKind& speeds;
  const Partition& owners;
  // No window has run, so parts move for free.
  bool is_start;
  // The fraction of the window's time that a move must save.
  double threshold;
  // These are called only when they are needed.
  std::function<std::vector<Position>()> positions;
  std::function<Bytes(std::size_t part)> bytes;
  std::function<Seconds(std::size_t from, std::size_t to, Bytes bytes)> move_time;
};

class GlobalTier {
 public:
  struct Options {
    // If not, the tree and the regions go by numbers of parts.
    bool refines_by_work = true;
    std::optional<unsigned> d;
  };
  explicit GlobalTier(const Options& options) : options_(options) {}

  // Once before each window. Returns the new owners, if there is to be a change.
  std::optional<Partition> decide(const Standing& standing);
  void forget_parts() { octree_.reset(); }

 private:
  Partition propose(const Standing& standing);

  Options options_;
  std::optional<Octree> octree_;
  std::size_t windows_ = 0;
  Backoff backoff_;
};

}  // namespace podium::saphs
