#include "drivers/simulator/pulse.hpp"

#include <future>

namespace podium::sim {
namespace {

constexpr Seconds poll_interval{0.05};

}  // namespace

void Pulse::watch(const std::function<void()>& simulate, const TrialOptions& options, Trial trial) {
  if (!options.abandon) return simulate();
  std::future<void> done = std::async(std::launch::async, simulate);
  const auto ends_within = [&](Seconds time) {
    return done.wait_for(time) == std::future_status::ready;
  };
  // Counted in polls, so that time in which the process was suspended does not count.
  Seconds silence{0};
  for (std::uint64_t last = 0; !ends_within(poll_interval);) {
    if (options.interrupted && options.interrupted()) {
      called_off_.store(true, std::memory_order_relaxed);
      if (!ends_within(grace_after_signal)) options.abandon(nullptr);
    }
    const std::uint64_t beats = shown_.load(std::memory_order_relaxed);
    silence = beats != 0 && beats == last ? silence + poll_interval : Seconds{0};
    last = beats;
    if (silence <= options.watchdog) continue;
    trial.status = Status::failed;
    trial.message = describe_long_call(trial, silence);
    options.abandon(&trial);
  }
  done.get();
}

}  // namespace podium::sim
