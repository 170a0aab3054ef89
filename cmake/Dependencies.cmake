# Every outside library is found here, in the ordinary way. The build downloads nothing.
find_package(Threads REQUIRED)
find_package(PkgConfig REQUIRED)
find_package(OpenMP REQUIRED COMPONENTS CXX)
find_package(ZLIB REQUIRED)
find_package(JPEG REQUIRED)
find_package(HDF5 REQUIRED COMPONENTS C)
find_package(fmt REQUIRED)
find_package(CLI11 REQUIRED)
find_package(tomlplusplus REQUIRED)
find_package(nlohmann_json REQUIRED)
find_package(Boost CONFIG REQUIRED)
find_package(Eigen3 CONFIG REQUIRED)
pkg_check_modules(hwy REQUIRED IMPORTED_TARGET libhwy)
pkg_check_modules(hwloc REQUIRED IMPORTED_TARGET hwloc)
pkg_check_modules(openblas REQUIRED IMPORTED_TARGET openblas)
pkg_check_modules(xxhash REQUIRED IMPORTED_TARGET libxxhash)
pkg_check_modules(cgraph REQUIRED IMPORTED_TARGET libcgraph)

# Debian's own CMake package for oneDNN insists on OpenCL's development files, which we never use.
find_path(DNNL_INCLUDE_DIR oneapi/dnnl/dnnl.h REQUIRED)
find_library(DNNL_LIBRARY dnnl REQUIRED)
add_library(podium::dnnl UNKNOWN IMPORTED)
set_target_properties(podium::dnnl PROPERTIES IMPORTED_LOCATION ${DNNL_LIBRARY}
                      INTERFACE_INCLUDE_DIRECTORIES ${DNNL_INCLUDE_DIR})

# Only some builds of LAPACKE have a file for pkg-config.
find_path(LAPACKE_INCLUDE_DIR lapacke.h REQUIRED)
find_library(LAPACKE_LIBRARY lapacke REQUIRED)
add_library(podium::lapacke UNKNOWN IMPORTED)
set_target_properties(podium::lapacke PROPERTIES IMPORTED_LOCATION ${LAPACKE_LIBRARY}
                      INTERFACE_INCLUDE_DIRECTORIES ${LAPACKE_INCLUDE_DIR})

# METIS installs neither a CMake package nor a pkg-config file.
find_path(METIS_INCLUDE_DIR metis.h REQUIRED)
find_library(METIS_LIBRARY metis REQUIRED)
add_library(podium::metis UNKNOWN IMPORTED)
set_target_properties(podium::metis PROPERTIES IMPORTED_LOCATION ${METIS_LIBRARY}
                      INTERFACE_INCLUDE_DIRECTORIES ${METIS_INCLUDE_DIR})

# NVTX 3 is headers only. It comes with the CUDA toolkit; without one, set-up puts it in .deps/.
find_program(NVCC nvcc)
cmake_path(GET NVCC PARENT_PATH nvcc_folder)
find_path(NVTX_INCLUDE_DIR nvtx3/nvToolsExt.h PATH_SUFFIXES include
          HINTS ENV CUDA_HOME ${nvcc_folder}/..
          PATHS /usr/local/cuda ${PROJECT_SOURCE_DIR}/.deps/nvtx)
add_library(podium::nvtx INTERFACE IMPORTED)
if(NVTX_INCLUDE_DIR)
  target_include_directories(podium::nvtx INTERFACE ${NVTX_INCLUDE_DIR})
  target_compile_definitions(podium::nvtx INTERFACE PODIUM_HAVE_NVTX)
  target_link_libraries(podium::nvtx INTERFACE ${CMAKE_DL_LIBS})
else()
  message(STATUS "NVTX ranges are off: nvtx3/nvToolsExt.h was not found (set NVTX_INCLUDE_DIR)")
endif()

# Only the MPI module links it, so a build without it still runs on one rank.
find_package(MPI QUIET COMPONENTS C)
if(NOT MPI_C_FOUND)
  message(STATUS "The MPI module is off, so this build runs on one rank only: mpicc was not found")
endif()
