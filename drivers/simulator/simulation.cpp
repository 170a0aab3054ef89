#include "drivers/simulator/simulation.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <utility>

namespace podium::sim {
namespace {

// A policy that holds everything up may be waiting for time to pass, so it is asked again after
// waits that double, until they come to longest_stall.
constexpr Seconds first_reminder{1e-6};
// Sums of the same times in two orders.
constexpr double rounding = 1e-9;

}  // namespace

Simulation::Simulation(const Setup& setup)
    : setup_(setup),
      network_(setup.fleet.model().network, setup.schedulers.size(), setup.layout, events_,
               setup.keep_trace ? &trace_ : nullptr),
      world_{.layout = setup.layout,
             .tiles = setup.tiles,
             .builder = std::make_shared<GraphBuilder>(setup.layout),
             .fleet = setup.fleet,
             .sizes = setup.sizes,
             .sketch = setup.sketch,
             .events = events_,
             .network = network_,
             .trace = setup.keep_trace ? &trace_ : nullptr,
             .samples = setup.keep_trace ? &samples_ : nullptr,
             .seed = setup.seed},
      migration_(world_, *setup.schedulers.front()) {
  setup.pulse.rest();
  setup.sizes.take_resized();
  std::size_t devices = 0;
  for (const RankId rank : setup.fleet.model().ranks.ids()) {
    ranks_.emplace_back(world_, Ownership(setup.layout, migration_.owners(), rank),
                        *setup.schedulers[index(rank)], devices);
    devices += setup.fleet.model().rank(rank).devices.size();
  }
}

bool Simulation::run() {
  while (const std::optional<Window> window = setup_.sketch.next_window(setup_.sizes)) {
    const Seconds opened = now_;
    open_window(*window);
    if (!finish_window()) return false;
    setup_.pulse.rest();
    close_window(opened);
  }
  return now_ <= setup_.limit;
}

// The ranks meet twice, as live ones do: for the workload's reductions, and with their graphs
// built.
void Simulation::open_window(const Window& window) {
  trace_.set_window(windows_);
  apply_resizes();
  Seconds time = now_ + setup_.fleet.model().overheads.per_window;
  setup_.pulse.beat();
  if (windows_++ > 0) time += network_.barrier_time() + migration_.repartition(ranks_);

  IdVector<RankId, const Graph*> graphs;
  Seconds opens = time;
  for (SimulatedRank& rank : ranks_) {
    setup_.pulse.beat();
    rank.rebalance(time);
    setup_.pulse.rest();
    graphs.add(&rank.build_graph(window));
    opens = std::max(opens, rank.free_at() + network_.barrier_time());
  }
  network_.open_window(graphs);
  between_windows_ += opens - now_;
  now_ = opens;
  for (SimulatedRank& rank : ranks_) {
    setup_.pulse.beat();
    rank.open_window(opens);
  }
}

void Simulation::apply_resizes() {
  const std::vector<TileId> tiles = setup_.sizes.take_resized();
  for (SimulatedRank& rank : ranks_) {
    for (const TileId tile : tiles) {
      if (rank.ownership().visits(setup_.layout.tiles[tile].part)) rank.discard(tile);
    }
  }
}

bool Simulation::finish_window() {
  const auto is_done = [](const SimulatedRank& rank) { return rank.engine().window_is_done(); };
  for (Seconds wait = first_reminder; play_events(); wait *= 2) {
    for (const SimulatedRank& rank : ranks_) now_ = std::max(now_, rank.free_at());
    if (std::ranges::all_of(ranks_, is_done)) return true;
    if (std::exchange(has_moved_, false)) wait = first_reminder;
    if (wait > longest_stall) explain_stall();
    for (const RankId rank : IdRange<RankId>(ranks_.size())) {
      events_.push({now_ + wait, rank, Event::Type::reminder});
    }
  }
  return false;
}

bool Simulation::play_events() {
  while (!events_.empty()) {
    const Event event = events_.pop();
    if (event.time > setup_.limit || setup_.pulse.is_called_off()) return false;
    setup_.pulse.beat();
    has_moved_ |= event.type != Event::Type::reminder;
    if (event.is_for_network()) {
      network_.handle(event);
    } else {
      ranks_[index(event.rank)].handle(event, !events_.has_more_like(event));
    }
  }
  return true;
}

void Simulation::explain_stall() const {
  for (const SimulatedRank& rank : ranks_) {
    const std::string stall = rank.engine().describe_stall();
    if (stall.empty()) continue;
    if (ranks_.size() == 1) throw PolicyError(stall);
    throw PolicyError(fmt::format("{}, on rank {}", stall, index(rank.ownership().rank())));
  }
  throw PolicyError("is stuck: some ranks wait at a barrier that the others never entered");
}

void Simulation::close_window(Seconds opened) {
  IdVector<RankId, const Timetable*> timetables;
  for (const SimulatedRank& rank : ranks_) timetables.add(&rank.timetable());
  audit_.add_window(timetables);
  trace_span("window", TraceEvent::Category::window, opened);
}

void Simulation::trace_span(const std::string& name, TraceEvent::Category category, Seconds start) {
  for (std::int32_t rank = 0; setup_.keep_trace && rank < std::ssize(ranks_); ++rank) {
    trace_.add(
        name,
        {.category = category, .start_s = start.count(), .end_s = now_.count(), .rank = rank});
  }
}

bool Simulation::is_exact() const {
  const MachineModel& model = setup_.fleet.model();
  return model.noise == 0 && model.device_noise == 0 && !setup_.sketch.depends_on_seed &&
         !migration_.policy_has_asked_for_seed() &&
         std::ranges::none_of(ranks_, [](const SimulatedRank& rank) {
           return rank.engine().policy_has_asked_for_seed();
         });
}

void Simulation::report(Trial& trial) {
  trial.makespan_s = now_.count();
  trial.lower_bound_s = std::min(audit_.lower_bound(), now_).count();
  trial.graph_s = between_windows_.count();
  std::string problem;
  if (audit_.lower_bound() > now_ * (1 + rounding))
    problem = "the schedule beat its own lower bound";
  if (!audit_.problem().empty()) problem = audit_.problem();
  for (SimulatedRank& rank : ranks_) rank.report(trial);
  if (!problem.empty()) {
    trial.status = Status::wrong_result;
    trial.message = problem;
  }
  trial.links = network_.all_traffic();
  for (const LinkTraffic& link : trial.links) trial.bytes_moved += link.bytes;
  settle_idle(trial);
  report_energy(trial);

  trace_.set_window(-1);
  trace_span(fmt::format("trial {} / {}", trial.workload, trial.scheduler),
             TraceEvent::Category::trial, Seconds{0});
  trial.trace = trace_.take();
  trial.telemetry_samples = std::move(samples_);
}

// The summaries are in the order of the devices that have a power model.
void Simulation::report_energy(Trial& trial) const {
  const MachineModel& model = setup_.fleet.model();
  auto summary = trial.telemetry.begin();
  for (const RankId id : model.ranks.ids()) {
    const RankModel& rank = model.rank(id);
    for (const DeviceId device : rank.devices.ids()) {
      const auto* const used = rank.devices[device].power ? &*summary++ : nullptr;
      if (!rank.machine.devices()[device].is_gpu()) continue;
      if (used == nullptr || !used->energy_j) return trial.gpu_energy_j.reset();
      trial.gpu_energy_j = trial.gpu_energy_j.value_or(0) + *used->energy_j;
    }
  }
}

}  // namespace podium::sim
