#include "tests/gpu/support.hpp"

#include <fmt/core.h>

#include <cstdlib>

#include "suite/machine_file.hpp"
#include "suite/registry.hpp"
#include "suite/spec.hpp"
#include "tests/drivers/random_case.hpp"
#include "tests/support/serial_run.hpp"

namespace podium::test {
namespace {

const char* emulated_module() { return std::getenv("PODIUM_TEST_CUDA_MODULE"); }

cuda::ModuleSource module_source() {
  if (gpus_are_emulated()) return {emulated_module(), ""};
  // The tests' programs lie in tests/bin/, one level deeper than podium.
  const auto tests = std::filesystem::read_symlink("/proc/self/exe").parent_path().parent_path();
  return {tests.parent_path() / "lib/podium/libpodium_cuda.so"};
}

const cuda::Module* loaded_module() {
  cuda_loader().survey();
  return cuda_loader().module();
}

}  // namespace

cuda::Loader& cuda_loader() {
  static cuda::Loader loader(module_source());
  return loader;
}

bool gpus_are_emulated() { return emulated_module() != nullptr; }

std::string lack_of_gpus(std::size_t count) {
  const GpuSurvey& survey = cuda_loader().survey();
  if (survey.gpus.size() >= count) return "";
  const std::string why =
      survey.gpus.empty() ? survey.why_none : fmt::format("it needs {} GPUs", count);
  // A broken module must not pass for a node without GPUs.
  if (gpus_are_emulated() || !cuda_loader().fault().empty()) throw std::runtime_error(why);
  return why;
}

Machine gpu_machine(const std::string& description) {
  const Node node{2, [] { return cuda_loader().survey(); }};
  return description.find("[[") == std::string::npos
             ? resolve_machine(description, node)
             : read_machine({"test.toml", description}, node);
}

std::string small_gpus(std::size_t count, std::size_t capacity) {
  return fmt::format("[[device]]\ntype = 'cuda'\ncount = {}\ncapacity = '{} B'\n", count, capacity);
}

Rig::Rig(std::string_view workload, const std::string& machine)
    : Rig(built_in_workload(workload), machine) {}

Rig::Rig(std::unique_ptr<Workload> workload, const std::string& machine)
    : workload_(std::move(workload)),
      driver_(*workload_, gpu_machine(machine), topology_, loaded_module()) {}

Trial Rig::run(std::string_view scheduler, const TrialOptions& options, std::uint64_t seed) {
  Trial trial{.scheduler = std::string(scheduler), .seed = seed};
  driver_.run(*make_scheduler(scheduler), options, trial);
  return trial;
}

Trial Rig::run(Scheduler& scheduler, const TrialOptions& options) {
  Trial trial{.scheduler = "the test's own", .seed = 1};
  driver_.run(scheduler, options, trial);
  return trial;
}

testing::AssertionResult is_ok(const Trial& trial) {
  if (trial.status == Status::ok && !trial.check.empty()) return testing::AssertionSuccess();
  return testing::AssertionFailure()
         << "under " << trial.scheduler << ": " << to_string(trial.status) << ": " << trial.message;
}

}  // namespace podium::test
