#include "drivers/calibration/cache_probe.hpp"

#include <unistd.h>
#if defined(__x86_64__)
#include <immintrin.h>
#endif

#include <algorithm>
#include <array>
#include <barrier>
#include <chrono>
#include <cmath>
#include <limits>
#include <thread>
#include <vector>

#include "drivers/calibration/linear_fit.hpp"
#include "suite/host_memory.hpp"
#include "suite/samples.hpp"

namespace podium::calibration {
namespace {

constexpr std::size_t line_bytes = 64;
// Of a core's sweeps, in sizes of its own cache.
constexpr std::array<std::size_t, 11> sweep_sizes{3, 4, 6, 8, 12, 16, 24, 32, 48, 64, 96};
constexpr int warming_passes = 2;
constexpr int timed_passes = 5;
// Of a miss, beside a hit.
constexpr double least_extra_cost = 0.2;
constexpr double capacity_step = 1.03;

struct alignas(line_bytes) Line {
  std::uint64_t count = 0;
};

// The second level: on most processors, the largest that a core has to itself.
Bytes own_cache() {
  const long bytes = sysconf(_SC_LEVEL2_CACHE_SIZE);
  return {bytes > 0 ? static_cast<std::uint64_t>(bytes) : 1 << 20};
}

double seconds_a_byte(std::span<Line> lines) {
  std::vector<double> times;
  for (int pass = -warming_passes; pass < timed_passes; ++pass) {
    const auto start = std::chrono::steady_clock::now();
    for (Line& line : lines) {
      volatile std::uint64_t& count = line.count;
      count = count + 1;
    }
    if (pass >= 0) times.push_back(Seconds(std::chrono::steady_clock::now() - start).count());
  }
  return lower_median(std::move(times)) / static_cast<double>(lines.size_bytes());
}

// All cores at once, each over its own bytes.
std::vector<Sweep> sweep(std::size_t cores, Bytes own) {
  std::vector<std::size_t> lengths;
  for (const std::size_t size : sweep_sizes) {
    if (static_cast<double>(cores * size * own.count) > host_memory_limit() / 8) break;
    lengths.push_back(size * own.count / line_bytes);
  }
  if (lengths.empty()) return {};
  std::vector times(lengths.size(), std::vector<double>(cores));
  std::barrier together(static_cast<std::ptrdiff_t>(cores));
  std::vector<std::jthread> threads;
  threads.reserve(cores);
  for (std::size_t core = 0; core < cores; ++core) {
    threads.emplace_back([&, core] {
      std::vector<Line> lines(lengths.back());
      for (std::size_t k = 0; k < lengths.size(); ++k) {
        together.arrive_and_wait();
        times[k][core] = seconds_a_byte(std::span(lines).first(lengths[k]));
      }
    });
  }
  threads.clear();
  std::vector<Sweep> sweeps(lengths.size());
  for (std::size_t k = 0; k < lengths.size(); ++k) {
    sweeps[k] = {static_cast<double>(cores * lengths[k] * line_bytes), lower_median(times[k])};
  }
  return sweeps;
}

}  // namespace

Bytes fit_shared_cache(std::span<const Sweep> sweeps) {
  if (sweeps.empty()) return unlimited;
  Bytes best = unlimited;
  double least_error = std::numeric_limits<double>::infinity();
  const double steps =
      std::log(sweeps.back().bytes / sweeps.front().bytes) / std::log(capacity_step);
  for (int step = 0; step < steps; ++step) {
    const double bytes = sweeps.front().bytes * std::pow(capacity_step, step);
    const Bytes capacity{static_cast<std::uint64_t>(bytes) >> 10 << 10};
    std::vector<Point> points;
    for (const auto [swept, seconds] : sweeps) {
      points.push_back({{1, sim::share_lost(capacity, swept)}, seconds, std::pow(seconds, -2)});
    }
    const Terms prices = fit_terms(points);
    double error = 0;
    for (const Point& point : points) {
      error += std::abs(seconds_for(point.amounts, prices) / point.seconds - 1);
    }
    if (error >= least_error) continue;
    least_error = error;
    best =
        prices[1] * points.back().amounts[1] > least_extra_cost * prices[0] ? capacity : unlimited;
  }
  return best;
}

sim::CacheSizes measure_caches(std::size_t cores) {
  const Bytes own = own_cache();
  return {own, cores > 0 && can_evict() ? fit_shared_cache(sweep(cores, own)) : unlimited};
}

#if defined(__x86_64__)
bool can_evict() { return __builtin_cpu_supports("clflushopt"); }

[[gnu::target("clflushopt")]] void evict(std::span<std::byte> bytes) {
  for (std::size_t at = 0; at < bytes.size(); at += line_bytes) _mm_clflushopt(&bytes[at]);
  _mm_mfence();
}
#else
bool can_evict() { return false; }

void evict(std::span<std::byte> /*bytes*/) {}
#endif

}  // namespace podium::calibration
