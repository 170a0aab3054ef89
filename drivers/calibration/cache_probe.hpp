// What calibration does to the host's caches: it measures the room in them, and empties them of a
// task's tiles.
#pragma once

#include <cstddef>
#include <span>

#include "drivers/simulator/core_caches.hpp"

namespace podium::calibration {

// The time for each byte of passes over that many.
struct Sweep {
  double bytes = 0;
  double seconds_a_byte = 0;
};

// The capacity with which sim::share_lost best explains the sweeps. It is `unlimited` if the large
// ones are hardly slower than the small.
Bytes fit_shared_cache(std::span<const Sweep> sweeps);

// The shared size is what that many cores can really use, which on a shared host is well under what
// the processor has. It is `unlimited` where evict() can do nothing, since no miss can then be
// priced.
sim::CacheSizes measure_caches(std::size_t cores);

bool can_evict();
// Sends the bytes to memory, out of every core's caches. Only where can_evict().
void evict(std::span<std::byte> bytes);

}  // namespace podium::calibration
