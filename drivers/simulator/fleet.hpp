// A modelled machine as one workload finds it: every rank's run times, predictions and speed.
#pragma once

#include <deque>
#include <span>
#include <vector>

#include "drivers/simulator/model_times.hpp"

namespace podium::sim {

class Fleet {
 public:
  // What no device can better. See `floor`.
  struct Floor {
    Seconds time;
    Seconds weighted;
  };

  // Speeds are compared on the sample. The model and `own` must outlive it.
  Fleet(const MachineModel& model, const Layout& layout, const OwnDevices* own,
        std::span<const Task> sample);

  const MachineModel& model() const { return model_; }
  const ModelTimes& times(RankId rank) const { return shapes_[model_.ranks[rank]].times; }
  const CostModel& costs(RankId rank) const { return shapes_[model_.ranks[rank]].costs; }

  // Of each rank's devices together, in the unit of CostModel::pace.
  const IdVector<RankId, double>& speeds() const { return speeds_; }
  const IdVector<KindId, IdVector<RankId, double>>& kind_speeds() const { return kind_speeds_; }

  // The task's least time on any device, and its least time multiplied by the device's weight. No
  // device is busy for longer than the makespan, so the sum of the second over all tasks, divided
  // by the sum of the weights, bounds it from below. That holds for any weights, even where devices
  // are good at different tasks; these are the devices' highest speeds.
  Floor floor(const Task& task) const {
    Floor least{Seconds::max(), Seconds::max()};
    for (const Specimen& specimen : specimens_) {
      const Seconds time = specimen.times->split(task, specimen.device).total() * specimen.slowdown;
      least = {std::min(least.time, time), std::min(least.weighted, time * specimen.weight)};
    }
    return least;
  }
  double total_weight() const { return total_weight_; }

 private:
  struct Shape {
    Shape(const RankModel& rank, const Layout& layout, const OwnDevices* own,
          std::span<const Task> sample)
        : times(rank, layout, own),
          costs(times, rank.devices.size(), layout.kinds.size(), sample) {}

    ModelTimes times;
    CostModel costs;
  };
  struct Specimen {
    const ModelTimes* times;
    DeviceId device;
    double slowdown;
    double weight;
  };

  const MachineModel& model_;
  std::deque<Shape> shapes_;
  IdVector<RankId, double> speeds_;
  IdVector<KindId, IdVector<RankId, double>> kind_speeds_;
  std::vector<Specimen> specimens_;
  double total_weight_ = 0;
};

}  // namespace podium::sim
