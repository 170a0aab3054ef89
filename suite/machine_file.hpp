// Turns what `-m` was given into a machine: `auto`, `cpu:N`, `cuda:N`, a stock name, or a TOML
// file.
#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include "suite/machine_model.hpp"
#include "suite/text_file.hpp"

namespace podium {

// A relative path starts from `folder`. Throws InputError.
Machine resolve_machine(const std::string& label, const Node& node,
                        const std::filesystem::path& folder = {});

// Whether what `-m` was given exists only in the simulator, and so needs no --simulate.
bool implies_simulation(const std::string& label);

// As resolve_machine. With no `ranks`, it has those that its file names, or one.
MachineModel resolve_model(const std::string& label, const Node& node,
                           std::optional<std::size_t> ranks = {},
                           const std::filesystem::path& folder = {});

// Whether it is meant for the pipeline model, which is no machine of devices.
bool names_pipeline(const std::string& label);

Machine read_machine(const TextFile& file, const Node& node = {});
MachineModel read_model(const TextFile& file, std::optional<std::size_t> ranks = {});

struct NamedMachine {
  std::string name;
  std::string summary;
};
std::vector<NamedMachine> named_machines();

}  // namespace podium
