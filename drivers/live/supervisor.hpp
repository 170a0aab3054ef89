// Starts a trial's workers, sleeps while they run, and stops them when they should not go on.
#pragma once

#include "drivers/cpu/worker_pool.hpp"
#include "drivers/live/gpu_sensors.hpp"
#include "drivers/live/telemetry_board.hpp"
#include "drivers/live/trial_options.hpp"
#include "drivers/mpi/sentinel.hpp"

namespace podium {

// A running trial. Any thread may make these calls.
class Supervised {
 public:
  struct Health : mpi::WindowHealth {
    std::string overdue_device;
  };

  virtual ~Supervised() = default;
  // Each device's thread calls it once. It returns when the trial has ended or been stopped, and
  // does not throw.
  virtual void work(DeviceId device) = 0;
  virtual void stop() = 0;
  virtual Seconds elapsed() const = 0;
  // How long the policy's present call has lasted; 0 if it is not being called.
  virtual Seconds time_in_policy() const = 0;
  virtual std::string failure() const = 0;
  virtual mpi::Job& job() const = 0;
  // Nothing if it cannot be told just now.
  virtual std::optional<Health> health(Seconds patience) = 0;
  // Only after the workers have returned.
  virtual void report(Trial& trial) = 0;
};

// Collective. Runs the trial with the sensors' readings going to the board, and fills in its times
// and telemetry; false if a signal stopped it.
bool supervise(WorkerPool& pool, Supervised& live, std::shared_ptr<GpuSensors> sensors,
               TelemetryBoard& board, const TrialOptions& options, Trial& trial);

[[noreturn]] void abandon(const TrialOptions& options, const Trial* trial);

// Gives what `attempt` does, which is false after an interruption. If it throws, the trial has
// failed, and so has the job if there are other ranks or `recover` cannot mend the GPUs.
bool guard_trial(const std::function<bool()>& attempt, const std::function<bool()>& recover,
                 const mpi::Job& job, const TrialOptions& options, Trial& trial);

// For a worker's failure, once all have returned.
[[noreturn]] void fail_trial(const Supervised& live, const TrialOptions& options, Trial& trial);

void record_check(Check check, Trial& trial);

}  // namespace podium
