# mcsim::cli: the command line, and the text and web pages that it writes.
find_package(Boost 1.74 CONFIG REQUIRED COMPONENTS program_options)
find_package(nlohmann_json 3.10 REQUIRED)

file(GLOB sources CONFIGURE_DEPENDS mc/format/*.cpp mc/report/*.cpp mc/cli/*.cpp)
mcsim_library(cli ${sources})
target_link_libraries(mcsim_cli
  PUBLIC mcsim::campaign
  PRIVATE Boost::program_options hdf5::hdf5 $<BUILD_INTERFACE:nlohmann_json::nlohmann_json>)
mcsim_compile_quickly(mcsim_cli)
# Only a model file that runs a model to initialise a global needs this; see mc/model_file.hpp.
target_link_options(mcsim_cli INTERFACE $<HOST_LINK:LINKER:--export-dynamic-symbol=mcsim_host_functions>)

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
