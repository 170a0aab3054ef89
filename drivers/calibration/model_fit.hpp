// Turns the sums of live trials into a model of their machine.
//
// Within a trial, means are taken, so that the interrupts that every run meets are priced. Across
// trials, medians are, so that a trial that another process disturbed moves nothing.
#pragma once

#include <span>

#include "drivers/calibration/trial_tally.hpp"
#include "suite/machine_model.hpp"

namespace podium::calibration {

// Of one rank. Devices of one model share their figures, and all cores count as one model.
MachineModel fit_model(const Machine& machine, sim::CacheSizes caches,
                       std::span<const TrialSums> trials);

}  // namespace podium::calibration
