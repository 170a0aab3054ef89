// A task, and what its kernel sees while it runs.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <span>

#include "suite/ids.hpp"

namespace podium {

// What the cost model scales its predictions by, and what a simulated device's peak rates turn into
// a time. The bytes are those that pass to and from the device's memory.
struct Work {
  double flops = 0;
  double bytes = 0;
};

// The rates of a core of which nothing more is known.
inline constexpr double nominal_flops_per_second = 20e9;
inline constexpr double nominal_bytes_per_second = 10e9;

// `least` is the time of a task with no work.
constexpr double nominal_seconds(Work work, double least) {
  return least + work.flops * (1 / nominal_flops_per_second) +
         work.bytes * (1 / nominal_bytes_per_second);
}

enum class AccessMode : std::uint8_t {
  read,
  write,  // The old contents are not fetched, so the kernel must not look at them.
  update,
};

struct Access {
  TileId tile;
  // The window's task that wrote the contents read here, or no_id if they predate the window.
  TaskId producer;
  AccessMode mode;
  // The task has already listed this tile, as one that borders it on two sides does.
  bool repeated;

  bool reads() const { return mode != AccessMode::write; }
  bool writes() const { return mode != AccessMode::read; }
};

using TaskArguments = std::array<std::int32_t, 2>;

struct TileSize {
  Bytes capacity;
  // The prefix that a copy carries. It keeps its value until a kernel or the workload sets it.
  Bytes used;
};

// Every tile, and the scratch, starts on such a boundary. Slices of an array are the exception.
inline constexpr std::size_t tile_alignment = 64;

template <class Element>
std::span<Element> as_elements(std::span<std::byte> bytes) {
  return {reinterpret_cast<Element*>(bytes.data()), bytes.size() / sizeof(Element)};
}

// Tiles are numbered in the order in which the task listed them.
struct TaskContext {
  PartId part;
  TaskArguments arguments;
  std::span<const Access> accesses;
  // Undefined at the start, and lost at the end.
  std::span<std::byte> scratch;
  const void* run_constants;
  // Both by tile id; the addresses are those of the device's memory.
  std::span<std::byte* const> addresses;
  std::span<TileSize> sizes;

  // The tile's whole capacity. A tile whose length varies keeps its own count.
  template <class Element>
  std::span<Element> tile(std::size_t number) const {
    const std::size_t id = index(accesses[number].tile);
    return as_elements<Element>({addresses[id], sizes[id].capacity.count});
  }

  // For a tile that the task writes: only this prefix need travel.
  void set_used(std::size_t number, Bytes used) const {
    sizes[index(accesses[number].tile)].used = used;
  }

  // The object that Run::constants points to.
  template <class Constants>
  const Constants& constants() const {
    return *static_cast<const Constants*>(run_constants);
  }
};

// A kernel that throws fails its trial with that message.
using Kernel = void (*)(const TaskContext&);

}  // namespace podium
