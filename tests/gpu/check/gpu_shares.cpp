// Measures GPU 0's ceilings, and what share of them Podium's kernels reach; see docs/gpu-check.md.
// With --list it only names the GPUs, and with workloads' names it measures only those. Each line
// is printed as soon as it is known, so that a run which is cut short still tells something.
#include <dlfcn.h>
#include <fmt/core.h>

#include <algorithm>
#include <cstdio>
#include <cstdlib>

#include "suite/host_memory.hpp"
#include "suite/spec.hpp"
#include "suite/text.hpp"
#include "tests/gpu/check/shares.hpp"
#include "tests/gpu/support.hpp"

namespace podium::gpu_check {
namespace {

// The same as gpu-check's.
enum ExitStatus : int { passed = 0, failed = 1, cannot_run = 2, missed_target = 3 };

constexpr double emulated_room = 1 << 15;
constexpr double most_copy_bytes = 1 << 30;
// A problem may take only a quarter of the room, and must still be several times the cache.
constexpr double least_caches_in_room = 16;
constexpr int timed_products = 3;

// After the back end's module, which has found cuBLAS.
const Ceilings& load_ceilings() {
  const char* emulated = test::gpus_are_emulated() ? "_emulated" : "";
  const auto tests = std::filesystem::read_symlink("/proc/self/exe").parent_path().parent_path();
  const auto file = tests / fmt::format("lib/libpodium_ceilings{}.so", emulated);
  void* library = dlopen(file.c_str(), RTLD_NOW | RTLD_LOCAL);
  void* entry = library != nullptr ? dlsym(library, entry_name) : nullptr;
  if (entry == nullptr) throw std::runtime_error(dlerror());
  return *reinterpret_cast<Entry>(entry)();
}

double choose_room(const Ceilings& ceilings) {
  const auto free = static_cast<double>(ceilings.free_memory().count);
  const double room = std::min(free / 2, host_memory_limit() / 4);
  if (room < least_caches_in_room * static_cast<double>(ceilings.cache_size().count)) {
    throw std::runtime_error(fmt::format(
        "with {} free on the GPU and {} on the host, the problems would fit in the GPU's cache",
        format_bytes(free), format_bytes(host_memory_limit())));
  }
  return test::gpus_are_emulated() ? emulated_room : room;
}

void print_ceiling(const std::string& what, double rate, const char* unit) {
  fmt::print("  {:<39} {}\n", what,
             test::gpus_are_emulated() ? "withheld" : fmt::format("{:>8.0f} {}", rate / 1e9, unit));
}

Card measure_card(const Ceilings& ceilings, double room) {
  const Seconds warm_up{test::gpus_are_emulated() ? 0 : 0.5};
  fmt::print("ceilings\n");
  const double bytes = std::min(room / 2, most_copy_bytes);
  Card card{2 * bytes / ceilings.time_copy({static_cast<std::uint64_t>(bytes)}, warm_up).count()};
  print_ceiling("copy of " + format_bytes(bytes), card.bytes_per_second, "GB/s");
  for (const auto& [precision, name] :
       {std::pair{Precision::f32, "f32"}, {Precision::tf32, "tf32"}, {Precision::f64, "f64"}}) {
    const Product product = product_within(room, precision);
    const double rate = product.flops() / ceilings.time_product(product, warm_up).count();
    card.flops_per_second[precision] = rate;
    print_ceiling(fmt::format("one cuBLAS call, {}, n={}", name, product.edge), rate, "GFLOP/s");
  }
  return card;
}

Trial run_checked(test::Rig& rig, TrialOptions options) {
  options.abandon = [](const Trial* trial) {
    fmt::print("FAILED: {}\n", trial != nullptr ? trial->message : "interrupted");
    std::_Exit(failed);
  };
  Trial trial = rig.run("eft", options);
  if (const auto ok = test::is_ok(trial); !ok) throw std::runtime_error(ok.message());
  return trial;
}

std::vector<Share> measure_kinds(const Problem& problem, const Card& card) {
  WorkByKind work;
  test::Rig rig(tallied(test::built_in_workload(problem.workload), work),
                "[[device]]\ntype = 'cuda'\nstreams = 1\n");
  run_checked(rig, {.warm_up = true});
  const Trial trial = run_checked(rig, {.keep_trace = true});
  return kind_shares(problem, card, trial.trace, work);
}

std::vector<Share> measure_product(const Problem& problem, const Card& card) {
  if (!problem.product) return {};
  test::Rig rig(problem.workload, "cuda:1");
  run_checked(rig, {.warm_up = true});
  std::vector<Trial> trials(timed_products);
  std::ranges::generate(trials, [&] { return run_checked(rig, {}); });
  return product_shares(*problem.product, card, trials);
}

ExitStatus report_on(const Problem& problem, const Card& card) {
  fmt::print("{}\n", problem.workload);
  ExitStatus status = passed;
  try {
    for (const auto measure : {measure_kinds, measure_product}) {
      for (const Share& share : measure(problem, card)) {
        fmt::print("{}\n", describe(share, test::gpus_are_emulated()));
        if (share.misses_target() && !test::gpus_are_emulated()) status = missed_target;
      }
    }
  } catch (const std::exception& error) {
    fmt::print("  FAILED: {}\n", error.what());
    return failed;
  }
  return status;
}

bool is_of(const Problem& problem, std::string_view workload) {
  return parse_spec(problem.workload).name == workload;
}

ExitStatus report_shares(std::span<char*> workloads) {
  if (test::gpus_are_emulated()) fmt::print("The emulator's timings mean nothing.\n");
  const Ceilings& ceilings = load_ceilings();
  const double room = choose_room(ceilings);
  const Card card = measure_card(ceilings, room);
  ExitStatus worst = passed;
  for (const Problem& problem : problems_within(room)) {
    const auto is_named = [&](const char* workload) { return is_of(problem, workload); };
    if (!workloads.empty() && std::ranges::none_of(workloads, is_named)) continue;
    const ExitStatus status = report_on(problem, card);
    if (status != passed && worst != failed) worst = status;
  }
  return worst;
}

ExitStatus run(std::span<char*> arguments) {
  const bool only_list = arguments.size() == 1 && std::string_view(arguments[0]) == "--list";
  const auto has_problem = [problems = problems_within(emulated_room)](const char* workload) {
    return std::ranges::any_of(problems, [&](const Problem& one) { return is_of(one, workload); });
  };
  if (!only_list && !std::ranges::all_of(arguments, has_problem)) {
    fmt::print(stderr, "usage: gpu_shares [--list | WORKLOAD...], as in gpu_shares md jacobi\n");
    return cannot_run;
  }
  if (const GpuSurvey& survey = test::cuda_loader().survey(); survey.gpus.empty()) {
    fmt::print(stderr, "there is no GPU to check: {}\n", survey.why_none);
    return cannot_run;
  }
  if (!only_list) return report_shares(arguments);
  for (const auto& [name, value] : test::cuda_loader().facts()) fmt::print("{}: {}\n", name, value);
  return passed;
}

}  // namespace
}  // namespace podium::gpu_check

int main(int argc, char** argv) {
  std::setvbuf(stdout, nullptr, _IOLBF, BUFSIZ);
  try {
    return podium::gpu_check::run({argv + 1, argv + argc});
  } catch (const std::exception& error) {
    std::printf("FAILED: %s\n", error.what());
    return podium::gpu_check::failed;
  }
}
