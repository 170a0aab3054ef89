// JSON formats allow keys of any name, so a dependency under the wrong one would be lost unseen.
#pragma once

#include <fmt/core.h>

#include <algorithm>
#include <initializer_list>
#include <string_view>

#include "workloads/dag/json.hpp"

namespace podium::dag {

// Refuses a task that has any usual key for dependencies but those that are `read`.
inline void refuse_unread_edges(Json::Value task, std::initializer_list<std::string_view> read,
                                std::string_view source) {
  for (const std::string_view key : {"parents", "parent", "children", "child", "predecessors",
                                     "successors", "dependencies", "depends_on", "deps"}) {
    if (std::ranges::count(read, key) > 0 || !task.find(key)) continue;
    task.fail(fmt::format("this task has '{}', but edges are read from {}", key, source));
  }
}

}  // namespace podium::dag
