// Do the verdicts keep their promises on a noisy machine? Each test makes 1,000 seeded comparisons
// whose truth is known, and prints the rates that it finds. Limits allow for the sampling error of
// a rate near 5%, which is 0.7 points.
#include <fmt/core.h>
#include <gtest/gtest.h>

#include <algorithm>
#include <cmath>
#include <numbers>

#include "analysis/comparison.hpp"
#include "tests/analysis/trials.hpp"

namespace podium {
namespace {

constexpr int comparisons = 1000;

// Times wander from trial to trial, the machine slows as it warms, the noise has Student's tails
// with two degrees of freedom, and one trial in twenty is disturbed by up to a factor of three.
std::vector<Trial> noisy_run(Random& random, const std::vector<double>& speedups, int rounds,
                             const std::string& workload = "md") {
  std::vector<test::Contender> contenders{{"baseline"}};
  for (const double speedup : speedups) {
    contenders.push_back({std::to_string(contenders.size()), 1 / speedup});
  }
  std::vector<Trial> trials = test::make_trials(contenders, rounds, workload);
  double drift = 0;
  for (std::size_t first = 0; first < trials.size(); first += contenders.size()) {
    std::span<Trial> round(&trials[first], contenders.size());
    random.shuffle(round);
    for (Trial& trial : round) {
      drift += 0.02 * (random.unit() - 0.5) + 0.003;
      const double student = test::draw_student(random);
      const double disturbance = random.below(20) == 0 ? 1 + 2 * random.unit() : 1;
      trial.makespan_s = contenders[trial.scheduler_index].makespan_s *
                         std::exp(drift + 0.02 * student) * disturbance;
    }
  }
  return trials;
}

bool differs(const Comparison& row) {
  return row.verdict == Verdict::faster || row.verdict == Verdict::slower;
}

bool covers(const std::optional<Speedup>& speedup, double truth) {
  return speedup->interval->low <= truth && truth <= speedup->interval->high;
}

double percent(int count, int total = comparisons) { return 100.0 * count / total; }

TEST(Calibration, WithNoTrueDifference) {
  for (const int rounds : {10, 20, 60}) {
    Random random(rounds);
    int false_verdicts = 0;
    int covered = 0;
    for (int k = 0; k < comparisons; ++k) {
      const Comparison row = compare(noisy_run(random, {1}, rounds), {}).groups[0].rows[1];
      false_verdicts += differs(row) ? 1 : 0;
      covered += covers(row.speedup, 1) ? 1 : 0;
    }
    fmt::print("no difference, {} rounds: {:.1f}% faster or slower, {:.1f}% covered\n", rounds,
               percent(false_verdicts), percent(covered));
    EXPECT_LE(percent(false_verdicts), 6.5);
    EXPECT_NEAR(percent(covered), 95, 2);
  }
}

TEST(Calibration, AmongSixEqualSchedulers) {
  Random random(1);
  int any_false = 0;
  int false_winners = 0;
  for (int k = 0; k < comparisons; ++k) {
    const ComparisonGroup group = compare(noisy_run(random, {1, 1, 1, 1, 1}, 20), {}).groups[0];
    any_false += std::ranges::any_of(group.rows, differs) ? 1 : 0;
    false_winners += group.lead->verdict == Verdict::faster ? 1 : 0;
  }
  fmt::print(
      "six equal schedulers, 20 rounds: {:.1f}% with any faster or slower, {:.1f}% name a "
      "best\n",
      percent(any_false), percent(false_winners));
  EXPECT_LE(percent(any_false), 6.5);
  EXPECT_LE(percent(false_winners), 6.5);
}

TEST(Calibration, WithATrueDifference) {
  Random random(2);
  int found = 0;
  int covered = 0;
  for (int k = 0; k < comparisons; ++k) {
    const Comparison row = compare(noisy_run(random, {1.15}, 20), {}).groups[0].rows[1];
    found += row.verdict == Verdict::faster ? 1 : 0;
    covered += covers(row.speedup, 1.15) ? 1 : 0;
  }
  fmt::print("speed-up 1.15, 20 rounds: {:.1f}% faster, {:.1f}% covered\n", percent(found),
             percent(covered));
  EXPECT_GE(percent(found), 75);
  EXPECT_NEAR(percent(covered), 95, 2);
}

TEST(Calibration, ADifferenceBeyondTheMarginIsRarelyEquivalent) {
  Random random(3);
  int equivalent = 0;
  for (int k = 0; k < comparisons; ++k) {
    const ComparisonTable table = compare(noisy_run(random, {1.101}, 20), {.margin_percent = 10});
    equivalent += table.groups[0].rows[1].verdict == Verdict::equivalent ? 1 : 0;
  }
  fmt::print("just beyond the margin, 20 rounds: {:.1f}% equivalent\n", percent(equivalent));
  EXPECT_LE(percent(equivalent), 4);
}

TEST(Calibration, OfTheGeometricMean) {
  Random random(4);
  int covered = 0;
  for (int k = 0; k < comparisons; ++k) {
    const auto trials =
        test::joined({noisy_run(random, {2}, 20, "a"), noisy_run(random, {1}, 20, "b"),
                      noisy_run(random, {1.25}, 20, "c"), noisy_run(random, {1.6}, 20, "d")});
    covered += covers(compare(trials, {}).overall[0].rows[1].speedup, std::numbers::sqrt2) ? 1 : 0;
  }
  fmt::print("geometric mean of four workloads, 20 rounds: {:.1f}% covered\n", percent(covered));
  EXPECT_GE(percent(covered), 93);
  EXPECT_LE(percent(covered), 99.5);
}

TEST(Calibration, RoundsNeededAreBorneOut) {
  for (const int pilot : {4, 10, 20}) {
    Random random(100 + pilot);
    int open = 0;
    int decided = 0;
    int decided_in_a_quarter = 0;
    const auto decides = [&](double truth, std::size_t rounds) {
      // The cap keeps the test short, and can only lower the rates.
      const auto run =
          noisy_run(random, {truth}, static_cast<int>(std::min<std::size_t>(rounds, 500)));
      return compare(run, {}).groups[0].rows[1].verdict == Verdict::undecided ? 0 : 1;
    };
    for (int k = 0; k < comparisons; ++k) {
      const double truth = 0.9 + 0.2 * random.unit();
      const Comparison row = compare(noisy_run(random, {truth}, pilot), {}).groups[0].rows[1];
      if (!row.rounds_needed) continue;
      ++open;
      decided += decides(truth, *row.rounds_needed);
      decided_in_a_quarter += decides(truth, *row.rounds_needed / 4);
    }
    fmt::print(
        "undecided after {} rounds: {:.1f}% decided in rounds_needed, {:.1f}% in a quarter\n",
        pilot, percent(decided, open), percent(decided_in_a_quarter, open));
    EXPECT_NEAR(percent(decided, open), 80, 15);
    EXPECT_LT(percent(decided_in_a_quarter, open), 60);
  }
}

}  // namespace
}  // namespace podium
