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

double& CoreCaches::traffic_before(TileId tile, MemoryId memory, Entry& entry) {
  return memory == host_memory ? tiles_[tile].traffic_before : entry.traffic_before;
}

// Both the source and the copy pass through the caches.
void CoreCaches::copy(DeviceId device, const Copy& copy) {
  Cache& cache = caches_[device];
  cache.filled += copy.bytes + copy.bytes;
  traffic_ += 2 * static_cast<double>(copy.bytes.count);
  Entry& entry = cache.tiles[copy.tile];
  traffic_before(copy.tile, copy.to, entry) = traffic_;
  if (copy.to != machine_->devices()[device].memory) return;
  entry.held = tiles_[copy.tile].latest.number;
  entry.filled_before = cache.filled;
}

CoreCaches::Misses CoreCaches::touch(DeviceId device, CacheSizes capacity, Work work,
                                     std::span<const Access> accesses,
                                     std::span<const TileSize> sizes) {
  const MemoryId memory = machine_->devices()[device].memory;
  Cache& cache = caches_[device];
  Misses misses;
  for (const Access& access : accesses) {
    if (access.repeated) continue;
    const Bytes size = sizes[index(access.tile)].used;
    const double bytes = count(access.tile, sizes);
    Version& latest = tiles_[access.tile].latest;
    Entry& entry = cache.tiles[access.tile];
    const bool is_stale = entry.used != latest.number;
    const double since =
        traffic_ - std::exchange(traffic_before(access.tile, memory, entry), traffic_);
    const double lost = share_lost(capacity.shared, std::min(since, footprint_));
    misses.all_bytes += bytes;
    if (entry.held != latest.number || cache.filled - entry.filled_before + size > capacity.own) {
      cache.filled += size;
      misses.cold_bytes += bytes;
      misses.uncached_bytes += lost * bytes;
    }

    if (latest.first_user == no_id<DeviceId>) latest.first_user = device;
    latest.is_shared |= latest.first_user != device;
    if (latest.is_shared && (access.writes() || (is_stale && latest.number > 1))) {
      misses.foreign_bytes += (1 - lost) * bytes;
      ++misses.foreign_tiles;
    }
    if (access.writes()) latest = {latest.number + 1, device};
    entry.used = entry.held = latest.number;
    entry.filled_before = cache.filled;
  }

  traffic_ += std::min(misses.cold_bytes, work.bytes);
  if (misses.cold_bytes > work.bytes) misses.uncached_bytes *= work.bytes / misses.cold_bytes;
  for (double* bytes : {&misses.all_bytes, &misses.cold_bytes, &misses.foreign_bytes}) {
    *bytes = std::min(*bytes, work.bytes);
  }
  return misses;
}

}  // namespace podium::sim
