// A lane is base64 of four LEB128 numbers a slice: the nanoseconds from the last one's start, its
// length, its name, and how many more slices were merged into it. page/lanes.js reads that.
#include "analysis/report/timelines.hpp"

#include <algorithm>
#include <boost/archive/iterators/base64_from_binary.hpp>
#include <boost/archive/iterators/transform_width.hpp>
#include <cmath>

#include "analysis/printable.hpp"
#include "analysis/report/breakdown.hpp"
#include "results/table_bytes.hpp"
#include "results/timeline.hpp"

namespace podium::report {
namespace {

// At about 11 bytes each.
constexpr std::size_t most_slices_a_page = 1'200'000;
constexpr std::size_t most_queue_readings = 2000;

using Category = TraceEvent::Category;

// Without padding, which browsers do not need.
std::string to_base64(const std::string& bytes) {
  namespace iterators = boost::archive::iterators;
  using Encoder = iterators::base64_from_binary<iterators::transform_width<const char*, 6, 8>>;
  return {Encoder(bytes.data()), Encoder(bytes.data() + bytes.size())};
}

// Slices that together last no longer than the grain become one, named for the longest.
std::string pack(std::span<const Slice> slices, std::int64_t grain_ns) {
  std::string bytes;
  std::int64_t last_start = 0;
  for (auto first = slices.begin(); first != slices.end();) {
    const auto end = std::find_if(first + 1, slices.end(), [&](const Slice& slice) {
      return slice.end_ns - first->start_ns >= grain_ns;
    });
    const std::span merged(first, end);
    const Slice longest = std::ranges::max(
        merged, {}, [](const Slice& slice) { return slice.end_ns - slice.start_ns; });
    append_leb128(bytes, first->start_ns - last_start);
    append_leb128(bytes, std::ranges::max(merged, {}, &Slice::end_ns).end_ns - first->start_ns);
    append_leb128(bytes, longest.event->name);
    append_leb128(bytes, merged.size() - 1);
    last_start = first->start_ns;
    first = end;
  }
  return to_base64(bytes);
}

std::vector<const Track*> tracks_of(const Timeline& timeline) {
  std::vector<const Track*> tracks;
  for (const auto& [number, rank] : timeline.ranks) {
    for (const std::vector<Track>* list : {&rank.lanes, &rank.messages}) {
      for (const Track& track : *list) {
        const Category category =
            track.slices.empty() ? Category::task : track.slices.front().event->category;
        // Every rank has the same windows.
        const bool is_first = number == timeline.ranks.begin()->first;
        if (category == Category::trial || (category == Category::window && !is_first)) continue;
        tracks.push_back(&track);
      }
    }
  }
  return tracks;
}

// For each device that has a queue, the longest that it was in each stretch of time.
void write_queues(JsonWriter& json, const Trial& trial, const Trace& trace) {
  std::map<std::int32_t, std::map<double, std::int32_t>> lengths;
  const double stretch = trial.makespan_s / most_queue_readings;
  for (const TraceEvent& event : trace.events) {
    if (event.category != Category::queue || !std::isfinite(event.start_s / stretch)) continue;
    std::int32_t& length = lengths[event.device][std::ceil(event.start_s / stretch)];
    length = std::max(length, event.item);
  }
  json.begin_array();
  for (const auto& [device, readings] : lengths) {
    if (device < 0 || device >= std::ssize(trial.devices)) continue;
    json.begin_object().member("name", printable(trial.devices[device].name) + " queue");
    json.key("readings").begin_array();
    for (const auto& [step, length] : readings) {
      json.begin_array().value(std::llround(step * stretch * 1e9)).value(length).end_array();
    }
    json.end_array().end_object();
  }
  json.end_array();
}

void write_trace(JsonWriter& json, const Trial& trial, const Trace& trace,
                 std::size_t most_slices) {
  const Timeline timeline = lay_out(trial, trace, true);
  const std::vector<const Track*> tracks = tracks_of(timeline);
  const std::int64_t end_ns = timeline.nanoseconds(trial.makespan_s);
  std::size_t slices = 0;
  for (const Track* track : tracks) slices += track->slices.size();
  // Two merged slices in a row span a grain at least.
  const auto a_lane =
      static_cast<std::int64_t>(most_slices / std::max<std::size_t>(tracks.size(), 1));
  const std::int64_t grain_ns = slices <= most_slices ? 0 : 2 * end_ns / (a_lane + 1) + 1;

  json.member("round", trial.round).member("end", end_ns).member("grain", grain_ns);
  json.key("names").begin_array();
  for (const std::string& name : trace.names) json.value(printable(name));
  json.end_array().key("lanes").begin_array();
  for (const Track* track : tracks) {
    const Category category =
        track->slices.empty() ? Category::task : track->slices.front().event->category;
    json.begin_object()
        .member("name", printable(track->name))
        .member("category", to_string(category))
        .member("slices", pack(track->slices, grain_ns))
        .end_object();
  }
  write_queues(json.end_array().key("queues"), trial, trace);
}

}  // namespace

Timelines::Timelines(const GroupedTrials& grouped, TraceSource source)
    : source_(std::move(source)) {
  // A resumed run is traced throughout or not at all, but files may be of either kind.
  std::vector<std::pair<std::size_t, Choice*>> by_size;
  for (const TrialGroup& group : grouped.groups) {
    for (const Series& series : group.series) {
      std::vector<std::string_view> tried;
      for (const Trial* trial : by_typicality(series)) {
        if (std::ranges::count(tried, trial->launch) > 0) continue;
        tried.emplace_back(trial->launch);
        const std::size_t size = source_(*trial).events.size();
        if (size == 0) continue;
        by_size.emplace_back(size, &choices_.emplace(&series, Choice{trial}).first->second);
        break;
      }
    }
  }
  std::ranges::stable_sort(by_size, {}, &std::pair<std::size_t, Choice*>::first);
  std::size_t left = most_slices_a_page;
  for (std::size_t k = 0; k < by_size.size(); ++k) {
    const auto [size, choice] = by_size[k];
    choice->most_slices = std::min(size, left / (by_size.size() - k));
    left -= choice->most_slices;
  }
}

bool Timelines::add(Html& page, const ComparisonGroup& group, const TrialGroup& trials) const {
  const auto is_traced = [&](const Series& series) { return choices_.contains(&series); };
  if (std::ranges::none_of(trials.series, is_traced)) return false;
  page.figure("timeline", "Timeline", describe(group.workload, group.platform),
              [&](JsonWriter& json) {
                json.key("traces").begin_array();
                for (std::size_t k = 0; k < trials.series.size(); ++k) {
                  if (!is_traced(trials.series[k])) continue;
                  const auto [trial, most_slices] = choices_.at(&trials.series[k]);
                  json.begin_object()
                      .member("scheduler", printable(group.rows[k].scheduler))
                      .member("baseline", group.rows[k].verdict == Verdict::baseline)
                      .member("best", group.lead && group.lead->best == k)
                      .member("runnerUp", group.lead && group.lead->runner_up == k);
                  write_trace(json, *trial, source_(*trial), most_slices);
                  json.end_object();
                }
                json.end_array();
              });
  return true;
}

}  // namespace podium::report
