// `podium run`: plan, run, save, and print the comparison.
#include <fmt/format.h>

#include <algorithm>
#include <cstdlib>
#include <iostream>
#include <optional>
#include <set>

#include "analysis/claims.hpp"
#include "analysis/page_formats.hpp"
#include "drivers/campaign/campaign.hpp"
#include "drivers/campaign/plugins.hpp"
#include "drivers/campaign/signals.hpp"
#include "drivers/cli/commands.hpp"
#include "drivers/mpi/launcher.hpp"
#include "drivers/mpi/wire.hpp"
#include "results/output_checks.hpp"
#include "results/paths.hpp"
#include "results/provenance.hpp"
#include "results/range.hpp"
#include "results/store.hpp"
#include "suite/error.hpp"
#include "suite/host_memory.hpp"
#include "suite/label.hpp"
#include "suite/text.hpp"
#include "workloads/catalog.hpp"

namespace podium {
namespace {

// Collective. Other ranks' facts are kept where they differ from the root's.
Launch describe(const RunRequest& request, const Plan& plan, const Site& site) {
  const Topology& topology = site.topology();
  Launch launch = describe_launch(request.command);
  launch.facts.merge(site.cuda().facts());
  launch.facts.merge(kernel_library_facts());
  launch.facts.insert({{"hardware", topology.description()},
                       {"hardware_fingerprint", topology.fingerprint()},
                       {"memory", format_bytes(host_memory_limit())},
                       {"worker_cpus", topology.worker_cpus()},
                       {"hwloc", Topology::library_version()},
                       {"nvtx", nvtx_is_built_in() ? "on" : "off"},
                       {"seed", std::to_string(plan.seed)}});
  std::set<int> gpus;
  for (const PlannedMachine& planned : plan.machines) {
    if (planned.model) continue;
    for (const Device& device : planned.machine.devices()) gpus.insert(device.gpu);
  }
  gpus.erase(Device().gpu);
  if (!gpus.empty()) launch.facts["gpus_used"] = fmt::format("{}", fmt::join(gpus, ","));
  for (std::size_t k = 0; k < plan.workloads.size(); ++k) {
    const PlannedWorkload& workload = plan.workloads[k];
    if (workload.series.empty()) continue;
    launch.facts[fmt::format("scaling_series.{}", k)] = workload.id + "\t" + workload.series;
  }
  mpi::Job& job = site.job();
  if (!job.is_shared()) return launch;

  mpi::WireWriter mine;
  for (const auto& [name, value] : launch.facts) mine << name << value;
  const auto all = job.gather(mine.bytes());
  for (const RankId rank : all.ids()) {
    for (mpi::WireReader reader(all[rank]); !reader.at_end();) {
      const auto name = reader.take<std::string>();
      const auto value = reader.take<std::string>();
      const auto roots = launch.facts.find(name);
      if (name == "started" || (roots != launch.facts.end() && roots->second == value)) continue;
      launch.facts[fmt::format("rank{}.{}", index(rank), name)] = value;
    }
  }
  const std::scoped_lock lock(job.lock());
  launch.facts.insert({{"mpi", job.library().version()},
                       {"cuda_aware_mpi", site.has_cuda_aware_mpi() ? "yes" : "no"},
                       {"ranks", std::to_string(job.size())}});
  return launch;
}

// What can be told without touching anything, so that --dry-run tells it too.
void check_output(const RunRequest& request, const std::filesystem::path& output) {
  require_result_output(output);
  // A journal alone is the store's to judge, since it may be an empty one.
  if (!request.resume && !request.force) refuse_existing(output, false);
}

// In `-s a b`, the second name is parsed as the experiment file.
void refuse_stray_name(const std::string& word, const Registry& registry) {
  const std::string name = lower_case(bare_name(word));
  const bool is_scheduler = std::ranges::count(registry.schedulers, name, &SchedulerType::name) > 0;
  const bool is_workload = std::ranges::count(registry.workloads, name, &WorkloadType::name) > 0;
  if (is_present(word) || !(is_scheduler || is_workload)) return;
  throw InputError(
      fmt::format("{} needs its own {} before it", in_quotes(word), is_scheduler ? "-s" : "-w"));
}

// Keeps trials in the result file if there is one, and otherwise in memory.
class RunRecorder final : public Recorder {
 public:
  RunRecorder(const RunRequest& request, std::string output, const Plan& plan, Launch launch,
              std::vector<Claim> claims)
      : output_(std::move(output)),
        claims_(std::move(claims)),
        unrecorded_launch_(std::move(launch)) {
    if (output_.empty()) return;
    using enum ResultStore::Existing;
    store_.emplace(output_,
                   request.resume  ? resume
                   : request.force ? replace
                                   : refuse,
                   plan.identity());
  }

  std::span<const Trial> trials() const override {
    return store_ ? store_->results().trials : unsaved_;
  }

  void add(const Trial& trial) override {
    if (!store_) {
      unsaved_.push_back(trial);
      return;
    }
    // Not before, so that resuming a finished run leaves its file untouched.
    if (unrecorded_launch_) store_->add(*std::exchange(unrecorded_launch_, std::nullopt));
    store_->add(trial);
  }

  void supersede(std::span<const std::size_t> trials) override { store_->supersede(trials); }

  int conclude(std::string stopped) override {
    try {
      if (store_) store_->save();
    } catch (const StorageError& error) {
      if (stopped.empty()) stopped = error.what();
    }
    if (!trials().empty()) print_comparison(trials(), {}, "table");
    if (const std::vector<Section> claims = claim_sections(claims_, trials()); !claims.empty()) {
      std::cout << '\n' << to_plain_text(claims) << std::flush;
    }
    if (!stopped.empty()) {
      std::cerr << fmt::format(
          "podium: {}\npodium: {}\n", stopped,
          store_
              ? fmt::format(
                    "finished trials kept: {}; run the same command with --resume to complete {}",
                    count_listed(), output_)
              : "nothing was kept, since no -o FILE was given");
      return exit_stopped_early;
    }
    std::cerr << (store_ ? fmt::format("Trials kept in {}: {}\n", output_, count_listed())
                         : "The trials were not kept; add -o FILE.h5 to keep them.\n");
    const auto is_bad = [](const Trial& trial) {
      if (trial.superseded) return trial.status == Status::wrong_result;
      return trial.status != Status::ok && trial.status != Status::not_applicable;
    };
    return std::ranges::any_of(trials(), is_bad) ? exit_bad_trial : 0;
  }

 private:
  std::ptrdiff_t count_listed() const {
    return std::ranges::count(trials(), false, &Trial::superseded);
  }

  std::string output_;
  std::vector<Claim> claims_;
  std::optional<Launch> unrecorded_launch_;
  std::optional<ResultStore> store_;
  std::vector<Trial> unsaved_;
};

Experiment read_request(const RunRequest& request, const Registry& registry) {
  Experiment experiment;
  if (!request.experiment_file.empty()) {
    refuse_stray_name(request.experiment_file, registry);
    experiment = read_experiment(TextFile(request.experiment_file));
  }
  experiment.override_with(request.flags);
  return experiment;
}

void warn_about(const Site& site) {
  const auto faults = site.job().gather(site.cuda().fault());
  if (!site.job().is_root()) return;
  if (const auto fault = std::ranges::find_if_not(faults, &std::string::empty);
      fault != faults.end()) {
    std::cerr << fmt::format(
        "warning: machine 'auto' uses no GPU{}, since {}\n",
        faults.size() > 1 ? fmt::format(" on rank {}", fault - faults.begin()) : "", *fault);
  }
  for (const std::string& warning : site.share().warnings)
    std::cerr << "warning: " << warning << '\n';
}

// Collective. Only the root touches the output, and only its status counts.
int run_on(mpi::Job& job, mpi::Sentinel* sentinel, const RunRequest& request,
           const Registry& registry) {
  Site site(job, sentinel, request.cuda_module);
  Experiment experiment;
  Registry offered;
  site.together([&] {
    experiment = read_request(request, registry);
    offered = with_plugins(registry, experiment.plugins);
  });
  Plan plan = make_plan(experiment, offered, site);
  warn_about(site);
  const std::string output = job.is_root() ? experiment.output : "";
  site.together([&] {
    if (experiment.output.empty() && (request.resume || plan.trace)) {
      throw InputError(fmt::format("--{} needs a result file: add -o FILE.h5",
                                   request.resume ? "resume" : "trace"));
    }
    if (!output.empty()) check_output(request, output);
  });
  if (request.dry_run) {
    if (job.is_root()) std::cout << plan.describe();
    return 0;
  }

  const Launch launch = describe(request, plan, site);
  defer_signals();
  std::optional<RunRecorder> recorder;
  site.together([&] { recorder.emplace(request, output, plan, launch, experiment.claims); });
  std::string stopped;
  try {
    if (!run_campaign(plan, site, launch.id, *recorder))
      stopped = "stopped by " + stop_signal_name();
  } catch (const std::exception& error) {
    stopped = error.what();
  }
  return job.is_root() ? recorder->conclude(stopped) : 0;
}

// Until the experiment has been read and checked.
Seconds first_patience(const RunRequest& request) {
  const auto given = request.flags.settings.find("watchdog");
  const double seconds =
      given != request.flags.settings.end() ? parse_real(given->second).value_or(0) : 0;
  if (seconds > 0) return Seconds{seconds};
  return Seconds{ResolvedSettings({}, campaign_parameters()).real("watchdog")};
}

int run_on_ranks(mpi::Job& job, const RunRequest& request, const Registry& registry) {
  defer_signals();
  mpi::Sentinel sentinel(job, first_patience(request), [] {
    return stop_requested() ? std::optional(stop_signal_name()) : std::nullopt;
  });
  int status = exit_bad_input;
  try {
    status = run_on(job, &sentinel, request, registry);
  } catch (const SharedInputError& error) {
    if (job.is_root()) std::cerr << "podium: " << error.what() << '\n';
  } catch (const std::exception& error) {
    sentinel.raise({error.what()});
  }
  // A launcher may kill the root as soon as any rank has exited with an error.
  std::cout.flush();
  return mpi::from_wire<int>(job.broadcast(mpi::to_wire(status)));
}

}  // namespace

int run_command(const RunRequest& request, const Registry& registry) {
  exit_on_signals();
  mpi::Job job(mpi::join_launched_ranks());
  const int status = job.is_shared() ? run_on_ranks(job, request, registry)
                                     : run_on(job, nullptr, request, registry);
  job.finish();
  return status;
}

}  // namespace podium
