// {"devices": [NAME, ...], "tasks": [{"id", "cost": [SECONDS, ...]}], "edges": [{"from", "to",
// "cost"}]}
#include <fmt/core.h>

#include <algorithm>
#include <utility>

#include "suite/error.hpp"
#include "suite/machine.hpp"
#include "workloads/dag/readers.hpp"
#include "workloads/dag/unread_edges.hpp"

namespace podium::dag {
namespace {

std::vector<std::string> read_devices(Json::Value list) {
  const std::vector<Json::Value> items = list.items();
  // Each needs a memory, beside the host's.
  if (items.empty() || items.size() >= most_memories) {
    list.fail(
        fmt::format("'devices' should list 1 to {}, not {}", most_memories - 1, items.size()));
  }
  std::vector<std::string> names;
  for (const Json::Value item : items) {
    if (std::ranges::count(names, item.text()) > 0) {
      item.fail(fmt::format("duplicate device {}", in_quotes(item.text())));
    }
    names.emplace_back(item.text());
  }
  return names;
}

}  // namespace

TaskGraph read_cost_matrix(Json::Value root, Draft draft, const Rates& rates) {
  std::vector<std::string> devices = read_devices(root.at("devices"));
  std::vector<double> costs;
  for (const Json::Value task : root.at("tasks").items()) {
    const std::string_view id = task.at("id").text();
    refuse_unread_edges(task, {}, "'edges'");
    const std::vector<Json::Value> row = task.at("cost").items();
    if (row.size() != devices.size()) {
      task.fail(fmt::format("task {} should have a cost for each of the {} devices, not {}",
                            in_quotes(id), devices.size(), row.size()));
    }
    double sum = 0;
    for (const Json::Value cost : row) {
      sum += costs.emplace_back(cost.number() + 0.0);  // Never -0.
      draft.require_time(id, costs.back(), cost.line());
    }
    draft.add_task(id, sum / static_cast<double>(row.size()), task.line());
  }
  for (const Json::Value edge : root.at("edges").items()) {
    draft.add_edge({draft.known(edge.at("from").text(), "parent", edge.line()),
                    draft.known(edge.at("to").text(), "child", edge.line()),
                    edge.at("cost").number() * rates.bytes_per_second},
                   edge.line());
  }
  draft.refuse_repeated_edges();
  TaskGraph graph = std::move(draft).finish();
  graph.uses_link_rate = true;
  graph.devices = std::move(devices);
  graph.costs = std::move(costs);
  return graph;
}

}  // namespace podium::dag
