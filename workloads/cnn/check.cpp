// The tiles still hold all that the last step read and wrote, so the reference works each result
// out again from the tiles that its task was given: outputs, gradients, the sum over the shards
// and the update. Errors do not compound that way, and a ReLU that rounding has tipped does no
// harm, so the tolerance can be tight. A large problem has only a sample of each tile checked.
#include "workloads/cnn/check.hpp"

#include <fmt/core.h>

#include <numeric>

#include "suite/hash.hpp"
#include "workloads/cnn/operands.hpp"
#include "workloads/cnn/reference.hpp"

namespace podium::cnn {
namespace {

using dnn::Estimate;

constexpr double most_flops_for_reference = 2e7;
constexpr std::size_t sampled_entries = 64;
// Each of these takes a pass over the shard.
constexpr std::size_t sampled_weights = 16;
constexpr std::size_t sampled_channels = 4;

// As shares of Estimate::magnitude.
constexpr double f32_tolerance = 1e-4;
constexpr double tf32_tolerance = 0x1p-9 + f32_tolerance;
// Nearer to zero than this, single precision runs out of digits.
constexpr double least_magnitude = 1e-28;

enum class Subject : std::uint8_t { images, output, output_gradient, loss, gradient, update };
constexpr std::array subject_names{
    "images", "output", "output's gradient", "loss", "weights' gradient", "update"};

class Checker {
 public:
  Checker(const Plan& plan, const Storage& storage, std::uint64_t seed, Tiles& tiles)
      : plan_(plan),
        storage_(storage),
        seed_(seed),
        tiles_(tiles),
        step_(plan.steps - 1),
        errors_(plan.network.size() * subject_names.size()) {
    double flops = 0;
    for (std::size_t layer = 0; layer < plan.network.size(); ++layer) {
      const TileId weights = storage.weights[layer].values_before(step_);
      weights_.push_back(fetch(storage, tiles, weights));
      if (plan.network[layer].operation != Operation::convolve) continue;
      flops += plan.network[layer].shape.work().flops * static_cast<double>(plan.shards.batch);
    }
    is_complete_ = flops <= most_flops_for_reference;
    for (const PartId part : tiles.local_parts()) references_.emplace(part, references_for(part));
  }

  Check run() {
    for (auto& [part, references] : references_) {
      check_ends(part);
      for (std::size_t layer = 0; layer < references.size(); ++layer) check_layer(part, layer);
    }
    for (std::size_t layer = 0; layer < plan_.network.size(); ++layer) check_descent(layer);

    tiles_.all_reduce(errors_, Tiles::Reduction::max);
    Check check{.name = is_complete_ ? "reference" : "sampled-layers",
                .outputs = {{"relative_error", std::ranges::max(errors_)}}};
    const double tolerance = plan_.allows_tf32 ? tf32_tolerance : f32_tolerance;
    const auto wrong = std::ranges::find_if(errors_, [&](double e) { return e > tolerance; });
    if (wrong == errors_.end()) return check;
    const std::size_t at = wrong - errors_.begin();
    check.problem = fmt::format(
        "in the last step, layer {} has a relative error of {:.3g} in its {}, over {:.3g}",
        at / subject_names.size(), *wrong, subject_names[at % subject_names.size()], tolerance);
    return check;
  }

 private:
  std::span<const float> floats(TileId tile) const {
    return tile == no_id<TileId> ? std::span<float>() : tiles_.as<float>(tile);
  }

  Batch batch_of(PartId part) const {
    return Batch::in(tiles_.bytes(storage_.shards[part].batches[step_ % plan_.batches]),
                     plan_.shards.images(part));
  }

  std::vector<Reference> references_for(PartId part) const {
    const ShardTiles& shard = storage_.shards[part];
    std::vector<Reference> references;
    for (std::size_t number = 0; number < plan_.network.size(); ++number) {
      const Layer& layer = plan_.network[number];
      references.emplace_back(
          layer, LayerData{.images = plan_.shards.images(part),
                           .input = floats(shard.tensor(layer.input)),
                           .shortcut = floats(shard.tensor(layer.shortcut.value_or(0))),
                           .weights = std::span(weights_[number]),
                           .output = floats(shard.layers[number].output),
                           .output_gradient = floats(shard.layers[number].output_gradient),
                           .labels = batch_of(part).labels,
                           .batch = plan_.shards.batch});
    }
    return references;
  }

  // A sample keeps to a few channels, the same for all arrays with that many.
  std::vector<std::size_t> choose(std::size_t size, std::size_t channels, std::size_t count,
                                  std::uint64_t key) const {
    std::vector<std::size_t> entries(is_complete_ ? size : count);
    std::iota(entries.begin(), entries.end(), 0);
    if (is_complete_) return entries;
    Random random(mix(seed_, key));
    for (std::size_t& entry : entries) {
      const std::size_t channel = mix(seed_, entry % sampled_channels) % channels;
      entry = random.below(size / channels) * channels + channel;
    }
    return entries;
  }

  std::vector<std::size_t> choose(dnn::Extent extent, TileId tile) const {
    return choose(extent.size(), extent.channels, sampled_entries, index(tile));
  }

  void compare(std::size_t layer, Subject subject, float found, Estimate expected) {
    const double error = std::abs(found - expected.value) / (expected.magnitude + least_magnitude);
    double& worst = errors_[layer * subject_names.size() + index(subject)];
    worst = std::isnan(error) ? INFINITY : std::max(worst, error);
  }

  void check_ends(PartId part) {
    const ShardTiles& shard = storage_.shards[part];
    const Batch batch = batch_of(part);
    for (const std::size_t entry : choose(plan_.shape(0, part).input(), shard.images)) {
      compare(0, Subject::images, floats(shard.images)[entry], {batch.pixels[entry] / 64.0 - 2});
    }
    const std::size_t last = plan_.network.size() - 1;
    const std::size_t classes = plan_.network[last].shape.channels;
    const auto losses =
        floats(shard.layers[last].notes).subspan(step_ % plan_.window_steps * batch.labels.size());
    for (std::size_t image = 0; image < batch.labels.size(); ++image) {
      compare(last, Subject::loss, -losses[image],
              references_.at(part)[last].output(image * classes + batch.labels[image]));
    }
  }

  void check_layer(PartId part, std::size_t layer) {
    std::vector<Reference>& references = references_.at(part);
    const LayerTiles& own = storage_.shards[part].layers[layer];
    for (const std::size_t entry : choose(plan_.shape(layer, part).output(), own.output)) {
      compare(layer, Subject::output, floats(own.output)[entry], references[layer].output(entry));
      if (own.output_gradient == no_id<TileId>) continue;
      Estimate gradient;
      for (std::size_t reader = layer + 1; reader < references.size(); ++reader) {
        const Layer& later = plan_.network[reader];
        if (later.input == layer + 1) gradient += references[reader].input_gradient(entry);
        if (later.shortcut == layer + 1) gradient += references[reader].shortcut_gradient(entry);
      }
      compare(layer, Subject::output_gradient, floats(own.output_gradient)[entry], gradient);
    }
  }

  std::vector<Estimate> total_gradients(std::size_t layer, std::span<const std::size_t> entries) {
    std::vector<double> sums(2 * entries.size());
    for (auto& [part, references] : references_) {
      for (std::size_t k = 0; k < entries.size(); ++k) {
        const Estimate share = references[layer].weight_gradient(entries[k]);
        sums[2 * k] += share.value;
        sums[2 * k + 1] += share.magnitude;
      }
    }
    tiles_.all_reduce(sums, Tiles::Reduction::sum);
    std::vector<Estimate> totals(entries.size());
    for (std::size_t k = 0; k < totals.size(); ++k) totals[k] = {sums[2 * k], sums[2 * k + 1]};
    return totals;
  }

  void check_descent(std::size_t layer) {
    const std::size_t size = plan_.network[layer].weights();
    if (size == 0) return;
    const std::vector<std::size_t> entries =
        choose(size, plan_.network[layer].shape.channels, sampled_weights, ~layer);
    const std::vector<Estimate> totals = total_gradients(layer, entries);
    const WeightTiles& held = storage_.weights[layer];
    if (!tiles_.is_local(held.owner)) return;

    const auto gradients = floats(storage_.shards[held.owner].layers[layer].weight_gradient);
    const auto old_velocities = floats(held.velocities_before(step_));
    const auto velocities = floats(held.velocities_before(step_ + 1));
    const auto weights = floats(held.values_before(step_ + 1));
    for (std::size_t k = 0; k < entries.size(); ++k) {
      const std::size_t entry = entries[k];
      const Estimate old_weight{weights_[layer][entry]};
      compare(layer, Subject::gradient, gradients[entry], totals[k]);
      compare(layer, Subject::update, velocities[entry],
              Estimate{old_velocities[entry]} * plan_.descent.momentum +
                  Estimate{gradients[entry]} + old_weight * plan_.descent.weight_decay);
      compare(layer, Subject::update, weights[entry],
              old_weight - Estimate{velocities[entry]} * plan_.descent.rate);
    }
  }

  const Plan& plan_;
  const Storage& storage_;
  std::uint64_t seed_;
  Tiles& tiles_;
  std::size_t step_;
  bool is_complete_ = false;
  std::vector<std::vector<float>> weights_;  // As the step found them.
  std::map<PartId, std::vector<Reference>> references_;
  std::vector<double> errors_;  // The worst, by layer and subject. A NaN counts as infinite.
};

}  // namespace

Check check_last_step(const Plan& plan, const Storage& storage, std::uint64_t seed, Tiles& tiles) {
  return Checker(plan, storage, seed, tiles).run();
}

}  // namespace podium::cnn
