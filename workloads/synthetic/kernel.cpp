#include "workloads/synthetic/kernel.hpp"

#include <array>
#include <numeric>

namespace podium::synthetic {
namespace {

using Lanes = std::array<std::uint64_t, generators>;

Lanes lanes_from(std::uint64_t start) {
  Lanes lanes;
  std::iota(lanes.begin(), lanes.end(), start);
  return lanes;
}

std::uint64_t combine(const Lanes& lanes, std::uint64_t start) {
  for (const std::uint64_t lane : lanes) start += yield(lane);
  return start;
}

}  // namespace

std::uint64_t compute(std::uint64_t start, std::uint64_t iterations) {
  if (iterations == 0) return start;
  Lanes lanes = lanes_from(start);
  for (std::uint64_t k = 0; k < iterations; ++k) {
    for (std::uint64_t& lane : lanes) lane = advance(lane);
  }
  return combine(lanes, start);
}

Shortcut::Shortcut(std::uint64_t iterations) : empty_(iterations == 0) {
  std::uint64_t scale = multiplier;
  std::uint64_t offset = increment;
  for (; iterations > 0; iterations /= 2) {
    if (iterations % 2 == 1) {
      scale_ *= scale;
      offset_ = offset_ * scale + offset;
    }
    offset = offset * scale + offset;
    scale *= scale;
  }
}

std::uint64_t Shortcut::operator()(std::uint64_t start) const {
  if (empty_) return start;
  Lanes lanes = lanes_from(start);
  for (std::uint64_t& lane : lanes) lane = lane * scale_ + offset_;
  return combine(lanes, start);
}

}  // namespace podium::synthetic
