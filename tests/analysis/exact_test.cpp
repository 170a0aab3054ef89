// Simulated trials with nothing random in them.
#include <gmock/gmock.h>

#include "analysis/formats.hpp"
#include "analysis/timings_csv.hpp"
#include "tests/analysis/trials.hpp"

namespace podium {
namespace {

using test::shown;
using testing::AllOf;
using testing::HasSubstr;
using testing::Not;

// The bound is half of the first one's makespan.
std::vector<Trial> exact_trials(const std::vector<test::Contender>& contenders, int rounds = 1,
                                const std::string& workload = "dag") {
  auto trials = test::make_trials(contenders, rounds, workload);
  for (Trial& trial : trials) {
    trial.mode = Mode::simulated;
    trial.exact = true;
    trial.makespan_s = contenders.at(trial.scheduler_index).makespan_s;
    trial.lower_bound_s = contenders[0].makespan_s / 2;
  }
  return trials;
}

TEST(Exact, OneRoundDecides) {
  auto trials = exact_trials({{"a", 100}, {"b", 80}, {"c", 101}, {"d", 125}});
  for (Trial& trial : trials) trial.gpu_energy_j = 3 * trial.makespan_s;
  EXPECT_EQ(shown(trials), R"(dag on cpu:2 (simulated): makespan_s, exact
scheduler  median  speed-up  verdict     energy  /bound
-------------------------------------------------------
a           100 s     1.000  baseline     300 J    2.00
b          80.0 s     1.250  faster       240 J    1.60
c           101 s     0.990  equivalent   303 J    2.02
d           125 s     0.800  slower       375 J    2.50
b is best: 1.250 times as fast as a (exact).
)");
  EXPECT_THAT(
      shown(trials, "json"),
      AllOf(HasSubstr(R"("speedup": 1.25, "ci_low": 1.25, "ci_high": 1.25, "p_value": null, )"
                      R"("p_adjusted": null, "verdict": "faster", "rounds_needed": null)"),
            HasSubstr(R"("exact": true, "gpu_energy_j": 240)")));
}

TEST(Exact, OnlyRandomSchedulersAreTestedOrCountInTheCorrection) {
  auto trials = exact_trials({{"a", 4}, {"b", 2}, {"random", 8}}, 6);
  test::change(trials, "random", 6, [](Trial& trial) {
    trial.exact = false;
    trial.makespan_s += trial.round;
  });
  const auto rows = compare(trials, {}).groups.at(0).rows;
  EXPECT_EQ(rows[1].verdict, Verdict::faster);
  EXPECT_FALSE(rows[1].p_value);
  EXPECT_EQ(rows[2].p_adjusted, 2.0 / 64);
  EXPECT_EQ(rows[2].verdict, Verdict::slower);
  const auto against_random = compare(trials, {.baseline = "random"}).groups.at(0).rows;
  EXPECT_EQ(against_random[1].p_adjusted, 2 * 2.0 / 64);
}

TEST(Exact, TrialsThatDisagreeOrTimeOutAreNot) {
  auto trials = exact_trials({{"a", 4}, {"b", 2}, {"c", 9}}, 2);
  test::change(trials, "b", 1, [](Trial& trial) { trial.makespan_s = 3; });
  test::set_status(trials, "c", 2, Status::timeout);
  const auto rows = compare(trials, {}).groups.at(0).rows;
  EXPECT_EQ(rows[1].verdict, Verdict::undecided);
  EXPECT_FALSE(rows[2].is_exact);
}

TEST(Exact, ZeroMakespansTie) {
  const auto trials = test::joined({exact_trials({{"a", 0}, {"b", 0}, {"c", 1}}),
                                    exact_trials({{"a", 1}, {"b", 0}}, 1, "other")});
  const ComparisonTable table = compare(trials, {});
  EXPECT_EQ(table.groups.at(0).rows[1].verdict, Verdict::equivalent);
  EXPECT_EQ(table.groups.at(0).rows[1].makespan_over_bound, 1);
  EXPECT_EQ(table.groups.at(0).rows[2].verdict, Verdict::slower);
  EXPECT_EQ(table.groups.at(1).rows[1].verdict, Verdict::faster);
  for (const std::string& format : comparison_formats()) {
    EXPECT_THAT(shown(trials, format), Not(HasSubstr("nan")));
  }
  const TextFile csv("t.csv", "workload,scheduler,round,makespan_s,mode\nw,a,0,0,simulated\n");
  EXPECT_EQ(read_timings_csv(csv).at(0).makespan_s, 0);
}

TEST(Exact, EveryTableShowsTheDistanceToTheBound) {
  auto wider = exact_trials({{"a", 2}, {"b", 1}});
  for (Trial& trial : wider) trial.ranks = 4;
  const auto trials = test::joined(
      {exact_trials({{"a", 6}, {"b", 3}}), exact_trials({{"a", 2}, {"b", 4}}, 1, "other"), wider});
  const ComparisonTable table = compare(trials, {});
  EXPECT_DOUBLE_EQ(table.overall.at(0).rows[1].makespan_over_bound.value_or(0), 2);  // Of 1 and 4.
  const ScalingRow& row = table.scaling.at(0).rows[1];
  EXPECT_EQ(row.makespan_over_bound, 2);
  EXPECT_EQ(row.speedup.value_or(Speedup{}).interval.value_or(Interval{}).low, 3);
  for (const auto& [format, word, count] : {std::tuple{"table", "/bound", 5},
                                            {"markdown", "/bound", 5},
                                            {"latex", "/bound", 5},
                                            {"json", "makespan_over_bound", 12},
                                            {"csv", "makespan_over_bound", 1}}) {
    const std::string text = shown(trials, format);
    int found = 0;
    for (auto at = text.find(word); at != std::string::npos; at = text.find(word, at + 1)) ++found;
    EXPECT_EQ(found, count) << format;
  }
}

}  // namespace
}  // namespace podium
