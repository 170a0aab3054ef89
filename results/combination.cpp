#include "results/combination.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <map>
#include <set>
#include <tuple>

#include "results/attempts.hpp"
#include "results/description.hpp"
#include "results/table_bytes.hpp"
#include "results/tabulate.hpp"
#include "suite/error.hpp"
#include "suite/plural.hpp"
#include "suite/text.hpp"

namespace podium {
namespace {

constexpr const char* shard_fact = "shard";

std::int64_t number_in(std::string_view description, std::string_view name, std::int64_t fallback) {
  const std::vector<std::string_view> values = facts_named(description, name);
  return values.empty() ? fallback : parse_integer(values.front()).value_or(fallback);
}

void require_kinship(const MergeInput& first, const MergeInput& other) {
  const std::string ours = without_facts_named(first.results.experiment, shard_fact);
  const std::string theirs = without_facts_named(other.results.experiment, shard_fact);
  const auto our_study = facts_named(ours, "study");
  const auto their_study = facts_named(theirs, "study");
  if (ours == theirs) return;
  if (!our_study.empty() && !their_study.empty() && our_study[0] == their_study[0]) return;
  const Difference lines = first_difference(ours, theirs);
  throw InputError(
      fmt::format("{0} and {1} hold different experiments, so they cannot be merged; 'podium "
                  "compare' reads them side by side\n  {0} has: {2}\n  {1} has: {3}",
                  first.name, other.name, lines.first, lines.second));
}

// Each once, by rank count.
std::vector<std::string> descriptions_of(const std::vector<MergeInput>& inputs) {
  std::set<std::pair<std::int64_t, std::string>> sorted;
  for (const MergeInput& input : inputs) {
    for (const std::string_view description : split_descriptions(input.results.experiment)) {
      sorted.emplace(number_in(description, "ranks", 1),
                     without_facts_named(description, shard_fact));
    }
  }
  std::vector<std::string> descriptions;
  descriptions.reserve(sorted.size());
  for (const auto& [ranks, description] : sorted) descriptions.push_back(description);
  return descriptions;
}

// A launch keeps its file's shard as a fact, so that a later merge knows which shards it holds.
std::vector<Launch> launches_of(const std::vector<MergeInput>& inputs) {
  std::vector<Launch> launches;
  std::map<std::string, std::size_t> places;
  for (const MergeInput& input : inputs) {
    const auto shards = facts_named(input.results.experiment, shard_fact);
    for (const Launch& launch : input.results.launches) {
      const auto [place, is_new] = places.try_emplace(launch.id, launches.size());
      if (is_new) launches.push_back({launch.id});
      auto& facts = launches[place->second].facts;
      facts.insert(launch.facts.begin(), launch.facts.end());
      if (!shards.empty()) facts.emplace(shard_fact, shards.front());
    }
  }
  return launches;
}

// By the stored bytes, since a wrong result may hold a NaN, which equals nothing.
bool are_copies(Trial one, Trial other) {
  const auto stored = [](Trial& trial) {
    trial.superseded = false;
    return encode_tables(
        tabulate_trials(std::array<const Trial*, 1>{&trial}, std::array<std::int64_t, 1>{0}));
  };
  return one == other || stored(one) == stored(other);
}

// Moves each trial into the combination once, and says how the inputs had marked it.
std::vector<Marks> gather_trials(std::vector<MergeInput>& inputs, Combination& all) {
  using Slot = std::tuple<std::string, std::string, std::string, std::int32_t, std::int32_t,
                          std::int32_t, std::int32_t>;
  std::map<Slot, std::vector<std::size_t>> places;
  std::vector<Marks> marks;
  for (std::size_t input = 0; input < inputs.size(); ++input) {
    std::map<Slot, std::size_t> seen;  // Two trials of one file are never copies of each other.
    for (std::size_t at = 0; at < inputs[input].results.trials.size(); ++at) {
      Trial& trial = inputs[input].results.trials[at];
      const Slot slot{trial.launch, trial.workload_id, trial.machine_id,     trial.ranks,
                      trial.round,  trial.order,       trial.scheduler_index};
      const bool superseded = trial.superseded;
      std::vector<std::size_t>& held = places[slot];
      const std::size_t mention = seen[slot]++;
      if (mention == held.size()) {
        held.push_back(marks.size());
        marks.emplace_back();
        all.sources.push_back({input, at});
        all.results.trials.push_back(std::move(trial));
      } else if (!are_copies(all.results.trials[held[mention]], trial)) {
        throw InputError(fmt::format(
            "{} and {} disagree about round {} of {} under {} in launch {}; one has been altered",
            inputs[all.sources[held[mention]].input].name, inputs[input].name, trial.round,
            in_quotes(trial.workload), in_quotes(trial.scheduler), in_quotes(trial.launch)));
      }
      (superseded ? marks[held[mention]].superseded : marks[held[mention]].listed) = true;
    }
  }
  return marks;
}

// Every "I/N" that the inputs hold at this rank count.
std::set<std::string_view> shards_held(const std::vector<MergeInput>& inputs, const Results& merged,
                                       std::int64_t ranks) {
  std::set<std::string_view> shards;
  for (const MergeInput& input : inputs) {
    if (number_in(input.results.experiment, "ranks", 1) != ranks) continue;
    for (const auto shard : facts_named(input.results.experiment, shard_fact)) shards.insert(shard);
  }
  std::set<std::string_view> launches;
  for (const Trial& trial : merged.trials) {
    if (trial.ranks == ranks) launches.insert(trial.launch);
  }
  for (const Launch& launch : merged.launches) {
    const auto shard = launch.facts.find(shard_fact);
    if (shard != launch.facts.end() && launches.contains(launch.id)) shards.insert(shard->second);
  }
  return shards;
}

// As "shard 1/4 is missing"; empty if none is.
std::string missing_shards(const std::set<std::string_view>& held) {
  constexpr std::size_t most_named = 20;
  std::set<std::int64_t> counts;
  for (const std::string_view shard : held) {
    counts.insert(parse_integer(shard.substr(shard.find('/') + 1)).value_or(0));
  }
  std::vector<std::string> missing;
  for (const std::int64_t count : counts) {
    for (std::int64_t index = 0; index < count && missing.size() <= most_named; ++index) {
      std::string shard = fmt::format("{}/{}", index, count);
      if (!held.contains(shard)) missing.push_back(std::move(shard));
    }
  }
  if (missing.empty()) return {};
  if (missing.size() == 1) return fmt::format("shard {} is missing", missing.front());
  if (missing.size() > most_named) missing.back() = "and more";
  return fmt::format("shards {} are missing", fmt::join(missing, ", "));
}

void warn_of_gaps(const std::vector<MergeInput>& inputs,
                  const std::vector<std::string>& descriptions, RoundCounts rounds,
                  Combination& all) {
  std::map<std::int64_t, double> planned;
  for (const std::string& description : descriptions) {
    // Shards that met unlike nodes have a description each, but share one plan's rounds.
    const std::size_t groups =
        facts_named(description, "workload").size() * facts_named(description, "machine").size();
    double& wanted = planned[number_in(description, "ranks", 1)];
    wanted = std::max(wanted, static_cast<double>(groups) *
                                  static_cast<double>(number_in(description, "rounds", 0)));
  }
  for (const auto& [ranks, wanted] : planned) {
    const std::size_t complete = rounds.complete_by_ranks[ranks];
    if (static_cast<double>(complete) >= wanted) continue;
    const std::string missing = missing_shards(shards_held(inputs, all.results, ranks));
    const bool is_study = descriptions.size() > 1;
    all.warnings.push_back(
        fmt::format("{}{}{}only {} of {} rounds are complete; {}",
                    is_study ? fmt::format("on {}, ", counted(ranks, "rank")) : "", missing,
                    missing.empty() ? "" : ", and ", complete, wanted,
                    is_study ? "finish that job and merge again"
                             : "'podium run --resume' on the merged file runs the rest"));
  }
  if (rounds.repeated > 0) {
    all.warnings.push_back(fmt::format(
        "rounds that were run more than once: {}; the earliest complete attempt at each is "
        "ranked, and the others are kept as superseded",
        rounds.repeated));
  }
}

}  // namespace

Combination combine(std::vector<MergeInput> inputs) {
  for (const MergeInput& input : inputs) require_kinship(inputs.front(), input);
  const std::vector<std::string> descriptions = descriptions_of(inputs);
  Combination all{
      .results = {.experiment = join_descriptions(descriptions), .launches = launches_of(inputs)}};
  const std::vector<Marks> marks = gather_trials(inputs, all);
  const std::size_t schedulers = facts_named(descriptions.front(), "scheduler").size();
  warn_of_gaps(inputs, descriptions, choose_attempts(all.results, marks, schedulers), all);
  return all;
}

}  // namespace podium
