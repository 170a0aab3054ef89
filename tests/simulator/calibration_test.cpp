#include <gmock/gmock.h>

#include <algorithm>

#include "drivers/calibration/linear_fit.hpp"
#include "drivers/calibration/model_fit.hpp"
#include "drivers/calibration/model_text.hpp"
#include "drivers/simulator/core_caches.hpp"
#include "suite/machine_file.hpp"
#include "suite/text_file.hpp"

namespace podium::calibration {
namespace {

using testing::DoubleNear;
using testing::ElementsAre;

auto near(double value) { return DoubleNear(value, 1e-3 * value); }

TEST(LinearFit, FindsThePricesThatMadeThePoints) {
  std::vector<Point> points;
  for (const double size : {1, 2, 5, 9}) {
    for (const double cold : {0, 3}) points.push_back({{size, 1, cold}, 2 * size + 7 + cold / 2});
  }
  EXPECT_THAT(fit_terms(points), ElementsAre(near(2), near(7), near(0.5), 0, 0));
}

TEST(LinearFit, PointsOfOneSizeGoWhollyToTheFirstTerm) {
  const std::vector<Point> points{{{100, 1}, 50}, {{101, 1}, 49.5}, {{99, 1}, 50.5}};
  EXPECT_THAT(fit_terms(points), ElementsAre(near(0.5), 0, 0, 0, 0));
}

TEST(LinearFit, NoPriceIsNegative) {
  const std::vector<Point> points{{{1, 1}, 1}, {{2, 1}, 5}, {{3, 1}, 9}};  // 4x - 3
  EXPECT_THAT(fit_terms(points), ElementsAre(near(38.0 / 14), 0, 0, 0, 0));
  EXPECT_THAT(fit_terms({}), testing::Each(0));
}

// Of a core that needs 1 us a task and 1 ns a flop, 200 ns a call, and 10 ns a lookup.
TrialSums sums_of(const std::string& scheduler, std::uint64_t lookups, double disturbance = 1) {
  TrialSums sums{.effort = {1000, lookups}};
  for (const int size : {10, 12, 14}) {
    const double flops = 1 << size;
    sums.tasks[{.kind = "solve", .size = size}] = {
        .count = 50, .work = {50 * flops, 50}, .seconds = disturbance * 50 * (1e-6 + 1e-9 * flops)};
  }
  sums.trial = {.scheduler = scheduler,
                .makespan_s = 1,
                .decision_s = disturbance * (1000 * 200e-9 + static_cast<double>(lookups) * 10e-9)};
  return sums;
}

TEST(ModelFit, RecoversAKnownMachineThoughSomeTrialsWereDisturbed) {
  const std::vector trials{sums_of("a", 0),     sums_of("a", 0, 5),     sums_of("a", 0),
                           sums_of("b", 50000), sums_of("b", 50000, 9), sums_of("b", 50000)};
  const MachineModel model = fit_model(cpu_machine(2), Bytes{1 << 20}, trials);
  for (const DeviceModel& device : model.shapes.at(0).devices) {
    EXPECT_THAT(device.kinds.at("solve").per_task.count(), near(1e-6));
    EXPECT_THAT(device.kinds.at("solve").per_flop.count(), near(1e-9));
  }
  EXPECT_THAT(model.overheads.per_call.count(), near(200e-9));
  EXPECT_THAT(model.overheads.per_lookup.count(), near(10e-9));
}

TEST(ModelFit, PricesWhatPassesBetweenCoresApartFromOtherMisses) {
  std::vector<TrialSums> trials;
  for (const int quarters : {0, 1, 3}) {
    const double foreign = quarters * 250e3;
    TrialSums& sums =
        trials.emplace_back(TrialSums{.effort = {1000, 0}, .handovers = 400.0 * quarters});
    sums.tasks[{.kind = "sweep", .coldness = 3, .foreignness = quarters}] = {
        .count = 1,
        .work = {0, 1e6},
        .cold_bytes = 1e6,
        .foreign_bytes = foreign,
        .seconds = 1e6 / 20e9 + foreign / 10e9};
    sums.trial = {.scheduler = std::to_string(quarters),
                  .makespan_s = 1,
                  .decision_s = 1000 * 200e-9 + sums.handovers * 50e-9};
  }
  const MachineModel model = fit_model(cpu_machine(2), Bytes{1 << 20}, trials);
  const KindTimes& times = model.shapes.at(0).devices.front().kinds.at("sweep");
  EXPECT_THAT(times.per_byte.count(), near(1 / 20e9));
  EXPECT_THAT(times.per_foreign_byte.count(), near(1 / 10e9));
  EXPECT_THAT(model.overheads.per_handover.count(), near(50e-9));
}

TEST(ModelText, ReadsBackAsTheSameMachineWithItsFiguresToFourDigits) {
  const Machine machine = resolve_machine("fast-slow", Node{.cores = 2});
  MachineModel model = nominal_model(machine, 1);
  model.overheads.per_call = Seconds{123.456e-9};
  model.overheads.per_handover = Seconds{45e-9};
  const std::string odd_name = "a \"quoted\"\nkind";
  model.shapes[0].devices.back().kinds[odd_name] = {Seconds{3e-6}, Seconds{1 / 7e9}, Seconds{0},
                                                    Seconds{1 / 11e9}, Seconds{1 / 5e9}};
  const TextFile file("m.toml", to_toml(model, "one\ntwo", {"a remark\n[[device]]"}));

  EXPECT_EQ(read_machine(file, Node{.cores = 2}).identity(), machine.identity());
  const MachineModel again = read_model(file, {});
  EXPECT_THAT(again.overheads.per_call.count(), near(123.456e-9));
  EXPECT_THAT(again.overheads.per_handover.count(), near(45e-9));
  const KindTimes& times = again.shapes.at(0).devices.back().kinds.at(odd_name);
  EXPECT_THAT((std::array{times.per_task.count(), times.per_flop.count(), times.per_byte.count(),
                          times.per_cold_byte.count(), times.per_foreign_byte.count()}),
              ElementsAre(near(3e-6), near(1 / 7e9), 0, near(1 / 11e9), near(1 / 5e9)));
}

// Two cores, whose caches hold two of the three tiles.
class CoreCaches : public testing::Test {
 protected:
  sim::CoreCaches::Misses touch(int core, int tile, AccessMode mode, double bytes = 100) {
    const Access access{make_id<TileId>(tile), no_id<TaskId>, mode};
    return caches_.touch(make_id<DeviceId>(core), Bytes{250}, {.bytes = bytes}, {&access, 1},
                         sizes_);
  }
  bool is_cold(int core, int tile, AccessMode mode = AccessMode::read) {
    return touch(core, tile, mode).cold_bytes > 0;
  }
  bool is_foreign(int core, AccessMode mode) { return touch(core, 0, mode).foreign_bytes > 0; }

 private:
  Machine machine_ = cpu_machine(2);
  std::vector<TileSize> sizes_{3, TileSize{Bytes{100}, Bytes{100}}};
  sim::CoreCaches caches_{machine_, sizes_.size()};
};

TEST_F(CoreCaches, ATileIsForeignOnceAfterEachWriteAndToAWriterWhoSharesIt) {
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

TEST_F(CoreCaches, ATaskMissesNoMoreBytesThanItUses) {
  touch(0, 0, AccessMode::write);
  const auto misses = touch(1, 0, AccessMode::read, 8);
  EXPECT_THAT((std::array{misses.cold_bytes, misses.foreign_bytes}), testing::Each(8));
}

TEST_F(CoreCaches, ATileStaysUntilNewerOnesFillTheCacheOrAnotherCoreWritesIt) {
  EXPECT_TRUE(is_cold(0, 0));
  EXPECT_TRUE(is_cold(0, 1));
  EXPECT_FALSE(is_cold(0, 0));
  EXPECT_TRUE(is_cold(1, 0, AccessMode::update));
  EXPECT_FALSE(is_cold(1, 0));
  EXPECT_TRUE(is_cold(0, 0));
  EXPECT_TRUE(is_cold(0, 2));
  EXPECT_TRUE(is_cold(0, 1));
}

}  // namespace
}  // namespace podium::calibration
