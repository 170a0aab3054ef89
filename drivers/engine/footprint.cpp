#include "drivers/engine/footprint.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <stdexcept>

#include "suite/error.hpp"
#include "suite/text.hpp"

namespace podium {
namespace {

std::string in_units(Bytes bytes) { return format_bytes(static_cast<double>(bytes.count)); }

[[noreturn]] void refuse(const std::string& need, Bytes arrays, const Memory& memory,
                         std::string_view which) {
  const std::string beside =
      arrays == Bytes{} ? "" : fmt::format(" beside {} of arrays", in_units(arrays));
  throw std::length_error(
      fmt::format("{}{}, and {}, {}, holds {}; use smaller tiles, or more parts or shards", need,
                  beside, which, in_quotes(memory.name), in_units(memory.capacity)));
}

}  // namespace

const Memory& largest_memory(const Machine& machine) {
  const auto capacity = [&](const Device& device) {
    return machine.memories()[device.memory].capacity;
  };
  return machine.memories()[std::ranges::max_element(machine.devices(), {}, capacity)->memory];
}

Bytes array_bytes(std::span<const Tile> tiles) {
  Bytes total;
  for (const Tile& tile : tiles) {
    if (tile.is_slice()) total += tile.capacity;
  }
  return total;
}

void require_tiles_within(const Memory& memory, std::string_view which, const Layout& layout) {
  const Bytes arrays = array_bytes(layout.tiles);
  if (arrays > memory.capacity) {
    throw std::length_error(
        fmt::format("the arrays that every memory holds whole take {}, and {}, {}, holds {}",
                    in_units(arrays), which, in_quotes(memory.name), in_units(memory.capacity)));
  }
  for (const TileId id : layout.tiles.ids()) {
    const Tile& tile = layout.tiles[id];
    if (tile.is_slice() || tile.capacity <= memory.capacity - arrays) continue;
    refuse(fmt::format("tile {} of part {} takes {}", index(id), index(tile.part),
                       in_units(tile.capacity)),
           arrays, memory, which);
  }
}

Bytes footprint_within(const Memory& largest, const Layout& layout, const Graph& graph, TaskId task,
                       std::span<const TileSize> sizes, Bytes arrays) {
  const Task& details = graph.task(task);
  Bytes own = details.scratch;
  for (const Access& access : graph.accesses(task)) {
    if (access.repeated || layout.tiles[access.tile].is_slice()) continue;
    own += sizes[index(access.tile)].capacity;
  }
  if (own + arrays <= largest.capacity) return own + arrays;
  refuse(fmt::format("the tiles of part {}'s {} task take {}", index(details.part),
                     layout.kinds[details.kind].name, in_units(own)),
         arrays, largest, "the largest device memory");
}

}  // namespace podium
