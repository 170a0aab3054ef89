#include "analysis/wording.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <map>

#include "suite/control.hpp"
#include "suite/plural.hpp"

namespace podium {
namespace {

const Comparison* baseline_of(const ComparisonGroup& group) {
  const auto row = std::ranges::find(group.rows, Verdict::baseline, &Comparison::verdict);
  return row == group.rows.end() ? nullptr : &*row;
}

// What went wrong, as "failed in 2 of 20 trials"; empty if nothing did.
std::string troubles(const TrialCounts& counts) {
  std::vector<std::string> parts;
  const auto add = [&](std::string_view what, std::size_t count) {
    if (count > 0) parts.push_back(fmt::format("{} in {}", what, count));
  };
  add("gave a wrong result", counts.wrong_result);
  add("failed", counts.failed);
  add("timed out", counts.timeout);
  add("did not apply", counts.not_applicable);
  if (parts.empty()) return {};
  return fmt::format("{} of {}", fmt::join(parts, " and "), counted(counts.total, "trial"));
}

std::string trouble_sentence(const Comparison& row, const Metric& metric) {
  const std::string reason = row.message.empty() ? "" : fmt::format(" ({})", row.message);
  if (row.verdict == Verdict::not_applicable) {
    return row.message.empty() ? "" : fmt::format("{} does not apply{}.", row.scheduler, reason);
  }
  const std::string what = troubles(row.trials);
  if (what.empty()) return {};
  std::string_view effect;
  if (!is_ranked(row.verdict)) {
    effect = ", so it is not ranked";
  } else if (row.trials.failed > 0 || row.trials.timeout > 0) {
    const bool at_limit = row.trials.failed == 0 && metric.is_makespan();
    effect = at_limit ? "; time-outs count at the limit" : "; those count against it";
  }
  return fmt::format("{} {}{}{}.", row.scheduler, what, reason, effect);
}

std::string lead_sentence(const ComparisonGroup& group, const Lead& lead,
                          const ComparisonTable& table) {
  const std::string& best = group.rows[lead.best].scheduler;
  const std::string& next = group.rows[lead.runner_up].scheduler;
  if (lead.verdict == Verdict::equivalent) {
    return fmt::format("{} and {} are best, and within {}% of each other", best, next,
                       table.margin_percent);
  }
  if (lead.verdict != Verdict::faster) {
    return fmt::format("{} looks best, but these rounds cannot tell it from {}", best, next);
  }
  if (std::isinf(lead.speedup.estimate)) {
    return fmt::format("{} is best: it beats {} outright", best, next);
  }
  return fmt::format("{} is best: {} times as {} as {} ({})", best,
                     format_ratio(lead.speedup.estimate),
                     table.metric.is_makespan() ? "fast" : "good", next,
                     lead.is_exact ? "exact" : "95% CI " + format_interval(*lead.speedup.interval));
}

std::string control_sentence(const Speedup& control, const ComparisonTable& table) {
  if (!control.interval) return "The control needs more rounds to show the noise floor.";
  const auto [low, high] = *control.interval;
  const double floor = 100 * (std::max(high, 1 / low) - 1);
  std::string_view warning;
  if (low > 1 || high < 1) {
    warning = " It should include 1, as it does 19 times in 20 if the rounds are fair.";
  } else if (floor > table.margin_percent) {
    warning = " That is above the margin, so only more rounds could show equivalence.";
  }
  return fmt::format("The noise floor is {:.1f}%: the control is {} times its twin (95% CI {}).{}",
                     floor, format_ratio(control.estimate), format_interval(*control.interval),
                     warning);
}

}  // namespace

std::string format_ratio(double ratio) {
  if (ratio == 0) return "0";
  if (ratio < 0.01 || ratio >= 1e5) return fmt::format("{:.2g}", ratio);
  const int decimals = ratio < 9.9995 ? 3 : ratio < 99.995 ? 2 : ratio < 999.95 ? 1 : 0;
  return fmt::format("{:.{}f}", ratio, decimals);
}

std::string format_interval(const Interval& interval) {
  return format_ratio(interval.low) + "-" + format_ratio(interval.high);
}

std::string format_p(double p) { return p < 0.001 ? "<0.001" : fmt::format("{:.3f}", p); }

bool is_exact(const ComparisonGroup& group) {
  return !group.baseline.empty() && std::ranges::all_of(group.rows, [](const Comparison& row) {
    return row.is_exact || !is_ranked(row.verdict);
  });
}

std::string group_title(const ComparisonGroup& group, const ComparisonTable& table) {
  const Metric& metric = table.metric;
  std::string title = describe(group.workload, group.platform) + ": " + metric.name;
  if (!metric.is_makespan()) {
    title += metric.higher_is_better ? " (higher is better)" : " (lower is better)";
  }
  if (const Comparison* baseline = baseline_of(group)) {
    title += ", " + (is_exact(group) ? "exact" : counted(baseline->rounds, "round"));
  }
  if (table.test == Test::signed_rank || is_exact(group)) return title;
  return title + (table.test == Test::welch ? ", Welch's test" : ", paired t test");
}

std::string conclusion(const ComparisonGroup& group, const ComparisonTable& table) {
  if (group.baseline.empty()) return "No scheduler can be ranked.";
  if (!group.lead) return fmt::format("There is nothing to compare {} with.", group.baseline);
  const Comparison& best = group.rows[group.lead->best];
  const std::string trouble = troubles(best.trials);
  return lead_sentence(group, *group.lead, table) +
         (trouble.empty() ? "." : fmt::format("; however, {} {}.", best.scheduler, trouble));
}

std::vector<std::string> group_sentences(const ComparisonGroup& group,
                                         const ComparisonTable& table) {
  std::vector<std::string> sentences{conclusion(group, table)};
  std::vector<std::string> needs;
  const Comparison* baseline = baseline_of(group);
  for (const Comparison& row : group.rows) {
    sentences.push_back(trouble_sentence(row, table.metric));
    if (!is_ranked(row.verdict)) continue;
    if (row.rounds == 0) {
      sentences.push_back(fmt::format("{} shares no usable round with {}{}.", row.scheduler,
                                      group.baseline,
                                      row.trials.failed + row.trials.timeout > 0
                                          ? ""
                                          : "; trials pair only within one launch or CSV file"));
      continue;
    }
    if (row.p_value && row.test != table.test) {
      sentences.push_back(fmt::format(
          "{} has the signed-rank test, since a t test cannot weigh a failure or a zero.",
          row.scheduler));
    }
    if (row.rounds != baseline->rounds && row.test != Test::welch) {
      sentences.push_back(fmt::format("{} is paired with {} in only {}.", row.scheduler,
                                      group.baseline, counted(row.rounds, "round")));
    }
    if (row.rounds_needed && !is_control(row.scheduler)) {
      needs.push_back(fmt::format("{} for {}", *row.rounds_needed, row.scheduler));
    }
  }
  if (!needs.empty()) {
    sentences.push_back(
        fmt::format("Rounds that a new run needs to decide: about {}.", fmt::join(needs, ", ")));
  }
  if (group.control) sentences.push_back(control_sentence(*group.control, table));
  std::erase(sentences, "");
  return sentences;
}

std::string overall_title(const Overall& overall) {
  return fmt::format("Geometric mean of {} workloads on {}, against {}", overall.workloads,
                     describe(overall.platform), overall.baseline);
}

std::vector<std::string> overall_sentences(const Overall& overall) {
  std::vector<std::string> sentences;
  for (const GeometricMean& row : overall.rows) {
    if (row.missing.empty() || row.missing.size() == overall.workloads) continue;
    sentences.push_back(
        fmt::format("The mean for {} leaves out {}.", row.scheduler, fmt::join(row.missing, "; ")));
  }
  if (!sentences.empty()) {
    sentences.emplace_back("Means over different workloads cannot be compared with each other.");
  }
  if (const auto& test = overall.friedman) {
    sentences.push_back(fmt::format(
        "Friedman's test of {} schedulers on {} workloads {} (chi-squared {:.2f}, p {}).",
        test->schedulers, overall.workloads,
        test->p_value <= significance ? "finds that some rank higher than others"
                                      : "cannot tell their ranks from chance",
        test->statistic, format_p(test->p_value)));
  }
  return sentences;
}

// Two means have no test of their own, so one is called best only if their intervals are apart.
std::string conclusion(const Overall& overall, const ComparisonTable& table) {
  std::vector<const GeometricMean*> rivals;
  for (const GeometricMean& row : overall.rows) {
    if (row.speedup && row.missing.empty() && !is_control(row.scheduler)) rivals.push_back(&row);
  }
  if (rivals.size() < 2) {
    return fmt::format("no two schedulers can be compared on all {} workloads.", overall.workloads);
  }
  std::ranges::stable_sort(rivals, std::greater{},
                           [](const GeometricMean* row) { return row->speedup->estimate; });
  const GeometricMean& best = *rivals[0];
  const GeometricMean& next = *rivals[1];
  const auto& ours = best.speedup->interval;
  const auto& theirs = next.speedup->interval;
  const double margin = 1 + table.margin_percent / 100;
  std::string lead;
  if (ours && theirs && ours->high <= margin * theirs->low && theirs->high <= margin * ours->low) {
    lead = fmt::format("{} and {} are best across {} workloads, and within {}% of each other;",
                       best.scheduler, next.scheduler, overall.workloads, table.margin_percent);
  } else if (ours && theirs && ours->low > theirs->high) {
    lead = fmt::format("{} is best across {} workloads:", best.scheduler, overall.workloads);
  } else {
    lead =
        fmt::format("{} looks best across {} workloads, but these rounds cannot tell it from {};",
                    best.scheduler, overall.workloads, next.scheduler);
  }
  const GeometricMean& shown = best.scheduler == overall.baseline ? next : best;
  const auto& interval = shown.speedup->interval;
  return fmt::format("{} {} is {} times as {} as {}{}.", lead,
                     &shown == &best && lead.ends_with(':') ? "it" : shown.scheduler,
                     format_ratio(shown.speedup->estimate),
                     table.metric.is_makespan() ? "fast" : "good", overall.baseline,
                     interval && interval->low < interval->high
                         ? " (95% CI " + format_interval(*interval) + ")"
                         : "");
}

std::vector<std::string> trouble_sentences(const ComparisonTable& table) {
  std::map<std::string, TrialCounts> totals;
  for (const ComparisonGroup& group : table.groups) {
    for (const Comparison& row : group.rows) {
      TrialCounts& counts = totals[row.scheduler];
      counts.total += row.trials.total;
      counts.wrong_result += row.trials.wrong_result;
      counts.failed += row.trials.failed;
      counts.timeout += row.trials.timeout;
    }
  }
  std::vector<std::string> sentences;
  for (const auto& [scheduler, counts] : totals) {
    const std::string what = troubles(counts);
    if (!what.empty()) sentences.push_back(fmt::format("{} {}.", scheduler, what));
  }
  return sentences;
}

std::string regression_title(const Regression& regression) {
  return "Regression of makespan_s for " + describe(regression.workload, regression.platform);
}

std::vector<std::string> regression_sentences(const Regression& regression) {
  std::vector<std::string> sentences{"Each step of a term multiplies the makespan by its factor."};
  if (std::ranges::count(regression.rows, utilization_term, &RegressionRow::term) > 0) {
    sentences.emplace_back("Utilisation is observed and not set, so its factor shows no cause.");
  }
  if (std::ranges::any_of(regression.rows, [](const RegressionRow& row) { return !row.factor; })) {
    sentences.emplace_back("A term with no factor varies only together with those above it.");
  }
  return sentences;
}

std::string conclusion(const ChangeTable& table) {
  const auto count = [&](Verdict verdict) {
    return std::ranges::count(table.rows, verdict, &Change::verdict);
  };
  return fmt::format("Of {}, {} worse, {} better, {} within {}% and {} undecided.",
                     counted(table.rows.size(), "comparison"),
                     std::ranges::count_if(table.rows, &Change::is_setback), count(Verdict::faster),
                     count(Verdict::equivalent), table.margin_percent, count(Verdict::undecided));
}

std::string scaling_title(const Scaling& scaling) {
  return fmt::format("{} scaling of {} on {} a rank ({}): makespan_s against {}",
                     scaling.is_weak ? "Weak" : "Strong", scaling.series, scaling.platform.machine,
                     to_string(scaling.platform.mode), counted(scaling.platform.ranks, "rank"));
}

std::vector<std::string> scaling_sentences(const Scaling& scaling) {
  std::vector<std::string> sentences;
  bool has_interval = false;
  for (const ScalingRow& row : scaling.rows) {
    const std::string ranks = counted(row.ranks, "rank");
    if (!row.median) {
      sentences.push_back(
          fmt::format("{} has no median on {}; that comparison says why.", row.scheduler, ranks));
      continue;
    }
    if (row.timeouts > 0) {
      sentences.push_back(
          fmt::format("{} timed out in {} of {} on {}; time-outs count at the limit.",
                      row.scheduler, row.timeouts, counted(row.trials, "trial"), ranks));
    }
    if (row.base_ranks != row.ranks) {
      const auto& interval = row.efficiency->interval;
      has_interval = has_interval || (interval && interval->low < interval->high);
    } else if (row.ranks != scaling.platform.ranks) {
      sentences.push_back(fmt::format("The figures for {} are against {}.", row.scheduler, ranks));
    }
  }
  if (has_interval) {
    sentences.emplace_back(
        "The intervals cover the noise between rounds, not that between one job and another.");
  }
  return sentences;
}

}  // namespace podium
