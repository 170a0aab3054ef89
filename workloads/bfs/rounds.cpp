// Direction-optimising breadth-first search (Beamer, Asanovic and Patterson, 2012), level by level.
// Between windows the frontier's arcs decide what comes next: bottom-up if they are a fair share of
// those still unreached, and otherwise top-down. A search that has gone deep is likely to go
// deeper, so its top-down windows span more and more levels.
#include "workloads/bfs/rounds.hpp"

#include <algorithm>
#include <utility>

#include "workloads/bfs/check.hpp"

namespace podium::bfs {
namespace {

// Beamer's alpha.
constexpr double bottom_up_advantage = 15;
constexpr std::size_t most_levels_a_window = 64;
constexpr std::size_t most_window_accesses = 1 << 20;

// What every rank knows of a part between windows.
struct Progress {
  double frontier;
  double frontier_arcs;
  double reached;
  double reached_arcs;
  double level;
};

class Rounds final : public Run {
 public:
  Rounds(graph::Problem& problem, const Storage& storage, double arcs)
      : problem_(problem), storage_(storage), constants_(storage.constants), arcs_(arcs) {
    for (const Shape& shape : constants_.shapes) entered_ += shape.entered;
  }

  std::optional<Window> next_window(Tiles& tiles) override {
    if (!std::exchange(has_started_, true)) return start_window();
    const Level level_before = constants_.level;
    read_progress(tiles);
    if (total_.frontier_arcs == 0) return {};

    // Going alone costs a barrier, which a part that soon lost the frontier has not repaid.
    const bool may_go_alone = !was_alone_ || constants_.level - level_before >= levels_a_window();
    const auto busiest = std::ranges::max_element(progress_, {}, &Progress::frontier);
    was_alone_ = may_go_alone && busiest->frontier == total_.frontier &&
                 total_.frontier_arcs <= most_arcs_alone;
    if (was_alone_) return alone_window(make_id<PartId>(busiest - progress_.begin()));

    // A bottom-up level also costs a barrier, and a pass over the bitmap.
    const double upward_cost = std::max<double>((arcs_ - total_.reached_arcs) / bottom_up_advantage,
                                                constants_.shapes.front().all_words);
    return total_.frontier_arcs > upward_cost ? bottom_up_window() : top_down_window();
  }

  const void* constants() const override { return &constants_; }

  Check check(Tiles& tiles, Seconds /*makespan*/) override {
    const graph::Vertex source = problem_.partition().vertex_at(constants_.source);
    Check result = check_levels(problem_, source, tiles, [&](PartId part) {
      return tiles.as<const Level>(tiles_of(part).state).first(constants_.shapes[part].size);
    });
    std::uint64_t visited = 0;
    for (const PartId part : tiles.local_parts()) visited += tally_of(part, tiles).edges_visited;
    result.outputs["edges_visited"] = static_cast<double>(tiles.sum_across_ranks(visited));
    return result;
  }

 private:
  const PartTiles& tiles_of(PartId part) const { return storage_.tiles[part]; }
  const Tally& tally_of(PartId part, Tiles& tiles) const {
    return tiles.as<const Tally>(tiles_of(part).tally).front();
  }

  void read_progress(Tiles& tiles) {
    progress_.assign(constants_.shapes.size(), {});
    for (const PartId part : tiles.local_parts()) {
      const Tally& tally = tally_of(part, tiles);
      progress_[part] = {static_cast<double>(tally.tail - tally.head),
                         static_cast<double>(tally.frontier_arcs()),
                         static_cast<double>(tally.tail), static_cast<double>(tally.reached_arcs),
                         static_cast<double>(tally.level)};
    }
    tiles.all_reduce(as_elements<double>(std::as_writable_bytes(std::span(progress_))),
                     Tiles::Reduction::sum);
    total_ = {};
    for (const Progress& part : progress_) {
      total_.frontier += part.frontier;
      total_.frontier_arcs += part.frontier_arcs;
      total_.reached += part.reached;
      total_.reached_arcs += part.reached_arcs;
      total_.level = std::max(total_.level, part.level);
    }
    constants_.level = static_cast<Level>(total_.level);
    constants_.frontier_arcs = total_.frontier_arcs;
  }

  // In powers of four, so that few graphs are built. The levels that may turn out empty are at most
  // half of those before them.
  std::size_t levels_a_window() const {
    const std::size_t most = std::min({most_levels_a_window, std::size_t{constants_.level} / 2,
                                       most_window_accesses / storage_.layout.tiles.size()});
    std::size_t levels = 1;
    while (4 * levels <= most) levels *= 4;
    return levels;
  }

  // By the mean unreached row, which stops at its first arc from the frontier or at its end.
  double arcs_tried_upward() const {
    const double arcs_left = std::max(1.0, arcs_ - total_.reached_arcs);
    const double ends_there = std::max(0.0, entered_ - total_.reached) / arcs_left;
    return 1 / (ends_there + total_.frontier_arcs / (total_.frontier_arcs + arcs_left));
  }

  // From the frontier at the window's start, which stands for the later ones too. A row that is
  // visited costs a cache line, and so does each look that it takes at the bitmap.
  Work work_of(KindId kind, PartId part) const {
    constexpr double line = 64;
    const Shape& shape = constants_.shapes[part];
    if (kind == start_kind) return {.bytes = 4.0 * (shape.size + shape.all_words)};
    const Progress& own = progress_[part];
    if (kind == bottom_up_kind) {
      const double rows = std::max(0.0, shape.entered - own.reached);
      return {.bytes = 8.0 * shape.words() + line * rows * (1 + arcs_tried_upward())};
    }
    const double boxes = line * static_cast<double>(1 + constants_.neighbours[part].size());
    if (kind != claim_kind) return {.bytes = boxes + line * own.frontier + 8 * own.frontier_arcs};
    const double arriving = total_.frontier_arcs / static_cast<double>(progress_.size());
    return {.bytes = boxes + 8.0 * shape.words() + 16 * std::min<double>(arriving, shape.size)};
  }

  GraphBuilder& add(KindId kind, PartId part, GraphBuilder& tasks, std::size_t inboxes = 0) const {
    const PartTiles& own = tiles_of(part);
    return tasks.add(kind, work_of(kind, part), {static_cast<std::int32_t>(inboxes)})
        .update(own.state)
        .update(own.tally)
        .read(own.out);
  }

  void add_expansion(KindId kind, std::size_t phase, PartId part, GraphBuilder& tasks) const {
    const PartTiles& own = tiles_of(part);
    const auto inboxes = phase == 0 ? std::span<const TileId>() : own.inboxes[(phase - 1) % 2];
    add(kind, part, tasks, inboxes.size());
    for (const TileId inbox : inboxes) tasks.read(inbox);
    for (const TileId outbox : own.outboxes[phase % 2]) tasks.write(outbox);
  }

  void add_claim(PartId part, std::span<const TileId> inboxes, GraphBuilder& tasks) const {
    add(claim_kind, part, tasks).write(tiles_of(part).reached[0]);
    for (const TileId inbox : inboxes) tasks.read(inbox);
  }

  Window reusable(std::uint64_t key, Window window) const {
    window.key = key;
    window.reweigh = [this](KindId kind, PartId part) {
      return Window::Weight{work_of(kind, part)};
    };
    return window;
  }

  Window start_window() const {
    return {1, [this](std::size_t /*phase*/, PartId part, GraphBuilder& tasks) {
              const PartTiles& own = tiles_of(part);
              tasks.add(start_kind, work_of(start_kind, part)).write(own.state).write(own.tally);
              tasks.read(own.out).write(own.reached[0]);
            }};
  }

  Window alone_window(PartId owner) {
    published_ = 0;
    return {2, [this, owner](std::size_t phase, PartId part, GraphBuilder& tasks) {
              if (phase == 0) {
                if (part == owner) add_expansion(alone_kind, 0, part, tasks);
                return;
              }
              const auto [first, last] =
                  std::ranges::equal_range(constants_.neighbours[part], owner);
              const auto inboxes = std::span(tiles_of(part).inboxes[0]);
              add_claim(part,
                        inboxes.subspan(first - constants_.neighbours[part].begin(), last - first),
                        tasks);
            }};
  }

  Window top_down_window() {
    published_ = 0;
    const std::size_t levels = levels_a_window();
    const auto add_tasks = [this, levels](std::size_t phase, PartId part, GraphBuilder& tasks) {
      if (phase < levels) {
        add_expansion(expand_kind, phase, part, tasks);
      } else {
        add_claim(part, tiles_of(part).inboxes[(phase - 1) % 2], tasks);
      }
    };
    return reusable(2 + levels, {levels + 1, add_tasks});
  }

  Window bottom_up_window() {
    const std::size_t last = std::exchange(published_, 1 - published_);
    const auto add_tasks = [this, last](std::size_t /*phase*/, PartId part, GraphBuilder& tasks) {
      const PartTiles& own = tiles_of(part);
      add(bottom_up_kind, part, tasks).write(own.reached[1 - last]);
      tasks.read(own.in).read(own.reached[last]);
      for (const PartId other : constants_.neighbours[part]) {
        tasks.read(tiles_of(other).reached[last]);
      }
    };
    return reusable(last, {1, add_tasks});
  }

  graph::Problem& problem_;
  const Storage& storage_;
  Constants constants_;
  double arcs_;
  double entered_ = 0;
  bool has_started_ = false;
  bool was_alone_ = false;
  std::size_t published_ = 0;  // The bitmap that the last window wrote.
  IdVector<PartId, Progress> progress_;
  Progress total_{};
};

}  // namespace

std::unique_ptr<Run> start_rounds(graph::Problem& problem, const Storage& storage, Tiles& tiles) {
  problem.hold(tiles.local_parts());
  for (const PartId part : tiles.local_parts()) {
    const PartTiles& own = storage.tiles[part];
    problem.copy_rows(part, graph::Direction::out, tiles, own.out);
    if (own.in != own.out) problem.copy_rows(part, graph::Direction::in, tiles, own.in);
  }
  return std::make_unique<Rounds>(problem, storage, problem.count_arcs(tiles));
}

}  // namespace podium::bfs
