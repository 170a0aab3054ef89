#include "drivers/cpu/tile_store.hpp"

#include <chrono>
#include <cstring>
#include <stdexcept>

#include "suite/host_memory.hpp"

namespace podium {
namespace {

std::size_t aligned(std::size_t size) { return round_up(size, false_sharing_range); }

// A rank's even share, and a quarter more for its neighbours' tiles and for what it may be given.
// It has room for the whole of each array. A double, since nothing has yet refused absurd sizes.
double arena_bytes(const Layout& layout, std::size_t ranks) {
  double arrays = 0;
  double others = 0;
  for (const TileId id : layout.tiles.ids()) {
    const Tile& tile = layout.tiles[id];
    if (tile.array == id) arrays += false_sharing_range;
    if (!tile.is_slice()) {
      others += static_cast<double>(aligned(tile.capacity.count));
    } else {
      arrays += static_cast<double>(tile.capacity.count);
    }
  }
  return arrays + others * std::min(1.0, 1.25 / static_cast<double>(ranks));
}

}  // namespace

TileStore::TileStore(const Layout& layout, const Machine& machine, std::size_t ranks, Reduce reduce)
    : layout_(layout),
      reduce_(std::move(reduce)),
      memory_limit_(host_memory_limit()),
      tiles_of_(layout.tiles_by_part()),
      sizes_(layout.tiles.size()),
      room_(layout.tiles.size()) {
  const std::size_t size = aligned(static_cast<std::size_t>(arena_bytes(layout, ranks)));
  for (const MemoryId memory : machine.memories().ids()) {
    if (!machine.memories()[memory].on_gpu) arenas_.emplace(memory, size);
    addresses_.emplace_back(layout.tiles.size());
  }
}

double TileStore::bytes_needed(const Layout& layout, const Machine& machine, std::size_t ranks) {
  return arena_bytes(layout, ranks) *
         static_cast<double>(std::ranges::count(machine.memories(), false, &Memory::on_gpu));
}

void TileStore::reset(std::span<const PartId> parts) {
  set_local_parts(parts);
  overflow_.clear();
  arena_used_ = overflow_size_ = 0;
  for (const TileId tile : layout_.tiles.ids()) {
    const Bytes capacity = is_slice(tile) ? layout_.tiles[tile].capacity : Bytes{};
    sizes_[tile] = {capacity, capacity};
    room_[tile] = capacity;
    if (layout_.tiles[tile].array == tile) arena_used_ = aligned(arena_used_);
    place_in_arenas(tile, capacity);
  }
  for (const PartId part : parts) {
    for (const TileId tile : tiles_of(part)) hold(tile, layout_.tiles[tile].capacity);
  }
  resizes_ = {};
}

void TileStore::all_reduce(std::span<double> values, Reduction reduction) {
  if (reduce_) reduce_(values, reduction);
}

std::span<std::byte> TileStore::bytes(TileId tile) {
  return {addresses_[host_memory][tile], sizes_[tile].capacity.count};
}

void TileStore::resize(TileId tile, Bytes capacity) {
  if (is_slice(tile)) throw std::logic_error("a slice of an array cannot be resized");
  hold(tile, capacity);
}

void TileStore::hold(TileId tile, Bytes capacity) {
  if (capacity > room_[tile]) {
    const auto start = std::chrono::steady_clock::now();
    place(tile, capacity);
    resizes_.time += std::chrono::steady_clock::now() - start;
  }
  sizes_[tile] = {capacity, capacity};
  resizes_.tiles.push_back(tile);
}

void TileStore::drop(TileId tile) {
  resizes_.tiles.push_back(tile);
  if (is_slice(tile)) return;
  sizes_[tile] = {};
  free_overflow(tile);
}

void TileStore::place(TileId tile, Bytes capacity) {
  free_overflow(tile);
  const std::size_t stride = aligned(capacity.count);
  if (aligned(arena_used_) + stride <= host_arena().size()) {
    arena_used_ = aligned(arena_used_);
    place_in_arenas(tile, {stride});
  } else {
    const double total = static_cast<double>(overflow_size_) +
                         (static_cast<double>(arena_used_) + static_cast<double>(stride)) *
                             static_cast<double>(arenas_.size());
    if (total > memory_limit_) require_memory(total, "growing a tile");
    AlignedBuffer& buffer = overflow_[tile] = AlignedBuffer(stride * arenas_.size());
    overflow_size_ += buffer.bytes().size();
    buffer.spoil();
    for (std::size_t place = 0; const auto& [memory, arena] : arenas_) {
      addresses_[memory][tile] = buffer.bytes().data() + stride * place++;
    }
  }
  room_[tile] = {stride};
}

void TileStore::place_in_arenas(TileId tile, Bytes capacity) {
  for (const auto& [memory, arena] : arenas_) {
    const std::span<std::byte> place = arena.bytes().subspan(arena_used_, capacity.count);
    std::ranges::fill(place, AlignedBuffer::spoiled);
    addresses_[memory][tile] = place.data();
  }
  arena_used_ += capacity.count;
}

void TileStore::free_overflow(TileId tile) {
  const auto buffer = overflow_.find(tile);
  if (buffer == overflow_.end()) return;
  overflow_size_ -= buffer->second.bytes().size();
  overflow_.erase(buffer);
  room_[tile] = {};
}

void TileStore::copy(TileId tile, MemoryId from, MemoryId to, Bytes bytes) {
  std::memcpy(addresses_[to][tile], addresses_[from][tile], bytes.count);
}

}  // namespace podium
