# mcsim::campaign: configs, result files, and compiling models at run time.
find_package(HDF5 1.10 REQUIRED COMPONENTS C HL)
find_package(tomlplusplus 3.3 REQUIRED)
find_package(Iconv REQUIRED)  # part of glibc, but conda has its own

# The library carries the text of the headers that it compiles models against, so it need not find them.
file(GLOB_RECURSE headers CONFIGURE_DEPENDS RELATIVE ${PROJECT_SOURCE_DIR} rng/*.hpp kernels/*.hpp kernels/*.cuh mc/*.hpp
                                                                          models/*.hpp)
list(FILTER headers EXCLUDE REGEX "^${MCSIM_PRIVATE_FOLDERS}/")
list(TRANSFORM headers PREPEND ${PROJECT_SOURCE_DIR}/ OUTPUT_VARIABLE header_paths)
set(carried ${PROJECT_BINARY_DIR}/carried_headers.cpp)
add_custom_command(OUTPUT ${carried} DEPENDS ${header_paths} cmake/carry_headers.cmake
  COMMAND ${CMAKE_COMMAND} "-DHEADERS=${headers}" -DROOT=${PROJECT_SOURCE_DIR} -DOUTPUT=${carried}
          -P ${PROJECT_SOURCE_DIR}/cmake/carry_headers.cmake
  VERBATIM)

file(GLOB sources CONFIGURE_DEPENDS mc/system/*.cpp mc/formula/*.cpp mc/config/*.cpp mc/file/*.cpp mc/compile/*.cpp
                                    mc/campaign/*.cpp)
list(FILTER sources EXCLUDE REGEX "mpi_plugin.cpp$")
mcsim_library(campaign ${sources} ${carried})
target_link_libraries(mcsim_campaign
  PUBLIC mcsim::mcsim
  PRIVATE hdf5::hdf5_hl hdf5::hdf5 tomlplusplus::tomlplusplus Iconv::Iconv ${CMAKE_DL_LIBS})
mcsim_compile_quickly(mcsim_campaign)
