#include <gmock/gmock.h>

#include "drivers/simulator/core_caches.hpp"
#include "suite/ownership.hpp"
#include "tests/drivers/small_graph.hpp"

namespace podium::sim {
namespace {

// Two cores, whose caches hold two of the three tiles.
class TwoCores : public testing::Test {
 protected:
  CoreCaches::Misses touch(int core, int tile, AccessMode mode, double bytes = 100) {
    const Access access{make_id<TileId>(tile), no_id<TaskId>, mode};
    return caches_.touch(make_id<DeviceId>(core), {Bytes{250}, shared_}, {.bytes = bytes},
                         {&access, 1}, sizes_);
  }
  bool is_cold(int core, int tile, AccessMode mode = AccessMode::read) {
    return touch(core, tile, mode).cold_bytes > 0;
  }
  bool is_foreign(int core, AccessMode mode) { return touch(core, 0, mode).foreign_bytes > 0; }
  void open_window_with_every_tile(Bytes shared) {
    shared_ = shared;
    test::SmallGraph small(sizes_.size());
    small.add_phase_for_all();
    Graph graph;
    GraphBuilder(small.layout).build(small.window(), Ownership(small.layout), graph);
    caches_.open_window(graph, sizes_);
  }

 private:
  Bytes shared_ = unlimited;
  Machine machine_ = cpu_machine(2);
  std::vector<TileSize> sizes_{3, TileSize{Bytes{100}, Bytes{100}}};
  CoreCaches caches_{machine_, sizes_.size()};
};

TEST_F(TwoCores, ATileIsForeignOnceAfterEachWriteAndToAWriterWhoSharesIt) {
  using enum AccessMode;
  EXPECT_FALSE(is_foreign(0, read));
  EXPECT_FALSE(is_foreign(1, read));  // An input, which nobody has written.
  EXPECT_TRUE(is_foreign(0, update));
  EXPECT_FALSE(is_foreign(0, update));
  EXPECT_TRUE(is_foreign(1, read));
  EXPECT_FALSE(is_foreign(1, read));
  EXPECT_FALSE(is_foreign(0, read));
  EXPECT_TRUE(is_foreign(0, write));
  EXPECT_TRUE(is_foreign(1, write));
}

TEST_F(TwoCores, ATaskMissesNoMoreBytesThanItUses) {
  touch(0, 0, AccessMode::write);
  const auto misses = touch(1, 0, AccessMode::read, 8);
  EXPECT_THAT((std::array{misses.cold_bytes, misses.foreign_bytes}), testing::Each(8));
}

TEST_F(TwoCores, ATileStaysUntilNewerOnesFillTheCacheOrAnotherCoreWritesIt) {
  EXPECT_TRUE(is_cold(0, 0));
  EXPECT_TRUE(is_cold(0, 1));
  EXPECT_FALSE(is_cold(0, 0));
  EXPECT_TRUE(is_cold(1, 0, AccessMode::update));
  EXPECT_FALSE(is_cold(1, 0));
  EXPECT_TRUE(is_cold(0, 0));
  EXPECT_TRUE(is_cold(0, 2));
  EXPECT_TRUE(is_cold(0, 1));
}

TEST_F(TwoCores, TheSharedCacheKeepsItsShareOfWhatWasUsedSince) {
  open_window_with_every_tile(Bytes{150});
  const auto uncached = [&](int core, int tile) {
    return touch(core, tile, AccessMode::read).uncached_bytes;
  };
  EXPECT_EQ(uncached(0, 0), 50);  // It holds half of the footprint.
  EXPECT_EQ(uncached(1, 0), 0);
  EXPECT_EQ(uncached(0, 1), 50);
  EXPECT_EQ(uncached(0, 2), 50);
  EXPECT_EQ(uncached(1, 1), 25);  // Two tiles have been used since.
  EXPECT_EQ(uncached(1, 1), 0);
}

TEST_F(TwoCores, NothingLeavesASharedCacheThatHoldsTheFootprint) {
  open_window_with_every_tile(Bytes{300});
  for (int turn = 0; turn < 12; ++turn) {
    const auto misses = touch(turn % 2, turn % 3, AccessMode::update);
    EXPECT_EQ(misses.cold_bytes, 100);
    EXPECT_EQ(misses.uncached_bytes, 0);
  }
}

TEST(CoreCaches, ACopiedTileIsWarmOnlyUntilLaterCopiesPushItOut) {
  const Machine machine = test::private_machine({1}, 1);
  const std::vector sizes(3, TileSize{Bytes{100}, Bytes{100}});
  test::SmallGraph small(sizes.size());
  small.add_phase_for_all();
  Graph graph;
  GraphBuilder(small.layout).build(small.window(), Ownership(small.layout), graph);
  const auto misses_of_the_first = [&](std::size_t copies) {
    CoreCaches caches(machine, sizes.size());
    caches.open_window(graph, sizes);
    for (const TileId tile : IdRange<TileId>(copies)) {
      caches.copy(DeviceId{0}, {tile, host_memory, MemoryId{1}, Bytes{100}});
    }
    const Access access{TileId{0}, no_id<TaskId>, AccessMode::read};
    const auto misses =
        caches.touch(DeviceId{0}, {Bytes{250}, Bytes{150}}, {.bytes = 100}, {&access, 1}, sizes);
    return std::pair(misses.cold_bytes, misses.uncached_bytes);
  };
  EXPECT_EQ(misses_of_the_first(1), std::pair(0.0, 0.0));
  EXPECT_EQ(misses_of_the_first(2), std::pair(100.0, 25.0));  // 200 bytes have passed since.
}

}  // namespace
}  // namespace podium::sim
