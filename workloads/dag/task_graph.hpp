// A user's task graph, in the file's own order and units, and the draft that readers fill.
#pragma once

#include <cstdint>
#include <deque>
#include <optional>
#include <string>
#include <string_view>
#include <unordered_map>
#include <vector>

#include "suite/ids.hpp"

namespace podium::dag {

enum class NodeId : std::uint32_t {};

struct Edge {
  NodeId from;
  NodeId to;
  double bytes = 0;
  // Edges from one task carry the very same data if they have the same key.
  std::optional<std::uint64_t> data_key;
};

struct TaskGraph {
  // For a cost matrix, the mean over its devices.
  IdVector<NodeId, double> seconds;
  std::vector<Edge> edges;
  // Only for a cost matrix: its devices, and the seconds by task, then device.
  std::vector<std::string> devices;
  std::vector<double> costs;
  // Which of the rates its format needs.
  bool uses_speed = false;
  bool uses_link_rate = false;

  // The most edges on a path that ends at the task.
  IdVector<NodeId, std::uint32_t> levels;
  double total_work = 0;
  // It adds run times only.
  double critical_path = 0;
};

// Every failure is an InputError that names the file, and the line unless that is 0.
class Draft {
 public:
  explicit Draft(std::string file) : file_(std::move(file)) {}

  NodeId add_task(std::string_view name, double seconds, std::size_t line);
  void add_edge(const Edge& edge, std::size_t line);
  // Checks a time, as add_task does.
  void require_time(std::string_view task, double seconds, std::size_t line) const;

  std::optional<NodeId> find(std::string_view name) const;
  // `role` is what the name stands for: "parent".
  NodeId known(std::string_view name, std::string_view role, std::size_t line) const;
  const std::string& name(NodeId node) const { return names_[index(node)]; }
  [[noreturn]] void fail(std::size_t line, std::string_view problem) const;

  // For formats in which a pair of tasks has one edge at most.
  void refuse_repeated_edges() const;
  // Refuses a cycle, and a graph with no task.
  TaskGraph finish() &&;

 private:
  [[noreturn]] void refuse_cycle(const IdVector<NodeId, std::uint32_t>& waiting_for) const;

  std::string file_;
  TaskGraph graph_;
  std::deque<std::string> names_;
  std::unordered_map<std::string_view, NodeId> nodes_;
};

}  // namespace podium::dag
