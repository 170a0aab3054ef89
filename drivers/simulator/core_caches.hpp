// Which tiles each core still has in its own cache, and which it must take from another core's. A
// tile stays until another device writes it, or until newer ones have filled the cache. Calibration
// prices the misses with this same model.
#pragma once

#include <span>
#include <unordered_map>

#include "suite/machine.hpp"
#include "suite/task.hpp"

namespace podium::sim {

class CoreCaches {
 public:
  struct Misses {
    // Not in its own cache. A tile that it has just copied from another memory is.
    double cold_bytes = 0;
    // Read for the first time since another device wrote them, or written after another used them.
    // Between chiplets or sockets that costs far more than a miss to a shared cache.
    double foreign_bytes = 0;
    std::uint64_t foreign_tiles = 0;
    double all_bytes = 0;
  };

  // The machine must outlive it.
  CoreCaches(const Machine& machine, std::size_t tiles)
      : machine_(&machine), caches_(machine.devices().size()), latest_(tiles) {}

  // For each task in turn. A task may use little of its tiles, as a search does of a graph, so no
  // count is more than the bytes of its work.
  Misses touch(DeviceId device, Bytes capacity, Work work, std::span<const Access> accesses,
               std::span<const TileSize> sizes);

 private:
  struct Version {
    std::uint32_t number = 1;
    MemoryId written_in = host_memory;
    DeviceId first_user = no_id<DeviceId>;  // Its writer, if a task wrote it.
    bool is_shared = false;
  };
  struct Entry {
    std::uint32_t version = 0;
    Bytes filled_before;
  };
  struct Cache {
    std::unordered_map<TileId, Entry> tiles;
    Bytes filled;  // All that it has ever taken in.
  };

  const Machine* machine_;
  IdVector<DeviceId, Cache> caches_;
  IdVector<TileId, Version> latest_;
};

}  // namespace podium::sim
