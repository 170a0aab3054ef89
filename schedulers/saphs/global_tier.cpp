#include "schedulers/saphs/global_tier.hpp"

#include <algorithm>
#include <bit>
#include <map>

#include "schedulers/saphs/sharing.hpp"

namespace podium::saphs {
namespace {

// At least, unless the user gives `d`.
constexpr std::size_t regions_an_owner = 64;
// A run is expected to last as many windows again, within these bounds.
constexpr std::size_t shortest_horizon = 4;
constexpr std::size_t longest_horizon = 64;

double finish_time(const Standing& standing, const Partition& owners) {
  std::vector<double> times(standing.speeds.rows());
  for (std::size_t part = 0; part < owners.size(); ++part) {
    times[owners[part]] += time_for(standing.work[part], standing.speeds[owners[part]]);
  }
  return std::ranges::max(times);
}

// If every owner took its share of every kind.
double even_time(const Standing& standing) {
  std::vector<double> work(standing.work.kinds());
  std::vector<double> speeds(work.size());
  for (std::size_t k = 0; k < standing.work.rows(); ++k) add_to(work, standing.work[k]);
  for (std::size_t k = 0; k < standing.speeds.rows(); ++k) add_to(speeds, standing.speeds[k]);
  return time_for(work, speeds);
}

// That of the owner with the most to send and receive.
double seconds_to_move(const Standing& standing, const Partition& owners) {
  std::vector<double> times(standing.speeds.rows());
  for (std::size_t part = 0; part < owners.size(); ++part) {
    const std::size_t from = standing.owners[part];
    if (from == owners[part]) continue;
    const double time = standing.move_time(from, owners[part], standing.bytes(part)).count();
    times[from] += time;
    times[owners[part]] += time;
  }
  return std::ranges::max(times);
}

// Owners of equal speeds exchange their pieces, so that few bytes move.
void keep_in_place(const Standing& standing, Partition& owners) {
  std::map<std::vector<double>, double> seen;
  std::vector<double> models;
  for (std::size_t owner = 0; owner < standing.speeds.rows(); ++owner) {
    const std::span<const double> speeds = standing.speeds[owner];
    const auto model = static_cast<double>(seen.size());
    models.push_back(seen.try_emplace({speeds.begin(), speeds.end()}, model).first->second);
  }
  std::vector<double> bytes;
  bytes.reserve(owners.size());
  for (std::size_t part = 0; part < owners.size(); ++part) {
    bytes.push_back(static_cast<double>(standing.bytes(part).count));
  }
  relabel(owners, {.speeds = models, .owners = standing.owners, .bytes = bytes});
}

}  // namespace

Partition GlobalTier::propose(const Standing& standing) {
  if (!octree_) octree_.emplace(standing.positions());
  std::vector<double> density(standing.work.rows(), 1);
  if (options_.refines_by_work) {
    for (std::size_t k = 0; k < density.size(); ++k) density[k] = sum_of(standing.work[k]);
  }
  const auto enough =
      static_cast<unsigned>(std::bit_width(regions_an_owner * standing.speeds.rows() - 1));
  const Runs regions = octree_->regions(density, options_.d.value_or(enough));

  Partition owners(density.size());  // At first, each part's region.
  ByKind work(regions.size(), standing.work.kinds());
  for (std::size_t k = 0, region = 0; k < owners.size(); ++k) {
    if (k == regions[region]) ++region;
    const std::size_t part = octree_->order()[k];
    owners[part] = region;
    add_to(work[region], standing.work[part]);
  }
  const Partition shared = share_regions(work, standing.speeds);
  for (std::size_t& owner : owners) owner = shared[owner];
  keep_in_place(standing, owners);
  return owners;
}

std::optional<Partition> GlobalTier::decide(const Standing& standing) {
  ++windows_;
  const double present = finish_time(standing, standing.owners);
  if (standing.speeds.rows() < 2 || !(present > 0)) return {};
  const double imbalance = present / even_time(standing);
  if (backoff_.holds_back(windows_, imbalance)) return {};

  Partition owners = propose(standing);
  const double saving = present - finish_time(standing, owners);
  const auto horizon = static_cast<double>(std::clamp(windows_, shortest_horizon, longest_horizon));
  if (saving > standing.threshold * present &&
      (standing.is_start || horizon * saving > seconds_to_move(standing, owners))) {
    backoff_.note_success();
    return owners;
  }
  backoff_.note_failure(windows_, imbalance * (1 + standing.threshold));
  return {};
}

}  // namespace podium::saphs
