// WfCommons' WfFormat, schemas 1.2 to 1.5. Until 1.5 a task holds its run time and its files, and
// is known by name. From 1.5 it is known by id, and times and sizes are in lists of their own.
#include <fmt/core.h>

#include <algorithm>
#include <utility>

#include "suite/error.hpp"
#include "suite/hash.hpp"
#include "suite/text.hpp"
#include "workloads/dag/readers.hpp"
#include "workloads/dag/unread_edges.hpp"

namespace podium::dag {
namespace {

using Value = Json::Value;
using ByName = std::unordered_map<std::string_view, Value>;

// Turns lists of parents and files into edges that carry the files which the parent writes and the
// child reads.
class Dataflow {
 public:
  explicit Dataflow(std::size_t tasks) : inputs_(tasks) {}

  // Tasks must come in order.
  void add_output(NodeId task, std::string_view name, double bytes) {
    std::vector<Output>& writers = writers_[number_of(name)];
    if (writers.empty() || writers.back().task != task) writers.push_back({task, bytes});
  }
  void add_input(NodeId task, std::string_view name) { inputs_[task].push_back(number_of(name)); }

  // Of one child. Those listed twice count once.
  std::vector<Edge> edges(std::vector<NodeId> parents, NodeId child) {
    parents = distinct(std::move(parents));
    std::vector<Edge> edges;
    edges.reserve(parents.size());
    for (const NodeId parent : parents) edges.push_back({parent, child, 0, 0});
    for (const std::size_t file : distinct(std::move(inputs_[child]))) carry(file, edges);
    return edges;
  }

 private:
  struct Output {
    NodeId task;
    double bytes;
  };

  template <class Item>
  static std::vector<Item> distinct(std::vector<Item> items) {
    std::ranges::sort(items);
    items.erase(std::ranges::unique(items).begin(), items.end());
    return items;
  }

  std::size_t number_of(std::string_view name) {
    const auto [entry, is_new] = numbers_.emplace(name, writers_.size());
    if (is_new) writers_.emplace_back();
    return entry->second;
  }

  // Either list may be very long, so each leaps ahead to the other.
  void carry(std::size_t file, std::vector<Edge>& edges) const {
    const std::vector<Output>& writers = writers_[file];
    auto writer = writers.begin();
    for (auto edge = edges.begin(); edge != edges.end() && writer != writers.end();) {
      if (edge->from < writer->task) {
        edge = std::ranges::lower_bound(edge, edges.end(), writer->task, {}, &Edge::from);
      } else if (writer->task < edge->from) {
        writer = std::ranges::lower_bound(writer, writers.end(), edge->from, {}, &Output::task);
      } else {
        edge->bytes += writer->bytes;
        edge->data_key = mix(*edge->data_key, file);
        ++edge;
      }
    }
  }

  std::unordered_map<std::string_view, std::size_t> numbers_;
  std::vector<std::vector<Output>> writers_;  // By file.
  IdVector<NodeId, std::vector<std::size_t>> inputs_;
};

Value either(Value object, std::string_view key, std::string_view older_key) {
  const auto older = object.find(older_key);
  return older && !object.find(key) ? *older : object.at(key);
}

// The schemas before 1.4 say that `size` is in KB, but the published instances hold bytes.
double size_of(Value file) {
  const Value size = either(file, "sizeInBytes", "size");
  if (size.number() < 0) size.fail(fmt::format("a file has a negative size, {}", size.text()));
  return size.number();
}

void require_version(Value root) {
  const auto version = root.find("schemaVersion");
  if (!version) return;
  for (const std::string_view known : {"1.2", "1.3", "1.4", "1.5"}) {
    if (trim(version->text()) == known) return;
  }
  version->fail(fmt::format("schemaVersion is {}, and only 1.2 to 1.5 can be read",
                            in_quotes(version->text())));
}

ByName by_id(const std::vector<Value>& records, std::string_view what) {
  ByName found;
  found.reserve(records.size());
  for (const Value record : records) {
    const auto id = record.find("id");
    if (id && !found.emplace(id->text(), record).second) {
      id->fail(fmt::format("duplicate {} id {}", what, in_quotes(id->text())));
    }
  }
  return found;
}

// An edge may be listed at either end, or at both. `aliases` gives the tasks that a name may also
// stand for.
void add_edges(const std::vector<Value>& tasks, const ByName& aliases, Dataflow& flow,
               Draft& draft) {
  const auto resolve = [&](Value name, std::string_view role) {
    const auto alias = aliases.find(name.text());
    const bool is_alias = alias != aliases.end() && !draft.find(name.text());
    return draft.known((is_alias ? alias->second.at("name") : name).text(), role, name.line());
  };
  IdVector<NodeId, std::vector<NodeId>> parents(tasks.size());
  for (const NodeId node : parents.ids()) {
    const Value task = tasks[index(node)];
    refuse_unread_edges(task, {"parents", "children"}, "'parents' and 'children'");
    for (const Value name : task.items("parents")) parents[node].push_back(resolve(name, "parent"));
    for (const Value name : task.items("children")) parents[resolve(name, "child")].push_back(node);
  }
  for (const NodeId child : parents.ids()) {
    for (const Edge& edge : flow.edges(std::move(parents[child]), child))
      draft.add_edge(edge, tasks[index(child)].line());
  }
}

void read_whole_tasks(Value workflow, Draft& draft) {
  const std::vector<Value> tasks = either(workflow, "tasks", "jobs").items();
  Dataflow flow(tasks.size());
  for (const Value task : tasks) {
    const Value time = either(task, "runtimeInSeconds", "runtime");
    draft.require_time(task.at("name").text(), time.number(), time.line());
    const NodeId node = draft.add_task(task.at("name").text(), time.number(), task.line());
    for (const Value file : task.items("files")) {
      const Value link = file.at("link");
      if (const std::string way = lower_case(link.text()); way == "input") {
        flow.add_input(node, file.at("name").text());
      } else if (way == "output") {
        flow.add_output(node, file.at("name").text(), size_of(file));
      } else {
        link.fail(unknown_name("link", way, {"input", "output"}));
      }
    }
  }
  add_edges(tasks, by_id(tasks, "task"), flow, draft);
}

void add_timed_tasks(const std::vector<Value>& tasks, const std::vector<Value>& runs,
                     Draft& draft) {
  const ByName run_of = by_id(runs, "task");
  std::optional<Value> untimed;
  for (const Value task : tasks) {
    const std::string_view id = task.at("id").text();
    double seconds = 0;
    if (const auto run = run_of.find(id); run != run_of.end()) {
      const Value time = run->second.at("runtimeInSeconds");
      draft.require_time(id, seconds = time.number(), time.line());
    } else {
      untimed = untimed.value_or(task);
    }
    draft.add_task(id, seconds, task.line());
  }
  if (untimed) {
    untimed->fail(fmt::format("task {} has no run time: 'execution' does not list it",
                              in_quotes(untimed->at("id").text())));
  }
  for (const Value run : runs) draft.known(run.at("id").text(), "executed task", run.line());
}

void read_split_tasks(Value specification, Value execution, Draft& draft) {
  const std::vector<Value> tasks = specification.at("tasks").items();
  add_timed_tasks(tasks, execution.at("tasks").items(), draft);
  std::unordered_map<std::string_view, double> sizes;
  for (const Value file : specification.items("files")) {
    const std::string_view id = file.at("id").text();
    if (sizes.emplace(id, size_of(file)).first->second == size_of(file)) continue;
    file.fail(fmt::format("duplicate file id {}, with another size", in_quotes(id)));
  }
  Dataflow flow(tasks.size());
  for (const NodeId node : IdRange<NodeId>(tasks.size())) {
    const Value task = tasks[index(node)];
    for (const Value file : task.items("inputFiles")) flow.add_input(node, file.text());
    for (const Value file : task.items("outputFiles")) {
      if (const auto size = sizes.find(file.text()); size != sizes.end()) {
        flow.add_output(node, file.text(), size->second);
      } else if (!sizes.empty()) {  // The whole list is optional.
        file.fail(fmt::format("unknown file {}: 'files' does not list it", in_quotes(file.text())));
      }
    }
  }
  add_edges(tasks, {}, flow, draft);
}

}  // namespace

TaskGraph read_wfcommons(Json::Value root, Draft draft) {
  require_version(root);
  const Value workflow = root.at("workflow");
  if (const auto specification = workflow.find("specification")) {
    const auto execution = workflow.find("execution");
    if (!execution) workflow.fail("the workflow has no 'execution', which holds the run times");
    read_split_tasks(*specification, *execution, draft);
  } else {
    read_whole_tasks(workflow, draft);
  }
  return std::move(draft).finish();
}

}  // namespace podium::dag
