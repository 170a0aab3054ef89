#include "schedulers/mapping/mapper_trainer.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <utility>

#include "schedulers/learning/model_contents.hpp"
#include "schedulers/mapping/critic.hpp"
#include "schedulers/mapping/ppo.hpp"
#include "schedulers/mapping/tuner.hpp"

namespace podium::mapping {
namespace {

using learning::Purpose;

constexpr std::size_t warming_updates = 10;
constexpr std::size_t updates_per_step = 50;
// Lengths to try for the vector of imitated weights.
constexpr std::array<float, 9> sharpnesses{8, 12, 16, 24, 32, 48, 64, 128, 256};
// Drawing by chance makes a move sooner or later even if its score is a little below staying's.
// Always taking the highest would never make it, so validation also tries lowering staying's score.
constexpr std::array<float, 2> nudges{0, 1};

std::size_t count_of(const Settings& settings, std::string_view name) {
  return static_cast<std::size_t>(settings.integer(name));
}

double mean_figure(std::span<const Rollout> rollouts) {
  double logs = 0;
  for (const Rollout& rollout : rollouts) logs += std::log(rollout.figure);
  return std::exp(logs / static_cast<double>(rollouts.size()));
}

std::optional<Features> teacher_of(const Settings& settings) {
  if (!settings.has("teacher")) return {};
  return Scorer::of_policy(*settings.model("teacher"), "diffusion").linear();
}

class MapperTrainer final : public learning::Trainer {
 public:
  MapperTrainer(std::shared_ptr<Episodes> episodes, const Settings& settings, std::uint64_t seed)
      : episodes_(std::move(episodes)),
        seed_(seed),
        updates_(count_of(settings, "updates")),
        batch_(episodes_->whole_rounds(count_of(settings, "episodes"))),
        finals_(settings.has("finals") ? episodes_->whole_rounds(count_of(settings, "finals")) : 0),
        rate_(settings.real("rate")),
        clip_(static_cast<float>(settings.real("clip"))),
        exploration_(settings.real("exploration")),
        tuner_(episodes_, settings, seed, teacher_of(settings)),
        critic_({settings.real("discount"), settings.real("lambda")}, episodes_->cases(),
                mix(seed, 1)) {}

  bool is_done() const override { return has_imitated() && updates_done() >= updates_; }

  std::string advance() override {
    if (!tuner_.is_done()) return tuner_.advance();
    return has_imitated() ? reinforce() : imitate();
  }

  Model checkpoint() const override {
    Model model = tuner_.checkpoint();
    if (!has_imitated()) return model;
    save_curve(model);
    scorer_.save(model, "latest.");
    best_.save(model, "best.");
    adam_.save(model, "adam.");
    critic_.save(model);
    return model;
  }

  void restore(const Model& model) override {
    tuner_.restore(model);
    if (!model.arrays.contains("curve.updates")) return;
    updates_at_ = learning::array(model, "curve.updates");
    for (auto [name, curve] :
         {std::pair{"curve.validated", &validated_}, std::pair{"curve.explored", &explored_}}) {
      curve->resize(updates_at_.size());
      learning::read_array(model, name, *curve);
    }
    if (model.arrays.contains("curve.finals"))
      final_figures_ = learning::array(model, "curve.finals");
    scorer_ = Scorer::load(model, "latest.");
    best_ = Scorer::load(model, "best.");
    adam_.restore(model, "adam.", scorer_.network().parameters().size() + feature_count);
    critic_.restore(model);
  }

  Model result() const override {
    Model model = tuner_.result();
    model.facts["policy"] = "mapper";
    best_.save(model);
    save_curve(model);
    return model;
  }

 private:
  bool has_imitated() const { return !updates_at_.empty(); }
  std::size_t updates_done() const { return static_cast<std::size_t>(updates_at_.back()); }

  void save_curve(Model& model) const {
    learning::write_array(model, "curve.updates", updates_at_);
    learning::write_array(model, "curve.validated", validated_);
    learning::write_array(model, "curve.explored", explored_);
    if (!final_figures_.empty()) learning::write_array(model, "curve.finals", final_figures_);
  }

  void extend_curve(std::size_t updates, double validated, double explored) {
    updates_at_.push_back(static_cast<float>(updates));
    validated_.push_back(static_cast<float>(validated));
    explored_.push_back(static_cast<float>(explored));
  }

  std::vector<Rollout> explore(const Series& series) const {
    std::vector<Rollout> rollouts(series.count);
    in_parallel(episodes_->workers(), series.count, [&](std::size_t worker, std::size_t episode) {
      const std::uint64_t seed = series.seed(episode);
      Explorer explorer(scorer_, mix(seed, seed_), rollouts[episode]);
      rollouts[episode].figure =
          episodes_->run(worker, series.case_of(episode, *episodes_), seed, explorer);
    });
    return rollouts;
  }

  // The scorer's linear part can hold the rule exactly, so imitation has only the softmax's
  // sharpness to fit: the lowest at which drawing by chance loses no more than `exploration`.
  std::string imitate() {
    Features weights = tuner_.best();
    const Features used = features_in_use(*episodes_, Scorer(weights), seed_);
    float squares = 1e-12F;  // A teacher may have no weights at all.
    for (std::size_t k = 0; k < feature_count; ++k) squares += used[k] * weights[k] * weights[k];
    for (float& weight : weights) weight /= std::sqrt(squares);
    scorer_ = Scorer(weights);

    const Series series{Purpose::calibration, seed_, 0, batch_};
    const double most = (1 + exploration_) * evaluate(*episodes_, {&scorer_, 1}, series).front();
    double explored = 0;
    float sharpness = 0;
    for (const float tried : sharpnesses) {
      sharpness = tried;
      for (std::size_t k = 0; k < feature_count; ++k) scorer_.linear()[k] = sharpness * weights[k];
      explored = mean_figure(explore(series));
      if (explored <= most) break;
    }
    scorer_.add_network(mix(seed_, 2), used);
    best_ = scorer_;
    for (std::size_t update = 0; update < warming_updates; ++update) learn(update, 0);
    extend_curve(0, tuner_.best_figure(), explored);
    return fmt::format("imitated diffusion at sharpness {:.0f}: {:.4f} of the lower bound",
                       sharpness, tuner_.best_figure());
  }

  // One batch of episodes for the critic, and at a rate above 0 for the policy too.
  double learn(std::size_t batch_number, double rate) {
    const std::vector<Rollout> rollouts =
        explore({Purpose::training, seed_, batch_number * batch_, batch_});
    Random random(mix(mix(seed_, 3), batch_number));
    const auto advantages = critic_.judge(rollouts, random);
    if (rate > 0) {
      std::vector<Lesson> lessons = lessons_of(rollouts, advantages, episodes_->cases());
      improve(scorer_, adam_, lessons, clip_, rate, random);
    }
    return mean_figure(rollouts);
  }

  std::string reinforce() {
    const std::size_t first = updates_done();
    const std::size_t end = std::min(first + updates_per_step, updates_);
    double explored = 0;
    for (std::size_t update = first; update < end; ++update) {
      const double left = 1 - static_cast<double>(update) / static_cast<double>(updates_);
      explored += learn(warming_updates + update, rate_ * left) / static_cast<double>(end - first);
    }

    std::vector<Scorer> candidates(nudges.size(), scorer_);
    for (std::size_t k = 0; k < nudges.size(); ++k) {
      candidates[k].linear()[feature::stays] -= nudges[k];
    }
    const std::vector<double> figures = evaluate(*episodes_, candidates, tuner_.validation());
    const auto lowest = std::ranges::min_element(figures);
    if (*lowest < std::ranges::min(validated_)) {
      best_ = candidates[static_cast<std::size_t>(lowest - figures.begin())];
    }
    extend_curve(end, *lowest, explored);
    return fmt::format("update {} of {}: {:.4f} of the lower bound, {:.4f} while exploring{}", end,
                       updates_, *lowest, explored,
                       end == updates_ && finals_ > 0 ? hold_finals(std::move(candidates)) : "");
  }

  // Where trials are noisy, the best of many validations is mostly the luckiest. The last network,
  // whose steps were the smallest, meets it on episodes that neither has seen.
  std::string hold_finals(std::vector<Scorer> last) {
    const std::size_t of_last = last.size();
    std::vector<Scorer> finalists = std::move(last);
    finalists.push_back(best_);
    Series series = tuner_.validation();
    series.first += std::exchange(series.count, finals_);
    const std::vector<double> figures = evaluate(*episodes_, finalists, series);
    best_ =
        finalists[static_cast<std::size_t>(std::ranges::min_element(figures) - figures.begin())];
    final_figures_ = {static_cast<float>(std::ranges::min(std::span(figures).first(of_last))),
                      static_cast<float>(figures.back())};
    return fmt::format("; in the finals {:.4f}, against {:.4f} for the best until now",
                       final_figures_.front(), final_figures_.back());
  }

  std::shared_ptr<Episodes> episodes_;
  std::uint64_t seed_;
  std::size_t updates_;
  std::size_t batch_;
  std::size_t finals_;
  double rate_;
  float clip_;
  double exploration_;

  Tuner tuner_;
  Critic critic_;
  Scorer scorer_;
  Scorer best_;
  learning::Adam adam_;
  // The learning curve.
  std::vector<float> updates_at_;
  std::vector<float> validated_;
  std::vector<float> explored_;
  std::vector<float> final_figures_;  // The figures of the last network, and of the best before it.
};

}  // namespace

std::vector<Parameter> mapper_training_parameters() {
  using enum Parameter::Type;
  std::vector<Parameter> parameters = tuning_parameters("480", "2");
  parameters.insert(
      parameters.end(),
      {{"teacher", model, "", "imitate this model of diffusion, with no search"},
       {"updates", integer, "400", "the rounds of PPO", 0, 1e6},
       {"episodes", integer, "12", "the episodes in each", 1, 10000},
       {"finals", integer, "", "new episodes on which the last network meets the best", 1, 1e6},
       {"rate", real, "0.006", "Adam's learning rate at the start", 0, 1e6},
       {"discount", real, "0.9998", "of the reward, for each decision", 0, 1},
       {"lambda", real, "0.998", "of the generalised advantage, for each decision", 0, 1},
       {"clip", real, "0.2", "the change in a choice's chance at which PPO stops pushing", 0, 1},
       {"exploration", real, "0.04", "the share of the makespan that exploring may cost at first",
        0, 10}});
  return parameters;
}

std::unique_ptr<learning::Trainer> make_mapper_trainer(std::shared_ptr<Episodes> episodes,
                                                       const Settings& settings,
                                                       std::uint64_t seed) {
  return std::make_unique<MapperTrainer>(std::move(episodes), settings, seed);
}

}  // namespace podium::mapping
