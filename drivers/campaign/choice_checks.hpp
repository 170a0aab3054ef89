// Going through an experiment's choices so that each complaint names its place in the file.
#pragma once

#include <fmt/core.h>

#include <map>
#include <string>
#include <string_view>
#include <vector>

#include "drivers/campaign/experiment.hpp"
#include "suite/error.hpp"

namespace podium {

template <class Step>
void on_behalf_of(const Choice& choice, const Step& step) {
  try {
    step();
  } catch (const InputError& error) {
    throw InputError(choice.origin + error.what());
  }
}

// `identify` checks one choice, and returns text that is equal for choices that mean the same.
// Rounds are told apart by that text, so two such choices would be taken for each other.
template <class Identify>
void require_distinct(const std::vector<Choice>& choices, std::string_view what,
                      const Identify& identify) {
  std::map<std::string, std::string> labels;
  for (const Choice& choice : choices) {
    on_behalf_of(choice, [&] {
      const auto [earlier, is_new] = labels.emplace(identify(choice), choice.label);
      if (is_new) return;
      throw InputError(fmt::format("{} and {} are the same {}; name it once",
                                   in_quotes(earlier->second), in_quotes(choice.label), what));
    });
  }
}

}  // namespace podium
