#include "workloads/catalog.hpp"

#include <fmt/core.h>
#include <hwy/highway.h>

#include "workloads/bfs/bfs.hpp"
#include "workloads/cholesky/cholesky.hpp"
#include "workloads/cnn/cnn.hpp"
#include "workloads/conv/conv.hpp"
#include "workloads/dag/dag.hpp"
#include "workloads/dense/blas.hpp"
#include "workloads/dlrm/dlrm.hpp"
#include "workloads/jacobi/jacobi.hpp"
#include "workloads/matmul/matmul.hpp"
#include "workloads/md/md.hpp"
#include "workloads/navier_stokes/navier_stokes.hpp"
#include "workloads/pagerank/pagerank.hpp"
#include "workloads/taskbench/taskbench.hpp"

namespace podium {

std::vector<WorkloadType> built_in_workloads() {
  return {matmul_workload(),   cholesky_workload(),      conv_workload(),      cnn_workload(),
          md_workload(),       navier_stokes_workload(), jacobi_workload(),    bfs_workload(),
          pagerank_workload(), dlrm_workload(),          taskbench_workload(), dag_workload()};
}

std::map<std::string, std::string> kernel_library_facts() {
  const auto targets = hwy::SupportedTargets() & HWY_TARGETS;
  return {{"onednn", describe_onednn()},
          {"openblas", describe_openblas()},
          {"highway", fmt::format("{}.{}.{}, {}", HWY_MAJOR, HWY_MINOR, HWY_PATCH,
                                  hwy::TargetName(targets & -targets))}};
}

}  // namespace podium
