// The built-in workloads. A new one is a folder, and lines in CMakeLists.txt, catalog.cpp and
// gpu_catalog.cpp.
#pragma once

#include <map>
#include <string>
#include <vector>

#include "suite/workload.hpp"

namespace podium {

std::vector<WorkloadType> built_in_workloads();

// The versions of the kernels' libraries and the code that each chose for this processor.
std::map<std::string, std::string> kernel_library_facts();

}  // namespace podium
