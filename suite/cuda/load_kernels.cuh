// By default CUDA loads a kernel at its first launch, which may fall in a timed trial.
#pragma once

#include "suite/cuda/launch.cuh"

namespace podium::cuda {

// Onto the current device. Asking about a kernel loads it.
template <class... Kernels>
void load_kernels(Kernels... kernels) {
  for (const void* kernel : {reinterpret_cast<const void*>(kernels)...}) {
    cudaFuncAttributes attributes{};
    check_cuda(cudaFuncGetAttributes(&attributes, kernel), "loading a kernel");
  }
}

}  // namespace podium::cuda
