// Where each tile lies in one GPU's memory.
//
// The engine decides what is evicted; this only finds the room. A released tile keeps its block as
// a spare until the room is wanted, so a workload that fits makes no allocation during a trial,
// and one that does not is served by CUDA's pool. The slices of an array must lie end to end, so an
// array stays allocated whole.
#pragma once

#include <span>
#include <vector>

#include "drivers/cuda/handles.hpp"
#include "suite/layout.hpp"

namespace podium::cuda {

class TilePool {
 public:
  // `stream` serves the calls that take none, and is left empty by each.
  TilePool(const Pool& pool, Bytes capacity, const Layout& layout, std::span<const TileSize> sizes,
           cudaStream_t stream);
  ~TilePool();
  TilePool(const TilePool&) = delete;
  TilePool& operator=(const TilePool&) = delete;

  // These two need the GPU to be idle. They allocate ahead, and spoil what they get. A
  // reset spoils the pool's idle memory too, so that no block of a trial holds an earlier one's
  // answer.
  void reset();
  void resize(std::span<const TileId> tiles);

  // Until it is released. A new block is usable in that stream's order.
  std::byte* acquire(TileId tile, cudaStream_t stream);
  // Nothing that uses the tile is still under way.
  void release(TileId tile);

  // By tile id. Another GPU's thread may read the entry of a tile that is held.
  std::span<std::byte* const> addresses() const { return addresses_; }

 private:
  struct Block {
    Bytes size;  // 0 if it has none of its own.
    bool held = false;
    bool listed = false;  // In spares_, which may also list tiles that have been taken back.
  };

  bool is_slice(TileId tile) const { return layout_.tiles[tile].is_slice(); }
  Bytes capacity_of(TileId tile) const { return sizes_[index(tile)].capacity; }
  void allocate_arrays();
  void allocate(TileId tile, cudaStream_t stream);
  void allocate_ahead(TileId tile);
  void free(TileId tile, cudaStream_t stream);
  void spoil(std::span<std::byte> bytes) const;
  void spoil_idle_memory(std::size_t least) const;

  const Pool& pool_;
  Bytes capacity_;
  const Layout& layout_;
  std::span<const TileSize> sizes_;
  cudaStream_t stream_;
  IdVector<TileId, std::byte*> addresses_;
  IdVector<TileId, Block> blocks_;
  std::vector<TileId> spares_;
  std::vector<PoolBuffer> arrays_;
  Bytes allocated_;
  bool has_reserved_ = false;
};

}  // namespace podium::cuda
