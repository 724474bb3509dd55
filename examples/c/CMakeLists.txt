cmake_minimum_required(VERSION 3.22)
project(lpdcs_c_examples LANGUAGES C)

find_package(lpdcs CONFIG REQUIRED)

add_executable(predict predict.c)
target_link_libraries(predict PRIVATE lpdcs::lpdcs)
