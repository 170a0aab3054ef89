// A convolution's passes as matrix products over the input's patches, on the calling thread.
#pragma once

#include "workloads/dnn/convolution.hpp"

namespace podium::dnn {

// Whether this is faster or more accurate than oneDNN's direct kernels.
bool suits_patches(const Job& job);

std::size_t patch_scratch_bytes(const Convolution& shape);
// OpenMP must be set to one thread.
void run_by_patches(const Job& job, const Operands& operands, std::span<std::byte> scratch);

}  // namespace podium::dnn
