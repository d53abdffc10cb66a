# Installs the headers, and a CMake package that still works after its prefix is moved.
include(CMakePackageConfigHelpers)
include(GNUInstallDirs)

set(package_dir "${CMAKE_INSTALL_DATADIR}/cmake/fluidpde")
configure_package_config_file(cmake/fluidpde-config.cmake.in package/fluidpde-config.cmake
                              INSTALL_DESTINATION "${package_dir}" PATH_VARS CMAKE_INSTALL_INCLUDEDIR
                              NO_SET_AND_CHECK_MACRO NO_CHECK_REQUIRED_COMPONENTS_MACRO)
write_basic_package_version_file(package/fluidpde-config-version.cmake COMPATIBILITY SameMinorVersion ARCH_INDEPENDENT)

install(DIRECTORY include/fluidpde TYPE INCLUDE)
install(FILES cmake/fluidpde-targets.cmake "${PROJECT_BINARY_DIR}/package/fluidpde-config.cmake"
              "${PROJECT_BINARY_DIR}/package/fluidpde-config-version.cmake" DESTINATION "${package_dir}")
install(FILES LICENSE DESTINATION "${CMAKE_INSTALL_DATADIR}/doc/fluidpde")
