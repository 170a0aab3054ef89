// bfs and pagerank against the GAP suite, and how reading a graph scales. PODIUM_GAP_DIR names the
// folder with GAP's `bfs`, `pr` and `pr_spmv`. GAP runs on the graph that Podium generates: once
// with its ids, and once renumbered as Podium's parts have it, which is done before either's clock.
// The peer is the faster of the two.
#include <fmt/core.h>
#include <malloc.h>

#include <algorithm>
#include <cmath>
#include <cstdlib>
#include <fstream>
#include <stdexcept>

#include "suite/hash.hpp"
#include "tests/benchmarks/contender.hpp"
#include "tests/benchmarks/programs.hpp"
#include "tests/support/files.hpp"
#include "workloads/graph/problem.hpp"

namespace podium::bench {
namespace {

using graph::Vertex;

constexpr const char* scheduler = "work-stealing";
constexpr const char* kronecker = "graph=kron,scale=20";
constexpr int trials_a_turn = 3;
constexpr std::size_t source_count = 4;

// One numbering of the graph, in GAP's serialised form.
class GapGraph {
 public:
  // `order` has the vertex that gets each number.
  GapGraph(const graph::Problem& problem, std::span<const Vertex> order) : numbers_(order.size()) {
    for (Vertex number = 0; number < order.size(); ++number) numbers_[order[number]] = number;
    const graph::Partition& partition = problem.partition();
    std::vector<std::int64_t> starts{0};
    std::vector<Vertex> ends;
    for (const Vertex vertex : order) {
      const graph::Slot slot = partition.slot_of(vertex);
      const auto block =
          std::ranges::upper_bound(problem.blocks(), slot, {}, &graph::Block::first) - 1;
      const auto part = make_id<PartId>(block - problem.blocks().begin());
      for (const graph::Slot end : problem.rows(part, graph::Direction::out)[slot - block->first]) {
        ends.push_back(numbers_[partition.vertex_at(end)]);
      }
      std::sort(ends.begin() + starts.back(), ends.end());
      starts.push_back(std::ssize(ends));
    }
    std::ofstream file(folder_ / "graph.sg", std::ios::binary);
    const auto write = [&](const auto& items) {
      const auto bytes = std::as_bytes(std::span(items));
      file.write(reinterpret_cast<const char*>(bytes.data()), std::ssize(bytes));
    };
    file.put(0);  // Undirected.
    write(std::array<std::int64_t, 2>{std::ssize(ends), std::ssize(order)});
    write(starts);
    write(ends);
    if (!file.flush()) throw std::runtime_error("cannot write the graph for GAP");
  }

  double bfs_seconds(Vertex source, int threads = cores) const {
    return seconds("bfs", {"-r", std::to_string(numbers_[source])}, threads);
  }
  // `pr` is Gauss-Seidel and `pr_spmv` Jacobi. The peer is the faster.
  double pagerank_seconds() const {
    const Words options{"-t", "1e-4", "-i", "1000"};
    return std::min(seconds("pr", options), seconds("pr_spmv", options));
  }

 private:
  // The median of GAP's own times, which leave out reading the graph.
  double seconds(const char* program, const Words& options, int threads = cores) const {
    const test::ScratchFolder run;
    Words words{"env",
                fmt::format("OMP_NUM_THREADS={}", threads),
                "OMP_PROC_BIND=true",
                std::filesystem::path(std::getenv("PODIUM_GAP_DIR")) / program,
                "-f",
                folder_ / "graph.sg",
                "-n",
                std::to_string(trials_a_turn)};
    words.insert(words.end(), options.begin(), options.end());
    run_program(words, run / "log");
    constexpr std::string_view label = "Trial Time:";
    std::vector<double> times;
    std::ifstream log(run / "log");
    for (std::string line; std::getline(log, line);) {
      if (line.starts_with(label)) times.push_back(std::stod(line.substr(label.size())));
    }
    if (times.empty()) throw std::runtime_error(fmt::format("GAP's {} printed no time", program));
    return median(times);
  }

  test::ScratchFolder folder_;
  std::vector<Vertex> numbers_;
};

struct Peer {
  std::optional<GapGraph> original;
  std::optional<GapGraph> renumbered;
  // Drawn among the vertices that have an arc, as Graph500 and GAP draw theirs.
  std::vector<Vertex> sources;

  explicit Peer(std::string_view graph) {
    const Spec spec = parse_spec(fmt::format("graph:{}", graph));
    graph::Problem problem(ResolvedSettings(spec, graph::parameters_with({})), 1);
    std::vector<PartId> parts;
    std::vector<Vertex> order;
    for (const PartId part : problem.blocks().ids()) {
      parts.push_back(part);
      const graph::Block& block = problem.blocks()[part];
      for (std::uint32_t row = 0; row < block.size; ++row) {
        order.push_back(problem.partition().vertex_at(block.first + row));
      }
    }
    problem.hold(parts);
    renumbered.emplace(problem, order);
    std::ranges::sort(order);
    original.emplace(problem, order);
    for (Random random(1); sources.size() < source_count;) {
      const Vertex vertex = order[random.below(order.size())];
      if (problem.partition().degree(vertex, graph::Direction::out) > 0) sources.push_back(vertex);
    }
  }
};

// If not, the row is marked as skipped.
bool has_gap(benchmark::State& state) {
  if (std::getenv("PODIUM_GAP_DIR") != nullptr) return true;
  state.SkipWithError("skipped: set PODIUM_GAP_DIR to the folder with the GAP suite's programs");
  return false;
}

const Peer* find_peer(benchmark::State& state) {
  if (!has_gap(state)) return nullptr;
  static const Peer peer(kronecker);
  return &peer;
}

// Takes the contenders in turn. `gap` gives the time for that one's problem.
void race_gap(benchmark::State& state, const Peer& peer,
              const std::vector<std::unique_ptr<Contender>>& contenders,
              const std::function<double(const GapGraph&, std::size_t)>& gap) {
  std::size_t turn = 0;
  double ours = 0;
  std::vector<double> original_ratios;
  std::vector<double> renumbered_ratios;
  const auto podium = [&] {
    std::vector<double> times(trials_a_turn);
    for (double& time : times) time = contenders[turn]->run().makespan_s;
    ours = median(times);
    return 1 / ours;
  };
  const auto theirs = [&] {
    const double original = gap(*peer.original, turn);
    const double renumbered = gap(*peer.renumbered, turn);
    original_ratios.push_back(original / ours);
    renumbered_ratios.push_back(renumbered / ours);
    turn = (turn + 1) % contenders.size();
    return 1 / std::min(original, renumbered);
  };
  try {
    race(state, podium, theirs);
  } catch (const std::runtime_error& error) {
    state.SkipWithError(error.what());
    return;
  }
  state.counters["ratio_original"] = median(original_ratios);
  state.counters["ratio_renumbered"] = median(renumbered_ratios);
  state.counters["parts"] = static_cast<double>(contenders.front()->parts());
  judge(state, 0.9, INFINITY, "runs/s");
}

void bfs_over_gap(benchmark::State& state) {
  const Peer* const peer = find_peer(state);
  if (peer == nullptr) return;
  std::vector<std::unique_ptr<Contender>> contenders;
  for (const Vertex source : peer->sources) {
    const std::string workload = fmt::format("bfs:{},source={}", kronecker, source);
    contenders.push_back(std::make_unique<Contender>(workload, scheduler));
  }
  race_gap(state, *peer, contenders,
           [&](const GapGraph& gap, std::size_t k) { return gap.bfs_seconds(peer->sources[k]); });
}

void pagerank_over_gap(benchmark::State& state) {
  const Peer* const peer = find_peer(state);
  if (peer == nullptr) return;
  std::vector<std::unique_ptr<Contender>> contenders;
  contenders.push_back(
      std::make_unique<Contender>(fmt::format("pagerank:{},tolerance=1e-4", kronecker), scheduler));
  race_gap(state, *peer, contenders,
           [](const GapGraph& gap, std::size_t /*k*/) { return gap.pagerank_seconds(); });
}

// From a corner, as by default, and from a vertex drawn at random. On a grid GAP may be faster with
// one thread than with two, and the peer is its best.
void atos_on_a_grid_over_gap(benchmark::State& state, bool from_corner) {
  if (!has_gap(state)) return;
  constexpr const char* grid = "graph=grid,scale=18";
  const Peer peer(grid);
  const Vertex source = from_corner ? 0 : peer.sources.front();
  const auto theirs = [&] {
    double least = INFINITY;
    for (const int threads : {1, cores}) {
      least = std::min({least, peer.original->bfs_seconds(source, threads),
                        peer.renumbered->bfs_seconds(source, threads)});
    }
    return 1 / least;
  };
  const std::string workload = fmt::format("bfs:{},source={}", grid, source);
  race(state, [&] { return 1 / median_makespan(run_trials({workload, "atos"})); }, theirs);
  judge(state, 1, INFINITY, "runs/s");
}

// A random edge list with 16 edges a vertex. Its ids have equally many digits at any size.
class EdgeFile {
 public:
  explicit EdgeFile(std::size_t edges) {
    Random random(edges);
    std::string text = "# from to\n";
    for (std::size_t end = 0; end < 2 * edges; ++end) {
      text += fmt::format("{:06}{}", random.below(edges / 16), end % 2 == 0 ? ' ' : '\n');
    }
    workload_ = "bfs:input=" + folder_.write("edges.txt", text).string();
  }

  // From the file to the rows in their tiles.
  double seconds() const {
    // Otherwise only the smaller file would be read into pages that are mapped already.
    malloc_trim(0);
    return seconds_taken([&] { const Contender ready(workload_, scheduler); });
  }
  double peak_mebibytes() const {
    return peak_mebibytes_running({PODIUM_PROGRAM, "run", "-w", workload_, "-s", scheduler, "-m",
                                   "cpu:1", "--rounds", "1", "--force", "-o", folder_ / "out.h5"},
                                  folder_ / "log");
  }

 private:
  test::ScratchFolder folder_;
  std::string workload_;
};

// In these two, `podium` is the larger file and `peer` the smaller.
constexpr std::size_t few_edges = 800'000;

void graph_reading_time_for_tenfold_edges(benchmark::State& state) {
  const EdgeFile large(10 * few_edges);
  const EdgeFile small(few_edges);
  race(state, [&] { return large.seconds(); }, [&] { return small.seconds(); });
  judge(state, 0, 12.5, "seconds");
}

void graph_reading_memory_for_tenfold_edges(benchmark::State& state) {
  const double program = EdgeFile(1000).peak_mebibytes();
  race(
      state, [&] { return EdgeFile(10 * few_edges).peak_mebibytes() - program; },
      [&] { return EdgeFile(few_edges).peak_mebibytes() - program; });
  judge(state, 0, 12.5, "MiB above a file of 1,000 edges");
}

// NOLINTBEGIN(cppcoreguidelines-avoid-non-const-global-variables)
BENCHMARK(bfs_over_gap)->Iterations(2 * source_count)->Unit(benchmark::kSecond);
BENCHMARK(pagerank_over_gap)->Iterations(5)->Unit(benchmark::kSecond);
BENCHMARK_CAPTURE(atos_on_a_grid_over_gap, corner, true)->Iterations(9);
BENCHMARK_CAPTURE(atos_on_a_grid_over_gap, anywhere, false)->Iterations(9);
BENCHMARK(graph_reading_time_for_tenfold_edges)->Iterations(5)->Unit(benchmark::kSecond);
BENCHMARK(graph_reading_memory_for_tenfold_edges)->Iterations(1)->Unit(benchmark::kSecond);
// NOLINTEND(cppcoreguidelines-avoid-non-const-global-variables)

}  // namespace
}  // namespace podium::bench
