// For tests that run on GPUs: real ones, or the emulator's two. PODIUM_TEST_CUDA_MODULE names the
// emulated module; without it, the tests use the product's, and skip where there is no GPU.
#pragma once

#include <gtest/gtest.h>

#include <memory>
#include <string>
#include <string_view>

#include "drivers/cuda/loader.hpp"
#include "drivers/live/live_driver.hpp"
#include "tests/support/built_in.hpp"

namespace podium::test {

cuda::Loader& cuda_loader();
bool gpus_are_emulated();

// Skips the test, from its body or its SetUp, unless the node has that many GPUs.
#define PODIUM_NEED_GPUS(count) \
  if (const std::string why = ::podium::test::lack_of_gpus(count); !why.empty()) GTEST_SKIP() << why
std::string lack_of_gpus(std::size_t count);

// From what -m takes, or from the text of a machine file.
Machine gpu_machine(const std::string& description);
// The text for GPUs with room for only so many bytes each.
std::string small_gpus(std::size_t count, std::size_t capacity);

// A built-in workload, from "name:key=value", on one machine for any number of trials.
class Rig {
 public:
  Rig(std::string_view workload, const std::string& machine);
  Rig(std::unique_ptr<Workload> workload, const std::string& machine);

  Trial run(std::string_view scheduler, const TrialOptions& options = {}, std::uint64_t seed = 1);
  Trial run(Scheduler& scheduler, const TrialOptions& options = {});
  const Machine& machine() const { return driver_.machine(); }

 private:
  std::unique_ptr<Workload> workload_;
  Topology topology_;
  LiveDriver driver_;
};

// The trial ran to its end and passed its check.
testing::AssertionResult is_ok(const Trial& trial);

}  // namespace podium::test
