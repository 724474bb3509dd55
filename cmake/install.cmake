include(CMakePackageConfigHelpers)
set(lpdcs_config_dir ${CMAKE_INSTALL_LIBDIR}/cmake/lpdcs)

install(TARGETS lpdcs EXPORT lpdcsTargets)
install(DIRECTORY cpp/include/lpdcs TYPE INCLUDE)
install(EXPORT lpdcsTargets NAMESPACE lpdcs:: DESTINATION ${lpdcs_config_dir})
if(lpdcs_eigen_SOURCE_DIR)
  install(DIRECTORY ${lpdcs_eigen_SOURCE_DIR}/Eigen DESTINATION ${CMAKE_INSTALL_INCLUDEDIR}/lpdcs/eigen)
endif()

configure_package_config_file(cmake/lpdcsConfig.cmake.in lpdcsConfig.cmake
  INSTALL_DESTINATION ${lpdcs_config_dir} PATH_VARS CMAKE_INSTALL_INCLUDEDIR)
write_basic_package_version_file(lpdcsConfigVersion.cmake COMPATIBILITY SameMinorVersion)
install(FILES ${PROJECT_BINARY_DIR}/lpdcsConfig.cmake ${PROJECT_BINARY_DIR}/lpdcsConfigVersion.cmake
  DESTINATION ${lpdcs_config_dir})
