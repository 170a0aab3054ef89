#include "workloads/cnn/storage.hpp"

#include <algorithm>
#include <numeric>

#include "workloads/cnn/cpu_layers.hpp"

namespace podium::cnn {
namespace {

template <class Operands>
void kernel(const TaskContext& task) {
  run_on_cpu(Operands::of(TaskView(task)));
}

template <dnn::Pass pass>
void convolve(const TaskContext& task) {
  const TaskView view(task);
  view.plan().library->run(view.job(pass), dnn::operands_of(task), task.scratch);
}

// In the order of Kernels.
IdVector<KindId, Kind> kinds(bool allows_tf32) {
  const Arithmetic products = allows_tf32 ? Arithmetic::tf32 : Arithmetic::f32;
  return {{"cnn.load", kernel<Load>},
          {"cnn.convolve", convolve<dnn::Pass::forward>, products},
          {"cnn.convolve_back", convolve<dnn::Pass::input_gradient>, products},
          {"cnn.filter_gradient", convolve<dnn::Pass::filter_gradient>, products},
          {"cnn.normalize", kernel<Normalize>},
          {"cnn.normalize_back", kernel<NormalizeBack>},
          {"cnn.pool", kernel<Pool>},
          {"cnn.pool_back", kernel<PoolBack>},
          {"cnn.average", kernel<Average>},
          {"cnn.average_back", kernel<AverageBack>},
          {"cnn.classify", kernel<Classify>},
          {"cnn.classify_back", kernel<ClassifyBack>},
          {"cnn.sum", kernel<Sum>},
          {"cnn.update", kernel<Update>}};
}

// All have four bytes.
std::size_t count_notes(const Plan& plan, std::size_t layer, PartId part) {
  const dnn::Convolution shape = plan.shape(layer, part);
  const Operation operation = plan.network[layer].operation;
  if (operation == Operation::normalize) return std::size_t{statistic::count} * shape.channels;
  if (operation == Operation::pool) return shape.output().size();
  return operation == Operation::classify ? plan.window_steps * shape.images : 0;
}

TileId add_floats(Layout& layout, PartId part, std::size_t count) {
  return count == 0 ? no_id<TileId> : layout.tiles.add({part, bytes_of<float>(count)});
}

ShardTiles add_shard(const Plan& plan, PartId part, Layout& layout) {
  const dnn::Extent images = plan.shape(0, part).input();
  ShardTiles shard{.images = add_floats(layout, part, images.size())};
  for (std::size_t number = 0; number < plan.network.size(); ++number) {
    const Layer& layer = plan.network[number];
    const std::size_t outputs = plan.shape(number, part).output().size();
    shard.layers.push_back(
        {add_floats(layout, part, outputs),
         add_floats(layout, part, layer.operation == Operation::classify ? 0 : outputs),
         add_floats(layout, part, layer.weights()),
         add_floats(layout, part, count_notes(plan, number, part))});
  }
  layout.tiles[shard.layers.back().notes].watched = true;
  for (std::size_t batch = 0; batch < plan.batches; ++batch) {
    shard.batches.push_back(layout.tiles.add({part, Batch::bytes(images)}));
  }
  return shard;
}

// The largest layers go first, each to the shard that has the fewest weights so far.
std::vector<WeightTiles> add_weights(const Plan& plan, Layout& layout) {
  std::vector<std::size_t> order(plan.network.size());
  std::iota(order.begin(), order.end(), 0);
  const auto size_of = [&](std::size_t layer) { return plan.network[layer].weights(); };
  std::ranges::stable_sort(order, std::greater(), size_of);
  std::vector<std::size_t> loads(plan.shards.count);
  std::vector<WeightTiles> weights(plan.network.size());
  for (const std::size_t layer : order) {
    const auto lightest = std::ranges::min_element(loads);
    *lightest += size_of(layer);
    const auto owner = make_id<PartId>(lightest - loads.begin());
    const auto add = [&] { return add_floats(layout, owner, size_of(layer)); };
    weights[layer] = {owner, {add(), add()}, {add(), add()}};
  }
  return weights;
}

}  // namespace

Storage::Storage(const Plan& plan) : layout{.kinds = kinds(plan.allows_tf32)} {
  for (const PartId part : plan.shards.parts()) {
    layout.parts.add({.position = {static_cast<double>(index(part))}});
    shards.add(add_shard(plan, part, layout));
  }
  weights = add_weights(plan, layout);
}

double Storage::bytes_needed(const Plan& plan) {
  constexpr double tile_overhead = 256;
  const auto batch = static_cast<double>(plan.shards.batch);
  const auto shard_count = static_cast<double>(plan.shards.count);
  const auto pixels = static_cast<double>(plan.network.front().shape.input().size());
  double floats = batch * pixels;
  for (const Layer& layer : plan.network) {
    const double copies = layer.operation == Operation::pool ? 3 : 2;
    floats += copies * batch * static_cast<double>(layer.shape.output().size()) +
              (shard_count + 4) * static_cast<double>(layer.weights());
  }
  return sizeof(float) * floats +
         static_cast<double>(plan.batches) * (batch * (pixels + 4) + shard_count * tile_overhead);
}

std::vector<float> fetch(const Storage& storage, Tiles& tiles, TileId tile) {
  if (tile == no_id<TileId>) return {};
  const Tile& entry = storage.layout.tiles[tile];
  std::vector<double> values(entry.capacity.count / sizeof(float));
  if (tiles.is_local(entry.part)) std::ranges::copy(tiles.as<float>(tile), values.begin());
  tiles.all_reduce(values, Tiles::Reduction::sum);
  return {values.begin(), values.end()};
}

}  // namespace podium::cnn
