if(NOT MCSIM_CLI)
  message(FATAL_ERROR "The tests need MCSIM_CLI=ON")
endif()
find_package(GTest CONFIG REQUIRED)
include(GoogleTest)

file(GLOB sources CONFIGURE_DEPENDS *.cpp campaign/*.cpp chains/*.cpp cli/*.cpp dependence/*.cpp importance/*.cpp
                                    kernels/*.cpp mc/*.cpp modelling/*.cpp models/*.cpp portable/*_test.cpp
                                    released/*_test.cpp rng/*.cpp support/*.cpp)
list(FILTER sources EXCLUDE REGEX "support/models.cpp$")
add_executable(mcsim_tests ${sources} support/models.cpp)
mcsim_own_flags(mcsim_tests)
mcsim_compile_by_folder(mcsim_tests ${sources})
target_compile_options(mcsim_tests PRIVATE $<$<COMPILE_LANGUAGE:CXX>:-O0>)
if(MCSIM_HAS_CUDA)
  set_source_files_properties(support/models.cpp PROPERTIES LANGUAGE CUDA)
  target_sources(mcsim_tests PRIVATE mc/embedding_test.cu)
  target_link_libraries(mcsim_tests PRIVATE CUDA::cudart_static)
  target_link_options(mcsim_tests PRIVATE LINKER:--wrap=cudaMalloc)
elseif(NOT MCSIM_SANITIZE)
  set_source_files_properties(support/models.cpp PROPERTIES COMPILE_OPTIONS -O2)
endif()
target_link_libraries(mcsim_tests PRIVATE mcsim::cli mcsim::models GTest::gmock_main hdf5::hdf5 nlohmann_json::nlohmann_json)
target_compile_definitions(mcsim_tests PRIVATE MCSIM_SOURCE="${PROJECT_SOURCE_DIR}" MCSIM_PROGRAM="$<TARGET_FILE:mcsim_program>")
# These methods are tested on the built-in models, and on those that are compiled as the tests run.
target_compile_definitions(mcsim_tests PRIVATE MC_NO_IMPORTANCE MC_NO_SENSITIVITY)

add_executable(released_client released/client.cpp)
set_target_properties(released_client PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)
target_link_libraries(released_client PRIVATE mcsim::cli)
mcsim_own_flags(released_client)
# nvcc 12.0 would ignore some of its designated initialisers.
if(MCSIM_HAS_CUDA AND CMAKE_CUDA_COMPILER_VERSION VERSION_GREATER_EQUAL 12.1)
  set_source_files_properties(released/client.cpp PROPERTIES LANGUAGE CUDA)
endif()

# It would take far too long under a sanitizer.
if(NOT MCSIM_SANITIZE)
  add_executable(honesty honesty/main.cpp honesty/problems.cpp honesty/importance_problems.cpp
                         honesty/dependence_problems.cpp honesty/run.cpp)
  set_target_properties(honesty PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)
  target_link_libraries(honesty PRIVATE mcsim::mcsim)
  mcsim_own_flags(honesty)
  if(MCSIM_HAS_CUDA)
    set_source_files_properties(honesty/run.cpp PROPERTIES LANGUAGE CUDA)
  endif()
  add_test(NAME Honesty COMMAND honesty 100 cpu)
  # The longest tests start first. `./dev test` leaves those with the label "long" for `./dev test -L long`.
  set_tests_properties(Honesty PROPERTIES COST 300 LABELS long)
endif()

add_dependencies(mcsim_tests mcsim_program released_client)
gtest_discover_tests(mcsim_tests DISCOVERY_MODE PRE_TEST NO_PRETTY_VALUES
                     PROPERTIES TIMEOUT 900 ENVIRONMENT MCSIM_CACHE=${CMAKE_CURRENT_BINARY_DIR}/cache)

add_test(NAME Architectures COMMAND ${CMAKE_COMMAND} -P ${CMAKE_CURRENT_SOURCE_DIR}/architectures_test.cmake)

# `./dev test` makes this Python, since Debian's xarray cannot open a tree of groups.
set(MCSIM_XARRAY_PYTHON "" CACHE FILEPATH "A Python with xarray, netCDF4, h5netcdf and h5py, for the test Xarray")
if(MCSIM_XARRAY_PYTHON)
  add_test(NAME Xarray COMMAND ${MCSIM_XARRAY_PYTHON} ${CMAKE_CURRENT_SOURCE_DIR}/xarray_test.py $<TARGET_FILE:mcsim_program>)
  set_tests_properties(Xarray PROPERTIES ENVIRONMENT MCSIM_CACHE=${CMAKE_CURRENT_BINARY_DIR}/cache LABELS long)
endif()

# These install the build, compile against it or preload a library, which a sanitized one is not fit for.
if(NOT MCSIM_SANITIZE)
  add_library(no_libm MODULE portable/no_libm.cpp)
  mcsim_own_flags(no_libm)
  set(check /usr/bin/python3 ${CMAKE_CURRENT_SOURCE_DIR}/portable/check.py)
  add_test(NAME GpuBits.cpu COMMAND ${check} cpu env LD_PRELOAD=$<TARGET_FILE:no_libm> $<TARGET_FILE:mcsim_program>)
  add_test(NAME GpuBits.cuda COMMAND ${check} cuda $<TARGET_FILE:mcsim_program>)
  set_tests_properties(GpuBits.cpu GpuBits.cuda PROPERTIES SKIP_RETURN_CODE 77
                                                           ENVIRONMENT MCSIM_CACHE=${CMAKE_CURRENT_BINARY_DIR}/cache)

  set(nvcc $<$<BOOL:${MCSIM_HAS_CUDA}>:${CMAKE_CUDA_COMPILER}>)
  foreach(way installed fetched)
    add_test(NAME Consumer.${way} COMMAND bash ${CMAKE_CURRENT_SOURCE_DIR}/consumer/check.sh ${way} ${PROJECT_BINARY_DIR} ${nvcc}
             COMMAND_EXPAND_LISTS)
  endforeach()
  add_test(NAME Manual COMMAND /usr/bin/python3 ${CMAKE_CURRENT_SOURCE_DIR}/manual_test.py ${PROJECT_BINARY_DIR} ${nvcc}
           COMMAND_EXPAND_LISTS)
  set_tests_properties(Manual Consumer.installed Consumer.fetched GpuBits.cpu GpuBits.cuda PROPERTIES COST 100 LABELS long)
  add_test(NAME ForgottenCases COMMAND /usr/bin/python3 ${CMAKE_CURRENT_SOURCE_DIR}/forgotten_cases_test.py
                                       ${nvcc} COMMAND_EXPAND_LISTS)
endif()
