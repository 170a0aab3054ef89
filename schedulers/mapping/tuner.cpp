#include "schedulers/mapping/tuner.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "schedulers/learning/model_contents.hpp"
#include "schedulers/learning/search.hpp"
#include "suite/hash.hpp"

namespace podium::mapping {
namespace {

constexpr std::size_t stages = 4;
constexpr float middle = 0.5F;

// The middle of the cube is the first weights. Each can grow 15-fold, vanish or just change sign.
Features weights_at(std::span<const float> point) {
  Features weights = first_diffusion_weights();
  for (std::size_t k = 0; k < point.size(); ++k) {
    weights[k] *= (std::exp(5 * (point[k] - middle)) - 0.2F) / 0.8F;
  }
  return weights;
}

std::size_t calls_a_stage(std::int64_t search) {
  if (search == 0) return 0;
  return std::max(static_cast<std::size_t>(search) / stages, learning::population);
}

}  // namespace

Features first_diffusion_weights() {
  Features weights{};
  weights[feature::stays] = 0.2F;
  weights[feature::load] = -0.3F;
  weights[feature::load_by_weight] = -1;
  weights[feature::trend_by_weight] = -0.5F;
  weights[feature::load_by_growth] = -0.5F;
  weights[feature::cut] = -0.3F;
  weights[feature::congestion] = -0.5F;
  weights[feature::neighbours] = 0.3F;
  weights[feature::isolated] = -0.3F;
  weights[feature::move] = -0.2F;
  weights[feature::move_by_traffic] = -0.2F;
  weights[feature::late_move] = -0.5F;
  weights[feature::repeated_move] = -0.3F;
  weights[feature::link_wait] = -0.3F;
  weights[feature::backlog] = -0.1F;
  weights[feature::lag] = -0.1F;
  weights[feature::memory_pressure] = -3;
  weights[feature::run_time] = -0.03F;
  return weights;
}

std::vector<Parameter> tuning_parameters(const std::string& search, const std::string& episodes) {
  using enum Parameter::Type;
  return {
      {"search", integer, search, "the sets of diffusion's weights that are tried, in lots of 48",
       0, 1e6},
      {"search_episodes", integer, episodes, "the episodes that each set is tried on", 1, 10000},
      {"validation", integer, "32", "the held-out episodes behind each figure", 1, 10000}};
}

Tuner::Tuner(std::shared_ptr<Episodes> episodes, const Settings& settings, std::uint64_t seed,
             const std::optional<Features>& given)
    : episodes_(std::move(episodes)),
      seed_(seed),
      calls_(given ? 0 : calls_a_stage(settings.integer("search"))),
      episodes_per_call_(episodes_->whole_rounds(settings.integer("search_episodes"))),
      validation_{learning::Purpose::validation, seed, 0,
                  episodes_->whole_rounds(settings.integer("validation"))},
      point_(device_feature_count, middle),
      best_(given.value_or(weights_at(point_))) {}

bool Tuner::is_done() const { return curve_.size() > (calls_ > 0 ? stages : 0); }

double Tuner::best_figure() const { return std::ranges::min(curve_); }

std::string Tuner::advance() {
  const std::size_t stage = curve_.size();
  if (stage > 0) search_stage(stage);
  const Features weights = stage == 0 ? best_ : weights_at(point_);
  const Scorer scorer(weights);
  const auto figure = static_cast<float>(evaluate(*episodes_, {&scorer, 1}, validation_).front());
  if (stage > 0 && figure < best_figure()) best_ = weights;
  curve_.push_back(figure);
  return fmt::format("diffusion, {} sets of weights tried: {:.4f} of the lower bound",
                     stage * (calls_ - calls_ % learning::population), figure);
}

// The weight of a feature that never occurs would only wander, so it is left as it is.
void Tuner::search_stage(std::size_t stage) {
  const Features used = features_in_use(*episodes_, Scorer(weights_at(point_)), seed_);
  const auto whole = [&](std::span<const float> candidate) {
    std::vector<float> point = point_;
    for (std::size_t k = 0; k < point.size(); ++k) point[k] = used[k] != 0 ? candidate[k] : middle;
    return point;
  };
  const auto objective = [&](std::span<const std::vector<float>> points, std::size_t generation) {
    std::vector<Scorer> scorers;
    for (const std::vector<float>& point : points) scorers.emplace_back(weights_at(whole(point)));
    const Series series{learning::Purpose::search, seed_,
                        (stage * calls_ + generation) * episodes_per_call_, episodes_per_call_};
    std::vector<double> values = evaluate(*episodes_, scorers, series);
    for (double& value : values) value = -value;
    return values;
  };
  point_ = whole(learning::search_together(point_, objective, calls_, mix(seed_, stage)));
}

Model Tuner::checkpoint() const {
  Model model;
  learning::write_array(model, "search.point", point_);
  learning::write_array(model, "search.best", best_);
  learning::write_array(model, "search.curve", curve_);
  return model;
}

void Tuner::restore(const Model& checkpoint) {
  learning::read_array(checkpoint, "search.point", point_);
  learning::read_array(checkpoint, "search.best", best_);
  curve_ = learning::array(checkpoint, "search.curve");
}

Model Tuner::result() const {
  Model model;
  model.facts = {{"policy", "diffusion"}, {"features", feature_list()}};
  Scorer(best_).save(model);
  learning::write_array(model, "search.curve", curve_);
  return model;
}

}  // namespace podium::mapping
