// What is worked out once from all of a layout's tiles. The engines of simulated ranks share one.
#pragma once

#include <span>

#include "drivers/engine/footprint.hpp"

namespace podium {

class TileIndex {
 public:
  explicit TileIndex(const Layout& layout)
      : tiles_(layout.tiles_by_part()), arrays_(array_bytes(layout.tiles)) {}

  std::span<const TileId> of(PartId part) const { return tiles_.row(part); }
  Bytes arrays() const { return arrays_; }

 private:
  Rows<TileId> tiles_;
  Bytes arrays_;
};

}  // namespace podium
