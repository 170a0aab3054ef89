// Cores that work at the same time get in each other's way in the memory system. A job pays
// its price times the mean share of the other cores that work meanwhile, as calibration fits it.
//
// A job's end is fixed when it starts, so it pays then for its overlap with the jobs under way.
// What later ones cost it is added to its core's next job of the same sort.
#pragma once

#include <array>
#include <cstdint>

#include "suite/machine.hpp"

namespace podium::sim {

class Crowd {
 public:
  enum class Sort : std::uint8_t { task, load };

  struct Job {
    Sort sort;
    Seconds start;
    Seconds length;  // With no other core at work.
    Seconds price;   // What it loses if they all work throughout.
  };

  explicit Crowd(const Machine& machine);

  // Returns the time to add to the job. A GPU is no part of the crowd.
  Seconds join(DeviceId id, const Job& job);

 private:
  struct Member {
    bool is_core;
    double slowdown;
    // Its latest job. A slowed core only spins for the rest of its task, which hinders nobody.
    Sort sort{};
    Seconds works_until{0};
    double loss = 0;      // For each second that one other core works meanwhile.
    Seconds unbilled{0};  // Of its price.
    double share = 1;     // Of its price, what it paid. The next job is expected to pay as much.
    std::array<Seconds, 2> owed{};  // By Sort.

    Seconds bill(Seconds overlap);
  };

  IdVector<DeviceId, Member> members_;
  std::size_t cores_ = 0;
};

}  // namespace podium::sim
