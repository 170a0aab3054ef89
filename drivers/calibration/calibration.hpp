// Measures a real machine for the simulator, by watching live trials of workloads on it.
#pragma once

#include <functional>
#include <stdexcept>
#include <string>
#include <vector>

#include "drivers/campaign/plan.hpp"

namespace podium::calibration {

// A trial failed or gave a wrong result, so its times mean nothing.
class BadTrial : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

struct Calibration {
  MachineModel model;
  // The median over the trials of Trial::disturbance.
  double disturbance = 0;
  // It has cores, and what they pay for going to memory is not priced.
  bool lacks_shared_cache = false;
};

// Between them, these use every device, and leave tiles both warm and cold.
std::vector<Choice> schedulers_to_watch();
// Every built-in kernel, at sizes that suit the machine, and that outgrow its caches as real
// problems do.
std::vector<Choice> default_workloads(const Machine& machine);

// The plan has one live machine, and one rank. `announce` hears each workload's label as it begins.
Calibration calibrate(Plan& plan, const Site& site, const Registry& registry,
                      const std::function<void(const std::string&)>& announce);

}  // namespace podium::calibration
