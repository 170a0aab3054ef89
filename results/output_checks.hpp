// What may be written over. Not even --force lets one kind of file take the place of another.
#pragma once

#include <filesystem>

namespace podium {

// These throw InputError unless that kind of file could be written there. They touch nothing.
void require_result_output(const std::filesystem::path& path);
void require_model_output(const std::filesystem::path& path);

}  // namespace podium
