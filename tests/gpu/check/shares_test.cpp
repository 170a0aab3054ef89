// The arithmetic and the verdicts, on invented times, since the emulator's are never judged.
#include "tests/gpu/check/shares.hpp"

#include <gmock/gmock.h>

#include <cmath>
#include <set>

#include "suite/spec.hpp"
#include "tests/gpu/support.hpp"
#include "tests/support/serial_run.hpp"
#include "workloads/catalog.hpp"

namespace podium::gpu_check {
namespace {

using testing::EndsWith;

Card card_with(double f64_flops) {
  return {100, {{Precision::f32, 2000}, {Precision::f64, f64_flops}}};
}

// Two tasks of 1 s and 3 s, among events that must not count.
Share share_of_kind(double bytes, double flops_a_byte, const Card& card) {
  const Trace trace{{"other", "kind"},
                    {{.name = 1, .start_s = 1, .end_s = 2},
                     {.name = 0, .start_s = 2, .end_s = 5},
                     {.category = TraceEvent::Category::transfer, .name = 1, .end_s = 9},
                     {.name = 1, .start_s = 5, .end_s = 8}}};
  return kind_shares({.memory_bound = {{"kind", flops_a_byte}}}, card, trace,
                     {{"kind", {.bytes = bytes}}})
      .at(0);
}

TEST(Shares, AMemoryBoundKindIsHeldToSeventyPercentOfTheCopy) {
  EXPECT_EQ(share_of_kind(284, 0, card_with(1)).time, Seconds{2});
  EXPECT_THAT(describe(share_of_kind(284, 0, card_with(1)), false),
              EndsWith("71.0%  target 70%: met"));
  EXPECT_THAT(describe(share_of_kind(276, 0, card_with(1)), false),
              EndsWith("69.0%  target 70%: MISSED"));
}

TEST(Shares, AKindHasNoTargetWhereArithmeticBoundsIt) {
  EXPECT_TRUE(share_of_kind(40, 4, card_with(401)).misses_target());
  EXPECT_THAT(describe(share_of_kind(40, 4, card_with(399)), false), EndsWith("10.0%  no target"));
}

TEST(Shares, ATargetForAKindThatNeverRanIsAnError) {
  EXPECT_THROW(kind_shares({.memory_bound = {{"renamed", 0}}}, card_with(1), {}, {}),
               std::logic_error);
}

TEST(Shares, ATimeOfZeroMeetsNoTarget) {
  const Share share{.rate = std::numeric_limits<double>::infinity(), .ceiling = 1, .target = 0.7};
  EXPECT_TRUE(share.misses_target());
}

TEST(Shares, AProductIsJudgedByItsMedianTrialLessItsWaitsForUploads) {
  const auto trial = [](double makespan) {
    return Trial{.makespan_s = makespan, .devices = {{.transfer_s = 0.75}}};
  };
  const std::vector trials{trial(9), trial(1), trial(2)};
  const auto shares = product_shares({Precision::f32, 10}, card_with(1), trials);
  EXPECT_THAT(describe(shares.at(0), false), EndsWith("80.0%  target 90%: MISSED"));
  EXPECT_THAT(describe(shares.at(1), false), EndsWith("50.0%  no target"));
}

TEST(Shares, TheTallyIsOfTheLatestTrial) {
  WorkByKind work;
  const auto workload = tallied(test::built_in_workload("matmul:n=10,tile=4"), work);
  for (int trial = 0; trial < 2; ++trial) test::run_serially(*workload);
  EXPECT_EQ(work.at("matmul.f32").flops, 2000);
}

// One task of each kind in a second, so that a rate is a task's bytes.
TEST(Shares, MdIsJudgedOnTheBytesOfAllItsPasses) {
  constexpr double atoms = 4 * 6 * 6 * 6;
  const Problem problem = problems_within(1200 * atoms).back();
  const Trace trace{{"md.route", "md.settle", "md.step"},
                    {{.name = 0, .end_s = 1}, {.name = 1, .end_s = 1}, {.name = 2, .end_s = 1}}};
  const auto shares = kind_shares(problem, card_with(1), trace,
                                  {{"md.route", {.bytes = 112 * atoms}},
                                   {"md.settle", {.bytes = 136 * atoms}},
                                   {"md.step", {.bytes = 160 * atoms}}});
  EXPECT_EQ(shares.at(0).rate, 176 * atoms);
  EXPECT_EQ(shares.at(1).rate, 252 * atoms);
  EXPECT_EQ(shares.at(2).rate, 256 * atoms);

  // The problem has that many atoms in one part, and md.route declares what was assumed above.
  WorkByKind work;
  const auto workload = tallied(test::built_in_workload(problem.workload), work);
  test::run_serially(*workload);
  EXPECT_EQ(workload->layout().parts.size(), 1U);
  EXPECT_EQ(std::fmod(work.at("md.route").bytes, 112 * atoms), 0);
}

TEST(Shares, ProblemsCoverEveryWorkloadAndFitASmallCard) {
  constexpr double room = 100e6;
  std::set<std::string> covered;
  for (const Problem& problem : problems_within(room)) {
    covered.insert(parse_spec(problem.workload).name);
    const auto workload = test::built_in_workload(problem.workload);
    Bytes total;
    for (const Tile& tile : workload->layout().tiles) total += tile.capacity;
    EXPECT_LE(total.count, room) << problem.workload;
    EXPECT_GE(total.count, room / 4) << problem.workload;
  }
  for (const WorkloadType& type : built_in_workloads()) {
    EXPECT_TRUE(covered.contains(type.name)) << type.name;
  }
}

}  // namespace
}  // namespace podium::gpu_check
