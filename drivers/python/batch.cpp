#include "drivers/python/batch.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <limits>

#include "drivers/cpu/topology.hpp"
#include "suite/error.hpp"
#include "suite/machine_file.hpp"
#include "suite/registry.hpp"
#include "suite/spec.hpp"
#include "workloads/catalog.hpp"

namespace podium::python {
namespace {

// Fewer episodes do not repay a thread.
constexpr std::size_t least_share = 64;

std::unique_ptr<Workload> make_workload(const std::string& label) {
  const Registry registry{.workloads = built_in_workloads()};
  const Spec spec = parse_spec(label);
  const WorkloadType& type = registry.workload(spec.name);
  return type.make(ResolvedSettings(spec, type.parameters),
                   type.may_sketch ? std::numeric_limits<double>::infinity() : 1);
}

MachineModel model_of(const std::string& label) {
  if (names_pipeline(label)) throw InputError("the pipeline model has no devices to map tasks to");
  MachineModel model = resolve_model(label, Node{});
  if (model.ranks.size() == 1) return model;
  throw InputError(
      fmt::format("machine {}: each rank decides alone, so train on one", in_quotes(label)));
}

void require_size(std::string_view what, std::size_t given, std::size_t wanted) {
  if (given != wanted) throw InputError(fmt::format("{} {} given for {}", given, what, wanted));
}

}  // namespace

Batch::Batch(const std::string& workload, const std::string& machine, std::size_t size,
             std::uint64_t recording_seed)
    : title_(workload + " on " + machine) {
  if (size < 1 || size > most_episodes) {
    throw InputError(fmt::format("a batch holds 1 to {} episodes, not {}", most_episodes, size));
  }
  const MachineModel model = model_of(machine);
  for (const Device& device : model.shapes.front().machine.devices()) {
    device_names_.push_back(device.name);
  }
  const std::size_t shares =
      size < 2 * least_share ? 1 : std::min(size / least_share, Topology().cores());
  share_size_ = (size + shares - 1) / shares;
  for (std::size_t first = 0; first < size; first += share_size_) {
    Workload& own = *workloads_.emplace_back(make_workload(workload));
    if (first == 0) require_fit(own, workload, model);
    drivers_.emplace_back(own, model, recording_seed);
  }
  has_begun_.resize(drivers_.size());
  crew_.emplace(drivers_.size());
  episodes_.resize(size);
  features_.resize(size * device_names_.size() * mapping::feature_count);
  allowed_.resize(size * device_names_.size(), 1);
  state_.resize(size * mapping::summary_size);
}

const Episode& Batch::episode(std::size_t which) const {
  if (!episodes_.at(which)) throw InputError("no episode has begun; call reset first");
  return *episodes_[which];
}

void Batch::require_sound(const Episode& episode) const {
  if (episode.decision() != nullptr || episode.trial().status == Status::ok) return;
  throw std::runtime_error(title_ + ": " + episode.trial().message);
}

void Batch::reset(const std::map<std::size_t, std::uint64_t>& seeds) {
  if (!seeds.empty() && seeds.rbegin()->first >= size()) {
    throw InputError(fmt::format("a batch of {} has no episode {}", size(), seeds.rbegin()->first));
  }
  // A share's first episode may record the workload. Recordings take turns, since the memory was
  // checked for one, and they may write the same files.
  std::map<std::size_t, std::uint64_t> rest;
  for (const auto& [which, seed] : seeds) {
    if (has_begun_[which / share_size_]) {
      rest.emplace_hint(rest.end(), which, seed);
      continue;
    }
    begin(which, seed);
    has_begun_[which / share_size_] = true;
  }
  crew_->run([&](std::size_t share) {
    for (const auto& [which, seed] : rest) {
      if (which / share_size_ == share) begin(which, seed);
    }
  });
}

void Batch::begin(std::size_t which, std::uint64_t seed) {
  auto episode = std::make_unique<Episode>(drivers_.at(which / share_size_), seed);
  require_sound(*episode);
  if (episode->decision() == nullptr) throw InputError(title_ + " has no task to map");
  episodes_.at(which) = std::move(episode);
  note_observation(which);
}

void Batch::note_observation(std::size_t which) {
  const std::size_t devices = device_names_.size();
  float* features = &features_[which * devices * mapping::feature_count];
  std::uint8_t* allowed = &allowed_[which * devices];
  float* state = &state_[which * mapping::summary_size];
  const mapping::Decision* decision = episodes_[which]->decision();
  if (decision == nullptr) {
    std::fill_n(features, devices * mapping::feature_count, 0.0F);
    std::fill_n(allowed, devices, 1);
    std::fill_n(state, mapping::summary_size, 0.0F);
    return;
  }
  for (const mapping::Features& row : decision->features) {
    features = std::ranges::copy(row, features).out;
  }
  std::ranges::copy(decision->allowed, allowed);
  std::ranges::copy(episodes_[which]->summary(), state);
}

void Batch::observe(const Observations& into) const {
  require_size("features", into.features.size(), features_.size());
  require_size("flags", into.allowed.size(), allowed_.size());
  require_size("figures", into.state.size(), state_.size());
  std::ranges::copy(features_, into.features.begin());
  std::ranges::copy(allowed_, into.allowed.begin());
  std::ranges::copy(state_, into.state.begin());
}

void Batch::require_legal(std::size_t which, std::int64_t action) const {
  const auto refuse = [&](const std::string& problem) {
    throw InputError(size() > 1 ? fmt::format("environment {}: {}", which, problem) : problem);
  };
  const mapping::Decision* decision = episode(which).decision();
  if (decision == nullptr) return refuse("the episode has ended; call reset to begin another");
  if (action < 0 || action >= std::ssize(device_names_)) {
    return refuse(fmt::format("action {} is illegal: the devices are numbered 0 to {}", action,
                              device_names_.size() - 1));
  }
  if (allowed_[which * device_names_.size() + action] != 0) return;
  refuse(fmt::format(
      "action {} is illegal: task {} does not fit in the memory of device {}; see action_mask",
      action, index(decision->task), in_quotes(device_names_[action])));
}

void Batch::step(std::span<const std::int64_t> actions, std::span<const std::uint8_t> moving,
                 std::span<double> rewards, std::span<std::uint8_t> ended) {
  require_size("actions", actions.size(), size());
  require_size("rewards", rewards.size(), size());
  require_size("flags", ended.size(), size());
  require_size("flags", moving.size(), size());
  for (std::size_t which = 0; which < size(); ++which) {
    if (moving[which] != 0 || !episodes_[which]) require_legal(which, actions[which]);
  }
  crew_->run([&](std::size_t share) {
    const std::size_t end = std::min(size(), (share + 1) * share_size_);
    for (std::size_t which = share * share_size_; which < end; ++which) {
      rewards[which] = moving[which] != 0 ? episodes_[which]->step(actions[which]) : 0;
      ended[which] = episodes_[which]->decision() == nullptr ? 1 : 0;
      note_observation(which);
      require_sound(*episodes_[which]);
    }
  });
}

}  // namespace podium::python
