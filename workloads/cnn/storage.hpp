// cnn's kinds, parts and tiles. Each shard of the batch is a part, with its own tensors and
// gradients. Each layer's weights belong to one shard, and the others read them.
#pragma once

#include <array>

#include "suite/workload.hpp"
#include "workloads/cnn/plan.hpp"

namespace podium::cnn {

enum class Kernels : std::uint8_t {
  load,
  convolve,
  convolve_back,
  filter_gradient,
  normalize,
  normalize_back,
  pool,
  pool_back,
  average,
  average_back,
  classify,
  classify_back,
  sum,
  update,
};

// A shard's tiles for one layer; no_id for those that the layer lacks.
struct LayerTiles {
  TileId output;
  TileId output_gradient;
  TileId weight_gradient;
  // A normalisation's statistics, a pool's winners, or the classifier's losses in this window.
  TileId notes;
};

struct ShardTiles {
  std::vector<TileId> batches;
  TileId images;
  std::vector<LayerTiles> layers;

  TileId tensor(std::size_t number) const {
    return number == 0 ? images : layers[number - 1].output;
  }
  TileId gradient(std::size_t number) const { return layers[number - 1].output_gradient; }
};

// A step reads one of the two and writes the other, which leaves the check what the last one read.
struct WeightTiles {
  PartId owner = no_id<PartId>;
  std::array<TileId, 2> values;
  std::array<TileId, 2> velocities;

  TileId values_before(std::size_t step) const { return values[step % 2]; }
  TileId velocities_before(std::size_t step) const { return velocities[step % 2]; }
};

struct Storage {
  explicit Storage(const Plan& plan);
  // About what all the tiles take, found without laying them out.
  static double bytes_needed(const Plan& plan);

  Layout layout;
  IdVector<PartId, ShardTiles> shards;
  std::vector<WeightTiles> weights;  // By layer.
};

// A tile of floats that any one rank holds, for every rank. They must all call this together.
std::vector<float> fetch(const Storage& storage, Tiles& tiles, TileId tile);

}  // namespace podium::cnn
