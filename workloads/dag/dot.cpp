// DOT, parsed by Graphviz's cgraph, with the meaning that SimGrid and DAGGEN give it: a node's
// `size` is its flops, and an edge's its bytes.
#include <cgraph.h>
#include <fmt/core.h>

#include <algorithm>
#include <cstdio>
#include <cstdlib>
#include <memory>
#include <utility>

#include "suite/error.hpp"
#include "suite/host_memory.hpp"
#include "suite/saved_rows.hpp"
#include "suite/text.hpp"
#include "workloads/dag/readers.hpp"

namespace podium::dag {
namespace {

struct Release {
  void operator()(Agraph_t* graph) const { agclose(graph); }
  void operator()(std::FILE* file) const { std::fclose(file); }
  void operator()(char* text) const { std::free(text); }
};
using DotGraph = std::unique_ptr<Agraph_t, Release>;

// DOT's numerals have none, so it reads 1e9 as a number and then a name.
bool has_bare_exponent(std::string_view line) {
  for (std::size_t at = line.find('='); at != std::string_view::npos; at = line.find('=', at + 1)) {
    const std::string_view value = trim(line.substr(at + 1));
    const std::size_t digits = value.find_first_not_of("0123456789.");
    if (digits > 0 && digits == value.find_first_of("eE") && digits < value.size()) return true;
  }
  return false;
}

[[noreturn]] void refuse(const TextFile& file, std::string_view complaint) {
  constexpr std::size_t longest = 200;
  std::string message(trim(complaint.substr(0, std::min(complaint.find('\n'), longest))));
  const std::string_view lead = " in line ";
  const std::size_t at = message.find(lead);
  if (at == std::string::npos) Draft(file.name()).fail(0, "not valid DOT: " + message);

  char* rest = nullptr;
  const std::size_t number = std::strtoull(message.c_str() + at + lead.size(), &rest, 10);
  message = message.substr(0, at) + rest;
  TextFile lines(file.name(), file.text());
  std::optional<std::string_view> line = lines.next_line();
  while (line && lines.line_number() < number) line = lines.next_line();
  if (message.starts_with("memory exhausted")) {
    message = "a statement is too long or too deeply nested for Graphviz; write one edge in each";
  } else if (line && has_bare_exponent(*line)) {
    message += "; a number with an exponent needs quotes, as in size=\"1e9\"";
  }
  lines.fail("not valid DOT: " + message);
}

// A warning counts as an error, since each is for a token that was split in two.
DotGraph parse(const TextFile& file) {
  constexpr double bytes_a_character = 16;
  require_memory(bytes_a_character * static_cast<double>(file.text().size()),
                 "reading " + file.name());
  // cgraph's count of lines and its last message outlast a file, so both are started afresh.
  std::string text = "\n# 1\n" + file.text();
  agseterr(AGMAX);
  agerr(AGWARN, "%s", "");
  agreseterrors();
  const std::unique_ptr<std::FILE, Release> stream(fmemopen(text.data(), text.size(), "r"));
  if (!stream) throw std::bad_alloc();

  DotGraph graph(agread(stream.get(), nullptr));
  // Only the last message is kept, and what follows a fault is bound to cause more.
  std::unique_ptr<char, Release> complaint(aglasterr());
  std::size_t others = 0;
  while (graph && DotGraph(agread(stream.get(), nullptr))) ++others;
  if (!complaint || *complaint == '\0') complaint.reset(aglasterr());
  if (complaint && *complaint != '\0') refuse(file, complaint.get());
  if (!graph || agerrors() > 0) refuse(file, "Graphviz cannot parse it");
  if (others > 0)
    Draft(file.name()).fail(0, fmt::format("it holds {} graphs, not one", 1 + others));
  return graph;
}

// An attribute of the nodes or of the edges, in any letter case.
std::vector<Agsym_t*> attributes_named(Agraph_t* graph, int kind, std::string_view name) {
  std::vector<Agsym_t*> found;
  for (Agsym_t* symbol = agnxtattr(graph, kind, nullptr); symbol != nullptr;
       symbol = agnxtattr(graph, kind, symbol)) {
    if (lower_case(symbol->name) == name) found.push_back(symbol);
  }
  return found;
}

std::string_view size_text(void* object, const std::vector<Agsym_t*>& sizes) {
  for (Agsym_t* symbol : sizes) {
    if (const std::string_view text = trim(agxget(object, symbol)); !text.empty()) return text;
  }
  return "0";
}

// With none, any of `others` is refused, since the user probably meant it as the size.
std::vector<Agsym_t*> sizes_of(Agraph_t* graph, int kind,
                               std::initializer_list<std::string_view> others,
                               fmt::format_string<const std::string_view&> complaint,
                               const Draft& draft) {
  std::vector<Agsym_t*> sizes = attributes_named(graph, kind, "size");
  if (!sizes.empty()) return sizes;
  for (const std::string_view other : others) {
    if (!attributes_named(graph, kind, other).empty()) draft.fail(0, fmt::format(complaint, other));
  }
  return {};
}

void add_tasks(Agraph_t* graph, const Rates& rates, Draft& draft) {
  const std::vector<Agsym_t*> sizes =
      sizes_of(graph, AGNODE, {"weight", "cost", "time", "runtime", "flops"},
               "nodes have '{}', but their work is read from 'size'", draft);
  for (Agnode_t* node = agfstnode(graph); node != nullptr; node = agnxtnode(graph, node)) {
    const std::string_view text = size_text(node, sizes);
    const std::optional<double> flops = parse_lone_real(text);
    if (!flops) {
      draft.fail(0, fmt::format("the size of task {} should be a finite number, not {}",
                                in_quotes(agnameof(node)), in_quotes(text)));
    }
    draft.add_task(agnameof(node), *flops / rates.flops_per_second, 0);
  }
}

void add_edges(Agraph_t* graph, Draft& draft) {
  const std::vector<Agsym_t*> sizes = sizes_of(graph, AGEDGE, {"weight", "cost", "bytes", "data"},
                                               "edges have '{}', but their bytes are read from "
                                               "'size'; if they carry none, add edge [size=0]",
                                               draft);
  for (Agnode_t* node = agfstnode(graph); node != nullptr; node = agnxtnode(graph, node)) {
    const NodeId from = draft.known(agnameof(node), "parent", 0);
    for (Agedge_t* edge = agfstout(graph, node); edge != nullptr; edge = agnxtout(graph, edge)) {
      const NodeId to = draft.known(agnameof(aghead(edge)), "child", 0);
      const std::string_view text = size_text(edge, sizes);
      const std::optional<double> bytes = parse_lone_real(text);
      if (!bytes) {
        draft.fail(0, fmt::format("the size of the edge from {} to {} should be a finite number, "
                                  "not {}",
                                  in_quotes(draft.name(from)), in_quotes(draft.name(to)),
                                  in_quotes(text)));
      }
      draft.add_edge({from, to, *bytes == -1 ? 0 : *bytes}, 0);  // SimGrid's mark for no data.
    }
  }
}

}  // namespace

TaskGraph read_dot(const TextFile& file, const Rates& rates) {
  const DotGraph graph = parse(file);
  Draft draft(file.name());
  if (agisdirected(graph.get()) == 0) {
    draft.fail(0, "the graph is undirected; dependencies need 'digraph' and '->'");
  }
  add_tasks(graph.get(), rates, draft);
  add_edges(graph.get(), draft);
  TaskGraph tasks = std::move(draft).finish();
  tasks.uses_speed = true;
  return tasks;
}

}  // namespace podium::dag
