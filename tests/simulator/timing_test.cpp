// Each thing that the simulator models, on a case that can be worked out by hand.
#include <fmt/core.h>
#include <gmock/gmock.h>

#include <cmath>
#include <map>

#include "drivers/simulator/model_times.hpp"
#include "tests/simulator/support.hpp"

namespace podium::test {
namespace {

using testing::HasSubstr;

SmallGraph independent(std::size_t parts, double seconds = 1) {
  SmallGraph graph(parts);
  graph.add_phase_for_all(seconds);
  return graph;
}

TEST(Simulator, ATaskTakesTheLongerOfItsFlopsAtItsPrecisionAndItsBytes) {
  MachineModel model = nominal_model(cpu_machine(1), 1);
  first_device(model).flops_per_second = {100, 10, 400, 20};
  first_device(model).bytes_per_second = 50;
  first_device(model).kinds["measured"] = {Seconds{1}, Seconds{0.5}, Seconds{0.25}};
  const Layout layout{.kinds = {{"single"},
                                {"double", nullptr, Arithmetic::f64},
                                {"tensor", nullptr, Arithmetic::tf32},
                                {"measured"}}};
  const sim::ModelTimes times(model.shapes.front(), layout, nullptr);
  const auto seconds = [&](std::size_t kind) {
    return times.of({.kind = make_id<KindId>(kind), .work = {800, 200}}, DeviceId{0}).count();
  };
  EXPECT_EQ(seconds(0), 8);
  EXPECT_EQ(seconds(1), 80);
  EXPECT_EQ(seconds(2), 4);
  EXPECT_EQ(seconds(3), 1 + 400 + 50);
}

TEST(Simulator, ASecondStreamHidesLaunchCosts) {
  const auto makespan = [](std::size_t streams) {
    Machine machine;
    machine.add_device({.lookahead = streams, .streams = streams});
    MachineModel model = nominal_model(machine, 1);
    first_device(model).launch_cost = Seconds{0.25};
    return simulate(independent(4), model).makespan_s;
  };
  EXPECT_EQ(makespan(1), 5);
  EXPECT_EQ(makespan(2), 4.25);
}

TEST(Simulator, ATaskWaitsForTheStreamThatWasPicked) {
  struct OneStream : ByPart {
    void on_window(View& view) override {
      for (const TaskId task : IdRange<TaskId>(view.task_count())) view.pick_stream(task, 1);
      ByPart::on_window(view);
    }
  };
  Machine machine;
  const MemoryId memory = machine.add_memory({}, {Seconds{0}, 1e30}, false);
  machine.add_device({.memory = memory, .lookahead = 2, .streams = 2});
  MachineModel model = nominal_model(machine, 1);
  first_device(model).launch_cost = Seconds{0.25};
  EXPECT_EQ(simulate(independent(4), model).makespan_s, 4.25);
  EXPECT_EQ(simulate<OneStream>(independent(4), model).makespan_s, 5);
}

TEST(Simulator, CopiesTakeTurnsOnASharedLinkAndNotOnAnother) {
  SmallGraph graph(3);
  graph.add_phase({{.part = 0, .reads = {1, 2}}});
  const auto run = [&](bool is_shared) {
    Machine machine;
    machine.add_device({.memory = machine.add_memory({}, {Seconds{0.5}, 50, is_shared}, false)});
    return simulate(graph, nominal_model(machine, 1));
  };
  EXPECT_EQ(run(true).makespan_s, 3 * 2 + 0.5 + 1);
  EXPECT_EQ(run(false).makespan_s, 2 + 0.5 + 1);
  EXPECT_EQ(run(true).devices.front().transfer_s, 6.5);
  EXPECT_EQ(run(true).bytes_moved, 300U);
}

// Three tasks of 1 s, each with a tile that takes 2 s to come.
TEST(Simulator, ALinksShareLimitsFetchingAhead) {
  struct Sharing : ByPart {
    explicit Sharing(double part) : share(part) {}
    void on_window(View& view) override {
      view.set_link_share(view.memory(DeviceId{0}), share);
      ByPart::on_window(view);
      view.mark(fmt::format("{} s", view.link_use(view.memory(DeviceId{0})).count()));
    }
    double share;
  };
  const SmallGraph graph = independent(3);
  Repeated workload(graph);
  const auto run = [&](double share) {
    const Trial trial = simulate(workload, nominal_model(private_machine({1}, 2, unlimited, 1), 1),
                                 [&] { return std::make_unique<Sharing>(share); });
    const auto mark =
        std::ranges::find(trial.trace.events, TraceEvent::Category::mark, &TraceEvent::category);
    return std::pair(trial.makespan_s, trial.trace.names.at(mark->name));
  };
  EXPECT_EQ(run(1), std::pair(3 * 2 + 1.0, std::string("6 s")));
  EXPECT_EQ(run(0.5), std::pair(3 * (2 + 1.0), std::string("2 s")));
  EXPECT_EQ(run(0), std::pair(3 * (2 + 1.0), std::string("0 s")));
}

TEST(Simulator, ADeviceKeepsItsOwnLuckForATrial) {
  MachineModel model = nominal_model(cpu_machine(2), 1);
  model.device_noise = 0.2;
  constexpr int seeds = 400;
  double squares = 0;
  for (int seed = 0; seed < seeds; ++seed) {
    const Trial trial = simulate(independent(2), model, 3, seed);
    ASSERT_FALSE(trial.exact);
    for (const TraceEvent& task : tasks_of(trial)) {
      ASSERT_NEAR(task.end_s - task.start_s, trial.devices[task.device].busy_s / 3, 1e-9);
    }
    squares += std::pow(std::log(trial.devices[0].busy_s / trial.devices[1].busy_s), 2);
  }
  EXPECT_NEAR(std::sqrt(squares / seeds / 2), 0.2, 0.02);
}

TEST(Simulator, AFullMemoryWritesBackAndFetchesAgain) {
  const auto run = [](Bytes capacity) {
    return simulate(independent(2), nominal_model(private_machine({1}, 10, capacity, 1), 1), 2);
  };
  EXPECT_EQ(run(unlimited).bytes_moved, 200U);
  // Four tasks, each of which fetches its tile, and all but the first send the other's away first.
  EXPECT_EQ(run(Bytes{100}).bytes_moved, 700U);
  EXPECT_EQ(run(Bytes{100}).makespan_s, 7 * 10 + 4);
  EXPECT_THAT(run(Bytes{99}).message, HasSubstr("the largest device memory"));
}

TEST(Simulator, MessagesTakeTurnsAtASharedPort) {
  SmallGraph graph(3);
  graph.add_phase({{.part = 1}, {.part = 2}});
  graph.add_phase({{.part = 0, .reads = {1, 2}}});
  MachineModel model = nominal_model(cpu_machine(1), 3);
  model.network = {Seconds{0.5}, 25};
  const double barrier = 2 * 0.5;
  const Trial trial = simulate(graph, model);
  EXPECT_EQ(trial.makespan_s, barrier + 1 + 0.5 + 2 * 4 + 1);
  EXPECT_EQ(trial.lower_bound_s, 2);
  EXPECT_EQ(trial.ranks, 3);
  ASSERT_EQ(trial.links.size(), 2U);
  EXPECT_EQ(trial.links.back(), (LinkTraffic{2, 0, 1, 100, 4}));
  model.network.is_shared = false;
  EXPECT_EQ(simulate(graph, model).makespan_s, barrier + 1 + 0.5 + 4 + 1);
}

TEST(Simulator, APartThatChangesRankIsChargedItsBytes) {
  struct Gathers : ByPart {
    bool repartition(RankView& view) override {
      if (view.windows_run() == 1) view.move(PartId{1}, RankId{0});
      return true;
    }
  };
  MachineModel model = nominal_model(cpu_machine(1), 2);
  model.network = {Seconds{0}, 10};
  const Trial trial = simulate<Gathers>(independent(2), model, 2);
  EXPECT_EQ(trial.makespan_s, 1 + 10 + 2);
  EXPECT_EQ(trial.parts_migrated, 1U);
  EXPECT_EQ(trial.bytes_moved, 100U);
}

TEST(Simulator, ADeviceSlowsDownInTheMiddleOfATask) {
  MachineModel model = nominal_model(cpu_machine(1), 1);
  first_device(model).changes = {{Seconds{1.5}, 4}, {Seconds{5.5}, 1}};
  const std::vector<TraceEvent> tasks = tasks_of(simulate(independent(4), model));
  ASSERT_EQ(tasks.size(), 4U);
  EXPECT_EQ(tasks[1].end_s, 1.5 + 4 * 0.5);
  EXPECT_EQ(tasks[2].end_s, 5.5 + 0.5);
  EXPECT_EQ(tasks[3].end_s, 7);
}

TEST(Simulator, DecisionsAndGraphsArePaidFor) {
  MachineModel model = nominal_model(cpu_machine(1), 1);
  model.overheads = {
      .per_call = Seconds{0.125}, .per_window = Seconds{2}, .per_access_built = Seconds{4}};
  const Trial trial = simulate(independent(3), model);
  // The policy hears of the rebalancing, of the window, and of each task's end.
  EXPECT_EQ(trial.decision_s, 5 * 0.125);
  EXPECT_EQ(trial.makespan_s, 2 + 3 * 4 + 5 * 0.125 + 3);
}

TEST(Simulator, ATileFromAnotherCoreCostsTheTaskAndTheEngine) {
  SmallGraph graph(2, 128);
  graph.add_phase({{.part = 0, .bytes = 128}});
  graph.add_phase({{.part = 1, .reads = {0}, .bytes = 256}});
  const auto makespan = [&](std::size_t cores) {
    MachineModel model = nominal_model(cpu_machine(cores), 1);
    model.overheads.per_handover = Seconds{0.25};
    for (DeviceModel& core : model.shapes.front().devices) {
      core.kinds["small.step"] = {.per_task = Seconds{1}, .per_foreign_byte = Seconds{1.0 / 32}};
    }
    return simulate(graph, model).makespan_s;
  };
  EXPECT_EQ(makespan(1), 2);
  EXPECT_EQ(makespan(2), 2 + 4 + 0.25);
}

TEST(Simulator, ATaskPaysForWhatTheSharedCacheCannotKeep) {
  SmallGraph graph(2, 128);
  graph.add_phase({{.part = 0, .bytes = 128}, {.part = 1, .bytes = 128}});
  const auto makespan = [&](Bytes shared) {
    MachineModel model = nominal_model(cpu_machine(1), 1);
    first_device(model).shared_cache = shared;
    first_device(model).kinds["small.step"] = {.per_task = Seconds{1},
                                               .per_uncached_byte = Seconds{1.0 / 32}};
    return simulate(graph, model).makespan_s;
  };
  EXPECT_EQ(makespan(Bytes{256}), 2);
  EXPECT_EQ(makespan(Bytes{64}), 2 + 2 * 3);  // Three quarters of each tile.
}

TEST(Simulator, ALookAtAMeasuredCostIsPaidFor) {
  struct Curious : ByPart {
    void on_window(View& view) override {
      for (int look = 0; look < 3; ++look) static_cast<void>(view.measured_cost(PartId{0}));
      ByPart::on_window(view);
    }
  };
  MachineModel model = nominal_model(cpu_machine(1), 1);
  model.overheads.per_lookup = Seconds{0.25};
  EXPECT_EQ(simulate<Curious>(independent(1), model).makespan_s,
            simulate(independent(1), model).makespan_s + 0.75);
}

TEST(Simulator, NoiseHasItsDeviationAndEverySchedulerMeetsTheSameLuck) {
  struct Backwards : Scheduler {
    void on_ready(TaskId task, View& view) override {
      view.assign(task, DeviceId{0}, static_cast<double>(index(task)));
    }
  };
  MachineModel model = nominal_model(cpu_machine(1), 1);
  model.noise = 0.2;
  const SmallGraph graph = independent(2000);
  const Trial trial = simulate(graph, model);
  std::map<int, double> lengths;
  double sum = 0;
  double squares = 0;
  for (const TraceEvent& task : tasks_of(trial)) {
    const double logarithm = std::log(lengths[task.part] = task.end_s - task.start_s);
    sum += logarithm;
    squares += logarithm * logarithm;
  }
  EXPECT_NEAR(sum / 2000, 0, 0.015);
  EXPECT_NEAR(std::sqrt(squares / 2000), 0.2, 0.01);
  const std::vector<TraceEvent> others = tasks_of(simulate<Backwards>(graph, model));
  EXPECT_EQ(others.front().part, 1999);
  for (const TraceEvent& task : others)
    EXPECT_NEAR(task.end_s - task.start_s, lengths[task.part], 1e-9);

  EXPECT_EQ(simulate(graph, model), trial);
  EXPECT_NE(simulate(graph, model, 1, 2).makespan_s, trial.makespan_s);
  EXPECT_FALSE(trial.exact);
}

TEST(Simulator, APolicyIsNeverToldATasksLuck) {
  struct Curious : ByPart {
    void on_window(View& view) override {
      EXPECT_EQ(view.run_time(TaskId{0}, DeviceId{0}), Seconds{1});
      view.duration(TaskId{0});
    }
  };
  MachineModel model = nominal_model(cpu_machine(1), 1);
  model.noise = 0.2;
  EXPECT_THAT(simulate<Curious>(independent(1), model).message, HasSubstr("had not finished"));
}

TEST(Simulator, ATrialIsExactUnlessThePolicyAsksForTheSeed) {
  struct Asks : ByPart {
    void rebalance(View& view) override { view.seed(); }
  };
  const MachineModel model = nominal_model(cpu_machine(1), 1);
  EXPECT_TRUE(simulate(independent(1), model).exact);
  EXPECT_FALSE(simulate<Asks>(independent(1), model).exact);
}

TEST(Simulator, APolicyMayWaitForTimeToPassButNotForEver) {
  struct Waits : Scheduler {
    std::optional<TaskId> on_request(DeviceId /*device*/, View& view) override {
      return view.now() > Seconds{0.01} ? std::optional(TaskId{0}) : std::nullopt;
    }
  };
  const MachineModel model = nominal_model(cpu_machine(1), 1);
  EXPECT_NEAR(simulate<Waits>(independent(1), model).makespan_s, 1.015, 0.005);
  const Trial stuck = simulate<Scheduler>(independent(1), model);
  EXPECT_EQ(stuck.status, Status::failed);
  EXPECT_THAT(stuck.message, HasSubstr("never placed the ready task 0"));
}

TEST(Simulator, TheTimeOutIsInSimulatedSeconds) {
  const SmallGraph graph = independent(3, 1000);
  Repeated workload(graph);
  const auto run = [&](double limit) {
    return simulate(workload, nominal_model(cpu_machine(1), 1),
                    [] { return std::make_unique<ByPart>(); }, 1, {.timeout = Seconds{limit}});
  };
  EXPECT_EQ(run(3000).status, Status::ok);
  EXPECT_EQ(run(2999).status, Status::timeout);
  EXPECT_EQ(run(2999).makespan_s, 2999);
}

}  // namespace
}  // namespace podium::test
