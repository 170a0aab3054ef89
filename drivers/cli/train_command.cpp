// `podium train`: plan, train with a checkpoint after each step, and write the model file.
#include <fmt/format.h>

#include <algorithm>
#include <chrono>
#include <csignal>
#include <iostream>

#include "drivers/campaign/signals.hpp"
#include "drivers/cli/commands.hpp"
#include "drivers/mpi/launcher.hpp"
#include "drivers/training/policies.hpp"
#include "results/model_file.hpp"
#include "results/output_checks.hpp"
#include "results/paths.hpp"
#include "results/provenance.hpp"
#include "suite/divergence.hpp"
#include "suite/text.hpp"

namespace podium {
namespace {

namespace fs = std::filesystem;

training::Policy policy_named(const std::string& name) {
  std::vector<std::string> names;
  for (training::Policy& policy : training::policies()) {
    if (policy.name == lower_case(name)) return std::move(policy);
    names.push_back(policy.name);
  }
  throw InputError(unknown_name("policy to train", name, names));
}

// The model file, and the checkpoint beside it while the training is unfinished.
class ModelOutput {
 public:
  // `training` is all that must be unchanged for it to be resumed.
  ModelOutput(const RunRequest& request, std::string training)
      : model_(request.flags.output),
        checkpoint_(follow_links(model_) += ".checkpoint"),
        training_(std::move(training)),
        command_(describe_launch(request.command).facts["command"]) {
    require_model_output(model_);
    require_plain_file(checkpoint_);
    if (request.resume || request.force) return;
    refuse_existing(model_, false);
    refuse_existing(checkpoint_, false);
  }

  const fs::path& checkpoint_path() const { return checkpoint_; }

  // A checkpoint is newer than a model beside it, which --force has yet to replace.
  std::optional<Model> unfinished() const { return read_own(checkpoint_); }
  std::optional<Model> finished() const {
    return is_present(checkpoint_) ? std::nullopt : read_own(model_);
  }

  void keep(Model checkpoint) const { write(checkpoint_, std::move(checkpoint)); }
  void finish(Model model) const {
    write(model_, std::move(model));
    fs::remove(checkpoint_);
  }

 private:
  std::optional<Model> read_own(const fs::path& path) const {
    if (!is_present(path)) return {};
    Model model = read_model_file(path);
    const std::string& theirs = model.facts["training"];
    if (theirs == training_) return model;
    throw InputError(fmt::format(
        "{} is of another training, so it cannot be resumed; pass --force to replace it\n"
        "  it was: {}\n  this is: {}",
        path.string(), to_utf8(theirs), training_));
  }

  void write(const fs::path& path, Model model) const {
    model.facts["training"] = training_;
    model.facts["command"] = command_;
    write_model_file(path, model);
  }

  fs::path model_;
  fs::path checkpoint_;
  std::string training_;
  std::string command_;
};

std::string identity_of(const ResolvedSettings& settings, const Plan& plan) {
  std::string text = settings.identity();
  for (const PlannedWorkload& workload : plan.workloads) text += "; workload " + workload.id;
  for (const PlannedMachine& machine : plan.machines) text += "; machine " + machine.id;
  return text + fmt::format("; seed {}", plan.seed);
}

void run_to_end(learning::Trainer& trainer, const ModelOutput& output) {
  const auto start = std::chrono::steady_clock::now();
  output.keep(trainer.checkpoint());
  while (!trainer.is_done()) {
    const std::string progress = trainer.advance();
    output.keep(trainer.checkpoint());
    const Seconds elapsed = std::chrono::steady_clock::now() - start;
    std::cerr << fmt::format("[{:5.1f} s] {}\n", elapsed.count(), progress);
  }
}

int train_on(mpi::Job& job, const std::string& label, const RunRequest& request,
             const Registry& registry) {
  Spec spec = parse_spec(label);
  const training::Policy policy = policy_named(spec.name);
  Experiment experiment = request.flags;
  policy.fill_in(spec, experiment);
  const ResolvedSettings settings(spec, policy.parameters, {}, find_model);
  experiment.schedulers = {{"eager"}};
  experiment.settings["simulate"] = "true";
  Site site(job, nullptr, request.cuda_module);
  Plan plan = make_plan(experiment, registry, site);
  const ModelOutput output(request, identity_of(settings, plan));
  if (const auto model = request.resume ? output.finished() : std::nullopt) {
    std::cout << policy.summarise(*model);
    return 0;
  }

  const training::Training training = policy.begin(settings, plan, site);
  if (const auto checkpoint = request.resume ? output.unfinished() : std::nullopt) {
    training.trainer->restore(*checkpoint);
  }
  std::cerr << fmt::format("Checkpoints go to {}; if stopped, add --resume to go on from there.\n",
                           output.checkpoint_path().string());
  try {
    run_to_end(*training.trainer, output);
  } catch (const Divergence& error) {
    std::cerr << fmt::format(
        "podium: {}; start again with a lower rate and --force\npodium: the last good checkpoint "
        "is kept in {}\n",
        error.what(), output.checkpoint_path().string());
    return exit_bad_trial;
  } catch (const InputError&) {
    fs::remove(output.checkpoint_path());  // Resuming would meet the same refusal.
    throw;
  }
  Model model = training.trainer->result();
  if (training.complete) training.complete(model);
  output.finish(model);
  std::cout << policy.summarise(model);
  std::cerr << fmt::format("Wrote {0}; use it with: -s {1}:model={0}\n", request.flags.output,
                           policy.name);
  return 0;
}

}  // namespace

// A signal may end it at any moment, since each checkpoint takes the last one's place at a stroke.
int train_command(const std::string& policy, const RunRequest& request, const Registry& registry) {
  exit_on_signals();
  std::signal(SIGXFSZ, SIG_IGN);
  mpi::Job job(mpi::join_launched_ranks());
  if (!job.is_shared()) return train_on(job, policy, request, registry);
  job.finish();
  throw InputError("training runs in one process; launch it without mpirun or srun's ranks");
}

std::string describe_training_parameters() {
  std::string text;
  for (const training::Policy& policy : training::policies()) {
    text += describe_entry(policy.name, "accepts, as NAME:key=value,...", policy.parameters);
  }
  return text;
}

}  // namespace podium
