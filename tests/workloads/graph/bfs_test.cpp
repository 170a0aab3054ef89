#include "workloads/bfs/bfs.hpp"

#include <fmt/core.h>
#include <gmock/gmock.h>

#include <map>
#include <set>
#include <utility>

#include "suite/hash.hpp"
#include "tests/support/errors.hpp"
#include "tests/support/serial_run.hpp"
#include "tests/workloads/graph/published.hpp"
#include "workloads/bfs/formats.hpp"

namespace podium::test {
namespace {

using testing::Contains;
using testing::HasSubstr;

SerialRun search(const std::string& settings, const AfterKernel& after = {}) {
  return run_serially(*make_workload(bfs_workload(), "bfs:" + settings), 1, after);
}

// The vertices that it reached, the depth and the sum of the levels.
std::array<double, 3> findings(const Check& check) {
  EXPECT_EQ(check.problem, "");
  return {output(check.outputs, "reached"), output(check.outputs, "depth"),
          output(check.outputs, "level_sum")};
}

TEST(Bfs, GivesThePublishedLevels) {
  for (const PublishedGraph& graph : published_graphs) {
    SKIP_WITHOUT(graph.path());
    for (const char* parts : {"", ",parts=11"}) {
      const Check check = search("input=" + graph.path().string() + parts).check;
      EXPECT_EQ(findings(check), (std::array{graph.reached, graph.depth, graph.level_sum}));
      EXPECT_EQ(output(check.outputs, "vertices"), graph.vertices) << graph.file;
      EXPECT_EQ(output(check.outputs, "arcs"), graph.arcs) << graph.file;
    }
  }
}

TEST(Bfs, CrossesAGridByManhattanDistancesInFewWindows) {
  const SerialRun run = search("graph=grid,scale=13");  // 64 by 128.
  EXPECT_EQ(findings(run.check), (std::array<double, 3>{8192, 63 + 127, 8192 * (63 + 127) / 2.0}));
  EXPECT_LT(run.windows, 20U);
}

TEST(Bfs, ALonePartTakesAllItsLevelsInOneTask) {
  const SerialRun run = search("graph=grid,scale=12,parts=1");
  EXPECT_EQ(findings(run.check)[1], 126);
  EXPECT_EQ(run.tasks, 3U);
}

TEST(Bfs, GoesBottomUpAndSkipsMostArcsOfAKroneckerGraph) {
  std::set<std::string> kinds;
  const Check check = search("scale=13", [&](const Kind& kind, const TaskContext&) {
                        kinds.insert(kind.name);
                      }).check;
  EXPECT_GT(findings(check)[0], 4096);
  EXPECT_EQ(check.name, "level-validation");
  EXPECT_THAT(kinds, Contains("bfs.bottom_up"));
  EXPECT_LT(output(check.outputs, "edges_visited"), output(check.outputs, "arcs") / 4);
}

// For each bottom-up level, the cache lines that its tasks declared, over the rows and arcs that
// they then looked at.
std::vector<double> declared_over_counted(const std::string& settings) {
  constexpr double line = 64;
  std::map<PartId, bfs::Tally> tallies;
  std::map<bfs::Level, double> counted;
  std::map<bfs::Level, double> declared;
  std::map<std::size_t, bfs::Level> level_of_task;
  std::size_t tasks = 0;
  const SerialRun run = search(settings, [&](const Kind& kind, const TaskContext& task) {
    const bfs::State state(task);
    const bfs::Tally before = std::exchange(tallies[task.part], *state.tally);
    if (kind.name == "bfs.bottom_up") {
      level_of_task[tasks] = state.tally->level;
      counted[state.tally->level] +=
          std::max(0.0, static_cast<double>(state.shape.entered) - before.tail) +
          static_cast<double>(state.tally->edges_visited - before.edges_visited) +
          2.0 * sizeof(bfs::Word) * state.shape.words() / line;
    }
    ++tasks;
  });
  for (const auto& [task, level] : level_of_task)
    declared[level] += run.declared[task].bytes / line;
  std::vector<double> ratios;
  ratios.reserve(counted.size());
  for (const auto& [level, lines] : counted) ratios.push_back(declared[level] / lines);
  return ratios;
}

TEST(Bfs, ABottomUpLevelDeclaresAboutWhatItLooksAt) {
  for (const char* graph : {"scale=13", "graph=uniform,scale=13,edge_factor=2"}) {
    const std::vector<double> ratios = declared_over_counted(graph);
    EXPECT_GE(ratios.size(), 3U) << graph;
    EXPECT_THAT(ratios, testing::Each(testing::DoubleNear(1, 0.3))) << graph;
  }
}

// Each is compared with the reference by its check.
TEST(Bfs, FindsTheSameLevelsInAnyNumberOfParts) {
  const ScratchFolder folder;
  Random random(5);
  std::vector<std::string> graphs{"scale=0", "scale=3,edge_factor=0", "graph=grid,scale=1",
                                  "scale=9", "graph=uniform,scale=10,edge_factor=1"};
  for (const std::size_t arcs : {1, 40, 400, 700, 5000}) {
    std::string text = "# directed\n0 1\n";
    for (std::size_t k = 1; k < arcs; ++k) {
      text +=
          fmt::format("{} {}\n", random.below(std::min<std::size_t>(k, 300)), random.below(333));
    }
    graphs.push_back("input=" + folder.write(std::to_string(arcs), text).string());
  }
  for (const std::string& graph : graphs) {
    std::set<std::uint64_t> digests;
    for (const int parts : {1, 2, 7, 40}) {
      const Check check = search(fmt::format("{},parts={}", graph, parts)).check;
      EXPECT_EQ(check.problem, "") << graph << " in " << parts;
      digests.insert(check.digest);
    }
    EXPECT_EQ(digests.size(), 1U) << graph;
  }
}

TEST(Bfs, APathThatKeepsChangingPartNeedsFewWindows) {
  const ScratchFolder folder;
  std::string text = "# a path\n";
  for (int k = 0; k < 1008; ++k)
    text += fmt::format("{} {}\n", k * 400 % 1009, (k + 1) * 400 % 1009);
  const SerialRun run = search("input=" + folder.write("path", text).string());
  EXPECT_EQ(findings(run.check)[1], 1008);
  EXPECT_LT(run.windows, 80U);
}

TEST(Bfs, StartsFromTheNamedIdAndRefusesAnUnknownOne) {
  const ScratchFolder folder;
  const std::string input = "input=" + folder.write("a.txt", "10 20\n20 35\n7 10\n").string();
  EXPECT_EQ(findings(search(input).check), (std::array<double, 3>{4, 3, 6}));
  EXPECT_EQ(findings(search(input + ",source=20").check), (std::array<double, 3>{2, 1, 1}));
  EXPECT_EQ(findings(search(input + ",source=35").check), (std::array<double, 3>{1, 0, 0}));
  EXPECT_EQ(findings(search(input + ",source=35,undirected=true").check)[0], 4);
  for (const char* source : {"0", "11", "36"}) {
    EXPECT_THAT(error_from([&] { search(input + ",source=" + source); }),
                testing::AllOf(HasSubstr("is not a vertex of"), HasSubstr("a.txt")));
  }
}

TEST(Bfs, TheCheckCatchesOneWrongLevel) {
  for (const char* graph : {"scale=8", "scale=13"}) {
    const auto workload = make_workload(bfs_workload(), std::string("bfs:") + graph);
    for (const bfs::Level wrong : {0U, 9U, bfs::unreached}) {
      const auto plant = [&](const Kind&, const TaskContext& task) {
        if (task.part == PartId{2}) bfs::State(task).levels[5] = wrong;
      };
      EXPECT_THAT(run_serially(*workload, 1, plant).check.problem, HasSubstr("do not follow"));
    }
  }
}

}  // namespace
}  // namespace podium::test
