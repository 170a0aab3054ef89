// podium._core, which is private to the package. Arrays cross as plain buffers that the caller
// owns, so the module does not depend on a version of NumPy.
#include <pybind11/pybind11.h>
#include <pybind11/stl.h>
#include <pybind11/stl/filesystem.h>

#include <sstream>

#include "drivers/python/batch.hpp"
#include "results/build_info.hpp"
#include "results/export.hpp"
#include "results/model_file.hpp"
#include "results/output_checks.hpp"
#include "results/store.hpp"
#include "schedulers/learning/environment.hpp"
#include "schedulers/learning/model_contents.hpp"
#include "schedulers/mapping/scorer.hpp"
#include "suite/error.hpp"
#include "suite/text_file.hpp"

namespace podium::python {
namespace {

namespace py = pybind11;
using Facts = decltype(Model::facts);
using Arrays = decltype(Model::arrays);

// Lasts as long as the buffer's owner, which is an argument of the call.
template <class Element>
std::span<Element> span_of(const py::buffer& buffer) {
  const py::buffer_info info = buffer.request(!std::is_const_v<Element>);
  if (info.itemsize != sizeof(Element) || PyBuffer_IsContiguous(info.view(), 'C') == 0) {
    throw py::type_error("the array must be contiguous, with items of the right size");
  }
  return {static_cast<Element*>(info.ptr), static_cast<std::size_t>(info.size)};
}

py::dict info_of(const Episode& episode) {
  using py::literals::operator""_a;
  if (const mapping::Decision* decision = episode.decision()) {
    return py::dict("task"_a = index(decision->task), "part"_a = index(decision->part),
                    "phase"_a = decision->phase, "owner"_a = decision->owner);
  }
  const Trial& trial = episode.trial();
  return py::dict("makespan_s"_a = trial.makespan_s, "lower_bound_s"_a = trial.lower_bound_s,
                  "bytes_moved"_a = trial.bytes_moved);
}

void define_batch(py::module_& module) {
  py::class_<Batch>(module, "Batch")
      .def(py::init<const std::string&, const std::string&, std::size_t, std::uint64_t>())
      .def("device_names",
           [](const Batch& batch) {
             return std::vector(batch.device_names().begin(), batch.device_names().end());
           })
      .def("reset", &Batch::reset)
      .def("observe",
           [](const Batch& batch, const py::buffer& features, const py::buffer& allowed,
              const py::buffer& state) {
             batch.observe(
                 {span_of<float>(features), span_of<std::uint8_t>(allowed), span_of<float>(state)});
           })
      .def("step",
           [](Batch& batch, const py::buffer& actions, const py::buffer& moving,
              const py::buffer& rewards, const py::buffer& ended) {
             batch.step(span_of<const std::int64_t>(actions), span_of<const std::uint8_t>(moving),
                        span_of<double>(rewards), span_of<std::uint8_t>(ended));
           })
      .def("info",
           [](const Batch& batch, std::size_t which) { return info_of(batch.episode(which)); });
  module.def("training_seed", [](std::uint64_t base, std::uint64_t episode) {
    return episode_seed(learning::Purpose::training, base, episode);
  });
}

void define_files(py::module_& module) {
  module.def("results_as_json", [](const std::filesystem::path& path) {
    std::ostringstream text;
    export_json(read_results(path), text);
    return text.str();
  });
  module.def("read_mapping_model", [](const std::filesystem::path& name) {
    const auto model = find_model(name.string(), {});
    if (learning::fact(*model, "policy") != "diffusion") {
      learning::require_fact(*model, "policy", "mapper");
    }
    mapping::require_features(*model);
    mapping::Scorer::load(*model);
    return model->arrays;
  });
  module.def("write_model", [](const std::filesystem::path& path, Facts facts, Arrays arrays) {
    require_model_output(path);
    write_model_file(path, {.facts = std::move(facts), .arrays = std::move(arrays)});
  });
}

// A message may quote a file's name or contents, which need not be UTF-8.
void translate(std::exception_ptr thrown) try {
  std::rethrow_exception(std::move(thrown));
} catch (const InputError& error) {
  PyErr_SetString(PyExc_ValueError, to_utf8(error.what()).c_str());
} catch (const StorageError& error) {
  PyErr_SetString(PyExc_OSError, to_utf8(error.what()).c_str());
}

void define(py::module_& module) {
  module.attr("VERSION") = build_info::version();
  module.attr("FEATURES") = py::tuple(py::cast(mapping::feature_names));
  module.attr("LARGEST_FEATURE") = mapping::largest_feature;
  module.attr("STATE_SIZE") = mapping::summary_size;
  module.attr("HIDDEN_UNITS") = mapping::hidden_units;
  py::register_local_exception_translator(translate);
  define_batch(module);
  define_files(module);
}

}  // namespace
}  // namespace podium::python

PYBIND11_MODULE(_core, module) { podium::python::define(module); }  // NOLINT
