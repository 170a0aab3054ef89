#include "workloads/graph/problem.hpp"

#include <fmt/core.h>

#include <cstring>
#include <set>

#include "suite/error.hpp"
#include "suite/workload.hpp"
#include "workloads/graph/adjacency.hpp"
#include "workloads/graph/generators.hpp"
#include "workloads/graph/readers.hpp"

namespace podium::graph {
namespace {

// These are not declared as fallbacks, which could not be told from values that the user gave.
constexpr std::int64_t usual_scale = 18;
constexpr std::int64_t usual_edge_factor = 16;

Input generate(const Settings& settings) {
  const auto scale = static_cast<unsigned>(integer_or(settings, "scale", usual_scale));
  const std::string kind = settings.has("graph") ? settings.text("graph") : "kron";
  if (kind == "grid") return grid_graph(scale);
  return (kind == "kron" ? kronecker_graph : uniform_graph)(
      scale, integer_or(settings, "edge_factor", usual_edge_factor));
}

Input load(const Settings& settings) {
  for (const char* name : {"graph", "scale", "edge_factor"}) {
    if (!settings.has(name)) continue;
    throw InputError(fmt::format("{} is for a generated graph, and cannot go with input", name));
  }
  return read_graph(TextFile(settings.text("input")));
}

Input make_input(const Settings& settings, double nodes) {
  Input input = settings.has("input") ? load(settings) : generate(settings);
  input.undirected |= settings.flag("undirected");
  // An entry is in two rows, whether it is mirrored or not.
  require_room(input.vertices, 2 * static_cast<double>(input.entries), nodes, input.name);
  return input;
}

std::optional<std::size_t> chosen_parts(const Settings& settings) {
  if (!settings.has("parts")) return {};
  return settings.integer("parts");
}

}  // namespace

std::vector<Parameter> parameters_with(std::initializer_list<Parameter> own) {
  using enum Parameter::Type;
  std::vector<Parameter> all{
      {"input", file, "",
       "a Matrix Market, DIMACS or METIS file or an edge list, in place of graph, scale and "
       "edge_factor"},
      {"undirected", flag, "false", "mirror every arc of the file"},
      {.name = "graph",
       .type = choice,
       .help = "Graph500's Kronecker graph (the default), uniformly random edges, or a plane grid",
       .choices = {"kron", "uniform", "grid"}},
      {"scale", integer, "",
       fmt::format("a generated graph has 2^scale vertices; by default {}", usual_scale), 0, 30},
      {"edge_factor", integer, "",
       fmt::format("edges drawn for each vertex of kron and uniform; by default {}",
                   usual_edge_factor),
       0, 1024},
      {"parts", integer, "", "ranges of vertices; by default 4, or 8 and more in a large graph", 1,
       most_blocks}};
  all.insert(all.end(), own);
  return all;
}

Problem::Problem(const Settings& settings, double nodes)
    : input_(make_input(settings, nodes)),
      partition_(input_, chosen_parts(settings)),
      held_(blocks().size()) {}

void Problem::hold(std::span<const PartId> parts) {
  std::vector<PartId> missing;
  for (const PartId part : held_.ids()) {
    if (std::ranges::count(parts, part) > 0) {
      if (held_[part][0].empty()) missing.push_back(part);
    } else if (std::ranges::count(last_wanted_, part) == 0) {
      held_[part] = {};
    }
  }
  last_wanted_.assign(parts.begin(), parts.end());
  if (missing.empty()) return;
  // The first direction marks a part as held, so it is built last.
  for (const Direction direction : {Direction::in, Direction::out}) {
    if (direction == Direction::in && input_.undirected) continue;
    auto built = build_rows(input_, partition_, missing, direction);
    for (std::size_t k = 0; k < missing.size(); ++k) {
      held_[missing[k]][index(direction)] = std::move(built[k]);
    }
  }
}

void Problem::copy_rows(PartId part, Direction direction, Tiles& tiles, TileId tile) const {
  const auto bytes = std::as_bytes(words(part, direction));
  std::memcpy(tiles.bytes(tile).data(), bytes.data(), bytes.size());
  tiles.set_used(tile, {bytes.size()});
}

double Problem::count_arcs(LocalShare& share) const {
  double arcs = 0;
  for (const PartId part : share.local_parts()) {
    arcs += rows(part, Direction::out).starts[blocks()[part].size];
  }
  share.all_reduce({&arcs, 1}, LocalShare::Reduction::sum);
  return arcs;
}

std::vector<double> Problem::gather(
    LocalShare& share, const std::function<void(PartId, std::span<double>)>& fill) const {
  std::vector<double> values(partition_.slots());
  for (const PartId part : share.local_parts()) {
    fill(part, std::span(values).subspan(blocks()[part].first, blocks()[part].size));
  }
  add_across_ranks(values, share);
  return values;
}

// In pieces, because MPI takes as much room again.
void add_across_ranks(std::span<double> values, LocalShare& share) {
  constexpr std::size_t piece = 1 << 22;
  for (std::size_t at = 0; at < values.size(); at += piece) {
    share.all_reduce(values.subspan(at, std::min(piece, values.size() - at)),
                     LocalShare::Reduction::sum);
  }
}

std::vector<std::vector<Vertex>> plain_lists(const Input& input) {
  std::vector<std::set<Vertex>> sets(input.vertices);
  input.for_each_arc([&](Vertex from, Vertex to) { sets[from].insert(to); });
  std::vector<std::vector<Vertex>> lists;
  lists.reserve(sets.size());
  for (const std::set<Vertex>& set : sets) lists.emplace_back(set.begin(), set.end());
  return lists;
}

}  // namespace podium::graph
