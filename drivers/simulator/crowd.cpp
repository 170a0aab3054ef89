#include "drivers/simulator/crowd.hpp"

#include <algorithm>
#include <utility>

namespace podium::sim {

Crowd::Crowd(const Machine& machine) {
  for (const Device& device : machine.devices()) {
    members_.add({!device.is_gpu(), device.slowdown});
    if (!device.is_gpu()) ++cores_;
  }
}

Seconds Crowd::Member::bill(Seconds overlap) {
  const Seconds amount = std::min(loss * overlap, unbilled);
  unbilled -= amount;
  return amount;
}

Seconds Crowd::join(DeviceId id, const Job& job) {
  Member& own = members_[id];
  if (!own.is_core || cores_ < 2) return Seconds{0};
  const double slowdown = job.sort == Sort::task ? own.slowdown : 1;
  const Seconds expected = (job.length + own.share * job.price) / slowdown;
  own.sort = job.sort;
  own.loss = expected > Seconds{0} ? job.price / expected / static_cast<double>(cores_ - 1) : 0;
  own.unbilled = job.price;

  Seconds extra = std::exchange(own.owed.at(index(job.sort)), Seconds{0});
  for (Member& other : members_) {
    if (&other == &own || other.works_until <= job.start) continue;
    const Seconds overlap = std::min(other.works_until - job.start, expected);
    extra += own.bill(overlap);
    other.owed.at(index(other.sort)) += other.bill(overlap);
  }
  if (job.price > Seconds{0}) own.share = std::min(1.0, extra / job.price);
  own.works_until = job.start + (job.length + extra) / slowdown;
  return extra;
}

}  // namespace podium::sim
