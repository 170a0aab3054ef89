#include "drivers/pipeline/hyperscore.hpp"

#include <cmath>
#include <numeric>

#include "schedulers/learning/bayesian.hpp"
#include "suite/samples.hpp"

namespace podium::pipeline {
namespace {

double composite(const Merits& merits, const Merits& weights) {
  return std::inner_product(merits.begin(), merits.end(), weights.begin(), 0.0) /
         std::accumulate(weights.begin(), weights.end(), 0.0);
}

Merits weights_at(std::span<const double> point) {
  return {point[0], (1 - point[0]) * point[1], (1 - point[0]) * (1 - point[1])};
}

double correlation(std::span<const Rated> episodes, const Merits& weights) {
  std::vector<double> composites;
  std::vector<double> objectives;
  for (const Rated& episode : episodes) {
    composites.push_back(composite(episode.merits, weights));
    objectives.push_back(episode.objective);
  }
  return podium::correlation(composites, objectives);
}

}  // namespace

Merits merits_of(const Totals& totals, const Constants& constants) {
  const learning::Score score = score_of(totals, constants);
  return {least_cycles(totals, constants) / static_cast<double>(totals.cycles),
          static_cast<double>(totals.working) / static_cast<double>(totals.latency),
          (score.bandwidth_utilization + score.register_utilization) / 2};
}

double HyperScore::of(const Merits& merits) const {
  const double logit = beta * std::log(composite(merits, weights)) + gamma;
  return 100 * (1 + std::pow(1 / (1 + std::exp(-logit)), kappa));
}

Merits tune_weights(std::span<const Rated> episodes, std::uint64_t seed) {
  constexpr std::size_t tries = 30;
  std::vector<learning::Sample> samples;
  while (samples.size() < tries) {
    const std::vector<double> point = learning::propose(samples, 2, seed);
    samples.push_back({point, correlation(episodes, weights_at(point))});
  }
  return weights_at(learning::most_promising(samples).point);
}

}  // namespace podium::pipeline
