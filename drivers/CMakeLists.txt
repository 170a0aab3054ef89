add_library(podium_engine STATIC
  engine/coherence.cpp
  engine/engine.cpp
  engine/engine_view.cpp
  engine/footprint.cpp
  engine/graph_cache.cpp
  engine/message_flow.cpp
  engine/part_table.cpp
  engine/repartition.cpp
  engine/telemetry_tally.cpp)
target_link_libraries(podium_engine PUBLIC podium_suite)
if(CMAKE_SYSTEM_PROCESSOR STREQUAL x86_64)
  target_compile_options(podium_engine PRIVATE -mprfchw) # Or a prefetch for writing only reads.
endif()

add_library(podium_cpu STATIC
  cpu/tile_store.cpp
  cpu/topology.cpp
  cpu/worker_pool.cpp)
target_link_libraries(podium_cpu PUBLIC podium_range PRIVATE PkgConfig::hwloc Threads::Threads)

add_subdirectory(queue) # Before the CUDA module, which takes in its kernels.
add_subdirectory(cuda)
add_subdirectory(mpi)

add_library(podium_live STATIC
  live/emulated_links.cpp
  live/fit.cpp
  live/gpu_feeder.cpp
  live/gpu_set.cpp
  live/live_driver.cpp
  live/live_trial.cpp
  live/live_windows.cpp
  live/supervisor.cpp
  live/telemetry_sampler.cpp
  live/transfers.cpp)
target_link_libraries(podium_live PUBLIC podium_ranks)

add_library(podium_simulator STATIC
  simulator/audit.cpp
  simulator/core_caches.cpp
  simulator/crowd.cpp
  simulator/fleet.cpp
  simulator/levels.cpp
  simulator/migration.cpp
  simulator/model_times.cpp
  simulator/modelled_device.cpp
  simulator/network.cpp
  simulator/power_state.cpp
  simulator/pulse.cpp
  simulator/recording.cpp
  simulator/simulated_copies.cpp
  simulator/simulated_driver.cpp
  simulator/simulated_rank.cpp
  simulator/simulation.cpp)
target_link_libraries(podium_simulator PUBLIC podium_engine PRIVATE podium_cpu Threads::Threads)

add_library(podium_pipeline STATIC
  pipeline/driver.cpp
  pipeline/hyperscore.cpp
  pipeline/kernels.cpp
  pipeline/machine.cpp
  pipeline/pipeline.cpp
  pipeline/ports.cpp
  pipeline/quotas.cpp)
target_link_libraries(podium_pipeline PUBLIC podium_learning)

add_library(podium_campaign STATIC
  campaign/backlog.cpp
  campaign/campaign.cpp
  campaign/claims.cpp
  campaign/commentary.cpp
  campaign/experiment.cpp
  campaign/plan.cpp
  campaign/planned_scheduler.cpp
  campaign/plugins.cpp
  campaign/progress.cpp
  campaign/signals.cpp
  campaign/site.cpp)
target_link_libraries(podium_campaign PUBLIC podium_live podium_simulator podium_cuda_loader
                      podium_pipeline podium_queue PRIVATE podium_results ${CMAKE_DL_LIBS})

add_library(podium_training STATIC
  training/aro.cpp
  training/mapping.cpp
  training/policies.cpp
  training/runtime_environment.cpp
  training/simulated_cases.cpp)
target_link_libraries(podium_training PUBLIC podium_campaign PRIVATE podium_schedulers)

add_library(podium_calibration STATIC
  calibration/cache_probe.cpp
  calibration/calibration.cpp
  calibration/crowding.cpp
  calibration/kind_fit.cpp
  calibration/linear_fit.cpp
  calibration/model_fit.cpp
  calibration/model_text.cpp
  calibration/task_fit.cpp
  calibration/trial_tally.cpp)
target_link_libraries(podium_calibration PUBLIC podium_campaign)

add_library(podium_slurm STATIC
  slurm/client.cpp
  slurm/job_folder.cpp
  slurm/job_script.cpp
  slurm/option.cpp
  slurm/preflight.cpp
  slurm/submission.cpp
  slurm/table.cpp)
target_link_libraries(podium_slurm PUBLIC podium_campaign PRIVATE podium_results)

if(PODIUM_WITH_PYTHON)
  add_subdirectory(python)
endif()

# Everything but main, so that the tests can build a podium with faulty workloads and policies.
add_library(podium_cli STATIC
  cli/calibrate_command.cpp
  cli/command_line.cpp
  cli/list_command.cpp
  cli/read_commands.cpp
  cli/report_command.cpp
  cli/result_set.cpp
  cli/run_command.cpp
  cli/submit_command.cpp
  cli/train_command.cpp)
target_link_libraries(podium_cli PUBLIC podium_cuda_loader podium_schedulers podium_workloads
                      PRIVATE podium_analysis podium_calibration podium_campaign podium_report
                              podium_results podium_slurm podium_training CLI11::CLI11)
set_source_files_properties(cli/command_line.cpp PROPERTIES COMPILE_OPTIONS -O0) # Builds 3x faster.

add_executable(podium cli/main.cpp)
target_link_libraries(podium PRIVATE podium_cli)
if(TARGET podium_cuda)
  add_dependencies(podium podium_cuda)
endif()
