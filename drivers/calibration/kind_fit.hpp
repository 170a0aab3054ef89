// Fits each kind's terms to the tasks that like devices ran.
#pragma once

#include <span>

#include "drivers/calibration/trial_tally.hpp"
#include "suite/machine_model.hpp"

namespace podium::calibration {

// From one table for each trial. Only the model's kinds and rates are set.
DeviceModel fit_kinds(std::span<const TaskTable> trials);

// For all those tasks together.
Seconds predict(const KindTimes& times, const TaskSums& sums);
KindTimes scaled(KindTimes times, double factor);

}  // namespace podium::calibration
