#include "tests/results/samples.hpp"

#include <algorithm>
#include <array>
#include <limits>
#include <utility>

namespace podium::test {
namespace {

Trial version_1_trial(int number) {
  const auto count = static_cast<std::uint64_t>(number);
  return {.workload = "md:cells=20",
          .scheduler = number % 2 == 0 ? "eft" : "größer:a=\"1,2\"",
          .machine = "cpu:2",
          .workload_id = "md/1:cells=20,steps=100",
          .scheduler_id = "eft:prefetch=1",
          .machine_id = "cpu,cpu",
          .hardware = "0123456789abcdef",
          .launch = "first",
          .mode = Mode::emulated,
          .ranks = 4,
          .round = 1 + number / 2,
          .order = 2 + number % 2,
          .scheduler_index = 5,
          .seed = std::numeric_limits<std::uint64_t>::max() - count,
          .profiled = true,
          .status = Status::wrong_result,
          .check = "sampled-forces",
          .message = "off by 1e-3\nat atom " + std::to_string(number),
          .digest = "fedcba9876543210",
          .makespan_s = 0.41 + number,
          .lower_bound_s = 0.39,
          .idle_fraction = 0.03,
          .decision_s = 7e-4,
          .graph_s = 2e-3,
          .disturbance = 0.125,
          .tasks = 6400 + count,
          .windows = 6,
          .bytes_moved = 5'000'000'000,
          .parts_migrated = 3,
          .outputs = {{"energy", -181342.5 - number},
                      {"none", std::vector<double>{}},
                      {"one", std::vector{7.0}},
                      {"top", std::vector{3.0, 1.0, 2.0}}},
          .devices = {{"cpu0", 4000, 0.1, 0.2, 0.3, 0.4, 0.5}, {"cpu1", count, 1, 2, 3, 4, 5}}};
}

}  // namespace

Trial sample_trial(int number) {
  Trial trial = version_1_trial(number);
  trial.exact = true;
  trial.devices[1].rank = 3;
  trial.links = {{1, 3, 40, 6'000'000'000, 0.125}, {3, 2, 7, 512, 0.5}};
  if (number % 2 == 0) trial.gpu_energy_j = 12.5 * number;
  trial.telemetry = {
      {"gpu0", 3, 0.25, 12.5, 0.0, 0.2, 5e9, 61, 62, 1400, 1200, 50, 55, 1, 0.5, 0.75}, {"gpu1"}};
  const Telemetry full{Seconds{0.1},
                       0.0,
                       0.2,
                       Bytes{5'000'000'001},
                       Bytes{80'000'000'000},
                       61,
                       1400,
                       1200,
                       true,
                       false,
                       true,
                       50,
                       300,
                       12.5};
  trial.telemetry_samples = {{full, "gpu0"}, {{}, "gpu1"}};
  return trial;
}

Trace sample_trace(int events) {
  Trace trace{.names = {"force", "copy ∑"}};
  for (int event = 0; event < events; ++event) {
    const bool is_copy = event % 3 == 2;
    trace.events.push_back(
        {.category = is_copy ? TraceEvent::Category::transfer : TraceEvent::Category::task,
         .name = is_copy ? 1U : 0U,
         .start_s = event * 1e-5,
         .end_s = (event + 1) * 1e-5,
         .device = event % 2,
         .window = event / 100,
         .item = event % 100,
         .part = event % 8,
         .bytes = is_copy ? 3'000'000'000 : -1});
  }
  return trace;
}

Results two_rank_results() {
  using enum TraceEvent::Category;
  Trial ran{.workload = "md:input=\"a\\b\n<i>\"",
            .scheduler = "eft",
            .machine = "cuda:1",
            .launch = "first",
            .ranks = 2,
            .makespan_s = 9e-3};
  ran.devices = {
      {.name = "rank0/gpu0"}, {.name = "rank1/gpu0", .rank = 1}, {.name = "rank1/cpu0", .rank = 1}};
  ran.links = {{0, 1, 2, 6'000'000'000, 0.125}};
  ran.telemetry_samples.resize(2);
  for (int sample = 0; sample < 2; ++sample) {
    ran.telemetry_samples[sample].device = "rank1/gpu0";
    ran.telemetry_samples[sample].taken_at = Seconds{5e-3 * sample};
    ran.telemetry_samples[sample].power_w = 100 + 50 * sample;
  }
  ran.trace.names = {"trial", "window", "force", "host -> gpu0", "halo"};
  // The category, name, start, end, device, window, item, part, bytes, rank and sender.
  ran.trace.events = {{trial, 0, 0, 9e-3},
                      {trial, 0, -1e-3, 9e-3, -1, -1, -1, -1, -1, 1},
                      {window, 1, 0, 9e-3, -1, 0},
                      {task, 2, 4e-3, 6e-3, 0, 0, 12, 0},
                      {task, 2, 1e-3, 4e-3, 0, 0, 10, 0},
                      {task, 2, 2e-3, 5e-3, 0, 0, 11, 0},
                      {task, 2, 7e-3, 8e-3, 1, 0, 13, 1, -1, 1},
                      {transfer, 3, 0, 2e-3, 1, 0, 20, 1, 64, 1},
                      {transfer, 3, 1e-3, 3e-3, 1, 0, 21, 1, 64, 1},
                      {message, 4, 4e-3, 6e-3, -1, 0, 30, 0, 3'000'000'000, 1, 0},
                      {message, 4, 5e-3, 7e-3, -1, 0, 31, 0, 3'000'000'000, 1, 0}};
  Results results{.launches = {{"first"}}, .trials = {ran, ran}};
  results.trials[1].round = 1;
  return results;
}

Results version_1_results() {
  Results results{
      .experiment = "workload md:cells=20\nrounds 2\n",
      .launches = {{"first", {{"host", "node1"}, {"id", "a fact of that name"}}}, {"second", {}}}};
  for (int number = 0; number < 4; ++number) results.trials.push_back(version_1_trial(number));
  results.trials[0].trace = sample_trace(3);
  results.trials[1].trace = sample_trace(2);
  results.trials[1].superseded = true;
  results.trials[3].trace = sample_trace(4);
  results.trials[3].launch = "second";
  results.trials[3].status = Status::ok;
  results.trials[3].profiled = false;
  return results;
}

void add_all(ResultStore& store, const Results& results) {
  for (const Launch& launch : results.launches) store.add(launch);
  for (Trial trial : results.trials) {
    const bool superseded = std::exchange(trial.superseded, false);
    store.add(trial);
    if (superseded) store.supersede(std::array{store.results().trials.size() - 1});
  }
}

void write_journal(const std::filesystem::path& output, const Results& results) {
  ResultStore store(output, Existing::refuse, results.experiment);
  add_all(store, results);
}

void write_saved(const std::filesystem::path& output, const Results& results) {
  ResultStore store(output, Existing::refuse, results.experiment);
  add_all(store, results);
  store.save();
}

std::vector<std::string> files_in(const ScratchFolder& folder) {
  std::vector<std::string> names;
  for (const auto& entry : std::filesystem::directory_iterator(folder / ".")) {
    names.push_back(entry.path().filename());
  }
  std::ranges::sort(names);
  return names;
}

}  // namespace podium::test
