// Strong- and weak-scaling tables: their figures, and what may share one.
#include <fmt/core.h>
#include <gmock/gmock.h>

#include <cmath>

#include "analysis/formats.hpp"
#include "analysis/median_ratio.hpp"
#include "tests/analysis/trials.hpp"

namespace podium::test {
namespace {

using testing::Contains;
using testing::HasSubstr;
using testing::IsEmpty;

// Ten rounds without noise, in a launch named by its rank count.
std::vector<Trial> on_ranks(int ranks, const std::vector<Contender>& contenders,
                            const std::string& workload = "md") {
  std::vector<Trial> trials = make_trials(contenders, 10, workload);
  for (Trial& trial : trials) {
    trial.ranks = ranks;
    trial.launch = std::to_string(ranks);
    trial.makespan_s = contenders[trial.scheduler_index].makespan_s;
  }
  return trials;
}

TEST(Scaling, StrongIsAgainstTheFewestRanks) {
  const auto trials =
      joined({on_ranks(8, {{"a", 4}, {"b", 2}}), on_ranks(2, {{"a", 12}, {"b", 8}})});
  const ComparisonTable table = compare(trials, {});
  const std::string text = format_comparisons(table, "table");
  EXPECT_THAT(text, HasSubstr("md on cpu:2 (measured, 8 ranks)"));
  EXPECT_THAT(text, HasSubstr(R"(
Strong scaling of md on cpu:2 a rank (measured): makespan_s against 2 ranks
scheduler  ranks  median  speed-up       95% CI  efficiency       95% CI
------------------------------------------------------------------------
a              2  12.0 s     1.000            -       1.000            -
a              8  4.00 s     3.000  3.000-3.000       0.750  0.750-0.750
b              2  8.00 s     1.000            -       1.000            -
b              8  2.00 s     4.000  4.000-4.000       1.000  1.000-1.000
)"));
  for (const std::string& format : comparison_formats()) {
    EXPECT_THAT(format_comparisons(table, format), HasSubstr("0.75")) << format;
  }
  EXPECT_THAT(table.notes, IsEmpty());
}

TEST(Scaling, OnlyTheMakespanScales) {
  auto trials = joined({on_ranks(1, {{"a"}}), on_ranks(2, {{"a"}})});
  change(trials, "a", 10, [](Trial& trial) { trial.idle_fraction = 0.5; });
  EXPECT_THAT(compare(trials, {.metric = "idle_fraction"}).scaling, IsEmpty());
}

TEST(Scaling, ModesMachinesAndHardwareAreNeverPooled) {
  const auto with = [](const auto& apply) {
    auto more = on_ranks(2, {{"a"}});
    change(more, "a", 10, apply);
    return compare(joined({on_ranks(1, {{"a"}}), more}), {});
  };
  EXPECT_EQ(with([](Trial& trial) { trial.machine = "another spelling"; }).scaling.size(), 1);
  EXPECT_THAT(with([](Trial& trial) { trial.mode = Mode::simulated; }).scaling, IsEmpty());
  EXPECT_THAT(with([](Trial& trial) { trial.machine_id = "one core"; }).scaling, IsEmpty());
  EXPECT_THAT(with([](Trial& trial) { trial.workload_id = "larger"; }).scaling, IsEmpty());
  const ComparisonTable elsewhere = with([](Trial& trial) { trial.hardware = "other"; });
  EXPECT_THAT(elsewhere.scaling, IsEmpty());
  EXPECT_THAT(elsewhere.notes, Contains(HasSubstr("'md' has no scaling table")));
}

TEST(Scaling, BadTrialsNeverFlatter) {
  auto one = on_ranks(1, {{"a", 8}, {"b", 8}});
  auto four = on_ranks(4, {{"a", 2}, {"b", 2}});
  set_status(one, "a", 1, Status::wrong_result);
  set_status(four, "a", 5, Status::failed);
  set_status(four, "b", 2, Status::timeout);
  const ComparisonTable table = compare(joined({one, on_ranks(2, {{"a", 4}}), four}), {});
  const std::vector<ScalingRow>& rows = table.scaling.at(0).rows;
  ASSERT_EQ(rows.size(), 5);
  EXPECT_FALSE(rows[0].median);
  EXPECT_EQ(rows[1].base_ranks, 2);
  EXPECT_FALSE(rows[2].efficiency);
  EXPECT_EQ(rows[4].speedup->interval->low, 0);
  EXPECT_EQ(rows[4].speedup->interval->high, 4);
  const std::string text = format_comparisons(table, "table");
  EXPECT_THAT(text, HasSubstr("The figures for a are against 2 ranks."));
  EXPECT_THAT(text, HasSubstr("b timed out in 2 of 10 trials on 4 ranks"));
}

TEST(Scaling, WeakFollowsEachWorkloadsSeries) {
  const auto trials = joined({on_ranks(1, {{"a", 3}}, "md1"), on_ranks(1, {{"a", 1}}, "mm1"),
                              on_ranks(4, {{"a", 2}}, "mm4"), on_ranks(4, {{"a", 4}}, "md4")});
  std::vector<Launch> launches{
      {"1", {{"scaling_series.0", "id of md1\tmd"}, {"scaling_series.1", "id of mm1\tmm"}}},
      {"4", {{"scaling_series.0", "id of mm4\tmm"}, {"scaling_series.1", "id of md4\tmd"}}}};
  const std::vector<Scaling> tables = compare(trials, {}, launches).scaling;
  ASSERT_EQ(tables.size(), 2);
  EXPECT_TRUE(tables[0].is_weak);
  EXPECT_EQ(tables[0].series, "md");
  EXPECT_EQ(tables[0].rows.at(1).workload, "md4");
  EXPECT_EQ(tables[0].rows.at(1).efficiency->estimate, 0.75);
  EXPECT_FALSE(tables[0].rows.at(1).speedup);
  EXPECT_EQ(tables[1].rows.at(1).efficiency->estimate, 0.5);

  launches[1].facts["scaling_series.0"] = "id of mm4\tmd";
  const ComparisonTable ambiguous = compare(trials, {}, launches);
  EXPECT_THAT(ambiguous.scaling, IsEmpty());
  EXPECT_THAT(ambiguous.notes, Contains(HasSubstr("two workloads at one rank count")));
}

TEST(Scaling, ThePlainFactServesALaunchOfOneWorkload) {
  const std::vector<Launch> launches{{"1", {{"scaling_series", "md"}}},
                                     {"4", {{"scaling_series", "md"}}}};
  const auto trials = joined({on_ranks(1, {{"a"}}, "md1"), on_ranks(4, {{"a"}}, "md4")});
  EXPECT_EQ(compare(trials, {}, launches).scaling.size(), 1);
  EXPECT_THAT(compare(joined({trials, on_ranks(4, {{"a"}}, "mm")}), {}, launches).scaling,
              IsEmpty());
}

// The noise has Student's tails with two degrees of freedom, and the true median is 1.
MedianEstimate noisy_median(Random& random, int rounds, double spread) {
  std::vector<double> times(rounds);
  for (double& time : times) {
    const double student = test::draw_student(random);
    time = std::exp(spread * student);
  }
  return estimate_median(times);
}

TEST(Calibration, ScalingIntervalsHoldWhenSpreadsDiffer) {
  for (const int rounds : {6, 10, 20, 60}) {
    for (const double spread : {0.02, 0.2}) {
      Random random(rounds);
      int covered = 0;
      for (int k = 0; k < 1000; ++k) {
        const MedianEstimate few = noisy_median(random, rounds, 0.02);
        const Interval interval = ratio_interval(few, noisy_median(random, rounds, spread)).value();
        covered += interval.low <= 1 && 1 <= interval.high ? 1 : 0;
      }
      fmt::print("{} rounds, spreads 0.02 and {}: {}% covered\n", rounds, spread, covered / 10.0);
      EXPECT_GE(covered, 935);
      EXPECT_LE(covered, 998);
    }
  }
}

}  // namespace
}  // namespace podium::test
