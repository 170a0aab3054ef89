// The graph workloads share arrays among their parts, which the drivers must keep whole in every
// memory.
#include <fmt/core.h>
#include <gmock/gmock.h>

#include "drivers/engine/coherence.hpp"
#include "drivers/engine/tile_index.hpp"
#include "drivers/live/fit.hpp"
#include "drivers/live/live_driver.hpp"
#include "suite/machine_file.hpp"
#include "tests/drivers/random_case.hpp"
#include "tests/support/errors.hpp"
#include "tests/support/serial_run.hpp"
#include "workloads/bfs/bfs.hpp"
#include "workloads/pagerank/pagerank.hpp"

namespace podium::test {
namespace {

using testing::HasSubstr;

Machine private_memories(std::size_t capacity) {
  const auto text = fmt::format("[[device]]\ncount=2\nmemory='private'\ncapacity='{} B'", capacity);
  return read_machine({"test.toml", text});
}

TEST(Arrays, GraphsGiveTheSerialResultInMemoriesThatMustEvict) {
  const Topology topology;
  for (const auto& [type, spec] : {std::pair(bfs_workload(), "bfs:scale=9,parts=8"),
                                   {bfs_workload(), "bfs:graph=grid,scale=11,parts=8"},
                                   {pagerank_workload(), "pagerank:scale=9,parts=8"}}) {
    const auto workload = make_workload(type, spec);
    const SerialRun serial = run_serially(*workload);
    LiveDriver driver(*workload, private_memories(serial.peak_bytes.count / 3), topology);
    for (const char* scheduler : {"round-robin", "random", "eft", "work-stealing"}) {
      Trial trial;
      driver.run(*make_scheduler(scheduler), {}, trial);
      EXPECT_EQ(trial.status, Status::ok) << spec << ": " << trial.message;
      EXPECT_EQ(trial.outputs, serial.check.outputs) << spec << " under " << scheduler;
    }
  }
}

TEST(Arrays, TakeTheirRoomBeforeAnySliceIsUsed) {
  struct Mover final : DataMover {
    void start(const Copy& /*copy*/) override {}
  } mover;
  Layout layout;
  layout.parts.add({});
  const TileId plain = layout.tiles.add({.capacity = {300}});
  const TileId slice = layout.add_array(std::vector<Tile>(2, {.capacity = {400}}));
  const std::vector<TileSize> sizes{{{300}, {300}}, {{400}, {400}}, {{400}, {400}}};
  const Machine machine = private_memories(1000);
  Coherence coherence(machine, sizes, mover, TileIndex(layout).arrays());
  for (const TileId tile : layout.tiles.ids()) coherence.admit(tile, layout.tiles[tile].is_slice());
  const auto stage = [&](TileId tile) {
    const Access access{tile, no_id<TaskId>, AccessMode::write};
    return coherence.stage({&access, 1}, {}, MemoryId{1}, {});
  };
  EXPECT_FALSE(stage(plain));
  EXPECT_TRUE(stage(slice));
  EXPECT_EQ(coherence.free_bytes(MemoryId{1}), Bytes{200});
}

TEST(Arrays, CountInWhatAMemoryMustHold) {
  // Two arrays of 8 KiB and two of 64 B. Each of the four parts has over 4 KiB of rows.
  const auto workload = make_workload(pagerank_workload(), "pagerank:graph=grid,scale=10");
  const auto refusal = [&](std::size_t capacity) {
    return error_from([&] { require_fit(*workload, "w", private_memories(capacity), nullptr); });
  };
  EXPECT_THAT(refusal(12 << 10), HasSubstr("the arrays that every memory holds whole take"));
  EXPECT_THAT(refusal(20 << 10), HasSubstr("tile 2 of part 0 takes"));
  EXPECT_THAT(refusal(24 << 10), HasSubstr("pagerank.pull task take"));
  EXPECT_THAT(refusal(28 << 10), HasSubstr("nothing was thrown"));
}

TEST(Arrays, EveryRankNeedsRoomForThemAndForOtherCopies) {
  Layout layout;
  layout.tiles.insert(layout.tiles.end(), 8, {.capacity = {1 << 20}});
  layout.add_array(std::vector<Tile>(8, {.capacity = {1 << 20}}));
  EXPECT_NEAR(TileStore::bytes_needed(layout, Machine()), 16 << 20, 1024);
  EXPECT_NEAR(TileStore::bytes_needed(layout, Machine(), 4), (8 + 2.5) * (1 << 20), 1024);
}

TEST(Arrays, ASerialRunHidesTheSlicesThatATaskDoesNotList) {
  const auto workload = make_workload(pagerank_workload(), "pagerank:scale=6");
  auto& layout = const_cast<Layout&>(workload->layout());
  layout.kinds.front().cpu_kernel = [](const TaskContext& task) {
    if (task.part == PartId{0}) *std::to_address(task.tile<double>(2).end()) = 0;
  };
  EXPECT_THAT(error_from<std::logic_error>([&] { run_serially(*workload); }),
              HasSubstr("wrote a slice that it did not list"));
}

}  // namespace
}  // namespace podium::test
