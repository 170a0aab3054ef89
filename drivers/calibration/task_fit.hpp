// Fits the times of tasks: each kind's terms, and the noise that is left.
//
// A device can be slow for a whole trial, say for a neighbour on the host, and the tasks that it
// happened to run are not to blame. So its *luck* in each trial is fitted too and divided out, and
// a cache miss is priced only against tasks that ran on the same device in the same trial.
#pragma once

#include <map>
#include <span>
#include <string>

#include "drivers/calibration/trial_tally.hpp"
#include "suite/machine_model.hpp"

namespace podium::calibration {

struct TaskFit {
  // By Device::model. Only their kinds and rates are set.
  std::map<std::string, DeviceModel> models;
  // As in MachineModel.
  double noise = 0;
  double device_noise = 0;
};

TaskFit fit_tasks(const Machine& machine, std::span<const TrialSums> trials);

}  // namespace podium::calibration
