# mcsim::cli: configs, result files, model files and the command line.
find_package(Boost 1.74 CONFIG REQUIRED COMPONENTS program_options)
find_package(HDF5 1.10 REQUIRED COMPONENTS C HL)
find_package(tomlplusplus 3.3 REQUIRED)
find_package(nlohmann_json 3.10 REQUIRED)

file(GLOB sources CONFIGURE_DEPENDS mc/system/*.cpp mc/formula/*.cpp mc/config/*.cpp mc/file/*.cpp mc/compile/*.cpp
                                    mc/campaign/*.cpp mc/format/*.cpp mc/report/*.cpp mc/cli/*.cpp)
list(FILTER sources EXCLUDE REGEX "mpi_plugin.cpp$")
mcsim_library(cli ${sources})
target_link_libraries(mcsim_cli
  PUBLIC mcsim::mcsim
  PRIVATE Boost::program_options hdf5::hdf5_hl hdf5::hdf5 tomlplusplus::tomlplusplus ${CMAKE_DL_LIBS}
          $<BUILD_INTERFACE:nlohmann_json::nlohmann_json>)
target_compile_definitions(mcsim_cli PRIVATE MCSIM_VERSION="${PROJECT_VERSION}")
# A compiled model file calls back into the program.
target_link_options(mcsim_cli INTERFACE $<HOST_LINK:-rdynamic>)
# None of this code runs for each sample, and it is most of what there is to compile.
if(NOT CMAKE_BUILD_TYPE STREQUAL "Debug" AND NOT MCSIM_SANITIZE)
  target_compile_options(mcsim_cli PRIVATE -O1)
endif()

if(MCSIM_MPI)
  find_package(MPI QUIET COMPONENTS C)
endif()
if(MCSIM_MPI AND MPI_C_FOUND)
  add_library(mcsim_mpi MODULE mc/campaign/mpi_plugin.cpp)
  target_compile_definitions(mcsim_mpi PRIVATE OMPI_SKIP_MPICXX MPICH_SKIP_MPICXX)
  target_link_libraries(mcsim_mpi PRIVATE MPI::MPI_C)
  set_target_properties(mcsim_mpi PROPERTIES LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib/mcsim
                                             INSTALL_RPATH_USE_LINK_PATH ON)
  mcsim_own_flags(mcsim_mpi)
else()
  message(STATUS "mcsim: built without MPI")
endif()
