// The arithmetic of a task of taskbench or dag: it folds its inputs into a number, and then steps
// 16 independent linear congruential generators from it. Sixteen keep the multiplier busy, so a
// short task gains nothing by overlapping with the next, and integers make the result exact on any
// device.
#pragma once

#include <cstdint>

namespace podium::synthetic {

// Sensitive to order, so that swapped inputs show.
constexpr std::uint64_t fold(std::uint64_t sum, std::uint64_t input) {
  return (sum ^ (sum >> 29)) * 0xbf58476d1ce4e5b9 + input;
}

inline constexpr unsigned generators = 16;
// Knuth's generator for MMIX.
inline constexpr std::uint64_t multiplier = 6364136223846793005;
inline constexpr std::uint64_t increment = 1442695040888963407;

constexpr std::uint64_t advance(std::uint64_t generator) {
  return generator * multiplier + increment;
}
// What a generator adds to the result.
constexpr std::uint64_t yield(std::uint64_t generator) { return generator ^ (generator >> 32); }

// An iteration takes a core about as long as this many flops would.
inline constexpr double flops_an_iteration = 128;

std::uint64_t compute(std::uint64_t start, std::uint64_t iterations);

// The same function in log(iterations) steps, for the check: stepping a generator many times is
// one affine map, found by repeated squaring.
class Shortcut {
 public:
  explicit Shortcut(std::uint64_t iterations);
  std::uint64_t operator()(std::uint64_t start) const;

 private:
  bool empty_;
  std::uint64_t scale_ = 1;
  std::uint64_t offset_ = 0;
};

}  // namespace podium::synthetic
