#pragma once

#include <algorithm>
#include <functional>
#include <numeric>
#include <vector>

namespace podium::calibration {

// The item that holds the middle of the weight, in order of value. There is at least one.
template <class Item, class Value, class Weight>
Item weighted_median(std::vector<Item> items, const Value& value, const Weight& weight) {
  std::ranges::sort(items, {}, value);
  double left = std::transform_reduce(items.begin(), items.end(), 0.0, std::plus{}, weight) / 2;
  for (const Item& item : items) {
    left -= weight(item);
    if (left <= 0) return item;
  }
  return items.back();
}

}  // namespace podium::calibration
