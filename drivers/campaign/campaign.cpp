#include "drivers/campaign/campaign.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <functional>
#include <mutex>
#include <numeric>

#include "drivers/campaign/backlog.hpp"
#include "drivers/campaign/commentary.hpp"
#include "drivers/campaign/signals.hpp"
#include "drivers/live/live_driver.hpp"
#include "drivers/mpi/launcher.hpp"
#include "drivers/mpi/sentinel.hpp"
#include "drivers/pipeline/driver.hpp"
#include "drivers/queue/queue_driver.hpp"
#include "drivers/simulator/simulated_driver.hpp"
#include "suite/hash.hpp"
#include "suite/machine_file.hpp"

namespace podium {
namespace {

class Campaign {
 public:
  Campaign(Plan& plan, const Site& site, const std::string& launch, Recorder& recorder)
      : plan_(plan),
        site_(site),
        job_(site.job()),
        sentinel_(site.sentinel()),
        launch_(launch),
        recorder_(recorder),
        groups_(unfinished_groups(plan, recorder.trials(), job_)),
        progress_(std::transform_reduce(groups_.begin(), groups_.end(), std::size_t{0}, std::plus{},
                                        [&](const Group& group) { return trials_in(group); })) {
    if (sentinel_ != nullptr) sentinel_->set_conclusion(std::bind_front(&Campaign::conclude, this));
  }
  ~Campaign() {
    if (sentinel_ != nullptr) sentinel_->set_conclusion({});
  }
  Campaign(const Campaign&) = delete;
  Campaign& operator=(const Campaign&) = delete;

  bool run() try {
    std::unique_ptr<Workload> workload = std::move(plan_.first_workload);
    const PlannedWorkload* loaded = &plan_.workloads.front();
    for (const Group& group : groups_) {
      if (!has_tasks(group)) {
        if (!model_group(group)) return false;
        continue;
      }
      if (std::exchange(loaded, group.workload) != group.workload) {
        workload.reset();
        workload = plan_.make(*loaded, site_.share().nodes);
      }
      if (!run_group(group, *workload)) return false;
    }
    return true;
  } catch (const std::exception& error) {
    if (sentinel_) sentinel_->raise({error.what()});
    throw;
  }

 private:
  using Driver = std::function<bool(const PlannedScheduler&, const TrialOptions&, Trial&)>;

  static bool has_tasks(const Group& group) {
    return !group.machine->pipeline && group.workload->type->make;
  }
  // A simulation's predictions come from its model.
  std::int32_t warmup_of(const Group& group) const {
    return group.machine->is_live() && has_tasks(group) ? plan_.warmup : 0;
  }
  std::size_t trials_in(const Group& group) const {
    return (group.rounds.size() + static_cast<std::size_t>(warmup_of(group))) *
           plan_.schedulers.size();
  }

  // Only the root keeps trials and speaks, and its sentinel may end the run at any moment.
  template <class Step>
  void on_root(const Step& step) {
    const std::scoped_lock lock(mutex_);
    if (job_.is_root()) step();
  }

  bool run_group(const Group& group, Workload& workload) {
    const PlannedMachine& planned = *group.machine;
    if (planned.model) return simulate_group(group, workload, *planned.model);
    std::optional<LiveDriver> tasks;
    std::optional<queue::QueueDriver> queues;
    for (const PlannedScheduler& scheduler : plan_.schedulers) {
      if (!scheduler.queues && !tasks) {
        tasks.emplace(workload, planned.machine, site_.topology(), plan_.cuda,
                      Cluster{&job_, group.workload->transport, site_.has_cuda_aware_mpi()});
      } else if (scheduler.queues && !queues && why_no_queues(group).empty()) {
        queues.emplace(workload, planned.machine, site_.topology(), plan_.cuda, job_);
      }
    }
    warn_about_cores(planned,
                     tasks ? tasks->workers_are_pinned() : !queues || queues->workers_are_pinned());
    has_one_model_ = has_one_model(planned.machine);
    return run_rounds(
        group, [&](const PlannedScheduler& scheduler, const auto& options, Trial& trial) {
          if (scheduler.queues) return queues.value().run(*scheduler.queues, options, trial);
          return tasks.value().run(*scheduler.type->make(scheduler.settings), options, trial);
        });
  }

  // Empty if the queue executor can run the group.
  static std::string why_no_queues(const Group& group) {
    if (!group.workload->type->has_queue_form) {
      return "it runs only workloads with a queue form, which are bfs and pagerank";
    }
    if (group.machine->mode == Mode::measured) return "";
    return fmt::format("it runs only on real cores and GPUs, and this machine's mode is {}",
                       to_string(group.machine->mode));
  }

  bool simulate_group(const Group& group, Workload& workload, const MachineModel& model) {
    const bool is_own = group.workload->own_machine.has_value();
    SimulatedDriver driver(workload, model, {plan_.seed, site_.topology().cores(), is_own});
    has_one_model_ = false;
    if (!is_own && !implies_simulation(group.machine->label)) {
      const std::string note = fmt::format("note: {} is simulated; the basis of its figures is: {}",
                                           group.machine->label, model.basis);
      on_root([&] { commentary_.say_once(group.machine->id, note); });
    }
    if (const auto kinds = unlisted_kinds(model, workload.layout()); !kinds.empty()) {
      const std::string note =
          fmt::format("note: {} lists no times for {}, so its general rates stand in",
                      group.machine->label, fmt::join(kinds, ", "));
      on_root([&] { commentary_.say_once(note, note); });
    }
    return run_rounds(group, [&](const PlannedScheduler& scheduler, const auto& options,
                                 Trial& trial) {
      return driver.run([&] { return scheduler.type->make(scheduler.settings); }, options, trial);
    });
  }

  // The pipeline model, or a workload that exists nowhere else.
  bool model_group(const Group& group) {
    has_one_model_ = false;
    return run_rounds(group,
                      [&](const PlannedScheduler& scheduler, const auto& options, Trial& trial) {
                        if (!group.machine->pipeline) {
                          trial.status = Status::not_applicable;
                          trial.message = "it exists only on the pipeline model, -m pipeline-8x4";
                          return true;
                        }
                        const ResolvedSettings& settings = *scheduler.on_pipeline;
                        trial.scheduler_id = settings.identity();
                        trial.ranks = 1;
                        pipeline::run_trial(*group.machine->pipeline,
                                            {group.workload->type->name, group.workload->settings},
                                            {scheduler.type->name, settings}, options, trial);
                        return true;
                      });
  }

  bool run_rounds(const Group& group, const Driver& driver) {
    const std::string title = group.workload->label + " on " + group.machine->label;
    on_root([&] { progress_.begin_group(title, trials_in(group)); });
    for (std::int32_t round = -warmup_of(group); round < 0; ++round) {
      if (!run_round(group, driver, round)) return false;
    }
    for (const PendingRound& pending : group.rounds) {
      if (!pending.earlier.empty()) on_root([&] { recorder_.supersede(pending.earlier); });
      if (!run_round(group, driver, pending.round)) return false;
      if (is_exact_) break;
    }
    on_root([&] { commentary_.sum_up(title, group.rounds.size() * plan_.schedulers.size()); });
    return true;
  }

  // Rounds below 0 are the warm-up. Its trials are never listed, and are stored only when they
  // have gone so wrong that it must be remembered.
  bool run_round(const Group& group, const Driver& driver, std::int32_t round) {
    const std::string name =
        round < 0 ? "warm-up" : fmt::format("round {}/{}", round + 1, plan_.rounds);
    std::vector<std::size_t> order(plan_.schedulers.size());
    std::iota(order.begin(), order.end(), 0);
    Random(mix(digest(group.workload->id + group.machine->id, plan_.seed), round)).shuffle(order);

    is_exact_ = true;
    for (std::size_t place = 0; place < order.size(); ++place) {
      if (!sentinel_ && stop_requested()) return false;
      const PlannedScheduler& planned = plan_.schedulers[order[place]];
      Trial trial{.workload = group.workload->label,
                  .scheduler = planned.label,
                  .machine = group.machine->label,
                  .workload_id = group.workload->id,
                  .scheduler_id = planned.id,
                  .machine_id = group.machine->id,
                  .hardware = group.machine->is_live() ? site_.fingerprint() : "simulated",
                  .launch = launch_,
                  .mode = group.machine->mode,
                  .ranks = static_cast<std::int32_t>(job_.size()),
                  .round = round,
                  .order = static_cast<std::int32_t>(place),
                  .scheduler_index = static_cast<std::int32_t>(order[place]),
                  .seed = plan_.seed + static_cast<std::uint64_t>(std::max(round, 0)),
                  .profiled = plan_.profile,
                  .superseded = round < 0};
      on_root([&] {
        progress_.begin_trial(name);
        running_ = trial;
      });
      job_.barrier();  // So that the root knows which trial any rank's alarm is about.
      if (!run_trial(group, driver, planned, trial)) return false;
      is_exact_ &= trial.exact;
      on_root([&] {
        running_.reset();
        if (round >= 0 || trial.status == Status::wrong_result) recorder_.add(trial);
        progress_.end_trial();
        commentary_.comment_on(trial);
        if (has_one_model_) commentary_.compare_digests(trial);
      });
    }
    on_root([&] {
      if (is_exact_) progress_.skip_rest_of_group();
      progress_.end_round(is_exact_ ? "its one exact round" : name);
    });
    return true;
  }

  bool run_trial(const Group& group, const Driver& driver, const PlannedScheduler& planned,
                 Trial& trial) {
    if (const std::string why = planned.queues ? why_no_queues(group) : ""; !why.empty()) {
      trial.status = Status::not_applicable;
      trial.message = why;
      trial.exact = group.machine->model.has_value();
      if (const auto& model = group.machine->model) {
        trial.ranks = static_cast<std::int32_t>(model->ranks.size());
      }
      if (group.machine->pipeline) trial.ranks = 1;
      return true;
    }
    const auto stuck = group.stuck.find(trial.scheduler_index);
    if (stuck == group.stuck.end()) {
      return driver(planned, options_for(trial.round), trial);
    }
    trial.status = stuck->second.status;
    trial.makespan_s = stuck->second.makespan_s;
    trial.message = "not run, since it forced an earlier launch to abort: " + stuck->second.message;
    return true;
  }

  TrialOptions options_for(std::int32_t round) {
    TrialOptions options{.timeout = plan_.timeout,
                         .watchdog = plan_.watchdog,
                         .keep_trace = plan_.trace && round >= 0,
                         .warm_up = round < 0};
    if (sentinel_) {
      options.abandon = [this](const Trial* stuck) {
        sentinel_->raise({stuck->message, stuck->status});
      };
      options.sentinel = sentinel_;
    } else {
      options.interrupted = stop_requested;
      options.abandon = [this](const Trial* stuck) {
        std::_Exit(stuck != nullptr ? stop_at(*stuck) : stop("stopped by " + stop_signal_name()));
      };
    }
    return options;
  }

  // The process ends next, so the lock is never given back.
  int conclude(const mpi::Alarm& alarm) {
    mutex_.lock();
    if (!alarm.status || !running_) return stop(alarm.message);
    running_->status = *alarm.status;
    running_->message = alarm.message;
    if (alarm.status == Status::timeout) running_->makespan_s = plan_.timeout->count();
    return stop_at(*running_);
  }

  int stop_at(Trial stuck) {
    std::string why = fmt::format("{} under {}: {}; a resumed run will skip this pair",
                                  stuck.workload, stuck.scheduler, stuck.message);
    try {
      stuck.check = abandoned;
      recorder_.add(stuck);
    } catch (const std::exception& error) {
      why += fmt::format("; {}", error.what());
    }
    return stop(why);
  }

  int stop(const std::string& why) {
    progress_.clear();
    return recorder_.conclude(why);
  }

  // Of device, over all ranks. Different models round differently.
  bool has_one_model(const Machine& machine) {
    const auto model_of = [&](const Device& device) {
      return device.is_gpu() ? device.model : site_.topology().fingerprint();
    };
    const std::string first = job_.all_gather(model_of(machine.devices().front())).front();
    return !job_.any(std::ranges::count(machine.devices(), first, model_of) !=
                     std::ssize(machine.devices()));
  }

  void warn_about_cores(const PlannedMachine& planned, bool are_pinned) {
    const std::size_t workers = planned.machine.devices().size();
    const std::size_t cores = site_.topology().cores();
    std::string warning;
    if (workers > cores) {
      warning = fmt::format(
          "{} has {} workers and {} may use {} of the cores, so the timings mean little; use "
          "fewer devices or ask for more cores{}",
          planned.label, workers,
          job_.is_shared() ? fmt::format("rank {}", index(job_.rank())) : "this process", cores,
          mpi::was_launched() ? " (mpirun --bind-to none, or srun --cpus-per-task)" : "");
    } else if (!are_pinned) {
      warning = "the system refused to pin the workers; timings will be noisier";
    }
    for (const std::string& text : job_.gather(warning)) {
      if (!text.empty()) on_root([&] { commentary_.say_once(planned.id, "warning: " + text); });
    }
  }

  Plan& plan_;
  const Site& site_;
  mpi::Job& job_;
  mpi::Sentinel* sentinel_;
  const std::string& launch_;
  Recorder& recorder_;
  std::vector<Group> groups_;
  bool has_one_model_ = false;  // In the present group.
  bool is_exact_ = false;       // The last round was, so every other would be the same.

  std::mutex mutex_;
  Progress progress_;
  Commentary commentary_{progress_};
  std::optional<Trial> running_;
};

}  // namespace

bool run_campaign(Plan& plan, const Site& site, const std::string& launch, Recorder& recorder) {
  return Campaign(plan, site, launch, recorder).run();
}

}  // namespace podium
