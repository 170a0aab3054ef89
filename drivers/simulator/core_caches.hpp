// Where a core finds each tile: in its own cache, in another core's, in the cache that they share,
// or in none. Calibration prices the misses with this same model.
//
// A tile stays in a core's own cache until another device writes it, or until newer ones have
// filled the cache. The shared cache keeps a part of what overflows it, as real ones do.
#pragma once

#include <limits>
#include <span>
#include <unordered_map>

#include "drivers/engine/coherence.hpp"
#include "suite/graph.hpp"
#include "suite/machine.hpp"

namespace podium::sim {

struct CacheSizes {
  Bytes own = unlimited;
  Bytes shared = unlimited;
};

// The share of a tile that has left a shared cache, when that many bytes were used since its last
// use.
double share_lost(Bytes capacity, double bytes_since);

class CoreCaches {
 public:
  // A task may use little of its tiles, as a search does of a graph, so no count of bytes is more
  // than that of its work.
  struct Misses {
    double all_bytes = 0;
    // Not in its own cache.
    double cold_bytes = 0;
    // Of those, not in the shared cache either.
    double uncached_bytes = 0;
    // Read for the first time since another device wrote them, or written after another used them.
    // Between chiplets or sockets that costs far more than a miss to a shared cache.
    double foreign_bytes = 0;
    std::uint64_t foreign_tiles = 0;
  };

  // The machine must outlive it.
  CoreCaches(const Machine& machine, std::size_t tiles)
      : machine_(&machine), caches_(machine.devices().size()), tiles_(tiles) {}

  // Before the window's tasks. Its tiles join the footprint, which bounds the bytes between two
  // uses of a tile, and stands for those before its first use.
  void open_window(const Graph& graph, std::span<const TileSize> sizes);
  // These two are called in the order of the work. A tile that a core copies to its memory stays
  // warm only until it has gone on to enough others, so fetching far ahead has a cost.
  void copy(DeviceId device, const Copy& copy);
  Misses touch(DeviceId device, CacheSizes capacity, Work work, std::span<const Access> accesses,
               std::span<const TileSize> sizes);

 private:
  static constexpr double never = -std::numeric_limits<double>::infinity();

  struct Version {
    std::uint32_t number = 1;
    DeviceId first_user = no_id<DeviceId>;  // Its writer, if a task wrote it.
    bool is_shared = false;
  };
  struct Tile {
    Version latest;
    double counted = 0;             // In the footprint.
    double traffic_before = never;  // For the host's copy.
  };
  struct Entry {
    std::uint32_t used = 0;  // The last version that a task of this core used,
    std::uint32_t held = 0;  // and the last that the cache took in.
    Bytes filled_before;
    double traffic_before = never;  // For the copy in the core's private memory.
  };
  struct Cache {
    std::unordered_map<TileId, Entry> tiles;
    Bytes filled;  // All that it has ever taken in.
  };

  double& traffic_before(TileId tile, MemoryId memory, Entry& entry);
  double count(TileId tile, std::span<const TileSize> sizes);

  const Machine* machine_;
  IdVector<DeviceId, Cache> caches_;
  IdVector<TileId, Tile> tiles_;
  double footprint_ = 0;
  double traffic_ = 0;  // All that the cores' own caches have taken in.
};

}  // namespace podium::sim
