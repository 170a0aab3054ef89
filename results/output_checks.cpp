#include "results/output_checks.hpp"

#include "results/model_file.hpp"
#include "results/paths.hpp"
#include "results/saving.hpp"
#include "results/store.hpp"
#include "suite/error.hpp"

namespace podium {
namespace {

namespace fs = std::filesystem;

bool holds_results(const fs::path& path) try {
  return is_present(path) && !read_results(path).trials.empty();
} catch (const InputError&) {
  return false;
}

bool holds_model(const fs::path& path) try {
  return is_present(path) && !read_model_file(path).facts.empty();
} catch (const InputError&) {
  return false;
}

}  // namespace

void require_result_output(const fs::path& path) {
  if (is_named_as_text(path)) {
    throw InputError(path.string() +
                     ": results are HDF5, so name a .h5 file; 'podium export' gives CSV and JSON");
  }
  require_output_path(path);
  if (is_present(path) && fs::file_size(path) > 0 && !is_named_as_results(path) &&
      !starts_as_hdf5(path)) {
    throw InputError(path.string() + " is not a result file, so not even --force replaces it");
  }
  if (holds_model(path)) {
    throw InputError(path.string() + " holds a model, so not even --force replaces it");
  }
}

void require_model_output(const fs::path& path) {
  if (is_named_as_text(path)) {
    throw InputError(path.string() + ": models are HDF5, so name a .h5 file");
  }
  require_output_path(path);
  if (is_present(path) && !is_named_as_results(path) && !starts_as_hdf5(path)) {
    throw InputError(path.string() + " is not a model file, so not even --force replaces it");
  }
  if (holds_results(path)) {
    throw InputError(path.string() + " holds results, so not even --force replaces it");
  }
}

}  // namespace podium
