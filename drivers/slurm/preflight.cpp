#include "drivers/slurm/preflight.hpp"

#include <fmt/core.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <cstring>

#include "drivers/campaign/choice_checks.hpp"
#include "drivers/campaign/plan.hpp"
#include "suite/error.hpp"
#include "suite/machine_file.hpp"
#include "suite/spec.hpp"
#include "suite/text.hpp"

namespace podium::slurm {
namespace {

// Resolving a file or a folder would read it, so those are checked apart.
std::string check_parameters(Spec spec, std::span<const Parameter> declared,
                             const std::filesystem::path& folder) {
  std::string files;
  std::erase_if(spec.values, [&](const auto& entry) {
    const auto parameter = std::ranges::find(declared, lower_case(entry.first), &Parameter::name);
    if (parameter == declared.end() || entry.second.empty() ||
        (parameter->type != Parameter::Type::file && parameter->type != Parameter::Type::folder)) {
      return false;
    }
    const std::string path = locate(folder, entry.second).string();
    if (access(path.c_str(), R_OK) != 0) {
      throw InputError(fmt::format("cannot read {}: {}", path, std::strerror(errno)));
    }
    files += fmt::format("\n{}={}", parameter->name, path);
    return true;
  });
  return ResolvedSettings(spec, declared, folder).identity() + files;
}

// Where the table does not count the GPUs, options or whole nodes may still bring some.
Node compute_node(std::optional<std::int64_t> gpus_per_node) {
  constexpr std::int64_t plenty = 64;
  const GpuInfo gpu{.model = "any", .memory = Bytes{std::uint64_t{1} << 50}};
  const auto count = static_cast<std::size_t>(gpus_per_node.value_or(plenty));
  return {.survey = [=] { return GpuSurvey{std::vector(count, gpu), "gpus_per_node is 0"}; }};
}

// A machine file may give ranks different devices. Of very many, the first and the last are tried.
std::string check_machine(const Choice& choice, std::size_t ranks, Node node) {
  constexpr std::size_t most_tried = 256;
  if (lower_case(trim(choice.label)) == "auto") return "auto";
  std::string identity;
  for (std::size_t k = 0; k < std::min(ranks, most_tried); ++k) {
    node.rank = k + 1 < most_tried ? k : ranks - 1;
    identity += resolve_machine(choice.label, node, choice.folder).identity() + '\n';
  }
  return identity;
}

}  // namespace

void check_choices(const Experiment& experiment, const Registry& registry, std::int64_t ranks,
                   std::optional<std::int64_t> gpus_per_node) {
  if (experiment.workloads.empty()) {
    throw InputError("the experiment names no workload; see 'podium list workloads'");
  }
  require_distinct(experiment.workloads, "workload", [&](const Choice& choice) {
    const Spec spec = parse_spec(choice.label);
    return check_parameters(spec, parameters_of(registry.workload(spec.name)), choice.folder);
  });
  const std::vector<Choice> machines =
      experiment.machines.empty() ? std::vector<Choice>{{"auto"}} : experiment.machines;
  require_distinct(experiment.schedulers, "scheduler", [&](const Choice& choice) {
    return plan_scheduler(choice, machines, registry).label;
  });
  const bool simulates = plan_settings(experiment, registry).simulate;
  require_distinct(experiment.machines, "machine", [&](const Choice& choice) {
    if (names_pipeline(choice.label)) return pipeline::parse_machine(choice.label).id;
    if (simulates || implies_simulation(choice.label)) {
      return resolve_model(choice.label, compute_node(0), {}, choice.folder).identity();
    }
    return check_machine(choice, static_cast<std::size_t>(ranks), compute_node(gpus_per_node));
  });
}

}  // namespace podium::slurm
