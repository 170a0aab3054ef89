// Fits times to a sum of a few terms, none negative, in a way that is safe to extrapolate.
//
// Every subset of the terms is tried by least squares. A subset is passed over if the points cannot
// tell its terms apart, as when all tasks have one size. A further term must lower the error by a
// set amount, and the first term is left out only for a large gain.
#pragma once

#include <array>
#include <span>

namespace podium::calibration {

// The share of a term's squares that the earlier terms must leave unexplained.
inline constexpr double least_independence = 0.02;
inline constexpr std::size_t most_terms = 5;
using Terms = std::array<double, most_terms>;

struct Point {
  Terms amounts{};
  double seconds = 0;
  double weight = 1;  // Of its squared error.
};

// The seconds for one of each amount. All are 0 if the points say nothing.
Terms fit_terms(std::span<const Point> points);

double seconds_for(const Terms& amounts, const Terms& prices);

}  // namespace podium::calibration
