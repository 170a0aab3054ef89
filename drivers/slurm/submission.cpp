#include "drivers/slurm/submission.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "drivers/campaign/plan.hpp"
#include "drivers/campaign/plugins.hpp"
#include "drivers/slurm/preflight.hpp"
#include "suite/error.hpp"
#include "suite/hash.hpp"

namespace podium::slurm {
namespace {

namespace fs = std::filesystem;

// Each shard repeats the warm-up and waits in the queue, so shards are not made small or many.
constexpr std::int64_t trials_per_shard = 1000;
constexpr std::int64_t most_automatic_shards = 100;

std::vector<std::string> as_words(const Experiment& flags) {
  std::vector<std::string> words;
  words.reserve(flags.workloads.size() + flags.schedulers.size() + flags.machines.size() +
                flags.plugins.size() + flags.settings.size());
  for (const Choice& choice : flags.workloads) words.push_back("--workload=" + choice.label);
  for (const Choice& choice : flags.schedulers) words.push_back("--scheduler=" + choice.label);
  for (const Choice& choice : flags.machines) words.push_back("--machine=" + choice.label);
  for (const Choice& choice : flags.plugins) words.push_back("--plugin=" + choice.label);
  for (const auto& [name, value] : flags.settings) {
    words.push_back(fmt::format("--{}={}", name, value));
  }
  return words;
}

// A profile usually follows a run of the same file, and must not take that run's place.
fs::path output_of(const Experiment& experiment, const Experiment& flags, bool profile) {
  if (experiment.output.empty()) {
    throw InputError(R"(a job needs a result file: add output = "FILE.h5" or -o FILE.h5)");
  }
  fs::path output = fs::absolute(experiment.output);
  if (profile && flags.output.empty() && flags.settings.contains("profile")) {
    output.replace_extension(".profile" + output.extension().string());
  }
  return output;
}

std::int64_t count_shards(const Experiment& experiment, const Submission& submission,
                          std::int64_t rounds) {
  const auto groups = static_cast<std::int64_t>(
      experiment.workloads.size() * std::max<std::size_t>(experiment.machines.size(), 1));
  const std::int64_t combinations = groups * static_cast<std::int64_t>(submission.schedulers);
  if (submission.profile) return 1;
  const std::int64_t automatic = std::min(
      (combinations * rounds + trials_per_shard - 1) / trials_per_shard, most_automatic_shards);
  return std::min(submission.table.shards.value_or(automatic), groups * rounds);
}

void check_text(const Submission& submission) {
  for (const fs::path& path :
       {submission.program, submission.working_folder, submission.inputs, submission.output}) {
    require_one_line(path.string());
  }
  for (const std::string& word : submission.run_flags) require_one_line(word);
  for (const Option& option : submission.command_line) refuse_reserved(option);
  if (submission.is_study && has_option(submission.command_line, {"--nodes", "-N"})) {
    throw InputError("this experiment sweeps node counts; to run one, put --nodes N before the --");
  }
}

}  // namespace

bool Submission::has_sbatch_option(std::initializer_list<std::string_view> names) const {
  return has_option(table.options, names) || has_option(command_line, names);
}

Submission plan_submission(const fs::path& experiment_file, const Experiment& flags,
                           std::span<const std::string> sbatch_words, const Registry& registry) {
  const TextFile file(experiment_file);
  const Experiment from_file = read_experiment(file);
  Submission submission{.table = read_table(file),
                        .command_line = parse_options(sbatch_words),
                        .experiment_text = file.text(),
                        .run_flags = as_words(flags),
                        .program = fs::read_symlink("/proc/self/exe"),
                        .working_folder = fs::current_path(),
                        .inputs = flags.inputs.empty() ? fs::absolute(experiment_file).parent_path()
                                                       : fs::absolute(flags.inputs)};
  Table& table = submission.table;
  const auto is_sized = [](const Choice& workload) { return !workload.series.empty(); };
  submission.is_study =
      table.nodes.size() > 1 || std::ranges::any_of(from_file.workloads, is_sized);
  if (flags.nodes != 0) table.nodes = {flags.nodes};

  Experiment experiment;
  Experiment point = flags;
  Registry offered;
  for (const std::int64_t nodes : table.nodes) {
    point.nodes = nodes;
    experiment = from_file;
    experiment.override_with(point);
    offered = with_plugins(registry, experiment.plugins);
    check_choices(experiment, offered, nodes * table.ranks_per_node, table.gpus_per_node);
  }
  const Plan plan = plan_settings(experiment, offered);
  submission.profile = plan.profile;
  submission.output = output_of(experiment, flags, submission.profile);
  submission.schedulers = schedulers_of(experiment, offered).size() + (plan.control ? 1 : 0);
  submission.shards = count_shards(experiment, submission, plan.rounds);
  if (table.name.empty()) table.name = submission.output.stem().string();
  check_text(submission);

  // A sweep may gain points, since each has files of its own.
  submission.fingerprint = to_hex(digest(fmt::format(
      "{} {} {} {} {} {} {}", experiment.study, table.nodes.size() > 1 ? 0 : table.nodes.front(),
      table.ranks_per_node, table.cores_per_node.value_or(0), table.gpus_per_node.value_or(0),
      table.gpu_type, submission.shards)));
  return submission;
}

}  // namespace podium::slurm
