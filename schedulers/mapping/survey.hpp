// What the next few dozen phases of a window hold for each part: its work and that work's trend,
// the data that would move with it, and what it exchanges with other parts. All is predicted from
// the task graph, which every policy sees.
#pragma once

#include <algorithm>
#include <cstddef>
#include <span>
#include <vector>

#include "schedulers/placement.hpp"

namespace podium::mapping {

// Seconds of the fastest device's time in each phase, as a line through the middle of a stretch.
struct Load {
  double level = 0;
  double slope = 0;

  double at(double offset) const { return level + slope * offset; }
  void add(const Load& other, double times) {
    level += times * other.level;
    slope += times * other.slope;
  }
};

// The bytes in each phase that a part reads from another, and that the other reads from it.
struct Border {
  std::size_t other = 0;
  double in = 0;
  double out = 0;
};

struct Profile {
  Load load;
  double own_bytes = 0;
  std::vector<Border> borders;
};

// Parts are numbered by their place in View::own_parts, which must not change.
class Survey {
 public:
  // `bytes_per_copy` is added to each tile, to stand for the links' latency.
  Survey(const View& view, double bytes_per_copy);

  std::size_t slot_of(PartId part) const { return place_among(parts_, part); }

  void begin_window(const View& view);
  bool covers(TaskId task) const { return index(task) < work_.size(); }
  // Moves on to the next stretch of phases, of which there must be one.
  void advance(const View& view);

  // Of any task that has been covered in this window, on the fastest device.
  double work(TaskId task) const { return work_[index(task)]; }

  // The rest describes the latest stretch.
  std::span<const Profile> profiles() const { return profiles_; }
  const Load& total() const { return total_; }
  // The argument for Load::at.
  double offset(std::size_t phase) const {
    return std::clamp(static_cast<double>(phase) - middle_, -reach_, reach_);
  }

 private:
  struct Stretch;

  void fit_loads(const View& view, const Stretch& stretch);
  void trace_borders(const View& view, const Stretch& stretch);
  Border& border(std::size_t slot, std::size_t other);

  std::vector<PartId> parts_;
  DeviceId fastest_;
  double bytes_per_copy_;
  std::vector<float> work_;
  std::vector<Profile> profiles_;
  Load total_;
  double middle_ = 0;
  double reach_ = 0;
};

}  // namespace podium::mapping
