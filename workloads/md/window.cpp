#include "workloads/md/window.hpp"

#include <algorithm>

#include "suite/host_memory.hpp"
#include "workloads/md/kernels.hpp"
#include "workloads/md/storage.hpp"

namespace podium::md {
namespace {

constexpr KindId route_kind{0};
constexpr KindId settle_kind{1};
constexpr KindId search_kind{2};
constexpr KindId step_kind{3};
constexpr KindId measure_kind{4};

// Flops are scaled so that every term takes about as long as that many in the pair loop. The
// constant is the price of visiting some fifty tiles, which even an empty part pays.
Window::Weight weigh(KindId kind, const Needs& needs) {
  constexpr double visits = 20'000;
  const auto atoms = static_cast<double>(needs.atoms);
  const double points = needs.atoms == 0 ? 0 : static_cast<double>(needs.points);
  const auto entries = static_cast<double>(needs.entries);
  const double list_bytes = entries * static_cast<double>(entry_bytes_for(needs.points));
  const double atom_bytes = 2 * atoms * sizeof(Atom);
  const double halo_bytes = points * sizeof(Vector);
  if (kind == route_kind) return {{visits + 400 * atoms, atom_bytes}, {}};

  const std::size_t most_atoms = with_margin(needs.atoms, Margin::ample);
  const std::size_t most_points = with_margin(needs.points, Margin::ample);
  if (kind == settle_kind) {
    return {{visits + 450 * atoms + 100 * points, atom_bytes + halo_bytes},
            settle::scratch(most_atoms)};
  }
  if (kind == search_kind) {
    return {{visits + 300 * points + 30 * entries, halo_bytes + list_bytes},
            search::scratch(most_points)};
  }
  return {{visits + 200 * atoms + 100 * points + 20 * entries,
           atom_bytes + 2 * halo_bytes + list_bytes},
          step::scratch(most_points)};
}

// Adds one part's task for one phase. The order of the accesses is that of kernels.hpp.
class TaskWriter {
 public:
  TaskWriter(const WindowPlan& plan, const Domain& domain, PartId part, const Needs& needs,
             GraphBuilder& tasks)
      : plan_(plan),
        neighbours_(domain.neighbours(part)),
        needs_(needs),
        own_(part),
        tasks_(tasks) {}

  void add_phase(std::int32_t phase) {
    if (phase < plan_.hops) return add_route(phase);
    if (phase == plan_.hops) return add_settle();
    if (phase == plan_.hops + 1) return add_search();
    add_step(phase - plan_.hops - 2);
  }

 private:
  GraphBuilder& add(KindId kind, TaskArguments arguments = {}) {
    const Window::Weight weight = tasks_.wants_work() ? weigh(kind, needs_) : Window::Weight{};
    return tasks_.add(kind, weight.work, arguments, weight.scratch);
  }
  TileId state() const { return own_.state(1 - plan_.source); }
  PartTiles beside(std::size_t way) const { return PartTiles(neighbours_[way]); }

  void read_migrants(std::size_t buffer) {
    tasks_.read(own_.migrants(buffer, stay));
    for (std::size_t way = 0; way < directions; ++way) {
      tasks_.read(beside(way).migrants(buffer, opposite(way)));
    }
  }
  void read_halos(std::size_t buffer) {
    for (std::size_t way = 0; way < directions; ++way) {
      tasks_.read(beside(way).halo(buffer, opposite(way)));
    }
  }
  void write_halos(std::size_t buffer) {
    for (std::size_t way = 0; way < directions; ++way) tasks_.write(own_.halo(buffer, way));
  }

  void add_route(std::int32_t hop) {
    add(route_kind, {hop, 0});
    hop == 0 ? tasks_.write(own_.status()) : tasks_.update(own_.status());
    for (std::size_t way = 0; way <= stay; ++way) tasks_.write(own_.migrants(hop % 2, way));
    if (hop == 0) {
      tasks_.read(own_.state(plan_.source));
    } else {
      read_migrants((hop - 1) % 2);
    }
  }

  void add_settle() {
    add(settle_kind)
        .update(own_.status())
        .write(state())
        .write(own_.anchors())
        .write(own_.borders());
    write_halos(0);
    read_migrants((plan_.hops - 1) % 2);
  }

  void add_search() {
    add(search_kind).update(own_.status()).read(state()).write(own_.list());
    read_halos(0);
  }

  void add_step(std::int32_t number) {
    const bool sends = number + 1 < plan_.steps;
    const bool starts_run = plan_.starts_run && number == 0;
    const bool ends_run = plan_.ends_run && !sends;
    const std::int32_t flags = (starts_run ? step::starts_run : 0) |
                               (ends_run ? step::ends_run : 0) | (sends ? step::sends : 0);
    add(starts_run || ends_run ? measure_kind : step_kind, {number, flags});
    tasks_.update(own_.status()).update(state());
    tasks_.read(own_.list()).read(own_.anchors()).read(own_.borders());
    read_halos(number % 2);
    if (sends) write_halos((number + 1) % 2);
    if (ends_run) tasks_.write(own_.observations());
  }

  const WindowPlan& plan_;
  std::array<PartId, directions> neighbours_;
  const Needs& needs_;
  PartTiles own_;
  GraphBuilder& tasks_;
};

Part make_part(const Domain& domain, PartId id) {
  const Place place = domain.place_of(id);
  const auto& near = domain.neighbours(id);
  return {.position = {1.0 * place[0], 1.0 * place[1], 1.0 * place[2]},
          .neighbours = distinct_others(id, {near.begin(), near.end()})};
}

}  // namespace

Layout make_layout(const Domain& domain, const IdVector<PartId, Needs>& needs, double nodes) {
  Layout layout{.kinds = {{"md.route", route::run},
                          {"md.settle", settle::run},
                          {"md.search", search::run},
                          {"md.step", step::run},
                          {"md.measure", step::measure}}};
  for (Kind& kind : layout.kinds) kind.arithmetic = Arithmetic::f64;
  layout.tiles.reserve(needs.size() * PartTiles::count);
  Bytes total;
  Bytes scratch;
  for (const PartId part : needs.ids()) {
    layout.parts.add(make_part(domain, part));
    for (const Bytes size : tile_sizes(with_margin(needs[part], Margin::ample), false)) {
      layout.tiles.add({part, size});
      total += size;
    }
    layout.tiles[PartTiles(part).status()].watched = true;
    scratch = std::max(scratch, weigh(search_kind, needs[part]).scratch);
  }
  require_memory(static_cast<double>(total.count) / nodes + static_cast<double>(scratch.count),
                 "md: this system");
  return layout;
}

Window make_window(const WindowPlan& plan, const Domain& domain,
                   const IdVector<PartId, Needs>& needs) {
  const std::size_t flags = plan.source | (plan.starts_run ? 2 : 0) | (plan.ends_run ? 4 : 0);
  return {.phases = static_cast<std::size_t>(plan.hops) + 2 + plan.steps,
          .add_tasks =
              [plan, &domain, &needs](std::size_t phase, PartId part, GraphBuilder& tasks) {
                TaskWriter(plan, domain, part, needs[part], tasks)
                    .add_phase(static_cast<std::int32_t>(phase));
              },
          .key = static_cast<std::uint64_t>(plan.hops) << 32 | plan.steps << 3 | flags,
          .reweigh = [&needs](KindId kind, PartId part) { return weigh(kind, needs[part]); }};
}

}  // namespace podium::md
