// What is due to happen, in order of time. Ties go by rank, type and item, so a run depends on
// nothing but its seed.
#pragma once

#include <bit>
#include <cstdint>
#include <vector>

#include "suite/ids.hpp"

namespace podium::sim {

struct Event {
  enum class Type : std::uint8_t {
    // These two are the network's own.
    message_nears,    // Its first byte has reached the receiver's port.
    message_arrives,  // Before the receiver was ready for it.
    task_ends,        // On the device that `item` names.
    copy_arrives,     // `item` is the rank's own number for it.
    load_carried,     // By the core that `item` names.
    message_done,     // Sent, or received.
    barrier_passed,
    reminder,  // Ask the policy again.
  };

  bool is_for_network() const { return type <= Type::message_arrives; }

  Seconds time;  // Never negative.
  RankId rank;
  Type type;
  std::uint32_t item = 0;
};

// A binary heap. Each event is packed into one integer that sorts as it does, so that sifting takes
// no unpredictable branch.
class EventQueue {
 public:
  void push(const Event& event) {
    const std::uint64_t what =
        index(event.rank) << rank_shift | index(event.type) << type_shift | event.item;
    heap_.emplace_back();
    sift_up(heap_.size() - 1, Key{std::bit_cast<std::uint64_t>(event.time.count())} << 64 | what);
  }

  Event pop() {
    const Key first = heap_.front();
    const Key last = heap_.back();
    std::size_t hole = 0;
    for (std::size_t child = 1; child + 1 < heap_.size(); child = 2 * hole + 1) {
      child += heap_[child + 1] < heap_[child] ? 1 : 0;
      heap_[hole] = heap_[child];
      hole = child;
    }
    heap_.pop_back();
    if (hole < heap_.size()) sift_up(hole, last);
    return unpack(first);
  }

  bool empty() const { return heap_.empty(); }
  // The next event is for the same rank's engine, at the same moment.
  bool has_more_like(const Event& event) const {
    if (empty()) return false;
    const Event next = unpack(heap_.front());
    return next.time == event.time && next.rank == event.rank && !next.is_for_network();
  }

 private:
  using Key = __uint128_t;
  static constexpr int type_shift = 32;
  static constexpr int rank_shift = 40;

  static Event unpack(Key key) {
    const auto what = static_cast<std::uint64_t>(key);
    return {Seconds{std::bit_cast<double>(static_cast<std::uint64_t>(key >> 64))},
            make_id<RankId>(what >> rank_shift),
            static_cast<Event::Type>(what >> type_shift & 0xff), static_cast<std::uint32_t>(what)};
  }

  void sift_up(std::size_t hole, Key key) {
    for (; hole > 0 && key < heap_[(hole - 1) / 2]; hole = (hole - 1) / 2)
      heap_[hole] = heap_[(hole - 1) / 2];
    heap_[hole] = key;
  }

  std::vector<Key> heap_;
};

}  // namespace podium::sim
