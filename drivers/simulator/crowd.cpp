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

Seconds Crowd::join(DeviceId id, const Job& job) {
  Member& own = members_[id];
  if (!own.is_core || cores_ < 2) return Seconds{0};
  const double slowdown = job.sort == Sort::task ? own.slowdown : 1;
  const Seconds crowded_length = (job.length + job.price) / slowdown;
  if (crowded_length <= Seconds{0}) return Seconds{0};
  own.sort = job.sort;
  own.loss = job.price / crowded_length / static_cast<double>(cores_ - 1);

  Seconds extra = std::exchange(own.owed.at(index(job.sort)), Seconds{0});
  for (Member& other : members_) {
    if (&other == &own || other.works_until <= job.start) continue;
    const Seconds overlap = std::min(other.works_until - job.start, crowded_length);
    extra += own.loss * overlap;
    other.owed.at(index(other.sort)) += other.loss * overlap;
  }
  own.works_until = job.start + (job.length + extra) / slowdown;
  return extra;
}

}  // namespace podium::sim
