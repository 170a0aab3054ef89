// What somebody says of one scheduler against another, for an experiment to put to the test.
#pragma once

#include <optional>
#include <string>

namespace podium {

struct Claim {
  // Labels or bare names. With no workload, it is said of each.
  std::string workload;
  std::string scheduler;
  std::string baseline;
  std::string metric = "makespan_s";
  // How many times better. With no figure, it says only that the scheduler is better.
  std::optional<double> speedup;
  std::string source;
};

}  // namespace podium
