#include "drivers/mpi/trial_merge.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <deque>
#include <map>
#include <tuple>

#include "drivers/mpi/wire.hpp"
#include "results/fields.hpp"

namespace podium::mpi {
namespace {

using Steady = std::chrono::steady_clock;

// Cristian's method. The root reads its clock between two readings of ours, which bounds the
// offset; the tightest bounds of several tries are kept. Ranks that share a clock, as on one node,
// always find 0 between them, and take that.
Seconds offset_to_root(Job& job) {
  constexpr int tries = 4;
  const auto reading = [] { return Seconds(Steady::now().time_since_epoch()); };
  Seconds least = Seconds::min();
  Seconds most = Seconds::max();
  for (std::size_t k = tries; k < tries * job.size(); ++k) {
    const auto rank = make_id<RankId>(k / tries);
    if (job.is_root()) {
      job.exchange({}, {&rank, 1});
      job.exchange({{rank, to_wire(reading())}}, {});
    } else if (rank == job.rank()) {
      const Seconds before = reading();
      const auto theirs = from_wire<Seconds>(job.exchange({{root, ""}}, {&root, 1}).at(root));
      least = std::max(least, theirs - reading());
      most = std::min(most, theirs - before);
    }
  }
  return least <= Seconds{0} && most >= Seconds{0} ? Seconds{0} : (least + most) / 2;
}

template <class Record>
void write_fields(WireWriter& writer, const Record& record) {
  for_each_field<Record>([&](const char*, auto member) { writer << record.*member; });
}

template <class Record>
Record read_fields(WireReader& reader) {
  Record record;
  for_each_field<Record>([&](const char*, auto member) { reader >> record.*member; });
  return record;
}

template <class Record>
void write_all(WireWriter& writer, const std::vector<Record>& records) {
  writer << records.size();
  for (const Record& record : records) write_fields(writer, record);
}

template <class Record>
std::vector<Record> read_all(WireReader& reader) {
  std::vector<Record> records(reader.take<std::size_t>());
  for (Record& record : records) record = read_fields<Record>(reader);
  return records;
}

struct Share {
  Trial trial;
  Seconds delay;
  RankWork work;
};

std::string encode(const Trial& trial, Seconds delay, const RankWork& work) {
  WireWriter writer;
  write_fields(writer, trial);
  write_all(writer, trial.devices);
  write_all(writer, trial.telemetry);
  write_all(writer, trial.telemetry_samples);
  return (writer << trial.links << trial.trace.names << trial.trace.events << delay << work)
      .bytes();
}

Share decode(const std::string& bytes) {
  WireReader reader(bytes);
  Share share{read_fields<Trial>(reader)};
  Trial& trial = share.trial;
  trial.devices = read_all<DeviceTimes>(reader);
  trial.telemetry = read_all<TelemetrySummary>(reader);
  trial.telemetry_samples = read_all<TelemetrySample>(reader);
  reader >> trial.links >> trial.trace.names >> trial.trace.events >> share.delay >> share.work;
  return share;
}

void add_trace(Trace& whole, const Share& share, std::int32_t rank, std::int32_t first_device) {
  std::vector<std::uint32_t> names;
  for (const std::string& name : share.trial.trace.names) {
    const auto known = std::ranges::find(whole.names, name);
    names.push_back(static_cast<std::uint32_t>(known - whole.names.begin()));
    if (known == whole.names.end()) whole.names.push_back(name);
  }
  for (TraceEvent event : share.trial.trace.events) {
    event.name = names[event.name];
    event.start_s += share.delay.count();
    event.end_s += share.delay.count();
    if (event.device >= 0) event.device += first_device;
    if (event.category != TraceEvent::Category::message) event.rank = rank;
    whole.events.push_back(event);
  }
}

// A tile's versions go one after the other, so the halves pair up in the order of their times.
void join_messages(std::vector<TraceEvent>& events) {
  const auto is_message = [](const TraceEvent& event) {
    return event.category == TraceEvent::Category::message;
  };
  const auto is_send = [&](const TraceEvent& event) {
    return is_message(event) && event.bytes < 0;
  };
  const auto key = [](const TraceEvent& event) {
    return std::tuple(event.from_rank, event.rank, event.window, event.item);
  };
  std::ranges::stable_sort(events, {}, &TraceEvent::start_s);
  std::map<decltype(key({})), std::deque<double>> starts;
  for (const TraceEvent& event : events) {
    if (is_send(event)) starts[key(event)].push_back(event.start_s);
  }
  std::erase_if(events, is_send);
  for (TraceEvent& event : events) {
    const auto sent = is_message(event) ? starts.find(key(event)) : starts.end();
    if (sent == starts.end() || sent->second.empty()) continue;
    event.start_s = std::min(sent->second.front(), event.end_s);
    sent->second.pop_front();
  }
  std::ranges::stable_sort(events, {}, &TraceEvent::start_s);
}

void add_devices(Trial& whole, Share& share, std::int32_t rank) {
  const std::string prefix = fmt::format("rank{}/", rank);
  for (DeviceTimes& device : share.trial.devices) {
    device.name.insert(0, prefix);
    device.rank = rank;
    whole.devices.push_back(device);
  }
  for (TelemetrySummary& summary : share.trial.telemetry) {
    summary.device.insert(0, prefix);
    whole.telemetry.push_back(summary);
  }
  for (TelemetrySample& sample : share.trial.telemetry_samples) {
    sample.device.insert(0, prefix);
    if (sample.taken_at) *sample.taken_at += share.delay;
    whole.telemetry_samples.push_back(sample);
  }
}

void add_counts(Trial& whole, const Trial& part, std::int32_t rank) {
  whole.decision_s += part.decision_s;
  whole.graph_s = std::max(whole.graph_s, part.graph_s);
  whole.disturbance = std::max(whole.disturbance, part.disturbance);
  whole.tasks += part.tasks;
  whole.bytes_moved += part.bytes_moved;
  whole.parts_migrated += part.parts_migrated;
  whole.links.insert(whole.links.end(), part.links.begin(), part.links.end());
  if (whole.status == Status::ok && part.status != Status::ok) {
    whole.status = part.status;
    whole.message = fmt::format("on rank {}, {}", rank, part.message);
  }
}

}  // namespace

Seconds start_delay(Job& job, Steady::time_point origin) {
  const Seconds start = origin.time_since_epoch() + offset_to_root(job);
  double negated = -start.count();
  job.all_reduce({&negated, 1}, Tiles::Reduction::max);
  return start + Seconds{negated};
}

void merge_trials(Job& job, Trial& trial, Seconds delay, const RankWork& work) {
  const IdVector<RankId, std::string> shares = job.gather(encode(trial, delay, work));
  if (!job.is_root()) return;
  trial.decision_s = trial.idle_fraction = 0;
  trial.tasks = trial.bytes_moved = trial.parts_migrated = 0;
  trial.devices.clear();
  trial.links.clear();
  trial.telemetry.clear();
  trial.telemetry_samples.clear();
  trial.trace = {};
  trial.gpu_energy_j.reset();

  RankWork total{};
  bool lacks_energy = false;
  for (const RankId id : shares.ids()) {
    Share share = decode(shares[id]);
    const auto rank = static_cast<std::int32_t>(id);
    add_trace(trial.trace, share, rank, static_cast<std::int32_t>(trial.devices.size()));
    add_devices(trial, share, rank);
    add_counts(trial, share.trial, rank);
    if (const auto energy = share.trial.gpu_energy_j) {
      trial.gpu_energy_j = trial.gpu_energy_j.value_or(0) + *energy;
    }
    lacks_energy |= share.work.has_gpus && !share.trial.gpu_energy_j;
    total = {std::max(total.chains, share.work.chains), total.cost + share.work.cost,
             total.speed + share.work.speed};
  }
  if (lacks_energy) trial.gpu_energy_j.reset();
  join_messages(trial.trace.events);
  trial.lower_bound_s = std::max(total.chains.count(), total.cost / total.speed);
  settle_idle(trial);
}

}  // namespace podium::mpi
