// Copies that wait for a core to carry them, and the rule by which a core that is between tasks
// takes them. Live and simulated cores both follow it.
//
// A copy to a private memory is carried by that memory's core. One to the host is carried by
// whichever core comes first, since others may be waiting for the room or the data.
#pragma once

#include <algorithm>
#include <functional>
#include <tuple>
#include <vector>

#include "drivers/engine/coherence.hpp"

namespace podium {

// Small copies go together, to spare trips to the engine's lock. More bytes would keep a core from
// a task whose inputs have already come.
inline constexpr std::size_t most_copies_a_load = 64;
inline constexpr Bytes most_bytes_a_load{64 << 10};

// An Item is what the driver keeps of a copy. The loads that it fills must start empty.
template <class Item>
class CopyQueue {
 public:
  // It allocates nothing until more than `room` copies wait for one memory.
  explicit CopyQueue(std::size_t memories, std::size_t room = 0) : heaps_(memories) {
    for (auto& heap : heaps_) heap.reserve(room);
  }

  void add(const Copy& copy, Item item) {
    heaps_[copy.to].push_back({copy.ends, copy.tile, copy.bytes, item});
    std::ranges::push_heap(heaps_[copy.to], std::greater{});
  }

  // What goes before the next task of a core in that memory: copies that their links would have
  // delivered by now, to the host, or to the core if that task waits for data. False if none does.
  template <class AwaitsData>
  bool take_urgent(MemoryId memory, Seconds now, const AwaitsData& awaits_data,
                   std::vector<Item>& load) {
    return take(host_memory, now, load) || (awaits_data() && take(memory, now, load));
  }
  // With no task to run, a core copies ahead of the links.
  bool take_any(MemoryId memory, std::vector<Item>& load) {
    return take(memory, Seconds::max(), load) || take(host_memory, Seconds::max(), load);
  }

 private:
  struct Entry {
    Seconds due;
    TileId tile;
    Bytes bytes;
    Item item;

    bool operator>(const Entry& other) const {
      return std::tie(due, tile) > std::tie(other.due, other.tile);
    }
  };

  bool take(MemoryId to, Seconds due_by, std::vector<Item>& load) {
    std::vector<Entry>& heap = heaps_[to];
    for (Bytes bytes; !heap.empty() && heap.front().due <= due_by; heap.pop_back()) {
      bytes += heap.front().bytes;
      if (!load.empty() && (bytes > most_bytes_a_load || load.size() == most_copies_a_load)) break;
      load.push_back(heap.front().item);
      std::ranges::pop_heap(heap, std::greater{});
    }
    return !load.empty();
  }

  IdVector<MemoryId, std::vector<Entry>> heaps_;  // By destination, soonest due first.
};

}  // namespace podium
