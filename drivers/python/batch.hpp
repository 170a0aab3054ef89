// Episodes of one workload on one machine, which take their steps together. A large batch is split
// among threads, and an episode is observed while it is still in cache.
#pragma once

#include <cstdint>
#include <deque>
#include <map>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "drivers/python/crew.hpp"
#include "drivers/python/episode.hpp"

namespace podium::python {

inline constexpr std::size_t most_episodes = 16384;

// Each has an equal share for each episode. Those that have ended see zeros, with all allowed.
struct Observations {
  std::span<float> features;
  std::span<std::uint8_t> allowed;
  std::span<float> state;
};

// Every mistake of the caller's is an InputError, and changes nothing.
class Batch {
 public:
  // The labels are those of `podium run -w` and `-m`, and the seed is for a workload that is
  // recorded.
  Batch(const std::string& workload, const std::string& machine, std::size_t size,
        std::uint64_t recording_seed);

  std::size_t size() const { return episodes_.size(); }
  std::span<const std::string> device_names() const { return device_names_; }

  // Begins the episodes of those numbers, with those seeds.
  void reset(const std::map<std::size_t, std::uint64_t>& seeds);
  void observe(const Observations& into) const;
  // An episode that is not moving stays as it is, with no reward.
  void step(std::span<const std::int64_t> actions, std::span<const std::uint8_t> moving,
            std::span<double> rewards, std::span<std::uint8_t> ended);
  const Episode& episode(std::size_t which) const;

 private:
  void begin(std::size_t which, std::uint64_t seed);
  void require_legal(std::size_t which, std::int64_t action) const;
  void require_sound(const Episode& episode) const;
  void note_observation(std::size_t which);

  std::string title_;
  std::vector<std::string> device_names_;
  // One of each for a share of consecutive episodes, which one thread at a time steps.
  std::vector<std::unique_ptr<Workload>> workloads_;
  std::deque<SimulatedDriver> drivers_;
  std::vector<bool> has_begun_;
  std::size_t share_size_;
  // Null until reset.
  std::vector<std::unique_ptr<Episode>> episodes_;
  std::vector<float> features_;
  std::vector<std::uint8_t> allowed_;
  std::vector<float> state_;
  std::optional<Crew> crew_;
};

}  // namespace podium::python
