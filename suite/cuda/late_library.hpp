// Finding a library that is loaded late, and its functions. The module's loader has been through
// the toolkits for cuBLAS, so what lies beside that is from the toolkit in use.
#pragma once

#include <cublas_v2.h>
#include <dlfcn.h>

#include <filesystem>
#include <stdexcept>
#include <string>

namespace podium::cuda {

// Empty if it is unknown.
inline std::filesystem::path folder_of_cublas() {
  Dl_info place{};
  if (dladdr(reinterpret_cast<void*>(&cublasGetProperty), &place) == 0) return {};
  return std::filesystem::path(place.dli_fname).parent_path();
}

// Converts to a pointer to whichever function it names.
struct Symbol {
  void* library;
  const char* title;
  const char* name;

  template <class Function>
  operator Function*() const {
    if (void* address = dlsym(library, name)) return reinterpret_cast<Function*>(address);
    throw std::runtime_error(std::string("this ") + title + " lacks " + name);
  }
};

}  // namespace podium::cuda
