#pragma once

#include <functional>
#include <optional>

#include "suite/error.hpp"
#include "suite/text.hpp"
#include "suite/trial.hpp"

namespace podium {
namespace mpi {
class Sentinel;
}

class TrialObserver;

// A policy that holds everything up for this long is stuck.
inline constexpr Seconds longest_stall{2};
// A launcher follows its signal with SIGKILL after about a second.
inline constexpr Seconds grace_after_signal{0.4};

struct TrialOptions {
  std::optional<Seconds> timeout;
  // The longest that one call into the policy may take.
  Seconds watchdog = Seconds::max();
  bool keep_trace = false;
  // A warm-up trial teaches the cost model. Other trials leave it alone, so all see the same one.
  bool warm_up = false;
  // Polled while the trial runs.
  std::function<bool()> interrupted;
  // A thread cannot be taken back from a kernel or a policy that does not return, nor a GPU from
  // some errors, nor other ranks from any failure. This is then given the failed trial, or null
  // after an interruption, and must end the process.
  std::function<void(const Trial*)> abandon;
  // With several ranks.
  mpi::Sentinel* sentinel = nullptr;
  // Of a live trial.
  TrialObserver* observer = nullptr;
};

inline void mark_timed_out(Trial& trial, Seconds limit) {
  trial.status = Status::timeout;
  trial.makespan_s = limit.count();
  trial.message = "still running after " + format_seconds(limit);
}

inline std::string describe_long_call(const Trial& trial, Seconds time) {
  return "scheduler " + in_quotes(trial.scheduler) + " is stuck: one call into it has lasted " +
         format_seconds(time);
}

}  // namespace podium
