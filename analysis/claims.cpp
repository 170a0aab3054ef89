#include "analysis/claims.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "analysis/printable.hpp"
#include "analysis/wording.hpp"
#include "suite/error.hpp"
#include "suite/label.hpp"

namespace podium {
namespace {

constexpr const char* blank = "-";

// A figure is reached if the whole interval is within the margin of it or above, and missed if the
// whole interval is below that.
std::string outcome(const Claim& claim, const Comparison& row, double margin_percent) {
  if (!row.speedup) return std::string(to_string(row.verdict));
  if (!claim.speedup) {
    if (row.verdict == Verdict::undecided) return "undecided";
    return row.verdict == Verdict::faster ? "holds" : "fails";
  }
  const double estimate = row.speedup->estimate;
  if (!row.speedup->interval && row.verdict == Verdict::undecided) return "undecided";
  const Interval interval = row.speedup->interval.value_or(Interval{estimate, estimate});
  const double least = *claim.speedup / (1 + margin_percent / 100);
  if (interval.low >= least) return "holds";
  return interval.high < least ? "fails" : "undecided";
}

// The one with that label, or else all with that name.
std::vector<const Comparison*> rows_named(const ComparisonGroup& group, std::string_view name) {
  std::vector<const Comparison*> rows;
  for (const Comparison& row : group.rows) {
    if (row.scheduler == name) return {&row};
    if (stands_for(name, row.scheduler)) rows.push_back(&row);
  }
  return rows;
}

// By its bare name, if no other workload has that.
std::string shown_workload(const ComparisonGroup& group, const ComparisonTable& table) {
  const std::string name(bare_name(group.workload));
  const bool is_unique = std::ranges::none_of(table.groups, [&](const ComparisonGroup& other) {
    return other.workload != group.workload && stands_for(name, other.workload);
  });
  return is_unique ? name : group.workload;
}

class ClaimSections {
 public:
  void add(const Claim& claim, const ComparisonTable& table) {
    for (const ComparisonGroup& group : table.groups) {
      if (!claim.workload.empty() && !stands_for(claim.workload, group.workload)) continue;
      const auto baseline = std::ranges::find(group.rows, group.baseline, &Comparison::scheduler);
      // Another stands in for a baseline that cannot be ranked.
      if (baseline == group.rows.end() || !stands_for(claim.baseline, group.baseline)) continue;
      for (const Comparison* row : rows_named(group, claim.scheduler)) {
        if (row != &*baseline) add_row(claim, table, group, *row, *baseline);
      }
    }
  }

  void add_problem(const std::string& problem) {
    const std::string sentence = printable("A claim could not be tested: " + problem + ".");
    if (std::ranges::count(problems_, sentence) == 0) problems_.push_back(sentence);
  }

  std::vector<Section> finish(const Platform& first) && {
    if (problems_.empty()) return std::move(sections_);
    std::ranges::copy(problems_, std::back_inserter(section_for(first).sentences));
    return std::move(sections_);
  }

 private:
  Section& section_for(const Platform& platform) {
    const std::string title = printable("Claims and findings on " + describe(platform));
    const auto found = std::ranges::find(sections_, title, &Section::title);
    if (found != sections_.end()) return *found;
    return sections_.emplace_back(Section{.title = title,
                                          .columns = {{"workload"},
                                                      {"metric"},
                                                      {"scheduler"},
                                                      {"median", true},
                                                      {"against"},
                                                      {"median", true},
                                                      {"claimed", true},
                                                      {"found", true},
                                                      {"95% CI", true},
                                                      {"claim"}}});
  }

  void add_row(const Claim& claim, const ComparisonTable& table, const ComparisonGroup& group,
               const Comparison& row, const Comparison& baseline) {
    const auto median = [&](const Comparison& of) {
      return of.median ? format_value(*of.median, table.metric.unit) : blank;
    };
    const std::optional<Speedup>& found = row.speedup;
    const std::vector<std::string> cells{
        shown_workload(group, table),
        table.metric.name,
        row.scheduler,
        median(row),
        baseline.scheduler,
        median(baseline),
        claim.speedup ? fmt::format("{:.2f}", *claim.speedup) : "better",
        found ? format_ratio(found->estimate) : blank,
        found && found->interval ? format_interval(*found->interval) : blank,
        outcome(claim, row, table.margin_percent)};
    Section& section = section_for(group.platform);
    for (std::size_t k = 0; k < cells.size(); ++k) {
      section.columns[k].cells.push_back(printable(cells[k]));
    }
    const std::string source = printable("Source: " + claim.source);
    if (!claim.source.empty() && std::ranges::count(section.sentences, source) == 0) {
      section.sentences.push_back(source);
    }
  }

  std::vector<Section> sections_;
  std::vector<std::string> problems_;
};

}  // namespace

std::vector<Section> claim_sections(std::span<const Claim> claims, std::span<const Trial> trials) {
  if (trials.empty()) return {};
  ClaimSections sections;
  for (const Claim& claim : claims) {
    const auto was_run = [&](std::string_view name) {
      return std::ranges::any_of(
          trials, [&](const Trial& trial) { return stands_for(name, trial.scheduler); });
    };
    if (!was_run(claim.scheduler) || !was_run(claim.baseline)) continue;
    try {
      sections.add(claim, compare(trials, {.baseline = claim.baseline, .metric = claim.metric}));
    } catch (const InputError& error) {
      sections.add_problem(error.what());
    }
  }
  const Trial& first = trials.front();
  return std::move(sections).finish({first.machine, "", first.ranks, first.mode});
}

}  // namespace podium
