// Summaries of measurements that runs and policies need. What users read is in analysis/.
#pragma once

#include <algorithm>
#include <cmath>
#include <numeric>
#include <span>
#include <vector>

namespace podium {

// Outliers among times are slow, so an even count takes the lower of the middle two.
inline double lower_median(std::vector<double> values, double if_empty = 0) {
  if (values.empty()) return if_empty;
  const auto middle = values.begin() + (std::ssize(values) - 1) / 2;
  std::ranges::nth_element(values, middle);
  return *middle;
}

// Pearson's, or 0 if either is constant.
inline double correlation(std::span<const double> a, std::span<const double> b) {
  const double mean_a = std::accumulate(a.begin(), a.end(), 0.0) / static_cast<double>(a.size());
  const double mean_b = std::accumulate(b.begin(), b.end(), 0.0) / static_cast<double>(b.size());
  double products = 0;
  double squares_a = 0;
  double squares_b = 0;
  for (std::size_t k = 0; k < a.size(); ++k) {
    products += (a[k] - mean_a) * (b[k] - mean_b);
    squares_a += (a[k] - mean_a) * (a[k] - mean_a);
    squares_b += (b[k] - mean_b) * (b[k] - mean_b);
  }
  return squares_a * squares_b > 0 ? products / std::sqrt(squares_a * squares_b) : 0;
}

}  // namespace podium
