#include "drivers/calibration/calibration.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cstdlib>
#include <iostream>

#include "drivers/calibration/cache_probe.hpp"
#include "drivers/calibration/model_fit.hpp"
#include "drivers/live/live_driver.hpp"
#include "suite/error.hpp"
#include "suite/samples.hpp"

namespace podium::calibration {
namespace {

std::string complaint_about(const Trial& trial) {
  return fmt::format("{} under {} is {}: {}", trial.workload, trial.scheduler,
                     to_string(trial.status), trial.message);
}

Trial run_trial(LiveDriver& driver, Scheduler& scheduler, TrialOptions options, Trial trial) {
  options.abandon = [](const Trial* stuck) {
    std::cerr << "podium: " << complaint_about(*stuck) << '\n';
    std::_Exit(exit_stopped_early);
  };
  driver.run(scheduler, options, trial);
  if (trial.status != Status::ok) throw BadTrial(complaint_about(trial));
  return trial;
}

// One trial warms the kernels up and teaches the cost model, as in a campaign.
void watch(LiveDriver& driver, const Plan& plan, const std::string& label, const Layout& layout,
           sim::CacheSizes caches, std::vector<TrialSums>& trials) {
  const auto run = [&](const PlannedScheduler& planned, std::int32_t round, TrialTally* tally) {
    return run_trial(driver, *planned.type->make(planned.settings),
                     {.watchdog = plan.watchdog, .warm_up = tally == nullptr, .observer = tally},
                     {.workload = label,
                      .scheduler = planned.label,
                      .seed = plan.seed + static_cast<std::uint64_t>(round)});
  };
  run(plan.schedulers.front(), 0, nullptr);
  for (std::int32_t round = 0; round < plan.rounds; ++round) {
    for (const PlannedScheduler& planned : plan.schedulers) {
      TrialTally tally(driver.machine(), layout, caches, trials.size());
      const Trial trial = run(planned, round, &tally);
      trials.push_back(tally.sum_up(trial));
    }
  }
}

class AllOnOne final : public Scheduler {
 public:
  explicit AllOnOne(DeviceId device) : device_(device) {}
  void on_ready(TaskId task, View& view) override { view.assign(task, device_); }

 private:
  DeviceId device_;
};

// What is left of a chain of empty tasks, once the kernels and the host's decisions are taken out.
Seconds measure_launch(LiveDriver& driver, DeviceId gpu, const Plan& plan) {
  std::vector<double> costs;
  for (std::int32_t round = 0; round <= plan.rounds; ++round) {
    AllOnOne scheduler(gpu);
    const Trial trial =
        run_trial(driver, scheduler, {.watchdog = plan.watchdog},
                  {.workload = "a chain of empty tasks", .scheduler = "one device"});
    const double gaps =
        trial.makespan_s - trial.graph_s - trial.decision_s - trial.devices.at(index(gpu)).busy_s;
    costs.push_back(std::max(gaps, 0.0) / static_cast<double>(trial.tasks));
  }
  return Seconds{lower_median(std::move(costs))};
}

void measure_launches(const Plan& plan, const Site& site, const Registry& registry,
                      RankModel& rank) {
  const auto& devices = rank.machine.devices();
  if (std::ranges::none_of(devices, &Device::is_gpu)) return;
  const Spec spec = parse_spec("taskbench:pattern=chains,width=1,steps=200,iterations=0");
  const WorkloadType& type = registry.workload(spec.name);
  const auto chain = type.make(ResolvedSettings(spec, type.parameters), 1);
  LiveDriver driver(*chain, rank.machine, site.topology(), plan.cuda);
  for (const DeviceId id : devices.ids()) {
    if (devices[id].is_gpu()) rank.devices[id].launch_cost = measure_launch(driver, id, plan);
  }
}

}  // namespace

std::vector<Choice> schedulers_to_watch() {
  return {{"round-robin"}, {"work-stealing"}, {"static"}, {"eft"}};
}

std::vector<Choice> default_workloads(const Machine& machine) {
  if (std::ranges::any_of(machine.devices(), &Device::is_gpu)) {
    return {{"matmul:n=8192"},
            {"matmul:n=4096,dtype=f64"},
            {"cholesky:n=12288"},
            {"cholesky:n=6144,dtype=f64"},
            {"conv:batch=256,steps=4"},
            {"cnn:batch=512,steps=16"},
            {"md:cells=40,steps=40"},
            {"navier-stokes:n=192,steps=20"},
            {"jacobi:n=2048,steps=40"},
            {"bfs:scale=20"},
            {"pagerank:scale=20,tolerance=1e-4"},
            {"dlrm:batch=16384,steps=6"},
            {"taskbench:steps=200"}};
  }
  return {{"matmul:n=1536"},
          {"matmul:n=1280,dtype=f64"},
          {"cholesky:n=3072"},
          {"cholesky:n=2304,dtype=f64"},
          {"conv:steps=2"},
          {"cnn:batch=128,shards=8,steps=6"},
          {"md:cells=22,steps=12"},
          {"navier-stokes:n=80,steps=12"},
          {"jacobi:n=1536,steps=10"},
          {"bfs:scale=18"},
          {"pagerank:scale=18,tolerance=1e-4"},
          {"dlrm:steps=6"},
          {"taskbench:steps=200"}};
}

Calibration calibrate(Plan& plan, const Site& site, const Registry& registry,
                      const std::function<void(const std::string&)>& announce) {
  Machine machine = plan.machines.at(0).machine;
  const auto cores =
      static_cast<std::size_t>(std::ranges::count(machine.devices(), false, &Device::is_gpu));
  const sim::CacheSizes caches = measure_caches(cores);
  std::vector<TrialSums> trials;
  for (const PlannedWorkload& planned : plan.workloads) {
    announce(planned.label);
    const auto workload =
        plan.first_workload ? std::move(plan.first_workload) : plan.make(planned, 1);
    LiveDriver driver(*workload, machine, site.topology(), plan.cuda);
    watch(driver, plan, planned.label, workload->layout(), caches, trials);
    machine = driver.machine();
  }
  std::vector<double> disturbances(trials.size());
  std::ranges::transform(trials, disturbances.begin(),
                         [](const TrialSums& sums) { return sums.trial.disturbance; });
  Calibration result{fit_model(machine, caches, trials), lower_median(std::move(disturbances)),
                     cores > 0 && caches.shared == unlimited};
  measure_launches(plan, site, registry, result.model.shapes.at(0));
  return result;
}

}  // namespace podium::calibration
