#include "schedulers/mapping/scorer.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "schedulers/learning/model_contents.hpp"
#include "suite/error.hpp"
#include "suite/text.hpp"

namespace podium::mapping {
namespace {

constexpr std::array layers{learning::Layer{.outputs = hidden_units},
                            learning::Layer{.outputs = 1}};

// Where each array lies among the network's parameters. The last bias would raise all scores alike,
// so it is left out.
struct Piece {
  const char* name;
  std::size_t first;
  std::size_t count;
};
constexpr Piece hidden_weights{"hidden.weights", 0, feature_count* hidden_units};
constexpr Piece hidden_biases{"hidden.biases", hidden_weights.count, hidden_units};
constexpr Piece output_weights{"output.weights", hidden_biases.first + hidden_units, hidden_units};
constexpr std::array pieces{hidden_weights, hidden_biases, output_weights};

// Eight lanes whatever the processor, so that every sum is taken in the same order.
constexpr std::size_t lanes = 8;
using Lanes = float __attribute__((vector_size(lanes * sizeof(float)), aligned(4), may_alias));
static_assert(hidden_units == 2 * lanes && feature_count == 3 * lanes);

// Network::forward without the batches, plus the linear part. `network` may be null.
[[gnu::always_inline]] inline void score_rows(const Features& linear, const float* network,
                                              std::span<const Features> features,
                                              std::span<float> scores) {
  const auto* weights = reinterpret_cast<const Lanes*>(linear.data());
  const auto* units = reinterpret_cast<const Lanes*>(network);
  const Lanes zero{};
  // What the devices have in common is worked out once.
  Lanes common_low{};
  Lanes common_high{};
  if (units != nullptr) {
    common_low = units[hidden_biases.first / lanes];
    common_high = units[hidden_biases.first / lanes + 1];
    for (std::size_t k = device_feature_count; k < feature_count; ++k) {
      common_low += features[0][k] * units[2 * k];
      common_high += features[0][k] * units[2 * k + 1];
    }
  }
  for (std::size_t device = 0; device < features.size(); ++device) {
    const auto* row = reinterpret_cast<const Lanes*>(features[device].data());
    Lanes sum = row[0] * weights[0] + row[1] * weights[1] + row[2] * weights[2];
    if (units != nullptr) {
      Lanes low = common_low;
      Lanes high = common_high;
#pragma GCC unroll 18
      for (std::size_t k = 0; k < device_feature_count; ++k) {
        low += features[device][k] * units[2 * k];
        high += features[device][k] * units[2 * k + 1];
      }
      sum += (low > zero ? low : zero) * units[output_weights.first / lanes] +
             (high > zero ? high : zero) * units[output_weights.first / lanes + 1];
    }
    scores[device] =
        ((sum[0] + sum[4]) + (sum[2] + sum[6])) + ((sum[1] + sum[5]) + (sum[3] + sum[7]));
  }
}

#if defined(__x86_64__)
[[gnu::target("avx2")]] void score_with_avx2(const Features& linear, const float* network,
                                             std::span<const Features> features,
                                             std::span<float> scores) {
  score_rows(linear, network, features, scores);
}
#endif

}  // namespace

std::string feature_list() { return fmt::format("{}", fmt::join(feature_names, " ")); }

void require_features(const Model& model) {
  const std::string& listed = learning::fact(model, "features");
  if (listed == feature_list()) return;
  const std::vector<std::string_view> theirs = split_words(listed);
  const auto not_among = [](const auto& names, const auto& others) {
    std::vector<std::string> found;
    for (const std::string_view name : names) {
      if (std::ranges::find(others, name) == others.end()) found.push_back(in_quotes(name));
    }
    return fmt::format("{}", fmt::join(found, ", "));
  };
  std::vector<std::string> faults;
  if (const auto extra = not_among(theirs, feature_names); !extra.empty()) {
    faults.push_back("it has " + extra + ", which Podium does not compute");
  }
  if (const auto lacking = not_among(feature_names, theirs); !lacking.empty()) {
    faults.push_back("it lacks " + lacking);
  }
  if (faults.empty()) faults.push_back("they must come once each, in the order " + feature_list());
  throw InputError(fmt::format("{} was trained on other features: {}; 'podium train' makes a model",
                               model.source, fmt::join(faults, ", and ")));
}

Scorer::Scorer(const Features& linear) : linear_(linear), network_(1, feature_count, layers) {}

void Scorer::save(Model& model, const std::string& prefix) const {
  learning::write_array(model, prefix + "linear.weights", linear_);
  if (!has_network_) return;
  for (const Piece& piece : pieces) {
    learning::write_array(model, prefix + piece.name,
                          network_.parameters().subspan(piece.first, piece.count));
  }
}

Scorer Scorer::load(const Model& model, const std::string& prefix) {
  Scorer scorer;
  learning::read_array(model, prefix + "linear.weights", scorer.linear_);
  scorer.has_network_ = std::ranges::any_of(
      pieces, [&](const Piece& piece) { return model.arrays.contains(prefix + piece.name); });
  if (!scorer.has_network_) return scorer;
  for (const Piece& piece : pieces) {
    learning::read_array(model, prefix + piece.name,
                         scorer.network_.parameters().subspan(piece.first, piece.count));
  }
  return scorer;
}

Scorer Scorer::of_policy(const Model& model, const std::string& policy) {
  learning::require_fact(model, "policy", policy);
  require_features(model);
  return load(model);
}

void Scorer::add_network(std::uint64_t seed, const Features& used) {
  has_network_ = true;
  network_.randomise(seed, 0);
  for (std::size_t k = 0; k < feature_count; ++k) {
    if (used[k] != 0) continue;
    std::ranges::fill(network_.parameters().subspan(k * hidden_units, hidden_units), 0.0F);
  }
}

void Scorer::score(std::span<const Features> features, std::span<float> scores) const {
  const float* network = has_network_ ? network_.parameters().data() : nullptr;
#if defined(__x86_64__)
  if (__builtin_cpu_supports("avx2")) return score_with_avx2(linear_, network, features, scores);
#endif
  score_rows(linear_, network, features, scores);
}

std::size_t Scorer::best(const Decision& decision, std::span<float> scores) const {
  score(decision.features, scores);
  auto best =
      static_cast<std::size_t>(std::ranges::find(decision.allowed, 1) - decision.allowed.begin());
  for (std::size_t device = best + 1; device < scores.size(); ++device) {
    if (decision.allowed[device] != 0 && scores[device] > scores[best]) best = device;
  }
  return best;
}

}  // namespace podium::mapping
