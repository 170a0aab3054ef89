#include "workloads/cnn/run.hpp"

#include <fmt/core.h>

#include <bit>
#include <numeric>
#include <utility>

#include "suite/divergence.hpp"
#include "suite/hash.hpp"
#include "workloads/cnn/batches.hpp"
#include "workloads/cnn/check.hpp"
#include "workloads/cnn/evaluate.hpp"
#include "workloads/cnn/operands.hpp"
#include "workloads/cnn/window.hpp"

namespace podium::cnn {
namespace {

constexpr std::size_t most_curve_points = 1000;

// Those that need no data.
Outputs plain_outputs(const Plan& plan, Seconds makespan) {
  return {{"parameters", static_cast<double>(count_weights(plan.network))},
          {"images_per_s", static_cast<double>(plan.steps * plan.shards.batch) / makespan.count()}};
}

class Training final : public Run {
 public:
  Training(const Plan& plan, const Storage& storage, const Images& test, std::uint64_t seed)
      : plan_(plan), storage_(storage), test_(test), seed_(seed) {}

  std::optional<Window> next_window(Tiles& tiles) override {
    if (steps_started_ > 0) collect_losses(tiles);
    if (steps_started_ == plan_.steps) return {};
    const std::size_t steps = std::min(plan_.window_steps, plan_.steps - steps_started_);
    steps_started_ += steps;
    return training_window(plan_, storage_, steps_done_, steps);
  }

  const void* constants() const override { return &plan_; }

  Check check(Tiles& tiles, Seconds makespan) override {
    Check result = check_last_step(plan_, storage_, seed_, tiles);
    std::uint64_t weights = 0;
    for (std::size_t layer = 0; layer < plan_.network.size(); ++layer) {
      const WeightTiles& held = storage_.weights[layer];
      if (plan_.network[layer].weights() == 0 || !tiles.is_local(held.owner)) continue;
      weights += digest(tiles.bytes(held.values_before(plan_.steps)), layer);
    }
    result.digest = mix(losses_digest_, tiles.sum_across_ranks(weights));
    result.outputs["loss"] = curve_.back();
    result.outputs["loss_curve"] = curve_;
    result.outputs.merge(plain_outputs(plan_, makespan));
    if (!test_.labels.empty()) {
      result.outputs["test_accuracy"] = test_accuracy(plan_, storage_, test_, tiles);
    }
    return result;
  }

 private:
  // Only one rank adds to each shard's sum, so the order of rounding is the same on any number.
  void collect_losses(Tiles& tiles) {
    const std::size_t steps = steps_started_ - steps_done_;
    const std::size_t shards = plan_.shards.count;
    std::vector<double> sums(steps * shards);
    for (const PartId part : tiles.local_parts()) {
      const std::span<float> losses = tiles.as<float>(storage_.shards[part].layers.back().notes);
      const std::size_t images = plan_.shards.images(part);
      for (std::size_t k = 0; k < steps * images; ++k) {
        sums[k / images * shards + index(part)] += losses[k];
      }
    }
    tiles.all_reduce(sums, Tiles::Reduction::sum);
    for (std::size_t step = 0; step < steps; ++step) {
      const auto own = std::span(sums).subspan(step * shards, shards);
      record(std::accumulate(own.begin(), own.end(), 0.0) /
             static_cast<double>(plan_.shards.batch));
    }
  }

  void record(double loss) {
    ++steps_done_;
    if (!std::isfinite(loss)) {
      throw Divergence(
          fmt::format("the training diverged: the loss became {} at step {}; lower learning_rate",
                      std::isnan(loss) ? "NaN" : "infinite", steps_done_));
    }
    losses_digest_ = mix(losses_digest_, std::bit_cast<std::uint64_t>(loss));
    const std::size_t stride = (plan_.steps + most_curve_points - 1) / most_curve_points;
    if ((plan_.steps - steps_done_) % stride == 0) curve_.push_back(loss);
  }

  const Plan& plan_;
  const Storage& storage_;
  const Images& test_;
  std::uint64_t seed_;
  std::size_t steps_started_ = 0;
  std::size_t steps_done_ = 0;
  std::vector<double> curve_;
  std::uint64_t losses_digest_ = 0;
};

void start_layer(const Plan& plan, const Storage& storage, std::size_t number, std::uint64_t key,
                 Tiles& tiles) {
  const Layer& layer = plan.network[number];
  const WeightTiles& held = storage.weights[number];
  if (layer.weights() > 0 && tiles.is_local(held.owner)) {
    make_weights(layer, key, tiles.as<float>(held.values_before(0)));
    std::ranges::fill(tiles.as<float>(held.velocities_before(0)), 0.0F);
  }
  if (layer.operation != Operation::normalize) return;
  const std::size_t channels = layer.shape.channels;
  for (const PartId part : tiles.local_parts()) {
    const std::span<float> statistics = tiles.as<float>(storage.shards[part].layers[number].notes);
    std::ranges::fill(statistics, 0.0F);
    std::ranges::fill(statistics.subspan(statistic::running_variance * channels, channels), 1.0F);
  }
}

}  // namespace

std::unique_ptr<Run> start_training(const Plan& plan, const Storage& storage, const DataSet& data,
                                    std::uint64_t seed, Tiles& tiles) {
  fill_batches(plan, storage, data.training, mix(seed, 0), tiles);
  for (std::size_t layer = 0; layer < plan.network.size(); ++layer) {
    start_layer(plan, storage, layer, mix(seed, 1 + layer), tiles);
  }
  return std::make_unique<Training>(plan, storage, data.test, seed);
}

Sketch sketch_training(const Plan& plan, const Storage& storage) {
  return {
      .next_window = [&, done = std::size_t{0}](Tiles& /*tiles*/) mutable -> std::optional<Window> {
        const std::size_t steps = std::min(plan.window_steps, plan.steps - done);
        if (steps == 0) return {};
        return training_window(plan, storage, std::exchange(done, done + steps), steps);
      },
      .outputs = [&plan](Seconds makespan) { return plain_outputs(plan, makespan); }};
}

}  // namespace podium::cnn
