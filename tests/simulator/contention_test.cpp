// Cores that make their own copies, and that get in each other's way. Each case is worked by hand.
#include <gmock/gmock.h>

#include "tests/simulator/support.hpp"

namespace podium::test {
namespace {

using testing::DoubleNear;
using testing::ElementsAre;

auto near(double value) { return DoubleNear(value, 1e-9); }

// A core needs a second to copy a tile, however fast the link is.
MachineModel copying_cores(const Machine& machine) {
  MachineModel model = nominal_model(machine, 1);
  for (const DeviceId id : machine.devices().ids()) {
    const Device& device = machine.devices()[id];
    if (device.is_gpu() || device.memory == host_memory) continue;
    model.shapes.front().devices[id].copy_cost = Seconds{1};
  }
  return model;
}

std::vector<double> starts_of_tasks(const Trial& trial) {
  std::vector<double> starts;
  for (const TraceEvent& task : tasks_of(trial)) starts.push_back(task.start_s);
  return starts;
}

// Too large for two to go in one load.
constexpr std::uint64_t large_tile = 1 << 16;
constexpr double instant_link = 1e-20;

TEST(CoreCopies, ATaskWhoseInputsHaveComeGoesBeforeCopiesThatOthersNeed) {
  SmallGraph graph(3, large_tile);
  graph.add_phase_for_all(4);
  const Trial trial = simulate(graph, copying_cores(private_machine({1}, instant_link)));
  EXPECT_THAT(starts_of_tasks(trial), ElementsAre(near(1), near(6), near(11)));
  EXPECT_THAT(trial.devices.front().transfer_s, near(3));
}

TEST(CoreCopies, SmallOnesGoInOneLoad) {
  SmallGraph graph(3);
  graph.add_phase_for_all(4);
  const Trial trial = simulate(graph, copying_cores(private_machine({1}, instant_link)));
  EXPECT_THAT(starts_of_tasks(trial), ElementsAre(near(3), near(7), near(11)));
}

TEST(CoreCopies, AnIdleCoreCopiesAheadOfASlowLink) {
  SmallGraph graph(1);
  graph.add_phase_for_all();
  EXPECT_EQ(simulate(graph, copying_cores(private_machine({1}, 4))).makespan_s, 4 + 1);
}

// The second core writes tile 1 by 2 s, and is then busy for long. The first needs the tile.
TEST(CoreCopies, OneToTheHostDoesNotWaitForTheCoreThatHoldsIt) {
  Machine machine = cpu_machine(1);
  machine.add_device({.memory = machine.add_memory({}, {Seconds{0}, 400}, false)});
  SmallGraph graph(2);
  graph.add_phase({{.part = 1}});
  graph.add_phase(
      {{.part = 0, .reads = {1}}, {.part = 1, .seconds = 50, .reads = {1}, .updates = false}});
  const Trial trial = simulate(graph, copying_cores(machine));
  EXPECT_THAT(starts_of_tasks(trial), ElementsAre(1, 2, 3));
  EXPECT_EQ(trial.makespan_s, 52);
}

TEST(CoreCopies, LeaveTheTileWarmWhetherOrNotTheyCostAnything) {
  SmallGraph graph(1);
  graph.add_phase({{.part = 0, .bytes = 100}});
  const auto busy = [&](MachineModel model) {
    first_device(model).kinds["small.step"] = {.per_task = Seconds{1}, .per_cold_byte = Seconds{1}};
    return simulate(graph, model).devices.front().busy_s;
  };
  EXPECT_EQ(busy(nominal_model(cpu_machine(1), 1)), 101);
  EXPECT_EQ(busy(nominal_model(private_machine({1}, 1), 1)), 1);
  EXPECT_EQ(busy(copying_cores(private_machine({1}, 1))), 1);
}

TEST(CoreCopies, AGpusOwnEngineMovesWhatLeavesIt) {
  Machine machine = private_machine({1}, 0.25);
  const Link link{Seconds{0}, 400};
  const MemoryId card = machine.add_memory({.on_gpu = true}, link, false);
  machine.set_link(card, MemoryId{1}, link);
  machine.add_device({.memory = card, .gpu = 0});
  SmallGraph graph(2);
  graph.add_phase({{.part = 1}});
  graph.add_phase({{.part = 0, .reads = {1}, .updates = false}});
  EXPECT_THAT(starts_of_tasks(simulate(graph, copying_cores(machine))), ElementsAre(0.25, 1.5));
}

// Each task takes 1 s alone, and 1.5 s while all the other cores work. Returns a task's mean time
// on the first core, over a run in which the first `busy` cores have work throughout.
double crowded_time(const std::vector<double>& slowdowns, std::size_t busy) {
  constexpr std::size_t tasks = 600;
  Machine machine;
  for (const double slowdown : slowdowns) machine.add_device({.slowdown = slowdown});
  MachineModel model = nominal_model(machine, 1);
  for (DeviceModel& core : model.shapes.front().devices) {
    core.kinds["small.step"] = {.per_task = Seconds{1}, .per_crowded_byte = Seconds{0.5 / 64}};
  }
  SmallGraph graph(slowdowns.size());
  std::vector<SmallGraph::Step> steps;
  steps.reserve(busy);
  for (std::size_t part = 0; part < busy; ++part) steps.push_back({.part = part, .bytes = 64});
  for (std::size_t step = 0; step < tasks; ++step) graph.add_phase(steps);
  const Trial trial = simulate(graph, model);
  EXPECT_EQ(trial.status, Status::ok);
  return trial.devices.front().busy_s / tasks;
}

TEST(Crowd, ATaskPaysForTheShareOfTheOtherCoresThatWork) {
  EXPECT_EQ(crowded_time({1}, 1), 1);
  EXPECT_EQ(crowded_time({1, 1}, 1), 1);
  EXPECT_NEAR(crowded_time({1, 1}, 2), 1.5, 0.01);
  EXPECT_NEAR(crowded_time({1, 1, 1}, 3), 1.5, 0.01);
  EXPECT_NEAR(crowded_time({1, 1, 1}, 2), 1.25, 0.01);
}

TEST(Crowd, ASlowedCoreHindersOthersOnlyWhileItsKernelRuns) {
  // The second works for a quarter of the time. The first's jobs meet more or less of that.
  EXPECT_NEAR(crowded_time({1, 4}, 2), 1 + 0.5 / 4, 0.02);
}

TEST(Crowd, CopiesHinderEachOther) {
  constexpr std::size_t tiles = 200;
  SmallGraph graph(tiles, large_tile);
  graph.add_phase_for_all(0);
  MachineModel model = copying_cores(private_machine({1, 1}, instant_link));
  for (DeviceModel& core : model.shapes.front().devices) {
    core.copy_per_crowded_byte = Seconds{0.5 / large_tile};
  }
  EXPECT_NEAR(simulate(graph, model).makespan_s, 1.5 * tiles / 2, 2);
}

}  // namespace
}  // namespace podium::test
