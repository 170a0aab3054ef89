// SplitMix64. A choice is made for every switch of threads, so it has to be this cheap.
#pragma once

#include <bit>
#include <cstddef>
#include <cstdint>

#include "suite/hash.hpp"

namespace podium::emulator {

class Random {
 public:
  explicit Random(std::uint64_t seed = 1) : state_(seed) {}

  std::uint64_t next() { return scramble(state_ += golden_gamma); }

  std::size_t below(std::size_t limit) { return next() % limit; }
  bool one_in(std::size_t chances) { return below(chances) == 0; }

  // The position of one of the set bits.
  unsigned bit_of(std::uint32_t bits) {
    for (std::size_t skipped = below(std::popcount(bits)); skipped > 0; --skipped) bits &= bits - 1;
    return std::countr_zero(bits);
  }

  // The same without a loop, at the price of favouring the bits on either side of a gap.
  unsigned quick_bit_of(std::uint32_t bits) {
    const std::uint64_t choice = next();
    const int start = static_cast<int>(choice % 32);
    const std::uint32_t turned = std::rotr(bits, start);
    const int upwards = std::countr_zero(turned);
    const int downwards = 31 - std::countl_zero(turned);
    const int direction = static_cast<int>(choice >> 63);
    return (start + upwards + direction * (downwards - upwards)) % 32;
  }

 private:
  std::uint64_t state_;
};

}  // namespace podium::emulator
