// One rank's side of one trial: its workers on their threads, and what the supervisor sees of them.
#pragma once

#include <atomic>
#include <deque>
#include <mutex>
#include <string>

#include "drivers/live/supervisor.hpp"
#include "drivers/queue/worker.hpp"

namespace podium::queue {

class QueueTrial final : public Supervised {
 public:
  struct Setup {
    const Team& team;
    const Runners& runners;
    const Sharding& sharding;
    mpi::Job& job;
    const TrialOptions& trial_options;
    std::string title;
    std::uint64_t seed;
  };

  explicit QueueTrial(const Setup& setup);

  void work(DeviceId device) override;
  void stop() override { stopping_.store(true, std::memory_order_relaxed); }
  Seconds elapsed() const override;
  Seconds time_in_policy() const override { return Seconds{0}; }
  std::string failure() const override;
  mpi::Job& job() const override { return setup_.job; }
  std::optional<Health> health(Seconds patience) override;

  // These are for when the workers have returned. The first is collective, and true unless the
  // trial was cut short.
  bool finish() { return post_.finish(); }
  void report(Trial& trial) override;
  std::size_t longest_queue() const;
  TrialClock::Steady::time_point origin() const { return clock_.origin(); }

 private:
  void serve(Worker& worker);

  Setup setup_;
  TrialClock clock_;
  RangeNames names_;
  std::uint32_t trial_name_;
  Post post_;
  std::deque<Worker> workers_;
  std::vector<double> disturbances_;
  std::vector<TraceEvent> events_;
  Seconds makespan_{0};

  std::atomic<std::size_t> arrived_ = 0;
  std::atomic<bool> has_started_ = false;
  std::atomic<bool> stopping_ = false;
  mutable std::mutex failure_mutex_;
  std::string failure_;
};

}  // namespace podium::queue
