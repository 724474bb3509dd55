include(CMakePackageConfigHelpers)
set(lpdcs_config_dir ${CMAKE_INSTALL_LIBDIR}/cmake/lpdcs)

# A C compiler does not link the C++ runtime, which a static lpdcs needs.
set(lpdcs_runtime ${CMAKE_CXX_IMPLICIT_LINK_LIBRARIES})
list(FILTER lpdcs_runtime INCLUDE REGEX "^(stdc\\+\\+|c\\+\\+|c\\+\\+abi|m)$")
list(TRANSFORM lpdcs_runtime PREPEND -l OUTPUT_VARIABLE lpdcs_runtime_flags)
list(JOIN lpdcs_runtime_flags " " lpdcs_runtime_flags)
if(BUILD_SHARED_LIBS)
  set(lpdcs_pc_libs "-llpdcs")
else()
  set(lpdcs_pc_libs "-llpdcs ${lpdcs_runtime_flags} -pthread")
  foreach(library IN LISTS lpdcs_runtime)
    target_link_libraries(lpdcs INTERFACE $<INSTALL_INTERFACE:$<$<LINK_LANGUAGE:C>:${library}>>)
  endforeach()
endif()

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

# Paths are relative to the file, so that it holds under `cmake --install --prefix`.
set(lpdcs_pc_dir ${CMAKE_INSTALL_FULL_LIBDIR}/pkgconfig)
file(RELATIVE_PATH lpdcs_pc_includedir ${lpdcs_pc_dir} ${CMAKE_INSTALL_FULL_INCLUDEDIR})
configure_file(cmake/lpdcs.pc.in lpdcs.pc @ONLY)
install(FILES ${PROJECT_BINARY_DIR}/lpdcs.pc DESTINATION ${CMAKE_INSTALL_LIBDIR}/pkgconfig)
