#include "drivers/live/emulated_links.hpp"

#include <algorithm>

namespace podium {
namespace {

// Every tile on its way to every memory.
std::size_t most_copies(const Machine& machine, const Layout& layout) {
  const auto memories = std::ranges::count(machine.memories(), false, &Memory::on_gpu);
  return memories == 1 ? 0 : layout.tiles.size() * memories;
}

}  // namespace

EmulatedLinks::EmulatedLinks(const Machine& machine, const Layout& layout,
                             const TransferLabels& labels)
    : to_carry_(machine.memories().size(),
                most_copies(machine, layout) / machine.memories().size()),
      transfers_(labels, most_copies(machine, layout)) {
  std::vector<Entry> storage;
  storage.reserve(most_copies(machine, layout));
  carried_ = Heap({}, std::move(storage));
}

void EmulatedLinks::start(const Copy& copy) { to_carry_.add(copy, &transfers_.open(copy)); }

void EmulatedLinks::unload(std::vector<Transfer*>& load) {
  for (Transfer* transfer : load) carried_.emplace(transfer->copy.ends, transfer);
  load.clear();
}

std::optional<Copy> EmulatedLinks::land(Seconds now, std::vector<TraceEvent>* trace) {
  if (next_arrival() > now) return {};
  Transfer* transfer = carried_.top().second;
  carried_.pop();
  transfer->range.end(now.count(), trace);
  transfers_.recycle(*transfer);
  return transfer->copy;
}

Seconds EmulatedLinks::next_arrival() const {
  return carried_.empty() ? Seconds::max() : carried_.top().first;
}

}  // namespace podium
