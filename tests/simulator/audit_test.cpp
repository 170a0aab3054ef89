// The check of a simulated schedule catches wrong ones, and its bound is the one that it claims.
#include "drivers/simulator/audit.hpp"

#include <gmock/gmock.h>

#include "tests/simulator/support.hpp"

namespace podium::test {
namespace {

using testing::HasSubstr;

// A task of 1 s, and one of 2 s on another part that reads what it wrote.
std::string problem_with(std::size_t ranks, const std::vector<std::pair<int, double>>& starts) {
  SmallGraph small(2);
  small.add_phase({{.part = 0}});
  small.add_phase({{.part = 1, .seconds = 2, .reads = {0}}});
  const MachineModel model = nominal_model(cpu_machine(2), ranks);
  const sim::Fleet fleet(model, small.layout, nullptr, {});
  std::vector<Graph> graphs(ranks);
  std::vector<sim::Timetable> timetables(ranks);
  IdVector<RankId, const sim::Timetable*> all;
  for (std::size_t rank = 0; rank < ranks; ++rank) {
    const Ownership ownership(small.layout, {RankId{0}, make_id<RankId>(ranks - 1)},
                              make_id<RankId>(rank));
    GraphBuilder(small.layout).build(small.window(), ownership, graphs[rank]);
    timetables[rank].open_window(graphs[rank]);
    all.add(&timetables[rank]);
  }
  for (const auto& [task, start] : starts) {
    timetables[task % ranks].note(make_id<TaskId>(task / ranks),
                                  {Seconds{start}, Seconds{start + 1 + task}});
  }
  sim::Audit audit(fleet);
  audit.add_window(all);
  EXPECT_EQ(audit.lower_bound(), Seconds{3});
  return audit.problem();
}

TEST(Audit, FindsATaskThatStartedEarlyOrRanTwiceOrNever) {
  for (const std::size_t ranks : {1, 2}) {
    EXPECT_EQ(problem_with(ranks, {{0, 0}, {1, 1}}), "");
    EXPECT_THAT(problem_with(ranks, {{0, 0}, {1, 0.99}}),
                HasSubstr("before its inputs were ready"));
    EXPECT_THAT(problem_with(ranks, {{0, 0}, {1, 1}, {1, 3}}), HasSubstr("tasks ran, of"));
    EXPECT_THAT(problem_with(ranks, {{0, 0}}), HasSubstr("tasks ran, of"));
  }
  EXPECT_THAT(problem_with(1, {{0, 0}, {0, 0}}), HasSubstr("task 1 never ran"));
}

TEST(Audit, TheBoundSpreadsWorkOverUnequalDevices) {
  SmallGraph graph(8);
  graph.add_phase_for_all();
  Machine machine = cpu_machine(1);
  machine.add_device({.slowdown = 3});
  const Trial trial = simulate(graph, nominal_model(machine, 1), 2);
  EXPECT_NEAR(trial.lower_bound_s, 2 * 8 / (1 + 1 / 3.0), 1e-9);
  EXPECT_NEAR(trial.makespan_s, 2 * 4 * 3, 1e-9);
}

TEST(Audit, ADeviceThatSpeedsUpLowersOnlyItsOwnShareOfTheBound) {
  const auto bound = [](std::size_t tasks, double slowdown) {
    SmallGraph graph(tasks);
    graph.add_phase_for_all();
    Machine machine = cpu_machine(1);
    machine.add_device({.slowdown = slowdown});
    MachineModel model = nominal_model(machine, 1);
    model.shapes.front().devices.back().changes = {{Seconds{0}, 0.25}};
    return simulate(graph, model).lower_bound_s;
  };
  EXPECT_NEAR(bound(1, 100), 1, 1e-9);
  EXPECT_NEAR(bound(1, 1), 0.25, 1e-9);
  EXPECT_NEAR(bound(10, 1), 10.0 / (1 + 4), 1e-9);
}

}  // namespace
}  // namespace podium::test
