// The Standard Task Graph Set's format (Tobita and Kasahara, Journal of Scheduling 5(5), 2002): a
// count that leaves out the two dummy tasks, then for each task its id, its time, the number of its
// predecessors and their ids. With communication costs, each predecessor is an id and a cost, on a
// line of its own.
#include <fmt/core.h>

#include <utility>

#include "suite/layout.hpp"
#include "workloads/dag/readers.hpp"

namespace podium::dag {
namespace {

constexpr std::int64_t dummies = 2;

// A predecessor may be listed further down.
struct Mention {
  std::int64_t parent;
  NodeId child;
  double seconds;
  std::size_t line;
};

std::int64_t read_count(TextFile& file) {
  const auto words = file.next_row();
  if (words.size() != 1) file.fail("an STG file's first line should hold only the number of tasks");
  const std::int64_t count = file.integer(words.front(), "the number of tasks");
  constexpr auto most = static_cast<std::int64_t>(most_window_tasks) - dummies;
  if (count < 0 || count > most) {
    file.fail(fmt::format("the number of tasks should be from 0 to {}, not {}", most, count));
  }
  return count;
}

void read_predecessors(TextFile& file, std::span<const std::string_view> words, NodeId task,
                       std::vector<Mention>& mentions) {
  const std::int64_t count = file.integer(words[2], "the number of predecessors");
  const auto listed = words.subspan(3);
  const auto mention = [&](std::string_view parent, std::string_view cost) {
    mentions.push_back({file.integer(parent, "a predecessor"), task,
                        file.real(cost, "a communication cost"), file.line_number()});
  };
  if (std::ssize(listed) == count) {
    for (const std::string_view parent : listed) mention(parent, "0");
    return;
  }
  if (!listed.empty() || count < 0) {
    file.fail(fmt::format("task {} says that it has {} predecessors, and lists {}", words[0], count,
                          listed.size()));
  }
  for (std::int64_t k = 0; k < count; ++k) {
    const auto pair = file.next_row();
    if (pair.size() != 2) {
      file.fail(
          fmt::format("task {} lists none of its {} predecessors on its own line, so each "
                      "should follow on a line with its communication cost",
                      words[0], count));
    }
    mention(pair[0], pair[1]);
  }
}

}  // namespace

TaskGraph read_stg(TextFile& file, const Rates& rates) {
  const std::int64_t count = read_count(file);
  Draft draft(file.name());
  std::vector<Mention> mentions;
  std::int64_t found = 0;
  for (auto words = file.next_row(); !words.empty(); words = file.next_row(), ++found) {
    if (words.size() < 3) file.fail("expected a task's id, time and number of predecessors");
    const std::int64_t id = file.integer(words[0], "a task's id");
    const NodeId task = draft.add_task(std::to_string(id), file.real(words[1], "a task's run time"),
                                       file.line_number());
    read_predecessors(file, words, task, mentions);
  }
  if (found != count + dummies) {
    file.fail(fmt::format("the first line promises {} tasks and {} dummy ones, but {} are listed",
                          count, dummies, found));
  }
  for (const auto& [parent, child, seconds, line] : mentions) {
    draft.add_edge({draft.known(std::to_string(parent), "predecessor", line), child,
                    seconds * rates.bytes_per_second},
                   line);
  }
  draft.refuse_repeated_edges();
  TaskGraph graph = std::move(draft).finish();
  graph.uses_link_rate = true;
  return graph;
}

}  // namespace podium::dag
