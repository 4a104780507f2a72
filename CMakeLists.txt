cmake_minimum_required(VERSION 3.22)
project(mcsim VERSION 2.0.0 DESCRIPTION "Monte Carlo on the GPU and the CPU, with honest error bars" LANGUAGES C CXX)

option(MCSIM_CUDA "Build the CUDA back end, if there is a toolkit" ON)
option(MCSIM_COMMON_GPUS "Where there is no GPU, build machine code for all the common ones" ON)
option(MCSIM_CLI "Build the command line, which needs HDF5, toml++ and Boost.Program_options" ${PROJECT_IS_TOP_LEVEL})
option(MCSIM_CAMPAIGN "Build mcsim::campaign even without the command line. It needs HDF5 and toml++" OFF)
option(MCSIM_MPI "Build the MPI plug-in, if there is an MPI" ON)
option(MCSIM_PYTHON "Build the library that the Python package loads. It needs the command line" OFF)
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
find_package(Eigen3 CONFIG REQUIRED)

# mcsim::mcsim runs models. Of Boost and Eigen it uses only headers, and only in its own files.
file(GLOB sources CONFIGURE_DEPENDS rng/*.cpp rng/*/*.cpp kernels/*/*.cpp kernels/*/*.cu mc/*.cpp mc/settings/*.cpp
                                    mc/expression/*.cpp mc/model/*.cpp mc/plan/*.cpp mc/stats/*.cpp mc/spread/*.cpp
                                    mc/derived/*.cpp mc/doubts/*.cpp mc/dependence/*.cpp mc/estimate/*.cpp
                                    mc/pilot/*.cpp mc/importance/*.cpp mc/methods/*.cpp mc/run/*.cpp
                                    mc/seeding/*.cpp)
if(MCSIM_HAS_CUDA)
  list(FILTER sources EXCLUDE REGEX "/no_cuda.cpp$")
else()
  list(FILTER sources EXCLUDE REGEX "(/kernels/cuda/[^/]*|\\.cu)$")
  list(APPEND sources kernels/cuda/no_cuda.cpp)
endif()
mcsim_library(mcsim ${sources})
# These use Eigen too, which is slow to compile twice.
set_source_files_properties(mc/methods/posterior_pilot.cpp mc/methods/posterior_shape.cpp PROPERTIES UNITY_GROUP importance)
target_link_libraries(mcsim_mcsim PUBLIC Threads::Threads PRIVATE $<$<BOOL:${MCSIM_HAS_CUDA}>:CUDA::cudart_static>)
target_link_libraries(mcsim_mcsim PRIVATE $<BUILD_INTERFACE:Eigen3::Eigen>)
target_compile_definitions(mcsim_mcsim PRIVATE MCSIM_VERSION="${PROJECT_VERSION}")
mcsim_public_headers(mcsim_mcsim)
mcsim_compile_portably(kernels/cuda/summarise_portable.cu)

# mcsim::portable is mcsim::mcsim with the flags that an embedded model needs for portable arithmetic.
add_library(mcsim_portable INTERFACE)
add_library(mcsim::portable ALIAS mcsim_portable)
set_target_properties(mcsim_portable PROPERTIES EXPORT_NAME portable)
target_link_libraries(mcsim_portable INTERFACE mcsim_mcsim)
target_compile_options(mcsim_portable INTERFACE "$<$<COMPILE_LANGUAGE:CXX>:-ffp-contract=off>"
                       "$<$<COMPILE_LANGUAGE:CUDA>:${MCSIM_PORTABLE_GPU_FLAGS};-Xcompiler=-ffp-contract=off>")

if(MCSIM_CAMPAIGN OR MCSIM_CLI)
  include(cmake/campaign.cmake)
endif()
if(MCSIM_CLI)
  include(cmake/cli.cmake)
endif()

if(PROJECT_IS_TOP_LEVEL)
  add_subdirectory(models)
  include(cmake/install.cmake)
else()
  add_subdirectory(models EXCLUDE_FROM_ALL)
endif()
if(MCSIM_PYTHON)
  add_subdirectory(python/binding)
endif()
if(MCSIM_TESTS)
  enable_testing()
  add_subdirectory(tests)
endif()
if(MCSIM_BENCH)
  add_subdirectory(bench)
endif()
