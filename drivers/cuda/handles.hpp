// Owners of CUDA's objects. Each is made on the thread's current device.
#pragma once

#include <cuda_runtime_api.h>

#include <cstddef>
#include <memory>
#include <new>
#include <span>
#include <string>
#include <type_traits>
#include "suite/cuda/check.hpp"

namespace podium::cuda {

inline void select_gpu(int number) { check_cuda(cudaSetDevice(number), "selecting a GPU"); }

// For destructors, which cannot throw: a failure becomes a warning.
void check_cleanup(cudaError_t status, const char* doing) noexcept;

template <auto destroy>
struct Destroy {
  template <class Handle>
  void operator()(Handle handle) const {
    check_cleanup(destroy(handle), "cleaning up");
  }
};
template <class Handle, auto destroy>
using Owner = std::unique_ptr<std::remove_pointer_t<Handle>, Destroy<destroy>>;

cudaDeviceProp properties_of(int gpu);
// Waits for the GPU, and clears its error. False if that cannot be done.
bool recover(int gpu) noexcept;

using Stream = Owner<cudaStream_t, cudaStreamDestroy>;
// It never waits for the default stream, and profilers show its name.
Stream make_stream(const std::string& name);
void synchronize(cudaStream_t stream);

class Event {
 public:
  Event();

  cudaEvent_t get() const { return event_.get(); }
  void record(cudaStream_t stream);
  bool has_happened() const;
  // Both have happened.
  double seconds_since(const Event& earlier) const;

 private:
  Owner<cudaEvent_t, cudaEventDestroy> event_;
};

// Page-locked host memory that kernels can reach too.
class PinnedBuffer {
 public:
  PinnedBuffer() = default;
  explicit PinnedBuffer(std::size_t size);

  std::span<std::byte> on_host() const { return {host_.get(), size_}; }
  std::span<std::byte> on_device() const { return {device_, size_}; }

 private:
  Owner<std::byte*, cudaFreeHost> host_;
  std::byte* device_ = nullptr;
  std::size_t size_ = 0;
};

// CUDA's stream-ordered allocator, told to keep all the memory that it has ever had.
class Pool {
 public:
  Pool(int gpu, std::span<const int> peers);

  // Both take effect in the stream's order. Allocating nothing gives null. If there is no room,
  // allocating waits for the device, so that queued frees take effect, and tries once more.
  std::byte* allocate(std::size_t size, cudaStream_t stream) const;
  static void free(std::byte* block, cudaStream_t stream);
  // Null if there is no room.
  std::byte* try_to_allocate(std::size_t size, cudaStream_t stream) const;

  // What it has from the driver, and how much of that is allocated.
  std::size_t reserved_bytes() const { return attribute(cudaMemPoolAttrReservedMemCurrent); }
  std::size_t used_bytes() const { return attribute(cudaMemPoolAttrUsedMemCurrent); }
  // Gives the driver back what it has beyond that size and is not using.
  void trim_to(std::size_t size) const;

 private:
  std::size_t attribute(cudaMemPoolAttr which) const;

  Owner<cudaMemPool_t, cudaMemPoolDestroy> pool_;
};

// Memory from a pool, which goes back to it in the order of one stream. Both must outlive it.
class PoolBuffer {
 public:
  PoolBuffer() = default;
  PoolBuffer(const Pool& pool, std::size_t size, cudaStream_t stream)
      : block_(pool.allocate(size, stream), {stream}), size_(size) {}
  // Empty if there is no room.
  PoolBuffer(std::nothrow_t /*unused*/, const Pool& pool, std::size_t size, cudaStream_t stream)
      : block_(pool.try_to_allocate(size, stream), {stream}), size_(block_ ? size : 0) {}

  std::span<std::byte> bytes() const { return {block_.get(), size_}; }

 private:
  struct Free {
    cudaStream_t stream;
    void operator()(std::byte* block) const {
      check_cleanup(cudaFreeAsync(block, stream), "freeing device memory");
    }
  };

  std::unique_ptr<std::byte, Free> block_;
  std::size_t size_ = 0;
};

}  // namespace podium::cuda
