#include "drivers/simulator/core_caches.hpp"

#include <algorithm>

namespace podium::sim {

CoreCaches::Misses CoreCaches::touch(DeviceId device, Bytes capacity, Work work,
                                     std::span<const Access> accesses,
                                     std::span<const TileSize> sizes) {
  const MemoryId memory = machine_->devices()[device].memory;
  Cache& cache = caches_[device];
  Misses misses;
  for (const Access& access : accesses) {
    if (access.repeated) continue;
    const Bytes size = sizes[index(access.tile)].used;
    const auto bytes = static_cast<double>(size.count);
    Version& latest = latest_[access.tile];
    Entry& entry = cache.tiles[access.tile];
    const bool is_stale = entry.version != latest.number;
    misses.all_bytes += bytes;
    if (is_stale || cache.filled - entry.filled_before + size > capacity) {
      cache.filled += size;
      const bool is_copied =
          is_stale && latest.written_in != memory && access.mode != AccessMode::write;
      if (!is_copied) misses.cold_bytes += bytes;
    }

    if (latest.first_user == no_id<DeviceId>) latest.first_user = device;
    latest.is_shared |= latest.first_user != device;
    if (latest.is_shared && (access.writes() || (is_stale && latest.number > 1))) {
      misses.foreign_bytes += bytes;
      ++misses.foreign_tiles;
    }
    if (access.writes()) latest = {latest.number + 1, memory, device};
    entry = {latest.number, cache.filled};
  }
  for (double* bytes : {&misses.cold_bytes, &misses.foreign_bytes, &misses.all_bytes}) {
    *bytes = std::min(*bytes, work.bytes);
  }
  return misses;
}

}  // namespace podium::sim
