#include "drivers/campaign/experiment.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <ranges>
#include <utility>

#include "drivers/campaign/claims.hpp"
#include "suite/error.hpp"
#include "suite/hash.hpp"
#include "suite/machine_model.hpp"
#include "suite/plural.hpp"
#include "suite/spec.hpp"
#include "suite/text.hpp"
#include "suite/toml_file.hpp"

namespace podium {
namespace {

Choice choice_at(const TomlValue& value, std::string label) {
  return {.label = std::move(label),
          .origin = fmt::format("{}:{}: ", value.file, value.line),
          .folder = std::filesystem::path(value.file).parent_path()};
}

using ByNodes = std::map<std::int64_t, std::string>;

// cells = {1 = 20, 8 = 40} is 20 on one node and 40 on eight.
ByNodes read_by_nodes(const TomlValue& table) {
  ByNodes values;
  for (const TomlValue& entry : table.items) {
    const auto nodes = parse_integer(entry.key);
    if (!nodes || *nodes < 1 || *nodes > most_nodes || values.contains(*nodes)) {
      entry.fail(fmt::format("the keys of {} should be distinct node counts, not {}", table.key,
                             in_quotes(entry.key)));
    }
    values[*nodes] = entry.as_text();
  }
  if (values.empty()) table.fail(table.key + " is an empty table");
  return values;
}

// The spec has a value, still blank, for each of the table's entries that follows the node count.
Choice choice_of(const TomlValue& table, Spec spec) {
  std::map<std::int64_t, Spec> sized;
  for (std::size_t k = 0; k < spec.values.size(); ++k) {
    const TomlValue& entry = *table.find(spec.values[k].first);
    if (entry.type != TomlValue::Type::table) continue;
    if (table.key != "workloads") entry.fail("only a workload may follow the node count");
    const ByNodes values = read_by_nodes(entry);
    if (!sized.empty() && !std::ranges::equal(std::views::keys(sized), std::views::keys(values))) {
      entry.fail(entry.key + " should list the same node counts as the parameters before it");
    }
    for (const auto& [nodes, value] : values) {
      sized.try_emplace(nodes, spec).first->second.values[k].second = value;
      spec.values[k].second += (nodes == values.begin()->first ? "" : "|") + value;
    }
  }
  Choice choice = choice_at(table, to_string(spec));
  if (sized.empty()) return choice;
  for (const auto& [nodes, each] : sized) choice.label_by_nodes[nodes] = to_string(each);
  choice.series = std::exchange(choice.label, choice.label_by_nodes.begin()->second);
  return choice;
}

// {name = "matmul", n = [512, 1024], dtype = ["f32", "f64"]} is four choices; the last key varies
// fastest.
void expand_sweep(const TomlValue& table, std::vector<Choice>& choices) {
  const TomlValue* name = table.find("name");
  if (name == nullptr) table.fail(fmt::format("each table in {} needs a name", table.key));
  double size = 1;
  for (const TomlValue& entry : table.items) size *= static_cast<double>(entry.as_list().size());
  if (size + static_cast<double>(choices.size()) > most_combinations) {
    table.fail(fmt::format("this sweep makes {:.0f} {}, and the limit is {}",
                           size + static_cast<double>(choices.size()), table.key,
                           most_combinations));
  }

  std::vector<Spec> specs{{.name = name->as_text()}};
  for (const TomlValue& entry : table.items) {
    if (&entry == name) continue;
    std::vector<Spec> longer;
    for (const Spec& spec : specs) {
      for (const TomlValue* value : entry.as_list()) {
        const bool follows_nodes = entry.type == TomlValue::Type::table;
        longer.emplace_back(spec).values.emplace_back(entry.key,
                                                      follows_nodes ? "" : value->as_text());
      }
    }
    specs = std::move(longer);
  }
  for (const Spec& spec : specs) choices.push_back(choice_of(table, spec));
}

std::vector<Choice> read_choices(const TomlValue* list, bool takes_tables) {
  std::vector<Choice> choices;
  if (list == nullptr) return choices;
  for (const TomlValue* item : list->as_list()) {
    if (takes_tables && item->type == TomlValue::Type::table) {
      expand_sweep(*item, choices);
    } else {
      choices.push_back(choice_at(*item, item->as_text()));
    }
  }
  return choices;
}

void size_for(std::int64_t nodes, Choice& workload) {
  if (workload.series.empty()) return;
  const auto found = workload.label_by_nodes.find(nodes);
  if (found == workload.label_by_nodes.end()) {
    throw InputError(fmt::format("{}{} has no size for {}", workload.origin,
                                 in_quotes(workload.series), counted(nodes, "node")));
  }
  workload.label = found->second;
}

// The node counts are left out, so that a point can be added to a sweep later.
std::string study_of(const Experiment& experiment) {
  std::string text;
  for (const auto* choices :
       {&experiment.workloads, &experiment.schedulers, &experiment.machines}) {
    for (const Choice& choice : *choices) {
      text += (choice.series.empty() ? choice.label : choice.series) + '\n';
    }
    text += '\n';
  }
  for (const auto& [name, value] : experiment.settings) {
    text += fmt::format("{} {}\n", name, value);
  }
  return to_hex(digest(text));
}

}  // namespace

void Experiment::override_with(const Experiment& flags) {
  if (!flags.inputs.empty()) {
    for (auto* choices : {&workloads, &schedulers, &machines, &plugins}) {
      for (Choice& choice : *choices) choice.folder = flags.inputs;
    }
  }
  if (!flags.workloads.empty()) workloads = flags.workloads;
  if (!flags.schedulers.empty()) schedulers = flags.schedulers;
  if (!flags.machines.empty()) machines = flags.machines;
  if (!flags.plugins.empty()) plugins = flags.plugins;
  shard = flags.shard;
  if (!flags.output.empty()) output = flags.output;
  for (const auto& [name, value] : flags.settings) settings[name] = value;
  if (flags.nodes == 0) return;
  for (Choice& workload : workloads) size_for(flags.nodes, workload);
  study = study_of(*this);
}

std::vector<Parameter> campaign_parameters() {
  using enum Parameter::Type;
  return {
      {"rounds", integer, "20", "Rounds; each runs every scheduler once", 1, most_trials},
      {"warmup", integer, "1", "Unlisted rounds first, which teach the cost model", 0, 1000},
      {"seed", integer, "1", "The first round's seed; each later round adds 1", 0, 1e15},
      {"timeout", real, "", "Seconds after which one trial is stopped", 1e-6, 1e7},
      {"watchdog", real, "30", "Seconds that one call into a scheduler may take", 0.01, 1e7},
      {"simulate", flag, "false", "Simulate the machine, in place of running on it"},
      {"ranks", integer, "", "The ranks to simulate; by default, the machine's own number", 1,
       most_simulated_ranks},
      {"control", flag, "false", "Run the baseline twice in each round, to show the noise floor"},
      {"trace", flag, "false", "Keep every task and transfer in the result file"},
      {"profile", flag, "false", "Run each pair once, for a profiler; never ranked"},
  };
}

Experiment read_experiment(const TextFile& file) {
  const TomlValue root = parse_toml(file);
  const std::vector<Parameter> parameters = campaign_parameters();
  std::vector<std::string> keys{"workloads", "schedulers", "machine", "plugins",
                                "output",    "slurm",      "claim"};
  for (const Parameter& parameter : parameters) keys.push_back(parameter.name);
  root.expect_keys(keys);

  Experiment experiment{.workloads = read_choices(root.find("workloads"), true),
                        .schedulers = read_choices(root.find("schedulers"), true),
                        .machines = read_choices(root.find("machine"), false),
                        .plugins = read_choices(root.find("plugins"), false)};
  if (const TomlValue* output = root.find("output")) experiment.output = output->as_text();
  if (const TomlValue* claims = root.find("claim"))
    experiment.claims = read_claims(*claims, experiment);
  for (const Parameter& parameter : parameters) {
    const TomlValue* value = root.find(parameter.name);
    if (value == nullptr) continue;
    const std::string& text = experiment.settings[parameter.name] = value->as_text();
    try {
      const ResolvedSettings checked({.values = {{parameter.name, text}}}, parameters);
    } catch (const InputError& error) {
      value->fail(error.what());
    }
  }
  return experiment;
}

}  // namespace podium
