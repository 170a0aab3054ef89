// Exact detection of the end, by Mattern's counting (1987). A resting worker shows how many updates
// it has sent and received, and only an update can wake it. A wave adds those up over the job. Two
// waves in a row with the same sums prove that all were resting at a moment between them, and if
// the sums are also equal, nothing was under way.
//
// A rank joins a wave only when all its workers rest, so waves are few and never hold up work.
#pragma once

#include <array>
#include <atomic>
#include <optional>
#include <vector>

#include "drivers/mpi/job.hpp"

namespace podium::queue {

class Termination {
 public:
  enum class Verdict : std::uint8_t { open, finished, called_off };

  // All start awake.
  Termination(mpi::Job& job, std::size_t workers) : job_(job), workers_(workers) {}

  // Before the worker acts on an update.
  void wake(std::size_t worker) { workers_[worker].received.store(awake); }
  // It has no work, and holds no update.
  void rest(std::size_t worker, std::uint64_t sent, std::uint64_t received) {
    workers_[worker].sent.store(sent);
    workers_[worker].received.store(received);
  }

  // Under the job's lock. Every rank comes to the same verdict.
  void advance(bool calls_off = false);
  Verdict verdict() const { return verdict_.load(std::memory_order_acquire); }

 private:
  static constexpr std::uint64_t awake = ~std::uint64_t{0};
  struct alignas(false_sharing_range) Counts {
    std::atomic<std::uint64_t> sent = 0;
    std::atomic<std::uint64_t> received = awake;
  };
  // Sent, received, and the ranks that call the trial off.
  using Wave = std::array<double, 3>;

  std::optional<Wave> count() const;

  mpi::Job& job_;
  std::vector<Counts> workers_;
  Wave wave_{};
  std::optional<Wave> last_wave_;
  mpi::Request request_;
  std::vector<mpi::Completion> completions_;
  alignas(false_sharing_range) std::atomic<Verdict> verdict_ = Verdict::open;
};

}  // namespace podium::queue
