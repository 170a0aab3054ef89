#include "drivers/cli/command_line.hpp"

#include <CLI/CLI.hpp>
#include <algorithm>
#include <iostream>
#include <thread>

#include "analysis/formats.hpp"
#include "drivers/campaign/plugins.hpp"
#include "drivers/campaign/signals.hpp"
#include "drivers/cli/commands.hpp"
#include "drivers/mpi/launcher.hpp"
#include "drivers/pipeline/driver.hpp"
#include "drivers/queue/options.hpp"
#include "results/provenance.hpp"
#include "suite/error.hpp"
#include "suite/text.hpp"

namespace podium {
namespace {

constexpr const char* footer =
    R"(Try:  podium run -w matmul -m fast-slow -s round-robin -s eft -o out.h5

Exit status: 0 done; 1 a trial failed, timed out or gave a wrong result, or
compare --against found something worse; 2 bad usage or input; 3 stopped early, and can be resumed.)";

struct Arguments {
  RunRequest run;
  std::string calibrated_machine = "auto";
  std::string calibration_rounds = "3";
  std::string trained_policy;
  std::vector<std::string> files;
  std::vector<std::string> earlier_files;
  std::string report_file;
  std::string file;
  std::string merged_file;
  bool force_merge = false;
  std::string topic;
  CompareOptions compare;
  std::string compare_format = comparison_formats().front();
  std::string export_format = "json";
  Selection selection;
};

void add_choices(CLI::App& command, const std::string& names, std::vector<Choice>& choices,
                 const std::string& type, const std::string& help) {
  const auto keep = [&choices](const CLI::results_t& labels) {
    for (const std::string& label : labels) choices.push_back({label});
    return true;
  };
  command.add_option(names, keep, help)->take_all()->type_name(type);
}

// What `run` and `submit` share.
void declare_experiment(CLI::App& run, RunRequest& request) {
  Experiment& flags = request.flags;
  run.add_option("experiment", request.experiment_file, "An experiment file; flags override it")
      ->type_name("FILE.toml");
  add_choices(run, "-w,--workload", flags.workloads, "SPEC",
              "name or name:key=value,...; may be repeated");
  add_choices(run, "-s,--scheduler", flags.schedulers, "SPEC",
              "Likewise; the first is the baseline (default: all)");
  add_choices(run, "-m,--machine", flags.machines, "MACHINE",
              "auto (the default), cpu:N, cuda:N, a stock name or a TOML file");
  add_choices(run, "--plugin", flags.plugins, "LIB.so",
              "A library of your own schedulers; may be repeated");
  for (const Parameter& parameter : campaign_parameters()) {
    const auto keep = [&flags, name = parameter.name](const std::string& value) {
      flags.settings[name] = value;
    };
    if (parameter.type == Parameter::Type::flag) {
      const auto keep_flag = [keep](std::int64_t count) { keep(count > 0 ? "true" : "false"); };
      run.add_flag_function("--" + parameter.name, keep_flag, parameter.help);
    } else {
      run.add_option_function<std::string>("--" + parameter.name, keep, parameter.help)
          ->type_name(parameter.type == Parameter::Type::integer ? "N" : "SECONDS")
          ->default_str(parameter.fallback);
    }
  }
  run.add_option("-o,--output", flags.output, "The result file; without one, nothing is kept")
      ->type_name("FILE.h5")
      ->check([](const std::string& name) { return name.empty() ? "the name is empty" : ""; });
  CLI::Option* resume = run.add_flag("--resume", request.resume, "Run only what the file lacks");
  run.add_flag("--force", request.force, "Replace an existing result file")->excludes(resume);
  run.add_option("--shard", flags.shard, "Run only that share of the rounds, for 'podium merge'")
      ->type_name("I/N");
  run.add_flag("--dry-run", request.dry_run, "Check the input and print the plan");
  run.add_option("--nodes", flags.nodes, "One point of a sweep over node counts")
      ->type_name("N")
      ->check(CLI::Range(std::int64_t{1}, most_nodes).description(""));
  run.add_option("--inputs", flags.inputs, "Where the experiment file's paths start from")
      ->type_name("FOLDER");
}

void declare_run(CLI::App& app, RunRequest& request) {
  declare_experiment(*app.add_subcommand("run", "Run workloads under schedulers, and compare them"),
                     request);
  CLI::App& submit = *app.add_subcommand("submit", "Run an experiment file as Slurm jobs");
  declare_experiment(submit, request);
  submit.get_option("experiment")->required();
  submit.get_option("--output")->description("The result file");
  submit.get_option("--profile")->description("Run each pair once, with each rank under nsys");
  submit.get_option("--dry-run")->description("Check the input and print the job scripts");
  submit.remove_option(submit.get_option_no_throw("--shard"));
  submit.footer("Words after -- are options for sbatch.");
}

void declare_calibrate(CLI::App& app, Arguments& arguments) {
  CLI::App& calibrate = *app.add_subcommand("calibrate", "Measure this machine for the simulator");
  add_choices(calibrate, "-w,--workload", arguments.run.flags.workloads, "SPEC",
              "Whose kernels to measure; may be repeated (default: all, at small sizes)");
  calibrate.add_option("-m,--machine", arguments.calibrated_machine, "The devices to measure")
      ->type_name("MACHINE")
      ->capture_default_str();
  calibrate
      .add_option("--rounds", arguments.calibration_rounds,
                  "Of each workload, under four schedulers")
      ->type_name("N")
      ->capture_default_str();
  calibrate.add_option("-o,--output", arguments.run.flags.output, "The machine file to write")
      ->required()
      ->type_name("FILE.toml");
  calibrate.add_flag("--force", arguments.run.force, "Replace an existing file");
}

void declare_train(CLI::App& app, Arguments& arguments) {
  CLI::App& train = *app.add_subcommand("train", "Train a learned scheduler, and write its model");
  RunRequest& request = arguments.run;
  train.add_option("policy", arguments.trained_policy, "name or name:key=value,...; see below")
      ->required()
      ->type_name("SPEC");
  add_choices(
      train, "-w,--workload", request.flags.workloads, "SPEC",
      "What to train on; may be repeated (default: mix for aro, or else a drifting jacobi)");
  add_choices(train, "-m,--machine", request.flags.machines, "MACHINE",
              "Where, in simulation; may be repeated (default: pipeline-8x4 for aro, or else "
              "light, medium, heavy and their -unequal forms)");
  const auto keep_seed = [&request](const std::string& seed) {
    request.flags.settings["seed"] = seed;
  };
  train.add_option_function<std::string>("--seed", keep_seed, "Equal seeds give equal models")
      ->type_name("N");
  train.add_option("-o,--output", request.flags.output, "The model file to write")
      ->required()
      ->type_name("MODEL.h5");
  CLI::Option* resume = train.add_flag("--resume", request.resume, "Go on from the checkpoint");
  train.add_flag("--force", request.force, "Replace an existing model")->excludes(resume);
  train.footer(describe_training_parameters);
}

// What `compare` and `report` share.
void declare_comparison(CLI::App& compare, Arguments& arguments) {
  compare.add_option("files", arguments.files, "Result files, or CSV files of timings")
      ->required()
      ->type_name("FILE");
  compare
      .add_option("--baseline", arguments.compare.baseline, "Default: the first scheduler named")
      ->type_name("SCHEDULER");
  compare
      .add_option("--metric", arguments.compare.metric, "A trial's field or a workload's output")
      ->type_name("NAME")
      ->capture_default_str();
  const auto keep_margin = [&arguments](const std::string& text) {
    const auto margin = parse_real(text.ends_with('%') ? text.substr(0, text.size() - 1) : text);
    if (!margin) throw InputError("--margin should be a percentage, not " + in_quotes(text));
    arguments.compare.margin_percent = *margin;
  };
  compare
      .add_option_function<std::string>("--margin", keep_margin, "Differences too small to matter")
      ->type_name("PERCENT")
      ->default_val(arguments.compare.margin_percent);
  const auto keep_test = [&arguments](const std::string& name) {
    const auto* const found = std::ranges::find(test_names, lower_case(name));
    if (found == test_names.end()) {
      throw InputError(unknown_name("test", name, {test_names.begin(), test_names.end()}));
    }
    arguments.compare.test = static_cast<Test>(found - test_names.begin());
  };
  compare
      .add_option_function<std::string>("--test", keep_test, CLI::detail::join(test_names, ", "))
      ->type_name("TEST")
      ->default_str(std::string(test_names.front()));
}

void declare_analyses(CLI::App& app, Arguments& arguments) {
  CLI::App& compare = *app.add_subcommand("compare", "Compare the schedulers in result files");
  declare_comparison(compare, arguments);
  compare.add_flag("--regress", arguments.compare.regresses,
                   "Also fit the makespan to swept parameters and utilisation");
  compare
      .add_option("--against", arguments.earlier_files,
                  "An earlier run; exit with 1 if anything has become worse")
      ->allow_extra_args(false)
      ->type_name("FILE")
      ->excludes("--baseline", "--test", "--regress");
  compare
      .add_option("--format", arguments.compare_format,
                  CLI::detail::join(comparison_formats(), ", "))
      ->type_name("FORMAT")
      ->capture_default_str();

  CLI::App& report = *app.add_subcommand("report", "Write the comparison as a page with figures");
  declare_comparison(report, arguments);
  report.get_option("files")->description("Result files, CSV files of timings, or models");
  report.add_option("-o,--output", arguments.report_file, "The page to write")
      ->required()
      ->type_name("REPORT.html");
}

void declare_readers(CLI::App& app, Arguments& arguments) {
  CLI::App& exporter = *app.add_subcommand("export", "Print a result file's trials");
  exporter.add_option("file", arguments.file, "A result file")->required()->type_name("FILE.h5");
  exporter.add_option("--format", arguments.export_format, "json, csv, perfetto")
      ->type_name("FORMAT")
      ->capture_default_str();
  const auto add_filter = [&](const char* names, auto& values, const char* type, const char* help) {
    exporter.add_option(names, values, help)->allow_extra_args(false)->type_name(type);
  };
  Selection& selection = arguments.selection;
  add_filter("-w,--workload", selection.workloads, "NAME",
             "Only this label or name; may be repeated");
  add_filter("-s,--scheduler", selection.schedulers, "NAME", "Likewise");
  add_filter("-m,--machine", selection.machines, "NAME", "Likewise");
  add_filter("--round", selection.rounds, "N", "Only this round, counted from 0");
  add_filter("--ranks", selection.ranks, "N", "Only this rank count");

  CLI::App& merge = *app.add_subcommand("merge", "Join the result files of one experiment");
  merge.add_option("files", arguments.files, "Result files")->required()->type_name("FILE.h5");
  merge.add_option("-o,--output", arguments.merged_file, "The merged file")
      ->required()
      ->type_name("FILE.h5");
  merge.add_flag("--force", arguments.force_merge, "Replace an existing result file");

  CLI::App& list =
      *app.add_subcommand("list", "List what can be named, with parameters and defaults");
  list.add_option("topic", arguments.topic, "workloads, schedulers, machines, or one name")
      ->type_name("TOPIC");
  add_choices(list, "--plugin", arguments.run.flags.plugins, "LIB.so", "Also list its schedulers");
}

// CLI11 is told to let unknown words through, so that they can be met with the nearest known one.
void refuse_unknown_words(const CLI::App& app) {
  const std::vector<std::string> unknown = app.remaining(true);
  const bool has_command = !app.get_subcommands().empty();
  if (unknown.empty()) return;
  const std::string& word = unknown.front();
  std::vector<std::string> valid;
  if (word.starts_with('-')) {
    const CLI::App& scope = has_command ? *app.get_subcommands().front() : app;
    if (has_command && (word == "-o" || word == "--output")) {
      throw InputError(scope.get_name() + " writes to standard output; use '> FILE' to keep it");
    }
    for (const CLI::Option* option : scope.get_options()) {
      for (const std::string& name : option->get_lnames()) valid.push_back("--" + name);
    }
    throw InputError(unknown_name("option", word.substr(0, word.find('=')), valid));
  }
  if (word == "help") throw InputError("for help, use --help, alone or after a command");
  if (has_command) {
    throw InputError("unexpected " + in_quotes(word) +
                     "; each value needs its own flag (see --help)");
  }
  for (const CLI::App* command : app.get_subcommands({})) valid.push_back(command->get_name());
  throw InputError(unknown_name("command", word, valid));
}

int parse_and_run(const std::vector<std::string>& words, const Registry& registry,
                  const cuda::ModuleSource& cuda_module) {
  CLI::App app("Podium finds which scheduler is best for your workloads on your machine.",
               "podium");
  app.allow_extras()->require_subcommand(0, 1);
  app.get_formatter()->column_width(32);
  app.set_version_flag("--version", "podium " + podium_version());
  Arguments arguments{.run = {.command = words, .cuda_module = cuda_module}};
  declare_run(app, arguments.run);
  declare_calibrate(app, arguments);
  declare_train(app, arguments);
  declare_analyses(app, arguments);
  declare_readers(app, arguments);
  app.footer(footer);
  const bool is_submit = words.size() > 1 && words[1] == "submit";
  const auto dashes = is_submit ? std::ranges::find(words, "--") : words.end();
  try {
    app.parse(std::vector<std::string>(std::make_reverse_iterator(dashes), words.rend() - 1));
  } catch (const CLI::Success& request) {
    return app.exit(request);
  } catch (const CLI::ParseError& error) {
    refuse_unknown_words(app);
    throw InputError(std::string(error.what()) + "; see --help");
  }
  refuse_unknown_words(app);

  if (app.got_subcommand("run")) return run_command(arguments.run, registry);
  if (app.got_subcommand("submit")) {
    return submit_command(arguments.run, {dashes + (dashes == words.end() ? 0 : 1), words.end()},
                          registry);
  }
  if (app.got_subcommand("calibrate")) {
    arguments.run.flags.machines = {{arguments.calibrated_machine}};
    arguments.run.flags.settings["rounds"] = arguments.calibration_rounds;
    return calibrate_command(arguments.run, registry);
  }
  if (app.got_subcommand("train")) {
    return train_command(arguments.trained_policy, arguments.run, registry);
  }
  if (app.got_subcommand("compare")) {
    return compare_command(arguments.files, arguments.earlier_files, arguments.compare,
                           lower_case(arguments.compare_format));
  }
  if (app.got_subcommand("report")) {
    return report_command(arguments.files, arguments.compare, arguments.report_file, words);
  }
  if (app.got_subcommand("export")) {
    return export_command(arguments.file, arguments.selection, lower_case(arguments.export_format));
  }
  if (app.got_subcommand("merge")) {
    return merge_command(arguments.files, arguments.merged_file, arguments.force_merge);
  }
  if (app.got_subcommand("list")) {
    return list_command(lower_case(arguments.topic),
                        with_plugins(registry, arguments.run.flags.plugins));
  }
  std::cerr << app.help();
  return exit_bad_input;
}

int complain(const std::string& message, int status) {
  // Every rank meets the same mistake. The launcher ends them all once the first has reported it.
  if (mpi::is_later_rank()) {
    std::this_thread::sleep_for(std::chrono::seconds(2));
    return status;
  }
  std::cerr << "podium: " << message << '\n';
  return status;
}

}  // namespace

int run_command_line(const std::vector<std::string>& words, const Registry& registry,
                     const cuda::ModuleSource& cuda_module) {
  try {
    Registry offered = registry;
    offered.workloads.push_back(pipeline::mix_workload());
    offered.schedulers.push_back(queue::scheduler_type());
    const int status = parse_and_run(words, offered, cuda_module);
    if (!std::cout.flush()) throw StorageError("cannot write to standard output");
    return status;
  } catch (const InputError& error) {
    return complain(error.what(), exit_bad_input);
  } catch (const std::bad_alloc&) {
    return complain("out of memory; try a smaller problem", exit_bad_input);
  } catch (const std::exception& error) {
    return complain(error.what(), exit_stopped_early);
  }
}

}  // namespace podium
