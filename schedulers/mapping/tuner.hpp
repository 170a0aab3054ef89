// Tunes the weights of `diffusion` by an evolution strategy, in stages that can be checkpointed.
#pragma once

#include <memory>
#include <optional>

#include "schedulers/learning/trainer.hpp"
#include "schedulers/mapping/episodes.hpp"

namespace podium::mapping {

// Untuned, with the signs that one would expect.
Features first_diffusion_weights();

// `search` and `search_episodes`, with those defaults, and `validation`.
std::vector<Parameter> tuning_parameters(const std::string& search, const std::string& episodes);

class Tuner final : public learning::Trainer {
 public:
  // Weights that are `given` are validated, and there is no search.
  Tuner(std::shared_ptr<Episodes> episodes, const Settings& settings, std::uint64_t seed,
        const std::optional<Features>& given = {});

  bool is_done() const override;
  std::string advance() override;
  Model checkpoint() const override;
  void restore(const Model& checkpoint) override;
  Model result() const override;

  // The weights that have validated best, and their makespan over the lower bound.
  const Features& best() const { return best_; }
  double best_figure() const;
  // The episodes that choose among finished candidates, and serve nothing else.
  const Series& validation() const { return validation_; }

 private:
  void search_stage(std::size_t stage);

  std::shared_ptr<Episodes> episodes_;
  std::uint64_t seed_;
  std::size_t calls_;
  std::size_t episodes_per_call_;
  Series validation_;
  // In the unit cube, with a coordinate for each feature of a device.
  std::vector<float> point_;
  Features best_;
  // Validated: the first weights, and then each stage's.
  std::vector<float> curve_;
};

}  // namespace podium::mapping
