#include "results/output_checks.hpp"

#include <cstdint>

#include "results/hdf5_reader.hpp"
#include "results/paths.hpp"
#include "results/saving.hpp"
#include "suite/error.hpp"

namespace podium {
namespace {

namespace fs = std::filesystem;

// A file that is empty or damaged holds nothing.
enum class Contents : std::uint8_t { nothing, results, model, foreign };

// By the root's attributes alone, which files of every version and size have.
Contents contents_of(const fs::path& path) try {
  if (!is_present(path) || fs::file_size(path) == 0) return Contents::nothing;
  if (!starts_as_hdf5(path)) {
    return is_named_as_results(path) ? Contents::nothing : Contents::foreign;
  }
  const hdf5::Reader reader(path);
  if (reader.attribute("model_version")) return Contents::model;
  return reader.attribute("schema_version") ? Contents::results : Contents::foreign;
} catch (const hdf5::Error&) {
  return Contents::nothing;
}

[[noreturn]] void refuse(const fs::path& path, const char* because) {
  throw InputError(path.string() + " " + because + ", so not even --force replaces it");
}

}  // namespace

void require_result_output(const fs::path& path) {
  if (is_named_as_text(path)) {
    throw InputError(path.string() +
                     ": results are HDF5, so name a .h5 file; 'podium export' gives CSV and JSON");
  }
  require_output_path(path);
  const Contents contents = contents_of(path);
  if (contents == Contents::foreign) refuse(path, "is not a result file");
  if (contents == Contents::model) refuse(path, "holds a model");
}

void require_model_output(const fs::path& path) {
  if (is_named_as_text(path)) {
    throw InputError(path.string() + ": models are HDF5, so name a .h5 file");
  }
  require_output_path(path);
  const Contents contents = contents_of(path);
  if (contents == Contents::foreign) refuse(path, "is not a model file");
  if (contents == Contents::results || (is_journal_path(path) && is_present(path))) {
    refuse(path, "holds results");
  }
  if (is_present(journal_path(path))) {
    throw InputError(path.string() + " is the name of an unfinished run, whose trials are in " +
                     journal_path(path).string() + "; give the model another name");
  }
}

}  // namespace podium
