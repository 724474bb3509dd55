cmake_minimum_required(VERSION 3.21)
project(lpdcs_examples LANGUAGES CXX)

find_package(lpdcs CONFIG REQUIRED)

set(programs predict table)
if(TARGET Eigen3::Eigen)
  list(APPEND programs train)
endif()
foreach(program IN LISTS programs)
  add_executable(${program} ${program}.cpp)
  target_link_libraries(${program} PRIVATE lpdcs::lpdcs)
endforeach()
