#include "drivers/live/live_driver.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "drivers/live/live_trial.hpp"
#include "drivers/mpi/trial_merge.hpp"

namespace podium {

LiveDriver::LiveDriver(Workload& workload, Machine machine, const Topology& topology,
                       const cuda::Module* module, const Cluster& cluster)
    : workload_(workload),
      machine_(std::move(machine)),
      hardware_(topology.fingerprint()),
      cluster_(cluster),
      job_(cluster.job != nullptr ? *cluster.job : lone_job_),
      store_(
          workload.layout(), machine_, job_.size(),
          [this](std::span<double> values, Tiles::Reduction how) { job_.all_reduce(values, how); }),
      gpus_(module, machine_, workload.layout(), store_),
      sensors_(std::make_shared<GpuSensors>(module, machine_)),
      graphs_(workload.layout()),
      costs_(machine_, workload.layout().kinds.size()),
      speeds_(
          mpi::compare_ranks(job_, machine_, costs_, workload_.layout().kinds.size(), hardware_)),
      pool_(machine_, topology) {}

bool LiveDriver::run(Scheduler& scheduler, const TrialOptions& options, Trial& trial) {
  if (machine_.mode() == Mode::emulated) trial.mode = Mode::emulated;
  return guard_trial([&] { return attempt(scheduler, options, trial); },
                     [&] { return gpus_.drain(); }, job_, options, trial);
}

bool LiveDriver::attempt(Scheduler& scheduler, const TrialOptions& options, Trial& trial) {
  const Layout& layout = workload_.layout();
  mpi::Partition partition({job_, layout, store_, speeds_, scheduler, trial.seed});
  store_.reset(partition.ownership().own_parts());
  graphs_.forget();
  const std::unique_ptr<Run> run = workload_.start(trial.seed, store_);
  store_.take_resizes();
  gpus_.begin_trial();
  TelemetryBoard board(machine_.devices().size());
  LiveTrial live({.layout = layout,
                  .machine = machine_,
                  .store = store_,
                  .gpus = gpus_,
                  .graphs = graphs_,
                  .costs = costs_,
                  .run = *run,
                  .scheduler = scheduler,
                  .telemetry = board,
                  .job = job_,
                  .sentinel = options.sentinel,
                  .partition = partition,
                  .transport = cluster_.transport,
                  .cuda_aware = cluster_.cuda_aware,
                  .scheduler_name = trial.scheduler,
                  .title = fmt::format("{} {} / {}", options.warm_up ? "warm-up" : "trial",
                                       trial.workload, trial.scheduler),
                  .seed = trial.seed,
                  .keep_trace = options.keep_trace,
                  .record_costs = options.warm_up,
                  .may_time_out = options.timeout.has_value(),
                  .stall_limit = std::min(longest_stall, options.watchdog),
                  .observer = options.observer});
  if (!supervise(pool_, live, sensors_, board, options, trial)) return false;
  if (options.warm_up) costs_.fit();
  if (!live.failure().empty()) fail_trial(live, options, trial);
  conclude(live, *run, options, trial);
  if (options.warm_up)
    speeds_ =
        mpi::compare_ranks(job_, machine_, costs_, workload_.layout().kinds.size(), hardware_);
  return true;
}

void LiveDriver::conclude(LiveTrial& live, Run& run, const TrialOptions& options, Trial& trial) {
  Seconds delay{0};
  if (job_.is_shared()) {
    if (!live.completed()) live.call_off();
    delay = mpi::start_delay(job_, live.origin());
    trial.makespan_s += delay.count();
    job_.all_reduce({&trial.makespan_s, 1}, Tiles::Reduction::max);
  }
  const bool timed_out =
      options.timeout && (!live.completed() || trial.makespan_s > options.timeout->count());
  if (const auto& why = live.divergence()) {
    trial.status = Status::failed;
    trial.message = *why;
  } else if (!timed_out) {
    live.gather();
    record_check(run.check(store_, Seconds{trial.makespan_s}), trial);
  }
  if (job_.is_shared()) {
    const Engine& engine = live.engine();
    const double pace = speeds_.fastest_device[job_.rank()];
    mpi::merge_trials(
        job_, trial, delay,
        {.chains = engine.total_chain() * pace / std::ranges::max(speeds_.fastest_device),
         .cost = engine.total_cost().count() * pace,
         .speed = engine.total_speed() * pace,
         .has_gpus = std::ranges::any_of(machine_.devices(), &Device::is_gpu)});
  }
  if (timed_out && !live.divergence()) mark_timed_out(trial, *options.timeout);
}

}  // namespace podium
