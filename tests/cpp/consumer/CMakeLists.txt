# Builds the examples with lpdcs as a subproject. FetchContent goes through add_subdirectory.
cmake_minimum_required(VERSION 3.21)
project(consumer LANGUAGES CXX)

get_filename_component(root ../../.. ABSOLUTE)
include(FetchContent)
FetchContent_Declare(lpdcs SOURCE_DIR ${root})
FetchContent_MakeAvailable(lpdcs)

foreach(program predict train)
  add_executable(${program} ${root}/examples/cpp/${program}.cpp)
  target_link_libraries(${program} PRIVATE lpdcs::lpdcs)
endforeach()
