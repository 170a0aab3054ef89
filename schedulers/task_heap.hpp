// Ready tasks in a heap, which policies also look into.
#pragma once

#include <algorithm>
#include <limits>
#include <vector>

#include "podium/scheduler.hpp"

namespace podium {

// The most urgent is the greatest, and of equals the task with the lowest id.
template <class Key>
struct Urgent {
  Key urgency;
  TaskId task;

  bool operator<(const Urgent& other) const {
    return urgency != other.urgency ? urgency < other.urgency : task > other.task;
  }
};

// It is raised to the top and popped, which is quicker than making the heap again.
template <class Entry>
void remove_from_heap(std::vector<Entry>& heap, typename std::vector<Entry>::iterator entry) {
  entry->urgency = std::numeric_limits<decltype(entry->urgency)>::infinity();
  std::push_heap(heap.begin(), entry + 1);
  std::pop_heap(heap.begin(), heap.end());
  heap.pop_back();
}

}  // namespace podium
