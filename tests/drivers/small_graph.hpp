// Task graphs written out by hand, for tests that expect a particular schedule.
#pragma once

#include <vector>

#include "suite/graph.hpp"
#include "suite/machine.hpp"

namespace podium::test {

// Part k has one tile, also numbered k.
class SmallGraph {
 public:
  struct Step {
    std::size_t part;
    double seconds = 1;  // On a device with no slowdown, by the unfitted cost model.
    std::vector<std::size_t> reads;
    bool updates = true;
    double bytes = 0;
  };

  explicit SmallGraph(std::size_t parts, std::uint64_t tile_bytes = 100,
                      std::size_t row = 1 << 20) {
    layout.kinds.add({"small.step"});
    for (std::size_t k = 0; k < parts; ++k) {
      const std::size_t y = k / row;
      const PartId part =
          layout.parts.add({{static_cast<double>(k % row), static_cast<double>(y)}});
      layout.tiles.add({part, {tile_bytes}});
    }
  }

  void add_phase(std::vector<Step> steps) { phases_.push_back(std::move(steps)); }

  // Each part updates its tile once.
  void add_phase_for_all(double seconds = 1) {
    std::vector<Step>& steps = phases_.emplace_back();
    for (std::size_t part = 0; part < layout.parts.size(); ++part) steps.push_back({part, seconds});
  }

  Window window() const {
    return {phases_.size(), [this](std::size_t phase, PartId part, GraphBuilder& tasks) {
              for (const Step& step : phases_[phase]) {
                if (step.part != index(part)) continue;
                tasks.add(KindId{0}, {.flops = step.seconds * 20e9, .bytes = step.bytes});
                for (const std::size_t tile : step.reads) tasks.read(make_id<TileId>(tile));
                if (step.updates) tasks.update(make_id<TileId>(step.part));
              }
            }};
  }

  Layout layout;

 private:
  std::vector<std::vector<Step>> phases_;
};

// A private memory for each device, on links that move a default tile in `tile_seconds`.
inline Machine private_machine(const std::vector<double>& slowdowns, double tile_seconds,
                               Bytes capacity = unlimited, std::size_t lookahead = 2) {
  Machine machine;
  for (const double slowdown : slowdowns) {
    const MemoryId memory =
        machine.add_memory({"memory", capacity}, {Seconds{0}, 100 / tile_seconds}, true);
    machine.add_device({"device", memory, slowdown, lookahead});
  }
  return machine;
}

}  // namespace podium::test
