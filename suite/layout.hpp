// The fixed shape of a workload: its kinds of task, its parts and their tiles. It holds no data,
// and never depends on the machine.
#pragma once

#include <algorithm>
#include <span>
#include <string>
#include <vector>

#include "suite/ids.hpp"
#include "suite/rows.hpp"
#include "suite/task.hpp"

namespace podium {

// Beyond these, a workload is refused before it is laid out.
inline constexpr std::size_t most_parts = std::size_t{1} << 22;
inline constexpr std::size_t most_window_tasks = std::size_t{1} << 26;

// Which of a device's peak rates a kind runs at. The last two may use tensor cores.
enum class Arithmetic : std::uint8_t { f32, f64, tf32, f64_matrix };

struct Kind {
  // "workload.kernel": the name in traces, and by which other back ends find their kernel.
  std::string name;
  Kernel cpu_kernel = nullptr;
  Arithmetic arithmetic = Arithmetic::f32;
};

struct Part {
  Position position;
  // The other parts whose tiles it may read; empty means all. The relation is symmetric.
  std::vector<PartId> neighbours;
};

struct Tile {
  PartId part;
  // At the start of each trial. Tiles::resize changes it between windows.
  Bytes capacity;
  // The workload reads it between windows, so it is copied to the host before a window ends.
  bool watched = false;
  // For slices of one array: the first slice. They lie end to end in every memory.
  TileId array = no_id<TileId>;

  bool is_slice() const { return array != no_id<TileId>; }
};

struct Layout {
  IdVector<KindId, Kind> kinds;
  IdVector<PartId, Part> parts;
  IdVector<TileId, Tile> tiles;
  // With transport=messages, all that a window sends between ranks goes in one all-to-all. Those
  // tiles must be full, and none may depend on another rank's of the same window.
  bool exchanges_all_to_all = false;

  // Adds the tiles, with consecutive ids, as the slices of one array. Returns the first.
  TileId add_array(std::span<const Tile> slices) {
    const auto first = make_id<TileId>(tiles.size());
    for (Tile slice : slices) {
      slice.array = first;
      tiles.add(slice);
    }
    return first;
  }

  Rows<TileId> tiles_by_part() const {
    Rows<TileId> rows;
    rows.sort_into(parts.size(), [&](const auto& add) {
      for (const TileId tile : tiles.ids()) add(tiles[tile].part, tile);
    });
    return rows;
  }
};

// For Part::neighbours: in rising order, once each, and without the part itself.
inline std::vector<PartId> distinct_others(PartId part, std::vector<PartId> near) {
  std::erase(near, part);
  std::ranges::sort(near);
  near.erase(std::ranges::unique(near).begin(), near.end());
  return near;
}

}  // namespace podium
