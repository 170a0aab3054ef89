#include "workloads/dag/live_run.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <utility>

#include "workloads/dag/kernel.hpp"
#include "workloads/synthetic/kernel.hpp"

namespace podium::dag {
namespace {

std::uint64_t iterations_for(double seconds) {
  const double count =
      std::round(seconds * nominal_flops_per_second / synthetic::flops_an_iteration);
  return static_cast<std::uint64_t>(std::min(count, 0x1p62));
}

class LiveRun final : public Run {
 public:
  LiveRun(const Wiring& wiring, const Layout& layout, std::vector<std::uint64_t> iterations,
          std::uint64_t seed, Outputs outputs)
      : wiring_(wiring),
        layout_(layout),
        iterations_(std::move(iterations)),
        constants_{seed, iterations_},
        outputs_(std::move(outputs)) {}

  std::optional<Window> next_window(Tiles& /*tiles*/) override {
    if (std::exchange(has_run_, true)) return {};
    return wiring_.window([this](NodeId task) {
      Work work{.flops =
                    synthetic::flops_an_iteration * static_cast<double>(iterations_[index(task)])};
      const auto add = [&](TileId tile) {
        work.bytes += static_cast<double>(layout_.tiles[tile].capacity.count);
      };
      wiring_.for_each_input(task, add);
      wiring_.for_each_output(task, add);
      return work;
    });
  }

  const void* constants() const override { return &constants_; }

  Check check(Tiles& tiles, Seconds /*makespan*/) override {
    const IdVector<TileId, Word> expected = reference();
    Check result{.name = "reference", .outputs = outputs_};
    for (std::size_t id = 0; const std::uint32_t task : wiring_.order()) {
      const std::size_t number = id++;
      if (!tiles.is_local(wiring_.lane(NodeId{task}))) continue;
      wiring_.for_each_output(NodeId{task}, [&](TileId tile) {
        const auto words = tiles.as<const Word>(tile);
        result.digest += mix(words.back(), index(tile));
        if (!result.problem.empty() || holds(words, expected[tile])) return;
        result.problem = fmt::format("an output of task {} differs from the serial run", number);
      });
    }
    result.digest = tiles.sum_across_ranks(result.digest);
    return result;
  }

 private:
  static bool holds(std::span<const Word> words, Word first) {
    for (std::size_t place = 0; place < words.size(); ++place) {
      if (words[place] != word_at(first, place)) return false;
    }
    return true;
  }

  // Each tile's first word. It sums a tile by formula, and jumps the generators ahead.
  IdVector<TileId, Word> reference() const {
    IdVector<TileId, Word> firsts(layout_.tiles.size());
    for (const std::uint32_t task : wiring_.order()) {
      Word sum = 0;
      wiring_.for_each_input(NodeId{task}, [&](TileId tile) {
        const Word count = layout_.tiles[tile].capacity.count / sizeof(Word);
        const Word steps = count % 2 == 0 ? count / 2 * (count - 1) : (count - 1) / 2 * count;
        sum += count * firsts[tile] + steps * golden_gamma;
      });
      const Word result =
          synthetic::Shortcut(iterations_[task])(starting_value(constants_.salt(task), sum));
      wiring_.for_each_output(NodeId{task},
                              [&](TileId tile) { firsts[tile] = first_word(result, tile); });
    }
    return firsts;
  }

  const Wiring& wiring_;
  const Layout& layout_;
  std::vector<std::uint64_t> iterations_;
  Constants constants_;
  Outputs outputs_;
  bool has_run_ = false;
};

}  // namespace

Bytes live_capacity(double bytes) {
  return bytes_of<Word>(static_cast<std::size_t>(std::max(1.0, std::ceil(bytes / sizeof(Word)))));
}

std::unique_ptr<Run> start_live(const TaskGraph& graph, const Wiring& wiring, const Layout& layout,
                                double scale, std::uint64_t seed, Outputs outputs) {
  std::vector<std::uint64_t> iterations;
  iterations.reserve(graph.seconds.size());
  for (const double seconds : graph.seconds) iterations.push_back(iterations_for(scale * seconds));
  return std::make_unique<LiveRun>(wiring, layout, std::move(iterations), seed, std::move(outputs));
}

}  // namespace podium::dag
