// Copies between emulated memories. A worker really copies the bytes, and the tile arrives no
// sooner than its link's rate allows. The link's time overlaps with kernels, as a GPU's copy
// engine would; the memcpy cannot, and is counted as the worker's transfer time.
#pragma once

#include <optional>
#include <queue>
#include <vector>

#include "drivers/engine/copy_queue.hpp"
#include "drivers/live/transfers.hpp"

namespace podium {

class EmulatedLinks {
 public:
  EmulatedLinks(const Machine& machine, const Layout& layout, const TransferLabels& labels);

  void start(const Copy& copy);

  CopyQueue<Transfer*>& to_carry() { return to_carry_; }
  // A worker has copied the bytes of what it took from there.
  void unload(std::vector<Transfer*>& load);
  // Ends a copy that has been carried and is due.
  std::optional<Copy> land(Seconds now, std::vector<TraceEvent>* trace);
  // When a carried copy is next due; Seconds::max() if there is none.
  Seconds next_arrival() const;

 private:
  using Entry = std::pair<Seconds, Transfer*>;
  using Heap =
      std::priority_queue<Entry, std::vector<Entry>, std::greater<>>;  // Soonest due first.

  CopyQueue<Transfer*> to_carry_;
  Heap carried_;
  Transfers transfers_;
};

}  // namespace podium
