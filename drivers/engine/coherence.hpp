// Which memories hold a valid copy of each tile, and what must move or leave so that a task can
// run.
//
// A task is first *staged*: all its tiles are given room and pinned at once, or none is, so tasks
// cannot deadlock over memory. Room is made by evicting the least recently used tiles; the only
// copy of a tile is first written back to the host. A task's dependencies already keep a writer
// apart from other users of its tile, so a write-back is the one copy that a writer can meet, and
// it waits for it.
#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "drivers/engine/sparse_vector.hpp"
#include "suite/graph.hpp"
#include "suite/machine.hpp"

namespace podium {

struct Copy {
  TileId tile;
  MemoryId from;
  MemoryId to;
  Bytes bytes;
  // When it should start and end, at the link's declared rate and behind the link's other copies.
  Seconds starts;
  Seconds ends;
};

// The driver's side. No call may block, or call back into the engine.
class DataMover {
 public:
  // A tile gains or loses its room in a private memory.
  virtual void allocate(TileId /*tile*/, MemoryId /*memory*/) {}
  virtual void release(TileId /*tile*/, MemoryId /*memory*/) {}
  // The driver answers with Engine::arrive.
  virtual void start(const Copy& copy) = 0;
  // Only with several ranks. The driver answers with Engine::deliver, and Engine::pass_barrier
  // unless it returns true.
  virtual void post(MessageId /*message*/, MemoryId /*memory*/) {}
  virtual bool enter_barrier() { return true; }
  // See View::mark.
  virtual void mark(std::string_view /*text*/, Seconds /*now*/) {}

 protected:
  ~DataMover() = default;
};

class Coherence {
 public:
  // The sizes are the driver's, and are read again for the tiles that a finishing task wrote. The
  // arrays, which take that many bytes, have their room in every memory from the start.
  Coherence(const Machine& machine, std::span<const TileSize> sizes, DataMover& mover,
            Bytes arrays = {});
  // Before a tile is used, and again if it has been out of this rank's reach. It is on the host. A
  // slice of an array is never evicted.
  void admit(TileId tile, bool is_slice = false);

  // Between windows: a memory that could hold every tile and that much scratch keeps no order of
  // use until the next call. True if they all could.
  bool expect(Bytes scratch);

  // False if the task must wait for room. Evictions may have been started for it.
  bool stage(std::span<const Access> accesses, Bytes scratch, MemoryId memory, Seconds now);
  bool has_inputs(std::span<const Access> accesses, MemoryId memory) const;
  // The driver will make any task that it launches in that memory wait for this copy.
  void promise(const Copy& copy) { tiles_[copy.tile].promised |= only(copy.to); }
  // Whatever it lacks has been promised. A tile that it updates must be there, since launching
  // gives up the copy's source.
  bool has_promises(std::span<const Access> accesses, MemoryId memory) const;
  void launch(std::span<const Access> accesses, MemoryId memory);
  void finish(std::span<const Access> accesses, Bytes scratch, MemoryId memory);
  // Needs only the copy's tile and memories.
  void arrive(const Copy& copy, Seconds now);

  // Starts a copy if there is free room that no task is waiting for. It never evicts.
  void prefetch(TileId tile, MemoryId memory, Seconds now);
  // See View::set_link_share and View::link_use. The host's memory has no limit.
  void set_share(MemoryId memory, double share) { memories_[memory].share = share; }
  Seconds link_use(MemoryId memory) const { return memories_[memory].link_use; }
  // Between windows: the driver has resized the tile, and its contents are gone.
  void discard(TileId tile);

  Bytes missing_bytes(std::span<const Access> accesses, MemoryId memory) const;
  struct Forecast {
    Seconds arrival;  // Of the last input.
    Seconds transfer_time;
  };
  Forecast forecast(std::span<const Access> accesses, MemoryId memory, Seconds now) const;
  // As its last writer left it.
  Bytes length(TileId tile) const { return tiles_[tile].size.used; }
  Bytes free_bytes(MemoryId memory) const;
  // A memory that holds the tile's present contents: the host, if it does.
  MemoryId holder(TileId tile) const;
  std::size_t copies_in_flight() const { return copies_in_flight_; }
  Bytes bytes_moved() const { return bytes_moved_; }

 private:
  using MemorySet = std::uint64_t;

  struct TileState {
    TileSize size;
    MemorySet valid;
    MemorySet allocated;
    MemorySet arriving = 0;
    // Those of `arriving` that wait for the copy to reach the host first.
    MemorySet relayed = 0;
    MemorySet promised = 0;  // Also among `arriving`.
    bool written_back = false;
    bool is_slice = false;

    // What allocating it adds to a memory's use.
    Bytes room() const { return is_slice ? Bytes{} : size.capacity; }
  };
  // A tile in a bounded memory. If it is allocated and not pinned, it is in that memory's LRU list.
  struct Replica {
    std::uint32_t pins;
    TileId older;
    TileId newer;
  };
  // A tile and a memory.
  enum class Place : std::uint64_t {};
  struct LinkState {
    Seconds free_at{0};
    std::size_t copies = 0;
  };
  struct MemoryState {
    SparseVector<TileId, Replica> replicas;
    IdVector<MemoryId, LinkState> links_from;
    Bytes capacity;
    Bytes used;
    Bytes leaving;  // Being written back.
    TileId oldest = no_id<TileId>;
    TileId newest = no_id<TileId>;
    bool short_of_room = false;
    Seconds link_use{0};
    double share = 1;
    Seconds share_spent_until{0};
  };

  // The last link that a copy would take, how long it would occupy it, and all other delay.
  struct Route {
    MemoryId from;
    Seconds busy;
    Seconds delay;
  };

  // Prefetching leaves a quarter free, or the next output would evict the tile needed soonest.
  static Bytes headroom(const MemoryState& memory) { return {memory.capacity.count / 4}; }
  static MemorySet only(MemoryId memory) { return MemorySet{1} << index(memory); }
  // The others have neither pins nor a place in an LRU list.
  bool is_evictable(TileId tile, MemoryId memory) const {
    return (bounded_ & only(memory)) != 0 && !tiles_[tile].is_slice;
  }
  Place place_of(TileId tile, MemoryId memory) const {
    return make_id<Place>(index(tile) * memories_.size() + index(memory));
  }
  bool is_missing(const Access& access, MemoryId memory) const;

  bool reserve(std::span<const Access> accesses, Bytes scratch, MemoryId memory, Seconds now);
  bool make_room(MemoryId memory, Bytes needed, Seconds now);
  void allocate(TileId tile, MemoryId memory);
  void release(TileId tile, MemoryId memory);
  void release_others(TileId tile, MemoryId keeper);
  void pin(TileId tile, MemoryId memory);
  void unpin(TileId tile, MemoryId memory);
  void link_between(MemoryState& memory, TileId tile, TileId older, TileId newer);
  void unlink(MemoryState& memory, TileId tile);

  // A valid copy with a link to `to`, or the host if there is none, and it must pass through there.
  MemoryId source_for(TileId tile, MemoryId to) const;
  Route route_for(TileId tile, MemoryId to) const;
  void fetch(TileId tile, MemoryId to, Seconds now);
  void send(TileId tile, MemoryId from, MemoryId to, Seconds now);

  const Machine& machine_;
  std::span<const TileSize> sizes_;
  DataMover& mover_;
  SparseVector<TileId, TileState> tiles_;
  // When each copy under way is due. By tile first, so that a rank touches few pages.
  SparseVector<Place, Seconds> arrivals_;
  IdVector<MemoryId, MemoryState> memories_;
  std::vector<TileId> admitted_;
  Bytes all_room_;  // For those and the arrays.
  MemorySet bounded_ = 0;
  std::size_t copies_in_flight_ = 0;
  Bytes bytes_moved_;
};

}  // namespace podium
