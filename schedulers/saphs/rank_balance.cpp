#include "schedulers/saphs/rank_balance.hpp"

#include <algorithm>
#include <cmath>

#include "schedulers/placement.hpp"
#include "suite/ids.hpp"

namespace podium::saphs {
namespace {

// What a move must save beyond the noise, and how fast it is taken to go: the defaults of `sfc`.
constexpr double threshold = 0.03;
constexpr double bytes_per_second = 2e9;

ByKind speeds_of(const RankView& view) {
  ByKind speeds(view.ranks().size(), view.kind_count());
  for (const RankId rank : view.ranks()) {
    for (const KindId kind : IdRange<KindId>(view.kind_count())) {
      speeds[index(rank)][index(kind)] = view.speed(kind, rank);
    }
  }
  return speeds;
}

}  // namespace

// A part's cost is its mean over the recent windows, and its mix of kinds is the last window's.
bool RankBalance::weigh_by_cost(const RankView& view, const Partition& owners, ByKind& work) {
  std::vector<PartId> parts;
  std::vector<double> costs;
  for (const PartId part : IdRange<PartId>(view.part_count())) {
    parts.push_back(part);
    costs.push_back(view.measured_cost(part).count());
  }
  if (sum_of(costs) <= 0) return false;
  history_.add(parts, costs, owners, rank_speeds(view));
  for (const PartId part : parts) {
    const double mean = history_.shares()[index(part)] * history_.window_cost();
    const double last = costs[index(part)];
    for (const KindId kind : IdRange<KindId>(work.kinds())) {
      work[index(part)][index(kind)] = last > 0
                                           ? mean * view.measured_cost(part, kind).count() / last
                                           : mean / static_cast<double>(work.kinds());
    }
  }
  return true;
}

void RankBalance::repartition(RankView& view) {
  const bool is_start = view.windows_run() == 0;
  ByKind work(view.part_count(), view.kind_count());
  Partition owners;
  for (const PartId part : IdRange<PartId>(view.part_count())) {
    owners.push_back(index(view.owner(part)));
    if (is_start) {
      std::ranges::fill(work[index(part)], 1 + static_cast<double>(view.part_bytes(part).count));
    }
  }
  if (!is_start && !weigh_by_cost(view, owners, work)) return;

  const double errors = standard_errors(view.ranks().size());
  const ByKind speeds = speeds_of(view);
  const std::optional<Partition> decided = tier_.decide(
      {.work = work,
       .speeds = speeds,
       .owners = owners,
       .is_start = is_start,
       .threshold = threshold + (is_start ? 0 : errors * history_.error()),
       .positions = [&] { return all_positions(view); },
       .bytes = [&](std::size_t part) { return view.part_bytes(make_id<PartId>(part)); },
       .move_time =
           [](std::size_t, std::size_t, Bytes bytes) {
             return Seconds{static_cast<double>(bytes.count) / bytes_per_second};
           }});
  if (!decided) return;
  for (const PartId part : IdRange<PartId>(view.part_count())) {
    const std::size_t rank = (*decided)[index(part)];
    if (rank != owners[index(part)]) view.move(part, make_id<RankId>(rank));
  }
}

}  // namespace podium::saphs
