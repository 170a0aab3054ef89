#include "drivers/calibration/linear_fit.hpp"

#include <algorithm>
#include <bitset>
#include <cmath>
#include <limits>
#include <numeric>
#include <optional>

namespace podium::calibration {
namespace {

// In relative error.
constexpr double cost_of_a_term = 0.002;
constexpr double cost_of_losing_the_first = 0.05;

using Subset = std::bitset<most_terms>;
// The weighted sums of products of the amounts and, last, the seconds.
using Moments = std::array<std::array<double, most_terms + 1>, most_terms + 1>;

struct Fit {
  Terms prices{};
  double score = std::numeric_limits<double>::infinity();
};

Moments moments_of(std::span<const Point> points) {
  Moments moments{};
  for (const Point& point : points) {
    Moments::value_type row{};
    std::ranges::copy(point.amounts, row.begin());
    row.back() = point.seconds;
    for (std::size_t i = 0; i < row.size(); ++i) {
      for (std::size_t j = 0; j < row.size(); ++j) moments[i][j] += point.weight * row[i] * row[j];
    }
  }
  return moments;
}

void eliminate(Moments& moments, std::size_t term) {
  for (std::size_t row = 0; row < moments.size(); ++row) {
    if (row == term) continue;
    const double factor = moments[row][term] / moments[term][term];
    for (std::size_t k = 0; k < moments.size(); ++k) moments[row][k] -= factor * moments[term][k];
  }
}

// Gauss-Jordan on the normal equations, which leaves the squared error in the last corner.
std::optional<Fit> fit_subset(const Moments& whole, Subset subset) {
  Moments left = whole;
  for (std::size_t term = 0; term < most_terms; ++term) {
    if (!subset[term]) continue;
    if (left[term][term] <= least_independence * whole[term][term]) return {};
    eliminate(left, term);
  }
  Fit fit{.score = std::sqrt(std::max(left.back().back(), 0.0) / whole.back().back()) +
                   cost_of_a_term * static_cast<double>(subset.count()) +
                   (subset[0] ? 0 : cost_of_losing_the_first)};
  for (std::size_t term = 0; term < most_terms; ++term) {
    if (subset[term]) fit.prices[term] = left[term].back() / left[term][term];
  }
  if (std::ranges::min(fit.prices) < 0) return {};
  return fit;
}

}  // namespace

Terms fit_terms(std::span<const Point> points) {
  const Moments moments = moments_of(points);
  Fit best;
  for (unsigned subset = 1; subset < 1U << most_terms; ++subset) {
    const std::optional<Fit> fit = fit_subset(moments, subset);
    if (fit && fit->score < best.score) best = *fit;
  }
  return best.prices;
}

double seconds_for(const Terms& amounts, const Terms& prices) {
  return std::inner_product(amounts.begin(), amounts.end(), prices.begin(), 0.0);
}

}  // namespace podium::calibration
