// Scores each (task, device) pair by itself; the task goes to the highest. The score is a weighted
// sum of the features, which is all that `diffusion` has, plus the output of a small network.
#pragma once

#include <span>
#include <string>
#include <string_view>

#include "schedulers/learning/network.hpp"
#include "schedulers/mapping/features.hpp"
#include "schedulers/mapping/process.hpp"

namespace podium::mapping {

inline constexpr std::size_t hidden_units = 16;

// The `features` fact of a model: their names, with spaces between.
std::string feature_list();
// Throws an InputError that names the model and the features that differ.
void require_features(const Model& model);

class Scorer {
 public:
  // Without a network.
  explicit Scorer(const Features& linear = {});

  // Arrays whose names start with the prefix. Loading throws InputError.
  void save(Model& model, const std::string& prefix = "") const;
  static Scorer load(const Model& model, const std::string& prefix = "");
  // The same of a finished model, which must be of that policy and have these features.
  static Scorer of_policy(const Model& model, const std::string& policy);

  // Adds a network whose output starts as 0. Features that `used` has a 0 for get no weights, so
  // that they do no harm where they do occur.
  void add_network(std::uint64_t seed, const Features& used);
  Features& linear() { return linear_; }
  // For training: one row of features in, one number out.
  learning::Network& network() { return network_; }

  // Every x86-64 processor gives the same scores, to the last bit.
  void score(std::span<const Features> features, std::span<float> scores) const;
  // Of equal scores, the first. `scores` is room to work in.
  std::size_t best(const Decision& decision, std::span<float> scores) const;

 private:
  Features linear_;
  learning::Network network_;
  bool has_network_ = false;
};

// The scheduler that always takes the highest score.
class Greedy : public Process {
 public:
  explicit Greedy(Scorer scorer) : scorer_(std::move(scorer)) {}

 protected:
  std::size_t choose(const Decision& decision) override {
    scores_.resize(decision.features.size());
    return scorer_.best(decision, scores_);
  }

 private:
  Scorer scorer_;
  std::vector<float> scores_;
};

}  // namespace podium::mapping
