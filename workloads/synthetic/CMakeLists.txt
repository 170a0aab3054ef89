add_library(podium_synthetic STATIC kernel.cpp)
target_link_libraries(podium_synthetic PUBLIC podium_suite)
