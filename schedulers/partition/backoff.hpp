// After a search for a better partition that found nothing, the next waits ever longer, unless the
// balance gets worse.
#pragma once

#include <algorithm>
#include <cstddef>

namespace podium {

class Backoff {
 public:
  bool holds_back(std::size_t window, double imbalance) const {
    return window < next_search_ && imbalance <= tolerated_;
  }
  void note_success() { pause_ = next_search_ = 0; }
  void note_failure(std::size_t window, double tolerated_imbalance) {
    pause_ = std::clamp<std::size_t>(2 * pause_, 1, longest_pause);
    next_search_ = window + pause_;
    tolerated_ = tolerated_imbalance;
  }

 private:
  static constexpr std::size_t longest_pause = 32;

  std::size_t pause_ = 0;
  std::size_t next_search_ = 0;
  double tolerated_ = 0;
};

}  // namespace podium
