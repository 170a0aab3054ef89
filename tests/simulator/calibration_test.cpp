#include <gmock/gmock.h>

#include <algorithm>
#include <cmath>
#include <numbers>

#include "drivers/calibration/cache_probe.hpp"
#include "drivers/calibration/crowding.hpp"
#include "drivers/calibration/linear_fit.hpp"
#include "drivers/calibration/model_fit.hpp"
#include "drivers/calibration/model_text.hpp"
#include "drivers/live/live_driver.hpp"
#include "suite/machine_file.hpp"
#include "suite/text_file.hpp"
#include "tests/drivers/random_case.hpp"
#include "tests/drivers/small_graph.hpp"
#include "tests/support/serial_run.hpp"
#include "workloads/jacobi/jacobi.hpp"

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
    sums.tasks[DeviceId{0}][{.kind = "solve", .size = size}] = {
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
  const MachineModel model = fit_model(cpu_machine(2), {Bytes{1 << 20}}, trials);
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
    sums.tasks[DeviceId{0}][{.kind = "sweep", .coldness = 3, .foreignness = quarters}] = {
        .count = 1,
        .work = {0, 1e6},
        .cold_bytes = 1e6,
        .foreign_bytes = foreign,
        .seconds = 1e6 / 20e9 + foreign / 10e9};
    sums.trial = {.scheduler = std::to_string(quarters),
                  .makespan_s = 1,
                  .decision_s = 1000 * 200e-9 + sums.handovers * 50e-9};
  }
  const MachineModel model = fit_model(cpu_machine(2), {Bytes{1 << 20}}, trials);
  const KindTimes& times = model.shapes.at(0).devices.front().kinds.at("sweep");
  EXPECT_THAT(times.per_byte.count(), near(1 / 20e9));
  EXPECT_THAT(times.per_foreign_byte.count(), near(1 / 10e9));
  EXPECT_THAT(model.overheads.per_handover.count(), near(50e-9));
}

TEST(ModelFit, PricesMemoryFromTheTasksWhoseTilesWereEvicted) {
  TrialSums sums;
  for (const auto& [cold, uncached] : {std::pair{0, 0}, {1, 0}, {1, 1}}) {
    sums.tasks[DeviceId{0}][{.kind = "sweep", .coldness = 3 * cold, .uncachedness = 3 * uncached}] =
        {.count = 1,
         .work = {0, 1e6},
         .cold_bytes = cold * 1e6,
         .uncached_bytes = uncached * 1e6,
         .seconds = 1e6 / 20e9 + cold * 1e6 / 30e9 + uncached * 1e6 / 5e9};
  }
  const MachineModel model =
      fit_model(cpu_machine(1), {Bytes{1 << 20}, Bytes{1 << 24}}, {&sums, 1});
  const DeviceModel& core = model.shapes.at(0).devices.front();
  EXPECT_EQ(core.shared_cache, Bytes{1 << 24});
  EXPECT_THAT(core.kinds.at("sweep").per_cold_byte.count(), near(1 / 30e9));
  EXPECT_THAT(core.kinds.at("sweep").per_uncached_byte.count(), near(1 / 5e9));
}

// Tasks of 1 MB, which take 100 us, 20 us more if foreign, and 30 us more if crowded.
void add_sweeps(TaskTable& table, int count, bool is_foreign, bool is_crowded, double luck) {
  const double bytes = count * 1e6;
  table[{.kind = "sweep", .foreignness = is_foreign ? 3 : 0, .crowding = is_crowded ? 3 : 0}] = {
      .count = static_cast<double>(count),
      .work = {0, bytes},
      .foreign_bytes = is_foreign ? bytes : 0,
      .crowded_bytes = is_crowded ? bytes : 0,
      .seconds = luck * count * (100e-6 + (is_foreign ? 20e-6 : 0) + (is_crowded ? 30e-6 : 0))};
}

TEST(ModelFit, ASlowDeviceIsNotBlamedOnTheMissesThatItHappenedToMeet) {
  constexpr double unlucky = 1.5;
  std::vector<TrialSums> trials(3);
  for (TrialSums& sums : trials) {
    add_sweeps(sums.tasks[DeviceId{0}], 70, false, false, 1);
    add_sweeps(sums.tasks[DeviceId{0}], 20, false, true, 1);
    add_sweeps(sums.tasks[DeviceId{0}], 10, true, false, 1);
    add_sweeps(sums.tasks[DeviceId{1}], 20, false, false, unlucky);
    add_sweeps(sums.tasks[DeviceId{1}], 60, true, false, unlucky);
  }
  const MachineModel model = fit_model(cpu_machine(2), {}, trials);
  const KindTimes& times = model.shapes.at(0).devices.front().kinds.at("sweep");
  EXPECT_THAT(times.per_foreign_byte / times.per_byte, near(0.2));
  EXPECT_THAT(times.per_crowded_byte / times.per_byte, near(0.3));
  // With no luck, the first device would need 10.8 ms and the second 9.2 ms.
  EXPECT_THAT(times.per_byte.count(), near(100e-12 * (10.8 + unlucky * 9.2) / 20));
  // Two normal draws differ, on average, by 2 / sqrt(pi) deviations.
  EXPECT_THAT(model.device_noise * 2 * std::numbers::inv_sqrtpi, near(std::log(unlucky)));
}

// As in md, whose first searches are quick, and come before any tile has changed hands.
TEST(ModelFit, ASlowStageIsNotBlamedOnItsMisses) {
  TrialSums sums;
  for (const int quarters : {0, 1, 2, 3}) {
    const int stage = quarters / 2;
    sums.tasks[DeviceId{0}][{.kind = "search", .stage = stage, .foreignness = quarters}] = {
        .count = 1,
        .work = {3e6, 1e5},
        .foreign_bytes = quarters * 25e3,
        .seconds = 250e-6 + stage * 50e-6};
  }
  const MachineModel model = fit_model(cpu_machine(1), {}, {&sums, 1});
  EXPECT_EQ(model.shapes.at(0).devices.front().kinds.at("search").per_foreign_byte.count(), 0);
}

TEST(ModelFit, WhatTellsWorkloadsApartIsNotLuck) {
  std::vector<TrialSums> trials;
  for (const int size : {10, 14}) {
    const double flops = 1 << size;
    for (const double luck : {0.9, 1.0, 2.0}) {
      TrialSums& sums = trials.emplace_back(TrialSums{.trial = {.workload = std::to_string(size)}});
      sums.tasks[DeviceId{0}][{.kind = "solve", .size = size}] = {
          .count = 1, .work = {flops, 1}, .seconds = luck * (5e-6 + 1e-9 * flops)};
    }
  }
  const MachineModel model = fit_model(cpu_machine(1), {}, trials);
  const KindTimes& times = model.shapes.at(0).devices.front().kinds.at("solve");
  EXPECT_THAT(times.per_task.count(), near(5e-6));
  EXPECT_THAT(times.per_flop.count(), near(1e-9));
  EXPECT_EQ(model.device_noise, 0);
}

TEST(ModelFit, PricesCopiesThatHadCompanyApart) {
  TrialSums sums;
  for (const auto& [size, crowding] : {std::pair{10, 0}, {20, 0}, {20, 3}}) {
    const double bytes = 1 << size;
    const double crowded = crowding > 0 ? bytes : 0;
    sums.copies[{size, crowding}] = {1, bytes, crowded, 20e-6 + bytes / 8e9 + crowded / 16e9};
  }
  const Machine machine = resolve_machine("fast-slow", Node{.cores = 2});
  const DeviceModel core = fit_model(machine, {}, {&sums, 1}).shapes.at(0).devices.front();
  EXPECT_THAT(core.copy_cost.count(), near(20e-6));
  EXPECT_THAT(core.copy_per_byte.count(), near(1 / 8e9));
  EXPECT_THAT(core.copy_per_crowded_byte.count(), near(1 / 16e9));
}

TEST(Crowding, IsTheMeanShareOfTheOtherCoresAtWork) {
  const auto span = [](double start, double end) {
    return Span{Seconds{start}, Seconds{end - start}};
  };
  const std::array work{span(0, 4), span(1, 2), span(1, 8), span(8, 9), span(9, 9)};
  const Crowding crowding(work, 3);
  std::vector<double> shares(work.size());
  std::ranges::transform(work, shares.begin(), [&](Span one) { return crowding.during(one); });
  EXPECT_THAT(shares, ElementsAre(near(4.0 / 8), near(1), near(4.0 / 14), 0, 0));
  EXPECT_EQ(Crowding({work.data(), 1}, 1).during(work[0]), 0);
}

TEST(TrialTally, EvictsForOneTaskInSixIfThatIsWorthWhileAndKeepsTheData) {
  if (!can_evict()) GTEST_SKIP() << "this processor cannot evict";
  const Machine machine = cpu_machine(1);
  const Layout layout;
  std::vector tile(1000, std::byte{7});
  const Access access{TileId{0}, no_id<TaskId>, AccessMode::update};
  const std::array addresses{tile.data()};
  std::array sizes{TileSize{Bytes{1000}, Bytes{1000}}};
  const TaskContext context{.accesses = {&access, 1}, .addresses = addresses, .sizes = sizes};
  const auto evictions = [&](Bytes shared, double bytes_of_work) {
    const TrialTally tally(machine, layout, {Bytes{1 << 20}, shared}, 1);
    int count = 0;
    for (const TaskId task : IdRange<TaskId>(6000)) {
      if (tally.core_evicts(task, {.bytes = bytes_of_work}, context)) ++count;
    }
    return count;
  };
  EXPECT_NEAR(evictions(Bytes{1 << 24}, 1000), 1000, 100);
  EXPECT_EQ(evictions(Bytes{1 << 24}, 100), 0);
  EXPECT_EQ(evictions(unlimited, 1000), 0);
  EXPECT_THAT(tile, testing::Each(std::byte{7}));
}

// All that one core did in a live trial of a Jacobi solver, whose tiles fit its cache.
std::pair<TaskSums, CopySums> watch_one_core(const Machine& machine) {
  const auto workload = test::make_workload(jacobi_workload(), "jacobi:n=64,tile=16,steps=4");
  TrialTally tally(machine, workload->layout(), {}, 1);
  const Topology topology;
  Trial trial;
  LiveDriver(*workload, machine, topology)
      .run(*test::make_scheduler("eager"), {.observer = &tally}, trial);
  const TrialSums sums = tally.sum_up(trial);
  TaskSums tasks;
  for (const auto& [key, more] : sums.tasks.at(DeviceId{0})) tasks += more;
  CopySums copies;
  for (const auto& [key, more] : sums.copies) {
    copies.bytes += more.bytes;
    copies.crowded_bytes += more.crowded_bytes;
  }
  EXPECT_EQ(tasks.count, trial.tasks);
  EXPECT_EQ(copies.bytes, trial.bytes_moved);
  return {tasks, copies};
}

TEST(TrialTally, SeesEveryTaskAndCopyAndThatCopiesWarmTheCache) {
  const TaskSums on_host = watch_one_core(cpu_machine(1)).first;
  const auto [tasks, copies] = watch_one_core(test::private_machine({1}, 1e-8));
  EXPECT_GT(copies.bytes, 0);
  EXPECT_LT(tasks.cold_bytes, on_host.cold_bytes);
  EXPECT_EQ(tasks.crowded_bytes + copies.crowded_bytes, 0);
}

// Hits take 9 ps a byte, and misses that much more.
std::vector<Sweep> sweeps_of(double capacity, double extra) {
  std::vector<Sweep> sweeps;
  for (const double bytes : {6e6, 8e6, 12e6, 16e6, 24e6, 32e6, 48e6, 64e6, 96e6, 128e6}) {
    sweeps.push_back({bytes, 9e-12 + extra * std::max(0.0, bytes - capacity) / bytes});
  }
  return sweeps;
}

TEST(CacheProbe, FindsTheCapacityThatMadeTheSweeps) {
  for (const double capacity : {7e6, 18e6, 70e6}) {
    const auto found = static_cast<double>(fit_shared_cache(sweeps_of(capacity, 25e-12)).count);
    EXPECT_NEAR(found, capacity, 0.03 * capacity);
  }
}

TEST(CacheProbe, FindsNoneIfLargeSweepsAreHardlySlower) {
  EXPECT_EQ(fit_shared_cache(sweeps_of(18e6, 1e-12)), unlimited);
  EXPECT_EQ(fit_shared_cache(sweeps_of(500e6, 25e-12)), unlimited);
  EXPECT_EQ(fit_shared_cache({}), unlimited);
}

TEST(ModelText, ReadsBackAsTheSameMachineWithItsFiguresToFourDigits) {
  const Machine machine = resolve_machine("fast-slow", Node{.cores = 2});
  MachineModel model = nominal_model(machine, 1);
  model.overheads.per_call = Seconds{123.456e-9};
  model.overheads.per_handover = Seconds{45e-9};
  model.shapes[0].devices.back().shared_cache = Bytes{777 << 10};
  const std::string odd_name = "a \"quoted\"\nkind";
  model.shapes[0].devices.back().kinds[odd_name] = {
      Seconds{3e-6},    Seconds{1 / 7e9}, Seconds{0},      Seconds{1 / 11e9},
      Seconds{1 / 5e9}, Seconds{1 / 3e9}, Seconds{1 / 2e9}};
  model.shapes[0].devices.back().copy_per_crowded_byte = Seconds{1 / 9e9};
  const TextFile file("m.toml", to_toml(model, "one\ntwo", {"a remark\n[[device]]"}));

  EXPECT_EQ(read_machine(file, Node{.cores = 2}).identity(), machine.identity());
  const MachineModel again = read_model(file, {});
  EXPECT_THAT(again.overheads.per_call.count(), near(123.456e-9));
  EXPECT_THAT(again.overheads.per_handover.count(), near(45e-9));
  EXPECT_EQ(again.shapes.at(0).devices.back().shared_cache, Bytes{777 << 10});
  const KindTimes& times = again.shapes.at(0).devices.back().kinds.at(odd_name);
  EXPECT_THAT((std::array{times.per_task.count(), times.per_flop.count(), times.per_byte.count(),
                          times.per_cold_byte.count(), times.per_foreign_byte.count(),
                          times.per_uncached_byte.count(), times.per_crowded_byte.count()}),
              ElementsAre(near(3e-6), near(1 / 7e9), 0, near(1 / 11e9), near(1 / 5e9),
                          near(1 / 3e9), near(1 / 2e9)));
  EXPECT_THAT(again.shapes.at(0).devices.back().copy_per_crowded_byte.count(), near(1 / 9e9));
}

}  // namespace
}  // namespace podium::calibration
