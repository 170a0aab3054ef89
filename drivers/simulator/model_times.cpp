#include "drivers/simulator/model_times.hpp"

#include <limits>

namespace podium::sim {
namespace {

double rate_of(Seconds per_unit) {
  return per_unit > Seconds{0} ? 1 / per_unit.count() : std::numeric_limits<double>::infinity();
}

}  // namespace

ModelTimes::ModelTimes(const RankModel& rank, const Layout& layout, const OwnDevices* own)
    : own_(own), kinds_(layout.kinds.size()) {
  const auto row = [&](DeviceId id) {
    return std::span(rates_).subspan(index(id) * kinds_, kinds_);
  };
  for (const DeviceId id : rank.devices.ids()) {
    for (const Kind& kind : layout.kinds) {
      rates_.push_back(rates_of(rank.devices[id], kind, rank.machine.devices()[id].slowdown));
    }
    least_intervals_.add(rank.devices[id].launch_cost / rank.machine.devices()[id].streams);
    least_slowdowns_.add(1);
    for (const SpeedChange& change : rank.devices[id].changes) {
      least_slowdowns_[id] = std::min(least_slowdowns_[id], change.slowdown);
    }
    const auto is_alike = [&](DeviceId other) {
      return std::ranges::equal(row(id), row(other)) &&
             least_interval(id) == least_interval(other) &&
             least_slowdown(id) == least_slowdown(other);
    };
    if (own != nullptr || std::ranges::none_of(distinct_, is_alike)) distinct_.push_back(id);
  }
}

ModelTimes::Rates ModelTimes::rates_of(const DeviceModel& model, const Kind& kind,
                                       double slowdown) {
  if (const auto measured = model.kinds.find(kind.name); measured != model.kinds.end()) {
    const KindTimes& times = measured->second;
    return {times.per_task * slowdown,          rate_of(times.per_flop * slowdown),
            rate_of(times.per_byte * slowdown), false,
            times.per_cold_byte * slowdown,     times.per_foreign_byte * slowdown,
            times.per_uncached_byte * slowdown, times.per_crowded_byte * slowdown};
  }
  return {Seconds{0}, model.flops_per_second.at(index(kind.arithmetic)) / slowdown,
          model.bytes_per_second / slowdown, true};
}

}  // namespace podium::sim
