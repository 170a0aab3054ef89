# The Python package. `pip install .` builds only this; a build tree has it in python/.
pybind11_add_module(podium_python MODULE NO_EXTRAS batch.cpp crew.cpp episode.cpp module.cpp)
target_link_libraries(podium_python PRIVATE podium_cpu podium_results podium_schedulers
                      podium_simulator podium_workloads Boost::context)
target_link_options(podium_python PRIVATE LINKER:--exclude-libs,ALL)
set(package ${PROJECT_BINARY_DIR}/python/podium)
set_target_properties(podium_python PROPERTIES OUTPUT_NAME _core LIBRARY_OUTPUT_DIRECTORY ${package}
                      INSTALL_RPATH_USE_LINK_PATH ON)
install(TARGETS podium_python DESTINATION podium COMPONENT python EXCLUDE_FROM_ALL)

file(MAKE_DIRECTORY ${package})
file(GLOB sources CONFIGURE_DEPENDS podium/*.py)
foreach(source IN LISTS sources)
  cmake_path(GET source FILENAME name)
  file(CREATE_LINK ${source} ${package}/${name} SYMBOLIC)
endforeach()
