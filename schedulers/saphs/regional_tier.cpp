#include "schedulers/saphs/regional_tier.hpp"

#include <algorithm>
#include <limits>
#include <utility>

#include "schedulers/placement.hpp"

namespace podium::saphs {
namespace {

// The devices that one with nothing to do looks at, and the tasks that it weighs up on each.
constexpr std::size_t most_visits = 8;
constexpr std::size_t most_candidates = 8;
// Of the rest of the window, what a move must save.
constexpr double threshold = 0.03;
// Of a window's time. A part that takes longer to move could hardly repay it.
constexpr double longest_move = 0.5;
// The engine goes through an assigned task's inputs as each predecessor finishes.
constexpr std::size_t few_predecessors = 4;
// Of a part's bytes, those that its next tasks are taken to need.
constexpr double soon_needed = 0.25;
// A move for one task's sake may leave the helper with this many times what the other had left.
constexpr double worst_overload = 1.5;

}  // namespace

void RegionalTier::open_window(const View& view) {
  if (devices_.empty()) {
    devices_.resize(view.devices().size());
    read_sensors(view);
  }
  for (Device& device : devices_) device.waiting_s = 0;
}

bool RegionalTier::is_worthwhile(const View& view) const {
  double window = 0;
  for (const DeviceId id : devices_.ids()) {
    window = std::max(window, feedback_.slowness(id) * ledger_.time_left(id));
  }
  for (std::size_t part = 0; part < ledger_.owners().size(); ++part) {
    const DeviceId owner = ledger_.device_of(part);
    if (ledger_.time_left(part, owner) == 0) continue;
    for (const std::size_t offset : {std::size_t{1}, devices_.size() - 1}) {
      const auto other = make_id<DeviceId>((index(owner) + offset) % devices_.size());
      if (view.link_time(owner, other, ledger_.bytes(part)).count() <= longest_move * window) {
        return true;
      }
    }
  }
  std::size_t edges = 0;
  for (const TaskId task : IdRange<TaskId>(view.task_count()))
    edges += view.predecessors(task).size();
  return edges > few_predecessors * view.task_count();
}

void RegionalTier::read_sensors(const View& view) {
  for (const DeviceId id : devices_.ids()) {
    devices_[id].sensors.read(view.telemetry(id), feedback_.busy(id), view.now());
  }
}

void RegionalTier::keep(TaskId task, const View& view) {
  const DeviceId id = or_one_that_fits(view, task, ledger_.device_of(ledger_.part_of(task)));
  Device& device = devices_[id];
  if (device.heap.empty()) loaded_.insert(std::ranges::lower_bound(loaded_, id), id);
  device.heap.push_back({{static_cast<float>(view.path_to_end(task).count()), task},
                         ledger_.time_of(task, id, view)});
  ++changes_;
  device.waiting_s += device.heap.back().seconds;
  std::push_heap(device.heap.begin(), device.heap.end());
}

TaskId RegionalTier::take(DeviceId from, std::size_t place) {
  Device& device = devices_[from];
  const auto taken = device.heap.begin() + static_cast<std::ptrdiff_t>(place);
  const TaskId task = taken->task;
  device.waiting_s -= taken->seconds;
  remove_from_heap(device.heap, taken);
  if (device.heap.empty()) loaded_.erase(std::ranges::lower_bound(loaded_, from));
  ++changes_;
  ledger_.hand_over(task);
  return task;
}

RegionalTier::Outlook RegionalTier::outlook_of(DeviceId device, const View& view) const {
  const double slowness = feedback_.slowness(device) * devices_[device].sensors.handicap();
  const double free = slowness * (view.free_at(device) - view.now()).count();
  return {.device = device,
          .is_idle = view.queue_length(device) == 0,
          .slowness = slowness,
          .free = free,
          .cleared = free + slowness * devices_[device].waiting_s,
          .done = (free + slowness * ledger_.time_left(device)) / feedback_.share(device)};
}

std::optional<TaskId> RegionalTier::next_for(DeviceId device, const View& view) {
  if (!devices_[device].heap.empty()) return take(device, 0);
  if (loaded_.empty() || feedback_.is_sated(device)) return {};
  const std::pair state(changes_, view.queue_length(device));
  if (std::exchange(devices_[device].searched_in, state) == state) return {};
  // Like devices, and near cores, have near numbers.
  const Outlook helper = outlook_of(device, view);
  const std::size_t count = loaded_.size();
  const auto above =
      static_cast<std::size_t>(std::ranges::lower_bound(loaded_, device) - loaded_.begin());
  for (std::size_t visit = 0; visit < std::min(count, most_visits); ++visit) {
    const std::size_t offset = visit % 2 == 0 ? visit / 2 : count - (visit + 1) / 2;
    const DeviceId loaded = loaded_[(above + offset) % count];
    if (const auto task = relieve(helper, outlook_of(loaded, view), view)) return task;
  }
  return {};
}

std::optional<TaskId> RegionalTier::relieve(const Outlook& helper, const Outlook& loaded,
                                            const View& view) {
  if (helper.free > loaded.cleared && helper.done > loaded.done) return {};
  const std::vector<Waiting>& heap = devices_[loaded.device].heap;
  const std::size_t stride = (heap.size() + most_candidates - 1) / most_candidates;
  std::optional<Offer> best;
  double lowest = std::numeric_limits<double>::infinity();
  for (std::size_t place = 0; place < heap.size() && lowest > 0; place += stride) {
    std::optional<Offer> offer = offer_of(place, helper, loaded, view);
    if (!offer) continue;
    offer->missing = view.missing_bytes(heap[place].task, helper.device);
    const double price = static_cast<double>(offer->missing.count) / std::max(offer->run, 1e-12);
    if (price >= lowest) continue;
    lowest = price;
    best = offer;
  }
  return best ? accept(*best, helper, loaded, view) : std::nullopt;
}

std::optional<RegionalTier::Offer> RegionalTier::offer_of(std::size_t place, const Outlook& helper,
                                                          const Outlook& loaded,
                                                          const View& view) const {
  const TaskId task = devices_[loaded.device].heap[place].task;
  if (!fits(view, task, helper.device)) return {};
  const std::size_t part = ledger_.part_of(task);
  const double run = helper.slowness * ledger_.time_of(task, helper.device, view);
  const double done = helper.done + helper.slowness * ledger_.time_left(part, helper.device) /
                                        feedback_.share(helper.device);
  const double move = view.link_time(loaded.device, helper.device, ledger_.bytes(part)).count();
  const double saving = (1 - threshold) * loaded.done - done;
  const Offer offer{.place = place,
                    .run = run,
                    .window_saving = saving > move ? saving : 0,
                    .may_move = std::max(helper.free, soon_needed * move) + run <= loaded.cleared &&
                                done <= worst_overload * loaded.done,
                    .may_borrow = helper.is_idle && run <= loaded.cleared};
  if (offer.window_saving == 0 && !offer.may_move && !offer.may_borrow) return {};
  return offer;
}

std::optional<TaskId> RegionalTier::accept(const Offer& offer, const Outlook& helper,
                                           const Outlook& loaded, const View& view) {
  const TaskId task = devices_[loaded.device].heap[offer.place].task;
  const bool evicts = offer.missing > view.free_bytes(view.memory(helper.device));
  const double wait = (view.inputs_arrive_at(task, helper.device) - view.now()).count();
  const double fetch = evicts ? 2 * wait : wait;
  bool moves = !evicts && fetch < offer.window_saving;
  if (!moves) {
    const double there = view.transfer_time(task, helper.device).count();
    const double here = view.transfer_time(task, loaded.device).count();
    const double sooner = loaded.cleared + here - std::max(helper.free, fetch) - offer.run;
    moves = offer.may_move && sooner >= 0;
    if (!moves && !(offer.may_borrow && sooner >= std::max(there - here, 0.0))) return {};
  }
  take(loaded.device, offer.place);
  if (moves) ledger_.move(ledger_.part_of(task), helper.device);
  return task;
}

}  // namespace podium::saphs
