// How much company a core had in the memory system while it ran a kernel or made a copy.
#pragma once

#include <span>
#include <vector>

#include "suite/ids.hpp"

namespace podium::calibration {

struct Span {
  Seconds start;
  Seconds length;
};

class Crowding {
 public:
  // From all that those cores did in some stretch of time.
  Crowding(std::span<const Span> work, std::size_t cores);

  // For one of those spans: the mean share of the other cores that were at work, from 0 to 1.
  double during(Span span) const;

 private:
  struct Step {
    Seconds at;
    int working = 0;         // From then on.
    Seconds work_before{0};  // By all cores.
  };

  Seconds work_before(Seconds time) const;

  std::vector<Step> steps_;
  std::size_t cores_;
};

}  // namespace podium::calibration
