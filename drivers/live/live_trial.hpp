// One trial on real threads. There is no coordinator: a worker that finishes something takes the
// one lock, tells the engine, takes its next job, and leaves a job in the mailbox of every idle
// worker that can have one. Idle workers spin on their own mailbox and never touch the lock.
// The first worker also opens each window.
//
// A GPU's worker has no kernel of its own to run, so it always counts as idle. While it waits, it
// drives its GpuFeeder, and takes the lock whenever that has something to report. With several
// ranks, every worker does the same for the Exchange, while it waits and between its tasks.
#pragma once

#include <atomic>
#include <deque>
#include <mutex>
#include <optional>
#include <string>

#include "drivers/cpu/spin.hpp"
#include "drivers/cpu/tile_store.hpp"
#include "drivers/engine/engine.hpp"
#include "drivers/engine/graph_cache.hpp"
#include "drivers/live/copy_router.hpp"
#include "drivers/live/supervisor.hpp"
#include "drivers/live/trial_observer.hpp"
#include "drivers/mpi/partition.hpp"
#include "drivers/mpi/sentinel.hpp"

namespace podium {

class LiveTrial final : public Supervised {
 public:
  struct Setup {
    const Layout& layout;
    const Machine& machine;
    TileStore& store;
    GpuSet& gpus;
    GraphCache& graphs;
    CostModel& costs;
    Run& run;
    Scheduler& scheduler;
    TelemetrySource& telemetry;
    mpi::Job& job;
    mpi::Sentinel* sentinel;
    mpi::Partition& partition;
    mpi::Transport transport;
    bool cuda_aware;
    std::string scheduler_name;
    std::string title;  // Of the trial's range.
    std::uint64_t seed;
    bool keep_trace;
    bool record_costs;
    bool may_time_out;
    // How long the policy may leave every device idle while it keeps ready tasks.
    Seconds stall_limit;
    TrialObserver* observer;
  };

  explicit LiveTrial(const Setup& setup);

  void work(DeviceId device) override;
  void stop() override { stopping_.store(true, std::memory_order_relaxed); }
  Seconds elapsed() const override;
  Seconds time_in_policy() const override;
  std::string failure() const override;
  mpi::Job& job() const override { return setup_.job; }
  std::optional<Health> health(Seconds patience) override;

  // After the workers have returned.
  bool completed() const { return completed_; }
  // Why the workload gave up, if it did. The trial has then completed, with no result to check.
  const std::optional<std::string>& divergence() const { return divergence_; }
  TrialClock::Steady::time_point origin() const { return clock_.origin(); }
  const Engine& engine() const { return engine_; }
  // Collective, for a trial that has not completed: tells the other ranks, and clears up.
  void call_off();
  void report(Trial& trial) override;
  // Copies every tile that is only in a private memory to the host.
  void gather();

 private:
  enum class Job : std::uint8_t { none, task, transfer, gpu_report, window, leave };

  static constexpr Seconds never = Seconds::max();

  struct alignas(false_sharing_range) Worker {
    // The mailbox. While the worker is idle, the lock's holder fills it in and then posts it.
    std::atomic<Job> posted = Job::none;
    bool idle = true;
    TaskId task{};
    // Also set by the lock's holder: when to look for a job unbidden, and since when it has been
    // waiting for data and not for work. Both are `never` otherwise.
    std::atomic<Seconds> wake_at = never;
    std::atomic<Seconds> awaits_data_since = never;
    std::vector<Transfer*> load;
    GpuFeeder* feeder = nullptr;

    // The worker's own.
    alignas(false_sharing_range) DeviceId device{};
    Seconds clock{0};  // Its latest reading; the time up to it has been charged to something.
    // Of its last task or load.
    Seconds task_start{0};
    Seconds task_time{0};
    bool was_evicted = false;  // By the observer, before its last task.
    std::atomic<double> deciding_since = -1;
    DeviceTimes times;
    // Its decisions and its waits for the lock while its GPU was busy, which cost the GPU nothing.
    DeviceTimes hidden;
    double disturbance = 0;
    AlignedBuffer scratch;
    std::vector<TraceEvent> events;
  };

  Seconds now() const { return clock_.now(); }
  DeviceId id_of(const Worker& worker) const;
  void charge(Worker& worker, double& account) const;
  static DeviceTimes& accounts_of(Worker& worker) {
    const bool gpu_is_busy = worker.feeder != nullptr && worker.feeder->is_running_tasks();
    return gpu_is_busy ? worker.hidden : worker.times;
  }
  std::vector<TraceEvent>* trace_of(Worker& worker) const;

  void serve(Worker& worker);
  Job wait_for_job(Worker& worker);
  void run_task(Worker& worker);
  void carry(Worker& worker);
  void communicate(Worker& worker, bool look_for_news);
  bool next_window(Worker& worker, std::optional<Range>& range);
  std::optional<Window> ask_for_window();
  bool agree_to_go_on(bool willing);
  void follow_repartition();
  void build_graph(const Window& window);
  // These return the time that they spent on allocation.
  Seconds apply_resizes();
  Seconds allocate_for_window();
  void bring_to_host(std::span<const TileId> tiles);
  // Takes the lock, reports a job and returns the next.
  Job settle(Worker& worker, Job done);

  // Under the lock.
  void tell_observer(const Worker& worker, Job done) const;
  void tell_engine(Worker& worker, Job done);
  Job hand_out_jobs(Worker& worker);
  Job job_for(Worker& worker, Seconds time);
  void set_alarm(Worker& idle, Seconds time);
  bool is_stalled(Seconds time);
  void note_starvation(Seconds time);

  void fail(std::string message);

  Setup setup_;
  TrialClock clock_;
  WindowState window_;
  RangeNames names_;
  std::uint32_t trial_name_;
  std::uint32_t window_name_;
  TransferLabels labels_;
  EmulatedLinks links_;
  std::unique_ptr<mpi::Exchange> exchange_;
  Marks marks_;
  CopyRouter router_;
  std::deque<GpuFeeder> feeders_;
  const bool copies_;
  IdVector<DeviceId, Worker> workers_;
  std::atomic<std::size_t> arrived_ = 0;
  std::atomic<bool> started_ = false;
  std::atomic<bool> stopping_ = false;

  // Written between windows.
  Bytes scratch_;  // What every CPU worker has.
  double graph_seconds_ = 0;
  Seconds makespan_{0};
  bool completed_ = false;
  std::optional<std::string> divergence_;
  bool called_off_ = false;
  bool sizes_changed_ = false;
  Seconds allocation_{0};  // Since the last window.

  mutable std::mutex failure_mutex_;
  std::string failure_;

  SpinLock lock_;
  alignas(false_sharing_range) std::size_t idle_workers_;
  bool between_windows_ = true;
  Seconds stalled_since_ = never;
  // With peers: since when some device has been idle, and since when all have.
  Seconds starved_since_ = never;
  Seconds idle_since_ = never;
  Engine engine_;
};

}  // namespace podium
