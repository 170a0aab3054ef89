// Random graphs, machines, models and policies, on 1 to 4 simulated ranks.
#include "tests/support/property.hpp"

#include <map>
#include <set>

#include "suite/spec.hpp"
#include "tests/cli/shuffling_policy.hpp"
#include "tests/simulator/support.hpp"

namespace podium::test {
namespace {

MachineModel random_model(std::uint64_t seed, std::size_t ranks) {
  Random random(seed);
  const auto maybe = [&](double most) { return random.below(2) == 0 ? 0 : most * random.unit(); };
  MachineModel model = nominal_model(random_machine(random.next(), 1 + random.below(4)), ranks);
  model.shapes.push_back(nominal_model(random_machine(random.next(), 2), 1).shapes.front());
  for (std::size_t& shape : model.ranks) shape = random.below(2);
  model.noise = maybe(0.5);
  model.network = {Seconds{maybe(1e-5)}, 1e8, random.below(2) == 0};
  model.overheads = {Seconds{maybe(1e-6)}, Seconds{maybe(1e-7)}, Seconds{maybe(1e-5)}};
  for (RankModel& shape : model.shapes) {
    for (DeviceModel& device : shape.devices) {
      device.launch_cost = Seconds{maybe(1e-6)};
      device.copy_per_byte = Seconds{maybe(1e-8)};
      device.copy_per_crowded_byte = Seconds{maybe(1e-8)};
      device.changes = {{Seconds{maybe(1e-4)}, 0.5 + maybe(4)}};
      device.kinds["random.first"] = {Seconds{maybe(1e-5)}, Seconds{maybe(1e-10)}};
      device.kinds["random.first"].per_crowded_byte = Seconds{maybe(1e-8)};
      if (random.below(2) == 0) device.power = {.idle_w = 10, .peak_w = 100};
    }
  }
  return model;
}

void check_trace(const Trial& trial) {
  std::set<std::tuple<int, int, int>> tasks;
  std::map<int, double> busy_until;
  std::map<int, double> busy;
  std::uint64_t moved = 0;
  for (const TraceEvent& event : trial.trace.events) {
    RC_ASSERT(0 <= event.start_s && event.start_s <= event.end_s &&
              event.end_s <= trial.makespan_s);
    if (event.bytes > 0) moved += event.bytes;
    if (event.category != TraceEvent::Category::task) continue;
    RC_ASSERT(tasks.emplace(event.window, event.rank, event.item).second);
    RC_ASSERT(event.start_s >= std::exchange(busy_until[event.device], event.end_s));
    busy[event.device] += event.end_s - event.start_s;
  }
  RC_ASSERT(tasks.size() == trial.tasks);
  RC_ASSERT(moved == trial.bytes_moved || (trial.ranks > 1 && trial.parts_migrated > 0));
  for (int number = 0; const DeviceTimes& device : trial.devices) {
    const double total =
        device.busy_s + device.idle_s + device.transfer_s + device.decision_s + device.lock_wait_s;
    RC_ASSERT(std::abs(total - trial.makespan_s) < 1e-12);
    RC_ASSERT(std::abs(device.busy_s - busy[number++]) < 1e-12);
  }
}

TEST(SimulatorProperty, SchedulesAreValidAndASeedGivesTheSameOneEveryTime) {
  std::uint64_t migrations = 0;
  check_property(600, [&] {
    const auto workload = random_workload({.seed = draw(0, 1 << 30),
                                           .parts = draw(1, 9),
                                           .phases = draw(1, 8),
                                           .windows = draw(1, 4)});
    const std::size_t ranks = draw(1, 4);
    const MachineModel model = random_model(draw(0, 1 << 30), ranks);
    const std::size_t policy = draw(0, policy_count());
    const SchedulerType shuffles = shuffling_policy();
    const auto make = [&] {
      return policy == policy_count() ? shuffles.make(ResolvedSettings({}, {}))
                                      : make_policy(policy);
    };
    const Trial trial = simulate(*workload, model, make, 5);
    RC_ASSERT(trial.message == std::string());
    RC_ASSERT(trial.check == "schedule+reference");
    check_trace(trial);
    RC_ASSERT(trial == simulate(*workload, model, make, 5));
    if (trial.exact) RC_ASSERT(trial.trace == simulate(*workload, model, make, 6).trace);
    if (ranks > 1) migrations += trial.parts_migrated;
  });
  EXPECT_GT(migrations, 50U);
}

}  // namespace
}  // namespace podium::test
