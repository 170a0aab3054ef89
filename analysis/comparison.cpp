#include "analysis/comparison.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "analysis/geometric_mean.hpp"
#include "analysis/printable.hpp"
#include "analysis/ranking.hpp"
#include "analysis/regression.hpp"
#include "analysis/scaling.hpp"
#include "suite/error.hpp"
#include "suite/label.hpp"

namespace podium {
namespace {

std::size_t find_baseline(const GroupedTrials& grouped, std::string_view name) {
  if (name.empty()) return grouped.first_named;
  std::vector<std::string> all;
  std::vector<std::size_t> by_label;
  std::vector<std::size_t> by_bare_name;
  for (const SchedulerNames& names : grouped.schedulers) {
    if (names.shown == name) return all.size();
    const std::string_view label = names.labels.front();
    if (std::ranges::count(names.labels, name) > 0) by_label.push_back(all.size());
    if (bare_name(label) == name) by_bare_name.push_back(all.size());
    all.push_back(printable(names.shown));
  }
  const std::vector<std::size_t>& matches = by_label.empty() ? by_bare_name : by_label;
  if (matches.empty()) throw InputError(unknown_name("baseline", name, all));
  if (matches.size() == 1) return matches.front();
  std::vector<std::string> choices(matches.size());
  std::ranges::transform(matches, choices.begin(), [&](std::size_t at) { return all[at]; });
  throw InputError(fmt::format("the baseline {} could be {}; give one in full", in_quotes(name),
                               fmt::join(choices, " or ")));
}

// Why the group cannot be compared on the metric; empty if it can.
std::string obstacle(const TrialGroup& group, const Metric& metric) {
  bool any_good = false;
  bool reported = false;
  for (const Series& series : group.series) {
    for (const Entry& entry : series.entries) {
      const std::optional<double> value = metric.of(*entry.trial);
      if (value && *value < 0) return "is negative, so it has no ratios";
      any_good = any_good || entry.trial->status == Status::ok;
      // Imported timings count no tasks, and their other fields are zero only for want of data.
      const bool recorded = entry.trial->tasks > 0 || entry.trial->exact;
      reported = reported || (value && (*value != 0 || metric.field == nullptr || recorded));
    }
  }
  if (reported || !any_good) return "";
  if (metric.name != "gpu_energy_j") return "is not reported";
  return "is not reported (it needs trials of at least 0.1 s, on GPUs whose energy NVML can read, "
         "or simulated GPUs that all have 'power')";
}

void note_baseline(const ComparisonGroup& group, const std::string& wanted, bool was_asked_for,
                   std::vector<std::string>& notes) {
  if (group.baseline.empty() || group.baseline == wanted) return;
  const auto row = std::ranges::find(group.rows, wanted, &Comparison::scheduler);
  if (row == group.rows.end() && !was_asked_for) return;
  notes.push_back(fmt::format("{}: the baseline is {}, because {} is not ranked there ({})",
                              describe(group.workload, group.platform), in_quotes(group.baseline),
                              in_quotes(wanted),
                              row == group.rows.end() ? "absent" : to_string(row->verdict)));
}

}  // namespace

double log_margin(const CompareOptions& options) {
  if (!std::isfinite(options.margin_percent) || options.margin_percent < 0) {
    throw InputError(fmt::format("the margin should be a percentage of 0 or more, not {}",
                                 options.margin_percent));
  }
  return std::log1p(options.margin_percent / 100);
}

Speedup as_ratio(const Shift& shift) {
  Speedup ratio{.estimate = std::exp(shift.estimate)};
  if (const auto& logs = shift.interval) {
    ratio.interval = Interval{std::exp(logs->low), std::exp(logs->high)};
  }
  return ratio;
}

ComparisonTable compare(std::span<const Trial> trials, const CompareOptions& options,
                        std::span<const Launch> launches) {
  const double margin = log_margin(options);
  ComparisonTable table{.metric = find_metric(options.metric, trials),
                        .margin_percent = options.margin_percent,
                        .test = options.test};
  const GroupedTrials grouped = group_trials(trials, table.notes);
  if (grouped.groups.empty()) {
    table.notes.emplace_back("there are no trials to compare");
    return table;
  }
  const RankingRules rules{.metric = table.metric,
                           .margin = margin,
                           .test = options.test,
                           .baseline = find_baseline(grouped, options.baseline),
                           .schedulers = grouped.schedulers};
  std::string problem;
  for (const TrialGroup& group : grouped.groups) {
    if (const std::string reason = obstacle(group, table.metric); !reason.empty()) {
      problem = fmt::format("{}: {} {}", describe(group.workload, group.platform),
                            table.metric.name, reason);
      table.notes.push_back(problem + "; the workload is left out");
      continue;
    }
    table.groups.push_back(rank_group(group, rules));
    note_baseline(table.groups.back(), grouped.schedulers[rules.baseline].shown,
                  !options.baseline.empty(), table.notes);
  }
  if (table.groups.empty()) throw InputError(printable(problem));
  table.overall = geometric_means(table.groups);
  if (table.metric.is_makespan()) {
    table.scaling = scaling_tables(grouped, table.metric, launches, table.notes);
  }
  if (options.regresses) {
    table.regressions = regress(grouped);
    if (table.regressions.empty()) {
      table.notes.emplace_back("no parameter or utilisation varies, so there is no regression");
    }
  }
  for (std::string& note : table.notes) note = printable(note);
  return table;
}

}  // namespace podium
