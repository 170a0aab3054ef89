// The name at the start of a label, which users may give in its place.
#pragma once

#include <string_view>

namespace podium {

inline std::string_view bare_name(std::string_view label) {
  return label.substr(0, label.find(':'));
}

// "md" stands for "md:cells=20", and so does that label itself.
inline bool stands_for(std::string_view name, std::string_view label) {
  return label == name || bare_name(label) == name;
}

}  // namespace podium
