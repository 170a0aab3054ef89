#include "tests/support/serial_run.hpp"

#include <algorithm>
#include <cstdlib>
#include <map>
#include <stdexcept>
#include <utility>

#include "suite/hash.hpp"
#include "suite/spec.hpp"

namespace podium::test {
namespace {

void require(bool holds, const std::string& rule) {
  if (!holds) throw std::logic_error("the workload breaks a rule: " + rule);
}

constexpr std::byte spoiled{0xff};

void spoil(std::span<std::byte> bytes) { std::ranges::fill(bytes, spoiled); }

// An allocation of the exact size, so that AddressSanitizer sees an overrun.
class Buffer {
 public:
  std::span<std::byte> reset(Bytes size) {
    void* memory = nullptr;
    if (posix_memalign(&memory, tile_alignment, size.count) != 0) throw std::bad_alloc();
    data_.reset(static_cast<std::byte*>(memory));
    spoil({data_.get(), size.count});
    return {data_.get(), size.count};
  }

 private:
  std::unique_ptr<std::byte, decltype(&std::free)> data_{nullptr, &std::free};
};

class PlainTiles final : public Tiles {
 public:
  explicit PlainTiles(const Layout& layout)
      : addresses(layout.tiles.size()),
        sizes(layout.tiles.size()),
        layout_(layout),
        buffers_(layout.tiles.size()) {
    for (const PartId part : layout.parts.ids()) parts_.push_back(part);
    for (const TileId tile : layout.tiles.ids()) {
      const TileId array = layout.tiles[tile].array;
      if (array == no_id<TileId>) {
        resize(tile, layout.tiles[tile].capacity);
      } else {
        arrays[array].push_back(tile);
      }
    }
    for (const auto& [array, slices] : arrays) lay_end_to_end(slices);
  }

  std::span<const PartId> local_parts() const override { return parts_; }
  void all_reduce(std::span<double> /*values*/, Reduction /*reduction*/) override {}
  std::span<std::byte> bytes(TileId tile) override {
    require(!between_windows || layout_.tiles[tile].watched, "next_window read an unwatched tile");
    return whole(tile);
  }
  TileSize size(TileId tile) const override { return sizes[tile]; }
  void set_used(TileId tile, Bytes used) override { sizes[tile].used = used; }
  void resize(TileId tile, Bytes capacity) override {
    require(!layout_.tiles[tile].is_slice(), "a slice of an array was resized");
    total = total + capacity - sizes[tile].capacity;
    addresses[tile] = buffers_[tile].reset(capacity).data();
    sizes[tile] = {capacity, capacity};
  }

  std::span<std::byte> whole(TileId tile) { return {addresses[tile], sizes[tile].capacity.count}; }
  void spoil_unused(TileId tile) {
    require(sizes[tile].used <= sizes[tile].capacity, "a used length exceeds its capacity");
    spoil(whole(tile).subspan(sizes[tile].used.count));
  }

  IdVector<TileId, std::byte*> addresses;
  IdVector<TileId, TileSize> sizes;
  std::map<TileId, std::vector<TileId>> arrays;
  Bytes total;
  bool between_windows = false;

 private:
  void lay_end_to_end(std::span<const TileId> slices) {
    Bytes size;
    for (const TileId slice : slices) size += layout_.tiles[slice].capacity;
    total += size;
    std::byte* next = buffers_[slices.front()].reset(size).data();
    for (const TileId slice : slices) {
      const Bytes capacity = layout_.tiles[slice].capacity;
      addresses[slice] = std::exchange(next, next + capacity.count);
      sizes[slice] = {capacity, capacity};
    }
  }

  const Layout& layout_;
  IdVector<TileId, Buffer> buffers_;
  std::vector<PartId> parts_;
};

// While a task runs, spoils the slices that it has not listed: in another memory they would be
// stale.
class HiddenSlices {
 public:
  HiddenSlices(PlainTiles& tiles, std::span<const Access> accesses) {
    for (const auto& [array, slices] : tiles.arrays) {
      for (const TileId slice : slices) {
        if (std::ranges::count(accesses, slice, &Access::tile) > 0) continue;
        const std::span<std::byte> place = tiles.whole(slice);
        hidden_.emplace_back(place, std::vector(place.begin(), place.end()));
        spoil(place);
      }
    }
  }

  void restore() const {
    for (const auto& [place, contents] : hidden_) {
      require(std::ranges::count(place, spoiled) == std::ssize(place),
              "a kernel wrote a slice that it did not list");
      std::ranges::copy(contents, place.begin());
    }
  }

 private:
  std::vector<std::pair<std::span<std::byte>, std::vector<std::byte>>> hidden_;
};

void check_structure(const Layout& layout, const Graph& graph) {
  for (const TaskId id : graph.ids()) {
    const Task& task = graph.task(id);
    const auto& near = layout.parts[task.part].neighbours;
    for (const Access& access : graph.accesses(id)) {
      const PartId owner = layout.tiles[access.tile].part;
      require(owner == task.part || near.empty() || std::ranges::count(near, owner) > 0,
              "a task reads from a part that is not a neighbour");
    }
    for (const TaskId earlier : graph.predecessors(id)) {
      require(graph.task(earlier).part == task.part || graph.task(earlier).phase < task.phase,
              "parts depend on each other within a phase");
    }
  }
}

std::uint64_t shape_of(const Graph& graph) {
  std::uint64_t shape = 0;
  for (const TaskId id : graph.ids()) {
    const Task& task = graph.task(id);
    shape = digest(std::as_bytes(std::span(task.arguments)), mix(shape, index(task.kind)));
    for (const Access& access : graph.accesses(id)) {
      shape = mix(mix(shape, index(access.tile)), index(access.mode));
    }
  }
  return shape;
}

void run_task(const Layout& layout, const Graph& graph, TaskId id, const Run& run,
              PlainTiles& tiles, const AfterKernel& after) {
  const Task& task = graph.task(id);
  const auto inputs_digest = [&] {
    std::uint64_t sum = 0;
    for (const Access& access : graph.accesses(id)) {
      if (!access.writes()) sum = digest(tiles.whole(access.tile), sum);
    }
    return sum;
  };
  for (const Access& access : graph.accesses(id)) {
    if (!access.reads()) spoil(tiles.whole(access.tile));
  }
  Buffer scratch;
  const TaskContext context{.part = task.part,
                            .arguments = task.arguments,
                            .accesses = graph.accesses(id),
                            .scratch = scratch.reset(task.scratch),
                            .run_constants = run.constants(),
                            .addresses = tiles.addresses,
                            .sizes = tiles.sizes};
  const std::uint64_t before = inputs_digest();
  const HiddenSlices hidden(tiles, graph.accesses(id));
  layout.kinds[task.kind].cpu_kernel(context);
  hidden.restore();
  require(inputs_digest() == before, "a kernel wrote a tile that it declared as read");
  if (after) after(layout.kinds[task.kind], context);
  for (const Access& access : graph.accesses(id)) {
    if (access.writes()) tiles.spoil_unused(access.tile);
  }
}

}  // namespace

std::unique_ptr<Workload> make_workload(const WorkloadType& type, std::string_view spec) {
  return type.make(ResolvedSettings(parse_spec(spec), type.parameters), 1);
}

SerialRun run_serially(Workload& workload, std::uint64_t seed, const AfterKernel& after) {
  const Layout& layout = workload.layout();
  PlainTiles tiles(layout);
  const std::unique_ptr<Run> run = workload.start(seed, tiles);
  for (const TileId tile : layout.tiles.ids()) tiles.spoil_unused(tile);

  SerialRun result;
  GraphBuilder builder(layout);
  std::map<std::uint64_t, Graph> kept;
  tiles.between_windows = true;
  while (const std::optional<Window> window = run->next_window(tiles)) {
    Graph graph;
    builder.build(*window, Ownership(workload.layout()), graph);
    check_structure(layout, graph);
    if (window->key) {
      const auto [entry, is_new] = kept.try_emplace(*window->key, graph);
      require(shape_of(entry->second) == shape_of(graph), "windows of one key differ");
      if (!is_new && window->reweigh) entry->second.reweigh(*window);
      graph = entry->second;
    }
    for (const TaskId task : graph.ids()) {
      run_task(layout, graph, task, *run, tiles, after);
      result.declared.push_back(graph.task(task).work);
    }
    ++result.windows;
    result.tasks += graph.size();
    result.peak_bytes = std::max(result.peak_bytes, tiles.total);
  }
  tiles.between_windows = false;
  result.check = run->check(tiles, Seconds{1});
  return result;
}

}  // namespace podium::test
