// Made-up trials for the tests of the analysis.
#pragma once

#include <algorithm>
#include <cmath>
#include <initializer_list>
#include <string>
#include <vector>

#include "analysis/formats.hpp"
#include "suite/hash.hpp"
#include "suite/trial.hpp"

namespace podium::test {

struct Contender {
  std::string label;
  double makespan_s = 1;
};

// One launch, round by round, with up to half a percent of noise in each makespan.
inline std::vector<Trial> make_trials(const std::vector<Contender>& contenders, int rounds,
                                      const std::string& workload = "md") {
  std::vector<Trial> trials;
  Random random(digest(workload));
  for (int round = 0; round < rounds; ++round) {
    int index = 0;
    for (const auto& [label, makespan_s] : contenders) {
      trials.push_back({.workload = workload,
                        .scheduler = label,
                        .machine = "cpu:2",
                        .workload_id = "id of " + workload,
                        .scheduler_id = "id of " + label,
                        .machine_id = "two cores",
                        .hardware = "node",
                        .launch = "first",
                        .round = round,
                        .scheduler_index = index++,
                        .makespan_s = makespan_s * (0.995 + 0.01 * random.unit())});
    }
  }
  return trials;
}

// Changes one scheduler's trials, in the first `rounds` rounds.
template <class Change>
void change(std::vector<Trial>& trials, const std::string& scheduler, int rounds,
            const Change& apply) {
  for (Trial& trial : trials) {
    if (trial.scheduler == scheduler && trial.round < rounds) apply(trial);
  }
}

inline void set_status(std::vector<Trial>& trials, const std::string& scheduler, int rounds,
                       Status status) {
  change(trials, scheduler, rounds, [&](Trial& trial) { trial.status = status; });
}

inline std::vector<Trial> joined(std::initializer_list<std::vector<Trial>> parts) {
  std::vector<Trial> all;
  for (const std::vector<Trial>& part : parts) all.insert(all.end(), part.begin(), part.end());
  return all;
}

inline std::string shown(const std::vector<Trial>& trials, std::string_view format = "table") {
  return format_comparisons(compare(trials, {}), format);
}

// With two degrees of freedom.
inline double draw_student(Random& random) {
  const double u = std::max(random.unit(), 1e-6);
  return (2 * u - 1) / std::sqrt(2 * u * (1 - u));
}

}  // namespace podium::test
