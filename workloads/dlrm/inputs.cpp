// Rows are looked up by Zipf's law: the k-th most popular has the share of x^-skew between k and
// k + 1. Values are scaled so that every layer's are of order 1, which keeps the sigmoid from
// hiding an error.
#include "workloads/dlrm/inputs.hpp"

#include <cmath>

#include "suite/hash.hpp"
#include "workloads/dnn/uniform.hpp"

namespace podium::dlrm {
namespace {

enum Stream : std::uint8_t { embeddings, weights, dense, bags };

// A prime above any number of rows, so it scatters the popular ones without a collision.
constexpr std::uint64_t scatter = 2654435761;

}  // namespace

Inputs::Inputs(const Model& model, std::uint64_t seed) : model_(model), seed_(seed) {
  // The chance that two lookups meet, which makes a bag's sum larger.
  double meeting = 0;
  for (std::size_t rank = 0; rank < std::min<std::size_t>(model.rows, 1000); ++rank) {
    const auto low = static_cast<double>(rank);
    meeting += std::pow(share_below(low + 1) - share_below(low), 2);
  }
  const auto lookups = static_cast<double>(model.lookups);
  const double growth = lookups * (1 + (lookups - 1) * meeting);
  largest_embedding_ = std::sqrt(3 / growth / std::sqrt(static_cast<double>(model.dim)));
}

double Inputs::share_below(double rank) const {
  const double power = 1 - model_.skew;
  const auto area = [&](double end) {
    return power == 0 ? std::log1p(end) : std::expm1(power * std::log1p(end));
  };
  return area(rank) / area(static_cast<double>(model_.rows));
}

std::size_t Inputs::rank_at(double share) const {
  const double power = 1 - model_.skew;
  const double whole = std::log1p(static_cast<double>(model_.rows));
  const double logarithm =
      power == 0 ? share * whole : std::log1p(share * std::expm1(power * whole)) / power;
  return std::min(static_cast<std::size_t>(std::expm1(logarithm)), model_.rows - 1);
}

void Inputs::make_embedding(std::size_t table, std::size_t row, std::span<float> values) const {
  dnn::fill_uniformly(values, mix(mix(mix(seed_, embeddings), table), row),
                      static_cast<float>(largest_embedding_));
}

// He's initialisation.
void Inputs::make_weights(std::span<float> all) const {
  const auto fill = [&](const Layer& layer) {
    const double bound =
        std::sqrt((layer.is_sigmoid ? 3 : 6) / static_cast<double>(layer.inputs + 1));
    dnn::fill_uniformly(all.subspan(layer.first, layer.end() - layer.first),
                        mix(mix(seed_, weights), layer.first), static_cast<float>(bound));
  };
  std::ranges::for_each(model_.bottom(), fill);
  std::ranges::for_each(model_.top(), fill);
}

void Inputs::make_dense_features(std::size_t sample, std::span<float> features) const {
  dnn::fill_uniformly(features, mix(mix(seed_, dense), sample));
}

void Inputs::make_bag(std::size_t table, std::size_t sample, std::span<std::uint32_t> rows) const {
  Random random(mix(mix(mix(seed_, bags), table), sample));
  for (std::uint32_t& row : rows) {
    row = static_cast<std::uint32_t>((rank_at(random.unit()) + table) * scatter % model_.rows);
  }
}

}  // namespace podium::dlrm
