#include "workloads/dense/gpu_solver.hpp"

#include <cusolverDn.h>
#include <dlfcn.h>
#include <fmt/core.h>

#include <algorithm>
#include <cstdio>
#include <filesystem>
#include <stdexcept>

#include "suite/cuda/late_library.hpp"
#include "workloads/dense/for_type.hpp"

namespace podium::dense {
namespace {

void* open_library() {
  const std::string name = fmt::format("libcusolver.so.{}", CUSOLVER_VER_MAJOR);
  std::filesystem::path file = cuda::folder_of_cublas() / name;
  if (std::error_code ignored; !std::filesystem::exists(file, ignored)) file = name;
  if (void* library = dlopen(file.c_str(), RTLD_NOW | RTLD_LOCAL)) return library;
  throw std::runtime_error(fmt::format(
      "cuSOLVER cannot be loaded: {}; install it beside cuBLAS, or put it on LD_LIBRARY_PATH",
      dlerror()));
}

struct Library {
  cuda::Symbol find(const char* name) const { return {file, "cuSOLVER", name}; }

  void* file = open_library();  // Never closed.
  decltype(&cusolverDnCreate) create = find("cusolverDnCreate");
  decltype(&cusolverDnDestroy) destroy = find("cusolverDnDestroy");
  decltype(&cusolverDnSetStream) set_stream = find("cusolverDnSetStream");
  decltype(&cusolverDnSpotrf_bufferSize) room_f32 = find("cusolverDnSpotrf_bufferSize");
  decltype(&cusolverDnDpotrf_bufferSize) room_f64 = find("cusolverDnDpotrf_bufferSize");
  decltype(&cusolverDnSpotrf) potrf_f32 = find("cusolverDnSpotrf");
  decltype(&cusolverDnDpotrf) potrf_f64 = find("cusolverDnDpotrf");
};

const Library& library() {
  static const Library loaded;
  return loaded;
}

// cuSOLVER has no function that puts a status into words.
std::string describe(cusolverStatus_t status) {
  switch (status) {
    case CUSOLVER_STATUS_NOT_INITIALIZED:
      return "the library was not initialised";
    case CUSOLVER_STATUS_ALLOC_FAILED:
      return "it ran out of memory";
    case CUSOLVER_STATUS_INVALID_VALUE:
      return "an argument is invalid";
    case CUSOLVER_STATUS_ARCH_MISMATCH:
      return "it does not support this GPU";
    case CUSOLVER_STATUS_EXECUTION_FAILED:
      return "a kernel did not run";
    default:
      return fmt::format("status {}", static_cast<int>(status));
  }
}

void check_solver(cusolverStatus_t status, const char* doing) {
  if (status == CUSOLVER_STATUS_SUCCESS) return;
  throw std::runtime_error(fmt::format("cuSOLVER failed while {}: {}", doing, describe(status)));
}

struct Solver final : cuda::StreamState {
  struct Destroy {
    void operator()(cusolverDnHandle_t used) const {
      if (const auto status = library().destroy(used); status != CUSOLVER_STATUS_SUCCESS) {
        std::fprintf(stderr, "warning: cuSOLVER failed while cleaning up: %s\n",
                     describe(status).c_str());
      }
    }
  };

  std::unique_ptr<cusolverDnContext, Destroy> handle;
};

}  // namespace

std::unique_ptr<cuda::StreamState> make_solver(cudaStream_t stream) {
  auto solver = std::make_unique<Solver>();
  cusolverDnHandle_t handle = nullptr;
  check_solver(library().create(&handle), "starting");
  solver->handle.reset(handle);
  check_solver(library().set_stream(handle, stream), "choosing a stream");
  return solver;
}

template <class Real>
void factor(cuda::TaskStream& stream, std::size_t order, std::span<Real> a, int* info) {
  cusolverDnHandle_t handle = static_cast<Solver&>(stream.state(make_solver)).handle.get();
  const auto room_for = for_type<Real>(library().room_f32, library().room_f64);
  const auto potrf = for_type<Real>(library().potrf_f32, library().potrf_f64);
  const auto edge = static_cast<int>(order);
  int room = 0;
  check_solver(room_for(handle, CUBLAS_FILL_MODE_LOWER, edge, a.data(), edge, &room),
               "sizing its workspace");
  const auto workspace = as_elements<Real>(stream.scratch(bytes_of<Real>(std::max(room, 1))));
  check_solver(
      potrf(handle, CUBLAS_FILL_MODE_LOWER, edge, a.data(), edge, workspace.data(), room, info),
      "factoring a tile");
}

template void factor(cuda::TaskStream&, std::size_t, std::span<float>, int*);
template void factor(cuda::TaskStream&, std::size_t, std::span<double>, int*);

}  // namespace podium::dense
