#include "drivers/simulator/core_caches.hpp"

#include <algorithm>
#include <utility>

namespace podium::sim {

double share_lost(Bytes capacity, double bytes_since) {
  const auto kept = static_cast<double>(capacity.count);
  return bytes_since > kept ? 1 - kept / bytes_since : 0;
}

double CoreCaches::count(TileId tile, std::span<const TileSize> sizes) {
  const auto bytes = static_cast<double>(sizes[index(tile)].used.count);
  footprint_ += bytes - std::exchange(tiles_[tile].counted, bytes);
  return bytes;
}

void CoreCaches::open_window(const Graph& graph, std::span<const TileSize> sizes) {
  for (const TaskId task : graph.ids()) {
    for (const Access& access : graph.accesses(task)) count(access.tile, sizes);
  }
}

CoreCaches::Misses CoreCaches::touch(DeviceId device, CacheSizes capacity, Work work,
                                     std::span<const Access> accesses,
                                     std::span<const TileSize> sizes) {
  const MemoryId memory = machine_->devices()[device].memory;
  Cache& cache = caches_[device];
  Misses misses;
  double taken_in = 0;
  for (const Access& access : accesses) {
    if (access.repeated) continue;
    const Bytes size = sizes[index(access.tile)].used;
    const double bytes = count(access.tile, sizes);
    Tile& tile = tiles_[access.tile];
    Version& latest = tile.latest;
    Entry& entry = cache.tiles[access.tile];
    const bool is_stale = entry.version != latest.number;
    const double since = traffic_ - std::exchange(tile.traffic_before, traffic_);
    const double lost = share_lost(capacity.shared, std::min(since, footprint_));
    misses.all_bytes += bytes;
    if (is_stale || cache.filled - entry.filled_before + size > capacity.own) {
      cache.filled += size;
      taken_in += bytes;
      if (!is_stale || latest.written_in == memory || access.mode == AccessMode::write) {
        misses.cold_bytes += bytes;
        misses.uncached_bytes += lost * bytes;
      }
    }

    if (latest.first_user == no_id<DeviceId>) latest.first_user = device;
    latest.is_shared |= latest.first_user != device;
    if (latest.is_shared && (access.writes() || (is_stale && latest.number > 1))) {
      misses.foreign_bytes += (1 - lost) * bytes;
      ++misses.foreign_tiles;
    }
    if (access.writes()) latest = {latest.number + 1, memory, device};
    entry = {latest.number, cache.filled};
  }

  traffic_ += std::min(taken_in, work.bytes);
  if (misses.cold_bytes > work.bytes) misses.uncached_bytes *= work.bytes / misses.cold_bytes;
  for (double* bytes : {&misses.all_bytes, &misses.cold_bytes, &misses.foreign_bytes}) {
    *bytes = std::min(*bytes, work.bytes);
  }
  return misses;
}

}  // namespace podium::sim
