cmake_minimum_required(VERSION 3.22)
project(mcsim VERSION 1.0.0 DESCRIPTION "Monte Carlo on the GPU and the CPU, with honest error bars" LANGUAGES C CXX)

option(MCSIM_CUDA "Build the CUDA back end, if there is a toolkit" ON)
option(MCSIM_CLI "Build the command line, which needs HDF5, toml++ and Boost.Program_options" ${PROJECT_IS_TOP_LEVEL})
option(MCSIM_MPI "Build the MPI plug-in, if there is an MPI" ON)
option(MCSIM_TESTS "Build the tests" OFF)
option(MCSIM_BENCH "Build the benchmarks" OFF)
option(MCSIM_WERROR "Make warnings errors" OFF)
set(MCSIM_SANITIZE "" CACHE STRING "Sanitizers, as for -fsanitize=")

if(PROJECT_IS_TOP_LEVEL AND NOT CMAKE_BUILD_TYPE AND NOT CMAKE_CONFIGURATION_TYPES)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "The kind of build" FORCE)
endif()

include(GNUInstallDirs)
include(cmake/cuda.cmake)
include(cmake/targets.cmake)

find_package(Threads REQUIRED)
find_package(fmt REQUIRED)
find_package(Boost 1.74 CONFIG REQUIRED)

# mcsim::mcsim runs models. Of Boost it uses only headers, and only in its own files.
mcsim_library(mcsim
  rng/draw_buffer.cpp rng/isa.cpp rng/jumps.cpp rng/sobol.cpp rng/streams.cpp
  kernels/cpu_executor.cpp kernels/cpu_facts.cpp kernels/cpu_worker.cpp kernels/partial.cpp kernels/team.cpp
  mc/result.cpp mc/session.cpp mc/formula/parser.cpp
  mc/model/description.cpp mc/model/fields.cpp mc/model/names.cpp mc/model/setting.cpp mc/model/setup.cpp
  mc/run/engine.cpp mc/run/option_fields.cpp mc/run/pilot.cpp mc/run/plan.cpp mc/run/plan_checks.cpp
  mc/run/planner.cpp mc/run/run_loop.cpp
  mc/stats/batches.cpp mc/stats/chains.cpp mc/stats/column_sums.cpp mc/stats/derived.cpp mc/stats/distribution.cpp
  mc/stats/estimate.cpp mc/stats/point_estimator.cpp mc/stats/regression.cpp)
target_link_libraries(mcsim_mcsim PUBLIC Threads::Threads)
if(MCSIM_HAS_CUDA)
  target_sources(mcsim_mcsim PRIVATE
    kernels/cuda_reduce.cu kernels/cuda_states.cu kernels/cuda_summarise.cu
    kernels/cuda_devices.cpp kernels/cuda_executor.cpp kernels/launch_plan.cpp)
  target_link_libraries(mcsim_mcsim PRIVATE CUDA::cudart_static)
else()
  target_sources(mcsim_mcsim PRIVATE kernels/no_cuda.cpp)
endif()
mcsim_public_headers(mcsim_mcsim)

add_subdirectory(models)
if(MCSIM_BENCH)
  add_subdirectory(bench)
endif()
