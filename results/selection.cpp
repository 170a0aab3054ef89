#include "results/selection.hpp"

#include <fmt/format.h>

#include <set>

#include "suite/error.hpp"
#include "suite/label.hpp"

namespace podium {
namespace {

std::set<std::string> resolve(std::string_view what, const std::string& name,
                              const std::set<std::string>& labels) {
  if (labels.contains(name)) return {name};
  std::set<std::string> matches;
  for (const std::string& label : labels) {
    if (bare_name(label) == name) matches.insert(label);
  }
  if (matches.empty()) throw InputError(unknown_name(what, name, {labels.begin(), labels.end()}));
  return matches;
}

std::set<std::int32_t> resolve(std::string_view what, std::int32_t number,
                               const std::set<std::int32_t>& numbers) {
  constexpr std::size_t most_listed = 12;
  if (numbers.contains(number)) return {number};
  throw InputError(fmt::format("no trial has the {} {} (the file has {})", what, number,
                               numbers.size() > most_listed
                                   ? fmt::format("{} to {}", *numbers.begin(), *numbers.rbegin())
                                   : fmt::format("{}", fmt::join(numbers, ", "))));
}

}  // namespace

std::vector<std::size_t> select_trials(std::span<const Trial> trials, const Selection& selection) {
  std::vector<std::size_t> listed;
  for (std::size_t at = 0; at < trials.size(); ++at) {
    if (!trials[at].superseded) listed.push_back(at);
  }
  if (listed.empty()) return {};
  std::vector<std::size_t> chosen = listed;
  const auto narrow = [&]<class Value>(std::string_view what, const std::vector<Value>& wanted,
                                       Value Trial::* field) {
    if (wanted.empty()) return;
    std::set<Value> present;
    for (const std::size_t at : listed) present.insert(trials[at].*field);
    std::set<Value> kept;
    for (const Value& value : wanted) kept.merge(resolve(what, value, present));
    std::erase_if(chosen, [&](std::size_t at) { return !kept.contains(trials[at].*field); });
  };
  narrow("workload", selection.workloads, &Trial::workload);
  narrow("scheduler", selection.schedulers, &Trial::scheduler);
  narrow("machine", selection.machines, &Trial::machine);
  narrow("round", selection.rounds, &Trial::round);
  narrow("rank count", selection.ranks, &Trial::ranks);
  if (chosen.empty()) throw InputError("no trial matches all of those choices together");
  return chosen;
}

}  // namespace podium
