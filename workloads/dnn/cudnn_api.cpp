#include "workloads/dnn/cudnn_api.hpp"

#include <dlfcn.h>
#include <fmt/core.h>

#include <filesystem>
#include <stdexcept>

#include "suite/cuda/late_library.hpp"

namespace podium::dnn::cudnn {
namespace {

void* open_library(const std::vector<std::string>& names) {
  std::string first_problem;
  for (const std::string& name : names) {
    for (const std::filesystem::path& folder :
         {std::filesystem::path(), cuda::folder_of_cublas()}) {
      if (void* library = dlopen((folder / name).c_str(), RTLD_NOW | RTLD_LOCAL)) return library;
      if (first_problem.empty()) first_problem = dlerror();
    }
  }
  throw std::runtime_error(fmt::format(
      "this workload needs cuDNN on a GPU, and it cannot be loaded ({}); install cuDNN 9 or 8 and "
      "put its folder on LD_LIBRARY_PATH, or use -m cpu:N",
      first_problem));
}

}  // namespace

Api load(const std::vector<std::string>& names) {
  void* const library = open_library(names);
  Api api{};
#define PODIUM_LOOK_UP(member, name) \
  api.member = cuda::Symbol { library, "cuDNN", #name }
  PODIUM_CUDNN_FUNCTIONS(PODIUM_LOOK_UP);
#undef PODIUM_LOOK_UP
  return api;
}

}  // namespace podium::dnn::cudnn
