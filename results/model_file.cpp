#include "results/model_file.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "results/hdf5_reader.hpp"
#include "results/hdf5_writer.hpp"
#include "results/paths.hpp"
#include "results/saving.hpp"
#include "suite/error.hpp"
#include "suite/hash.hpp"
#include "suite/stock_models.hpp"
#include "suite/text.hpp"
#include "suite/text_file.hpp"

namespace podium {
namespace {

namespace fs = std::filesystem;

constexpr std::uintmax_t largest_file = std::uintmax_t{1} << 30;

// The command is left out of a model's identity, since it holds the name of the file.
std::uint64_t hash_of(const Model& model, bool with_command) {
  std::uint64_t hash = 0;
  for (const auto& [name, value] : model.facts) {
    if (with_command || name != "command") hash = digest(stored_text(value), digest(name, hash));
  }
  for (const auto& [name, values] : model.arrays) {
    hash = digest(std::as_bytes(std::span(values)), digest(name, hash));
  }
  return hash;
}

Model read_contents(const hdf5::Reader& reader) {
  Model model;
  Table facts = reader.table("/", "facts").read();
  const std::vector<std::string> names = facts.take_texts("name");
  const std::vector<std::string> values = facts.take_texts("value");
  for (std::size_t row = 0; row < names.size(); ++row) model.facts[names[row]] = values[row];
  for (Table& array : reader.datasets("/arrays")) {
    const std::string name = array.columns.front().name;
    const std::vector<double> numbers = array.take_reals(name);
    std::vector<float>& floats = model.arrays[name];
    floats.reserve(numbers.size());
    for (const double number : numbers) floats.push_back(static_cast<float>(number));
  }
  if (reader.attribute("checksum") != static_cast<std::int64_t>(hash_of(model, true))) {
    throw Damage("its contents do not match its checksum");
  }
  return model;
}

Model read_image(const std::string& source, std::string_view bytes) try {
  if (bytes.empty()) throw InputError(source + " is empty");
  if (!bytes.starts_with("\x89HDF")) {
    throw InputError(source + " is not a model file: it is damaged, or is not HDF5");
  }
  const hdf5::Reader reader = hdf5::Reader::of_image(bytes);
  const std::int64_t version = reader.attribute("model_version").value_or(0);
  if (version > model_file_version) {
    throw InputError(fmt::format(
        "{} was written by a later version of Podium (model version {}; this one reads up to {})",
        source, version, model_file_version));
  }
  if (version < 1) {
    throw InputError(source + " is not a model file: " +
                     (reader.contains("/trials") ? "it holds the results of 'podium run'"
                                                 : "it is HDF5, but has no model_version"));
  }
  Model model = read_contents(reader);
  model.source = source;
  model.digest = "xxh3-" + to_hex(hash_of(model, false));
  return model;
} catch (const hdf5::Error& error) {
  throw InputError(fmt::format("{} is damaged ({})", source, error.what()));
} catch (const Damage& damage) {
  throw InputError(fmt::format("{} is damaged: {}", source, damage.what()));
}

}  // namespace

void write_model_file(const fs::path& path, const Model& model) try {
  hdf5::Writer writer;
  writer.set_attribute("model_version", model_file_version);
  writer.set_attribute("checksum", static_cast<std::int64_t>(hash_of(model, true)));
  std::vector<std::string> names;
  std::vector<std::string> values;
  for (const auto& [name, value] : model.facts) {
    names.push_back(name);
    values.push_back(stored_text(value));
  }
  writer.write("/", {"facts", {{"name", std::move(names)}, {"value", std::move(values)}}});
  for (const auto& [name, floats] : model.arrays) {
    writer.write("/", {"arrays", {{name, std::vector<double>(floats.begin(), floats.end())}}});
  }
  replace_file(follow_links(path), writer.finish());
} catch (const hdf5::Error& error) {
  throw StorageError(fmt::format("cannot build {}: {}", path.string(), error.what()));
} catch (const std::system_error& error) {
  blame(error);
}

Model read_model_file(const fs::path& path) {
  std::error_code no_size;
  if (is_present(path) && !fs::is_regular_file(path, no_size)) {
    throw InputError(path.string() + " is a folder, a device or a pipe, not a model file");
  }
  if (const auto size = fs::file_size(path, no_size); !no_size && size > largest_file) {
    throw InputError(fmt::format("{} is not a model file: those have at most {}", path.string(),
                                 format_bytes(largest_file)));
  }
  return read_image(path.string(), read_file(path));
}

std::shared_ptr<const Model> find_model(const std::string& name, const fs::path& folder) {
  std::vector<std::string> names;
  for (const StockModel& stock : stock_models()) {
    if (stock.name == lower_case(name)) {
      const std::string_view bytes(reinterpret_cast<const char*>(stock.bytes.data()),
                                   stock.bytes.size());
      return std::make_shared<Model>(read_image("the stock model " + lower_case(name), bytes));
    }
    names.emplace_back(stock.name);
  }
  const fs::path path = locate(folder, name);
  if (!is_present(path) && name.find_first_of("./") == std::string::npos) {
    throw InputError(unknown_name("model", name, names));
  }
  return std::make_shared<Model>(read_model_file(path));
}

}  // namespace podium
