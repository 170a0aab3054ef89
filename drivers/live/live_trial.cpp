#include "drivers/live/live_trial.hpp"

#include <algorithm>

#include "drivers/cpu/disturbance.hpp"
#include "suite/error.hpp"

namespace podium {
namespace {

RangeNames kind_names(const Layout& layout) {
  RangeNames names;
  for (const Kind& kind : layout.kinds) names.add(kind.name);
  return names;
}

}  // namespace

LiveTrial::LiveTrial(const Setup& setup)
    : setup_(setup),
      names_(kind_names(setup.layout)),
      trial_name_(names_.add(setup.title)),
      window_name_(names_.add("window")),
      labels_(setup.machine, setup.layout, names_),
      links_(setup.machine, setup.layout, labels_),
      exchange_(setup.job.is_shared()
                    ? std::make_unique<mpi::Exchange>(mpi::Exchange::Setup{
                          setup.job, setup.transport, setup.layout, setup.store.sizes(), clock_,
                          names_, setup.partition.traffic(), setup.keep_trace})
                    : nullptr),
      marks_(setup.keep_trace),
      router_(links_, exchange_.get(), setup.store, window_, marks_,
              setup.machine.memories().size()),
      copies_(setup.machine.memories().size() > 1),
      workers_(setup.machine.devices().size()),
      idle_workers_(workers_.size() - 1),
      engine_(
          {setup.layout, setup.machine, setup.costs, setup.store.sizes(), setup.scheduler, router_,
           setup.seed, &setup.telemetry, &setup.partition.ownership(),
           setup.cuda_aware ? mpi::sent_whole_from(setup.transport, setup.layout) : unlimited}) {
  for (const DeviceId id : workers_.ids()) {
    const Device& device = setup.machine.devices()[id];
    Worker& worker = workers_[id];
    worker.device = id;
    worker.load.reserve(most_copies_a_load);
    worker.times.name = device.name;
    if (!device.is_gpu()) continue;
    worker.feeder = &feeders_.emplace_back(
        GpuFeeder::Setup{id, device, setup.gpus, setup.store, window_, clock_, names_, labels_,
                         exchange_.get(), worker.times, trace_of(worker)});
    router_.connect(device.memory, *worker.feeder);
  }
  workers_.front().idle = false;
}

Seconds LiveTrial::elapsed() const {
  return started_.load(std::memory_order_acquire) ? now() : Seconds{0};
}

Seconds LiveTrial::time_in_policy() const {
  for (const Worker& worker : workers_) {
    const double since = worker.deciding_since.load(std::memory_order_relaxed);
    if (since >= 0) return elapsed() - Seconds{since};
  }
  return Seconds{0};
}

// From its address, which spares a look at another worker's cache line.
DeviceId LiveTrial::id_of(const Worker& worker) const {
  return make_id<DeviceId>(&worker - workers_.data());
}

void LiveTrial::charge(Worker& worker, double& account) const {
  const Seconds time = now();
  account += (time - std::exchange(worker.clock, time)).count();
}

std::vector<TraceEvent>* LiveTrial::trace_of(Worker& worker) const {
  return setup_.keep_trace ? &worker.events : nullptr;
}

void LiveTrial::work(DeviceId device) {
  Worker& worker = workers_[device];
  // The clock starts only when every thread is awake.
  arrived_.fetch_add(1);
  for (Spinner spinner; arrived_.load() < workers_.size();) spinner.pause();
  const DisturbanceMeter meter;
  try {
    serve(worker);
  } catch (const PolicyError& error) {
    fail("scheduler " + in_quotes(setup_.scheduler_name) + " " + error.what());
  } catch (const mpi::Failure& error) {
    setup_.sentinel->raise({error.what()});
  } catch (const std::exception& error) {
    fail(error.what());
  } catch (...) {
    fail("the workload threw something that is not an exception");
  }
  worker.deciding_since.store(-1, std::memory_order_relaxed);
  worker.disturbance = meter.share();
  // Here, so that the supervisor sees a kernel that never ends as a worker that never returns.
  if (worker.feeder != nullptr) worker.feeder->wait_until_idle();
}

void LiveTrial::serve(Worker& worker) {
  std::optional<Range> trial_range;
  std::optional<Range> window_range;
  Job job = Job::none;
  if (&worker == &workers_.front()) {
    trial_range.emplace(names_,
                        TraceEvent{.category = TraceEvent::Category::trial, .name = trial_name_});
    setup_.job.barrier();
    clock_.start();
    clock_.leave_out(-setup_.partition.first_decision());
    started_.store(true, std::memory_order_release);
    job = Job::window;
  }
  while (job != Job::leave && !stopping_.load(std::memory_order_relaxed)) {
    if (job == Job::none) job = wait_for_job(worker);
    if (job == Job::task) run_task(worker);
    if (job == Job::transfer) carry(worker);
    if (job == Job::window && !next_window(worker, window_range)) job = Job::leave;
    if (job == Job::leave) break;
    if (exchange_ && job == Job::task) communicate(worker, true);
    job = settle(worker, job);
    if (exchange_) communicate(worker, false);
  }
  if (window_range) window_range->end(now().count(), trace_of(worker));
  if (trial_range) trial_range->end((completed_ ? makespan_ : now()).count(), trace_of(worker));
}

// Returns Job::none when it is time to look again without having been called.
LiveTrial::Job LiveTrial::wait_for_job(Worker& worker) {
  Job job = Job::none;
  for (Spinner spinner; (job = worker.posted.load(std::memory_order_acquire)) == Job::none;) {
    if (stopping_.load(std::memory_order_relaxed)) return Job::leave;
    if (worker.feeder != nullptr && worker.feeder->advance()) {
      job = Job::gpu_report;  // The window cannot have ended, so nothing has been posted.
      break;
    }
    if (exchange_ && exchange_->poll()) break;
    const Seconds wake_at = worker.wake_at.load(std::memory_order_relaxed);
    if (wake_at != never && now() >= wake_at) break;
    spinner.pause();
  }
  if (job != Job::none) worker.posted.store(Job::none, std::memory_order_relaxed);
  const Seconds since =
      std::max(worker.clock, worker.awaits_data_since.load(std::memory_order_relaxed));
  worker.clock = now();  // Idle time is what is left over in the end.
  if (since < worker.clock) worker.times.transfer_s += (worker.clock - since).count();
  return job;
}

void LiveTrial::run_task(Worker& worker) {
  const Task& task = window_.graph->task(worker.task);
  const Device& device = setup_.machine.devices()[worker.device];
  const TaskContext context{.part = task.part,
                            .arguments = task.arguments,
                            .accesses = window_.graph->accesses(worker.task),
                            .scratch = worker.scratch.bytes().first(task.scratch.count),
                            .run_constants = window_.constants,
                            .addresses = setup_.store.addresses(device.memory),
                            .sizes = setup_.store.sizes()};
  worker.was_evicted =
      setup_.observer != nullptr && setup_.observer->core_evicts(worker.task, task.work, context);
  if (worker.was_evicted) worker.clock = now();
  const Seconds start = worker.task_start = worker.clock;
  Range range(names_, window_.event_for(worker.task, worker.device, start));
  setup_.layout.kinds[task.kind].cpu_kernel(context);
  if (device.slowdown > 1) {
    const Seconds end = start + (now() - start) * device.slowdown;
    for (Spinner spinner; now() < end && !stopping_.load(std::memory_order_relaxed);) {
      spinner.pause();
    }
  }
  charge(worker, worker.times.busy_s);
  worker.task_time = worker.clock - start;
  ++worker.times.tasks;
  range.end(worker.clock.count(), trace_of(worker));
}

void LiveTrial::communicate(Worker& worker, bool look_for_news) {
  if (look_for_news) {
    exchange_->poll();
  } else {
    exchange_->send_orders();
  }
  charge(worker, accounts_of(worker).transfer_s);
}

void LiveTrial::carry(Worker& worker) {
  for (const Transfer* transfer : worker.load) {
    const Copy& copy = transfer->copy;
    setup_.store.copy(copy.tile, copy.from, copy.to, copy.bytes);
  }
  worker.task_start = worker.clock;
  charge(worker, worker.times.transfer_s);
  worker.task_time = worker.clock - worker.task_start;
}

LiveTrial::Job LiveTrial::settle(Worker& worker, Job done) {
  DeviceTimes& times = accounts_of(worker);
  if (!lock_.try_lock()) {
    lock_.lock();
    charge(worker, times.lock_wait_s);
  }
  Job next = Job::none;
  {
    const std::scoped_lock lock(std::adopt_lock, lock_);
    if (stopping_.load(std::memory_order_relaxed)) return Job::leave;
    // It woke by itself, but has been given a job since, or there is no window to look at.
    if (done == Job::none && (!worker.idle || between_windows_)) return Job::none;
    worker.deciding_since.store(worker.clock.count(), std::memory_order_relaxed);
    try {
      tell_engine(worker, done);
      next = hand_out_jobs(worker);
    } catch (...) {
      stop();  // Before the lock is free, so that nobody enters an engine left in mid-step.
      throw;
    }
    worker.deciding_since.store(-1, std::memory_order_relaxed);
  }
  charge(worker, times.decision_s);
  return next;
}

void LiveTrial::tell_observer(const Worker& worker, Job done) const {
  TrialObserver& observer = *setup_.observer;
  if (done == Job::task) observer.core_finished(worker.task, worker.task_start, worker.was_evicted);
  if (done == Job::transfer) {
    observer.core_carried(worker.device, worker.load, worker.task_start, worker.task_time);
  }
}

void LiveTrial::tell_engine(Worker& worker, Job done) {
  if (setup_.observer != nullptr) tell_observer(worker, done);
  const Seconds time = worker.clock;
  if (done == Job::task) engine_.finish(worker.task, worker.task_time, time);
  if (done == Job::transfer) links_.unload(worker.load);
  if (done == Job::gpu_report) worker.feeder->report(engine_, time);
  if (done == Job::window) {
    between_windows_ = false;
    engine_.open_window(*window_.graph, time);
  }
  while (const auto copy = copies_ ? links_.land(time, trace_of(worker)) : std::nullopt) {
    engine_.arrive(*copy, time);
  }
  if (exchange_ && exchange_->report(engine_, time, std::max(time - starved_since_, Seconds{0}))) {
    starved_since_ = idle_since_ = never;
  }
  engine_.dispatch(worker.device, time);
  if (exchange_) note_starvation(time);
}

void LiveTrial::note_starvation(Seconds time) {
  const bool in_window = !engine_.window_is_done();
  starved_since_ = in_window && engine_.has_idle_device() ? std::min(starved_since_, time) : never;
  idle_since_ = in_window && engine_.is_idle() ? std::min(idle_since_, time) : never;
  exchange_->set_idle(idle_since_ != never);
}

std::optional<LiveTrial::Health> LiveTrial::health(Seconds patience) {
  const std::unique_lock lock(lock_, std::try_to_lock);
  if (!lock) return {};
  Health health;
  if (between_windows_ || stopping_.load(std::memory_order_relaxed)) return health;
  health.is_watched = true;
  health.idle = std::max(now() - idle_since_, Seconds{0});
  if (const std::string stall = health.idle > Seconds{0} ? engine_.describe_stall() : "";
      !stall.empty()) {
    health.held_up = "scheduler " + in_quotes(setup_.scheduler_name) + " " + stall;
  }
  if (const auto device = engine_.overdue_device(now(), patience)) {
    health.overdue_device = setup_.machine.devices()[*device].name;
  }
  return health;
}

LiveTrial::Job LiveTrial::hand_out_jobs(Worker& worker) {
  const Seconds time = worker.clock;
  if (engine_.window_is_done()) between_windows_ = true;
  const Job own = job_for(worker, time);
  if (worker.idle) {
    worker.idle = false;
    --idle_workers_;
  }
  for (auto other = workers_.begin(); idle_workers_ > 0 && other != workers_.end(); ++other) {
    if (!other->idle) continue;
    const Job job = job_for(*other, time);
    if (job == Job::none) {
      set_alarm(*other, time);
      continue;
    }
    other->idle = false;
    --idle_workers_;
    other->posted.store(job, std::memory_order_release);
  }
  if (own == Job::none) {
    worker.idle = true;
    ++idle_workers_;
    set_alarm(worker, time);
  }
  if (is_stalled(time)) worker.wake_at.store(time, std::memory_order_relaxed);
  return own;
}

void LiveTrial::set_alarm(Worker& idle, Seconds time) {
  const auto change = [](std::atomic<Seconds>& field, Seconds value) {
    // A needless store would take the cache line from the worker that spins on it.
    if (field.load(std::memory_order_relaxed) != value) {
      field.store(value, std::memory_order_relaxed);
    }
  };
  change(idle.wake_at, links_.next_arrival());
  if (!copies_) return;
  const DeviceId device = id_of(idle);
  const bool awaits_data =
      !between_windows_ && engine_.running_on(device) == 0 && engine_.awaits_data(device);
  change(
      idle.awaits_data_since,
      awaits_data ? std::min(time, idle.awaits_data_since.load(std::memory_order_relaxed)) : never);
}

LiveTrial::Job LiveTrial::job_for(Worker& worker, Seconds time) {
  if (between_windows_) return &worker == &workers_.front() ? Job::window : Job::none;
  const DeviceId device = id_of(worker);
  if (!feeders_.empty() && worker.feeder != nullptr) {
    worker.feeder->order_launches(engine_);
    return Job::none;
  }
  const MemoryId memory = setup_.machine.devices()[device].memory;
  const auto awaits_data = [&] { return engine_.awaits_data(device); };
  if (copies_ && links_.to_carry().take_urgent(memory, time, awaits_data, worker.load)) {
    return Job::transfer;
  }
  if (const auto task = engine_.launch(device)) {
    worker.task = *task;
    return Job::task;
  }
  return copies_ && links_.to_carry().take_any(memory, worker.load) ? Job::transfer : Job::none;
}

// A policy may be waiting for time to pass, so it is asked again until the limit.
bool LiveTrial::is_stalled(Seconds time) {
  if (!engine_.is_stalled()) {
    if (stalled_since_ != never) stalled_since_ = never;  // A store would cost a cache miss.
    return false;
  }
  stalled_since_ = std::min(stalled_since_, time);
  if (time - stalled_since_ > setup_.stall_limit) throw PolicyError(engine_.describe_stall());
  return true;
}

void LiveTrial::fail(std::string message) {
  const std::scoped_lock lock(failure_mutex_);
  if (failure_.empty()) failure_ = std::move(message);
  stop();
}

std::string LiveTrial::failure() const {
  const std::scoped_lock lock(failure_mutex_);
  return failure_;
}

void LiveTrial::report(Trial& trial) {
  engine_.report(trial);
  trial.makespan_s = (completed_ ? makespan_ : elapsed()).count();
  trial.graph_s = graph_seconds_;
  for (const Worker& worker : workers_) {
    const DeviceTimes& times = worker.times;
    trial.decision_s += times.decision_s + worker.hidden.decision_s;
    trial.disturbance = std::max(trial.disturbance, worker.disturbance);
    trial.devices.push_back(times);
    trial.trace.events.insert(trial.trace.events.end(), worker.events.begin(), worker.events.end());
  }
  settle_idle(trial);
  add_links(trial, setup_.partition.traffic(), static_cast<std::int32_t>(setup_.job.rank()));
  if (!setup_.keep_trace) return;
  if (exchange_) std::ranges::copy(exchange_->events(), std::back_inserter(trial.trace.events));
  trial.trace.names = names_.names();
  marks_.append_to(trial.trace);
  std::ranges::stable_sort(trial.trace.events, {}, &TraceEvent::start_s);
}

}  // namespace podium
