// What a workload is to the drivers. It never learns which scheduler, device or rank runs it.
#pragma once

#include <algorithm>
#include <array>
#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "suite/graph.hpp"
#include "suite/layout.hpp"
#include "suite/trial.hpp"

namespace podium {

// This process's share of a workload, and its way to the others'.
class LocalShare {
 public:
  enum class Reduction : std::uint8_t { sum, max };

  // The parts that this process holds, in rising order. Only their tiles may be touched.
  virtual std::span<const PartId> local_parts() const = 0;
  bool is_local(PartId part) const { return std::ranges::binary_search(local_parts(), part); }
  // Combines each value across processes, in place.
  virtual void all_reduce(std::span<double> values, Reduction reduction) = 0;

  // Modulo 2^64. Doubles hold the sums of its 32-bit halves exactly.
  std::uint64_t sum_across_ranks(std::uint64_t value) {
    std::array halves{static_cast<double>(value >> 32), static_cast<double>(value & 0xffffffff)};
    all_reduce(halves, Reduction::sum);
    return (static_cast<std::uint64_t>(halves[0]) << 32) + static_cast<std::uint64_t>(halves[1]);
  }

 protected:
  ~LocalShare() = default;
};

// The host's side of the tiles, for use while no task is running.
class Tiles : public LocalShare {
 public:
  // The tile's whole capacity. Workload::start writes any tile, Run::next_window only reads
  // watched ones, and Run::check reads any. A tile that nobody has written holds 0xff bytes.
  virtual std::span<std::byte> bytes(TileId tile) = 0;
  template <class Element>
  std::span<Element> as(TileId tile) {
    return as_elements<Element>(bytes(tile));
  }

  virtual TileSize size(TileId tile) const = 0;
  // From Workload::start, for a tile that is only partly filled.
  virtual void set_used(TileId tile, Bytes used) = 0;
  // Discards the contents, and sets the used length to the capacity. Not for slices of an array.
  // Like all allocation, it is left out of the makespan.
  virtual void resize(TileId tile, Bytes capacity) = 0;

 protected:
  ~Tiles() = default;
};

// The evidence for one trial.
struct Check {
  // Which check ran: "reference", "freivalds", "sampled-forces".
  std::string name;
  // What was found to be wrong, with the figures; empty if the result is right.
  std::string problem;
  Outputs outputs;
  // Of the result's bits. On one type of device it is the same under every scheduler.
  std::uint64_t digest = 0;
};

// One trial's progress through a workload.
class Run {
 public:
  virtual ~Run() = default;

  // The next window, or nothing at the end. The last one has finished. Throwing fails the trial.
  virtual std::optional<Window> next_window(Tiles& tiles) = 0;
  // Handed to every kernel. What it points to may change only inside next_window.
  virtual const void* constants() const = 0;
  // What it keeps about one local part, of a fixed size. It travels when the part changes rank,
  // which happens after next_window and before that window's tasks are added.
  virtual std::span<std::byte> state_of(PartId /*part*/) { return {}; }
  // After the last window, outside the timed region. The makespan is for outputs that are rates.
  virtual Check check(Tiles& tiles, Seconds makespan) = 0;
};

// A trial with no data, for the simulator. Its tiles have sizes and no bytes, and all are local.
struct Sketch {
  std::function<std::optional<Window>(Tiles&)> next_window;
  // Stands in for every kernel, with no addresses, scratch or constants. Only a workload whose
  // kernels call set_used needs it.
  std::function<void(const TaskContext&)> set_lengths;
  // Those that can be told without the data.
  std::function<Outputs(Seconds makespan)> outputs;
  bool depends_on_seed = false;
};

// For a run that needs no data to go on.
inline Sketch sketch_of(std::shared_ptr<Run> run, std::function<Outputs(Seconds)> outputs = {}) {
  return {.next_window = [run = std::move(run)](Tiles& tiles) { return run->next_window(tiles); },
          .outputs = std::move(outputs)};
}

// Devices that a workload's input file lists, with every task's time on each. Each has a memory of
// its own, and links between them have no latency and never contend.
struct OwnDevices {
  std::vector<std::string> names;
  double link_bytes_per_second = 0;
  // For a task of the workload's sketch.
  std::function<Seconds(const Task&, DeviceId)> run_time;
};

// One problem, with its input read and checked. It serves many trials, one at a time.
class Workload {
 public:
  virtual ~Workload() = default;

  virtual const Layout& layout() const = 0;
  // Fills the local tiles, outside the timed region. Equal seeds give equal input.
  virtual std::unique_ptr<Run> start(std::uint64_t seed, Tiles& tiles) = 0;
  // Nothing if the graph depends on the data. The simulator then records a real run.
  virtual std::optional<Sketch> sketch(std::uint64_t /*seed*/, Tiles& /*tiles*/) { return {}; }
  virtual const OwnDevices* own_devices() const { return nullptr; }
};

struct WorkloadType {
  std::string name;
  std::string summary;
  // Raised when a change makes timings incomparable with older ones.
  int version = 1;
  std::vector<Parameter> parameters;
  // Throws InputError for bad input, and calls require_memory before it allocates by size. The
  // tiles will be spread over that many nodes, which matters for nothing else.
  std::function<std::unique_ptr<Workload>(const Settings&, double nodes)> make;
  // It may have a sketch, so the simulator makes it for infinitely many nodes.
  bool may_sketch = false;
  // What it makes is also a graph::QueueForm, which `atos` runs.
  bool has_queue_form = false;
};

// For a parameter whose usual value depends on others.
inline std::int64_t integer_or(const Settings& settings, std::string_view name,
                               std::int64_t usual) {
  return settings.has(name) ? settings.integer(name) : usual;
}
inline double real_or(const Settings& settings, std::string_view name, double usual) {
  return settings.has(name) ? settings.real(name) : usual;
}

}  // namespace podium
