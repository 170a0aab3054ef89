add_library(podium_taskbench STATIC pattern.cpp taskbench.cpp)
target_link_libraries(podium_taskbench PUBLIC podium_synthetic)
podium_cuda_sources(gpu_kernels.cu)
