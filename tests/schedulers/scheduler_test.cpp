// Each policy on small cases whose right schedule can be worked out by hand.
#include <gmock/gmock.h>

#include "tests/drivers/audited_driver.hpp"
#include "tests/drivers/random_case.hpp"
#include "tests/drivers/small_graph.hpp"

namespace podium::test {
namespace {

using testing::ElementsAre;

constexpr double close = 1e-3;
constexpr double free_link = 1e-9;

struct Outcome {
  IdVector<TaskId, AuditedDriver::Execution> tasks;
  double makespan;
  std::uint64_t bytes_moved;

  std::vector<std::size_t> devices() const {
    std::vector<std::size_t> numbers;
    for (const auto& task : tasks) numbers.push_back(index(task.device));
    return numbers;
  }
};

Outcome run(std::string_view spec, const SmallGraph& graph, const Machine& machine) {
  const auto policy = make_scheduler(spec);
  AuditedDriver driver(graph.layout, machine, *policy);
  auto tasks = driver.run(graph.window());
  return {std::move(tasks), driver.now().count(), driver.report().bytes_moved};
}

SmallGraph independent_chains(std::size_t parts, int length, std::size_t row = 1 << 20) {
  SmallGraph graph(parts, 100, row);
  for (int k = 0; k < length; ++k) graph.add_phase_for_all();
  return graph;
}

TEST(RoundRobin, DealsInTurn) {
  EXPECT_THAT(run("round-robin", independent_chains(5, 1), cpu_machine(3)).devices(),
              ElementsAre(0, 1, 2, 0, 1));
}

TEST(Random, DrawsInProportionToSpeed) {
  const Outcome outcome = run("random", independent_chains(50, 20), private_machine({1, 3}, 1));
  EXPECT_NEAR(static_cast<double>(std::ranges::count(outcome.devices(), 0)), 750, 55);  // 4 sigma.
}

// Four short tasks, and listed last, a chain as long as all of them.
TEST(Schedulers, StartTheCriticalPathFirst) {
  SmallGraph graph(5);
  graph.add_phase_for_all();
  for (int k = 0; k < 3; ++k) graph.add_phase({{.part = 4}});
  for (const char* spec : {"eager", "work-stealing", "eft"}) {
    EXPECT_LE(run(spec, graph, cpu_machine(2)).tasks[TaskId{4}].start.count(), close) << spec;
  }
  EXPECT_NEAR(run("eager", graph, cpu_machine(2)).makespan, 4, close);
  EXPECT_NEAR(run("work-stealing", graph, cpu_machine(2)).makespan, 4, close);
}

TEST(Schedulers, ThoseThatKnowSpeedsReachTheOptimumOnUnequalDevices) {
  const SmallGraph graph = independent_chains(8, 1);
  for (const char* spec : {"work-stealing", "static", "static:layout=cyclic", "bsp", "eft"}) {
    EXPECT_NEAR(run(spec, graph, private_machine({1, 3}, free_link)).makespan, 6, close) << spec;
  }
  EXPECT_NEAR(run("round-robin", graph, private_machine({1, 3}, free_link)).makespan, 12, close);
}

TEST(Schedulers, ThoseThatKnowLocalityMoveEachTileOnce) {
  const SmallGraph graph = independent_chains(6, 10);
  for (const char* spec : {"work-stealing", "static", "bsp", "eft"}) {
    EXPECT_EQ(run(spec, graph, private_machine({1, 1}, 0.9)).bytes_moved, 600U) << spec;
  }
}

TEST(WorkStealing, EvensOutALoadThatStartsOnOneDevice) {
  SmallGraph graph(8);
  graph.add_phase({{0}, {1}, {2}, {3}});
  EXPECT_NEAR(run("work-stealing", graph, cpu_machine(2)).makespan, 2, close);
  EXPECT_NEAR(run("work-stealing", graph, private_machine({1, 1}, free_link)).makespan, 2, close);
  EXPECT_NEAR(run("static", graph, cpu_machine(2)).makespan, 4, close);
}

TEST(WorkStealing, ASlowThiefLeavesWhatItWouldFinishLate) {
  SmallGraph graph(12);
  graph.add_phase({{0}, {1}, {2}});
  EXPECT_THAT(run("work-stealing", graph, private_machine({1, 5}, free_link)).devices(),
              ElementsAre(0, 0, 0));
}

// Parts 9 to 11 start on the slow device, which asks for the third a second before the other is
// ready to steal. Taking it would end the window at 9.
TEST(WorkStealing, ASlowOwnerLeavesItsLastTaskToAFasterThief) {
  SmallGraph graph(12);
  graph.add_phase({{0}, {1}, {2}, {3}, {4}, {9}, {10}, {11}});
  EXPECT_NEAR(run("work-stealing", graph, private_machine({1, 3}, free_link)).makespan, 6, close);
}

// The slow device steals two of nine parts. With a third of its own it would need 9.6.
TEST(WorkStealing, ASlowDeviceGivesUpAPartWhenItsTheftsNoLongerPay) {
  SmallGraph nine(12);
  nine.add_phase({{0}, {1}, {2}, {3}, {4}, {5}, {6}, {7}, {8}});
  SmallGraph ten(12);
  ten.add_phase({{0}, {1}, {2}, {3}, {4}, {5}, {6}, {7}, {8}, {9}});
  const Machine machine = private_machine({1, 3.2}, free_link);
  const auto policy = make_scheduler("work-stealing");
  AuditedDriver driver(nine.layout, machine, *policy);
  driver.run(nine.window());
  EXPECT_NEAR(driver.now().count(), 7, close);
  driver.run(ten.window());
  EXPECT_NEAR(driver.now().count(), 7 + 8, close);
}

// The fast device holds two tiles, and has both places taken when the slow one asks.
TEST(WorkStealing, ASlowOwnerDoesNotWaitForAThiefWithNoRoom) {
  SmallGraph graph(12);
  graph.add_phase({{0}, {1}, {2}, {3}, {4}, {9}, {10}, {11}});
  const Outcome outcome =
      run("work-stealing", graph, private_machine({1, 3}, free_link, Bytes{200}));
  EXPECT_EQ(std::ranges::count(outcome.devices(), 1), 3);
}

// The fast device has as much as it can do, so each upload but the first is hidden by a task.
TEST(WorkStealing, ASlowOwnerFetchesAheadWhatNoThiefWouldFinishSooner) {
  const Outcome outcome =
      run("work-stealing", independent_chains(12, 1), private_machine({1, 3}, 0.5));
  EXPECT_NEAR(outcome.makespan, 9.5, close);
}

TEST(Static, BlocksAreCompact) {
  EXPECT_THAT(run("static", independent_chains(16, 1, 4), cpu_machine(4)).devices(),
              ElementsAre(0, 0, 2, 2, 0, 0, 2, 2, 1, 1, 3, 3, 1, 1, 3, 3));
}

TEST(Static, CyclicRepeatsAGridOfDevices) {
  EXPECT_THAT(run("static:layout=cyclic", independent_chains(16, 1, 4), cpu_machine(4)).devices(),
              ElementsAre(0, 2, 0, 2, 1, 3, 1, 3, 0, 2, 0, 2, 1, 3, 1, 3));
  EXPECT_THAT(
      run("static:layout=cyclic,block=2", independent_chains(8, 1), cpu_machine(2)).devices(),
      ElementsAre(0, 0, 1, 1, 0, 0, 1, 1));
  EXPECT_THAT(
      run("static:layout=cyclic", independent_chains(8, 1), private_machine({1, 3}, 1)).devices(),
      ElementsAre(0, 0, 0, 1, 0, 0, 0, 1));
}

TEST(Static, RunsFirstAShortTaskThatAnotherDeviceWaitsFor) {
  SmallGraph graph(4);
  graph.add_phase({{0, 10}, {1, 1}});
  graph.add_phase({{.part = 2, .seconds = 8, .reads = {1}}});
  EXPECT_NEAR(run("static", graph, cpu_machine(2)).makespan, 11, close);
}

TEST(Bsp, WaitsForTheWholePhaseWhereOthersDoNot) {
  SmallGraph graph(2);
  graph.add_phase({{0, 3}, {1, 1}});
  graph.add_phase({});
  graph.add_phase({{0, 1}, {1, 3}});
  EXPECT_NEAR(run("bsp", graph, cpu_machine(2)).makespan, 6, close);
  EXPECT_NEAR(run("static", graph, cpu_machine(2)).makespan, 4, close);
}

TEST(Bsp, BalancesWithinAPhaseUnlessToldNotTo) {
  SmallGraph graph(8);
  graph.add_phase({{0}, {1}, {2}, {3}});
  EXPECT_NEAR(run("bsp", graph, cpu_machine(2)).makespan, 2, close);
  EXPECT_NEAR(run("bsp:steal=false", graph, cpu_machine(2)).makespan, 4, close);
}

TEST(Eft, MovesDataOnlyWhenThatIsQuickerThanWaiting) {
  SmallGraph graph(3);
  graph.add_phase({{0}});
  graph.add_phase(
      {{.part = 1, .reads = {0}, .updates = false}, {.part = 2, .reads = {0}, .updates = false}});
  EXPECT_THAT(run("eft", graph, private_machine({1, 1}, 0.1)).devices(), ElementsAre(0, 0, 1));
  EXPECT_THAT(run("eft", graph, private_machine({1, 1}, 2)).devices(), ElementsAre(0, 0, 0));
}

}  // namespace
}  // namespace podium::test
