# The definitions of build_info.hpp: the settings are known now, the commit only at each build.
string(TOUPPER "${CMAKE_BUILD_TYPE}" build_type)
set(options ${PODIUM_CXX_OPTIONS})
list(FILTER options EXCLUDE REGEX "^-W")
list(JOIN options " " options)
set(flags "${CMAKE_CXX_FLAGS} ${CMAKE_CXX_FLAGS_${build_type}} ${options}")
file(CONFIGURE OUTPUT build_settings.cpp @ONLY CONTENT [[
#include "results/build_info.hpp"
namespace podium::build_info {
const char* version() { return "@PROJECT_VERSION@"; }
const char* compiler() { return "@CMAKE_CXX_COMPILER_ID@ @CMAKE_CXX_COMPILER_VERSION@"; }
const char* build_type() { return "@CMAKE_BUILD_TYPE@"; }
const char* flags() { return R"flags(@flags@)flags"; }
}  // namespace podium::build_info
]])
add_custom_target(podium_commit
  COMMAND ${CMAKE_COMMAND} -DSOURCE=${PROJECT_SOURCE_DIR}
          -DOUTPUT=${CMAKE_CURRENT_BINARY_DIR}/build_commit.cpp
          -P ${PROJECT_SOURCE_DIR}/cmake/WriteCommit.cmake
  BYPRODUCTS build_commit.cpp
  COMMENT "Checking the commit"
  VERBATIM)

add_library(podium_results STATIC
  ${CMAKE_CURRENT_BINARY_DIR}/build_commit.cpp
  ${CMAKE_CURRENT_BINARY_DIR}/build_settings.cpp
  attempts.cpp
  combination.cpp
  contents.cpp
  csv.cpp
  description.cpp
  export.cpp
  file.cpp
  hdf5_handle.cpp
  hdf5_reader.cpp
  hdf5_writer.cpp
  journal.cpp
  json.cpp
  merge.cpp
  model_file.cpp
  output_checks.cpp
  paths.cpp
  perfetto.cpp
  provenance.cpp
  result_file.cpp
  result_reader.cpp
  saving.cpp
  selection.cpp
  store.cpp
  table.cpp
  table_bytes.cpp
  tabulate.cpp
  timeline.cpp)
add_dependencies(podium_results podium_commit)
target_link_libraries(podium_results PUBLIC podium_suite PRIVATE HDF5::HDF5 ZLIB::ZLIB)

# Apart, so that a driver needs no HDF5.
add_library(podium_range STATIC range.cpp)
target_link_libraries(podium_range PUBLIC podium_suite PRIVATE podium::nvtx Threads::Threads)
