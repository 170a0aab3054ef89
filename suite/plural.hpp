// A count with its noun, for messages.
#pragma once

#include <concepts>
#include <string>
#include <string_view>

namespace podium {

// "1 round", "3 rounds". The noun's plural must end in a plain s.
std::string counted(std::integral auto count, std::string_view noun) {
  return std::to_string(count).append(" ").append(noun).append(count == 1 ? "" : "s");
}

}  // namespace podium
