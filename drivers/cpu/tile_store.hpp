// The bytes of the tiles that this rank holds, in every CPU memory.
//
// Each memory has a place for each of them, touched before it is needed, so that nothing is
// allocated or faulted in while the clock runs. An emulated memory's capacity is enforced by the
// engine's accounting, not by the size of its arena. A tile that is not held has no capacity,
// unless it is a slice: every rank has room for the whole of an array.
#pragma once

#include <functional>
#include <map>
#include <utility>
#include <vector>

#include "drivers/cpu/aligned_buffer.hpp"
#include "suite/machine.hpp"
#include "suite/workload.hpp"

namespace podium {

class TileStore final : public Tiles {
 public:
  using Reduce = std::function<void(std::span<double>, Reduction)>;

  // GPUs' memories are left out. One rank of several needs a way to reduce across them.
  TileStore(const Layout& layout, const Machine& machine, std::size_t ranks = 1,
            Reduce reduce = {});
  // For one of that many ranks: the arrays, its even share of the other tiles, and an allowance for
  // copies of those that it reads from other ranks.
  static double bytes_needed(const Layout& layout, const Machine& machine, std::size_t ranks = 1);

  // Holds these parts' tiles at the layout's capacities, and overwrites everything, so that a trial
  // cannot pass its check on what the last one left.
  void reset(std::span<const PartId> parts);
  void reset() { reset(Ownership(layout_).own_parts()); }

  std::span<const PartId> local_parts() const override { return parts_; }
  void all_reduce(std::span<double> values, Reduction reduction) override;
  std::span<std::byte> bytes(TileId tile) override;
  TileSize size(TileId tile) const override { return sizes_[tile]; }
  void set_used(TileId tile, Bytes used) override { sizes_[tile].used = used; }
  void resize(TileId tile, Bytes capacity) override;

  // For tiles that come from other ranks, or leave for them. Both count as resizes.
  void hold(TileId tile, Bytes capacity);
  void drop(TileId tile);
  void set_local_parts(std::span<const PartId> parts) { parts_.assign(parts.begin(), parts.end()); }
  std::span<const TileId> tiles_of(PartId part) const { return tiles_of_.row(part); }

  std::span<std::byte* const> addresses(MemoryId memory) const { return addresses_[memory]; }
  std::span<TileSize> sizes() { return sizes_; }
  // It holds the host's copy of every tile but those that found it full.
  std::span<std::byte> host_arena() const { return arenas_.at(host_memory).bytes(); }
  void copy(TileId tile, MemoryId from, MemoryId to, Bytes bytes);

  // What has been resized since the last call.
  struct Resizes {
    std::vector<TileId> tiles;
    Seconds time{0};
  };
  Resizes take_resizes() { return std::exchange(resizes_, {}); }

 private:
  bool is_slice(TileId tile) const { return layout_.tiles[tile].is_slice(); }
  void place(TileId tile, Bytes capacity);
  void place_in_arenas(TileId tile, Bytes capacity);
  void free_overflow(TileId tile);

  const Layout& layout_;
  Reduce reduce_;
  double memory_limit_;
  std::vector<PartId> parts_;
  Rows<TileId> tiles_of_;
  IdVector<TileId, TileSize> sizes_;
  IdVector<TileId, Bytes> room_;
  IdVector<MemoryId, IdVector<TileId, std::byte*>> addresses_;
  // Filled from the start in each trial. A place is never given to another tile.
  std::map<MemoryId, AlignedBuffer> arenas_;
  std::size_t arena_used_ = 0;
  // One buffer holds such a tile in all memories.
  std::map<TileId, AlignedBuffer> overflow_;
  std::size_t overflow_size_ = 0;
  Resizes resizes_;
};

}  // namespace podium
