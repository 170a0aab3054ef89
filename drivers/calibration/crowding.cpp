#include "drivers/calibration/crowding.hpp"

#include <algorithm>

namespace podium::calibration {

Crowding::Crowding(std::span<const Span> work, std::size_t cores) : cores_(cores) {
  steps_.reserve(2 * work.size());
  for (const auto& [start, length] : work) {
    steps_.push_back({start, 1});
    steps_.push_back({start + length, -1});
  }
  std::ranges::sort(steps_, {}, &Step::at);
  for (std::size_t k = 1; k < steps_.size(); ++k) {
    const Step& last = steps_[k - 1];
    steps_[k].working += last.working;
    steps_[k].work_before = last.work_before + last.working * (steps_[k].at - last.at);
  }
}

Seconds Crowding::work_before(Seconds time) const {
  return std::ranges::lower_bound(steps_, time, {}, &Step::at)->work_before;
}

double Crowding::during(Span span) const {
  if (cores_ < 2 || span.length <= Seconds{0}) return 0;
  const Seconds work = work_before(span.start + span.length) - work_before(span.start);
  return std::clamp((work / span.length - 1) / static_cast<double>(cores_ - 1), 0.0, 1.0);
}

}  // namespace podium::calibration
