#include "drivers/live/supervisor.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cstdlib>
#include <utility>

#include "drivers/engine/policy_error.hpp"
#include "drivers/live/telemetry_sampler.hpp"
#include "suite/error.hpp"
#include "suite/hash.hpp"
#include "suite/text.hpp"

namespace podium {
namespace {

// Each look takes a core from a worker for some microseconds.
constexpr Seconds poll_interval{0.05};
constexpr Seconds longest_gap = 10 * poll_interval;
constexpr Seconds least_grace_after_timeout{2};

[[noreturn]] void give_up(const Supervised& live, const TrialOptions& options, Trial& trial,
                          std::string message) {
  trial.status = Status::failed;
  trial.makespan_s = live.elapsed().count();
  trial.message = std::move(message);
  abandon(options, &trial);
}

// The others are waiting for this rank, so it can neither hang nor fail at leisure.
void watch_for_peers(Supervised& live, const TrialOptions& options, Trial& trial,
                     Seconds suspended) {
  if (const std::string failure = live.failure(); !failure.empty()) {
    give_up(live, options, trial, failure);
  }
  const std::optional<Supervised::Health> health = live.health(options.watchdog + suspended);
  if (!health) return;
  if (!health->overdue_device.empty()) {
    give_up(live, options, trial,
            fmt::format("a task on {} has hung: it is over {} late (--watchdog)",
                        health->overdue_device, format_seconds(options.watchdog)));
  }
  options.sentinel->note({health->is_watched, health->idle - suspended, health->held_up});
}

// Returns once the workers have; false if a signal stopped them.
bool await_workers(WorkerPool& pool, Supervised& live, const TrialOptions& options, Trial& trial) {
  const Seconds limit = options.timeout.value_or(Seconds::max());
  const auto next_look = [&] {
    const Seconds left = limit - live.elapsed();
    return left > Seconds{0} ? std::min(left, poll_interval) : poll_interval;
  };
  // A batch system may suspend the process, and that time is no sign of a hang.
  Seconds suspended{0};
  for (Seconds last_look = live.elapsed(); !pool.wait_for(next_look());) {
    const Seconds gap = live.elapsed() - std::exchange(last_look, live.elapsed());
    if (gap > longest_gap) suspended += gap;
    if (options.interrupted && options.interrupted()) {
      live.stop();
      if (!pool.wait_for(grace_after_signal)) abandon(options, nullptr);
      return false;
    }
    if (live.job().is_shared()) watch_for_peers(live, options, trial, suspended);
    const Seconds thinking = live.time_in_policy();
    if (live.elapsed() >= limit) live.stop();
    const bool ignores_timeout =
        live.elapsed() - suspended - limit > std::max(limit, least_grace_after_timeout) &&
        live.job().waits() % 2 == 0;
    if (thinking - suspended > options.watchdog || (ignores_timeout && thinking > Seconds{0})) {
      give_up(live, options, trial, describe_long_call(trial, thinking));
    }
    if (ignores_timeout) {
      mark_timed_out(trial, limit);
      trial.message += ", inside one kernel that cannot be stopped";
      abandon(options, &trial);
    }
  }
  if (live.job().is_shared()) options.sentinel->note({});
  return true;
}

}  // namespace

void abandon(const TrialOptions& options, const Trial* trial) {
  if (options.abandon) options.abandon(trial);
  std::abort();
}

bool guard_trial(const std::function<bool()>& attempt, const std::function<bool()>& recover,
                 const mpi::Job& job, const TrialOptions& options, Trial& trial) {
  try {
    return attempt();
  } catch (const mpi::Failure& error) {
    options.sentinel->raise({error.what()});
  } catch (const PolicyError& error) {
    trial.message = "scheduler " + in_quotes(trial.scheduler) + " " + error.what();
  } catch (const std::exception& error) {
    trial.message = error.what();
  }
  trial.status = Status::failed;
  if (job.is_shared()) abandon(options, &trial);
  if (!recover()) {
    trial.message += "; CUDA cannot go on after that";
    abandon(options, &trial);
  }
  return true;
}

void fail_trial(const Supervised& live, const TrialOptions& options, Trial& trial) {
  trial.status = Status::failed;
  trial.message = live.failure();
  // Here, since unwinding would free what MPI is still using.
  if (live.job().is_shared()) abandon(options, &trial);
  throw std::runtime_error(trial.message);
}

void record_check(Check check, Trial& trial) {
  trial.check = std::move(check.name);
  trial.outputs = std::move(check.outputs);
  trial.digest = to_hex(check.digest);
  if (check.problem.empty()) return;
  trial.status = Status::wrong_result;
  trial.message = std::move(check.problem);
}

bool supervise(WorkerPool& pool, Supervised& live, std::shared_ptr<GpuSensors> sensors,
               TelemetryBoard& board, const TrialOptions& options, Trial& trial) {
  live.job().barrier();  // So that no rank's sensors run while another prepares its input.
  TelemetrySampler sampler({.sensors = std::move(sensors),
                            .board = board,
                            .now = [&] { return live.elapsed(); },
                            .interrupted = options.interrupted,
                            .keep_samples = options.keep_trace});
  pool.start([&](DeviceId device) { live.work(device); });
  const bool returned = await_workers(pool, live, options, trial);
  sampler.finish();
  if (!returned) return false;
  live.report(trial);
  sampler.report(trial);
  return true;
}

}  // namespace podium
