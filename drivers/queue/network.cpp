#include "drivers/queue/network.hpp"

#include <algorithm>
#include <cstring>

namespace podium::queue {

Network::Network(const Setup& setup)
    : setup_(setup),
      channel_(setup.job.channel(setup.transport)),
      name_(setup.names.add("updates")),
      arrivals_(setup.own_shards, ~std::size_t{0}, Seconds{0},
                [this](std::size_t shard, std::span<const Update> updates) {
                  return setup_.inboxes[shard].push(updates);
                }),
      frames_sent_(setup.job.size()),
      traffic_(setup.job.size()) {}

// The merged trace pairs a send, which has no size, with its receipt.
Range Network::range_for(RankId from, RankId to, std::int64_t bytes) const {
  return {setup_.names,
          {.category = TraceEvent::Category::message,
           .name = name_,
           .start_s = setup_.keep_trace ? setup_.clock.now().count() : 0,
           .bytes = bytes,
           .rank = static_cast<std::int32_t>(to),
           .from_rank = static_cast<std::int32_t>(from)}};
}

std::size_t Network::send(RankId to, std::span<const Update> updates) {
  const std::span<std::byte> room = channel_.reserve(to);
  const auto sent = updates.first(std::min(updates.size(), room.size() / sizeof(Update)));
  if (sent.empty()) return 0;
  Range range = range_for(setup_.job.rank(), to, -1);
  std::memcpy(room.data(), sent.data(), sent.size_bytes());
  channel_.commit(to, sent.size_bytes());
  ++frames_sent_[to];
  if (setup_.keep_trace) range.end(setup_.clock.now().count(), &events_);
  return sent.size();
}

void Network::receive(RankId from, std::span<const std::byte> frame) {
  Range range = range_for(from, setup_.job.rank(), std::ssize(frame));
  frame_.resize(frame.size() / sizeof(Update));
  std::memcpy(frame_.data(), frame.data(), frame.size());
  arrivals_.add(frame_, Seconds{0});
  ++traffic_[from].tiles;
  traffic_[from].bytes += frame.size();
  if (setup_.keep_trace) range.end(setup_.clock.now().count(), &events_);
}

void Network::poll() {
  if (arrivals_.is_empty()) {
    channel_.poll([this](RankId from, std::span<const std::byte> frame) { receive(from, frame); });
  }
  arrivals_.send_due(Seconds{0}, true);
}

void Network::finish() {
  mpi::Job& job = setup_.job;
  job.poll_until([&] {
    channel_.flush();
    return true;
  });
  job.all_reduce(frames_sent_, LocalShare::Reduction::sum);
  double missing = frames_sent_[job.rank()];
  for (const LinkTraffic& link : traffic_) missing -= static_cast<double>(link.tiles);
  job.poll_until([&] {
    if (missing > 0) channel_.poll([&](RankId, std::span<const std::byte>) { --missing; });
    channel_.flush();
    return missing == 0;
  });
}

void Network::report(Trial& trial) const {
  add_links(trial, traffic_, static_cast<std::int32_t>(setup_.job.rank()));
  trial.trace.events.insert(trial.trace.events.end(), events_.begin(), events_.end());
}

}  // namespace podium::queue
