add_library(podium_dag STATIC
  cost_matrix.cpp
  dag.cpp
  dot.cpp
  generator.cpp
  json.cpp
  kernel.cpp
  live_run.cpp
  readers.cpp
  stg.cpp
  task_graph.cpp
  wfcommons.cpp
  wiring.cpp)
target_link_libraries(podium_dag PUBLIC podium_suite
                      PRIVATE podium_synthetic nlohmann_json::nlohmann_json PkgConfig::cgraph)
podium_cuda_sources(gpu_kernels.cu)
