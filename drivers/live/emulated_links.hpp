// Copies between emulated memories. A worker really copies the bytes, and the tile arrives no
// sooner than its link's rate allows. The link's time overlaps with kernels, as a GPU's copy
// engine would; the memcpy cannot, and is counted as the worker's transfer time.
//
// A copy to a private memory is carried by that memory's worker. One to the host is carried by
// whichever worker comes first, since others may be waiting for the room or the data.
#pragma once

#include <optional>
#include <queue>
#include <vector>

#include "drivers/live/transfers.hpp"

namespace podium {

class EmulatedLinks {
 public:
  EmulatedLinks(const Machine& machine, const Layout& layout, const TransferLabels& labels);

  void start(const Copy& copy);

  static constexpr std::size_t most_copies_a_load = 64;
  // Fills a worker's load with the next copies to that memory that are due by then. Small ones
  // go together, to spare trips to the lock. False if there is none.
  bool load(MemoryId to, Seconds due_by, std::vector<Transfer*>& load);
  // Their bytes have been copied.
  void unload(std::vector<Transfer*>& load);
  // Ends a copy that has been carried and is due.
  std::optional<Copy> land(Seconds now, std::vector<TraceEvent>* trace);
  // When a carried copy is next due; Seconds::max() if there is none.
  Seconds next_arrival() const;

 private:
  using Entry = std::pair<Seconds, Transfer*>;
  using Heap =
      std::priority_queue<Entry, std::vector<Entry>, std::greater<>>;  // Soonest due first.

  IdVector<MemoryId, Heap> to_carry_;
  Heap carried_;
  Transfers transfers_;
};

}  // namespace podium
