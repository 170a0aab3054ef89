#include "drivers/python/crew.hpp"

#include <unistd.h>

#include <chrono>
#include <tuple>

#include "drivers/cpu/spin.hpp"

namespace podium::python {
namespace {

// Longer than a small network takes over a batch's actions.
constexpr std::chrono::milliseconds wakefulness{2};

}  // namespace

Crew::Crew(std::size_t shares) : shares_(shares), process_(getpid()) {
  try {
    for (std::size_t share = 1; share < shares; ++share) {
      threads_->emplace_back([this, share] { serve(share); });
    }
  } catch (...) {
    dismiss();
    throw;
  }
}

Crew::~Crew() {
  // A forked process has the handles but not the threads, so it can neither join nor detach them.
  if (getpid() != process_) {
    std::ignore = threads_.release();
    return;
  }
  dismiss();
}

void Crew::dismiss() {
  is_dismissed_ = true;
  ++round_;
  round_.notify_all();
  for (std::thread& thread : *threads_) thread.join();
}

void Crew::run(const std::function<void(std::size_t)>& job) {
  job_ = &job;
  unfinished_ = shares_.size();
  const std::uint32_t round = ++round_;
  round_.notify_all();
  for (std::size_t share = 0; share < shares_.size(); ++share) try_share(share, round);
  for (Spinner spinner; unfinished_ > 0;) spinner.pause();
  for (const Share& share : shares_) {
    if (share.thrown) std::rethrow_exception(share.thrown);
  }
}

void Crew::serve(std::size_t share) {
  for (std::uint32_t seen = 0;;) {
    const auto sleeps_at = std::chrono::steady_clock::now() + wakefulness;
    while (round_ == seen && std::chrono::steady_clock::now() < sleeps_at)
      std::this_thread::yield();
    round_.wait(seen);
    seen = round_;
    if (is_dismissed_) return;
    try_share(share, seen);
  }
}

void Crew::try_share(std::size_t share, std::uint32_t round) {
  std::uint32_t last = round - 1;
  if (!shares_[share].taken_in_round.compare_exchange_strong(last, round)) return;
  shares_[share].thrown = nullptr;
  try {
    (*job_)(share);
  } catch (...) {
    shares_[share].thrown = std::current_exception();
  }
  --unfinished_;
}

}  // namespace podium::python
