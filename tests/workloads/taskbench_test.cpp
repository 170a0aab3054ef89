#include "workloads/taskbench/taskbench.hpp"

#include <gmock/gmock.h>

#include "tests/support/errors.hpp"
#include "tests/support/serial_run.hpp"
#include "workloads/synthetic/kernel.hpp"
#include "workloads/taskbench/pattern.hpp"

namespace podium::test {
namespace {

using taskbench::Pattern;
using testing::ElementsAre;

SerialRun run(const std::string& settings, const AfterKernel& after = {}, std::uint64_t seed = 1) {
  return run_serially(*make_workload(taskbench_workload(), "taskbench:" + settings), seed, after);
}

std::vector<std::size_t> inputs(const char* name, std::size_t step, std::size_t point) {
  std::vector<std::size_t> points;
  Pattern(name, 8).inputs(step, point, 1, points);
  return points;
}

TEST(TaskBench, PatternsHaveTheirShapes) {
  EXPECT_THAT(inputs("stencil", 5, 3), ElementsAre(2, 3, 4));
  EXPECT_THAT(inputs("stencil", 5, 0), ElementsAre(0, 1));
  EXPECT_THAT(inputs("periodic", 5, 0), ElementsAre(0, 1, 7));
  EXPECT_THAT(inputs("fft", 1, 3), ElementsAre(2, 3, 4));
  EXPECT_THAT(inputs("fft", 2, 3), ElementsAre(1, 3, 5));
  EXPECT_THAT(inputs("fft", 3, 3), ElementsAre(3, 7));
  EXPECT_THAT(inputs("tree", 3, 5), ElementsAre(2));
  EXPECT_EQ(run("pattern=tree,width=8,steps=5").tasks, 1U + 2 + 4 + 8 + 8);
}

TEST(TaskBench, TheShortcutEqualsTheLoop) {
  for (const std::uint64_t iterations : {0, 1, 2, 7, 1000, 12345}) {
    EXPECT_EQ(synthetic::Shortcut(iterations)(42), synthetic::compute(42, iterations));
  }
}

TEST(TaskBench, EveryPatternIsRightAcrossWindowsAtAnyWidth) {
  for (const std::string& pattern : Pattern::names()) {
    for (const char* width : {"1", "2", "13"}) {
      const SerialRun result =
          run("steps=777,iterations=3,imbalance=1,bytes=20,width=" + std::string(width) +
              ",pattern=" + pattern);
      EXPECT_EQ(result.check.problem, "") << pattern << width;
      EXPECT_GT(result.windows, 3U);
    }
  }
}

TEST(TaskBench, OneWrongBitInAnyTaskShows) {
  for (const std::string& pattern : Pattern::names()) {
    for (const std::size_t victim : {0, 17, 60}) {
      std::size_t count = 0;
      const auto flip = [&](const Kind&, const TaskContext& task) {
        if (count++ == victim) task.tile<std::uint64_t>(task.accesses.size() - 1).back() ^= 1;
      };
      EXPECT_NE(run("width=5,steps=40,iterations=2,pattern=" + pattern, flip).check.problem, "");
    }
  }
}

TEST(TaskBench, TheChecksumFollowsTheSeed) {
  const auto checksum = [](std::uint64_t seed) { return run("steps=4", {}, seed).check.outputs; };
  EXPECT_EQ(checksum(1), checksum(1));
  EXPECT_NE(checksum(1), checksum(2));
}

TEST(TaskBench, RefusesAGraphTooLargeForMemory) {
  EXPECT_THAT(error_from([] { run("pattern=all-to-all,width=262144"); }),
              testing::HasSubstr("of memory"));
}

}  // namespace
}  // namespace podium::test
