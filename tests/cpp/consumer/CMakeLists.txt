# Builds the examples with lpdcs as a subproject. FetchContent goes through add_subdirectory.
cmake_minimum_required(VERSION 3.21)
project(consumer LANGUAGES CXX)

# A project that vendors Eigen has a target like this one, which it does not install.
find_path(eigen_headers Eigen/Core PATH_SUFFIXES eigen3 cmeel.prefix/include/eigen3 REQUIRED)
add_library(eigen INTERFACE)
target_include_directories(eigen SYSTEM INTERFACE ${eigen_headers})
add_library(Eigen3::Eigen ALIAS eigen)

get_filename_component(root ../../.. ABSOLUTE)
include(FetchContent)
FetchContent_Declare(lpdcs SOURCE_DIR ${root})
FetchContent_MakeAvailable(lpdcs)

foreach(program predict table train)
  add_executable(${program} ${root}/examples/cpp/${program}.cpp)
  target_link_libraries(${program} PRIVATE lpdcs::lpdcs)
endforeach()
