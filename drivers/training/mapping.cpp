// `podium train diffusion` and `podium train mapper`: the episodes that a plan stands for, and what
// is said of the result.
#include <fmt/core.h>

#include <algorithm>
#include <optional>

#include "drivers/cpu/topology.hpp"
#include "drivers/training/policies.hpp"
#include "drivers/training/simulated_cases.hpp"
#include "schedulers/learning/model_contents.hpp"
#include "schedulers/mapping/mapper_trainer.hpp"
#include "schedulers/mapping/tuner.hpp"

namespace podium::training {
namespace {

class PlannedEpisodes final : public mapping::Episodes {
 public:
  explicit PlannedEpisodes(const Plan& plan) {
    const std::size_t cores = std::max<std::size_t>(Topology().cores(), 1);
    for (std::size_t worker = 0; worker < cores; ++worker) each_.emplace_back(plan);
  }

  std::size_t cases() const override { return each_.front().size(); }
  std::size_t workers() const override { return each_.size(); }
  double run(std::size_t worker, std::size_t which_case, std::uint64_t seed,
             Scheduler& scheduler) override {
    const Trial trial = each_[worker].run(which_case, seed, scheduler);
    each_[worker].require_sound(which_case, trial);
    return trial.makespan_s / trial.lower_bound_s;
  }

 private:
  std::deque<SimulatedCases> each_;
};

void fill_in(Spec& /*policy*/, Experiment& experiment) {
  if (experiment.workloads.empty()) experiment.workloads = {{"jacobi:n=1024,radius=9"}};
  if (!experiment.machines.empty()) return;
  for (const std::string regime : {"light", "medium", "heavy"}) {
    experiment.machines.push_back({regime});
    experiment.machines.push_back({regime + "-unequal"});
  }
}

std::string summarise_diffusion(const Model& model) {
  const std::vector<float>& curve = learning::array(model, "search.curve");
  if (curve.empty()) learning::reject(model, "its curve is empty");
  const std::string title = "validated makespan over the lower bound\n";
  if (curve.size() == 1)
    return title + fmt::format("  diffusion            {:.4f}\n", curve.front());
  return title + fmt::format("  diffusion, untuned   {:.4f}\n  diffusion, tuned     {:.4f}\n",
                             curve.front(), std::ranges::min(curve));
}

std::string summarise_finals(const Model& model) {
  if (!model.arrays.contains("curve.finals")) return "";
  std::vector<float> figures(2);
  learning::read_array(model, "curve.finals", figures);
  const float last = figures.front();
  const float best = figures.back();
  return fmt::format(
      "in the finals, on new episodes\n  that network         {:.4f}{}\n  the last network     "
      "{:.4f}{}\n",
      best, best < last ? ", kept" : "", last, best < last ? "" : ", kept");
}

std::string summarise_mapper(const Model& model) {
  const std::vector<float>& curve = learning::array(model, "curve.validated");
  if (curve.empty()) learning::reject(model, "its curve is empty");
  std::vector<float> updates(curve.size());
  learning::read_array(model, "curve.updates", updates);
  const auto best = std::ranges::min_element(curve);
  return summarise_diffusion(model) +
         fmt::format("  mapper               {:.4f}, at update {}\n", *best,
                     updates[static_cast<std::size_t>(best - curve.begin())]) +
         summarise_finals(model);
}

}  // namespace

Policy diffusion_policy() {
  const auto begin = [](const Settings& settings, Plan& plan, const Site& /*site*/) {
    return Training{std::make_unique<mapping::Tuner>(std::make_shared<PlannedEpisodes>(plan),
                                                     settings, plan.seed)};
  };
  return {"diffusion", mapping::tuning_parameters("2400", "4"), fill_in, begin,
          summarise_diffusion};
}

Policy mapper_policy() {
  const auto begin = [](const Settings& settings, Plan& plan, const Site& /*site*/) {
    return Training{
        mapping::make_mapper_trainer(std::make_shared<PlannedEpisodes>(plan), settings, plan.seed)};
  };
  return {"mapper", mapping::mapper_training_parameters(), fill_in, begin, summarise_mapper};
}

}  // namespace podium::training
