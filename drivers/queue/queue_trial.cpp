#include "drivers/queue/queue_trial.hpp"

#include <algorithm>

#include "drivers/cpu/disturbance.hpp"

namespace podium::queue {

QueueTrial::QueueTrial(const Setup& setup)
    : setup_(setup),
      trial_name_(names_.add(setup.title)),
      post_({setup.job, setup.sharding, setup.team.options, clock_, names_,
             setup.trial_options.keep_trace}),
      disturbances_(setup.runners.size()) {
  const std::uint32_t batch_name =
      names_.add(std::visit([]<class Rule>(const Rule&) { return Rule::kind; }, setup.team.rule));
  const std::uint32_t queue_name = names_.add("queue");
  const std::size_t first_shard = setup.sharding.first_shards[setup.job.rank()];
  for (std::size_t k = 0; k < setup.runners.size(); ++k) {
    workers_.emplace_back(Worker::Setup{.number = k,
                                        .device = setup.team.devices[k],
                                        .runner = *setup.runners[k],
                                        .post = post_,
                                        .options = setup.team.options,
                                        .clock = clock_,
                                        .names = names_,
                                        .batch_name = batch_name,
                                        .queue_name = queue_name,
                                        .seed = mix(setup.seed, first_shard + k),
                                        .has_network = setup.job.is_shared(),
                                        .keep_trace = setup.trial_options.keep_trace});
  }
}

void QueueTrial::work(DeviceId device) {
  const auto worker = std::ranges::find(workers_, device, &Worker::device);
  if (worker == workers_.end()) return;
  // The clock starts only when every thread is awake.
  arrived_.fetch_add(1);
  for (Spinner spinner; arrived_.load() < workers_.size();) spinner.pause();
  const DisturbanceMeter meter;
  try {
    serve(*worker);
  } catch (const mpi::Failure& error) {
    setup_.trial_options.sentinel->raise({error.what()});
  } catch (const std::exception& error) {
    const std::scoped_lock lock(failure_mutex_);
    if (failure_.empty()) failure_ = error.what();
    stop();
  }
  disturbances_[static_cast<std::size_t>(worker - workers_.begin())] = meter.share();
}

void QueueTrial::serve(Worker& worker) {
  if (&worker != &workers_.front()) {
    for (Spinner spinner; !has_started_.load(std::memory_order_acquire);) spinner.pause();
    worker.serve(stopping_);
    return;
  }
  Range range(names_, {.category = TraceEvent::Category::trial, .name = trial_name_});
  setup_.job.barrier();
  clock_.start();
  has_started_.store(true, std::memory_order_release);
  worker.serve(stopping_);
  makespan_ = clock_.now();
  range.end(makespan_.count(), &events_);
}

Seconds QueueTrial::elapsed() const {
  return has_started_.load(std::memory_order_acquire) ? clock_.now() : Seconds{0};
}

std::string QueueTrial::failure() const {
  const std::scoped_lock lock(failure_mutex_);
  return failure_;
}

std::optional<Supervised::Health> QueueTrial::health(Seconds patience) {
  Health health;
  if (elapsed() == Seconds{0} || stopping_.load(std::memory_order_relaxed)) return health;
  health.is_watched = true;
  health.idle = Seconds::max();
  for (const Worker& worker : workers_) {
    health.idle = std::min(health.idle, worker.time_at_rest());
    if (worker.time_in_batch() > patience) {
      health.overdue_device = setup_.team.machine.devices()[worker.device()].name;
    }
  }
  return health;
}

std::size_t QueueTrial::longest_queue() const {
  return std::ranges::max_element(workers_, {}, &Worker::longest_queue)->longest_queue();
}

void QueueTrial::report(Trial& trial) {
  trial.makespan_s = makespan_.count();
  trial.disturbance = std::ranges::max(disturbances_);
  const IdVector<DeviceId, Device>& devices = setup_.team.machine.devices();
  trial.devices.resize(devices.size());
  for (const Worker& worker : workers_) {
    trial.devices[index(worker.device())] = worker.times();
    trial.tasks += worker.times().tasks;
    trial.lower_bound_s += worker.times().busy_s / static_cast<double>(workers_.size());
    std::ranges::copy(worker.events(), std::back_inserter(trial.trace.events));
  }
  for (const DeviceId id : devices.ids()) trial.devices[index(id)].name = devices[id].name;
  settle_idle(trial);
  for (const auto& runner : setup_.runners) trial.bytes_moved += runner->counts().bytes_moved;
  post_.report(trial);
  if (!setup_.trial_options.keep_trace) return;
  trial.trace.names = names_.names();
  std::ranges::copy(events_, std::back_inserter(trial.trace.events));
  std::ranges::stable_sort(trial.trace.events, {}, &TraceEvent::start_s);
}

}  // namespace podium::queue
