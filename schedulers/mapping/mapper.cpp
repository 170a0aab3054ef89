// `diffusion` and `mapper`: the same decisions, scored by a tuned rule and by a trained network.
#include "schedulers/catalog.hpp"
#include "schedulers/mapping/scorer.hpp"

namespace podium {
namespace {

SchedulerType scored_by_model(const std::string& name, std::string summary) {
  return {.name = name,
          .summary = std::move(summary),
          .parameters = {{.name = "model",
                          .type = Parameter::Type::model,
                          .fallback = name + "-default",
                          .help = "a file from 'podium train " + name + "', or a stock model"}},
          .make = [name](const Settings& settings) {
            return std::make_unique<mapping::Greedy>(
                mapping::Scorer::of_policy(*settings.model("model"), name));
          }};
}

}  // namespace

SchedulerType diffusion_scheduler() {
  return scored_by_model(
      "diffusion", "Hands parts to less loaded neighbours when a tuned rule says that it pays");
}

SchedulerType mapper_scheduler() {
  return scored_by_model("mapper", "Maps each task by a small network, trained in the simulator");
}

}  // namespace podium
