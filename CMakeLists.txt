cmake_minimum_required(VERSION 3.21)
project(lpdcs VERSION 0.2.0 DESCRIPTION "Dynamic classifier selection" LANGUAGES CXX)

option(LPDCS_BUILD_TESTS "Build the C++ tests" OFF)
option(LPDCS_BUILD_FUZZER "Build the libFuzzer target for the loader (Clang)" OFF)
option(LPDCS_BUILD_BENCHMARKS "Build the latency benchmark (needs nanoflann)" OFF)
option(LPDCS_WARNINGS_AS_ERRORS "Fail on compiler warnings" OFF)

if(MSVC)
  message(FATAL_ERROR "lpdcs uses GCC vector extensions. Build with GCC or Clang.")
endif()
if(PROJECT_IS_TOP_LEVEL AND NOT CMAKE_BUILD_TYPE AND NOT CMAKE_CONFIGURATION_TYPES)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "Build type" FORCE)
endif()
set(CMAKE_CXX_SCAN_FOR_MODULES OFF)

include(GNUInstallDirs)
include(cmake/eigen.cmake)
find_package(Threads REQUIRED)

file(GLOB_RECURSE lpdcs_sources CONFIGURE_DEPENDS cpp/src/*.cpp)
add_library(lpdcs ${lpdcs_sources})
add_library(lpdcs::lpdcs ALIAS lpdcs)
target_include_directories(lpdcs
  PUBLIC $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/cpp/include>
         $<INSTALL_INTERFACE:${CMAKE_INSTALL_INCLUDEDIR}>
  PRIVATE cpp/src)
target_compile_features(lpdcs PUBLIC cxx_std_17 PRIVATE cxx_std_20)
# A parent project's Eigen target cannot be exported, so the installed package links its own.
target_link_libraries(lpdcs PUBLIC $<BUILD_INTERFACE:Eigen3::Eigen> Threads::Threads)
# Exact neighbors and the checks for NaN depend on plain IEEE arithmetic, whatever flags a parent
# project sets. Dropping errno and traps changes no value and lets more loops vectorize.
target_compile_options(lpdcs PRIVATE
  -fno-fast-math -ffp-contract=off -fno-math-errno -fno-trapping-math -Wall -Wextra -Wpedantic
  -Wno-missing-field-initializers
  $<$<CXX_COMPILER_ID:GNU>:-Wno-maybe-uninitialized>  # GCC 12 sees it in std::variant and AVX-512.
  $<$<CONFIG:>:-O3>
  $<$<PLATFORM_ID:Linux>:-fno-semantic-interposition>
  $<$<BOOL:${LPDCS_WARNINGS_AS_ERRORS}>:-Werror>)
# GCC would have two plugins that each hold a copy of lpdcs share some of its statics, and so mix up
# their scratch memory. The Python module hides its symbols instead.
if(CMAKE_CXX_COMPILER_ID STREQUAL "GNU" AND NOT SKBUILD)
  target_compile_options(lpdcs PRIVATE -fno-gnu-unique)
endif()
set_source_files_properties(cpp/src/c_api/status.cpp PROPERTIES
  COMPILE_DEFINITIONS LPDCS_VERSION="${PROJECT_VERSION}")
set_target_properties(lpdcs PROPERTIES
  POSITION_INDEPENDENT_CODE ON
  VISIBILITY_INLINES_HIDDEN ON
  WINDOWS_EXPORT_ALL_SYMBOLS ON
  VERSION ${PROJECT_VERSION}
  SOVERSION ${PROJECT_VERSION_MAJOR}.${PROJECT_VERSION_MINOR})

if(SKBUILD AND PROJECT_IS_TOP_LEVEL)
  add_subdirectory(cpp/bindings)
else()
  include(cmake/install.cmake)
endif()
if(LPDCS_BUILD_TESTS OR LPDCS_BUILD_FUZZER)
  enable_testing()
  add_subdirectory(tests/cpp)
endif()
if(LPDCS_BUILD_BENCHMARKS)
  add_subdirectory(bench)
endif()
