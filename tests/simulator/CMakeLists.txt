podium_test(simulator_tests
  SOURCES audit_test.cpp caches_test.cpp calibration_test.cpp contention_test.cpp power_test.cpp
          property_test.cpp sketch_test.cpp timing_test.cpp
  LIBRARIES podium_calibration podium_simulator podium_driver_support podium_workloads rapidcheck)

add_test(NAME SimulatorProperty.TwentyTimesTheCases
         COMMAND simulator_tests --gtest_filter=SimulatorProperty.*)
set_tests_properties(SimulatorProperty.TwentyTimesTheCases PROPERTIES
                     LABELS long ENVIRONMENT PODIUM_PROPERTY_SCALE=20)
