// The module's entry: what GPUs there are, and which kernels it has for them.
#include "drivers/cuda/module.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <cstdlib>
#include <mutex>

#include "drivers/cuda/architectures.hpp"
#include "drivers/cuda/gpu.hpp"
#include "drivers/cuda/handles.hpp"
#include "drivers/cuda/nvml.hpp"
#include "drivers/queue/cuda/gpu_runner.hpp"
#include "drivers/queue/cuda/kernels.hpp"
#include "suite/cuda/check.hpp"
#include "suite/cuda/check_blas.hpp"
#include "suite/text.hpp"
#include "workloads/gpu_catalog.hpp"

namespace podium::cuda {
namespace {

std::string version_text(int version) {
  return fmt::format("{}.{}", version / 1000, version % 1000 / 10);
}

std::string driver_version() {
  int version = 0;
  check_cuda(cudaDriverGetVersion(&version), "asking the driver's version");
  return version_text(version);
}

std::string blas_version() {
  std::array<int, 3> numbers{};
  const std::array properties{MAJOR_VERSION, MINOR_VERSION, PATCH_LEVEL};
  for (std::size_t k = 0; k < numbers.size(); ++k) {
    check_blas(cublasGetProperty(properties[k], &numbers[k]), "giving its version");
  }
  return fmt::format("{}.{}.{}", numbers[0], numbers[1], numbers[2]);
}

int count_gpus() {
  int count = 0;
  const cudaError_t status = cudaGetDeviceCount(&count);
  if (status == cudaErrorNoDevice) return 0;
  if (status == cudaErrorInsufficientDriver) {
    throw std::runtime_error(fmt::format(
        "the NVIDIA driver supports CUDA {}, and this Podium was built with CUDA {}; update the "
        "driver, or build with an older toolkit",
        driver_version(), version_text(CUDART_VERSION)));
  }
  check_cuda(status, "counting the GPUs");
  return count;
}

bool can_reach(int from, int to) {
  int can = 0;
  check_cuda(cudaDeviceCanAccessPeer(&can, from, to), "asking about peer access");
  return can != 0;
}

std::string bus_id_of(int number) {
  std::array<char, 32> bus_id{};
  check_cuda(cudaDeviceGetPCIBusId(bus_id.data(), bus_id.size(), number), "describing a GPU");
  return bus_id.data();
}

// Empty if Podium can run on it. Nothing here creates a context.
std::string why_unusable(int number) {
  const cudaDeviceProp properties = properties_of(number);
  const int architecture = 10 * properties.major + properties.minor;
  const std::string card = fmt::format("GPU {} ({}, sm_{})", number, properties.name, architecture);
  if (properties.memoryPoolsSupported == 0) {
    return card + " does not support CUDA's memory pools, which Podium needs";
  }
  if (has_code_for(PODIUM_CUDA_ARCHITECTURES, architecture)) return "";
  return fmt::format(
      "{} cannot run kernels that were built for {}; add {} to CMAKE_CUDA_ARCHITECTURES", card,
      PODIUM_CUDA_ARCHITECTURES, architecture);
}

// A survey's GPUs have consecutive numbers, so it ends before the first that cannot be used. CUDA
// lists the fastest first, which leaves an old display card at the end.
int count_usable_gpus() {
  const int count = count_gpus();
  for (int number = 0; number < count; ++number) {
    std::string why = why_unusable(number);
    if (why.empty()) continue;
    if (number + 1 < count) why += "; to use the GPUs after it, hide it with CUDA_VISIBLE_DEVICES";
    if (number == 0) throw std::runtime_error(why);
    fmt::print(stderr, "warning: GPUs from {} on are left out, since {}\n", number, why);
    return number;
  }
  return count;
}

GpuInfo describe(int number, int count) {
  const cudaDeviceProp properties = properties_of(number);
  GpuInfo gpu{
      .model = properties.name, .bus_id = bus_id_of(number), .memory = {properties.totalGlobalMem}};
  for (int other = 0; other < count; ++other) {
    if (other != number && can_reach(number, other) && can_reach(other, number)) {
      gpu.peers.push_back(other);
    }
  }
  return gpu;
}

class CudaModule final : public Module {
 public:
  std::vector<GpuInfo> gpus() const override {
    const int count = count_usable_gpus();
    std::vector<GpuInfo> found;
    found.reserve(count);
    for (int number = 0; number < count; ++number) found.push_back(describe(number, count));
    return found;
  }

  std::map<std::string, std::string> facts() const override {
    std::map<std::string, std::string> known{{"cuda_driver", driver_version()},
                                             {"cuda_runtime", version_text(CUDART_VERSION)},
                                             {"cublas", blas_version()}};
    for (const char* name :
         {"CUDA_VISIBLE_DEVICES", "CUDA_DEVICE_ORDER", "CUDA_LAUNCH_BLOCKING",
          "CUDA_DEVICE_MAX_CONNECTIONS", "CUDA_MODULE_LOADING", "NVIDIA_TF32_OVERRIDE"}) {
      if (const char* value = std::getenv(name)) known[name] = value;
    }
    const Nvml nvml;
    known["nvml"] = nvml.state();
    if (const auto version = nvml.driver_version()) known["nvidia_driver"] = *version;
    return known;
  }

  bool has_kernel(std::string_view kind) const override { return find(kind) != kernels_.end(); }

  std::shared_ptr<void> pin(std::span<std::byte> memory, int gpu) const override {
    select_gpu(gpu);
    if (memory.empty()) return {};
    const cudaError_t status =
        cudaHostRegister(memory.data(), memory.size(), cudaHostRegisterPortable);
    if (status != cudaSuccess) {
      cudaGetLastError();
      std::call_once(pinning_warning_, [&] {
        fmt::print(stderr,
                   "warning: CUDA could not pin {} of host memory: {} ({}); copies will pass "
                   "through staging buffers, which is slower\n",
                   format_bytes(static_cast<double>(memory.size())), cudaGetErrorString(status),
                   cudaGetErrorName(status));
      });
      return {};
    }
    return {memory.data(), Destroy<cudaHostUnregister>{}};
  }

  std::unique_ptr<Gpu> open(const GpuSetup& setup) const override {
    std::vector<GpuKernel> chosen;
    for (const Kind& kind : setup.layout.kinds) {
      if (!has_kernel(kind.name)) throw std::runtime_error(kind.name + " has no CUDA kernel");
      chosen.push_back(*find(kind.name));
    }
    std::unique_ptr<Gpu> gpu = open_gpu(setup, chosen);
    load_built_in_gpu_kernels();
    queue::load_gpu_kernels();
    return gpu;
  }

  queue::Runners open_runners(const queue::Team& team) const override {
    return queue::open_gpu_runners(team);
  }

  bool is_usable(int gpu) const noexcept override { return recover(gpu); }

  std::unique_ptr<Sensors> sensors(int gpu) const override {
    return Nvml().sensors(bus_id_of(gpu));
  }

 private:
  std::vector<GpuKernel>::const_iterator find(std::string_view kind) const {
    return std::ranges::find(kernels_, kind, &GpuKernel::kind);
  }

  std::vector<GpuKernel> kernels_ = built_in_gpu_kernels();
  mutable std::once_flag pinning_warning_;
};

}  // namespace
}  // namespace podium::cuda

extern "C" [[gnu::visibility("default")]] const podium::cuda::Module* podium_cuda_module(
    const char* version) {
  static const podium::cuda::CudaModule module;
  return std::string_view(version) == PODIUM_VERSION ? &module : nullptr;
}
