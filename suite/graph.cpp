#include "suite/graph.hpp"

#include <algorithm>
#include <stdexcept>
#include <string>

namespace podium {

void Graph::reweigh(const Window& window) {
  largest_scratch_ = {};
  for (Task& task : tasks_) {
    const Window::Weight weight = window.reweigh(task.kind, task.part);
    task.work = weight.work;
    task.scratch = weight.scratch;
    largest_scratch_ = std::max(largest_scratch_, task.scratch);
  }
}

GraphBuilder::GraphBuilder(const Layout& layout) : layout_(layout), history_(layout.tiles.size()) {}

void GraphBuilder::build(const Window& window, const Ownership& ownership, Graph& graph) {
  for (const TileId tile : touched_) history_[tile] = {};
  touched_.clear();
  readers_.clear();
  latest_successor_.clear();
  graph_ = &graph;
  graph.tasks_.clear();
  graph.accesses_.clear();
  graph.predecessors_.clear();
  graph.largest_scratch_ = {};
  graph.phases_ = window.phases;
  graph.messages_.clear();
  ownership_ = &ownership;
  has_peers_ = ownership.visited().size() > ownership.own_parts().size();
  earlier_send_.clear();
  message_counts_.clear();
  to_messages_.clear();
  from_messages_.clear();

  for (phase_ = 0; phase_ < window.phases; ++phase_) {
    for (const PartId part : ownership.visited()) {
      part_ = part;
      is_foreign_ = has_peers_ && !ownership.owns(part);
      window.add_tasks(phase_, part, *this);
    }
  }
  graph.accesses_.start_row();
  graph.predecessors_.start_row();
  link_successors();
  link_messages();
}

GraphBuilder& GraphBuilder::add(KindId kind, Work work, TaskArguments arguments, Bytes scratch) {
  if (is_foreign_) return *this;
  const std::size_t rows = std::max(graph_->accesses_.items.size(),  // Rows have 32-bit offsets.
                                    graph_->predecessors_.items.size());
  if (graph_->size() == most_window_tasks || rows >= no_reader / 2) {
    throw std::length_error("a window has too many tasks; use larger tiles");
  }
  task_ = graph_->tasks_.add({kind, part_, phase_, arguments, work, scratch});
  graph_->accesses_.start_row();
  graph_->predecessors_.start_row();
  graph_->largest_scratch_ = std::max(graph_->largest_scratch_, scratch);
  latest_successor_.add(no_id<TaskId>);
  return *this;
}

GraphBuilder& GraphBuilder::read_here(TileId tile) {
  const bool is_ghost = ownership_->is_shared() && owner_of(tile) != ownership_->rank();
  if (is_ghost) receive_if_stale(tile);
  History& history = history_[tile];
  if (history.writer == task_) refuse("lists a tile twice and writes it");
  const bool was_read = history.latest_reader != no_reader;
  const bool repeated = was_read && readers_[history.latest_reader].task == task_;
  graph_->accesses_.items.push_back({tile, history.writer, AccessMode::read, repeated});
  if (repeated) return *this;

  if (is_ghost) {
    from_messages_.emplace_back(*as_message(history.writer), task_);
  } else if (history.writer != no_id<TaskId>) {
    depend_on(history.writer);
  } else if (!was_read) {
    touched_.push_back(tile);
  }
  readers_.push_back({task_, history.latest_reader});
  history.latest_reader = static_cast<std::uint32_t>(readers_.size() - 1);
  return *this;
}

GraphBuilder& GraphBuilder::modify_here(TileId tile, AccessMode mode) {
  History& history = history_[tile];
  if (layout_.tiles[tile].part != part_) refuse("writes a tile of another part");
  for (auto send = history.latest_send; send != no_id<MessageId>; send = earlier_send_[send]) {
    from_messages_.emplace_back(send, task_);
  }
  graph_->accesses_.items.push_back({tile, history.writer, mode, false});
  if (history.latest_reader != no_reader) {
    // The readers follow the last writer, so no edge from it is needed.
    for (auto at = history.latest_reader; at != no_reader; at = readers_[at].earlier) {
      depend_on(readers_[at].task);
    }
  } else if (history.writer != no_id<TaskId>) {
    depend_on(history.writer);
  } else {
    touched_.push_back(tile);
  }
  history = {task_, no_reader};
  return *this;
}

void GraphBuilder::depend_on(TaskId predecessor) {
  if (predecessor == task_) refuse("lists a tile twice and writes it");
  if (latest_successor_[predecessor] == task_) return;
  latest_successor_[predecessor] = task_;
  graph_->predecessors_.items.push_back(predecessor);
}

// Each list is in rising order.
void GraphBuilder::link_successors() {
  graph_->successors_.sort_into(graph_->size(), [&](const auto& add) {
    for (const TaskId task : graph_->ids()) {
      for (const TaskId source : graph_->predecessors(task)) add(source, task);
    }
  });
}

MessageId GraphBuilder::add_message(TileId tile, RankId peer, bool incoming) {
  if (graph_->messages_.size() == most_window_tasks) {
    throw std::length_error("a window has too many messages; use larger tiles");
  }
  touched_.push_back(tile);
  earlier_send_.add(history_[tile].latest_send);
  if (index(peer) >= message_counts_.size()) message_counts_.resize(index(peer) + 1);
  return graph_->messages_.add({tile, peer, message_counts_[peer][incoming ? 1 : 0]++, incoming});
}

void GraphBuilder::hold_back(MessageId message, TaskId until) {
  to_messages_.emplace_back(until, message);
  ++graph_->messages_[message].waits_for;
}

// Both ranks meet a rank's reads in the same order, which is what lets them count alike.
void GraphBuilder::send_if_unsent(TileId tile) {
  const RankId reader = ownership_->owner(part_);
  History& history = history_[tile];
  for (auto send = history.latest_send; send != no_id<MessageId>; send = earlier_send_[send]) {
    if (graph_->messages_[send].peer == reader) return;
  }
  history.latest_send = add_message(tile, reader, false);
  if (history.writer != no_id<TaskId>) hold_back(history.latest_send, history.writer);
}

void GraphBuilder::receive_if_stale(TileId tile) {
  History& history = history_[tile];
  if (history.writer != no_id<TaskId>) return;
  if (!ownership_->visits(layout_.tiles[tile].part)) {
    refuse("reads a tile of a part that is not its neighbour");
  }
  const MessageId message = add_message(tile, owner_of(tile), true);
  for (auto at = history.latest_reader; at != no_reader; at = readers_[at].earlier) {
    hold_back(message, readers_[at].task);
  }
  history = {as_producer(message), no_reader};
}

void GraphBuilder::link_messages() {
  if (graph_->messages_.empty()) return;
  const auto sort_into = [](auto& rows, const auto& edges, std::size_t sources) {
    rows.sort_into(sources, [&](const auto& add) {
      for (const auto& [source, target] : edges) add(source, target);
    });
  };
  sort_into(graph_->messages_after_, to_messages_, graph_->size());
  sort_into(graph_->tasks_after_, from_messages_, graph_->messages_.size());
}

void GraphBuilder::refuse(const char* problem) const {
  throw std::logic_error("a task of kind " + layout_.kinds[graph_->task(task_).kind].name + " " +
                         problem);
}

}  // namespace podium
