#include "drivers/campaign/plan.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <limits>
#include <utility>

#include "drivers/campaign/choice_checks.hpp"
#include "drivers/live/fit.hpp"
#include "drivers/pipeline/driver.hpp"
#include "drivers/simulator/simulated_driver.hpp"
#include "suite/control.hpp"
#include "suite/error.hpp"
#include "suite/machine_file.hpp"
#include "suite/plural.hpp"
#include "suite/text.hpp"

namespace podium {
namespace {

void apply_settings(const Experiment& experiment, Plan& plan) {
  const ResolvedSettings settings(
      {.values = {experiment.settings.begin(), experiment.settings.end()}}, campaign_parameters());
  plan.profile = settings.flag("profile");
  plan.rounds = plan.profile ? 1 : static_cast<std::int32_t>(settings.integer("rounds"));
  plan.warmup = static_cast<std::int32_t>(settings.integer("warmup"));
  plan.seed = static_cast<std::uint64_t>(settings.integer("seed"));
  if (settings.has("timeout")) plan.timeout = Seconds{settings.real("timeout")};
  plan.watchdog = Seconds{settings.real("watchdog")};
  plan.trace = settings.flag("trace");
  plan.control = settings.flag("control");
  plan.simulate = settings.flag("simulate");
  if (settings.has("ranks")) plan.simulated_ranks = settings.integer("ranks");
  if (plan.simulate && plan.profile) {
    throw InputError(
        "a simulation gives a profiler nothing to see; use --trace in place of --profile");
  }
}

Experiment with_defaults(Experiment experiment, const Registry& registry) {
  if (experiment.workloads.empty()) {
    throw InputError(
        "name a workload with -w or in an experiment file; see 'podium list workloads'");
  }
  if (experiment.machines.empty()) experiment.machines.push_back({"auto"});
  experiment.schedulers = schedulers_of(experiment, registry);
  return experiment;
}

void check_size(const Experiment& experiment, const Plan& plan) {
  const double combinations = static_cast<double>(experiment.workloads.size()) *
                              static_cast<double>(experiment.machines.size()) *
                              static_cast<double>(experiment.schedulers.size() + plan.control);
  if (combinations > most_combinations) {
    throw InputError(fmt::format(
        "the sweep has {:.0f} combinations of workload, machine and scheduler; the limit is {}",
        combinations, most_combinations));
  }
  if (combinations * plan.rounds > most_trials) {
    throw InputError(fmt::format("{} rounds of {:.0f} combinations pass the limit of {} trials",
                                 plan.rounds, combinations, most_trials));
  }
}

void check_ranks(const Choice& machine, const Plan& plan) {
  if (names_pipeline(machine.label)) {
    if (plan.simulated_ranks > 1U)
      throw InputError("the pipeline model has one rank; leave out 'ranks'");
  } else if (plan.simulated_ranks && !plan.simulate && !implies_simulation(machine.label)) {
    throw InputError("'ranks' goes with --simulate; real ranks come from mpirun, srun or [slurm]");
  }
}

void apply_shard(const std::string& text, Plan& plan) {
  const std::size_t slash = std::min(text.find('/'), text.size());
  const auto shard = parse_integer(text.substr(0, slash));
  const auto shards = parse_integer(text.substr(std::min(slash + 1, text.size())));
  if (!shard || !shards || *shard < 0 || *shard >= *shards ||
      std::cmp_greater(*shards, most_trials)) {
    throw InputError("--shard should be I/N, with I from 0 to N - 1, not " + in_quotes(text));
  }
  plan.shard = *shard;
  plan.shards = *shards;
}

PlannedMachine simulated(std::string label, MachineModel model) {
  return {std::move(label), model.identity(), model.rank(RankId{0}).machine, Mode::simulated,
          std::move(model)};
}

// Under a launcher, each process simulates the whole job.
PlannedMachine plan_machine(const Choice& choice, const Node& node, const Plan& plan) {
  if (names_pipeline(choice.label)) {
    const pipeline::Machine machine = pipeline::parse_machine(choice.label);
    return {.label = choice.label, .id = machine.id, .mode = Mode::pipeline, .pipeline = machine};
  }
  if (plan.simulate || implies_simulation(choice.label)) {
    std::optional<std::size_t> ranks = plan.simulated_ranks;
    if (!ranks && plan.ranks > 1) ranks = plan.ranks;
    return simulated(choice.label, resolve_model(choice.label, node, ranks, choice.folder));
  }
  return {choice.label, {}, resolve_machine(choice.label, node, choice.folder)};
}

void resolve_names(const Experiment& experiment, const Registry& registry, const Node& node,
                   Plan& plan) {
  for (const Choice& choice : experiment.machines) {
    on_behalf_of(choice, [&] { plan.machines.push_back(plan_machine(choice, node, plan)); });
  }
  require_distinct(experiment.schedulers, "scheduler", [&](const Choice& choice) {
    return plan.schedulers.emplace_back(plan_scheduler(choice, experiment.machines, registry))
        .label;
  });
  if (plan.control) {
    PlannedScheduler& twin =
        plan.schedulers.emplace_back(PlannedScheduler(plan.schedulers.front()));
    twin.label += control_suffix;
    twin.id += control_suffix;
  }
  require_distinct(experiment.workloads, "workload", [&](const Choice& choice) {
    const Spec spec = parse_spec(choice.label);
    const WorkloadType& type = registry.workload(spec.name);
    const ResolvedSettings settings(spec, parameters_of(type), choice.folder);
    const bool puts = settings.text("transport") == "put";
    plan.workloads.push_back(
        {choice.label, fmt::format("{} v{}", settings.identity(), type.version), &type, settings,
         puts ? mpi::Transport::put : mpi::Transport::messages, choice.series});
    return plan.workloads.back().id;
  });
}

// Collective. Like ranks leave the identity as one rank's, so that it does not depend on their
// number.
void identify_across_ranks(PlannedMachine& planned, mpi::Job& job) {
  if (!planned.is_live()) return;
  const auto all = job.all_gather(planned.machine.identity());
  for (auto first = all.begin(); first != all.end();) {
    const auto end = std::find_if(first, all.end(), [&](const auto& id) { return id != *first; });
    if (first != all.begin()) planned.id += "; ";
    if (end - first != std::ssize(all)) planned.id += fmt::format("{} ranks of ", end - first);
    planned.id += *first;
    first = end;
  }
  if (job.any(planned.machine.mode() == Mode::emulated)) planned.mode = Mode::emulated;
}

// Collective. Each rank reads the files for itself, and may find other ones.
void require_same_plan(const Plan& plan, const Site& site) {
  const std::string mine = plan.identity();
  const std::string roots = site.job().broadcast(mine);
  site.together([&] {
    if (mine == roots) return;
    const auto differs =
        static_cast<std::size_t>(std::ranges::mismatch(mine, roots).in1 - mine.begin());
    const std::size_t start = mine.rfind('\n', differs - 1) + 1;
    throw InputError("its experiment or its input files differ from rank 0's, in: " +
                     mine.substr(start, mine.find('\n', start) - start));
  });
}

void require_fit_everywhere(Workload& loaded, const PlannedWorkload& workload, const Plan& plan,
                            std::size_t nodes) {
  for (const PlannedMachine& named : plan.machines) {
    const PlannedMachine& machine = workload.own_machine ? *workload.own_machine : named;
    if (machine.model) {
      require_fit(loaded, workload.label, *machine.model);
    } else if (machine.is_live()) {
      require_fit(loaded, workload.label, machine.machine, plan.cuda, nodes, plan.ranks);
    }
  }
}

// These are the slow checks. They end on the workload that runs first.
void load_workloads(const Experiment& experiment, bool names_machines, const Site& site,
                    Plan& plan) {
  for (std::size_t k = plan.workloads.size(); k-- > 0;) {
    PlannedWorkload& workload = plan.workloads[k];
    plan.first_workload.reset();
    if (!workload.type->make || !has_devices(experiment.machines)) continue;
    on_behalf_of(experiment.workloads[k], [&] {
      plan.first_workload = plan.make(workload, site.share().nodes);
      workload.parts = plan.first_workload->layout().parts.size();
      const OwnDevices* devices = plan.first_workload->own_devices();
      if (devices != nullptr && !names_machines) {
        if (plan.simulated_ranks > 1U)
          throw InputError("the file's own devices make one rank; name a machine with -m");
        workload.own_machine = simulated("its own devices", own_model(*devices));
      }
      require_fit_everywhere(*plan.first_workload, workload, plan, site.share().nodes);
    });
  }
}

std::string description_of(const PlannedMachine& planned) {
  if (planned.pipeline) return fmt::format("machine    {}: the pipeline model\n", planned.label);
  const Machine& machine = planned.machine;
  std::string text =
      fmt::format("machine    {}: {}, {}", planned.label,
                  counted(machine.devices().size(), "device"), to_string(planned.mode));
  if (planned.model) text += fmt::format(" ({})", planned.model->basis);
  if (planned.model && planned.model->ranks.size() > 1) {
    text += fmt::format(", on the first of {} ranks", planned.model->ranks.size());
  }
  text += '\n';
  for (const Device& device : machine.devices()) {
    if (!device.is_gpu()) continue;
    const auto capacity = static_cast<double>(machine.memories()[device.memory].capacity.count);
    text += fmt::format("             {}: GPU {}, {}, {} for tiles, {} streams\n", device.name,
                        device.gpu, device.model, format_bytes(capacity), device.streams);
  }
  return text;
}

bool may_have_gpus(const Choice& machine) {
  const std::string label = lower_case(trim(machine.label));
  if (names_pipeline(label)) return false;
  return !label.starts_with("cpu:") || label.find("cuda") != std::string::npos;
}

}  // namespace

std::vector<Parameter> parameters_of(const WorkloadType& type) {
  std::vector<Parameter> parameters = type.parameters;
  parameters.push_back({.name = "transport",
                        .type = Parameter::Type::choice,
                        .fallback = "messages",
                        .help = "between ranks: two-sided messages, or one-sided puts",
                        .choices = {"messages", "put"}});
  return parameters;
}

Plan plan_settings(const Experiment& asked, const Registry& registry) {
  const Experiment experiment = with_defaults(asked, registry);
  Plan plan;
  plan.study = experiment.study;
  apply_settings(experiment, plan);
  if (!experiment.shard.empty()) apply_shard(experiment.shard, plan);
  check_size(experiment, plan);
  for (const Choice& machine : experiment.machines) {
    on_behalf_of(machine, [&] { check_ranks(machine, plan); });
  }
  return plan;
}

Plan make_plan(const Experiment& asked, const Registry& registry, Site& site) {
  mpi::Job& job = site.job();
  Plan plan;
  Experiment experiment;
  site.together([&] {
    experiment = with_defaults(asked, registry);
    plan = plan_settings(asked, registry);
  });
  plan.ranks = job.size();
  if (job.is_shared()) site.sentinel()->set_patience(plan.watchdog);
  const Node node = site.node(std::ranges::any_of(experiment.machines, may_have_gpus));
  site.together([&] { resolve_names(experiment, registry, node, plan); });
  plan.cuda = site.cuda().module();
  require_same_plan(plan, site);

  for (PlannedMachine& machine : plan.machines) identify_across_ranks(machine, job);
  site.together([&] {
    // Only now can two machines be found to be the same.
    auto next = plan.machines.begin();
    require_distinct(experiment.machines, "machine", [&](const Choice&) { return next++->id; });
    load_workloads(experiment, !asked.machines.empty(), site, plan);
  });
  for (const PlannedWorkload& workload : plan.workloads) {
    if (!job.is_shared()) break;
    job.channel(workload.transport);
    for (const PlannedScheduler& scheduler : plan.schedulers) {
      if (scheduler.queues && workload.type->has_queue_form &&
          std::ranges::count(plan.machines, Mode::measured, &PlannedMachine::mode) > 0) {
        job.channel(scheduler.queues->transport);
      }
    }
  }
  return plan;
}

std::unique_ptr<Workload> Plan::make(const PlannedWorkload& workload, std::size_t nodes) const {
  if (!workload.type->make) {
    throw InputError(workload.type->name + " exists only on the pipeline model, -m pipeline-8x4");
  }
  if (std::ranges::any_of(machines, &PlannedMachine::is_live)) {
    return workload.type->make(workload.settings, static_cast<double>(nodes));
  }
  return workload.type->make(
      workload.settings, workload.type->may_sketch ? std::numeric_limits<double>::infinity() : 1);
}

bool Plan::includes(std::size_t unit) const {
  const std::size_t units = workloads.size() * machines.size() * static_cast<std::size_t>(rounds);
  return shards == 0 || unit * shards / units == shard;
}

std::size_t Plan::trials() const {
  const std::size_t units = workloads.size() * machines.size() * static_cast<std::size_t>(rounds);
  std::size_t included = 0;
  for (std::size_t unit = 0; unit < units; ++unit) included += includes(unit) ? 1 : 0;
  return included * schedulers.size();
}

std::string Plan::identity() const {
  std::string text;
  for (const PlannedWorkload& workload : workloads) text += "workload " + workload.id + "\n";
  for (const PlannedScheduler& scheduler : schedulers) {
    text += "scheduler " + scheduler.id + "\n";
    if (!scheduler.on_pipeline || scheduler.on_pipeline->identity() == scheduler.id) continue;
    text += "on the pipeline " + scheduler.on_pipeline->identity() + "\n";
  }
  for (const PlannedMachine& machine : machines) text += "machine " + machine.id + "\n";
  if (ranks > 1) text += fmt::format("ranks {}\n", ranks);
  if (simulated_ranks) text += fmt::format("simulated ranks {}\n", *simulated_ranks);
  if (!study.empty()) text += fmt::format("study {}\n", study);
  if (shards > 0) text += fmt::format("shard {}/{}\n", shard, shards);
  return text + fmt::format("rounds {}\nwarmup {}\nseed {}\ntimeout {}\ntrace {}\nprofile {}\n",
                            rounds, warmup, seed,
                            timeout ? fmt::format("{}", timeout->count()) : "none", trace, profile);
}

std::string Plan::describe() const {
  std::string text;
  for (const PlannedWorkload& workload : workloads) {
    text += fmt::format("workload   {}\n             {}{}\n", workload.label, workload.id,
                        workload.parts == 0 ? "" : fmt::format(", {} parts", workload.parts));
    if (workload.own_machine) text += description_of(*workload.own_machine);
  }
  for (const PlannedScheduler& scheduler : schedulers) {
    text += fmt::format("scheduler  {}\n", scheduler.id);
  }
  const auto has_own = [](const PlannedWorkload& workload) {
    return workload.own_machine.has_value();
  };
  if (!std::ranges::all_of(workloads, has_own)) {
    for (const PlannedMachine& machine : machines) text += description_of(machine);
  }
  if (ranks > 1) text += fmt::format("ranks      {}; the devices above are rank 0's\n", ranks);
  return text + fmt::format("{} trials: rounds {}, warm-up rounds {}, first seed {}\n", trials(),
                            rounds, warmup, seed);
}

}  // namespace podium
