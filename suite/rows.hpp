// Lists stored end to end.
#pragma once

#include <cstdint>
#include <numeric>
#include <span>
#include <vector>

namespace podium {

template <class Item>
struct Rows {
  std::vector<std::uint32_t> starts;
  std::vector<Item> items;

  template <class Id>
  std::span<const Item> row(Id id) const {
    const auto number = static_cast<std::size_t>(id);
    return {items.data() + starts[number], items.data() + starts[number + 1]};
  }
  void start_row() { starts.push_back(static_cast<std::uint32_t>(items.size())); }
  void clear() {
    starts.clear();
    items.clear();
  }

  // A counting sort, which keeps the order within a row. `list_all(add)` calls `add(row, item)` for
  // each item, and is called twice.
  template <class ListAll>
  void sort_into(std::size_t rows, const ListAll& list_all) {
    starts.assign(rows + 2, 0);
    list_all([&](auto id, Item /*item*/) { ++starts[static_cast<std::size_t>(id) + 2]; });
    std::partial_sum(starts.begin(), starts.end(), starts.begin());
    items.resize(starts.back());
    list_all([&](auto id, Item item) { items[starts[static_cast<std::size_t>(id) + 1]++] = item; });
    starts.pop_back();
  }
};

}  // namespace podium
