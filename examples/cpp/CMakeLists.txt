cmake_minimum_required(VERSION 3.21)
project(lpdcs_examples LANGUAGES CXX)

find_package(lpdcs CONFIG REQUIRED)

foreach(program predict table train)
  add_executable(${program} ${program}.cpp)
  target_link_libraries(${program} PRIVATE lpdcs::lpdcs)
endforeach()
