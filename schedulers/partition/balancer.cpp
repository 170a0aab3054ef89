#include "schedulers/partition/balancer.hpp"

#include <algorithm>
#include <cmath>
#include <limits>
#include <utility>
#include "suite/samples.hpp"

namespace podium {
namespace {

// A run is expected to last as many windows again, within these bounds.
constexpr std::size_t shortest_horizon = 8;
constexpr std::size_t longest_horizon = 64;
// A proposal must be this much quicker than one that the partitioner prefers.
constexpr double preference = 0.99;
// The correlation from which parts' sizes count as a fair guide to their costs.
constexpr double good_guess = 0.7;

double seconds_to_move(const Load& load, const Partition& partition) {
  std::vector<double> traffic(load.speeds.size());
  for (std::size_t part = 0; part < partition.size(); ++part) {
    if (partition[part] == load.owners[part]) continue;
    traffic[partition[part]] += load.bytes[part];
    traffic[load.owners[part]] += load.bytes[part];
  }
  return load.move_overhead.count() + std::ranges::max(traffic) / load.bytes_per_second;
}

// The fractions of the present finish time that a partition would save, and that any could.
double gain(const Load& load, std::span<const double> shares, const Partition& partition) {
  return 1 - finish_time(shares, partition, load.speeds) /
                 finish_time(shares, load.owners, load.speeds);
}

double possible_gain(const Load& load, std::span<const double> shares) {
  return 1 - least_finish_time(shares, load.speeds) / finish_time(shares, load.owners, load.speeds);
}

}  // namespace

Balancer::Balancer(MakePartitioner make_partitioner, double threshold, std::size_t period)
    : make_partitioner_(std::move(make_partitioner)), threshold_(threshold), period_(period) {}

std::optional<Partition> Balancer::decide(const Load& load) {
  if (load.parts.empty() || load.speeds.size() < 2) return {};
  if (load.is_start) return first_partition(load);
  if (sum_of(load.costs) <= 0) return {};
  history_.add(load.parts, load.costs, load.owners, load.speeds);
  if (history_.windows() % period_ != 0) return {};
  // One window, whose noise is unknown, does not overrule a guess that it largely bears out.
  if (history_.windows() == 1 && correlation(load.bytes, load.costs) > good_guess) return {};
  return improvement(load);
}

// A part's size is the only hint of its cost.
Partition Balancer::first_partition(const Load& load) {
  std::vector<double> weights = load.bytes;
  for (double& weight : weights) weight = std::max(weight, 1.0);
  const std::vector<double> nothing(weights.size());
  return best_proposal(
      load, {weights, load.speeds, load.owners, nothing},
      [&](const Partition& partition) { return finish_time(weights, partition, load.speeds); });
}

Partition Balancer::best_proposal(const Load& load, const PartitionRequest& request,
                                  const std::function<double(const Partition&)>& time_with) {
  if (partitioned_parts_ != load.parts) {
    partitioner_ = make_partitioner_(load.geometry());
    partitioned_parts_ = load.parts;
  }
  Partition best;
  double time_to_beat = std::numeric_limits<double>::infinity();
  for (Partition& proposal : partitioner_->propose(request)) {
    if (const double time = time_with(proposal); time < time_to_beat) {
      time_to_beat = preference * time;
      best = std::move(proposal);
    }
  }
  return best;
}

std::optional<Partition> Balancer::improvement(const Load& load) {
  const std::span<const double> shares = history_.shares();
  const auto in_both_windows = [&](const auto& gain_with) {
    return gain_with(history_.latest_shares()) > threshold_ &&
           gain_with(history_.previous_shares()) > threshold_;
  };
  const double needed = threshold_ + standard_errors(load.speeds.size()) * history_.error();
  const double possible = possible_gain(load, shares);
  if (possible <= needed ||
      !in_both_windows([&](std::span<const double> past) { return possible_gain(load, past); })) {
    return {};
  }
  if (backoff_.holds_back(history_.windows(), possible)) return {};

  const double coming_cost =
      history_.window_cost() *
      static_cast<double>(std::clamp(history_.windows(), shortest_horizon, longest_horizon));
  const auto time_with = [&](const Partition& partition) {
    return coming_cost * finish_time(shares, partition, load.speeds) +
           seconds_to_move(load, partition);
  };
  Partition best = best_proposal(load, {shares, load.speeds, load.owners, load.bytes}, time_with);
  if (gain(load, shares, best) > needed &&
      in_both_windows([&](std::span<const double> past) { return gain(load, past, best); }) &&
      time_with(best) < coming_cost * finish_time(shares, load.owners, load.speeds)) {
    backoff_.note_success();
    return best;
  }
  backoff_.note_failure(history_.windows(), possible + needed);
  return {};
}

}  // namespace podium
