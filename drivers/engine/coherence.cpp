#include "drivers/engine/coherence.hpp"

#include <algorithm>
#include <array>
#include <bit>
#include <tuple>
#include <utility>

namespace podium {
namespace {

MemoryId first_of(std::uint64_t set) { return make_id<MemoryId>(std::countr_zero(set)); }

template <class Visit>
void for_each_in(std::uint64_t set, const Visit& visit) {
  for (; set != 0; set &= set - 1) visit(first_of(set));
}

}  // namespace

Coherence::Coherence(const Machine& machine, std::span<const TileSize> sizes, DataMover& mover,
                     Bytes arrays)
    : machine_(machine),
      sizes_(sizes),
      mover_(mover),
      tiles_(sizes.size()),
      arrivals_(sizes.size() * machine.memories().size()),
      all_room_(arrays) {
  for (const Memory& memory : machine.memories()) {
    if (memory.capacity != unlimited) bounded_ |= only(make_id<MemoryId>(memories_.size()));
    memories_.add({.replicas = SparseVector<TileId, Replica>(sizes.size()),
                   .links_from = IdVector<MemoryId, LinkState>(machine.memories().size()),
                   .capacity = memory.capacity,
                   .used = arrays});
  }
}

void Coherence::admit(TileId tile, bool is_slice) {
  if (tiles_[tile].allocated != 0) return discard(tile);
  tiles_[tile] = {.size = sizes_[index(tile)],
                  .valid = only(host_memory),
                  .allocated = only(host_memory),
                  .is_slice = is_slice};
  admitted_.push_back(tile);
  all_room_ += tiles_[tile].room();
}

bool Coherence::expect(Bytes scratch) {
  for (const MemoryId id : memories_.ids()) {
    MemoryState& memory = memories_[id];
    const bool is_tight = all_room_ + scratch + headroom(memory) > memory.capacity;
    if (is_tight == ((bounded_ & only(id)) != 0)) continue;
    bounded_ ^= only(id);
    memory.oldest = memory.newest = no_id<TileId>;
    memory.short_of_room = false;
    for (const TileId tile : admitted_) {
      if (!is_evictable(tile, id) || (tiles_[tile].allocated & only(id)) == 0) continue;
      link_between(memory, tile, memory.newest, no_id<TileId>);
    }
  }
  return bounded_ == 0;
}

bool Coherence::stage(std::span<const Access> accesses, Bytes scratch, MemoryId memory,
                      Seconds now) {
  if (bounded_ != 0 && !reserve(accesses, scratch, memory, now)) return false;
  memories_[memory].used += scratch;
  for (const Access& access : accesses) {
    if (access.reads() && (tiles_[access.tile].valid & only(memory)) != 0) continue;
    allocate(access.tile, memory);
    if (access.reads()) {
      fetch(access.tile, memory, now);
    } else {
      release_others(access.tile, memory);  // The old contents are dead: never write them back.
    }
  }
  return true;
}

bool Coherence::reserve(std::span<const Access> accesses, Bytes scratch, MemoryId memory,
                        Seconds now) {
  Bytes needed = scratch;
  for (const Access& access : accesses) {
    const TileState& tile = tiles_[access.tile];
    if (access.writes() && tile.written_back) return false;
    if (!access.repeated && (tile.allocated & only(memory)) == 0) needed += tile.room();
  }
  for (const Access& access : accesses) pin(access.tile, memory);
  if (make_room(memory, needed, now)) return true;
  for (const Access& access : accesses) unpin(access.tile, memory);
  return false;
}

bool Coherence::has_inputs(std::span<const Access> accesses, MemoryId memory) const {
  return std::ranges::all_of(accesses, [&](const Access& access) {
    return (tiles_[access.tile].valid & only(memory)) != 0;
  });
}

bool Coherence::has_promises(std::span<const Access> accesses, MemoryId memory) const {
  return std::ranges::all_of(accesses, [&](const Access& access) {
    const TileState& tile = tiles_[access.tile];
    return ((tile.valid | (access.writes() ? 0 : tile.promised)) & only(memory)) != 0;
  });
}

void Coherence::launch(std::span<const Access> accesses, MemoryId memory) {
  for (const Access& access : accesses) {
    if (access.mode == AccessMode::update) release_others(access.tile, memory);
  }
}

void Coherence::finish(std::span<const Access> accesses, Bytes scratch, MemoryId memory) {
  memories_[memory].used -= scratch;
  for (const Access& access : accesses) {
    if (access.writes()) tiles_[access.tile].size.used = sizes_[index(access.tile)].used;
    unpin(access.tile, memory);
  }
}

void Coherence::arrive(const Copy& copy, Seconds now) {
  TileState& tile = tiles_[copy.tile];
  --copies_in_flight_;
  LinkState& link = memories_[copy.to].links_from[copy.from];
  if (--link.copies == 0) link.free_at = now;
  tile.valid |= only(copy.to);
  tile.arriving &= ~only(copy.to);
  tile.promised &= ~only(copy.to);
  unpin(copy.tile, copy.from);
  unpin(copy.tile, copy.to);
  if (copy.to != host_memory) return;

  if (std::exchange(tile.written_back, false)) {
    MemoryState& source = memories_[copy.from];
    source.leaving -= tile.size.capacity;
    if (source.replicas[copy.tile].pins == 0) {  // It was the oldest, and still is.
      unlink(source, copy.tile);
      link_between(source, copy.tile, no_id<TileId>, source.oldest);
    }
  }
  for_each_in(std::exchange(tile.relayed, 0),
              [&](MemoryId to) { send(copy.tile, host_memory, to, now); });
}

void Coherence::prefetch(TileId tile, MemoryId memory, Seconds now) {
  const TileState& state = tiles_[tile];
  if ((state.valid & only(memory)) != 0) return;
  MemoryState& target = memories_[memory];
  const bool is_limited = target.share < 1 && memory != host_memory;
  if (is_limited && (target.share == 0 || now < target.share_spent_until)) return;
  if ((state.allocated & only(memory)) == 0) {
    if (target.short_of_room || free_bytes(memory) < state.room() + headroom(target)) return;
    allocate(tile, memory);
  }
  const Seconds used = target.link_use;
  fetch(tile, memory, now);
  if (is_limited) target.share_spent_until = now + (target.link_use - used) / target.share;
}

void Coherence::discard(TileId tile) {
  if (tiles_[tile].allocated == 0) return;  // It has never been in this rank's reach.
  release_others(tile, host_memory);
  all_room_ -= tiles_[tile].room();
  tiles_[tile].size = sizes_[index(tile)];
  all_room_ += tiles_[tile].room();
}

bool Coherence::is_missing(const Access& access, MemoryId memory) const {
  const TileState& tile = tiles_[access.tile];
  return access.reads() && !access.repeated && ((tile.valid | tile.arriving) & only(memory)) == 0 &&
         tile.size.used != Bytes{};
}

Bytes Coherence::missing_bytes(std::span<const Access> accesses, MemoryId memory) const {
  Bytes total;
  for (const Access& access : accesses) {
    if (is_missing(access, memory)) total += tiles_[access.tile].size.used;
  }
  return total;
}

Coherence::Forecast Coherence::forecast(std::span<const Access> accesses, MemoryId memory,
                                        Seconds now) const {
  const MemoryState& state = memories_[memory];
  std::array<Seconds, most_memories> link_free_at;
  MemorySet links_used = 0;
  Forecast result{now, Seconds{0}};
  for (const Access& access : accesses) {
    if (!access.reads()) continue;
    if ((tiles_[access.tile].arriving & only(memory)) != 0) {
      result.arrival = std::max(result.arrival, arrivals_[place_of(access.tile, memory)]);
    } else if (is_missing(access, memory)) {
      const Route route = route_for(access.tile, memory);
      Seconds& free_at = link_free_at[index(route.from)];
      if ((links_used & only(route.from)) == 0)
        free_at = std::max(now, state.links_from[route.from].free_at);
      links_used |= only(route.from);
      result = {std::max(result.arrival, (free_at += route.busy) + route.delay),
                result.transfer_time + (route.busy + route.delay)};
    }
  }
  return result;
}

Bytes Coherence::free_bytes(MemoryId memory) const {
  return memories_[memory].capacity - memories_[memory].used;
}

MemoryId Coherence::holder(TileId tile) const { return first_of(tiles_[tile].valid); }

bool Coherence::make_room(MemoryId memory, Bytes needed, Seconds now) {
  MemoryState& state = memories_[memory];
  while (state.used + needed > state.capacity + state.leaving && state.oldest != no_id<TileId>) {
    const TileId victim = state.oldest;
    TileState& tile = tiles_[victim];
    if (tile.valid == only(memory)) fetch(victim, host_memory, now);
    if (tile.valid == only(memory)) {  // An empty tile has arrived already.
      tile.written_back = true;
      state.leaving += tile.size.capacity;
    } else {
      release(victim, memory);
    }
  }
  state.short_of_room = state.used + needed > state.capacity;
  return !state.short_of_room;
}

void Coherence::allocate(TileId tile, MemoryId memory) {
  if ((tiles_[tile].allocated & only(memory)) != 0) return;
  MemoryState& state = memories_[memory];
  tiles_[tile].allocated |= only(memory);
  state.used += tiles_[tile].room();
  if (is_evictable(tile, memory) && state.replicas[tile].pins == 0) {
    link_between(state, tile, state.newest, no_id<TileId>);
  }
  mover_.allocate(tile, memory);
}

void Coherence::release(TileId tile, MemoryId memory) {
  if (is_evictable(tile, memory)) unlink(memories_[memory], tile);
  tiles_[tile].allocated &= ~only(memory);
  tiles_[tile].valid &= ~only(memory);
  memories_[memory].used -= tiles_[tile].room();
  mover_.release(tile, memory);
}

void Coherence::release_others(TileId tile, MemoryId keeper) {
  for_each_in(tiles_[tile].allocated & ~only(keeper) & ~only(host_memory),
              [&](MemoryId memory) { release(tile, memory); });
  tiles_[tile].valid = only(keeper);
}

void Coherence::pin(TileId tile, MemoryId memory) {
  if (!is_evictable(tile, memory)) return;
  MemoryState& state = memories_[memory];
  if (state.replicas[tile].pins++ == 0 && (tiles_[tile].allocated & only(memory)) != 0) {
    unlink(state, tile);
  }
}

void Coherence::unpin(TileId tile, MemoryId memory) {
  if (!is_evictable(tile, memory)) return;
  MemoryState& state = memories_[memory];
  if (--state.replicas[tile].pins == 0 && (tiles_[tile].allocated & only(memory)) != 0) {
    link_between(state, tile, state.newest, no_id<TileId>);
  }
}

void Coherence::link_between(MemoryState& memory, TileId tile, TileId older, TileId newer) {
  memory.replicas[tile].older = older;
  memory.replicas[tile].newer = newer;
  (older == no_id<TileId> ? memory.oldest : memory.replicas[older].newer) = tile;
  (newer == no_id<TileId> ? memory.newest : memory.replicas[newer].older) = tile;
}

void Coherence::unlink(MemoryState& memory, TileId tile) {
  const Replica& replica = memory.replicas[tile];
  (replica.older == no_id<TileId> ? memory.oldest : memory.replicas[replica.older].newer) =
      replica.newer;
  (replica.newer == no_id<TileId> ? memory.newest : memory.replicas[replica.newer].older) =
      replica.older;
}

inline MemoryId Coherence::source_for(TileId tile, MemoryId to) const {
  if (const MemorySet valid = tiles_[tile].valid; (valid & (valid - 1)) == 0) {
    return machine_.link(first_of(valid), to) ? first_of(valid) : host_memory;
  }
  MemoryId best = host_memory;
  Seconds soonest = Seconds::max();
  for_each_in(tiles_[tile].valid, [&](MemoryId from) {
    const auto& link = machine_.link(from, to);
    if (!link) return;
    const LinkState& state = memories_[to].links_from[from];
    const Seconds ends =
        (state.copies > 0 ? state.free_at : Seconds{0}) + link->time_for(tiles_[tile].size.used);
    if (ends < soonest) std::tie(soonest, best) = std::pair(ends, from);
  });
  return best;
}

inline Coherence::Route Coherence::route_for(TileId tile, MemoryId to) const {
  const TileState& state = tiles_[tile];
  const MemoryId from = source_for(tile, to);
  const Link& link = *machine_.link(from, to);
  Route route{from, link.busy_for(state.size.used), link.latency};
  if (!link.is_shared) route.delay += std::exchange(route.busy, {});
  if ((state.valid & only(from)) == 0) {
    route.delay += machine_.link(holder(tile), host_memory)->time_for(state.size.used);
  }
  return route;
}

void Coherence::fetch(TileId tile, MemoryId to, Seconds now) {
  TileState& state = tiles_[tile];
  if (((state.valid | state.arriving) & only(to)) != 0) return;
  if (state.size.used == Bytes{}) {
    state.valid |= only(to);
    return;
  }
  state.arriving |= only(to);
  pin(tile, to);
  const MemoryId from = source_for(tile, to);
  if ((state.valid & only(from)) != 0) {
    send(tile, from, to, now);
    return;
  }
  fetch(tile, host_memory, now);
  state.relayed |= only(to);
  arrivals_[place_of(tile, to)] = arrivals_[place_of(tile, host_memory)] +
                                  machine_.link(host_memory, to)->time_for(state.size.used);
}

void Coherence::send(TileId tile, MemoryId from, MemoryId to, Seconds now) {
  const Bytes bytes = tiles_[tile].size.used;
  LinkState& link = memories_[to].links_from[from];
  const Seconds starts = std::max(now, link.free_at);
  const Link& wire = *machine_.link(from, to);
  const Seconds sent = starts + wire.busy_for(bytes);
  if (wire.is_shared) link.free_at = sent;
  ++link.copies;
  memories_[to].link_use += sent - starts;
  const Seconds ends = sent + wire.latency;
  arrivals_[place_of(tile, to)] = ends;
  pin(tile, from);
  ++copies_in_flight_;
  bytes_moved_ += bytes;
  mover_.start({tile, from, to, bytes, starts, ends});
}

}  // namespace podium
