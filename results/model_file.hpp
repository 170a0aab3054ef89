// Model files: a learned policy's facts and arrays in HDF5, with a version and a checksum.
#pragma once

#include <cstdint>
#include <filesystem>
#include <memory>
#include <string>

#include "podium/scheduler.hpp"

namespace podium {

inline constexpr std::int64_t model_file_version = 1;

// The file is at all times the old one or the new. Throws StorageError or InputError.
void write_model_file(const std::filesystem::path& path, const Model& model);
// Throws an InputError that says whether the file is missing, damaged, of a later version or
// something else.
Model read_model_file(const std::filesystem::path& path);

// The ModelReader for what users type: a stock model's name, or a path.
std::shared_ptr<const Model> find_model(const std::string& name,
                                        const std::filesystem::path& folder);

}  // namespace podium
