// An experiment with every name looked up, every input read and every size checked, so that no
// mistake in it can surface hours into a run.
#pragma once

#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "drivers/campaign/experiment.hpp"
#include "drivers/campaign/planned_scheduler.hpp"
#include "drivers/campaign/site.hpp"
#include "suite/machine_model.hpp"
#include "suite/registry.hpp"
#include "suite/spec.hpp"

namespace podium {

struct PlannedMachine {
  std::string label;
  std::string id;   // Of all ranks' machines.
  Machine machine;  // This rank's.
  Mode mode = Mode::measured;
  std::optional<MachineModel> model;          // If it is simulated.
  std::optional<pipeline::Machine> pipeline;  // If it is that model, which has no devices.

  bool is_live() const { return !model && !pipeline; }
};

struct PlannedWorkload {
  std::string label;
  std::string id;
  const WorkloadType* type;
  ResolvedSettings settings;
  mpi::Transport transport;
  std::string series;
  std::size_t parts = 0;
  // The devices that its file lists, which take the place of `auto` when no machine was named.
  std::optional<PlannedMachine> own_machine;
};

struct Plan {
  std::vector<PlannedWorkload> workloads;
  std::vector<PlannedScheduler> schedulers;
  std::vector<PlannedMachine> machines;
  // Only one workload is held in memory at a time. This is the first, so that the usual
  // experiment reads its input once.
  std::unique_ptr<Workload> first_workload;
  // Null unless a machine has GPUs.
  const cuda::Module* cuda = nullptr;

  std::int32_t rounds = 0;
  std::int32_t warmup = 0;
  std::uint64_t seed = 0;
  std::optional<Seconds> timeout;
  Seconds watchdog{0};
  bool trace = false;
  bool profile = false;
  bool control = false;
  bool simulate = false;
  std::optional<std::size_t> simulated_ranks;

  std::size_t ranks = 1;
  std::string study;
  // The run is one of `shards` that share out the rounds; 0 if it is the whole.
  std::size_t shard = 0;
  std::size_t shards = 0;

  std::unique_ptr<Workload> make(const PlannedWorkload& workload, std::size_t nodes) const;
  // Units are the rounds of each machine of each workload, in order.
  bool includes(std::size_t unit) const;
  std::size_t trials() const;
  // All that must be unchanged for a run to be resumed, a fact a line.
  std::string identity() const;
  // For --dry-run.
  std::string describe() const;
};

// Its own, and those that every workload accepts for the drivers.
std::vector<Parameter> parameters_of(const WorkloadType& type);

// Only the settings, checked as far as any computer can: a plan with no workloads, schedulers or
// machines. Throws InputError.
Plan plan_settings(const Experiment& experiment, const Registry& registry);

// Collective. Throws InputError. The registry must outlive the plan.
Plan make_plan(const Experiment& experiment, const Registry& registry, Site& site);

}  // namespace podium
