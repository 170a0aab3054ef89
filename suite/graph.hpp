// The task graph of one window on one rank, and the builder that infers its edges from the tasks'
// accesses.
#pragma once

#include <array>
#include <cstdint>
#include <functional>
#include <optional>
#include <span>
#include <vector>

#include "suite/layout.hpp"
#include "suite/ownership.hpp"
#include "suite/rows.hpp"

namespace podium {

class GraphBuilder;

// The work between two barriers. It should span many steps.
struct Window {
  std::size_t phases = 0;
  // Adds the tasks that one part has in one phase; there may be none. The result must not depend
  // on the order of the parts within a phase, so a task never reads a tile that another part
  // writes in the same phase.
  std::function<void(std::size_t phase, PartId part, GraphBuilder& tasks)> add_tasks;
  // Windows of a trial with equal keys have equal tasks and accesses, and share one graph.
  std::optional<std::uint64_t> key;
  // If set, gives every task its present work and scratch when a graph is used again.
  struct Weight {
    Work work;
    Bytes scratch;
  };
  std::function<Weight(KindId kind, PartId part)> reweigh;
};

struct Task {
  KindId kind;
  PartId part;
  std::uint32_t phase;
  TaskArguments arguments;
  Work work;
  Bytes scratch;
};

enum class MessageId : std::uint32_t {};

// One version of a tile, going to a rank that reads it or coming from the rank that owns it.
struct Message {
  TileId tile;
  RankId peer;
  // Both ends count the window's messages from the one to the other alike.
  std::uint32_t number;
  bool incoming;
  // The tasks that it waits for: the writer, or the readers of the version that it overwrites.
  std::uint32_t waits_for = 0;
};

// Access::producer names a message with its top bit set.
inline constexpr std::uint32_t message_bit = 1U << 31;
constexpr TaskId as_producer(MessageId message) {
  return make_id<TaskId>(index(message) | message_bit);
}
constexpr std::optional<MessageId> as_message(TaskId producer) {
  if (producer == no_id<TaskId> || (index(producer) & message_bit) == 0) return {};
  return make_id<MessageId>(index(producer) & ~message_bit);
}

class Graph {
 public:
  std::size_t size() const { return tasks_.size(); }
  IdRange<TaskId> ids() const { return tasks_.ids(); }
  const Task& task(TaskId id) const { return tasks_[id]; }
  std::span<const Access> accesses(TaskId id) const { return accesses_.row(id); }
  std::span<const TaskId> predecessors(TaskId id) const { return predecessors_.row(id); }
  std::span<const TaskId> successors(TaskId id) const { return successors_.row(id); }
  Bytes largest_scratch() const { return largest_scratch_; }
  std::size_t phases() const { return phases_; }

  const IdVector<MessageId, Message>& messages() const { return messages_; }
  // The edges that have a message at one end. There are no rows unless there are messages.
  std::span<const MessageId> messages_after(TaskId id) const { return messages_after_.row(id); }
  std::span<const TaskId> tasks_after(MessageId id) const { return tasks_after_.row(id); }

  // Applies Window::reweigh.
  void reweigh(const Window& window);

 private:
  friend class GraphBuilder;

  IdVector<TaskId, Task> tasks_;
  Rows<Access> accesses_;
  Rows<TaskId> predecessors_;
  Rows<TaskId> successors_;
  Bytes largest_scratch_;
  std::size_t phases_ = 0;
  IdVector<MessageId, Message> messages_;
  Rows<MessageId> messages_after_;
  Rows<TaskId> tasks_after_;
};

// A workload writes `tasks.add(kind, work).read(a).read(b).update(c)`. Breaking a rule (writing
// another part's tile, or writing a tile that the task lists twice) throws std::logic_error.
class GraphBuilder {
 public:
  explicit GraphBuilder(const Layout& layout);

  GraphBuilder& add(KindId kind, Work work, TaskArguments arguments = {}, Bytes scratch = {});
  GraphBuilder& read(TileId tile) {
    if (!is_foreign_) return read_here(tile);
    if (owner_of(tile) == ownership_->rank()) send_if_unsent(tile);
    return *this;
  }
  GraphBuilder& write(TileId tile) { return modify(tile, AccessMode::write); }
  GraphBuilder& update(TileId tile) { return modify(tile, AccessMode::update); }
  // False while only the accesses matter, so a workload may skip a costly estimate of work.
  bool wants_work() const { return !is_foreign_; }

  // Fills the graph, reusing its storage. It evaluates the phases for the rank's own parts, and for
  // their neighbours to learn what those read and write, so the time taken depends on no others.
  void build(const Window& window, const Ownership& ownership, Graph& graph);

 private:
  static constexpr std::uint32_t no_reader = ~std::uint32_t{0};

  struct History {
    // For another rank's tile, the message that brought its present version.
    TaskId writer = no_id<TaskId>;
    std::uint32_t latest_reader = no_reader;   // Since that writer; an index into readers_.
    MessageId latest_send = no_id<MessageId>;  // Likewise.
  };
  struct Reader {
    TaskId task;
    std::uint32_t earlier;
  };

  GraphBuilder& modify(TileId tile, AccessMode mode) {
    if (!is_foreign_) return modify_here(tile, mode);
    // The copy here is stale. Its readers still hold up the next.
    history_[tile].writer = no_id<TaskId>;
    return *this;
  }
  GraphBuilder& read_here(TileId tile);
  GraphBuilder& modify_here(TileId tile, AccessMode mode);
  void depend_on(TaskId predecessor);
  void link_successors();

  RankId owner_of(TileId tile) const { return ownership_->owner(layout_.tiles[tile].part); }
  MessageId add_message(TileId tile, RankId peer, bool incoming);
  void hold_back(MessageId message, TaskId until);
  void send_if_unsent(TileId tile);
  void receive_if_stale(TileId tile);
  void link_messages();

  [[noreturn]] void refuse(const char* problem) const;

  const Layout& layout_;
  Graph* graph_ = nullptr;
  std::uint32_t phase_ = 0;
  PartId part_{};
  TaskId task_{};
  IdVector<TileId, History> history_;
  std::vector<TileId> touched_;
  std::vector<Reader> readers_;
  IdVector<TaskId, TaskId> latest_successor_;

  const Ownership* ownership_ = nullptr;
  bool has_peers_ = false;
  bool is_foreign_ = false;  // The present part is another rank's.
  IdVector<MessageId, MessageId> earlier_send_;
  IdVector<RankId, std::array<std::uint32_t, 2>> message_counts_;  // Outgoing and incoming.
  std::vector<std::pair<TaskId, MessageId>> to_messages_;
  std::vector<std::pair<MessageId, TaskId>> from_messages_;
};

}  // namespace podium
