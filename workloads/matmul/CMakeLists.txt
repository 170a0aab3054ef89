add_library(podium_matmul STATIC check.cpp matmul.cpp)
target_link_libraries(podium_matmul PUBLIC podium_dense)
podium_cuda_sources(gpu_kernels.cpp)
