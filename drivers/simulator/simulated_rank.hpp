// One rank of a simulation: an engine, fed with events, and the devices that it commands.
//
// As in a live run, the engine and the policy serve one device at a time. Their work is priced by
// the machine's overheads, and nothing that they decide starts until that has been paid.
#pragma once

#include <memory>
#include <vector>

#include "drivers/engine/copy_queue.hpp"
#include "drivers/engine/engine.hpp"
#include "drivers/engine/graph_cache.hpp"
#include "drivers/simulator/audit.hpp"
#include "drivers/simulator/core_caches.hpp"
#include "drivers/simulator/crowd.hpp"
#include "drivers/simulator/modelled_device.hpp"
#include "drivers/simulator/network.hpp"
#include "drivers/simulator/size_table.hpp"

namespace podium::sim {

// What the ranks of one trial share.
struct World {
  const Layout& layout;
  std::shared_ptr<const TileIndex> tiles;
  std::shared_ptr<GraphBuilder> builder;
  const Fleet& fleet;
  SizeTable& sizes;
  const Sketch& sketch;
  EventQueue& events;
  Network& network;
  // Both null without --trace.
  TraceKeeper* trace;
  std::vector<TelemetrySample>* samples;
  std::uint64_t seed;
};

class SimulatedRank final : private DataMover, private TelemetrySource {
 public:
  // Its devices follow `first_device` others in the trial's list.
  SimulatedRank(const World& world, Ownership ownership, Scheduler& scheduler,
                std::size_t first_device);

  // Between windows.
  const Ownership& ownership() const { return ownership_; }
  void adopt(Ownership ownership, PartTable::Costs arrivals);
  void discard(TileId tile) { engine_.discard(tile); }
  // The link time to bring the tile to the host.
  Seconds time_to_host(TileId tile) const;
  void rebalance(Seconds now);
  const Graph& build_graph(const Window& window);

  void open_window(Seconds now);
  // Only the last event of a moment need be followed by a dispatch.
  void handle(const Event& event, bool dispatches);
  // When the engine has done with all that it was told.
  Seconds free_at() const { return free_at_; }

  const Engine& engine() const { return engine_; }
  const Timetable& timetable() const { return timetable_; }
  // Adds its devices, telemetry and counts. The trial has its makespan.
  void report(Trial& trial);

 private:
  struct CopyUnderWay {
    TileId tile;
    std::uint8_t from;
    std::uint8_t to;
  };

  void start(const Copy& copy) override;
  void post(MessageId id, MemoryId memory) override;
  bool enter_barrier() override { return world_.network.enter_barrier(now_); }
  void mark(std::string_view text, Seconds now) override;
  Telemetry latest(DeviceId device) override;
  bool set_clock(DeviceId device, double fraction) override;

  void finish_task(DeviceId id);
  void complete_message(MessageId id);
  void settle(DeviceId first, Seconds asked);
  void pay_for_effort();
  void give_work(DeviceId id);
  void launch_tasks(DeviceId id);
  DeviceId device_of(const Copy& copy) const {
    return device_in_[copy.to == host_memory ? copy.from : copy.to];
  }
  void carry_load(DeviceId id);
  void expect_arrival(const Copy& copy, Seconds ends);
  void start_task(DeviceId id, Seconds now);
  double luck_of(const Task& task, DeviceId device) const;
  Seconds cold_time(TaskId task, DeviceId device);
  void read_sensors(DeviceId id, Seconds now);

  const World& world_;
  RankId id_;
  const Machine& machine_;
  const ModelTimes& times_;
  const Overheads& overheads_;
  std::size_t first_device_;
  Ownership ownership_;
  GraphCache graphs_;
  const Graph* graph_ = nullptr;
  std::uint64_t window_seed_;
  IdVector<DeviceId, ModelledDevice> devices_;
  IdVector<DeviceId, double> device_luck_;
  IdVector<MemoryId, DeviceId> device_in_;  // The first that works there.
  std::optional<CoreCaches> caches_;
  std::optional<Crowd> crowd_;
  std::vector<CopyUnderWay> copies_;
  std::vector<std::uint32_t> free_copies_;
  // Only where some core pays for its copies.
  std::optional<CopyQueue<Copy>> to_carry_;
  std::vector<Copy> load_;

  Seconds now_{0};
  Seconds free_at_{0};
  Effort paid_;
  // A device pays for its task's handovers with the decision that follows the task.
  IdVector<DeviceId, std::uint64_t> running_handovers_;
  Seconds owed_for_handovers_{0};
  Seconds decision_time_{0};
  // Since when a device has been idle, and no message has come.
  Seconds waiting_since_ = Seconds::max();
  Timetable timetable_;
  Engine engine_;
};

}  // namespace podium::sim
