# Provides Eigen3::Eigen: the parent project's, the system's, the cmeel-eigen wheel's, or a download.
if(NOT TARGET Eigen3::Eigen)
  list(TRANSFORM CMAKE_PREFIX_PATH APPEND /cmeel.prefix OUTPUT_VARIABLE lpdcs_wheel_prefixes)
  # Some Eigen 3.4 packages reject a version range, so the version is checked afterwards.
  find_package(Eigen3 CONFIG QUIET PATHS ${lpdcs_wheel_prefixes})
  if(Eigen3_FOUND AND Eigen3_VERSION VERSION_LESS 3.4)
    message(FATAL_ERROR "lpdcs needs Eigen 3.4 or later; ${Eigen3_DIR} has ${Eigen3_VERSION}")
  endif()
endif()

if(NOT TARGET Eigen3::Eigen)
  include(FetchContent)
  if(POLICY CMP0135)
    cmake_policy(SET CMP0135 NEW)
  endif()
  # SOURCE_SUBDIR names a folder with no CMakeLists.txt: only the headers are wanted.
  FetchContent_Declare(lpdcs_eigen
    URL https://gitlab.com/libeigen/eigen/-/archive/3.4.0/eigen-3.4.0.tar.gz
    URL_HASH SHA256=8586084f71f9bde545ee7fa6d00288b264a2b7ac3607b974e54d13e7162c1c72
    SOURCE_SUBDIR Eigen/src)
  FetchContent_MakeAvailable(lpdcs_eigen)
  add_library(Eigen3::Eigen INTERFACE IMPORTED GLOBAL)
  target_include_directories(Eigen3::Eigen INTERFACE ${lpdcs_eigen_SOURCE_DIR})
endif()
