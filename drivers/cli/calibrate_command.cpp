// `podium calibrate`: plan, measure, and write the machine file.
#include <fmt/format.h>

#include <fstream>
#include <iostream>

#include "drivers/calibration/calibration.hpp"
#include "drivers/calibration/model_text.hpp"
#include "drivers/campaign/signals.hpp"
#include "drivers/cli/commands.hpp"
#include "drivers/mpi/launcher.hpp"
#include "results/paths.hpp"
#include "results/provenance.hpp"
#include "results/saving.hpp"
#include "suite/machine_file.hpp"
#include "suite/plural.hpp"
#include "suite/text.hpp"

namespace podium {
namespace {

namespace fs = std::filesystem;

constexpr double most_disturbance = 0.05;

// Before the measuring, which is slow.
void check_output(const fs::path& output, bool force) {
  if (lower_case(output.extension().string()) != ".toml") {
    throw InputError(output.string() + ": a machine file is TOML, so name a .toml file");
  }
  std::error_code ignored;
  if (is_present(output) && !fs::is_regular_file(output, ignored)) {
    throw InputError(output.string() + " is not a plain file");
  }
  if (is_present(output) && !force) {
    throw InputError(output.string() + " exists; pass --force to replace it");
  }
  const fs::path trial_run = temporary_path(output);
  if (!std::ofstream(trial_run)) {
    throw InputError("cannot write " + output.string() + "; is its folder there, and yours?");
  }
  fs::remove(trial_run);
}

void save(const fs::path& output, const std::string& text) try {
  replace_file(follow_links(output), text);
} catch (const std::system_error& error) {
  blame(error);
}

Machine real_machine(const std::string& label, const Node& node) try {
  return resolve_machine(label, node);
} catch (const InputError& error) {
  const std::string_view message = error.what();
  const std::size_t advice = message.rfind("; add --simulate");
  if (advice == std::string_view::npos) throw;
  throw InputError(fmt::format("{}, so there is nothing to measure", message.substr(0, advice)));
}

std::vector<std::string> warnings_about(const calibration::Calibration& result, const Site& site) {
  std::vector<std::string> warnings;
  if (!site.cuda().fault().empty())
    warnings.push_back("no GPU was used, since " + site.cuda().fault());
  const std::size_t workers = result.model.shapes.at(0).devices.size();
  if (workers > site.topology().cores()) {
    warnings.push_back(fmt::format("{} workers shared {} of the cores, so the figures mean little",
                                   workers, site.topology().cores()));
  } else if (result.disturbance > most_disturbance) {
    warnings.push_back(
        fmt::format("other processes took {:.0f}% of a worker's time, so the figures are too slow",
                    100 * result.disturbance));
  }
  if (result.lacks_shared_cache) {
    warnings.emplace_back(
        "no shared cache could be measured, so larger problems may be predicted too fast");
  }
  return warnings;
}

int calibrate_on(mpi::Job& job, const RunRequest& request, const Registry& registry) {
  Experiment experiment = request.flags;
  check_output(experiment.output, request.force);
  Site site(job, nullptr, request.cuda_module);
  const std::string label = experiment.machines.at(0).label;
  const Machine machine = real_machine(label, site.node(true));
  if (experiment.workloads.empty()) experiment.workloads = calibration::default_workloads(machine);
  experiment.schedulers = calibration::schedulers_to_watch();
  Plan plan = make_plan(experiment, registry, site);

  std::vector<std::string> remarks{fmt::format("Measured by podium {} calibrate, in {} of:",
                                               podium_version(), counted(plan.rounds, "round"))};
  const auto result = calibration::calibrate(plan, site, registry, [&](const std::string& name) {
    std::cerr << fmt::format("[{}/{}] {} on {}\n", remarks.size(), plan.workloads.size(), name,
                             label);
    remarks.push_back("  " + name);
  });
  remarks.emplace_back("The network between ranks, and power, were not measured.");
  for (const std::string& warning : warnings_about(result, site)) {
    std::cerr << "warning: " << warning << '\n';
    remarks.push_back("Warning: " + warning + ".");
  }
  save(experiment.output,
       calibration::to_toml(result.model, label + " on " + site.topology().description(), remarks));
  std::cerr << fmt::format("Wrote {0}; use it with: podium run --simulate -m {0}\n",
                           experiment.output);
  return 0;
}

}  // namespace

int calibrate_command(const RunRequest& request, const Registry& registry) try {
  exit_on_signals();
  mpi::Job job(mpi::join_launched_ranks());
  if (!job.is_shared()) return calibrate_on(job, request, registry);
  job.finish();
  throw InputError("calibrate measures one rank's devices; launch it as a single process");
} catch (const calibration::BadTrial& error) {
  std::cerr << "podium: " << error.what() << "; nothing was written\n";
  return exit_bad_trial;
}

}  // namespace podium
