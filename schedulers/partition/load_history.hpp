// What the windows so far say about each part's share of the next one, and how surely. Windows
// differ in length, so it compares shares of a window's cost and never seconds.
#pragma once

#include <cmath>
#include <deque>
#include <span>
#include <vector>

#include "podium/scheduler.hpp"

namespace podium {

class LoadHistory {
 public:
  // One window's costs, whose sum is positive. The parts are in rising order, and may differ from
  // the last window's.
  void add(std::span<const PartId> parts, std::span<const double> costs,
           std::span<const std::size_t> owners, std::span<const double> speeds);

  std::size_t windows() const { return windows_; }
  // A mean in which recent and long windows count most. It starts afresh when two windows in a
  // row have been far from it.
  std::span<const double> shares() const { return mean_; }
  // Of single windows. After the first window they are the same.
  std::span<const double> latest_shares() const { return latest_; }
  std::span<const double> previous_shares() const { return previous_; }
  // The cost of a typical window.
  double window_cost() const { return weight_ / count_; }
  // The standard error of an owner's total in shares(), as a fraction of its fair share.
  double error() const;

 private:
  void follow(std::span<const PartId> parts, std::span<const double> shares);
  void blend(std::span<const double> shares, double cost);
  void forget() { weight_ = squared_weight_ = count_ = 0; }
  double noise() const;

  std::vector<PartId> parts_;
  std::vector<double> mean_;
  std::vector<double> latest_;
  std::vector<double> previous_;
  double latest_cost_ = 0;
  // Fading sums over the windows in the mean.
  double weight_ = 0;
  double squared_weight_ = 0;
  double count_ = 0;
  std::deque<double> variances_;
  std::size_t windows_ = 0;
  bool was_surprised_ = false;
};

// One standard error more than the largest that chance alone gives among so many owners.
inline double standard_errors(std::size_t owner_count) {
  return 1 + std::sqrt(2 * std::log(static_cast<double>(owner_count)));
}

}  // namespace podium
