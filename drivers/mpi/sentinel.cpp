#include "drivers/mpi/sentinel.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cstdio>
#include <cstdlib>
#include <future>
#include <utility>

#include "drivers/mpi/wire.hpp"
#include "results/range.hpp"
#include "suite/error.hpp"
#include "suite/text.hpp"

namespace podium::mpi {
namespace {

// A launcher follows its signal with SIGKILL after about a second.
constexpr Seconds turn_interval{0.05};
constexpr Seconds longest_pulse_interval{0.5};
constexpr Seconds grace_for_exit{0.5};
// Reading input, checking and saving may well take one rank much longer than the others.
constexpr int straggler_factor = 10;

}  // namespace

Sentinel::Sentinel(Job& job, Seconds patience, Signal signal)
    : job_(job), patience_(patience), signal_(std::move(signal)) {
  for (const RankId rank : job_.ranks()) {
    if (job_.is_root() || (rank == root && job_.rank() == last_rank()))
      watched_[rank] = {Clock::now()};
  }
  // Naming a thread starts NVTX, which reads the environment. The caller may go on to change that.
  std::promise<void> named;
  const std::future<void> has_name = named.get_future();
  thread_ = std::thread([this, signal_named = std::move(named)]() mutable {
    name_this_thread("podium sentinel");
    signal_named.set_value();
    watch();
  });
  has_name.wait();
}

Sentinel::~Sentinel() {
  job_.barrier();
  {
    const std::scoped_lock lock(mutex_);
    leaving_ = true;
  }
  wake_.notify_one();
  thread_.join();
}

void Sentinel::raise(Alarm alarm) {
  alarm.message = fmt::format("rank {}: {}", index(job_.rank()), alarm.message);
  {
    const std::scoped_lock lock(mutex_);
    if (!raised_) raised_ = std::move(alarm);
  }
  wake_.notify_one();
  for (;;) std::this_thread::sleep_for(std::chrono::hours(1));
}

void Sentinel::set_conclusion(Conclusion conclusion) {
  const std::scoped_lock lock(conclusion_mutex_);
  conclusion_ = std::move(conclusion);
}

void Sentinel::note(WindowHealth health) {
  const std::scoped_lock lock(mutex_);
  health_ = std::move(health);
}

void Sentinel::watch() {
  try {
    while (take_turn()) {
      std::unique_lock lock(mutex_);
      wake_.wait_for(lock, leaving_ ? turn_interval / 50 : turn_interval);
    }
  } catch (const std::exception& error) {
    end_job({fmt::format("rank {}: {}", index(job_.rank()), error.what())});
  }
}

// False once it has said goodbye, and so has everyone that it watches.
bool Sentinel::take_turn() {
  std::unique_lock state(mutex_);
  const bool leaving = leaving_;
  state.unlock();
  // After a suspension, nobody's silence or waiting means anything. One may also come in the middle
  // of a turn, so the whole turn goes by this one reading of the clock.
  const Clock::time_point now = Clock::now();
  if (now - std::exchange(last_turn_, now) > patience_.load() / 2 + 3 * turn_interval) {
    for (auto& [rank, other] : watched_) other.heard = now;
    waits_changed_ = now;
  }
  if (job_.lock().seize_within(turn_interval)) {
    const std::scoped_lock lock(std::adopt_lock, job_.lock());
    report(leaving);
    read_letters();
  } else if (const auto signal = signal_(); signal && job_.is_root()) {
    verdict_ = {"stopped by " + *signal};
  }
  if (!verdict_) judge();
  if (verdict_) end_job(*verdict_);
  return !has_said_goodbye_ || !outbox_.empty() ||
         !std::ranges::all_of(watched_, [](const auto& entry) { return entry.second.has_left; });
}

void Sentinel::send(RankId to, Kind kind, const std::string& body) {
  const std::string bytes = to_wire(kind) + body;
  if (to == job_.rank()) return read(to, bytes);
  Letter& letter = outbox_.emplace_back(Letter{bytes});
  letter.request = job_.library().send(Lane::control, to, 0, std::as_bytes(std::span(letter.bytes)),
                                       kind == Kind::exit);
}

void Sentinel::report(bool leaving) {
  if (has_said_goodbye_) return;
  const auto tell_watchers = [&](Kind kind, const std::string& body) {
    send(root, kind, body);
    if (job_.is_root()) send(last_rank(), kind, body);
  };
  if (leaving) {
    tell_watchers(Kind::goodbye, "");
    has_said_goodbye_ = true;
    return;
  }

  const Clock::time_point now = last_turn_;
  const std::uint64_t waits = job_.waits();
  if (std::exchange(waits_, waits) != waits || waits % 2 == 0) waits_changed_ = now;
  const std::scoped_lock lock(mutex_);
  if (const auto signal = signal_(); signal && !raised_) raised_ = {"stopped by " + *signal};
  if (raised_ && !std::exchange(has_sent_alarm_, true)) {
    send(root, Kind::alarm, to_wire(raised_->message) + to_wire(raised_->status));
  }
  if (now - last_pulse_ < std::min(longest_pulse_interval, patience_.load() / 8)) return;
  last_pulse_ = now;
  WireWriter pulse;
  pulse << health_.is_watched << std::max<Seconds>(health_.idle, now - waits_changed_)
        << health_.held_up;
  tell_watchers(Kind::pulse, pulse.bytes());
}

void Sentinel::read_letters() {
  Library& library = job_.library();
  while (const auto envelope = library.probe(Lane::control, {})) {
    Letter& letter =
        inbox_.emplace_back(Letter{std::string(envelope->bytes, '\0'), {}, envelope->from});
    letter.request = library.receive(Lane::control, letter.peer, 0,
                                     std::as_writable_bytes(std::span(letter.bytes)));
  }
  const auto is_done = [&](Letter& letter) {
    library.test({&letter.request, 1}, completions_);
    return !letter.request.active;
  };
  outbox_.remove_if(is_done);
  inbox_.remove_if([&](Letter& letter) {
    if (!is_done(letter)) return false;
    read(letter.peer, letter.bytes);
    return true;
  });
}

void Sentinel::read(RankId from, const std::string& bytes) {
  WireReader reader(bytes);
  const auto kind = reader.take<Kind>();
  if (kind == Kind::exit) std::_Exit(reader.take<int>());
  Watched& other = watched_.at(from);
  other.heard = Clock::now();
  if (kind == Kind::pulse)
    reader >> other.health.is_watched >> other.health.idle >> other.health.held_up;
  if (kind == Kind::goodbye) other.has_left = true;
  if (kind == Kind::alarm && !verdict_) {
    Alarm& alarm = verdict_.emplace();
    reader >> alarm.message >> alarm.status;
  }
}

void Sentinel::judge() {
  const Seconds patience = patience_.load();
  std::optional<RankId> silent;
  std::optional<RankId> busy;
  bool one_is_at_work = false;
  Seconds longest_wait{0};
  std::string why = "the ranks are all waiting for each other";
  for (const auto& [rank, other] : watched_) {
    if (other.has_left) continue;
    const WindowHealth& health = other.health;
    if (!silent && last_turn_ - other.heard > patience) silent = rank;
    if (!busy && health.idle <= patience) busy = rank;
    one_is_at_work |= health.is_watched && health.idle <= patience;
    longest_wait = std::max(longest_wait, health.idle);
    if (!health.held_up.empty()) why = fmt::format("rank {}: {}", index(rank), health.held_up);
  }
  const std::string limit = format_seconds(patience) + " (--watchdog)";
  if (silent == job_.rank()) {
    verdict_ = {"rank 0 has waited inside MPI, for a rank that does not answer, for " + limit};
  } else if (silent) {
    verdict_ = {fmt::format("rank {} has not answered for {}", index(*silent), limit)};
  } else if (!job_.is_root() || has_said_goodbye_ || one_is_at_work) {
    return;
  } else if (!busy) {
    verdict_ = {why, Status::failed};
  } else if (longest_wait > straggler_factor * patience) {
    verdict_ = {fmt::format("rank {} has hung outside a task: others have waited for {} times {}",
                            index(*busy), straggler_factor, limit)};
  }
}

void Sentinel::end_job(const Alarm& alarm) {
  int status = exit_stopped_early;
  conclusion_mutex_.lock();  // For good, so that what it refers to stays.
  if (job_.is_root() && conclusion_) {
    status = conclusion_(alarm);
  } else {
    std::fprintf(stderr, "podium: %s\n", alarm.message.c_str());
  }
  // MPI_Abort is the last resort, since it prints a banner of its own.
  const bool has_lock = job_.lock().seize_within(grace_for_exit);
  const bool all_will_exit = has_lock && dismiss_others(status) && job_.is_root();
  if (!all_will_exit) job_.library().abort(status);
  std::_Exit(status);
}

// True if all have taken their orders. The last rank dismisses only the root, which would otherwise
// give a second reason if the launcher woke it.
bool Sentinel::dismiss_others(int status) try {
  for (const RankId rank : job_.ranks()) {
    if (job_.is_root() != (rank == root)) send(rank, Kind::exit, to_wire(status));
  }
  const auto end = Clock::now() + grace_for_exit;
  while (!outbox_.empty() && Clock::now() < end) read_letters();
  return outbox_.empty();
} catch (const std::runtime_error&) {
  return false;
}

}  // namespace podium::mpi
