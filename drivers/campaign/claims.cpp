#include "drivers/campaign/claims.hpp"

#include <algorithm>

#include "suite/error.hpp"
#include "suite/label.hpp"
#include "suite/text.hpp"

namespace podium {
namespace {

constexpr std::size_t most_claims = 1000;

// As the experiment spells it, since names are read in any case.
std::string listed_name(const TomlValue& value, const std::string& what,
                        const std::vector<Choice>& choices) {
  const std::string_view name = trim(value.as_text());
  if (name.empty()) value.fail(value.key + " is empty");
  if (choices.empty()) return std::string(name);
  std::vector<std::string> labels;
  for (const Choice& choice : choices) {
    if (stands_for(lower_case(name), lower_case(choice.label))) {
      return choice.label.substr(0, name.size());
    }
    labels.push_back(choice.label);
  }
  value.fail(unknown_name(what, name, labels));
}

Claim read_claim(const TomlValue& table, const Experiment& experiment) {
  table.expect_keys({"workload", "scheduler", "baseline", "metric", "speedup", "source"});
  const auto scheduler_at = [&](const std::string& key) {
    const TomlValue* value = table.find(key);
    if (value == nullptr) table.fail("a claim needs a " + key);
    return listed_name(*value, "scheduler", experiment.schedulers);
  };
  Claim claim{.scheduler = scheduler_at("scheduler"), .baseline = scheduler_at("baseline")};
  if (claim.scheduler == claim.baseline) table.fail("a claim needs two different schedulers");
  const auto fits = [&](const Choice& choice) { return stands_for(claim.baseline, choice.label); };
  if (std::ranges::count(experiment.schedulers, claim.baseline, &Choice::label) == 0 &&
      std::ranges::count_if(experiment.schedulers, fits) > 1) {
    table.fail("the baseline " + in_quotes(claim.baseline) +
               " fits several schedulers; give one in full");
  }
  if (const TomlValue* value = table.find("workload")) {
    claim.workload = listed_name(*value, "workload", experiment.workloads);
  }
  if (const TomlValue* value = table.find("metric")) claim.metric = lower_case(value->as_text());
  if (const TomlValue* value = table.find("speedup")) claim.speedup = value->as_real(0.01, 1e12);
  if (const TomlValue* value = table.find("source")) claim.source = value->as_text();
  return claim;
}

}  // namespace

std::vector<Claim> read_claims(const TomlValue& tables, const Experiment& experiment) {
  std::vector<Claim> claims;
  for (const TomlValue* table : tables.as_list()) {
    if (claims.size() == most_claims) {
      table->fail("there are more than " + std::to_string(most_claims) + " claims");
    }
    claims.push_back(read_claim(*table, experiment));
  }
  return claims;
}

}  // namespace podium
