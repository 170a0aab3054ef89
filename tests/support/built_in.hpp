// For the tests that link every workload.
#pragma once

#include "suite/registry.hpp"
#include "suite/spec.hpp"
#include "tests/support/serial_run.hpp"
#include "workloads/catalog.hpp"

namespace podium::test {

// From "name:key=value".
inline std::unique_ptr<Workload> built_in_workload(std::string_view spec) {
  const Registry registry{built_in_workloads(), {}};
  return make_workload(registry.workload(parse_spec(spec).name), spec);
}

}  // namespace podium::test
