#include "analysis/sections.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <functional>

#include "analysis/printable.hpp"
#include "analysis/wording.hpp"

namespace podium {
namespace {

constexpr std::string_view blank = "-";

template <class Value, class Format>
std::string shown(const std::optional<Value>& value, const Format& format) {
  return value ? format(*value) : std::string(blank);
}

template <class Row, class Cell>
void add_column(Section& section, std::string heading, bool is_number, const std::vector<Row>& rows,
                const Cell& cell) {
  TableColumn column{.heading = std::move(heading), .is_number = is_number};
  for (const Row& row : rows) column.cells.push_back(printable(cell(row)));
  section.columns.push_back(std::move(column));
}

template <class Row>
void add_p(Section& section, const char* heading, const std::vector<Row>& rows,
           std::optional<double> Row::* p) {
  add_column(section, heading, true, rows, [&](const Row& row) { return shown(row.*p, format_p); });
}

template <class Row>
void add_values(Section& section, const char* heading, const std::vector<Row>& rows,
                std::optional<double> Row::* value, Unit unit) {
  add_column(section, heading, true, rows, [&](const Row& row) {
    return shown(row.*value, [&](double figure) { return format_value(figure, unit); });
  });
}

template <class Row>
void add_ratios(Section& section, const char* heading, const std::vector<Row>& rows,
                std::optional<Speedup> Row::* ratio) {
  add_column(section, heading, true, rows, [&](const Row& row) {
    return shown(row.*ratio, [](const Speedup& gain) { return format_ratio(gain.estimate); });
  });
}

// A row that the others are compared with shows none.
template <class Row, class IsBase>
void add_intervals(Section& section, const std::vector<Row>& rows,
                   std::optional<Speedup> Row::* ratio, const IsBase& is_base) {
  add_column(section, "95% CI", true, rows, [&](const Row& row) {
    const bool has_interval = row.*ratio && !is_base(row);
    return shown(has_interval ? (row.*ratio)->interval : std::nullopt, format_interval);
  });
}

template <class Row>
void add_intervals(Section& section, const std::vector<Row>& rows, std::string_view baseline) {
  add_intervals(section, rows, &Row::speedup,
                [&](const Row& row) { return row.scheduler == baseline; });
}

template <class Row>
void add_estimates(Section& section, const char* heading, const std::vector<Row>& rows,
                   std::optional<Speedup> Row::* ratio) {
  add_ratios(section, heading, rows, ratio);
  add_intervals(section, rows, ratio, [](const Row& /*row*/) { return false; });
}

Section made_printable(Section section) {
  section.title = printable(section.title);
  for (std::string& sentence : section.sentences) sentence = printable(sentence);
  return section;
}

void add_tests(Section& section, const ComparisonGroup& group) {
  add_intervals(section, group.rows, group.baseline);
  add_column(section, "p", true, group.rows, [&](const Comparison& row) {
    return row.is_exact && row.scheduler != group.baseline ? "exact" : shown(row.p_value, format_p);
  });
  add_p(section, "adj. p", group.rows, &Comparison::p_adjusted);
}

// A column that says why, only where it has something to say.
template <class Row, class Format>
void add_reason(Section& section, const char* heading, const std::vector<Row>& rows,
                std::optional<double> Row::* figure, const Format& format) {
  if (std::ranges::none_of(rows, [&](const Row& row) { return row.*figure > 0; })) return;
  add_column(section, heading, true, rows,
             [&](const Row& row) { return shown(row.*figure, format); });
}

template <class Row>
void add_bound(Section& section, const std::vector<Row>& rows) {
  add_reason(section, "/bound", rows, &Row::makespan_over_bound,
             [](double ratio) { return fmt::format("{:.2f}", ratio); });
}

void add_reasons(Section& section, const ComparisonGroup& group, const Metric& metric) {
  if (metric.name != "idle_fraction") {
    add_reason(section, "idle", group.rows, &Comparison::idle_fraction,
               [](double share) { return fmt::format("{:.0f}%", 100 * share); });
  }
  if (metric.name != "bytes_moved") {
    add_reason(section, "moved", group.rows, &Comparison::bytes_moved,
               [](double bytes) { return format_value(bytes, Unit::bytes); });
  }
  // A real GPU's figure is too coarse to show unasked.
  if (metric.name != "gpu_energy_j" && group.platform.mode == Mode::simulated) {
    add_reason(section, "energy", group.rows, &Comparison::gpu_energy_j,
               [](double joules) { return format_value(joules, Unit::joules); });
  }
  add_bound(section, group.rows);
}

}  // namespace

Section group_section(const ComparisonGroup& group, const ComparisonTable& table) {
  Section section{.title = group_title(group, table), .sentences = group_sentences(group, table)};
  const std::vector<Comparison>& rows = group.rows;
  add_column(section, "scheduler", false, rows, std::mem_fn(&Comparison::scheduler));
  add_values(section, "median", rows, &Comparison::median, table.metric.unit);
  add_ratios(section, "speed-up", rows, &Comparison::speedup);
  if (!is_exact(group)) add_tests(section, group);
  add_column(section, "verdict", false, rows,
             [](const Comparison& row) { return to_string(row.verdict); });
  add_reasons(section, group, table.metric);
  return made_printable(section);
}

Section overall_section(const Overall& overall) {
  Section section{.title = overall_title(overall), .sentences = overall_sentences(overall)};
  add_column(section, "scheduler", false, overall.rows, std::mem_fn(&GeometricMean::scheduler));
  add_ratios(section, "speed-up", overall.rows, &GeometricMean::speedup);
  add_intervals(section, overall.rows, overall.baseline);
  add_column(section, "workloads", true, overall.rows, [&](const GeometricMean& row) {
    return fmt::format("{} of {}", overall.workloads - row.missing.size(), overall.workloads);
  });
  add_reason(section, "mean rank", overall.rows, &GeometricMean::mean_rank,
             [](double rank) { return fmt::format("{:.2f}", rank); });
  add_bound(section, overall.rows);
  return made_printable(section);
}

Section scaling_section(const Scaling& scaling, const Metric& metric) {
  Section section{.title = scaling_title(scaling), .sentences = scaling_sentences(scaling)};
  const std::vector<ScalingRow>& rows = scaling.rows;
  const auto add_ratio = [&](const char* heading, std::optional<Speedup> ScalingRow::* ratio) {
    add_ratios(section, heading, rows, ratio);
    add_intervals(section, rows, ratio,
                  [](const ScalingRow& row) { return row.base_ranks == row.ranks; });
  };
  add_column(section, "scheduler", false, rows, std::mem_fn(&ScalingRow::scheduler));
  add_column(section, "ranks", true, rows,
             [](const ScalingRow& row) { return std::to_string(row.ranks); });
  if (scaling.is_weak) {
    add_column(section, "workload", false, rows, std::mem_fn(&ScalingRow::workload));
  }
  add_values(section, "median", rows, &ScalingRow::median, metric.unit);
  if (!scaling.is_weak) add_ratio("speed-up", &ScalingRow::speedup);
  add_ratio("efficiency", &ScalingRow::efficiency);
  add_bound(section, rows);
  return made_printable(section);
}

Section regression_section(const Regression& regression) {
  Section section{.title = regression_title(regression),
                  .sentences = regression_sentences(regression)};
  const std::vector<RegressionRow>& rows = regression.rows;
  add_column(section, "scheduler", false, rows, std::mem_fn(&RegressionRow::scheduler));
  add_column(section, "term", false, rows, std::mem_fn(&RegressionRow::term));
  add_column(section, "per", false, rows, std::mem_fn(&RegressionRow::per));
  add_estimates(section, "factor", rows, &RegressionRow::factor);
  add_p(section, "p", rows, &RegressionRow::p_value);
  add_column(section, "R2", true, rows,
             [](const RegressionRow& row) { return fmt::format("{:.3f}", row.r_squared); });
  add_column(section, "trials", true, rows,
             [](const RegressionRow& row) { return std::to_string(row.trials); });
  return made_printable(section);
}

std::vector<Section> make_sections(const ChangeTable& table) {
  std::vector<Section> sections;
  for (std::vector<Change> left = table.rows; !left.empty();) {
    const Platform platform = left.front().platform;
    const auto others = std::ranges::stable_partition(
        left, [&](const Change& row) { return row.platform == platform; });
    const std::vector<Change> rows(left.begin(), others.begin());
    left.erase(left.begin(), others.begin());
    Section section{.title = fmt::format("{} on {}, against the earlier run", table.metric.name,
                                         describe(platform))};
    add_column(section, "workload", false, rows, std::mem_fn(&Change::workload));
    add_column(section, "scheduler", false, rows, std::mem_fn(&Change::scheduler));
    add_values(section, "before", rows, &Change::median_before, table.metric.unit);
    add_values(section, "now", rows, &Change::median, table.metric.unit);
    add_estimates(section, "speed-up", rows, &Change::speedup);
    add_p(section, "adj. p", rows, &Change::p_adjusted);
    add_column(section, "verdict", false, rows,
               [](const Change& row) { return to_string(row.verdict); });
    if (left.empty()) section.sentences = {conclusion(table)};
    sections.push_back(made_printable(section));
  }
  return sections;
}

std::vector<Section> make_sections(const ComparisonTable& table) {
  std::vector<Section> sections;
  sections.reserve(table.groups.size() + table.overall.size() + table.scaling.size() +
                   table.regressions.size());
  for (const auto& group : table.groups) sections.push_back(group_section(group, table));
  for (const auto& overall : table.overall) sections.push_back(overall_section(overall));
  for (const auto& scaling : table.scaling) {
    sections.push_back(scaling_section(scaling, table.metric));
  }
  for (const auto& fit : table.regressions) sections.push_back(regression_section(fit));
  return sections;
}

}  // namespace podium
