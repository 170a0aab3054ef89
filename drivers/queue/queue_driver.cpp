#include "drivers/queue/queue_driver.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>

#include "drivers/mpi/trial_merge.hpp"
#include "drivers/queue/core_runner.hpp"
#include "drivers/queue/queue_trial.hpp"

namespace podium::queue {
namespace {

template <std::size_t Alternative = 0>
AnyRule rule_of(const graph::QueueForm& form, const Sharding& sharding) {
  if constexpr (Alternative == std::variant_size_v<AnyRule>) {
    throw std::logic_error("the workload's rule is missing from AnyRule");
  } else {
    using Form = graph::QueueFormWith<std::variant_alternative_t<Alternative, AnyRule>>;
    const auto* match = dynamic_cast<const Form*>(&form);
    if (match == nullptr) return rule_of<Alternative + 1>(form, sharding);
    return match->rule(sharding.arcs, sharding.ghosts);
  }
}

// For the check, which goes by the round form's parts.
class EvenShare final : public LocalShare {
 public:
  EvenShare(std::size_t parts, mpi::Job& job) : job_(job) {
    for (const PartId part : IdRange<PartId>(parts)) {
      if (index(part) * job.size() / parts == index(job.rank())) parts_.push_back(part);
    }
  }

  std::span<const PartId> local_parts() const override { return parts_; }
  void all_reduce(std::span<double> values, Reduction reduction) override {
    job_.all_reduce(values, reduction);
  }

 private:
  mpi::Job& job_;
  std::vector<PartId> parts_;
};

void add_traffic(double longest_queue, mpi::Job& job, Trial& trial) {
  double messages = 0;
  for (const LinkTraffic& link : trial.links) messages += static_cast<double>(link.tiles);
  job.all_reduce({&messages, 1}, LocalShare::Reduction::sum);
  job.all_reduce({&longest_queue, 1}, LocalShare::Reduction::max);
  trial.outputs["messages"] = messages;
  trial.outputs["longest_queue"] = longest_queue;
}

}  // namespace

QueueDriver::QueueDriver(Workload& workload, const Machine& machine, const Topology& topology,
                         const cuda::Module* module, mpi::Job& job)
    : form_(dynamic_cast<graph::QueueForm&>(workload)),
      machine_(machine),
      module_(module),
      job_(job),
      has_gpus_(std::ranges::any_of(machine.devices(), &Device::is_gpu)),
      sensors_(std::make_shared<GpuSensors>(module, machine)),
      pool_(machine, topology) {
  for (const DeviceId id : machine.devices().ids()) {
    if (machine.devices()[id].is_gpu() == has_gpus_) devices_.push_back(id);
  }
}

const Sharding& QueueDriver::sharding_for(Partitioner partitioner) {
  if (!shardings_.contains(partitioner)) {
    shardings_.emplace(partitioner, shard_graph(form_, partitioner, devices_.size(), job_));
  }
  return shardings_.at(partitioner);
}

bool QueueDriver::run(const Options& options, const TrialOptions& trial_options, Trial& trial) {
  if (options.noise > Seconds{0}) trial.mode = Mode::emulated;
  const auto gpus_answer = [&] {
    return std::ranges::all_of(devices_, [&](DeviceId id) {
      return !has_gpus_ || module_->is_usable(machine_.devices()[id].gpu);
    });
  };
  return guard_trial([&] { return attempt(options, trial_options, trial); }, gpus_answer, job_,
                     trial_options, trial);
}

bool QueueDriver::attempt(const Options& options, const TrialOptions& trial_options, Trial& trial) {
  const Sharding& sharding = sharding_for(options.partitioner);
  const Team team{machine_, devices_, sharding.shards, options, rule_of(form_, sharding)};
  const Runners runners = has_gpus_ ? module_->open_runners(team) : open_core_runners(team);
  QueueTrial live({.team = team,
                   .runners = runners,
                   .sharding = sharding,
                   .job = job_,
                   .trial_options = trial_options,
                   .title = fmt::format("{} {} / {}", trial_options.warm_up ? "warm-up" : "trial",
                                        trial.workload, trial.scheduler),
                   .seed = trial.seed});
  TelemetryBoard board(machine_.devices().size());
  if (!supervise(pool_, live, sensors_, board, trial_options, trial)) return false;
  if (!live.failure().empty()) fail_trial(live, trial_options, trial);
  conclude(live, runners, team, trial_options, trial);
  return true;
}

void QueueDriver::conclude(QueueTrial& live, const Runners& runners, const Team& team,
                           const TrialOptions& trial_options, Trial& trial) {
  const bool is_complete = live.finish();
  const Seconds delay = job_.is_shared() ? mpi::start_delay(job_, live.origin()) : Seconds{0};
  trial.makespan_s += delay.count();
  job_.all_reduce({&trial.makespan_s, 1}, LocalShare::Reduction::max);
  const std::optional<Seconds> limit = trial_options.timeout;
  const bool timed_out = limit && (!is_complete || trial.makespan_s > limit->count());
  if (!timed_out) {
    const auto has_work = [](const auto& runner) { return runner->counts().waiting > 0; };
    if (std::ranges::any_of(runners, has_work)) throw std::logic_error("the queues ended early");
    record_check(check(runners, team), trial);
    if (!std::visit([]<class Rule>(const Rule&) { return Rule::is_repeatable; }, team.rule)) {
      trial.digest.clear();
    }
    add_traffic(static_cast<double>(live.longest_queue()), job_, trial);
  }
  if (job_.is_shared()) {
    const auto workers = static_cast<double>(devices_.size());
    mpi::merge_trials(
        job_, trial, delay,
        {.cost = trial.lower_bound_s * workers, .speed = workers, .has_gpus = has_gpus_});
  }
  if (timed_out) mark_timed_out(trial, *limit);
}

Check QueueDriver::check(const Runners& runners, const Team& team) {
  const std::vector<graph::Slot>& slots = sharding_for(team.options.partitioner).slots;
  std::vector<double> own(slots.size());
  std::array<double, 2> effort{};
  for (std::size_t k = 0; k < runners.size(); ++k) {
    const Shard& shard = team.shards[k];
    runners[k]->write_answers(
        std::span(own).subspan(shard.first - team.shards.front().first, shard.rows()));
    effort[0] += static_cast<double>(runners[k]->counts().visits);
    effort[1] += static_cast<double>(runners[k]->counts().edges_visited);
  }
  EvenShare share(form_.problem().blocks().size(), job_);
  share.all_reduce(effort, LocalShare::Reduction::sum);
  std::vector<double> answers(form_.problem().partition().slots());
  for (std::size_t k = 0; k < slots.size(); ++k) answers[slots[k]] = own[k];
  graph::add_across_ranks(answers, share);
  return form_.check_answers(std::move(answers), {effort[0], effort[1]}, share);
}

}  // namespace podium::queue
