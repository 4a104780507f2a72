# The installed package, which may be moved, and its archive.
include(CMakePackageConfigHelpers)
set(package_folder ${CMAKE_INSTALL_LIBDIR}/cmake/mcsim)

install(TARGETS mcsim_mcsim mcsim_portable mcsim_models EXPORT core)
install(EXPORT core NAMESPACE mcsim:: DESTINATION ${package_folder})
install(DIRECTORY rng kernels mc models DESTINATION ${CMAKE_INSTALL_INCLUDEDIR}/mcsim
        FILES_MATCHING PATTERN "*.hpp" PATTERN "*.cuh"
        REGEX "${MCSIM_PRIVATE_FOLDERS}$" EXCLUDE)
install(DIRECTORY ${PROJECT_BINARY_DIR}/to_install/mc DESTINATION ${CMAKE_INSTALL_INCLUDEDIR})
install(DIRECTORY configs DESTINATION ${CMAKE_INSTALL_DATADIR}/mcsim)
install(DIRECTORY docs DESTINATION ${CMAKE_INSTALL_DOCDIR})
install(FILES README.md DESTINATION ${CMAKE_INSTALL_DOCDIR})

if(TARGET mcsim_campaign)
  install(TARGETS mcsim_campaign EXPORT campaign)
  install(EXPORT campaign NAMESPACE mcsim:: DESTINATION ${package_folder})
endif()
if(MCSIM_CLI)
  set_target_properties(mcsim_program PROPERTIES INSTALL_RPATH_USE_LINK_PATH ON)
  install(TARGETS mcsim_program)
  install(TARGETS mcsim_cli EXPORT cli)
  install(EXPORT cli NAMESPACE mcsim:: DESTINATION ${package_folder})
endif()
if(TARGET mcsim_mpi)
  install(TARGETS mcsim_mpi DESTINATION lib/mcsim)
endif()

configure_package_config_file(cmake/mcsimConfig.cmake.in mcsimConfig.cmake INSTALL_DESTINATION ${package_folder})
write_basic_package_version_file(mcsimConfigVersion.cmake COMPATIBILITY AnyNewerVersion)
install(FILES ${PROJECT_BINARY_DIR}/mcsimConfig.cmake ${PROJECT_BINARY_DIR}/mcsimConfigVersion.cmake
        DESTINATION ${package_folder})

set(CPACK_GENERATOR TGZ)
include(CPack)
